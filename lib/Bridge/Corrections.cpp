//===- Corrections.cpp - Where LLVM 22's own passes go wrong --------------===//

#include "Corrections.h"
#include "gcn/Machine/Instructions.h"

#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineInstrBuilder.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"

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
