//===- SetregNop.cpp - Keep s_set_vgpr_msb from being dropped -------------===//

#include "Roots.h"
#include "gcn/Dialect/Legality.h"
#include "gcn/Machine/Chip.h"
#include "gcn/Passes/Rewrites.h"

using namespace mlir;
using namespace gcn;

bool gcn::isSetregNopRoot(Operation *op) {
  return InstOp::match(op, opcode::S_SET_VGPR_MSB);
}

namespace {
/// s_setreg_imm32_b32 MODE; s_set_vgpr_msb
///   => s_setreg_imm32_b32 MODE; s_nop 0; s_set_vgpr_msb
struct SeparateFromModeWrite : InstPattern<isSetregNopRoot> {
  using InstPattern::InstPattern;

  LogicalResult rewrite(InstOp msb, PatternRewriter &rewriter) const override {
    if (!followsModeWrite(msb))
      return failure();
    if (!chip.dropsVGPRMSBAfterSetreg())
      return rewriter.notifyMatchFailure(msb, "the target lacks the erratum");
    InstOp nop = buildInst(rewriter, msb.getLoc(), opcode::S_NOP, {}, {0});
    nop.getProperties().flags =
        msb.getProperties().flags & InstProperties::bundled;
    return success();
  }
};
} // namespace

void gcn::populateSetregNopPatterns(RewritePatternSet &patterns, FuncOp func) {
  patterns.add<SeparateFromModeWrite>(func);
}
