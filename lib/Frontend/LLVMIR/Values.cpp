//===- Values.cpp - Operations that only move bits ------------------------===//

#include "Translator.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Constants.h"

using namespace gcn;
using namespace gcn::banking;
using namespace llvm;

static unsigned getNumMembers(Type *type) {
  return type->isStructTy() ? type->getStructNumElements()
                            : type->getArrayNumElements();
}

static uint64_t getMemberOffset(Type *type, unsigned index,
                                const DataLayout &layout) {
  if (auto *record = dyn_cast<StructType>(type))
    return layout.getStructLayout(record)->getElementOffset(index);
  return index * layout.getTypeAllocSize(type->getArrayElementType());
}

/// The width of elements that do not fill their bytes; otherwise 0.
static unsigned getOddWidth(Type *type) {
  return type->getScalarSizeInBits() % 8 ? type->getScalarSizeInBits() : 0;
}

Bytes Translator::toMemory(ArrayRef<Byte> value, Type *type) {
  Bytes raw(dataLayout.getTypeStoreSize(type));
  if (type->isAggregateType()) {
    for (unsigned index = 0; index < getNumMembers(type); ++index) {
      Type *member = ExtractValueInst::getIndexedType(type, index);
      copy(toMemory(value.take_front(getSize(member)), member),
           raw.begin() + getMemberOffset(type, index, dataLayout));
      value = value.drop_front(getSize(member));
    }
    return raw;
  }
  unsigned bits = getOddWidth(type);
  if (!bits)
    return Bytes(value);
  if (!checkWidth(type, maxIntegerBits))
    return raw;
  // The elements lie bit against bit. Each byte of one goes into one or two
  // words.
  SmallVector<Reg> words(divideCeil(raw.size(), 4) + 1, build.constant(0));
  unsigned size = divideCeil(bits, 8);
  for (auto [at, byte] : enumerate(value)) {
    unsigned position = at / size * bits + at % size * 8, shift = position % 32;
    unsigned count = std::min<unsigned>(bits - at % size * 8, 8);
    Reg &word = words[position / 32], &next = words[position / 32 + 1];
    if (bits == 1) {
      word = build.bitOr(word,
                         build.select(build.gather(byte, s1), 1u << shift, 0));
      continue;
    }
    Reg field = build.extendInReg(build.gather(byte, s32), count, false);
    word = build.bitOr(word, build.shl(field, shift));
    if (shift + count > 32)
      next = build.lshr(field, 32 - shift);
  }
  for (auto [at, byte] : enumerate(raw))
    byte = {words[at / 4], unsigned(at % 4)};
  return raw;
}

Bytes Translator::fromMemory(ArrayRef<Byte> raw, Type *type) {
  Bytes value;
  if (type->isAggregateType()) {
    for (unsigned index = 0; index < getNumMembers(type); ++index) {
      Type *member = ExtractValueInst::getIndexedType(type, index);
      append_range(
          value, fromMemory(raw.slice(getMemberOffset(type, index, dataLayout),
                                      dataLayout.getTypeStoreSize(member)),
                            member));
    }
    return value;
  }
  unsigned bits = getOddWidth(type), size = divideCeil(bits, 8);
  if (!bits)
    return Bytes(raw);
  for (unsigned at = 0; at < getSize(type); ++at) {
    unsigned position = at / size * bits + at % size * 8;
    if (bits == 1) {
      Reg word =
          build.gather(raw.drop_front(position / 32 * 4).take_front(4), s32);
      value.push_back({build.compare(
          CmpInst::ICMP_NE, build.bitAnd(word, 1u << position % 32), 0)});
    } else if (position % 8 == 0) {
      value.push_back(raw[position / 8]);
    } else {
      unsigned count =
          position % 8 + std::min(bits - at % size * 8, 8u) > 8 ? 2 : 1;
      value.push_back({build.lshr(
          build.gather(raw.slice(position / 8, count), s32), position % 8)});
    }
  }
  return value;
}

/// For scalars or vectors of one type, whole words at a time.
static void appendSelected(Builder &build, Reg condition, ArrayRef<Byte> a,
                           ArrayRef<Byte> b, Type *type, Bytes &out) {
  bool isBoolean = type->isIntOrIntVectorTy(1);
  for (unsigned at = 0, step = isBoolean ? 1 : 4; at < a.size(); at += step) {
    auto read = [&](ArrayRef<Byte> bytes) {
      return build.gather(bytes.drop_front(at).take_front(step),
                          isBoolean ? s1 : s32);
    };
    appendBytes(out, build.select(condition, read(a), read(b)),
                std::min<unsigned>(step, a.size() - at));
  }
}

static void appendSelectedMembers(Translator &translator, Reg condition,
                                  ArrayRef<Byte> a, ArrayRef<Byte> b,
                                  Type *type, Bytes &out) {
  if (!type->isAggregateType())
    return appendSelected(translator.build, condition, a, b, type, out);
  for (unsigned index = 0, at = 0; index < getNumMembers(type); ++index) {
    Type *member = ExtractValueInst::getIndexedType(type, index);
    unsigned size = translator.getSize(member);
    appendSelectedMembers(translator, condition, a.slice(at, size),
                          b.slice(at, size), member, out);
    at += size;
  }
}

