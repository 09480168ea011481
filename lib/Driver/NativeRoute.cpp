//===- NativeRoute.cpp - Our passes before LLVM's pipeline ----------------===//
//
// A natively selected kernel joins LLVM's pipeline as machine code, like one
// from a file. Of its IR only the signature is left.
//
//===----------------------------------------------------------------------===//

#include "Backend.h"
#include "gcn/Frontend/LLVMIR.h"
#include "gcn/Machine/Selection.h"
#include "gcn/Passes/Select.h"
#include "mlir/IR/Verifier.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

using namespace gcn;
using namespace llvm;
using mlir::LogicalResult;

bool Backend::triesNativeSelector() const {
  if (options.isel != Selector::Auto)
    return options.isel == Selector::Native;
  return options.optLevel < 3 || stop == Stage::Banked ||
         stages.hasUserPasses(Stage::Banked) ||
         !workspace.inlineInsts.empty() ||
         selectsAsWellAsLLVM(cantFail(Chip::get(workspace.target.chip)));
}

static LogicalResult reportRefusal(const Refusal &refusal) {
  return emitError(refusal.location)
         << "'" << refusal.what
         << "' cannot be selected natively: " << refusal.reason;
}

/// Succeeds if LLVM's selector may have the function.
LogicalResult Backend::giveWay(Function &function, const Refusal &refusal) {
  auto isInlineInst = [](const Instruction &instruction) {
    auto *call = dyn_cast<CallInst>(&instruction);
    return call &&
           call->getCalledOperand()->getName().starts_with(inlineInstPrefix);
  };
  if (keepsOnlyNative)
    return success();
  if (options.isel == Selector::Native || stop == Stage::Banked ||
      any_of(instructions(function), isInlineInst))
    return reportRefusal(refusal);
  FunctionReport &report = functions[function.getName()].report = {};
  report.iselReason = refusal.what + ": " + refusal.reason;
  return success();
}

LogicalResult Backend::selectBanked(Progress &progress, Refusal &refusal) {
  if (failed(stages.run(progress.held, progress.isTrusted, progress.report)))
    return failure();
  progress.hasStopped = stop == Stage::Banked;
  return progress.hasStopped ? success()
                             : selectInstructions(progress.held, refusal);
}

/// The selector has done what LLVM's optimisations of selected code would.
LogicalResult Backend::allocateSelected(Progress &progress) {
  FuncOp func = progress.held;
  if (failed(stages.run(func, progress.isTrusted, progress.report)))
    return failure();
  if ((progress.hasStopped = stop == Stage::Selected))
    return success();
  func.setStage(Stage::SelectedLate);
  func->removeAttr(nativeAttrName);
  if (stop == Stage::SelectedLate || options.regalloc == Allocator::LLVM)
    return success();
  if (stages.hasUserPasses(Stage::SelectedLate) &&
      failed(stages.run(func, progress.isTrusted, progress.report)))
    return failure();
  return allocate(func, progress.report);
}

LogicalResult Backend::selectKernel(Banker &banker, Function &kernel) {
  workspace.current = getFunctionLocation(kernel, workspace.file);
  workspace.stopIfCancelled();
  auto describesVariable = [](const Instruction &instruction) {
    return instruction.hasDbgRecords();
  };
  if (options.isel == Selector::Auto && stop != Stage::Banked &&
      workspace.inlineInsts.empty() && kernel.getSubprogram() &&
      any_of(instructions(kernel), describesVariable))
    return giveWay(kernel,
                   {workspace.current, kernel.getName().str(),
                    "it would lose the debug information of its variables"});
  AttributeList attributes = kernel.getAttributes();
  Refusal refusal;
  Progress &progress = functions[kernel.getName()];
  progress.isTrusted = workspace.inlineInsts.empty();
  progress.held = banker.translate(kernel, workspace.current, refusal);
  if (progress.held && succeeded(selectBanked(progress, refusal))) {
    dropBody(kernel);
    progress.isAdopted = true;
    progress.report.isel = "native";
    return progress.hasStopped ? success() : allocateSelected(progress);
  }
  if (!refusal)
    return failure();
  if (progress.held)
    std::exchange(progress.held, nullptr).erase();
  kernel.setAttributes(attributes);
  return giveWay(kernel, refusal);
}

static void eraseUncalled(Module &module) {
  for (bool changed = true; std::exchange(changed, false);)
    for (Function &function : make_early_inc_range(module)) {
      function.removeDeadConstantUsers();
      if (function.use_empty() &&
          (function.isDeclaration() || function.isDiscardableIfUnused()) &&
          function.getCallingConv() != CallingConv::AMDGPU_KERNEL) {
        changed |= !function.isDeclaration();
        function.eraseFromParent();
      }
    }
}

LogicalResult Backend::selectModule() {
  Module &module = *workspace.ir;
  auto &banker = workspace.make<Banker>(workspace.getMachine(), links,
                                        *workspace.code, workspace.inlineInsts);
  auto isDefined = [](const Function &function) {
    return !function.isDeclarationForLinker();
  };
  auto isKernel = [](const Function &function) {
    return function.getCallingConv() == CallingConv::AMDGPU_KERNEL;
  };
  if (any_of(module, isKernel))
    links.nameGlobals();
  for (Function &function : make_filter_range(module, isDefined))
    if (isKernel(function) && !functions[function.getName()].held &&
        failed(selectKernel(banker, function)))
      return failure();
  if (!isPrepared &&
      any_of(functions, [](const auto &entry) { return entry.second.held; }))
    eraseUncalled(module);
  for (Function &function : make_filter_range(module, isDefined))
    if (keepsOnlyNative && !functions[function.getName()].held) {
      function.deleteBody();
      function.setComdat(nullptr);
    }
  bool isAllSelected = true;
  for (Function &function : make_filter_range(module, isDefined)) {
    if (functions[function.getName()].held)
      continue;
    isAllSelected = false;
    if (!isKernel(function) &&
        failed(giveWay(function, {getFunctionLocation(function, workspace.file),
                                  function.getName().str(),
                                  "it is a called function, not a kernel"})))
      return failure();
  }
  isPrepared |= isAllSelected;
  return success();
}

LogicalResult Backend::runNativePasses() {
  if (!isMachineCode && triesNativeSelector())
    return selectModule();
  for (FuncOp func : workspace.code->getOps<FuncOp>()) {
    if (!func->hasAttr(nativeAttrName) || func.getStage() > Stage::Selected ||
        (stop && *stop < func.getStage()))
      continue;
    Progress &progress = functions[func.getSymName()];
    workspace.current = func.getLoc();
    Refusal refusal;
    if (func.getStage() == Stage::Banked &&
        failed(selectBanked(progress, refusal)))
      return refusal ? reportRefusal(refusal) : failure();
    if (!progress.hasStopped && failed(allocateSelected(progress)))
      return failure();
  }
  return success();
}
