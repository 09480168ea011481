//===- DropWaits.cpp - Taking waits and no-ops out ------------------------===//
//
// Finished code does not say why it waits. So each wait sinks to the next
// instruction that it could be ordering in memory, and passes only plain loads
// of its own queue. The waits that registers need are added again later.
//
//===----------------------------------------------------------------------===//

#include "gcn/Dialect/Banked.h"
#include "gcn/Dialect/InstBuilder.h"
#include "gcn/Machine/Counters.h"
#include "gcn/Machine/Issue.h"
#include "gcn/Passes/Reopen.h"

using namespace gcn;
using namespace gcn::opcode;
using namespace mlir;

static constexpr unsigned counters[] = {counter::Load, counter::Store,
                                        counter::LDS,  counter::Sample,
                                        counter::BVH,  counter::Scalar};

std::optional<unsigned> gcn::getWaitLimit(InstOp inst, const Chip &chip,
                                          unsigned counter) {
  ArrayRef<Operand> operands = inst.getMachineOperands();
  // With a register, the limit is a sum.
  if (operands.empty() || !operands.back().isImmediate() ||
      inst->getNumOperands())
    return std::nullopt;
  return Wait{inst.getOpcode(), operands.back().getImmediate()}.getLimit(
      chip, counter);
}

static bool isPadding(InstOp inst) {
  constexpr int64_t releasesVGPRs = 3;
  return llvm::is_contained<unsigned>({S_NOP, V_NOP_e32, S_DELAY_ALU, S_CLAUSE,
                                       S_WAITCNT_DEPCTR, S_WAIT_XCNT},
                                      inst.getOpcode()) ||
         (inst.getOpcode() == S_SENDMSG &&
          inst.getMachineOperands()[0].getImmediate() == releasesVGPRs &&
          inst->getParentOfType<FuncOp>().getTarget().getGeneration() >= 11);
}

namespace {
class WaitSinker {
public:
  explicit WaitSinker(FuncOp func);
  void run(Block &block);

private:
  bool takeWait(InstOp inst);
  void flush(Operation *before, unsigned wanted);

  const Chip &chip;
  /// The counters whose waits a later load of the same kind may pass.
  unsigned passable = counter::Load | counter::LDS;
  std::array<std::optional<unsigned>, std::size(counters)> limits;
};
} // namespace

WaitSinker::WaitSinker(FuncOp func) : chip(func.getTarget()) {
  for (InstOp inst : func.getOps<InstOp>()) {
    unsigned opcode = inst.getOpcode(),
             raised = getRaisedCounters(chip, opcode);
    // Such waits complete a cache operation or a store, or count out of order.
    if (raised & counter::Load &&
        (!inst->getNumResults() || raised & counter::LDS))
      passable &= isLoadIntoLDS(chip, opcode) || raised & counter::LDS
                      ? 0
                      : ~counter::Load;
    if (raised == counter::Scalar && chip.getGeneration() < 12 &&
        !inst->getBlock()->isEntryBlock())
      passable &= ~counter::LDS;
  }
}

bool WaitSinker::takeWait(InstOp inst) {
  bool isWait = false;
  for (auto [counter, pending] : llvm::zip_equal(counters, limits))
    if (std::optional<unsigned> limit = getWaitLimit(inst, chip, counter)) {
      isWait = true;
      if (counter != counter::Scalar || chip.getGeneration() >= 12)
        pending = std::min(pending.value_or(*limit), *limit);
    }
  return isWait;
}

void WaitSinker::flush(Operation *before, unsigned wanted) {
  OpBuilder builder(before);
  for (auto [counter, pending] : llvm::zip_equal(counters, limits))
    if (pending && wanted & counter) {
      Wait wait =
          Wait::until(chip, counter, *std::exchange(pending, std::nullopt));
      SmallVector<Input, 2> inputs(wait.opcode == S_WAITCNT_VSCNT,
                                   PhysReg::null());
      inputs.push_back(wait.immediate);
      buildInst(builder, before->getLoc(), wait.opcode, {}, inputs);
    }
}

void WaitSinker::run(Block &block) {
  for (InstOp inst : llvm::make_early_inc_range(block.getOps<InstOp>())) {
    if (isPadding(inst) || takeWait(inst)) {
      inst.erase();
      continue;
    }
    const llvm::MCInstrDesc &desc = inst.getDesc();
    if (!desc.mayLoad() && !desc.mayStore() &&
        !desc.hasUnmodeledSideEffects() && !desc.isTerminator() &&
        !desc.isCall())
      continue;
    unsigned raised = getRaisedCounters(chip, inst.getOpcode());
    bool isPlainLoad = !desc.mayStore() && !desc.hasUnmodeledSideEffects() &&
                       !inst.getModifier(OperandName::cpol) &&
                       !block.isEntryBlock();
    unsigned passed = isPlainLoad ? raised & passable : 0;
    flush(inst, ~passed);
    for (auto [counter, pending] : llvm::zip_equal(counters, limits))
      if (pending && passed & counter)
        ++*pending;
  }
  flush(&block.back(), counter::All);
}

LogicalResult gcn::dropWaits(FuncOp func) {
  if (!func->getParentOp()->hasAttr(objectAttrName))
    return emitError(func.getLoc(),
                     "waits can be worked out anew only for code that "
                     "was read from assembly or an object");
  WaitSinker sinker(func);
  for (Block &block : func.getBody())
    sinker.run(block);
  func->setAttr(needsWaitsAttrName, UnitAttr::get(func.getContext()));
  return success();
}
