//===- RaceDetector.cpp - Find accesses that nothing orders ---------------===//

#include "RaceDetector.h"

#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace gcn::sim;

using Action = MemoryOperation::Action;
using Entry = History::Entry;

/// Every workgroup may read one table. A byte keeps this many accesses of each
/// kind from workgroups that have ended, which bounds time and memory. Four
/// take in more than the first wave, which is often the only one that signals.
static constexpr unsigned maxEndedAccesses = 4;

AccessChecker::AccessChecker(Wave &wave, const MemoryOperation &inGlobal,
                             const MemoryOperation &inLds)
    : wave(wave), detector(*wave.group.races), ordering(*wave.group.ordering),
      global{inGlobal, detector.global}, lds{inLds, detector.lds} {}

AccessChecker::~AccessChecker() {
  for (Side *side : {&global, &lds}) {
    side->shadow.finishInstruction();
    if (side->acquired)
      ordering.acquire(wave, side->operation.counter,
                       std::move(*side->acquired));
  }
}

/// The write that a read sees in this run, or null.
static const Access *getLatestWrite(const History &history) {
  for (const Entry &entry : reverse(history.entries))
    if (entry.isCurrent)
      return entry.access.get();
  return nullptr;
}

void AccessChecker::advance(Side &side, History &history, bool keepsValue) {
  if (!side.access) {
    side.access = ordering.startAccess(wave, side.operation);
    checkRelease(*side.access);
  }
  holdsAtomic = bool(history.sequence);
  if (!side.operation.writes())
    read(side, history);
  else if (side.operation.action == Action::Update)
    update(side, history);
  else if (keepsValue && !holdsAtomic && getLatestWrite(history))
    writeSameValue(side, history);
  else
    write(side, history);
}

void AccessChecker::peek(Location location) {
  if (!detector.isEnabled || location.space == Space::Scratch)
    return;
  Side &side = getSide(location);
  acquire(side, side.shadow.getHistory(location.address));
}

void AccessChecker::acquire(Side &side, const History &history) {
  const Access *latest = getLatestWrite(history);
  if (!side.operation.returns || !latest ||
      (!history.sequence && latest->wave == wave.index))
    return;
  if (!side.acquired)
    side.acquired.emplace();
  side.acquired->join(history.sequence ? history.sequence->getRelease()
                                       : latest->getRelease());
}

static bool isAtomic(const Access &access) {
  return access.atomicity == Atomicity::Certain;
}

/// Adds `access`, and drops an entry that has become needless.
void AccessChecker::append(History &history, const AccessRef &access,
                           bool isCurrent) {
  Entry *needless = nullptr;
  unsigned numEnded = 0;
  bool hasCurrent = false;
  for (Entry &entry : history.entries) {
    const Access &old = *entry.access;
    // Those who are ordered after the first write of a value may rely on it.
    if (entry.isCurrent && !std::exchange(hasCurrent, true))
      continue;
    if (old.action != access->action || isAtomic(old) != isAtomic(*access))
      continue;
    // What is ordered after a wave's access is so after its earlier ones.
    bool isImplied =
        old.wave == access->wave && old.counter == access->counter &&
        old.scope == access->scope && old.atomicity >= access->atomicity;
    if (isImplied ||
        (ordering.isOfOtherWorkgroup(old) && ++numEnded > maxEndedAccesses)) {
      needless = &entry;
      break;
    }
  }
  if (needless)
    history.entries.erase(needless);
  history.entries.push_back({access, isCurrent});
}

/// Of several writes of one value, any will do.
bool AccessChecker::followsCurrentWrite(const Access &access,
                                        const History &history) const {
  return any_of(history.entries, [&](const Entry &entry) {
    return entry.isCurrent && getOrder(*entry.access, access) == Order::Ordered;
  });
}

/// Returns whether the read races with a write on purpose.
bool AccessChecker::checkRead(const Access &read, const History &history) {
  bool isValueSafe = followsCurrentWrite(read, history);
  bool racesOnPurpose = false;
  for (const Entry &entry : history.entries) {
    const Access &earlier = *entry.access;
    if (!earlier.writes() || (entry.isCurrent && isValueSafe))
      continue;
    Order order = getOrder(earlier, read);
    if (order == Order::Ordered)
      continue;
    if (isOnPurpose(earlier, read, order))
      racesOnPurpose = true;
    else
      report(earlier, read, order);
  }
  return racesOnPurpose;
}

void AccessChecker::read(Side &side, History &history) {
  if (checkRead(*side.access, history) || isAtomic(*side.access))
    acquire(side, history);
  append(history, side.access, /*isCurrent=*/false);
}

/// Checks a write against an earlier access, and returns whether later accesses
/// need be checked only against the write.
bool AccessChecker::checkWrite(const Access &write, const Access &earlier) {
  // A wave follows the atomics whose result it gets.
  bool returnsEarlier = write.returns && earlier.writes() && isAtomic(earlier);
  if (write.action == Action::Update && earlier.action == Action::Update &&
      earlier.wave != write.wave)
    return returnsEarlier;
  Order order = getOrder(earlier, write);
  if (order != Order::Ordered && !isOnPurpose(earlier, write, order)) {
    report(earlier, write, order);
    return true;
  }
  // An atomic may race on purpose where a plain access may not.
  return (order == Order::Ordered || returnsEarlier) &&
         (!isAtomic(write) || isAtomic(earlier));
}

