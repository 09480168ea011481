//===- Barriers.h - The barriers of a workgroup -----------------*- C++ -*-===//

#ifndef GCN_LIB_SIM_BARRIERS_H
#define GCN_LIB_SIM_BARRIERS_H

#include <array>
#include <cstdint>

namespace gcn::sim {

struct Barrier {
  /// It completes once it has as many signals as members.
  unsigned members = 0, signals = 0;
};

/// Every running wave is a member of barrier 0, the workgroup's. The others are
/// gfx1250's named barriers.
using Barriers = std::array<Barrier, 17>;

/// What one wave knows of the barriers.
struct BarrierView {
  /// The named barrier that the wave has joined, or 0.
  unsigned joined = 0;
  /// For the workgroup's barrier and the joined one: whether it has
  /// completed, until a wait consumes that.
  bool completions[2] = {};
  /// Which of the two the wave waits for, while it is at a barrier.
  bool waitsForNamed = false;

  bool &getAwaited() { return completions[waitsForNamed]; }
};

} // namespace gcn::sim

#endif // GCN_LIB_SIM_BARRIERS_H
