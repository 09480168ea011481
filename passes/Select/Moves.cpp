//===- Moves.cpp - Constants, casts, tuples and addresses -----------------===//

#include "Selector.h"

using namespace gcn;
using namespace gcn::select;
using namespace gcn::opcode;
using namespace mlir;

static LogicalResult convertConstant(Selector &s, InstOp op) {
  Value result = op->getResult(0);
  if (resolve(result).value && !isUndefined(result))
    return failure();
  return s.replace(op, s.materialize(result, s.getType(result)));
}

static LogicalResult convertCast(Selector &s, InstOp op) {
  if (isCast(op) || op.getOpcode() == G_FREEZE)
    return s.replace(op, op->getOperand(0));
  // same-val-zero makes a false boolean from a word.
  std::optional<uint64_t> bits = getConstant(op->getOperand(0));
  return bits ? s.replace(op, s.materialize(-int(*bits & 1),
                                            s.getType(op->getResult(0))))
              : failure();
}

static LogicalResult convertExtract(Selector &s, InstOp op) {
  unsigned first = op.getMachineOperands()[2].getImmediate() / 32,
           words = getWidth(op->getResult(0)) / 32;
  Source part = words == 1 ? s.getWord(op->getOperand(0), first)
                           : s.getPart(op->getOperand(0), first, words);
  return s.replace(op, part.value
                           ? part.value
                           : s.materialize(part, s.getType(op->getResult(0))));
}

static LogicalResult convertMerge(Selector &s, InstOp op) {
  return s.replace(op, s.makeTuple(s.getType(op->getResult(0)),
                                   SmallVector<Source, 8>(op->getOperands())));
}

static LogicalResult convertGlobal(Selector &s, InstOp op) {
  auto symbol = cast<RefAttr>(op.getMachineOperands()[1].getAttribute());
  auto part = [&](StringRef suffix) {
    return Operand::attribute(
        RefAttr::get(op.getContext(), RefKind::Global, symbol.getName(), 0,
                     (symbol.getRelocation() + suffix).str()));
  };
  Type pair = s.getType(Bank::SGPR, 2);
  return s.replace(op,
                   (s.facts.hasWideLiterals
                        ? s.build(SI_PC_ADD_REL_OFFSET64, pair, {part("64")})
                        : s.build(SI_PC_ADD_REL_OFFSET, pair,
                                  {part("32-lo"), part("32-hi")}))
                       ->getResult(0));
}

static LogicalResult convertFrameIndex(Selector &s, InstOp op) {
  return s.replace(op, s.build(S_MOV_B32, s.getType(Bank::SGPR),
                               {op.getMachineOperands()[1]})
                           ->getResult(0));
}

/// pack (lshr a, 16), b  =>  s_pack_hl_b32_b16 a, b
static LogicalResult convertPack(Selector &s, InstOp op) {
  Value low = s.findHighHalf(op->getOperand(0)),
        high = s.findHighHalf(op->getOperand(1));
  if (low && !high && !s.ifPresent(S_PACK_HL_B32_B16))
    low = nullptr;
  unsigned opcode = low ? (high ? S_PACK_HH_B32_B16 : S_PACK_HL_B32_B16)
                        : (high ? S_PACK_LH_B32_B16 : S_PACK_LL_B32_B16);
  return s.replace(op, s.scalar(opcode, {low ? low : op->getOperand(0),
                                         high ? high : op->getOperand(1)}));
}

Rules select::getMoveRules() {
  // clang-format off
  return {
    {"constant", "constant | implicit_def",
     "an inline constant, a literal, or a move that is shared and hoisted",
     convertConstant},
    {"cast", "anyext | bitcast | freeze | trunc", "nothing", convertCast},
    {"extract", "extract", "a subregister", convertExtract},
    {"merge", "merge_values", "`reg_sequence`", convertMerge},
    {"frame-index", "frame_index", "the frame object as an operand",
     convertFrameIndex},
    {"global", "global_value", "an address relative to the program counter",
     convertGlobal},
    {"pack", "gcn.pack.b16", "`s_pack`, from either half", convertPack}};
  // clang-format on
}
