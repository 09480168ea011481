//===- Replay.cpp - The waves of one compute unit, clock by clock ---------===//

#include "Replay.h"
#include "../WaitCounters.h"

#include <queue>

using namespace llvm;
using namespace gcn::sim;

static constexpr unsigned numSimds = 4;
/// What a taken branch costs its wave, and on RDNA its SIMD's vector port. No
/// source gives either: they are fitted to what unrolling gains sgemm.
static constexpr unsigned takenBranchClocks = 32, takenBranchPortClocks = 8;

namespace {
/// The times at which the latest `N` operations of an ordered queue end.
template <unsigned N>
class Recent {
public:
  void add(uint64_t time) { times[next++ % N] = last = std::max(last, time); }
  /// When at most `count` of them are left.
  uint64_t getTimeOfLeaving(unsigned count) const {
    return count < N && count < next ? times[(next - count - 1) % N] : 0;
  }
  uint64_t getLast() const { return last; }

private:
  std::array<uint64_t, N> times = {};
  uint64_t next = 0, last = 0;
};

struct Simd {
  /// When each is free. The matrix unit stands for its pipe.
  std::array<uint64_t, 6> units = {};
  uint64_t transcendental = 0, ldsResults = 0;
};

struct TimedWave {
  ArrayRef<Step> rest;
  unsigned group, simd;
  uint64_t time = 0, reached = 0;
  Activity stall = Activity::Issuing;
  unsigned priority = 0;
  /// How often it has signalled the barrier, and passed it.
  unsigned signals = 0, passes = 0;
  std::vector<uint64_t> readyTimes;
  std::array<Recent<64>, numCounters> queues;
};

struct TimedGroup {
  unsigned members, signals = 0, completions = 0;
  uint64_t latestSignal = 0, completion = 0;
  SmallVector<unsigned> parked;
};

class Replayer {
public:
  Replayer(const Chip &chip, ArrayRef<const Instruction *> instructions,
           ArrayRef<Trace> traces, unsigned copies, uint64_t watched);
  Replay run();

private:
  Unit getUnit(Step step) const {
    return step.reachesLds ? Unit::Lds
                           : instructions[step.instruction]->timing.unit;
  }
  Recent<16> &getLds(const TimedWave &wave) {
    return lds[chip.generation == 9 ? 0 : wave.simd / 2];
  }
  Recent<16> &getCache(const TimedWave &wave) {
    return caches[chip.generation == 9 ? 0 : wave.simd / 2];
  }
  void delay(TimedWave &wave, uint64_t until, Activity reason);
  void awaitInputs(TimedWave &wave);
  void awaitUnit(TimedWave &wave);
  uint64_t occupyUnit(TimedWave &wave);
  void issue(unsigned index);
  void signal(TimedWave &wave, bool leaves);
  void enqueue(unsigned index) {
    turns.push(waves[index].time << 8 | (3 - waves[index].priority) << 6 |
               index);
  }

  const Chip &chip;
  ArrayRef<const Instruction *> instructions;
  uint64_t watched;
  std::vector<TimedWave> waves;
  std::vector<TimedGroup> groups;
  /// The earliest wave goes first, then that of the highest priority, then the
  /// oldest.
  std::priority_queue<uint64_t, std::vector<uint64_t>, std::greater<>> turns;
  std::array<Simd, numSimds> simds;
  std::array<Recent<16>, 2> lds, caches;
  Replay result;
};
} // namespace

Replayer::Replayer(const Chip &chip, ArrayRef<const Instruction *> instructions,
                   ArrayRef<Trace> traces, unsigned copies, uint64_t watched)
    : chip(chip), instructions(instructions), watched(watched) {
  unsigned numSlots = 0;
  for (const Instruction *instruction : instructions)
    for (RegisterRange range :
         concat<const RegisterRange>(instruction->reads, instruction->writes))
      numSlots = std::max(numSlots, range.endSlot());
  result.profile.resize(instructions.size());
  assert(copies * traces.size() <= 64 && "a turn has six bits for its wave");
  for (unsigned group : seq(copies)) {
    groups.push_back({unsigned(traces.size())});
    for (const Trace &trace : traces) {
      waves.push_back({trace, group, unsigned(waves.size() % numSimds)});
      waves.back().readyTimes.resize(numSlots);
    }
  }
}

void Replayer::delay(TimedWave &wave, uint64_t until, Activity reason) {
  if (until <= wave.time)
    return;
  if (!wave.group)
    result.profile[wave.rest.front().instruction].cycles[unsigned(reason)] +=
        until - wave.time;
  wave.time = until;
  wave.stall = reason;
}

/// What no other wave can change.
void Replayer::awaitInputs(TimedWave &wave) {
  const Instruction &instruction = *instructions[wave.rest.front().instruction];
  for (RegisterRange range : instruction.reads)
    for (unsigned slot = range.firstSlot; slot < range.endSlot(); ++slot)
      delay(wave, wave.readyTimes[slot], Activity::Operand);
  for (auto [queue, limit] : instruction.timing.limits)
    delay(wave, wave.queues[queue].getTimeOfLeaving(limit),
          is_contained({Counter::Lds, Counter::Scalar}, Counter(queue))
              ? Activity::Lds
              : Activity::Memory);
}

