//===- Allocations.cpp - Buffers that a kernel makes for itself -----------===//
//
// A kernel has no heap. A buffer in workgroup memory becomes a variable in LDS,
// which all threads of the workgroup share. Any other is the thread's own, and
// lies in its function's frame.
//
//===----------------------------------------------------------------------===//

#include "Expansion.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Interfaces/ValueBoundsOpInterface.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

using namespace mlir;
using namespace mlir::arith;
using namespace gcn::frontend;
namespace space = llvm::AMDGPUAS;

/// That of the widest access to LDS or scratch.
static constexpr uint64_t defaultAlignment = 16;
/// No chip has this many bytes of either.
static constexpr int64_t maxElements = 1 << 24;

static MemRefType inSpace(MemRefType type, gpu::AddressSpace space) {
  return MemRefType::Builder(type).setMemorySpace(
      gpu::AddressSpaceAttr::get(type.getContext(), space));
}

Value gcn::frontend::createWorkgroupBuffer(ImplicitLocOpBuilder &b,
                                           MemRefType type,
                                           uint64_t alignment) {
  Operation *function = b.getBlock()->getParentOp();
  while (!isa<FunctionOpInterface>(function))
    function = function->getParentOp();
  type = inSpace(type, gpu::AddressSpace::Workgroup);
  OpBuilder detached(b.getContext());
  auto global = memref::GlobalOp::create(
      detached, b.getLoc(),
      (SymbolTable::getSymbolName(function).strref() + ".lds").str(),
      b.getStringAttr("private"), type, b.getUnitAttr(), /*constant=*/false,
      b.getI64IntegerAttr(alignment));
  return memref::GetGlobalOp::create(
      b, type,
      SymbolTable(function->getParentOp())
          .insert(global, function->getIterator()));
}

/// Whether a view of `memref` can be kept after control has left `block`.
static bool mayOutlive(Value memref, Block *block) {
  SetVector<Value> views;
  auto add = [&](ValueRange values) {
    for (Value value : values)
      if (isa<BaseMemRefType>(value.getType()))
        views.insert(value);
  };
  add(memref);
  for (size_t at = 0; at < views.size(); ++at)
    for (Operation *user : views[at].getUsers()) {
      auto store = dyn_cast<memref::StoreOp>(user);
      if ((store && store.getValue() == views[at]) ||
          user == block->getTerminator() || user->getNumSuccessors() ||
          !block->findAncestorOpInBlock(*user))
        return true;
      if (user->hasTrait<OpTrait::IsTerminator>())
        user = user->getParentOp();
      add(user->getResults());
      for (Region &region : user->getRegions())
        add(region.getArguments());
    }
  return false;
}

/// Whether one thread may come to `op` more than once.
static bool mayRepeat(Operation *op) {
  for (; !isa<FunctionOpInterface>(op); op = op->getParentOp())
    if (!op->getBlock()->isEntryBlock() ||
        isa<LoopLikeOpInterface>(op->getParentOp()))
      return true;
  auto function = dyn_cast<gpu::GPUFuncOp>(op);
  return !function || !function.isKernel();
}

/// How many elements hold the buffer at any size that it can have.
static std::optional<int64_t> findCapacity(MemRefType type,
                                           ArrayRef<OpFoldResult> sizes) {
  auto [strides, offset] = type.getStridesAndOffset();
  bool isDense = type.getLayout().isIdentity();
  if (!isDense && (ShapedType::isDynamic(offset) || offset < 0 ||
                   llvm::any_of(strides, [](int64_t one) { return one < 0; })))
    return std::nullopt;
  double capacity = offset + 1;
  for (auto [size, stride] : llvm::zip_equal(sizes, strides)) {
    FailureOr<int64_t> bound = ValueBoundsConstraintSet::computeConstantBound(
        presburger::BoundType::UB, size, nullptr, /*closedUB=*/true);
    if (failed(bound))
      return std::nullopt;
    double most = std::max<int64_t>(*bound, 1);
    capacity = isDense ? capacity * most : capacity + (most - 1) * stride;
  }
  return capacity <= maxElements ? std::optional<int64_t>(capacity)
                                 : std::nullopt;
}

/// Gives a flat buffer the shape and the layout of `type`.
static Value reshape(Expander &b, Value flat, MemRefType type,
                     ArrayRef<OpFoldResult> sizes) {
  auto [known, offset] = type.getStridesAndOffset();
  SmallVector<OpFoldResult> strides(sizes.size());
  Value dense = b.index(1);
  for (size_t axis : llvm::reverse(llvm::seq(sizes.size()))) {
    strides[axis] = ShapedType::isDynamic(known[axis])
                        ? OpFoldResult(dense)
                        : b.getIndexAttr(known[axis]);
    Value size = dyn_cast<Value>(sizes[axis]);
    dense =
        b.apply<MulIOp>(dense, size ? size : b.index(type.getDimSize(axis)));
  }
  type = MemRefType::Builder(type).setMemorySpace(
      cast<MemRefType>(flat.getType()).getMemorySpace());
  return memref::ReinterpretCastOp::create(
      b, type, flat, b.getIndexAttr(offset), sizes, strides);
}

