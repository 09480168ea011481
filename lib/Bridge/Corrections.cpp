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

void Padding::followBarriers(MachineFunction &function) {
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

static Register getMovedVGPR(const MachineInstr &instr) {
  if (!instr.isCopy() && instr.getOpcode() != opcode::V_MOV_B32_e32 &&
      instr.getOpcode() != opcode::V_MOV_B16_t16_e32)
    return {};
  const MachineOperand &source = instr.getOperand(1);
  return source.isReg() && source.getReg().isPhysical() &&
                 PhysReg(source.getReg()).isVector()
             ? source.getReg()
             : Register();
}

void Padding::rereadMovedRegisters(MachineFunction &function) {
  const TargetRegisterInfo *registers =
      function.getSubtarget().getRegisterInfo();
  for (MachineBasicBlock &block : function) {
    bool hasLaterMove = false, crosses = false;
    for (MachineInstr &instr : reverse(block)) {
      crosses |= hasLaterMove &&
                 (instr.isCall() ||
                  instr.modifiesRegister(PhysReg::exec(64).getId(), registers));
      Register source = getMovedVGPR(instr);
      hasLaterMove |= source.isValid();
      if (source && crosses)
        padding.push_back(
            BuildMI(block, std::next(MachineBasicBlock::iterator(instr)),
                    DebugLoc(), getDesc(opcode::S_NOP))
                .addImm(0)
                .addReg(source, RegState::Implicit | RegState::Undef));
    }
  }
}

void Padding::remove() {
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

void gcn::moveBFloatConstants(MachineFunction &function) {
  // LLVM's numbers for the types of operands are private.
  auto getSourceType = [](unsigned opcode) {
    return getDesc(opcode)
        .operands()[*findOperand(opcode, OperandName::src0)]
        .OperandType;
  };
  const uint8_t single = getSourceType(opcode::V_TANH_BF16_fake16_e64),
                packed = getSourceType(opcode::V_PK_ADD_BF16);
  for (MachineBasicBlock &block : function)
    for (MachineInstr &instr : block)
      for (auto [source, info] :
           zip(instr.explicit_operands(), instr.getDesc().operands())) {
        if (!source.isImm() || isInlineInteger(source.getImm()) ||
            !is_contained({single, packed}, info.OperandType))
          continue;
        // Code that reads the high half alone was written with this in mind.
        int64_t highHalves = info.OperandType == packed ? 0b1100 : 0b100;
        if (unsigned before = source.getOperandNo() - 1;
            isSourceModifier(instr.getOpcode(), before) &&
            !(~instr.getOperand(before).getImm() & highHalves))
          continue;
        // `si-shrink-instructions` would fold a plain move again.
        Register word = function.getRegInfo().createVirtualRegister(
            function.getSubtarget().getInstrInfo()->getRegClass(
                getDesc(opcode::V_NOT_B32_e32), 0));
        BuildMI(block, instr, instr.getDebugLoc(),
                getDesc(opcode::V_NOT_B32_e32), word)
            .addImm(int32_t(~source.getImm()));
        source.ChangeToRegister(word, /*isDef=*/false);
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

/// The word that an operand is known to hold, as far as that pass can tell.
static std::optional<uint32_t> evaluate(const MachineOperand &operand,
                                        unsigned word, unsigned depth) {
  if (operand.isImm())
    return operand.getImm() >> 32 * (word % 2);
  if (!operand.isReg() || !operand.getReg().isVirtual() || !depth)
    return std::nullopt;
  const MachineInstr *source =
      operand.getParent()->getMF()->getRegInfo().getUniqueVRegDef(
          operand.getReg());
  if (!source || source->getNumExplicitOperands() < 2)
    return std::nullopt;
  if (operand.getSubReg())
    word += SubReg(operand.getSubReg()).getOffset() / 2;
  if (source->isCopy() || source->isMoveImmediate())
    return evaluate(source->getOperand(1), word, depth);
  if (source->isRegSequence()) {
    for (unsigned at = 1; at < source->getNumOperands(); at += 2)
      if (SubReg part(source->getOperand(at + 1).getImm());
          2 * word >= part.getOffset() &&
          2 * word + 2 <= part.getOffset() + part.getSize())
        return evaluate(source->getOperand(at), word - part.getOffset() / 2,
                        depth);
    return std::nullopt;
  }
  StringRef name = getOpcodeName(source->getOpcode()).drop_front(strlen("V_"));
  auto get = [&](unsigned index) {
    return evaluate(source->getOperand(index), word, depth - 1);
  };
  if (name.starts_with("NOT_B32") && !name.contains("dpp"))
    return transformOptional(get(1), std::bit_not());
  name.consume_back("_e32") || name.consume_back("_e64");
  if (!is_contained({"AND_B32", "OR_B32", "XOR_B32"}, name))
    return std::nullopt;
  std::optional<uint32_t> a = get(1), b = get(2);
  if (uint32_t absorbing = name == "OR_B32" ? ~0u : 0;
      name != "XOR_B32" && (a == absorbing || b == absorbing))
    return absorbing;
  if (!a || !b)
    return std::nullopt;
  return name == "AND_B32" ? *a & *b : name == "OR_B32" ? *a | *b : *a ^ *b;
}

void gcn::foldOrWithAllOnes(MachineFunction &function) {
  // Constants seldom meet in more operations than this after selection.
  constexpr unsigned depth = 4;
  for (MachineBasicBlock &block : function)
    for (MachineInstr &instr : make_early_inc_range(block)) {
      bool isScalar = instr.getOpcode() == opcode::S_OR_B32;
      if (!(isScalar
                ? instr.allImplicitDefsAreDead()
                : is_contained({opcode::V_OR_B32_e32, opcode::V_OR_B32_e64},
                               instr.getOpcode())) ||
          evaluate(instr.getOperand(0), 0, depth) != ~0u)
        continue;
      BuildMI(block, instr, instr.getDebugLoc(),
              getDesc(isScalar ? opcode::S_MOV_B32 : opcode::V_MOV_B32_e32),
              instr.getOperand(0).getReg())
          .addImm(-1);
      instr.eraseFromParent();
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
