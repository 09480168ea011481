//===- Atomics.cpp - Atomics and fences that LLVM weakens -----------------===//

#include "Parts.h"
#include "gcn/Machine/Chip.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

using namespace llvm;
using namespace gcn;

/// The optimiser leaves exchanges alone, so an atomic that each lane must do
/// itself poses as one while it runs. This metadata has the true operation.
static constexpr StringLiteral operationName = "gcn.atomic.operation";

/// A float sum is rounded after each lane's addition, and the number of
/// volatile accesses must not change.
static bool needsEachLane(const AtomicRMWInst &update) {
  return update.isVolatile() || update.getOperation() == AtomicRMWInst::FAdd ||
         update.getOperation() == AtomicRMWInst::FSub;
}

/// The exchange with the signature of an integer buffer atomic, if that is
/// volatile or its result is used. Out of range, every lane gets 0, and not the
/// sum of the lanes before it.
static Intrinsic::ID findDisguise(const IntrinsicInst &call) {
  auto [kind, operation] =
      Intrinsic::getBaseName(call.getIntrinsicID()).split(".buffer.atomic.");
  if (!is_contained(
          {"add", "sub", "and", "or", "xor", "smin", "smax", "umin", "umax"},
          operation) ||
      (call.use_empty() &&
       !cast<ConstantInt>(call.getArgOperand(call.arg_size() - 1))
            ->isNegative()))
    return Intrinsic::not_intrinsic;
  return Intrinsic::lookupIntrinsicID((kind + ".buffer.atomic.swap").str());
}

static void setOperation(Instruction &atomic, unsigned operation) {
  if (auto *update = dyn_cast<AtomicRMWInst>(&atomic))
    return update->setOperation(AtomicRMWInst::BinOp(operation));
  cast<CallInst>(atomic).setCalledFunction(Intrinsic::getOrInsertDeclaration(
      atomic.getModule(), operation, atomic.getType()));
}

void gcn::hideAtomicsFromOptimizer(Function &function) {
  LLVMContext &context = function.getContext();
  auto hide = [&](Instruction &atomic, unsigned operation, unsigned disguise) {
    Constant *number = ConstantInt::get(Type::getInt32Ty(context), operation);
    atomic.setMetadata(operationName,
                       MDNode::get(context, ConstantAsMetadata::get(number)));
    setOperation(atomic, disguise);
  };
  for (Instruction &op : instructions(function)) {
    if (auto *update = dyn_cast<AtomicRMWInst>(&op);
        update && needsEachLane(*update))
      hide(op, update->getOperation(), AtomicRMWInst::Xchg);
    if (auto *call = dyn_cast<IntrinsicInst>(&op))
      if (Intrinsic::ID disguise = findDisguise(*call))
        hide(op, call->getIntrinsicID(), disguise);
  }
}

void gcn::restoreHiddenAtomics(Function &function) {
  unsigned kind = function.getContext().getMDKindID(operationName);
  for (Instruction &op : instructions(function))
    if (MDNode *node = op.getMetadata(kind)) {
      setOperation(
          op,
          mdconst::extract<ConstantInt>(node->getOperand(0))->getZExtValue());
      op.setMetadata(kind, nullptr);
    }
}

static bool releases(const Instruction &op) {
  if (auto *fence = dyn_cast<FenceInst>(&op))
    return isReleaseOrStronger(fence->getOrdering());
  if (auto *store = dyn_cast<StoreInst>(&op))
    return isReleaseOrStronger(store->getOrdering());
  if (auto *update = dyn_cast<AtomicRMWInst>(&op))
    return isReleaseOrStronger(update->getOrdering());
  auto *swap = dyn_cast<AtomicCmpXchgInst>(&op);
  return swap && isReleaseOrStronger(swap->getSuccessOrdering());
}

/// LLVM narrows the scope of such an atomic to the workgroup.
static bool accessesLDS(const Instruction &atomic) {
  return !isa<FenceInst>(atomic) &&
         atomic.getOperand(isa<StoreInst>(atomic))
                 ->getType()
                 ->getPointerAddressSpace() == AMDGPUAS::LOCAL_ADDRESS;
}

void gcn::completeWorkgroupReleases(Module &module, const Chip &chip) {
  if (chip.getGeneration() > 9 || chip.hasFeature("gfx940-insts"))
    return;
  LLVMContext &context = module.getContext();
  SmallVector<Instruction *> near;
  bool reachesDevice = false;
  for (Function &function : module)
    for (Instruction &op :
         make_filter_range(instructions(function), releases)) {
      StringRef scope = *context.getSyncScopeName(*getAtomicSyncScopeID(&op));
      if (scope.starts_with("wavefront") || scope.starts_with("single"))
        continue;
      if (scope.starts_with("workgroup") || accessesLDS(op))
        near.push_back(&op);
      else
        reachesDevice = true;
    }
  if (reachesDevice)
    for (Instruction *op : near)
      IRBuilder<>(op).CreateFence(AtomicOrdering::Release,
                                  context.getOrInsertSyncScopeID("agent"));
}
