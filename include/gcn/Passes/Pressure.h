//===- Pressure.h - Liveness and pressure of selected code ------*- C++ -*-===//

#ifndef GCN_PASSES_PRESSURE_H
#define GCN_PASSES_PRESSURE_H

#include "gcn/Dialect/Ops.h"
#include "gcn/Machine/Occupancy.h"

namespace gcn {

/// In 32-bit words.
struct Pressure {
  unsigned sgprs = 0, vgprs = 0, agprs = 0;
};

/// What the allocator sees: each 32-bit word is live only where something still
/// reads it, a copy within a bank is its source, and a vector value that only
/// the lanes of an `else` need is dead while the `then` runs.
///
/// It is an MLIR analysis on gcn.func. For allocated code, see
/// RegisterLiveness.
class PressureAnalysis {
public:
  explicit PressureAnalysis(mlir::Operation *func);
  PressureAnalysis(PressureAnalysis &&);
  ~PressureAnalysis();

  /// Empty, or why the function has no analysis. All figures are then 0.
  llvm::StringRef getProblem() const;

  /// Bit `i` says whether word `i` of `value` is live into the block.
  uint32_t getLiveInWords(mlir::Value value, mlir::Block *block) const;
  /// What is in use while the instruction runs; none for an op that needs no
  /// instruction.
  std::optional<Pressure> getPressureAt(mlir::Operation *op) const;
  Pressure getPeak() const;
  /// The best that any allocation of this order can reach without spills.
  Occupancy getOccupancy() const;

private:
  struct State;
  std::unique_ptr<State> state;
};

} // namespace gcn

#endif // GCN_PASSES_PRESSURE_H
