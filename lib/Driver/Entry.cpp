//===- Entry.cpp - Where each function starts its route -------------------===//

#include "Backend.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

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
         gcn::triesNativeSelector(options);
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

LogicalResult Backend::startFunction(Function &function) {
  workspace.current = getFunctionLocation(function, workspace.file);
  workspace.stopIfCancelled();
  Progress &progress = functions[function.getName()];
  progress.report.iselReason = workspace.declined.lookup(function.getName());
  if (!progress.report.iselReason.empty())
    return success();
  Refusal refusal = banker->findObstacle(function, workspace.current);
  if (refusal)
    return giveWay(function, refusal);

  Needs needs = getNeedsOfIR(options, /*isNative=*/true);
  needs.isTrusted = !workspace.inlineInsts;
  mlir::TimingScope timing =
      workspace.timing.nest("Translation to banked code");
  progress.func = banker->translate(function, workspace.current, refusal);
  timing.stop();
  if (progress.func && succeeded(setRoute(progress, needs)) &&
      succeeded(advance(progress, nullptr, refusal))) {
    progress.report.isel = "native";
    dropBody(function);
    return success();
  }
  if (!refusal || failed(giveWay(function, refusal)))
    return failure();
  // LLVM must get the function as the input has it, not as we have prepared it.
  if (progress.func)
    std::exchange(progress.func, nullptr).erase();
  workspace.declined[function.getName()] = progress.report.iselReason;
  workspace.mustRestart = !keepsOnlyNative;
  return success();
}

Banker &Backend::getBanker() {
  if (banker)
    return *banker;
  SmallVector<InstOp> inlineInsts;
  if (workspace.inlineInsts)
    append_range(inlineInsts, workspace.inlineInsts->getOps<InstOp>());
  banker =
      &workspace.make<Banker>(workspace.getMachine(), links, *workspace.code,
                              inlineInsts, [&](StringRef intrinsic) {
                                return hasRuleFor(intrinsic, options.rules);
                              });
  // A thread's copy is of a module that has been through this.
  if (!keepsOnlyNative)
    banker->prepare(*workspace.ir);
  links.nameGlobals();
  return *banker;
}

/// The functions that machine code calls, or takes the address of.
static SmallVector<Function *> findCallees(FuncOp func, const Module &module) {
  SmallVector<Function *> callees;
  for (InstOp inst : func.getOps<InstOp>())
    for (const Operand &operand : inst.getMachineOperands())
      if (auto ref = dyn_cast_if_present<RefAttr>(operand.getAttribute());
          ref && ref.getKind() == RefKind::Global)
        if (Function *callee = module.getFunction(ref.getName()))
          callees.push_back(callee);
  return callees;
}

/// Takes what it can through the native selector. Such a function joins LLVM's
/// pipeline as machine code, like one from a file. Callers go first, so a
/// function that all of them inline is never compiled.
LogicalResult Backend::startFunctions() {
  Module &module = *workspace.ir;
  getBanker();
  auto isLeft = [&](const Function &function) {
    return isDefined(function) && !functions[function.getName()].func;
  };
  SetVector<Function *> reached(
      from_range, make_pointer_range(make_filter_range(module, isKernel)));
  for (Function &function : module)
    if (!function.isDiscardableIfUnused() || function.hasAddressTaken())
      reached.insert(&function);
  SetVector<GlobalValue *> pinned;
  for (size_t index = 0; index < reached.size(); ++index) {
    Function &function = *reached[index];
    if (isLeft(function) && failed(startFunction(function)))
      return failure();
    for (Instruction &instruction : instructions(function))
      if (auto *call = dyn_cast<CallBase>(&instruction))
        if (auto *callee = dyn_cast<Function>(call->getCalledOperand()))
          reached.insert(callee);
    if (Progress &progress = functions[function.getName()];
        progress.report.isel == "native")
      for (Function *callee : findCallees(progress.func, module)) {
        reached.insert(callee);
        pinned.insert(callee);
      }
  }
  if (workspace.mustRestart)
    return failure();
  // No IR shows these calls. LLVM would delete such a callee, or let it ignore
  // the calling convention.
  if (!pinned.empty())
    appendToCompilerUsed(module, pinned.getArrayRef());
  if (!isPrepared &&
      any_of(functions, [](const auto &entry) { return entry.second.func; }))
    eraseUncalled(module);
  if (keepsOnlyNative)
    for (Function &function : make_filter_range(module, isLeft)) {
      function.deleteBody();
      function.setComdat(nullptr);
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
      failed(startFunctions()))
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
