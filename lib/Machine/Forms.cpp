//===- Forms.cpp - Opcodes that do the same work --------------------------===//

#include "gcn/Machine/Forms.h"
#include "gcn/Machine/Errata.h"

#include "gcn/Machine/Instructions.h"
#include "llvm/MC/MCInstrInfo.h"

using namespace gcn;
using namespace gcn::opcode;
using llvm::StringRef;

/// LLVM numbers its pseudo-instructions in the order of their names, after the
/// ones that all targets share.
std::optional<unsigned> gcn::findPseudoOpcode(StringRef name) {
  unsigned first = ADJCALLSTACKDOWN, end = WWM_COPY + 1;
  while (first < end) {
    unsigned middle = (first + end) / 2;
    int order = getOpcodeName(middle).compare(name);
    if (!order)
      return middle;
    order < 0 ? first = middle + 1 : end = middle;
  }
  return std::nullopt;
}

static std::optional<unsigned> rename(unsigned opcode, StringRef from,
                                      StringRef to) {
  auto [before, after] = getOpcodeName(opcode).split(from);
  if (before.size() == getOpcodeName(opcode).size())
    return std::nullopt;
  return findPseudoOpcode((before + to + after).str());
}

std::optional<unsigned> gcn::getUntiedForm(unsigned opcode) {
  switch (opcode) {
  case V_FMAC_F32_e32:
  case V_FMAC_F32_e64:
    return V_FMA_F32_e64;
  case V_FMAC_F64_e32:
  case V_FMAC_F64_e64:
    return V_FMA_F64_e64;
  case V_MAC_F32_e32:
  case V_MAC_F32_e64:
    return V_MAD_F32_e64;
  case V_FMAC_F16_t16_e64:
    return V_FMA_F16_gfx9_t16_e64;
  case V_FMAC_F16_fake16_e64:
    return V_FMA_F16_gfx9_fake16_e64;
  default:
    if (hasFormat(opcode, Format::WMMA))
      return rename(opcode, "twoaddr", "threeaddr");
    return getEarlyClobberForm(opcode);
  }
}

std::optional<unsigned> gcn::getAGPRForm(unsigned opcode) {
  return rename(opcode, "_vgprcd", "");
}

unsigned gcn::getPlainForm(unsigned opcode) {
  return rename(opcode, "_term", "").value_or(opcode);
}

unsigned gcn::getSpillOpcode(Bank bank, unsigned halves, bool isStore) {
  return *findPseudoOpcode(
      ("SI_SPILL_" + llvm::Twine(bank == Bank::AGPR ? 'A' : 'V') +
       llvm::Twine(16 * halves) + (isStore ? "_SAVE" : "_RESTORE"))
          .str());
}

const MaskOpcodes &MaskOpcodes::get(const Chip &chip) {
  static constexpr MaskOpcodes narrow = {
      S_MOV_B32,          S_CSELECT_B32,    S_AND_B32,  S_OR_B32,
      S_XOR_B32,          S_ANDN2_B32,      S_ORN2_B32, S_NOT_B32,
      S_AND_SAVEEXEC_B32, S_OR_SAVEEXEC_B32};
  static constexpr MaskOpcodes wide = {
      S_MOV_B64,          S_CSELECT_B64,    S_AND_B64,  S_OR_B64,
      S_XOR_B64,          S_ANDN2_B64,      S_ORN2_B64, S_NOT_B64,
      S_AND_SAVEEXEC_B64, S_OR_SAVEEXEC_B64};
  return chip.getLanes() == 32 ? narrow : wide;
}

DualIssueSlots gcn::getDualIssueSlots(const Chip &chip, unsigned opcode) {
  if (chip.getGeneration() < 11 || chip.getLanes() != 32)
    return DualIssueSlots::None;
  bool isWide = hasWideDualIssue(chip);
  switch (getShortForm(opcode).value_or(opcode)) {
  case V_ADD_F32_e32:
  case V_CNDMASK_B32_e32:
  case V_FMAAK_F32:
  case V_FMAC_F32_e32:
  case V_FMAMK_F32:
  case V_MAX_F32_e32:
  case V_MIN_F32_e32:
  case V_MOV_B32_e32:
  case V_MUL_F32_e32:
  case V_SUBREV_F32_e32:
  case V_SUB_F32_e32:
    return DualIssueSlots::Either;
  case V_ADD_U32_e32:
  case V_LSHLREV_B32_e32:
    return isWide ? DualIssueSlots::Either : DualIssueSlots::Second;
  case V_AND_B32_e32:
    return DualIssueSlots::Second;
  case V_ASHRREV_I32_e32:
  case V_FMA_F32_e64:
  case V_LSHRREV_B32_e32:
  case V_MAX_I32_e32:
  case V_MIN_I32_e32:
  case V_SUB_U32_e32:
    return isWide ? DualIssueSlots::Either : DualIssueSlots::None;
  case V_OR_B32_e32:
  case V_XOR_B32_e32:
    return isWide ? DualIssueSlots::Second : DualIssueSlots::None;
  default:
    return DualIssueSlots::None;
  }
}

bool gcn::canIssueTogether(const Chip &chip, const DualIssueHalf &a,
                           const DualIssueHalf &b) {
  int banks = needsDualIssueParity(chip) ? 2 : 4;
  auto sharesBank = [&](unsigned index) {
    return a.sources[index] >= 0 && b.sources[index] >= 0 &&
           a.sources[index] % banks == b.sources[index] % banks &&
           !(chip.getGeneration() >= 12 &&
             a.sources[index] == b.sources[index] &&
             (hasWideDualIssue(chip) || a.sources[1] + b.sources[1] == -2));
  };
  bool hasLiteral = a.literal || b.literal;
  return b.slots != DualIssueSlots::None &&
         (a.slots == DualIssueSlots::Either ||
          b.slots == DualIssueSlots::Either) &&
         ((a.result ^ b.result) & 1 ||
          (hasWideDualIssue(chip) && !hasLiteral)) &&
         !sharesBank(0) && !sharesBank(1) &&
         (!a.literal || !b.literal || a.literal == b.literal) &&
         a.scalars + b.scalars + hasLiteral <= 2;
}
