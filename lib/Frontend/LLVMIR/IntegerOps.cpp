//===- IntegerOps.cpp - Words, pairs and booleans -------------------------===//
//
// What is noted about a result never rests on its flags, which an equal
// instruction without them takes away.
//
//===----------------------------------------------------------------------===//

#include "Builder.h"
#include "gcn/Machine/Instructions.h"
#include "llvm/IR/Instructions.h"

using namespace gcn;
using namespace gcn::banking;
using namespace llvm;
using namespace gcn::opcode;

Reg Builder::binary(unsigned opcode, Reg a, Reg b, const KnownBits &known,
                    uint32_t flags, unsigned signBits) {
  if (known.isConstant())
    return constant(known.getConstant().getZExtValue(), getShape(a));
  Bank bank = getCommonBank({a, b});
  if (bank == Bank::VGPR && getWidth(a) == 1)
    bank = Bank::LaneMask;
  return note(pure(opcode, bank, getShape(a), {a, b}, flags), known, signBits);
}

/// Whether a pair has nothing in its high word, so that one word can do.
static bool fitsWord(const KnownBits &known) {
  return known.getBitWidth() == 64 && known.countMaxActiveBits() <= 32;
}

/// The instruction that makes `reg` from something and a constant.
static std::optional<std::pair<InstOp, uint64_t>>
matchWithConstant(Reg reg, unsigned opcode) {
  if (InstOp inst = getDefinition(reg, opcode))
    if (std::optional<uint64_t> bits = getConstant(inst->getOperand(1)))
      return std::pair(inst, *bits);
  return std::nullopt;
}

Reg Builder::add(Reg a, Arg other, uint32_t flags) {
  Reg b = resolve(other, getShape(a));
  if (getConstant(a))
    std::swap(a, b);
  if (std::optional<uint64_t> addend = getConstant(b)) {
    if (!*addend)
      return a;
    if (auto inner = matchWithConstant(a, G_ADD))
      return add(inner->first->getOperand(0), *addend + inner->second,
                 flags & inner->first.getProperties().flags & NoUnsignedWrap);
  }
  KnownBits left = getKnown(a), right = getKnown(b),
            sum = KnownBits::add(left, right);
  bool mayWrap;
  (void)left.getMaxValue().uadd_ov(right.getMaxValue(), mayWrap);
  if (!mayWrap)
    flags |= NoUnsignedWrap;
  if (getSignBits(a) > 1 && getSignBits(b) > 1)
    flags |= NoSignedWrap;
  if (fitsWord(sum))
    return widen(note(add(word(a, 0), word(b, 0), flags & NoUnsignedWrap),
                      sum.trunc(32)),
                 false);
  return binary(G_ADD, a, b, sum, flags,
                std::max(std::min(getSignBits(a), getSignBits(b)), 2u) - 1);
}

Reg Builder::sub(Reg a, Arg other) {
  Reg b = resolve(other, getShape(a));
  if (std::optional<uint64_t> bits = getConstant(b))
    return add(a, -*bits);
  if (auto bit = matchWithConstant(b, G_AND);
      bit && bit->second == 1 && getConstant(a) == 0u)
    return extendInReg(bit->first->getOperand(0), 1, /*isSigned=*/true);
  return binary(G_SUB, a, b, KnownBits::sub(getKnown(a), getKnown(b)), 0,
                std::max(std::min(getSignBits(a), getSignBits(b)), 2u) - 1);
}

Reg Builder::mulWide(Reg a, Reg b) {
  Reg aLow = word(a, 0), bLow = word(b, 0);
  bool isUnsigned = fitsWord(getKnown(a)) && fitsWord(getKnown(b));
  bool isSigned = !isUnsigned && getSignBits(a) > 32 && getSignBits(b) > 32;
  bool isScalarProduct = getCommonBank({a, b}) == Bank::SGPR;
  if (!isUnsigned && !isSigned &&
      chip.hasOpcode(isScalarProduct ? S_MUL_U64 : V_MUL_U64_e64))
    return pure(G_MUL, getCommonBank({a, b}), s64, {a, b});
  Reg product =
      getConstant(aLow) && getConstant(bLow)
          ? merge({mul(aLow, bLow), mulHigh(aLow, bLow, isSigned)})
          : intrinsic(isSigned ? "gcn.mul.i64.i32" : "gcn.mul.u64.u32", s64,
                      {aLow, bLow}, getCommonBank({aLow, bLow}));
  if (isUnsigned || isSigned)
    return product;
  Reg crossed = add(mul(aLow, word(b, 1)), mul(word(a, 1), bLow));
  return merge({word(product, 0), add(crossed, word(product, 1))});
}

