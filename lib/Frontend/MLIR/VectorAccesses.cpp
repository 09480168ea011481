//===- VectorAccesses.cpp - Loads and stores of any rank ------------------===//

#include "Expansion.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Dialect/Vector/Transforms/LoweringPatterns.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::vector;
using namespace gcn::frontend;

static SmallVector<bool> allInBounds(VectorType type) {
  return SmallVector<bool>(type.getRank(), true);
}

static bool hasVectorElements(MemRefType type) {
  return isa<VectorType>(type.getElementType());
}

/// load or maskedload, of several rows -> transfer_read
template <typename Load>
static void expandLoad(Load op) {
  VectorType type = op.getVectorType();
  if (type.getRank() < 2 || hasVectorElements(op.getMemRefType()))
    return;
  Expander b(op);
  auto read = TransferReadOp::create(b, type, op.getBase(), op.getIndices(),
                                     b.zero(type.getElementType()),
                                     ArrayRef<bool>(allInBounds(type)));
  Value result = read;
  if constexpr (std::is_same_v<Load, MaskedLoadOp>) {
    read.getMaskMutable().assign(op.getMask());
    result = b.select(op.getMask(), read, op.getPassThru());
  }
  b.replaceWith(result);
}

/// store or maskedstore, of several rows -> transfer_write
template <typename Store>
static void expandStore(Store op) {
  VectorType type = op.getVectorType();
  if (type.getRank() < 2 || hasVectorElements(op.getMemRefType()))
    return;
  Expander b(op);
  auto write = TransferWriteOp::create(b, op.getValueToStore(), op.getBase(),
                                       op.getIndices(),
                                       ArrayRef<bool>(allInBounds(type)));
  if constexpr (std::is_same_v<Store, MaskedStoreOp>)
    write.getMaskMutable().assign(op.getMask());
  op.erase();
}

/// gather or scatter -> one access for each element, under its bit of the mask
///
/// Upstream has no scatter of several rows, and neither op along a stride.
template <typename Access>
static void expandScattered(Access op) {
  constexpr bool isGather = std::is_same_v<Access, GatherOp>;
  if (cast<MemRefType>(op.getBase().getType()).isLastDimUnitStride() &&
      (isGather || op.getVectorType().getRank() == 1))
    return;
  Expander b(op);
  Value data = op->getOperands().back();
  SmallVector<int64_t> strides = computeStrides(op.getVectorType().getShape());
  for (int64_t at : llvm::seq(op.getVectorType().getNumElements())) {
    auto place = delinearize(at, strides);
    Value distance = ExtractOp::create(b, op.getIndices(), place);
    if (!distance.getType().isIndex())
      distance = arith::IndexCastOp::create(b, b.getIndexType(), distance);
    SmallVector<Value> indices(op.getOffsets());
    indices.back() = b.apply<arith::AddIOp>(indices.back(), distance);
    auto perform = [&]() -> Value {
      if (isGather)
        return InsertOp::create(
            b, memref::LoadOp::create(b, op.getBase(), indices), data, place);
      memref::StoreOp::create(b, ExtractOp::create(b, data, place).getResult(),
                              op.getBase(), indices);
      return data;
    };
    data = b.branch(ExtractOp::create(b, op.getMask(), place), perform,
                    [&] { return data; });
  }
  b.replaceWith(isGather ? ValueRange(data) : ValueRange());
}

namespace {
/// A transfer -> one along the memref's rows for each row that it touches, or
/// one access for each element if it does not run along them
///
/// Upstream's unrolling confuses the axes of a mask when the transfer skips
/// one.
class TransferExpander : Expander {
public:
  explicit TransferExpander(VectorTransferOpInterface transfer);
  void expand();

private:
  using Place = SmallVector<int64_t>;

  Value getMaskBit(const Place &place);
  /// Reads or writes the elements at `places`, which are one run.
  SmallVector<Value> accessRun(ArrayRef<Place> places);

  VectorTransferOpInterface transfer;
  VectorType type;
  /// For each axis of the vector, that of the memref, or none for a broadcast.
  SmallVector<std::optional<unsigned>> axes;
  std::optional<unsigned> runAxis;
};
} // namespace

TransferExpander::TransferExpander(VectorTransferOpInterface transfer)
    : Expander(transfer), transfer(transfer), type(transfer.getVectorType()) {
  auto memref = cast<MemRefType>(transfer.getShapedType());
  for (AffineExpr result : transfer.getPermutationMap().getResults()) {
    auto axis = dyn_cast<AffineDimExpr>(result);
    if (axis && axis.getPosition() + 1 == memref.getRank() &&
        memref.isLastDimUnitStride())
      runAxis = axes.size();
    axes.push_back(axis ? std::optional(axis.getPosition()) : std::nullopt);
  }
}

