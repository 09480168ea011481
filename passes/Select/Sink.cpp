//===- Sink.cpp - Computing a value where it is needed --------------------===//

#include "Selector.h"
#include "mlir/Analysis/CFGLoopInfo.h"

using namespace gcn;
using namespace gcn::select;
using namespace mlir;

static Block *findOnlyUserBlock(Operation *op) {
  Block *target = nullptr;
  for (Operation *user : op->getUsers())
    if (Block *seen = std::exchange(target, user->getBlock());
        seen && seen != target)
      return nullptr;
  return target;
}

static unsigned getVectorWords(Value value) {
  return getBank(value) == Bank::VGPR ? llvm::divideCeil(getWidth(value), 32)
                                      : 0;
}

/// Whether the operands would take no more registers on the way than the
/// result.
static bool keepsPressure(Operation *op, Block *target) {
  unsigned stretched = 0;
  for (Value operand : op->getOperands()) {
    // One that has many uses probably lives on anyway.
    constexpr unsigned manyUses = 4;
    if (!operand.hasNUsesOrMore(manyUses) &&
        llvm::none_of(operand.getUsers(), [&](Operation *user) {
          return user->getBlock() == target;
        }))
      stretched += getVectorWords(operand);
  }
  return stretched <= getVectorWords(op->getResult(0));
}

void select::sinkIntoUsers(Block &block, const CFGLoopInfo &loops) {
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(block))) {
    auto inst = dyn_cast<InstOp>(op);
    if (!inst || op.getNumResults() != 1 || !op.getNumOperands())
      continue;
    const llvm::MCInstrDesc &desc = inst.getDesc();
    if (!desc.isPreISelOpcode() || desc.isConvergent() || desc.mayLoad() ||
        desc.mayStore() || desc.hasUnmodeledSideEffects())
      continue;
    Block *target = findOnlyUserBlock(&op);
    if (!target || target == &block ||
        loops.getLoopFor(target) != loops.getLoopFor(&block) ||
        !keepsPressure(&op, target))
      continue;
    // The lanes come back first.
    Operation *first = &target->front();
    op.moveBefore(InstOp::match(first, opcode::SI_END_CF) ? first->getNextNode()
                                                          : first);
  }
}
