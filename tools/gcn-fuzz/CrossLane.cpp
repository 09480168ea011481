//===- CrossLane.cpp - What operations on a whole wave compute ------------===//

#include "CrossLane.h"

#include "llvm/IR/IntrinsicsAMDGPU.h"

using namespace llvm;
using namespace gcn::fuzz;

bool gcn::fuzz::isCrossLane(const Instruction &instruction) {
  auto *call = dyn_cast<CallInst>(&instruction);
  return call && Intrinsic::isTargetIntrinsic(call->getIntrinsicID());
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

/// A lane holds eight bytes of one row of A, and of one column of B. It gets
/// runs of four rows of one column of the square result.
static bool multiplyMatrices(const Wave &wave, unsigned lane, unsigned side,
                             Elements &result) {
  if (wave.active != ~uint64_t(0))
    return false;
  unsigned groups = wave.size / side;
  for (auto [index, addend] : enumerate(wave.read(2, lane))) {
    unsigned row = index / 4 * 4 * groups + lane / side * 4 + index % 4;
    Element sum = addend;
    for (unsigned group : seq(groups)) {
      const Element &a = wave.read(0, group * side + row)[0];
      const Element &b = wave.read(1, group * side + lane % side)[0];
      sum.state = std::max({sum.state, a.state, b.state});
      for (unsigned shift = 0; shift < 64; shift += 8)
        sum.bits += int8_t(a.bits.getZExtValue() >> shift) *
                    int8_t(b.bits.getZExtValue() >> shift);
    }
    result.push_back(sum);
  }
  return true;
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
    return uniform(0),
           isActive(uniform(1)) && copy(uniform(1) == lane ? 0 : 2, lane);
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
  case Intrinsic::amdgcn_mfma_i32_16x16x32_i8:
    return multiplyMatrices(wave, lane, 16, result);
  case Intrinsic::amdgcn_mfma_i32_32x32x16_i8:
    return multiplyMatrices(wave, lane, 32, result);
  default:
    return false;
  }
}