Reg Builder::mul(Reg a, Arg other, uint32_t flags) {
  Reg b = resolve(other, getShape(a));
  if (getConstant(a))
    std::swap(a, b);
  if (std::optional<uint64_t> factor = getConstant(b);
      factor && isPowerOf2_64(*factor))
    return shl(a, Log2_64(*factor), flags & NoUnsignedWrap);
  KnownBits left = getKnown(a), right = getKnown(b),
            product = KnownBits::mul(left, right);
  int width = getWidth(a);
  unsigned signBits =
      std::max<int>(getSignBits(a) + getSignBits(b) - width - 1, 1);
  if (product.isConstant())
    return binary(G_MUL, a, b, product);
  if (fitsWord(product))
    return widen(mul(word(a, 0), word(b, 0)), false);
  if (width == 64)
    return note(mulWide(a, b), product, signBits);
  // The 24-bit multipliers run at the full rate.
  bool isUnsigned =
      left.countMaxActiveBits() <= 24 && right.countMaxActiveBits() <= 24;
  if (getCommonBank({a, b}) == Bank::VGPR &&
      (isUnsigned || (getSignBits(a) > 8 && getSignBits(b) > 8)))
    return note(
        intrinsic(isUnsigned ? "llvm.amdgcn.mul.u24" : "llvm.amdgcn.mul.i24",
                  s32, {a, b}),
        product, signBits);
  return binary(G_MUL, a, b, product, flags, signBits);
}

Reg Builder::mulHigh(Reg a, Arg other, bool isSigned) {
  Reg b = resolve(other, getShape(a));
  if (getWidth(a) == 32)
    return binary(isSigned ? G_SMULH : G_UMULH, a, b,
                  (isSigned ? KnownBits::mulhs
                            : KnownBits::mulhu)(getKnown(a), getKnown(b)));
  auto wide = [&](Reg reg, unsigned index) {
    return widen(word(reg, index), false);
  };
  Reg low = widen(mulHigh(word(a, 0), word(b, 0)), false);
  Reg first = add(mul(wide(a, 1), wide(b, 0)), low);
  Reg second = add(mul(wide(a, 0), wide(b, 1)), wide(first, 0));
  Reg high =
      add(add(mul(wide(a, 1), wide(b, 1)), wide(first, 1)), wide(second, 1));
  return isSigned ? sub(sub(high, bitAnd(getSign(a), b)), bitAnd(getSign(b), a))
                  : high;
}

Reg Builder::logic(unsigned opcode, Reg a, Arg other, uint32_t flags) {
  Reg b = resolve(other, getShape(a));
  if (getConstant(a))
    std::swap(a, b);
  KnownBits left = getKnown(a), right = getKnown(b);
  // Whether the operation leaves a value as it is, with such another one.
  auto keeps = [&](const KnownBits &value, const KnownBits &with) {
    return (opcode == G_AND  ? value.Zero | with.One
            : opcode == G_OR ? value.One | with.Zero
                             : with.Zero)
        .isAllOnes();
  };
  if (keeps(left, right) || (a == b && opcode != G_XOR))
    return a;
  if (keeps(right, left))
    return b;
  if (auto inner = matchWithConstant(a, opcode); inner && right.isConstant())
    return logic(opcode, inner->first->getOperand(0),
                 logic(opcode, b, inner->second));
  if (opcode != G_AND && KnownBits::haveNoCommonBitsSet(left, right)) {
    opcode = G_OR;
    flags |= Disjoint;
  }
  KnownBits known = opcode == G_AND  ? left & right
                    : opcode == G_OR ? left | right
                                     : left ^ right;
  auto isPair = [](Reg reg) {
    return isScalar(reg) && !getConstant(reg) &&
           !getDefinition(reg, G_MERGE_VALUES);
  };
  unsigned signBits = std::min(getSignBits(a), getSignBits(b));
  bool isInline =
      right.isConstant() && isInlineInteger(right.getConstant().getSExtValue());
  if (getWidth(a) == 64 &&
      !(isPair(a) && (isPair(b) || (isInline && opcode == G_XOR))) && a != b)
    return merge({logic(opcode, word(a, 0), word(b, 0), flags),
                  logic(opcode, word(a, 1), word(b, 1), flags)});
  return binary(opcode, a, b, known, flags, signBits);
}

Reg Builder::bitNot(Reg a) {
  for (unsigned opcode : {G_ICMP, G_FCMP})
    if (InstOp test = getDefinition(a, opcode)) {
      Predicate inverse = CmpInst::getInversePredicate(*getPredicate(test));
      return opcode == G_ICMP
                 ? compare(inverse, test->getOperand(0), test->getOperand(1))
                 : fcompare(inverse, test->getOperand(0), test->getOperand(1));
    }
  return bitXor(a, -1);
}

