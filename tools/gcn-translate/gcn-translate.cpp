//===- gcn-translate.cpp - Machine IR to gcn, and back --------------------===//

#include "Files.h"
#include "gcn/Driver/Compiler.h"

#include "llvm/Support/CommandLine.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;
using namespace gcn;

int main(int argc, char **argv) {
  cl::ResetCommandLineParser();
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
  cl::ParseCommandLineOptions(
      argc, argv, "Translates machine code, and runs no pass on it\n");

  ExitOnError check("gcn-translate: error: ");
  CompileOptions options;
  options.chip = chip;
  options.features = features;
  options.emit = kind;
  if (!stage.empty())
    check(options.set("start-at", stage));
  std::unique_ptr<MemoryBuffer> source = check(readFile(input));
  CompileResult result = translate(*source, options);
  errs() << result.getMessages();
  if (!result.succeeded)
    return 1;
  check(writeFile(output, result.output));
  return 0;
}
