//===- Replay.h - The waves of one compute unit, clock by clock -*- C++ -*-===//
//
// The simulator runs waves in any order that gives the right values, and notes
// the steps of each. Their time is worked out afterwards, from those traces.
//
//===----------------------------------------------------------------------===//

#ifndef GCN_LIB_SIM_TIMING_REPLAY_H
#define GCN_LIB_SIM_TIMING_REPLAY_H

#include "../Chip.h"
#include "../Instruction.h"

namespace gcn::sim {

/// One execution of an instruction, as far as its time depends on data.
struct Step {
  /// Instruction::number.
  uint32_t instruction : 24;
  /// A bit for each queue of WaitCounters that it joins.
  uint32_t queues : 6;
  uint32_t jumps : 1, synchronizes : 1;
  /// The clocks of LDS or the vector cache, and those lost to bank conflicts.
  uint32_t service : 16, conflicts : 15, reachesLds : 1;
};

using Trace = std::vector<Step>;

struct Replay {
  /// Until the last wave has ended.
  uint64_t cycles = 0;
  /// Of one of the copies, by Instruction::number.
  std::vector<InstructionProfile> profile;
  std::vector<Issued> timeline;
};

/// Runs `copies` workgroups at once, each with a wave for each of `traces`.
/// Records the timeline of wave `watched`, if there is such a one.
Replay replay(const Chip &chip,
              llvm::ArrayRef<const Instruction *> instructions,
              llvm::ArrayRef<Trace> traces, unsigned copies, uint64_t watched);

} // namespace gcn::sim

#endif // GCN_LIB_SIM_TIMING_REPLAY_H
