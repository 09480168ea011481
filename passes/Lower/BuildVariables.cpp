//===- BuildVariables.cpp - Variables, their constraints and copies -------===//

#include "Builder.h"

#include "gcn/Machine/Forms.h"
#include "gcn/Machine/Instructions.h"
#include "gcn/Machine/Placement.h"

using namespace gcn;
using namespace gcn::alloc;
using namespace mlir;

unsigned ProgramBuilder::getUnits(Type type) const {
  unsigned perWord = isVector(type) ? program.vectorUnitsPerWord : 1;
  return llvm::divideCeil(getBits(type) * perWord, 32);
}

static void fix(Constraint &constraint, PhysReg reg, const Program &program) {
  Span span = reg.getSpan();
  auto file = File(span.getBank());
  constraint.files = 1 << file;
  constraint.fixed = (span.begin - Span::ofWords(span.getBank(), 0, 0).begin) *
                     program.getUnitsPerWord(file) / 2;
}

/// Only instructions constrain a variable: a copy can reach any register.
unsigned ProgramBuilder::createVariable(Type type, Location loc) {
  Variable variable;
  variable.size = getUnits(type);
  variable.location = loc;
  variable.ownsAllLanes = isWholeWave && isVector(type);
  variable.constraint.files =
      isVector(type) ? 1 << VGPR | 1 << AGPR : 1 << SGPR;
  if (PhysReg reg = getPhysReg(type)) {
    fix(variable.constraint, reg, program);
    variable.isPhysical = true;
  }
  return program.addVariable(variable);
}

unsigned ProgramBuilder::createVariableLike(Value value, Location loc) {
  unsigned variable = createVariable(value.getType(), loc);
  if (accumulators.contains(value))
    program.variables[variable].constraint.files = 1 << AGPR;
  return variable;
}

Access ProgramBuilder::define(Value value) {
  return values[value] =
             program.whole(createVariableLike(value, value.getLoc()));
}

Access ProgramBuilder::slice(Access whole, SubReg part) const {
  unsigned perWord =
      program.getUnitsPerWord(program.variables[whole.variable].getFile());
  return whole.slice(part.getOffset() * perWord / 2,
                     llvm::divideCeil(part.getSize() * perWord, 2));
}

LogicalResult ProgramBuilder::applyPin(Operation *op, unsigned index) {
  Attribute attr = op->getDiscardableAttr(pinAttrName);
  if (!attr)
    return success();
  auto name = dyn_cast<StringAttr>(attr);
  PhysReg reg = name ? PhysReg::parse(name) : PhysReg();
  Type type = op->getResult(0).getType();
  if (!reg || !reg.isGeneral())
    return op->emitError() << "a pin names registers, such as \"v[8:11]\", not "
                           << attr;
  if (reg.getBits() != getBits(type) || reg.isVector() != isVector(type) ||
      getPhysReg(type))
    return op->emitError() << "cannot pin " << type << " to " << reg.getName();
  fix(program.variables[index].constraint, reg, program);
  return success();
}

/// Whether the instruction has a single vector operand that is data. Where it
/// has two, both must be in one bank.
static bool choosesBankFreely(unsigned opcode) {
  return isMatrix(opcode) ||
         llvm::count_if(std::array{OperandName::vdst, OperandName::vdata,
                                   OperandName::vdata_in, OperandName::data0,
                                   OperandName::data1},
                        [&](OperandName name) {
                          return findOperand(opcode, name).has_value();
                        }) <= 1;
}

