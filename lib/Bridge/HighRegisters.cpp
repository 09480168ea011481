//===- HighRegisters.cpp - VGPRs beyond the first 256 ---------------------===//

#include "gcn/Bridge/HighRegisters.h"
#include "gcn/Bridge/Target.h"
#include "gcn/Machine/Chip.h"
#include "gcn/Machine/Issue.h"

#include "llvm/CodeGen/MachineFunction.h"

using namespace llvm;
using namespace gcn;

static constexpr unsigned halvesPerBank = 2 * 256;

static PhysReg getInBank(PhysReg reg, unsigned bank) {
  Span span = reg.getSpan();
  if (!reg.isVector() || span.getBank() != Bank::VGPR)
    return reg;
  span.begin = Span::vgprBegin +
               (span.begin - Span::vgprBegin) % halvesPerBank +
               bank * halvesPerBank;
  return PhysReg::get(span);
}

PhysReg gcn::getLowRegister(PhysReg reg) { return getInBank(reg, 0); }

/// Which pair of the mode's bits an operand takes: a source's, or 3, the
/// result's.
static std::optional<unsigned> getField(unsigned opcode, unsigned index) {
  if (getTiedResult(opcode, index))
    return 3;
  StringRef name = getSpelling(getOperandName(opcode, index)).rtrim("XY");
  bool isFlat = findOperand(opcode, OperandName::vaddr) &&
                !findOperand(opcode, OperandName::srsrc);
  // The addend of v_fmamk stands where the others have their second source.
  bool skipsSource = getOpcodeName(opcode).starts_with("V_FMAMK");
  return StringSwitch<std::optional<unsigned>>(name)
      .Cases({"src0", "addr", "vaddr", "vaddr0"}, 0)
      .Cases({"src1", "vsrc1"}, skipsSource ? 2 : 1)
      .Cases({"data0", "vaddr1"}, 1)
      .Cases({"src2", "vsrc2", "data1", "vaddr2"}, 2)
      .Case("vdata", isFlat ? 1 : 3)
      .Case("vdst", 3)
      .Default(std::nullopt);
}

static unsigned getModeAfter(const MachineInstr &instr, unsigned mode) {
  if (instr.getOpcode() == opcode::S_SET_VGPR_MSB)
    return instr.getOperand(0).getImm() & 0xff;
  // Any such write sets them too. MODE has the result's bits first.
  if (instr.getOpcode() == opcode::S_SETREG_IMM32_B32 &&
      namesModeRegister(instr.getOperand(1).getImm()))
    return rotr<uint8_t>(instr.getOperand(0).getImm() >> 12, 2);
  return mode;
}

/// Calls `visit(operand, bank)` for each explicit VGPR that the entry reaches.
template <typename Function, typename Visitor>
static Error forEachVGPR(Function &function, Visitor visit) {
  if (getChip(function).getNumRegisters(Bank::VGPR) <= 256)
    return Error::success();
  DenseMap<const MachineBasicBlock *, unsigned> modes = {
      {&function.front(), 0}};
  for (SmallVector<decltype(&function.front())> worklist = {&function.front()};
       !worklist.empty();) {
    auto *block = worklist.pop_back_val();
    unsigned mode = modes[block];
    for (auto &instr : block->instrs()) {
      for (auto [index, operand] : enumerate(instr.explicit_operands()))
        if (operand.isReg() && PhysReg(operand.getReg()).isVector())
          if (std::optional<unsigned> field =
                  getField(instr.getOpcode(), index);
              !visit(operand, field ? mode >> 2 * *field & 3 : 0))
            return createStringError(
                "a VGPR of '" + getOpcodeName(instr.getOpcode()).lower() +
                "' does not suit the s_set_vgpr_msb before it");
      mode = getModeAfter(instr, mode);
    }
    for (auto *next : block->successors()) {
      auto [known, isNew] = modes.try_emplace(next, mode);
      if (known->second != mode)
        return createStringError(
            "paths meet with different high bits of VGPRs");
      if (isNew)
        worklist.push_back(next);
    }
  }
  return Error::success();
}

Error gcn::addHighBits(MachineFunction &function) {
  return forEachVGPR(function, [](MachineOperand &operand, unsigned bank) {
    PhysReg reg = getInBank(PhysReg(operand.getReg()), bank);
    if (reg)
      operand.setReg(reg.getId());
    return bool(reg);
  });
}

Error gcn::checkHighRegisters(const MachineFunction &function) {
  return forEachVGPR(function,
                     [](const MachineOperand &operand, unsigned bank) {
                       return getInBank(PhysReg(operand.getReg()), bank) ==
                              PhysReg(operand.getReg());
                     });
}
