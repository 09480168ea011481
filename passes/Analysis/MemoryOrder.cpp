//===- MemoryOrder.cpp - Which accesses must keep their order -------------===//

#include "MemoryOrder.h"
#include "Hints.h"

#include "gcn/Machine/Counters.h"
#include "gcn/Machine/Instructions.h"
#include "gcn/Machine/Timing.h"
#include "llvm/MC/MCInstrDesc.h"

using namespace gcn;
using namespace gcn::alloc;
using llvm::ArrayRef;

static constexpr unsigned countersInOrder[] = {counter::Load, counter::LDS};

static std::optional<Wait> getWait(const Node &node) {
  if (node.kind != Node::Inst || !node.accesses.empty() ||
      !getOpcodeName(node.opcode).starts_with("S_WAIT") ||
      node.form->operands.empty() || !node.form->operands.back().isImmediate())
    return std::nullopt;
  return Wait{node.opcode, node.form->operands.back().getImmediate()};
}

unsigned alloc::findCountedByAuthor(const Program &program) {
  unsigned counted = 0;
  for (const BasicBlock &block : program.blocks)
    for (const Node &node : block.nodes)
      if (std::optional<Wait> wait = getWait(node))
        for (unsigned counter : countersInOrder)
          counted |= wait->getLimit(*program.chip, counter) > 0u ? counter : 0;
  return counted;
}

unsigned alloc::getAwaitedUnits(const Chip &chip, const Node &node) {
  constexpr unsigned lds = getBit(Unit::LDS), memory = getBit(Unit::Memory);
  if (node.kind != Node::Inst || !node.accesses.empty())
    return 0;
  if (std::optional<Wait> wait = getWait(node))
    return (wait->getLimit(chip, counter::LDS) == 0u ? lds : 0) |
           (wait->getLimit(chip, counter::Load) == 0u ? memory : 0);
  if (node.opcode == opcode::S_BARRIER && !chip.hasFeature("back-off-barrier"))
    return lds | memory;
  if (node.opcode != opcode::ATOMIC_FENCE)
    return 0;
  // Before gfx10, the waves of a workgroup share one cache, which is in order.
  auto scope = mlir::dyn_cast_if_present<RefAttr>(
      node.form->operands.back().getAttribute());
  bool isNear = chip.getGeneration() < 10 && scope &&
                scope.getName().starts_with("workgroup");
  return isNear || node.form->flags & InstProperties::syncsLocal ? lds
                                                                 : lds | memory;
}

static bool ordersOnlyLDS(const Chip &chip, const Node &node) {
  if (std::optional<Wait> wait = getWait(node))
    return wait->getLimit(chip, counter::LDS) &&
           !wait->getLimit(chip, counter::Load) &&
           !wait->getLimit(chip, counter::Store);
  return node.form->flags & InstProperties::syncsLocal &&
         !(node.form->flags & InstProperties::syncsGlobal) &&
         node.form->memory.empty();
}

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
  if (node.kind != Node::Inst || isHint(node))
    return use;
  use.accesses = node.form->memory;
  use.effect = getMemoryEffect(node.opcode, node.form->memory);
  if (use.effect.isFence && ordersOnlyLDS(*program.chip, node))
    use.effect.spaces = 1 << LDSSpace;
  if (use.effect.spaces && !use.effect.isFence && !node.form->memory.empty())
    describeAddress(program, node, use);
  return use;
}

static bool mayOverlap(const MemoryUse &a, const MemoryUse &b) {
  if (a.size && b.size && a.address == b.address)
    return a.offset < b.offset + b.size && b.offset < a.offset + a.size;
  return !haveDisjointScopes(a.accesses, b.accesses);
}

void MemoryOrder::add(const Program &program, const Node &node, unsigned index,
                      llvm::function_ref<void(int)> addEdgeFrom) {
  MemoryUse use = describeMemoryUse(program, node);
  use.node = index;
  if (counted && node.kind == Node::Inst)
    for (auto [counter, last] : llvm::zip_equal(countersInOrder, lastCounted))
      if (counted & counter & getRaisedCounters(*program.chip, node.opcode))
        addEdgeFrom(std::exchange(last, index));
  // Past this many, a store orders everything, which keeps the time linear.
  constexpr size_t mostPending = 96;
  for (auto [space, order] : llvm::enumerate(spaces)) {
    if (!use.effect.touches(space))
      continue;
    bool writes = !(use.effect.readOnlySpaces >> space & 1);
    bool isFence =
        use.effect.isFence ||
        (writes && order.loads.size() + order.stores.size() > mostPending);
    auto follow = [&](ArrayRef<MemoryUse> earlier) {
      for (const MemoryUse &other : earlier)
        if (isFence || mayOverlap(use, other))
          addEdgeFrom(other.node);
    };
    addEdgeFrom(order.fence);
    if (!use.effect.isUnwritten)
      follow(order.stores);
    if (writes)
      follow(order.loads);
    if (isFence)
      order = {int(index)};
    else
      (writes ? order.stores : order.loads).push_back(use);
  }
}
