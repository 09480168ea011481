//===- Clock.h - A vector clock over the waves of a launch ------*- C++ -*-===//
//
// A launch may have millions of waves, and each store keeps the clock of its
// wave. So a clock is an immutable Patricia tree, which shares its nodes with
// the clocks that it was joined from.
//
//===----------------------------------------------------------------------===//

#ifndef GCN_LIB_SIM_RACES_CLOCK_H
#define GCN_LIB_SIM_RACES_CLOCK_H

#include "../WaitCounters.h"

#include "llvm/ADT/IntrusiveRefCntPtr.h"

namespace gcn::sim {

/// How far a wave has come. Its instructions are numbered from 1 as they run.
struct WaveProgress {
  uint64_t issued = 0;
  /// For each counter, the instruction up to which all are complete.
  std::array<uint64_t, numCounters> completed = {};
  /// A write that has been read by another wave, and so is complete too.
  uint64_t observed = 0;

  uint64_t &operator[](Counter counter) { return completed[unsigned(counter)]; }
  bool hasCompleted(Counter counter, uint64_t number) const {
    return completed[unsigned(counter)] >= number || observed == number;
  }
};

class Clock {
public:
  Clock() = default;
  Clock(uint64_t wave, const WaveProgress &progress);

  /// Null if the clock knows nothing of the wave.
  const WaveProgress *find(uint64_t wave) const;
  void join(const Clock &other) { root = merge(root, other.root); }

private:
  struct Node;
  using Tree = llvm::IntrusiveRefCntPtr<const Node>;

  /// The waves below a node agree with `prefix` above `bit`, and that bit
  /// chooses the child. A leaf has no bit, and its prefix is its wave.
  struct Node : llvm::RefCountedBase<Node> {
    Node(uint64_t wave, const WaveProgress &progress)
        : prefix(wave), progress(progress) {}
    Node(uint64_t prefix, uint64_t bit, Tree low, Tree high)
        : prefix(prefix), bit(bit), children{std::move(low), std::move(high)} {}

    uint64_t prefix, bit = 0;
    Tree children[2];
    WaveProgress progress;
  };

  static Tree merge(const Tree &a, const Tree &b);
  static Tree mergeLeaves(const Tree &a, const Tree &b);

  Tree root;
};

} // namespace gcn::sim

#endif // GCN_LIB_SIM_RACES_CLOCK_H
