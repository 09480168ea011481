//===- Emit.cpp - Instructions with legal operands ------------------------===//

#include "Selector.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/MC/MCInstrDesc.h"

using namespace gcn;
using namespace gcn::select;
using namespace gcn::opcode;
using namespace mlir;

Opcode Selector::findVector(const Twine &stem) {
  SmallString<32> text;
  auto [entry, isNew] = vectorOpcodes.try_emplace(stem.toStringRef(text));
  if (isNew)
    entry->second = findVectorOpcode(chip, stem);
  return entry->second;
}

InstOp Selector::build(unsigned opcode, ArrayRef<Type> results,
                       ArrayRef<Input> inputs, ArrayRef<Modifier> modifiers) {
  InstOp inst =
      buildInst(builder, root->getLoc(), opcode, results, inputs, modifiers);
  if (getDesc(opcode).mayRaiseFPException())
    inst.getProperties().flags |= NoFPException;
  return inst;
}

InstOp Selector::buildNamed(unsigned opcode, ArrayRef<Type> results,
                            ArrayRef<Named> named,
                            ArrayRef<Modifier> modifiers) {
  SmallVector<Input, 4> inputs;
  for (unsigned position : llvm::seq<unsigned>(
           getDesc(opcode).getNumDefs(), getDesc(opcode).getNumOperands()))
    for (const Named &entry : named)
      if (entry.name == getOperandName(opcode, position))
        inputs.push_back(entry.input);
  if (named.back().name == OperandName::unnamed)
    inputs.push_back(named.back().input);
  InstOp inst = build(opcode, results.take_front(getDesc(opcode).getNumDefs()),
                      inputs, modifiers);
  inst.getProperties().memory = cast<InstOp>(root).getProperties().memory;
  return inst;
}

//===----------------------------------------------------------------------===//
// The scalar unit
//===----------------------------------------------------------------------===//

Input Selector::getScalarInput(Source given) {
  Source source = resolve(given);
  if (!source.value)
    return source.bits < 64 || isInlineConstant(source.constant, 64)
               ? Input(source.constant)
               : Input(toRegister(source));
  // EXEC changes only at the ends of a block.
  if (InstOp copy = getDefinition(source.value, COPY);
      copy && copy->getBlock() == root->getBlock())
    if (PhysReg reg = copy.getRegister(copy.getMachineOperands()[1]);
        reg.isExec())
      return reg;
  return source.value;
}

InstOp Selector::scalar(unsigned opcode, ArrayRef<Type> results,
                        ArrayRef<Source> sources) {
  SmallVector<Input, 3> inputs;
  bool hasLiteral = false;
  for (Source source : sources) {
    Input input = getScalarInput(source);
    bool isLiteral = !input.value && input.operand.isImmediate() &&
                     !isInlineConstant(input.operand.getImmediate(),
                                       std::max(resolve(source).bits, 32u));
    inputs.push_back(isLiteral && std::exchange(hasLiteral, true)
                         ? Input(toRegister(source))
                         : input);
  }
  return build(opcode, results, inputs);
}

Value Selector::scalar(unsigned opcode, ArrayRef<Source> sources) {
  return scalar(opcode, getType(root->getResult(0)), sources)->getResult(0);
}

//===----------------------------------------------------------------------===//
// The vector unit
//===----------------------------------------------------------------------===//

/// It takes a literal on any chip, and it is what dual issue pairs.
Opcode Selector::findShortForm(unsigned opcode, MutableArrayRef<Source> sources,
                               bool commutes) const {
  Opcode shorter = getShortForm(opcode);
  // A short form has no field for a mask: it would write VCC.
  if (!shorter || getDesc(opcode).getNumDefs() != 1 ||
      getDesc(*shorter).getNumDefs() != 1 ||
      getOpcodeName(opcode).contains("16_e64") ||
      llvm::any_of(
          sources,
          [](const Source &source) {
            return source.modifiers.value_or(0) ||
                   (source.value ? getWidth(source.value) : source.bits) % 16;
          }) ||
      !chip.hasOpcode(*shorter))
    return std::nullopt;
  if (commutes && isInVGPR(sources[0]) && !isInVGPR(sources[1]))
    std::swap(sources[0], sources[1]);
  return llvm::all_of(sources.drop_front(), isInVGPR) ? shorter : std::nullopt;
}

