//===- LaneOps.cpp - Positions in a wave, and moves between lanes ---------===//

#include "LaneBuilder.h"
#include "gcn/Machine/Chip.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/Dialect/Vector/Transforms/VectorDistribution.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::arith;
using namespace gcn::frontend;

/// Upstream's limit for a kernel without `known_block_size`.
static constexpr int64_t maxThreadsOfUnknownBlock = 256;

/// A function that asks for the size of its wave may hold code for the other
/// size too, which it never reaches.
static LogicalResult checkWidth(Operation *op, int64_t width, unsigned lanes) {
  auto function = op->getParentOfType<FunctionOpInterface>();
  auto asksForSize = [](gpu::SubgroupSizeOp) {
    return WalkResult::interrupt();
  };
  if (width <= lanes ||
      (function && function.walk(asksForSize).wasInterrupted()))
    return success();
  return op->emitOpError() << "spans " << width << " lanes, and a wave has "
                           << lanes << "; use +wavefrontsize64, or fewer lanes";
}

/// shuffle up %v, %by, %width -> %v of lane - %by, and whether both lanes are
/// below %width
///
/// The op leaves the value open where it is not valid. There, as upstream, each
/// further group of %width lanes shuffles too, and a lane with no source keeps
/// its own value.
static LogicalResult expandShuffle(LaneBuilder &b, gpu::ShuffleOp op) {
  std::optional<int64_t> knownWidth = getConstantIntValue(op.getWidth());
  if (knownWidth && failed(checkWidth(op, *knownWidth, b.lanes)))
    return failure();
  Value lane = b.getLane(), source = op.getOffset(), first = b.word(0);
  Value width = b.apply<MinUIOp>(op.getWidth(), b.lanes);
  Value group =
      b.apply<SubIOp>(lane, b.apply<RemUIOp>(lane, b.apply<MaxUIOp>(width, 1)));
  switch (op.getMode()) {
  case gpu::ShuffleMode::UP:
    source = b.apply<SubIOp>(lane, source);
    first = group;
    break;
  case gpu::ShuffleMode::DOWN:
    source = b.apply<AddIOp>(lane, source);
    first = group;
    break;
  case gpu::ShuffleMode::XOR:
    source = b.apply<XOrIOp>(lane, source);
    break;
  case gpu::ShuffleMode::IDX:
    break;
  }
  Value isInGroup = b.compare(CmpIPredicate::uge, source, first);
  isInGroup =
      b.apply<AndIOp>(isInGroup, b.compare(CmpIPredicate::ult, source,
                                           b.apply<AddIOp>(group, width)));
  Value result = b.readLanes(op.getValue(), b.select(isInGroup, source, lane),
                             knownWidth && *knownWidth <= 32);
  b.replaceWith(
      {result,
       b.apply<AndIOp>(isInGroup, b.compare(CmpIPredicate::ult, lane, width))});
  return success();
}

/// rotate %v, by, width -> %v of lane + by, wrapped in its group of width lanes
static LogicalResult expandRotate(LaneBuilder &b, gpu::RotateOp op) {
  int64_t width = op.getWidth();
  if (failed(checkWidth(op, width, b.lanes)))
    return failure();
  Value lane = b.getLane();
  Value wrapped =
      b.apply<AndIOp>(b.apply<AddIOp>(lane, op.getOffset()), width - 1);
  Value source = b.apply<OrIOp>(wrapped, b.apply<AndIOp>(lane, -width));
  b.replaceWith({b.readLanes(op.getValue(), source, width <= 32),
                 b.compare(CmpIPredicate::ult, lane, width)});
  return success();
}

/// subgroup_broadcast %v -> readfirstlane or readlane of each word of %v
///
/// Indices and pointers are whole words, which upstream's lowering takes.
static void expandBroadcast(LaneBuilder &b, gpu::SubgroupBroadcastOp op) {
  Type type = op.getType();
  if (auto vector = dyn_cast<VectorType>(type); vector && vector.getRank() <= 1)
    type = vector.getElementType();
  if (type.isIntOrFloat())
    b.replaceWith(b.readOneLane(op.getSrc(), op.getLane()));
}

