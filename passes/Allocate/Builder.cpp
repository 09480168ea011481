//===- Builder.cpp - From selected code to the working form ---------------===//

#include "Builder.h"

#include "gcn/Machine/Forms.h"
#include "gcn/Machine/Instructions.h"
#include "gcn/Machine/Placement.h"
#include "mlir/Analysis/CFGLoopInfo.h"
#include "mlir/IR/Dominance.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/MC/MCInstrDesc.h"

using namespace gcn;
using namespace gcn::alloc;
using namespace mlir;

ProgramBuilder::ProgramBuilder(FuncOp func, bool usesAGPRs, AllocationLog &log)
    : func(func), chip(func.getTarget()), usesAGPRs(usesAGPRs), log(log) {
  program.chip = &chip;
}

LogicalResult ProgramBuilder::decline(Operation *op, const Twine &reason) {
  log.obstacle = op;
  log.reason = reason.str();
  return failure();
}

//===----------------------------------------------------------------------===//
// Variables
//===----------------------------------------------------------------------===//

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

Access ProgramBuilder::define(Value value) {
  return values[value] =
             program.whole(createVariable(value.getType(), value.getLoc()));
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

static UnitMask getUnwritten(const Node &copy, Access whole) {
  UnitMask units = getUnitMask(0, whole.size);
  for (const Access &access : copy.accesses)
    if (access.isWrite)
      units &= ~access.getMask();
  return units;
}

//===----------------------------------------------------------------------===//
// Instructions
//===----------------------------------------------------------------------===//

static std::optional<int64_t> getMovedConstant(InstOp inst) {
  switch (inst.getOpcode()) {
  case opcode::AV_MOV_B32_IMM_PSEUDO:
  case opcode::AV_MOV_B64_IMM_PSEUDO:
  case opcode::S_MOV_B32:
  case opcode::S_MOV_B64:
  case opcode::S_MOV_B64_IMM_PSEUDO:
  case opcode::V_MOV_B32_e32:
  case opcode::V_MOV_B32_e64:
  case opcode::V_MOV_B64_PSEUDO:
    if (ArrayRef<Operand> operands = inst.getMachineOperands();
        operands.size() == 2 && inst->getNumResults() == 1 &&
        operands[1].isImmediate() && !getPhysReg(inst->getResult(0)))
      return operands[1].getImmediate();
    [[fallthrough]];
  default:
    return std::nullopt;
  }
}

static bool isTrapRegister(PhysReg reg) {
  return StringRef(reg.getName()).starts_with("ttmp");
}

/// Whether the 32-bit encoding would find this lane mask in VCC.
static bool isImplicitInShortForm(unsigned opcode, unsigned position) {
  OperandName name = getOperandName(opcode, position);
  if (name != OperandName::sdst && name != OperandName::src2)
    return false;
  std::optional<unsigned> shorter = getShortForm(opcode);
  return shorter && !findOperand(*shorter, name);
}

/// Workgroup ids arrive in trap registers, which a scalar instruction can read
/// in place as long as the kernel writes none of them.
PhysReg ProgramBuilder::findHardwareInput(InstOp inst,
                                          unsigned position) const {
  const Operand &operand = inst.getMachineOperands()[position];
  InstOp copy =
      InstOp::match(inst.getValue(operand).getDefiningOp(), opcode::COPY);
  if (!copy || copy->getNumOperands() || writesTrapRegisters ||
      operand.isImplicit || !hasFormat(inst.getOpcode(), Format::SALU) ||
      inst.getTiedWrite(position))
    return {};
  PhysReg source = copy.getRegister(copy.getMachineOperands()[1]);
  RegClass regClass = chip.getOperandClass(inst.getOpcode(), position);
  return regClass && regClass.contains(source) && isTrapRegister(source)
             ? source
             : PhysReg();
}

LogicalResult ProgramBuilder::buildInst(InstOp inst, unsigned opcode) {
  Node node{Node::Inst, part, inst};
  node.opcode = opcode;
  node.form = &inst.getProperties();
  SmallVector<int8_t, 16> accessAt;
  SmallVector<std::pair<Access, Access>, 0> pinnedCopies;
  SmallVector<std::pair<Value, Access>, 0> copiedInputs;
  bool readsUndefined = false, readsImplicitly = false;

  for (auto [position, operand] : llvm::enumerate(inst.getMachineOperands())) {
    accessAt.push_back(node.accesses.size());
    Value value = inst.getValue(operand);
    if (!value)
      continue;
    if (PhysReg input =
            operand.isRead() ? findHardwareInput(inst, position) : PhysReg()) {
      if (node.form == &inst.getProperties())
        node.form = &program.forms->emplace_back(*node.form);
      program.forms->back().operands[position] = Operand::fixedUse(input);
      continue;
    }
    Access access = operand.isWrite() ? define(value) : values.lookup(value);
    if (!getPhysReg(value)) {
      Constraint constraint = getConstraint(value, opcode, position);
      if (!constraint.files)
        return decline(inst, "no register suits one of its operands");
      if (operand.isWrite()) {
        if (operand.getIndex() == 0 && failed(applyPin(inst, access.variable)))
          return failure();
        if (!program.variables[access.variable].constraint.meet(constraint,
                                                                0)) {
          Access pinned = access;
          access =
              program.whole(createVariable(value.getType(), inst.getLoc()));
          program.variables[access.variable].constraint = constraint;
          pinnedCopies.emplace_back(pinned, access);
        }
      } else {
        // Some instructions need an input that they read twice in one register.
        Access original = access;
        for (auto [input, copy] : copiedInputs)
          if (input == value)
            access = copy;
        access = constrainRead(access, constraint, inst);
        if (access.variable != original.variable)
          copiedInputs.emplace_back(value, access);
        readsUndefined |= !access.getMask();
        readsImplicitly |= operand.isImplicit;
      }
      program.variables[access.variable].prefersVCC |=
          !isVector(value.getType()) && isImplicitInShortForm(opcode, position);
    }
    access.isWrite = operand.isWrite();
    access.isEarly = operand.isWrite() && (operand.isEarlyClobber ||
                                           isEarlyClobber(opcode, position));
    if (std::optional<unsigned> tied = inst.getTiedWrite(position);
        tied && inst.getValue(inst.getMachineOperands()[*tied])) {
      access.tiedTo = accessAt[*tied];
      if (node.accesses[access.tiedTo].size != access.size)
        return decline(inst, "its tied operands differ in width");
    }
    node.accesses.push_back(access);
  }
  // Such an operand names a place within the implicit one.
  if (readsImplicitly && (readsUndefined || !copiedInputs.empty()))
    return decline(inst, "it indexes registers that are not in one tuple");

  if (std::optional<int64_t> constant = getMovedConstant(inst)) {
    node.kind = Node::Constant;
    node.constant = *constant;
  } else {
    program.addClobbers(node);
  }
  append(std::move(node));
  for (auto [pinned, result] : pinnedCopies)
    append(Node::copy(pinned, result, inst, part));
  return success();
}

LogicalResult ProgramBuilder::buildCopy(InstOp inst) {
  Value result = inst->getResult(0);
  Access from = values.lookup(inst.getValue(inst.getMachineOperands()[1]));
  const Variable &source = program.variables[from.variable];
  bool vector = isVector(result.getType());
  if (!vector && !source.isScalar())
    return decline(inst, "it copies a vector register to a scalar one");

  // A copy into another bank stays, or else each of its uses would repeat it.
  RegClass regClass = getRegClass(result.getType());
  if (!getPhysReg(result) && !source.isPhysical &&
      vector != source.isScalar() && regClass.mayHold(Bank(source.getFile())) &&
      getUnits(result.getType()) <= from.size &&
      source.ownsAllLanes == (isWholeWave && vector) &&
      !inst->getDiscardableAttr(pinAttrName)) {
    values[result] = from.slice(0, getUnits(result.getType()));
    return success();
  }
  Access to = define(result);
  Node &copy = append({Node::Copy, part, inst});
  addPair(copy, to, from);
  values[result].undefined = getUnwritten(copy, to);
  return applyPin(inst, to.variable);
}

/// `reg_sequence` and `insert_subreg`.
LogicalResult ProgramBuilder::buildSequence(InstOp inst) {
  ArrayRef<Operand> operands = inst.getMachineOperands();
  Value result = inst->getResult(0);
  Access to = define(result);
  Node copy{Node::Copy, part, inst};
  bool inserts = inst.getOpcode() == opcode::INSERT_SUBREG;
  for (unsigned at = 1 + inserts; at < operands.size(); at += 2) {
    Value input = inst.getValue(operands[at]);
    if (!input || at + 1 == operands.size() ||
        operands[at + 1].getKind() != Operand::Part ||
        16 * (operands[at + 1].getPart().getOffset() +
              operands[at + 1].getPart().getSize()) >
            getBits(result.getType()))
      return decline(inst, "it does not pair each value with a subregister");
    if (!isVector(result.getType()) &&
        (isVector(input.getType()) || operands[at + 1].getPart().isHighHalf()))
      return decline(inst, "no move can make one of its parts");
    Access piece = slice(to, operands[at + 1].getPart());
    addPair(copy, piece, values.lookup(input));
    if (!inserts)
      continue;
    Access rest = values.lookup(inst.getValue(operands[1]));
    Type restType = inst.getValue(operands[1]).getType();
    if (getBits(restType) != getBits(result.getType()) ||
        (isVector(restType) && !isVector(result.getType())))
      return decline(inst, "no move can make its result from its input");
    // Scalar words have no halves to leave out.
    if (rest.size != to.size) {
      Access halves =
          program.whole(createVariable(result.getType(), inst.getLoc()));
      Node &widening = append({Node::Copy, part, inst});
      addPair(widening, halves, rest);
      halves.undefined = getUnwritten(widening, halves);
      rest = halves;
    }
    rest.undefined |= piece.getMask() << rest.offset;
    addPair(copy, to, rest);
  }
  values[result].undefined = getUnwritten(copy, to);

  // Adjacent parts of one variable are a view of it.
  if (copy.accesses.size() == 2 && copy.accesses[1].size == to.size &&
      !getPhysReg(result) && !inst->getDiscardableAttr(pinAttrName)) {
    Access from = copy.accesses[1];
    const Variable &source = program.variables[from.variable];
    if (!source.isPhysical && !isWholeWave && !source.ownsAllLanes &&
        source.isScalar() != isVector(result.getType()) &&
        from.offset % std::min(llvm::bit_ceil(unsigned(to.size)), 4u) == 0) {
      values[result] = from;
      return success();
    }
  }
  append(std::move(copy));
  return applyPin(inst, to.variable);
}

void ProgramBuilder::buildView(Operation *op) {
  Value result = op->getResult(0);
  if (auto view = dyn_cast<SubType>(result.getType())) {
    Access part = slice(values.lookup(op->getOperand(0)), view.getPart());
    values[result] = part;
    return;
  }
  Access to = define(result);
  Node copy{Node::Copy, part, op};
  int origin = program.variables[to.variable].constraint.fixed;
  for (Value input : op->getOperands()) {
    Access from = values.lookup(input);
    int at = program.variables[from.variable].constraint.fixed - origin;
    addPair(copy, at < 0 ? to : to.slice(at, std::min(from.size, to.size)),
            at < 0 ? from.slice(-at, to.size) : from);
  }
  values[result].undefined = getUnwritten(copy, to);
  append(std::move(copy));
}

/// LLVM lowers these together with its own allocation.
static bool needsLLVM(unsigned opcode) {
  StringRef name = getOpcodeName(opcode);
  return name.ends_with("WQM") || name.starts_with("SI_KILL") ||
         name.starts_with("SI_INIT_") || name.starts_with("SI_SPILL") ||
         name.ends_with("_STRICT_WWM") || name.ends_with("_PARAM_LOAD") ||
         name.ends_with("_DIRECT_LOAD") ||
         llvm::is_contained<unsigned>(
             {opcode::SI_DEMOTE_I1, opcode::SI_LIVE_MASK, opcode::SI_PS_LIVE,
              opcode::WWM_COPY, opcode::INLINEASM_BR, opcode::SUBREG_TO_REG,
              opcode::EXTRACT_SUBREG},
             opcode);
}

LogicalResult ProgramBuilder::buildOp(Operation *op) {
  isWholeWave = program.hasWholeWaveCode && wholeWave.contains(op);
  auto inst = dyn_cast<InstOp>(op);
  if (!inst) {
    if (isView(op))
      buildView(op);
    return success();
  }

  unsigned opcode = inst.getOpcode();
  const llvm::MCInstrDesc &desc = inst.getDesc();
  if (isDebugInstruction(opcode) || opcode == opcode::LIFETIME_START ||
      opcode == opcode::LIFETIME_END || lowerControlFlow(inst))
    return success();
  if (desc.isTerminator())
    part = desc.isBranch() || desc.isReturn() ? Node::Branch
                                              : std::max(part, Node::Tail);
  if (inst.writesExec())
    program.irregularExecWrite = op;

  bool hasResult = op->getNumResults() == 1 &&
                   inst.getMachineOperands()[0].getKind() == Operand::Result;
  switch (hasResult ? opcode : opcode::PHI) {
  case opcode::IMPLICIT_DEF:
    if (getPhysReg(op->getResult(0)))
      break;
    define(op->getResult(0));
    values[op->getResult(0)].undefined = ~UnitMask{0};
    return success();
  case opcode::COPY:
  case opcode::STRICT_WWM:
    // A copy to or from SCC converts.
    if (Value source = inst.getValue(inst.getMachineOperands()[1]);
        source && getPhysReg(source) != PhysReg::scc() &&
        getPhysReg(op->getResult(0)) != PhysReg::scc())
      return buildCopy(inst);
    opcode = opcode::COPY;
    break;
  case opcode::INSERT_SUBREG:
  case opcode::REG_SEQUENCE:
    return buildSequence(inst);
  default:
    break;
  }

  if (!chip.getEncoding(opcode) && needsLLVM(opcode))
    return decline(op, "only LLVM's allocator lowers this instruction");
  if (hasFormat(opcode, Format::MFMA))
    if (std::optional<unsigned> other = getAGPRForm(opcode)) {
      program.hasVGPRAccumulators = true;
      opcode = usesAGPRs ? *other : opcode;
    }
  return buildInst(inst, desc.isTerminator() ? getPlainForm(opcode) : opcode);
}

//===----------------------------------------------------------------------===//
// Blocks
//===----------------------------------------------------------------------===//

void ProgramBuilder::buildArguments(Block &source) {
  std::vector<Node> &head = parts[Node::Head];
  if (source.isEntryBlock()) {
    Node &node = head.emplace_back(Node{Node::Argument, Node::Head, func});
    for (Value argument : source.getArguments())
      node.accesses.push_back(define(argument).asWrite());
    return;
  }
  if (source.args_empty())
    return;
  head.push_back({Node::Edge, Node::Head, &source.front()});
  for (Value argument : source.getArguments()) {
    Access arrival = program.whole(arrivals.lookup(argument));
    head.front().accesses.push_back(arrival.asWrite());
    (isVector(argument.getType()) ? vectorArguments : head)
        .push_back(
            Node::copy(define(argument), arrival, &source.front(), Node::Head));
    program.variables.back().isArgument = true;
  }
}

void ProgramBuilder::buildEdges(GotoOp edges) {
  Node end{Node::Edge, Node::Branch, edges};
  for (auto [target, passed] : llvm::zip(edges.getTargets(), edges.getPassed()))
    for (auto [argument, value] : llvm::zip(target->getArguments(), passed)) {
      Type type = argument.getType();
      Access to = program.whole(createVariable(type, value.getLoc()));
      program.joins.push_back({arrivals.lookup(argument), to.variable});
      end.accesses.push_back(to);
      // A saved mask comes from the tail, and scalar moves ignore EXEC.
      Node::Part where = isVector(type) ? Node::Handover : Node::Tail;
      Node copy{Node::Copy, where, edges};
      addPair(copy, to, values.lookup(value));
      forEachRun(getUnwritten(copy, to), [&](unsigned at, unsigned size) {
        append({Node::Undefine, where, edges})
            .accesses.push_back(to.slice(at, size).asWrite());
      });
      append(std::move(copy));
    }
  if (!end.accesses.empty())
    append(std::move(end));
}

LogicalResult ProgramBuilder::buildBlock(BasicBlock &block) {
  isWholeWave = false;
  part = Node::Body;
  buildArguments(*block.source);
  firstBodyVariable = program.variables.size();
  for (Operation &op : *block.source) {
    if (failed(buildOp(&op)))
      return failure();
    // Interleaving would switch lanes on and off all the time.
    block.keepsOrder |= isWholeWave || op.getDiscardableAttr(keepOrderAttrName);
  }
  if (auto edges = dyn_cast<GotoOp>(block.source->back()))
    buildEdges(edges);

  llvm::move(vectorArguments, std::back_inserter(parts[Node::Head]));
  vectorArguments.clear();
  size_t size = 0;
  for (std::vector<Node> &nodes : parts)
    size += nodes.size();
  block.nodes.reserve(size);
  for (std::vector<Node> &nodes : parts) {
    llvm::move(nodes, std::back_inserter(block.nodes));
    nodes.clear();
  }
  return success();
}

void ProgramBuilder::createBlocks() {
  Region &body = func.getBody();
  for (Block *source :
       llvm::ReversePostOrderTraversal<Block *>(&body.front())) {
    blockNumbers[source] = program.blocks.size();
    program.blocks.push_back({source});
    if (!source->isEntryBlock())
      for (Value argument : source->getArguments())
        arrivals[argument] =
            createVariable(argument.getType(), argument.getLoc());
  }
  bool hasCycle = false;
  for (auto [index, block] : llvm::enumerate(program.blocks))
    for (Block *successor : block.source->getSuccessors()) {
      block.successors.push_back(blockNumbers[successor]);
      program.blocks[block.successors.back()].predecessors.push_back(index);
      hasCycle |= block.successors.back() <= index;
    }
  if (!hasCycle)
    return;
  DominanceInfo dominance;
  CFGLoopInfo loops(dominance.getDomTree(&body));
  for (BasicBlock &block : program.blocks)
    if (CFGLoop *loop = loops.getLoopFor(block.source)) {
      block.loop = blockNumbers[loop->getHeader()];
      block.depth = loop->getLoopDepth();
    }
}

LogicalResult ProgramBuilder::survey() {
  if (getMainStage(func.getStage()) != Stage::Selected)
    return decline(func, "it is not at stage selected");
  if (!func.getKernel())
    return decline(func, "it is a called function, not a kernel");
  size_t numValues = 0;
  auto note = [&](Type type) {
    ++numValues;
    if (getBits(type) == 16 && isVector(type))
      program.vectorUnitsPerWord = 2;
  };
  for (Block &block : func.getBody()) {
    llvm::for_each(block.getArgumentTypes(), note);
    for (Operation &op : block) {
      llvm::for_each(op.getResultTypes(), note);
      auto inst = dyn_cast<InstOp>(op);
      if (!inst)
        continue;
      for (const Operand &operand : inst.getMachineOperands())
        writesTrapRegisters |= operand.getKind() == Operand::FixedResult &&
                               !operand.getFixed().isNull() &&
                               isTrapRegister(operand.getFixed());
      if (inst.getDesc().isCall())
        return decline(inst, "it calls a function");
      if (inst.isBundled())
        return decline(inst, "it is part of a bundle");
      if (inst.getOpcode() == opcode::STRICT_WWM ||
          inst.getOpcode() == opcode::V_SET_INACTIVE_B32)
        wholeWaveRoots.push_back(inst);
      if (auto pin = op.getAttrOfType<StringAttr>(pinAttrName))
        usesAGPRs |= pin.getValue().starts_with("a");
    }
  }
  values.reserve(numValues);
  program.variables.reserve(numValues);
  return markWholeWaveCode();
}

FailureOr<Program> ProgramBuilder::run() {
  if (failed(survey()))
    return failure();
  createBlocks();
  for (BasicBlock &block : program.blocks)
    if (failed(buildBlock(block)))
      return failure();
  eliminateDeadCode(program);
  splitAtElse(program);
  return std::move(program);
}