static bool isInline(const Source &source) {
  return source.bits && isInlineConstant(source.constant, source.bits);
}

InstOp Selector::vectorInst(Opcode wanted, ArrayRef<Source> given,
                            ArrayRef<Modifier> options, unsigned freedom) {
  if (!wanted)
    return nullptr;
  if (InstOp folded = options.empty() ? foldSubWords(*wanted, given) : nullptr)
    return folded;
  bool commutes = freedom & Commutes;
  SmallVector<Source, 4> sources = llvm::map_to_vector<4>(given, resolve);
  unsigned opcode = (options.empty() ? findShortForm(*wanted, sources, commutes)
                                     : std::nullopt)
                        .value_or(*wanted);
  const llvm::MCInstrDesc &desc = getDesc(opcode);
  SmallVector<Type, 2> results;
  SmallVector<Input, 4> inputs;
  SmallVector<unsigned, 4> positions;
  for (unsigned position = 0; position < desc.getNumOperands(); ++position) {
    if (position >= desc.getNumDefs()) {
      if (!getModifierDefault(opcode, position))
        positions.push_back(position);
    } else if (RegClass regClass = chip.getOperandClass(opcode, position);
               getOperandName(opcode, position) == OperandName::sdst) {
      // A write that goes nowhere makes no later read of an SGPR wait.
      if (position && freedom & DropsCarry && chip.getLanes() == 32)
        inputs.push_back(Operand::fixedResult(PhysReg::null()));
      else
        results.push_back(getType(Bank::LaneMask));
    } else {
      results.push_back(getType(regClass.isVector() ? Bank::VGPR : Bank::SGPR,
                                llvm::divideCeil(regClass.getBits(), 32)));
    }
  }
  if (sources.size() < positions.size())
    return nullptr;

  // What must be scalar has the first call on the constant bus.
  auto getClass = [&](unsigned index) {
    return index < positions.size()
               ? chip.getOperandClass(opcode, positions[index])
               : RegClass();
  };
  auto mustBeScalar = [&](unsigned index) {
    return !getClass(index) || !getClass(index).isVector();
  };
  llvm::SmallDenseSet<std::pair<Value, int64_t>, 4> onBus;
  for (auto [index, source] : llvm::enumerate(sources))
    if (mustBeScalar(index) &&
        (source.value || source.bits == 1 || !isInline(source)))
      onBus.insert({source.value, source.constant});
  bool takesLiteral = chip.hasVOP3Literal() || !hasFormat(opcode, Format::VOP3);
  std::optional<int64_t> literal;
  if (std::optional<unsigned> position = findOperand(opcode, OperandName::imm))
    literal =
        sources[llvm::find(positions, *position) - positions.begin()].constant;

  SmallVector<Modifier, 4> modifiers(options);
  for (auto [index, source] : llvm::enumerate(sources)) {
    if (source.modifiers && index < positions.size() && positions[index] &&
        isSourceModifier(opcode, positions[index] - 1))
      modifiers.push_back(
          {getOperandName(opcode, positions[index] - 1), *source.modifiers});
    bool takesConstant = index < positions.size() &&
                         desc.operands()[positions[index]].OperandType !=
                             llvm::MCOI::OPERAND_REGISTER;
    if (!source.value && takesConstant && source.bits != 1 &&
        (isInline(source) || !getClass(index))) {
      inputs.push_back(source.constant);
      continue;
    }
    std::pair key(source.value, source.constant);
    if (mustBeScalar(index)) {
      inputs.push_back(toRegister(source));
    } else if (isInVGPR(source) || !getClass(index).mayHold(Bank::SGPR) ||
               (!onBus.contains(key) &&
                onBus.size() >= chip.getConstantBusLimit(opcode))) {
      inputs.push_back(toVector(
          given[index].value && isUndefined(given[index].value) && !commutes
              ? given[index]
              : source));
    } else {
      onBus.insert(key);
      // Only the short encodings of some chips have a 64-bit literal.
      bool fits = !source.value && takesLiteral &&
                  (source.bits < 64 || (facts.hasWideLiterals &&
                                        !hasFormat(opcode, Format::VOP3))) &&
                  literal.value_or(source.constant) == source.constant &&
                  (source.bits || !mayBeInlineConstant(source.constant));
      if (fits)
        literal = source.constant;
      inputs.push_back(fits ? Input(source.constant)
                            : Input(toRegister(source)));
    }
  }
  return build(opcode, results, inputs, modifiers);
}

