//===- BitOrigin.cpp - Where the bits of a value come from ----------------===//

#include "BitOrigin.h"

using namespace mlir;
using namespace gcn;

/// Keeps the work for one instruction constant.
static constexpr unsigned maxSteps = 32;
static constexpr unsigned pieceBits = 16;

namespace {
/// The bits of `value` from `offset` on, or with no value, those of `constant`.
struct Origin {
  bool operator==(const Origin &other) const {
    return value == other.value && offset == other.offset &&
           constant == other.constant;
  }

  Value value;
  unsigned offset = 0;
  uint64_t constant = 0;
};
} // namespace

static Origin getConstantOrigin(uint64_t whole, unsigned offset,
                                unsigned bits) {
  return {nullptr, 0, whole >> offset & llvm::maskTrailingOnes<uint64_t>(bits)};
}

static std::optional<uint64_t> getConstant(InstOp inst) {
  switch (inst.getOpcode()) {
  case opcode::G_CONSTANT:
    if (auto attr = dyn_cast_if_present<IntegerAttr>(
            inst.getMachineOperands()[1].getAttribute());
        attr && attr.getValue().getBitWidth() <= 64)
      return attr.getValue().getZExtValue();
    return std::nullopt;
  case opcode::S_CMP_LG_U32:
    if (inst.getMachineOperands()[0].isImmediate() &&
        inst.getMachineOperands()[0] == inst.getMachineOperands()[1])
      return 0;
    return std::nullopt;
  case opcode::S_MOV_B32:
  case opcode::S_MOV_B64:
  case opcode::S_MOV_B64_IMM_PSEUDO:
  case opcode::V_MOV_B32_e32:
  case opcode::V_MOV_B32_e64:
  case opcode::V_MOV_B64_PSEUDO:
    if (const Operand &source = inst.getMachineOperands()[1];
        source.isImmediate())
      return source.getImmediate();
    return std::nullopt;
  default:
    return std::nullopt;
  }
}

static bool isLaneMask(Type type) {
  auto value = dyn_cast<ValType>(type);
  return value && value.getBank() == Bank::LaneMask;
}

static bool isPerLane(Type type) { return isVector(type) || isLaneMask(type); }

/// The operand of the defining op that the bits were taken from unchanged.
static std::optional<Origin> stepBack(Origin at, unsigned bits) {
  Operation *op = at.value.getDefiningOp();
  if (!op || op->getNumOperands() == 0)
    return std::nullopt;
  Value first = op->getOperand(0);
  if (auto view = dyn_cast<SubType>(at.value.getType()))
    return Origin{first, at.offset + pieceBits * view.getPart().getOffset()};
  auto inst = dyn_cast<InstOp>(op);
  if (!inst)
    return std::nullopt;

  unsigned width = getBits(first.getType());
  auto source = dyn_cast<ValType>(first.getType());
  switch (inst.getOpcode()) {
  case opcode::G_ANYEXT:
  case opcode::G_SEXT:
  case opcode::G_TRUNC:
  case opcode::G_ZEXT:
    if (!source || source.getShape().lanes)
      return std::nullopt;
    [[fallthrough]];
  case opcode::COPY:
  case opcode::G_BITCAST:
  case opcode::G_INTTOPTR:
  case opcode::G_PTRTOINT:
    // A copy to or from a condition converts; it does not move bits.
    if (inst.getMachineOperands()[1].getKind() != Operand::Use ||
        getPhysReg(first) == PhysReg::scc() ||
        getPhysReg(at.value) == PhysReg::scc() ||
        (isLaneMask(first.getType()) != isLaneMask(at.value.getType()) &&
         width != getBits(at.value.getType())))
      return std::nullopt;
    return Origin{first, at.offset};
  case opcode::G_UNMERGE_VALUES:
    return Origin{first,
                  at.offset + cast<OpResult>(at.value).getResultNumber() *
                                  getBits(at.value.getType())};
  case opcode::G_BUILD_VECTOR:
  case opcode::G_CONCAT_VECTORS:
  case opcode::G_MERGE_VALUES:
    if (at.offset / width >= op->getNumOperands())
      return std::nullopt;
    return Origin{op->getOperand(at.offset / width), at.offset % width};
  case opcode::REG_SEQUENCE:
    for (ArrayRef<Operand> rest = inst.getMachineOperands().drop_front();
         rest.size() >= 2 && rest[1].getKind() == Operand::Part;
         rest = rest.drop_front(2)) {
      unsigned begin = pieceBits * rest[1].getPart().getOffset();
      if (at.offset >= begin && inst.getValue(rest[0]) &&
          at.offset + bits <= begin + pieceBits * rest[1].getPart().getSize())
        return Origin{inst.getValue(rest[0]), at.offset - begin};
    }
    return std::nullopt;
  default:
    return std::nullopt;
  }
}

static Origin trace(InstOp user, const Operand &operand, unsigned offset,
                    unsigned bits) {
  if (operand.isImmediate())
    return getConstantOrigin(operand.getImmediate(), offset, bits);
  Origin at{user.getValue(operand), offset};
  // A lane that leaves a loop early keeps its copy of a scalar, while the
  // scalar goes on changing. Past such a copy, only a constant is the same for
  // certain.
  std::optional<Origin> lastCertain;
  for (unsigned step = 0; step < maxSteps; ++step) {
    auto inst = dyn_cast_if_present<InstOp>(at.value.getDefiningOp());
    if (std::optional<uint64_t> constant =
            inst ? getConstant(inst) : std::nullopt;
        constant && at.offset + bits <= 64)
      return getConstantOrigin(*constant, at.offset, bits);
    std::optional<Origin> next = stepBack(at, bits);
    if (!next || next->offset + bits > getBits(next->value.getType()) ||
        (isPerLane(next->value.getType()) && !isPerLane(at.value.getType())))
      break;
    if (!lastCertain && isPerLane(at.value.getType()) &&
        !isPerLane(next->value.getType()) &&
        at.value.getParentBlock() != user->getBlock())
      lastCertain = at;
    at = *next;
  }
  // The entry block runs once.
  return at.value.getParentBlock()->isEntryBlock() ? at
                                                   : lastCertain.value_or(at);
}

static bool isTraceable(const Operand &operand) {
  return operand.isImmediate() || operand.getKind() == Operand::Use;
}

bool gcn::holdSameBits(InstOp user, const Operand &a, const Operand &b,
                       unsigned bits) {
  if (!isTraceable(a) || !isTraceable(b))
    return a.getKind() == Operand::FixedUse && a == b;
  for (unsigned offset = 0; offset < bits; offset += pieceBits) {
    unsigned size = std::min(pieceBits, bits - offset);
    if (!(trace(user, a, offset, size) == trace(user, b, offset, size)))
      return false;
  }
  return true;
}

bool gcn::holdsZero(InstOp user, const Operand &operand) {
  Value value = user.getValue(operand);
  unsigned bits = value ? getBits(value.getType()) : 64;
  return bits <= 64 && holdSameBits(user, operand, Operand::immediate(0), bits);
}
