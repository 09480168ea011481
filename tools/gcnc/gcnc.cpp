//===- gcnc.cpp - The compiler's command line -----------------------------===//

#include "Files.h"
#include "Startup.h"
#include "gcn/Driver/Compiler.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Debug.h"
#include "llvm/Support/Path.h"

#include <deque>

using namespace llvm;
using namespace gcn;

namespace {
/// An option that CompileOptions::set() understands.
struct Flag {
  StringRef name, value, help;
};
/// One that takes no value.
struct Switch {
  StringRef name, help;
};
} // namespace

static constexpr Flag flags[] = {
    {"mcpu", "chip", "The target, such as gfx942, unless the input names it"},
    {"mattr", "features", "Target features, such as +wavefrontsize64,-xnack"},
    {"code-object-version", "version",
     "4, 5 or 6 (default: the input's, or else 6, which needs ROCm 6.3)"},
    {"O", "level", "Optimisation level, 0 to 3 (default 3)"},
    {"j", "threads", "Compile functions in parallel; 0 uses every core"},
    {"emit", "kind", "hsaco (default), obj, asm, mir, gcn or bytecode"},
    {"stop-at", "stage", "Print IR at banked, selected, allocated or final"},
    {"start-at", "stage", "The stage that a .mir input is in"},
    {"isel", "selector", "auto (default), native, llvm or llvm-global"},
    {"regalloc", "allocator", "auto (default), native or llvm"},
    {"max-sgprs", "count", "The most SGPRs that a kernel may use"},
    {"max-vgprs", "count",
     "The most VGPRs, with the AGPRs where they share a file"},
    {"waves", "count",
     "Use few enough registers for this many waves on a SIMD"},
    {"fp-contract", "mode",
     "on (default): fuse where the IR allows; fast: everywhere"},
    {"device-lib-path", "folder", "The folder of ocml.bc and ockl.bc"},
    {"patterns", "[stage:]file",
     "Apply PDL or PDLL patterns at a stage (default selected)"},
    {"load-pass-plugin", "file", "Load passes for --passes from a plugin"},
    {"passes", "[stage:]pipeline", "Run passes at a stage (default selected)"},
    {"pipeline", "file",
     "Run the passes of a file, in place of the default ones"},
    {"rule", "name: left => right", "Add a selection rule"},
    {"disable", "names", "Leave out these optional passes or selection rules"},
    {"mlir-print-ir-before", "passes",
     "Print each function before these passes"},
    {"mlir-print-ir-after", "passes",
     "Print each function after these passes"}};

static constexpr Switch switches[] = {
    {"g", "Put the lines of MLIR input into the object"},
    {"print-assertions", "Have a failed cf.assert print its message"},
    {"no-spill", "Fail where a register would be spilled"},
    {"keep-order", "Do not schedule before allocation"},
    {"unchecked", "Leave out the stage check, and let wrong code through"},
    {"verify", "Check after every pass, and run LLVM's machine verifier"},
    {"mlir-print-ir-before-all", "Print each function before each pass"},
    {"mlir-print-ir-after-all", "Print each function after each pass"},
    {"mlir-print-ir-after-change",
     "Print after a pass only if it changed something"},
    {"mlir-timing", "Print the time that each pass took"}};

static std::string getDefaultOutput(StringRef input, OutputKind kind) {
  StringRef stem = input == "-" ? "a" : sys::path::stem(input);
  switch (kind) {
  case OutputKind::CodeObject:
    return (stem + ".hsaco").str();
  case OutputKind::Object:
    return (stem + ".o").str();
  case OutputKind::Bytecode:
    return (stem + ".gcn.mlirbc").str();
  default:
    return "-";
  }
}

static void printReport(const Report &report, StringRef path,
                        raw_ostream &out) {
  if (path.ends_with_insensitive(".json"))
    report.printJSON(out);
  else if (path.ends_with_insensitive(".html"))
    report.printHTML(out);
  else
    report.printTable(out);
}

int main(int argc, char **argv) {
  exitOnCrash("gcnc", 1);
  resetCommandLine("gcnc");
  cl::opt<std::string> input(
      cl::Positional, cl::desc("<MLIR, LLVM IR or Machine IR file, or ->"));
  cl::opt<std::string> output("o", cl::value_desc("file"),
                              cl::desc("Where to write"));
  cl::opt<std::string> report(
      "report", cl::ValueOptional, cl::value_desc("file"),
      cl::desc("A table on standard error, FILE.json or FILE.html"));
  cl::opt<bool> printsPipeline(
      "print-pipeline",
      cl::desc("Print the passes from stage banked on, and stop"));
  cl::opt<bool> printsStatistics(
      "mlir-pass-statistics",
      cl::desc("Print how often each rewrite and rule fired"));
#ifndef NDEBUG
  cl::opt<std::string> debugType(
      "debug-only",
      cl::desc("Log the decisions of gcn-select or gcn-allocate"));
#endif
  std::deque<cl::list<std::string>> lists;
  for (const Flag &flag : flags)
    lists.emplace_back(
        flag.name, cl::value_desc(flag.value), cl::desc(flag.help),
        flag.name.size() == 1 ? cl::Prefix : cl::NormalFormatting);
  std::deque<cl::opt<bool>> areOn;
  for (const Switch &one : switches)
    areOn.emplace_back(one.name, cl::desc(one.help));
  cl::ParseCommandLineOptions(argc, argv,
                              "Compiles GPU kernels to AMDGPU code objects\n");
#ifndef NDEBUG
  DebugFlag = !debugType.empty();
  setCurrentDebugType(debugType.c_str());
#endif

  ExitOnError check("gcnc: error: ");
  Files files({argv, size_t(argc)});
  if (input.empty() && !printsPipeline)
    check(createStringError("name an input file, or - for standard input"));
  files.addInput(input);
  CompileOptions options;
  for (auto [flag, values] : zip_equal(flags, lists))
    for (const std::string &value : values)
      check(options.set(flag.name,
                        flag.name == "mattr" ? join(values, ",") : value));
  for (auto [one, isOn] : zip_equal(switches, areOn))
    check(options.set(one.name, toStringRef(bool(isOn))));
  options.reportsCode = report.getNumOccurrences();
  options.reportsPressure = !report.empty();
  check(options.check());
  std::string path = !output.empty() ? output
                     : printsPipeline
                         ? std::string("-")
                         : getDefaultOutput(input, options.getOutputKind());
  raw_ostream &out = check(files.addOutput(path, "the output"));
  raw_ostream &reportOut =
      report.empty() ? errs() : check(files.addOutput(report, "the report"));

  CompileResult result =
      printsPipeline
          ? printPipeline(options)
          : compile(*check(files.read(input, maxInputBytes)), options);
  errs() << result.getMessages();
  if (!result.succeeded)
    return 1;
  if (report.getNumOccurrences())
    printReport(result.report, report, reportOut);
  if (printsStatistics)
    result.report.printStatistics(errs());
  out << result.output;
  check(files.commit());
  return 0;
}
