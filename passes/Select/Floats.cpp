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

static Opcode findExtreme(Selector &s, StringRef stem, Value operand) {
  Opcode opcode = findFloatOpcode(s, stem, operand);
  return opcode ? opcode : findFloatOpcode(s, (stem + "_NUM").str(), operand);
}

/// max (max a, b), c  =>  v_max3 a, b, c
static LogicalResult convertExtreme(Selector &s, InstOp op) {
  unsigned kind = op.getOpcode();
  Value result = op->getResult(0);
  StringRef stem = kind == G_FMINNUM_IEEE   ? "MIN"
                   : kind == G_FMAXNUM_IEEE ? "MAX"
                   : kind == G_FMINIMUM     ? "MINIMUM"
                                            : "MAXIMUM";
  for (unsigned index = 0; getShape(result) == Shape::scalar(32) && index < 2;
       ++index)
    if (InstOp inner = s.absorb(op->getOperand(index), kind);
        inner && getShape(inner->getResult(0)) == getShape(result)) {
      Source sources[] = {getSource(s, inner->getOperand(0)),
                          getSource(s, inner->getOperand(1)),
                          getSource(s, op->getOperand(!index))};
      if (Opcode three = s.findVector("V_" + stem + "3_F32");
          three && s.fitsConstantBus(sources))
        return s.replace(op, s.vector(three, sources));
    }
  Source a = getSource(s, op->getOperand(0)),
         b = getSource(s, op->getOperand(1));
  Opcode opcode = findExtreme(s, stem, result);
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
  if (word && s.chip.hasOpcode(V_CVT_F32_F16_sdwa)) {
    constexpr int highWord = 5;
    return s.replace(op, s.vector(V_CVT_F32_F16_sdwa,
                                  Source(word, source.modifiers),
                                  {{OperandName::src0_sel, highWord}}));
  }
  if (word)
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

/// uitofp (and (lshr x, 8), 255)  =>  v_cvt_f32_ubyte1 x
static LogicalResult convertFromInteger(Selector &s, InstOp op) {
  Value word = op->getOperand(0), result = op->getResult(0);
  InstOp masked = s.look(word, G_AND);
  bool isByte = masked && getConstant(masked->getOperand(1)) == 0xffu;
  InstOp shift = s.look(isByte ? masked->getOperand(0) : word, G_LSHR);
  uint64_t count = shift && !getShape(shift->getResult(0)).lanes
                       ? getConstant(shift->getOperand(1)).value_or(1)
                       : 1;
  if (getWidth(result) == 32 && (isByte || count == 24))
    return s.replace(op,
                     s.vector(s.findVector("V_CVT_F32_UBYTE" +
                                           Twine(count % 8 ? 0 : count / 8)),
                              {(count % 8 ? masked : shift)->getOperand(0)}));
  return s.replace(
      op, s.vector(s.findVector("V_CVT_" + getFloatSuffix(result) +
                                (op.getOpcode() == G_SITOFP ? "_I32" : "_U32")),
                   {word}));
}

static LogicalResult convertToInteger(Selector &s, InstOp op) {
  Value operand = op->getOperand(0);
  return s.replace(
      op, s.vector(s.findVector((op.getOpcode() == G_FPTOSI ? "V_CVT_I32_"
                                                            : "V_CVT_U32_") +
                                getFloatSuffix(operand)),
                   s.getFloatSource(operand)));
}

static LogicalResult convertDirectly(Selector &s, InstOp op,
                                     const Twine &stem) {
  SmallVector<Source, 3> sources;
  for (Value operand : op->getOperands())
    sources.push_back(s.getFloatSource(operand));
  return s.replace(op, s.vector(s.findVector("V_" + stem), sources));
}

static LogicalResult convertRounding(Selector &s, InstOp op) {
  unsigned kind = op.getOpcode();
  StringRef stem = kind == G_FFLOOR            ? "FLOOR_"
                   : kind == G_FCEIL           ? "CEIL_"
                   : kind == G_INTRINSIC_TRUNC ? "TRUNC_"
                                               : "RNDNE_";
  return convertDirectly(s, op, stem + getFloatSuffix(op->getOperand(0)));
}

/// A stem that ends in an underscore takes the format of the first operand.
static constexpr std::pair<llvm::StringLiteral, llvm::StringLiteral>
    functions[] = {{"llvm.amdgcn.rcp", "RCP_"},
                   {"llvm.amdgcn.rsq", "RSQ_"},
                   {"llvm.amdgcn.sqrt", "SQRT_"},
                   {"llvm.amdgcn.exp2", "EXP_"},
                   {"llvm.amdgcn.log", "LOG_"},
                   {"llvm.amdgcn.sin", "SIN_"},
                   {"llvm.amdgcn.cos", "COS_"},
                   {"llvm.amdgcn.tanh", "TANH_"},
                   {"llvm.amdgcn.fract", "FRACT_"},
                   {"llvm.amdgcn.frexp.mant", "FREXP_MANT_"},
                   {"llvm.amdgcn.frexp.exp", "FREXP_EXP_I32_"},
                   {"llvm.amdgcn.div.fixup", "DIV_FIXUP_"},
                   {"llvm.amdgcn.fmed3", "MED3_"},
                   {"llvm.amdgcn.fmul.legacy", "MUL_LEGACY_F32"},
                   {"llvm.amdgcn.cvt.pkrtz", "CVT_PKRTZ_F16_F32"},
                   {"gcn.cvt.pk.f16.f32", "CVT_PK_F16_F32"},
                   {"gcn.cvt.pk.bf16.f32", "CVT_PK_BF16_F32"}};

static LogicalResult convertFunction(Selector &s, InstOp op) {
  StringRef stem = llvm::find_if(functions, [&](auto entry) {
                     return entry.first == getIntrinsic(op);
                   })->second;
  if (stem.starts_with("FREXP_EXP") && getWidth(op->getOperand(0)) == 16)
    stem = "FREXP_EXP_I16_";
  return convertDirectly(
      s, op,
      stem + (stem.ends_with("_") ? getFloatSuffix(op->getOperand(0)) : ""));
}

/// The second operand is an integer, and takes no modifiers.
static LogicalResult convertScaling(Selector &s, InstOp op) {
  Value a = op->getOperand(0);
  return s.replace(
      op, s.vector(s.findVector((op.getOpcode() == G_FLDEXP ? "V_LDEXP_"
                                                            : "V_TRIG_PREOP_") +
                                getFloatSuffix(a)),
                   {s.getFloatSource(a), op->getOperand(1)}));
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

void select::populateFloatPatterns(Conversions &patterns) {
  patterns.insert(
      patterns.end(),
      {{{G_FADD, G_FSUB},
        {},
        "fused with a product if both may contract; packed; with f16 sources",
        convertSum},
       {{G_FMUL}, {}, "packed; with f16 sources", convertProduct},
       {{G_FMA},
        {},
        "`v_fmac`, `v_fmaak`, `v_fmamk`, `v_fma_mix` or `v_fma`; packed",
        convertFused},
       {{G_FMINNUM_IEEE, G_FMAXNUM_IEEE, G_FMINIMUM, G_FMAXIMUM},
        {},
        "with `min3` and `max3`",
        convertExtreme},
       {{G_FCANONICALIZE},
        {},
        "a maximum with itself",
        [](Selector &s, InstOp op) {
          Source a = getSource(s, op->getOperand(0));
          return s.replace(
              op, s.vector(findExtreme(s, "MAX", op->getResult(0)), {a, a}));
        }},
       {{G_FNEG, G_FABS},
        {},
        "a modifier of each use, or else a bit operation",
        convertSign},
       {{G_FFLOOR, G_FCEIL, G_INTRINSIC_TRUNC, G_INTRINSIC_ROUNDEVEN},
        {},
        "one",
        convertRounding},
       {{G_FPEXT, G_FPTRUNC}, {}, "one, also from a high half", convertFormat},
       {{G_SITOFP, G_UITOFP},
        {},
        "one, also from any byte",
        convertFromInteger},
       {{G_FPTOSI, G_FPTOUI}, {}, "one", convertToInteger},
       {{G_FLDEXP}, {"llvm.amdgcn.trig.preop"}, "one", convertScaling},
       {{},
        llvm::to_vector_of<StringRef, 0>(llvm::make_first_range(functions)),
        "the one of that name",
        convertFunction},
       {{}, {"llvm.amdgcn.div.scale"}, "`v_div_scale`", convertDivisionScale},
       {{}, {"llvm.amdgcn.div.fmas"}, "`v_div_fmas`", convertDivisionStep}});
}
