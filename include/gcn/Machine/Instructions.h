//===- Instructions.h - What kind an instruction is -------------*- C++ -*-===//
//
// Names for the bits that LLVM keeps with each opcode, and the facts about
// operands that its tables lack.
//
//===----------------------------------------------------------------------===//

#ifndef GCN_MACHINE_INSTRUCTIONS_H
#define GCN_MACHINE_INSTRUCTIONS_H

#include "gcn/Machine/Opcodes.h"

namespace gcn {

/// The bits of MCInstrDesc::TSFlags.
enum class Format : uint64_t {
  SALU = 1ull << 0,
  VALU = 1ull << 1,
  SOP2 = 1ull << 3,
  SOPC = 1ull << 4,
  VOP1 = 1ull << 7,
  VOP2 = 1ull << 8,
  VOPC = 1ull << 9,
  VOP3 = 1ull << 10,
  VOP3P = 1ull << 12,
  SDWA = 1ull << 14,
  DPP = 1ull << 15,
  Transcendental = 1ull << 16,
  MFMA = 1ull << 54,
  WMMA = 1ull << 59,
  SWMMAC = 1ull << 63,
};

constexpr Format operator|(Format a, Format b) {
  return static_cast<Format>(static_cast<uint64_t>(a) |
                             static_cast<uint64_t>(b));
}

/// Whether the opcode has any of `formats`.
bool hasFormat(unsigned opcode, Format formats);

/// MFMA and WMMA, with the sparse forms.
bool isMatrix(unsigned opcode);

/// Whether the result of one lane may depend on a register of another lane.
bool readsOtherLanes(unsigned opcode);

/// Whether it is a copy that runs with more lanes than the code around it.
bool isWholeWaveCopy(unsigned opcode);

/// The operands that, with `offset`, say where an access goes.
inline constexpr OperandName addressOperands[] = {
    OperandName::addr,  OperandName::vaddr,   OperandName::saddr,
    OperandName::srsrc, OperandName::soffset, OperandName::sbase,
    OperandName::cpol,  OperandName::swz};
/// With this bit of `cpol`, `vaddr` counts in elements of the access's size.
inline constexpr int64_t scalesOffset = 1 << 11;
/// Whether the `vaddr` of a buffer access starts with an index.
inline bool takesIndex(unsigned opcode) {
  return getOpcodeName(opcode).contains("IDXEN");
}

/// Whether the opcode takes no room in the object.
bool emitsNothing(unsigned opcode);
/// Whether LLVM's emitter lowers this pseudo-instruction itself.
bool isExpandedByEmitter(unsigned opcode);
/// `s_barrier`, and the halves and named forms of later chips.
bool isWorkgroupBarrier(unsigned opcode);
bool isDebugInstruction(unsigned opcode);
bool isInlineAssembly(unsigned opcode);

/// Whether the result at `index` is written before all inputs are read.
bool isEarlyClobber(unsigned opcode, unsigned index);

/// The result whose register the operand at `index` must share.
std::optional<unsigned> getTiedResult(unsigned opcode, unsigned index);

/// Whether the operand at `index` is one of the ALU's sources, which share the
/// constant bus and the literal.
bool isALUSource(unsigned opcode, unsigned index);

/// For an operand that is an option of the instruction and not an input, such
/// as `clamp` or `offset`, the value that asks for nothing.
std::optional<int64_t> getModifierDefault(unsigned opcode, unsigned index);

/// Whether a modifier is only ever off or on.
bool isSwitch(OperandName name);

/// Whether the opcode's table lists an operand that is no result or modifier.
bool hasRequiredInputs(unsigned opcode);

/// Whether the operand at `index` holds `neg`, `abs` and the like for the next.
bool isSourceModifier(unsigned opcode, unsigned index);

/// Whether an operand of some type can hold `value` without a literal.
bool mayBeInlineConstant(int64_t value);
/// Whether an operand of any type can.
inline bool isInlineInteger(int64_t value) {
  return value >= -16 && value <= 64;
}

/// Whether the `simm16` of an `s_setreg` names the MODE register.
inline bool namesModeRegister(int64_t simm16) { return (simm16 & 0x3f) == 1; }

} // namespace gcn

#endif // GCN_MACHINE_INSTRUCTIONS_H
