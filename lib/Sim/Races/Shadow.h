//===- Shadow.h - The past accesses of each byte ----------------*- C++ -*-===//
//
// Bytes with the same past share one History. An instruction is therefore
// checked once for each history that it meets, not once for each byte.
//
//===----------------------------------------------------------------------===//

#ifndef GCN_LIB_SIM_RACES_SHADOW_H
#define GCN_LIB_SIM_RACES_SHADOW_H

#include "Ordering.h"

#include "llvm/ADT/DenseMap.h"

namespace gcn::sim {

/// A write, and the read-modify-writes that have built on it, latest first.
/// Whoever reads the result learns from them all. Most are never read, so
/// their knowledge is joined only on demand.
class ReleaseSequence : public llvm::RefCountedBase<ReleaseSequence> {
public:
  using Ref = llvm::IntrusiveRefCntPtr<ReleaseSequence>;

  ReleaseSequence(AccessRef write, Ref earlier);
  ~ReleaseSequence();

  const Knowledge &getRelease();

private:
  AccessRef write;
  /// What `earlier` had to tell moves into `release` once that is asked for.
  Ref earlier;
  std::unique_ptr<Knowledge> release;
};

struct History {
  struct Entry {
    AccessRef access;
    /// A write of the value that memory holds now.
    bool isCurrent;
  };

  /// The accesses that a later one may race with, oldest first.
  llvm::SmallVector<Entry, 4> entries;
  /// The write before the current ones.
  AccessRef overwritten;
  /// Set if a read-modify-write made the current value.
  ReleaseSequence::Ref sequence;
};

class Shadow {
public:
  /// Fills in the history that follows from an old one.
  using Advance = llvm::function_ref<void(const History &, History &)>;

  Shadow() { clear(); }
  void clear();

  /// Ends an instruction. Until then, `update` reuses its results.
  void finishInstruction();
  /// Advances the history of some bytes, by a write that may leave their value
  /// as it is, or by a read.
  void update(uint64_t address, unsigned bytes, bool keepsValue,
              Advance advance);
  /// Calls `visit` with the history of each byte.
  void inspect(uint64_t address, unsigned bytes,
               llvm::function_ref<void(const History &)> visit);

private:
  /// Number 0 is the empty history.
  using Id = uint32_t;
  struct Record {
    History history;
    /// The bytes that have it, and one more while it is in `touched`.
    uint64_t uses = 0;
    /// Its successor in this instruction, by whether the value is kept, or 0.
    Id next[2] = {};
  };

  /// Small, so that scattered accesses to a large buffer cost little memory.
  static constexpr unsigned pageSize = 1024;

  Id *getCells(uint64_t address);
  Id findNext(Id old, bool keepsValue, Advance advance);

  llvm::DenseMap<uint64_t, std::unique_ptr<Id[]>> pages;
  uint64_t lastPageNumber;
  Id *lastPage;
  std::vector<std::unique_ptr<Record>> records;
  std::vector<Id> unused, touched;
};

} // namespace gcn::sim

#endif // GCN_LIB_SIM_RACES_SHADOW_H
