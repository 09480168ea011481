//===- Footprint.h - The bytes that a thread has used -----------*- C++ -*-===//
//
// Workgroups may run on several threads as long as none sees what another
// wrote. Footprints show afterwards whether that was so, and a snapshot undoes
// the run if it was not.
//
//===----------------------------------------------------------------------===//

#ifndef GCN_LIB_SIM_FOOTPRINT_H
#define GCN_LIB_SIM_FOOTPRINT_H

#include "llvm/ADT/DenseMap.h"

#include <memory>
#include <mutex>
#include <vector>

namespace gcn::sim {

class GlobalMemory;

/// What memory held before any thread wrote to it.
class Snapshot {
public:
  static constexpr unsigned pageSize = 4096;

  explicit Snapshot(const GlobalMemory &memory) : memory(memory) {}

  /// False if two regions are the same memory, which footprints would not show.
  static bool canCover(const GlobalMemory &memory);

  void savePage(unsigned region, uint64_t page);
  void restore() const;

private:
  const GlobalMemory &memory;
  std::mutex mutex;
  llvm::DenseMap<std::pair<unsigned, uint64_t>, std::vector<uint8_t>> pages;
};

class Footprint {
public:
  explicit Footprint(Snapshot &snapshot) : snapshot(snapshot) {}

  /// Must precede the access.
  LLVM_ATTRIBUTE_ALWAYS_INLINE void add(unsigned region, uint64_t offset,
                                        unsigned bytes, bool writes) {
    for (uint64_t end = offset + bytes; offset < end;) {
      if (lastKey != Key(region, offset / Snapshot::pageSize))
        openPage({region, offset / Snapshot::pageSize});
      if (writes && !std::exchange(last->isWritten, true))
        snapshot.savePage(region, lastKey.second);
      uint64_t count = std::min(end - offset, 64 - offset % 64);
      last->bits[writes][offset % Snapshot::pageSize / 64] |=
          ~uint64_t(0) >> (64 - count) << offset % 64;
      offset += count;
    }
  }
  /// Whether this one has written a byte that `other` has used.
  bool disturbs(const Footprint &other) const;

private:
  using Key = std::pair<unsigned, uint64_t>;
  struct Page {
    /// One for each byte that was read, and for each that was written.
    uint64_t bits[2][Snapshot::pageSize / 64] = {};
    bool isWritten = false;
  };

  void openPage(Key key);

  Snapshot &snapshot;
  llvm::DenseMap<Key, std::unique_ptr<Page>> pages;
  Key lastKey = {-1, 0};
  Page *last = nullptr;
};

} // namespace gcn::sim

#endif // GCN_LIB_SIM_FOOTPRINT_H
