//===- AluBuild.cpp - Turn ALU instructions into steps --------------------===//

#include "Alu.h"
#include "Builder.h"

#include "llvm/MC/MCInstrDesc.h"

using namespace llvm;
using namespace gcn;
using namespace gcn::sim;

using Fill = AluResult::Fill;

namespace {
/// A source as the instruction gives it.
struct Input {
  Operand operand;
  std::optional<unsigned> modifiers;
  /// SDWA's choice of a byte (0 to 3), a half (4, 5) or the dword (6).
  std::optional<unsigned> selection;
  /// An immediate, as against a constant register or a 64-bit literal.
  bool isImmediate = false;
  bool isPermuted = false;
  /// The f32 that a float inline constant stands for.
  std::optional<uint32_t> inlineFloat = std::nullopt;

  bool has(unsigned bit) const { return modifiers.value_or(0) & bit; }
};

class AluBuilder {
public:
  explicit AluBuilder(Builder &builder) : builder(builder) {}
  bool build();

private:
  bool buildScalar(StringRef name);
  bool buildVector(StringRef name);
  bool buildDual(StringRef names);
  bool buildPacked(StringRef name);
  bool buildMixed(StringRef name);
  void buildPair(const Operation &operation);
  void buildDot(AluStep &step);

  void collectInputs(StringRef name, unsigned begin, unsigned end);
  void replicateDotConstants(StringRef name);
  AluSource getSource(const Input &input, Type type, unsigned shift);
  AluResult getResult(unsigned bits);
  AluStep &addStep(const Operation &operation, AluResult result);
  void addFlagResults(AluStep &step);
  void noteRegisters();
  std::optional<Operand> findXoredRegister() const;

  Builder &builder;
  AluProgram program;
  SmallVector<Input, 4> inputs;
};
} // namespace

/// The bit at which an SDWA selection starts, and its width.
static std::pair<uint8_t, uint8_t> getSelectedField(unsigned selection) {
  if (selection < 4)
    return {8 * selection, 8};
  if (selection < 6)
    return {16 * (selection - 4), 16};
  return {0, 32};
}

static bool accumulates(StringRef name) {
  StringRef stem = name.split('_').first;
  return stem.ends_with("MAC") ||
         (stem.starts_with("DOT") && stem.ends_with("C"));
}

/// LLVM decodes an inline constant by the operand's type, and the hardware does
/// not always. `operand` is LLVM's name of a source that is an immediate.
static std::optional<uint32_t>
getInlineFloat(const Builder &builder, StringRef operand, unsigned position) {
  static constexpr float constants[] = {
      0.5, -0.5, 1, -1, 2, -2, 4, -4, numbers::inv_pif / 2};
  constexpr unsigned firstCode = 240;
  bool isInFirstWord = builder.desc.getSize() == 4 || operand == "src0X";
  unsigned index =
      (builder.words[!isInFirstWord] >> 9 * position & 0x1ff) - firstCode;
  if (index >= std::size(constants))
    return std::nullopt;
  return bit_cast<uint32_t>(constants[index]);
}

/// The vector sources among operands `begin` to `end`, in the order that the
/// operation takes them.
void AluBuilder::collectInputs(StringRef name, unsigned begin, unsigned end) {
  inputs.clear();
  for (unsigned index = begin; index < end; ++index) {
    StringRef spelling = getSpelling(builder.getName(index));
    spelling.consume_front("v");
    spelling = spelling.rtrim("XY");
    unsigned position = spelling.size() == 4 && spelling.starts_with("src")
                            ? spelling.back() - '0'
                            : 3;
    if (position == 3 && spelling != "imm")
      continue;
    // A literal in the middle moves src1 to the field of src2.
    Field field = Field(std::min<size_t>(inputs.size(), 2));
    Input input;
    if (position < 2 || !accumulates(name))
      input.operand = builder.get(index, field);
    input.modifiers = builder.getModifiers(index);
    input.isImmediate = builder.instruction.encoded.getOperand(index).isImm();
    if (input.isImmediate && position < 3)
      input.inlineFloat = getInlineFloat(
          builder, getSpelling(builder.getName(index)), position);
    input.isPermuted = position == 0 && program.laneMap;
    auto selection = position ? OperandName::src1_sel : OperandName::src0_sel;
    if (position < 2 && builder.has(selection))
      input.selection = builder.getImmediate(selection);
    inputs.push_back(input);
  }
  replicateDotConstants(name);
}

