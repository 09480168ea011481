//===- Ordering.cpp - Happens-before, from machine code -------------------===//

#include "Ordering.h"

#include "../Wave.h"

using namespace llvm;
using namespace gcn::sim;

void Knowledge::join(const Knowledge &other) {
  facts.join(other.facts);
  if (other.firstWave > firstWave) {
    firstWave = other.firstWave;
    invalidated = other.invalidated;
  } else if (other.firstWave == firstWave) {
    for (auto [ours, theirs] : zip(invalidated, other.invalidated))
      ours.join(theirs);
  }
}

Knowledge Access::getRelease() const {
  Knowledge release = *knowledge;
  release.facts.progress.join({wave, progress});
  return release;
}

static WaveProgress getProgress(const Wave &wave) {
  return {wave.executed, wave.counters.getCompleted()};
}

void Ordering::startWorkgroup(uint64_t first, unsigned numWaves) {
  firstWave = first;
  Knowledge nothing;
  nothing.firstWave = first;
  WaveState fresh;
  fresh.knowledge = new SharedKnowledge(nothing);
  waves.assign(numWaves, fresh);
  barriers = {};
}

Ordering::WaveState &Ordering::getState(const Wave &wave) {
  return waves[wave.index - firstWave];
}

void Ordering::learn(const Wave &wave, const Knowledge &news) {
  WaveState &state = getState(wave);
  Knowledge knowledge = *state.knowledge;
  knowledge.join(news);
  state.knowledge = new SharedKnowledge(std::move(knowledge));
}

// Most waves learn nothing between two of the workgroup's barriers. They then
// join no knowledge, and all share what the barrier has.

void Ordering::signalBarrier(const Wave &wave, unsigned number) {
  WaveState &state = getState(wave);
  if (number ||
      std::exchange(state.signalled, state.knowledge) != state.knowledge)
    barriers[number].join(*state.knowledge);
  barriers[number].facts.progress.join({wave.index, getProgress(wave)});
}

void Ordering::completeBarrier(ArrayRef<const Wave *> released,
                               unsigned number) {
  KnowledgeRef all = new SharedKnowledge(barriers[number]);
  for (const Wave *wave : released) {
    WaveState &state = getState(*wave);
    state.awaiting[number != 0] = {all, number ? nullptr : state.signalled};
  }
}

void Ordering::passBarrier(const Wave &wave) {
  WaveState &state = getState(wave);
  const Handover &handover = state.awaiting[wave.barriers.waitsForNamed];
  if (state.knowledge == handover.part)
    state.knowledge = state.signalled = handover.all;
  else
    learn(wave, *handover.all);
}

bool Ordering::isPrivate(Cache cache) const {
  return cache != Cache::Shared && layout.spansUnits;
}

void Ordering::invalidate(const Wave &wave, Cache cache, Counter counter) {
  WaveState &state = getState(wave);
  Facts facts = state.knowledge->facts;
  // Only the scalar cache can miss the wave's own stores.
  if (cache == Cache::Scalar)
    facts.progress.join({wave.index, getProgress(wave)});
  if (isPrivate(cache)) {
    state.invalidated[unsigned(cache)] = facts;
    return;
  }
  Knowledge news;
  news.firstWave = firstWave;
  news.invalidated[unsigned(cache)] = facts;
  if (cache == Cache::Shared && !layout.keepsControlOrder)
    acquire(wave, counter, std::move(news));
  else
    learn(wave, news);
}

void Ordering::writeBack(const Wave &wave) {
  WaveState &state = getState(wave);
  // It takes along the stores of other waves that are ordered before it.
  WaveProgress own = getProgress(wave);
  if (layout.keepsControlOrder)
    own[Counter::Store] = wave.executed;
  Clock covered = state.knowledge->facts.progress;
  covered.join({wave.index, own});
  Knowledge news;
  news.facts.writtenBack = covered;
  acquire(wave, Counter::Store, std::move(news));
  for (auto [position, other] : enumerate(waves))
    if (const WaveProgress *progress = covered.find(firstWave + position);
        progress && other.firstCachedStore &&
        progress->issued >= other.firstCachedStore)
      state.pending.back().writeBack = wave.pc;
}

std::optional<uint64_t> Ordering::findPendingWriteBack(const Wave &wave) {
  noteWait(wave);
  for (const Pending &pending : getState(wave).pending)
    if (pending.writeBack)
      return pending.writeBack;
  return std::nullopt;
}

void Ordering::acquire(const Wave &wave, Counter counter, Knowledge released) {
  // The counters end old operations without a wait when they are full.
  noteWait(wave);
  getState(wave).pending.push_back(
      {counter, wave.executed, std::move(released)});
}

