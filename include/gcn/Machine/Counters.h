//===- Counters.h - What a wave counts while it is in flight ----*- C++ -*-===//

#ifndef GCN_MACHINE_COUNTERS_H
#define GCN_MACHINE_COUNTERS_H

#include "gcn/Machine/Chip.h"

namespace gcn {

/// The counters that order memory, as bits. Before gfx10 stores count as loads,
/// and before gfx12 samples and ray queries do. Before gfx12 scalar loads share
/// the counter of LDS.
namespace counter {
enum : unsigned {
  Load = 1 << 0,
  Store = 1 << 1,
  LDS = 1 << 2,
  Sample = 1 << 3,
  BVH = 1 << 4,
  Scalar = 1 << 5,
  All = (1 << 6) - 1,
};
} // namespace counter

/// The counters that an instruction may raise.
unsigned getRaisedCounters(const Chip &chip, unsigned opcode);

/// Whether the opcode moves data between memory and LDS, and counts as a load.
bool isLoadIntoLDS(const Chip &chip, unsigned opcode);

/// A wait instruction, with its immediate.
struct Wait {
  /// The wait for one counter to reach zero.
  static Wait untilZero(const Chip &chip, unsigned counter);
  /// The wait that leaves at most `limit` in flight.
  static Wait until(const Chip &chip, unsigned counter, unsigned limit);
  /// How many it leaves in flight, if it waits for that counter at all.
  std::optional<unsigned> getLimit(const Chip &chip, unsigned counter) const;
  /// Makes an `s_waitcnt` leave `count` fewer LDS instructions in flight.
  void lowerLDSLimit(const Chip &chip, unsigned count);

  unsigned opcode;
  int64_t immediate;
};

} // namespace gcn

#endif // GCN_MACHINE_COUNTERS_H
