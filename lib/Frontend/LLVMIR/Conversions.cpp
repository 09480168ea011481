//===- Conversions.cpp - Between integers and floats ----------------------===//

#include "Integers.h"

using namespace gcn;
using namespace gcn::banking;
using namespace llvm;
using namespace gcn::opcode;

Reg Integers::toFloat(Int a, bool isSigned, Shape format, bool isIntermediate) {
  // What an f32 cannot hold exactly is beyond the range of f16.
  if (format == s16)
    return build.convert(toFloat(a, isSigned, s32), s16);
  if (a.high) {
    // The top 64 significant bits, with the lowest set if any were dropped.
    Int magnitude = isSigned ? abs(resize(a, 128, true)) : resize(a, 128);
    Reg zeros = build.word(countZeros({magnitude.high, nullptr, 64},
                                      /*isLeading=*/true, /*mayBeZero=*/true)
                               .low,
                           0);
    Int top = shift(G_SHL, magnitude, {zeros, nullptr, 32});
    Reg dropped = build.widen(
        build.select(build.compare(CmpInst::ICMP_NE, top.low, 0), 1, 0), false);
    Reg result = toFloat({build.bitOr(top.high, dropped), nullptr, 64}, false,
                         format, isIntermediate);
    result = build.ldexp(result, build.sub(build.constant(64), zeros));
    return isSigned ? build.select(isNegative(a), build.fneg(result), result)
                    : result;
  }
  Reg value = extend(a, isSigned).low;
  auto fromWord = [&](Reg word, bool hasSign, Shape shape) {
    return build.pure(hasSign ? G_SITOFP : G_UITOFP, Bank::VGPR, shape, {word});
  };
  isSigned &= !build.getKnown(value).isNonNegative();
  unsigned bits = isSigned ? getWidth(value) + 1 - build.getSignBits(value)
                           : build.getKnown(value).countMaxActiveBits();
  Shape working = isIntermediate && bits > 24 ? s64 : format;
  if (bits <= 32)
    return fromWord(build.word(value, 0), isSigned, working);
  if (format == s64)
    return build.fma(fromWord(build.word(value, 1), isSigned, s64),
                     build.number(0x1p32, s64),
                     fromWord(build.word(value, 0), false, s64));

  // The top 32 significant bits, with the lowest set if any were dropped.
  Reg magnitude = isSigned ? abs({value, nullptr, 64}).low : value;
  Reg zeros = build.choose(
      CmpInst::ICMP_ULT,
      build.countBits(G_AMDGPU_FFBH_U32, build.word(magnitude, 1)), 32);
  Reg top = build.shl(magnitude, zeros);
  top = build.bitOr(build.word(top, 1),
                    build.choose(CmpInst::ICMP_ULT, build.word(top, 0), 1));
  Reg result = build.ldexp(fromWord(top, false, working),
                           build.sub(build.constant(32), zeros));
  return isSigned ? build.copySign(
                        result, working == s64 ? value : build.word(value, 1))
                  : result;
}

Int Integers::fromFloat(Reg a, unsigned bits, bool isSigned) {
  auto toWord = [&](Reg value, bool hasSign) {
    return build.pure(hasSign ? G_FPTOSI : G_FPTOUI, Bank::VGPR, s32, {value});
  };
  if (bits <= 32 || getShape(a) == s16)
    return resize(
        {toWord(getShape(a) == s16 ? build.convert(a, s32) : a, isSigned),
         nullptr, 32},
        bits, isSigned);
  if (bits > 64) {
    Reg whole =
        build.floatOp(G_INTRINSIC_TRUNC, build.fabs(build.convert(a, s64)));
    Reg high = build.floatOp(G_FFLOOR, build.fmul(whole, 0x1p-64));
    Reg low = build.fma(high, build.number(-0x1p64, s64), whole);
    Int magnitude{fromFloat(low, 64, false).low, fromFloat(high, 64, false).low,
                  bits};
    return isSigned ? select(build.fcompare(CmpInst::FCMP_OLT, a, 0.0),
                             sub(constant(0, bits), magnitude), magnitude)
                    : magnitude;
  }
  // The low word of a negative number needs more bits than an f32 has.
  Reg whole =
      build.floatOp(G_INTRINSIC_TRUNC, isSigned ? build.convert(a, s64) : a);
  Reg high = build.floatOp(G_FFLOOR, build.fmul(whole, 0x1p-32));
  Reg low = build.fma(high, build.number(-0x1p32, getShape(whole)), whole);
  return {build.merge({toWord(low, false), toWord(high, isSigned)}), nullptr,
          bits};
}

Int Integers::fromFloatSaturating(Reg a, unsigned bits, bool isSigned) {
  if (getShape(a) == s16)
    a = build.convert(a, s32);
  Int most = constant(isSigned ? APInt::getSignedMaxValue(bits)
                               : APInt::getMaxValue(bits));
  Int least = constant(isSigned ? APInt::getSignedMinValue(bits)
                                : APInt::getZero(bits));
  if (bits <= 32) {
    // The hardware saturates to a word, and makes a NaN zero.
    Int word = choose(isSigned ? CmpInst::ICMP_SLT : CmpInst::ICMP_ULT,
                      fromFloat(a, 32, isSigned), resize(most, 32, isSigned));
    return resize(isSigned
                      ? choose(CmpInst::ICMP_SGT, word, resize(least, 32, true))
                      : word,
                  bits);
  }
  double limit = std::ldexp(1, bits - isSigned);
  Int result =
      select(build.fcompare(CmpInst::FCMP_OLT, a, isSigned ? -limit : 0), least,
             fromFloat(a, bits, isSigned));
  result = select(build.fcompare(CmpInst::FCMP_OGE, a, limit), most, result);
  return select(build.fcompare(CmpInst::FCMP_UNO, a, a), constant(0, bits),
                result);
}
