//===- Remedies.cpp - Repairs for the errata of one instruction -----------===//
//
// LLVM's waits and no-ops are already in place, and each repair keeps them
// sufficient.
//
//===----------------------------------------------------------------------===//

#include "Errata.h"
#include "gcn/Machine/Forms.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineInstrBuilder.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/TargetRegisterInfo.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/Function.h"

using namespace llvm;
using namespace gcn;

static MachineInstrBuilder buildBefore(MachineInstr &instr, unsigned opcode) {
  return BuildMI(*instr.getParent(), instr, instr.getDebugLoc(),
                 getDesc(opcode));
}

static MachineInstrBuilder buildAfter(MachineInstr &instr, unsigned opcode) {
  return BuildMI(*instr.getParent(), std::next(instr.getIterator()),
                 instr.getDebugLoc(), getDesc(opcode));
}

static MachineOperand &getOperand(MachineInstr &instr, OperandName name) {
  return instr.getOperand(*findOperand(instr.getOpcode(), name));
}

static Register getRegister(Bank bank, unsigned first, unsigned count = 1) {
  return PhysReg::get(Span::ofWords(bank, first, count)).getId();
}

static bool hasOpcode(const MachineInstr *instr, unsigned opcode) {
  return instr && instr->getOpcode() == opcode;
}

//===----------------------------------------------------------------------===//
// Dual issue
//===----------------------------------------------------------------------===//

namespace {
/// One half of a dual-issue instruction.
struct Half {
  bool readsResultOf(const Half &other) const {
    Span result = PhysReg(other.operands.at("vdst")->getReg()).getSpan();
    return any_of(operands, [&](const auto &entry) {
      const MachineOperand &operand = *entry.second;
      return operand.isReg() && operand.isUse() &&
             PhysReg(operand.getReg()).getSpan().overlaps(result);
    });
  }

  std::optional<unsigned> opcode;
  /// By their names in the instruction of its own: `src1` for `vsrc1Y`.
  StringMap<const MachineOperand *> operands;
};
} // namespace

static std::array<Half, 2> getHalves(const MachineInstr &dual) {
  auto [firstName, secondName] = getHalfNames(dual.getOpcode());
  std::array<Half, 2> halves = {Half{findPseudoOpcode(firstName), {}},
                                Half{findPseudoOpcode(secondName), {}}};
  // The long encoding has modifiers, and any SGPR as a condition.
  if (getOpcodeName(dual.getOpcode()).contains("_e96"))
    for (Half &half : halves)
      if (half.opcode && getLongForm(*half.opcode))
        half.opcode = getLongForm(*half.opcode);
  bool isSecond = false;
  for (auto [index, operand] : enumerate(dual.explicit_operands())) {
    OperandName name = getOperandName(dual.getOpcode(), index);
    isSecond |= beginsSecondHalf(name);
    std::string spelling = getSpelling(name).str();
    erase_if(spelling, [](char letter) { return isUpper(letter); });
    if (StringRef(spelling).starts_with("vsrc"))
      spelling.erase(0, 1);
    halves[isSecond || name == OperandName::vdstY].operands[spelling] =
        &operand;
  }
  return halves;
}

static MachineInstr &buildHalf(MachineInstr &dual, const Half &half) {
  MachineInstrBuilder single = buildBefore(dual, *half.opcode);
  single.setMIFlags(dual.getFlags());
  for (unsigned index : seq(getDesc(*half.opcode).getNumOperands())) {
    const MachineOperand *operand =
        half.operands.lookup(getSpelling(getOperandName(*half.opcode, index)));
    single.add(operand ? *operand : MachineOperand::CreateImm(0));
  }
  single->clearKillInfo();
  // Only waves of 32 lanes have dual issue.
  for (MachineOperand &operand : single->implicit_operands())
    if (operand.getReg() == PhysReg::vcc(64).getId())
      operand.setReg(PhysReg::vcc(32).getId());
  return *single;
}

static bool split(MachineInstr &dual, const Chip &chip) {
  std::array<Half, 2> halves = getHalves(dual);
  if (halves[1].readsResultOf(halves[0]))
    std::swap(halves[0], halves[1]);
  if (halves[1].readsResultOf(halves[0]) ||
      any_of(halves, [&](const Half &half) {
        return !half.opcode || !chip.hasOpcode(*half.opcode);
      }))
    return false;
  MachineInstr &first = buildHalf(dual, halves[0]);
  buildHalf(dual, halves[1]);
  // These tell LLVM that a wider register becomes live.
  for (const MachineOperand &operand : dual.implicit_operands())
    if (operand.isDef())
      first.addOperand(operand);
  dual.eraseFromBundle();
  return true;
}

//===----------------------------------------------------------------------===//
// Operands
//===----------------------------------------------------------------------===//

static void assign(MachineOperand &operand, const MachineOperand &value) {
  if (value.isImm())
    return operand.ChangeToImmediate(value.getImm());
  operand.ChangeToRegister(value.getReg(), /*isDef=*/false, /*isImp=*/false,
                           value.isKill(), /*isDead=*/false, value.isUndef());
}

static void commute(MachineInstr &instr) {
  auto swap = [&](OperandName first, OperandName second) {
    MachineOperand saved = getOperand(instr, first);
    assign(getOperand(instr, first), getOperand(instr, second));
    assign(getOperand(instr, second), saved);
  };
  swap(OperandName::src0, OperandName::src1);
  swap(OperandName::src0_modifiers, OperandName::src1_modifiers);
}