void AccessChecker::write(Side &side, History &history) {
  history.sequence = nullptr;
  if (!history.entries.empty()) {
    history.past = new History::Past(std::move(history.entries));
    history.entries.clear();
    for (const Entry &entry : history.past->entries)
      if (!checkWrite(*side.access, *entry.access))
        history.entries.push_back({entry.access, /*isCurrent=*/false});
  }
  append(history, side.access, /*isCurrent=*/true);
}

void AccessChecker::update(Side &side, History &history) {
  acquire(side, history);
  if (!history.sequence)
    if (const Access *latest = getLatestWrite(history))
      history.sequence = new ReleaseSequence(latest, nullptr);
  history.sequence =
      new ReleaseSequence(side.access, std::move(history.sequence));
  history.past = nullptr;
  erase_if(history.entries, [&](Entry &entry) {
    entry.isCurrent = false;
    return checkWrite(*side.access, *entry.access);
  });
  append(history, side.access, /*isCurrent=*/true);
}

/// No access since the first write of the value can tell this one from it. But
/// this one could have been the first, unless it follows another.
void AccessChecker::writeSameValue(Side &side, History &history) {
  if (history.past && !followsCurrentWrite(*side.access, history))
    for (const Entry &entry : history.past->entries)
      checkWrite(*side.access, *entry.access);
  append(history, side.access, /*isCurrent=*/true);
}

bool AccessChecker::isOnPurpose(const Access &earlier, const Access &later,
                                Order order) {
  Scope needed = ordering.isOfOtherWorkgroup(earlier) ? Scope::Device
                 : ordering.layout.spansUnits         ? Scope::Workgroup
                                                      : Scope::Unit;
  auto isCoherent = [&](const Access &access) {
    return access.scope >= needed &&
           !(access.isScalar() && access.scope == Scope::Unit);
  };
  auto getAtomicity = [&](const Access &access) {
    return isCoherent(access) ? access.atomicity : Atomicity::None;
  };
  auto isIdiom = [&](const Access &access, const Access &other) {
    Idiom idiom = detector.idioms.get(access.address);
    return (idiom.guesses && access.action == Action::Read) ||
           (idiom.polls && (isCoherent(access) || idiom.invalidates) &&
            getAtomicity(other) != Atomicity::None);
  };
  auto [least, most] =
      std::minmax({getAtomicity(earlier), getAtomicity(later)});
  // A barrier between an LDS atomic and a plain access was meant to order them,
  // and lacks its wait.
  bool lacksWait = later.isLds && order == Order::InFlight;
  bool areAtomic = least == Atomicity::Certain ||
                   (least == Atomicity::Possible && !lacksWait &&
                    (most == Atomicity::Certain ||
                     (holdsAtomic && order == Order::Unsynchronized)));
  // Even relaxed atomics must keep the order of their own wave.
  return (areAtomic && earlier.wave != later.wave) || isIdiom(earlier, later) ||
         isIdiom(later, earlier);
}

static StringRef getNoun(const Access &access) {
  static constexpr StringLiteral nouns[] = {"a read", "a write", "an atomic"};
  return nouns[unsigned(access.action)];
}

static std::string explain(Order order, StringRef counter) {
  switch (order) {
  case Order::Unsynchronized:
    return "no barrier or flag orders them";
  case Order::InFlight:
    return formatv("that one may still be in flight, for want of a wait on {0}",
                   counter);
  case Order::NotWrittenBack:
    return "that one's release lacks a write-back of L2, or the wait for it";
  case Order::StaleVectorCache:
    return "a stale vector cache may serve the read";
  case Order::StaleScalarCache:
    return "the scalar cache may serve the read, and does not see the write";
  case Order::Ordered:
    break;
  }
  llvm_unreachable("ordered accesses do not race");
}

/// A flag that overtakes its write-back is a fault even if no wave reads it,
/// since the host or another kernel may.
void AccessChecker::checkRelease(const Access &access) {
  if (!access.writes() || access.scope != Scope::Device)
    return;
  std::optional<uint64_t> writeBack = ordering.findPendingWriteBack(wave);
  if (!writeBack ||
      !detector.reported.insert({*writeBack, access.address}).second)
    return;
  wave.report(
      FaultKind::Race,
      formatv("{0} at {1} races with the write-back of its release: {2}",
              getNoun(access), wave.group.memory.describe(address),
              explain(Order::InFlight,
                      wave.counters.getCounterName(Counter::Store))),
      Fault::Earlier{*writeBack, wave.index}, lane);
}

void AccessChecker::report(const Access &earlier, const Access &later,
                           Order order) {
  if (!detector.reported.insert({earlier.address, later.address}).second)
    return;
  std::string where = later.isLds ? formatv("offset {0} of LDS", address).str()
                                  : wave.group.memory.describe(address);
  StringRef whose = earlier.wave == later.wave             ? "the same wave"
                    : ordering.isOfOtherWorkgroup(earlier) ? "another workgroup"
                                                           : "another wave";
  wave.report(
      FaultKind::Race,
      formatv("{0} at {1} races with {2} by {3}: {4}", getNoun(later), where,
              getNoun(earlier), whose,
              explain(order, wave.counters.getCounterName(earlier.counter))),
      Fault::Earlier{earlier.address, earlier.wave}, lane);
}
