//===- MemRefOps.cpp - Copies and atomic updates --------------------------===//

#include "Expansion.h"

#include "mlir/Conversion/LLVMCommon/Pattern.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::arith;
using namespace gcn::frontend;

/// Of one element; 0 if that is no number.
static unsigned getBits(MemRefType type) {
  return type.getElementType().isIntOrFloat() ? type.getElementTypeBitWidth()
                                              : 0;
}

static bool hasWholeBytes(MemRefType type) {
  return getBits(type) >= 8 && llvm::isPowerOf2_32(getBits(type));
}

/// copy %from, %to -> loops that load and store each element
///
/// Upstream calls a function of the host unless both are one run of bytes.
static void expandCopy(memref::CopyOp op) {
  auto from = dyn_cast<MemRefType>(op.getSource().getType()),
       to = dyn_cast<MemRefType>(op.getTarget().getType());
  if (!from || !to ||
      (fitsBarePointer(from) && fitsBarePointer(to) && hasWholeBytes(from) &&
       from.getNumElements()))
    return;
  Expander b(op);
  SmallVector<Value> sizes;
  for (int64_t axis = 0; axis < from.getRank(); ++axis)
    sizes.push_back(b.createOrFold<memref::DimOp>(op.getSource(), axis));
  SmallVector<Value> zeros(sizes.size(), b.index(0));
  SmallVector<Value> ones(sizes.size(), b.index(1));
  scf::buildLoopNest(
      b, op.getLoc(), zeros, sizes, ones,
      [&](OpBuilder &, Location, ValueRange at) {
        memref::StoreOp::create(
            b, memref::LoadOp::create(b, op.getSource(), at).getResult(),
            op.getTarget(), at);
      });
  op.erase();
}

void gcn::frontend::expandCopies(Operation *module) {
  expandEach<memref::CopyOp>(module, expandCopy);
}

/// An atomic update -> compare-and-swap, until no other thread came between
///
/// Upstream's loop compares floats as such, which LLVM does not allow.
template <typename Update>
static LogicalResult expandToLoop(Update op, const DeviceTypes &types,
                                  function_ref<Value(Expander &, Value)> next) {
  MemRefType memref = op.getMemref().getType();
  if (!hasWholeBytes(memref) || getBits(memref) > 64)
    return op.emitOpError("has no lowering for ")
           << memref << "; use elements of 8, 16, 32 or 64 bits";
  Expander b(op);
  Type word = b.getIntegerType(getBits(memref));
  Value address = LLVM::getStridedElementPtr(
      b, op.getLoc(), types, memref,
      b.castTo(types.convertType(memref), op.getMemref()),
      llvm::map_to_vector(op.getIndices(), [&](Value index) {
        return b.castTo(types.getIndexType(), index);
      }));
  auto first = LLVM::LoadOp::create(b, word, address, getBits(memref) / 8);
  first.setOrdering(LLVM::AtomicOrdering::monotonic);
  auto attempt = [&](OpBuilder &, Location, ValueRange expected) {
    Value wanted = b.createOrFold<BitcastOp>(
        word, next(b, b.createOrFold<BitcastOp>(op.getType(), expected[0])));
    Value outcome = LLVM::AtomicCmpXchgOp::create(
        b, address, expected[0], wanted, LLVM::AtomicOrdering::acq_rel,
        LLVM::AtomicOrdering::monotonic);
    Value found = LLVM::ExtractValueOp::create(b, outcome, 0);
    scf::ConditionOp::create(
        b, b.compare(CmpIPredicate::ne, found, expected[0]), found);
  };
  auto loop =
      scf::WhileOp::create(b, word, first.getResult(), attempt,
                           [&](OpBuilder &, Location, ValueRange found) {
                             scf::YieldOp::create(b, found);
                           });
  b.replaceWith(b.createOrFold<BitcastOp>(op.getType(), loop.getResult(0)));
  return success();
}

static LogicalResult expandUpdate(memref::AtomicRMWOp op,
                                  const DeviceTypes &types) {
  bool isSmallFloat =
      isa<FloatType>(op.getType()) && getBits(op.getMemRefType()) < 16;
  if (!isSmallFloat && op.getKind() != AtomicRMWKind::mulf &&
      op.getKind() != AtomicRMWKind::muli)
    return success();
  return expandToLoop(op, types, [&](Expander &b, Value old) -> Value {
    if (op.getKind() == AtomicRMWKind::assign)
      return op.getValue();
    return getReductionOp(op.getKind(), b, op.getLoc(), old, op.getValue());
  });
}

static LogicalResult expandUpdate(memref::GenericAtomicRMWOp op,
                                  const DeviceTypes &types) {
  return expandToLoop(op, types, [&](Expander &b, Value old) {
    IRMapping values;
    values.map(op.getCurrentValue(), old);
    Block &body = op.body().front();
    for (Operation &step : body.without_terminator())
      b.clone(step, values);
    return values.lookupOrDefault(body.getTerminator()->getOperand(0));
  });
}

LogicalResult gcn::frontend::expandAtomics(Operation *module) {
  DeviceTypes types(module);
  auto expand = [&](auto op) { return expandUpdate(op, types); };
  return failure(
      failed(expandEach<memref::AtomicRMWOp>(module, expand)) ||
      failed(expandEach<memref::GenericAtomicRMWOp>(module, expand)));
}
