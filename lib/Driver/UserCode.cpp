//===- UserCode.cpp - Options that bring a user's rewrites ----------------===//

#include "UserCode.h"
#include "gcn/Driver/Passes.h"
#include "gcn/Support/FileReads.h"
#include "gcn/Support/Text.h"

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

LogicalResult gcn::parsePasses(StringRef text, mlir::OpPassManager &manager,
                               raw_ostream &errors) {
  std::lock_guard lock(registryMutex);
  static bool isRegistered = false;
  if (!std::exchange(isRegistered, true)) {
    mlir::registerTransformsPasses();
    registerPasses();
  }
  return mlir::parsePassPipeline(text, manager, errors);
}

static Error checkPasses(StringRef value) {
  // A function holds no op that passes could be nested on.
  if (value.split('{').first.contains('('))
    return createStringError("passes go in a list that runs on gcn.func, such "
                             "as 'cse,gcn-check'");
  std::string problem;
  raw_string_ostream errors(problem);
  mlir::OpPassManager trial(FuncOp::getOperationName());
  if (failed(parsePasses(value, trial, errors))) {
    // Some of MLIR's messages start with a place in the text.
    StringRef cause = StringRef(problem).split('\n').first;
    if (cause.contains("error: "))
      cause = cause.split("error: ").second;
    return createStringError("cannot read the passes '" + value +
                             "': " + cause);
  }
  return Error::success();
}

static StagePasses getStagePasses(Stage stage, StringRef passes) {
  return {stage, [text = passes.str()](mlir::OpPassManager &manager) {
            return parsePasses(text, manager);
          }};
}

Error gcn::addPasses(CompileOptions &options, StringRef value) {
  Stage stage = consumeStage(value);
  options.passes.push_back(getStagePasses(stage, value));
  return checkPasses(value);
}

/// Files the line under `stage`, which it may end.
static Error addLine(CompileOptions &options, StringRef line, Stage &stage) {
  if (line.consume_front("gcn.module(gcn.func("))
    line.consume_back("))");
  if (Error error = checkPasses(line))
    return error;
  auto [name, settings] = line.split('{');
  std::optional<Stage> next;
  bool fits = true;
  if (name == "gcn-llvm") {
    next = symbolizeStage(settings.contains('=')
                              ? settings.split('=').second.trim(" }")
                              : "final");
    fits = next > stage;
  } else if (name == "gcn-select") {
    next = Stage::Selected;
    fits = stage == Stage::Banked;
  } else if (name == "gcn-finish-selection") {
    next = Stage::SelectedLate;
    fits = stage == Stage::Selected;
  } else if (name == "gcn-allocate") {
    next = Stage::AllocatedEarly;
    fits = getMainStage(stage) == Stage::Selected;
  } else {
    options.passes.push_back(getStagePasses(stage, line));
  }
  if (!fits)
    return createStringError("'" + line + "' cannot take code on from stage " +
                             stringifyStage(stage));
  if (next && name != "gcn-llvm")
    (*options.stageExits)[stage] = line;
  stage = next.value_or(stage);
  return Error::success();
}

Error gcn::readPipeline(CompileOptions &options, StringRef path) {
  noteFileRead(path);
  Expected<std::string> text = readText(path);
  if (!text)
    return text.takeError();
  if (options.stageExits)
    return createStringError("a compile takes only one --pipeline");
  options.stageExits.emplace();
  Stage stage = Stage::Banked;
  for (auto [index, line] :
       enumerate(to_vector_of<StringRef>(split(*text, '\n'))))
    if (!line.trim().empty() && !line.trim().starts_with("#"))
      if (Error error = addLine(options, line.trim(), stage))
        return createFileError(path, index + 1, std::move(error));
  return Error::success();
}

Error gcn::addRule(CompileOptions &options, StringRef value) {
  auto [name, sides] = value.split(':');
  auto [left, right] = sides.split("=>");
  if (!sides.contains("=>"))
    return createStringError("--rule takes 'NAME: LEFT => RIGHT'");
  options.rules.push_back(
      {name.trim().str(), left.trim().str(), right.trim().str()});
  return options.rules.back().check();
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
