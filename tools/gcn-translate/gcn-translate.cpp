//===- gcn-translate.cpp - Machine IR to gcn, and back --------------------===//

#include "Files.h"
#include "Startup.h"
#include "gcn/Driver/Compiler.h"

#include "gcn/Frontend/LLVMIR.h"
#include "gcn/Frontend/MLIR.h"
#include "gcn/Passes/Select.h"
#include "llvm/Support/CommandLine.h"

using namespace llvm;
using namespace gcn;

static void printCoverage(raw_ostream &out) {
  out << "# What the native selector covers\n\n"
         "`gcn-translate --print-coverage` writes this page from the "
         "selector's tables.\n"
         "[The selector](selector.md) lists the types, and what is refused.\n\n"
         "## Intrinsics that are expanded\n\n"
         "Any other `llvm.amdgcn` intrinsic goes to the rules as it is.\n\n";
  printExpandedIntrinsics(out);
  out << "\n## Rules\n\nFor each op, the first that applies is used. [The "
         "notation](rules.md) is that of\nyour own rules, and `--disable` "
         "takes these names.\n";
  printRules(out);
}

int main(int argc, char **argv) {
  exitOnCrash("gcn-translate", 1);
  resetCommandLine("gcn-translate");
  cl::opt<std::string> input(cl::Positional, cl::init("-"),
                             cl::desc("<input>"));
  cl::opt<std::string> output("o", cl::init("-"), cl::value_desc("file"),
                              cl::desc("Where to write"));
  cl::opt<OutputKind> kind(
      cl::Required, cl::desc("The direction"),
      cl::values(clEnumValN(OutputKind::Text, "import-mir",
                            "From Machine IR to the gcn dialect"),
                 clEnumValN(OutputKind::MachineIR, "export-mir",
                            "From the gcn dialect to Machine IR")));
  cl::opt<std::string> chip("mcpu", cl::value_desc("chip"),
                            cl::desc("The target, unless the input names it"));
  cl::opt<std::string> features("mattr", cl::value_desc("features"),
                                cl::desc("Target features"));
  cl::opt<std::string> stage("start-at", cl::value_desc("stage"),
                             cl::desc("The stage that the Machine IR is in"));
  cl::opt<bool> coverage("print-coverage",
                         cl::desc("Print what the native selector covers"),
                         cl::callback([](const bool &) {
                           printCoverage(outs());
                           exit(0);
                         }));
  cl::opt<bool> refusals("print-refusals",
                         cl::desc("Print the upstream ops that are refused"),
                         cl::callback([](const bool &) {
                           printRefusals(outs());
                           exit(0);
                         }));
  cl::ParseCommandLineOptions(
      argc, argv, "Translates machine code, and runs no pass on it\n");

  ExitOnError check("gcn-translate: error: ");
  CompileOptions options;
  options.chip = chip;
  options.features = features;
  options.emit = kind;
  if (!stage.empty())
    check(options.set("start-at", stage));
  Files files({argv, size_t(argc)});
  std::unique_ptr<MemoryBuffer> source =
      check(files.read(input, maxInputBytes));
  raw_ostream &out = check(files.addOutput(output, "the output"));
  CompileResult result = translate(*source, options);
  errs() << result.getMessages();
  if (!result.succeeded)
    return 1;
  out << result.output;
  check(files.commit());
  return 0;
}
