//===- Budget.h - The registers that a kernel may use -----------*- C++ -*-===//

#ifndef GCN_PASSES_ALLOCATE_BUDGET_H
#define GCN_PASSES_ALLOCATE_BUDGET_H

#include "Steps.h"

namespace gcn::alloc {

/// In words.
struct Budget {
  Budget(FuncOp func, const AllocationOptions &options);

  /// The vector registers that keep the occupancy of `needed`.
  unsigned getVectorGoal(unsigned needed) const;
  Pool getPool(const Program &program, File file, unsigned limit,
               unsigned goal) const;

  const Chip &chip;
  HalfSet reserved;
  std::array<unsigned, 3> limits;
  /// For VGPRs and AGPRs together.
  unsigned vectorLimit;
  /// More than these gain nothing.
  unsigned waves;
};

/// Lets the function's attributes override the options.
mlir::LogicalResult readDemands(FuncOp func, AllocationOptions &options);

} // namespace gcn::alloc

#endif // GCN_PASSES_ALLOCATE_BUDGET_H
