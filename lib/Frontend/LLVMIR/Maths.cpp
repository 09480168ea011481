//===- Maths.cpp - Float functions that take several steps ----------------===//
//
// The hardware's reciprocal, root, exponential and logarithm of f32 are good to
// 1 ulp, and treat denormals as zero.
//
//===----------------------------------------------------------------------===//

#include "Maths.h"
#include "llvm/Support/MathExtras.h"

using namespace gcn;
using namespace gcn::banking;
using namespace llvm;
using namespace gcn::opcode;

/// The sequence that `v_div_scale`, `v_div_fmas` and `v_div_fixup` exist for.
Reg Maths::divideExactly(Reg a, Reg b) {
  Shape shape = getShape(a);
  auto scale = [&](bool isNumerator) {
    return build.emit(
        G_INTRINSIC,
        {build.getType(Bank::VGPR, shape), build.getType(Bank::LaneMask, s1)},
        {build.name("llvm.amdgcn.div.scale"), a, b, int(isNumerator)});
  };
  Reg divisor = scale(false)->getResult(0), minus = build.fneg(divisor);
  InstOp scaled = scale(true);
  Reg dividend = scaled->getResult(0), inverse = build.hardware("rcp", divisor);
  for (unsigned step = 0; step < (shape == s64 ? 2 : 1); ++step)
    inverse = build.fma(build.fma(minus, inverse, build.number(1, shape)),
                        inverse, inverse);
  Reg quotient = build.fmul(dividend, inverse);
  if (shape == s32)
    quotient =
        build.fma(build.fma(minus, quotient, dividend), inverse, quotient);
  quotient =
      build.hardware("div.fmas", {build.fma(minus, quotient, dividend), inverse,
                                  quotient, scaled->getResult(1)});
  return build.hardware("div.fixup", {quotient, b, a});
}

Reg Maths::divide(Reg a, Reg b, Accuracy accuracy) {
  Shape shape = getShape(a);
  auto times = [&](Reg inverse) {
    return a == build.number(1, shape) ? inverse : build.fmul(a, inverse);
  };
  if (accuracy.isRough && !(shape == s64))
    return times(build.hardware("rcp", b));
  if (shape == s16) {
    Reg dividend = build.convert(a, s32), divisor = build.convert(b, s32);
    Reg inverse = build.hardware("rcp", divisor),
        quotient = build.fmul(dividend, inverse);
    quotient = build.fma(build.fma(build.fneg(divisor), quotient, dividend),
                         inverse, quotient);
    return build.hardware("div.fixup", {build.convert(quotient, s16), b, a});
  }
  if (shape == s32 && accuracy.ulps >= 2.5) {
    auto exponent = [&](Reg value) {
      return build.intrinsic("llvm.amdgcn.frexp.exp", s32, {value});
    };
    Reg quotient =
        build.fmul(build.hardware("frexp.mant", a),
                   build.hardware("rcp", build.hardware("frexp.mant", b)));
    return build.ldexp(quotient, build.sub(exponent(a), exponent(b)));
  }
  // The steps need denormals, which f64 has. Rounding its result is exact.
  if (shape == s32 && mayFlushDenormals)
    return build.convert(
        divideExactly(build.convert(a, s64), build.convert(b, s64)), s32);
  return divideExactly(a, b);
}

/// Goldschmidt's iteration on the root and half its reciprocal.
Reg Maths::sqrtDouble(Reg a) {
  Reg isSmall = build.fcompare(CmpInst::FCMP_OLT, a, 0x1p-767);
  Reg scaled = build.ldexp(a, build.select(isSmall, 256, 0)),
      inverse = build.hardware("rsq", scaled);
  Reg root = build.fmul(scaled, inverse), half = build.fmul(inverse, 0.5);
  Reg error = build.fma(build.fneg(half), root, build.number(0.5, s64));
  root = build.fma(root, error, root);
  half = build.fma(half, error, half);
  for (unsigned step = 0; step < 2; ++step)
    root = build.fma(build.fma(build.fneg(root), root, scaled), half, root);
  return build.select(build.isClass(scaled, fcZero | fcPosInf), scaled,
                      build.ldexp(root, build.select(isSmall, -128, 0)));
}

