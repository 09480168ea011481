//===- Overflow.cpp - Arithmetic that notices overflow --------------------===//

#include "Integers.h"

using namespace gcn;
using namespace gcn::banking;
using namespace llvm;
using namespace gcn::opcode;

std::pair<Int, Reg> Integers::withOverflow(unsigned opcode, Int a, Int b,
                                           bool isSigned) {
  if (opcode == G_SHL) {
    Int shifted = shift(G_SHL, a, b);
    return {shifted, compare(CmpInst::ICMP_NE,
                             shift(isSigned ? G_ASHR : G_LSHR, shifted, b), a)};
  }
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
