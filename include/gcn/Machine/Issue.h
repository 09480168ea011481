//===- Issue.h - An instruction as the hardware issues it -------*- C++ -*-===//
//
// The terms in which Errata.h states its rules.
//
//===----------------------------------------------------------------------===//

#ifndef GCN_MACHINE_ISSUE_H
#define GCN_MACHINE_ISSUE_H

#include "gcn/Machine/Chip.h"
#include "gcn/Machine/Instructions.h"

namespace gcn {

/// The bits of MCInstrDesc::TSFlags that name a unit beside the two ALUs.
namespace unit {
inline constexpr auto trans = Format(1 << 16), smem = Format(1 << 19),
                      flat = Format(1 << 24), ds = Format(1 << 25);
/// Buffer, typed buffer, image (three encodings) and flat.
inline constexpr auto vmem = Format(3 << 17 | 7 << 20 | 1 << 24);
} // namespace unit

/// Classes of instructions, as bits. An instruction can be in several.
namespace kind {
enum : unsigned {
  /// The vector ALU, less the transcendental and the matrix instructions.
  Plain = 1 << 0,
  Transcendental = 1 << 1,
  /// MFMA of 16 bits or fewer or of xf32, of f32, and of f64.
  XDL = 1 << 2,
  SGEMM = 1 << 3,
  DGEMM = 1 << 4,
  /// WMMA that runs beside the vector ALU, which that of f32 does not.
  WMMA = 1 << 5,
  /// Buffer, image, flat, global and scratch instructions.
  VMEM = 1 << 6,
  SMEM = 1 << 7,
  LDS = 1 << 8,
  DPP = 1 << 9,
  Dot = 1 << 10,
  Dual = 1 << 11,
  Packed = 1 << 12,
  /// `v_readlane`, `v_readfirstlane` and `v_writelane`.
  Lane = 1 << 13,
  Permlane = 1 << 14,
  DivFMAS = 1 << 15,
  Shift64 = 1 << 16,
  /// `v_perm_pk16`.
  Lookup = 1 << 17,
  Tensor = 1 << 18,
  SetReg = 1 << 19,
  GetReg = 1 << 20,
  SetVGPRMSB = 1 << 21,
  /// The first instruction of a kernel.
  Entry = 1 << 22,

  VALU = Plain | Transcendental,
  MFMA = XDL | SGEMM | DGEMM,
};
} // namespace kind

/// Inline assembly is not parsed, and counts as a plain vector instruction.
unsigned getKinds(unsigned opcode);

/// What an instruction does with a register, as bits.
namespace role {
enum : unsigned {
  Result = 1 << 0,
  /// What a matrix or dot product is added to.
  Addend = 1 << 1,
  /// What a memory instruction stores.
  Data = 1 << 2,
  /// Any other vector register that is read.
  Input = 1 << 3,
  ScalarResult = 1 << 4,
  LaneSelect = 1 << 5,
  ScalarInput = 1 << 6,
  /// A write of EXEC, and the read of it by every vector instruction.
  SetsExec = 1 << 7,
  Exec = 1 << 8,

  Source = Addend | Data | Input,
  Vector = Result | Source,
  ScalarSource = LaneSelect | ScalarInput,
};
} // namespace role

/// An instruction with physical registers.
struct Issue {
  struct Operand {
    OperandName name = OperandName::unnamed;
    /// One bit of `role`, or 0 for an immediate or a special register.
    unsigned role = 0;
    Span span;
    int64_t immediate = 0;
  };

  explicit Issue(unsigned opcode) : opcode(opcode), kinds(getKinds(opcode)) {}

  void addRegister(OperandName name, PhysReg reg, bool isWrite);
  void addImmediate(OperandName name, int64_t value) {
    operands.push_back({name, 0, {}, value});
  }
  /// The first operand in `roles`, or with `name`. An empty one if none is.
  Operand find(unsigned roles) const;
  Operand find(OperandName name) const;
  /// Whether a register in `roles` overlaps one of `other` in `otherRoles`.
  bool shares(unsigned roles, const Issue &other, unsigned otherRoles) const;

  unsigned opcode, kinds;
  /// For a matrix instruction: its passes, which can depend on its operands.
  unsigned passes = 0;
  llvm::SmallVector<Operand, 4> operands;
};

/// LLVM's names for the two opcodes in a dual-issue one.
std::pair<std::string, std::string> getHalfNames(unsigned dual);
/// Whether an operand of a dual-issue opcode is the second half's first input.
inline bool beginsSecondHalf(OperandName name) {
  return name == OperandName::src0Y_modifiers || name == OperandName::src0Y;
}

} // namespace gcn

#endif // GCN_MACHINE_ISSUE_H
