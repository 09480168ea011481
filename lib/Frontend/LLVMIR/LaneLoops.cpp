//===- LaneLoops.cpp - Work that takes a turn for each lane or value ------===//

#include "Buffers.h"
#include "Prepare.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/Transforms/Utils/LowerAtomic.h"

using namespace gcn;
using namespace gcn::banking;
using namespace llvm;

//===----------------------------------------------------------------------===//
// Operands that must be scalar
//===----------------------------------------------------------------------===//

/// The hardware takes a callee, a resource and a scalar offset from SGPRs.
static SmallVector<Use *, 2> getScalarOperands(CallInst &call) {
  if (isFunctionCall(call))
    return {&call.getCalledOperandUse()};
  if (std::optional<BufferOperands> buffer = BufferOperands::of(call))
    return {&call.getArgOperandUse(buffer->resource),
            &call.getArgOperandUse(buffer->scalarOffset)};
  return {};
}

/// Each turn serves the lanes that agree with the first one left.
static void buildWaterfall(CallInst &call, ArrayRef<Use *> operands) {
  BasicBlock *head = call.getParent()->splitBasicBlock(&call),
             *body = head->splitBasicBlock(&call),
             *latch = body->splitBasicBlock(call.getNextNode()),
             *rest = latch->splitBasicBlock(latch->begin());
  head->getTerminator()->eraseFromParent();
  latch->getTerminator()->eraseFromParent();
  IRBuilder<> builder(head);
  builder.SetCurrentDebugLocation(call.getDebugLoc());
  Value *agrees = builder.getTrue();
  for (Use *operand : operands) {
    // A lane whose operand is undefined must still leave the loop.
    Value *own = builder.CreateFreeze(*operand);
    Value *first = builder.CreateIntrinsic(
        own->getType(), Intrinsic::amdgcn_readfirstlane, own);
    Type *bits = builder.getIntNTy(
        call.getDataLayout().getTypeSizeInBits(own->getType()));
    agrees = builder.CreateAnd(
        builder.CreateICmpEQ(builder.CreateBitOrPointerCast(own, bits),
                             builder.CreateBitOrPointerCast(first, bits)),
        agrees);
    operand->set(first);
  }
  builder.CreateCondBr(agrees, body, latch);
  builder.SetInsertPoint(latch);
  if (!call.use_empty()) {
    PHINode *result = builder.CreatePHI(call.getType(), 2);
    call.replaceAllUsesWith(result);
    result->addIncoming(PoisonValue::get(call.getType()), head);
    result->addIncoming(&call, body);
  }
  builder.CreateCondBr(agrees, rest, head);
}

//===----------------------------------------------------------------------===//
// Reductions over a wave
//===----------------------------------------------------------------------===//

/// `umax` for `llvm.amdgcn.wave.reduce.umax.i32`; empty for any other call.
static StringRef getReduction(const CallInst &call) {
  StringRef name = call.getIntrinsicID()
                       ? Intrinsic::getBaseName(call.getIntrinsicID())
                       : "";
  return name.consume_front("llvm.amdgcn.wave.reduce.") ? name : "";
}

/// The atomic operation that takes in one more lane.
static AtomicRMWInst::BinOp getStep(StringRef reduction) {
  for (unsigned step = AtomicRMWInst::FIRST_BINOP;; ++step) {
    assert(step <= AtomicRMWInst::LAST_BINOP && "an unknown reduction");
    if (AtomicRMWInst::getOperationName(AtomicRMWInst::BinOp(step)) ==
        reduction)
      return AtomicRMWInst::BinOp(step);
  }
}

static bool isIdempotent(AtomicRMWInst::BinOp step) {
  using Atomic = AtomicRMWInst;
  return !is_contained(
      {Atomic::Add, Atomic::Sub, Atomic::Xor, Atomic::FAdd, Atomic::FSub},
      step);
}

static Value *buildReduction(CallInst &call, AtomicRMWInst::BinOp step) {
  IRBuilder<> builder(&call);
  Value *value = call.getArgOperand(0);
  Type *type = value->getType(), *maskType = builder.getInt64Ty();
  Value *start = Constant::getNullValue(type);
  if (isIdempotent(step))
    start =
        builder.CreateIntrinsic(type, Intrinsic::amdgcn_readfirstlane, value);
  else if (step == AtomicRMWInst::FAdd)
    start = ConstantFP::getNegativeZero(type);
  Value *active = builder.CreateIntrinsic(maskType, Intrinsic::amdgcn_ballot,
                                          builder.getTrue());
  BasicBlock *above = call.getParent(), *loop = above->splitBasicBlock(&call),
             *rest = loop->splitBasicBlock(&call);
  loop->getTerminator()->eraseFromParent();
  builder.SetInsertPoint(loop);
  PHINode *sum = builder.CreatePHI(type, 2),
          *left = builder.CreatePHI(maskType, 2);
  Value *lane = builder.CreateTrunc(
      builder.CreateBinaryIntrinsic(Intrinsic::cttz, left, builder.getTrue()),
      builder.getInt32Ty());
  Value *next = buildAtomicRMWValue(
      step, builder, sum,
      builder.CreateIntrinsic(type, Intrinsic::amdgcn_readlane, {value, lane}));
  Value *others =
      builder.CreateAnd(left, builder.CreateSub(left, builder.getInt64(1)));
  builder.CreateCondBr(builder.CreateIsNotNull(others), loop, rest);
  sum->addIncoming(start, above);
  sum->addIncoming(next, loop);
  left->addIncoming(active, above);
  left->addIncoming(others, loop);
  return next;
}

bool banking::buildLaneLoops(Function &function,
                             function_ref<bool(const Use &)> diverges) {
  // All is decided first, since new blocks outdate what is known of divergence.
  SmallVector<std::pair<CallInst *, SmallVector<Use *, 2>>> calls;
  for (Instruction &op : instructions(function)) {
    auto *call = dyn_cast<CallInst>(&op);
    if (!call)
      continue;
    bool reduces = !getReduction(*call).empty();
    auto operands = reduces ? SmallVector<Use *, 2>{&call->getArgOperandUse(0)}
                            : getScalarOperands(*call);
    erase_if(operands, [&](Use *use) {
      return isa<Constant>(use->get()) || !diverges(*use);
    });
    if (reduces || !operands.empty())
      calls.emplace_back(call, operands);
  }
  for (auto &[call, divergent] : calls) {
    if (getReduction(*call).empty()) {
      buildWaterfall(*call, divergent);
      continue;
    }
    AtomicRMWInst::BinOp step = getStep(getReduction(*call));
    call->replaceAllUsesWith(divergent.empty() && isIdempotent(step)
                                 ? call->getArgOperand(0)
                                 : buildReduction(*call, step));
    call->eraseFromParent();
  }
  return !calls.empty();
}
