//===- StageRunner.cpp - Our passes at one stage --------------------------===//

#include "StageRunner.h"
#include "gcn/Dialect/Inst.h"
#include "gcn/Dialect/Liveness.h"
#include "gcn/Dialect/StageCheck.h"
#include "gcn/Machine/Chip.h"

#include "mlir/IR/Verifier.h"
#include "mlir/Pass/PassManager.h"

using namespace mlir;
using namespace gcn;

StageRunner::StageRunner(const CompileOptions &options) : options(options) {}
StageRunner::~StageRunner() = default;

bool StageRunner::hasUserPasses(Stage stage) const {
  auto isHere = [&](const auto &added) { return added.stage == stage; };
  return llvm::any_of(options.passes, isHere) ||
         llvm::any_of(options.patterns, isHere);
}

LogicalResult StageRunner::runRewrites(FuncOp func, FunctionReport &report) {
  for (const Rewrite &rewrite : getRewrites()) {
    if (func.getStage() < rewrite.first || func.getStage() > rewrite.last ||
        llvm::is_contained(options.disabled, rewrite.name))
      continue;
    RewriteLog &log = report.rewrites[rewrite.name.str()];
    unsigned before = log.fired;
    if (failed(applyRewrite(rewrite, func, log)))
      return failure();
    if (options.verify && log.fired != before &&
        (failed(verify(func)) || failed(RegisterLiveness::compute(func))))
      return emitError(func.getLoc()) << rewrite.name << " broke this function";
  }
  return success();
}

LogicalResult StageRunner::runUserPasses(FuncOp func, FunctionReport &report) {
  Stage stage = func.getStage();
  for (const StagePatterns &patterns : options.patterns)
    if (patterns.stage == stage &&
        failed(patterns.file.apply(func, report.rewrites)))
      return failure();
  std::unique_ptr<PassManager> &manager = managers[stage];
  if (!manager) {
    manager = std::make_unique<PassManager>(func->getName());
    for (const StagePasses &passes : options.passes)
      if (passes.stage == stage && failed(passes.populate(*manager)))
        return emitError(func.getLoc(), "cannot set up the passes for stage ")
               << stringifyStage(stage);
  }
  if (failed(manager->run(func)))
    return emitError(func.getLoc(), "a pass failed at stage ")
           << stringifyStage(stage);
  if (func.getStage() != stage)
    return emitError(func.getLoc(),
                     "a pass changed the stage of this function");
  return success();
}

/// LLVM selects image instructions, which alone are no pseudo-instructions,
/// even for a target that has none. A library has functions for all targets, so
/// outside a kernel that is only a warning.
static LogicalResult checkImages(FuncOp func) {
  const Chip &chip = func.getTarget();
  for (InstOp inst : func.getOps<InstOp>()) {
    if (inst.getDesc().isPseudo() || chip.hasOpcode(inst.getOpcode()))
      continue;
    (func.getKernel() ? inst.emitError() : inst.emitWarning())
        << "'" << inst->getName() << "' does not exist on " << chip.getName();
    return failure(func.getKernel());
  }
  return success();
}

LogicalResult StageRunner::run(FuncOp func, bool isFromLLVM,
                               FunctionReport &report) {
  if (options.verify && isFromLLVM && failed(verify(func)))
    return failure();
  // The rewrites rely on a sound allocation.
  if (!isFromLLVM && failed(RegisterLiveness::compute(func)))
    return failure();
  if (failed(runRewrites(func, report)))
    return failure();
  bool hasPasses = hasUserPasses(func.getStage());
  // The rewrites may be able to repair what the user's passes leave.
  if (hasPasses && (failed(runUserPasses(func, report)) ||
                    failed(RegisterLiveness::compute(func)) ||
                    failed(runRewrites(func, report))))
    return failure();
  if (options.isUnchecked)
    return success();
  if (!isFromLLVM || hasPasses)
    return checkStage(func);
  if (func.getStage() == Stage::Selected && failed(checkImages(func)))
    return failure();
  return checkStage(func, /*checkOpcodes=*/options.verify && func.getKernel());
}
