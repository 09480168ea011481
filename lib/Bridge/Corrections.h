//===- Corrections.h - Where LLVM 22's own passes go wrong ------*- C++ -*-===//
//
// docs/errata.md shows each fault.
//
//===----------------------------------------------------------------------===//

#ifndef GCN_LIB_BRIDGE_CORRECTIONS_H
#define GCN_LIB_BRIDGE_CORRECTIONS_H

#include "llvm/ADT/SmallVector.h"

namespace llvm {
class BasicBlock;
class Function;
class MachineFunction;
class MachineInstr;
} // namespace llvm

namespace gcn {

class Chip;

/// No-ops that stand in the way of one pass, while it runs.
class Padding {
public:
  /// `amdgpu-lower-vgpr-encoding` hoists an `s_set_vgpr_msb` over a barrier
  /// that directly precedes it, and then over one instruction too many, which
  /// so gets other registers.
  void followBarriers(llvm::MachineFunction &function);
  /// `si-shrink-instructions` makes `v_swap_b32` of three moves, also across a
  /// call that overwrites the registers, or a write of EXEC. It leaves a move
  /// whose source is read again.
  void rereadMovedRegisters(llvm::MachineFunction &function);
  void remove();

private:
  llvm::SmallVector<llvm::MachineInstr *> padding;
};

/// When `si-fix-sgpr-copies` makes a scalar multiply-add a vector one, it may
/// leave the addend, which is tied to the result, in an SGPR. This copies it.
void copyTiedScalars(llvm::MachineFunction &function);

/// `si-fold-operands` makes an `or` with -1 a move of the other operand. This
/// makes it a move of -1 first.
void foldOrWithAllOnes(llvm::MachineFunction &function);

/// The selector and `si-fold-operands` take an inline bf16 constant for the low
/// half of a word, also where it is the high half. This puts it in a register.
void moveBFloatConstants(llvm::MachineFunction &function);

/// `gcn-dpp-combine` folds a DPP move into opcodes that would then move their
/// other source between lanes. A copy hides the move from each such user.
void hideDPPMoves(llvm::MachineFunction &function, const Chip &chip);

} // namespace gcn

#endif // GCN_LIB_BRIDGE_CORRECTIONS_H
