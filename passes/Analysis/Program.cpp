//===- Program.cpp - The allocator's working form -------------------------===//

#include "gcn/Passes/Analysis/Program.h"
#include "gcn/Dialect/MemoryModel.h"

#include "gcn/Machine/Chip.h"
#include "gcn/Machine/Instructions.h"
#include "llvm/MC/MCInstrDesc.h"

using namespace gcn;
using namespace gcn::alloc;

bool Constraint::allows(int origin) const {
  if (files == 1 << SGPR && origin >= vccNumber)
    return origin == vccNumber && allowsVCC;
  return origin >= 0 && origin <= last && origin % alignment == phase;
}

bool Constraint::meet(const Constraint &part, unsigned offset) {
  Constraint both = *this;
  both.files &= part.files;
  both.allowsVCC &= part.allowsVCC && (offset == 0 || part.alignment == 1);
  if (part.last != INT_MAX)
    both.last = std::min(last, part.last - int(offset));
  // Alignments are powers of two, so the larger one decides.
  unsigned wanted = (part.phase - offset) & (part.alignment - 1);
  if ((wanted ^ phase) & (std::min(alignment, part.alignment) - 1))
    return false;
  if (part.alignment > alignment) {
    both.alignment = part.alignment;
    both.phase = wanted;
  }
  if (part.fixed != anywhere) {
    both.fixed = part.fixed - int(offset);
    if (both.fixed < 0 || (fixed != anywhere && fixed != both.fixed))
      return false;
  }
  if (!both.files ||
      !both.allows(both.fixed == anywhere ? both.phase : both.fixed))
    return false;
  *this = both;
  return true;
}

unsigned Program::addVariable(Variable variable) {
  // Only a lone half may start in the middle of a word.
  if (variable.size > 1 && variable.constraint.alignment == 1)
    variable.constraint.alignment = getUnitsPerWord(variable.getFile());
  variable.firstUnit = std::exchange(numUnits, numUnits + variable.size);
  variable.whole = variables.size();
  variables.push_back(variable);
  return variables.size() - 1;
}

unsigned Program::addTemporary(Access access) {
  const Variable &like = variables[access.variable];
  Variable temporary;
  temporary.constraint.files =
      like.isScalar() ? 1 << SGPR : 1 << VGPR | 1 << AGPR;
  temporary.size = access.size;
  temporary.location = like.location;
  return addVariable(temporary);
}

Node Program::makeInst(unsigned opcode, llvm::ArrayRef<Operand> operands,
                       llvm::ArrayRef<Access> accesses, mlir::Operation *origin,
                       Node::Part part) {
  Node node{Node::Inst, part, origin};
  node.opcode = opcode;
  node.form = &forms->emplace_back();
  forms->back().operands.assign(operands);
  node.accesses.assign(accesses);
  addClobbers(node);
  return node;
}

void Program::addClobbers(Node &node) {
  for (unsigned entry : getDesc(node.opcode).implicit_defs()) {
    PhysReg reg = chip->getImplicitRegister(entry);
    Span span = reg.getSpan();
    int place = span.getFirstWord();
    if (reg.isSpecial() || llvm::any_of(node.accesses, [&](Access access) {
          const Variable &variable = variables[access.variable];
          return access.isWrite && variable.isSpecial() &&
                 variable.constraint.fixed == place &&
                 2u * access.size >= span.size;
        }))
      continue;
    auto [known, isNew] = clobbered.try_emplace(reg.getId());
    if (isNew) {
      Variable variable;
      variable.constraint.files = 1 << SGPR;
      variable.constraint.fixed = place;
      variable.size = span.size / 2;
      variable.isPhysical = true;
      known->second = addVariable(variable);
    }
    node.accesses.push_back(whole(known->second).asWrite());
  }
}

unsigned Program::getUnitsInUse(File file) const {
  unsigned end = 0;
  for (const Variable &variable : variables)
    if (variable.getFile() == file && variable.place != Constraint::anywhere)
      end = std::max<unsigned>(end, variable.place + variable.size);
  return end;
}

bool alloc::isCall(const Node &node) {
  return node.kind == Node::Inst && node.opcode == opcode::SI_CALL;
}

bool alloc::writesSpecialRegister(const Node &node) {
  return node.kind == Node::Inst &&
         (llvm::any_of(getDesc(node.opcode).implicit_defs(),
                       [](unsigned reg) { return PhysReg(reg).isSpecial(); }) ||
          llvm::any_of(node.form->operands, [](const Operand &operand) {
            return operand.getKind() == Operand::FixedResult &&
                   !operand.getFixed().isNull();
          }));
}

bool alloc::hasSideEffects(const Node &node) {
  if (node.kind != Node::Inst)
    return false;
  MemoryEffect effect = getMemoryEffect(node.opcode, node.form->memory);
  return effect.writes || effect.isFence ||
         getDesc(node.opcode).isTerminator() || writesSpecialRegister(node) ||
         llvm::none_of(node.accesses, std::mem_fn(&Access::isWrite));
}

bool alloc::isBoundary(const Node &node) {
  // Whole-wave code among other code would switch lanes on and off often.
  return node.part != Node::Body || isCall(node) || node.isWholeWave ||
         writesSpecialRegister(node) ||
         (node.kind == Node::Inst &&
          (node.opcode == opcode::S_SETPRIO ||
           (node.opcode == opcode::SCHED_BARRIER &&
            !node.form->operands[0].getImmediate())));
}
