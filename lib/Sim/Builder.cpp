//===- Builder.cpp - From an MCInst to its behaviour ----------------------===//

#include "Builder.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/MC/MCExpr.h"
#include "llvm/MC/MCInstrDesc.h"
#include "llvm/MC/MCRegisterInfo.h"

using namespace llvm;
using namespace gcn;
using namespace gcn::sim;

/// The parts of LLVM's encoding value for a register.
enum : unsigned {
  numberMask = 0x3ff,
  vgprFlag = 0x400,
  agprFlag = 0x800,
  highHalfFlag = 0x1000
};

StringRef gcn::sim::getBaseName(StringRef opcodeName) {
  StringRef name = opcodeName.take_until(isLower).rtrim('_');
  // Some encoded opcodes have their name twice.
  if (size_t half = name.size() / 2;
      name.take_front(half) == name.drop_front(half))
    return name.take_front(half);
  return name;
}

Builder::Builder(const Kernel &kernel, const MCRegisterInfo &registers,
                 ArrayRef<uint32_t> words, RegisterOffsets offsets,
                 Instruction &instruction)
    : kernel(kernel), chip(kernel.chip), instruction(instruction),
      desc(getDesc(instruction.encoded.getOpcode())), words(words),
      fullName(getOpcodeName(getUnencodedOpcode(desc.getOpcode()))),
      name(getBaseName(fullName)), registers(registers), offsets(offsets) {
  // Index mode leaves memory instructions alone.
  if (chip.hasIndexMode() && !name.starts_with("V_") &&
      !name.starts_with("S_MOVREL"))
    this->offsets = 0;
}

unsigned Builder::getIndex(Field field) const {
  return name.starts_with("S_MOVREL")
             ? uint16_t(offsets >> 16 * unsigned(field))
             : 0;
}

unsigned Builder::getNumOperands() const {
  return std::min(instruction.encoded.getNumOperands(), desc.getNumOperands());
}

OperandName Builder::getName(unsigned index) const {
  return getOperandName(desc.getOpcode(), index);
}

bool Builder::declares(OperandName name) const {
  return findOperand(desc.getOpcode(), name).has_value();
}

std::optional<unsigned> Builder::find(OperandName name) const {
  std::optional<unsigned> index = findOperand(desc.getOpcode(), name);
  return index && *index < getNumOperands() ? index : std::nullopt;
}

int64_t Builder::getImmediate(OperandName name, int64_t otherwise) const {
  std::optional<unsigned> index = find(name);
  if (!index || !instruction.encoded.getOperand(*index).isImm())
    return otherwise;
  return instruction.encoded.getOperand(*index).getImm();
}

std::optional<unsigned> Builder::getModifiers(unsigned index) const {
  if (!index || !getSpelling(getName(index - 1)).ends_with("_modifiers"))
    return std::nullopt;
  return getImmediate(getName(index - 1));
}

bool Builder::definesImplicitly(StringRef registerPrefix) const {
  return any_of(desc.implicit_defs(), [&](MCPhysReg reg) {
    return StringRef(registers.getName(reg)).starts_with(registerPrefix);
  });
}

Operand Builder::checkAllocated(Operand operand, char bank, unsigned number,
                                unsigned limit) {
  if (number + operand.dwords <= limit)
    return operand;
  reject(FaultKind::UnallocatedRegister,
         Twine(bank) + Twine(std::max(number, limit)) + " is beyond the " +
             Twine(limit) + " " + Twine(toUpper(bank)) +
             "GPRs that the kernel descriptor allocates");
  return operand;
}

Operand Builder::indexScalar(Operand operand, unsigned offset) {
  if (operand.kind != Operand::Scalar || !offset)
    return operand;
  operand.reg += offset;
  return checkAllocated(operand, 's', operand.reg, kernel.numSgprs);
}

