//===- MachineLiveness.cpp - Physical registers in Machine IR -------------===//

#include "MachineLiveness.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/CodeGen/MachineFunction.h"

using namespace llvm;
using namespace gcn;

SmallVector<PhysReg> gcn::getClobberedWords(const uint32_t *mask) {
  return filter_to_vector(getWordRegisters(), [&](PhysReg word) {
    return MachineOperand::clobbersPhysReg(mask, word.getId());
  });
}

static Span getSpan(const MachineOperand &operand) {
  return operand.isReg() && operand.getReg().isPhysical()
             ? PhysReg(operand.getReg()).getSpan()
             : Span();
}

MachineLiveness::MachineLiveness(const MachineFunction &function,
                                 const HalfSet &atEntry,
                                 const HalfSet &atReturn,
                                 const HalfSet &reserved)
    : blocks(function.getNumBlockIDs()) {
  DenseMap<const uint32_t *, HalfSet> clobbers;
  for (const MachineBasicBlock &block : function) {
    BlockSets &sets = blocks[block.getNumber()];
    if (block.isReturnBlock())
      sets.liveIn = atReturn;
    for (const MachineInstr &instr : reverse(block.instrs())) {
      if (instr.isDebugInstr() || instr.isBundle())
        continue;
      for (const MachineOperand &operand : instr.operands()) {
        if (operand.isRegMask()) {
          auto [entry, isNew] = clobbers.try_emplace(operand.getRegMask());
          if (isNew) {
            for (PhysReg word : getClobberedWords(operand.getRegMask()))
              entry->second.insert(word.getSpan());
            entry->second.reset(reserved);
          }
          sets.liveIn.reset(entry->second);
          sets.written |= entry->second;
        } else if (Span span = getSpan(operand); span.size && operand.isDef()) {
          sets.liveIn.erase(span);
          sets.written.insert(span);
        }
      }
      for (const MachineOperand &operand : instr.all_uses())
        if (!operand.isUndef())
          sets.liveIn.insert(getSpan(operand));
    }
  }

  using Worklist = SetVector<const MachineBasicBlock *>;
  HalfSet flow;
  auto grow = [&](HalfSet &set) {
    bool grows = flow.test(set);
    set |= flow;
    return grows;
  };
  for (Worklist work(from_range, make_pointer_range(function));
       !work.empty();) {
    const MachineBasicBlock *block = work.pop_back_val();
    for (const MachineBasicBlock *above : block->predecessors()) {
      flow = blocks[block->getNumber()].liveIn;
      flow.reset(blocks[above->getNumber()].written);
      if (grow(blocks[above->getNumber()].liveIn))
        work.insert(above);
    }
  }

  // A tuple may be read while only part of it was ever written.
  blocks[function.front().getNumber()].defined = atEntry;
  for (Worklist work(from_range, make_pointer_range(reverse(function)));
       !work.empty();) {
    const MachineBasicBlock *block = work.pop_back_val();
    flow = blocks[block->getNumber()].defined;
    flow |= blocks[block->getNumber()].written;
    for (const MachineBasicBlock *below : block->successors())
      if (grow(blocks[below->getNumber()].defined))
        work.insert(below);
  }
  for (BlockSets &sets : blocks)
    sets.liveIn &= sets.defined;
}

const HalfSet &
MachineLiveness::getLiveIn(const MachineBasicBlock &block) const {
  return blocks[block.getNumber()].liveIn;
}

const HalfSet &
MachineLiveness::getWritten(const MachineBasicBlock &block) const {
  return blocks[block.getNumber()].written;
}

SmallVector<PhysReg> gcn::cover(HalfSet halves,
                                SmallVector<PhysReg> preferred) {
  SmallVector<PhysReg> registers;
  auto take = [&](PhysReg reg) {
    if (reg.isSpecial() || !halves.covers(reg.getSpan()))
      return;
    halves.erase(reg.getSpan());
    registers.push_back(PhysReg::get(reg.getSpan()));
  };
  sort(preferred, [](PhysReg a, PhysReg b) {
    return std::pair(b.getSpan().size, a.getId()) <
           std::pair(a.getSpan().size, b.getId());
  });
  for_each(preferred, take);
  for (unsigned size : {2, 1})
    for (int half = halves.find_first(); half >= 0;
         half = halves.find_next(half))
      take(PhysReg::get({static_cast<unsigned>(half), size}));
  sort(registers, [](PhysReg a, PhysReg b) {
    return a.getSpan().begin < b.getSpan().begin;
  });
  return registers;
}
