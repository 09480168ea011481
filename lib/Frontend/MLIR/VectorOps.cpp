//===- VectorOps.cpp - Compound and masked vector ops ---------------------===//

#include "Expansion.h"

#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Dialect/Vector/Transforms/LoweringPatterns.h"
#include "mlir/Dialect/Vector/Transforms/VectorRewritePatterns.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

using namespace mlir;
using namespace mlir::vector;
using namespace gcn::frontend;

/// The value that leaves every other as it is, signed zeros and NaNs included.
static TypedAttr getNeutral(CombiningKind kind, Type type) {
  auto integer = [&](APInt (*make)(unsigned)) {
    return IntegerAttr::get(type, make(type.getIntOrFloatBitWidth()));
  };
  auto number = [&](double value) -> TypedAttr {
    if (isa<FloatType>(type))
      return FloatAttr::get(type, value);
    return IntegerAttr::get(type, int64_t(value));
  };
  using Limits = std::numeric_limits<double>;
  switch (kind) {
  case CombiningKind::ADD:
  case CombiningKind::OR:
  case CombiningKind::XOR:
  case CombiningKind::MAXUI:
    return number(-0.0);
  case CombiningKind::MUL:
    return number(1);
  case CombiningKind::AND:
  case CombiningKind::MINUI:
    return integer(APInt::getAllOnes);
  case CombiningKind::MINSI:
    return integer(APInt::getSignedMaxValue);
  case CombiningKind::MAXSI:
    return integer(APInt::getSignedMinValue);
  case CombiningKind::MINNUMF:
  case CombiningKind::MAXNUMF:
    return number(Limits::quiet_NaN());
  case CombiningKind::MINIMUMF:
    return number(Limits::infinity());
  case CombiningKind::MAXIMUMF:
    return number(-Limits::infinity());
  }
  llvm_unreachable("unknown kind of reduction");
}

/// mask %m { reduction %v } -> reduction (select %m, %v, neutral)
///
/// Upstream's stand-ins for the masked-off elements of a maximumf or a minimumf
/// are not neutral.
template <typename Reduction>
static void unmask(Reduction op) {
  auto mask = dyn_cast<MaskOp>(op->getParentOp());
  Value source = op->getOperand(0);
  Type element = getElementTypeOrSelf(source);
  if (!mask || !element.isSignlessIntOrFloat())
    return;
  Expander b(mask);
  Value neutral =
      b.constant(source.getType(), getNeutral(op.getKind(), element));
  op->setOperand(0, b.select(mask.getMask(), source, neutral));
  op->moveBefore(mask);
  b.replaceWith(op->getResults());
  // The flags promise nothing about the neutral value.
  if constexpr (std::is_same_v<Reduction, ReductionOp>)
    op.setFastmath(
        bitEnumClear(op.getFastmath(),
                     arith::FastMathFlags::nnan | arith::FastMathFlags::ninf));
}

/// reduction <add>, %v -> reduction <add>, %v, -0.0
///
/// Upstream starts from +0.0, which loses the sign of a sum of negative zeros.
static void startFromNegativeZero(ReductionOp op) {
  if (op.getKind() == CombiningKind::ADD && !op.getAcc() &&
      isa<FloatType>(op.getType()))
    op.getAccMutable().assign(Expander(op).constant(
        op.getType(), getNeutral(op.getKind(), op.getType())));
}

/// multi_reduction <kind>, %v, %acc [] -> kind(%v, %acc)
///
/// Upstream's folder drops %acc.
static void expandEmptyReduction(MultiDimReductionOp op) {
  if (!op.getReductionDims().empty() || isa<MaskOp>(op->getParentOp()) ||
      op.getSource().getType() != op.getType())
    return;
  Expander b(op);
  b.replaceWith(makeArithReduction(b, op.getLoc(), op.getKind(), op.getSource(),
                                   op.getAcc()));
}

/// Expands the ops that upstream's conversion to ROCDL leaves to its callers.
static void expandCompoundOps(Operation *module) {
  SmallVector<Operation *> ops;
  module->walk([&](Operation *op) {
    if (isa_and_present<VectorDialect>(op->getDialect()) ||
        isa<arith::CeilDivSIOp, arith::CeilDivUIOp, arith::FloorDivSIOp>(op))
      ops.push_back(op);
  });
  if (ops.empty())
    return;
  RewritePatternSet patterns(module->getContext());
  arith::populateCeilFloorDivExpandOpsPatterns(patterns);
  populateVectorBroadcastLoweringPatterns(patterns);
  populateVectorContractLoweringPatterns(patterns,
                                         VectorContractLowering::OuterProduct);
  populateVectorMultiReductionLoweringPatterns(
      patterns, VectorMultiReductionLowering::InnerReduction);
  populateVectorTransposeLoweringPatterns(patterns,
                                          VectorTransposeLowering::EltWise);
  populateVectorShapeCastLoweringPatterns(patterns);
  populateVectorMaskOpLoweringPatterns(patterns);
  populateVectorMaskLoweringPatternsForSideEffectingOps(patterns);
  populateVectorMaskMaterializationPatterns(patterns,
                                            /*force32BitVectorIndices=*/false);
  populateVectorFromElementsUnrollPatterns(patterns);
  populateVectorToElementsUnrollPatterns(patterns);
  populateVectorInsertExtractStridedSliceTransforms(patterns);
  populateVectorBitCastLoweringPatterns(patterns);
  populateVectorInterleaveLoweringPatterns(patterns);
  populateVectorGatherLoweringPatterns(patterns);
  populateVectorRankReducingFMAPattern(patterns);
  populateVectorStepLoweringPatterns(patterns);
  populateVectorScanLoweringPatterns(patterns);
  populateVectorTransferLoweringPatterns(patterns, /*maxTransferRank=*/1);
  (void)applyOpPatternsGreedily(
      ops, std::move(patterns),
      GreedyRewriteConfig().setStrictness(
          GreedyRewriteStrictness::ExistingAndNewOps));
}

void gcn::frontend::correctFoldedReductions(Operation *module) {
  expandEach<MultiDimReductionOp>(module, unmask<MultiDimReductionOp>);
  expandEach<MultiDimReductionOp>(module, expandEmptyReduction);
}

void gcn::frontend::expandVectorOps(Operation *module) {
  expandCompoundOps(module);
  expandEach<ReductionOp>(module, unmask<ReductionOp>);
  expandEach<ReductionOp>(module, startFromNegativeZero);
}
