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
  using Entries = llvm::SmallVector<Entry, 6>;
  struct Past : llvm::RefCountedBase<Past> {
    explicit Past(Entries &&entries) : entries(std::move(entries)) {}
    Entries entries;
  };

  /// The accesses that a later one may race with, oldest first.
  Entries entries;
  /// Those from before the first write of the current value.
  llvm::IntrusiveRefCntPtr<const Past> past;
  /// Set if a read-modify-write made the current value.
  ReleaseSequence::Ref sequence;
};

class Shadow {
public:
  Shadow() { clear(); }
  void clear();

  /// Advances the history of some bytes, by a write that may leave their value
  /// as it is, or by a read. `advance` changes a history that no others have.
  template <typename Advance>
  LLVM_ATTRIBUTE_ALWAYS_INLINE void update(uint64_t address, unsigned bytes,
                                           bool keepsValue, Advance advance) {
    while (bytes) {
      unsigned count = std::min<uint64_t>(bytes, pageSize - address % pageSize);
      llvm::MutableArrayRef<Id> cells = getCells(address, count);
      for (Id &cell : cells) {
        Id next = links[cell].next[keepsValue];
        if (!next) {
          next = startNext(cell, cells, keepsValue);
          advance(*histories[next]);
        }
        --links[cell].uses;
        ++links[next].uses;
        cell = next;
      }
      address += count;
      bytes -= count;
    }
  }
  /// Ends an instruction. Until then, `update` reuses its results.
  void finishInstruction();
  const History &getHistory(uint64_t address);

private:
  /// The number of a history. Number 0 is the empty one.
  using Id = uint32_t;
  struct Links {
    /// The cells that have the history, and one more while it is in `touched`.
    uint64_t uses = 0;
    /// Its successor in this instruction, by whether the value is kept, or 0.
    Id next[2] = {};
  };
  /// A cell stands for a dword, until a narrower access comes to its page.
  struct Page {
    std::unique_ptr<Id[]> cells;
    unsigned log2CellSize = 2;
  };

  /// Small, so that scattered accesses to a large buffer cost little memory.
  static constexpr unsigned pageSize = 1024;

  /// The bytes lie in one page.
  llvm::MutableArrayRef<Id> getCells(uint64_t address, unsigned bytes) {
    if (address / pageSize != pageNumber)
      openPage(address / pageSize);
    if ((address | bytes) & ((1u << page->log2CellSize) - 1))
      splitCells(llvm::countr_zero(address | bytes));
    return {&page->cells[address % pageSize >> page->log2CellSize],
            bytes >> page->log2CellSize};
  }
  void openPage(uint64_t number);
  void splitCells(unsigned log2CellSize);
  Id copy(Id old);
  /// Keeps a history until the instruction ends.
  void hold(Id id);
  Id startNext(Id old, llvm::ArrayRef<Id> cells, bool keepsValue);

  llvm::DenseMap<uint64_t, Page> pages;
  /// The page that was used last.
  uint64_t pageNumber;
  Page *page;
  std::vector<std::unique_ptr<History>> histories;
  std::vector<Links> links;
  std::vector<Id> unused, touched;
};

} // namespace gcn::sim

#endif // GCN_LIB_SIM_RACES_SHADOW_H
