//===- Matrix.h - MFMA, WMMA and their sparse forms -------------*- C++ -*-===//
//
// D = A B + C, where the lanes of a wave hold the matrices between them. In
// every layout, the rows of A, or the columns of B, C and D, lie in consecutive
// lanes, so the simulator moves one such run at a time.
//
//===----------------------------------------------------------------------===//

#ifndef GCN_LIB_SIM_MATRIX_H
#define GCN_LIB_SIM_MATRIX_H

#include "Wave.h"

namespace gcn::sim {

struct Matrix {
  Operand operand;
  Type type;
  /// The bits from one element to the next, and where the first starts.
  unsigned stride = 0, shift = 0;
  /// Of the even and of the odd elements of a lane.
  std::array<bool, 2> negated = {};
  bool absolute = false;
  /// xf32 keeps ten bits of an f32's fraction.
  uint64_t keptBits = ~uint64_t(0);

  unsigned getItemsPerLane() const { return 32 * operand.dwords / stride; }
};

/// The factors by which blocks of a row of A or a column of B are multiplied.
struct MatrixScale {
  Operand operand;
  /// E8M0 unless this is FP8.
  Type type = {Type::Unsigned, 8};
  /// The values of k that share a factor.
  unsigned blockSize = 32;
  unsigned firstLane = 0, firstByte = 0;
};

struct MatrixProduct {
  enum class Layout : uint8_t { Mfma, ReplicatedWmma, Wmma };

  void operator()(Wave &wave) const;

  Layout layout;
  /// D is `blocks` matrices of `rows` by `columns`; k runs to `depth`.
  unsigned rows, columns, depth, blocks = 1;
  Matrix a, b, c, d;
  MatrixScale scaleOfA, scaleOfB;
  /// For a sparse A, which holds two of every four elements: where each is.
  Matrix positions;
  /// MFMA's cbsz, abid and blgp.
  unsigned broadcastBits = 0, broadcastBlock = 0, lanePattern = 0;
  bool clamp = false;
};

} // namespace gcn::sim

#endif // GCN_LIB_SIM_MATRIX_H
