//===- Constraints.cpp - What a pattern can ask of machine code -----------===//

#include "Constraints.h"
#include "gcn/Machine/Chip.h"

#include "llvm/Support/CheckedArithmetic.h"

using namespace mlir;
using namespace gcn;
using Arguments = ArrayRef<PDLValue>;
using Number = std::optional<int64_t>;

/// By Bank.
static constexpr StringLiteral bankNames[] = {"sgpr", "vgpr", "agpr",
                                              "lanemask"};

static std::optional<APInt> getBitsOf(Attribute attr) {
  if (auto integer = dyn_cast<IntegerAttr>(attr))
    return integer.getValue();
  if (auto number = dyn_cast<FloatAttr>(attr))
    return number.getValue().bitcastToAPInt();
  return std::nullopt;
}

Number gcn::getImmediate(Attribute attr) {
  std::optional<APInt> bits = getBitsOf(attr);
  if (!bits)
    return std::nullopt;
  return bits->getBitWidth() == 1 ? bits->getZExtValue() : bits->trySExtValue();
}

InstOp gcn::getWholeInstruction(Operation *op) {
  auto inst = dyn_cast_if_present<InstOp>(op);
  return inst && inst.getMachineOperands().size() >=
                     inst.getDesc().getNumOperands()
             ? inst
             : nullptr;
}

static StringRef getString(PDLValue argument) {
  return cast<StringAttr>(argument.cast<Attribute>());
}

static Number holdsIf(bool condition) {
  return condition ? Number(0) : std::nullopt;
}

static Number inBank(Arguments arguments) {
  Type type = arguments[0].cast<Value>().getType();
  auto bank = Bank(llvm::find(bankNames, getString(arguments[1])) - bankNames);
  if (auto value = dyn_cast<ValType>(type))
    return holdsIf(value.getBank() == bank);
  if (PhysReg reg = getPhysReg(type))
    return holdsIf(reg.getSpan().getBank() == bank);
  RegClass regClass = getRegClass(type);
  return holdsIf(regClass &&
                 llvm::all_of(std::array{Bank::SGPR, Bank::VGPR, Bank::AGPR},
                              [&](Bank other) {
                                return regClass.mayHold(other) ==
                                       (other == bank);
                              }));
}

static Number inClass(Arguments arguments) {
  Type type = arguments[0].cast<Value>().getType();
  RegClass wanted = RegClass::parse(getString(arguments[1]));
  if (PhysReg reg = getPhysReg(type))
    return holdsIf(wanted.contains(reg));
  return holdsIf(!isa<SubType>(type) && getRegClass(type) == wanted);
}

static Number hasOneUse(Arguments arguments) {
  // Debug information must not change the code.
  return holdsIf(
      llvm::count_if(arguments[0].cast<Value>().getUsers(), [](Operation *op) {
        auto inst = dyn_cast<InstOp>(op);
        return !inst || !isDebugInstruction(inst.getOpcode());
      }) == 1);
}

static Number readOperand(Arguments arguments) {
  InstOp inst = getWholeInstruction(arguments[0].cast<Operation *>());
  const Operand *operand =
      inst ? inst.find(*parseOperandName(getString(arguments[1]))) : nullptr;
  return operand && operand->isImmediate() ? Number(operand->getImmediate())
                                           : std::nullopt;
}

static Number readConstant(Arguments arguments) {
  Value value = arguments[0].cast<Value>();
  while (InstOp inst =
             getWholeInstruction(value ? value.getDefiningOp() : nullptr)) {
    if (!llvm::is_contained({opcode::COPY, opcode::S_MOV_B32, opcode::S_MOV_B64,
                             opcode::V_MOV_B32_e32, opcode::G_CONSTANT,
                             opcode::G_FCONSTANT},
                            inst.getOpcode()))
      break;
    const Operand &source = inst.getMachineOperands()[1];
    if (source.isImmediate())
      return source.getImmediate();
    if (Attribute typed = source.getAttribute())
      return getImmediate(typed);
    Value next = inst.getValue(source);
    value = next && getBits(next.getType()) == getBits(value.getType())
                ? next
                : nullptr;
  }
  return std::nullopt;
}

static Number hasFlag(Arguments arguments) {
  ArrayRef<StringRef> names = InstProperties::getFlagNames();
  unsigned bit = llvm::find(names, getString(arguments[1])) - names.begin();
  auto inst = dyn_cast<InstOp>(arguments[0].cast<Operation *>());
  return holdsIf(inst && (inst.getProperties().flags >> bit & 1));
}

static Number sameLanes(Arguments arguments) {
  auto *first = arguments[0].cast<Operation *>();
  auto *second = arguments[1].cast<Operation *>();
  if (first->getBlock() != second->getBlock())
    return std::nullopt;
  if (second->isBeforeInBlock(first))
    std::swap(first, second);
  for (; first != second; first = first->getNextNode())
    if (auto inst = dyn_cast<InstOp>(first); inst && inst.writesExec())
      return std::nullopt;
  return 0;
}

static Number hasFeature(Arguments arguments) {
  auto func = arguments[0].cast<Operation *>()->getParentOfType<FuncOp>();
  return holdsIf(func.getTarget().hasFeature(getString(arguments[1])));
}

static Number getNumber(PDLValue argument) {
  return getImmediate(argument.cast<Attribute>());
}