void Translator::translateSelect(const Instruction &op) {
  unsigned step = op.getOperand(0)->getType()->isVectorTy()
                      ? 1
                      : getNumElements(op.getType());
  mapElements(
      op, 3,
      [&](Operands in, Bytes &out) {
        appendSelectedMembers(*this, build.gather(in[0], s1), in[1], in[2],
                              op.getType(), out);
      },
      step);
}

static void appendFrozen(Translator &translator, ArrayRef<Byte> bytes,
                         Type *type, Bytes &out) {
  if (type->isAggregateType()) {
    for (unsigned index = 0; index < getNumMembers(type); ++index) {
      Type *member = ExtractValueInst::getIndexedType(type, index);
      unsigned size = translator.getSize(member);
      appendFrozen(translator, bytes.take_front(size), member, out);
      bytes = bytes.drop_front(size);
    }
    return;
  }
  Builder &build = translator.build;
  SmallDenseMap<Reg, Reg> frozen = {
      {nullptr, build.constant(0, type->isIntOrIntVectorTy(1) ? s1 : s32)}};
  for (Byte byte : bytes) {
    Reg &reg = frozen[byte.reg];
    reg = reg ? reg : build.freeze(byte.reg);
    // Zero has no other bytes than zeros, however wide it had to be.
    out.push_back({reg, getConstant(reg) == 0u ? 0 : byte.index});
  }
}

static unsigned findMember(Type *type, ArrayRef<unsigned> path,
                           const DataLayout &layout) {
  unsigned offset = 0;
  for (unsigned index : path) {
    if (type->isArrayTy())
      offset += index * getNumBytes(type->getArrayElementType(), layout);
    else
      for (Type *before : type->subtypes().take_front(index))
        offset += getNumBytes(before, layout);
    type = ExtractValueInst::getIndexedType(type, index);
  }
  return offset;
}

void Translator::translateRearrangement(const Instruction &op) {
  Type *type = op.getOperand(0)->getType();
  ArrayRef<Byte> source = get(op.getOperand(0));
  unsigned count = getNumElements(type), size = source.size() / count;
  auto getElement = [&](unsigned index) {
    return source.slice(index * size, size);
  };
  // A constant index makes each of these tests constant.
  auto isIndex = [&](const Value *index, unsigned element) {
    unsigned bits = std::min(index->getType()->getIntegerBitWidth(), 32u);
    Reg word =
        integers.resize(integers.read(get(index).take_front(4), bits), 32).low;
    return build.compare(CmpInst::ICMP_EQ, word, element);
  };
  auto getFixedIndex = [&](const Value *index) -> std::optional<uint64_t> {
    auto *fixed = dyn_cast<ConstantInt>(index);
    return fixed ? std::optional(fixed->getLimitedValue(count - 1))
                 : std::nullopt;
  };

  Bytes result;
  switch (op.getOpcode()) {
  case Instruction::BitCast:
    if (!getOddWidth(type) && !getOddWidth(op.getType()))
      return void(values[&op] = source);
    result = fromMemory(toMemory(source, type), op.getType());
    break;
  case Instruction::Freeze:
    if (isGuaranteedNotToBeUndefOrPoison(op.getOperand(0)))
      return void(values[&op] = source);
    appendFrozen(*this, source, type, result);
    break;
  case Instruction::ExtractValue:
    return void(values[&op] = source.slice(
                    findMember(type, cast<ExtractValueInst>(op).getIndices(),
                               dataLayout),
                    getSize(op.getType())));
  case Instruction::InsertValue:
    result.assign(source);
    copy(get(op.getOperand(1)),
         result.begin() + findMember(type,
                                     cast<InsertValueInst>(op).getIndices(),
                                     dataLayout));
    break;
  case Instruction::ExtractElement:
    if (std::optional<uint64_t> index = getFixedIndex(op.getOperand(1)))
      return void(values[&op] = getElement(*index));
    result.assign(getElement(0));
    for (unsigned element = 1; element < count; ++element)
      appendSelected(build, isIndex(op.getOperand(1), element),
                     getElement(element), std::exchange(result, {}), type,
                     result);
    break;
  case Instruction::InsertElement:
    if (std::optional<uint64_t> index = getFixedIndex(op.getOperand(2))) {
      result.assign(source);
      copy(get(op.getOperand(1)), result.begin() + *index * size);
      break;
    }
    for (unsigned element = 0; element < count; ++element)
      appendSelected(build, isIndex(op.getOperand(2), element),
                     get(op.getOperand(1)), getElement(element), type, result);
    break;
  default:
    ArrayRef<Byte> second = get(op.getOperand(1));
    for (int index : cast<ShuffleVectorInst>(op).getShuffleMask())
      if (index < 0)
        result.append(size, {});
      else
        append_range(result, unsigned(index) < count
                                 ? getElement(index)
                                 : second.slice((index - count) * size, size));
  }
  define(op, result);
}