Reg Maths::sqrt(Reg a, Accuracy accuracy) {
  Shape shape = getShape(a);
  if (shape == s64)
    return sqrtDouble(a);
  if (shape == s16 || accuracy.isRough ||
      (flushesDenormals && accuracy.ulps >= 1))
    return build.hardware("sqrt", a);
  if (mayFlushDenormals)
    return build.convert(sqrtDouble(build.convert(a, s64)), s32);
  Reg isSmall = build.fcompare(CmpInst::FCMP_OLT, a, 0x1p-96);
  Reg scaled = build.select(isSmall, build.fmul(a, 0x1p32), a),
      root = build.hardware("sqrt", scaled);
  if (accuracy.ulps < 1) {
    // The residuals say whether a neighbour is nearer. For zero and infinity
    // they are zero or NaN, and the tests fail.
    Reg below = build.add(root, -1), above = build.add(root, 1);
    auto residual = [&](Reg neighbour) {
      return build.fma(build.fneg(neighbour), root, scaled);
    };
    root = build.select(
        build.fcompare(CmpInst::FCMP_OGT, residual(above), 0.0), above,
        build.select(build.fcompare(CmpInst::FCMP_OLE, residual(below), 0.0),
                     below, root));
    return build.select(build.isClass(scaled, fcZero | fcPosInf), scaled,
                        build.select(isSmall, build.fmul(root, 0x1p-16), root));
  }
  return build.select(isSmall, build.fmul(root, 0x1p-16), root);
}

Reg Maths::exp2(Reg a) {
  if (flushesDenormals)
    return build.hardware("exp2", a);
  Reg isSmall = build.fcompare(CmpInst::FCMP_OLT, a, -126.0);
  Reg power = build.hardware(
      "exp2", build.fadd(a, build.select(isSmall, build.number(64, s32), 0)));
  return build.ldexp(power, build.select(isSmall, -64, 0));
}

/// `a` times `factor` to twice the precision: the rounded product, and the
/// rest.
static std::pair<Reg, Reg> multiplyPrecisely(Builder &build, Reg a,
                                             double factor) {
  Reg high = build.number(factor, s32), product = build.fmul(a, high);
  return {product, build.fma(a, build.number(factor - float(factor), s32),
                             build.fma(a, high, build.fneg(product)))};
}

Reg Maths::exp(Reg a, double log2Base, Accuracy accuracy) {
  if (log2Base == 1)
    return exp2(a);
  if (accuracy.isRough)
    return exp2(build.fmul(a, log2Base));
  auto [product, rest] = multiplyPrecisely(build, a, log2Base);
  Reg whole = build.floatOp(G_INTRINSIC_ROUNDEVEN, product);
  Reg power = build.ldexp(
      build.hardware("exp2", build.fadd(build.fsub(product, whole), rest)),
      build.pure(G_FPTOSI, Bank::VGPR, s32, {whole}));
  // Far out of range, the rest is no longer small.
  power = build.select(build.fcompare(CmpInst::FCMP_OLT, a, -160 / log2Base), 0,
                       power);
  return build.select(build.fcompare(CmpInst::FCMP_OGT, a, 140 / log2Base),
                      build.number(INFINITY, s32), power);
}

Reg Maths::log(Reg a, double log2Base, Accuracy accuracy) {
  constexpr int lift = 32;
  Reg isSmall = flushesDenormals
                    ? nullptr
                    : build.fcompare(CmpInst::FCMP_OLT, a, 0x1p-126);
  Reg result = build.hardware(
      "log", isSmall ? build.ldexp(a, build.select(isSmall, lift, 0)) : a);
  if (log2Base != 1 && accuracy.isRough) {
    result = build.fmul(result, 1 / log2Base);
  } else if (log2Base != 1) {
    auto [product, rest] = multiplyPrecisely(build, result, 1 / log2Base);
    result = build.select(
        build.fcompare(CmpInst::FCMP_OLT, build.fabs(result), INFINITY),
        build.fadd(product, rest), result);
  }
  return isSmall
             ? build.fsub(
                   result,
                   build.select(isSmall, build.number(lift / log2Base, s32), 0))
             : result;
}

Reg Maths::pow(Reg a, Reg b) {
  Reg power = exp2(build.fmul(log(build.fabs(a), 1, {}), b));
  Reg isWhole =
      build.fcompare(CmpInst::FCMP_OEQ, build.floatOp(G_INTRINSIC_TRUNC, b), b);
  Reg half = build.fmul(b, 0.5);
  Reg isOdd = build.bitAnd(
      isWhole, build.fcompare(CmpInst::FCMP_ONE,
                              build.floatOp(G_INTRINSIC_TRUNC, half), half));
  Reg one = build.number(1, s32);
  Reg isOne =
      build.bitOr(build.fcompare(CmpInst::FCMP_OEQ, b, 0.0),
                  build.fcompare(CmpInst::FCMP_OEQ, build.fabs(a), one));
  power = build.select(isOne, one, power);
  Reg isUndefined = build.bitAnd(
      build.bitNot(isWhole), build.isClass(a, fcNegNormal | fcNegSubnormal));
  return build.select(isUndefined, build.number(NAN, s32),
                      build.select(isOdd, build.copySign(power, a), power));
}

