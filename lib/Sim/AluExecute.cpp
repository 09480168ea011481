//===- AluExecute.cpp - Execute the steps of an ALU instruction -----------===//

#include "Alu.h"

#include <cmath>

using namespace llvm;
using namespace gcn::sim;

namespace {
/// What a step will write.
struct Pending {
  Batch batch;
  uint64_t lanes;
  Bits flags;
  /// Valid in `undefinedLanes`.
  uint64_t undefined[maxLanes];
  uint64_t undefinedLanes;
};

class StepRunner {
public:
  StepRunner(const AluProgram &program, const AluStep &step, Wave &wave,
             Pending &pending)
      : program(program), step(step), operation(step.operation), wave(wave),
        pending(pending), batch(pending.batch),
        count(program.isScalar ? 1 : wave.size) {}

  void run();

private:
  using Lanes = uint64_t[maxLanes];

  void applyLaneMap();
  void fetch(unsigned index, Plane plane, uint64_t *values) const;
  void fetchValues();
  void compute();
  void narrowFloatResults(FloatRules rules);
  void narrowIntegerResults();
  void probe(const Lanes *undefined, unsigned suspects, uint64_t *differences);
  void findUndefined(const Lanes *undefined, unsigned suspects);
  void collectFlags();

  const AluProgram &program;
  const AluStep &step;
  const Operation &operation;
  Wave &wave;
  Pending &pending;
  Batch &batch;
  const unsigned count;
  /// The lanes whose permuted source exists.
  uint64_t connectedLanes = 0;
};
} // namespace

void StepRunner::applyLaneMap() {
  const LaneMap &map = *program.laneMap;
  uint64_t readable = map.readsInactive ? wave.getAllLanes() : pending.lanes;
  for (unsigned lane = 0; lane < count; ++lane)
    if (map.sources[lane] >= 0)
      connectedLanes |= (readable >> map.sources[lane] & 1) << lane;
  pending.lanes &=
      map.enabled & (map.readsZero ? ~uint64_t(0) : connectedLanes);
}

/// Gives each lane the bits of a source, before abs and neg.
void StepRunner::fetch(unsigned index, Plane plane, uint64_t *values) const {
  const AluSource &source = step.sources[index];
  const Operand &operand = source.operand;
  Type type = operation.sources[index];
  unsigned count = this->count, shift = operand.shift;
  uint64_t mask = lowBits(std::min(source.fieldBits, type.bits));

  if (operand.kind == Operand::Vector) {
    const uint32_t *low = wave.getLanes(plane, operand.reg);
    const uint32_t *high = low + wave.size;
    if (operand.dwords > 1)
      for (unsigned i = 0; i < count; ++i)
        values[i] = (low[i] | uint64_t(high[i]) << 32) >> shift & mask;
    else
      for (unsigned i = 0; i < count; ++i)
        values[i] = low[i] >> shift & uint32_t(mask);
  } else {
    Bits bits = wave.read(operand);
    uint64_t value = plane == Values ? bits.value : bits.undefined;
    if (type.kind == Type::Mask)
      for (unsigned i = 0; i < count; ++i)
        values[i] = value >> i & 1;
    else
      std::fill_n(values, count, value >> shift & mask);
  }

  if (source.extendsSign)
    for (unsigned i = 0; i < count; ++i)
      values[i] = signExtend(values[i], source.fieldBits) & lowBits(type.bits);
  if (source.halves)
    for (unsigned i = 0; i < count; ++i)
      values[i] = (values[i] >> (*source.halves)[0] & 0xffff) |
                  (values[i] >> (*source.halves)[1] & 0xffff) << 16;
  if (source.isPermuted) {
    Lanes own;
    std::copy_n(values, count, own);
    for (unsigned i = 0; i < count; ++i)
      values[i] =
          connectedLanes >> i & 1 ? own[program.laneMap->sources[i]] : 0;
  }
}

void StepRunner::fetchValues() {
  for (unsigned i = 0; i < operation.numSources; ++i)
    fetch(i, Values, batch.sources[i]);
}

void StepRunner::narrowFloatResults(FloatRules rules) {
  uint64_t *results = batch.results;
  if (step.scale != 1) {
    if (batch.ieeeMode || !rules.flushDenormals)
      wave.fail(FaultKind::Unsupported,
                "an output modifier needs denormals flushed and IEEE mode off");
    for (unsigned i = 0; i < count; ++i)
      results[i] = asBits(asDouble(results[i]) * step.scale + 0.0);
  }
  if (step.clamp) {
    bool zeroesNaN =
        !wave.chip.hasIeeeModeBits() || (wave.modeRegister & mode::dx10Clamp);
    for (unsigned i = 0; i < count; ++i)
      if (double value = asDouble(results[i]); zeroesNaN || !std::isnan(value))
        results[i] = asBits(value > 0 ? std::min(value, 1.0) : 0.0);
  }
  narrowFloats(results, count, operation.result, rules);
}

