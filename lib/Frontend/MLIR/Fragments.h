//===- Fragments.h - Matrices that the lanes of a wave share ----*- C++ -*-===//
//
// A matrix is cut into tiles of 16 lines by a depth of 16. Lane L holds a run
// of line L % 16 in each tile, and the groups of 16 lanes hold the runs one
// after the other. Its *fragment* is all its runs: those of the first 16 lines,
// then of the next. That is the layout of most matrix instructions, and the
// same for all types, so elementwise ops work on fragments as they are.
//
//===----------------------------------------------------------------------===//

#ifndef GCN_LIB_FRONTEND_MLIR_FRAGMENTS_H
#define GCN_LIB_FRONTEND_MLIR_FRAGMENTS_H

#include "LaneBuilder.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace gcn::frontend {

/// Which axes of a vector a fragment takes for its lines and its depth. Every
/// other axis has one element.
struct Axes {
  unsigned line, depth;
};

/// The extents of C[m, n] += A[m, k] * B[k, n]. The lines of A are its rows,
/// and those of B and C their columns.
struct ProductShape {
  int64_t m, n, k;
};

struct Factor {
  mlir::Value fragment;
  bool isUnsigned = false;
};

/// All lanes of the wave must be active.
class FragmentBuilder : public LaneBuilder {
public:
  static constexpr int64_t tileSize = 16;

  using LaneBuilder::LaneBuilder;

  /// A lane's share of `whole`, which is padded to whole tiles.
  mlir::VectorType getFragmentType(mlir::VectorType whole, Axes axes) const;
  /// Which elements of a fragment are no padding.
  Value getInsideMask(mlir::VectorType whole, Axes axes);

  /// The lane's share of a transfer without a mask.
  Value read(mlir::vector::TransferReadOp transfer, Axes axes);
  /// Ordered with the wave's other accesses, as if each lane wrote it all.
  void write(mlir::vector::TransferWriteOp transfer, Value fragment, Axes axes);

  /// Between a fragment and a vector that every lane holds.
  Value pickShare(Value whole, Axes axes);
  Value joinShares(Value fragment, mlir::VectorType whole, Axes axes);

  /// Whether the chip multiplies such elements with one instruction.
  bool hasInstruction(mlir::Type factor, bool isUnsigned,
                      mlir::Type sum) const {
    return getInstructionDepth(factor, isUnsigned, sum, tileSize);
  }
  /// C + A * B. The padding of the factors must be zero.
  Value multiply(Factor a, Factor b, Value c, ProductShape shape);

private:
  int64_t getGroupCount() const { return lanes / tileSize; }
  int64_t getRunLength() const { return tileSize / getGroupCount(); }
  /// Calls `visit` with the line and the first depth of the lane's run in each
  /// tile, and joins what it returns.
  Value mapRuns(mlir::VectorType whole, Axes axes,
                llvm::function_ref<Value(Value, Value)> visit);
  Value countInside(mlir::VectorType whole, Axes axes, Value line, Value depth);
  Value getRunMask(mlir::VectorTransferOpInterface transfer, Axes axes,
                   Value line, Value depth);
  llvm::SmallVector<Value> getIndices(mlir::VectorTransferOpInterface transfer,
                                      Axes axes, Value line, Value depth);
  mlir::VectorType getRunType(mlir::VectorType whole, Axes axes) const;
  Value slice(Value vector, int64_t first, int64_t count);
  Value concatenate(llvm::ArrayRef<Value> parts);
  Value convert(Value vector, mlir::Type element, bool isUnsigned = false);

  int64_t getInstructionDepth(mlir::Type factor, bool isUnsigned,
                              mlir::Type sum, int64_t depth) const;
  Value getLineOfRow(mlir::Type sum);
  Value getOperands(Value lines, Value source);
  Value multiplyInSoftware(Value a, Value b, Value c);
};

} // namespace gcn::frontend

#endif // GCN_LIB_FRONTEND_MLIR_FRAGMENTS_H
