//===- Floats.cpp - Float arithmetic and conversions ----------------------===//

#include "Selector.h"

using namespace gcn;
using namespace gcn::select;
using namespace gcn::opcode;
using namespace mlir;

static Source negate(Source fixed) {
  return {llvm::SignExtend64(fixed.constant ^ uint64_t{1} << (fixed.bits - 1),
                             fixed.bits),
          fixed.bits};
}

static Source getSource(Selector &s, Value value, bool negates = false) {
  bool isPacked = getShape(value).lanes;
  Source source = isPacked ? s.getPackedSource(value, /*isFloat=*/true)
                           : s.getFloatSource(value);
  if (!negates)
    return source;
  // A negated constant may still be inline, and needs no long encoding.
  if (Source fixed = resolve(source); !fixed.value && !isPacked)
    return negate(fixed);
  *source.modifiers ^= isPacked ? Neg | Abs : Neg;
  return source;
}

static Opcode findFloatOpcode(Selector &s, StringRef stem, Value operand) {
  return s.findVector((getShape(operand).lanes ? "V_PK_" : "V_") + stem + "_" +
                      getFloatSuffix(operand));
}

/// The f16 that an f32 source was extended from, as `v_fma_mix` reads it.
static std::optional<Source>
findMixedSource(const Selector &s, const Source &source, bool mustVanish) {
  InstOp extension = mustVanish ? s.absorb(source.value, G_FPEXT)
                                : s.look(source.value, G_FPEXT);
  if (!extension || getWidth(extension->getOperand(0)) != 16)
    return std::nullopt;
  Value half = extension->getOperand(0), word = s.findHighHalf(half);
  if (!resolve(half).value)
    return std::nullopt;
  return Source(word ? word : half, source.modifiers.value_or(0) |
                                        HighFromHigh |
                                        (word ? LowFromHigh : 0));
}

/// fma (fpext a), b, c  =>  v_fma_mix_f32 a, b, c
static Value buildMixed(Selector &s, ArrayRef<Source> sources) {
  if (llvm::none_of(sources, [&](const Source &source) {
        return findMixedSource(s, source, true).has_value();
      }))
    return nullptr;
  SmallVector<Source, 3> mixed;
  for (Source source : sources) {
    source.modifiers = source.modifiers.value_or(0);
    // An inline constant would be read as an f16.
    if (Source fixed = resolve(source);
        !fixed.value && fixed.constant && fixed.bits == 32)
      source = {s.toRegister(fixed), source.modifiers};
    mixed.push_back(findMixedSource(s, source, false).value_or(source));
  }
  return s.vector(V_FMA_MIX_F32, mixed);
}

static Source getMinusZero() {
  Source zero(0);
  zero.modifiers = Neg;
  return zero;
}

static Source getMixedOne() {
  Source one(0x3c00, 16);
  one.modifiers = HighFromHigh;
  return one;
}

/// The forms that accumulate in place or hold a literal are the short ones.
static Value buildFused(Selector &s, Value like, Source a, Source b, Source c) {
  unsigned bits = getWidth(like);
  if (Value mixed = getShape(like) == Shape::scalar(32)
                        ? buildMixed(s, {a, b, c})
                        : nullptr)
    return mixed;
  Opcode general = findFloatOpcode(s, "FMA", like);
  if (getShape(like).lanes || bits == 16)
    return s.vector(general, {a, b, c});
  auto isLiteral = [&](const Source &source) {
    return !resolve(source).value &&
           !isInlineConstant(resolve(source).constant, bits);
  };
  if (!isInVGPR(b))
    std::swap(a, b);
  if (isLiteral(a) && b.modifiers == Neg) {
    a = negate(resolve(a));
    b.modifiers = 0;
  }
  if (a.modifiers.value_or(0) || b.modifiers.value_or(0) ||
      c.modifiers.value_or(0))
    return s.vector(general, {a, b, c});
  if (Opcode form = findFloatOpcode(s, "FMAAK", like);
      form && isLiteral(c) && isInVGPR(b) && s.fitsConstantBus({a, c}))
    return s.vector(form, {a, b, c});
  if (Opcode form = findFloatOpcode(s, "FMAMK", like);
      form && isLiteral(a) && isInVGPR(b) && isInVGPR(c))
    return s.vector(form, {b, a, c});
  Opcode inPlace =
      isInVGPR(c) ? findFloatOpcode(s, "FMAC", like) : std::nullopt;
  return s.vector(inPlace ? inPlace : general, {a, b, c});
}

