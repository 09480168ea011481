//===- Timing.h - How long instructions take --------------------*- C++ -*-===//

#ifndef GCN_MACHINE_TIMING_H
#define GCN_MACHINE_TIMING_H

#include "gcn/Machine/Chip.h"

namespace gcn {

/// From LLVM's scheduling tables, in cycles.
struct Timing {
  static constexpr unsigned numUnits = 16;

  unsigned latency = 1;
  /// The unit that the instruction occupies longest, and for how long.
  unsigned unit = 0, busy = 1;
};

Timing getTiming(const Chip &chip, unsigned opcode);

/// How many cycles after `producer` an instruction can read its result with no
/// `s_nop` between, where the hardware has no interlock. 0 if it has one.
unsigned getHazardDistance(const Chip &chip, unsigned producer,
                           unsigned consumer, bool isScalar);

/// What runs again after a page fault, and so needs its inputs kept: a whole
/// clause of loads, or any access until its counter has been waited for.
enum class Replay { Never, OfClause, UntilWait };

Replay getReplay(const Chip &chip);

} // namespace gcn

#endif // GCN_MACHINE_TIMING_H
