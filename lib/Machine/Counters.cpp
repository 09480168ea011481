//===- Counters.cpp - What a wave counts while it is in flight ------------===//

#include "gcn/Machine/Counters.h"

#include "gcn/Machine/Issue.h"
#include "llvm/MC/MCInstrDesc.h"

using namespace gcn;
using namespace gcn::opcode;

bool gcn::isLoadIntoLDS(const Chip &chip, unsigned opcode) {
  return hasFormat(opcode, unit::vmem) && hasFormat(opcode, Format::VALU) &&
         chip.getGeneration() < 11;
}

unsigned gcn::getRaisedCounters(const Chip &chip, unsigned opcode) {
  const llvm::MCInstrDesc &desc = getDesc(opcode);
  unsigned store = chip.getGeneration() < 10 ? counter::Load : counter::Store;
  if (opcode == BUFFER_WBL2 || opcode == GLOBAL_WB || opcode == GLOBAL_WBINV)
    return store;
  if (opcode == GLOBAL_INV || isLoadIntoLDS(chip, opcode))
    return counter::Load;
  // A function begins and ends by waiting for all counters but that one.
  if (desc.isCall())
    return store & counter::Store;
  if (!desc.mayLoad() && !desc.mayStore())
    return 0;
  if (hasFormat(opcode, unit::ds))
    return counter::LDS;
  if (hasFormat(opcode, unit::smem))
    return counter::Scalar;
  // Later chips count their transfers to LDS apart, and programs wait for them.
  if (!hasFormat(opcode, unit::vmem) || hasFormat(opcode, Format::VALU))
    return 0;
  llvm::StringRef name = getOpcodeName(opcode);
  unsigned lds = name.starts_with("FLAT_") ? unsigned(counter::LDS) : 0;
  if (!desc.getNumDefs())
    return name.contains("PREFETCH") ? 0 : store | lds;
  if (chip.getGeneration() >= 12 && name.starts_with("IMAGE_"))
    return counter::Load | counter::Sample | counter::BVH;
  return counter::Load | lds;
}

/// The bits of a counter in the immediate of `s_waitcnt`.
static unsigned getField(const Chip &chip, unsigned counter) {
  unsigned generation = chip.getGeneration();
  if (counter == counter::Load)
    return generation >= 11 ? 0xfc00 : generation >= 9 ? 0xc00f : 0x000f;
  if (counter == counter::LDS || counter == counter::Scalar)
    return generation >= 11 ? 0x03f0 : generation >= 10 ? 0x3f00 : 0x0f00;
  return 0;
}

static unsigned extract(unsigned bits, unsigned field) {
  unsigned value = 0;
  for (unsigned next = 1; field; field &= field - 1, next <<= 1)
    value |= bits & field & -field ? next : 0;
  return value;
}

Wait Wait::untilZero(const Chip &chip, unsigned counter) {
  if (chip.getGeneration() >= 12) {
    constexpr unsigned opcodes[] = {S_WAIT_LOADCNT, S_WAIT_STORECNT,
                                    S_WAIT_DSCNT,   S_WAIT_SAMPLECNT,
                                    S_WAIT_BVHCNT,  S_WAIT_KMCNT};
    return {opcodes[llvm::countr_zero(counter)], 0};
  }
  if (counter == counter::Store)
    return {S_WAITCNT_VSCNT, 0};
  unsigned exports = chip.getGeneration() >= 11 ? 0x0007 : 0x0070;
  unsigned other = counter == counter::Load ? counter::LDS : counter::Load;
  return {S_WAITCNT, exports | getField(chip, other)};
}

Wait Wait::until(const Chip &chip, unsigned counter, unsigned limit) {
  Wait wait = untilZero(chip, counter);
  unsigned field = wait.opcode == S_WAITCNT ? getField(chip, counter) : 0x1f;
  // A field of all ones waits for nothing.
  limit = std::min(limit, extract(field, field) - 1);
  for (; field; field &= field - 1, limit >>= 1)
    wait.immediate |= limit & 1 ? field & -field : 0;
  return wait;
}

void Wait::lowerLDSLimit(const Chip &chip, unsigned count) {
  assert(opcode == S_WAITCNT && getLimit(chip, counter::LDS) >= count);
  immediate -= count << llvm::countr_zero(getField(chip, counter::LDS));
}

std::optional<unsigned> Wait::getLimit(const Chip &chip,
                                       unsigned counter) const {
  auto only = [&](unsigned its, unsigned field = 0x3f) {
    return counter == its ? std::optional(extract(immediate, field))
                          : std::nullopt;
  };
  switch (opcode) {
  case S_WAITCNT:
  case S_WAITCNT_soft:
    if (unsigned field = getField(chip, counter); ~immediate & field)
      return extract(immediate, field);
    return std::nullopt;
  case S_WAIT_LOADCNT:
  case S_WAIT_LOADCNT_soft:
    return only(counter::Load);
  case S_WAITCNT_VSCNT:
  case S_WAITCNT_VSCNT_soft:
  case S_WAIT_STORECNT:
  case S_WAIT_STORECNT_soft:
    return only(counter::Store);
  case S_WAIT_DSCNT:
  case S_WAIT_DSCNT_soft:
    return only(counter::LDS);
  case S_WAIT_SAMPLECNT:
  case S_WAIT_SAMPLECNT_soft:
    return only(counter::Sample);
  case S_WAIT_BVHCNT:
  case S_WAIT_BVHCNT_soft:
    return only(counter::BVH);
  case S_WAIT_KMCNT:
  case S_WAIT_KMCNT_soft:
    return only(counter::Scalar);
  case S_WAIT_LOADCNT_DSCNT:
    return counter == counter::LDS ? only(counter)
                                   : only(counter::Load, 0x3f00);
  case S_WAIT_STORECNT_DSCNT:
    return counter == counter::LDS ? only(counter)
                                   : only(counter::Store, 0x3f00);
  default:
    return std::nullopt;
  }
}
