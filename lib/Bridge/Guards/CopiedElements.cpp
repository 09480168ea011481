//===- CopiedElements.cpp - Copies that became arithmetic -----------------===//
//
// LLVM's SLP vectoriser makes `<x, y> * <c, 1.0>` of `x * c` and a plain `y`.
// That quiets a signalling NaN in `y`, and may flush a denormal.
//
//===----------------------------------------------------------------------===//

#include "gcn/Bridge/Guards.h"

#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;

/// Has the users take from operand `source` the elements that the other operand
/// leaves as they are.
static Value *bypassElements(BinaryOperator &op, Value *result,
                             unsigned source) {
  auto *type = cast<FixedVectorType>(op.getType());
  Constant *identity = ConstantExpr::getBinOpIdentity(
      op.getOpcode(), type->getElementType(), /*AllowRHSConstant=*/!source);
  auto mask = to_vector(seq<int>(type->getNumElements()));
  for (int &index : mask)
    if (identity &&
        findScalarElement(op.getOperand(!source), index) == identity)
      index += mask.size();
  if (*max_element(mask) < int(mask.size()))
    return result;
  IRBuilder<> builder(cast<Instruction>(result)->getNextNode());
  builder.SetCurrentDebugLocation(op.getDebugLoc());
  Value *bypass =
      builder.CreateShuffleVector(result, op.getOperand(source), mask);
  result->replaceUsesWithIf(
      bypass, [&](Use &use) { return use.getUser() != cast<User>(bypass); });
  return bypass;
}

void gcn::restoreCopiedElements(Module &module) {
  for (Function &function : module)
    for (Instruction &instruction : instructions(function))
      if (auto *op = dyn_cast<BinaryOperator>(&instruction);
          op && isa<FixedVectorType>(op->getType()) &&
          op->getType()->isFPOrFPVectorTy())
        bypassElements(*op, bypassElements(*op, op, 0), 1);
}
