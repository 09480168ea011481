//===- Wave.cpp - The state of a running kernel ---------------------------===//

#include "Wave.h"

#include "Races/Ordering.h"

using namespace llvm;
using namespace gcn::sim;

/// What a register holds before its first write: neither zero nor a NaN.
static constexpr uint32_t garbage = 0xcdcdcdcd;
/// More than a screenful helps nobody, and each costs a search for its source.
/// Races and hazards are counted apart, so that neither hides the other.
static constexpr int maxReportsOfKind = 16;

Wave::Wave(Workgroup &group)
    : group(group), chip(group.kernel.chip), size(chip.waveSize),
      counters(chip, slot::firstVector + group.kernel.numVectorRegisters) {}

void Wave::reset() {
  unsigned numVectors = group.kernel.numVectorRegisters;
  fill(scalars[Values], garbage);
  fill(scalars[Undefined], ~0u);
  scalars[Values][slot::scc] = 0;
  scalars[Undefined][slot::scc] = 1;
  vectors[Values].assign(numVectors * size, garbage);
  vectors[Undefined].assign(numVectors * size, ~0u);
  undefinedLanes.assign(numVectors, getAllLanes());
  scratch.reset(size_t(group.scratchBytesPerLane) * size);
  counters.reset();
  xorFacts.clear();
  hazards.reset();
  state = State::Running;
  current = previous = nullptr;
  executed = 0;
  barriers = {};
}

uint64_t Wave::getUndefinedLanes(const Operand &operand) const {
  uint64_t lanes = 0;
  if (operand.kind == Operand::Vector)
    for (unsigned i = 0; i < operand.dwords; ++i)
      lanes |= undefinedLanes[operand.reg + i];
  else if (operand.kind == Operand::Scalar &&
           readScalars(Undefined, operand.reg, operand.dwords))
    lanes = getAllLanes();
  return lanes;
}

Bits Wave::read(const Operand &operand, unsigned lane) const {
  if (operand.kind == Operand::Scalar)
    return {readScalars(Values, operand.reg, operand.dwords),
            readScalars(Undefined, operand.reg, operand.dwords)};
  if (operand.kind != Operand::Vector)
    return {operand.value};
  auto readPlane = [&](Plane plane) {
    const uint32_t *low = getLanes(plane, operand.reg) + lane;
    return *low | (operand.dwords > 1 ? uint64_t(low[size]) << 32 : 0);
  };
  return {readPlane(Values), readPlane(Undefined)};
}

uint64_t Wave::readDefined(const Operand &operand, const char *use,
                           std::optional<unsigned> lane) {
  Bits bits = read(operand, lane.value_or(0));
  if (bits.undefined) {
    unsigned slot =
        RegisterRange(operand).firstSlot + !uint32_t(bits.undefined);
    fail(FaultKind::NeverWritten,
         "a never-written value in " + getRegisterName(slot) + " reaches " +
             use,
         lane);
  }
  return bits.value;
}

void Wave::writeScalar(const Operand &operand, Bits bits) {
  if (operand.kind != Operand::Scalar)
    return;
  for (unsigned i = 0; i < operand.dwords; ++i) {
    scalars[Values][operand.reg + i] = bits.value >> 32 * i;
    scalars[Undefined][operand.reg + i] = bits.undefined >> 32 * i;
  }
  if (!bits.undefined || (operand.reg & ~1u) != slot::exec)
    return;
  if (uint64_t lanes = readScalars(Undefined, slot::exec, 2) & getAllLanes())
    fail(FaultKind::NeverWritten,
         "a never-written value reaches a branch, through exec",
         countr_zero(lanes));
}

void Wave::writeLanes(unsigned reg, uint64_t lanes, const uint64_t *values,
                      unsigned dword) {
  uint32_t *row = &vectors[Values][reg * size];
  unsigned shift = 32 * dword;
  if (lanes == getAllLanes())
    for (unsigned lane = 0, e = size; lane < e; ++lane)
      row[lane] = values[lane] >> shift;
  else
    forEachLane(lanes,
                [&](unsigned lane) { row[lane] = values[lane] >> shift; });
  forEachLane(undefinedLanes[reg] & lanes, [&](unsigned lane) {
    vectors[Undefined][reg * size + lane] = 0;
  });
  undefinedLanes[reg] &= ~lanes;
}

void Wave::requireArrived(RegisterRange range, const char *use) {
  if (std::optional<unsigned> slot = counters.findPending(range))
    fail(FaultKind::MissingWait,
         getRegisterName(*slot) + " is " + use + " before a wait on " +
             counters.getCounterName(*slot) + " covers its load");
}

