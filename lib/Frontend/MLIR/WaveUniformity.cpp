//===- WaveUniformity.cpp - What all lanes of a wave agree on -------------===//

#include "WaveUniformity.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using gcn::frontend::WaveUniformity;

WaveUniformity::WaveUniformity(gpu::GPUFuncOp kernel, unsigned lanes,
                               bool rowsFillWaves)
    : kernel(kernel), lanes(lanes), rowsFillWaves(rowsFillWaves) {
  varying.insert_range(kernel.getPrivateAttributions());
  for (Block &block : llvm::drop_begin(kernel.getBody()))
    varying.insert_range(block.getArguments());
  for (size_t known = -1;
       std::exchange(known, varying.size()) != varying.size();)
    kernel.getBody().walk<WalkOrder::PreOrder>(
        [&](Operation *op) { visit(op); });
}

bool WaveUniformity::areUniform(ValueRange values) const {
  return llvm::all_of(values, [&](Value value) { return isUniform(value); });
}

static Value getOperand(AffineExpr expression, AffineMap map,
                        ValueRange operands) {
  if (auto dimension = dyn_cast<AffineDimExpr>(expression))
    return operands[dimension.getPosition()];
  if (auto symbol = dyn_cast<AffineSymbolExpr>(expression))
    return operands[map.getNumDims() + symbol.getPosition()];
  return nullptr;
}

/// Whether it is the lane's number plus a uniform multiple of the wave's size.
bool WaveUniformity::countsLanes(Value value) const {
  if (auto apply = value.getDefiningOp<affine::AffineApplyOp>())
    return countsLanes(apply.getMap().getResult(0), apply.getMap(),
                       apply.getOperands());
  auto thread = value.getDefiningOp<gpu::ThreadIdOp>();
  return rowsFillWaves && thread && thread.getDimension() == gpu::Dimension::x;
}

bool WaveUniformity::countsLanes(AffineExpr expression, AffineMap map,
                                 ValueRange operands) const {
  if (Value operand = getOperand(expression, map, operands))
    return countsLanes(operand);
  if (expression.getKind() != AffineExprKind::Add)
    return false;
  auto holds = [&](AffineExpr counter, AffineExpr start) {
    return start.isMultipleOf(lanes) && isUniform(start, map, operands) &&
           countsLanes(counter, map, operands);
  };
  auto sum = cast<AffineBinaryOpExpr>(expression);
  return holds(sum.getLHS(), sum.getRHS()) || holds(sum.getRHS(), sum.getLHS());
}

bool WaveUniformity::isUniform(AffineExpr expression, AffineMap map,
                               ValueRange operands) const {
  if (Value operand = getOperand(expression, map, operands))
    return isUniform(operand);
  auto binary = dyn_cast<AffineBinaryOpExpr>(expression);
  if (!binary)
    return true;
  if (!isUniform(binary.getRHS(), map, operands))
    return false;
  return isUniform(binary.getLHS(), map, operands) ||
         (binary.getKind() == AffineExprKind::FloorDiv &&
          binary.getRHS().isMultipleOf(lanes) &&
          countsLanes(binary.getLHS(), map, operands));
}

bool WaveUniformity::hasUniformResults(Operation *op) const {
  if (auto thread = dyn_cast<gpu::ThreadIdOp>(op)) {
    std::optional<ArrayRef<int32_t>> size =
        gpu::GPUFuncOp(kernel).getKnownBlockSize();
    return (size && (*size)[unsigned(thread.getDimension())] == 1) ||
           (rowsFillWaves && thread.getDimension() != gpu::Dimension::x);
  }
  if (auto apply = dyn_cast<affine::AffineApplyOp>(op))
    return isUniform(apply.getMap().getResult(0), apply.getMap(),
                     apply.getOperands());
  if (isa<arith::DivUIOp, arith::DivSIOp, arith::FloorDivSIOp, arith::ShRUIOp>(
          op) &&
      countsLanes(op->getOperand(0)))
    if (std::optional<int64_t> by = getConstantIntValue(op->getOperand(1)))
      return isa<arith::ShRUIOp>(op) ? *by >= llvm::Log2_32(lanes)
                                     : *by % lanes == 0;
  if (isa<gpu::BlockIdOp, gpu::BlockDimOp, gpu::GridDimOp, gpu::SubgroupIdOp,
          gpu::NumSubgroupsOp, gpu::SubgroupSizeOp, gpu::DynamicSharedMemoryOp>(
          op))
    return true;
  // The lanes of a load read memory at one moment.
  return llvm::is_contained(
             {"affine", "arith", "index", "math", "memref", "ub", "vector"},
             op->getName().getDialectNamespace()) &&
         !isa<memref::AllocaOp, memref::AtomicRMWOp>(op) &&
         !op->getNumRegions() && areUniform(op->getOperands());
}

void WaveUniformity::visit(Operation *op) {
  if (auto loop = dyn_cast<scf::ForOp>(op)) {
    bool runsAlike = areUniform(op->getOperands().take_front(3));
    if (!runsAlike)
      varying.insert(loop.getInductionVar());
    for (auto [first, inside, next, last] :
         llvm::zip_equal(loop.getInitArgs(), loop.getRegionIterArgs(),
                         loop.getYieldedValues(), loop.getResults()))
      if (!runsAlike || !isUniform(first) || !isUniform(next))
        varying.insert_range(ArrayRef<Value>{inside, last});
  } else if (isa<scf::IfOp, vector::MaskOp>(op)) {
    for (OpResult result : op->getResults())
      for (Region &region : op->getRegions())
        if (!areUniform(op->getOperands()) ||
            !isUniform(region.front().getTerminator()->getOperand(
                result.getResultNumber())))
          varying.insert(result);
  } else if (!hasUniformResults(op)) {
    varying.insert_range(op->getResults());
    for (Region &region : op->getRegions())
      for (Block &block : region)
        varying.insert_range(block.getArguments());
  }
}

bool WaveUniformity::runsUniformly(Operation *op) const {
  if (!areUniform(op->getOperands()))
    return false;
  for (Operation *parent; (parent = op->getParentOp()) != kernel; op = parent)
    if (!isa<scf::ForOp, scf::IfOp>(parent) ||
        !areUniform(parent->getOperands().take_front(3)))
      return false;
  return op->getBlock()->isEntryBlock();
}
