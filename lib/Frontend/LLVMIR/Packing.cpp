//===- Packing.cpp - Bytes into registers ---------------------------------===//
//
// Shuffles, casts and the parts of vectors are only lists of bytes. They cost
// instructions here, when something needs those bytes in one register.
//
//===----------------------------------------------------------------------===//

#include "Builder.h"
#include "gcn/Machine/Instructions.h"

using namespace gcn;
using namespace gcn::banking;
using namespace llvm;

Reg Builder::constant(uint64_t bits, Shape shape) {
  APInt value(shape.getBits(), bits, /*isSigned=*/false,
              /*implicitTrunc=*/true);
  mlir::Type type = getType(Bank::SGPR, shape);
  Reg &known = constants[{type, value.getZExtValue()}];
  if (known)
    return known;
  mlir::OpBuilder::InsertionGuard guard(ops);
  ops.setInsertionPointToStart(entry);
  auto attr = ops.getIntegerAttr(ops.getIntegerType(shape.getBits()), value);
  known =
      emit(opcode::G_CONSTANT, type, {Operand::attribute(attr)})->getResult(0);
  return note(known, KnownBits::makeConstant(value));
}

Reg Builder::undef(Shape shape) {
  return pure(opcode::G_IMPLICIT_DEF, Bank::SGPR, shape, {});
}

static bool isUndef(Reg reg) {
  return getDefinition(reg, opcode::G_IMPLICIT_DEF);
}

Reg Builder::as(Reg reg, Shape shape) {
  if (getShape(reg) == shape || getShape(reg = skipCasts(reg)) == shape)
    return reg;
  if (std::optional<uint64_t> bits = getConstant(reg))
    return constant(*bits, shape);
  if (isUndef(reg))
    return undef(shape);
  unsigned from = getWidth(reg), to = shape.getBits();
  return pure(from == to  ? opcode::G_BITCAST
              : from < to ? opcode::G_ANYEXT
                          : opcode::G_TRUNC,
              getBank(reg), shape, {reg});
}

Reg Builder::word(Reg reg, unsigned index) {
  if (getWidth(reg) <= 32)
    return as(reg, s32);
  reg = skipCasts(reg);
  if (InstOp parts = getDefinition(reg, opcode::G_MERGE_VALUES))
    return parts->getOperand(index);
  if (InstOp part = getDefinition(reg, opcode::G_EXTRACT))
    return word(part->getOperand(0),
                index + part.getMachineOperands()[2].getImmediate() / 32);
  if (isUndef(reg))
    return undef(s32);
  KnownBits known(32);
  unsigned signBits = 1;
  if (getWidth(reg) == 64) {
    known = getKnown(reg).extractBits(32, 32 * index);
    signBits = std::clamp(int(getSignBits(reg)) - (index ? 0 : 32), 1, 32);
  }
  if (known.isConstant())
    return constant(known.getConstant().getZExtValue());
  return note(
      pure(opcode::G_EXTRACT, getBank(reg), s32, {reg, int64_t{32} * index}),
      known, signBits);
}

/// The tuple of which the words are an adjacent run, and where that starts.
static std::pair<Reg, int64_t> findRun(ArrayRef<Reg> words) {
  std::pair<Reg, int64_t> run;
  for (auto [index, word] : enumerate(words)) {
    InstOp part = getDefinition(word, opcode::G_EXTRACT);
    if (!part)
      return {};
    std::pair<Reg, int64_t> own(part->getOperand(0),
                                part.getMachineOperands()[2].getImmediate() -
                                    32 * index);
    if (index && own != run)
      return {};
    run = own;
  }
  return run;
}

