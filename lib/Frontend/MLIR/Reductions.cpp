//===- Reductions.cpp - Reductions over a wave or a workgroup -------------===//

#include "LaneBuilder.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/GPU/Utils/GPUUtils.h"
#include "mlir/Dialect/LLVMIR/ROCDLDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::arith;
using namespace gcn::frontend;

/// The hardware's limit on the size of a workgroup.
static constexpr int64_t mostThreads = 1024;

namespace {
/// One of the named operations, or else the op's own region.
struct Combiner {
  std::optional<gpu::AllReduceOperation> kind;
  Region *body = nullptr;

  Value operator()(LaneBuilder &b, Value left, Value right) const {
    if (kind)
      return vector::makeArithReduction(
          b, b.getLoc(), gpu::convertReductionKind(*kind), left, right);
    auto copy = scf::ExecuteRegionOp::create(b, TypeRange(left.getType()));
    IRMapping arguments;
    arguments.map(body->getArguments(), ValueRange{left, right});
    body->cloneInto(&copy.getRegion(), arguments);
    for (Block &block : copy.getRegion())
      if (auto yield = dyn_cast<gpu::YieldOp>(block.getTerminator())) {
        Expander end(yield);
        scf::YieldOp::create(end, yield.getValues());
        yield.erase();
      }
    return copy.getResult(0);
  }
};
} // namespace

/// Whether every thread runs `op`, and only once.
static bool isAtKernelEntry(Operation *op) {
  auto function = dyn_cast<gpu::GPUFuncOp>(op->getParentOp());
  return function && function.isKernel() && op->getBlock()->isEntryBlock();
}

/// Reduces over the active lanes whose numbers differ only in `laneBits`.
///
/// This is a butterfly: each step joins two groups of lanes. All active lanes
/// of a group hold its result so far, so a lane may read any of them. That
/// needs no neutral value, and no help from inactive lanes.
static Value reduceLanes(LaneBuilder &b, Value value, const Combiner &combine,
                         unsigned laneBits, bool isUniform) {
  int64_t threads = b.getKnownThreadCount().value_or(0);
  if (threads)
    laneBits &= llvm::PowerOf2Ceil(threads) - 1;
  bool hasAllPartners =
      isUniform && threads && threads % llvm::NextPowerOf2(laneBits) == 0;
  Value lane = b.getLane();
  Value active = hasAllPartners ? nullptr : b.getActiveLanes();
  // The lanes of the group that starts at lane 0.
  uint64_t members = 1;
  for (int64_t bit = 1; bit <= laneBits; bit *= 2) {
    if (!(laneBits & bit))
      continue;
    Value source = b.apply<XOrIOp>(lane, bit), hasPartner;
    if (active) {
      Value first = b.apply<AndIOp>(source, ~(laneBits & (bit - 1)));
      Value above = b.apply<ShRUIOp>(active, b.resize(first, active.getType()));
      Value partners =
          b.apply<AndIOp>(b.resize(above, b.getI32Type()), int32_t(members));
      hasPartner = b.compare(CmpIPredicate::ne, partners, 0);
      source = b.apply<AddIOp>(
          first, LLVM::CountTrailingZerosOp::create(b, b.getI32Type(), partners,
                                                    /*is_zero_poison=*/false));
    }
    Value other = b.readLanes(value, source, /*staysInHalf=*/bit < 32);
    auto join = [&] {
      if (combine.kind)
        return combine(b, value, other);
      // A region need not commute, and both groups must get one result.
      Value isLow = b.compare(CmpIPredicate::eq, b.apply<AndIOp>(lane, bit), 0);
      Value left = b.select(isLow, value, other);
      return combine(b, left, b.select(isLow, other, value));
    };
    value = active ? b.branch(hasPartner, join, [&] { return value; }) : join();
    members |= members << bit;
  }
  return value;
}

/// subgroup_reduce %v cluster(size, stride) -> a butterfly over the cluster
static LogicalResult expandSubgroupReduce(LaneBuilder &b,
                                          gpu::SubgroupReduceOp op) {
  uint64_t stride = op.getClusterStride();
  uint64_t span = op.getClusterSize().value_or(b.lanes) * stride;
  if (span > b.lanes)
    return op.emitOpError() << "has clusters that span " << span
                            << " lanes, and a wave has " << b.lanes;
  b.replaceWith(reduceLanes(b, op.getValue(), {op.getOp()}, span - stride,
                            op.getUniform() || isAtKernelEntry(op)));
  return success();
}

/// Each wave leaves its `value` in LDS, and each thread combines them all.
static Value reduceWaves(LaneBuilder &b, Value value, const Combiner &combine,
                         SymbolTable &symbols) {
  constexpr unsigned lds = ROCDL::ROCDLDialect::kSharedMemoryAddressSpace;
  Type type = value.getType();
  int64_t mostWaves =
      llvm::divideCeil(b.getKnownThreadCount().value_or(mostThreads), b.lanes);
  OpBuilder detached(b.getContext());
  auto slots = LLVM::GlobalOp::create(
      detached, b.getLoc(), LLVM::LLVMArrayType::get(type, mostWaves),
      /*isConstant=*/false, LLVM::Linkage::Internal, "all_reduce",
      /*value=*/Attribute(), /*alignment=*/0, lds);
  symbols.insert(slots);
  Value base = LLVM::AddressOfOp::create(b, slots);
  auto getSlot = [&](Value wave) -> Value {
    return LLVM::GEPOp::create(b, base.getType(), type, base, ValueRange(wave));
  };

  b.branch(b.compare(CmpIPredicate::eq, b.getLane(), 0), [&] {
    LLVM::StoreOp::create(b, value, getSlot(b.getWave()));
    return Value();
  });
  gpu::BarrierOp::create(b);
  Value one = b.word(1), waves = b.getWaveCount();
  Value first = LLVM::LoadOp::create(b, type, base);
  auto addWave = [&](OpBuilder &, Location, Value wave, ValueRange soFar) {
    Value next = LLVM::LoadOp::create(b, type, getSlot(wave));
    scf::YieldOp::create(b, combine(b, soFar[0], next));
  };
  return scf::ForOp::create(b, one, waves, one, ValueRange(first), addWave)
      .getResult(0);
}

/// all_reduce %v -> a butterfly in each wave, then a loop over the waves
static LogicalResult expandAllReduce(LaneBuilder &b, gpu::AllReduceOp op,
                                     SymbolTable &symbols) {
  if (!op.getUniform() && !isAtKernelEntry(op))
    return op.emitOpError("waits for the whole workgroup, so here it needs "
                          "'uniform': all threads run it, or none");
  Combiner combine{op.getOp(), &op.getBody()};
  Value result =
      reduceLanes(b, op.getValue(), combine, b.lanes - 1, /*isUniform=*/true);
  if (b.getKnownThreadCount().value_or(mostThreads) > b.lanes) {
    result = reduceWaves(b, result, combine, symbols);
    // No wave may write its slot again while another still reads it.
    if (!isAtKernelEntry(op))
      gpu::BarrierOp::create(b);
  }
  b.replaceWith(result);
  return success();
}

LogicalResult gcn::frontend::expandReductions(Operation *module,
                                              const Chip &chip) {
  SymbolTable symbols(module);
  return expandEach<Operation *>(module, [&](Operation *op) {
    LaneBuilder b(op, chip);
    if (auto reduce = dyn_cast<gpu::SubgroupReduceOp>(op))
      return expandSubgroupReduce(b, reduce);
    if (auto reduce = dyn_cast<gpu::AllReduceOp>(op))
      return expandAllReduce(b, reduce, symbols);
    return success();
  });
}
