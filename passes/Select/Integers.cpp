//===- Integers.cpp - Integer arithmetic ----------------------------------===//

#include "Selector.h"

using namespace gcn;
using namespace gcn::select;
using namespace gcn::opcode;
using namespace mlir;

LogicalResult select::convertPackedInteger(Selector &s, InstOp op) {
  static constexpr std::pair<unsigned, unsigned> opcodes[] = {
      {G_ADD, V_PK_ADD_U16},      {G_SUB, V_PK_SUB_I16},
      {G_MUL, V_PK_MUL_LO_U16},   {G_SMIN, V_PK_MIN_I16},
      {G_SMAX, V_PK_MAX_I16},     {G_UMIN, V_PK_MIN_U16},
      {G_UMAX, V_PK_MAX_U16},     {G_SHL, V_PK_LSHLREV_B16},
      {G_LSHR, V_PK_LSHRREV_B16}, {G_ASHR, V_PK_ASHRREV_I16}};
  unsigned opcode = llvm::find_if(opcodes, [&](auto entry) {
                      return entry.first == op.getOpcode();
                    })->second;
  auto source = [&](InstOp inst, unsigned index) {
    return s.getPackedSource(inst->getOperand(index), /*isFloat=*/false);
  };
  for (unsigned index = 0; opcode == V_PK_ADD_U16 && index < 2; ++index)
    if (InstOp product = s.absorb(op->getOperand(index), G_MUL);
        product && getShape(product->getResult(0)).lanes)
      return s.replace(
          op, s.vector(V_PK_MAD_U16, {source(product, 0), source(product, 1),
                                      source(op, !index)}));
  bool isReversed = getOpcodeName(opcode).contains("REV");
  return s.replace(
      op, s.vector(opcode, {source(op, isReversed), source(op, !isReversed)}));
}

static bool isPacked(InstOp op) { return getShape(op->getResult(0)).lanes; }

/// A sum or difference of pairs, a word at a time.
static Value buildCarryChain(Selector &s, bool adds, Value a, Value b,
                             bool isScalarSum) {
  Source low[] = {s.getWord(a, 0), s.getWord(b, 0)},
         high[] = {s.getWord(a, 1), s.getWord(b, 1)};
  Type word = s.getType(Bank::SGPR);
  InstOp first =
      isScalarSum
          ? s.scalar(adds ? S_ADD_U32 : S_SUB_U32, {word, s.getSCCType()}, low)
          : s.vectorInst(adds ? V_ADD_CO_U32_e64 : V_SUB_CO_U32_e64, low);
  Source rest[] = {high[0], high[1], first->getResult(1)};
  Value second =
      isScalarSum
          ? s.scalar(adds ? S_ADDC_U32 : S_SUBB_U32, word, rest)->getResult(0)
          : s.vector(adds ? V_ADDC_U32_e64 : V_SUBB_U32_e64, rest);
  return s.makeTuple(s.getType(isScalarSum ? Bank::SGPR : Bank::VGPR, 2),
                     {first->getResult(0), second});
}

std::optional<bool> select::isWideProduct(InstOp op) {
  StringRef name = getIntrinsic(op);
  if (name == "gcn.mul.u64.u32" || name == "gcn.mul.i64.i32")
    return name == "gcn.mul.i64.i32";
  return std::nullopt;
}

/// The word of which `pair` is an extension, and whether by its sign.
static std::pair<Value, bool> findExtended(const Selector &s, Value pair) {
  InstOp parts = s.look(pair, G_MERGE_VALUES),
         sign = parts ? s.look(parts->getOperand(1), G_ASHR) : nullptr;
  if (sign ? sign->getOperand(0) == parts->getOperand(0) &&
                 getConstant(sign->getOperand(1)) == 31u
           : parts && getConstant(parts->getOperand(1)) == 0u)
    return {parts->getOperand(0), sign};
  return {};
}