Reg Builder::merge(ArrayRef<Reg> words) {
  if (words.size() == 1)
    return words.front();
  Shape shape = Shape::scalar(32 * words.size());
  if (all_of(words, isUndef))
    return undef(shape);
  KnownBits known = getKnown(words[1]).concat(getKnown(words[0]));
  if (shape == s64 && known.isConstant())
    return constant(known.getConstant().getZExtValue(), s64);
  auto [whole, offset] = findRun(words);
  if (whole && getWidth(whole) == shape.getBits())
    return as(whole, shape);
  Reg merged =
      whole ? pure(opcode::G_EXTRACT, getBank(whole), shape, {whole, offset})
            : pure(opcode::G_MERGE_VALUES, getCommonBank(words), shape,
                   SmallVector<Input, 8>(words),
                   shape == s64 && known.countMaxActiveBits() < 32 ? NotNegative
                                                                   : 0);
  if (!(shape == s64))
    return merged;
  InstOp sign = getDefinition(words[1], opcode::G_ASHR);
  bool extends = sign && sign->getOperand(0) == words[0] &&
                 getConstant(sign->getOperand(1)) == 31u;
  return note(merged, known,
              extends ? 32 + getSignBits(words[0]) : getSignBits(words[1]));
}

Reg Builder::toScalar(Reg reg) {
  if (isScalar(reg))
    return reg;
  if (getBank(reg) == Bank::LaneMask)
    return emit(opcode::G_AMDGPU_COPY_SCC_VCC, getType(Bank::SGPR, s1), {reg})
        ->getResult(0);
  SmallVector<Reg> words;
  for (unsigned index = 0; 32 * index < getWidth(reg); ++index) {
    Reg part = word(reg, index);
    words.push_back(isScalar(part)
                        ? part
                        : note(emit(opcode::G_INTRINSIC_CONVERGENT,
                                    getType(Bank::SGPR, s32),
                                    {name("llvm.amdgcn.readfirstlane"), part})
                                   ->getResult(0),
                               getKnown(part), getSignBits(part)));
  }
  return as(merge(words), getShape(reg));
}

/// Whether the bytes that matter lie `distance` higher in one register.
static bool isShifted(ArrayRef<Byte> bytes, Reg reg, int distance) {
  return all_of(enumerate(bytes), [&](auto entry) {
    const Byte &byte = entry.value();
    return !byte.reg || (byte.reg == reg &&
                         int(byte.index) == int(entry.index()) + distance);
  });
}

/// Two results of rounding side by side: one instruction makes both.
Reg Builder::packConversions(ArrayRef<Byte> bytes) {
  // It converts anew, and so perhaps in another mode.
  if (changesMode || bytes.size() != 4 || !bytes[0].reg || !bytes[2].reg ||
      !isShifted(bytes.take_front(2), bytes[0].reg, 0) ||
      !isShifted(bytes.drop_front(2), bytes[2].reg, 0))
    return nullptr;
  mlir::Operation *low = skipCasts(bytes[0].reg).getDefiningOp(),
                  *high = skipCasts(bytes[2].reg).getDefiningOp();
  constexpr StringLiteral toBFloats = "gcn.cvt.pk.bf16.f32";
  if (getIntrinsic(low) == toBFloats && getIntrinsic(high) == toBFloats)
    return pack(toBFloats, {low->getOperand(0), high->getOperand(0)});
  auto makesHalf = [](mlir::Operation *op) {
    return InstOp::match(op, opcode::G_FPTRUNC) &&
           getWidth(op->getResult(0)) == 16;
  };
  if (makesHalf(low) && makesHalf(high) &&
      chip.hasOpcode(opcode::V_CVT_PK_F16_F32_e64))
    return pack("gcn.cvt.pk.f16.f32",
                {low->getOperand(0), high->getOperand(0)});
  return nullptr;
}

/// The scalar unit has no byte permute, but it packs halves.
Reg Builder::gatherScalarWord(ArrayRef<Byte> bytes) {
  auto gatherHalf = [&](ArrayRef<Byte> half) {
    if (half.size() == 1 || !half[0].reg ||
        isShifted(half, half[0].reg, half[0].index))
      return gatherWord(half);
    return bitOr(bitAnd(gatherWord(half[0]), 0xff),
                 shl(gatherWord(half[1]), 8));
  };
  Reg low = gatherHalf(bytes.take_front(2));
  if (bytes.size() <= 2)
    return low;
  return intrinsic("gcn.pack.b16", s32, {low, gatherHalf(bytes.drop_front(2))},
                   Bank::SGPR);
}

