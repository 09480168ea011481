//===- Instructions.cpp - What kind an instruction is ---------------------===//

#include "gcn/Machine/Instructions.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/MC/MCInstrDesc.h"

using namespace llvm;
using namespace gcn;

bool gcn::hasFormat(unsigned opcode, Format formats) {
  return getDesc(opcode).TSFlags & static_cast<uint64_t>(formats);
}

bool gcn::isMatrix(unsigned opcode) {
  // Moves to and from AGPRs carry the MFMA bit too, but have one source.
  return hasFormat(opcode, Format::MFMA | Format::WMMA | Format::SWMMAC) &&
         findOperand(opcode, OperandName::src2);
}

bool gcn::readsOtherLanes(unsigned opcode) {
  return getDesc(opcode).isConvergent() || hasFormat(opcode, Format::DPP) ||
         isMatrix(opcode);
}

bool gcn::isWholeWaveCopy(unsigned opcode) {
  return opcode == opcode::STRICT_WWM || opcode == opcode::STRICT_WQM ||
         opcode == opcode::WWM_COPY;
}

bool gcn::emitsNothing(unsigned opcode) {
  return getDesc(opcode).isMetaInstruction();
}

bool gcn::isExpandedByEmitter(unsigned opcode) {
  const MCInstrDesc &desc = getDesc(opcode);
  StringRef name = getOpcodeName(opcode);
  // A 16-bit load, store or mixed multiply-add picks its opcode by the half.
  return desc.isReturn() || desc.isCall() || isInlineAssembly(opcode) ||
         name.ends_with("_t16") || opcode == opcode::SI_MASKED_UNREACHABLE;
}

bool gcn::isWorkgroupBarrier(unsigned opcode) {
  return getDesc(opcode).hasUnmodeledSideEffects() &&
         getOpcodeName(opcode).starts_with("S_BARRIER");
}

bool gcn::isDebugInstruction(unsigned opcode) {
  return opcode >= opcode::DBG_VALUE && opcode <= opcode::DBG_LABEL;
}

bool gcn::isInlineAssembly(unsigned opcode) {
  return opcode == opcode::INLINEASM || opcode == opcode::INLINEASM_BR;
}

bool gcn::isEarlyClobber(unsigned opcode, unsigned index) {
  return getDesc(getUnencodedOpcode(opcode))
             .getOperandConstraint(index, MCOI::EARLY_CLOBBER) >= 0;
}

std::optional<unsigned> gcn::getTiedResult(unsigned opcode, unsigned index) {
  int tied = getDesc(opcode).getOperandConstraint(index, MCOI::TIED_TO);
  if (tied < 0)
    return std::nullopt;
  return tied;
}

bool gcn::isALUSource(unsigned opcode, unsigned index) {
  switch (getOperandName(opcode, index)) {
  case OperandName::src0:
  case OperandName::src1:
  case OperandName::src2:
  case OperandName::imm:
    return true;
  default:
    return false;
  }
}

bool gcn::isSourceModifier(unsigned opcode, unsigned index) {
  OperandName next = getOperandName(opcode, index + 1);
  switch (getOperandName(opcode, index)) {
  case OperandName::src0_modifiers:
    return next == OperandName::src0;
  case OperandName::src1_modifiers:
    return next == OperandName::src1;
  case OperandName::src2_modifiers:
    return next == OperandName::src2;
  default:
    return false;
  }
}

std::optional<int64_t> gcn::getModifierDefault(unsigned opcode,
                                               unsigned index) {
  const MCInstrDesc &desc = getDesc(opcode);
  if (index >= desc.getNumOperands() || index < desc.getNumDefs() ||
      desc.operands()[index].RegClass >= 0 || desc.isPreISelOpcode())
    return std::nullopt;
  constexpr int64_t highFromHigh = 8, allRowsOrBanks = 15, wholeWord = 6;
  if (isSourceModifier(opcode, index))
    return hasFormat(opcode, Format::VOP3P) ? highFromHigh : 0;
  switch (getOperandName(opcode, index)) {
  case OperandName::simm16:
    return opcode == opcode::S_ENDPGM ? std::optional<int64_t>(0)
                                      : std::nullopt;
  case OperandName::unnamed:
  case OperandName::addr:
  case OperandName::callee:
  case OperandName::data:
  case OperandName::dst:
  case OperandName::idx:
  case OperandName::imm:
  case OperandName::immX:
  case OperandName::mask:
  case OperandName::sdata:
  case OperandName::src:
  case OperandName::src0:
  case OperandName::src1:
  case OperandName::src2:
  case OperandName::vaddr:
  case OperandName::val:
    return std::nullopt;
  case OperandName::row_mask:
  case OperandName::bank_mask:
    return allRowsOrBanks;
  case OperandName::dst_sel:
  case OperandName::src0_sel:
  case OperandName::src1_sel:
    return wholeWord;
  default:
    return 0;
  }
}

bool gcn::isSwitch(OperandName name) {
  using Name = OperandName;
  return is_contained({Name::a16, Name::bound_ctrl, Name::clamp, Name::compr,
                       Name::d16, Name::da, Name::gds, Name::high, Name::lwe,
                       Name::matrix_a_reuse, Name::matrix_b_reuse, Name::r128,
                       Name::swz, Name::tfe, Name::unorm, Name::vm},
                      name);
}

bool gcn::hasRequiredInputs(unsigned opcode) {
  const MCInstrDesc &desc = getDesc(opcode);
  for (unsigned i = desc.getNumDefs(); i < desc.getNumOperands(); ++i)
    if (!getModifierDefault(opcode, i))
      return true;
  return false;
}

bool gcn::mayBeInlineConstant(int64_t value) {
  if (isInlineInteger(value) || isInlineInteger(static_cast<int32_t>(value)) ||
      (value >> 16 == 0 && isInlineInteger(static_cast<int16_t>(value))))
    return true;
  // 0.5, 1, 2 and 4 of either sign, then 1/(2 pi), in each float format.
  struct FloatFormat {
    unsigned bits;
    uint64_t half, exponentStep, inverseTwoPi;
  };
  static constexpr FloatFormat formats[] = {
      {16, 0x3800, 0x400, 0x3118},
      {16, 0x3f00, 0x80, 0x3e22},
      {32, 0x3f000000, 0x800000, 0x3e22f983},
      {64, 0x3fe0000000000000, 0x10000000000000, 0x3fc45f306dc9c882}};
  return any_of(formats, [&](const FloatFormat &format) {
    uint64_t mask = ~uint64_t{0} >> (64 - format.bits);
    uint64_t bits = value & mask, steps = (bits & mask >> 1) - format.half;
    return bits == format.inverseTwoPi || (steps % format.exponentStep == 0 &&
                                           steps / format.exponentStep < 4);
  });
}