Constraint ProgramBuilder::getConstraint(Value value, unsigned opcode,
                                         unsigned position) const {
  Type type = value.getType();
  bool vector = isVector(type);
  unsigned perWord = vector ? program.vectorUnitsPerWord : 1;
  unsigned words = getBits(type) / 32;
  RegClass declared = getRegClass(type);
  RegClass listed = chip.getOperandClass(opcode, position);
  // The class of an accumulator changes with the form of its instruction.
  bool followsTable = vector && listed && isMatrix(opcode);

  Constraint constraint;
  constraint.files = vector ? 1 << VGPR | 1 << AGPR : 1 << SGPR;
  for (RegClass regClass : {listed, followsTable ? RegClass() : declared})
    for (Bank bank : {Bank::SGPR, Bank::VGPR, Bank::AGPR})
      if (regClass && !regClass.mayHold(bank))
        constraint.files &= ~(1 << File(bank));
  if (constraint.files & 1 << VGPR && constraint.files & 1 << AGPR &&
      !choosesBankFreely(opcode))
    constraint.files = 1 << VGPR;
  if (!constraint.files)
    return constraint;

  auto bank = Bank(llvm::countr_zero(constraint.files));
  if (words > 1 && !vector)
    constraint.alignment = words > 2 ? 4 : 2;
  else if (words > 1 &&
           !chip.isAligned(PhysReg::get(Span::ofWords(bank, 1, 2))))
    constraint.alignment = 2 * perWord;
  else if (words)
    constraint.alignment = perWord;
  constraint.allowsVCC = words == 1 || words == 2;
  for (RegClass regClass :
       {listed, followsTable || isa<SubType>(type) ? RegClass() : declared}) {
    if (!regClass)
      continue;
    Placement placement = getPlacement(regClass, bank);
    constraint.alignment = std::max<unsigned>(
        constraint.alignment, placement.alignment * perWord / 2);
    constraint.last =
        std::min<int>(constraint.last, placement.last * perWord / 2);
    constraint.allowsVCC &= regClass.contains(PhysReg::vcc(32 * words));
  }
  return constraint;
}

Node &ProgramBuilder::append(Node node) {
  node.isWholeWave = isWholeWave;
  return parts[node.part].emplace_back(std::move(node));
}

Access ProgramBuilder::constrainRead(Access access,
                                     const Constraint &constraint,
                                     Operation *user) {
  if (program.variables[access.variable].constraint.meet(constraint,
                                                         access.offset))
    return access;
  Access copy = program.whole(program.addTemporary(access));
  Variable &temporary = program.variables[copy.variable];
  temporary.constraint = constraint;
  temporary.ownsAllLanes = isWholeWave && !temporary.isScalar();
  copy.undefined = access.undefined >> access.offset;
  addPair(append({Node::Copy, part, user}), copy, access);
  return copy;
}

/// Extends the last pair if it can. Undefined units are not copied.
void ProgramBuilder::addPair(Node &copy, Access to, Access from) {
  // A scalar unit is a word, which may be two vector units.
  bool widens = program.variables[from.variable].isScalar() &&
                !program.variables[to.variable].isScalar() &&
                program.vectorUnitsPerWord > 1;
  forEachRun(from.getMask() >> from.offset, [&](unsigned at, unsigned size) {
    unsigned toAt = at << widens;
    if (toAt >= to.size)
      return;
    unsigned toSize = std::min(size << widens, to.size - toAt);
    Access write = to.slice(toAt, toSize).asWrite();
    Access read = from.slice(at, (toSize + widens) >> widens).asRead();
    auto follows = [&](Access next, unsigned back) {
      Access last = copy.accesses.end()[-int(back)];
      return last.variable == next.variable &&
             last.offset + last.size == next.offset;
    };
    if (copy.accesses.empty() || widens || !follows(write, 2) ||
        !follows(read, 1))
      return copy.accesses.append({write, read});
    copy.accesses.end()[-2].size += write.size;
    copy.accesses.back().size += read.size;
  });
}

UnitMask ProgramBuilder::getUnwritten(const Node &copy, Access whole) {
  UnitMask units = getUnitMask(0, whole.size);
  for (const Access &access : copy.accesses)
    if (access.isWrite)
      units &= ~access.getMask();
  return units;
}