static LogicalResult convertFused(Selector &s, InstOp op) {
  Source a = getSource(s, op->getOperand(0)),
         b = getSource(s, op->getOperand(1));
  return s.replace(op, buildFused(s, op->getResult(0), a, b,
                                  getSource(s, op->getOperand(2))));
}

/// fadd (fmul a, b), c  =>  fma a, b, c, if both may contract
static LogicalResult convertSum(Selector &s, InstOp op) {
  Value result = op->getResult(0);
  bool negates[] = {false, op.getOpcode() == G_FSUB};
  for (unsigned index = 0; op.getProperties().flags & MayContract && index < 2;
       ++index) {
    InstOp product = s.absorb(op->getOperand(index), G_FMUL);
    if (!product || !(product.getProperties().flags & MayContract) ||
        !(getShape(product->getResult(0)) == getShape(result)))
      continue;
    Source a = getSource(s, product->getOperand(0)),
           b = getSource(s, product->getOperand(1), negates[index]);
    return s.replace(
        op, buildFused(s, result, a, b,
                       getSource(s, op->getOperand(!index), negates[!index])));
  }
  Source a = getSource(s, op->getOperand(0)),
         b = getSource(s, op->getOperand(1), negates[1]);
  if (getShape(result).lanes)
    return s.replace(op, s.vector(findFloatOpcode(s, "ADD", result), {a, b}));
  if (Value mixed = getWidth(result) == 32
                        ? buildMixed(s, {a, getMixedOne(), b})
                        : nullptr)
    return s.replace(op, mixed);
  if (a.modifiers == Neg)
    std::swap(a, b);
  if (b.modifiers != Neg || getWidth(result) == 64)
    return s.replace(op,
                     s.commutative(findFloatOpcode(s, "ADD", result), a, b));
  b.modifiers = 0;
  return s.replace(
      op, isInVGPR(b) ? s.vector(findFloatOpcode(s, "SUB", result), {a, b})
                      : s.vector(findFloatOpcode(s, "SUBREV", result), {b, a}));
}

static LogicalResult convertProduct(Selector &s, InstOp op) {
  Value result = op->getResult(0);
  Source a = getSource(s, op->getOperand(0)),
         b = getSource(s, op->getOperand(1));
  if (Value mixed = getShape(result) == Shape::scalar(32)
                        ? buildMixed(s, {a, b, getMinusZero()})
                        : nullptr)
    return s.replace(op, mixed);
  Opcode opcode = findFloatOpcode(s, "MUL", result);
  return s.replace(op, getShape(result).lanes ? s.vector(opcode, {a, b})
                                              : s.commutative(opcode, a, b));
}

static LogicalResult convertExtreme(Selector &s, InstOp op) {
  unsigned kind = op.getOpcode();
  Value result = op->getResult(0);
  StringRef stem = kind == G_FMINNUM_IEEE ? "MIN" : "MAX";
  if (kind == G_FMINIMUM || kind == G_FMAXIMUM)
    stem = kind == G_FMINIMUM ? "MINIMUM" : "MAXIMUM";
  Source a = getSource(s, op->getOperand(0)),
         b = getSource(s, op->getOperands().back());
  Opcode opcode = findFloatOpcode(s, stem, result);
  opcode = opcode ? opcode : findFloatOpcode(s, (stem + "_NUM").str(), result);
  return s.replace(op, getShape(result).lanes ? s.vector(opcode, {a, b})
                                              : s.commutative(opcode, a, b));
}

static LogicalResult convertSign(Selector &s, InstOp op) {
  Value result = op->getResult(0), value = op->getOperand(0);
  Shape shape = getShape(result);
  int32_t signs = shape.elementBits > 16 ? INT32_MIN
                  : shape.lanes          ? 0x80008000
                                         : 0x8000;
  bool isWide = shape.getBits() == 64, clears = op.getOpcode() == G_FABS;
  Source word = isWide ? s.getWord(value, 1) : value,
         mask = clears ? ~signs : signs;
  Value changed =
      isScalar(result)
          ? s.scalar(clears ? S_AND_B32 : S_XOR_B32, s.getType(Bank::SGPR),
                     {word, mask})
                ->getResult(0)
          : s.vector(clears ? V_AND_B32_e64 : V_XOR_B32_e64, {mask, word});
  return s.replace(op, isWide ? s.makeTuple(s.getType(result),
                                            {s.getWord(value, 0), changed})
                              : changed);
}

