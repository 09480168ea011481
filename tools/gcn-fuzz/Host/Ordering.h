//===- Ordering.h - What happens before what --------------------*- C++ -*-===//
//
// The happens-before relation of LLVM's memory model, by vector clocks. Each
// thread stands alone: that the lanes of a wave go in step orders nothing.
//
//===----------------------------------------------------------------------===//

#ifndef GCN_FUZZ_HOST_ORDERING_H
#define GCN_FUZZ_HOST_ORDERING_H

#include "llvm/Support/AtomicOrdering.h"

#include <cstdint>
#include <map>
#include <vector>

namespace gcn::fuzz {

/// A thread, counted through the grid, between two of its releases.
struct Moment {
  uint16_t thread, time;
};

class Ordering {
public:
  struct Strength {
    llvm::AtomicOrdering order;
    /// Whether the scope takes in other workgroups.
    bool isWide;
  };

  explicit Ordering(unsigned numThreads) : threads(numThreads) {}

  Moment getNow(unsigned thread) const {
    return {uint16_t(thread), threads[thread].time};
  }
  /// Whether the moment happens before what the thread does next.
  bool precedes(Moment moment, unsigned thread) const {
    const Clock &seen = threads[thread].seen;
    return moment.thread == thread ||
           (!seen.empty() && seen[moment.thread] >= moment.time);
  }

  void fence(unsigned thread, Strength strength);
  /// The two halves of an atomic access.
  void read(unsigned thread, uint64_t address, Strength strength);
  void write(unsigned thread, uint64_t address, Strength strength);
  /// Forgets the releases that reach only the workgroup that has ended.
  void endWorkgroup();

private:
  /// The latest known time of each thread. Empty if none is known.
  using Clock = std::vector<uint16_t>;
  /// What a release tells its own workgroup, and what it tells all.
  struct Message {
    void add(const Message &other, bool isWide);

    Clock narrow, wide;
  };
  struct Thread {
    uint16_t time = 1;
    Clock seen;
    /// A relaxed write passes on the first, and a fence acquires the second.
    Message released, received;
  };

  void acquire(unsigned thread, const Message &message, bool isWide);
  void release(unsigned thread, Message &message, bool isWide);

  std::vector<Thread> threads;
  /// By address. A flag is stored once or else only updated, so that no
  /// release sequence ends.
  std::map<uint64_t, Message> messages;
};

} // namespace gcn::fuzz

#endif // GCN_FUZZ_HOST_ORDERING_H
