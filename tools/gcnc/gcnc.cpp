//===- gcnc.cpp - The compiler's command line -----------------------------===//

#include "Files.h"
#include "gcn/Driver/Compiler.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

#include <deque>

using namespace llvm;
using namespace gcn;

namespace {
/// An option that CompileOptions::set() understands.
struct Flag {
  /// `value` is empty for a switch.
  StringRef name, value, help;
};
} // namespace

static constexpr Flag flags[] = {
    {"mcpu", "chip", "The target, such as gfx942, unless the input names it"},
    {"mattr", "features", "Target features, such as +wavefrontsize64,-xnack"},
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
    {"no-spill", "", "Fail where a register would be spilled"},
    {"keep-order", "", "Do not schedule before allocation"},
    {"fp-contract", "mode",
     "on (default): fuse where the IR allows; fast: everywhere"},
    {"device-lib-path", "folder", "The folder of ocml.bc and ockl.bc"},
    {"patterns", "[stage:]file",
     "Apply PDL or PDLL patterns at a stage (default selected)"},
    {"load-pass-plugin", "file", "Load passes for --passes from a plugin"},
    {"passes", "[stage:]pipeline", "Run passes at a stage (default selected)"},
    {"disable", "rewrites", "Leave out these rewrites"},
    {"unchecked", "", "Leave out the stage check, and let wrong code through"},
    {"verify", "", "Check after every pass, and run LLVM's machine verifier"}};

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

static Error writeReport(const Report &report, StringRef path) {
  if (path.empty())
    return report.printTable(errs()), Error::success();
  std::string text;
  raw_string_ostream out(text);
  if (path.ends_with_insensitive(".json"))
    report.printJSON(out);
  else if (path.ends_with_insensitive(".html"))
    report.printHTML(out);
  else
    report.printTable(out);
  return writeFile(path, text);
}

int main(int argc, char **argv) {
  // libLLVM brings hundreds of options, and one of them is --regalloc.
  cl::ResetCommandLineParser();
  cl::opt<std::string> input(
      cl::Positional, cl::Required,
      cl::desc("<MLIR, LLVM IR or Machine IR file, or ->"));
  cl::opt<std::string> output("o", cl::value_desc("file"),
                              cl::desc("Where to write"));
  cl::opt<std::string> report(
      "report", cl::ValueOptional, cl::value_desc("file"),
      cl::desc("A table on standard error, FILE.json or FILE.html"));
  std::deque<cl::list<std::string>> lists;
  for (const Flag &flag : flags)
    lists.emplace_back(
        flag.name, cl::value_desc(flag.value), cl::desc(flag.help),
        flag.name.size() == 1 ? cl::Prefix : cl::NormalFormatting,
        flag.value.empty() ? cl::ValueDisallowed : cl::ValueRequired);
  cl::SetVersionPrinter([](raw_ostream &out) {
    out << "gcnc " GCN_VERSION ", on LLVM " LLVM_VERSION_STRING "\n";
  });
  cl::ParseCommandLineOptions(argc, argv,
                              "Compiles GPU kernels to AMDGPU code objects\n");

  ExitOnError check("gcnc: error: ");
  CompileOptions options;
  for (auto [flag, values] : zip_equal(flags, lists))
    for (const std::string &value : values)
      check(options.set(flag.name, flag.value.empty()     ? "true"
                                   : flag.name == "mattr" ? join(values, ",")
                                                          : value));
  options.reportsCode = report.getNumOccurrences();
  options.reportsPressure = !report.empty();
  check(options.check());
  std::string path = output.empty()
                         ? getDefaultOutput(input, options.getOutputKind())
                         : output;
  SmallVector<StringRef> inputs = {input};
  for (const StagePatterns &patterns : options.patterns)
    inputs.push_back(patterns.file.name);
  for (StringRef written : {StringRef(path), StringRef(report)})
    for (StringRef read : inputs)
      if (sys::fs::is_regular_file(written) &&
          sys::fs::equivalent(read, written))
        check(createStringError("'" + written +
                                "' is the input, and would be overwritten"));
  if (path == report)
    check(
        createStringError("'" + path + "' is both the output and the report"));

  std::unique_ptr<MemoryBuffer> source = check(readFile(input));
  CompileResult result = compile(*source, options);
  errs() << result.getMessages();
  if (!result.succeeded)
    return 1;
  if (report.getNumOccurrences())
    check(writeReport(result.report, report));
  check(writeFile(path, result.output));
  return 0;
}
