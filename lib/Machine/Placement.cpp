//===- Placement.cpp - Where a register class may lie ---------------------===//

#include "gcn/Machine/Placement.h"

#include "llvm/MC/MCRegisterInfo.h"

#include <atomic>
#include <vector>

using namespace gcn;

static Placement computePlacement(RegClass regClass, Bank bank) {
  unsigned base = Span::ofWords(bank, 0, 0).begin, starts = 0;
  std::optional<unsigned> last;
  for (unsigned id : getRegisterInfo().getRegClass(regClass.getId())) {
    PhysReg member(id);
    if (!member.isGeneral() || member.getSpan().getBank() != bank)
      continue;
    unsigned start = member.getSpan().begin - base;
    starts |= start;
    last = std::max(last.value_or(0), start);
  }
  if (!last)
    return {};
  return {starts ? starts & -starts : 64, *last};
}

Placement gcn::getPlacement(RegClass regClass, Bank bank) {
  constexpr unsigned numBanks = 3, isKnown = 1u << 31;
  static std::vector<std::atomic<unsigned>> cache(
      size_t{numBanks} * getRegisterInfo().getNumRegClasses());
  std::atomic<unsigned> &entry =
      cache[regClass.getId() * numBanks + static_cast<unsigned>(bank)];
  unsigned packed = entry.load(std::memory_order_relaxed);
  if (!packed) {
    Placement placement = computePlacement(regClass, bank);
    packed = isKnown | placement.alignment << 16 | placement.last;
    entry.store(packed, std::memory_order_relaxed);
  }
  return {packed >> 16 & 0xff, packed & 0xffff};
}
