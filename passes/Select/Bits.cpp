//===- Bits.cpp - Logic, shifts and bit fields ----------------------------===//

#include "Selector.h"

using namespace gcn;
using namespace gcn::select;
using namespace gcn::opcode;
using namespace mlir;

static bool isWord(InstOp op) {
  return op && getShape(op->getResult(0)) == Shape::scalar(32);
}

/// What `value` is the complement of, if that can be folded.
static Value findInverted(const Selector &s, Value value,
                          bool mayBeShared = false) {
  InstOp inner = mayBeShared ? s.look(value, G_XOR) : s.absorb(value, G_XOR);
  Source mask = inner ? resolve(inner->getOperand(1)) : Source(0);
  return !mask.value && mask.constant == -1 ? inner->getOperand(0) : nullptr;
}

static Value buildField(Selector &s, Value word, unsigned first, unsigned count,
                        bool isSigned, bool isScalarField) {
  if (!isScalarField)
    return s.vector(isSigned ? V_BFE_I32_e64 : V_BFE_U32_e64,
                    {word, int(first), int(count)});
  if (isSigned && !first && (count == 8 || count == 16))
    return s.scalar(count == 8 ? S_SEXT_I32_I8 : S_SEXT_I32_I16, {word});
  return s.scalar(isSigned ? S_BFE_I32 : S_BFE_U32,
                  {word, int(count << 16 | first)});
}

std::pair<Value, unsigned> select::findField(const Selector &s, Value value,
                                             unsigned count) {
  for (unsigned opcode : {G_LSHR, G_ASHR})
    if (InstOp shift = s.look(value, opcode);
        isWord(shift) && isScalar(shift->getOperand(0)) == isScalar(value))
      if (std::optional<uint64_t> first = getConstant(shift->getOperand(1));
          first && *first + count <= 32)
        return {shift->getOperand(0), *first};
  return {value, 0};
}

static InstOp buildScalarLogic(Selector &s, InstOp op, ArrayRef<Type> results) {
  unsigned kind = op.getOpcode();
  bool isWide = getBits(results[0]) == 64,
       isBoolean = getWidth(op->getResult(0)) == 1;
  Value a = op->getOperand(0), b = op->getOperand(1);
  if (InstOp inner =
          kind == G_XOR && resolve(b).constant == -1 ? s.absorb(a) : nullptr;
      inner && (inner.getOpcode() == G_AND || inner.getOpcode() == G_OR))
    return s.scalar(inner.getOpcode() == G_AND
                        ? (isWide ? S_NAND_B64 : S_NAND_B32)
                        : (isWide ? S_NOR_B64 : S_NOR_B32),
                    results, {inner->getOperand(0), inner->getOperand(1)});
  for (unsigned turn = 0; turn < 2; ++turn, std::swap(a, b))
    if (Value plain = findInverted(s, b, isBoolean))
      return s.scalar(kind == G_AND  ? (isWide ? S_ANDN2_B64 : S_ANDN2_B32)
                      : kind == G_OR ? (isWide ? S_ORN2_B64 : S_ORN2_B32)
                                     : (isWide ? S_XNOR_B64 : S_XNOR_B32),
                      results, {a, plain});
  return s.scalar(kind == G_AND  ? (isWide ? S_AND_B64 : S_AND_B32)
                  : kind == G_OR ? (isWide ? S_OR_B64 : S_OR_B32)
                                 : (isWide ? S_XOR_B64 : S_XOR_B32),
                  results, {a, b});
}

/// and exec, (compare a, b)  =>  compare a, b
Value select::buildMaskLogic(Selector &s, InstOp op, bool setsSCC) {
  for (unsigned index = 0; op.getOpcode() == G_AND && !setsSCC && index < 2;
       ++index)
    if (Input mask = s.getScalarInput(op->getOperand(index));
        !mask.value && mask.operand.isFixed() &&
        s.isLimitedToExec(op->getOperand(!index)))
      return op->getOperand(!index);
  Type results[] = {s.getType(Bank::LaneMask), s.getSCCType()};
  return buildScalarLogic(s, op, ArrayRef(results).take_front(1 + setsSCC))
      ->getResult(setsSCC);
}

/// Any function of three inputs is its truth table.
static LogicalResult buildTable(Selector &s, InstOp op) {
  InstOp inner = s.absorb((*s.match)['x']);
  if (!isWord(inner) || !s.chip.hasOpcode(V_BITOP3_B32_e64) ||
      !llvm::is_contained({G_AND, G_OR, G_XOR}, inner.getOpcode()))
    return failure();
  Source sources[] = {inner->getOperand(0), inner->getOperand(1),
                      (*s.match)['c']};
  if (!s.fitsConstantBus(sources))
    return failure();
  auto apply = [](InstOp logic, unsigned a, unsigned b) {
    if (logic.getOpcode() == G_XOR)
      return a ^ b;
    return logic.getOpcode() == G_AND ? a & b : a | b;
  };
  unsigned table = apply(op, apply(inner, 0xf0, 0xcc), 0xaa);
  return s.replace(
      op, s.vector(V_BITOP3_B32_e64, sources, {{OperandName::bitop3, table}}));
}

