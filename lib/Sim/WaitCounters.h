//===- WaitCounters.h - Memory operations in flight -------------*- C++ -*-===//
//
// The simulator performs a load at once, and treats its registers as unusable
// until a wait proves that the hardware would have written them.
//
//===----------------------------------------------------------------------===//

#ifndef GCN_LIB_SIM_WAITCOUNTERS_H
#define GCN_LIB_SIM_WAITCOUNTERS_H

#include "Chip.h"
#include "Instruction.h"

#include <array>
#include <optional>
#include <vector>

namespace gcn::sim {

/// The counters of gfx12. Earlier chips merge some of them. gfx1250's copies
/// to and from LDS share ASYNCcnt, but each kind keeps only its own order.
enum class Counter : uint8_t {
  Load,
  Store,
  Lds,
  Scalar,
  AsyncLoad,
  AsyncStore
};
inline constexpr unsigned numCounters = 6;

/// Counters that the chip has as one share a queue.
unsigned getQueueIndex(const Chip &chip, Counter counter);

class WaitCounters {
public:
  WaitCounters(const Chip &chip, unsigned numSlots)
      : chip(chip), loadsInFlight(numSlots) {}

  void reset();

  /// Starts an operation that fills `result`, which may be empty. `number`
  /// is its place among the instructions that the wave has executed.
  void issue(Counter counter, RegisterRange result, uint64_t number);

  /// Ends the operations that must be done once `counter` is at most `limit`.
  void wait(Counter counter, unsigned limit);

  /// For each counter, the number up to which all its operations are done.
  const std::array<uint64_t, numCounters> &getCompleted() const {
    return completed;
  }

  bool hasLoadsInFlight() const { return numLoads != 0; }
  /// The first slot of `range` that a load has yet to write.
  std::optional<unsigned> findPending(RegisterRange range) const;
  /// Whether every load to `range` arrives before a new one on `counter`.
  bool arriveBefore(RegisterRange range, Counter counter) const;
  /// The name of the counter that covers the load to `slot`.
  llvm::StringRef getCounterName(unsigned slot) const;
  llvm::StringRef getCounterName(Counter counter) const;

private:
  struct Operation {
    RegisterRange result;
    Counter counter;
    uint64_t number;

    /// Scalar loads return in any order; the others in the order of issue.
    bool isInOrder() const { return counter != Counter::Scalar; }
  };

  unsigned getQueueIndex(Counter counter) const {
    return sim::getQueueIndex(chip, counter);
  }
  void count(RegisterRange range, int change);

  const Chip &chip;
  std::array<std::vector<Operation>, numCounters> queues;
  std::array<uint64_t, numCounters> completed = {};
  uint64_t latestScalar = 0;
  /// For each half of each register.
  std::vector<std::array<uint16_t, 2>> loadsInFlight;
  unsigned numLoads = 0;
};

} // namespace gcn::sim

#endif // GCN_LIB_SIM_WAITCOUNTERS_H
