//===- FloatOps.cpp - The float operations of the hardware ----------------===//

#include "Builder.h"
#include "llvm/ADT/APFloat.h"

using namespace gcn;
using namespace gcn::banking;
using namespace llvm;
using namespace gcn::opcode;

/// `bits` in each element.
static uint64_t splat(uint64_t bits, Shape shape) {
  return shape.lanes ? bits | bits << shape.elementBits : bits;
}

static uint64_t getSignMask(Shape shape) {
  return splat(uint64_t{1} << (shape.elementBits - 1), shape);
}

Reg Builder::number(double value, Shape shape) {
  APFloat rounded(value);
  bool isInexact;
  rounded.convert(shape.elementBits == 16   ? APFloat::IEEEhalf()
                  : shape.elementBits == 32 ? APFloat::IEEEsingle()
                                            : APFloat::IEEEdouble(),
                  APFloat::rmNearestTiesToEven, &isInexact);
  return constant(splat(rounded.bitcastToAPInt().getZExtValue(), shape), shape);
}

Reg Builder::floatOp(unsigned opcode, ArrayRef<Reg> operands, uint32_t flags) {
  return pure(opcode, Bank::VGPR, getShape(operands[0]),
              SmallVector<Input, 3>(operands), flags);
}

Reg Builder::hardware(StringRef called, ArrayRef<Reg> operands) {
  return intrinsic("llvm.amdgcn." + called, getShape(operands[0]),
                   SmallVector<Input, 3>(operands));
}

Reg Builder::fneg(Reg a) {
  if (std::optional<uint64_t> bits = getConstant(a))
    return constant(*bits ^ getSignMask(getShape(a)), getShape(a));
  if (InstOp inner = getDefinition(a, G_FNEG))
    return inner->getOperand(0);
  return pure(G_FNEG, getBank(a), getShape(a), {a});
}

Reg Builder::fabs(Reg a) {
  if (std::optional<uint64_t> bits = getConstant(a))
    return constant(*bits & ~getSignMask(getShape(a)), getShape(a));
  if (getDefinition(a, G_FNEG) || getDefinition(a, G_FABS))
    return fabs(a.getDefiningOp()->getOperand(0));
  return pure(G_FABS, getBank(a), getShape(a), {a});
}

Reg Builder::copySign(Reg magnitude, Reg sign) {
  Shape shape = getShape(magnitude);
  if (shape == s64)
    return merge(
        {word(magnitude, 0), copySign(word(magnitude, 1), word(sign, 1))});
  Reg rest = constant(~getSignMask(shape)), a = as(magnitude, s32),
      b = as(sign, s32);
  if (getCommonBank({a, b}) == Bank::SGPR || getConstant(a))
    return as(bitOr(bitAnd(b, bitNot(rest)), bitAnd(a, rest)), shape);
  return as(intrinsic("gcn.bfi", s32, {rest, a, b}), shape);
}

Reg Builder::ldexp(Reg a, Arg exponent) {
  return floatOp(G_FLDEXP, {a, resolve(exponent, s32)});
}

Reg Builder::fcompare(Predicate predicate, Reg a, Reg b) {
  if (predicate == CmpInst::FCMP_FALSE || predicate == CmpInst::FCMP_TRUE)
    return constant(predicate == CmpInst::FCMP_TRUE, s1);
  return pure(
      G_FCMP, Bank::LaneMask, s1,
      {Operand::attribute(getPredicateAttr(ops.getContext(), predicate)), a,
       b});
}

Reg Builder::isClass(Reg a, FPClassTest classes) {
  return intrinsic("llvm.amdgcn.class", s1, {a, constant(classes)},
                   Bank::LaneMask);
}

Reg Builder::roundToOdd(Reg a) {
  if (!(getShape(a) == s64))
    return convert(a, s32);
  Reg near = convert(a, s32), back = convert(near, s64);
  Reg isTooLarge = fcompare(CmpInst::FCMP_OGT, fabs(back), fabs(a));
  Reg odd = bitOr(sub(near, select(isTooLarge, 1, 0)), 1);
  return select(fcompare(CmpInst::FCMP_ONE, back, a), odd, near);
}

Reg Builder::convert(Reg a, Shape to) {
  unsigned from = getWidth(a);
  if (from == to.getBits())
    return a;
  if (from != 32 && !(to == s32))
    return convert(roundToOdd(a), to);
  return pure(from < to.getBits() ? G_FPEXT : G_FPTRUNC, Bank::VGPR, to, {a});
}

Reg Builder::toBFloat(Reg a) {
  if (chip.hasOpcode(V_CVT_PK_BF16_F32_e64))
    return intrinsic("gcn.cvt.pk.bf16.f32", s32, {a, undef(s32)});
  constexpr uint32_t quiet = 0x400000;
  Reg rounded = add(add(bitAnd(lshr(a, 16), 1), a), 0x7fff);
  return lshr(
      select(fcompare(CmpInst::FCMP_UNO, a, a), bitOr(a, quiet), rounded), 16);
}
