//===- Arithmetic.cpp - Operators, comparisons and casts ------------------===//

#include "Translator.h"
#include "llvm/IR/Operator.h"

using namespace gcn;
using namespace gcn::banking;
using namespace llvm;
using namespace gcn::opcode;

uint32_t Translator::getFlags(const Instruction &op) const {
  if (isa<OverflowingBinaryOperator>(op))
    return (op.hasNoUnsignedWrap() ? NoUnsignedWrap : 0) |
           (op.hasNoSignedWrap() ? NoSignedWrap : 0);
  if (auto *bitOr = dyn_cast<PossiblyDisjointInst>(&op))
    return bitOr->isDisjoint() ? Disjoint : 0;
  // A fused bf16 operation would round twice.
  bool fuses = isa<FPMathOperator>(op) &&
               (fusesFloatOps || op.hasAllowContract()) &&
               !op.getType()->getScalarType()->isBFloatTy();
  return fuses ? MayContract : 0;
}

Accuracy Translator::getAccuracy(const Instruction &op) const {
  auto *math = dyn_cast<FPMathOperator>(&op);
  return math ? Accuracy{math->hasApproxFunc(), math->getFPAccuracy(),
                         math->hasNoNaNs()}
              : Accuracy();
}

//===----------------------------------------------------------------------===//
// Integers
//===----------------------------------------------------------------------===//

void Translator::mapIntegers(const Instruction &op, unsigned arity,
                             function_ref<Int(ArrayRef<Int>)> map,
                             unsigned widest) {
  Type *type = op.getOperand(0)->getType();
  if (!checkWidth(type, widest) || !checkWidth(op.getType(), maxIntegerBits))
    return;
  unsigned bits = dataLayout.getTypeSizeInBits(type->getScalarType());
  mapElements(op, arity, [&](Operands in, Bytes &out) {
    SmallVector<Int, 3> operands;
    for (ArrayRef<Byte> bytes : in)
      operands.push_back(integers.read(bytes, bits));
    integers.write(map(operands), out);
  });
}

bool Translator::mapPackedIntegers(const Instruction &op, unsigned opcode) {
  if (!op.getType()->isIntOrIntVectorTy(16) ||
      getNumElements(op.getType()) < 2 || isUniform(&op))
    return false;
  mapElements(
      op, 2,
      [&](Operands in, Bytes &out) {
        appendBytes(out,
                    build.pure(opcode, Bank::VGPR, v2s16,
                               {build.gather(in[0], v2s16),
                                build.gather(in[1], v2s16)}),
                    in[0].size());
      },
      2);
  return true;
}

static unsigned getGenericOpcode(unsigned opcode) {
  static constexpr std::pair<unsigned, unsigned> opcodes[] = {
      {Instruction::Add, G_ADD},   {Instruction::Sub, G_SUB},
      {Instruction::Mul, G_MUL},   {Instruction::And, G_AND},
      {Instruction::Or, G_OR},     {Instruction::Xor, G_XOR},
      {Instruction::Shl, G_SHL},   {Instruction::LShr, G_LSHR},
      {Instruction::AShr, G_ASHR}, {Instruction::FAdd, G_FADD},
      {Instruction::FSub, G_FSUB}, {Instruction::FMul, G_FMUL}};
  return find_if(opcodes, [&](auto entry) { return entry.first == opcode; })
      ->second;
}

/// A shift of any number of bytes by a constant. LLVM's optimiser takes
/// elements out of a long vector in this way.
static void shiftBytes(Builder &build, unsigned opcode, ArrayRef<Byte> in,
                       int amount, Bytes &out) {
  Byte fill{opcode == G_ASHR ? build.getSign(build.extendInReg(
                                   build.gather(in.back(), s32), 8, true))
                             : build.constant(0)};
  int size = in.size(), lowestBit = opcode == G_SHL ? -amount : amount;
  Bytes moved;
  for (int at = divideFloorSigned(lowestBit, 8); moved.size() <= in.size();
       ++at)
    moved.push_back(at >= 0 && at < size ? in[at] : fill);
  unsigned rest = mod(lowestBit, 8);
  if (!rest)
    return append_range(out, ArrayRef(moved).drop_back());
  for (int at = 0; at < size; at += 4) {
    Reg pair = build.gather(ArrayRef(moved).drop_front(at).take_front(5), s64);
    appendBytes(out, build.lshr(pair, rest), std::min(size - at, 4));
  }
}

