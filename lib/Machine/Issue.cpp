//===- Issue.cpp - An instruction as the hardware issues it ---------------===//

#include "gcn/Machine/Issue.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/MC/MCInstrInfo.h"

#include <atomic>

using namespace gcn;
using llvm::StringRef;

static unsigned classifyMatrix(unsigned opcode, StringRef name) {
  if (!hasFormat(opcode, Format::MFMA))
    return name.contains("X4_F32") ? kind::Plain : kind::WMMA;
  if (name.starts_with("V_MFMA_F64"))
    return kind::DGEMM;
  return name.contains("X1F32") || name.contains("X2F32") ||
                 name.contains("X4F32")
             ? kind::SGEMM
             : kind::XDL;
}

static unsigned classify(unsigned opcode) {
  StringRef name = getOpcodeName(opcode);
  if (isInlineAssembly(opcode))
    return kind::Plain;
  if (isMatrix(opcode))
    return classifyMatrix(opcode, name);
  if (name.starts_with("TENSOR_"))
    return kind::Tensor;
  // A load into LDS has the VALU bit too.
  if (hasFormat(opcode, unit::vmem))
    return kind::VMEM;
  if (hasFormat(opcode, unit::ds))
    return kind::LDS;
  if (hasFormat(opcode, unit::smem))
    return kind::SMEM;

  unsigned kinds =
      llvm::StringSwitch<unsigned>(name)
          .StartsWith("S_SETREG", kind::SetReg)
          .StartsWith("S_GETREG", kind::GetReg)
          .Case("S_SET_VGPR_MSB", kind::SetVGPRMSB)
          .StartsWith("V_DOT", kind::Dot)
          .StartsWith("V_DUAL_", kind::Dual | kind::Plain)
          .StartsWith("V_PK_", kind::Packed)
          .StartsWith("V_PERMLANE", kind::Permlane)
          .StartsWith("V_DIV_FMAS", kind::DivFMAS)
          .StartsWith("V_PERM_PK16", kind::Lookup)
          .Cases({"V_READLANE_B32", "V_READFIRSTLANE_B32", "V_WRITELANE_B32"},
                 kind::Lane)
          .Cases(
              {"V_LSHLREV_B64_e64", "V_LSHRREV_B64_e64", "V_ASHRREV_I64_e64"},
              kind::Shift64)
          .Default(0);
  if (hasFormat(opcode, Format::DPP))
    kinds |= kind::DPP;
  if (hasFormat(opcode, Format::VALU))
    kinds |=
        hasFormat(opcode, unit::trans) ? kind::Transcendental : kind::Plain;
  return kinds;
}

unsigned gcn::getKinds(unsigned opcode) {
  constexpr unsigned isKnown = 1u << 31;
  static std::array<std::atomic<unsigned>, 1 << 16> cache;
  assert(opcode < cache.size() && "LLVM's opcodes have 16 bits");
  unsigned kinds = cache[opcode];
  if (!kinds)
    cache[opcode] = kinds = classify(opcode) | isKnown;
  return kinds & ~isKnown;
}

static unsigned getSourceRole(const Issue &issue, OperandName name) {
  if (name == OperandName::vdata || name == OperandName::vdata_in)
    return role::Data;
  // In a sparse WMMA, src2 is the index.
  OperandName addend = hasFormat(issue.opcode, Format::SWMMAC)
                           ? OperandName::src_tied_def
                           : OperandName::src2;
  return name == addend && issue.kinds & (kind::MFMA | kind::WMMA | kind::Dot)
             ? role::Addend
             : role::Input;
}

void Issue::addRegister(OperandName name, PhysReg reg, bool isWrite) {
  Span span = reg.getSpan();
  unsigned its = 0;
  if (reg.isExec()) {
    span = {Span::spaceSize, 1};
    its = isWrite ? role::SetsExec : role::Exec;
  } else if (span.getBank() != Bank::SGPR) {
    its = isWrite ? role::Result : getSourceRole(*this, name);
  } else if (span.size) {
    its = isWrite                                           ? role::ScalarResult
          : kinds & kind::Lane && name == OperandName::src1 ? role::LaneSelect
                                                            : role::ScalarInput;
  }
  operands.push_back({name, its, span, 0});
}

Issue::Operand Issue::find(unsigned roles) const {
  for (const Operand &operand : operands)
    if (operand.role & roles)
      return operand;
  return {};
}

Issue::Operand Issue::find(OperandName name) const {
  for (const Operand &operand : operands)
    if (operand.name == name)
      return operand;
  return {};
}

bool Issue::shares(unsigned roles, const Issue &other,
                   unsigned otherRoles) const {
  for (const Operand &mine : operands)
    if (mine.role & roles)
      for (const Operand &theirs : other.operands)
        if (theirs.role & otherRoles && mine.span.overlaps(theirs.span))
          return true;
  return false;
}

/// As in V_DUAL_ADD_F32_e32_X_MOV_B32_e32_e96_gfx1250.
std::pair<std::string, std::string> gcn::getHalfNames(unsigned dual) {
  StringRef name = getOpcodeName(dual).rsplit("_gfx").first;
  name.consume_front("V_DUAL_");
  name.consume_back("_e96");
  auto [first, second] = name.split("_X_");
  if (second == "BITOP2_B32_e64")
    second = "BITOP3_B32_e64";
  return {("V_" + first).str(), ("V_" + second).str()};
}
