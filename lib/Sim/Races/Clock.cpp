//===- Clock.cpp - A vector clock over the waves of a launch --------------===//

#include "Clock.h"

#include "llvm/ADT/bit.h"

using namespace llvm;
using namespace gcn::sim;

Clock::Clock(uint64_t wave, const WaveProgress &progress)
    : root(new Node(wave, progress)) {}

const WaveProgress *Clock::find(uint64_t wave) const {
  const Node *node = root.get();
  while (node && node->bit)
    node = node->children[(wave & node->bit) != 0].get();
  return node && node->prefix == wave ? &node->progress : nullptr;
}

static bool includes(const WaveProgress &a, const WaveProgress &b) {
  bool isAhead = a.issued >= b.issued && a.observed >= b.observed;
  for (unsigned i = 0; i < numCounters; ++i)
    isAhead &= a.completed[i] >= b.completed[i];
  return isAhead;
}

Clock::Tree Clock::mergeLeaves(const Tree &a, const Tree &b) {
  if (includes(b->progress, a->progress))
    return b;
  if (includes(a->progress, b->progress))
    return a;
  WaveProgress later = a->progress;
  later.issued = std::max(later.issued, b->progress.issued);
  later.observed = std::max(later.observed, b->progress.observed);
  for (unsigned i = 0; i < numCounters; ++i)
    later.completed[i] = std::max(later.completed[i], b->progress.completed[i]);
  return new Node(a->prefix, later);
}

/// Reuses a node wherever it can, so that later joins find equal pointers and
/// take time only for what differs.
Clock::Tree Clock::merge(const Tree &a, const Tree &b) {
  if (!a || !b || a == b)
    return a ? a : b;
  if (a->bit < b->bit)
    return merge(b, a);
  if (uint64_t bit = bit_floor(a->prefix ^ b->prefix); bit > a->bit)
    return a->prefix & bit ? new Node(a->prefix, bit, b, a)
                           : new Node(a->prefix, bit, a, b);
  if (!a->bit)
    return mergeLeaves(a, b);

  Tree children[2] = {a->children[0], a->children[1]};
  for (unsigned side = 0; side < 2; ++side)
    if (a->bit == b->bit)
      children[side] = merge(children[side], b->children[side]);
    else if (side == ((b->prefix & a->bit) != 0))
      children[side] = merge(children[side], b);
  for (const Tree *old : {&b, &a})
    if (equal(children, (*old)->children))
      return *old;
  return new Node(a->prefix, a->bit, children[0], children[1]);
}
