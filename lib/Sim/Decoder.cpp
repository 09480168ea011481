//===- Decoder.cpp - Decode instructions on first use ---------------------===//

#include "Decoder.h"

#include "Builder.h"

#include "llvm/MC/MCAsmInfo.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCDisassembler/MCDisassembler.h"
#include "llvm/MC/MCInstPrinter.h"
#include "llvm/MC/MCRegisterInfo.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/MCTargetOptions.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"

using namespace llvm;
using namespace gcn;
using namespace gcn::sim;

static constexpr unsigned maxInstructionWords = 6;
static constexpr uint64_t maxCachedWords = uint64_t(1) << 22;

static const Target &getTargetWithDisassembler() {
  static const Target &target = []() -> const Target & {
    const Target &result = getLLVMTarget();
    LLVMInitializeAMDGPUDisassembler();
    return result;
  }();
  return target;
}

namespace {
/// LLVM 22's disassembler crashes when a literal would make an instruction
/// longer than the target allows. With this it reads the literal, and the
/// length is checked afterwards.
struct UnlimitedAsmInfo : MCAsmInfo {
  UnlimitedAsmInfo() { MaxInstLength = 4 * maxInstructionWords; }
};
} // namespace

struct Decoder::Disassembler {
  explicit Disassembler(const Chip &chip)
      : target(getTargetWithDisassembler()), triple(hsaTriple),
        registers(target.createMCRegInfo(triple)),
        asmInfo(target.createMCAsmInfo(*registers, triple, MCTargetOptions())),
        subtarget(
            target.createMCSubtargetInfo(triple, chip.name, getFeatures(chip))),
        context(triple, &unlimited, registers.get(), subtarget.get()),
        decoder(target.createMCDisassembler(*subtarget, context)) {}

  static std::string getFeatures(const Chip &chip) {
    std::string features = "+wavefrontsize" + std::to_string(chip.waveSize);
    return chip.hasTrue16() ? features + ",+real-true16" : features;
  }

  const Target &target;
  Triple triple;
  std::unique_ptr<MCRegisterInfo> registers;
  std::unique_ptr<MCAsmInfo> asmInfo;
  UnlimitedAsmInfo unlimited;
  std::unique_ptr<MCSubtargetInfo> subtarget;
  MCContext context;
  std::unique_ptr<MCDisassembler> decoder;
};

Decoder::Decoder(const Kernel &kernel)
    : kernel(kernel),
      disassembler(std::make_unique<Disassembler>(kernel.chip)) {
  const Segment *code = kernel.findSegment(kernel.entry);
  codeBegin = code->begin;
  lastUsed.resize(std::min(maxCachedWords, (code->end - code->begin) / 4));
}

Decoder::~Decoder() = default;

/// LLVM 22's disassembler also crashes on a literal as the number of a barrier.
static bool isBarrierWithLiteral(const Chip &chip, uint32_t word) {
  bool isSop1 = word >> 23 == 0x17d, hasLiteral = (word & 0xfe) == 0xfe;
  unsigned opcode = word >> 8 & 0xff;
  return chip.hasSplitBarriers() && isSop1 && hasLiteral && opcode >= 0x4e &&
         opcode <= 0x57;
}

/// LLVM 22 decodes a matrix operand whose registers do not exist as no
/// register, and then crashes when printing it.
static bool lacksSourceRegister(const MCInst &decoded) {
  for (OperandName name : {OperandName::src0, OperandName::src1}) {
    std::optional<unsigned> index = findOperand(decoded.getOpcode(), name);
    if (index && *index < decoded.getNumOperands() &&
        decoded.getOperand(*index).isReg() &&
        !decoded.getOperand(*index).getReg())
      return true;
  }
  return false;
}

void Decoder::decode(ArrayRef<uint8_t> code, RegisterOffsets offsets,
                     Instruction &instruction) {
  uint32_t words[maxInstructionWords] = {};
  memcpy(words, code.data(), std::min(code.size(), sizeof(words)));
  const MCSubtargetInfo &subtarget = *disassembler->subtarget;
  uint64_t size = 0;
  if (isBarrierWithLiteral(kernel.chip, words[0]) ||
      disassembler->decoder->getInstruction(
          instruction.encoded, size,
          {reinterpret_cast<const uint8_t *>(words), sizeof(words)}, 0,
          nulls()) != MCDisassembler::Success ||
      size > code.size() || lacksSourceRegister(instruction.encoded) ||
      size > disassembler->asmInfo->getMaxInstLength(&subtarget)) {
    instruction.encoded = MCInst();
    instruction.execute = [word = words[0]](Wave &wave) {
      wave.fail(FaultKind::IllegalInstruction,
                "no instruction starts with 0x" + Twine::utohexstr(word));
    };
    return;
  }

  instruction.size = size;
  instruction.timing = getTiming(subtarget, instruction.encoded);
  Builder builder(kernel, *disassembler->registers, words, offsets,
                  instruction);
  if (buildAlu(builder) || buildBarrier(builder) || buildControl(builder) ||
      buildCrossLane(builder) || buildMatrix(builder) ||
      buildScalarMemory(builder) || buildScaledConversion(builder) ||
      buildVectorMemory(builder))
    builder.checkEarlyClobber();
  else
    builder.lacks(StringRef(print(instruction)).split(' ').first);
  builder.finish();
}

const sim::Instruction *Decoder::find(uint64_t address,
                                      RegisterOffsets offsets) {
  const Segment *segment = kernel.findSegment(address);
  if (!segment || !segment->executable || address % 4)
    return nullptr;
  std::unique_ptr<Instruction> &entry = instructions[{address, offsets}];
  if (!entry) {
    entry = std::make_unique<Instruction>();
    decode(ArrayRef(kernel.image).slice(address, segment->end - address),
           offsets, *entry);
  }
  if (uint64_t word = (address - codeBegin) / 4; word < lastUsed.size())
    lastUsed[word] = {entry.get(), offsets};
  return entry.get();
}

std::string Decoder::print(const Instruction &instruction) const {
  if (!instruction.encoded.getOpcode())
    return {};
  std::unique_ptr<MCInstPrinter> printer(
      disassembler->target.createMCInstPrinter(
          disassembler->triple, 0, *disassembler->asmInfo, getInstrInfo(),
          *disassembler->registers));
  std::string text;
  raw_string_ostream os(text);
  printer->printInst(&instruction.encoded, 0, "", *disassembler->subtarget, os);
  return StringRef(text).trim().str();
}
