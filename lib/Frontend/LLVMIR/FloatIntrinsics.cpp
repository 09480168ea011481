//===- FloatIntrinsics.cpp - LLVM's float intrinsics ----------------------===//

#include "Translator.h"
#include "llvm/IR/Constants.h"

using namespace gcn;
using namespace gcn::banking;
using namespace llvm;
using namespace gcn::opcode;

static Type *getElementType(const CallInst &call) {
  return call.getArgOperand(0)->getType()->getScalarType();
}

static void translateFused(Translator &t, const CallInst &call) {
  bool mustRoundOnce = getElementType(call)->isBFloatTy() &&
                       call.getIntrinsicID() == Intrinsic::fma;
  t.mapFloats(
      call, 3,
      [&](ArrayRef<Reg> in) {
        return mustRoundOnce ? t.maths.fmaForBFloat(in[0], in[1], in[2])
                             : t.build.fma(in[0], in[1], in[2]);
      },
      /*packs=*/true);
}

static void translateCopySign(Translator &t, const CallInst &call) {
  bool isHalf = getElementType(call)->is16bitFPTy();
  Type *type = isHalf ? Type::getHalfTy(call.getContext()) : call.getType();
  t.mapElements(
      call, 2,
      [&](Translator::Operands in, Bytes &out) {
        Reg magnitude = t.readFloat(in[0], type);
        appendBytes(out, t.build.copySign(magnitude, t.readFloat(in[1], type)),
                    in[0].size());
      },
      isHalf ? 2 : 1);
}

static void translateExtreme(Translator &t, const CallInst &call) {
  Intrinsic::ID id = call.getIntrinsicID();
  bool isMaximum = id == Intrinsic::maxnum || id == Intrinsic::maximum ||
                   id == Intrinsic::maximumnum;
  bool keepsNaN = id == Intrinsic::maximum || id == Intrinsic::minimum;
  t.mapFloats(
      call, 2,
      [&](ArrayRef<Reg> in) {
        return keepsNaN ? t.maths.chooseOrNaN(isMaximum, in[0], in[1],
                                              t.getAccuracy(call))
                        : t.maths.chooseNumber(isMaximum, in[0], in[1],
                                               t.getAccuracy(call));
      },
      /*packs=*/!keepsNaN && getElementType(call)->isHalfTy());
}

static Reg roundBy(Translator &t, Intrinsic::ID id, Reg a) {
  switch (id) {
  case Intrinsic::floor:
    return t.build.floatOp(G_FFLOOR, a);
  case Intrinsic::ceil:
    return t.build.floatOp(G_FCEIL, a);
  case Intrinsic::trunc:
    return t.build.floatOp(G_INTRINSIC_TRUNC, a);
  case Intrinsic::canonicalize:
    return t.build.floatOp(G_FCANONICALIZE, a);
  case Intrinsic::round:
  case Intrinsic::lround:
  case Intrinsic::llround:
    return t.maths.round(a);
  default:
    return t.build.floatOp(G_INTRINSIC_ROUNDEVEN, a);
  }
}

static void translateToInteger(Translator &t, const CallInst &call) {
  Intrinsic::ID id = call.getIntrinsicID();
  unsigned bits = call.getType()->getScalarSizeInBits();
  if (!t.checkWidth(call.getType(), maxIntegerBits))
    return;
  t.mapElements(call, 1, [&](Translator::Operands in, Bytes &out) {
    Reg a = t.readFloat(in[0], getElementType(call));
    bool saturates = id == Intrinsic::fptosi_sat || id == Intrinsic::fptoui_sat;
    t.integers.write(saturates
                         ? t.integers.fromFloatSaturating(
                               a, bits, id == Intrinsic::fptosi_sat)
                         : t.integers.fromFloat(roundBy(t, id, a), bits, true),
                     out);
  });
}

