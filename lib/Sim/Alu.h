//===- Alu.h - ALU instructions as steps ------------------------*- C++ -*-===//
//
// A step applies one operation to fields of registers. Packed, dual and
// swapping instructions have two steps, which both read before either writes.
//
//===----------------------------------------------------------------------===//

#ifndef GCN_LIB_SIM_ALU_H
#define GCN_LIB_SIM_ALU_H

#include "Operations.h"
#include "Wave.h"

namespace gcn::sim {

/// Which lane each lane reads its first source from.
struct LaneMap {
  /// -1 where the pattern points outside the row.
  std::array<int8_t, maxLanes> sources;
  /// The lanes that the row and bank masks let write.
  uint64_t enabled = ~uint64_t(0);
  /// A lane without a source reads zero, and does not sit out.
  bool readsZero = false;
  bool readsInactive = false;
};

struct AluSource {
  Operand operand;
  /// The bits taken from the operand's shift on, extended to the type's width.
  uint8_t fieldBits = 64;
  bool extendsSign = false;
  /// For a pair of halves, the bit at which each is taken from the register.
  std::optional<std::array<uint8_t, 2>> halves;
  /// abs and neg.
  uint64_t clearMask = 0, flipMask = 0;
  bool isPermuted = false;
};

struct AluResult {
  /// What becomes of the bits of the register outside the field.
  enum class Fill : uint8_t { Keep, Zero, Sign };
  Operand operand;
  uint8_t fieldBits = 32;
  Fill fill = Fill::Keep;
};

struct AluStep {
  Operation operation;
  std::array<AluSource, maxSources> sources;
  AluResult result;
  /// Receive a comparison, a carry or SCC.
  llvm::SmallVector<Operand, 2> flagResults;
  bool clamp = false;
  /// The output modifier.
  double scale = 1;
};

struct AluProgram {
  bool isScalar = false;
  std::optional<LaneMap> laneMap;
  llvm::SmallVector<AluStep, 1> steps;

  void operator()(Wave &wave) const;
};

class Builder;
/// The lane map of a DPP instruction.
std::optional<LaneMap> getLaneMap(Builder &builder);

} // namespace gcn::sim

#endif // GCN_LIB_SIM_ALU_H
