//===- VectorOps.cpp - Compound and masked vector ops ---------------------===//

#include "Expansion.h"

#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Dialect/Vector/Transforms/LoweringPatterns.h"
#include "mlir/Dialect/Vector/Transforms/VectorRewritePatterns.h"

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

/// Row `place` of `vector`, whose outer axes LLVM can index only by constants.
static Value extractAt(Expander &b, Value vector,
                       ArrayRef<OpFoldResult> place) {
  if (place.empty())
    return vector;
  auto type = cast<VectorType>(vector.getType());
  auto first = dyn_cast<Value>(place.front());
  Value row = ExtractOp::create(b, vector,
                                first && type.getRank() > 1 ? b.getIndexAttr(0)
                                                            : place.front());
  for (int64_t at = 1; first && type.getRank() > 1 && at < type.getDimSize(0);
       ++at)
    row = b.select(b.compare(arith::CmpIPredicate::eq, first, at),
                   ExtractOp::create(b, vector, at), row);
  return extractAt(b, row, place.drop_front());
}

static Value insertAt(Expander &b, Value part, Value vector,
                      ArrayRef<OpFoldResult> place) {
  if (place.empty())
    return part;
  auto type = cast<VectorType>(vector.getType());
  Value row = insertAt(b, part, extractAt(b, vector, place.front()),
                       place.drop_front());
  auto first = dyn_cast<Value>(place.front());
  if (!first || type.getRank() == 1)
    return InsertOp::create(b, row, vector, place.front());
  for (int64_t at : llvm::seq(type.getDimSize(0)))
    vector = InsertOp::create(
        b,
        b.select(b.compare(arith::CmpIPredicate::eq, first, at), row,
                 ExtractOp::create(b, vector, at)),
        vector, at);
  return vector;
}

/// extract or insert at [%i, ...] -> a select for each row
static void expandVariableRow(Operation *op) {
  Expander b(op);
  if (auto extract = dyn_cast<ExtractOp>(op);
      extract && extract.hasDynamicPosition() &&
      extract.getSourceVectorType().getRank() > 1)
    b.replaceWith(
        extractAt(b, extract.getSource(), extract.getMixedPosition()));
  else if (auto insert = dyn_cast<InsertOp>(op); insert &&
                                                 insert.hasDynamicPosition() &&
                                                 insert.getType().getRank() > 1)
    b.replaceWith(insertAt(b, insert.getValueToStore(), insert.getDest(),
                           insert.getMixedPosition()));
}

/// An elementwise op that upstream takes in one dimension only -> shape casts
/// around it
static void flatten(Operation *op) {
  if (!isa<arith::AddUIExtendedOp, arith::MulSIExtendedOp,
           arith::MulUIExtendedOp, math::AbsIOp, math::CountLeadingZerosOp,
           math::CountTrailingZerosOp>(op))
    return;
  auto shape = dyn_cast<VectorType>(op->getOperand(0).getType());
  if (!shape || shape.getRank() == 1)
    return;
  auto getFlat = [&](Value value) {
    return VectorType::get(shape.getNumElements(), getElementTypeOrSelf(value));
  };
  Expander b(op);
  for (OpOperand &operand : op->getOpOperands())
    operand.set(ShapeCastOp::create(b, getFlat(operand.get()), operand.get()));
  b.setInsertionPointAfter(op);
  for (Value result : op->getResults()) {
    auto shaped = ShapeCastOp::create(b, result.getType(), result);
    result.setType(getFlat(result));
    result.replaceAllUsesExcept(shaped, shaped);
  }
}

/// Expands the ops that upstream's conversion to ROCDL leaves to its callers.
static void expandCompoundOps(Operation *module) {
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
  applyPatterns(module, std::move(patterns), [](Operation *op) {
    return isa_and_present<VectorDialect>(op->getDialect()) ||
           isa<arith::CeilDivSIOp, arith::CeilDivUIOp, arith::FloorDivSIOp>(op);
  });
}

void gcn::frontend::correctFoldedReductions(Operation *module) {
  expandEach<MultiDimReductionOp>(module, unmask<MultiDimReductionOp>);
  expandEach<MultiDimReductionOp>(module, expandEmptyReduction);
}

void gcn::frontend::expandVectorOps(Operation *module) {
  expandEach<Operation *>(module, expandVariableRow);
  expandEach<Operation *>(module, flatten);
  expandCompoundOps(module);
  expandEach<ReductionOp>(module, unmask<ReductionOp>);
  expandEach<ReductionOp>(module, startFromNegativeZero);
}