static void translateTranscendental(Translator &t, const CallInst &call) {
  using namespace Intrinsic;
  if (!t.checkWidth(call.getType(), 32))
    return;
  ID id = call.getIntrinsicID();
  double log2Base = id == Intrinsic::exp || id == Intrinsic::log
                        ? numbers::log2e
                    : id == Intrinsic::exp10 || id == Intrinsic::log10
                        ? numbers::ln10 * numbers::log2e
                        : 1;
  Accuracy accuracy = t.getAccuracy(call);
  accuracy.isRough |= getElementType(call)->isHalfTy();
  t.mapFloats(call, call.arg_size(), [&](ArrayRef<Reg> in) {
    Reg a = t.build.convert(in[0], s32);
    if (id == Intrinsic::pow)
      return t.maths.pow(a, t.build.convert(in[1], s32));
    if (id == Intrinsic::sin || id == Intrinsic::cos)
      return t.maths.circular(id == Intrinsic::sin ? "sin" : "cos", a);
    bool isPower =
        id == Intrinsic::exp || id == Intrinsic::exp2 || id == Intrinsic::exp10;
    return isPower ? t.maths.exp(a, log2Base, accuracy)
                   : t.maths.log(a, log2Base, accuracy);
  });
}

static void translateScale(Translator &t, const CallInst &call) {
  Type *type = getElementType(call),
       *exponentType = call.getArgOperand(1)->getType();
  if (!t.checkWidth(exponentType, 32))
    return;
  t.mapElements(call, 2, [&](Translator::Operands in, Bytes &out) {
    // The wider format is exact wherever the narrow one is not zero or
    // infinite.
    Reg a = t.build.convert(t.readFloat(in[0], type),
                            type->isHalfTy() || type->isFloatTy() ? s32 : s64);
    Reg exponent =
        t.integers
            .extend(t.integers.read(in[1], exponentType->getScalarSizeInBits()),
                    true)
            .low;
    if (call.getIntrinsicID() == Intrinsic::ldexp)
      return t.writeFloat(t.build.ldexp(a, exponent), type, out);
    std::optional<uint64_t> fixed = getConstant(exponent);
    if (!fixed && !(getShape(a) == s32))
      return t.refuse("the exponent of a wide power must be constant");
    if (!fixed)
      return t.writeFloat(
          t.maths.pow(a,
                      t.integers.toFloat({exponent, nullptr, 32}, true, s32)),
          type, out);
    Reg one = t.build.number(1, getShape(a)), power = one;
    for (uint64_t rest = std::abs(SignExtend64<32>(*fixed)); rest;
         rest /= 2, a = t.build.fmul(a, a))
      if (rest % 2)
        power = power == one ? a : t.build.fmul(power, a);
    t.writeFloat(int32_t(*fixed) < 0
                     ? t.maths.divide(one, power, t.getAccuracy(call))
                     : power,
                 type, out);
  });
}

static void translateFrexp(Translator &t, const CallInst &call) {
  Type *type = getElementType(call),
       *exponentType = call.getType()->getStructElementType(1);
  if (!t.checkWidth(exponentType, 64))
    return;
  Bytes exponents;
  t.mapElements(call, 1, [&](Translator::Operands in, Bytes &out) {
    Reg a = t.readFloat(in[0], type);
    a = type->isHalfTy() ? t.build.convert(a, s32) : a;
    t.writeFloat(t.build.hardware("frexp.mant", a), type, out);
    Int exponent{t.build.intrinsic("llvm.amdgcn.frexp.exp", s32, {a}), nullptr,
                 32};
    t.integers.write(
        t.integers.resize(exponent, exponentType->getScalarSizeInBits(), true),
        exponents);
    if (exponents.size() == t.getSize(exponentType))
      append_range(out, exponents);
  });
}

static void translateClass(Translator &t, const CallInst &call) {
  auto classes =
      FPClassTest(cast<ConstantInt>(call.getArgOperand(1))->getZExtValue());
  t.mapElements(call, 1, [&](Translator::Operands in, Bytes &out) {
    out.push_back(
        {t.build.isClass(t.readFloat(in[0], getElementType(call)), classes)});
  });
}

