//===- MatrixOps.cpp - The gpu.subgroup_mma ops ---------------------------===//
//
// A !gpu.mma_matrix becomes each lane's fragment, so every shape and type works
// on every chip, with or without an instruction for it.
//
//===----------------------------------------------------------------------===//

#include "Fragments.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/AttrTypeSubElements.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::arith;
using namespace gcn::frontend;
using gpu::MMAMatrixType;

namespace {
class MatrixExpander : public FragmentBuilder {
public:
  using FragmentBuilder::FragmentBuilder;

  LogicalResult expand();
  VectorType getFragmentType(Type matrix) const {
    return FragmentBuilder::getFragmentType(getWhole(matrix), getAxes(matrix));
  }

private:
  static VectorType getWhole(Type matrix);
  static Axes getAxes(Type matrix);
  static bool isPadded(Type matrix);
  Value get(Value matrix) {
    return castTo(getFragmentType(matrix.getType()), matrix);
  }
  Value getPadded(Value matrix, Value padding);
  void requireWholeWave();
  LogicalResult define(Value fragment) {
    replaceWith(castTo(op->getResult(0).getType(), fragment));
    return success();
  }

  template <typename Access>
  FailureOr<Value> createView(Access access, Value memref, Type matrix);
  LogicalResult expand(gpu::SubgroupMmaLoadMatrixOp load);
  LogicalResult expand(gpu::SubgroupMmaStoreMatrixOp store);
  LogicalResult expand(gpu::SubgroupMmaComputeOp product);
  LogicalResult expand(gpu::SubgroupMmaElementwiseOp elementwise);
  LogicalResult expand(gpu::SubgroupMmaConstantMatrixOp splat);
  template <typename Access>
  LogicalResult expand(Access access);
};
} // namespace

VectorType MatrixExpander::getWhole(Type type) {
  auto matrix = cast<MMAMatrixType>(type);
  Type element = matrix.getElementType();
  if (element.isInteger())
    element =
        IntegerType::get(type.getContext(), element.getIntOrFloatBitWidth());
  return VectorType::get(matrix.getShape(), element);
}

Axes MatrixExpander::getAxes(Type matrix) {
  return cast<MMAMatrixType>(matrix).getOperand() == "AOp" ? Axes{0, 1}
                                                           : Axes{1, 0};
}

bool MatrixExpander::isPadded(Type matrix) {
  return llvm::any_of(getWhole(matrix).getShape(),
                      [](int64_t extent) { return extent % tileSize; });
}

Value MatrixExpander::getPadded(Value matrix, Value padding) {
  Type type = matrix.getType();
  if (!isPadded(type))
    return get(matrix);
  return select(getInsideMask(getWhole(type), getAxes(type)), get(matrix),
                padding);
}

/// Code written for 32 lanes would silently get half a result in a wave of 64.
void MatrixExpander::requireWholeWave() {
  if (!getKnownThreadCount() && isa<gpu::SubgroupMmaStoreMatrixOp>(op))
    cf::AssertOp::create(*this, compare(Predicate::eq, getActiveLanes(), -1),
                         "a matrix needs a whole wave");
}

/// The matrix alone, as a memref of its own shape.
template <typename Access>
FailureOr<Value> MatrixExpander::createView(Access access, Value memref,
                                            Type matrix) {
  auto type = cast<MemRefType>(memref.getType());
  VectorType whole = getWhole(matrix);
  if (type.getElementType() != whole.getElementType())
    return op->emitOpError("needs a memref of ") << whole.getElementType();
  auto fields = memref::ExtractStridedMetadataOp::create(*this, memref);
  Value offset = fields.getOffset();
  for (auto [at, stride] : llvm::zip(access.getIndices(), fields.getStrides()))
    offset = apply<AddIOp>(offset, apply<MulIOp>(at, stride));
  SmallVector<int64_t> strides = {access.getLeadDimension().getSExtValue(), 1};
  if (access.getTranspose())
    std::swap(strides[0], strides[1]);
  auto view = MemRefType::get(
      whole.getShape(), whole.getElementType(),
      StridedLayoutAttr::get(getContext(), ShapedType::kDynamic, strides),
      type.getMemorySpace());
  return memref::ReinterpretCastOp::create(
             *this, view, fields.getBaseBuffer(), OpFoldResult(offset),
             getAsIndexOpFoldResult(getContext(), whole.getShape()),
             getAsIndexOpFoldResult(getContext(), strides))
      .getResult();
}

