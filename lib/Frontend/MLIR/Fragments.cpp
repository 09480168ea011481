//===- Fragments.cpp - Matrices that the lanes of a wave share ------------===//

#include "Fragments.h"
#include "gcn/Machine/Chip.h"

#include "mlir/Dialect/AMDGPU/IR/AMDGPUDialect.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::arith;
using namespace mlir::vector;
using namespace gcn::frontend;

static int64_t countTiles(int64_t extent) {
  return llvm::divideCeil(extent, FragmentBuilder::tileSize);
}

static VectorType withShape(VectorType type, ArrayRef<int64_t> shape) {
  return VectorType::get(shape, type.getElementType());
}

static int64_t getLength(Value vector) {
  return cast<VectorType>(vector.getType()).getNumElements();
}

VectorType FragmentBuilder::getFragmentType(VectorType whole, Axes axes) const {
  return withShape(whole, countTiles(whole.getDimSize(axes.line)) *
                              countTiles(whole.getDimSize(axes.depth)) *
                              getRunLength());
}

Value FragmentBuilder::slice(Value vector, int64_t first, int64_t count) {
  return createOrFold<ExtractStridedSliceOp>(vector, first, count, 1);
}

Value FragmentBuilder::concatenate(ArrayRef<Value> parts) {
  SmallVector<Value> elements;
  for (Value part : parts)
    llvm::append_range(elements,
                       ToElementsOp::create(*this, part).getResults());
  return FromElementsOp::create(
      *this, VectorType::get(elements.size(), elements[0].getType()), elements);
}

//===----------------------------------------------------------------------===//
// Making and taking apart
//===----------------------------------------------------------------------===//

Value FragmentBuilder::mapRuns(VectorType whole, Axes axes,
                               function_ref<Value(Value, Value)> visit) {
  Value lane = IndexCastUIOp::create(*this, getIndexType(), getLane());
  Value line = apply<RemUIOp>(lane, tileSize);
  Value depth = apply<MulIOp>(apply<DivUIOp>(lane, tileSize), getRunLength());
  SmallVector<Value> runs;
  for (int64_t down : llvm::seq(countTiles(whole.getDimSize(axes.line))))
    for (int64_t along : llvm::seq(countTiles(whole.getDimSize(axes.depth))))
      runs.push_back(visit(apply<AddIOp>(line, down * tileSize),
                           apply<AddIOp>(depth, along * tileSize)));
  return runs[0] ? concatenate(runs) : nullptr;
}

/// How many elements of a run, from its start, are no padding.
Value FragmentBuilder::countInside(VectorType whole, Axes axes, Value line,
                                   Value depth) {
  return select(compare(Predicate::ult, line, whole.getDimSize(axes.line)),
                apply<SubIOp>(index(whole.getDimSize(axes.depth)), depth),
                index(0));
}

Value FragmentBuilder::getInsideMask(VectorType whole, Axes axes) {
  return mapRuns(whole, axes, [&](Value line, Value depth) -> Value {
    return CreateMaskOp::create(*this,
                                VectorType::get(getRunLength(), getI1Type()),
                                countInside(whole, axes, line, depth));
  });
}

/// Keeps the transfer of a run within the matrix. Null if that is whole tiles.
Value FragmentBuilder::getRunMask(VectorTransferOpInterface transfer, Axes axes,
                                  Value line, Value depth) {
  VectorType whole = transfer.getVectorType();
  if (whole.getDimSize(axes.line) % tileSize == 0 &&
      whole.getDimSize(axes.depth) % tileSize == 0)
    return nullptr;
  // A mask has the memref's order of axes, and none for a broadcast.
  VectorType type = inferTransferOpMaskType(getRunType(whole, axes),
                                            transfer.getPermutationMap());
  Value count = countInside(whole, axes, line, depth);
  return CreateMaskOp::create(*this, type,
                              SmallVector<Value>(type.getRank(), count));
}

