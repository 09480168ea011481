//===- gcn-opt.cpp - mlir-opt with the gcn dialect ------------------------===//

#include "Files.h"
#include "Startup.h"
#include "gcn/Driver/Compiler.h"
#include "gcn/Driver/Passes.h"

#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"

using namespace llvm;
using namespace gcn;

/// Upstream's options and passes open these files themselves.
static SmallVector<std::string>
getOtherOutputs(const mlir::MlirOptMainConfig &config) {
  auto *crashReproducer = static_cast<cl::opt<std::string> *>(
      cl::getRegisteredOptions().lookup("mlir-pass-pipeline-crash-reproducer"));
  SmallVector<std::string> paths = {
      config.getReproducerFilename().str(), config.getRemarksOutputFile(),
      config.getDebugConfig().getLogActionsTo().str(),
      config.getDebugConfig().getProfileActionsTo().str(), *crashReproducer};
  erase_if(paths, [](StringRef path) { return path.empty() || path == "-"; });
  return paths;
}

/// Any option of any pass may name a file to read, so each word of the command
/// line counts as an input, except once for each output.
static void addNamedInputs(Files &files, ArrayRef<char *> arguments,
                           SmallVector<std::string> outputs) {
  for (StringRef argument : arguments) {
    bool isOption = argument.starts_with("-");
    StringRef value = isOption ? argument.split('=').second : argument;
    if (auto *output = find(outputs, value); output != outputs.end()) {
      outputs.erase(output);
      continue;
    }
    SmallVector<StringRef> words = {value};
    if (isOption || value.contains('='))
      SplitString(value, words, " =,{}()'\"");
    for (StringRef word : words)
      if (sys::fs::is_regular_file(word))
        files.addInput(word);
  }
}

int main(int argc, char **argv) {
  exitOnCrash("gcn-opt", 1);
  mlir::DialectRegistry registry;
  mlir::registerAllDialects(registry);
  mlir::registerAllExtensions(registry);
  mlir::registerAllPasses();
  gcn::registerDialect(registry);
  gcn::registerPasses();
  Files files({argv, size_t(argc)});
  auto [input, output] = mlir::registerAndParseCLIOptions(
      argc, argv, "mlir-opt with the gcn dialect and its passes\n", registry);
  auto config = mlir::MlirOptMainConfig::createFromCLOptions();

  ExitOnError check("gcn-opt: error: ");
  std::unique_ptr<MemoryBuffer> source =
      config.shouldShowDialects() || config.shouldListPasses()
          ? MemoryBuffer::getMemBuffer("")
          : check(files.read(input, maxInputBytes));
  if (source->getBufferSize() > maxInputBytes)
    check(createStringError("the input is larger than the limit of " +
                            Twine(maxInputBytes >> 20) + " MiB"));
  SmallVector<std::string> others = getOtherOutputs(config);
  addNamedInputs(
      files, ArrayRef(argv, argc).drop_front(),
      to_vector(concat<const std::string>(others, ArrayRef(output))));
  for (const std::string &path : others)
    check(files.reserveOutput(path, "a log or a reproducer"));
  // Standard output gets the parts of a split input even if one of them fails.
  if (output == "-")
    check(files.reserveOutput(output, "the output"));
  raw_ostream &out =
      output == "-" ? outs() : check(files.addOutput(output, "the output"));
  if (failed(mlir::MlirOptMain(out, std::move(source), registry, config)))
    return 1;
  check(files.commit());
  return 0;
}