Value Selector::vector(Opcode opcode, ArrayRef<Source> sources,
                       ArrayRef<Modifier> modifiers) {
  InstOp inst = vectorInst(opcode, sources, modifiers, DropsCarry);
  return inst ? inst->getResult(0) : nullptr;
}

/// The source with which the opcode gives its other source.
static std::optional<uint64_t> getIdentity(unsigned opcode) {
  switch (opcode) {
  case V_ADD_U32_e64:
  case V_OR_B32_e64:
  case V_XOR_B32_e64:
  case V_MAX_U32_e64:
    return 0;
  case V_AND_B32_e64:
  case V_MIN_U32_e64:
    return UINT32_MAX;
  case V_MIN_I32_e64:
    return INT32_MAX;
  case V_MAX_I32_e64:
    return 1u << 31;
  default:
    return std::nullopt;
  }
}

/// add (update.dpp x), y  =>  v_add_dpp x, y
Value Selector::commutative(Opcode opcode, Source a, Source b) {
  for (unsigned turn = 0; opcode && turn < 2; ++turn, std::swap(a, b)) {
    InstOp move = absorb(a.value);
    if (getIntrinsic(move) != "llvm.amdgcn.update.dpp" ||
        move->getBlock() != root->getBlock() || !isInVGPR(b))
      continue;
    ArrayRef<Operand> controls = getArguments(move).drop_front(2);
    bool fillsAll =
        controls[1].getImmediate() == 15 && controls[2].getImmediate() == 15 &&
        (controls[3].getImmediate() || isUndefined(move->getOperand(0)) ||
         getConstant(move->getOperand(0)) == 0u);
    Opcode fused =
        find(getOpcodeName(*opcode).drop_back(strlen("e64")) + "dpp");
    // A lane that the move skips keeps `b`, which is right after an identity.
    std::optional<uint64_t> identity = getIdentity(*opcode);
    bool keeps = identity && getConstant(move->getOperand(0)) == identity;
    if (!(fillsAll || keeps) || !fused || getWidth(b.value) != 32)
      continue;
    Type word = getType(Bank::VGPR);
    return build(*fused, word,
                 {fillsAll ? getUndef(word) : b.value,
                  toVector(move->getOperand(1)), b.value},
                 {{OperandName::src0_modifiers, a.modifiers.value_or(0)},
                  {OperandName::src1_modifiers, b.modifiers.value_or(0)},
                  {OperandName::dpp_ctrl, controls[0].getImmediate()},
                  {OperandName::row_mask, controls[1].getImmediate()},
                  {OperandName::bank_mask, controls[2].getImmediate()},
                  {OperandName::bound_ctrl,
                   fillsAll || controls[3].getImmediate()}})
        ->getResult(0);
  }
  InstOp inst = vectorInst(opcode, {a, b}, {}, Commutes);
  return inst ? inst->getResult(0) : nullptr;
}
