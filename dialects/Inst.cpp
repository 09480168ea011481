//===- Inst.cpp - Machine instructions ------------------------------------===//

#include "gcn/Dialect/Inst.h"
#include "gcn/Dialect/MemoryModel.h"
#include "gcn/Machine/Chip.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace gcn;

MLIR_DEFINE_EXPLICIT_TYPE_ID(gcn::InstOp)

InstOp InstOp::match(Operation *op, unsigned opcode) {
  return op && gcn::getOpcode(op->getName()) == opcode ? InstOp(op) : nullptr;
}

const Operand *InstOp::find(OperandName name) {
  std::optional<unsigned> position = findOperand(getOpcode(), name);
  return position ? &getMachineOperands()[*position] : nullptr;
}

Value InstOp::getValue(const Operand &operand) {
  if (operand.getKind() == Operand::Use)
    return getOperand(operand.getIndex());
  if (operand.getKind() == Operand::Result)
    return getResult(operand.getIndex());
  return nullptr;
}

Value InstOp::getValue(OperandName name) {
  const Operand *operand = find(name);
  return operand ? getValue(*operand) : nullptr;
}

int64_t InstOp::getModifier(OperandName name) {
  const Operand *operand = find(name);
  return operand && operand->isImmediate() ? operand->getImmediate() : 0;
}

PhysReg InstOp::getRegister(const Operand &operand) {
  if (operand.isFixed())
    return operand.getFixed();
  Value value = getValue(operand);
  return value ? getPhysReg(value) : PhysReg();
}

bool InstOp::isEarlyClobber(unsigned position) {
  return getMachineOperands()[position].isEarlyClobber ||
         gcn::isEarlyClobber(getOpcode(), position);
}

std::optional<unsigned> InstOp::getTiedWrite(unsigned position) {
  if (int tied = getMachineOperands()[position].tiedTo; tied >= 0)
    return tied;
  return getTiedResult(getOpcode(), position);
}

bool InstOp::writesExec() {
  return llvm::any_of(getDesc().implicit_defs(),
                      [](unsigned reg) { return PhysReg(reg).isExec(); }) ||
         llvm::any_of(getMachineOperands(), [](const Operand &operand) {
           return operand.getKind() == Operand::FixedResult &&
                  operand.getFixed().isExec();
         });
}

bool InstOp::isInBundle() {
  Operation *next = (*this)->getNextNode();
  while (next && isView(next))
    next = next->getNextNode();
  auto follower = dyn_cast_if_present<InstOp>(next);
  return isBundled() || (follower && follower.isBundled());
}

RegisterSetAttr InstOp::getClobbers() {
  if (getDesc().isCall())
    for (const Operand &operand : getMachineOperands())
      if (auto set =
              dyn_cast_if_present<RegisterSetAttr>(operand.getAttribute()))
        return set;
  return nullptr;
}

void InstOp::forEachWrittenSpan(const Chip &chip,
                                function_ref<void(Span)> visit) {
  auto visitRegister = [&](PhysReg reg) {
    if (!reg.isSpecial())
      visit(reg.getSpan());
  };
  for (Value result : getResults())
    visitRegister(getPhysReg(result));
  for (unsigned reg : getDesc().implicit_defs())
    visitRegister(chip.getImplicitRegister(reg));
  if (RegisterSetAttr clobbers = getClobbers())
    llvm::for_each(clobbers.getWords(), visitRegister);
}

//===----------------------------------------------------------------------===//
// Effects
//===----------------------------------------------------------------------===//

/// Whether merging, moving or deleting the instruction could change what the
/// program does, in ways that its SSA operands and results do not show.
static bool isPinned(InstOp inst) {
  const llvm::MCInstrDesc &desc = inst.getDesc();
  auto func = dyn_cast_if_present<FuncOp>(inst->getParentOp());
  // After allocation a vector write keeps old values in the inactive lanes.
  if (!func || func.isAllocated() || inst->getNumResults() == 0 ||
      desc.isTerminator() || inst.isInBundle())
    return true;

  // A physical value must not be stretched over another write of its register.
  for (Value result : inst->getResults())
    if (PhysReg reg = getPhysReg(result);
        reg && !(reg.isCondition() && result.use_empty()))
      return true;
  for (const Operand &operand : inst.getMachineOperands())
    if (operand.getKind() == Operand::FixedResult &&
        !operand.getFixed().isNull())
      return true;
  if (!llvm::all_of(desc.implicit_defs(),
                    [](unsigned reg) { return PhysReg(reg).isCondition(); }))
    return true;

  MemoryEffect effect =
      getMemoryEffect(inst.getOpcode(), inst.getProperties().memory);
  return effect.writes || effect.isFence;
}

static bool readsWaveState(InstOp inst) {
  auto isPerLane = [](Type type) {
    auto value = dyn_cast<ValType>(type);
    return isVector(type) || (value && value.getBank() == Bank::LaneMask);
  };
  // Copies and generic instructions do not list EXEC, but obey it.
  return inst.getDesc().isConvergent() ||
         llvm::any_of(inst->getResultTypes(), isPerLane) ||
         llvm::any_of(inst->getOperandTypes(), isPerLane) ||
         llvm::any_of(inst.getDesc().implicit_uses(),
                      [](unsigned reg) { return PhysReg(reg).isSpecial(); }) ||
         llvm::any_of(inst.getMachineOperands(), [](const Operand &operand) {
           return operand.getKind() == Operand::FixedUse &&
                  !operand.getFixed().isConstant();
         });
}

