//===- BuildNodes.cpp - The nodes for each op -----------------------------===//

#include "Builder.h"

#include "gcn/Machine/Forms.h"
#include "gcn/Machine/Instructions.h"
#include "llvm/MC/MCInstrDesc.h"

using namespace gcn;
using namespace gcn::alloc;
using namespace mlir;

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

bool ProgramBuilder::isTrapRegister(PhysReg reg) {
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

/// A DPP instruction must wait for a write of its tied input, so the scheduler
/// has to see the copy that saves a value with other uses.
static bool needsVisibleTieCopy(InstOp inst, unsigned position) {
  if (!inst.getTiedWrite(position) || !hasFormat(inst.getOpcode(), Format::DPP))
    return false;
  Value input = inst.getValue(inst.getMachineOperands()[position]);
  return llvm::any_of(input.getUsers(),
                      [&](Operation *user) { return user != inst; });
}

Access ProgramBuilder::copyForTie(Access input, Operation *user) {
  if (input.undefined || isWholeWave)
    return input;
  Access own = program.whole(program.addTemporary(input));
  append(Node::copy(own, input, user, part)).feedsTie = true;
  return own;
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
        bool isCopiedForTie = needsVisibleTieCopy(inst, position);
        for (auto [input, copy] : copiedInputs)
          if (input == value)
            access = copy;
        if (isCopiedForTie)
          access = copyForTie(access, inst);
        access = constrainRead(access, constraint, inst);
        if (access.variable != original.variable && !isCopiedForTie)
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
      vector != source.isScalar() &&
      (regClass.mayHold(Bank(source.getFile())) ||
       accumulators.contains(result)) &&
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
