//===- Division.cpp - Integer division ------------------------------------===//
//
// The hardware has none. Each method estimates the quotient from below with a
// float reciprocal, and corrects it in integers.
//
//===----------------------------------------------------------------------===//

#include "Integers.h"
#include "llvm/Support/DivisionByConstantInfo.h"

using namespace gcn;
using namespace gcn::banking;
using namespace llvm;
using namespace gcn::opcode;

Reg Integers::divideByConstant(Reg a, const APInt &divisor, bool isSigned) {
  unsigned width = divisor.getBitWidth();
  if (!isSigned && divisor.isPowerOf2())
    return build.lshr(a, divisor.logBase2());
  if (!isSigned) {
    auto magic = UnsignedDivisionByConstantInfo::get(
        divisor, std::min(build.getKnown(a).countMinLeadingZeros(),
                          divisor.countl_zero()));
    Reg high = build.mulHigh(build.lshr(a, magic.PreShift),
                             magic.Magic.getZExtValue());
    if (magic.IsAdd)
      high = build.add(build.lshr(build.sub(a, high), 1), high);
    return build.lshr(high, magic.PostShift);
  }
  if (divisor.abs().isPowerOf2()) {
    unsigned count = divisor.countr_zero();
    Reg quotient = count ? build.ashr(build.add(a, build.lshr(build.getSign(a),
                                                              width - count)),
                                      count)
                         : a;
    return divisor.isNegative() ? build.negate(quotient) : quotient;
  }
  auto magic = SignedDivisionByConstantInfo::get(divisor);
  Reg high = build.mulHigh(a, magic.Magic.getZExtValue(), /*isSigned=*/true);
  if (magic.Magic.isNegative() != divisor.isNegative())
    high = divisor.isNegative() ? build.sub(high, a) : build.add(high, a);
  return build.add(build.ashr(high, magic.ShiftAmount),
                   build.lshr(high, width - 1));
}

std::pair<Reg, Reg> Integers::divideUnsigned(Reg a, Reg b) {
  unsigned width = getWidth(a);
  unsigned activeBits = std::max(build.getKnown(a).countMaxActiveBits(),
                                 build.getKnown(b).countMaxActiveBits());
  if (width == 64 && activeBits <= 32) {
    auto [quotient, remainder] =
        divideUnsigned(build.word(a, 0), build.word(b, 0));
    return {build.widen(quotient, false), build.widen(remainder, false)};
  }
  // Uniform operands go back to the scalar unit after each step in floats.
  auto toInteger = [&, isUniform = getCommonBank({a, b}) ==
                                   Bank::SGPR](Reg value, unsigned bits) {
    Reg whole = fromFloat(value, bits, false).low;
    return isUniform ? build.toScalar(whole) : whole;
  };
  Shape format = width == 64 && build.facts.hasFastDoubles ? s64 : s32;
  auto asFloat = [&](Reg value) {
    auto word = [&](unsigned index) {
      return toFloat({build.word(value, index), nullptr, 32}, false, format);
    };
    return width == 32
               ? word(0)
               : build.fma(word(1), build.number(0x1p32, format), word(0));
  };

  Reg divisor = asFloat(b), inverse = build.hardware("rcp", divisor), quotient,
      remainder;
  unsigned corrections = 1;
  if (activeBits <= 16) {
    quotient =
        toInteger(build.fmul(asFloat(a), build.fmul(inverse, 1 - 0x1p-20)), 32);
    build.noteBelow(quotient, 1 << 16);
    remainder = build.sub(a, build.mul(quotient, b));
  } else if (format == s32) {
    // Just under 2^width / b. Each Newton step doubles the bits that are right.
    Reg scaled = toInteger(
        build.fmul(inverse, width == 32 ? 0x1p32 - 0x1p9 : 0x1p64 - 0x1p42),
        width);
    for (unsigned step = 0; step < width / 32; ++step)
      scaled = build.add(
          scaled, build.mulHigh(scaled, build.mul(build.negate(b), scaled)));
    quotient = build.mulHigh(a, scaled);
    remainder = build.sub(a, build.mul(quotient, b));
    corrections = 2;
  } else {
    // All the roundings together are below 2^-50, so with this bias an
    // estimate is low by at most one part in 2^47.
    for (unsigned step = 0; step < 2; ++step)
      inverse = build.fma(
          build.fma(build.fneg(divisor), inverse, build.number(1, s64)),
          inverse, inverse);
    inverse = build.fmul(inverse, 1 - 0x1p-48);
    quotient = toInteger(build.fmul(asFloat(a), inverse), 64);
    remainder = build.sub(a, build.mul(quotient, b));
    Reg rest = build.widen(
        toInteger(build.fmul(asFloat(remainder), inverse), 32), false);
    quotient = build.add(quotient, rest);
    remainder = build.sub(remainder, build.mul(rest, b));
  }
  while (corrections--) {
    Reg isShort = build.compare(CmpInst::ICMP_UGE, remainder, b);
    Reg one = build.select(isShort, 1, 0);
    quotient = build.add(quotient, width == 64 ? build.widen(one, false) : one);
    // A difference that wraps is the larger.
    Reg less = build.sub(remainder, b);
    remainder = width == 64 ? build.select(isShort, less, remainder)
                            : build.choose(CmpInst::ICMP_ULT, less, remainder);
  }
  return {
      build.noteBelow(
          quotient,
          build.getKnown(a).getMaxValue().getLimitedValue(UINT64_MAX - 1) + 1),
      remainder};
}

