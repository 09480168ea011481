//===- Ordering.cpp - What happens before what ----------------------------===//

#include "Ordering.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace gcn::fuzz;

static void join(std::vector<uint16_t> &clock,
                 const std::vector<uint16_t> &other) {
  clock.resize(std::max(clock.size(), other.size()));
  std::transform(other.begin(), other.end(), clock.begin(), clock.begin(),
                 [](uint16_t a, uint16_t b) { return std::max(a, b); });
}

void Ordering::Message::add(const Message &other, bool isWide) {
  join(narrow, other.narrow);
  if (isWide)
    join(wide, other.wide);
}

void Ordering::acquire(unsigned thread, const Message &message, bool isWide) {
  join(threads[thread].seen, message.narrow);
  if (isWide)
    join(threads[thread].seen, message.wide);
}

void Ordering::release(unsigned thread, Message &message, bool isWide) {
  Thread &state = threads[thread];
  state.seen.resize(threads.size());
  state.seen[thread] = state.time++;
  join(message.narrow, state.seen);
  if (isWide)
    join(message.wide, state.seen);
}

void Ordering::fence(unsigned thread, Strength strength) {
  if (isAcquireOrStronger(strength.order))
    acquire(thread, threads[thread].received, strength.isWide);
  if (isReleaseOrStronger(strength.order))
    release(thread, threads[thread].released, strength.isWide);
}

void Ordering::read(unsigned thread, uint64_t address, Strength strength) {
  const Message &message = messages[address];
  threads[thread].received.add(message, strength.isWide);
  if (isAcquireOrStronger(strength.order))
    acquire(thread, message, strength.isWide);
}

void Ordering::write(unsigned thread, uint64_t address, Strength strength) {
  Message &message = messages[address];
  message.add(threads[thread].released, strength.isWide);
  if (isReleaseOrStronger(strength.order))
    release(thread, message, strength.isWide);
}

void Ordering::endWorkgroup() {
  for (Message &message : make_second_range(messages))
    message.narrow.clear();
}
