//===- Contractions.cpp - Contractions beyond a plain sum of products -----===//
//
// Upstream takes other kinds and mixed types only in the shapes of a matrix
// product, and there it misreads the mask of a transposed result.
//
//===----------------------------------------------------------------------===//

#include "Expansion.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::vector;
using namespace gcn::frontend;

/// Converts the factors to the type of the result. Integers are signed.
static LogicalResult promoteFactors(ContractionOp op) {
  Type wide = getElementTypeOrSelf(op.getType());
  Type narrow = op.getLhsType().getElementType();
  if (narrow == wide)
    return success();
  bool areFloats = isa<FloatType>(narrow) && isa<FloatType>(wide);
  bool areIntegers = narrow.isSignlessInteger() && wide.isSignlessInteger();
  if (!(areFloats || areIntegers) ||
      narrow.getIntOrFloatBitWidth() >= wide.getIntOrFloatBitWidth())
    return op.emitOpError("cannot widen factors of ")
           << narrow << " to a result of " << wide;
  Expander b(op.isMasked() ? op->getParentOp() : op);
  for (OpOperand *factor : {&op.getLhsMutable(), &op.getRhsMutable()}) {
    Type type = cast<VectorType>(factor->get().getType()).clone(wide);
    factor->set(areFloats ? b.createOrFold<arith::ExtFOp>(type, factor->get())
                          : b.resize<arith::ExtSIOp>(factor->get(), type));
  }
  return success();
}

static SmallVector<int64_t> getLoops(AffineMap map) {
  return llvm::map_to_vector(
      llvm::seq(map.getNumResults()),
      [&](unsigned axis) -> int64_t { return map.getDimPosition(axis); });
}

/// Gives `value`, whose axes follow `loops`, an axis for each loop of `order`.
static Value spread(Expander &b, Value value, ArrayRef<int64_t> loops,
                    ArrayRef<int64_t> order, ArrayRef<int64_t> bounds) {
  SmallVector<int64_t> axes = llvm::filter_to_vector(
      order, [&](int64_t loop) { return !llvm::is_contained(loops, loop); });
  llvm::append_range(axes, loops);
  SmallVector<int64_t> shape, permutation;
  for (auto [from, to] : llvm::zip_equal(axes, order)) {
    shape.push_back(bounds[from]);
    permutation.push_back(llvm::find(axes, to) - axes.begin());
  }
  value = b.createOrFold<BroadcastOp>(
      VectorType::get(shape, getElementTypeOrSelf(value)), value);
  return b.createOrFold<TransposeOp>(value, permutation);
}

/// mask %m { contract %a, %b, %acc } -> for each step k of the reduction,
///   %acc = select(%m[k], kind(%a[k] * %b[k], %acc), %acc)
static void unroll(ContractionOp op) {
  auto mask = dyn_cast<MaskOp>(op->getParentOp());
  if ((!mask && op.getKind() == CombiningKind::ADD) ||
      op.getLhsType().isScalable() || op.getRhsType().isScalable())
    return;
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  SmallVector<int64_t> bounds, order, steps, kept = getLoops(maps[2]);
  op.getIterationBounds(bounds);
  auto all = llvm::to_vector(llvm::seq<int64_t>(bounds.size()));
  for (int64_t loop : all)
    if (!llvm::is_contained(kept, loop)) {
      order.push_back(loop);
      steps.push_back(bounds[loop]);
    }
  llvm::append_range(order, kept);

  Expander b(mask ? mask : op.getOperation());
  Value left = spread(b, op.getLhs(), getLoops(maps[0]), order, bounds);
  Value right = spread(b, op.getRhs(), getLoops(maps[1]), order, bounds);
  Value isOn = mask ? spread(b, mask.getMask(), all, order, bounds) : nullptr;
  bool isFloat = isa<FloatType>(getElementTypeOrSelf(left));
  Value result = op.getAcc();
  for (int64_t step : llvm::seq(computeProduct(steps))) {
    SmallVector<int64_t> place = delinearize(step, computeStrides(steps));
    Value x = ExtractOp::create(b, left, place);
    Value y = ExtractOp::create(b, right, place);
    Value next;
    if (isFloat && op.getKind() == CombiningKind::ADD)
      next = math::FmaOp::create(b, x, y, result);
    else
      next = makeArithReduction(b, op.getLoc(), op.getKind(),
                                isFloat ? b.apply<arith::MulFOp>(x, y)
                                        : b.apply<arith::MulIOp>(x, y),
                                result);
    result =
        isOn ? b.select(ExtractOp::create(b, isOn, place), next, result) : next;
  }
  b.replaceWith(result);
}

LogicalResult gcn::frontend::expandContractions(Operation *module) {
  if (failed(expandEach<ContractionOp>(module, promoteFactors)))
    return failure();
  expandEach<ContractionOp>(module, unroll);
  return success();
}
