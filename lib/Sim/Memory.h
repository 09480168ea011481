//===- Memory.h - The simulated address spaces ------------------*- C++ -*-===//
//
// A kernel reaches host memory only through a Span from here, which is checked
// against the object that it lies in.
//
//===----------------------------------------------------------------------===//

#ifndef GCN_LIB_SIM_MEMORY_H
#define GCN_LIB_SIM_MEMORY_H

#include "CodeObject.h"

#include "llvm/ADT/ArrayRef.h"

#include <memory>
#include <string>
#include <vector>

namespace gcn::sim {

/// Flat addresses in these 4 GiB windows mean LDS and the lane's scratch.
inline constexpr uint64_t sharedAperture = uint64_t(1) << 48;
inline constexpr uint64_t privateAperture = uint64_t(2) << 48;
/// Where scratch is a buffer: its base, and what a wave must add to that. Each
/// wave has memory of its own, so one offset will do for all.
inline constexpr uint64_t scratchBufferBase = uint64_t(0xfff) << 36,
                          scratchWaveOffset = 0x40000;
/// On gfx1250, scratch lies here instead, with the lane in bits 52 to 56.
inline constexpr uint64_t flatScratchBase = uint64_t(1) << 58;

struct Span {
  uint8_t *data = nullptr;
  /// The bits that hold no written value. Null where all bits always do.
  uint8_t *undefined = nullptr;
  /// The bytes that may be used.
  uint64_t size = 0;
  bool writable = true;
};

/// LDS or scratch, which start out never written. A page is filled on its first
/// use, so that a wave pays only for the memory that it touches.
class LocalMemory {
public:
  void reset(size_t size);
  size_t size() const { return numBytes; }
  /// The `bytes` bytes from `offset`, or none unless they all lie below `end`.
  Span find(uint64_t offset, unsigned bytes, uint64_t end) {
    if (offset >= end || end - offset < bytes)
      return {};
    for (uint64_t page : {offset / pageSize, (offset + bytes - 1) / pageSize})
      if (!isFilled[page])
        fill(page);
    return {&data[offset], &undefined[offset], bytes};
  }

private:
  /// No access is larger.
  static constexpr unsigned pageSize = 256;

  void fill(uint64_t page);

  size_t numBytes = 0;
  std::unique_ptr<uint8_t[]> data, undefined;
  std::vector<bool> isFilled;
};

class GlobalMemory {
public:
  static constexpr uint64_t maxBufferSize = uint64_t(1) << 34;
  static constexpr unsigned maxBuffers = 2000;

  explicit GlobalMemory(Kernel &kernel) : kernel(kernel) {}

  /// Gives `bytes` an address.
  uint64_t map(llvm::MutableArrayRef<uint8_t> bytes, std::string name,
               bool writable);
  Span find(uint64_t address) {
    uint64_t index = getIndex(address);
    if (index >= regions.size())
      return findInImage(address);
    Region &region = regions[index];
    uint64_t offset = address - getBase(index);
    if (offset >= region.bytes.size())
      return {};
    return {&region.bytes[offset], nullptr, region.bytes.size() - offset,
            region.writable};
  }
  /// Says where `address` lies, relative to the nearest object.
  std::string describe(uint64_t address) const;

private:
  struct Region {
    llvm::MutableArrayRef<uint8_t> bytes;
    std::string name;
    bool writable;
  };

  /// Each region has a window to itself, after those of null and of the image.
  static constexpr unsigned windowBits = 36, firstWindow = 2;

  /// A region starts 256 bytes below a multiple of 4 GiB, so that address
  /// arithmetic which drops a carry goes astray.
  static uint64_t getBase(uint64_t index) {
    return (index + firstWindow) << windowBits | 0x3ffffff00;
  }
  static uint64_t getIndex(uint64_t address) {
    return (address >> windowBits) - firstWindow;
  }
  Span findInImage(uint64_t address);

  Kernel &kernel;
  std::vector<Region> regions;
};

} // namespace gcn::sim

#endif // GCN_LIB_SIM_MEMORY_H
