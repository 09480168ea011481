//===- Stack.cpp - Variables whose size is not known in advance -----------===//
//
// Each lane has a stack of its own, so the top of it can be an ordinary value
// that differs between lanes. The hardware's stack pointer is read once, and
// written only for a call.
//
//===----------------------------------------------------------------------===//

#include "Prepare.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace gcn;
using namespace llvm;

/// What a callee may assume of its stack pointer.
static constexpr uint64_t stackAlignment = 16;

static Value *roundUp(IRBuilder<> &builder, Value *bytes, uint64_t alignment) {
  return builder.CreateAnd(
      builder.CreateAdd(bytes, builder.getInt32(alignment - 1)),
      builder.getInt32(-alignment));
}

static Value *allocate(IRBuilder<> &builder, AllocaInst &variable, Value *top) {
  Value *start = builder.CreateLoad(builder.getInt32Ty(), top);
  if (variable.getAlign() > stackAlignment)
    start = roundUp(builder, start, variable.getAlign().value());
  Value *size = builder.CreateMul(
      builder.CreateZExtOrTrunc(variable.getArraySize(), builder.getInt32Ty()),
      builder.getInt32(variable.getDataLayout().getTypeAllocSize(
          variable.getAllocatedType())));
  builder.CreateStore(
      builder.CreateAdd(start, roundUp(builder, size, stackAlignment)), top);
  return builder.CreateIntToPtr(start, variable.getType());
}

/// A callee has one stack pointer for the whole wave, which must clear all.
static Value *passStack(IRBuilder<> &builder, CallBase &call, Value *top) {
  Value *highest = builder.CreateIntrinsic(
      builder.getInt32Ty(), Intrinsic::amdgcn_wave_reduce_umax,
      {builder.CreateLoad(builder.getInt32Ty(), top), builder.getInt32(0)});
  return CallBase::addOperandBundle(
      &call,
      call.getContext().getOrInsertBundleTag(banking::stackBundle)->second,
      OperandBundleDef(banking::stackBundle.str(), highest),
      call.getIterator());
}

static bool isIntrinsic(const Instruction &op, Intrinsic::ID id) {
  auto *call = dyn_cast<IntrinsicInst>(&op);
  return call && call->getIntrinsicID() == id;
}

static bool movesStack(const Instruction &op) {
  auto *variable = dyn_cast<AllocaInst>(&op);
  return variable ? !variable->isStaticAlloca()
                  : isIntrinsic(op, Intrinsic::stacksave) ||
                        isIntrinsic(op, Intrinsic::stackrestore);
}

bool banking::lowerDynamicStack(Function &function) {
  // The entry block may yet be split, and only there is a variable static.
  BasicBlock &entry = function.getEntryBlock();
  BasicBlock::iterator start = entry.getFirstNonPHIOrDbgOrAlloca();
  for (Instruction &op : make_early_inc_range(make_range(start, entry.end())))
    if (isa<AllocaInst>(op) && !movesStack(op))
      op.moveBefore(start);
  if (none_of(instructions(function), movesStack))
    return false;

  auto affected = filter_to_vector(
      make_pointer_range(instructions(function)),
      [](Instruction *op) { return movesStack(*op) || isFunctionCall(*op); });
  IRBuilder<> builder(&entry, start);
  AllocaInst *top = builder.CreateAlloca(builder.getInt32Ty());
  auto setTop = [&](Value *pointer) {
    builder.CreateStore(builder.CreatePtrToInt(pointer, builder.getInt32Ty()),
                        top);
  };
  setTop(builder.CreateStackSave());
  for (Instruction *op : affected) {
    builder.SetInsertPoint(op);
    if (auto *variable = dyn_cast<AllocaInst>(op)) {
      // The marks of a lifetime must name a variable.
      for (User *user : make_early_inc_range(op->users()))
        if (isa<LifetimeIntrinsic>(user))
          cast<Instruction>(user)->eraseFromParent();
      op->replaceAllUsesWith(allocate(builder, *variable, top));
    } else if (isIntrinsic(*op, Intrinsic::stacksave)) {
      op->replaceAllUsesWith(builder.CreateIntToPtr(
          builder.CreateLoad(builder.getInt32Ty(), top), op->getType()));
    } else if (isIntrinsic(*op, Intrinsic::stackrestore)) {
      setTop(op->getOperand(0));
    } else {
      op->replaceAllUsesWith(passStack(builder, *cast<CallBase>(op), top));
    }
    op->eraseFromParent();
  }
  DominatorTree dominance(function);
  PromoteMemToReg(top, dominance);
  return true;
}
