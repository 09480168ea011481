//===- Liveness.h - Which value is in which register ------------*- C++ -*-===//

#ifndef GCN_DIALECT_LIVENESS_H
#define GCN_DIALECT_LIVENESS_H

#include "gcn/Dialect/Ops.h"

namespace gcn {

/// The physical values that are live into each block. Computing it is the
/// allocation check: it proves that every use finds its value in its register.
///
/// It follows control flow, and does not see values that wait in inactive
/// lanes with no edge to show it.
class RegisterLiveness {
public:
  /// Reports the first value that is overwritten while it is needed.
  static mlir::FailureOr<RegisterLiveness> compute(FuncOp func);

  /// The registers that hold a needed value just before `op`.
  HalfSet getLiveBefore(mlir::Operation *op) const;

private:
  /// A half of a register and the value that it must hold.
  struct Need {
    unsigned half;
    mlir::Value value;
  };
  class Scan;

  explicit RegisterLiveness(FuncOp func);

  const Chip *chip;
  HalfSet reserved;
  llvm::DenseMap<mlir::Block *, llvm::SmallVector<Need, 0>> liveIns;
};

/// Whether a branch can skip all code that runs with fewer lanes. A value that
/// waits in inactive lanes is then live along that edge, and liveness is exact.
bool edgesShowInactiveLanes(FuncOp func);

} // namespace gcn

#endif // GCN_DIALECT_LIVENESS_H