VectorType FragmentBuilder::getRunType(VectorType whole, Axes axes) const {
  SmallVector<int64_t> shape(whole.getRank(), 1);
  shape[axes.depth] = getRunLength();
  return withShape(whole, shape);
}

SmallVector<Value>
FragmentBuilder::getIndices(VectorTransferOpInterface transfer, Axes axes,
                            Value line, Value depth) {
  SmallVector<Value> indices(transfer.getIndices());
  for (auto [axis, offset] :
       {std::pair(axes.line, line), std::pair(axes.depth, depth)})
    if (auto dimension = dyn_cast<AffineDimExpr>(
            transfer.getPermutationMap().getResult(axis)))
      indices[dimension.getPosition()] =
          apply<AddIOp>(indices[dimension.getPosition()], offset);
  return indices;
}

Value FragmentBuilder::read(TransferReadOp transfer, Axes axes) {
  assert(!transfer.getMask() && !transfer.isMasked());
  VectorType whole = transfer.getVectorType();
  return mapRuns(whole, axes, [&](Value line, Value depth) -> Value {
    return TransferReadOp::create(
        *this, getRunType(whole, axes), transfer.getBase(),
        getIndices(transfer, axes, line, depth),
        transfer.getPermutationMapAttr(), transfer.getPadding(),
        getRunMask(transfer, axes, line, depth), transfer.getInBounds());
  });
}

void FragmentBuilder::write(TransferWriteOp transfer, Value fragment,
                            Axes axes) {
  assert(!transfer.getMask() && !transfer.isMasked());
  VectorType whole = transfer.getVectorType();
  int64_t written = 0;
  synchronizeLanes();
  mapRuns(whole, axes, [&](Value line, Value depth) -> Value {
    Value run = slice(fragment, written, getRunLength());
    written += getRunLength();
    TransferWriteOp::create(
        *this, ShapeCastOp::create(*this, getRunType(whole, axes), run),
        transfer.getBase(), getIndices(transfer, axes, line, depth),
        transfer.getPermutationMapAttr(),
        getRunMask(transfer, axes, line, depth), transfer.getInBounds());
    return nullptr;
  });
  synchronizeLanes();
}

Value FragmentBuilder::pickShare(Value whole, Axes axes) {
  auto type = cast<VectorType>(whole.getType());
  SmallVector<int64_t> strides = computeStrides(type.getShape());
  Value flat =
      createOrFold<ShapeCastOp>(withShape(type, type.getNumElements()), whole);
  return mapRuns(type, axes, [&](Value line, Value depth) -> Value {
    SmallVector<Value> run;
    for (int64_t step : llvm::seq(getRunLength())) {
      Value at = apply<AddIOp>(
          apply<MulIOp>(line, strides[axes.line]),
          apply<MulIOp>(apply<AddIOp>(depth, step), strides[axes.depth]));
      run.push_back(ExtractOp::create(
          *this, flat,
          OpFoldResult(apply<MinUIOp>(at, type.getNumElements() - 1))));
    }
    return FromElementsOp::create(*this, withShape(type, getRunLength()), run);
  });
}

Value FragmentBuilder::joinShares(Value fragment, VectorType whole, Axes axes) {
  SmallVector<int64_t> strides = computeStrides(whole.getShape());
  int64_t tilesAlong = countTiles(whole.getDimSize(axes.depth));
  SmallVector<Value> shares, elements;
  for (unsigned lane : llvm::seq(lanes))
    shares.push_back(readOneLane(fragment, word(lane)));
  for (int64_t at : llvm::seq(whole.getNumElements())) {
    SmallVector<int64_t> place = delinearize(at, strides);
    int64_t line = place[axes.line], depth = place[axes.depth];
    int64_t tile = line / tileSize * tilesAlong + depth / tileSize;
    elements.push_back(ExtractOp::create(
        *this,
        shares[depth % tileSize / getRunLength() * tileSize + line % tileSize],
        tile * getRunLength() + depth % getRunLength()));
  }
  return FromElementsOp::create(*this, whole, elements);
}

