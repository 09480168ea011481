//===- ControlFlow.cpp - Writes of EXEC in the working form ---------------===//
//
// The selectors mark divergent control flow with pseudo-instructions. They
// become mask arithmetic at the head and the tail of their blocks.
//
//===----------------------------------------------------------------------===//

#include "Builder.h"

#include "gcn/Machine/Forms.h"
#include "gcn/Machine/Instructions.h"
#include "llvm/MC/MCInstrDesc.h"

using namespace gcn;
using namespace gcn::alloc;
using namespace mlir;

/// In place of a mask, EXEC.
static constexpr std::nullopt_t exec = std::nullopt;

static Constraint getMaskConstraint(const Chip &chip) {
  return {1 << SGPR, uint8_t(chip.getLanes() / 32)};
}

Access ProgramBuilder::createMask(Operation *op) {
  Variable mask{getMaskConstraint(chip), uint8_t(chip.getLanes() / 32)};
  mask.location = op->getLoc();
  return program.whole(program.addVariable(mask));
}

Access ProgramBuilder::readMask(InstOp inst, unsigned position) {
  const Operand &operand = inst.getMachineOperands()[position];
  if (Value value = inst.getValue(operand))
    return getPhysReg(value) ? values.lookup(value)
                             : constrainRead(values.lookup(value),
                                             getMaskConstraint(chip), inst);
  Access mask = createMask(inst);
  append(program.makeInst(MaskOpcodes::get(chip).move,
                          {Operand::result(0), operand}, mask.asWrite(), inst,
                          part));
  return mask;
}

Node &ProgramBuilder::appendMaskOp(unsigned opcode,
                                   std::optional<Access> result,
                                   ArrayRef<std::optional<Access>> inputs,
                                   Operation *origin, Node::Part where) {
  PhysReg execReg = PhysReg::exec(chip.getLanes());
  SmallVector<Operand, 3> operands = {result ? Operand::result(0)
                                             : Operand::fixedResult(execReg)};
  SmallVector<Access, 3> accesses;
  if (result)
    accesses.push_back(result->asWrite());
  for (const std::optional<Access> &input : inputs) {
    operands.push_back(input ? Operand::use(0) : Operand::fixedUse(execReg));
    if (input)
      accesses.push_back(*input);
  }
  return append(program.makeInst(opcode, operands, accesses, origin, where));
}

void ProgramBuilder::appendBranch(unsigned opcode, InstOp inst) {
  const Operand *target =
      llvm::find_if(inst.getMachineOperands(), [](const Operand &operand) {
        return operand.getKind() == Operand::Successor;
      });
  append(program.makeInst(opcode, *target, {}, inst, part = Node::Branch));
}

/// Lanes come back before all else in the block, unless it computes the mask.
Node::Part ProgramBuilder::getRestorePart(InstOp inst, Access mask) {
  if (mask.variable < firstBodyVariable)
    return Node::Head;
  program.irregularExecWrite = inst;
  return Node::Body;
}

static Value skipCopies(Value value) {
  while (InstOp copy = InstOp::match(value.getDefiningOp(), opcode::COPY)) {
    if (copy->getNumOperands() != 1)
      break;
    value = copy->getOperand(0);
  }
  return value;
}

/// An `if` with no `else` can save all of EXEC, and not just the lanes that it
/// turns off.
static bool isSimpleIf(Operation *op) {
  return InstOp::match(op, opcode::SI_IF) &&
         llvm::all_of(op->getUsers(), [](Operation *user) {
           return InstOp::match(user, opcode::SI_END_CF);
         });
}

/// A comparison leaves the bits of inactive lanes clear.
static bool isMaskedByExec(Value mask, InstOp user) {
  auto compare = mask ? skipCopies(mask).getDefiningOp<InstOp>() : nullptr;
  return compare && compare->getBlock() == user->getBlock() &&
         compare.getDesc().isCompare() &&
         hasFormat(compare.getOpcode(), Format::VALU);
}

/// exec & (cndmask(0, 1, m) != 1)  =>  exec & ~m
bool ProgramBuilder::foldInvertedCondition(InstOp inst) {
  auto matches = [&](Value value, unsigned opcode,
                     ArrayRef<int64_t> constants) -> Value {
    InstOp source = InstOp::match(skipCopies(value).getDefiningOp(), opcode);
    if (!source || source->getBlock() != inst->getBlock() ||
        source->getNumOperands() != 1)
      return nullptr;
    SmallVector<int64_t> found;
    for (const Operand &operand : source.getMachineOperands())
      if (operand.isImmediate())
        found.push_back(operand.getImmediate());
    return found == constants ? source->getOperand(0) : nullptr;
  };
  if (program.irregularExecWrite || inst->getNumOperands() != 1 ||
      inst->getNumResults() != 1 ||
      inst.getRegister(inst.getMachineOperands()[0]) !=
          PhysReg::vcc(chip.getLanes()) ||
      !inst.getRegister(inst.getMachineOperands()[1]).isExec())
    return false;
  Value word = matches(inst->getOperand(0), opcode::V_CMP_NE_U32_e64, {1});
  Value mask =
      word ? matches(word, opcode::V_CNDMASK_B32_e64, {0, 0, 0, 1}) : nullptr;
  if (!mask || getPhysReg(mask))
    return false;
  Access input =
      constrainRead(values.lookup(mask), getMaskConstraint(chip), inst);
  appendMaskOp(MaskOpcodes::get(chip).andNot, define(inst->getResult(0)),
               {exec, input}, inst, part);
  return true;
}

