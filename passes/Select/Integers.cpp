//===- Integers.cpp - Integer arithmetic ----------------------------------===//

#include "Selector.h"

using namespace gcn;
using namespace gcn::select;
using namespace gcn::opcode;
using namespace mlir;

/// A sum or difference of pairs, a word at a time.
static LogicalResult buildCarryChain(Selector &s, InstOp op) {
  bool adds = op.getOpcode() == G_ADD, isScalarSum = isScalar(op->getResult(0));
  Value a = op->getOperand(0), b = op->getOperand(1);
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
  return s.replace(op, s.makeTuple(s.getType(op->getResult(0)),
                                   {first->getResult(0), second}));
}

std::optional<bool> select::isWideProduct(InstOp op) {
  StringRef name = getIntrinsic(op);
  if (name == "gcn.mul.u64.u32" || name == "gcn.mul.i64.i32")
    return name == "gcn.mul.i64.i32";
  return std::nullopt;
}

/// add (mul.u64.u32 a, b), c  =>  v_mad_u64_u32 a, b, c
static LogicalResult buildWideMad(Selector &s, InstOp op) {
  Value product = (*s.match)['p'], addend = (*s.match)['c'];
  // Where the constant bus allows, even a scalar product is worth folding.
  InstOp inner = isScalar(product) && product.hasOneUse() &&
                         !isScalar(addend) &&
                         s.chip.getConstantBusLimit(V_MAD_U64_U32_e64) > 1
                     ? s.look(product)
                     : s.absorb(product);
  std::optional<bool> isSigned = isWideProduct(inner);
  if (!isSigned)
    return failure();
  return s.replace(
      op, s.vector(getWideMadOpcode(s.chip, *isSigned),
                   {inner->getOperand(0), inner->getOperand(1), addend}));
}

/// add (shl (extend a), 8), c  =>  v_mad_u64_u32 a, 256, c
template <bool IsSigned>
static LogicalResult buildScaledIndex(Selector &s, InstOp op) {
  const Match &m = *s.match;
  if (m.constant('k') > 30)
    return failure();
  return s.replace(op, s.vector(getWideMadOpcode(s.chip, IsSigned),
                                {m['a'], 1 << m.constant('k'), m['c']}));
}