/// and (lshr x, 8), 255  =>  bfe x, 8, 8
static LogicalResult buildMaskedField(Selector &s, InstOp op) {
  uint64_t mask = s.match->constant('k');
  auto [word, first] = findField(s, op->getOperand(0), llvm::popcount(mask));
  if (!llvm::isMask_64(mask) || !first)
    return failure();
  return s.replace(op, buildField(s, word, first, llvm::popcount(mask), false,
                                  isScalar(op->getResult(0))));
}

/// ashr (shl x, 24), 28  =>  bfe_i32 x, 4, 4
static LogicalResult buildShiftedField(Selector &s, InstOp op) {
  uint64_t up = s.match->constant('u'), down = s.match->constant('d');
  if (down < up || down >= 32 || !down)
    return failure();
  return s.replace(op, buildField(s, (*s.match)['a'], down - up, 32 - down,
                                  op.getOpcode() == G_ASHR,
                                  isScalar(op->getResult(0))));
}

static LogicalResult convertScalarLogic(Selector &s, InstOp op) {
  Value result = op->getResult(0);
  return s.replace(
      op, getWidth(result) == 1
              ? buildMaskLogic(s, op, /*setsSCC=*/false)
              : buildScalarLogic(s, op, s.getType(result))->getResult(0));
}

template <unsigned WordOpcode>
static LogicalResult buildByWords(Selector &s, InstOp op) {
  auto half = [&](unsigned index) {
    return s.commutative(WordOpcode, s.getWord(op->getOperand(0), index),
                         s.getWord(op->getOperand(1), index));
  };
  return s.replace(
      op, s.makeTuple(s.getType(op->getResult(0)), {half(0), half(1)}));
}

static LogicalResult convertExtension(Selector &s, InstOp op) {
  unsigned count = op.getMachineOperands()[2].getImmediate();
  // The load extends the sign itself.
  if (InstOp load = s.absorb(op->getOperand(0), G_ZEXTLOAD);
      load &&
      load.getProperties().memory[0].getAccess().shape.getBits() == count) {
    mlir::OpBuilder::InsertionGuard guard(s.builder);
    s.builder.setInsertionPoint(load);
    InstOp signedLoad = s.build(G_SEXTLOAD, load->getResult(0).getType(),
                                {load->getOperand(0)});
    signedLoad.getProperties().memory =
        std::exchange(load.getProperties().memory, {});
    load->getResult(0).replaceAllUsesWith(signedLoad->getResult(0));
    load.erase();
    return s.replace(op, signedLoad->getResult(0));
  }
  auto [word, first] = findField(s, op->getOperand(0), count);
  return s.replace(
      op, buildField(s, word, first, count, true, isScalar(op->getResult(0))));
}

static bool takesPair(const Match &m) { return getWidth(m['a']) == 64; }

