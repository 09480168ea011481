//===- WaitCounters.cpp - Memory operations in flight ---------------------===//

#include "WaitCounters.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace gcn::sim;

/// No counter is wider than six bits; the hardware stalls rather than wrap.
static constexpr unsigned maxCount = 63;

unsigned gcn::sim::getQueueIndex(const Chip &chip, Counter counter) {
  if (counter == Counter::Store && !chip.hasStoreCounter())
    counter = Counter::Load;
  if (counter == Counter::Scalar && !chip.hasScalarCounter())
    counter = Counter::Lds;
  return unsigned(counter);
}

void WaitCounters::count(RegisterRange range, int change) {
  numLoads += range.count ? change : 0;
  for (unsigned slot = range.firstSlot; slot < range.endSlot(); ++slot)
    for (unsigned half = 0; half < 2; ++half)
      if (range.halves >> half & 1)
        loadsInFlight[slot][half] += change;
}

void WaitCounters::reset() {
  for (std::vector<Operation> &queue : queues) {
    for (const Operation &operation : queue)
      count(operation.result, -1);
    queue.clear();
  }
  completed = {};
  latestScalar = 0;
}

void WaitCounters::issue(Counter counter, RegisterRange result,
                         uint64_t number) {
  if (counter == Counter::Scalar) {
    latestScalar = number;
    if (!result.count)
      return;
  }
  std::vector<Operation> &queue = queues[getQueueIndex(counter)];
  queue.push_back({result, counter, number});
  count(result, 1);
  if (queue.size() > 2 * maxCount)
    wait(counter, maxCount);
}

void WaitCounters::wait(Counter counter, unsigned limit) {
  // An unfinished operation keeps all later in-order ones unfinished too. So
  // it is done if at least `limit` of those follow it.
  std::vector<Operation> &queue = queues[getQueueIndex(counter)];
  unsigned following = count_if(
      queue, [](const Operation &operation) { return operation.isInOrder(); });
  unsigned kept = 0;
  for (const Operation &operation : queue) {
    following -= operation.isInOrder();
    if (limit == 0 || (operation.isInOrder() && following >= limit)) {
      count(operation.result, -1);
      completed[unsigned(operation.counter)] = operation.number;
    } else {
      queue[kept++] = operation;
    }
  }
  queue.resize(kept);
  if (limit == 0 && getQueueIndex(counter) == getQueueIndex(Counter::Scalar))
    completed[unsigned(Counter::Scalar)] = latestScalar;
}

std::optional<unsigned> WaitCounters::findPending(RegisterRange range) const {
  for (unsigned slot = range.firstSlot; slot < range.endSlot(); ++slot)
    if ((range.halves & 1 && loadsInFlight[slot][0]) ||
        (range.halves & 2 && loadsInFlight[slot][1]))
      return slot;
  return std::nullopt;
}

bool WaitCounters::arriveBefore(RegisterRange range, Counter counter) const {
  bool writesInOrder = counter == Counter::Lds ||
                       (counter == Counter::Load && chip.loadsWriteInOrder());
  for (unsigned index = 0; index < queues.size(); ++index)
    for (const Operation &operation : queues[index])
      if (operation.result.overlaps(range) &&
          !(writesInOrder && index == getQueueIndex(counter)))
        return false;
  return true;
}

StringRef WaitCounters::getCounterName(Counter counter) const {
  static constexpr StringLiteral names[2][numCounters] = {
      {"vmcnt", "vscnt", "lgkmcnt", "lgkmcnt", "", ""},
      {"loadcnt", "storecnt", "dscnt", "kmcnt", "asynccnt", "asynccnt"}};
  return names[chip.hasScalarCounter()][getQueueIndex(counter)];
}

StringRef WaitCounters::getCounterName(unsigned slot) const {
  for (const std::vector<Operation> &queue : queues)
    for (const Operation &operation : queue)
      if (slot >= operation.result.firstSlot &&
          slot < operation.result.endSlot())
        return getCounterName(operation.counter);
  return {};
}