/// mul a, 9  =>  v_lshl_add_u32 a, 3, a
static LogicalResult buildShiftAndAdd(Selector &s, InstOp op) {
  Value a = op->getOperand(0);
  uint64_t factor = s.match->constant('k') - 1;
  if (!llvm::isPowerOf2_64(factor))
    return failure();
  return s.replace(
      op, s.vector(V_LSHL_ADD_U32_e64, {a, int(llvm::Log2_64(factor)), a}));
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

/// Whether the bounds `l` and `h` are in order.
template <typename Word>
static bool isRange(const Match &m) {
  return Word(m.constant('l')) <= Word(m.constant('h'));
}

Rules select::getIntegerRules() {
  // clang-format off
  return {
    {"pk-mad", "add:2x16{mul(a, b), c}", "v_pk_mad_u16(a, b, c)"},
    {"pk-add", "add:2x16(a, b)", "v_pk_add_u16(a, b)"},
    {"pk-sub", "sub:2x16(a, b)", "v_pk_sub_i16(a, b)"},
    {"pk-mul", "mul:2x16(a, b)", "v_pk_mul_lo_u16(a, b)"},
    {"pk-smin", "smin:2x16(a, b)", "v_pk_min_i16(a, b)"},
    {"pk-smax", "smax:2x16(a, b)", "v_pk_max_i16(a, b)"},
    {"pk-umin", "umin:2x16(a, b)", "v_pk_min_u16(a, b)"},
    {"pk-umax", "umax:2x16(a, b)", "v_pk_max_u16(a, b)"},

    {"s-lshl1-add", "add:s32{shl(a, 1), b}", "s_lshl1_add_u32(a, b)"},
    {"s-lshl2-add", "add:s32{shl(a, 2), b}", "s_lshl2_add_u32(a, b)"},
    {"s-lshl3-add", "add:s32{shl(a, 3), b}", "s_lshl3_add_u32(a, b)"},
    {"s-lshl4-add", "add:s32{shl(a, 4), b}", "s_lshl4_add_u32(a, b)"},
    {"s-add", "add:s32(a, b)", "s_add_i32(a, b)"},
    {"add-carry", "add:v32{select(c, 1, 0), b}", "v_addc_u32(0, b, c)"},
    {"add-count", "add:v32{ctpop(a), b}", "v_bcnt_u32_b32(a, b)"},
    {"mad-u24", "add:v32{amdgcn.mul.u24(a, b), c}", "v_mad_u32_u24(a, b, c)"},
    {"mad-i24", "add:v32{amdgcn.mul.i24(a, b), c}", "v_mad_i32_i24(a, b, c)"},
    {"mad", "add:v32{mul(a, b), c}", "v_mad_u32(a, b, c)"},
    {"lshl-add", "add:v32{shl(a, b), c}", "v_lshl_add_u32(a, b, c)"},
    {"xor-add", "add:v32{xor(a, b), c}", "v_xad_u32(a, b, c)"},
    {"add3", "add:v32{add(a, b), c}", "v_add3_u32(a, b, c)"},
    {"or-add", "add:v32{disjoint(a, b), c}", "v_add3_u32(a, b, c)"},
    {"add", "add:v32(a, b)", "v_add_u32{a, b}"},

    // A literal fits each half of a carry chain, but not a pair.
    {"s-add64", "add:s64(a, b)", "s_add_u64(a, b)", [](const Match &m) {
       return resolve(m['b']).value || isInlineInteger(resolve(m['b']).constant);
     }},
    {"mad64", "add:v64{p, c}",
     "`v_mad_u64_u32` or `v_mad_i64_i32`, if `p` is a wide product",
     buildWideMad},
    {"lshl-add64", "add:v64{&shl:v64(a, #k), c}", "v_lshl_add_u64(a, k, c)",
     [](const Match &m) { return m.constant('k') <= 4; }},
    {"scale-unsigned", "add:v64{shl(&merge_values(a, 0), #k), c}",
     "`v_mad_u64_u32`", buildScaledIndex<false>},
    {"scale-signed", "add:v64{shl(&merge_values(a, &ashr:32(a, 31)), #k), c}",
     "`v_mad_i64_i32`", buildScaledIndex<true>},
    {"add64", "add:v64(a, b)", "v_add_u64{a, b}"},
    {"add64-by-lshl", "add:v64(a, b)", "v_lshl_add_u64(a, 0, b)"},

    {"s-sub", "sub:s32(a, b)", "s_sub_i32(a, b)"},
    {"sub-borrow", "sub:v32(a, select(c, 1, 0))", "v_subb_u32(a, 0, c)"},
    // The short encoding wants the VGPR second.
    {"sub", "sub:v32(a, b)", "v_sub_u32(a, b)",
     [](const Match &m) { return isInVGPR(m['b']); }},
    {"subrev", "sub:v32(a, b)", "v_subrev_u32(b, a)"},
    {"s-sub64", "sub:s64(a, b)", "s_sub_u64(a, b)"},
    {"sub64", "sub:v64(a, b)", "v_sub_u64(a, b)"},
    {"carry-chain", "add:64 | sub:64", "a word at a time", buildCarryChain},

    {"s-mul", "mul:s32(a, b)", "s_mul_i32(a, b)"},
    {"s-mul64", "mul:s64(a, b)", "s_mul_u64(a, b)"},
    {"s-umulh", "umulh:s32(a, b)", "s_mul_hi_u32(a, b)"},
    {"s-smulh", "smulh:s32(a, b)", "s_mul_hi_i32(a, b)"},
    // The full multiplier runs at a quarter of the rate.
    {"mul-by-shift", "mul:v32(a, #k)",
     "`v_lshl_add_u32`, for one more than a power of two", buildShiftAndAdd},
    {"mul", "mul:v32(a, b)", "v_mul_lo_u32(a, b)"},
    {"mul64", "mul:v64(a, b)", "v_mul_u64(a, b)"},
    {"umulh", "umulh:v32(a, b)", "v_mul_hi_u32(a, b)"},
    {"smulh", "smulh:v32(a, b)", "v_mul_hi_i32(a, b)"},
    {"mul-u24", "amdgcn.mul.u24:32(a, b)", "v_mul_u32_u24{a, b}"},
    {"mul-i24", "amdgcn.mul.i24:32(a, b)", "v_mul_i32_i24{a, b}"},
    {"mulhi-u24", "amdgcn.mulhi.u24(a, b)", "v_mul_hi_u32_u24(a, b)"},
    {"mulhi-i24", "amdgcn.mulhi.i24(a, b)", "v_mul_hi_i32_i24(a, b)"},
    {"wide-product", "gcn.mul.u64.u32 | gcn.mul.i64.i32",
     "`v_mad_u64_u32`, `v_mad_i64_i32`, or two scalar products",
     convertWideProduct},

    {"s-smin", "smin:s32(a, b)", "s_min_i32(a, b)"},
    {"s-smax", "smax:s32(a, b)", "s_max_i32(a, b)"},
    {"s-umin", "umin:s32(a, b)", "s_min_u32(a, b)"},
    {"s-umax", "umax:s32(a, b)", "s_max_u32(a, b)"},
    {"smin3", "smin:v32{smin(a, b), c}", "v_min3_i32(a, b, c)"},
    {"smax3", "smax:v32{smax(a, b), c}", "v_max3_i32(a, b, c)"},
    {"umin3", "umin:v32{umin(a, b), c}", "v_min3_u32(a, b, c)"},
    {"umax3", "umax:v32{umax(a, b), c}", "v_max3_u32(a, b, c)"},
    {"smin-clamp", "smin:v32{smax(a, #l), #h}", "v_med3_i32(a, l, h)",
     isRange<int32_t>},
    {"smax-clamp", "smax:v32{smin(a, #h), #l}", "v_med3_i32(a, h, l)",
     isRange<int32_t>},
    {"umin-clamp", "umin:v32{umax(a, #l), #h}", "v_med3_u32(a, l, h)",
     isRange<uint32_t>},
    {"umax-clamp", "umax:v32{umin(a, #h), #l}", "v_med3_u32(a, h, l)",
     isRange<uint32_t>},
    {"smin", "smin:v32(a, b)", "v_min_i32{a, b}"},
    {"smax", "smax:v32(a, b)", "v_max_i32{a, b}"},
    {"umin", "umin:v32(a, b)", "v_min_u32{a, b}"},
    {"umax", "umax:v32(a, b)", "v_max_u32{a, b}"},
    {"s-abs", "abs:s32(a)", "s_abs_i32(a)"},
    {"abs", "abs:v32(a)", "v_max_i32(a, v_sub_u32(0, a))"},
    {"uadd-sat", "uaddsat:v32(a, b)", "v_add_u32(a, b) clamp"},
    {"usub-sat", "usubsat:v32(a, b)", "v_sub_u32(a, b) clamp"},
    {"sadd-sat", "saddsat:v32(a, b)", "v_add_i32(a, b) clamp"},
    {"ssub-sat", "ssubsat:v32(a, b)", "v_sub_i32(a, b) clamp"}};
  // clang-format on
}
