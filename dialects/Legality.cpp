//===- Legality.cpp - What the hardware can execute -----------------------===//

#include "gcn/Dialect/Legality.h"
#include "gcn/Machine/Chip.h"

#include "llvm/ADT/SmallSet.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace gcn;
using llvm::formatv;

PhysReg Candidate::getRegister(unsigned position) const {
  const Operand &operand = inst.getMachineOperands()[position];
  PhysReg reg = inst.getRegister(operand);
  return from && reg == from && operand.isRead() && !operand.isImplicit ? to
                                                                        : reg;
}

std::optional<unsigned> Candidate::findEarlyClobberOverlap() const {
  ArrayRef<Operand> operands = inst.getMachineOperands();
  unsigned opcode = inst.getOpcode();
  for (auto [write, result] : llvm::enumerate(operands)) {
    if (!result.isWrite() || !inst.isEarlyClobber(write))
      continue;
    Span written = getRegister(write).getSpan();
    for (auto [read, input] : llvm::enumerate(operands)) {
      if (!input.isRead() || input.isImplicit || inst.getTiedWrite(read))
        continue;
      Span span = getRegister(read).getSpan();
      // Each part of an accumulator is read before that same part is written.
      bool accumulatesInPlace =
          span == written && isMatrix(opcode) &&
          getOperandName(opcode, read) == OperandName::src2;
      if (span.overlaps(written) && !accumulatesInPlace)
        return read;
    }
  }
  return std::nullopt;
}

std::string Candidate::checkOperand(unsigned position) const {
  PhysReg reg = getRegister(position);
  if (!reg)
    return {};
  Span span = reg.getSpan();
  if (reg.isGeneral() && span.getFirstWord() + llvm::divideCeil(span.size, 2) >
                             chip.getNumRegisters(span.getBank()))
    return formatv("names {0}, which {1} does not have", reg.getName(),
                   chip.getName());
  if (inst.getMachineOperands()[position].isImplicit)
    return {};
  if (!reg.isVector() && reg.isHighHalf())
    return formatv("names {0}, but the high half of an SGPR is not a register",
                   reg.getName());
  RegClass regClass = chip.getOperandClass(inst.getOpcode(), position);
  if (regClass && !chip.isAligned(reg) && !regClass.contains(reg))
    return formatv("names {0}, but {1} needs vector tuples to start at an even "
                   "register",
                   reg.getName(), chip.getName());
  if (regClass && !regClass.contains(reg))
    return formatv("names {0} where it takes {1}", reg.getName(),
                   regClass.getName());
  if (std::optional<unsigned> tied = inst.getTiedWrite(position))
    if (PhysReg result = getRegister(*tied); result && result != reg)
      return formatv("reads {0} through an operand that is tied to {1}",
                     reg.getName(), result.getName());
  return {};
}

std::string Candidate::checkCopy() const {
  PhysReg target = getRegister(0), source = getRegister(1);
  if (!target || !source || target == source)
    return {};
  auto describe = [&](const Twine &problem) -> std::string {
    return formatv("cannot copy {0} to {1}: {2}", source.getName(),
                   target.getName(), problem.str());
  };
  // Copies to and from SCC convert between a bit and a word.
  bool converts = target == PhysReg::scc() || source == PhysReg::scc();
  if (!target.getBits() || !source.getBits())
    return describe("no move can name that register");
  if (!target.isVector() && source.isVector())
    return describe("a scalar register holds one value for all lanes");
  if (converts || std::max(target.getBits(), source.getBits()) <= 32)
    return {};
  if (target.getBits() != source.getBits())
    return describe("their widths differ");
  if (!chip.splitsCopy(target, source))
    return {};
  for (unsigned word = 0; word < target.getBits() / 32; ++word) {
    SubReg part = SubReg::get(2 * word, 2);
    for (PhysReg side : {source, target})
      if (!side.getSubReg(part))
        return describe(chip.getName() + " moves it one word at a time, and " +
                        side.getName() + " has no " + part.getName());
  }
  return {};
}

