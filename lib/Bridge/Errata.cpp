//===- Errata.cpp - Applying the table of errata --------------------------===//
//
// Single instructions are repaired first, since that changes distances. Then
// each instruction that can begin a hazard is followed along every path, as far
// as the hazard reaches. Padding only lengthens paths, so one sweep is enough.
//
//===----------------------------------------------------------------------===//

#include "Errata.h"
#include "gcn/Machine/Instructions.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineInstrBuilder.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetSchedule.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/Function.h"

using namespace llvm;
using namespace gcn;

/// A wave has at most this many memory instructions in flight.
static constexpr unsigned longestClause = 64;
/// All chips take this many wait states in one `s_nop`.
static constexpr unsigned longestNop = 8;

static bool isIssued(const MachineInstr &instr) {
  return !instr.isBundle() && !instr.isMetaInstruction();
}

static Issue describe(const MachineInstr &instr) {
  Issue issue(instr.getOpcode());
  if (!issue.kinds)
    return issue;
  unsigned named = instr.getDesc().getNumOperands();
  for (auto [index, operand] : enumerate(instr.operands())) {
    OperandName name = index < named ? getOperandName(issue.opcode, index)
                                     : OperandName::unnamed;
    if (operand.isImm())
      issue.addImmediate(name, operand.getImm());
    if (!operand.isReg() || !operand.getReg())
      continue;
    // An implicit general register only tells LLVM what is live.
    PhysReg reg(operand.getReg());
    if (!operand.isImplicit() || !reg.isGeneral() || instr.isInlineAsm())
      issue.addRegister(name, reg, operand.isDef());
  }
  return issue;
}

static void repairInstructions(MachineFunction &function, const Chip &chip,
                               ArrayRef<const Erratum *> errata) {
  unsigned affected = 0;
  for (const Erratum *erratum : errata)
    affected |= erratum->first.kinds;
  bool isEntry =
      function.getFunction().getCallingConv() == CallingConv::AMDGPU_KERNEL;
  SmallVector<std::pair<MachineInstr *, unsigned>> suspects;
  for (MachineBasicBlock &block : function)
    for (MachineInstr &instr : make_filter_range(block.instrs(), isIssued)) {
      if (std::exchange(isEntry, false))
        suspects.emplace_back(&instr, kind::Entry);
      if (unsigned kinds = getKinds(instr.getOpcode()) & affected)
        suspects.emplace_back(&instr, kinds);
    }
  for (auto [instr, kinds] : suspects) {
    Issue issue = describe(*instr);
    for (const Erratum *erratum : errata)
      if (kinds & erratum->first.kinds &&
          (!erratum->holds || erratum->holds(issue, issue)) &&
          !repair(*instr, *erratum, chip))
        break;
  }
}

namespace {
/// Keeps the two instructions of each hazard apart.
class Spacer {
public:
  Spacer(MachineFunction &function, const Chip &chip);
  void separate(ArrayRef<const Erratum *> errata);
  void insertPadding();

private:
  struct Step {
    MachineInstr *instr;
    Issue issue;
    /// What is to go before the instruction.
    unsigned waitStates = 0, vectorNops = 0;

    unsigned &getPadding(Remedy remedy) {
      return remedy == Remedy::VectorInstructions ? vectorNops : waitStates;
    }
  };

  void follow(unsigned start, const Erratum &erratum, unsigned distance);
  template <typename Visit>
  void forEachSuccessor(unsigned position, Visit visit) const;

  const Chip &chip;
  /// In memory order.
  std::vector<Step> steps;
  /// By block number: the first step in the block or after it.
  std::vector<unsigned> starts;
};
} // namespace

Spacer::Spacer(MachineFunction &function, const Chip &chip)
    : chip(chip), starts(function.getNumBlockIDs()) {
  TargetSchedModel model;
  model.init(&function.getSubtarget());
  steps.reserve(function.getInstructionCount());
  for (MachineBasicBlock &block : function) {
    starts[block.getNumber()] = steps.size();
    for (MachineInstr &instr : make_filter_range(block.instrs(), isIssued)) {
      steps.push_back({&instr, describe(instr)});
      if (steps.back().issue.kinds & (kind::MFMA | kind::WMMA))
        steps.back().issue.passes = model.computeInstrLatency(&instr);
    }
  }
}

template <typename Visit>
void Spacer::forEachSuccessor(unsigned position, Visit visit) const {
  const MachineInstr &instr = *steps[position].instr;
  const MCInstrDesc &desc = instr.getDesc();
  if (!desc.isBarrier() && !desc.isReturn())
    visit(position + 1);
  if (desc.isIndirectBranch())
    for (const MachineBasicBlock *target : instr.getParent()->successors())
      visit(starts[target->getNumber()]);
  else if (desc.isBranch())
    for (const MachineOperand &operand : instr.operands())
      if (operand.isMBB())
        visit(starts[operand.getMBB()->getNumber()]);
}

