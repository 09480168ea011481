//===- Encodability.cpp - Ask the encoder about an opcode -----------------===//

#include "Encodability.h"
#include "gcn/Machine/Chip.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/MC/MCAsmInfo.h"
#include "llvm/MC/MCCodeEmitter.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCDisassembler/MCDisassembler.h"
#include "llvm/MC/MCFixup.h"
#include "llvm/MC/MCInst.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/MCRegisterInfo.h"
#include "llvm/MC/MCTargetOptions.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"

using namespace llvm;
using namespace gcn;

static std::optional<MCInst> makeSample(const Chip &chip, unsigned encoded) {
  MCInst sample;
  sample.setOpcode(encoded);
  for (auto [index, info] : enumerate(getDesc(encoded).operands())) {
    if (info.RegClass < 0) {
      sample.addOperand(MCOperand::createImm(0));
      continue;
    }
    RegClass regClass = chip.getOperandClass(encoded, index);
    if (!regClass)
      return std::nullopt;
    sample.addOperand(MCOperand::createReg(
        getRegisterInfo().getRegClass(regClass.getId()).getRegister(0)));
  }
  return sample;
}

/// `V_ADD_F32` of `V_ADD_F32_e64_gfx11`: variants may decode as one another.
static StringRef getStem(unsigned opcode) {
  StringRef name = getOpcodeName(getUnencodedOpcode(opcode));
  if (name.starts_with("IMAGE"))
    return name.take_front(name.find("_V"));
  return name.take_until([](char c) { return c >= 'a' && c <= 'z'; })
      .rtrim('_');
}

namespace {
/// A chip's encoder. It lives as long as the process, as the chip does.
struct Encoder {
  explicit Encoder(const Chip &chip)
      : subtarget(chip.getSubtargetInfo()),
        asmInfo(getLLVMTarget().createMCAsmInfo(
            getRegisterInfo(), Triple(hsaTriple), MCTargetOptions())),
        context(Triple(hsaTriple), asmInfo.get(), &getRegisterInfo(),
                &subtarget),
        emitter(getLLVMTarget().createMCCodeEmitter(getInstrInfo(), context)) {}

  static const Encoder &get(const Chip &chip) {
    static std::mutex mutex;
    static auto &all = *new DenseMap<const Chip *, std::unique_ptr<Encoder>>;
    std::lock_guard lock(mutex);
    std::unique_ptr<Encoder> &encoder = all[&chip];
    if (!encoder)
      encoder = std::make_unique<Encoder>(chip);
    return *encoder;
  }

  SmallVector<char> encode(const MCInst &inst) const {
    SmallVector<char> bytes;
    SmallVector<MCFixup> fixups;
    emitter->encodeInstruction(inst, bytes, fixups, subtarget);
    return bytes;
  }

  const MCSubtargetInfo &subtarget;
  std::unique_ptr<const MCAsmInfo> asmInfo;
  MCContext context;
  std::unique_ptr<MCCodeEmitter> emitter;
};
} // namespace

bool gcn::encodesDifferently(const Chip &chip, unsigned encoded, unsigned index,
                             int64_t first, int64_t second) {
  std::optional<MCInst> sample = makeSample(chip, encoded);
  // Such an opcode takes a register that the chip lacks, which others report.
  if (!sample)
    return true;
  const Encoder &encoder = Encoder::get(chip);
  auto encodeWith = [&](int64_t value) {
    sample->getOperand(index) = MCOperand::createImm(value);
    return encoder.encode(*sample);
  };
  return encodeWith(first) != encodeWith(second);
}

bool gcn::decodesSample(const Chip &chip, unsigned encoded) {
  static std::once_flag initialized;
  std::call_once(initialized, LLVMInitializeAMDGPUDisassembler);
  // The disassembler ends the process on the two oldest generations.
  if (chip.getGeneration() < 8)
    return false;
  std::optional<MCInst> sample = makeSample(chip, encoded);
  if (!sample)
    return false;
  const Encoder &encoder = Encoder::get(chip);
  SmallVector<char> bytes = encoder.encode(*sample);

  // The disassembler adds symbols to its context.
  const MCSubtargetInfo &subtarget = chip.getSubtargetInfo();
  MCContext context(Triple(hsaTriple), encoder.asmInfo.get(),
                    &getRegisterInfo(), &subtarget);
  std::unique_ptr<MCDisassembler> disassembler(
      getLLVMTarget().createMCDisassembler(subtarget, context));
  MCInst decoded;
  uint64_t size;
  std::string notes;
  raw_string_ostream noteStream(notes);
  return disassembler->getInstruction(
             decoded, size,
             arrayRefFromStringRef(StringRef(bytes.data(), bytes.size())), 0,
             noteStream) == MCDisassembler::Success &&
         getStem(decoded.getOpcode()) == getStem(encoded);
}