/// add (mul.u64.u32 a, b), c      =>  v_mad_u64_u32 a, b, c
/// add (shl a, 2), c              =>  v_lshl_add_u64 a, 2, c
/// add (shl (extend a), 8), c     =>  v_mad_u64_u32 a, 256, c
static Value buildWideSum(Selector &s, Value a, Value b) {
  constexpr unsigned longestFusedShift = 4;
  bool fusesShift = s.chip.hasOpcode(V_LSHL_ADD_U64_e64);
  for (unsigned turn = 0; turn < 2; ++turn, std::swap(a, b)) {
    InstOp inner = isScalar(a) && a.hasOneUse() &&
                           s.chip.getConstantBusLimit(V_MAD_U64_U32_e64) > 1 &&
                           !isScalar(b)
                       ? s.look(a)
                       : s.absorb(a);
    if (std::optional<bool> isSigned = isWideProduct(inner))
      return s.vector(getWideMadOpcode(s.chip, *isSigned),
                      {inner->getOperand(0), inner->getOperand(1), b});
    InstOp shift = s.look(a, G_SHL);
    std::optional<uint64_t> count = shift && !isScalar(a)
                                        ? getConstant(shift->getOperand(1))
                                        : std::nullopt;
    if (count && fusesShift && *count <= longestFusedShift)
      return s.vector(V_LSHL_ADD_U64_e64,
                      {shift->getOperand(0), int(*count), b});
    if (count && inner && *count < 31)
      if (auto [word, isSigned] = findExtended(s, shift->getOperand(0)); word)
        return s.vector(getWideMadOpcode(s.chip, isSigned),
                        {word, 1 << *count, b});
  }
  if (s.chip.hasOpcode(V_ADD_U64_e64))
    return s.commutative(V_ADD_U64_e64, a, b);
  return fusesShift ? s.vector(V_LSHL_ADD_U64_e64, {a, 0, b})
                    : buildCarryChain(s, true, a, b, false);
}

/// The condition of which `value` is 1 or 0.
static Value findCarry(const Selector &s, Value value) {
  InstOp choice = s.absorb(value, G_SELECT);
  return choice && getConstant(choice->getOperand(1)) == 1u &&
                 getConstant(choice->getOperand(2)) == 0u
             ? choice->getOperand(0)
             : nullptr;
}

/// add (shl a, b), c  =>  v_lshl_add_u32 a, b, c, and its like
static Value buildWordSum(Selector &s, Value a, Value b) {
  for (unsigned turn = 0; turn < 2; ++turn, std::swap(a, b)) {
    InstOp inner = s.absorb(a);
    if (!inner || isPacked(inner))
      continue;
    if (Value carry = findCarry(s, a); carry && s.fitsConstantBus({b, carry}))
      return s.vector(V_ADDC_U32_e64, {0, b, carry});
    if (inner.getOpcode() == G_CTPOP)
      return s.vector(V_BCNT_U32_B32_e64, {inner->getOperand(0), b});
    unsigned kind = inner.getOpcode();
    StringRef name = getIntrinsic(inner);
    Opcode fused = kind == G_SHL ? V_LSHL_ADD_U32_e64
                   : kind == G_ADD || inner.getProperties().flags & Disjoint
                       ? V_ADD3_U32_e64
                   : kind == G_XOR                 ? V_XAD_U32_e64
                   : kind == G_MUL                 ? s.ifPresent(V_MAD_U32_e64)
                   : name == "llvm.amdgcn.mul.u24" ? V_MAD_U32_U24_e64
                   : name == "llvm.amdgcn.mul.i24" ? V_MAD_I32_I24_e64
                                                   : Opcode();
    if (fused &&
        s.fitsConstantBus({inner->getOperand(0), inner->getOperand(1), b}))
      return s.vector(fused, {inner->getOperand(0), inner->getOperand(1), b});
  }
  return s.commutative(V_ADD_U32_e64, a, b);
}

static Value buildScalarSum(Selector &s, Value a, Value b) {
  static constexpr unsigned shifted[] = {S_LSHL1_ADD_U32, S_LSHL2_ADD_U32,
                                         S_LSHL3_ADD_U32, S_LSHL4_ADD_U32};
  for (unsigned turn = 0; turn < 2; ++turn, std::swap(a, b))
    if (InstOp shift = s.absorb(a, G_SHL))
      if (uint64_t index = getConstant(shift->getOperand(1)).value_or(0) - 1;
          index < std::size(shifted))
        return s.scalar(shifted[index], {shift->getOperand(0), b});
  return s.scalar(S_ADD_I32, {a, b});
}

