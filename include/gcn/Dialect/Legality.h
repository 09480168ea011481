//===- Legality.h - What the hardware can execute ---------------*- C++ -*-===//
//
// Rules that a rewrite may repair, so that op verifiers do not hold them. The
// stage check and the rewrites share them.
//
//===----------------------------------------------------------------------===//

#ifndef GCN_DIALECT_LEGALITY_H
#define GCN_DIALECT_LEGALITY_H

#include "gcn/Dialect/Inst.h"

namespace gcn {

/// An instruction, possibly as it would be with one register replaced in the
/// inputs that name it.
class Candidate {
public:
  Candidate(InstOp inst, const Chip &chip, PhysReg from = {}, PhysReg to = {})
      : inst(inst), chip(chip), from(from), to(to) {}

  /// Why the chip cannot execute it; empty if it can.
  std::string findProblem() const;

  /// The position of an input that an early-clobber result overlaps.
  std::optional<unsigned> findEarlyClobberOverlap() const;

private:
  PhysReg getRegister(unsigned position) const;
  std::string checkOperand(unsigned position) const;
  std::string checkCopy() const;
  std::string checkSources() const;

  mutable InstOp inst;
  const Chip &chip;
  PhysReg from, to;
};

/// Whether the type views bits 16 to 31 of an SGPR, which no operand can name.
bool isScalarHighHalf(mlir::Type type);

/// Whether `msb`, an `s_set_vgpr_msb`, may come directly after an
/// `s_setreg_imm32_b32` to MODE in the object.
bool followsModeWrite(InstOp msb);

} // namespace gcn

#endif // GCN_DIALECT_LEGALITY_H
