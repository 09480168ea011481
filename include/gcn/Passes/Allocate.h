//===- Allocate.h - The scheduler and register allocator --------*- C++ -*-===//
//
// docs/allocator.md describes the method and the controls.
//
//===----------------------------------------------------------------------===//

#ifndef GCN_PASSES_ALLOCATE_H
#define GCN_PASSES_ALLOCATE_H

#include "gcn/Dialect/Ops.h"

#include <memory>
#include <string>
#include <vector>

namespace mlir {
class Pass;
} // namespace mlir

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
  /// Null for the allocator's own choices. See Strategy.h.
  std::shared_ptr<const alloc::Strategy> strategy;

  bool hasDemands() const {
    return maxSGPRs || maxVGPRs || waves || forbidsSpills || keepsOrder ||
           strategy;
  }
};

/// One value that did not stay in its register.
struct Spill {
  /// Where the value is defined.
  mlir::Location location;
  /// "lanes", "agprs" or "scratch".
  llvm::StringRef home;
  unsigned bytes = 0, stores = 0, reloads = 0;
};

struct AllocationLog {
  /// What the allocator cannot handle; null if it took the function.
  mlir::Operation *obstacle = nullptr;
  std::string reason;
  std::vector<Spill> spills;
};

/// Schedules selected code and takes it to stage `allocated_early`. A failure
/// leaves the function as it was. It is either reported as an error, or named
/// as the log's obstacle for the caller to report.
mlir::LogicalResult allocateRegisters(FuncOp func, AllocationOptions options,
                                      AllocationLog &log);

/// Only reorders the instructions within each block.
mlir::LogicalResult scheduleInstructions(FuncOp func, AllocationOptions options,
                                         AllocationLog &log);

/// Whether the function or one of its ops has an attribute named above.
bool hasAllocationDemands(FuncOp func);

/// The passes `gcn-schedule`, `gcn-allocate` and `gcn-print-pressure`.
std::unique_ptr<mlir::Pass> createSchedulePass(AllocationOptions options = {});
std::unique_ptr<mlir::Pass> createAllocatePass(AllocationOptions options = {});
void registerAllocationPasses();

} // namespace gcn

#endif // GCN_PASSES_ALLOCATE_H