static LogicalResult convertAdd(Selector &s, InstOp op) {
  Value a = op->getOperand(0), b = op->getOperand(1);
  bool isWide = getWidth(a) == 64;
  if (isPacked(op))
    return convertPackedInteger(s, op);
  if (!isScalar(op->getResult(0)))
    return s.replace(op,
                     isWide ? buildWideSum(s, a, b) : buildWordSum(s, a, b));
  if (!isWide)
    return s.replace(op, buildScalarSum(s, a, b));
  // A literal fits each half of a carry chain, but not a pair.
  bool isOneStep = s.chip.hasOpcode(S_ADD_U64) &&
                   (resolve(b).value || isInlineInteger(resolve(b).constant));
  return s.replace(op, isOneStep ? s.scalar(S_ADD_U64, {a, b})
                                 : buildCarryChain(s, true, a, b, true));
}

static LogicalResult convertSub(Selector &s, InstOp op) {
  Value a = op->getOperand(0), b = op->getOperand(1);
  bool isScalarResult = isScalar(op->getResult(0));
  if (isPacked(op))
    return convertPackedInteger(s, op);
  if (getWidth(a) == 64 &&
      !s.chip.hasOpcode(isScalarResult ? S_SUB_U64 : V_SUB_U64_e64))
    return s.replace(op, buildCarryChain(s, false, a, b, isScalarResult));
  if (getWidth(a) == 64)
    return s.replace(op, isScalarResult ? s.scalar(S_SUB_U64, {a, b})
                                        : s.vector(V_SUB_U64_e64, {a, b}));
  if (isScalarResult)
    return s.replace(op, s.scalar(S_SUB_I32, {a, b}));
  if (Value borrow = findCarry(s, b); borrow && s.fitsConstantBus({a, borrow}))
    return s.replace(op, s.vector(V_SUBB_U32_e64, {a, 0, borrow}));
  return s.replace(op, isInVGPR(b) ? s.vector(V_SUB_U32_e64, {a, b})
                                   : s.vector(V_SUBREV_U32_e64, {b, a}));
}

static LogicalResult convertMul(Selector &s, InstOp op) {
  Value a = op->getOperand(0), b = op->getOperand(1);
  if (isPacked(op))
    return convertPackedInteger(s, op);
  unsigned kind = op.getOpcode();
  bool isWide = getWidth(a) == 64;
  if (isScalar(op->getResult(0)))
    return s.replace(op, s.scalar(isWide            ? S_MUL_U64
                                  : kind == G_MUL   ? S_MUL_I32
                                  : kind == G_UMULH ? S_MUL_HI_U32
                                                    : S_MUL_HI_I32,
                                  {a, b}));
  // The full multiplier runs at a quarter of the rate.
  if (uint64_t factor = getConstant(b).value_or(0);
      kind == G_MUL && !isWide && llvm::isPowerOf2_64(factor - 1))
    return s.replace(op, s.vector(V_LSHL_ADD_U32_e64,
                                  {a, int(llvm::Log2_64(factor - 1)), a}));
  return s.replace(op, s.vector(isWide            ? V_MUL_U64_e64
                                : kind == G_MUL   ? V_MUL_LO_U32_e64
                                : kind == G_UMULH ? V_MUL_HI_U32_e64
                                                  : V_MUL_HI_I32_e64,
                                {a, b}));
}

static LogicalResult convertWideProduct(Selector &s, InstOp op) {
  Value a = op->getOperand(0), b = op->getOperand(1);
  bool isSigned = *isWideProduct(op);
  if (!isScalar(op->getResult(0)))
    return s.replace(
        op, s.vector(getWideMadOpcode(s.chip, isSigned), {a, b, {0, 64}}));
  auto half = [&](unsigned opcode) {
    return s.scalar(opcode, s.getType(Bank::SGPR), {a, b})->getResult(0);
  };
  return s.replace(op,
                   s.makeTuple(s.getType(Bank::SGPR, 2),
                               {half(S_MUL_I32),
                                half(isSigned ? S_MUL_HI_I32 : S_MUL_HI_U32)}));
}

