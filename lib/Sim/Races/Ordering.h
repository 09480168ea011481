//===- Ordering.h - Happens-before, from machine code -----------*- C++ -*-===//
//
// Machine code has no fences, only their parts: waits, write-backs and
// invalidations. Each part adds a fact to what a wave knows, and barriers and
// flags hand those facts to other waves. An access is ordered before a later
// one if the later one's wave knows every fact that the hardware needs.
//
//===----------------------------------------------------------------------===//

#ifndef GCN_LIB_SIM_RACES_ORDERING_H
#define GCN_LIB_SIM_RACES_ORDERING_H

#include "../Barriers.h"
#include "Caches.h"
#include "Clock.h"

namespace gcn::sim {

struct Facts {
  void join(const Facts &other) {
    progress.join(other.progress);
    writtenBack.join(other.writtenBack);
  }

  Clock progress;
  /// The progress as of write-backs that have since completed.
  Clock writtenBack;
};

struct Knowledge {
  void join(const Knowledge &other);

  Facts facts;
  /// The facts as of each cache's latest invalidation. They hold only in the
  /// workgroup that starts with `firstWave`.
  std::array<Facts, numCaches> invalidated;
  uint64_t firstWave = 0;
};

/// Never changed in place, since waves and their writes share it.
struct SharedKnowledge : llvm::RefCountedBase<SharedKnowledge>, Knowledge {
  explicit SharedKnowledge(Knowledge knowledge)
      : Knowledge(std::move(knowledge)) {}
};
using KnowledgeRef = llvm::IntrusiveRefCntPtr<const SharedKnowledge>;

/// What one execution of an instruction did to LDS, or to global memory.
struct Access : llvm::RefCountedBase<Access>, MemoryOperation {
  /// What a wave learns by reading this write.
  Knowledge getRelease() const;

  uint64_t wave, address;
  /// Its place among the instructions that the wave has executed.
  uint64_t number;
  /// For a write: what the wave knew, and how far it had come.
  KnowledgeRef knowledge;
  WaveProgress progress;
};
using AccessRef = llvm::IntrusiveRefCntPtr<const Access>;

/// Ordered, or the first thing that is missing.
enum class Order : uint8_t {
  Ordered,
  Unsynchronized,
  InFlight,
  NotWrittenBack,
  StaleVectorCache,
  StaleScalarCache
};

class Ordering {
public:
  explicit Ordering(const Kernel &kernel) : layout(kernel) {}

  void startWorkgroup(uint64_t first, unsigned numWaves);
  /// Workgroups run in turn, so these are the waves that have ended.
  bool isOfOtherWorkgroup(const Access &access) const {
    return access.wave < firstWave;
  }

  void signalBarrier(const Wave &wave, unsigned number);
  /// Hands what the signals have brought to the waves that may now pass.
  void completeBarrier(llvm::ArrayRef<const Wave *> released, unsigned number);
  void passBarrier(const Wave &wave);
  /// `counter` covers the instruction, on a chip where it needs a wait.
  void invalidate(const Wave &wave, Cache cache, Counter counter);
  /// These two count once a wait has covered the wave's current instruction.
  void writeBack(const Wave &wave);
  void acquire(const Wave &wave, Counter counter, Knowledge released);
  void noteWait(const Wave &wave);
  /// The address of a write-back that has work to do, and awaits its wait.
  std::optional<uint64_t> findPendingWriteBack(const Wave &wave);

  /// Describes the wave's current instruction.
  AccessRef startAccess(const Wave &wave, const MemoryOperation &operation);
  /// `later` is the current instruction of `wave`.
  Order getOrder(const Access &earlier, const Access &later,
                 const Wave &wave) const;

  const CacheLayout layout;

private:
  struct Pending {
    Counter counter;
    uint64_t number;
    Knowledge knowledge;
    /// The address of the instruction, if it writes a store back.
    std::optional<uint64_t> writeBack;
  };
  /// What a barrier hands to a wave, and knowledge that is part of that.
  struct Handover {
    KnowledgeRef all, part;
  };
  struct WaveState {
    KnowledgeRef knowledge;
    /// Knowledge that the workgroup's barrier has already.
    KnowledgeRef signalled;
    /// Stands in for the knowledge of a cache that other waves do not share.
    std::array<Facts, numCaches> invalidated;
    std::vector<Pending> pending;
    /// From the workgroup's barrier, and from the named one.
    Handover awaiting[2];
    /// The wave's first store that needs a write-back, or 0.
    uint64_t firstCachedStore = 0;
  };

  WaveState &getState(const Wave &wave);
  void learn(const Wave &wave, const Knowledge &news);
  bool isPrivate(Cache cache) const;
  Order getOrder(const Access &earlier, const Access &later,
                 const Facts &facts) const;
  Order getOrderInWave(const Access &earlier, const Access &later,
                       const Wave &wave) const;

  uint64_t firstWave = 0;
  std::vector<WaveState> waves;
  std::array<Knowledge, std::tuple_size_v<Barriers>> barriers;
};

} // namespace gcn::sim

#endif // GCN_LIB_SIM_RACES_ORDERING_H