//===----------------------------------------------------------------------===//
// Products
//===----------------------------------------------------------------------===//

/// The K of a 16x16xK instruction that suits `depth`, or 0. Sums of 16 bits are
/// kept as f32 meanwhile.
int64_t FragmentBuilder::getInstructionDepth(Type factor, bool isUnsigned,
                                             Type sum, int64_t depth) const {
  bool isHalf = factor.isF16() || factor.isBF16();
  bool isByte = factor.isInteger(8);
  bool isFloat8 = factor == getHardwareFloat8(chip, getContext(), 4) ||
                  factor == getHardwareFloat8(chip, getContext(), 5);
  if (isByte           ? !sum.isInteger(32)
      : factor.isF64() ? !sum.isF64()
                       : !(sum.isF32() || sum.isF16() || sum.isBF16()))
    return 0;
  if (chip.hasFeature("gfx1250-insts"))
    return isHalf ? 32 : isByte || isFloat8 ? 64 : factor.isF32() ? 4 : 0;
  if (chip.getGeneration() >= 11)
    return isHalf || isByte || isFloat8 ? 16 : 0;
  if (!chip.hasFeature("gfx90a-insts") || isUnsigned)
    return 0;
  int64_t usual = isHalf     ? 16
                  : isFloat8 ? 32
                  : isByte   ? (chip.hasFeature("gfx940-insts") ? 32 : 16)
                  : factor.isF32() || factor.isF64() ? 4
                                                     : 0;
  bool canDouble = chip.hasFeature("gfx950-insts") && (isHalf || isByte);
  return canDouble && depth % (2 * usual) == 0 ? 2 * usual : usual;
}

/// The line of A that a lane must supply, so that the rows of the result come
/// out as runs. Null if that is its own.
Value FragmentBuilder::getLineOfRow(Type sum) {
  Value row = apply<RemUIOp>(getLane(), tileSize);
  // Here the groups take turns, row by row.
  if (chip.getGeneration() == 11 || sum.isF64())
    return apply<AddIOp>(
        apply<MulIOp>(apply<RemUIOp>(row, getGroupCount()), getRunLength()),
        apply<DivUIOp>(row, getGroupCount()));
  // The second group has rows 8 to 11, and the third rows 4 to 7.
  if (chip.getGeneration() == 12 && lanes == 64)
    return apply<OrIOp>(apply<AndIOp>(row, 3),
                        apply<OrIOp>(apply<AndIOp>(apply<ShLIOp>(row, 1), 8),
                                     apply<AndIOp>(apply<ShRUIOp>(row, 1), 4)));
  return nullptr;
}

/// What the instructions take of `lines`, in the lane that needs line `source`.
/// The depths may come in any order, as long as both factors agree.
Value FragmentBuilder::getOperands(Value lines, Value source) {
  if (chip.getGeneration() != 11)
    return source ? readLanes(lines,
                              apply<OrIOp>(apply<AndIOp>(getLane(), -tileSize),
                                           source),
                              /*staysInHalf=*/true)
                  : lines;
  // On gfx11, every group holds whole lines.
  if (!source)
    source = apply<RemUIOp>(getLane(), tileSize);
  SmallVector<Value> parts;
  for (int64_t group : llvm::seq(getGroupCount()))
    parts.push_back(readLanes(lines, apply<AddIOp>(source, group * tileSize),
                              /*staysInHalf=*/lanes == 32));
  return concatenate(parts);
}

Value FragmentBuilder::convert(Value vector, Type element, bool isUnsigned) {
  Type from = getElementTypeOrSelf(vector), to = getShapedLike(vector, element);
  if (from == element)
    return vector;
  if (isa<IntegerType>(element))
    return isUnsigned ? resize(vector, to) : resize<ExtSIOp>(vector, to);
  if (from.getIntOrFloatBitWidth() < element.getIntOrFloatBitWidth())
    return ExtFOp::create(*this, to, vector);
  return TruncFOp::create(*this, to, vector);
}