AluSource AluBuilder::getSource(const Input &input, Type type, unsigned shift) {
  AluSource source = {input.operand};
  Operand &operand = source.operand;
  source.isPermuted = input.isPermuted;
  if (input.inlineFloat && type.is(bf16) &&
      builder.chip.hasF32ConstantsForBf16())
    operand.value = *input.inlineFloat;
  if (input.selection) {
    std::tie(operand.shift, source.fieldBits) =
        getSelectedField(*input.selection);
    source.extendsSign = input.has(modifier::sext);
  } else if (type.bits <= 16 && input.has(modifier::opSel)) {
    operand.shift = 16;
  }
  operand.shift += shift;
  if (type.bits == 8)
    operand.shift += 8 * builder.getImmediate(OperandName::byte_sel);
  if (operand.shift >= 32)
    builder.lacks("this choice of a source's bytes");
  // A 32-bit literal is extended as the operand's type says.
  if (input.isImmediate && type.is({Type::Signed, 64}) &&
      isUInt<32>(operand.value))
    operand.value = signExtend(operand.value, 32);
  if (input.has(modifier::abs))
    source.clearMask = type.getSignBit();
  if (input.has(modifier::neg))
    source.flipMask = type.getSignBit();
  return source;
}

/// Where a vector instruction puts a result of `bits` bits.
AluResult AluBuilder::getResult(unsigned bits) {
  AluResult result = {builder.get(OperandName::vdst, Field::Dst),
                      uint8_t(bits)};
  if (builder.has(OperandName::dst_sel) && bits <= 32) {
    static constexpr Fill fills[] = {Fill::Zero, Fill::Sign, Fill::Keep,
                                     Fill::Keep};
    std::tie(result.operand.shift, result.fieldBits) =
        getSelectedField(builder.getImmediate(OperandName::dst_sel));
    result.fill = fills[builder.getImmediate(OperandName::dst_unused) & 3];
    return result;
  }
  if (bits != 16)
    return result;
  if (builder.getImmediate(OperandName::src0_modifiers) & modifier::resultOpSel)
    result.operand.shift = 16;
  // On gfx9, only multiply-adds and instructions with op_sel keep the rest.
  bool keeps = builder.declares(OperandName::op_sel) ||
               builder.name.starts_with("V_MAC_") ||
               builder.has(OperandName::imm);
  if (program.isScalar || (builder.chip.zeroesHighHalves() && !keeps))
    result.fill = Fill::Zero;
  return result;
}

/// Adds a step that takes `inputs`. What they lack is implicit: the result's
/// old value, or the carry.
AluStep &AluBuilder::addStep(const Operation &operation, AluResult result) {
  AluStep &step = program.steps.emplace_back();
  step.operation = operation;
  step.result = result;
  for (unsigned i = 0; i < operation.numSources; ++i) {
    unsigned position = operation.reversed && i < 2 ? 1 - i : i;
    Input input = position < inputs.size() ? inputs[position] : Input();
    Type type = operation.sources[i];
    if (!input.operand && type.kind == Type::Mask) {
      input.operand = program.isScalar ? Operand::scalar(slot::scc)
                                       : builder.getLaneMask(slot::vcc);
    } else if (!input.operand) {
      input.operand = result.operand;
      input.modifiers = input.modifiers.value_or(0) & ~modifier::opSel;
    }
    step.sources[i] = getSource(input, type, operation.shifts[i]);
  }

  static constexpr double scales[] = {1, 2, 4, 0.5};
  step.scale = scales[builder.getImmediate(OperandName::omod) & 3];
  step.clamp = builder.getImmediate(OperandName::clamp);
  auto isByteFloat = [](Type type) { return type.isFloat() && type.bits == 8; };
  if (step.clamp &&
      (isByteFloat(operation.result) || isByteFloat(operation.sources[0])))
    builder.lacks("the E5M3 format");
  if (builder.has(OperandName::bitop3))
    step.operation.immediate = builder.getImmediate(OperandName::bitop3);
  return step;
}

