//===- Overflow.cpp - Arithmetic that notices overflow --------------------===//

#include "Integers.h"

using namespace gcn;
using namespace gcn::banking;
using namespace llvm;
using namespace gcn::opcode;

Reg Integers::overflowsWideProduct(Int a, Int b, bool isSigned) {
  auto magnitude = [&](Int value) {
    return isSigned ? abs(resize(value, 128, true)) : resize(value, 128);
  };
  auto isSet = [&](Reg pair) {
    return build.compare(CmpInst::ICMP_NE, pair, 0);
  };
  Int left = magnitude(a), right = magnitude(b), product = mul(left, right);
  // Past 128 bits: both have a high pair, a cross product has, or the sum
  // carries.
  Reg overflows = build.bitAnd(isSet(left.high), isSet(right.high));
  overflows = build.bitOr(
      overflows, isSet(build.bitOr(build.mulHigh(left.high, right.low),
                                   build.mulHigh(left.low, right.high))));
  overflows =
      build.bitOr(overflows, build.compare(CmpInst::ICMP_ULT, product.high,
                                           build.mulHigh(left.low, right.low)));
  Int most = constant(APInt::getLowBitsSet(128, a.bits - isSigned));
  if (isSigned)
    most = select(build.bitXor(isNegative(a), isNegative(b)),
                  add(most, constant(1, 128)), most);
  return build.bitOr(overflows, compare(CmpInst::ICMP_UGT, product, most));
}

std::pair<Int, Reg> Integers::withOverflow(unsigned opcode, Int a, Int b,
                                           bool isSigned) {
  if (opcode == G_SHL) {
    Int shifted = shift(G_SHL, a, b);
    return {shifted, compare(CmpInst::ICMP_NE,
                             shift(isSigned ? G_ASHR : G_LSHR, shifted, b), a)};
  }
  if (opcode == G_MUL && a.high)
    return {mul(a, b), overflowsWideProduct(a, b, isSigned)};
  if (opcode == G_MUL) {
    unsigned bits = 2 * a.bits;
    Int whole = mul(resize(a, bits, isSigned), resize(b, bits, isSigned)),
        product = resize(whole, a.bits);
    return {product,
            compare(CmpInst::ICMP_NE, resize(product, bits, isSigned), whole)};
  }
  bool adds = opcode == G_ADD;
  Int result = adds ? add(a, b) : sub(a, b);
  if (!isSigned)
    return {result, adds ? compare(CmpInst::ICMP_ULT, result, a)
                         : compare(CmpInst::ICMP_ULT, a, b)};
  // The result should be below `a` just if `b` pulls it down.
  return {result,
          build.bitXor(compare(CmpInst::ICMP_SLT, result, a),
                       compare(adds ? CmpInst::ICMP_SLT : CmpInst::ICMP_SGT, b,
                               constant(0, a.bits)))};
}

Int Integers::saturating(unsigned opcode, Int a, Int b, bool isSigned) {
  unsigned bits = a.bits;
  bool adds = opcode == G_ADD;
  if (opcode != G_SHL && bits == 32 &&
      getCommonBank({a.low, b.low}) == Bank::VGPR)
    return a.with(build.pure(isSigned ? (adds ? G_SADDSAT : G_SSUBSAT)
                                      : (adds ? G_UADDSAT : G_USUBSAT),
                             Bank::VGPR, s32, {a.low, b.low}));
  if (opcode == G_SUB && !isSigned)
    return sub(choose(CmpInst::ICMP_UGT, a, b), b);
  Int most = constant(isSigned ? APInt::getSignedMaxValue(bits)
                               : APInt::getMaxValue(bits));
  Int least = constant(APInt::getSignedMinValue(bits));
  if (opcode != G_SHL && bits < 32) {
    auto wide = [&](Int value) { return resize(value, 32, isSigned); };
    Int result = adds ? add(wide(a), wide(b)) : sub(wide(a), wide(b));
    result = choose(CmpInst::ICMP_SLT, result, wide(most));
    return resize(isSigned ? choose(CmpInst::ICMP_SGT, result, wide(least))
                           : result,
                  bits);
  }
  auto [result, overflows] = withOverflow(opcode, a, b, isSigned);
  return select(overflows, isSigned ? select(isNegative(a), least, most) : most,
                result);
}