/// In order, which is one of the orders that `reassoc` allows.
static void translateReduction(Translator &t, const CallInst &call) {
  using namespace Intrinsic;
  ID id = call.getIntrinsicID();
  Type *type = call.getType();
  unsigned size = t.getSize(type);
  Bytes all, result;
  for (const Value *argument : call.args())
    append_range(all, t.get(argument));
  result.assign(ArrayRef(all).take_front(size));
  for (unsigned at = size; at < all.size(); at += size) {
    Reg a = t.readFloat(std::exchange(result, {}), type),
        b = t.readFloat(ArrayRef(all).slice(at, size), type);
    bool isMaximum = id == vector_reduce_fmax || id == vector_reduce_fmaximum;
    t.writeFloat(
        id == vector_reduce_fadd   ? t.build.fadd(a, b)
        : id == vector_reduce_fmul ? t.build.fmul(a, b)
        : id == vector_reduce_fmax || id == vector_reduce_fmin
            ? t.maths.chooseNumber(isMaximum, a, b, t.getAccuracy(call))
            : t.maths.chooseOrNaN(isMaximum, a, b, t.getAccuracy(call)),
        type, result);
  }
  t.define(call, result);
}

/// The hardware's own functions, which go by the shape of their operands.
static void translateHardware(Translator &t, const CallInst &call) {
  if (call.getArgOperand(0)->getType()->isVectorTy())
    return t.refuse("it is done for scalars");
  if (call.getArgOperand(0)->getType()->isBFloatTy())
    return t.borrow(call);
  t.callHardware(call, Bank::VGPR);
}

void banking::addFloatExpansions(std::vector<Expansion> &expansions) {
  namespace id = Intrinsic;
  expansions.insert(
      expansions.end(),
      {{{id::fabs},
        "a source modifier where it can be",
        [](Translator &t, const CallInst &call) {
          t.translateSign(call, /*clears=*/true);
        }},
       {{id::copysign}, "a bit insertion", translateCopySign},
       {{id::fma, id::fmuladd},
        "fused, and packed where the chip can",
        translateFused},
       {{id::sqrt},
        "correctly rounded, unless `afn` or `!fpmath` allows less",
        [](Translator &t, const CallInst &call) {
          t.mapFloats(call, 1, [&](ArrayRef<Reg> in) {
            return t.maths.sqrt(in[0], t.getAccuracy(call));
          });
        }},
       {{id::minnum, id::maxnum, id::minimum, id::maximum, id::minimumnum,
         id::maximumnum},
        "exact",
        translateExtreme},
       {{id::floor, id::ceil, id::trunc, id::rint, id::nearbyint, id::roundeven,
         id::round, id::canonicalize},
        "exact",
        [](Translator &t, const CallInst &call) {
          t.mapFloats(call, 1, [&](ArrayRef<Reg> in) {
            return roundBy(t, call.getIntrinsicID(), in[0]);
          });
        }},
       {{id::lrint, id::llrint, id::lround, id::llround, id::fptosi_sat,
         id::fptoui_sat},
        "up to 128 bits",
        translateToInteger},
       {{id::exp, id::exp2, id::exp10, id::log, id::log2, id::log10, id::pow,
         id::sin, id::cos},
        "from the hardware's approximations; not for f64",
        translateTranscendental},
       {{id::ldexp, id::powi}, "exponents up to 32 bits", translateScale},
       {{id::vector_reduce_fadd, id::vector_reduce_fmul, id::vector_reduce_fmin,
         id::vector_reduce_fmax, id::vector_reduce_fminimum,
         id::vector_reduce_fmaximum},
        "element by element",
        translateReduction},
       {{id::frexp}, "exact", translateFrexp},
       {{id::is_fpclass}, "exact", translateClass},
       {{id::amdgcn_rcp, id::amdgcn_rsq, id::amdgcn_sqrt, id::amdgcn_exp2,
         id::amdgcn_log, id::amdgcn_sin, id::amdgcn_cos, id::amdgcn_tanh,
         id::amdgcn_fract, id::amdgcn_frexp_mant, id::amdgcn_frexp_exp,
         id::amdgcn_class, id::amdgcn_fmed3},
        "one instruction; not for vectors",
        translateHardware}});
}
