//===- WaveUniformity.h - What all lanes of a wave agree on -----*- C++ -*-===//

#ifndef GCN_LIB_FRONTEND_MLIR_WAVEUNIFORMITY_H
#define GCN_LIB_FRONTEND_MLIR_WAVEUNIFORMITY_H

#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace gcn::frontend {

/// For the structured code of a kernel whose waves are all whole. A value is
/// uniform if each lane that computes it gets the same.
class WaveUniformity {
public:
  /// `rowsFillWaves`: the block's size along x is a multiple of `lanes`.
  WaveUniformity(mlir::gpu::GPUFuncOp kernel, unsigned lanes,
                 bool rowsFillWaves);

  bool isUniform(mlir::Value value) const { return !varying.contains(value); }
  /// Whether all lanes run `op` together, on the same operands.
  bool runsUniformly(mlir::Operation *op) const;

private:
  bool areUniform(mlir::ValueRange values) const;
  bool isUniform(mlir::AffineExpr expression, mlir::AffineMap map,
                 mlir::ValueRange operands) const;
  bool countsLanes(mlir::Value value) const;
  bool countsLanes(mlir::AffineExpr expression, mlir::AffineMap map,
                   mlir::ValueRange operands) const;
  bool hasUniformResults(mlir::Operation *op) const;
  void visit(mlir::Operation *op);

  mlir::gpu::GPUFuncOp kernel;
  unsigned lanes;
  bool rowsFillWaves;
  llvm::DenseSet<mlir::Value> varying;
};

} // namespace gcn::frontend

#endif // GCN_LIB_FRONTEND_MLIR_WAVEUNIFORMITY_H