void AluBuilder::addFlagResults(AluStep &step) {
  if (program.isScalar) {
    if (builder.definesImplicitly("SCC"))
      step.flagResults.push_back(Operand::scalar(slot::scc));
    return;
  }
  if (Operand mask = builder.get(OperandName::sdst, Field::Dst))
    step.flagResults.push_back(mask);
  else if (builder.definesImplicitly("VCC"))
    step.flagResults.push_back(builder.getLaneMask(slot::vcc));
  if (builder.name.starts_with("V_CMPX_"))
    step.flagResults.push_back(builder.getLaneMask(slot::exec));
}

/// RDNA3 ISA 7.2.1 and 7.5.1: all dot products of 16-bit floats but
/// v_dot2_f32_f16 have a float inline constant in both halves.
void AluBuilder::replicateDotConstants(StringRef name) {
  if (builder.chip.generation < 11 || !name.starts_with("DOT2") ||
      name == "DOT2_F32_F16")
    return;
  for (Input &input : MutableArrayRef(inputs).take_front(2))
    if (input.inlineFloat)
      input.operand.value = (input.operand.value & lowBits(16)) * 0x10001;
}

/// Two results side by side, from two sources or from two fields of one.
void AluBuilder::buildPair(const Operation &operation) {
  unsigned bits = operation.result.bits;
  AluResult whole = program.isScalar ? AluResult{builder.get(0, Field::Dst), 32}
                                     : getResult(2 * bits);
  if (whole.fieldBits != 2 * bits)
    builder.lacks("this choice of the result's bytes");
  bool hasTwoSources = inputs.size() > operation.numSources;
  for (unsigned i = 0; i < 2; ++i) {
    AluResult result = whole;
    result.fieldBits = bits;
    if (bits == 32)
      result.operand = whole.operand.slice(i);
    else
      result.operand.shift += i * bits;
    if (i)
      result.fill = Fill::Keep;

    SmallVector<Input, 4> all = inputs;
    if (hasTwoSources)
      inputs.erase(inputs.begin() + 1 - i);
    AluSource &source = addStep(operation, result).sources[0];
    inputs = all;
    if (!hasTwoSources)
      source.operand.shift += i * operation.sources[0].bits;
    if (source.operand.shift >= 32)
      builder.lacks("this choice of a source's bytes");
  }
}

/// The first two sources hold several elements, with modifiers of their own.
void AluBuilder::buildDot(AluStep &step) {
  bool isPacked = builder.declares(OperandName::neg_lo);
  for (unsigned i = 0; i < 2; ++i) {
    const Input &input = inputs[i];
    AluSource &source = step.sources[i];
    source.clearMask = source.flipMask = 0;
    if (builder.name.contains("_IU")) {
      step.operation.immediate |= input.has(modifier::neg) << i;
    } else if (isPacked && builder.name.ends_with("F16")) {
      source.flipMask = (input.has(modifier::neg) ? 0x8000 : 0) |
                        (input.has(modifier::negHigh) ? 0x80000000 : 0);
    } else if (input.has(modifier::neg | modifier::abs)) {
      builder.lacks("neg and abs on this dot product");
    }
    if (isPacked && builder.declares(OperandName::op_sel_hi))
      source.halves = {{uint8_t(input.has(modifier::opSel) ? 16 : 0),
                        uint8_t(input.has(modifier::opSelHigh) ? 16 : 0)}};
  }
  if (isPacked && builder.declares(OperandName::op_sel_hi))
    step.sources[2].clearMask = 0;
}

bool AluBuilder::buildPacked(StringRef name) {
  bool isMove = name == "MOV_B32";
  std::optional<Operation> operation = findOperation(name, false);
  if (!operation)
    return false;
  collectInputs(name, 0, builder.getNumOperands());
  Operand destination = builder.get(OperandName::vdst, Field::Dst);
  bool hasSelections = builder.declares(OperandName::op_sel_hi);
  unsigned bits = operation->result.bits;
  auto getHalf = [&](Operand operand, bool isHigh) {
    if (bits == 16) {
      operand.shift = isHigh ? 16 : 0;
      return operand;
    }
    // gfx1250 reads one dword of a scalar, for both halves.
    if (builder.chip.hasGfx1250Insts && operand.kind != Operand::Vector)
      isHigh = false;
    return operand.slice(isHigh && operand.dwords > 1);
  };

  SmallVector<Input, 4> whole = inputs;
  for (bool isHigh : {false, true}) {
    inputs = whole;
    if (isMove)
      inputs = {whole[isHigh]};
    for (Input &input : inputs) {
      bool takesHigh = isHigh;
      if (hasSelections)
        takesHigh = input.has(isHigh && !isMove ? modifier::opSelHigh
                                                : modifier::opSel);
      bool negates = input.has(isHigh && hasSelections ? modifier::negHigh
                                                       : modifier::neg);
      // A constant has 32 bits, and zeros above them.
      input.operand.value &= lowBits(32);
      if (input.operand)
        input.operand = getHalf(input.operand, takesHigh);
      input.modifiers = negates ? unsigned(modifier::neg) : 0;
      if (input.selection)
        builder.lacks("SDWA on a packed instruction");
    }
    addStep(*operation, {getHalf(destination, isHigh), uint8_t(bits)});
  }
  return true;
}

