//===- Forms.h - Opcodes that do the same work ------------------*- C++ -*-===//
//
// LLVM relates these opcodes in code that it does not export, or only by name.
//
//===----------------------------------------------------------------------===//

#ifndef GCN_MACHINE_FORMS_H
#define GCN_MACHINE_FORMS_H

#include "gcn/Machine/Chip.h"

namespace gcn {

/// The opcode before encoding that has LLVM's `name`.
std::optional<unsigned> findPseudoOpcode(llvm::StringRef name);

/// For an opcode that accumulates in place, the form with a separate result.
std::optional<unsigned> getUntiedForm(unsigned opcode);

/// For an MFMA that accumulates in VGPRs, the form that does so in AGPRs.
std::optional<unsigned> getAGPRForm(unsigned opcode);

/// For a `_term` opcode, which only marks a write of EXEC as part of its
/// block's branch, the instruction itself; otherwise `opcode`.
unsigned getPlainForm(unsigned opcode);

/// The pseudo-instruction that stores `halves` halves of a vector bank to the
/// frame, or loads them. 1, 2, 4, 6 and 8 exist.
unsigned getSpillOpcode(Bank bank, unsigned halves, bool isStore);

/// What such an instruction names as its base, until the frame is lowered.
inline PhysReg getStackPointer() {
  return PhysReg::get(Span::ofWords(Bank::SGPR, 32, 1));
}

/// Where an opcode can stand in a dual-issue instruction.
enum class DualIssueSlots : uint8_t { None, Second, Either };
DualIssueSlots getDualIssueSlots(const Chip &chip, unsigned opcode);

/// One half of a dual-issue instruction. Registers are VGPR numbers, or -1.
struct DualIssueHalf {
  DualIssueSlots slots = DualIssueSlots::None;
  int result = -1;
  std::array<int, 2> sources = {-1, -1};
  unsigned scalars = 0;
  std::optional<int64_t> literal;
};

/// Whether the two meet the limits on banks, results, scalars and literals.
bool canIssueTogether(const Chip &chip, const DualIssueHalf &a,
                      const DualIssueHalf &b);

/// Whether dual issue has a long encoding, with modifiers and any results.
inline bool hasWideDualIssue(const Chip &chip) {
  return chip.getNumRegisters(Bank::VGPR) > 256;
}

/// The scalar instructions that work on a lane mask.
struct MaskOpcodes {
  static const MaskOpcodes &get(const Chip &chip);

  unsigned move, select, bitAnd, bitOr, bitXor, andNot, orNot, bitNot,
      andSaveExec, orSaveExec;
};

} // namespace gcn

#endif // GCN_MACHINE_FORMS_H