void Wave::issue(Counter counter, RegisterRange result) {
  if (counters.findPending(result) && !counters.arriveBefore(result, counter))
    requireArrived(result, "overwritten");
  counters.issue(counter, result, executed);
  step.queues |= 1 << getQueueIndex(chip, counter);
}

void Wave::wait(Counter counter, unsigned limit) {
  counters.wait(counter, limit);
  group.ordering->noteWait(*this);
}

/// MODE has two bits for f32, then two that f16 and f64 share.
static unsigned getModeField(uint32_t modeRegister, unsigned shift, Type type) {
  return modeRegister >> (shift + (type.bits == 32 ? 0 : 2)) & 3;
}

FloatRules Wave::getInputRules(Type type) const {
  FloatRules rules;
  rules.fnuz = chip.hasFnuzFloats;
  rules.flushDenormals =
      type.kind == Type::Float &&
      !(getModeField(modeRegister, mode::denormalShift, type) & 1);
  return rules;
}

FloatRules Wave::getResultRules(Type type) const {
  static constexpr RoundingMode roundings[] = {
      RoundingMode::NearestTiesToEven, RoundingMode::TowardPositive,
      RoundingMode::TowardNegative, RoundingMode::TowardZero};
  FloatRules rules;
  rules.fnuz = chip.hasFnuzFloats;
  rules.saturate = type.bits <= 16 && (modeRegister & mode::fp16Overflow);
  if (type.kind != Type::Float)
    return rules;
  rules.rounding =
      roundings[getModeField(modeRegister, mode::roundingShift, type)];
  rules.flushDenormals =
      !(getModeField(modeRegister, mode::denormalShift, type) & 2);
  return rules;
}

RegisterOffsets Wave::getRegisterOffsets() {
  RegisterOffsets offsets = 0;
  if (chip.hasGfx1250Insts) {
    // MODE holds two bits each for dst, src0, src1 and src2, in that order.
    unsigned msbs = modeRegister >> mode::vgprMsbShift & 0xff;
    for (unsigned i = 0; msbs; ++i, msbs >>= 2)
      offsets |= offsetField(Field((i + 3) % 4), (msbs & 3) * 256);
  } else if (chip.hasIndexMode() && (modeRegister & mode::gprIndexing)) {
    Bits m0 = read(Operand::scalar(slot::m0));
    if (m0.undefined & 0xf0ff)
      readDefined(Operand::scalar(slot::m0), "a register index");
    for (unsigned i = 0; i < 4; ++i)
      if (m0.value >> (12 + i) & 1)
        offsets |= offsetField(Field(i), m0.value & 0xff);
  }
  return offsets;
}

void Wave::fail(FaultKind kind, const Twine &message,
                std::optional<unsigned> lane) {
  if (!hasFailed())
    group.outcome.fault =
        Fault{kind, message.str(), {}, pc, group.id, index, lane, {}};
}

void Wave::report(FaultKind kind, const Twine &message,
                  std::optional<Fault::Earlier> earlier,
                  std::optional<unsigned> lane) {
  std::vector<Fault> &found = group.outcome.racesAndHazards;
  auto isSame = [&](const Fault &fault) {
    return fault.kind == kind && fault.address == pc &&
           (!fault.earlier || !earlier ||
            fault.earlier->address == earlier->address);
  };
  auto isOfKind = [&](const Fault &fault) { return fault.kind == kind; };
  if (count_if(found, isOfKind) < maxReportsOfKind && none_of(found, isSame))
    found.push_back(
        {kind, message.str(), {}, pc, group.id, index, lane, {}, earlier});
}

std::string Wave::getRegisterName(unsigned slot) const {
  if (slot >= slot::firstVector) {
    unsigned reg = slot - slot::firstVector, firstAgpr = group.kernel.firstAgpr;
    return reg < firstAgpr ? "v" + std::to_string(reg)
                           : "a" + std::to_string(reg - firstAgpr);
  }
  if (slot < slot::vcc)
    return "s" + std::to_string(slot);
  if (slot >= slot::ttmp0 && slot < slot::m0)
    return "ttmp" + std::to_string(slot - slot::ttmp0);
  if (slot == slot::m0 || slot == slot::scc)
    return slot == slot::m0 ? "m0" : "scc";
  return std::string(slot < slot::exec ? "vcc" : "exec") +
         (slot % 2 ? "_hi" : "_lo");
}