/// A multiply-add in f32, where each source and the result may be 16 bits.
bool AluBuilder::buildMixed(StringRef name) {
  Type half = name.ends_with("BF16") ? bf16 : f16;
  Operation operation = findOperation("FMA_MIX", false).value();
  collectInputs(name, 0, builder.getNumOperands());
  for (auto [i, input] : enumerate(inputs)) {
    if (input.has(modifier::opSelHigh)) {
      operation.sources[i] = half;
      continue;
    }
    // LLVM decodes constants as 16-bit, whatever op_sel_hi says.
    constexpr unsigned literal = 255;
    if ((builder.words[1] >> 9 * i & 0x1ff) == literal)
      input.operand.value = builder.words[2];
    else if (input.inlineFloat)
      input.operand.value = *input.inlineFloat;
  }
  AluResult result = {builder.get(OperandName::vdst, Field::Dst)};
  if (!name.starts_with("FMA_MIX_")) {
    operation.result = half;
    result.fieldBits = 16;
    result.operand.shift = name.starts_with("FMA_MIXHI") ? 16 : 0;
  }
  addStep(operation, result);
  return true;
}

bool AluBuilder::buildDual(StringRef names) {
  auto [first, second] = names.split("_X_");
  unsigned middle = builder.find(OperandName::src0Y).value_or(0);
  for (bool isSecond : {false, true}) {
    StringRef name = getBaseName(isSecond ? second : first);
    std::optional<Operation> operation = findOperation(name, false);
    if (!operation)
      return false;
    collectInputs(name, isSecond ? middle : 0,
                  isSecond ? builder.getNumOperands() : middle);
    addStep(*operation,
            {builder.get(isSecond, Field::Dst), operation->result.bits});
  }
  return true;
}

bool AluBuilder::buildVector(StringRef name) {
  if (name.starts_with("DUAL_"))
    return buildDual(builder.fullName.drop_front(strlen("V_DUAL_")));
  program.laneMap = getLaneMap(builder);
  if (name.consume_front("PK_"))
    return buildPacked(name);
  if (name.starts_with("FMA_MIX"))
    return buildMixed(name);
  program.isScalar = name.consume_front("S_");
  std::optional<Operation> operation = findOperation(name, false);
  if (!operation)
    return false;
  collectInputs(name, 0, builder.getNumOperands());

  if (operation->traits & trait::pairwise) {
    buildPair(*operation);
    return true;
  }
  AluResult result = getResult(operation->result.bits);
  if (name.starts_with("SWAP_")) {
    Operand other = inputs[0].operand;
    addStep(*operation, result);
    inputs[0].operand = result.operand;
    addStep(*operation, {other, result.fieldBits});
    return true;
  }
  AluStep &step = addStep(*operation, result);
  addFlagResults(step);
  if (name.starts_with("DOT"))
    buildDot(step);
  return true;
}