void Replayer::awaitUnit(TimedWave &wave) {
  constexpr unsigned ldsQueue = 16, cacheQueue = 12;
  const Timing &timing = instructions[wave.rest.front().instruction]->timing;
  const Simd &simd = simds[wave.simd];
  uint64_t matrixEnd = simd.units[unsigned(Unit::Matrix)];
  Unit unit = getUnit(wave.rest.front());
  if (unit == Unit::Matrix) {
    delay(wave, matrixEnd, Activity::MatrixPipe);
    unit = Unit::Vector;
  } else if (unit == Unit::Lds) {
    delay(wave, getLds(wave).getTimeOfLeaving(ldsQueue - 1), Activity::Queue);
  } else if (unit == Unit::Memory) {
    delay(wave, getCache(wave).getTimeOfLeaving(cacheQueue - 1),
          Activity::Queue);
  } else if (timing.pipe) {
    delay(wave, simd.transcendental, Activity::Port);
  } else if (timing.matrixGap >= 0 && matrixEnd) {
    delay(wave, matrixEnd + timing.matrixGap, Activity::MatrixPipe);
  }
  delay(wave, simd.units[unsigned(unit)], Activity::Port);
}

/// Returns when the result is there.
uint64_t Replayer::occupyUnit(TimedWave &wave) {
  Step step = wave.rest.front();
  const Timing &timing = instructions[step.instruction]->timing;
  Simd &simd = simds[wave.simd];
  Unit unit = getUnit(step);
  if (unit == Unit::Lds || unit == Unit::Memory) {
    simd.units[unsigned(unit)] = wave.time + timing.issue;
    Recent<16> &server = unit == Unit::Lds ? getLds(wave) : getCache(wave);
    server.add(std::max(server.getLast(), wave.time) +
               std::max<unsigned>(step.service, chip.waveSize / 32));
    if (unit == Unit::Memory)
      return server.getLast() + timing.latency;
    simd.ldsResults = std::max(
        std::max(simd.ldsResults, wave.time) + timing.port, server.getLast());
    // A flat access has the latency of the memory that it reaches.
    return simd.ldsResults + std::min<unsigned>(timing.latency, 40);
  }
  if (unit == Unit::Matrix)
    simd.units[unsigned(std::exchange(unit, Unit::Vector))] =
        wave.time + timing.pipe;
  else if (timing.pipe)
    simd.transcendental = wave.time + timing.pipe;
  if (unit != Unit::None)
    simd.units[unsigned(unit)] = wave.time + timing.port;
  return wave.time + timing.latency;
}

void Replayer::signal(TimedWave &wave, bool leaves) {
  TimedGroup &group = groups[wave.group];
  if (leaves)
    --group.members;
  else
    ++group.signals;
  group.latestSignal = std::max(group.latestSignal, wave.time);
  if (!group.signals || group.signals < group.members)
    return;
  group.signals = 0;
  ++group.completions;
  group.completion = group.latestSignal;
  for (unsigned index : std::exchange(group.parked, {}))
    enqueue(index);
}

void Replayer::issue(unsigned index) {
  TimedWave &wave = waves[index];
  Step step = wave.rest.front();
  const Instruction &instruction = *instructions[step.instruction];
  const Timing &timing = instruction.timing;
  uint64_t done = occupyUnit(wave);
  for (RegisterRange range : instruction.writes)
    std::fill_n(&wave.readyTimes[range.firstSlot], range.count, done);
  for (unsigned queues = step.queues; queues; queues &= queues - 1)
    wave.queues[countr_zero(queues)].add(done);
  if (uint64_t &port = simds[wave.simd].units[unsigned(Unit::Vector)];
      step.jumps && chip.generation > 9)
    port = std::max(port, wave.time) + takenBranchPortClocks;
  if (timing.priority >= 0)
    wave.priority = timing.priority;
  if (index == watched && !wave.group)
    result.timeline.push_back({instruction.address, wave.reached, wave.time,
                               done, getUnit(step), wave.stall});
  if (!wave.group) {
    InstructionProfile &profile = result.profile[step.instruction];
    ++profile.count;
    profile.conflictCycles += step.conflicts;
    profile.matrixCycles += timing.unit == Unit::Matrix ? timing.pipe : 0;
  }
  delay(wave, wave.time + timing.issue + (step.jumps ? takenBranchClocks : 0),
        Activity::Issuing);
  wave.reached = wave.time;
  wave.stall = Activity::Issuing;
  wave.rest = wave.rest.drop_front();
  if (wave.rest.empty())
    signal(wave, /*leaves=*/true);
  else
    awaitInputs(wave);
  result.cycles = std::max(result.cycles, wave.time);
}

Replay Replayer::run() {
  for (unsigned index : seq(waves.size()))
    enqueue(index);
  while (!turns.empty()) {
    unsigned index = turns.top() % 64;
    turns.pop();
    TimedWave &wave = waves[index];
    TimedGroup &group = groups[wave.group];
    if (wave.rest.empty())
      continue;
    uint64_t due = wave.time;
    Step step = wave.rest.front();
    unsigned sync =
        step.synchronizes ? instructions[step.instruction]->timing.sync : 0;
    // A wave comes back here after it has been parked, and signals only once.
    if (sync & Timing::Signals && wave.signals == wave.passes) {
      ++wave.signals;
      signal(wave, /*leaves=*/false);
    }
    if (sync & Timing::Awaits) {
      if (group.completions <= wave.passes) {
        group.parked.push_back(index);
        continue;
      }
      delay(wave, group.completion, Activity::Barrier);
    }
    awaitUnit(wave);
    // A queue serves waves in the order in which they came to it.
    if (wave.time == due || wave.stall == Activity::Queue) {
      wave.passes += bool(sync & Timing::Awaits);
      issue(index);
    }
    enqueue(index);
  }
  return std::move(result);
}

Replay gcn::sim::replay(const Chip &chip,
                        ArrayRef<const Instruction *> instructions,
                        ArrayRef<Trace> traces, unsigned copies,
                        uint64_t watched) {
  return Replayer(chip, instructions, traces, copies, watched).run();
}
