//===- Export.cpp - From the dialect to Machine IR ------------------------===//
//
// Liveness is derived, never stored: live-in lists and dead flags are computed
// here, and kill flags are left to the LLVM passes that want them.
//
//===----------------------------------------------------------------------===//

#include "DebugValues.h"
#include "MachineLiveness.h"
#include "gcn/Bridge/Operands.h"
#include "gcn/Bridge/Translate.h"
#include "gcn/Machine/Chip.h"

#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineInstrBuilder.h"
#include "llvm/CodeGen/MachineInstrBundle.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/RegisterBankInfo.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/MemoryModelRelaxationAnnotations.h"

using namespace llvm;
using namespace gcn;
using mlir::Block;

namespace {
class Exporter {
public:
  Exporter(FuncOp func, MachineFunction &function, IRLinks &links)
      : func(func), stage(func.getStage()), chip(func.getTarget()),
        function(function), registers(function.getRegInfo()),
        instrInfo(*function.getSubtarget().getInstrInfo()),
        registerInfo(*function.getSubtarget().getRegisterInfo()), links(links),
        translator(function, links, func.getContext()), debugValues(links) {}

  LogicalResult run();

private:
  void clearFunction();
  Register createRegister(mlir::Type type);
  MachineOperand exportUse(mlir::Value value);
  MachineOperand exportResult(mlir::Value value);
  std::optional<MachineOperand> exportOperand(InstOp inst,
                                              const Operand &operand);
  LogicalResult constrain(InstOp inst, unsigned position,
                          const MachineOperand &operand);
  LogicalResult exportOperands(InstOp inst, MachineInstr &instr);
  LogicalResult exportInstruction(InstOp inst, MachineBasicBlock &block);
  LogicalResult exportEdges(GotoOp edges, MachineBasicBlock &block);
  void exportPHIs(Block &source);
  void setLiveIns();

  FuncOp func;
  Stage stage;
  const Chip &chip;
  MachineFunction &function;
  MachineRegisterInfo &registers;
  const TargetInstrInfo &instrInfo;
  const TargetRegisterInfo &registerInfo;
  IRLinks &links;
  OperandTranslator translator;
  DebugValueWriter debugValues;
  HalfSet reserved, preserved;
  DenseMap<Block *, MachineBasicBlock *> blocks;
  DenseMap<mlir::Value, Register> virtuals;
  bool hasBundles = false;
};
} // namespace

//===----------------------------------------------------------------------===//
// Operands
//===----------------------------------------------------------------------===//

Register Exporter::createRegister(mlir::Type type) {
  RegClass regClass = getRegClass(type);
  Register reg = regClass ? registers.createVirtualRegister(
                                registerInfo.getRegClass(regClass.getId()))
                          : registers.createIncompleteVirtualRegister();
  auto value = dyn_cast<ValType>(type);
  if (!value)
    return reg;
  registers.setType(reg, exportShape(value.getShape()));
  static constexpr StringLiteral bankNames[] = {"SGPR", "VGPR", "AGPR", "VCC"};
  const RegisterBankInfo &banks = *function.getSubtarget().getRegBankInfo();
  for (unsigned id = 0; id < banks.getNumRegBanks() && !regClass; ++id)
    if (banks.getRegBank(id).getName() ==
        bankNames[static_cast<unsigned>(value.getBank())])
      registers.setRegBank(reg, banks.getRegBank(id));
  return reg;
}

static bool isUndefined(mlir::Value value) {
  mlir::Operation *definition = value.getDefiningOp();
  return definition && isView(definition) &&
         all_of(definition->getOperands(), isUndefined);
}

MachineOperand Exporter::exportUse(mlir::Value value) {
  MachineOperand operand =
      MachineOperand::CreateReg(getPhysReg(value).getId(), /*isDef=*/false);
  operand.setIsUndef(isUndefined(value));
  if (operand.getReg())
    return operand;
  if (auto view = dyn_cast<SubType>(value.getType())) {
    operand.setSubReg(view.getPart().getId());
    value = value.getDefiningOp()->getOperand(0);
  }
  operand.setReg(virtuals.lookup(value));
  if (operand.getSubReg())
    registers.constrainRegClass(
        operand.getReg(),
        registerInfo.getSubClassWithSubReg(
            registers.getRegClass(operand.getReg()), operand.getSubReg()));
  return operand;
}