void InstOp::getEffects(SmallVectorImpl<MemoryEffects::EffectInstance> &out) {
  bool pinned = isPinned(*this);
  if (pinned) {
    out.emplace_back(MemoryEffects::Write::get());
    out.emplace_back(MemoryEffects::Write::get(), WaveState::get());
  }
  if (pinned || getDesc().mayLoad())
    out.emplace_back(MemoryEffects::Read::get());
  if (pinned || readsWaveState(*this))
    out.emplace_back(MemoryEffects::Read::get(), WaveState::get());
}

//===----------------------------------------------------------------------===//
// Verification
//===----------------------------------------------------------------------===//

static InFlightDiagnostic emitOperandError(InstOp inst, unsigned position) {
  StringRef name = getSpelling(getOperandName(inst.getOpcode(), position));
  InFlightDiagnostic error = inst.emitOpError("operand ");
  if (name.empty())
    error << position;
  else
    error << name;
  return std::move(error << ' ');
}

static LogicalResult verifyOperand(InstOp inst, unsigned position) {
  ArrayRef<Operand> operands = inst.getMachineOperands();
  const Operand &operand = operands[position];
  const llvm::MCInstrDesc &desc = inst.getDesc();
  bool isRegister = operand.isRead() || operand.isWrite();
  auto error = [&] { return emitOperandError(inst, position); };

  if (operand.getKind() == Operand::NamedBlock ||
      (operand.getKind() == Operand::Successor &&
       operand.getIndex() >= inst->getBlock()->getNumSuccessors()))
    return error() << "is not a successor of its block";
  if (operand.isFixed() && !operand.getFixed().isSpecial() &&
      !isDebugInstruction(inst.getOpcode()))
    return error() << "must be a value in " << operand.getFixed().getName()
                   << ", not the register's name";
  if (operand.tiedTo >= 0 &&
      (!operand.isRead() || size_t(operand.tiedTo) >= operands.size() ||
       !operands[operand.tiedTo].isWrite()))
    return error() << "must be a read that is tied to a write";
  if ((operand.isImplicit && !isRegister) ||
      (operand.isEarlyClobber && !operand.isWrite()))
    return error() << "has a mark that its kind cannot have";
  if (Value value = inst.getValue(operand);
      value && !isa<ValType, RegType, SubType>(value.getType()))
    return error() << "has " << value.getType() << ", not a register type";
  if (position >= desc.getNumOperands())
    return success();

  if (operand.isImplicit)
    return error() << "is missing";
  if (position < desc.getNumDefs() ? !operand.isWrite()
                                   : operand.isWrite() && !desc.isVariadic())
    return error() << (operand.isWrite() ? "must be an input"
                                         : "must be a result");
  const llvm::MCOperandInfo &info = desc.operands()[position];
  if (info.OperandType == llvm::MCOI::OPERAND_REGISTER && !isRegister &&
      !isa_and_present<RefAttr>(operand.getAttribute()))
    return error() << "must be a register";
  if (isRegister && (info.OperandType == llvm::MCOI::OPERAND_IMMEDIATE ||
                     getModifierDefault(inst.getOpcode(), position)))
    return error() << "must be a constant";
  return success();
}

LogicalResult InstOp::verify() {
  if (!isa_and_present<FuncOp, KernelOp>((*this)->getParentOp()) &&
      !(*this)->getParentOfType<FunctionOpInterface>())
    return emitOpError("must be inside a gcn.func or another function");
  if (getDesc().isReturn() && (*this)->getNextNode())
    return emitOpError("must be the last op of its block");
  if (getOpcode() == opcode::PHI || getOpcode() == opcode::G_PHI)
    return emitOpError("is written as a block argument");
  if (getOpcode() == opcode::BUNDLE)
    return emitOpError("is written as flags(bundled) on its members");

  ArrayRef<Operand> operands = getMachineOperands();
  if (operands.size() < getDesc().getNumOperands())
    return emitOpError() << "has " << operands.size() << " of its "
                         << getDesc().getNumOperands() << " machine operands";
  unsigned results = 0, uses = 0;
  for (const Operand &operand : operands)
    if ((operand.getKind() == Operand::Result &&
         operand.getIndex() != results++) ||
        (operand.getKind() == Operand::Use && operand.getIndex() != uses++))
      return emitOpError("must list its results and SSA operands in order");
  if (results != getNumResults() || uses != getNumOperands())
    return emitOpError("must list each result and SSA operand once");
  for (unsigned position = 0; position < operands.size(); ++position)
    if (failed(verifyOperand(*this, position)))
      return failure();
  return success();
}

LogicalResult InstOp::verifyFor(const Chip &chip, Stage stage) {
  if (getDesc().isPreISelOpcode() && stage != Stage::Banked)
    return emitOpError("is generic, and exists only at stage banked");
  ArrayRef<Operand> operands = getMachineOperands();
  for (auto [position, operand] : llvm::enumerate(operands)) {
    Value value = getValue(operand);
    if (!value)
      continue;
    RegClass wanted = chip.getOperandClass(getOpcode(), position);
    RegClass given = getRegClass(value.getType());
    auto view = dyn_cast<SubType>(value.getType());
    if (wanted && given && !wanted.contains(getPhysReg(value)) &&
        !wanted.accepts(given, view ? view.getPart() : SubReg()))
      return emitOperandError(*this, position)
             << "takes " << wanted.getName() << ", not " << value.getType();
  }
  for (unsigned entry : getDesc().implicit_uses()) {
    PhysReg reg = chip.getImplicitRegister(entry);
    if (!reg.isSpecial() && llvm::none_of(operands, [&](const Operand &use) {
          return use.isImplicit && use.isRead() &&
                 getRegister(use).getSpan().overlaps(reg.getSpan());
        }))
      return emitOpError() << "reads " << reg.getName()
                           << ", so it needs that value in implicit(...)";
  }
  return success();
}