/// A mask has the memref's order of axes, and none for a broadcast.
Value TransferExpander::getMaskBit(const Place &place) {
  std::map<unsigned, int64_t> ordered;
  for (auto [axis, at] : llvm::zip_equal(axes, place))
    if (axis)
      ordered[*axis] = at;
  auto inMask = llvm::to_vector_of<int64_t>(llvm::make_second_range(ordered));
  inMask.resize(cast<VectorType>(transfer.getMask().getType()).getRank());
  return createOrFold<ExtractOp>(transfer.getMask(), inMask);
}

SmallVector<Value> TransferExpander::accessRun(ArrayRef<Place> places) {
  Value memref = transfer.getBase(), isOn = constant(getI1Type(), -1);
  SmallVector<Value> indices(transfer.getIndices());
  for (auto [own, axis, at] : llvm::enumerate(axes, places.front())) {
    if (!axis || own == runAxis)
      continue;
    indices[*axis] = apply<arith::AddIOp>(indices[*axis], at);
    if (!transfer.isDimInBounds(own))
      isOn = apply<arith::AndIOp>(
          isOn, compare(Predicate::slt, indices[*axis],
                        createOrFold<memref::DimOp>(memref, *axis)));
  }
  auto gather = [&](function_ref<Value(const Place &)> get) -> Value {
    SmallVector<Value> elements = llvm::map_to_vector(places, get);
    if (!runAxis)
      return elements.front();
    return FromElementsOp::create(
        *this, VectorType::get(places.size(), elements[0].getType()), elements);
  };
  Value mask;
  if (transfer.getMask())
    mask = gather([&](const Place &place) { return getMaskBit(place); });
  if (mask && !runAxis)
    isOn = apply<arith::AndIOp>(isOn, mask);

  auto read = dyn_cast<TransferReadOp>(op);
  Value data = gather([&](const Place &place) -> Value {
    return read ? read.getPadding()
                : createOrFold<ExtractOp>(transfer.getVector(), place);
  });
  auto perform = [&]() -> Value {
    if (!runAxis && read)
      return memref::LoadOp::create(*this, memref, indices);
    if (!runAxis) {
      memref::StoreOp::create(*this, data, memref, indices);
      return nullptr;
    }
    auto map = AffineMapAttr::get(
        AffineMap::getMinorIdentityMap(indices.size(), 1, getContext()));
    ArrayAttr fits = getBoolArrayAttr(transfer.isDimInBounds(*runAxis));
    if (read)
      return TransferReadOp::create(*this, data.getType(), memref, indices, map,
                                    read.getPadding(), mask, fits);
    TransferWriteOp::create(*this, data, memref, indices, map, mask, fits);
    return nullptr;
  };
  Value result =
      matchPattern(isOn, m_One())
          ? perform()
          : branch(isOn, perform, [&] { return read ? data : Value(); });
  if (!result || !runAxis)
    return {result};
  return ToElementsOp::create(*this, result).getResults();
}

void TransferExpander::expand() {
  SmallVector<int64_t> strides = computeStrides(type.getShape());
  SmallVector<Value> elements(type.getNumElements());
  for (int64_t first : llvm::seq(type.getNumElements())) {
    Place place = delinearize(first, strides), source = place;
    for (auto [axis, at] : llvm::zip_equal(axes, source))
      at = axis ? at : 0;
    if (source != place) {
      elements[first] = elements[linearize(source, strides)];
    } else if (!runAxis || !place[*runAxis]) {
      SmallVector<Place> run(runAxis ? type.getDimSize(*runAxis) : 1, place);
      for (size_t at = 1; at < run.size(); ++at)
        run[at][*runAxis] = at;
      for (auto [own, element] : llvm::zip(run, accessRun(run)))
        elements[linearize(own, strides)] = element;
    }
  }
  if (isa<TransferReadOp>(op))
    replaceWith(FromElementsOp::create(*this, type, elements).getResult());
  else
    op->erase();
}

static void expandTransfer(VectorTransferOpInterface transfer) {
  auto memref = cast<MemRefType>(transfer.getShapedType());
  bool isRow = transfer.getVectorType().getRank() == 1 &&
               transfer.getPermutationMap().isMinorIdentity() &&
               memref.isLastDimUnitStride();
  if (!isRow && !hasVectorElements(memref))
    TransferExpander(transfer).expand();
}

void gcn::frontend::expandVectorAccesses(Operation *module) {
  expandEach<LoadOp>(module, expandLoad<LoadOp>);
  expandEach<MaskedLoadOp>(module, expandLoad<MaskedLoadOp>);
  expandEach<StoreOp>(module, expandStore<StoreOp>);
  expandEach<MaskedStoreOp>(module, expandStore<MaskedStoreOp>);
  RewritePatternSet patterns(module->getContext());
  populateVectorMaskLoweringPatternsForSideEffectingOps(patterns);
  applyPatterns(module, std::move(patterns), llvm::IsaPred<MaskOp>);
  expandEach<VectorTransferOpInterface>(module, expandTransfer);
  expandEach<GatherOp>(module, expandScattered<GatherOp>);
  expandEach<ScatterOp>(module, expandScattered<ScatterOp>);
}
