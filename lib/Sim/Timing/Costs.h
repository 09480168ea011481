//===- Costs.h - The clocks that one instruction takes ----------*- C++ -*-===//
//
// docs/simulator-cycles.md gives the source of each number.
//
//===----------------------------------------------------------------------===//

#ifndef GCN_LIB_SIM_TIMING_COSTS_H
#define GCN_LIB_SIM_TIMING_COSTS_H

#include "../Addressing.h"

namespace llvm {
class MCSubtargetInfo;
} // namespace llvm

namespace gcn::sim {

/// Completes the Timing of an instruction that has been built.
void describeTiming(Builder &builder, const llvm::MCSubtargetInfo &subtarget);

/// Adds the clocks for which LDS or the vector cache serves `bytes` bytes at
/// `offset` from the location of each of `lanes`.
void addAccessCost(Step &step, const Chip &chip,
                   llvm::ArrayRef<Location> locations, uint64_t lanes,
                   unsigned offset, unsigned bytes, bool isLoad);

} // namespace gcn::sim

#endif // GCN_LIB_SIM_TIMING_COSTS_H
