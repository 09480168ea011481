//===- CrossLane.cpp - What operations on a whole wave compute ------------===//

#include "CrossLane.h"

#include "llvm/IR/IntrinsicsAMDGPU.h"

using namespace llvm;
using namespace gcn::fuzz;

bool gcn::fuzz::isCrossLane(const Instruction &instruction) {
  auto *call = dyn_cast<CallInst>(&instruction);
  return call && call->getIntrinsicID() != Intrinsic::amdgcn_sqrt &&
         Intrinsic::isTargetIntrinsic(call->getIntrinsicID());
}

/// For `quad_perm`, `row_shl`, `row_shr`, `row_ror` and the mirrors. Negative
/// where the source is outside the row.
static int getDPPSource(unsigned control, int lane) {
  int row = lane & ~15, place = lane & 15, distance = control & 15;
  if (control < 0x100)
    return (lane & ~3) | (control >> 2 * (lane & 3) & 3);
  if (control < 0x110)
    return place + distance < 16 ? lane + distance : -1;
  if (control < 0x120)
    return place >= distance ? lane - distance : -1;
  if (control < 0x130)
    return row | ((place - distance) & 15);
  return lane ^ (control == 0x140 ? 15 : 7);
}

bool gcn::fuzz::evaluateCrossLane(const CallInst &call, const Wave &wave,
                                  unsigned lane, Elements &result) {
  bool isDefined = true;
  auto isActive = [&](uint64_t other) {
    return other < wave.size && wave.active >> other & 1;
  };
  auto number = [&](unsigned operand, unsigned of) {
    const Element &element = wave.read(operand, of)[0];
    isDefined &= element.state == Element::Exact;
    return element.bits.getZExtValue();
  };
  auto uniform = [&](unsigned operand) {
    uint64_t first = number(operand, countr_zero(wave.active));
    isDefined &= first == number(operand, lane);
    return first;
  };
  auto give = [&](uint64_t value) {
    result.push_back({APInt(call.getType()->getScalarSizeInBits(), value,
                            /*isSigned=*/false, /*implicitTrunc=*/true)});
    return isDefined;
  };
  auto copy = [&](unsigned operand, uint64_t from) {
    if (isActive(from))
      append_range(result, wave.read(operand, from));
    return isDefined && isActive(from);
  };
  auto copyOrZero = [&](unsigned operand, uint64_t from) {
    return isActive(from) ? copy(operand, from) : give(0);
  };

  switch (Intrinsic::ID id = call.getIntrinsicID()) {
  case Intrinsic::amdgcn_strict_wwm:
    return copy(0, lane);
  case Intrinsic::amdgcn_readfirstlane:
    return copy(0, countr_zero(wave.active));
  case Intrinsic::amdgcn_readlane:
    return copy(0, uniform(1));
  case Intrinsic::amdgcn_writelane:
    // An inactive lane of the register may hold any other value.
    uniform(0);
    return isActive(uniform(1)) && copy(uniform(1) == lane ? 0 : 2, lane);
  case Intrinsic::amdgcn_ballot: {
    uint64_t mask = 0;
    for (unsigned other : seq(wave.size))
      mask |= isActive(other) ? number(0, other) << other : 0;
    return give(mask);
  }
  case Intrinsic::amdgcn_mbcnt_lo:
  case Intrinsic::amdgcn_mbcnt_hi: {
    uint64_t mask = number(0, lane) << (id == Intrinsic::amdgcn_mbcnt_hi) * 32;
    return give(popcount(mask & maskTrailingOnes<uint64_t>(lane)) +
                number(1, lane));
  }
  case Intrinsic::amdgcn_ds_bpermute: {
    // Some targets permute only within each half of the wave.
    uint64_t from = number(0, lane) / 4;
    return from / 32 == lane / 32 && copyOrZero(1, from);
  }
  case Intrinsic::amdgcn_ds_swizzle: {
    unsigned masks = number(1, lane);
    unsigned from = ((lane & masks) | masks >> 5) ^ masks >> 10;
    return masks < 0x8000 && copyOrZero(0, (lane & 32) | (from & 31));
  }
  case Intrinsic::amdgcn_update_dpp: {
    if (!(number(3, lane) >> lane / 16 & 1) ||
        !(number(4, lane) >> lane / 4 % 4 & 1))
      return copy(0, lane);
    int from = getDPPSource(number(2, lane), lane);
    return isActive(from) || number(5, lane) ? copyOrZero(1, from)
                                             : copy(0, lane);
  }
  default:
    return false;
  }
}

bool gcn::fuzz::evaluateCollective(const Instruction &call,
                                   Collective collective, const Wave &wave,
                                   unsigned lane, Elements &result) {
  Element value = wave.read(0, lane)[0];
  if (collective.kind != Collective::Shuffle) {
    for (unsigned other : seq(wave.size))
      if (other != lane && wave.active >> other & 1)
        value = combine(AtomicRMWInst::BinOp(collective.detail), call.getType(),
                        value, wave.read(0, other)[0]);
    result.push_back(value);
    return true;
  }
  const Element &offset = wave.read(1, lane)[0];
  if (wave.active != maskTrailingOnes<uint64_t>(wave.size) ||
      offset.state != Element::Exact || offset.bits.uge(wave.size))
    return false;
  unsigned by = offset.bits.getZExtValue();
  unsigned from =
      std::array{lane ^ by, lane - by, lane + by, by}[collective.detail];
  bool isValid = from < wave.size;
  result.push_back(isValid ? wave.read(0, from)[0]
                           : Element{value.bits, Element::Unknown});
  result.push_back({APInt(1, isValid)});
  return true;
}
