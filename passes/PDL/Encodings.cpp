//===- Encodings.cpp - One encoding for patterns to see -------------------===//

#include "Encodings.h"
#include "gcn/Machine/Chip.h"

using namespace mlir;
using namespace gcn;

/// Both forms have the same SSA operands and results, in the same order. Only
/// the long one names VCC, and a carry that nothing reads.
static std::optional<InstDraft> widen(InstOp inst, unsigned opcode,
                                      const Chip &chip) {
  InstDraft draft(inst);
  draft.opcode = opcode;
  draft.properties.operands.clear();
  auto implicit = llvm::to_vector(
      inst.getMachineOperands().drop_front(inst.getDesc().getNumOperands()));
  for (unsigned position : llvm::seq(getDesc(opcode).getNumOperands())) {
    bool isWrite = position < getDesc(opcode).getNumDefs();
    Operand *condition = llvm::find_if(
        implicit, [&](const Operand &one) { return one.isWrite() == isWrite; });
    if (const Operand *own = inst.find(getOperandName(opcode, position))) {
      if (own->isImmediate() && !chip.hasVOP3Literal() &&
          !mayBeInlineConstant(own->getImmediate()))
        return std::nullopt;
      draft.add(*own);
    } else if (std::optional<int64_t> usual =
                   getModifierDefault(opcode, position)) {
      draft.add(Operand::immediate(*usual));
    } else if (condition != implicit.end()) {
      draft.add(*condition).isImplicit = false;
      implicit.erase(condition);
    } else if (isWrite) {
      draft.addResult(
          RegType::get(inst.getContext(), PhysReg::vcc(chip.getLanes())));
    } else {
      return std::nullopt;
    }
  }
  llvm::append_range(draft.properties.operands, implicit);
  return draft;
}

static InstOp replace(InstOp inst, InstDraft &draft) {
  OpBuilder builder(inst);
  InstOp other = draft.create(builder, inst.getLoc());
  other->setDiscardableAttrs(inst->getDiscardableAttrDictionary());
  for (auto [before, after] :
       llvm::zip(inst->getResults(), other->getResults()))
    before.replaceAllUsesWith(after);
  inst.erase();
  return other;
}

LongEncodings::LongEncodings(FuncOp func, ArrayRef<unsigned> opcodes) {
  for (Block &block : func.getBody())
    for (InstOp inst : llvm::make_early_inc_range(block.getOps<InstOp>()))
      if (std::optional<unsigned> opcode = getLongForm(inst.getOpcode());
          opcode && llvm::is_contained(opcodes, *opcode) &&
          !llvm::is_contained(opcodes, inst.getOpcode()))
        if (std::optional<InstDraft> draft =
                widen(inst, *opcode, func.getTarget())) {
          InstDraft original(inst);
          originals.try_emplace(replace(inst, *draft), std::move(original));
        }
}

void LongEncodings::restore(FuncOp func) {
  for (Block &block : func.getBody())
    for (InstOp inst : llvm::make_early_inc_range(block.getOps<InstOp>())) {
      auto found = originals.find(inst);
      if (found == originals.end())
        continue;
      InstDraft &draft = found->second;
      // A pattern may have given it a scalar where the short form takes none.
      bool keepsBanks = true;
      for (auto [position, operand] :
           llvm::enumerate(draft.properties.operands))
        if (operand.getKind() == Operand::Use &&
            getOperandName(draft.opcode, position) == OperandName::src1)
          keepsBanks = isVector(inst->getOperand(operand.getIndex()).getType());
      if (keepsBanks &&
          inst->getResults().drop_front(draft.resultTypes.size()).use_empty()) {
        draft.uses = inst->getOperands();
        replace(inst, draft);
      }
      originals.erase(found);
    }
}