void StepRunner::narrowIntegerResults() {
  Type type = operation.result;
  unsigned count = this->count;
  uint64_t *results = batch.results;
  if (type.bits == 64 || type.kind == Type::Mask)
    return;
  int64_t min = type.getMin(), max = type.getMax();
  if ((operation.traits & trait::flagsOverflow) && !step.flagResults.empty())
    for (unsigned i = 0; i < count; ++i)
      batch.flags[i] = results[i] - min > uint64_t(max - min);
  if (step.clamp || (operation.traits & trait::saturates))
    for (unsigned i = 0; i < count; ++i)
      results[i] = std::clamp<int64_t>(results[i], min, max);
  uint64_t mask = lowBits(type.bits);
  for (unsigned i = 0; i < count; ++i)
    results[i] &= mask;
}

/// From the bits of the sources to the bits of the results.
void StepRunner::compute() {
  unsigned count = this->count, traits = operation.traits;
  for (unsigned index = 0; index < operation.numSources; ++index) {
    const AluSource &source = step.sources[index];
    Type type = operation.sources[index];
    uint64_t *values = batch.sources[index];
    if (uint64_t clear = source.clearMask, flip = source.flipMask; clear | flip)
      for (unsigned i = 0; i < count; ++i)
        values[i] = (values[i] & ~clear) ^ flip;
    if (type.kind == Type::Signed) {
      uint64_t sign = type.getSignBit();
      for (unsigned i = 0; i < count; ++i)
        values[i] = (values[i] ^ sign) - sign;
    } else if (type.isFloat()) {
      FloatRules rules = wave.getInputRules(type);
      if (traits & (trait::flushesDenormals | trait::keepsInputDenormals))
        rules.flushDenormals = traits & trait::flushesDenormals;
      widenFloats(values, count, type, rules);
    }
  }

  if (!operation.result.isFloat()) {
    operation.compute(batch);
    return narrowIntegerResults();
  }
  FloatRules rules = wave.getResultRules(operation.result);
  // Narrowing a double rounds as doubles do.
  if (batch.type.is(f64))
    rules.rounding = wave.getResultRules(f64).rounding;
  if (traits & trait::roundsToZero)
    rules.rounding = RoundingMode::TowardZero;
  if (traits & trait::roundsToNearest)
    rules.rounding = RoundingMode::NearestTiesToEven;
  rules.flushDenormals |= (traits & trait::flushesDenormals) != 0;
  batch.rounding = rules.rounding;
  operation.compute(batch);
  narrowFloatResults(rules);
}

static bool isSameField(const AluSource &a, const AluSource &b) {
  return a.operand.kind == b.operand.kind && a.operand.reg == b.operand.reg &&
         a.operand.shift == b.operand.shift && a.fieldBits == b.fieldBits &&
         a.isPermuted == b.isPermuted;
}

/// Computes the result with the never-written bits of each suspect source at
/// their lowest and their highest, and collects the result bits that change.
void StepRunner::probe(const Lanes *undefined, unsigned suspects,
                       uint64_t *differences) {
  // One register has one value, so x ^ x is zero whatever x holds.
  bool isTwice = (suspects & 3) == 3 &&
                 operation.sources[0].is(operation.sources[1]) &&
                 isSameField(step.sources[0], step.sources[1]) &&
                 operation.spread == Spread::Bitwise;
  Lanes first;
  std::fill_n(differences, count, 0);
  for (unsigned high = 0; high <= suspects; ++high) {
    if ((high & ~suspects) || (isTwice && (high ^ high >> 1) & 1))
      continue;
    fetchValues();
    for (unsigned index = 0; index < operation.numSources; ++index) {
      if (!(suspects >> index & 1))
        continue;
      Type type = operation.sources[index];
      uint64_t lowest = type.kind == Type::Signed ? type.getSignBit() : 0;
      uint64_t pattern = high >> index & 1 ? ~lowest : lowest;
      for (unsigned i = 0; i < count; ++i)
        batch.sources[index][i] ^=
            (batch.sources[index][i] ^ pattern) & undefined[index][i];
    }
    compute();
    if (!high)
      std::copy_n(batch.results, count, first);
    for (unsigned i = 0; i < count; ++i)
      differences[i] |= batch.results[i] ^ first[i];
  }
}