LogicalResult gcn::frontend::expandLaneOps(Operation *module,
                                           const Chip &chip) {
  auto expandMove = [&](Operation *op) {
    LaneBuilder b(op, chip);
    if (auto shuffle = dyn_cast<gpu::ShuffleOp>(op))
      return expandShuffle(b, shuffle);
    if (auto rotate = dyn_cast<gpu::RotateOp>(op))
      return expandRotate(b, rotate);
    if (auto broadcast = dyn_cast<gpu::SubgroupBroadcastOp>(op))
      expandBroadcast(b, broadcast);
    return success();
  };
  // lane_id, subgroup_id, num_subgroups, subgroup_size -> arithmetic
  auto expandPosition = [&](Operation *op) {
    LaneBuilder b(op, chip);
    Value position =
        TypeSwitch<Operation *, Value>(op)
            .Case([&](gpu::LaneIdOp) { return b.getLane(); })
            .Case([&](gpu::SubgroupIdOp) { return b.getWave(); })
            .Case([&](gpu::NumSubgroupsOp) { return b.getWaveCount(); })
            .Case([&](gpu::SubgroupSizeOp) { return b.word(b.lanes); })
            .Default(Value());
    if (position)
      b.replaceWith(b.createOrFold<IndexCastUIOp>(b.getIndexType(), position));
  };
  if (failed(expandEach<Operation *>(module, expandMove)))
    return failure();
  expandEach<Operation *>(module, expandPosition);
  return success();
}

/// warp_execute_on_lane_0 -> a branch, with a buffer in LDS for each value that
/// enters or leaves it
LogicalResult gcn::frontend::expandFirstLaneRegions(Operation *module,
                                                    const Chip &chip) {
  using Region = gpu::WarpExecuteOnLane0Op;
  if (failed(expandEach<Region>(module, [&](Region op) {
        return checkWidth(op, op.getWarpSize(), chip.getLanes());
      })))
    return failure();
  vector::WarpExecuteOnLane0LoweringOptions options;
  options.warpAllocationFn = [&](Location, OpBuilder &at, Region op,
                                 Type type) -> Value {
    LaneBuilder b(op, chip);
    b.restoreInsertionPoint(at.saveInsertionPoint());
    auto vector = dyn_cast<VectorType>(type);
    SmallVector<int64_t> shape(vector ? vector.getShape()
                                      : ArrayRef<int64_t>(1));
    SmallVector<int64_t> all = {llvm::divideCeilSigned(
        b.getKnownThreadCount().value_or(maxThreadsOfUnknownBlock),
        int64_t(op.getWarpSize()))};
    llvm::append_range(all, shape);
    Value buffers = createWorkgroupBuffer(
        b, MemRefType::get(all, getElementTypeOrSelf(type)), /*alignment=*/16);
    SmallVector<OpFoldResult> offsets(all.size(), b.getIndexAttr(0)),
        strides(all.size(), b.getIndexAttr(1)),
        sizes = getAsIndexOpFoldResult(b.getContext(), all);
    offsets[0] = b.createOrFold<IndexCastUIOp>(
        b.getIndexType(), b.apply<DivUIOp>(b.getThread(), op.getWarpSize()));
    sizes[0] = strides[0];
    return memref::SubViewOp::create(
        b,
        memref::SubViewOp::inferRankReducedResultType(
            shape, cast<MemRefType>(buffers.getType()), offsets, sizes,
            strides),
        buffers, offsets, sizes, strides);
  };
  options.warpSyncronizationFn = [&](Location, OpBuilder &at, Region op) {
    LaneBuilder b(op, chip);
    b.restoreInsertionPoint(at.saveInsertionPoint());
    b.synchronizeLanes();
    // Or LLVM could join the branches on both sides, and so part the lanes.
    LLVM::CallIntrinsicOp::create(
        b, b.getStringAttr("llvm.amdgcn.wave.barrier"), ValueRange());
  };
  RewritePatternSet patterns(module->getContext());
  vector::populateWarpExecuteOnLane0OpToScfForPattern(patterns, options);
  applyPatterns(module, std::move(patterns), llvm::IsaPred<Region>);
  return success();
}
