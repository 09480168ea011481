//===- Selection.cpp - What selection asks of a chip ----------------------===//

#include "gcn/Machine/Selection.h"
#include "gcn/Machine/Forms.h"
#include "gcn/Machine/Instructions.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/Twine.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

using namespace gcn;
using namespace llvm;

bool gcn::hasNativeSelector(const Chip &chip) {
  return (chip.hasFeature("mai-insts") || chip.hasFeature("gfx10-3-insts")) &&
         chip.getGeneration() <= 12;
}

std::optional<unsigned> gcn::findOpcodeOn(const Chip &chip, const Twine &name) {
  SmallString<64> text;
  std::optional<unsigned> found = findPseudoOpcode(name.toStringRef(text));
  return found && chip.hasOpcode(*found) ? found : std::nullopt;
}

std::optional<unsigned> gcn::findVectorOpcode(const Chip &chip,
                                              const Twine &stem) {
  static constexpr StringLiteral suffixes[] = {
      "_gfx9_fake16_e64", "_fake16_e64", "_gfx9_e64", "_e64",
      "_opsel_e64",       "_pseudo_e64", ""};
  for (StringRef suffix :
       ArrayRef(suffixes).drop_front(chip.getGeneration() < 11 ? 2 : 0))
    if (std::optional<unsigned> found = findOpcodeOn(chip, stem + suffix))
      return found;
  return std::nullopt;
}

unsigned gcn::getWideMadOpcode(const Chip &chip, bool isSigned) {
  using namespace opcode;
  if (chip.hasOpcode(V_MAD_NC_U64_U32_e64))
    return isSigned ? V_MAD_NC_I64_I32_e64 : V_MAD_NC_U64_U32_e64;
  if (chip.hasFeature("mad-intra-fwd-bug"))
    return isSigned ? V_MAD_I64_I32_gfx11_e64 : V_MAD_U64_U32_gfx11_e64;
  return isSigned ? V_MAD_I64_I32_e64 : V_MAD_U64_U32_e64;
}

bool gcn::isInlineConstant(uint64_t value, unsigned bits) {
  if (isInlineInteger(SignExtend64(value, bits)))
    return true;
  // 0.5, 1, 2 and 4 differ in the exponent alone.
  unsigned fraction = bits == 16 ? 10 : bits == 32 ? 23 : 52;
  uint64_t magnitude = value & maskTrailingOnes<uint64_t>(bits - 1);
  uint64_t half = maskTrailingOnes<uint64_t>(bits - fraction - 2) - 1;
  uint64_t inverseTwoPi = bits == 16   ? 0x3118
                          : bits == 32 ? 0x3e22f983
                                       : 0x3fc45f306dc9c882;
  return (value & maskTrailingOnes<uint64_t>(bits)) == inverseTwoPi ||
         (unsigned(countr_zero(magnitude)) >= fraction &&
          (magnitude >> fraction) - half < 4);
}

RegClass gcn::getValueClass(const Chip &chip, Bank bank, unsigned words) {
  if (bank == Bank::LaneMask)
    return RegClass::parse(chip.getLanes() == 32 ? "sreg_32_xm0_xexec"
                                                 : "sreg_64_xexec");
  std::string bits = std::to_string(32 * words);
  if (bank == Bank::SGPR)
    return RegClass::parse("sgpr_" + bits);
  if (words == 1)
    return RegClass::parse("vgpr_32");
  return RegClass::parse(
      "vreg_" + bits +
      (getTupleAlignment(chip, bank, words) > 1 ? "_align2" : ""));
}

unsigned gcn::getTupleAlignment(const Chip &chip, Bank bank, unsigned words) {
  if (words == 1)
    return 1;
  if (bank == Bank::SGPR)
    return words == 2 ? 2 : 4;
  return chip.isAligned(PhysReg::get(Span::ofWords(bank, 1, 2))) ? 1 : 2;
}

AddressKind gcn::getAddressKind(unsigned addressSpace) {
  switch (addressSpace) {
  case AMDGPUAS::FLAT_ADDRESS:
    return AddressKind::Flat;
  case AMDGPUAS::LOCAL_ADDRESS:
    return AddressKind::LDS;
  case AMDGPUAS::PRIVATE_ADDRESS:
    return AddressKind::Scratch;
  case AMDGPUAS::BUFFER_RESOURCE:
    return AddressKind::Buffer;
  default:
    return AddressKind::Global;
  }
}

bool gcn::holdsOffset(const Chip &chip, AddressKind kind, int64_t offset) {
  bool isLong = chip.getGeneration() >= 12;
  switch (kind) {
  case AddressKind::Scalar:
    return offset % 4 == 0 && isUIntN(isLong ? 23 : 20, offset);
  case AddressKind::Global:
    return isIntN(isLong ? 24 : chip.getGeneration() == 10 ? 12 : 13, offset);
  case AddressKind::Flat:
    // The register alone says which memory it is.
    return offset == 0;
  case AddressKind::Scratch:
    return isUIntN(isLong ? 23 : chip.getGeneration() == 10 ? 11 : 12, offset);
  case AddressKind::Buffer:
    return isUIntN(isLong ? 23 : 12, offset);
  case AddressKind::LDS:
    return isUInt<16>(offset);
  }
  llvm_unreachable("unknown kind of address");
}

SelectionFacts::SelectionFacts(const Chip &chip)
    : hasSignedVectorOffset(chip.hasFeature("gfx1250-insts")),
      repeatsScalarLowWord(hasSignedVectorOffset),
      hasGlobalScratch(chip.hasFeature("globally-addressable-scratch")),
      hasWideBufferSize(chip.hasFeature("45-bit-num-records-buffer-resource")),
      ignoresSignallingNaN(chip.getGeneration() >= 12),
      needsOffsetRegister(chip.hasFeature("restricted-soffset")),
      hasWideLiterals(chip.hasFeature("64-bit-literals")),
      keepsOtherHalf(!chip.hasFeature("sramecc-support")),
      mayIgnoreTrap(chip.hasFeature("priv-enabled-trap2-nop-bug")),
      misreadsPlainFP8(chip.hasFeature("cvt-fp8-vop1-bug")),
      replaysLoads(chip.hasFeature("xnack-support")),
      hasFastDoubles(chip.getGeneration() < 10),
      reachesScratchByBuffer(!chip.hasFeature("architected-flat-scratch") &&
                             !chip.hasFeature("enable-flat-scratch")),
      accumulatesInVGPRs(chip.hasFeature("gfx90a-insts") ||
                         !chip.hasFeature("mai-insts")),
      cachePolicyBits(chip.getGeneration() >= 12 ? 0x3f : 0x17),
      swizzleBit(chip.getGeneration() >= 12 ? 0x40 : 0x8) {}
