//===- Corrections.cpp - Where LLVM 22's own passes go wrong --------------===//

#include "Corrections.h"
#include "gcn/Bridge/Guards.h"
#include "gcn/Machine/Errata.h"
#include "gcn/Machine/Instructions.h"
#include "gcn/Machine/Registers.h"

#include "llvm/Analysis/PostDominators.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineInstrBuilder.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;
using namespace gcn;

void BarrierPadding::insert(MachineFunction &function) {
  const MCInstrDesc &nop =
      function.getSubtarget().getInstrInfo()->get(opcode::S_NOP);
  for (MachineBasicBlock &block : function)
    for (MachineInstr &instr : block.instrs()) {
      if (!isWorkgroupBarrier(instr.getOpcode()))
        continue;
      padding.push_back(BuildMI(function, DebugLoc(), nop).addImm(0));
      block.insert(std::next(instr.getIterator()), padding.back());
    }
}

void BarrierPadding::remove() {
  while (!padding.empty())
    padding.pop_back_val()->eraseFromBundle();
}

void gcn::copyTiedScalars(MachineFunction &function) {
  MachineRegisterInfo &registers = function.getRegInfo();
  const MCInstrDesc &copy =
      function.getSubtarget().getInstrInfo()->get(TargetOpcode::COPY);
  auto isVector = [&](Register reg) {
    return RegClass(registers.getRegClass(reg)->getID()).isVector();
  };
  for (MachineBasicBlock &block : function)
    for (MachineInstr &instr : block) {
      if (!instr.isConvertibleTo3Addr() || !instr.getOperand(0).isTied())
        continue;
      Register result = instr.getOperand(0).getReg();
      MachineOperand &addend = instr.getOperand(instr.findTiedOperandIdx(0));
      if (!result.isVirtual() || !addend.getReg().isVirtual() ||
          !isVector(result) || isVector(addend.getReg()))
        continue;
      Register own = registers.cloneVirtualRegister(result);
      BuildMI(block, instr, instr.getDebugLoc(), copy, own)
          .addReg(addend.getReg(), {}, addend.getSubReg());
      addend.setReg(own);
      addend.setSubReg(0);
    }
}

/// A move that is src1 gets to src0 by commuting: `v_sub` becomes `v_subrev`.
static bool wouldReverseDPP(const MachineOperand &use, const Chip &chip) {
  unsigned opcode = use.getParent()->getOpcode();
  if (use.getOperandNo() == findOperand(opcode, OperandName::src0))
    return reversesDPP(chip, opcode);
  StringRef name = getOpcodeName(opcode);
  return name.starts_with("V_SUB") && !name.contains("REV") &&
         !name.starts_with("V_SUB_F");
}

/// The pass also looks through a `reg_sequence` of two moves.
static bool isDPPMove(const MachineInstr *instr,
                      const MachineRegisterInfo &registers) {
  if (instr && instr->isRegSequence())
    return any_of(instr->all_uses(), [&](const MachineOperand &part) {
      const MachineInstr *def = registers.getUniqueVRegDef(part.getReg());
      return def && !def->isRegSequence() && isDPPMove(def, registers);
    });
  return instr && (hasFormat(instr->getOpcode(), Format::DPP) ||
                   instr->getOpcode() == opcode::V_MOV_B64_DPP_PSEUDO);
}

void gcn::hideDPPMoves(MachineFunction &function, const Chip &chip) {
  MachineRegisterInfo &registers = function.getRegInfo();
  for (MachineBasicBlock &block : function)
    for (MachineInstr &instr : block) {
      if (!hasFormat(instr.getOpcode(), Format::VALU))
        continue;
      for (MachineOperand &use : instr.all_uses()) {
        if (!use.getReg().isVirtual() || !wouldReverseDPP(use, chip) ||
            !isDPPMove(registers.getUniqueVRegDef(use.getReg()), registers))
          continue;
        Register copy = registers.cloneVirtualRegister(use.getReg());
        BuildMI(block, instr, instr.getDebugLoc(), getDesc(opcode::COPY), copy)
            .addReg(use.getReg());
        use.setReg(copy);
      }
    }
}

/// Whether `arm` and one region are all that lies between a branch and
/// `join`.
static bool isPlainElse(BasicBlock &arm, BasicBlock &join,
                        const DominatorTree &above,
                        const PostDominatorTree &below) {
  BasicBlock *head = arm.getSinglePredecessor();
  return head && join.hasNPredecessors(2) && above.dominates(head, &join) &&
         below.dominates(&join, head);
}

bool gcn::hideValuesFromStructurizer(Function &function) {
  SmallVector<BasicBlock *> arms;
  for (BasicBlock &arm : function) {
    auto isMadeHere = [&](const PHINode &phi) {
      auto *value = dyn_cast<Instruction>(phi.getIncomingValueForBlock(&arm));
      return value && !isa<PHINode>(value) && value->getParent() == &arm;
    };
    if (arm.getSingleSuccessor() &&
        any_of(arm.getSingleSuccessor()->phis(), isMadeHere) &&
        any_of(predecessors(&arm),
               [](BasicBlock *from) { return !from->getSingleSuccessor(); }))
      arms.push_back(&arm);
  }
  if (arms.empty())
    return false;
  DominatorTree above(function);
  PostDominatorTree below(function);
  erase_if(arms, [&](BasicBlock *arm) {
    return isPlainElse(*arm, *arm->getSingleSuccessor(), above, below);
  });
  for (BasicBlock *arm : arms)
    arm->splitBasicBlock(arm->getTerminator());
  return !arms.empty();
}