void Ordering::noteWait(const Wave &wave) {
  erase_if(getState(wave).pending, [&](const Pending &pending) {
    if (!getProgress(wave).hasCompleted(pending.counter, pending.number))
      return false;
    learn(wave, pending.knowledge);
    return true;
  });
}

AccessRef Ordering::startAccess(const Wave &wave,
                                const MemoryOperation &operation) {
  auto access = makeIntrusiveRefCnt<Access>();
  static_cast<MemoryOperation &>(*access) = operation;
  access->wave = wave.index;
  access->address = wave.pc;
  access->number = wave.executed;
  if (!operation.writes())
    return access;
  WaveState &state = getState(wave);
  if (layout.needsWriteBack && !operation.isLds &&
      operation.scope != Scope::Device && !state.firstCachedStore)
    state.firstCachedStore = wave.executed;
  access->knowledge = state.knowledge;
  access->progress = getProgress(wave);
  access->progress.observed = wave.executed;
  // The LDS instructions of a wave take effect in order.
  if (operation.counter == Counter::Lds)
    access->progress[Counter::Lds] = wave.executed;
  return access;
}

/// Whether `earlier` has taken effect for `later`, if no cache is in the way.
Order Ordering::getOrder(const Access &earlier, const Access &later,
                         const Facts &facts) const {
  bool isQueuedInOrder = layout.keepsVectorOrder && !earlier.isLds &&
                         !earlier.isScalar() && !earlier.isDetached;
  auto hasPassed = [&](const WaveProgress *progress, bool isBehind) {
    return progress &&
           (progress->hasCompleted(earlier.counter, earlier.number) ||
            (isBehind && progress->issued >= earlier.number));
  };

  const WaveProgress *progress = facts.progress.find(earlier.wave);
  if (!progress || progress->issued < earlier.number)
    return Order::Unsynchronized;
  if (hasPassed(facts.writtenBack.find(earlier.wave), isQueuedInOrder))
    return Order::Ordered;
  bool isFar = isOfOtherWorkgroup(earlier);
  if (isFar && layout.needsWriteBack && earlier.writes() &&
      earlier.scope != Scope::Device)
    return Order::NotWrittenBack;
  return hasPassed(progress, isQueuedInOrder && !isFar && !later.isScalar())
             ? Order::Ordered
             : Order::InFlight;
}

/// A wave's accesses to one address stay in order, unless they take different
/// ways to memory.
Order Ordering::getOrderInWave(const Access &earlier, const Access &later,
                               const Wave &wave) const {
  // Only gfx1250's copies can overtake each other, and only in LDS.
  bool areInOneQueue =
      later.isDetached && (later.counter == Counter::Load || !later.isLds);
  bool canOvertake = (earlier.isDetached && !areInOneQueue) ||
                     earlier.isScalar() != later.isScalar();
  return canOvertake && !getProgress(wave).hasCompleted(earlier.counter,
                                                        earlier.number)
             ? Order::InFlight
             : Order::Ordered;
}

Order Ordering::getOrder(const Access &earlier, const Access &later,
                         const Wave &wave) const {
  const WaveState &state = waves[wave.index - firstWave];
  bool isOwn = earlier.wave == later.wave;
  if (isOwn && !earlier.isDetached && earlier.isScalar() == later.isScalar())
    return Order::Ordered;
  Order order = isOwn ? getOrderInWave(earlier, later, wave)
                      : getOrder(earlier, later, state.knowledge->facts);
  if (later.isLds || later.writes() || order == Order::Unsynchronized ||
      (order != Order::Ordered && !later.isScalar()))
    return order;

  // The read may find an old copy in any cache that it does not bypass and
  // that the write did not go through.
  auto isStale = [&](Cache cache) {
    const std::array<Facts, numCaches> &invalidated =
        isPrivate(cache) ? state.invalidated : state.knowledge->invalidated;
    return getOrder(earlier, later, invalidated[unsigned(cache)]) !=
           Order::Ordered;
  };
  bool isFar = isOfOtherWorkgroup(earlier);
  if (later.scope == Scope::Unit && later.isScalar() && isStale(Cache::Scalar))
    return Order::StaleScalarCache;
  if (later.scope == Scope::Unit && !later.isScalar() && !isOwn &&
      (isFar || layout.spansUnits) && isStale(Cache::Unit))
    return Order::StaleVectorCache;
  if (later.scope != Scope::Device && isFar && isStale(Cache::Shared))
    return Order::StaleVectorCache;
  return order;
}
