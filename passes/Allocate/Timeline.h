//===- Timeline.h - Which units are taken when ------------------*- C++ -*-===//

#ifndef GCN_PASSES_ALLOCATE_TIMELINE_H
#define GCN_PASSES_ALLOCATE_TIMELINE_H

#include "gcn/Passes/Analysis/Program.h"

namespace gcn::alloc {

/// Which units are taken at each point, as a segment tree of bit sets.
class Timeline {
public:
  Timeline(unsigned numPoints, unsigned numUnits)
      : numLeaves(llvm::bit_ceil(std::max(numPoints, 1u))),
        width(llvm::divideCeil(numUnits, 64)),
        sets(size_t{4} * numLeaves * width) {}

  unsigned getWidth() const { return width; }
  void clear() { llvm::fill(sets, 0); }

  void take(unsigned first, unsigned last, unsigned unit, unsigned count) {
    while (count && unit / 64 < width) {
      unsigned word = unit / 64, size = std::min(count, 64 - unit % 64);
      uint64_t mask = getUnitMask(unit % 64, size);
      walk(
          first, last,
          [&](unsigned node) {
            throughout(node)[word] |= mask;
            somewhere(node)[word] |= mask;
          },
          [&](unsigned node) { somewhere(node)[word] |= mask; });
      unit += size;
      count -= size;
    }
  }

  /// Adds the units that are taken anywhere in the range.
  void collect(unsigned first, unsigned last, uint64_t *taken) {
    auto add = [&](const uint64_t *set) {
      for (unsigned word = 0; word < width; ++word)
        taken[word] |= set[word];
    };
    walk(
        first, last, [&](unsigned node) { add(somewhere(node)); },
        [&](unsigned node) { add(throughout(node)); });
  }

private:
  uint64_t *throughout(unsigned node) {
    return &sets[size_t{2} * node * width];
  }
  uint64_t *somewhere(unsigned node) { return throughout(node) + width; }

  template <typename Inside, typename Above>
  void walk(unsigned first, unsigned last, Inside inside, Above above) {
    first += numLeaves;
    last += numLeaves;
    for (unsigned left = first, right = last + 1; left < right;
         left /= 2, right /= 2) {
      if (left & 1)
        inside(left++);
      if (right & 1)
        inside(--right);
    }
    for (first /= 2, last /= 2; last; first /= 2, last /= 2) {
      above(first);
      if (last != first)
        above(last);
    }
  }

  unsigned numLeaves, width;
  std::vector<uint64_t> sets;
};

} // namespace gcn::alloc

#endif // GCN_PASSES_ALLOCATE_TIMELINE_H
