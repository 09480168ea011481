//===- Bits.cpp - Logic, shifts and bit fields ----------------------------===//

#include "Selector.h"

using namespace gcn;
using namespace gcn::select;
using namespace gcn::opcode;
using namespace mlir;

static bool isWord(InstOp op) {
  return op && getShape(op->getResult(0)) == Shape::scalar(32);
}

static bool isLogic(InstOp op) {
  return isWord(op) && llvm::is_contained({G_AND, G_OR, G_XOR}, op.getOpcode());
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

/// The word and the position from which a shift brings `count` bits down.
static std::pair<Value, unsigned> findField(const Selector &s, Value value,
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
static Value buildTable(Selector &s, InstOp outer, InstOp inner,
                        ArrayRef<Source> sources) {
  auto apply = [](InstOp op, unsigned a, unsigned b) {
    return op.getOpcode() == G_AND  ? a & b
           : op.getOpcode() == G_OR ? a | b
                                    : a ^ b;
  };
  return s.vector(
      V_BITOP3_B32_e64, sources,
      {{OperandName::bitop3, apply(outer, apply(inner, 0xf0, 0xcc), 0xaa)}});
}

/// or (shl a, b), c  =>  v_lshl_or_b32 a, b, c, and its like
static Value fuseLogic(Selector &s, InstOp op, Value a, Value b) {
  unsigned kind = op.getOpcode();
  if (Value plain = kind == G_AND ? findInverted(s, a) : nullptr;
      plain && s.fitsConstantBus({plain, b}))
    return s.vector(V_BFI_B32_e64, {plain, 0, b});
  InstOp inner = s.absorb(a);
  if (!isWord(inner) || inner->getNumOperands() != 2)
    return nullptr;
  Source sources[] = {inner->getOperand(0), inner->getOperand(1), b};
  unsigned innerKind = inner.getOpcode();
  Opcode fused = kind == G_XOR && innerKind == G_XOR
                     ? s.ifPresent(V_XOR3_B32_e64)
                 : kind != G_OR       ? Opcode()
                 : innerKind == G_SHL ? V_LSHL_OR_B32_e64
                 : innerKind == G_OR  ? V_OR3_B32_e64
                 : innerKind == G_AND ? V_AND_OR_B32_e64
                 : innerKind == G_ADD && op.getProperties().flags & Disjoint
                     ? V_ADD3_U32_e64
                     : Opcode();
  if (!s.fitsConstantBus(sources))
    return nullptr;
  if (!fused && isLogic(inner) && s.chip.hasOpcode(V_BITOP3_B32_e64))
    return buildTable(s, op, inner, sources);
  return s.vector(fused, sources);
}

static LogicalResult convertLogic(Selector &s, InstOp op) {
  Value result = op->getResult(0), a = op->getOperand(0), b = op->getOperand(1);
  unsigned kind = op.getOpcode();
  if (getWidth(result) == 1)
    return s.replace(op, buildMaskLogic(s, op, /*setsSCC=*/false));
  uint64_t mask = getConstant(b).value_or(0);
  if (kind == G_AND && isWord(op) && llvm::isMask_64(mask))
    if (auto [word, first] = findField(s, a, llvm::popcount(mask)); first)
      return s.replace(op, buildField(s, word, first, llvm::popcount(mask),
                                      false, isScalar(result)));
  if (isScalar(result))
    return s.replace(op,
                     buildScalarLogic(s, op, s.getType(result))->getResult(0));
  unsigned opcode = kind == G_AND  ? V_AND_B32_e64
                    : kind == G_OR ? V_OR_B32_e64
                                   : V_XOR_B32_e64;
  if (getWidth(result) == 64) {
    auto half = [&](unsigned index) {
      return s.commutative(opcode, s.getWord(a, index), s.getWord(b, index));
    };
    return s.replace(op, s.makeTuple(s.getType(result), {half(0), half(1)}));
  }
  for (unsigned turn = 0; turn < 2; ++turn, std::swap(a, b))
    if (Value fused = fuseLogic(s, op, a, b))
      return s.replace(op, fused);
  return s.replace(op, s.commutative(opcode, a, b));
}

static LogicalResult convertShift(Selector &s, InstOp op) {
  Value result = op->getResult(0), a = op->getOperand(0),
        amount = op->getOperand(1);
  if (getShape(result).lanes)
    return convertPackedInteger(s, op);
  unsigned kind = op.getOpcode();
  // ashr (shl x, 24), 28  =>  bfe_i32 x, 4, 4
  if (InstOp raised = kind == G_SHL ? nullptr : s.absorb(a, G_SHL);
      isWord(raised))
    if (std::optional<uint64_t> up = getConstant(raised->getOperand(1)),
        down = getConstant(amount);
        up && down >= up && *down < 32 && *down)
      return s.replace(op, buildField(s, raised->getOperand(0), *down - *up,
                                      32 - *down, kind == G_ASHR,
                                      isScalar(result)));
  bool isWide = getWidth(a) == 64;
  StringRef stem = kind == G_SHL ? "LSHL" : kind == G_LSHR ? "LSHR" : "ASHR";
  StringRef suffix =
      kind == G_ASHR ? (isWide ? "_I64" : "_I32") : (isWide ? "_B64" : "_B32");
  if (isScalar(result))
    return s.replace(op, s.scalar(*s.find("S_" + stem + suffix), {a, amount}));
  // shl (add a, b), c  =>  v_add_lshl_u32 a, b, c
  if (InstOp sum = kind == G_SHL ? s.absorb(a) : nullptr;
      isWord(sum) &&
      (sum.getOpcode() == G_ADD || sum.getProperties().flags & Disjoint))
    if (Source sources[] = {sum->getOperand(0), sum->getOperand(1), amount};
        s.fitsConstantBus(sources))
      return s.replace(op, s.vector(V_ADD_LSHL_U32_e64, sources));
  return s.replace(
      op, s.vector(s.findVector("V_" + stem + "REV" + suffix), {amount, a}));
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

static LogicalResult convertCount(Selector &s, InstOp op) {
  unsigned kind = op.getOpcode();
  Value a = op->getOperand(0);
  if (getWidth(a) == 64)
    return s.replace(op, s.scalar(kind == G_CTPOP             ? S_BCNT1_I32_B64
                                  : kind == G_AMDGPU_FFBH_U32 ? S_FLBIT_I32_B64
                                                              : S_FF1_I32_B64,
                                  {a}));
  if (isScalar(op->getResult(0)))
    return s.replace(op, s.scalar(kind == G_CTPOP             ? S_BCNT1_I32_B32
                                  : kind == G_BITREVERSE      ? S_BREV_B32
                                  : kind == G_AMDGPU_FFBH_U32 ? S_FLBIT_I32_B32
                                                              : S_FF1_I32_B32,
                                  {a}));
  if (kind == G_CTPOP)
    return s.replace(op, s.vector(V_BCNT_U32_B32_e64, {a, 0}));
  return s.replace(op, s.vector(kind == G_BITREVERSE        ? V_BFREV_B32_e64
                                : kind == G_AMDGPU_FFBH_U32 ? V_FFBH_U32_e64
                                                            : V_FFBL_B32_e64,
                                {a}));
}

/// Those whose operands are the instruction's sources, then perhaps `clamp`.
static constexpr std::pair<llvm::StringLiteral, llvm::StringLiteral>
    plainIntrinsics[] = {{"gcn.bfi", "V_BFI_B32"},
                         {"llvm.amdgcn.perm", "V_PERM_B32"},
                         {"llvm.amdgcn.alignbyte", "V_ALIGNBYTE_B32"},
                         {"llvm.amdgcn.ubfe", "V_BFE_U32"},
                         {"llvm.amdgcn.sbfe", "V_BFE_I32"},
                         {"llvm.amdgcn.sffbh", "V_FFBH_I32"},
                         {"llvm.amdgcn.mulhi.u24", "V_MUL_HI_U32_U24"},
                         {"llvm.amdgcn.mulhi.i24", "V_MUL_HI_I32_I24"},
                         {"llvm.amdgcn.lerp", "V_LERP_U8"},
                         {"llvm.amdgcn.sad.u8", "V_SAD_U8"},
                         {"llvm.amdgcn.sad.u16", "V_SAD_U16"},
                         {"llvm.amdgcn.sad.hi.u8", "V_SAD_HI_U8"},
                         {"llvm.amdgcn.msad.u8", "V_MSAD_U8"},
                         {"llvm.amdgcn.cvt.pk.i16", "V_CVT_PK_I16_I32"},
                         {"llvm.amdgcn.cvt.pk.u16", "V_CVT_PK_U16_U32"},
                         {"llvm.amdgcn.mbcnt.lo", "V_MBCNT_LO_U32_B32"},
                         {"llvm.amdgcn.mbcnt.hi", "V_MBCNT_HI_U32_B32"}};

static LogicalResult convertPlain(Selector &s, InstOp op) {
  StringRef stem = llvm::find_if(plainIntrinsics, [&](auto entry) {
                     return entry.first == getIntrinsic(op);
                   })->second;
  if (getWidth(op->getResult(0)) != 32)
    return failure();
  if (stem == "V_PERM_B32" && succeeded(loadIntoHalf(s, op)))
    return success();
  return s.replace(op, s.vector(s.findVector(stem),
                                SmallVector<Source, 3>(op->getOperands())));
}

void select::populateBitPatterns(Conversions &patterns) {
  patterns.insert(
      patterns.end(),
      {{{G_AND, G_OR, G_XOR},
        {},
        "on lane masks too; with bit fields, complements and the three-input "
        "forms",
        convertLogic},
       {{G_SHL, G_LSHR, G_ASHR},
        {},
        "with a sum or a second shift folded in",
        convertShift},
       {{G_SEXT_INREG},
        {},
        "a bit field, or a load that extends",
        convertExtension},
       {{G_FSHR},
        {},
        "`v_alignbit_b32`",
        [](Selector &s, InstOp op) {
          return s.replace(op,
                           s.vector(s.findVector("V_ALIGNBIT_B32"),
                                    SmallVector<Source, 3>(op->getOperands())));
        }},
       {{G_CTPOP, G_BITREVERSE, G_AMDGPU_FFBH_U32, G_AMDGPU_FFBL_B32},
        {},
        "one, scalar or vector",
        convertCount},
       {{},
        llvm::to_vector_of<StringRef, 0>(
            llvm::make_first_range(plainIntrinsics)),
        "the one of that name",
        convertPlain}});
}
