//===- Memory.h - The simulated address spaces ------------------*- C++ -*-===//
//
// A kernel reaches host memory only through a Span from here, which is checked
// against the object that it lies in.
//
//===----------------------------------------------------------------------===//

#ifndef GCN_LIB_SIM_MEMORY_H
#define GCN_LIB_SIM_MEMORY_H

#include "CodeObject.h"
#include "Footprint.h"
#include "gcn/Sim/Simulator.h"

#include "llvm/ADT/ArrayRef.h"

#include <memory>
#include <string>
#include <vector>

namespace gcn::sim {

/// The memory through which a kernel asks the host to print.
inline constexpr uint64_t hostCallBase = uint64_t(2) << 36,
                          hostCallBytes = 1 << 19;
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

/// The buffers of a launch, and all else that has a global address.
class GlobalMemory {
public:
  struct Region {
    uint64_t address;
    llvm::MutableArrayRef<uint8_t> bytes;
    std::string name;
    bool writable;
    uint8_t *undefined = nullptr;
  };

  static constexpr uint64_t maxBufferSize = uint64_t(1) << 34;
  static constexpr unsigned maxBuffers = 2000;

  /// Each buffer has a window to itself, after those of null, of the image and
  /// of host calls. It starts 256 bytes below a multiple of 4 GiB, so that
  /// address arithmetic which drops a carry goes astray.
  static uint64_t getBufferAddress(uint64_t index) {
    return (index + 3) << windowBits | 0x3ffffff00;
  }

  explicit GlobalMemory(Kernel &kernel);

  /// Gives `bytes` the next window, and returns their address.
  uint64_t map(llvm::MutableArrayRef<uint8_t> bytes, std::string name,
               bool writable);
  void add(Region region) { regions.push_back(std::move(region)); }
  /// After the last region: adds `host` at its own addresses, and sorts them.
  llvm::Error finish(llvm::ArrayRef<Memory> host);

  llvm::ArrayRef<Region> getRegions() const { return regions; }
  /// The last region that starts at or before `address`, or the first.
  const Region &findRegion(uint64_t address) const;
  /// Says where `address` lies, relative to the nearest object.
  std::string describe(uint64_t address) const;

private:
  static constexpr unsigned windowBits = 36;

  std::vector<Region> regions;
  unsigned numBuffers = 0;
};

/// The way of one thread to global memory.
class MemoryView {
public:
  explicit MemoryView(const GlobalMemory &memory)
      : memory(memory), last(&memory.getRegions().front()) {}

  /// The rest of a region, of which the caller will use `bytes` at most.
  LLVM_ATTRIBUTE_ALWAYS_INLINE Span find(uint64_t address, unsigned bytes,
                                         bool writes) {
    if (address - last->address >= last->bytes.size())
      last = &memory.findRegion(address);
    uint64_t offset = address - last->address;
    if (offset >= last->bytes.size())
      return {};
    Span span = {&last->bytes[offset],
                 last->undefined ? last->undefined + offset : nullptr,
                 last->bytes.size() - offset, last->writable};
    if (footprint && span.writable)
      footprint->add(last - memory.getRegions().data(), offset,
                     std::min<uint64_t>(bytes, span.size), writes);
    return span;
  }
  std::string describe(uint64_t address) const {
    return memory.describe(address);
  }

  /// Set while other threads may run workgroups too.
  Footprint *footprint = nullptr;

private:
  const GlobalMemory &memory;
  const GlobalMemory::Region *last;
};

} // namespace gcn::sim

#endif // GCN_LIB_SIM_MEMORY_H
