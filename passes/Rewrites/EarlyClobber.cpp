//===- EarlyClobber.cpp - Inputs that a result would destroy --------------===//

#include "Roots.h"
#include "gcn/Dialect/Legality.h"
#include "gcn/Dialect/Liveness.h"
#include "gcn/Machine/Chip.h"
#include "gcn/Passes/Rewrites.h"

using namespace mlir;
using namespace gcn;

bool gcn::isEarlyClobberRoot(Operation *op) {
  auto inst = dyn_cast<InstOp>(op);
  return inst && llvm::any_of(llvm::enumerate(inst.getMachineOperands()),
                              [&](auto entry) {
                                return entry.value().isWrite() &&
                                       inst.isEarlyClobber(entry.index());
                              });
}

namespace {
/// v[4:5] = v_mad_u64_u32 v5, ...
///   => v6 = copy v5; v[4:5] = v_mad_u64_u32 v6, ...
class MoveInputAway : public InstPattern<isEarlyClobberRoot> {
public:
  using InstPattern::InstPattern;

  LogicalResult rewrite(InstOp inst, PatternRewriter &rewriter) const override {
    std::optional<unsigned> position =
        Candidate(inst, chip).findEarlyClobberOverlap();
    if (!position)
      return failure();
    if (inst.isBundled())
      return rewriter.notifyMatchFailure(inst, "it is inside a bundle");
    if (!liveness)
      analyze();
    if (failed(*liveness))
      return failure();
    Value input = inst.getValue(inst.getMachineOperands()[*position]);
    PhysReg free = findFreeRegister(inst, getPhysReg(input));
    if (!free)
      return rewriter.notifyMatchFailure(inst, "no register is free");

    Value moved = buildCopy(rewriter, inst.getLoc(),
                            RegType::get(getContext(), free), input);
    rewriter.modifyOpInPlace(inst, [&] {
      for (auto [index, operand] : llvm::enumerate(inst.getMachineOperands()))
        if (operand.getKind() == Operand::Use && !operand.isImplicit &&
            !inst.getTiedWrite(index) &&
            inst.getRegister(operand) == getPhysReg(input))
          inst->setOperand(operand.getIndex(), moved);
    });
    return success();
  }

private:
  /// A repair changes no block's live-in values, so once is enough.
  void analyze() const {
    liveness = RegisterLiveness::compute(func);
    for (RegisterSetAttr set :
         {func.getReservedAttr(), func.getPreservedAttr()})
      if (set)
        barred |= set.getHalves();
    // Some instructions write VCC and M0 without a result that says so.
    barred.set(
        Span::ofWords(Bank::SGPR, chip.getNumRegisters(Bank::SGPR), 0).begin,
        Span::vgprBegin);
    if (edgesShowInactiveLanes(func))
      return;
    for (Block &block : func.getBody()) {
      auto bar = [&](Value value) {
        if (PhysReg reg = getPhysReg(value); reg.isVector())
          barred.insert(reg.getSpan());
      };
      llvm::for_each(block.getArguments(), bar);
      for (Operation &op : block)
        llvm::for_each(op.getResults(), bar);
    }
  }

  PhysReg findFreeRegister(InstOp inst, PhysReg input) const {
    // With all lanes on, a copy would destroy the caller's inactive lanes.
    if (!func.getKernel() && input.isVector() &&
        isWholeWaveCopy(inst.getOpcode()))
      return {};
    HalfSet taken = (*liveness)->getLiveBefore(inst);
    taken |= barred;
    for (const Operand &operand : inst.getMachineOperands())
      taken.insert(inst.getRegister(operand).getSpan());

    Span span = input.getSpan();
    Bank bank = span.getBank();
    unsigned words = llvm::divideCeil(span.size, 2);
    for (unsigned first = 0; first + words <= chip.getNumRegisters(bank);
         ++first) {
      Span place = Span::ofWords(bank, first, words);
      PhysReg reg = PhysReg::get({place.begin, span.size});
      if (reg && !taken.overlaps(place) && chip.isAligned(reg) &&
          chip.copiesDirectly(reg, input) && fits(inst, input, reg))
        return reg;
    }
    return {};
  }

  bool fits(InstOp inst, PhysReg input, PhysReg replacement) const {
    return llvm::all_of(
        llvm::enumerate(inst.getMachineOperands()), [&](auto entry) {
          RegClass wanted =
              chip.getOperandClass(inst.getOpcode(), entry.index());
          return !entry.value().isRead() ||
                 inst.getRegister(entry.value()) != input || !wanted ||
                 wanted.contains(replacement);
        });
  }

  mutable std::optional<FailureOr<RegisterLiveness>> liveness;
  mutable HalfSet barred;
};
} // namespace

void gcn::populateEarlyClobberPatterns(RewritePatternSet &patterns,
                                       FuncOp func) {
  patterns.add<MoveInputAway>(func);
}