Reg Builder::gatherWord(ArrayRef<Byte> given, bool seesThroughShifts) {
  // The constant bytes count as one more source.
  SmallVector<Byte, 4> bytes(given.size());
  uint32_t fixed = 0, fixedMask = 0;
  SmallVector<Reg, 4> regs;
  for (auto [at, byte] : enumerate(given)) {
    if (!byte.reg || isUndef(byte.reg))
      continue;
    Reg source = word(byte.reg, byte.index / 4);
    if (std::optional<uint64_t> bits = getConstant(source)) {
      fixed |= (*bits >> 8 * (byte.index % 4) & 0xff) << 8 * at;
      fixedMask |= 0xffu << 8 * at;
    } else if (!isUndef(source)) {
      bytes[at] = {source, byte.index % 4};
      if (InstOp shifted = getDefinition(source, opcode::G_LSHR);
          shifted && seesThroughShifts &&
          getShape(shifted->getResult(0)) == s32)
        if (uint64_t count = getConstant(shifted->getOperand(1)).value_or(1);
            count % 8 == 0 && count / 8 + bytes[at].index < 4)
          bytes[at] = {source = shifted->getOperand(0),
                       unsigned(count / 8 + bytes[at].index)};
      if (!is_contained(regs, source))
        regs.push_back(source);
    }
  }
  if (regs.empty()) {
    int32_t extended = SignExtend32(fixed, 8 * bytes.size());
    return fixedMask ? constant(isInlineInteger(extended) ? extended : fixed)
                     : undef(s32);
  }
  auto *first = find_if(bytes, [](const Byte &byte) { return byte.reg; });
  int distance = first->index - (first - bytes.begin());
  if (isShifted(bytes, regs[0], distance)) {
    Reg moved = distance < 0 ? shl(regs[0], -8 * distance)
                             : lshr(regs[0], 8 * distance);
    bool isClear =
        (getKnown(moved).Zero.getZExtValue() & fixedMask) == fixedMask;
    if (isClear || !distance || isScalar(moved))
      return bitOr(isClear ? moved : bitAnd(moved, ~fixedMask), fixed);
  }
  if (Reg packed = packConversions(bytes))
    return packed;

  Reg constants = fixedMask ? constant(fixed) : nullptr;
  bool isScalarWord = all_of(regs, isScalar);
  for (auto [at, byte] : enumerate(bytes))
    if (fixedMask >> 8 * at & 1 && (fixed || isScalarWord))
      byte = {constants, unsigned(at)};
  if (isScalarWord)
    return gatherScalarWord(bytes);
  if (fixed)
    regs.push_back(constants);
  if (regs.size() > 2) {
    Bytes halves;
    for (unsigned at : {0, 2}) {
      ArrayRef<Byte> half = given.drop_front(at).take_front(2);
      if (half.size() == 2 && half[0].reg &&
          isShifted(half, half[0].reg, half[0].index))
        append_range(halves, half);
      else
        appendBytes(halves, gatherWord(half), half.size());
    }
    return gatherWord(halves, /*seesThroughShifts=*/false);
  }
  // A selector byte counts through the second source and then the first.
  constexpr uint32_t zeroByte = 12;
  uint32_t selector = 0;
  KnownBits known(32);
  for (unsigned at = 0; at < 4; ++at) {
    Byte byte = at < bytes.size() ? bytes[at] : Byte();
    selector |= (byte.reg ? byte.index + 4 * (byte.reg != regs[0]) : zeroByte)
                << 8 * at;
    if (!byte.reg)
      known.Zero.setBits(8 * at, 8 * at + 8);
  }
  return note(
      pack("llvm.amdgcn.perm", {regs.back(), regs[0], constant(selector)}),
      known);
}

Reg Builder::gather(ArrayRef<Byte> bytes, Shape shape) {
  unsigned words = divideCeil(shape.getBits(), 32);
  Reg first = bytes.front().reg;
  if (shape == s1)
    return first ? first : undef(s1);
  if (first && !getConstant(first) &&
      divideCeil(getWidth(first), 32) == words && isShifted(bytes, first, 0))
    return as(first, shape);
  SmallVector<Reg, 8> parts;
  for (unsigned at = 0; at < 4 * words; at += 4)
    parts.push_back(at < bytes.size()
                        ? gatherWord(bytes.drop_front(at).take_front(4))
                        : undef(s32));
  return as(merge(parts), shape);
}