Operand Builder::getRegister(MCRegister reg, Field field) {
  StringRef spelling = registers.getName(reg);
  unsigned encoding = registers.getEncodingValue(reg);
  unsigned number = encoding & numberMask;
  if (spelling.starts_with("SGPR_NULL"))
    return Operand::constant(0);

  // A tuple's name lists its registers.
  if (encoding & (vgprFlag | agprFlag)) {
    if (field != Field::Fixed)
      number += uint16_t(offsets >> 16 * unsigned(field));
    bool isAgpr = encoding & agprFlag;
    Operand operand = {Operand::Vector, uint8_t(spelling.count("GPR")),
                       uint8_t(encoding & highHalfFlag ? 16 : 0),
                       uint16_t(number + (isAgpr ? kernel.firstAgpr : 0))};
    if (isAgpr)
      return checkAllocated(operand, 'a', number,
                            kernel.numVectorRegisters - kernel.firstAgpr);
    // AGPRs are other names for the registers from accum_offset on, which
    // hand-written code also uses as VGPRs.
    return checkAllocated(operand, 'v', number, kernel.numVectorRegisters);
  }
  if (spelling.starts_with("SGPR"))
    return checkAllocated(Operand::scalar(number, spelling.count("GPR")), 's',
                          number, kernel.numSgprs);
  if (spelling.starts_with("TTMP"))
    return Operand::scalar(number, spelling.count("TTMP"));

  Operand operand =
      StringSwitch<Operand>(spelling)
          .Cases({"VCC", "EXEC"}, Operand::scalar(number, 2))
          .StartsWith("VCC_", Operand::scalar(number))
          .StartsWith("EXEC_", Operand::scalar(number))
          // Nothing but the hardware reads them, which knows where scratch is.
          .StartsWith("FLAT_SCR", Operand::constant(0))
          .StartsWith("M0", Operand::scalar(slot::m0))
          .Case("SRC_SCC", Operand::scalar(slot::scc))
          .StartsWith("SRC_SHARED_BASE", Operand::constant(sharedAperture))
          .StartsWith("SRC_PRIVATE_BASE", Operand::constant(privateAperture))
          .StartsWith("SRC_SHARED_LIMIT",
                      Operand::constant(sharedAperture | lowBits(32)))
          .StartsWith("SRC_PRIVATE_LIMIT",
                      Operand::constant(privateAperture | lowBits(32)))
          .Case("SRC_FLAT_SCRATCH_BASE_HI",
                Operand::constant(flatScratchBase >> 32))
          .StartsWith("SRC_FLAT_SCRATCH_BASE",
                      Operand::constant(flatScratchBase))
          .Default({});
  if (!operand)
    lacks("the register " + spelling.lower());
  return operand;
}

Operand Builder::get(unsigned index, Field field) {
  if (index < getNumOperands()) {
    const MCOperand &operand = instruction.encoded.getOperand(index);
    int64_t value;
    if (operand.isReg() && operand.getReg())
      return getRegister(operand.getReg(), field);
    if (operand.isImm())
      return Operand::constant(operand.getImm());
    if (operand.isExpr() && operand.getExpr()->evaluateAsAbsolute(value))
      return Operand::constant(value);
  }
  reject(FaultKind::IllegalInstruction, "an operand is not validly encoded");
  return {};
}

Operand Builder::get(OperandName name, Field field) {
  std::optional<unsigned> index = find(name);
  return index ? get(*index, field) : Operand();
}

Operand Builder::reads(Operand operand, unsigned bits) {
  if (operand.isRegister())
    instruction.reads.emplace_back(operand, bits);
  return operand;
}

Operand Builder::writes(Operand operand, unsigned bits) {
  if (operand.isRegister())
    instruction.writes.emplace_back(operand, bits);
  return operand;
}

void Builder::reject(FaultKind kind, const Twine &message) {
  if (!rejection)
    rejection.emplace(kind, message.str());
}

/// Makes `instruction` find no written value in the vector register `reg`.
static void spoilFirst(sim::Instruction &instruction, unsigned reg) {
  instruction.execute = [=, execute = instruction.execute](Wave &wave) {
    forEachLane(wave.getExec(),
                [&](unsigned lane) { wave.writeLane(reg, lane, {0, ~0u}); });
    execute(wave);
  };
}

void Builder::checkEarlyClobber() {
  unsigned opcode = getUnencodedOpcode(desc.getOpcode());
  opcode = getEarlyClobberForm(opcode).value_or(opcode);
  // One encoding stands for the forms with and without the constraint.
  bool isMad = chip.hasEarlyClobberMad() &&
               (name == "V_MAD_U64_U32" || name == "V_MAD_I64_I32");
  if (isMad)
    opcode = opcode::V_MAD_U64_U32_gfx11_e64;
  if (!name.starts_with("V_") || !has(OperandName::vdst) ||
      getDesc(opcode).getOperandConstraint(0, MCOI::EARLY_CLOBBER) == -1)
    return;
  RegisterRange result = get(OperandName::vdst, Field::Dst);
  static constexpr OperandName sources[] = {
      OperandName::src0, OperandName::src1, OperandName::src2};
  // An MFMA has read A and B before it writes. LLVM's flag covers them only
  // because it cannot be given for the addend alone.
  for (unsigned i = name.starts_with("V_MFMA") ? 2 : 0; i < 3; ++i) {
    RegisterRange source = get(sources[i], Field(i));
    bool isAccumulator = i == 2 && source.firstSlot == result.firstSlot &&
                         source.count == result.count;
    // LLVM leaves the addend's high word undefined where it needs only the low
    // word of the result, and may then put the one in place of the other.
    if (isMad && i == 2 && source.firstSlot + 1 == result.firstSlot)
      spoilFirst(instruction, result.firstSlot - slot::firstVector);
    else if (source.overlaps(result) && !isAccumulator)
      reject(FaultKind::EarlyClobber,
             "the result is written early, and overlaps src" + Twine(i));
  }
}

void Builder::finish() {
  if (!rejection)
    findHazardRules(*this);
  if (!rejection)
    return;
  instruction.reads.clear();
  instruction.writes.clear();
  instruction.loads = {};
  instruction.execute = [reason = *rejection](Wave &wave) {
    wave.fail(reason.first, reason.second);
  };
}