/// None where the result does not fit.
template <auto Operation>
static Number compute(Arguments arguments) {
  Number a = getNumber(arguments[0]), b = getNumber(arguments[1]);
  return a && b ? Number(Operation(*a, *b)) : std::nullopt;
}

static int64_t bitAnd(int64_t a, int64_t b) { return a & b; }
static int64_t bitOr(int64_t a, int64_t b) { return a | b; }
static Number shiftLeft(int64_t a, int64_t b) {
  return b >= 0 && b < 63 ? llvm::checkedMul(a, int64_t{1} << b) : std::nullopt;
}
static Number shiftRight(int64_t a, int64_t b) {
  return b >= 0 && b < 64 ? Number(a >> b) : std::nullopt;
}

static Number takeLog2(Arguments arguments) {
  Number a = getNumber(arguments[0]);
  return a > 0 && llvm::isPowerOf2_64(*a) ? Number(llvm::Log2_64(*a))
                                          : std::nullopt;
}

static Number inRange(Arguments arguments) {
  Number a = getNumber(arguments[0]);
  return holdsIf(a && a >= getNumber(arguments[1]) &&
                 a <= getNumber(arguments[2]));
}

ArrayRef<Constraint> gcn::getConstraints() {
  using C = Constraint;
  static constexpr Constraint constraints[] = {
      {"InBank", {C::Value, C::BankName}, false, inBank},
      {"InClass", {C::Value, C::ClassName}, false, inClass},
      {"HasOneUse", {C::Value}, false, hasOneUse},
      {"Immediate", {C::Op, C::InputName}, true, readOperand},
      {"HasImmediate", {C::Op, C::InputName, C::Bits}, false, readOperand},
      {"Constant", {C::Value}, true, readConstant},
      {"IsConstant", {C::Value, C::Bits}, false, readConstant},
      {"Modifier", {C::Op, C::ModifierName}, true, readOperand},
      {"HasModifier", {C::Op, C::ModifierName, C::Bits}, false, readOperand},
      {"HasFlag", {C::Op, C::FlagName}, false, hasFlag},
      {"SameLanes", {C::Op, C::Op}, false, sameLanes},
      {"HasFeature", {C::Op, C::FeatureName}, false, hasFeature},
      {"Add",
       {C::Integer, C::Integer},
       true,
       compute<llvm::checkedAdd<int64_t>>},
      {"Sub",
       {C::Integer, C::Integer},
       true,
       compute<llvm::checkedSub<int64_t>>},
      {"Mul",
       {C::Integer, C::Integer},
       true,
       compute<llvm::checkedMul<int64_t>>},
      {"And", {C::Integer, C::Integer}, true, compute<bitAnd>},
      {"Or", {C::Integer, C::Integer}, true, compute<bitOr>},
      {"Shl", {C::Integer, C::Integer}, true, compute<shiftLeft>},
      {"Shr", {C::Integer, C::Integer}, true, compute<shiftRight>},
      {"Log2", {C::Integer}, true, takeLog2},
      {"InRange", {C::Integer, C::Integer, C::Integer}, false, inRange}};
  return constraints;
}

bool gcn::isValidArgument(Constraint::Parameter parameter, Attribute attr) {
  if (parameter == Constraint::Bits || parameter == Constraint::Integer)
    return getImmediate(attr).has_value();
  auto name = dyn_cast<StringAttr>(attr);
  if (!name || name.empty())
    return false;
  switch (parameter) {
  case Constraint::BankName:
    return llvm::is_contained(bankNames, name.getValue());
  case Constraint::ClassName:
    return static_cast<bool>(RegClass::parse(name));
  case Constraint::FlagName:
    return llvm::is_contained(InstProperties::getFlagNames(), name.getValue());
  case Constraint::FeatureName:
    return !name.getValue().contains(',') &&
           !llvm::errorToBool(Chip::checkFeatures("+" + name.str()));
  default:
    return parseOperandName(name).has_value();
  }
}

/// LLVM extends a narrow immediate with zeros or with its sign, as it likes.
static bool hasBits(int64_t number, Attribute wanted) {
  std::optional<APInt> bits = getBitsOf(wanted);
  return bits && (getImmediate(wanted) == number ||
                  bits->tryZExtValue() == static_cast<uint64_t>(number));
}

static Operation *getSubject(PDLValue argument) {
  if (auto value = argument.dyn_cast<Value>())
    return value.getDefiningOp();
  return argument.dyn_cast<Operation *>();
}

void gcn::registerConstraints(
    PDLPatternModule &patterns,
    const std::function<void(StringRef, Operation *, std::string)> &decline) {
  for (const Constraint &constraint : getConstraints())
    patterns.registerConstraintFunction(
        constraint.name,
        PDLConstraintFunction([&constraint, decline](PatternRewriter &rewriter,
                                                     PDLResultList &results,
                                                     Arguments arguments) {
          StringRef pattern = getString(arguments.consume_back());
          Number number = constraint.evaluate(arguments);
          if (number && constraint.hasResult)
            results.push_back(rewriter.getI64IntegerAttr(*number));
          if (number &&
              (!llvm::is_contained(constraint.parameters, Constraint::Bits) ||
               hasBits(*number, arguments.back().cast<Attribute>())))
            return success();
          decline(pattern, getSubject(arguments.front()),
                  (constraint.name + " does not hold").str());
          return failure();
        }));
}
