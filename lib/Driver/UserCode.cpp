//===- UserCode.cpp - Options that bring a user's rewrites ----------------===//

#include "UserCode.h"
#include "gcn/Driver/Passes.h"
#include "gcn/Support/FileReads.h"

#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"
#include "mlir/Tools/Plugins/PassPlugin.h"
#include "mlir/Transforms/Passes.h"
#include "llvm/ADT/StringExtras.h"

#include <mutex>

using namespace llvm;
using namespace gcn;

/// MLIR's table of passes is for the whole process, and has no lock.
static std::mutex registryMutex;

static Stage consumeStage(StringRef &value) {
  auto [prefix, rest] = value.split(':');
  std::optional<Stage> stage = symbolizeStage(prefix);
  if (!stage || !value.contains(':'))
    return Stage::Selected;
  value = rest;
  return *stage;
}

Error gcn::addPatterns(CompileOptions &options, StringRef value) {
  Stage stage = consumeStage(value);
  Expected<PatternFile> file = PatternFile::read(value);
  if (!file)
    return file.takeError();
  options.patterns.push_back({stage, std::move(*file)});
  return Error::success();
}

static LogicalResult parsePipeline(StringRef text, mlir::OpPassManager &manager,
                                   raw_ostream &errors) {
  std::lock_guard lock(registryMutex);
  static bool isRegistered = false;
  if (!std::exchange(isRegistered, true)) {
    mlir::registerTransformsPasses();
    registerPasses();
  }
  return mlir::parsePassPipeline(text, manager, errors);
}

Error gcn::addPipeline(CompileOptions &options, StringRef value) {
  Stage stage = consumeStage(value);
  // A function holds no op that passes could be nested on.
  if (value.split('{').first.contains('('))
    return createStringError(
        "--passes takes a list of passes on gcn.func, such as 'cse,gcn-check'");
  std::string problem;
  raw_string_ostream errors(problem);
  mlir::OpPassManager trial(FuncOp::getOperationName());
  if (failed(parsePipeline(value, trial, errors))) {
    // Some of MLIR's messages start with a place in the text.
    StringRef cause = StringRef(problem).split('\n').first;
    if (cause.contains("error: "))
      cause = cause.split("error: ").second;
    return createStringError("cannot read the passes '" + value +
                             "': " + cause);
  }
  options.passes.push_back(
      {stage, [text = value.str()](mlir::OpPassManager &manager) {
         return parsePipeline(text, manager, nulls());
       }});
  return Error::success();
}

Error gcn::loadPassPlugin(StringRef path) {
  std::lock_guard lock(registryMutex);
  noteFileRead(path);
  Expected<mlir::PassPlugin> plugin = mlir::PassPlugin::load(path.str());
  if (!plugin)
    return plugin.takeError();
  plugin->registerPassRegistryCallbacks();
  return Error::success();
}
