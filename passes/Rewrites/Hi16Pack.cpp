//===- Hi16Pack.cpp - The high half of an SGPR is no register -------------===//

#include "Roots.h"
#include "gcn/Dialect/Legality.h"
#include "gcn/Machine/Chip.h"
#include "gcn/Passes/Rewrites.h"

using namespace mlir;
using namespace gcn;

bool gcn::isHi16PackRoot(Operation *op) {
  return isa<SubOp>(op) && isScalarHighHalf(op->getResult(0).getType());
}

/// The first place above `op` where an ordinary instruction may go.
static Operation *skipBranchesUpwards(Operation *op) {
  for (Operation *above = op->getPrevNode(); above;
       above = above->getPrevNode()) {
    if (isView(above))
      continue;
    auto inst = dyn_cast<InstOp>(above);
    if (!inst || !inst.getDesc().isTerminator())
      break;
    op = above;
  }
  return op;
}

/// The value in SCC that is still needed just before `op`, if any. Before
/// allocation, it never leaves its block.
static Value findLiveSCC(Operation *op) {
  for (Operation *above = op->getPrevNode(); above;
       above = above->getPrevNode())
    for (Value result : above->getResults())
      if (getPhysReg(result) == PhysReg::scc())
        return llvm::any_of(result.getUsers(),
                            [&](Operation *user) {
                              return user->getBlock() != op->getBlock() ||
                                     !user->isBeforeInBlock(op);
                            })
                   ? result
                   : nullptr;
  return nullptr;
}

namespace {
/// copy (sub %x : sub1_hi16)
///   => %word = copy (sub %x : sub1); s_pack_hh_b32_b16 %word, %word
class PackHighHalf : public OpRewritePattern<SubOp> {
public:
  explicit PackHighHalf(FuncOp func)
      : OpRewritePattern(func.getContext()), chip(func.getTarget()),
        wordClass(RegClass::parse("sreg_32")),
        wordType(RegType::get(func.getContext(), wordClass)) {}

  LogicalResult matchAndRewrite(SubOp view,
                                PatternRewriter &rewriter) const override {
    if (!isScalarHighHalf(view.getType()) || view->use_empty())
      return failure();
    while (!view->use_empty())
      replaceUse(view, *view->use_begin(), rewriter);
    rewriter.eraseOp(view);
    return success();
  }

private:
  void replaceUse(SubOp view, OpOperand &use, PatternRewriter &rewriter) const {
    Operation *user = use.getOwner(), *place = skipBranchesUpwards(user);
    rewriter.setInsertionPoint(place);
    auto inst = dyn_cast<InstOp>(user);
    InstOp copy = InstOp::match(user, opcode::COPY);
    if (copy && copy->getNumResults() == 1 &&
        copy->getResultTypes()[0] == wordType)
      return rewriter.replaceOp(copy, buildHighHalf(view, place, rewriter));

    // ALU operands and copies into words name a scalar half by its word.
    Value half = buildHighHalf(view, place, rewriter);
    bool takesWord =
        copy ? copy->getNumResults() == 0 ||
                   getBits(copy->getResultTypes()[0]) == 32
             : inst && hasFormat(inst.getOpcode(), Format::SALU | Format::VALU);
    if (!takesWord)
      half = SubOp::create(
          rewriter, user->getLoc(),
          SubType::get(getContext(), wordClass, SubReg::get(0, 1)), half);
    rewriter.modifyOpInPlace(user, [&] { use.set(half); });
  }

  /// A word whose low half is what `view` names.
  Value buildHighHalf(SubOp view, Operation *place,
                      PatternRewriter &rewriter) const {
    Location loc = place->getLoc();
    auto type = cast<SubType>(view.getType());
    Value word = view.getSource();
    if (getBits(word.getType()) > 32) {
      SubReg part = SubReg::get(type.getPart().getOffset() - 1, 2);
      word = SubOp::create(rewriter, loc,
                           SubType::get(getContext(), type.getRegClass(), part),
                           word);
      word = buildCopy(rewriter, loc, wordType, word);
    }
    if (chip.hasOpcode(opcode::S_PACK_HH_B32_B16))
      return buildInst(rewriter, loc, opcode::S_PACK_HH_B32_B16, wordType,
                       {word, word})
          ->getResult(0);

    // Unlike the pack, the shift writes SCC.
    Value scc = findLiveSCC(place), saved;
    if (scc)
      saved =
          buildInst(rewriter, loc, opcode::S_CSELECT_B32, wordType, {1, 0, scc})
              ->getResult(0);
    InstOp shift =
        buildInst(rewriter, loc, opcode::S_LSHR_B32, wordType, {word, 16});
    if (scc) {
      InstOp restore = buildInst(rewriter, loc, opcode::S_CMP_LG_U32,
                                 scc.getType(), {saved, 0});
      rewriter.replaceUsesWithIf(
          scc, restore->getResult(0), [&](OpOperand &use) {
            return use.getOwner()->getBlock() != restore->getBlock() ||
                   restore->isBeforeInBlock(use.getOwner());
          });
    }
    return shift->getResult(0);
  }

  const Chip &chip;
  RegClass wordClass;
  Type wordType;
};
} // namespace

void gcn::populateHi16PackPatterns(RewritePatternSet &patterns, FuncOp func) {
  patterns.add<PackHighHalf>(func);
}