Int Integers::divide(Int left, Int right, bool isSigned, bool wantsRemainder) {
  if (left.high) {
    Int factor = isSigned ? abs(right) : right;
    Int whole =
        shift(G_LSHR, isSigned ? abs(left) : left,
              countZeros(factor, /*isLeading=*/false, /*mayBeZero=*/false));
    if (isSigned)
      whole = select(build.bitXor(isNegative(left), isNegative(right)),
                     sub(constant(0, left.bits), whole), whole);
    return wantsRemainder ? sub(left, mul(whole, right)) : whole;
  }
  Reg a = extend(left, isSigned).low, b = extend(right, isSigned).low;
  unsigned width = getWidth(a);
  isSigned &=
      !build.getKnown(a).isNonNegative() || !build.getKnown(b).isNonNegative();
  if (std::optional<uint64_t> divisor = getConstant(b); divisor && *divisor) {
    if (wantsRemainder && !isSigned && isPowerOf2_64(*divisor))
      return left.with(build.bitAnd(a, *divisor - 1));
    if (width == 64 && !isSigned && isUInt<32>(*divisor) &&
        build.getKnown(a).countMaxActiveBits() <= 32)
      return resize(
          divide(resize(left, 32), resize(right, 32), false, wantsRemainder),
          left.bits);
    Reg quotient = divideByConstant(a, APInt(width, *divisor), isSigned);
    if (!wantsRemainder)
      return left.with(quotient);
    Reg remainder = build.sub(a, build.mul(quotient, b));
    return left.with(isSigned ? remainder
                              : build.noteBelow(remainder, *divisor));
  }
  auto magnitude = [&](Reg value) {
    if (!isSigned)
      return value;
    unsigned bits = width + 1 - build.getSignBits(value);
    if (width == 64 && bits <= 32)
      return build.widen(abs({build.word(value, 0), nullptr, 32}).low, false);
    return build.noteBelow(abs({value, nullptr, width}).low,
                           (uint64_t{1} << (bits - 1)) + 1);
  };
  auto [quotient, remainder] = divideUnsigned(magnitude(a), magnitude(b));
  Reg result = wantsRemainder ? remainder : quotient;
  if (!isSigned)
    return left.with(result);
  Reg sign = build.getSign(wantsRemainder ? a : build.bitXor(a, b));
  return left.with(build.sub(build.bitXor(result, sign), sign));
}