std::string Candidate::checkSources() const {
  unsigned opcode = inst.getOpcode();
  // Scalar registers, as a physical register or as a value and its part.
  llvm::SmallSet<std::pair<const void *, unsigned>, 4> scalars;
  llvm::SmallSet<int64_t, 2> literals;
  unsigned possibleLiterals = 0;
  for (auto [position, operand] : llvm::enumerate(inst.getMachineOperands())) {
    if (!operand.isRead()) {
      if (operand.isWrite() || !isALUSource(opcode, position))
        continue;
      // Whether a float is inline depends on the operand's type. Code that
      // exists gets the benefit of the doubt, and a replacement does not.
      if (operand.isImmediate() && !mayBeInlineConstant(operand.getImmediate()))
        literals.insert(operand.getImmediate());
      else if (from && !(operand.isImmediate() &&
                         isInlineInteger(operand.getImmediate())))
        ++possibleLiterals;
      continue;
    }
    PhysReg reg = getRegister(position);
    if (operand.isImplicit ? reg != PhysReg::m0() && !reg.isCondition()
                           : !isALUSource(opcode, position))
      continue;
    Value value = inst.getValue(operand);
    if (reg && !reg.isVector() && !reg.isNull()) {
      scalars.insert({nullptr, reg.getId()});
    } else if (!reg && value && !isVector(value.getType())) {
      auto view = dyn_cast<SubType>(value.getType());
      Value whole = view ? value.getDefiningOp()->getOperand(0) : value;
      scalars.insert({whole.getImpl(), view ? view.getPart().getId() : 0});
    }
  }

  if (literals.size() > 1)
    return "has two different literals, and an instruction has room for one";
  if (!hasFormat(opcode, Format::VALU) || opcode == opcode::V_WRITELANE_B32)
    return {};
  if (!literals.empty() && hasFormat(opcode, Format::VOP3) &&
      !chip.hasVOP3Literal())
    return formatv("has a literal, which {0} cannot encode in this format",
                   chip.getName());
  unsigned reads = scalars.size() + literals.size() + possibleLiterals;
  if (reads > chip.getConstantBusLimit(opcode))
    return formatv("reads {0} scalar registers and literals, and the constant "
                   "bus of {1} carries {2}",
                   reads, chip.getName(), chip.getConstantBusLimit(opcode));
  return {};
}

std::string Candidate::findProblem() const {
  unsigned opcode = inst.getOpcode();
  if (isDebugInstruction(opcode))
    return {};
  for (unsigned i = 0, e = inst.getMachineOperands().size(); i < e; ++i)
    if (std::string problem = checkOperand(i); !problem.empty())
      return problem;
  if (std::optional<unsigned> read = findEarlyClobberOverlap())
    return formatv("writes its result before it has read {0}, and the two "
                   "overlap",
                   getRegister(*read).getName());
  if (opcode == opcode::COPY)
    return checkCopy();
  if (hasFormat(opcode, Format::VALU | Format::SOP2 | Format::SOPC) &&
      findOperand(opcode, OperandName::src0))
    return checkSources();
  return {};
}

bool gcn::isScalarHighHalf(Type type) {
  auto view = dyn_cast<SubType>(type);
  return view && view.getPart().isHighHalf() && !isVector(type);
}

bool gcn::followsModeWrite(InstOp msb) {
  Block *block = msb->getBlock();
  for (Operation *op = msb->getPrevNode();; op = op->getPrevNode()) {
    if (!op) {
      Block *above = block->getPrevNode();
      if (!above || !llvm::is_contained(above->getSuccessors(), block))
        return false;
      block = above;
      op = block->getTerminator();
    }
    auto inst = dyn_cast<InstOp>(op);
    if (!inst || emitsNothing(inst.getOpcode()))
      continue;
    if (isInlineAssembly(inst.getOpcode())) {
      // The text is not parsed: it may end with the write, or emit nothing.
      auto text = dyn_cast_if_present<RefAttr>(
          inst.getMachineOperands().front().getAttribute());
      if (text && text.getName().contains_insensitive("s_setreg"))
        return true;
      continue;
    }
    return (inst.getOpcode() == opcode::S_SETREG_IMM32_B32 ||
            inst.getOpcode() == opcode::S_SETREG_IMM32_B32_mode) &&
           namesModeRegister(inst.getModifier(OperandName::simm16));
  }
}
