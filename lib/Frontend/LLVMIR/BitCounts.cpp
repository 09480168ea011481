//===- BitCounts.cpp - Counting, reversing and rotating bits --------------===//

#include "Integers.h"

using namespace gcn;
using namespace gcn::banking;
using namespace llvm;
using namespace gcn::opcode;

Int Integers::countOnes(Int a) {
  if (a.bits == 64 && isScalar(a.low) && !getConstant(a.low))
    return resize({build.countBits(G_CTPOP, a.low), nullptr, 32}, 64);
  Reg count = build.constant(0);
  for (Reg word : getWords(extend(a, false)))
    count = build.add(count, build.countBits(G_CTPOP, word));
  return resize({count, nullptr, 32}, a.bits);
}

Int Integers::countZeros(Int a, bool isLeading, bool mayBeZero) {
  SmallVector<Reg, 4> words = getWords(extend(a, false));
  unsigned padding = isLeading ? 32 * words.size() - a.bits : 0;
  // The scalar unit searches a pair at once.
  if (a.bits == 64 && isScalar(a.low) && !getConstant(a.low))
    words = {a.low};
  if (isLeading)
    std::reverse(words.begin(), words.end());
  // A word of zeros counts as -1, which the `or` keeps and the minimum drops.
  Reg count = build.constant(mayBeZero ? a.bits + padding : ~0u);
  for (auto [index, word] : enumerate(words))
    count =
        build.choose(CmpInst::ICMP_ULT, count,
                     build.bitOr(build.countBits(isLeading ? G_AMDGPU_FFBH_U32
                                                           : G_AMDGPU_FFBL_B32,
                                                 word),
                                 32 * index));
  return resize({build.sub(count, padding), nullptr, 32}, a.bits);
}

Int Integers::reverseBits(Int a) {
  Bytes reversed;
  SmallVector<Reg, 4> words = getWords(a);
  for (Reg word : reverse(words))
    appendBytes(reversed, build.pure(G_BITREVERSE, getBank(word), s32, {word}),
                4);
  unsigned padded = 32 * words.size();
  return resize(shift(G_LSHR, read(reversed, padded), padded - a.bits), a.bits);
}

/// Modulo its own width, as a word.
Int Integers::reduceAmount(Int amount) {
  Int width = constant(amount.bits, 32), sum = constant(0, 32);
  if (isPowerOf2_32(amount.bits))
    return resize(logic(G_AND, amount, constant(amount.bits - 1, amount.bits)),
                  32);
  auto reduce = [&](Int word) {
    return divide(word, width, /*isSigned=*/false, /*wantsRemainder=*/true);
  };
  SmallVector<Reg, 4> words = getWords(extend(amount, false));
  for (Reg word : reverse(words))
    sum = reduce(add(mul(sum, constant((uint64_t{1} << 32) % amount.bits, 32)),
                     reduce({word, nullptr, 32})));
  return sum;
}

Int Integers::funnelShift(Int high, Int low, Int by, bool isLeft) {
  unsigned bits = high.bits;
  Int amount = reduceAmount(by);
  std::optional<uint64_t> fixed = getConstant(amount.low);
  if (fixed == 0u)
    return isLeft ? high : low;
  auto align = [&](Reg above, Reg below, Reg count) {
    return build.pure(G_FSHR, Bank::VGPR, s32, {above, below, count});
  };
  bool isVectorShift = !high.high && getCommonBank({high.low, low.low,
                                                    amount.low}) == Bank::VGPR;
  if (isVectorShift && high.fillsRegister() && fixed) {
    unsigned right = isLeft ? bits - *fixed : *fixed;
    SmallVector<Reg, 4> words = getWords(low), result;
    append_range(words, getWords(high));
    for (unsigned at = right / 32; result.size() < bits / 32; ++at)
      result.push_back(right % 32 ? align(words[at + 1], words[at],
                                          build.constant(right % 32))
                                  : words[at]);
    return high.with(build.merge(result));
  }
  if (isVectorShift && bits == 32 && (!isLeft || high.low == low.low))
    return high.with(
        align(high.low, low.low, isLeft ? build.negate(by.low) : by.low));
  // In two steps, since no shift moves by the whole width.
  Int rest = sub(constant(bits - 1, 32), amount);
  if (isLeft)
    return logic(G_OR, shift(G_SHL, high, amount),
                 shift(G_LSHR, shift(G_LSHR, low, 1), rest));
  return logic(G_OR, shift(G_SHL, shift(G_SHL, high, 1), rest),
               shift(G_LSHR, low, amount));
}