/// min (min a, b), c  =>  v_min3 a, b, c
/// min (max a, 0), 9  =>  v_med3 a, 0, 9
static LogicalResult convertExtreme(Selector &s, InstOp op) {
  if (isPacked(op))
    return convertPackedInteger(s, op);
  unsigned kind = op.getOpcode();
  bool isSigned = kind == G_SMIN || kind == G_SMAX,
       isLeast = kind == G_SMIN || kind == G_UMIN;
  StringRef stem = isLeast ? "_MIN" : "_MAX",
            suffix = isSigned ? "_I32" : "_U32";
  Value a = op->getOperand(0), b = op->getOperand(1);
  if (isScalar(op->getResult(0)))
    return s.replace(op, s.scalar(*s.find("S" + stem + suffix), {a, b}));
  unsigned opposite =
      isSigned ? (isLeast ? G_SMAX : G_SMIN) : (isLeast ? G_UMAX : G_UMIN);
  for (unsigned turn = 0; turn < 2; ++turn, std::swap(a, b)) {
    InstOp inner = s.absorb(a);
    if (!inner || isPacked(inner) ||
        (inner.getOpcode() != kind && inner.getOpcode() != opposite))
      continue;
    Source sources[] = {inner->getOperand(0), inner->getOperand(1), b};
    auto rank = [&](Source bound) {
      return isSigned ? resolve(bound).constant
                      : uint32_t(resolve(bound).constant);
    };
    bool clamps =
        getConstant(b) && getConstant(inner->getOperand(1)) &&
        rank(sources[isLeast ? 1 : 2]) <= rank(sources[isLeast ? 2 : 1]);
    if ((inner.getOpcode() == kind || clamps) && s.fitsConstantBus(sources))
      return s.replace(
          op, s.vector(s.findVector(
                           "V" + (inner.getOpcode() == kind ? stem : "_MED") +
                           "3" + suffix),
                       sources));
  }
  return s.replace(op, s.commutative(s.findVector("V" + stem + suffix), a, b));
}

static LogicalResult convertSaturating(Selector &s, InstOp op) {
  unsigned kind = op.getOpcode();
  unsigned opcode = kind == G_UADDSAT   ? V_ADD_U32_e64
                    : kind == G_USUBSAT ? V_SUB_U32_e64
                    : kind == G_SADDSAT ? V_ADD_I32_e64
                                        : V_SUB_I32_e64;
  return s.replace(op, s.vector(opcode, {op->getOperand(0), op->getOperand(1)},
                                {{OperandName::clamp, 1}}));
}

void select::populateIntegerPatterns(Conversions &patterns) {
  patterns.insert(
      patterns.end(),
      {{{G_ADD},
        {},
        "with a shift, a product, a second sum or a carry folded in",
        convertAdd},
       {{G_SUB}, {}, "with a borrow folded in", convertSub},
       {{G_MUL, G_UMULH, G_SMULH},
        {},
        "a multiply, or a shift and add",
        convertMul},
       {{},
        {"llvm.amdgcn.mul.u24", "llvm.amdgcn.mul.i24"},
        "the 24-bit multipliers",
        [](Selector &s, InstOp op) {
          unsigned opcode = getIntrinsic(op).ends_with("u24")
                                ? V_MUL_U32_U24_e64
                                : V_MUL_I32_I24_e64;
          return getWidth(op->getResult(0)) == 32
                     ? s.replace(op, s.commutative(opcode, op->getOperand(0),
                                                   op->getOperand(1)))
                     : failure();
        }},
       {{},
        {"gcn.mul.u64.u32", "gcn.mul.i64.i32"},
        "`v_mad_u64_u32`, `v_mad_i64_i32`, or two scalar products",
        convertWideProduct},
       {{G_SMIN, G_SMAX, G_UMIN, G_UMAX},
        {},
        "with `min3`, `max3` and `med3`",
        convertExtreme},
       {{G_ABS},
        {},
        "`s_abs_i32`, or a negation and a maximum",
        [](Selector &s, InstOp op) {
          Value a = op->getOperand(0);
          return s.replace(
              op, isScalar(op->getResult(0))
                      ? s.scalar(S_ABS_I32, {a})
                      : s.vector(V_MAX_I32_e64,
                                 {a, s.vector(V_SUB_U32_e64, {0, a})}));
        }},
       {{G_UADDSAT, G_USUBSAT, G_SADDSAT, G_SSUBSAT},
        {},
        "with `clamp`",
        convertSaturating}});
}