/// No register is known to be free, so the pair that ends with the amount
/// changes places with a low pair while the shift runs.
static void moveAmount(MachineInstr &shift, const Chip &chip) {
  const MachineRegisterInfo &registers = shift.getMF()->getRegInfo();
  const TargetRegisterInfo *info = registers.getTargetRegisterInfo();
  Register amount = getOperand(shift, OperandName::src0).getReg();
  unsigned last = PhysReg(amount).getSpan().getFirstWord();
  if (last + 1 < chip.getNumRegisters(Bank::VGPR) &&
      registers.isPhysRegUsed(getRegister(Bank::VGPR, last + 1),
                              /*SkipRegMaskTest=*/true))
    return;
  unsigned low = 0;
  while (shift.readsRegister(getRegister(Bank::VGPR, low, 2), info) ||
         shift.modifiesRegister(getRegister(Bank::VGPR, low, 2), info))
    low += 2;
  assert(low + 1 < last && "a shift has two pairs, and a granule has four");

  // Any of the four may await a load, or be the result of the instruction
  // before or a source of the one after.
  buildBefore(shift, opcode::S_WAITCNT).addImm(0);
  buildAfter(shift, opcode::S_NOP).addImm(0);
  for (unsigned word : {0, 1}) {
    Register a = getRegister(Bank::VGPR, low + word);
    Register b = getRegister(Bank::VGPR, last - 1 + word);
    for (auto build : {buildBefore, buildAfter})
      build(shift, opcode::V_SWAP_B32)
          .addDef(a)
          .addDef(b)
          .addReg(b, RegState::Undef)
          .addReg(a, RegState::Undef);
  }
  for (MachineOperand &operand : shift.explicit_operands())
    if (operand.isReg() && operand.getReg() == amount)
      operand.setReg(getRegister(Bank::VGPR, low + 1));
    else if (operand.isReg() && info->regsOverlap(operand.getReg(), amount))
      operand.setReg(getRegister(Bank::VGPR, low, 2));
}

//===----------------------------------------------------------------------===//
// Added instructions
//===----------------------------------------------------------------------===//

static void drainTensors(MachineInstr &tensor) {
  // The depth that later releases of LLVM keep to.
  constexpr int64_t inFlight = 10;
  const MachineInstr *before = tensor.getPrevNode();
  if (!hasOpcode(before, opcode::S_WAIT_TENSORCNT) ||
      before->getOperand(0).getImm() > inFlight)
    buildBefore(tensor, opcode::S_WAIT_TENSORCNT).addImm(inFlight);
}

/// The sequence of later releases of LLVM. No kernel has an input in
/// s[64:65], and a prefetch does not fault.
static void addEntrySequence(MachineInstr &first) {
  MachineFunction &function = *first.getMF();
  if (MachineInstr *second = first.getNextNode();
      hasOpcode(&first, opcode::S_MOV_B64) &&
      hasOpcode(second, opcode::V_NOP_e32) &&
      hasOpcode(second->getNextNode(), opcode::GLOBAL_PREFETCH_B8_SADDR))
    return;
  MachineBasicBlock *entry = &function.front();
  if (!entry->pred_empty()) {
    MachineBasicBlock *loop =
        std::exchange(entry, function.CreateMachineBasicBlock());
    function.push_front(entry);
    entry->addSuccessor(loop);
    for (const auto &input : loop->liveins())
      entry->addLiveIn(input);
  }
  constexpr int64_t engineScope = 8;
  Register base = getRegister(Bank::SGPR, 64, 2);
  auto build = [entry, at = entry->begin()](unsigned opcode) {
    return BuildMI(*entry, at, DebugLoc(), getDesc(opcode));
  };
  build(opcode::S_MOV_B64).addDef(base).addImm(0);
  build(opcode::V_NOP_e32);
  build(opcode::GLOBAL_PREFETCH_B8_SADDR)
      .addReg(base)
      .addReg(getRegister(Bank::VGPR, 0), RegState::Undef)
      .addImm(0)
      .addImm(engineScope);
}

bool gcn::repair(MachineInstr &instr, const Erratum &erratum,
                 const Chip &chip) {
  const Function &function = instr.getMF()->getFunction();
  switch (erratum.remedy) {
  case Remedy::Split:
    if (split(instr, chip))
      return false;
    function.getContext().diagnose(DiagnosticInfoUnsupported(
        function,
        "'" + getOpcodeName(instr.getOpcode()).lower() + "' has the erratum " +
            erratum.name + ", and its halves cannot go one after the other",
        instr.getDebugLoc()));
    break;
  case Remedy::Commute:
    commute(instr);
    break;
  case Remedy::MoveAmount:
    moveAmount(instr, chip);
    break;
  case Remedy::VectorNopAfter:
    if (!hasOpcode(instr.getNextNode(), opcode::V_NOP_e32))
      buildAfter(instr, opcode::V_NOP_e32);
    break;
  case Remedy::DrainTensors:
    drainTensors(instr);
    break;
  case Remedy::EntrySequence:
    addEntrySequence(instr);
    break;
  default:
    llvm_unreachable("this remedy is for two instructions");
  }
  return true;
}
