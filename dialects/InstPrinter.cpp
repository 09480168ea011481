//===- InstPrinter.cpp - The text of an instruction -----------------------===//
//
//   gcn.NAME inputs modifiers implicit(...) flags(...) memory(...) line(...)
//       : writes
//
//===----------------------------------------------------------------------===//

#include "Syntax.h"
#include "gcn/Dialect/Inst.h"
#include "gcn/Machine/Spellings.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace gcn;

namespace {
class InstPrinter {
public:
  InstPrinter(InstOp inst, OpAsmPrinter &printer)
      : inst(inst), printer(printer), opcode(inst.getOpcode()),
        operands(inst.getMachineOperands()) {}

  void print() {
    printInputs();
    printModifiers();
    printList("implicit", llvm::make_filter_range(operands, isImplicitRead),
              [&](const Operand &operand) { printOperand(operand); });
    printFlags();
    printList("memory", inst.getProperties().memory,
              [&](MemoryAttr access) { printBody(printer, access); });
    if (LineAttr line = LineAttr::of(inst.getLoc())) {
      printer << " line(";
      printBody(printer, line);
      printer << ')';
    }
    printer.printOptionalAttrDict(inst->getAttrs());
    printWrites();
  }

private:
  static bool isImplicitRead(const Operand &operand) {
    return operand.isImplicit && operand.isRead();
  }

  template <typename Range, typename Print>
  void printList(StringRef keyword, const Range &range, Print printOne) {
    if (range.begin() == range.end())
      return;
    printer << ' ' << keyword << '(';
    llvm::interleaveComma(range, printer, printOne);
    printer << ')';
  }

  std::string spell(const Operand &operand);
  void printOperand(const Operand &operand);
  std::optional<uint64_t> getWrapperBits(unsigned position);
  void printInputs();
  void printModifiers();
  void printFlags();
  void printWrites();

  InstOp inst;
  OpAsmPrinter &printer;
  unsigned opcode;
  ArrayRef<Operand> operands;
};
} // namespace

std::string InstPrinter::spell(const Operand &operand) {
  unsigned position = &operand - operands.data();
  if (position >= getDesc(opcode).getNumOperands())
    return "";
  std::string text = spellFloat(opcode, position, operand.getImmediate());
  auto func = dyn_cast_if_present<FuncOp>(inst->getParentOp());
  if (!text.empty() || !func || !func->getParentOp())
    return text;
  OperandName name = getOperandName(opcode, position);
  return name == OperandName::cpol || name == OperandName::dpp_ctrl ||
                 name == OperandName::simm16
             ? spellFields(func.getTarget(), opcode, position,
                           operand.getImmediate())
             : "";
}

void InstPrinter::printOperand(const Operand &operand) {
  switch (operand.getKind()) {
  case Operand::Result:
  case Operand::FixedResult:
    printer << "def";
    break;
  case Operand::Use:
    printUse(printer, inst, inst.getValue(operand));
    break;
  case Operand::FixedUse:
    printer << operand.getFixed().getName();
    break;
  case Operand::Immediate:
    // Other large values are nearly always bit patterns.
    if (std::string text = spell(operand); !text.empty())
      printer << text;
    else if (operand.getImmediate() > UINT16_MAX)
      printer << "0x" << llvm::utohexstr(operand.getImmediate());
    else
      printer << operand.getImmediate();
    break;
  case Operand::Part:
    printer << operand.getPart().getName();
    break;
  case Operand::Successor:
    printer << inst->getBlock()->getSuccessor(operand.getIndex());
    break;
  case Operand::NamedBlock:
    printer << operand.getNamedBlock();
    break;
  case Operand::Attribute:
    if (auto ref = dyn_cast<RefAttr>(operand.getAttribute())) {
      printBody(printer, ref);
      break;
    }
    if (auto text = dyn_cast<StringAttr>(operand.getAttribute())) {
      printer << text.getValue();
      break;
    }
    printer << (isa<RegisterSetAttr>(operand.getAttribute()) ? "clobbers("
                                                             : "const(")
            << operand.getAttribute() << ')';
  }
  if (operand.tiedTo >= 0)
    printer << " tied(" << operand.tiedTo << ')';
}

/// The wrappers that spell the source modifier at `position`, if any can.
std::optional<uint64_t> InstPrinter::getWrapperBits(unsigned position) {
  std::optional<int64_t> byDefault = getModifierDefault(opcode, position);
  if (!byDefault || !isSourceModifier(opcode, position) ||
      !operands[position].isImmediate())
    return std::nullopt;
  uint64_t bits = operands[position].getImmediate() ^ *byDefault;
  if (bits >> getSourceWrappers(opcode).size())
    return std::nullopt;
  return bits;
}

void InstPrinter::printInputs() {
  SmallVector<unsigned> positions;
  // In inline assembly, even an implicit write follows the word describing it.
  bool placesAllWrites = isInlineAssembly(opcode);
  for (auto [position, operand] : llvm::enumerate(operands))
    if ((!operand.isImplicit || (placesAllWrites && operand.isWrite())) &&
        !getModifierDefault(opcode, position) &&
        (!positions.empty() || !operand.isWrite()))
      positions.push_back(position);
  if (positions.empty())
    return;

  // Where no input is required, only brackets tell one from the next op.
  bool inBrackets = !hasRequiredInputs(opcode);
  printer << (inBrackets ? '(' : ' ');
  llvm::interleaveComma(positions, printer, [&](unsigned position) {
    uint64_t bits = position ? getWrapperBits(position - 1).value_or(0) : 0;
    for (auto [bit, wrapper] : llvm::enumerate(getSourceWrappers(opcode)))
      if (bits >> bit & 1)
        printer << wrapper << '(';
    printOperand(operands[position]);
    printer << std::string(llvm::popcount(bits), ')');
  });
  if (inBrackets)
    printer << ')';
}

void InstPrinter::printModifiers() {
  for (auto [position, operand] : llvm::enumerate(operands)) {
    std::optional<int64_t> byDefault = getModifierDefault(opcode, position);
    if (!byDefault || operand == Operand::immediate(*byDefault) ||
        getWrapperBits(position))
      continue;
    OperandName name = getOperandName(opcode, position);
    printer << ' ' << getSpelling(name);
    if (isSwitch(name) && operand == Operand::immediate(1))
      continue;
    printer << '(';
    printOperand(operand);
    printer << ')';
  }
}

void InstPrinter::printFlags() {
  SmallVector<StringRef> set;
  for (auto [bit, name] : llvm::enumerate(InstProperties::getFlagNames()))
    if (inst.getProperties().flags >> bit & 1)
      set.push_back(name);
  printList("flags", set, [&](StringRef name) { printer << name; });
}

void InstPrinter::printWrites() {
  StringRef separator = " : ";
  for (const Operand &operand : operands) {
    if (!operand.isWrite())
      continue;
    printer << std::exchange(separator, ", ");
    if (operand.isImplicit && inst.getDesc().isVariadic())
      printer << "implicit ";
    if (operand.isEarlyClobber)
      printer << "early_clobber ";
    if (operand.isFixed())
      printer << operand.getFixed().getName();
    else
      printer << inst.getValue(operand).getType();
  }
}

void InstOp::print(OpAsmPrinter &printer) {
  InstPrinter(*this, printer).print();
}