LogicalResult MatrixExpander::expand(gpu::SubgroupMmaLoadMatrixOp load) {
  Type matrix = load.getType();
  FailureOr<Value> view = createView(load, load.getSrcMemref(), matrix);
  if (failed(view))
    return failure();
  auto whole = vector::TransferReadOp::create(
      *this, getWhole(matrix), *view, ValueRange{index(0), index(0)},
      zero(getWhole(matrix).getElementType()), ArrayRef<bool>({true, true}));
  Value fragment = read(whole, getAxes(matrix));
  whole.erase();
  return define(fragment);
}

LogicalResult MatrixExpander::expand(gpu::SubgroupMmaStoreMatrixOp store) {
  Type matrix = store.getSrc().getType();
  FailureOr<Value> view = createView(store, store.getDstMemref(), matrix);
  if (failed(view))
    return failure();
  auto whole = vector::TransferWriteOp::create(
      *this, zero(getWhole(matrix)), *view, ValueRange{index(0), index(0)},
      ArrayRef<bool>({true, true}));
  write(whole, get(store.getSrc()), getAxes(matrix));
  whole.erase();
  store.erase();
  return success();
}

LogicalResult MatrixExpander::expand(gpu::SubgroupMmaComputeOp product) {
  auto sum = cast<MMAMatrixType>(product.getType());
  SmallVector<Factor> factors;
  for (TypedValue<MMAMatrixType> matrix :
       {product.getOpA(), product.getOpB()}) {
    Type element = matrix.getType().getElementType();
    if (element.isInteger() != sum.getElementType().isInteger())
      return op->emitOpError("mixes integers and floats; convert them first");
    factors.push_back(
        {getPadded(matrix, zero(getFragmentType(matrix.getType()))),
         element.isUnsignedInteger()});
  }
  return define(multiply(factors[0], factors[1], get(product.getOpC()),
                         {sum.getShape()[0], sum.getShape()[1],
                          product.getOpA().getType().getShape()[1]}));
}

LogicalResult MatrixExpander::expand(gpu::SubgroupMmaConstantMatrixOp splat) {
  VectorType type = getFragmentType(splat.getType());
  return define(vector::BroadcastOp::create(
      *this, type, castTo(type.getElementType(), splat.getValue())));
}