void Translator::translateInteger(const Instruction &op) {
  // LLVM makes a loop of any other wide division.
  auto isShift = [&](const Value *divisor) {
    auto *fixed = dyn_cast<ConstantInt>(divisor);
    bool isSigned = op.getOpcode() == Instruction::SDiv ||
                    op.getOpcode() == Instruction::SRem;
    return fixed && (isSigned ? fixed->getValue().abs() : fixed->getValue())
                        .isPowerOf2();
  };
  if (op.isIntDivRem())
    return mapIntegers(
        op, 2,
        [&, kind = op.getOpcode()](ArrayRef<Int> in) {
          return integers.divide(
              in[0], in[1],
              kind == Instruction::SDiv || kind == Instruction::SRem,
              kind == Instruction::URem || kind == Instruction::SRem);
        },
        isShift(op.getOperand(1)) ? maxIntegerBits : 64);
  unsigned opcode = getGenericOpcode(op.getOpcode()),
           bits = op.getType()->getScalarSizeInBits();
  uint32_t flags = getFlags(op);
  if (op.isBitwiseLogicOp() && bits == 1)
    return mapElements(op, 2, [&](Operands in, Bytes &out) {
      Reg a = build.gather(in[0], s1), b = build.gather(in[1], s1);
      out.push_back({opcode == G_XOR && getConstant(b) == 1u
                         ? build.bitNot(a)
                         : build.logic(opcode, a, b)});
    });
  if (op.isBitwiseLogicOp() &&
      ((op.getType()->isVectorTy() && bits <= 16) || bits > maxIntegerBits))
    return mapElements(
        op, 2,
        [&](Operands in, Bytes &out) {
          for (unsigned at = 0; at < in[0].size(); at += 4) {
            ArrayRef<Byte> a = in[0].drop_front(at).take_front(4),
                           b = in[1].drop_front(at).take_front(4);
            appendBytes(
                out,
                build.logic(opcode, build.gather(a, s32), build.gather(b, s32)),
                a.size());
          }
        },
        getNumElements(op.getType()));
  if (auto *amount = dyn_cast<ConstantInt>(op.getOperand(1));
      amount && op.isShift() && bits > maxIntegerBits && bits % 8 == 0)
    return mapElements(op, 1, [&](Operands in, Bytes &out) {
      shiftBytes(build, opcode, in[0], amount->getLimitedValue(bits), out);
    });
  if (mapPackedIntegers(op, opcode))
    return;
  mapIntegers(op, 2, [&](ArrayRef<Int> in) {
    if (op.isShift())
      return integers.shift(opcode, in[0], in[1], flags);
    if (op.isBitwiseLogicOp())
      return integers.logic(opcode, in[0], in[1], flags);
    return opcode == G_ADD   ? integers.add(in[0], in[1], flags)
           : opcode == G_SUB ? integers.sub(in[0], in[1])
                             : integers.mul(in[0], in[1], flags);
  });
}

//===----------------------------------------------------------------------===//
// Floats
//===----------------------------------------------------------------------===//

Reg Translator::readFloat(ArrayRef<Byte> bytes, Type *type) {
  type = type->getScalarType();
  Reg zero = type->isBFloatTy() ? build.constant(0) : nullptr;
  if (zero)
    return build.gather({{zero}, {zero}, bytes[0], bytes[1]}, s32);
  unsigned bits = type->getScalarSizeInBits();
  return build.gather(bytes, {bits, 8 * bytes.size() > bits ? 2u : 0u});
}

void Translator::writeFloat(Reg value, Type *type, Bytes &out) {
  type = type->getScalarType();
  if (type->isBFloatTy())
    return appendBytes(out, build.toBFloat(build.roundToOdd(value)), 2);
  if (!getShape(value).lanes)
    value = build.convert(value, getShapeOf(type));
  appendBytes(out, value, getWidth(value) / 8);
}

void Translator::mapFloats(const Instruction &op, unsigned arity,
                           function_ref<Reg(ArrayRef<Reg>)> map, bool packs) {
  Type *type = op.getOperand(0)->getType()->getScalarType();
  packs &= type->isHalfTy() ||
           (type->isFloatTy() && build.chip.hasOpcode(V_PK_FMA_F32));
  mapElements(
      op, arity,
      [&](Operands in, Bytes &out) {
        SmallVector<Reg, 3> operands;
        for (ArrayRef<Byte> bytes : in)
          operands.push_back(readFloat(bytes, type));
        writeFloat(map(operands), op.getType(), out);
      },
      packs ? 2 : 1);
}

