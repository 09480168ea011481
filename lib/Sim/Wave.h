//===- Wave.h - The state of a running kernel -------------------*- C++ -*-===//
//
// Beside each register bit lies a second one, which is set while the first
// holds no written value.
//
//===----------------------------------------------------------------------===//

#ifndef GCN_LIB_SIM_WAVE_H
#define GCN_LIB_SIM_WAVE_H

#include "Barriers.h"
#include "Hazards/Hazards.h"
#include "Memory.h"
#include "Numbers.h"
#include "Timing/Replay.h"
#include "WaitCounters.h"
#include "XorSwap.h"

#include "llvm/ADT/Twine.h"

namespace gcn::sim {

class HostCalls;
class Ordering;
class RaceDetector;

/// Fields of the MODE register.
namespace mode {
enum : unsigned {
  roundingShift = 0,
  denormalShift = 4,
  dx10Clamp = 1 << 8,
  ieee = 1 << 9,
  vgprMsbShift = 12,
  fp16Overflow = 1 << 23,
  gprIndexing = 1 << 27
};
} // namespace mode

/// A value, and which of its bits were never written.
struct Bits {
  uint64_t value = 0, undefined = 0;
};

/// The two copies of the register file.
enum Plane : uint8_t { Values, Undefined };

/// What the waves of the running workgroup share.
struct Workgroup {
  const Kernel &kernel;
  MemoryView memory;
  Outcome &outcome;
  uint32_t scratchBytesPerLane;
  LocalMemory lds;
  std::array<uint32_t, 3> id = {};
  std::vector<Wave *> waves;

  Barriers barriers;
  Ordering *ordering = nullptr;
  RaceDetector *races = nullptr;
  HostCalls *hostCalls = nullptr;
  /// Some workgroup has run an atomic on global memory.
  bool hasCommunicated = false;
  bool modelsCycles = false;
};

/// Calls `body` with the number of each bit that is set in `lanes`.
template <typename Body>
void forEachLane(uint64_t lanes, Body body) {
  for (; lanes; lanes &= lanes - 1)
    body(unsigned(llvm::countr_zero(lanes)));
}

class Wave {
public:
  explicit Wave(Workgroup &group);

  /// Makes every register and all scratch never written.
  void reset();

  uint64_t getAllLanes() const { return lowBits(size); }
  uint64_t getExec() const {
    return readScalars(Values, slot::exec, 2) & getAllLanes();
  }

  uint64_t readScalars(Plane plane, unsigned slot, unsigned dwords) const {
    const uint32_t *words = &scalars[plane][slot];
    return words[0] | (dwords > 1 ? uint64_t(words[1]) << 32 : 0);
  }
  const uint32_t *getLanes(Plane plane, unsigned reg) const {
    return &vectors[plane][reg * size];
  }
  /// The lanes in which `operand` has a bit that was never written.
  uint64_t getUndefinedLanes(const Operand &operand) const;

  /// Reads up to two dwords. The operand's shift is left to the caller.
  Bits read(const Operand &operand, unsigned lane = 0) const;
  /// The `count` bits from bit `at` of an operand of any size.
  Bits readElement(const Operand &operand, unsigned lane, unsigned at,
                   unsigned count) const {
    Bits bits;
    if (operand.kind == Operand::Vector && at % 32 + count <= 32) {
      unsigned index = (operand.reg + at / 32) * size + lane;
      bits = {vectors[Values][index], vectors[Undefined][index]};
    } else {
      bits = read(operand.slice(at / 32, at % 32 + count > 32 ? 2 : 1), lane);
    }
    return {bits.value >> at % 32 & lowBits(count),
            bits.undefined >> at % 32 & lowBits(count)};
  }
  /// As read, and a fault if the value is not defined. `use` completes
  /// "reaches ...".
  uint64_t readDefined(const Operand &operand, const char *use,
                       std::optional<unsigned> lane = std::nullopt);

  void writeScalar(const Operand &operand, Bits bits);
  /// Changes the bits of `mask` in one lane of one register.
  void writeLane(unsigned reg, unsigned lane, Bits bits, uint32_t mask = ~0u) {
    uint32_t &value = vectors[Values][reg * size + lane];
    uint32_t &undefined = vectors[Undefined][reg * size + lane];
    value = (value & ~mask) | (bits.value & mask);
    undefined = (undefined & ~mask) | (bits.undefined & mask);
    undefinedLanes[reg] &= ~(uint64_t(1) << lane);
    undefinedLanes[reg] |= uint64_t(undefined != 0) << lane;
  }
  /// The counterpart of readElement, for a vector operand.
  void writeElement(const Operand &operand, unsigned lane, unsigned at,
                    unsigned count, Bits bits) {
    unsigned reg = operand.reg + at / 32, shift = at % 32;
    uint64_t mask = lowBits(count) << shift;
    bits = {bits.value << shift, bits.undefined << shift};
    writeLane(reg, lane, bits, mask);
    if (mask >> 32)
      writeLane(reg + 1, lane, {bits.value >> 32, bits.undefined >> 32},
                mask >> 32);
  }
  /// Writes dword `dword` of each of `values`, all defined, to `lanes`.
  void writeLanes(unsigned reg, uint64_t lanes, const uint64_t *values,
                  unsigned dword);

  /// Records a memory operation that fills `result`.
  void issue(Counter counter, RegisterRange result = {});
  void wait(Counter counter, unsigned limit);
  /// A fault if a load has yet to write a register of `range`.
  void requireArrived(RegisterRange range, const char *use);

  /// The rules that MODE gives for operands and for results of `type`.
  FloatRules getInputRules(Type type) const;
  FloatRules getResultRules(Type type) const;
  /// What VGPR-MSB state or index mode adds to register numbers.
  RegisterOffsets getRegisterOffsets();

  /// Records a fault at the current instruction, unless there is one already.
  void fail(FaultKind kind, const llvm::Twine &message,
            std::optional<unsigned> lane = std::nullopt);
  /// Records a race or a hazard between the current instruction and an earlier
  /// one, if there is such a one. The run goes on.
  void report(FaultKind kind, const llvm::Twine &message,
              std::optional<Fault::Earlier> earlier,
              std::optional<unsigned> lane = std::nullopt);
  bool hasFailed() const { return group.outcome.fault.has_value(); }
  std::string getRegisterName(unsigned slot) const;

  Workgroup &group;
  const Chip &chip;
  const unsigned size;
  uint64_t index = 0;

  enum class State : uint8_t { Running, AtBarrier, Ended };
  State state = State::Running;
  /// Addresses in the image: of the current instruction, and of the next.
  uint64_t pc = 0, nextPc = 0;
  const Instruction *current = nullptr, *previous = nullptr;
  uint32_t modeRegister = 0;
  uint64_t executed = 0;

  BarrierView barriers;
  LocalMemory scratch;
  WaitCounters counters;
  /// What the cycle model must know of the current instruction.
  Step step;
  XorFacts xorFacts;
  HazardChecker hazards;

private:
  uint32_t scalars[2][slot::firstVector];
  std::vector<uint32_t> vectors[2];
  /// For each vector register, the lanes whose Undefined plane is not zero.
  std::vector<uint64_t> undefinedLanes;
};

} // namespace gcn::sim

#endif // GCN_LIB_SIM_WAVE_H