/// One tile of C, from 16 lines of each factor.
Value FragmentBuilder::multiplyInSoftware(Value a, Value b, Value c) {
  Value lane = getLane();
  Value firstRow =
      apply<MulIOp>(apply<DivUIOp>(lane, tileSize), getRunLength());
  auto step = [&](OpBuilder &, Location, Value group, ValueRange sums) {
    auto fetch = [&](Value lines, Value line) {
      return readLanes(lines, apply<AddIOp>(group, line),
                       /*staysInHalf=*/lanes == 32);
    };
    Value column = fetch(b, apply<RemUIOp>(lane, tileSize)), result = sums[0];
    for (int64_t row : llvm::seq(getRunLength())) {
      Value line = fetch(a, apply<AddIOp>(firstRow, row));
      Value products = isa<FloatType>(getElementTypeOrSelf(c))
                           ? apply<MulFOp>(line, column)
                           : apply<MulIOp>(line, column);
      Value sum = ReductionOp::create(*this, CombiningKind::ADD, products,
                                      ExtractOp::create(*this, result, row));
      result = InsertOp::create(*this, sum, result, row);
    }
    scf::YieldOp::create(*this, result);
  };
  return scf::ForOp::create(*this, word(0), word(lanes), word(tileSize), c,
                            step)
      .getResult(0);
}

Value FragmentBuilder::multiply(Factor a, Factor b, Value c,
                                ProductShape shape) {
  Type factor = getElementTypeOrSelf(a.fragment),
       given = getElementTypeOrSelf(c);
  Type other = getElementTypeOrSelf(b.fragment), sum = given;
  if (isa<FloatType>(sum) && !sum.isF64())
    sum = factor.isF64() || other.isF64() ? getF64Type() : getF32Type();
  int64_t depth = factor != other
                      ? 0
                      : getInstructionDepth(
                            factor, a.isUnsigned || b.isUnsigned, sum, shape.k);
  // What one instruction takes of each factor, in one lane.
  int64_t share = chip.getGeneration() == 11 ? depth : depth / getGroupCount();
  auto getLines = [&](Factor matrix, int64_t count, Value source) {
    int64_t length = countTiles(shape.k) * getRunLength();
    return llvm::map_to_vector(llvm::seq(countTiles(count)), [&](int64_t tile) {
      Value lines = slice(matrix.fragment, tile * length, length);
      if (!depth)
        return convert(lines, sum, matrix.isUnsigned);
      lines = getOperands(lines, source);
      int64_t missing =
          llvm::offsetToAlignment(getLength(lines), llvm::Align(share));
      return missing
                 ? concatenate({lines, zero(VectorType::get(missing, factor))})
                 : lines;
    });
  };
  auto rows = getLines(a, shape.m, depth ? getLineOfRow(sum) : nullptr);
  auto columns = getLines(b, shape.n, nullptr);

  auto multiplyTile = [&](Value row, Value column, Value tile) {
    for (int64_t at = 0; at < getLength(row); at += share) {
      auto take = [&](Value lines) -> Value {
        return share == 1 ? ExtractOp::create(*this, lines, at)
                          : slice(lines, at, share);
      };
      Value x = take(row), y = take(column);
      if (chip.getGeneration() == 9)
        tile = amdgpu::MFMAOp::create(*this, tileSize, tileSize, depth,
                                      /*blocks=*/1, x, y, tile);
      else
        tile = amdgpu::WMMAOp::create(*this, tileSize, tileSize, depth, x, y,
                                      tile, /*subwordOffset=*/0, a.isUnsigned,
                                      b.isUnsigned);
    }
    return tile;
  };
  c = convert(c, sum);
  SmallVector<Value> tiles;
  for (Value column : columns)
    for (Value row : rows) {
      Value tile = slice(c, tiles.size() * getRunLength(), getRunLength());
      tiles.push_back(depth ? multiplyTile(row, column, tile)
                            : multiplyInSoftware(row, column, tile));
    }
  return convert(concatenate(tiles), given);
}
