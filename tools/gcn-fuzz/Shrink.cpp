//===- Shrink.cpp - The smallest kernel that still fails ------------------===//

#include "Shrink.h"
#include "Host/Arithmetic.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace gcn::fuzz;

/// Each try is a compile and a run.
static constexpr unsigned mostTries = 1000;

/// Whether it could change the instruction, which it may erase.
using Simplification = bool (*)(Instruction &);

static bool removeEffect(Instruction &instruction) {
  if (!instruction.mayWriteToMemory() || !instruction.use_empty())
    return false;
  instruction.eraseFromParent();
  return true;
}

template <bool taken>
static bool decideBranch(Instruction &instruction) {
  if (!instruction.isTerminator() || instruction.getNumSuccessors() < 2)
    return false;
  Value *value =
      ConstantInt::get(instruction.getOperand(0)->getType(), unsigned(taken));
  if (auto *choice = dyn_cast<SwitchInst>(&instruction); choice && taken)
    value = choice->case_begin()->getCaseValue();
  instruction.setOperand(0, value);
  return ConstantFoldTerminator(instruction.getParent());
}

static bool replace(Instruction &instruction, Value *value) {
  if (instruction.use_empty() || value == &instruction ||
      value->getType() != instruction.getType())
    return false;
  instruction.replaceAllUsesWith(value);
  return true;
}

template <unsigned index>
static bool useOperand(Instruction &instruction) {
  return index < countInputs(instruction) &&
         !instruction.getType()->isPointerTy() &&
         replace(instruction, instruction.getOperand(index));
}

static bool useZero(Instruction &instruction) {
  Type *type = instruction.getType();
  return (type->isIntOrIntVectorTy() || type->isFPOrFPVectorTy()) &&
         replace(instruction, Constant::getNullValue(type));
}

static void tidy(Function &kernel) {
  EliminateUnreachableBlocks(kernel);
  for (BasicBlock &block : make_early_inc_range(kernel))
    if (block.getPrevNode() == block.getSinglePredecessor())
      MergeBlockIntoPredecessor(&block);
  removeDeadCode(kernel);
}

/// Simplifies those of `count` instructions from `first` that allow it.
static std::optional<Case> simplify(const Case &test, Simplification step,
                                    unsigned first, unsigned count) {
  Case candidate = test.clone();
  Function &kernel = candidate.getKernel();
  SmallVector<WeakVH> chosen;
  for (auto [index, instruction] : enumerate(instructions(kernel)))
    if (index >= first && index < first + count)
      chosen.emplace_back(&instruction);
  bool isChanged = false;
  for (Value *instruction : chosen)
    isChanged |= instruction && step(*cast<Instruction>(instruction));
  if (!isChanged)
    return std::nullopt;
  tidy(kernel);
  if (verifyFunction(kernel))
    return std::nullopt;
  return candidate;
}

Case gcn::fuzz::shrink(Case test, function_ref<bool(const Case &)> stillFails) {
  unsigned tries = 0;
  auto getSize = [&] { return test.getKernel().getInstructionCount(); };
  // From the end, since a change removes instructions mostly above itself.
  auto sweep = [&](Simplification step, unsigned count) {
    for (unsigned end = getSize(); end && tries < mostTries;) {
      unsigned first = end - std::min(end, count), before = getSize();
      std::optional<Case> candidate = simplify(test, step, first, end - first);
      tries += candidate.has_value();
      if (candidate && stillFails(*candidate))
        test = std::move(*candidate);
      end = std::min(first, end - std::min(end, before - getSize()));
    }
  };
  for (unsigned before = ~0u; getSize() < before;) {
    before = getSize();
    for (unsigned count : {64, 8, 1})
      sweep(removeEffect, count);
    for (Simplification step :
         {decideBranch<false>, decideBranch<true>, useOperand<0>, useZero,
          useOperand<1>, useOperand<2>})
      sweep(step, 1);
  }
  // A function comes after those that it calls.
  auto globals = to_vector(make_pointer_range(test.module->global_values()));
  for (GlobalValue *global : reverse(globals))
    if (global->use_empty() && global->getName() != test.name &&
        !global->hasAppendingLinkage())
      global->eraseFromParent();
  return test;
}
