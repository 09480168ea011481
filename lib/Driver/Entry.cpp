//===- Entry.cpp - Where each function starts its route -------------------===//

#include "Backend.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

using namespace gcn;
using namespace llvm;

static bool isDefined(const Function &function) {
  return !function.isDeclarationForLinker();
}

static bool isInlineInst(const Instruction &instruction) {
  auto *call = dyn_cast<CallInst>(&instruction);
  return call &&
         call->getCalledOperand()->getName().starts_with(inlineInstPrefix);
}

static bool describesVariables(const Function &function) {
  return function.getSubprogram() &&
         any_of(instructions(function),
                std::mem_fn(&Instruction::hasDbgRecords));
}

static void eraseUncalled(Module &module) {
  for (bool changed = true; std::exchange(changed, false);)
    for (Function &function : make_early_inc_range(module)) {
      function.removeDeadConstantUsers();
      if (function.use_empty() && !isKernel(function) &&
          (function.isDeclaration() || function.isDiscardableIfUnused())) {
        changed |= !function.isDeclaration();
        function.eraseFromParent();
      }
    }
}

bool Backend::triesNativeSelector() const {
  return (options.isel == Selector::Auto && workspace.inlineInsts) ||
         gcn::triesNativeSelector(options, workspace.target.chip);
}

/// For a function that the input has as machine code.
LogicalResult Backend::startCode(FuncOp func) {
  Progress &progress = functions[func.getSymName()];
  if (progress.func)
    return success();
  if (stop && getMainStage(func.getStage()) > getMainStage(*stop))
    return emitError(func.getLoc(), "this function is past stage ")
           << stringifyStage(*stop);
  progress.func = func;
  progress.report.isel = "input";
  if (func.isAllocated())
    progress.report.regalloc = "input";
  Needs needs;
  needs.start = func.getStage();
  needs.isNative =
      func->hasAttr(nativeAttrName) && needs.start <= Stage::Selected;
  needs.mayAllocate = triesNativeAllocator(options);
  if (failed(setRoute(progress, needs)))
    return failure();
  workspace.current = func.getLoc();
  Refusal refusal;
  if (needs.isNative && failed(advance(progress, nullptr, refusal)))
    return refusal ? refusal.report(Stage::Banked) : failure();
  return success();
}

/// Succeeds if LLVM's selector may have the function.
LogicalResult Backend::giveWay(Function &function, const Refusal &refusal) {
  if (!keepsOnlyNative &&
      (options.isel == Selector::Native || stop == Stage::Banked ||
       any_of(instructions(function), isInlineInst)))
    return refusal.report(Stage::Banked);
  functions[function.getName()].report.iselReason =
      refusal.what + ": " + refusal.reason;
  return success();
}

LogicalResult Backend::startKernel(Banker &banker, Function &kernel) {
  workspace.current = getFunctionLocation(kernel, workspace.file);
  workspace.stopIfCancelled();
  Progress &progress = functions[kernel.getName()];
  progress.report.iselReason = workspace.declined.lookup(kernel.getName());
  if (!progress.report.iselReason.empty())
    return success();
  Refusal refusal = banker.findObstacle(kernel, workspace.current);
  if (options.isel == Selector::Auto && stop != Stage::Banked &&
      !workspace.inlineInsts && describesVariables(kernel))
    refusal = {workspace.current, kernel.getName().str(),
               "it would lose the debug information of its variables"};
  if (refusal)
    return giveWay(kernel, refusal);

  Needs needs = getNeedsOfIR(options, /*isNative=*/true);
  needs.isTrusted = !workspace.inlineInsts;
  mlir::TimingScope timing =
      workspace.timing.nest("Translation to banked code");
  progress.func = banker.translate(kernel, workspace.current, refusal);
  timing.stop();
  if (progress.func && succeeded(setRoute(progress, needs)) &&
      succeeded(advance(progress, nullptr, refusal))) {
    progress.report.isel = "native";
    dropBody(kernel);
    return success();
  }
  if (!refusal || failed(giveWay(kernel, refusal)))
    return failure();
  // LLVM must get the kernel as the input has it, not as we have prepared it.
  if (progress.func)
    std::exchange(progress.func, nullptr).erase();
  workspace.declined[kernel.getName()] = progress.report.iselReason;
  workspace.mustRestart = !keepsOnlyNative;
  return success();
}

/// Takes what it can through the native selector. Such a kernel joins LLVM's
/// pipeline as machine code, like one from a file.
LogicalResult Backend::startKernels() {
  Module &module = *workspace.ir;
  SmallVector<InstOp> inlineInsts;
  if (workspace.inlineInsts)
    append_range(inlineInsts, workspace.inlineInsts->getOps<InstOp>());
  auto &banker = workspace.make<Banker>(workspace.getMachine(), links,
                                        *workspace.code, inlineInsts);
  auto isLeft = [&](const Function &function) {
    return isDefined(function) && !functions[function.getName()].func;
  };
  if (any_of(module, isKernel))
    links.nameGlobals();
  for (Function &function : make_filter_range(module, isLeft))
    if (isKernel(function) && failed(startKernel(banker, function)))
      return failure();
  if (workspace.mustRestart)
    return failure();
  if (!isPrepared &&
      any_of(functions, [](const auto &entry) { return entry.second.func; }))
    eraseUncalled(module);
  for (Function &function : make_filter_range(module, isLeft)) {
    if (keepsOnlyNative) {
      function.deleteBody();
      function.setComdat(nullptr);
    } else if (!isKernel(function) &&
               failed(giveWay(function,
                              banker.findObstacle(
                                  function, getFunctionLocation(
                                                function, workspace.file))))) {
      return failure();
    }
  }
  return success();
}

/// What is left to LLVM's selector gets its route as LLVM comes to it.
LogicalResult Backend::startRoutes() {
  if (workspace.inlineInsts && !triesNativeSelector())
    return emitError(
        workspace.inlineInsts->getLoc(),
        "only the native selector takes gcn ops in an ordinary function");
  for (FuncOp func : workspace.code->getOps<FuncOp>())
    if (failed(startCode(func)))
      return failure();
  if (workspace.hasOrdinaryCode && triesNativeSelector() &&
      failed(startKernels()))
    return failure();
  bool wantsBanked =
      stop == Stage::Banked ||
      (!options.stageExits && hasUserPasses(options, Stage::Banked));
  if (wantsBanked && !workspace.usesGlobalISel &&
      any_of(*workspace.ir, [&](const Function &function) {
        const Progress &progress = functions[function.getName()];
        return isDefined(function) && !progress.needs.isNative &&
               progress.report.isel != "native";
      }))
    return emitError(workspace.file, "this route has no banked stage; give "
                                     "--isel=native or --isel=llvm-global");
  return success();
}