Rules select::getBitRules() {
  // clang-format off
  return {
    {"masked-field", "and:32(a, #k)", "a bit field, if `a` is a shift",
     buildMaskedField},
    {"scalar-logic", "and:s | or:s | xor:s | and:1 | or:1 | xor:1",
     "on lane masks too, with complements folded in", convertScalarLogic},
    {"and-not", "and:v32{xor(a, -1), b}", "v_bfi_b32(a, 0, b)"},
    {"xor3", "xor:v32{xor(a, b), c}", "v_xor3_b32(a, b, c)"},
    {"lshl-or", "or:v32{shl(a, b), c}", "v_lshl_or_b32(a, b, c)"},
    {"and-or", "or:v32{and(a, b), c}", "v_and_or_b32(a, b, c)"},
    {"or3", "or:v32{or(a, b), c}", "v_or3_b32(a, b, c)"},
    {"add-or", "disjoint:v32{add(a, b), c}", "v_add3_u32(a, b, c)"},
    {"truth-table", "and:v32{x, c} | or:v32{x, c} | xor:v32{x, c}",
     "`v_bitop3_b32`, if `x` is logic too", buildTable},
    {"and64", "and:v64", "a word at a time", buildByWords<V_AND_B32_e64>},
    {"or64", "or:v64", "a word at a time", buildByWords<V_OR_B32_e64>},
    {"xor64", "xor:v64", "a word at a time", buildByWords<V_XOR_B32_e64>},
    {"and", "and:v32(a, b)", "v_and_b32{a, b}"},
    {"or", "or:v32(a, b)", "v_or_b32{a, b}"},
    {"xor", "xor:v32(a, b)", "v_xor_b32{a, b}"},

    {"pk-shl", "shl:2x16(a, b)", "v_pk_lshlrev_b16(b, a)"},
    {"pk-lshr", "lshr:2x16(a, b)", "v_pk_lshrrev_b16(b, a)"},
    {"pk-ashr", "ashr:2x16(a, b)", "v_pk_ashrrev_i16(b, a)"},
    {"shifted-field", "lshr:32(shl(a, #u), #d) | ashr:32(shl(a, #u), #d)",
     "a bit field", buildShiftedField},
    {"s-shl", "shl:s32(a, b)", "s_lshl_b32(a, b)"},
    {"s-lshr", "lshr:s32(a, b)", "s_lshr_b32(a, b)"},
    {"s-ashr", "ashr:s32(a, b)", "s_ashr_i32(a, b)"},
    {"s-shl64", "shl:s64(a, b)", "s_lshl_b64(a, b)"},
    {"s-lshr64", "lshr:s64(a, b)", "s_lshr_b64(a, b)"},
    {"s-ashr64", "ashr:s64(a, b)", "s_ashr_i64(a, b)"},
    {"add-lshl", "shl:v32(add(a, b), c)", "v_add_lshl_u32(a, b, c)"},
    {"or-lshl", "shl:v32(disjoint(a, b), c)", "v_add_lshl_u32(a, b, c)"},
    {"shl", "shl:v32(a, b)", "v_lshlrev_b32(b, a)"},
    {"lshr", "lshr:v32(a, b)", "v_lshrrev_b32(b, a)"},
    {"ashr", "ashr:v32(a, b)", "v_ashrrev_i32(b, a)"},
    {"shl64", "shl:v64(a, b)", "v_lshlrev_b64(b, a)"},
    {"lshr64", "lshr:v64(a, b)", "v_lshrrev_b64(b, a)"},
    {"ashr64", "ashr:v64(a, b)", "v_ashrrev_i64(b, a)"},
    {"funnel-shift", "fshr(a, b, c)", "v_alignbit_b32(a, b, c)"},
    {"extend-sign", "sext_inreg", "a bit field, or a load that extends",
     convertExtension},

    {"s-count64", "ctpop:s(a)", "s_bcnt1_i32_b64(a)", takesPair},
    {"s-leading64", "amdgpu_ffbh_u32:s(a)", "s_flbit_i32_b64(a)", takesPair},
    {"s-trailing64", "amdgpu_ffbl_b32:s(a)", "s_ff1_i32_b64(a)", takesPair},
    {"s-count", "ctpop:s32(a)", "s_bcnt1_i32_b32(a)"},
    {"s-leading", "amdgpu_ffbh_u32:s32(a)", "s_flbit_i32_b32(a)"},
    {"s-trailing", "amdgpu_ffbl_b32:s32(a)", "s_ff1_i32_b32(a)"},
    {"s-reverse", "bitreverse:s32(a)", "s_brev_b32(a)"},
    {"count", "ctpop:v32(a)", "v_bcnt_u32_b32(a, 0)"},
    {"leading", "amdgpu_ffbh_u32:v32(a)", "v_ffbh_u32(a)"},
    {"trailing", "amdgpu_ffbl_b32:v32(a)", "v_ffbl_b32(a)"},
    {"reverse", "bitreverse:v32(a)", "v_bfrev_b32(a)"},

    {"load-into-half", "amdgcn.perm",
     "a load into one half, if it packs 16-bit loads", loadIntoHalf},
    {"round-into-half", "amdgcn.perm",
     "`v_fma_mixhi_f16`, if it packs a rounded f32", roundIntoHalf},
    {"perm", "amdgcn.perm(a, b, c)", "v_perm_b32(a, b, c)"},
    {"bfi", "gcn.bfi(a, b, c)", "v_bfi_b32(a, b, c)"},
    {"alignbyte", "amdgcn.alignbyte(a, b, c)", "v_alignbyte_b32(a, b, c)"},
    {"ubfe", "amdgcn.ubfe:32(a, b, c)", "v_bfe_u32(a, b, c)"},
    {"sbfe", "amdgcn.sbfe:32(a, b, c)", "v_bfe_i32(a, b, c)"},
    {"sffbh", "amdgcn.sffbh:32(a)", "v_ffbh_i32(a)"},
    {"lerp", "amdgcn.lerp(a, b, c)", "v_lerp_u8(a, b, c)"},
    {"sad-u8", "amdgcn.sad.u8(a, b, c)", "v_sad_u8(a, b, c)"},
    {"sad-u16", "amdgcn.sad.u16(a, b, c)", "v_sad_u16(a, b, c)"},
    {"sad-hi-u8", "amdgcn.sad.hi.u8(a, b, c)", "v_sad_hi_u8(a, b, c)"},
    {"msad-u8", "amdgcn.msad.u8(a, b, c)", "v_msad_u8(a, b, c)"},
    {"cvt-pk-i16", "amdgcn.cvt.pk.i16(a, b)", "v_cvt_pk_i16_i32(a, b)"},
    {"cvt-pk-u16", "amdgcn.cvt.pk.u16(a, b)", "v_cvt_pk_u16_u32(a, b)"},
    {"mbcnt-lo", "amdgcn.mbcnt.lo(a, b)", "v_mbcnt_lo_u32_b32(a, b)"},
    {"mbcnt-hi", "amdgcn.mbcnt.hi(a, b)", "v_mbcnt_hi_u32_b32(a, b)"}};
  // clang-format on
}
