//===- InstBuilder.cpp - Building instructions ----------------------------===//

#include "gcn/Dialect/InstBuilder.h"

using namespace mlir;
using namespace gcn;

InstOp InstDraft::create(GCNDialect &dialect, Location loc) {
  InstOp inst(Operation::create(loc, dialect.getInstructionName(opcode),
                                resultTypes, uses,
                                DictionaryAttr::get(loc.getContext()),
                                /*properties=*/nullptr, BlockRange(), 0));
  inst.getProperties() = std::move(properties);
  return inst;
}

InstOp InstDraft::create(OpBuilder &builder, Location loc) {
  InstOp inst =
      create(*builder.getContext()->getLoadedDialect<GCNDialect>(), loc);
  builder.insert(inst);
  return inst;
}

InstOp gcn::buildInst(OpBuilder &builder, Location loc, unsigned opcode,
                      ArrayRef<Type> results, ArrayRef<Input> inputs,
                      ArrayRef<Modifier> modifiers) {
  const llvm::MCInstrDesc &desc = getDesc(opcode);
  InstDraft draft(opcode);
  auto addInput = [&](const Input &input) -> Operand & {
    return input.value ? draft.addUse(input.value) : draft.add(input.operand);
  };
  while (!results.empty() &&
         (desc.isVariadic() || draft.resultTypes.size() < desc.getNumDefs()))
    draft.addResult(results.consume_front());
  for (unsigned position = draft.resultTypes.size();
       position < desc.getNumOperands(); ++position) {
    std::optional<int64_t> value = getModifierDefault(opcode, position);
    for (const Modifier &modifier : modifiers)
      if (value && modifier.name == getOperandName(opcode, position))
        value = modifier.value;
    if (value)
      draft.add(Operand::immediate(*value));
    else if (!inputs.empty())
      addInput(inputs.consume_front());
  }
  for (Type type : results)
    draft.addResult(type).isImplicit = true;
  for (const Input &input : inputs)
    addInput(input).isImplicit = !desc.isVariadic();
  return draft.create(builder, loc);
}

Value gcn::buildView(OpBuilder &builder, Location loc, Value whole,
                     PhysReg part) {
  if (getPhysReg(whole) == part)
    return whole;
  return SubOp::create(builder, loc, RegType::get(builder.getContext(), part),
                       whole);
}
