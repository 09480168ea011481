//===- DebugValues.cpp - From assignments to LLVM's DBG_VALUEs ------------===//

#include "DebugValues.h"

#include "llvm/CodeGen/MachineInstrBuilder.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/DebugInfoMetadata.h"

using namespace llvm;
using namespace gcn;

void DebugValueWriter::note(InstOp inst, MachineInstr &instr) {
  count += 2;
  for (ValueMark mark : getMarks(inst))
    if (unsigned(mark.position) < instr.getNumExplicitOperands() &&
        instr.getOperand(mark.position).isReg() && !instr.isTerminator())
      anchors[mark.value].push_back(
          {&instr, mark, count + instr.getOperand(mark.position).isDef()});
}

/// No register if the operand has no such word.
static MachineOperand getWord(const MachineOperand &operand, unsigned word) {
  const MachineRegisterInfo &registers =
      operand.getParent()->getMF()->getRegInfo();
  const TargetRegisterInfo &info = *registers.getTargetRegisterInfo();
  Register reg = operand.getReg();
  if (operand.getSubReg())
    word += SubReg(operand.getSubReg()).getOffset() / 2;
  unsigned bits = reg.isPhysical() ? PhysReg(reg).getBits()
                                   : info.getRegSizeInBits(reg, registers);
  unsigned part = bits > 32 ? SubReg::get(2 * word, 2).getId() : 0;
  if (32 * word >= bits)
    reg = part = 0;
  else if (reg.isPhysical() && part)
    reg = info.getSubReg(reg, std::exchange(part, 0));
  MachineOperand place = MachineOperand::CreateReg(reg, /*isDef=*/false);
  place.setSubReg(part);
  return place;
}

void DebugValueWriter::insert(const VariableAssignment &assignment,
                              MachineBasicBlock &block, const Anchor *place,
                              bool isValue) {
  auto *variable =
      dyn_cast_or_null<DILocalVariable>(links.getNode(assignment.variable));
  auto *expression =
      dyn_cast_or_null<DIExpression>(links.getNode(assignment.expression));
  auto *line = dyn_cast_or_null<DILocation>(links.getNode(assignment.line));
  if (!variable || !expression || !variable->isValidLocationForIntrinsic(line))
    return;
  MachineOperand value = MachineOperand::CreateReg(0, /*isDef=*/false);
  if (isValue)
    value = getWord(place->instr->getOperand(place->mark.position),
                    place->mark.word);
  else if (assignment.value == VariableAssignment::constantValue)
    value = MachineOperand::CreateImm(assignment.constant);
  MachineBasicBlock::iterator at =
      place ? std::next(MachineBasicBlock::iterator(place->instr),
                        place->order % 2)
            : block.getFirstNonPHI();
  BuildMI(block, skipDebugInstructionsForward(at, block.end()), line,
          block.getParent()->getSubtarget().getInstrInfo()->get(
              TargetOpcode::DBG_VALUE),
          /*IsIndirect=*/false, value, variable, expression);
}

void DebugValueWriter::write(
    FuncOp func, const DenseMap<mlir::Block *, MachineBasicBlock *> &blocks) {
  DenseMap<int64_t, unsigned> numAssignments;
  for (mlir::Block &source : func.getBody())
    for (const VariableAssignment &assignment : getAssignments(source))
      ++numAssignments[assignment.target];
  for (mlir::Block &source : func.getBody()) {
    MachineBasicBlock &block = *blocks.lookup(&source);
    DenseMap<int64_t, const Anchor *> latest;
    for (const VariableAssignment &assignment : getAssignments(source)) {
      // A value that the scheduler has moved above the one before would be
      // shown too soon, and then be replaced.
      const Anchor *&previous = latest[assignment.target];
      auto found = anchors.find(assignment.value);
      ArrayRef<Anchor> places;
      if (found != anchors.end())
        places = found->second;
      const Anchor *here = find_if(places, [&](const Anchor &place) {
        return place.instr->getParent() == &block &&
               (!previous || previous->order <= place.order);
      });
      if (here != places.end())
        insert(assignment, block, previous = here, /*isValue=*/true);
      else if (!places.empty() && numAssignments[assignment.target] == 1)
        insert(assignment, *places[0].instr->getParent(), &places[0],
               /*isValue=*/true);
      else
        insert(assignment, block, previous, /*isValue=*/false);
    }
  }
}
