//===- CycleModel.h - A model of the time a launch takes --------*- C++ -*-===//
//
// docs/simulator-cycles.md describes the model and what it leaves out.
//
//===----------------------------------------------------------------------===//

#ifndef GCN_LIB_SIM_CYCLEMODEL_H
#define GCN_LIB_SIM_CYCLEMODEL_H

#include "CodeObject.h"
#include "Instruction.h"

#include "gcn/Sim/Simulator.h"

namespace llvm {
class MCSubtargetInfo;
} // namespace llvm

namespace gcn::sim {

Timing getTiming(const llvm::MCSubtargetInfo &subtarget,
                 const llvm::MCInst &instruction);

/// The time of one wave that has a SIMD to itself.
class WaveClock {
public:
  explicit WaveClock(unsigned numSlots) : readyCycles(numSlots) {}

  void reset();
  /// Issues `instruction` as soon as its operands and its units are free.
  void issue(const Instruction &instruction, Stats &stats);
  /// Issues nothing before `cycle`, and adds the delay to `stallCycles`.
  void stallUntil(uint64_t cycle, uint64_t &stallCycles);

  uint64_t getCycle() const { return cycle; }
  /// When the last instruction was issued, and when its result is there.
  uint64_t getIssueCycle() const { return issueCycle; }
  uint64_t getResultCycle() const { return resultCycle; }

private:
  uint64_t cycle = 0, issueCycle = 0, resultCycle = 0;
  std::vector<uint64_t> readyCycles;
  std::array<uint64_t, 16> unitFreeCycles = {};
};

/// The time of all workgroups on one compute unit.
class LaunchClock {
public:
  LaunchClock(const Kernel &kernel, unsigned wavesPerWorkgroup,
              uint64_t ldsBytes);

  void addWorkgroup(uint64_t cycles);
  void add(const LaunchClock &others);
  /// Fills in the occupancy and the total cycles.
  void finish(Stats &stats) const;

private:
  unsigned wavesPerWorkgroup, wavesPerSimd, residentWorkgroups;
  uint64_t totalCycles = 0, longestCycles = 0;
};

} // namespace gcn::sim

#endif // GCN_LIB_SIM_CYCLEMODEL_H
