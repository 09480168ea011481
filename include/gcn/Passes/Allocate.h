//===- Allocate.h - The scheduler and register allocator --------*- C++ -*-===//
//
// docs/allocator.md describes the method and the controls.
//
//===----------------------------------------------------------------------===//

#ifndef GCN_PASSES_ALLOCATE_H
#define GCN_PASSES_ALLOCATE_H

#include "gcn/Passes/Log.h"

namespace gcn {
namespace alloc {
class Strategy;
} // namespace alloc

/// On an instruction, the register for its first result, such as "v[8:11]".
inline constexpr llvm::StringLiteral pinAttrName = "gcn.pin";
/// On any op of a block, keeps the block in the order written.
inline constexpr llvm::StringLiteral keepOrderAttrName = "gcn.keep_order";

/// On a function, keeps LLVM's late scheduler away from it.
inline constexpr llvm::StringLiteral scheduledAttrName = "gcn.scheduled";

/// A function overrides each of these with an attribute: `gcn.max_sgprs`,
/// `gcn.max_vgprs`, `gcn.waves`, `gcn.no_spill` and `gcn.keep_order`.
struct AllocationOptions {
  /// 0 for no demand. `maxVGPRs` counts the AGPRs too where they share a file.
  unsigned maxSGPRs = 0, maxVGPRs = 0, waves = 0;
  /// Whether a spill is an error.
  bool forbidsSpills = false;
  bool keepsOrder = false;
  /// Whether to compare the code before and after allocation.
  bool verifies = false;
  /// Whether to print the working form after each step.
  bool printsSteps = false;
  /// Null for the allocator's own choices. See Strategy.h.
  std::shared_ptr<const alloc::Strategy> strategy;

  bool hasDemands() const {
    return maxSGPRs || maxVGPRs || waves || forbidsSpills || keepsOrder ||
           strategy;
  }
};

/// Schedules selected code and takes it to stage `allocated_early`. A failure
/// leaves the function as it was. It is either reported as an error, or left
/// in the log as a refusal.
mlir::LogicalResult allocateRegisters(FuncOp func, AllocationOptions options,
                                      FunctionLog &log);

/// Only reorders the instructions within each block.
mlir::LogicalResult scheduleInstructions(FuncOp func, AllocationOptions options,
                                         FunctionLog &log);

/// Whether the function or one of its ops has an attribute named above.
bool hasAllocationDemands(FuncOp func);

} // namespace gcn

#endif // GCN_PASSES_ALLOCATE_H
