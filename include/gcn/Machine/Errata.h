//===- Errata.h - Code that the hardware gets wrong -------------*- C++ -*-===//
//
// One table of the hazards and errata that LLVM 22 lacks or can overlook.
// docs/errata.md explains each row.
//
//===----------------------------------------------------------------------===//

#ifndef GCN_MACHINE_ERRATA_H
#define GCN_MACHINE_ERRATA_H

#include "gcn/Machine/Issue.h"

namespace gcn {

enum class Remedy : uint8_t {
  // For two instructions: what must lie between them.
  /// Any instruction, and `s_nop` for as many as it says.
  WaitStates,
  /// Vector ALU instructions, such as `v_nop`.
  VectorInstructions,
  /// An instruction of another kind than the first.
  ClauseBreak,

  // For one instruction.
  /// The halves of a dual-issue instruction go one after the other.
  Split,
  /// src0 and src1 change places.
  Commute,
  /// src0 is read from a low register.
  MoveAmount,
  /// `v_nop` follows it.
  VectorNopAfter,
  /// A wait for all but a few tensor instructions precedes it.
  DrainTensors,
  /// `v_nop` and a prefetch precede it.
  EntrySequence,
};

struct Erratum {
  /// Instructions of any of `kinds`, and their registers in any of `roles`.
  struct Side {
    unsigned kinds = 0, roles = 0;
  };

  bool isForPair() const { return second.kinds; }

  llvm::StringLiteral name;
  bool (*affects)(const Chip &chip);
  /// Two instructions clash if they share a register, or if neither side has
  /// roles. An erratum of one instruction has no second side.
  Side first, second;
  Remedy remedy;
  /// How much must lie between the two.
  unsigned (*getDistance)(const Chip &chip, const Issue &first) = nullptr;
  /// A further condition, if there is one. One instruction is passed twice.
  bool (*holds)(const Issue &first, const Issue &second) = nullptr;
};

llvm::ArrayRef<Erratum> getErrata();

/// Whether like sources of a dual-issue instruction must be one even and one
/// odd register, and not only in different banks.
bool needsDualIssueParity(const Chip &chip);

/// Whether the DPP form of the opcode moves src1 between lanes, and not src0.
bool reversesDPP(const Chip &chip, unsigned opcode);

/// Whether an inline float is an f32 even as a bf16 source, so that the bf16 is
/// its high half.
bool widensBFloatConstants(const Chip &chip);
/// Whether a write-back can overtake earlier accesses, and a later load an
/// invalidation, at the scope of the device or wider.
bool reordersCacheControl(const Chip &chip);

/// Whether a write to an SGPR that the vector ALU has read must be awaited.
bool readsStaleSGPRs(const Chip &chip);
/// The same, only for a mask in a wave of 64 lanes.
bool readsStaleMasks(const Chip &chip);
/// Whether the first kind of chip awaits those writes by itself before the
/// opcode.
bool awaitsSGPRWrites(unsigned opcode);

} // namespace gcn

#endif // GCN_MACHINE_ERRATA_H
