//===- Integers.cpp - Integers of any width up to 128 bits ----------------===//

#include "Integers.h"
#include "llvm/IR/Instructions.h"

using namespace gcn;
using namespace gcn::banking;
using namespace llvm;
using namespace gcn::opcode;

Int Integers::read(ArrayRef<Byte> bytes, unsigned bits) {
  if (bits == 1)
    return {build.select(build.gather(bytes, s1), 1, 0), nullptr, bits};
  if (bits <= 64)
    return {build.gather(bytes, bits <= 32 ? s32 : s64), nullptr, bits};
  return {build.gather(bytes.take_front(8), s64),
          build.gather(bytes.drop_front(8), s64), bits};
}

void Integers::write(Int value, Bytes &out) {
  if (value.bits == 1)
    return out.push_back(
        {build.compare(CmpInst::ICMP_NE, build.bitAnd(value.low, 1), 0)});
  unsigned size = divideCeil(value.bits, 8);
  appendBytes(out, value.low, std::min(size, 8u));
  if (value.high)
    appendBytes(out, value.high, size - 8);
}

Int Integers::constant(const APInt &value) {
  unsigned bits = value.getBitWidth();
  APInt wide = value.zext(128);
  return {build.constant(wide.extractBitsAsZExtValue(64, 0),
                         bits <= 32 ? s32 : s64),
          bits > 64 ? build.constant(wide.extractBitsAsZExtValue(64, 64), s64)
                    : nullptr,
          bits};
}

Int Integers::extend(Int a, bool isSigned) {
  if (a.high)
    return {a.low, build.extendInReg(a.high, a.bits - 64, isSigned), a.bits};
  return a.with(build.extendInReg(a.low, a.bits, isSigned));
}

Int Integers::resize(Int a, unsigned bits, bool isSigned) {
  if (bits > a.bits)
    a = extend(a, isSigned);
  if (bits <= 32)
    return {build.word(a.low, 0), nullptr, bits};
  Reg low = a.bits <= 32 ? build.widen(a.low, isSigned) : a.low;
  if (bits <= 64)
    return {low, nullptr, bits};
  return {low,
          a.high     ? a.high
          : isSigned ? build.getSign(low)
                     : build.constant(0, s64),
          bits};
}

SmallVector<Reg, 4> Integers::getWords(Int a) {
  SmallVector<Reg, 4> words;
  for (unsigned index = 0; 32 * index < a.bits; ++index)
    words.push_back(build.word(index < 2 ? a.low : a.high, index % 2));
  return words;
}

Int Integers::add(Int a, Int b, uint32_t flags) {
  Reg low = build.add(a.low, b.low, a.fillsRegister() ? flags : 0);
  if (!a.high)
    return a.with(low);
  Reg carry = build.select(build.compare(CmpInst::ICMP_ULT, low, a.low), 1, 0);
  return {low, build.add(build.add(a.high, b.high), build.widen(carry, false)),
          a.bits};
}

Int Integers::sub(Int a, Int b) {
  Reg low = build.sub(a.low, b.low);
  if (!a.high)
    return a.with(low);
  Reg borrow =
      build.select(build.compare(CmpInst::ICMP_ULT, a.low, b.low), 1, 0);
  return {low, build.sub(build.sub(a.high, b.high), build.widen(borrow, false)),
          a.bits};
}

Int Integers::mul(Int a, Int b, uint32_t flags) {
  // Whatever lies above the low 24 bits cannot reach a narrower product.
  if (a.bits <= 24 && getCommonBank({a.low, b.low}) == Bank::VGPR &&
      !getConstant(b.low))
    return a.with(build.intrinsic("llvm.amdgcn.mul.u24", s32, {a.low, b.low}));
  Reg low = build.mul(a.low, b.low, a.fillsRegister() ? flags : 0);
  if (!a.high)
    return a.with(low);
  Reg crossed = build.add(build.mul(a.low, b.high), build.mul(a.high, b.low));
  return {low, build.add(crossed, build.mulHigh(a.low, b.low)), a.bits};
}

Int Integers::logic(unsigned opcode, Int a, Int b, uint32_t flags) {
  // Clearing what lies above makes the result's bits known.
  if (opcode == G_AND && getConstant(b.low))
    b = extend(b, false);
  return {build.logic(opcode, a.low, b.low, a.fillsRegister() ? flags : 0),
          a.high ? build.logic(opcode, a.high, b.high) : nullptr, a.bits};
}

/// Bits move from the `near` pair towards the far one, and leave there.
Int Integers::shiftWide(unsigned opcode, Int a, Reg amount) {
  bool isLeft = opcode == G_SHL;
  Reg near = isLeft ? a.low : a.high, far = isLeft ? a.high : a.low;
  unsigned forward = isLeft ? G_SHL : G_LSHR,
           backward = isLeft ? G_LSHR : G_SHL;
  // In two steps, since no shift moves by all 64 bits.
  Reg crossing = build.shift(backward, build.shift(backward, near, 1),
                             build.bitNot(amount));
  Reg moved = build.shift(opcode, near, amount);
  Reg isShort = build.compare(CmpInst::ICMP_EQ, build.bitAnd(amount, 64), 0);
  far = build.select(
      isShort, build.bitOr(build.shift(forward, far, amount), crossing), moved);
  near = build.select(isShort, moved,
                      opcode == G_ASHR ? build.getSign(near)
                                       : build.constant(0, s64));
  return {isLeft ? near : far, isLeft ? far : near, a.bits};
}

Int Integers::shift(unsigned opcode, Int a, Int by, uint32_t flags) {
  Reg amount = build.word(by.bits < 8 ? extend(by, false).low : by.low, 0);
  if (opcode != G_SHL)
    a = extend(a, opcode == G_ASHR);
  if (a.high)
    return shiftWide(opcode, a, amount);
  return a.with(
      build.shift(opcode, a.low, amount, a.fillsRegister() ? flags : 0));
}

Reg Integers::compare(Predicate predicate, Int a, Int b) {
  bool isSigned = ICmpInst::isSigned(predicate);
  if (ICmpInst::isEquality(predicate) && !a.high)
    isSigned = build.getSignBits(a.low) + a.bits > getWidth(a.low) &&
               !build.getKnown(a.low).isNonNegative();
  a = extend(a, isSigned);
  b = extend(b, isSigned);
  if (!a.high)
    return build.compare(predicate, a.low, b.low);
  return build.select(
      build.compare(CmpInst::ICMP_EQ, a.high, b.high),
      build.compare(ICmpInst::getUnsignedPredicate(predicate), a.low, b.low),
      build.compare(predicate, a.high, b.high));
}

Int Integers::select(Reg condition, Int a, Int b) {
  return {build.select(condition, a.low, b.low),
          a.high ? build.select(condition, a.high, b.high) : nullptr, a.bits};
}

Int Integers::choose(Predicate predicate, Int a, Int b) {
  if (a.high)
    return select(compare(predicate, a, b), a, b);
  bool isSigned = ICmpInst::isSigned(predicate);
  return a.with(build.choose(predicate, extend(a, isSigned).low,
                             extend(b, isSigned).low));
}

Int Integers::abs(Int a) {
  a = extend(a, true);
  if (!a.high && build.getKnown(a.low).isNonNegative())
    return a;
  if (a.bits <= 32)
    return a.with(build.pure(G_ABS, getBank(a.low), s32, {a.low}));
  Int sign = shift(G_ASHR, a, a.bits - 1);
  return sub(logic(G_XOR, a, sign), sign);
}