static LogicalResult convertFormat(Selector &s, InstOp op) {
  Value operand = op->getOperand(0);
  Source source = s.getFloatSource(operand);
  Value word = getWidth(operand) == 16 ? s.findHighHalf(source.value) : nullptr;
  if (word && !s.chip.hasOpcode(V_CVT_F32_F16_sdwa))
    return s.replace(
        op, s.vector(V_FMA_MIX_F32,
                     {{word, *source.modifiers | LowFromHigh | HighFromHigh},
                      getMixedOne(),
                      getMinusZero()}));
  return s.replace(
      op, s.vector(s.findVector("V_CVT_" + getFloatSuffix(op->getResult(0)) +
                                "_" + getFloatSuffix(operand)),
                   source));
}

static LogicalResult convertDivisionScale(Selector &s, InstOp op) {
  Value dividend = op->getOperand(0), divisor = op->getOperand(1);
  InstOp inst =
      s.vectorInst(s.findVector("V_DIV_SCALE_" + getFloatSuffix(divisor)),
                   {getArguments(op)[2].getImmediate() ? dividend : divisor,
                    divisor, dividend});
  return inst ? s.replace(op, {inst->getResult(0), inst->getResult(1)})
              : failure();
}

static LogicalResult convertDivisionStep(Selector &s, InstOp op) {
  SmallVector<Source, 4> sources;
  for (Value operand : op->getOperands().take_front(3))
    sources.push_back(s.getFloatSource(operand));
  sources.push_back(
      buildCopy(s.builder, op.getLoc(),
                RegType::get(op.getContext(), PhysReg::vcc(s.chip.getLanes())),
                op->getOperand(3)));
  return s.replace(op, s.vector(s.findVector("V_DIV_FMAS_" +
                                             getFloatSuffix(op->getOperand(0))),
                                sources));
}

/// perm (fptrunc x), low  =>  v_fma_mixhi_f16 x, 1, -0, low
LogicalResult select::roundIntoHalf(Selector &s, InstOp pack) {
  InstOp high = s.absorb(pack->getOperand(0), G_FPTRUNC);
  Value low = skipCasts(pack->getOperand(1));
  if (!high || getWidth(high->getOperand(0)) != 32 || s.changesMode ||
      getConstant(pack->getOperand(2)) != lowHalves || !isInVGPR(low) ||
      !isInVGPR(high->getOperand(0)) || !pack->getOperand(1).hasOneUse())
    return failure();
  Source wide = s.getFloatSource(high->getOperand(0));
  wide.modifiers = wide.modifiers.value_or(0);
  return s.replace(pack, s.vector(s.ifPresent(V_FMA_MIXHI_F16),
                                  {wide, getMixedOne(), getMinusZero(), low}));
}