Reg Builder::shift(unsigned opcode, Reg a, Arg by, uint32_t flags) {
  Reg amount = resolve(by, s32);
  unsigned width = getWidth(a),
           signBits = opcode == G_ASHR ? getSignBits(a) : 1;
  KnownBits known = getKnown(a);
  if (opcode == G_ASHR && known.isNonNegative())
    opcode = G_LSHR;
  std::optional<uint64_t> fixed = getConstant(amount);
  if (!fixed) {
    if (auto masked = matchWithConstant(amount, G_AND);
        masked && ~masked->second % width == 0)
      amount = masked->first->getOperand(0);
    KnownBits rest(width);
    if (opcode == G_SHL)
      rest.Zero.setLowBits(known.countMinTrailingZeros());
    else
      rest.Zero.setHighBits(known.countMinLeadingZeros());
    return binary(opcode, a, amount, rest, 0, signBits);
  }

  unsigned count = *fixed % width;
  if (!count || (opcode == G_ASHR && signBits == width))
    return a;
  if (auto inner = matchWithConstant(a, opcode);
      inner && inner->second + count < width)
    return shift(opcode, inner->first->getOperand(0), inner->second + count,
                 flags & inner->first.getProperties().flags);
  if (opcode == G_SHL) {
    uint64_t kept = maskTrailingOnes<uint64_t>(width - count);
    if (auto masked = matchWithConstant(a, G_AND);
        masked && (masked->second & kept) == kept)
      return shl(masked->first->getOperand(0), count);
    if (auto lowered = matchWithConstant(a, G_LSHR);
        lowered && lowered->second == count)
      return bitAnd(lowered->first->getOperand(0), kept << count);
  }
  if (count >= 32 && opcode == G_SHL)
    return merge({constant(0), shl(word(a, 0), count - 32)});
  if (count >= 32)
    return widen(shift(opcode, word(a, 1), count - 32), opcode == G_ASHR);
  if (opcode == G_LSHR && fitsWord(known))
    return widen(lshr(word(a, 0), count), false);
  if (opcode == G_SHL && known.countMinLeadingZeros() >= count)
    flags |= NoUnsignedWrap;
  KnownBits distance = KnownBits::makeConstant(APInt(width, count));
  known = opcode == G_SHL    ? KnownBits::shl(known, distance)
          : opcode == G_LSHR ? KnownBits::lshr(known, distance)
                             : KnownBits::ashr(known, distance);
  if (opcode == G_SHL && fitsWord(known))
    return widen(shl(word(a, 0), count), false);
  if (opcode != G_LSHR)
    signBits = std::clamp<int>(
        getSignBits(a) + (opcode == G_SHL ? -count : count), 1, width);
  return binary(opcode, a, constant(count), known, flags,
                opcode == G_LSHR ? 1 : signBits);
}

Reg Builder::extendInReg(Reg a, unsigned bits, bool isSigned) {
  unsigned width = getWidth(a);
  if (bits >= width || (isSigned && getSignBits(a) > width - bits))
    return a;
  if (!isSigned)
    return bitAnd(a, maskTrailingOnes<uint64_t>(bits));
  if (bits > 32)
    return merge({word(a, 0), extendInReg(word(a, 1), bits - 32, true)});
  if (width == 64)
    return widen(extendInReg(word(a, 0), bits, true), true);
  KnownBits known = getKnown(a).sextInReg(bits);
  if (known.isNonNegative())
    return extendInReg(a, bits, false);
  if (known.isConstant())
    return constant(known.getConstant().getZExtValue());
  return note(pure(G_SEXT_INREG, getBank(a), s32, {a, int64_t{bits}}), known,
              33 - bits);
}

Reg Builder::widen(Reg a, bool isSigned) {
  return merge({a, isSigned ? getSign(a) : constant(0)});
}

Reg Builder::compare(Predicate predicate, Reg a, Arg other) {
  Reg b = resolve(other, getShape(a));
  KnownBits left = getKnown(a), right = getKnown(b);
  if (std::optional<bool> known = ICmpInst::compare(left, right, predicate))
    return constant(*known, s1);
  if (left.isConstant())
    return compare(CmpInst::getSwappedPredicate(predicate), b, a);
  if (fitsWord(left) && fitsWord(right))
    return compare(ICmpInst::getUnsignedPredicate(predicate), word(a, 0),
                   word(b, 0));
  bool isWide = getWidth(a) == 64;
  if (isWide && getSignBits(a) > 32 && getSignBits(b) > 32)
    return compare(predicate, word(a, 0), word(b, 0));
  if (isWide && right.isConstant() && right.countMinTrailingZeros() >= 32 &&
      (ICmpInst::isLT(predicate) || ICmpInst::isGE(predicate)))
    return compare(predicate, word(a, 1), word(b, 1));
  // The scalar unit tests pairs only for equality.
  bool isScalarTest = getCommonBank({a, b}) == Bank::SGPR &&
                      (!isWide || ICmpInst::isEquality(predicate));
  return pure(
      G_ICMP, isScalarTest ? Bank::SGPR : Bank::LaneMask, s1,
      {Operand::attribute(getPredicateAttr(ops.getContext(), predicate)), a,
       b});
}

