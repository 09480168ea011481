//===- Types.cpp - Registers as types -------------------------------------===//

#include "gcn/Dialect/Types.h"
#include "Syntax.h"
#include "gcn/Dialect/Dialect.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace gcn;

#define GET_TYPEDEF_CLASSES
#include "gcn/Dialect/Types.cpp.inc"

void GCNDialect::registerTypes() { addTypes<ValType, RegType, SubType>(); }

static constexpr StringLiteral bankNames[] = {"sgpr", "vgpr", "agpr",
                                              "lanemask"};

static ParseResult parseRegClass(AsmParser &parser, RegClass &regClass) {
  return parseNamed(parser, "register class", regClass, RegClass::parse);
}

ValType ValType::get(MLIRContext *context, RegClass regClass, Shape shape) {
  Bank bank = Bank::SGPR;
  if (regClass.isVector())
    bank = regClass.mayHold(Bank::VGPR) ? Bank::VGPR : Bank::AGPR;
  else if (shape == Shape::scalar(1))
    bank = Bank::LaneMask;
  return Base::get(context, bank, shape, regClass);
}

Type ValType::parse(AsmParser &parser) {
  SmallVector<StringRef> banks(std::begin(bankNames), std::end(bankNames));
  StringRef bank;
  RegClass regClass;
  Shape shape;
  if (parser.parseLess() ||
      (parser.parseOptionalKeyword(&bank, banks) &&
       parseNamed(parser, "bank or register class", regClass,
                  RegClass::parse)) ||
      parser.parseComma())
    return {};
  SMLoc shapeLoc = parser.getCurrentLocation();
  if (parseShape(parser, shape) || parser.parseGreater())
    return {};
  if (!shape.isKnown()) {
    parser.emitError(shapeLoc, "a value must have a size");
    return {};
  }
  if (regClass)
    return get(parser.getContext(), regClass, shape);
  return get(parser.getContext(),
             static_cast<Bank>(llvm::find(banks, bank) - banks.begin()), shape);
}

void ValType::print(AsmPrinter &printer) const {
  printer << '<';
  if (getRegClass())
    printer << getRegClass().getName();
  else
    printer << StringRef(bankNames[static_cast<unsigned>(getBank())]);
  printer << ", " << getShape().getName() << '>';
}

Type RegType::parse(AsmParser &parser) {
  RegClass regClass;
  PhysReg reg;
  if (parser.parseLess() || parseRegClass(parser, regClass))
    return {};
  if (succeeded(parser.parseOptionalComma())) {
    SMLoc loc = parser.getCurrentLocation();
    if (parseRegister(parser, reg))
      return {};
    if (reg.isSpecial() || !regClass.contains(reg) ||
        regClass.getBits() != reg.getBits()) {
      parser.emitError(loc) << reg.getName() << " cannot hold a value of class "
                            << regClass.getName();
      return {};
    }
  }
  if (parser.parseGreater())
    return {};
  return get(parser.getContext(), regClass, reg);
}

void RegType::print(AsmPrinter &printer) const {
  printer << '<' << getRegClass().getName();
  if (getReg())
    printer << ", " << getReg().getName();
  printer << '>';
}

Type SubType::parse(AsmParser &parser) {
  RegClass regClass;
  SubReg part;
  if (parser.parseLess() || parseRegClass(parser, regClass) ||
      parser.parseComma())
    return {};
  SMLoc loc = parser.getCurrentLocation();
  if (parseNamed(parser, "subregister", part, SubReg::parse) ||
      parser.parseGreater())
    return {};
  if (!regClass.hasSubReg(part)) {
    parser.emitError(loc) << regClass.getName() << " has no subregister "
                          << part.getName();
    return {};
  }
  return get(parser.getContext(), regClass, part);
}

void SubType::print(AsmPrinter &printer) const {
  printer << '<' << getRegClass().getName() << ", " << getPart().getName()
          << '>';
}

PhysReg gcn::getPhysReg(Type type) {
  auto reg = dyn_cast<RegType>(type);
  return reg ? reg.getReg() : PhysReg();
}

RegClass gcn::getRegClass(Type type) {
  if (auto reg = dyn_cast<RegType>(type))
    return reg.getRegClass();
  if (auto view = dyn_cast<SubType>(type))
    return view.getRegClass();
  return cast<ValType>(type).getRegClass();
}

unsigned gcn::getBits(Type type) {
  if (auto reg = dyn_cast<RegType>(type))
    return reg.getRegClass().getBits();
  if (auto view = dyn_cast<SubType>(type))
    return 16 * view.getPart().getSize();
  return cast<ValType>(type).getShape().getBits();
}

bool gcn::isVector(Type type) {
  if (auto value = dyn_cast<ValType>(type))
    return value.getBank() == Bank::VGPR || value.getBank() == Bank::AGPR;
  if (PhysReg reg = getPhysReg(type))
    return reg.isVector();
  return getRegClass(type).isVector();
}
