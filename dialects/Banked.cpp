//===- Banked.cpp - Reading banked code -----------------------------------===//

#include "gcn/Dialect/Banked.h"

using namespace gcn;
using namespace mlir;
using llvm::CmpInst;

LogicalResult Refusal::report(Stage stage) const {
  return emitError(location)
         << "'" << what << "' cannot be "
         << (stage == Stage::Banked ? "selected" : "allocated")
         << " natively: " << reason;
}

bool gcn::isCast(Operation *op) {
  std::optional<unsigned> code = op ? getOpcode(op->getName()) : std::nullopt;
  return (code == opcode::G_BITCAST || code == opcode::G_TRUNC ||
          code == opcode::G_ANYEXT) &&
         op->getNumOperands() == 1 && getWidth(op->getResult(0)) > 1;
}

Value gcn::skipCasts(Value value) {
  while (isCast(value.getDefiningOp()))
    value = value.getDefiningOp()->getOperand(0);
  return value;
}

std::optional<uint64_t> gcn::getConstant(Value value) {
  InstOp constant = getDefinition(skipCasts(value), opcode::G_CONSTANT);
  auto bits = constant ? dyn_cast_if_present<IntegerAttr>(
                             constant.getMachineOperands()[1].getAttribute())
                       : nullptr;
  return bits ? bits.getValue().tryZExtValue() : std::nullopt;
}

static StringRef getReference(InstOp inst, RefKind kind) {
  auto ref = dyn_cast_if_present<RefAttr>(
      inst.getMachineOperands()[inst->getNumResults()].getAttribute());
  return ref && ref.getKind() == kind ? ref.getName() : "";
}

StringRef gcn::getIntrinsic(Operation *op) {
  std::optional<unsigned> code = op ? getOpcode(op->getName()) : std::nullopt;
  if (code < opcode::G_INTRINSIC ||
      code > opcode::G_INTRINSIC_CONVERGENT_W_SIDE_EFFECTS ||
      InstOp(op).getMachineOperands().size() == op->getNumResults())
    return "";
  return getReference(InstOp(op), RefKind::Intrinsic);
}

RefAttr gcn::getPredicateAttr(MLIRContext *context,
                              CmpInst::Predicate predicate) {
  // Floats and integers share predicate names such as `ugt`.
  return RefAttr::get(context, RefKind::Predicate,
                      ((CmpInst::isFPPredicate(predicate) ? "f" : "") +
                       CmpInst::getPredicateName(predicate))
                          .str());
}

std::optional<CmpInst::Predicate> gcn::getPredicate(InstOp compare) {
  StringRef name = getReference(compare, RefKind::Predicate);
  bool isFloat = compare.getOpcode() == opcode::G_FCMP;
  if (!isFloat || name.consume_front("f"))
    for (CmpInst::Predicate predicate :
         isFloat ? CmpInst::FCmpPredicates() : CmpInst::ICmpPredicates())
      if (CmpInst::getPredicateName(predicate) == name)
        return predicate;
  return std::nullopt;
}

void gcn::eraseDeadCode(Operation *func) {
  for (Block &block : llvm::reverse(func->getRegion(0)))
    for (Operation &op : llvm::make_early_inc_range(llvm::reverse(block)))
      if (op.getNumResults() && isOpTriviallyDead(&op))
        op.erase();
}

Operation *gcn::findFirstTerminator(Block &block) {
  Operation *first = &block.back();
  while (auto branch = dyn_cast_if_present<InstOp>(first->getPrevNode())) {
    if (!branch.getDesc().isTerminator())
      break;
    first = branch;
  }
  return first;
}
