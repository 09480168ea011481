//===- RaceDetector.h - Find accesses that nothing orders -------*- C++ -*-===//
//
// docs/simulator-races.md has the rules.
//
//===----------------------------------------------------------------------===//

#ifndef GCN_LIB_SIM_RACES_RACEDETECTOR_H
#define GCN_LIB_SIM_RACES_RACEDETECTOR_H

#include "../Addressing.h"
#include "Idioms.h"
#include "Shadow.h"

#include "llvm/ADT/DenseSet.h"

namespace gcn::sim {

class RaceDetector {
public:
  RaceDetector(Decoder &decoder, bool isEnabled)
      : idioms(decoder), isEnabled(isEnabled) {}

  void startWorkgroup() { lds.clear(); }

  Idioms idioms;

private:
  friend class AccessChecker;

  const bool isEnabled;
  Shadow global, lds;
  /// The addresses of the pairs of instructions found so far.
  llvm::DenseSet<std::pair<uint64_t, uint64_t>> reported;
};

/// Checks and records what the current instruction of a wave does.
class AccessChecker {
public:
  AccessChecker(Wave &wave, const MemoryOperation &inGlobal,
                const MemoryOperation &inLds = {});
  ~AccessChecker();

  /// `keepsValue` says of a write that memory already holds what it writes.
  LLVM_ATTRIBUTE_ALWAYS_INLINE void touch(const Location &location,
                                          unsigned bytes,
                                          std::optional<unsigned> lane,
                                          bool keepsValue = false) {
    // The host takes part in its calls, and that is not followed.
    if (!detector.isEnabled || location.space == Space::Scratch ||
        location.address - hostCallBase < hostCallBytes)
      return;
    Side &side = getSide(location);
    side.shadow.update(location.address, bytes, keepsValue,
                       [&](History &history) {
                         address = location.address;
                         this->lane = lane;
                         advance(side, history, keepsValue);
                       });
  }
  /// For a byte that an atomic reads and leaves alone: no access races with it.
  void peek(Location location);

private:
  /// The instruction's part in one address space.
  struct Side {
    MemoryOperation operation;
    Shadow &shadow;
    AccessRef access = nullptr;
    std::optional<Knowledge> acquired;
  };

  Side &getSide(const Location &location) {
    return location.space == Space::Lds ? lds : global;
  }
  void advance(Side &side, History &history, bool keepsValue);
  void checkRelease(const Access &access);
  void read(Side &side, History &history);
  void write(Side &side, History &history);
  void update(Side &side, History &history);
  bool checkWrite(const Access &write, const Access &earlier);
  void writeSameValue(Side &side, History &history);
  bool followsCurrentWrite(const Access &access, const History &history) const;
  bool checkRead(const Access &read, const History &history);
  void acquire(Side &side, const History &history);
  void append(History &history, const AccessRef &access, bool isCurrent);
  Order getOrder(const Access &earlier, const Access &later) const {
    return ordering.getOrder(earlier, later, wave);
  }
  bool isOnPurpose(const Access &earlier, const Access &later, Order order);
  void report(const Access &earlier, const Access &later, Order order);

  Wave &wave;
  RaceDetector &detector;
  Ordering &ordering;
  Side global, lds;
  /// Where the bytes that are being checked start, and whose they are.
  uint64_t address = 0;
  std::optional<unsigned> lane;
  /// A read-modify-write made their value.
  bool holdsAtomic = false;
};

} // namespace gcn::sim

#endif // GCN_LIB_SIM_RACES_RACEDETECTOR_H