void StepRunner::findUndefined(const Lanes *undefined, unsigned suspects) {
  Spread spread = step.clamp ? Spread::Whole : operation.spread;
  uint64_t *result = pending.undefined, all = lowBits(operation.result.bits);
  if (spread == Spread::Equality)
    fetchValues();
  else if (spread != Spread::Whole)
    probe(undefined, suspects, result);

  forEachLane(pending.lanes, [&](unsigned lane) {
    uint64_t any = 0;
    for (unsigned index = 0; index < operation.numSources; ++index)
      if (suspects >> index & 1)
        any |= undefined[index][lane];
    uint64_t &bits = result[lane];
    if (spread == Spread::Whole)
      bits = any ? all : 0;
    else if (spread == Spread::Equality)
      bits = any && !((batch.sources[0][lane] ^ batch.sources[1][lane]) & ~any);
    else if (spread == Spread::Monotone)
      bits = bits ? all : 0;
    else if (spread == Spread::Upward)
      bits = (bits | -bits) & all;
    pending.undefinedLanes |= uint64_t(bits != 0) << lane;
    pending.flags.undefined |= uint64_t(any != 0) << lane;
  });
}

void StepRunner::collectFlags() {
  uint64_t set = 0;
  if (operation.result.kind == Type::Mask) {
    for (unsigned i = 0; i < count; ++i)
      set |= batch.results[i] << i;
    pending.flags.undefined = pending.undefinedLanes;
  } else if (operation.traits & trait::flagsNonZero) {
    uint64_t undefined = pending.undefinedLanes ? pending.undefined[0] : 0;
    set = (batch.results[0] & ~undefined) != 0;
    pending.flags.undefined = undefined && !set;
  } else {
    for (unsigned i = 0; i < count; ++i)
      set |= uint64_t(batch.flags[i]) << i;
  }
  pending.flags.value = set & pending.lanes;
}

void StepRunner::run() {
  pending.lanes = program.isScalar ? 1 : wave.getExec();
  pending.flags = {};
  pending.undefinedLanes = 0;
  if (program.laneMap)
    applyLaneMap();
  if (!pending.lanes)
    return;
  batch.count = count;
  batch.type = operation.sources[0];
  batch.resultType = operation.result;
  batch.ieeeMode =
      wave.chip.hasIeeeModeBits() && (wave.modeRegister & mode::ieee);
  batch.clamp = step.clamp;
  batch.immediate = operation.immediate;

  Lanes undefined[maxSources];
  unsigned suspects = 0;
  for (unsigned index = 0; index < operation.numSources; ++index) {
    const AluSource &source = step.sources[index];
    uint64_t lanes = wave.getUndefinedLanes(source.operand);
    if (!(source.isPermuted ? lanes : lanes & pending.lanes))
      continue;
    fetch(index, Undefined, undefined[index]);
    forEachLane(pending.lanes, [&](unsigned lane) {
      suspects |= unsigned(undefined[index][lane] != 0) << index;
    });
  }
  if (suspects)
    findUndefined(undefined, suspects);

  fetchValues();
  compute();
  if (!step.flagResults.empty())
    collectFlags();
}

/// Moves a result into its field, and fills the rest unless that is kept.
static uint64_t place(const AluResult &result, uint64_t bits) {
  bits = result.fill == AluResult::Fill::Sign
             ? signExtend(bits, result.fieldBits)
             : bits & lowBits(result.fieldBits);
  return bits << result.operand.shift;
}

static void commit(const AluStep &step, const Pending &pending, Wave &wave) {
  const AluResult &result = step.result;
  const Operand &operand = result.operand;
  const uint64_t *values = pending.batch.results;
  auto getBits = [&](unsigned lane) -> Bits {
    bool isDefined = !(pending.undefinedLanes >> lane & 1);
    return {place(result, values[lane]),
            isDefined ? 0 : place(result, pending.undefined[lane])};
  };
  uint64_t mask = result.fill == AluResult::Fill::Keep
                      ? lowBits(result.fieldBits) << operand.shift
                      : ~uint64_t(0);

  if (operand.kind == Operand::Scalar) {
    Bits old = wave.read(operand), bits = getBits(0);
    wave.writeScalar(operand, {(old.value & ~mask) | bits.value,
                               (old.undefined & ~mask) | bits.undefined});
  } else if (operand.kind == Operand::Vector) {
    uint64_t plainLanes =
        result.fieldBits >= 32 ? pending.lanes & ~pending.undefinedLanes : 0;
    for (unsigned dword = 0; dword < operand.dwords; ++dword) {
      wave.writeLanes(operand.reg + dword, plainLanes, values, dword);
      forEachLane(pending.lanes & ~plainLanes, [&](unsigned lane) {
        Bits bits = getBits(lane);
        unsigned shift = 32 * dword;
        wave.writeLane(operand.reg + dword, lane,
                       {bits.value >> shift, bits.undefined >> shift},
                       mask >> shift);
      });
    }
  }
  for (const Operand &flagResult : step.flagResults)
    wave.writeScalar(flagResult, pending.flags);
}

void AluProgram::operator()(Wave &wave) const {
  Pending pending[2];
  for (unsigned i = 0; i < steps.size(); ++i)
    StepRunner(*this, steps[i], wave, pending[i]).run();
  for (unsigned i = 0; i < steps.size(); ++i)
    commit(steps[i], pending[i], wave);
}