LogicalResult
MatrixExpander::expand(gpu::SubgroupMmaElementwiseOp elementwise) {
  using Kind = gpu::MMAElementwiseOp;
  Kind kind = elementwise.getOpType();
  Type result = elementwise.getType();
  VectorType type = getFragmentType(result);
  bool isUnary =
      llvm::is_contained({Kind::NEGATEF, Kind::NEGATES, Kind::EXTF}, kind);
  bool isForFloats = stringifyMMAElementwiseOp(kind).ends_with("f");
  auto fits = [&](Type matrix) {
    return getWhole(matrix).getShape() == getWhole(result).getShape() &&
           getAxes(matrix).line == getAxes(result).line &&
           isa<FloatType>(getWhole(matrix).getElementType()) == isForFloats &&
           (kind == Kind::EXTF ? getWhole(matrix).getElementTypeBitWidth() <
                                     type.getElementTypeBitWidth()
                               : getFragmentType(matrix) == type);
  };
  if (op->getNumOperands() != 2u - isUnary ||
      isa<FloatType>(type.getElementType()) != isForFloats ||
      !llvm::all_of(op->getOperandTypes(), fits))
    return op->emitOpError("has operands that do not suit ")
           << stringifyMMAElementwiseOp(kind) << " and its result";

  Value x = get(op->getOperand(0)), last = op->getOperands().back();
  Value y = get(last);
  switch (kind) {
  case Kind::ADDF:
    return define(apply<AddFOp>(x, y));
  case Kind::SUBF:
    return define(apply<SubFOp>(x, y));
  case Kind::MULF:
    return define(apply<MulFOp>(x, y));
  case Kind::DIVF:
    return define(apply<DivFOp>(x, y));
  case Kind::MAXF:
    return define(apply<MaximumFOp>(x, y));
  case Kind::MINF:
    return define(apply<MinimumFOp>(x, y));
  case Kind::ADDI:
    return define(apply<AddIOp>(x, y));
  case Kind::SUBI:
    return define(apply<SubIOp>(x, y));
  case Kind::MULI:
    return define(apply<MulIOp>(x, y));
  case Kind::DIVS:
    return define(apply<DivSIOp>(x, getPadded(last, constant(type, 1))));
  case Kind::DIVU:
    return define(apply<DivUIOp>(x, getPadded(last, constant(type, 1))));
  case Kind::NEGATEF:
    return define(NegFOp::create(*this, x));
  case Kind::NEGATES:
    return define(apply<SubIOp>(zero(type), x));
  case Kind::EXTF:
    return define(ExtFOp::create(*this, type, x));
  }
  llvm_unreachable("unknown elementwise op");
}

/// extract_thread_local and insert_thread_local
template <typename Access>
LogicalResult MatrixExpander::expand(Access access) {
  if (isPadded(access.getMatrix().getType()) || access.getIndices().size() != 1)
    return op->emitOpError("needs one index, and a matrix whose sides are "
                           "multiples of 16");
  Value fragment = get(access.getMatrix());
  OpFoldResult at = access.getIndices().front();
  if constexpr (std::is_same_v<Access, gpu::SubgroupMmaExtractThreadLocalOp>)
    return define(vector::ExtractOp::create(*this, fragment, at));
  else
    return define(vector::InsertOp::create(
        *this, castTo(getElementTypeOrSelf(fragment), access.getValue()),
        fragment, at));
}

LogicalResult MatrixExpander::expand() {
  using namespace gpu;
  return TypeSwitch<Operation *, LogicalResult>(op)
      .Case<SubgroupMmaLoadMatrixOp, SubgroupMmaStoreMatrixOp,
            SubgroupMmaComputeOp, SubgroupMmaConstantMatrixOp,
            SubgroupMmaElementwiseOp, SubgroupMmaExtractThreadLocalOp,
            SubgroupMmaInsertThreadLocalOp>([&](auto one) -> LogicalResult {
        if (std::optional<int64_t> threads = getKnownThreadCount();
            threads && *threads % lanes)
          return op->emitOpError("needs whole waves; give the block a multiple "
                                 "of ")
                 << lanes << " threads, not " << *threads;
        requireWholeWave();
        return expand(one);
      })
      .Default(success());
}

LogicalResult gcn::frontend::expandMatrixOps(Operation *module,
                                             const Chip &chip) {
  bool hasMatrices = false;
  if (failed(expandEach<Operation *>(module, [&](Operation *op) {
        hasMatrices |=
            llvm::any_of(op->getResultTypes(), llvm::IsaPred<MMAMatrixType>) ||
            llvm::any_of(op->getOperandTypes(), llvm::IsaPred<MMAMatrixType>);
        return MatrixExpander(op, chip).expand();
      })))
    return failure();
  if (!hasMatrices)
    return success();
  // Loops, branches and calls only pass matrices on.
  AttrTypeReplacer replacer;
  replacer.addReplacement([&](MMAMatrixType matrix) {
    return MatrixExpander(module, chip).getFragmentType(matrix);
  });
  replacer.recursivelyReplaceElementsIn(module, /*replaceAttrs=*/true,
                                        /*replaceLocs=*/false,
                                        /*replaceTypes=*/true);
  return success();
}