static void castAndReplace(Expander &b, Value buffer, MemRefType type) {
  b.replaceWith(buffer.getType() == type
                    ? buffer
                    : memref::MemorySpaceCastOp::create(b, type, buffer));
}

/// Frees what `op` puts on the stack at the end of the op that scopes it.
static void freeWithScope(Operation *op) {
  Operation *inner = op;
  while (!inner->getParentOp()->hasTrait<OpTrait::AutomaticAllocationScope>())
    inner = inner->getParentOp();
  if (isa<FunctionOpInterface>(inner->getParentOp()))
    return;
  Expander b(&inner->getBlock()->front());
  Value top = LLVM::StackSaveOp::create(
      b, LLVM::LLVMPointerType::get(b.getContext(), space::PRIVATE_ADDRESS));
  b.setInsertionPoint(inner->getBlock()->getTerminator());
  LLVM::StackRestoreOp::create(b, top);
}

/// Each round's buffer is the last one's memory, which other waves may still
/// read. A barrier in the block shows that all of them come here.
static LogicalResult awaitLastRound(Expander &b, Operation *op) {
  auto isBarrier = [](Operation *one) {
    return isa<gpu::BarrierOp>(one) ||
                   one->getName().getStringRef() == "amdgpu.lds_barrier"
               ? WalkResult::interrupt()
               : WalkResult::advance();
  };
  if (!op->getBlock()->walk(isBarrier).wasInterrupted())
    return op->emitOpError("may run again while other waves use its memory; "
                           "move it to the start of the kernel");
  gpu::BarrierOp::create(b);
  return success();
}

/// alloc or alloca : memref<...> -> a view of a variable in LDS or scratch
template <typename Allocation>
static LogicalResult expandAllocation(Allocation op, const DeviceTypes &types) {
  MemRefType type = op.getType();
  unsigned where = types.getMemRefAddressSpace(type).value_or(-1);
  bool isShared = where == space::LOCAL_ADDRESS;
  if (!isShared && where != space::FLAT_ADDRESS &&
      where != space::PRIVATE_ADDRESS)
    return op.emitOpError("can give only workgroup or private memory; allocate "
                          "on the host, and pass the buffer as an argument");
  Expander b(op);
  SmallVector<OpFoldResult> sizes = op.getMixedSizes();
  std::optional<int64_t> capacity = findCapacity(type, sizes);
  uint64_t alignment =
      std::max(op.getAlignment().value_or(1), defaultAlignment);
  bool repeats = mayRepeat(op);
  if (!capacity || (repeats && mayOutlive(op, op->getBlock()))) {
    if (isShared || std::is_same_v<Allocation, memref::AllocOp>)
      return op.emitOpError(
          capacity
              ? "gives a buffer that outlives its block, and a kernel has "
                "no heap; allocate it at the start of the kernel"
              : "needs a constant bound on its size, since a kernel has no "
                "heap; pad it, or use memref.alloca or "
                "gpu.dynamic_shared_memory");
    freeWithScope(op);
    Operation *own = b.clone(*op);
    own->getResult(0).setType(inSpace(type, gpu::AddressSpace::Private));
    castAndReplace(b, own->getResult(0), type);
    return success();
  }

  auto flat = MemRefType::get(*capacity, type.getElementType());
  Value buffer;
  if (isShared) {
    if (repeats && failed(awaitLastRound(b, op)))
      return failure();
    buffer = createWorkgroupBuffer(b, flat, alignment);
  } else {
    Expander entry(
        &op->template getParentOfType<FunctionOpInterface>().front().front());
    buffer = memref::AllocaOp::create(entry, op.getLoc(),
                                      inSpace(flat, gpu::AddressSpace::Private),
                                      b.getI64IntegerAttr(alignment));
  }
  castAndReplace(b, reshape(b, buffer, type, sizes), type);
  return success();
}

/// Its allocations have been seen to, and it could not hold branches.
static void inlineScope(memref::AllocaScopeOp op) {
  Block &body = op.getBodyRegion().front();
  Operation *end = body.getTerminator();
  op->getBlock()->getOperations().splice(op->getIterator(),
                                         body.getOperations(), body.begin(),
                                         end->getIterator());
  Expander(op).replaceWith(end->getOperands());
}

LogicalResult gcn::frontend::expandAllocations(Operation *module) {
  DeviceTypes types(module);
  auto expand = [&](auto op) { return expandAllocation(op, types); };
  expandEach<memref::DeallocOp>(module, [](Operation *op) { op->erase(); });
  if (failed(expandEach<memref::AllocaOp>(module, expand)) ||
      failed(expandEach<memref::AllocOp>(module, expand)))
    return failure();
  expandEach<memref::AllocaScopeOp>(module, inlineScope);
  return success();
}