void Translator::translateSign(const Instruction &op, bool clears) {
  // Only the sign bit changes, so a bf16 can pass for an f16.
  bool isHalf = op.getType()->getScalarType()->is16bitFPTy();
  mapElements(
      op, 1,
      [&](Operands in, Bytes &out) {
        Reg value = readFloat(in[0], isHalf ? Type::getHalfTy(op.getContext())
                                            : op.getType());
        appendBytes(out, clears ? build.fabs(value) : build.fneg(value),
                    in[0].size());
      },
      isHalf ? 2 : 1);
}

void Translator::translateFloat(const Instruction &op) {
  switch (op.getOpcode()) {
  case Instruction::FNeg:
    return translateSign(op, /*clears=*/false);
  case Instruction::FDiv:
    return mapFloats(op, 2, [&](ArrayRef<Reg> in) {
      return maths.divide(in[0], in[1], getAccuracy(op));
    });
  case Instruction::FRem:
    return refuse("LLVM did not expand it");
  default:
    return mapFloats(
        op, 2,
        [&](ArrayRef<Reg> in) {
          return build.floatOp(getGenericOpcode(op.getOpcode()), in,
                               getFlags(op));
        },
        /*packs=*/true);
  }
}

//===----------------------------------------------------------------------===//
// Comparisons and casts
//===----------------------------------------------------------------------===//

void Translator::translateCompare(const CmpInst &op) {
  Type *type = op.getOperand(0)->getType();
  if (!checkWidth(type, maxIntegerBits))
    return;
  unsigned bits = dataLayout.getTypeSizeInBits(type->getScalarType());
  mapElements(op, 2, [&](Operands in, Bytes &out) {
    Reg result;
    if (op.isFPPredicate()) {
      Reg a = readFloat(in[0], type);
      result = build.fcompare(op.getPredicate(), a, readFloat(in[1], type));
    } else if (bits == 1 && op.isEquality()) {
      result = build.bitXor(build.gather(in[0], s1), build.gather(in[1], s1));
      result =
          op.getPredicate() == CmpInst::ICMP_EQ ? build.bitNot(result) : result;
    } else {
      Int a = integers.read(in[0], bits);
      result =
          integers.compare(op.getPredicate(), a, integers.read(in[1], bits));
    }
    out.push_back({result});
  });
}

void Translator::translateCast(const CastInst &op) {
  Type *source = op.getSrcTy()->getScalarType(),
       *target = op.getDestTy()->getScalarType();
  unsigned from = dataLayout.getTypeSizeInBits(source),
           to = dataLayout.getTypeSizeInBits(target);
  bool isSigned = isa<SExtInst, SIToFPInst, FPToSIInst>(op);
  if (isa<FPExtInst, FPTruncInst>(op))
    return mapFloats(op, 1, [](ArrayRef<Reg> in) { return in[0]; });
  if (source->isFloatingPointTy() || target->isFloatingPointTy()) {
    if (checkWidth(source, maxIntegerBits) &&
        checkWidth(target, maxIntegerBits))
      mapElements(op, 1, [&](Operands in, Bytes &out) {
        if (source->isFloatingPointTy())
          return integers.write(
              integers.fromFloat(readFloat(in[0], source), to, isSigned), out);
        Shape format = target->isBFloatTy() ? s32 : getShapeOf(target);
        if (from == 1)
          return writeFloat(
              build.select(build.gather(in[0], s1),
                           build.number(isSigned ? -1 : 1, format), 0),
              target, out);
        writeFloat(integers.toFloat(integers.read(in[0], from), isSigned,
                                    format, target->isBFloatTy()),
                   target, out);
      });
    return;
  }
  if (from == 1 && isSigned && to <= maxIntegerBits)
    return mapElements(op, 1, [&](Operands in, Bytes &out) {
      Int word{build.select(build.gather(in[0], s1), -1, 0), nullptr, 32};
      integers.write(integers.resize(word, to, true), out);
    });
  // Whole bytes stay where they are, which keeps packed vectors cheap.
  bool movesBytes =
      to <= from ? to > 1
                 : !isSigned && from % 8 == 0 &&
                       (op.getType()->isVectorTy() || to > maxIntegerBits);
  if (movesBytes)
    return mapElements(op, 1, [&](Operands in, Bytes &out) {
      for (unsigned at = 0; at < divideCeil(to, 8); ++at)
        out.push_back(at < in[0].size() ? in[0][at] : Byte{build.constant(0)});
    });
  if (to == 1 && from > maxIntegerBits)
    return mapElements(op, 1, [&](Operands in, Bytes &out) {
      integers.write({build.gather(in[0].front(), s32), nullptr, 1}, out);
    });
  mapIntegers(op, 1, [&](ArrayRef<Int> in) {
    return integers.resize(in[0], to, isSigned);
  });
}