MachineOperand Exporter::exportResult(mlir::Value value) {
  PhysReg reg = getPhysReg(value);
  MachineOperand operand = MachineOperand::CreateReg(
      reg ? Register(reg.getId()) : virtuals.lookup(value), /*isDef=*/true);
  // A vector register may be read in lanes that a later write leaves alone.
  operand.setIsDead(value.use_empty() && !reg.isVector() &&
                    !reserved.overlaps(reg.getSpan()) &&
                    !preserved.overlaps(reg.getSpan()) &&
                    (reg || stage != Stage::Banked));
  return operand;
}

std::optional<MachineOperand> Exporter::exportOperand(InstOp inst,
                                                      const Operand &operand) {
  switch (operand.getKind()) {
  case Operand::Result:
    return exportResult(inst.getValue(operand));
  case Operand::Use:
    return exportUse(inst.getValue(operand));
  case Operand::FixedResult:
  case Operand::FixedUse:
    return MachineOperand::CreateReg(operand.getFixed().getId(),
                                     operand.isWrite());
  case Operand::Immediate:
    return MachineOperand::CreateImm(operand.getImmediate());
  case Operand::Part:
    return MachineOperand::CreateImm(operand.getPart().getId());
  case Operand::Successor:
    return MachineOperand::CreateMBB(
        blocks.lookup(inst->getBlock()->getSuccessor(operand.getIndex())));
  default:
    return translator.exportConstant(operand.getAttribute());
  }
}

/// The dialect takes any class with the right bank and width. LLVM wants a
/// class that has only registers which the operand can name.
LogicalResult Exporter::constrain(InstOp inst, unsigned position,
                                  const MachineOperand &operand) {
  if (!operand.isReg() || !operand.getReg().isVirtual() || operand.getSubReg())
    return success();
  RegClass wanted = chip.getOperandClass(inst.getOpcode(), position);
  const TargetRegisterClass *given =
      registers.getRegClassOrNull(operand.getReg());
  if (!wanted || !given)
    return success();
  const TargetRegisterClass *allowed = registerInfo.getRegClass(wanted.getId());
  if (allowed->hasSubClassEq(given))
    return success();
  const TargetRegisterClass *common = registerInfo.getAllocatableClass(
      registerInfo.getCommonSubClass(allowed, given));
  if (!common)
    return inst.emitOpError()
           << "takes " << wanted.getName() << " at position " << position
           << ", and the value's other uses do not allow that";
  registers.setRegClass(operand.getReg(), common);
  return success();
}

LogicalResult Exporter::exportOperands(InstOp inst, MachineInstr &instr) {
  ArrayRef<Operand> operands = inst.getMachineOperands();
  SmallVector<int, 16> newPositions(operands.size(), -1);
  auto add = [&](unsigned position) -> LogicalResult {
    const Operand &operand = operands[position];
    std::optional<MachineOperand> exported = exportOperand(inst, operand);
    if (!exported)
      return inst.emitOpError() << "refers to " << operand.getAttribute()
                                << ", which does not exist";
    if (exported->isReg()) {
      exported->setImplicit(operand.isImplicit);
      if (operand.isWrite())
        exported->setIsEarlyClobber(inst.isEarlyClobber(position));
    }
    newPositions[position] = instr.getNumOperands();
    instr.addOperand(function, *exported);
    return constrain(inst, position, *exported);
  };
  // LLVM finds the implicit operands of its table by position.
  auto addFromTable = [&](unsigned entry, bool isWrite) {
    PhysReg reg = chip.getImplicitRegister(entry);
    for (auto [position, operand] : enumerate(operands))
      if (operand.isImplicit && operand.isWrite() == isWrite &&
          newPositions[position] < 0 &&
          (inst.getRegister(operand) == reg ||
           inst.getRegister(operand) == PhysReg(entry)))
        return (void)add(position);
    instr.addOperand(function, MachineOperand::CreateReg(
                                   reg.getId(), isWrite, /*isImp=*/true,
                                   /*isKill=*/false,
                                   /*isDead=*/isWrite && reg.isCondition()));
  };

  // Inline assembly has implicit operands between its explicit ones.
  for (auto [position, operand] : enumerate(operands))
    if ((!operand.isImplicit || instr.isInlineAsm()) && failed(add(position)))
      return failure();
  for (unsigned entry : instr.getDesc().implicit_defs())
    addFromTable(entry, true);
  for (unsigned entry : instr.getDesc().implicit_uses())
    addFromTable(entry, false);
  for (unsigned position = 0; position < operands.size(); ++position)
    if (newPositions[position] < 0 && failed(add(position)))
      return failure();
  for (auto [position, operand] : enumerate(operands))
    if (operand.tiedTo >= 0)
      instr.tieOperands(newPositions[operand.tiedTo], newPositions[position]);
  return success();
}