bool ProgramBuilder::lowerControlFlow(InstOp inst) {
  const MaskOpcodes &mask = MaskOpcodes::get(chip);
  auto defineMask = [&] {
    return values[inst->getResult(0)] = createMask(inst);
  };
  switch (inst.getOpcode()) {
  case opcode::SI_IF: {
    Access condition = readMask(inst, 1), result = defineMask();
    Access saved = isSimpleIf(inst) ? result : createMask(inst);
    appendMaskOp(mask.andSaveExec, saved, {condition}, inst, Node::Tail);
    if (!isSimpleIf(inst))
      appendMaskOp(mask.bitXor, result, {exec, saved}, inst, Node::Tail);
    appendBranch(opcode::S_CBRANCH_EXECZ, inst);
    return true;
  }
  case opcode::SI_ELSE: {
    Access waiting = readMask(inst, 1), done = defineMask();
    appendMaskOp(mask.orSaveExec, done, {waiting}, inst,
                 getRestorePart(inst, waiting));
    appendMaskOp(mask.bitXor, exec, {exec, done}, inst, Node::Tail);
    appendBranch(opcode::S_CBRANCH_EXECZ, inst);
    return true;
  }
  case opcode::SI_IF_BREAK: {
    Access leaving = readMask(inst, 1), left = readMask(inst, 2);
    if (program.irregularExecWrite || program.hasWholeWaveCode ||
        !isMaskedByExec(inst.getValue(inst.getMachineOperands()[1]), inst)) {
      Access active = createMask(inst);
      appendMaskOp(mask.bitAnd, active, {exec, leaving}, inst, part);
      leaving = active;
    }
    appendMaskOp(mask.bitOr, defineMask(), {leaving, left}, inst, part);
    return true;
  }
  case opcode::SI_LOOP:
    appendMaskOp(mask.andNot, exec, {exec, readMask(inst, 0)}, inst,
                 Node::Tail);
    [[fallthrough]];
  case opcode::SI_WATERFALL_LOOP:
    appendBranch(opcode::S_CBRANCH_EXECNZ, inst);
    return true;
  case opcode::SI_END_CF: {
    Access saved = readMask(inst, 0);
    appendMaskOp(mask.bitOr, exec, {exec, saved}, inst,
                 getRestorePart(inst, saved))
        .restoresAll = inst->getNumOperands() &&
                       isSimpleIf(inst->getOperand(0).getDefiningOp());
    return true;
  }
  default:
    return inst.getOpcode() == mask.bitAnd && foldInvertedCondition(inst);
  }
}

static void appendIncoming(BlockArgument argument,
                           SmallVectorImpl<Value> &values) {
  for (BlockOperand &edge : argument.getOwner()->getUses())
    if (auto edges = dyn_cast<GotoOp>(edge.getOwner()))
      values.push_back(
          edges.getPassed()[edge.getOperandNumber()][argument.getArgNumber()]);
}

/// All that a `strict_wwm` depends on runs with every lane, back to the
/// `v_set_inactive` that gives the inactive ones a value.
LogicalResult ProgramBuilder::markWholeWaveCode() {
  program.hasWholeWaveCode = !wholeWaveRoots.empty();
  SmallVector<Value> worklist;
  for (InstOp root : wholeWaveRoots)
    if (root.getOpcode() == opcode::STRICT_WWM)
      llvm::append_range(worklist, root->getOperands());
    else
      worklist.push_back(root->getResult(0));

  DenseSet<Value> merged;
  while (!worklist.empty()) {
    Value value = worklist.pop_back_val();
    Operation *op = value.getDefiningOp();
    if (!op && !value.getParentBlock()->isEntryBlock()) {
      if (isVector(value.getType()))
        return decline(wholeWaveRoots.front(),
                       "a whole-wave value is merged from several blocks");
      if (merged.insert(value).second)
        appendIncoming(cast<BlockArgument>(value), worklist);
    }
    if (!op || !wholeWave.insert(op).second)
      continue;
    auto inst = dyn_cast<InstOp>(op);
    if (inst && (inst.getDesc().mayStore() || inst.getDesc().isCall() ||
                 inst.getDesc().isTerminator()))
      return decline(op, "whole-wave code depends on it");
    if (!InstOp::match(op, opcode::V_SET_INACTIVE_B32))
      llvm::append_range(worklist, op->getOperands());
    else if (Value inactive = inst.getValue(OperandName::src1))
      worklist.push_back(inactive);
  }
  return success();
}