Rules select::getFloatRules() {
  // clang-format off
  return {
    {"fadd", "fadd | fsub",
     "fused with a product if both may contract; packed; with f16 sources",
     convertSum},
    {"fmul", "fmul", "packed; with f16 sources", convertProduct},
    {"fma", "fma",
     "`v_fmac`, `v_fmaak`, `v_fmamk`, `v_fma_mix` or `v_fma`; packed",
     convertFused},
    {"fmin3", "fminnum_ieee:32{fminnum_ieee(a, b), c}",
     "v_min3_f32(~a, ~b, ~c)"},
    {"fmax3", "fmaxnum_ieee:32{fmaxnum_ieee(a, b), c}",
     "v_max3_f32(~a, ~b, ~c)"},
    {"fminimum3", "fminimum:32{fminimum(a, b), c}",
     "v_minimum3_f32(~a, ~b, ~c)"},
    {"fmaximum3", "fmaximum:32{fmaximum(a, b), c}",
     "v_maximum3_f32(~a, ~b, ~c)"},
    {"extreme",
     "fminnum_ieee | fmaxnum_ieee | fminimum | fmaximum | fcanonicalize",
     "a minimum or a maximum; the last, one with itself", convertExtreme},
    {"sign", "fneg | fabs",
     "a bit operation, where no use takes it as a modifier", convertSign},
    {"floor", "ffloor(a)", "v_floor_fN(~a)"},
    {"ceil", "fceil(a)", "v_ceil_fN(~a)"},
    {"trunc", "intrinsic_trunc(a)", "v_trunc_fN(~a)"},
    {"round", "intrinsic_roundeven(a)", "v_rndne_fN(~a)"},
    {"ldexp", "fldexp(a, b)", "v_ldexp_fN(~a, b)"},

    {"format", "fpext | fptrunc", "a conversion, also from a high half",
     convertFormat},
    {"from-byte1", "uitofp:32(&and(&lshr(a, 8), 255))", "v_cvt_f32_ubyte1(a)"},
    {"from-byte2", "uitofp:32(&and(&lshr(a, 16), 255))", "v_cvt_f32_ubyte2(a)"},
    {"from-byte3", "uitofp:32(&lshr(a, 24))", "v_cvt_f32_ubyte3(a)"},
    {"from-byte0", "uitofp:32(&and(a, 255))", "v_cvt_f32_ubyte0(a)"},
    {"from-unsigned", "uitofp:32(a)", "v_cvt_f32_u32(a)"},
    {"from-signed", "sitofp:32(a)", "v_cvt_f32_i32(a)"},
    {"from-unsigned64", "uitofp:64(a)", "v_cvt_f64_u32(a)"},
    {"from-signed64", "sitofp:64(a)", "v_cvt_f64_i32(a)"},
    {"to-unsigned", "fptoui(a)", "v_cvt_u32_fN(~a)"},
    {"to-signed", "fptosi(a)", "v_cvt_i32_fN(~a)"},
    {"cvt-pkrtz", "amdgcn.cvt.pkrtz(a, b)", "v_cvt_pkrtz_f16_f32(~a, ~b)"},
    {"cvt-pk-f16", "gcn.cvt.pk.f16.f32(a, b)", "v_cvt_pk_f16_f32(~a, ~b)"},
    {"cvt-pk-bf16", "gcn.cvt.pk.bf16.f32(a, b)", "v_cvt_pk_bf16_f32(~a, ~b)"},

    {"rcp", "amdgcn.rcp(a)", "v_rcp_fN(~a)"},
    {"rsq", "amdgcn.rsq(a)", "v_rsq_fN(~a)"},
    {"sqrt", "amdgcn.sqrt(a)", "v_sqrt_fN(~a)"},
    {"exp2", "amdgcn.exp2(a)", "v_exp_fN(~a)"},
    {"log", "amdgcn.log(a)", "v_log_fN(~a)"},
    {"sin", "amdgcn.sin(a)", "v_sin_fN(~a)"},
    {"cos", "amdgcn.cos(a)", "v_cos_fN(~a)"},
    {"tanh", "amdgcn.tanh(a)", "v_tanh_fN(~a)"},
    {"fract", "amdgcn.fract(a)", "v_fract_fN(~a)"},
    {"mantissa", "amdgcn.frexp.mant(a)", "v_frexp_mant_fN(~a)"},
    {"exponent", "amdgcn.frexp.exp(a)", "v_frexp_exp_i32_fN(~a)"},
    {"exponent16", "amdgcn.frexp.exp(a)", "v_frexp_exp_i16_fN(~a)"},
    {"fmed3", "amdgcn.fmed3(a, b, c)", "v_med3_fN(~a, ~b, ~c)"},
    {"fmul-legacy", "amdgcn.fmul.legacy(a, b)", "v_mul_legacy_f32(~a, ~b)"},
    {"trig-preop", "amdgcn.trig.preop(a, b)", "v_trig_preop_fN(~a, b)"},
    {"div-fixup", "amdgcn.div.fixup(a, b, c)", "v_div_fixup_fN(~a, ~b, ~c)"},
    {"div-scale", "amdgcn.div.scale", "`v_div_scale`", convertDivisionScale},
    {"div-fmas", "amdgcn.div.fmas", "`v_div_fmas`", convertDivisionStep}};
  // clang-format on
}