/// What an instruction adds to the distance. Inline assembly may be empty.
static unsigned getLength(const MachineInstr &instr, unsigned kinds,
                          const Erratum &erratum) {
  if (instr.isInlineAsm())
    return 0;
  if (erratum.remedy == Remedy::VectorInstructions)
    return bool(kinds & (kind::VALU | kind::WMMA));
  if (erratum.remedy == Remedy::ClauseBreak)
    return !(kinds & erratum.first.kinds);
  if (instr.getOpcode() == opcode::S_NOP)
    return (instr.getOperand(0).getImm() & 15) + 1;
  return 1;
}

static bool clash(const Erratum &erratum, const Issue &first,
                  const Issue &second) {
  return second.kinds & erratum.second.kinds &&
         (!erratum.first.roles ||
          first.shares(erratum.first.roles, second, erratum.second.roles)) &&
         (!erratum.holds || erratum.holds(first, second));
}

static bool leavesFunction(const MachineInstr &instr) {
  return instr.getDesc().isCall() ||
         (instr.getDesc().isReturn() && instr.getOpcode() != opcode::S_ENDPGM);
}

void Spacer::follow(unsigned start, const Erratum &erratum, unsigned distance) {
  // Positions, each with what lies between the start and it.
  SmallVector<std::pair<unsigned, unsigned>> pending;
  SmallDenseMap<unsigned, unsigned> shortest;
  forEachSuccessor(start,
                   [&](unsigned next) { pending.emplace_back(next, 0); });
  for (unsigned visits = 0; !pending.empty(); ++visits) {
    unsigned position, between;
    std::tie(position, between) = pending.pop_back_val();
    if (position == steps.size() ||
        (erratum.remedy == Remedy::ClauseBreak && visits == longestClause))
      continue;
    Step &step = steps[position];
    unsigned &padding = step.getPadding(erratum.remedy);
    between += padding;
    if (between >= distance)
      continue;
    if (clash(erratum, steps[start].issue, step.issue)) {
      padding += distance - between;
      continue;
    }
    between += getLength(*step.instr, step.issue.kinds, erratum);
    if (between >= distance)
      continue;
    // The other function may begin with the second instruction.
    if (leavesFunction(*step.instr)) {
      padding += distance - between;
      continue;
    }
    if (step.instr->getDesc().isBranch()) {
      auto [known, isNew] = shortest.try_emplace(position, between);
      if (!isNew && known->second <= between)
        continue;
      known->second = between;
    }
    forEachSuccessor(
        position, [&](unsigned next) { pending.emplace_back(next, between); });
  }
}

void Spacer::separate(ArrayRef<const Erratum *> errata) {
  for (auto [position, step] : enumerate(steps)) {
    // What inline assembly begins, its author ends.
    if (step.instr->isInlineAsm())
      continue;
    unsigned roles = 0;
    for (const Issue::Operand &operand : step.issue.operands)
      roles |= operand.role;
    for (const Erratum *erratum : errata)
      if (step.issue.kinds & erratum->first.kinds &&
          (!erratum->first.roles || roles & erratum->first.roles))
        follow(position, *erratum, erratum->getDistance(chip, step.issue));
  }
}

void Spacer::insertPadding() {
  for (Step &step : steps) {
    auto insert = [&](unsigned opcode) {
      return BuildMI(*step.instr->getParent(), *step.instr,
                     step.instr->getDebugLoc(), getDesc(opcode));
    };
    for (; step.vectorNops; --step.vectorNops)
      insert(opcode::V_NOP_e32);
    if (MachineInstr *nop = step.instr->getPrevNode();
        nop && nop->getOpcode() == opcode::S_NOP) {
      MachineOperand &more = nop->getOperand(0);
      for (; step.waitStates && more.getImm() + 1 < longestNop;
           --step.waitStates)
        more.setImm(more.getImm() + 1);
    }
    while (unsigned count = std::min(step.waitStates, longestNop)) {
      insert(opcode::S_NOP).addImm(count - 1);
      step.waitStates -= count;
    }
  }
}

/// Unless the code says otherwise, it must run with XNACK too.
static bool mayBeReplayed(const MachineFunction &function) {
  return !is_contained(split(function.getSubtarget().getFeatureString(), ','),
                       "-xnack");
}

void gcn::applyErrata(MachineFunction &function, const Chip &chip) {
  SmallVector<const Erratum *, 32> ofOne, ofTwo;
  for (const Erratum &erratum : getErrata())
    if (erratum.affects(chip) &&
        (erratum.remedy != Remedy::ClauseBreak || mayBeReplayed(function)))
      (erratum.isForPair() ? ofTwo : ofOne).push_back(&erratum);
  if (!ofOne.empty())
    repairInstructions(function, chip, ofOne);
  if (ofTwo.empty())
    return;
  Spacer spacer(function, chip);
  spacer.separate(ofTwo);
  spacer.insertPadding();
}
