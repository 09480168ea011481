//===- Addressing.h - Where each lane's access goes -------------*- C++ -*-===//

#ifndef GCN_LIB_SIM_ADDRESSING_H
#define GCN_LIB_SIM_ADDRESSING_H

#include "Builder.h"

namespace gcn::sim {

enum class Space : uint8_t { Global, Lds, Scratch };

struct Location {
  Space space = Space::Global;
  uint64_t address = 0;
  /// The bytes from here on that pass a buffer's range check.
  uint64_t inRange = ~uint64_t(0);
};

/// The fields of a buffer descriptor.
struct BufferResource {
  uint64_t base, records, stride;
  /// OOB_SELECT, on the chips that have it.
  unsigned rangeCheck;
  /// The wave's scratch, which is the one swizzled buffer that is simulated.
  bool isScratch = false;

  /// Fails the wave for a descriptor that is never written or swizzled.
  static BufferResource read(Wave &wave, const Operand &descriptor);
};

/// The operands that make up the address of a vector memory instruction.
struct Addressing {
  enum class Kind : uint8_t { Flat, Global, Scratch, Lds, Buffer };

  /// `bytes` is the size of the access, which may scale its offset.
  Addressing(Builder &builder, Kind kind, unsigned bytes);

  /// Fills in `locations` for the active lanes.
  void locate(Wave &wave, Location *locations) const;

  Kind kind;
  /// For a buffer, `scalar` is the scalar offset, and `vector` the lane's.
  Operand scalar, vector, index, descriptor;
  int64_t offset = 0;
  unsigned scale = 1;
  /// The lane number times 4 stands in for the vector offset.
  bool addsLane = false;

private:
  void locateInBuffer(Wave &wave, Location *locations) const;
};

/// The memory at `location`, which may have fewer than `bytes` bytes.
LLVM_ATTRIBUTE_ALWAYS_INLINE Span findSpan(Wave &wave, const Location &location,
                                           unsigned bytes, bool writes,
                                           std::optional<unsigned> lane) {
  if (location.space == Space::Global)
    return wave.group.memory.find(location.address, bytes, writes);
  if (location.space == Space::Lds)
    return wave.group.lds.find(location.address, bytes, wave.group.lds.size());
  uint64_t size = wave.group.scratchBytesPerLane, first = *lane * size;
  return wave.scratch.find(first + location.address, bytes, first + size);
}

/// The slow path of `access`.
Span accessOrFail(Wave &wave, Location location, unsigned bytes, bool writes,
                  std::optional<unsigned> lane,
                  llvm::function_ref<bool()> isWidened);

/// The memory at `location`. Fails the wave and gives an empty span unless
/// `bytes` bytes are there. An aligned dword that `isWidened` from a narrow
/// atomic may reach past the end, and then the span is shorter.
LLVM_ATTRIBUTE_ALWAYS_INLINE Span
access(Wave &wave, const Location &location, unsigned bytes, bool writes,
       std::optional<unsigned> lane,
       llvm::function_ref<bool()> isWidened = nullptr) {
  Span span = findSpan(wave, location, bytes, writes, lane);
  if (LLVM_LIKELY(span.size >= bytes && (span.writable || !writes)))
    return span;
  return accessOrFail(wave, location, bytes, writes, lane, isWidened);
}

/// The factor by which gfx1250's scale_offset multiplies an offset.
unsigned getOffsetScale(Builder &builder, unsigned bytes);

} // namespace gcn::sim

#endif // GCN_LIB_SIM_ADDRESSING_H