//===----------------------------------------------------------------------===//
// Instructions and blocks
//===----------------------------------------------------------------------===//

static void exportFlags(uint32_t flags, MachineInstr &instr,
                        MachineFunction &function) {
  instr.setFlags(flags &
                 ~(InstProperties::syncsLocal | InstProperties::syncsGlobal));
  SmallVector<MMRAMetadata::TagT, 0> tags;
  if (flags & InstProperties::syncsLocal)
    tags.emplace_back("amdgpu-synchronize-as", "local");
  if (flags & InstProperties::syncsGlobal)
    tags.emplace_back("amdgpu-synchronize-as", "global");
  if (!tags.empty())
    instr.setMMRAMetadata(
        function,
        MMRAMetadata::getMD(function.getFunction().getContext(), tags));
}

LogicalResult Exporter::exportInstruction(InstOp inst,
                                          MachineBasicBlock &block) {
  std::optional<DebugLoc> line = translator.exportLine(inst.getLoc());
  if (!line)
    return inst.emitOpError("has a line whose scope is not in its function");
  MachineInstr *instr = function.CreateMachineInstr(
      instrInfo.get(inst.getOpcode()), *line, /*NoImplicit=*/true);
  if (failed(exportOperands(inst, *instr)))
    return failure();
  SmallVector<MachineMemOperand *, 2> accesses;
  for (MemoryAttr access : inst.getProperties().memory)
    if (!accesses.emplace_back(translator.exportAccess(access)))
      return inst.emitOpError()
             << "has an access that refers to something which does not exist: "
             << access;
  instr->setMemRefs(function, accesses);
  exportFlags(inst.getProperties().flags, *instr, function);
  if (stage == Stage::SelectedLate && inst->getDiscardableAttr(vccHintName))
    for (mlir::Value result : inst->getResults())
      if (!getPhysReg(result) && !isVector(result.getType()))
        registers.setSimpleHint(virtuals.lookup(result),
                                PhysReg::vcc(chip.getLanes()).getId());
  block.insert(block.instr_end(), instr);
  debugValues.note(inst, *instr);

  if (inst.isBundled()) {
    if (!instr->getPrevNode())
      return inst.emitOpError("is bundled, but is the first in its block");
    instr->bundleWithPred();
    hasBundles = true;
  }
  if (instr->getDesc().isCall() && func.isAllocated())
    for (const MachineOperand &operand : instr->operands())
      if (operand.isRegMask())
        registers.addPhysRegsUsedFromRegMask(operand.getRegMask());
  if (stage == Stage::AllocatedEarly && instr->isCopy())
    for (MachineOperand &operand : instr->explicit_operands())
      operand.setIsRenamable(PhysReg(operand.getReg()).isGeneral() &&
                             !registers.isReserved(operand.getReg()));
  return success();
}

LogicalResult Exporter::exportEdges(GotoOp edges, MachineBasicBlock &block) {
  SmallVector<MachineBasicBlock *> unnamed;
  for (auto [index, target] : enumerate(edges.getTargets())) {
    BranchProbability probability =
        edges.getWeights()
            ? BranchProbability::getRaw((*edges.getWeights())[index])
            : BranchProbability(1, edges.getTargets().size());
    block.addSuccessor(unnamed.emplace_back(blocks.lookup(target)),
                       probability);
  }
  if (!block.empty() && block.back().isBarrier())
    return success();
  for (const MachineInstr &instr : reverse(block.instrs()))
    if (instr.isTerminator())
      for (const MachineOperand &operand : instr.operands())
        if (operand.isMBB())
          erase(unnamed, operand.getMBB());
  if (unnamed.empty() && block.succ_size() == 1)
    unnamed.push_back(*block.succ_begin());
  if (unnamed.empty() || is_contained(unnamed, block.getNextNode()))
    return success();
  if (unnamed.size() > 1)
    return edges.emitOpError("has several successors that no branch chooses");
  BuildMI(
      &block, DebugLoc(),
      instrInfo.get(stage == Stage::Banked ? opcode::G_BR : opcode::S_BRANCH))
      .addMBB(unnamed.front());
  return success();
}

