//===- Atomics.cpp - Atomics that each lane must do itself ----------------===//
//
// The optimiser leaves exchanges alone, so such an atomic poses as one while it
// runs. Metadata remembers the true operation.
//
//===----------------------------------------------------------------------===//

#include "Parts.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace gcn;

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
