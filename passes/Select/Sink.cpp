//===- Sink.cpp - Computing a value where it is needed --------------------===//

#include "Selector.h"
#include "gcn/Dialect/MemoryModel.h"
#include "mlir/Analysis/CFGLoopInfo.h"

using namespace gcn;
using namespace gcn::select;
using namespace mlir;

namespace {
/// Works from the end of one block to its start.
class Sinker {
public:
  Sinker(Block &block, const CFGLoopInfo &loops) : block(block), loops(loops) {}
  void run();

private:
  bool mayDelayLoad(Operation *op, Block *target);
  bool keepsPressure(Operation *op, Block *target);

  Block &block;
  const CFGLoopInfo &loops;
  /// The loads of LDS after which nothing in the block writes.
  DenseSet<Operation *> lastLoads;
  DenseMap<Block *, bool> hasQuietPaths;
};
} // namespace

static bool mayWrite(Operation &op) {
  auto inst = dyn_cast<InstOp>(op);
  if (!inst || inst.getDesc().isTerminator() ||
      inst.getOpcode() == opcode::SI_END_CF)
    return false;
  MemoryEffect effect =
      getMemoryEffect(inst.getOpcode(), inst.getProperties().memory);
  return effect.writes || effect.isFence;
}

/// LDS answers soon, so an early load only holds registers.
bool Sinker::mayDelayLoad(Operation *op, Block *target) {
  if (!lastLoads.contains(op))
    return false;
  auto [entry, isNew] = hasQuietPaths.try_emplace(target, true);
  constexpr unsigned mostBlocks = 8;
  llvm::SmallSetVector<Block *, mostBlocks> between;
  between.insert(target);
  for (unsigned at = 0; isNew && entry->second && at < between.size(); ++at) {
    for (Block *above : between[at]->getPredecessors())
      if (above != &block)
        between.insert(above);
    entry->second = between.size() <= mostBlocks &&
                    (!at || llvm::none_of(*between[at], mayWrite));
  }
  return entry->second;
}

/// An op that reads other lanes may read those that are off by then.
static Block *findOnlyUserBlock(Operation *op) {
  Block *target = nullptr;
  if (llvm::any_of(op->getUsers(), [](Operation *user) {
        return isa<InstOp>(user) && InstOp(user).getDesc().isConvergent() &&
               !getIntrinsic(user).starts_with("llvm.amdgcn.wmma") &&
               !getIntrinsic(user).starts_with("llvm.amdgcn.mfma");
      }))
    return nullptr;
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
bool Sinker::keepsPressure(Operation *op, Block *target) {
  unsigned stretched = 0;
  for (Value operand : op->getOperands()) {
    // One that has many uses probably lives on anyway.
    constexpr unsigned manyUses = 4;
    if (!operand.hasNUsesOrMore(manyUses) &&
        !(operand.hasOneUse() &&
          mayDelayLoad(operand.getDefiningOp(), target)) &&
        llvm::none_of(operand.getUsers(), [&](Operation *user) {
          return user->getBlock() == target;
        }))
      stretched += getVectorWords(operand);
  }
  return stretched <= getVectorWords(op->getResult(0));
}

void Sinker::run() {
  for (Operation &op : llvm::reverse(block)) {
    if (mayWrite(op))
      break;
    if (InstOp::match(&op, opcode::G_LOAD) ||
        InstOp::match(&op, opcode::G_ZEXTLOAD))
      if (ArrayRef<MemoryAttr> memory = InstOp(&op).getProperties().memory;
          !memory.empty() &&
          getAddressKind(memory.front().getAccess().addressSpace) ==
              AddressKind::LDS)
        lastLoads.insert(&op);
  }
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(block))) {
    auto inst = dyn_cast<InstOp>(op);
    if (!inst || op.getNumResults() != 1 || !op.getNumOperands() ||
        !inst.getDesc().isPreISelOpcode() || inst.getDesc().isConvergent() ||
        mayWrite(op))
      continue;
    Block *target = findOnlyUserBlock(&op);
    if (!target || target == &block ||
        loops.getLoopFor(target) != loops.getLoopFor(&block) ||
        (inst.getDesc().mayLoad() && !mayDelayLoad(&op, target)) ||
        !keepsPressure(&op, target))
      continue;
    // The lanes come back first.
    Operation *first = &target->front();
    op.moveBefore(InstOp::match(first, opcode::SI_END_CF) ? first->getNextNode()
                                                          : first);
  }
}

void select::sinkIntoUsers(Selector &selector, Block &block) {
  if (selector.loops && !selector.changesMode)
    Sinker(block, *selector.loops).run();
}