void Exporter::exportPHIs(Block &source) {
  MachineBasicBlock &block = *blocks.lookup(&source);
  auto top = block.begin();
  SmallVector<std::pair<MachineBasicBlock *, mlir::OperandRange>> incoming;
  for (auto edge = source.pred_begin(); edge != source.pred_end(); ++edge)
    incoming.emplace_back(blocks.lookup(*edge),
                          cast<GotoOp>((*edge)->getTerminator())
                              .getPassed()[edge.getSuccessorIndex()]);
  // The order of MLIR's use lists depends on how the function was made.
  sort(incoming, [](const auto &a, const auto &b) {
    return a.first->getNumber() < b.first->getNumber();
  });
  for (mlir::BlockArgument argument : source.getArguments()) {
    if (getPhysReg(argument))
      continue;
    bool isGeneric = !getRegClass(argument.getType());
    MachineInstrBuilder phi =
        BuildMI(block, top, DebugLoc(),
                instrInfo.get(isGeneric ? opcode::G_PHI : opcode::PHI),
                virtuals.lookup(argument));
    for (auto [from, passed] : incoming)
      phi.add(exportUse(passed[argument.getArgNumber()])).addMBB(from);
  }
}

static SmallVector<PhysReg> getArgumentRegisters(Block &block) {
  SmallVector<PhysReg> arguments;
  for (mlir::Value argument : block.getArguments())
    if (PhysReg reg = getPhysReg(argument))
      arguments.push_back(reg);
  return arguments;
}

void Exporter::setLiveIns() {
  HalfSet atEntry;
  for (PhysReg reg : getArgumentRegisters(func.getBody().front()))
    atEntry.insert(reg.getSpan());
  MachineLiveness liveness(function, atEntry, preserved, reserved);
  for (Block &source : func.getBody()) {
    MachineBasicBlock &block = *blocks.lookup(&source);
    HalfSet live = source.isEntryBlock() ? atEntry : liveness.getLiveIn(block);
    if (live.none())
      continue;
    for (PhysReg reg : cover(live, getArgumentRegisters(source)))
      block.addLiveIn(reg.getId());
    block.sortUniqueLiveIns();
  }
}

void Exporter::clearFunction() {
  for (MachineBasicBlock &block : function)
    while (!block.succ_empty())
      block.removeSuccessor(block.succ_end() - 1);
  while (!function.empty()) {
    function.back().clear();
    function.back().eraseFromParent();
  }
  function.RenumberBlocks();
  // With assertions on, clearSimpleHint reads past the end of the hints.
  for (unsigned index = 0; index < registers.getNumVirtRegs(); ++index)
    if (Register reg = Register::index2VirtReg(index);
        registers.getRegAllocationHints(reg))
      registers.clearSimpleHint(reg);
  registers.clearVirtRegTypes();
  registers.clearVirtRegs();
  if (!func.isAllocated())
    function.getProperties().resetNoPHIs().resetNoVRegs();
}

LogicalResult Exporter::run() {
  clearFunction();
  if (func.getReserved())
    reserved = func.getReservedAttr().getHalves();
  if (func.getPreserved() && func.isAllocated())
    preserved = func.getPreservedAttr().getHalves();

  // Registers are numbered in the order of their definitions.
  auto number = [&](mlir::Value value) {
    if (!getPhysReg(value) && !isa<SubType>(value.getType()))
      virtuals[value] = createRegister(value.getType());
  };
  for (Block &source : func.getBody()) {
    auto label = dyn_cast<LabelOp>(source.front());
    MachineBasicBlock *block = blocks[&source] =
        function.CreateMachineBasicBlock(
            label && label.getSource() ? links.getBlock(*label.getSource())
                                       : nullptr);
    function.push_back(block);
    if (label && label.getAlignment())
      block->setAlignment(Align(*label.getAlignment()));
    if (func.isAllocated())
      continue;
    for_each(source.getArguments(), number);
    for (mlir::Operation &op : source)
      for_each(op.getResults(), number);
  }

  for (Block &source : func.getBody()) {
    MachineBasicBlock &block = *blocks.lookup(&source);
    if (!func.isAllocated() && source.getNumArguments())
      exportPHIs(source);
    for (InstOp inst : source.getOps<InstOp>())
      if (failed(exportInstruction(inst, block)))
        return failure();
    if (auto edges = dyn_cast<GotoOp>(source.back());
        edges && failed(exportEdges(edges, block)))
      return failure();
  }
  setLiveIns();
  if (hasBundles)
    finalizeBundles(function);
  else
    debugValues.write(func, blocks);
  return success();
}

LogicalResult gcn::exportFunction(FuncOp func, MachineFunction &function,
                                  IRLinks &links) {
  return Exporter(func, function, links).run();
}
