//===- Disassembler.cpp - LLVM's disassembler, for any bytes --------------===//

#include "Disassembler.h"

#include "gcn/Machine/Opcodes.h"
#include "llvm/MC/MCExpr.h"
#include "llvm/MC/MCInstPrinter.h"
#include "llvm/MC/MCTargetOptions.h"
#include "llvm/Support/TargetSelect.h"

using namespace llvm;
using namespace gcn;
using namespace gcn::sim;

static const Target &getTargetWithDisassembler() {
  static const Target &target = []() -> const Target & {
    const Target &result = getLLVMTarget();
    LLVMInitializeAMDGPUDisassembler();
    return result;
  }();
  return target;
}

static std::string getFeatures(const sim::Chip &chip) {
  std::string features = "+wavefrontsize" + std::to_string(chip.waveSize);
  return chip.hasTrue16() ? features + ",+real-true16" : features;
}

Disassembler::Disassembler(const Chip &chip)
    : chip(chip), target(getTargetWithDisassembler()), triple(hsaTriple),
      registers(target.createMCRegInfo(triple)),
      asmInfo(target.createMCAsmInfo(*registers, triple, MCTargetOptions())),
      subtarget(
          target.createMCSubtargetInfo(triple, chip.name, getFeatures(chip))),
      context(triple, &unlimited, registers.get(), subtarget.get()),
      decoder(target.createMCDisassembler(*subtarget, context)) {}

/// LLVM crashes on a literal as the number of a barrier.
static bool isBarrierWithLiteral(const sim::Chip &chip, uint32_t word) {
  bool isSop1 = word >> 23 == 0x17d, hasLiteral = (word & 0xfe) == 0xfe;
  unsigned opcode = word >> 8 & 0xff;
  return chip.hasSplitBarriers() && isSop1 && hasLiteral && opcode >= 0x4e &&
         opcode <= 0x57;
}

/// LLVM decodes a matrix operand whose registers do not exist, and SDWA's
/// reserved values, and then crashes when printing them.
static bool hasInvalidOperand(const MCInst &decoded) {
  for (unsigned index = 0; index < decoded.getNumOperands(); ++index) {
    const MCOperand &operand = decoded.getOperand(index);
    switch (getOperandName(decoded.getOpcode(), index)) {
    case OperandName::src0:
    case OperandName::src1:
      if (operand.isReg() && !operand.getReg())
        return true;
      break;
    case OperandName::src0_sel:
    case OperandName::src1_sel:
    case OperandName::dst_sel:
      if (operand.isImm() && operand.getImm() > 6)
        return true;
      break;
    case OperandName::dst_unused:
      if (operand.isImm() && operand.getImm() > 2)
        return true;
      break;
    default:
      break;
    }
  }
  return false;
}

unsigned Disassembler::decodeUnchecked(const Words &words,
                                       MCInst &decoded) const {
  uint64_t size = 0;
  decoded = MCInst();
  ArrayRef bytes(reinterpret_cast<const uint8_t *>(&words), sizeof(words));
  bool isValid = decoder->getInstruction(decoded, size, bytes, 0, nulls()) ==
                 MCDisassembler::Success;
  return isValid ? size : 0;
}

/// LLVM takes the constant K of v_fmaak and its kin for an operand code if it
/// is 128 to 255. Decodes such an instruction with a stand-in for K, and
/// returns 0 for any other.
unsigned Disassembler::decodeSmallConstant(Words words, MCInst &decoded) const {
  constexpr uint32_t standIn = 0x1234, dualEncoding = 0x32;
  uint32_t constant =
      std::exchange(words[words[0] >> 26 == dualEncoding ? 2 : 1], standIn);
  if (constant < 128 || constant > 255)
    return 0;
  unsigned size = decodeUnchecked(words, decoded);
  StringRef name = getOpcodeName(decoded.getOpcode());
  if (!name.contains("AK_F") && !name.contains("MK_F"))
    return 0;
  for (MCOperand &operand : decoded) {
    int64_t value = operand.isImm() ? operand.getImm() : 0;
    if (operand.isExpr())
      operand.getExpr()->evaluateAsAbsolute(value);
    if (uint32_t(value) == standIn)
      operand = MCOperand::createImm(value - standIn + constant);
  }
  return size;
}

unsigned Disassembler::decode(const Words &words, MCInst &decoded) const {
  if (isBarrierWithLiteral(chip, words[0]))
    return 0;
  unsigned size = decodeSmallConstant(words, decoded);
  if (!size)
    size = decodeUnchecked(words, decoded);
  if (!size || size > asmInfo->getMaxInstLength(subtarget.get()) ||
      hasInvalidOperand(decoded))
    return 0;
  return size;
}

std::string Disassembler::print(const MCInst &decoded) const {
  std::unique_ptr<MCInstPrinter> printer(target.createMCInstPrinter(
      triple, 0, *asmInfo, getInstrInfo(), *registers));
  std::string text;
  raw_string_ostream os(text);
  printer->printInst(&decoded, 0, "", *subtarget, os);
  return StringRef(text).trim().str();
}
