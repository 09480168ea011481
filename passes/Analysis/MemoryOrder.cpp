//===- MemoryOrder.cpp - Which accesses must keep their order -------------===//

#include "MemoryOrder.h"

#include "gcn/Machine/Instructions.h"
#include "llvm/MC/MCInstrDesc.h"

using namespace gcn;
using namespace gcn::alloc;
using llvm::ArrayRef;

static void describeAddress(const Program &program, const Node &node,
                            MemoryUse &use) {
  std::optional<unsigned> offset =
      findOperand(node.opcode, OperandName::offset);
  const MemoryAccess &only = node.form->memory.front().getAccess();
  if (!offset || node.form->memory.size() != 1 ||
      node.form->operands.size() != getDesc(node.opcode).getNumOperands())
    return;
  use.address.reserve(2 * std::size(addressOperands) + 2);
  use.address.resize(2 * std::size(addressOperands));
  const Access *access = node.accesses.begin();
  for (auto [position, operand] : llvm::enumerate(node.form->operands)) {
    bool isValue = operand.getKind() <= Operand::Use;
    size_t part =
        llvm::find(addressOperands, getOperandName(node.opcode, position)) -
        addressOperands;
    if (part < std::size(addressOperands)) {
      if (isValue ? program.variables[access->variable].isPhysical
                  : operand.getKind() == Operand::Attribute)
        return;
      use.address[2 * part] =
          1 << 16 | operand.getKind() << 8 | (isValue ? access->size : 0);
      use.address[2 * part + 1] =
          isValue ? program.getFirstUnit(*access) : operand.getImmediate();
    }
    access += isValue;
  }
  use.offset = node.form->operands[*offset].getImmediate();
  use.size = llvm::divideCeil(only.shape.getBits(), 8);
  // An index and an offset may be the same register.
  use.address.push_back(takesIndex(node.opcode));
  if (std::optional<unsigned> policy =
          findOperand(node.opcode, OperandName::cpol);
      policy && node.form->operands[*policy].getImmediate() & scalesOffset)
    use.address.push_back(use.size);
}

static MemoryUse describeMemoryUse(const Program &program, const Node &node) {
  MemoryUse use;
  if (node.kind != Node::Inst)
    return use;
  use.effect = getMemoryEffect(node.opcode, node.form->memory);
  if (use.effect.spaces && !use.effect.isFence && !node.form->memory.empty())
    describeAddress(program, node, use);
  return use;
}

void MemoryOrder::add(const Program &program, const Node &node, unsigned index,
                      llvm::function_ref<void(int)> addEdgeFrom) {
  MemoryUse use = describeMemoryUse(program, node);
  use.node = index;
  // Past this many, a store orders everything, which keeps the time linear.
  constexpr size_t mostPending = 96;
  for (auto [space, order] : llvm::enumerate(spaces)) {
    if (!use.effect.touches(space))
      continue;
    bool isFence = use.effect.isFence ||
                   (use.effect.writes &&
                    order.loads.size() + order.stores.size() > mostPending);
    auto follow = [&](ArrayRef<MemoryUse> earlier) {
      for (const MemoryUse &other : earlier)
        if (isFence || !use.size || !other.size ||
            use.address != other.address ||
            (use.offset < other.offset + other.size &&
             other.offset < use.offset + use.size))
          addEdgeFrom(other.node);
    };
    addEdgeFrom(order.fence);
    if (isFence || !use.effect.isUnwritten)
      follow(order.stores);
    if (isFence || use.effect.writes)
      follow(order.loads);
    if (isFence)
      order = {int(use.node)};
    else
      (use.effect.writes ? order.stores : order.loads).push_back(use);
  }
}