Reg Builder::select(Reg condition, Arg first, Arg second) {
  Shape shape = first.reg    ? getShape(first.reg)
                : second.reg ? getShape(second.reg)
                             : s32;
  Reg a = resolve(first, shape), b = resolve(second, shape);
  if (std::optional<uint64_t> known = getConstant(condition))
    return *known ? a : b;
  if (a == b || getDefinition(b, G_IMPLICIT_DEF))
    return a;
  if (getDefinition(a, G_IMPLICIT_DEF))
    return b;
  if (auto inverted = matchWithConstant(condition, G_XOR))
    return select(inverted->first->getOperand(0), b, a);
  if (InstOp test = shape == s32 ? getDefinition(condition, G_ICMP) : nullptr;
      test && !ICmpInst::isEquality(*getPredicate(test)))
    for (unsigned turn : {0, 1})
      if (test->getOperand(turn) == a && test->getOperand(!turn) == b)
        return choose(
            CmpInst::getStrictPredicate(
                turn ? CmpInst::getSwappedPredicate(*getPredicate(test))
                     : *getPredicate(test)),
            a, b);
  // A choice between something and zero, by one bit, is a mask of that bit.
  if (InstOp test = shape == s32 && !isScalar(condition)
                        ? getDefinition(condition, G_ICMP)
                        : nullptr;
      test && ICmpInst::isEquality(*getPredicate(test)) &&
      getConstant(test->getOperand(1)) == 0u) {
    auto bit = matchWithConstant(test->getOperand(0), G_AND);
    bool isSetFirst = getPredicate(test) == CmpInst::ICMP_NE;
    if (bit && isPowerOf2_64(bit->second) &&
        getWidth(test->getOperand(0)) == 32 &&
        getConstant(isSetFirst ? b : a) == 0u &&
        getConstant(isSetFirst ? a : b) > 1u)
      return bitAnd(
          extendInReg(lshr(bit->first->getOperand(0), Log2_64(bit->second)), 1,
                      /*isSigned=*/true),
          isSetFirst ? a : b);
  }
  if (shape == s1) {
    if (getConstant(a) == 1u)
      return bitOr(condition, b);
    if (getConstant(b) == 1u)
      return bitOr(bitNot(condition), a);
    return bitOr(bitAnd(condition, a), bitAnd(bitNot(condition), b));
  }
  if (shape.getBits() == 64)
    return as(merge({select(condition, word(a, 0), word(b, 0)),
                     select(condition, word(a, 1), word(b, 1))}),
              shape);
  if (!(shape == s32))
    return as(select(condition, as(a, s32), as(b, s32)), shape);
  return note(
      pure(G_SELECT, getCommonBank({condition, a, b}), s32, {condition, a, b}),
      getKnown(a).intersectWith(getKnown(b)),
      std::min(getSignBits(a), getSignBits(b)));
}

Reg Builder::choose(Predicate predicate, Reg a, Arg other) {
  Reg b = resolve(other, getShape(a));
  if (getConstant(a))
    std::swap(a, b);
  KnownBits left = getKnown(a), right = getKnown(b);
  if (ICmpInst::compare(left, right, CmpInst::getNonStrictPredicate(predicate))
          .value_or(false))
    return a;
  if (getWidth(a) == 64 ||
      ICmpInst::compare(left, right, predicate).has_value())
    return select(compare(predicate, a, b), a, b);
  unsigned signBits = std::min(getSignBits(a), getSignBits(b));
  switch (predicate) {
  case CmpInst::ICMP_ULT:
    return binary(G_UMIN, a, b, KnownBits::umin(left, right), 0, signBits);
  case CmpInst::ICMP_UGT:
    return binary(G_UMAX, a, b, KnownBits::umax(left, right), 0, signBits);
  case CmpInst::ICMP_SLT:
    return binary(G_SMIN, a, b, KnownBits::smin(left, right), 0, signBits);
  default:
    return binary(G_SMAX, a, b, KnownBits::smax(left, right), 0, signBits);
  }
}

Reg Builder::countBits(unsigned opcode, Reg a) {
  if (getConstant(a) == 0u)
    return constant(opcode == G_CTPOP ? 0 : -1);
  Reg count = pure(opcode, getBank(a), s32, {a});
  return opcode == G_CTPOP ? noteBelow(count, getWidth(a) + 1) : count;
}
