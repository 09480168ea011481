//===- Instruction.h - A decoded instruction --------------------*- C++ -*-===//

#ifndef GCN_LIB_SIM_INSTRUCTION_H
#define GCN_LIB_SIM_INSTRUCTION_H

#include "gcn/Sim/Simulator.h"

#include "llvm/ADT/SmallVector.h"
#include "llvm/MC/MCInst.h"

#include <cstdint>
#include <functional>
#include <memory>

namespace gcn::sim {

class Wave;
struct HazardRules;

inline constexpr unsigned maxLanes = 64;

/// One numbering for all registers. SGPRs come first, under their own numbers,
/// and AGPRs follow the VGPRs.
namespace slot {
enum : unsigned {
  vcc = 106,
  ttmp0 = 108,
  m0 = 124,
  exec = 126,
  scc = 128,
  firstVector = 130
};
} // namespace slot

struct Operand {
  /// The null register is a Constant: it reads as zero and drops writes.
  enum Kind : uint8_t { None, Scalar, Vector, Constant };
  Kind kind = None;
  uint8_t dwords = 0;
  /// The bit at which the operand starts: 16 for a high half.
  uint8_t shift = 0;
  /// A scalar slot, or the number of a vector register.
  uint16_t reg = 0;
  uint64_t value = 0;

  static Operand scalar(unsigned slot, unsigned dwords = 1) {
    return {Scalar, uint8_t(dwords), 0, uint16_t(slot)};
  }
  static Operand constant(uint64_t value) { return {Constant, 2, 0, 0, value}; }

  explicit operator bool() const { return kind != None; }
  bool isRegister() const { return kind == Scalar || kind == Vector; }

  /// `count` dwords of this operand, from dword `first`.
  Operand slice(unsigned first, unsigned count = 1) const {
    if (kind == Constant)
      return constant(first == 0 ? value : first == 1 ? value >> 32 : 0);
    return {kind, uint8_t(count), shift, uint16_t(reg + first)};
  }
};

struct RegisterRange {
  uint16_t firstSlot = 0;
  uint8_t count = 0;
  /// Bit 0 for the low 16 bits of each register, bit 1 for the high 16.
  uint8_t halves = 3;

  RegisterRange() = default;
  /// The registers that hold the first `bits` bits of `operand`.
  RegisterRange(const Operand &operand, unsigned bits = 32) {
    if (!operand.isRegister())
      return;
    bool isVector = operand.kind == Operand::Vector;
    firstSlot = operand.reg + (isVector ? unsigned(slot::firstVector) : 0);
    count = operand.dwords;
    halves = operand.shift >= 16 ? 2 : operand.shift + bits <= 16 ? 1 : 3;
  }

  unsigned endSlot() const { return firstSlot + count; }
  bool overlaps(RegisterRange other) const {
    return firstSlot < other.endSlot() && other.firstSlot < endSlot() &&
           (halves & other.halves) && count && other.count;
  }
};

/// What the cycle model knows of an instruction, in clocks.
struct Timing {
  enum Sync : uint8_t { Signals = 1, Awaits = 2 };

  /// A matrix instruction also takes the vector port.
  Unit unit = Unit::None;
  /// How long it holds its wave, its port, and the matrix or transcendental
  /// pipe.
  uint16_t issue = 1, port = 0, pipe = 0;
  /// From its issue to its result; for an access, from its service.
  uint16_t latency = 1;
  /// How long the matrix pipe must have been idle, or -1.
  int8_t matrixGap = -1;
  /// What s_setprio sets, or -1.
  int8_t priority = -1;
  uint8_t sync = 0;
  /// For a wait: queues of WaitCounters, and how many may stay in each.
  llvm::SmallVector<std::pair<uint8_t, uint8_t>, 2> limits;
};

/// What is added to the register numbers in each operand field, 16 bits a
/// field. VGPR-MSB state and indexing by M0 both act this way.
using RegisterOffsets = uint64_t;
/// Nothing is added to a Fixed one.
enum class Field : uint8_t { Src0, Src1, Src2, Dst, Fixed };

inline RegisterOffsets offsetField(Field field, unsigned offset) {
  return RegisterOffsets(offset) << 16 * unsigned(field);
}

struct Instruction {
  std::function<void(Wave &)> execute;
  llvm::SmallVector<RegisterRange, 4> reads;
  llvm::SmallVector<RegisterRange, 2> writes;
  /// Written only once a wait has covered the instruction.
  RegisterRange loads;
  /// What a compare-and-swap expects to find.
  RegisterRange compares;
  uint8_t size = 4;
  /// The operands that M0 indexes. With `splitsIndex`, each has its own part.
  bool indexesSource = false, indexesResult = false, splitsIndex = false;
  bool indexesScalars = false;
  /// The hardware drops an s_set_vgpr_msb that comes next.
  bool dropsNextVgprMsb = false;
  Timing timing;
  /// In the image, and among those that its decoder has seen.
  uint64_t address = 0;
  uint32_t number = 0;
  std::shared_ptr<const HazardRules> hazardRules;
  /// Opcode 0 if the bytes encode no instruction.
  llvm::MCInst encoded;
};

} // namespace gcn::sim

#endif // GCN_LIB_SIM_INSTRUCTION_H