/// The hardware's argument counts whole turns.
Reg Maths::circular(StringRef name, Reg a) {
  return build.hardware(name, build.fmul(a, numbers::inv_pi / 2));
}

Reg Maths::round(Reg a) {
  Reg whole = build.floatOp(G_INTRINSIC_TRUNC, a);
  Reg goesUp =
      build.fcompare(CmpInst::FCMP_OGE, build.fabs(build.fsub(a, whole)), 0.5);
  return build.fadd(
      whole,
      build.copySign(build.select(goesUp, build.number(1, getShape(a)), 0), a));
}

static bool isQuiet(Reg a, unsigned depth = 4) {
  auto inst = dyn_cast_if_present<InstOp>(a.getDefiningOp());
  if (!inst || !depth)
    return false;
  switch (inst.getOpcode()) {
  case G_CONSTANT:
    return !getShape(a).lanes &&
           !APFloat(getWidth(a) == 16   ? APFloat::IEEEhalf()
                    : getWidth(a) == 32 ? APFloat::IEEEsingle()
                                        : APFloat::IEEEdouble(),
                    APInt(getWidth(a), *getConstant(a)))
                .isSignaling();
  case G_EXTRACT: {
    StringRef name = getIntrinsic(inst->getOperand(0).getDefiningOp());
    return getShape(a) == s32 &&
           inst.getMachineOperands().back().getImmediate() % 32 == 0 &&
           (name.starts_with("llvm.amdgcn.mfma.f32.") ||
            name.starts_with("llvm.amdgcn.wmma.f32."));
  }
  case G_FNEG:
  case G_FABS:
    return isQuiet(inst->getOperand(0), depth - 1);
  case G_SELECT:
    return isQuiet(inst->getOperand(1), depth - 1) &&
           isQuiet(inst->getOperand(2), depth - 1);
  default:
    return is_contained<unsigned>(
        {G_FADD, G_FSUB, G_FMUL, G_FMA, G_FPEXT, G_FPTRUNC, G_SITOFP, G_UITOFP,
         G_FMINNUM_IEEE, G_FMAXNUM_IEEE, G_FCANONICALIZE, G_FLDEXP},
        inst.getOpcode());
  }
}

Reg Maths::quiet(Reg a, Accuracy accuracy) {
  if (accuracy.hasNoNaNs || build.facts.ignoresSignallingNaN || isQuiet(a))
    return a;
  return build.floatOp(G_FCANONICALIZE, a);
}

Reg Maths::chooseNumber(bool isMaximum, Reg a, Reg b, Accuracy accuracy) {
  return build.floatOp(isMaximum ? G_FMAXNUM_IEEE : G_FMINNUM_IEEE,
                       {quiet(a, accuracy), quiet(b, accuracy)});
}

Reg Maths::chooseOrNaN(bool isMaximum, Reg a, Reg b, Accuracy accuracy) {
  if (build.chip.hasOpcode(V_MAXIMUM_F32_e64))
    return build.floatOp(isMaximum ? G_FMAXIMUM : G_FMINIMUM, {a, b});
  Reg chosen =
      build.floatOp(isMaximum ? G_FMAXNUM_IEEE : G_FMINNUM_IEEE, {a, b});
  if (accuracy.hasNoNaNs)
    return chosen;
  return build.select(build.fcompare(CmpInst::FCMP_UNO, a, b),
                      build.number(NAN, getShape(a)), chosen);
}

/// The product is exact in f64, and Knuth's two-sum gives what the sum loses.
/// A sum whose low word is zero may be a false tie, which a nudge in the
/// direction of the loss breaks.
Reg Maths::fmaForBFloat(Reg a, Reg b, Reg c) {
  Reg product = build.fmul(build.convert(a, s64), build.convert(b, s64));
  Reg addend = build.convert(c, s64), sum = build.fadd(product, addend);
  Reg part = build.fsub(sum, product);
  Reg lost = build.fadd(build.fsub(product, build.fsub(sum, part)),
                        build.fsub(addend, part));
  Reg nudged = build.fadd(sum, build.copySign(build.fmul(sum, 0x1p-50), lost));
  Reg loss =
      build.select(build.compare(CmpInst::ICMP_EQ, build.word(sum, 0), 0), lost,
                   build.number(0, s64));
  return build.roundToOdd(
      build.select(build.fcompare(CmpInst::FCMP_ONE, loss, 0.0), nudged, sum));
}
