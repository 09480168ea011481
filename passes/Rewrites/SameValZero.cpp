//===- SameValZero.cpp - x ^ x and x - x are zero -------------------------===//

#include "BitOrigin.h"
#include "Roots.h"
#include "gcn/Machine/Chip.h"
#include "gcn/Passes/Rewrites.h"

using namespace mlir;
using namespace gcn;

namespace {
enum class Kind { Other, Plain, Half, Packed, WithBorrow };
} // namespace

static Kind classify(unsigned opcode) {
  using namespace opcode;
  switch (opcode) {
  case G_SUB:
  case G_USUBO:
  case G_XOR:
  case S_SUB_I32:
  case S_SUB_U32:
  case S_SUB_U64:
  case S_SUB_U64_PSEUDO:
  case S_USUBO_PSEUDO:
  case S_XOR_B32:
  case S_XOR_B64:
  case V_SUBREV_CO_U32_e32:
  case V_SUBREV_CO_U32_e64:
  case V_SUBREV_U32_e32:
  case V_SUBREV_U32_e64:
  case V_SUB_CO_U32_e32:
  case V_SUB_CO_U32_e64:
  case V_SUB_I32_e64:
  case V_SUB_U32_e32:
  case V_SUB_U32_e64:
  case V_SUB_U64_PSEUDO:
  case V_SUB_U64_e32:
  case V_SUB_U64_e64:
  case V_XOR_B32_e32:
  case V_XOR_B32_e64:
    return Kind::Plain;
  case V_SUBREV_U16_e32:
  case V_SUBREV_U16_e64:
  case V_SUB_I16_e64:
  case V_SUB_I16_fake16_e64:
  case V_SUB_I16_t16_e64:
  case V_SUB_NC_U16_e64:
  case V_SUB_NC_U16_fake16_e64:
  case V_SUB_NC_U16_t16_e64:
  case V_SUB_U16_e32:
  case V_SUB_U16_e64:
  case V_XOR_B16_fake16_e64:
  case V_XOR_B16_t16_e64:
    return Kind::Half;
  case V_PK_SUB_I16:
  case V_PK_SUB_U16:
    return Kind::Packed;
  case G_USUBE:
  case S_SUBB_U32:
  case S_SUB_CO_PSEUDO:
  case V_SUBBREV_U32_e32:
  case V_SUBBREV_U32_e64:
  case V_SUBB_U32_e32:
  case V_SUBB_U32_e64:
    return Kind::WithBorrow;
  default:
    return Kind::Other;
  }
}

bool gcn::isSameValZeroRoot(Operation *op) {
  std::optional<unsigned> opcode = getOpcode(op->getName());
  return opcode && classify(*opcode) != Kind::Other;
}

/// A generic constant is a scalar, so a packed vector is a cast of one.
static Value buildGenericZero(OpBuilder &builder, Location loc, ValType type) {
  Shape shape = type.getShape();
  // An SGPR holds a boolean or a half as a word.
  bool isWidened = type.getBank() == Bank::SGPR && shape.getBits() < 32;
  unsigned bits = isWidened ? 32 : shape.getBits();
  auto inBank = [&](Shape of) -> Type {
    return ValType::get(builder.getContext(), type.getBank(), of);
  };
  Value zero =
      buildInst(builder, loc, opcode::G_CONSTANT, inBank(Shape::scalar(bits)),
                {Operand::attribute(
                    builder.getIntegerAttr(builder.getIntegerType(bits), 0))})
          ->getResult(0);
  if (isWidened || shape.lanes)
    zero =
        buildInst(builder, loc, isWidened ? opcode::G_TRUNC : opcode::G_BITCAST,
                  inBank(shape), {zero})
            ->getResult(0);
  return type.getRegClass() ? buildCopy(builder, loc, type, zero) : zero;
}

static Value buildZero(OpBuilder &builder, Location loc, Type type,
                       bool isGeneric) {
  if (isGeneric)
    return buildGenericZero(builder, loc, cast<ValType>(type));
  if (getPhysReg(type) == PhysReg::scc())
    return buildInst(builder, loc, opcode::S_CMP_LG_U32, type, {0, 0})
        ->getResult(0);
  RegClass regClass = getRegClass(type);
  unsigned bits = regClass ? regClass.getBits() : getBits(type);
  unsigned move = bits == 64 ? opcode::S_MOV_B64 : opcode::S_MOV_B32;
  if (isVector(type))
    move = bits == 64   ? opcode::V_MOV_B64_PSEUDO
           : bits == 16 ? opcode::V_MOV_B16_t16_e64
                        : opcode::V_MOV_B32_e32;
  return buildInst(builder, loc, move, type, {0})->getResult(0);
}

namespace {
/// xor %x, (copy %x)  =>  0, and no carry, borrow or SCC
struct FoldToZero : InstPattern<isSameValZeroRoot> {
  using InstPattern::InstPattern;

  LogicalResult rewrite(InstOp inst, PatternRewriter &rewriter) const override {
    unsigned opcode = inst.getOpcode();
    Kind kind = classify(opcode);
    SmallVector<const Operand *, 3> inputs;
    for (auto [position, operand] : llvm::enumerate(inst.getMachineOperands()))
      if (!operand.isWrite() && !getModifierDefault(opcode, position))
        inputs.push_back(&operand);
    Value result = inst.getValue(inst.getMachineOperands().front());
    if (!result || inputs.size() < 2)
      return failure();
    unsigned bits = kind == Kind::Half ? 16 : getBits(result.getType());
    // An op_sel bit makes a 16-bit instruction read a high half.
    if (kind == Kind::Half && inst.getModifier(OperandName::src0_modifiers))
      return failure();
    // An immediate of a packed instruction need not be the bits it spells.
    if ((kind == Kind::Packed &&
         inputs[0]->getKind() != inputs[1]->getKind()) ||
        bits > 64 || !holdSameBits(inst, *inputs[0], *inputs[1], bits))
      return failure();

    if (inst.getModifier(OperandName::src0_modifiers) !=
        inst.getModifier(OperandName::src1_modifiers))
      return rewriter.notifyMatchFailure(
          inst, "the sources have different modifiers");
    if (kind == Kind::WithBorrow &&
        (inputs.size() < 3 || !holdsZero(inst, *inputs[2])))
      return rewriter.notifyMatchFailure(inst, "the borrow may be set");
    bool isGeneric = inst.getDesc().isPreISelOpcode();
    if (inst.isInBundle() ||
        (isGeneric &&
         !llvm::all_of(inst->getResultTypes(), llvm::IsaPred<ValType>)) ||
        llvm::any_of(inst.getMachineOperands(), [](const Operand &operand) {
          return operand.getKind() == Operand::FixedResult &&
                 !operand.getFixed().isNull();
        }))
      return rewriter.notifyMatchFailure(inst,
                                         "it does more than compute values");

    SmallVector<Value, 2> zeros;
    for (Value old : inst->getResults())
      zeros.push_back(
          old.use_empty() && !(old == result && getPhysReg(old))
              ? nullptr
              : buildZero(rewriter, inst.getLoc(), old.getType(), isGeneric));
    rewriter.replaceOp(inst, zeros);
    return success();
  }
};
} // namespace

void gcn::populateSameValZeroPatterns(RewritePatternSet &patterns,
                                      FuncOp func) {
  patterns.add<FoldToZero>(func);
}
