//===- Timing.h - How long instructions take --------------------*- C++ -*-===//

#ifndef GCN_MACHINE_TIMING_H
#define GCN_MACHINE_TIMING_H

#include "gcn/Machine/Chip.h"

namespace gcn {

/// What an instruction occupies besides its wave.
enum class Unit : uint8_t {
  None,
  Scalar,
  ScalarLoad,
  Vector,
  /// Vector instructions that cannot run beside a matrix instruction.
  PackedFloat,
  Transcendental,
  Matrix,
  LDS,
  Memory
};
inline constexpr unsigned numUnits = 9;

constexpr unsigned getBit(Unit unit) { return 1u << unsigned(unit); }

/// In clocks, where each SIMD of a compute unit runs the same code.
/// docs/simulator-cycles.md names the sources.
struct Timing {
  Unit unit = Unit::None;
  /// How long it holds its wave, its unit, and the vector ALU's issue port.
  uint16_t issue = 0, busy = 0, vectorPort = 0;
  /// Until another instruction can read its result.
  uint16_t latency = 0;
};

/// `bytes` is what one lane moves, for an access to memory.
Timing getTiming(const Chip &chip, unsigned opcode, unsigned bytes = 0);

/// What the simplest instruction takes to issue.
unsigned getIssueClocks(const Chip &chip);

/// How many of a wave's instructions can queue for the unit.
unsigned getQueueDepth(Unit unit);

/// The clocks between the end of a matrix instruction and a packed float one.
inline constexpr unsigned packedFloatGap = 12;

/// The clocks after `producer` at which an instruction can read its result with
/// no `s_nop` between, where the hardware has no interlock. 0 if it has one.
unsigned getHazardDistance(const Chip &chip, unsigned producer,
                           unsigned consumer, bool isScalar);

/// The bits for the opcode in a mask of `sched_barrier` or
/// `sched_group_barrier`.
unsigned getHintClasses(unsigned opcode);

/// What runs again after a page fault, and so needs its inputs kept: a whole
/// clause of loads, or any access until its counter has been waited for.
enum class Replay { Never, OfClause, UntilWait };

Replay getReplay(const Chip &chip);

} // namespace gcn

#endif // GCN_MACHINE_TIMING_H