bool AluBuilder::buildScalar(StringRef name) {
  program.isScalar = true;
  // S_ADDK_I32 is S_ADD_I32 with a 16-bit immediate, and S_AND_SAVEEXEC_B32 is
  // S_AND_B32 on exec.
  std::string plain = name.str();
  auto remove = [&](StringRef part) {
    size_t at = plain.find(part);
    if (at != std::string::npos)
      plain.erase(at, part.size() - 1);
    return at != std::string::npos;
  };
  bool hasShortImmediate = builder.has(OperandName::simm16) && remove("K_");
  bool savesExec = remove("_SAVEEXEC_"), writesExec = remove("_WREXEC_");
  std::optional<Operation> operation = findOperation(plain, true);
  if (!operation)
    return false;

  unsigned numResults = operation->result.kind != Type::Mask;
  unsigned numInputs = builder.getNumOperands() - numResults;
  if ((operation->traits & trait::accumulates) || accumulates(name))
    numInputs = accumulates(name) ? 2 : 1;
  for (unsigned index = numResults; index < numResults + numInputs; ++index) {
    Input &input = inputs.emplace_back();
    input.operand = builder.indexScalar(builder.get(index, Field::Src0),
                                        builder.getIndex(Field::Src0));
    input.isImmediate = builder.instruction.encoded.getOperand(index).isImm();
  }
  if (hasShortImmediate) {
    uint64_t &value = inputs.back().operand.value;
    value = name.ends_with("U32") ? uint16_t(value) : signExtend(value, 16);
  }
  if (operation->traits & trait::pairwise) {
    buildPair(*operation);
    return true;
  }

  unsigned bits = operation->result.bits;
  AluResult result = {{}, uint8_t(bits), Fill::Zero};
  if (numResults)
    result.operand = builder.indexScalar(builder.get(0, Field::Dst),
                                         builder.getIndex(Field::Dst));
  if (savesExec || writesExec) {
    Operand exec = Operand::scalar(slot::exec, bits / 32);
    inputs.push_back({exec});
    if (savesExec)
      addStep(findOperation(bits == 32 ? "MOV_B32" : "MOV_B64", true).value(),
              result)
          .sources[0] = {exec};
    else
      addStep(*operation, result);
    result.operand = exec;
  }
  addFlagResults(addStep(*operation, result));
  return true;
}

void AluBuilder::noteRegisters() {
  if (!program.isScalar)
    builder.reads(builder.getLaneMask(slot::exec));
  for (AluStep &step : program.steps) {
    for (unsigned i = 0; i < step.operation.numSources; ++i) {
      AluSource &source = step.sources[i];
      unsigned bits = step.operation.sources[i].bits;
      if (step.operation.sources[i].kind == Type::Mask)
        bits = 32;
      builder.reads(source.operand, std::min<unsigned>(bits, source.fieldBits));
    }
    Operand written = step.result.operand;
    bool keeps = step.result.fill == Fill::Keep;
    if (!keeps)
      written.shift = 0;
    builder.writes(written, keeps ? step.result.fieldBits : 32);
    for (Operand mask : step.flagResults)
      builder.writes(mask);
  }
}

/// The `b` of a plain `a ^= b` on two registers of one bank.
std::optional<Operand> AluBuilder::findXoredRegister() const {
  if (!is_contained({"S_XOR_B32", "S_XOR_B64", "V_XOR_B32"}, builder.name) ||
      program.laneMap || builder.has(OperandName::dst_sel))
    return std::nullopt;
  const AluStep &step = program.steps.front();
  Operand a = step.sources[0].operand, b = step.sources[1].operand;
  const Operand &result = step.result.operand;
  if (!result.isRegister() || a.kind != result.kind || b.kind != result.kind ||
      (a.reg == result.reg) == (b.reg == result.reg))
    return std::nullopt;
  return a.reg == result.reg ? b : a;
}

bool AluBuilder::build() {
  StringRef name = builder.name;
  bool isVector = name.consume_front("V_");
  if (!isVector && !name.consume_front("S_"))
    return false;
  if (name.starts_with("MOVREL")) {
    Instruction &instruction = builder.instruction;
    instruction.indexesSource = name.starts_with("MOVRELS");
    instruction.indexesResult = !name.starts_with("MOVRELS_");
    instruction.indexesScalars = !isVector;
    instruction.splitsIndex = name.contains("_2_");
    builder.reads(Operand::scalar(slot::m0));
  }
  if (!(isVector ? buildVector(name) : buildScalar(name)))
    return false;
  noteRegisters();
  builder.instruction.execute = program;
  if (std::optional<Operand> other = findXoredRegister())
    followXorSwaps(builder.instruction, program.steps[0].result.operand,
                   *other);
  return true;
}

bool gcn::sim::buildAlu(Builder &builder) {
  return AluBuilder(builder).build();
}
