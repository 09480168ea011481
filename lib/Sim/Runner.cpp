//===- Runner.cpp - Running workgroups on one thread ----------------------===//

#include "Runner.h"

#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace gcn::sim;

static constexpr unsigned stepsPerTurn = 4096;
/// Enough to reach the next barrier, and soon over for a wave that polls.
static constexpr unsigned turnsAfterFault = 16;

Runner::Runner(const Dispatch &dispatch, const Options &options,
               const GlobalMemory &memory)
    : group{dispatch.kernel, MemoryView(memory), outcome,
            dispatch.scratchBytesPerLane},
      decoder(dispatch.kernel), clock(dispatch, decoder), dispatch(dispatch),
      options(options), stats(outcome.stats), ordering(dispatch.kernel),
      races(decoder, options.findRaces) {
  group.ordering = &ordering;
  group.races = &races;
  group.modelsCycles = options.modelCycles;
  group.hostCalls = dispatch.hostCalls.get();
  for (unsigned i = 0; i < dispatch.wavesPerWorkgroup; ++i)
    group.waves.push_back(&waves.emplace_back(group));
}

const Instruction *Runner::fetch(Wave &wave) {
  RegisterOffsets offsets = wave.getRegisterOffsets();
  const Instruction *instruction = decoder.get(wave.nextPc, offsets);
  if (!instruction ||
      !(instruction->indexesSource || instruction->indexesResult))
    return instruction;

  // An index this large is beyond every register file.
  constexpr uint64_t maxIndex = 1023;
  Bits m0 = wave.read(Operand::scalar(slot::m0));
  if (m0.undefined)
    return instruction;
  if (instruction->indexesScalars)
    offsets = 0;
  bool splits = instruction->splitsIndex;
  if (instruction->indexesSource)
    offsets += offsetField(Field::Src0, splits ? m0.value & maxIndex
                                               : std::min(m0.value, maxIndex));
  if (instruction->indexesResult)
    offsets += offsetField(Field::Dst, splits ? m0.value >> 16 & maxIndex
                                              : std::min(m0.value, maxIndex));
  return decoder.get(wave.nextPc, offsets);
}

void Runner::step(Wave &wave) {
  const Instruction *instruction = fetch(wave);
  if (!instruction)
    return wave.fail(FaultKind::BadAccess,
                     "execution continues at 0x" +
                         Twine::utohexstr(wave.nextPc + imageBase) +
                         ", where there is no code");
  wave.previous = std::exchange(wave.current, instruction);
  wave.pc = wave.nextPc;
  wave.nextPc += instruction->size;
  if (stats.instructions == options.maxSteps)
    return wave.fail(FaultKind::StepLimit, "the kernel has not ended after " +
                                               Twine(options.maxSteps) +
                                               " instructions");
  ++stats.instructions;
  ++wave.executed;

  if (wave.counters.hasLoadsInFlight()) {
    for (RegisterRange range : instruction->reads)
      wave.requireArrived(range, "read");
    for (RegisterRange range : instruction->writes)
      wave.requireArrived(range, "overwritten");
  }
  if (instruction->indexesSource || instruction->indexesResult)
    wave.readDefined(Operand::scalar(slot::m0), "a register index");
  if (options.findHazards)
    wave.hazards.check(wave);
  wave.step = {instruction->number};
  if (!wave.hasFailed())
    instruction->execute(wave);
  if (options.modelCycles) {
    wave.step.jumps = wave.nextPc != wave.pc + instruction->size;
    clock.traces[wave.index % waves.size()].push_back(wave.step);
  }
  if (options.trace && wave.index == options.tracedWave)
    trace(wave);
}

/// Prints a register once if its lanes agree. A digit that holds a
/// never-written bit is a question mark.
static void traceRegister(raw_ostream &os, const Wave &wave, unsigned slot) {
  bool isVector = slot >= slot::firstVector;
  Operand operand = Operand::scalar(slot);
  if (isVector)
    operand = {Operand::Vector, 1, 0, uint16_t(slot - slot::firstVector)};
  std::vector<std::string> lanes(isVector ? wave.size : 1);
  for (auto [lane, text] : enumerate(lanes)) {
    Bits bits = wave.read(operand, lane);
    for (int shift = slot == slot::scc ? 0 : 28; shift >= 0; shift -= 4)
      text += bits.undefined >> shift & 15
                  ? '?'
                  : "0123456789abcdef"[bits.value >> shift & 15];
  }
  if (all_equal(lanes))
    lanes.resize(1);
  os << "    " << wave.getRegisterName(slot) << " =";
  for (auto [lane, text] : enumerate(lanes))
    os << (lane && lane % 8 == 0 ? "\n        " : " ") << text;
  os << '\n';
}

void Runner::trace(const Wave &wave) {
  std::string line =
      formatv("{0:x}: {1}", wave.pc, decoder.print(*wave.current));
  std::string results;
  raw_string_ostream os(results);
  SmallVector<unsigned> slots;
  for (RegisterRange range : concat<const RegisterRange>(
           wave.current->writes, ArrayRef(wave.current->loads)))
    for (unsigned slot = range.firstSlot; slot < range.endSlot(); ++slot)
      if (!is_contained(slots, slot))
        slots.push_back(slot);
  if (!wave.hasFailed())
    for (unsigned slot : slots)
      traceRegister(os, wave, slot);
  if (options.modelCycles)
    untimed.emplace_back(std::move(line), std::move(results));
  else
    *options.trace << line << '\n' << results;
}

void Runner::takeTurn(Wave &wave) {
  for (unsigned i = 0; i < stepsPerTurn && !wave.hasFailed(); ++i) {
    if (wave.state == Wave::State::AtBarrier && wave.barriers.getAwaited()) {
      wave.barriers.getAwaited() = false;
      ordering.passBarrier(wave);
      wave.state = Wave::State::Running;
    }
    if (wave.state != Wave::State::Running)
      return;
    step(wave);
  }
}

/// A wrong value may come from a race with a write that has yet to run. So the
/// other waves go on for a while, and only the first fault is kept.
void Runner::findRacesBehindFault(Wave &failed) {
  std::optional<Fault> &fault = group.outcome.fault;
  if (!options.findRaces ||
      !is_contained(
          {FaultKind::NeverWritten, FaultKind::BadAccess, FaultKind::Trap},
          fault->kind))
    return;
  std::optional<Fault> first = std::exchange(fault, std::nullopt);
  failed.state = Wave::State::Ended;
  for (unsigned turn = 0; turn < turnsAfterFault; ++turn)
    for (Wave &wave : waves) {
      takeTurn(wave);
      if (std::exchange(fault, std::nullopt))
        wave.state = Wave::State::Ended;
    }
  fault = std::move(first);
}

void Runner::nameFaultingInstruction(const Wave &wave) {
  if (wave.current)
    group.outcome.fault->instruction = decoder.print(*wave.current);
}

bool Runner::runWorkgroup(uint64_t index, function_ref<bool()> goesOn) {
  const std::array<uint32_t, 3> &grid = dispatch.launch.grid;
  group.id = {uint32_t(index % grid[0]), uint32_t(index / grid[0] % grid[1]),
              uint32_t(index / grid[0] / grid[1])};
  group.lds.reset(dispatch.ldsBytes);
  group.barriers = {Barrier{dispatch.wavesPerWorkgroup}};
  ordering.startWorkgroup(index * waves.size(), waves.size());
  stats.waves += waves.size();
  races.startWorkgroup();
  for (auto [position, wave] : enumerate(waves)) {
    wave.index = index * waves.size() + position;
    dispatch.start(wave, position);
  }
  if (!takeTurns(goesOn))
    return false;
  if (options.modelCycles)
    timeWorkgroup(index * waves.size());
  return true;
}

void Runner::timeWorkgroup(uint64_t firstWave) {
  bool isWatched = options.trace || options.recordsTimeline;
  std::vector<Issued> timeline =
      clock.addWorkgroup(isWatched ? options.tracedWave - firstWave : -1);
  for (auto [index, step] : enumerate(untimed)) {
    *options.trace << step.first;
    if (index < timeline.size())
      *options.trace << " ; cycle " << timeline[index].issued;
    *options.trace << '\n' << step.second;
  }
  untimed.clear();
  if (options.recordsTimeline && !timeline.empty())
    outcome.timeline = std::move(timeline);
}

bool Runner::takeTurns(function_ref<bool()> goesOn) {
  while (true) {
    bool anyRan = false;
    for (Wave &wave : waves) {
      if (wave.state == Wave::State::Ended ||
          (wave.state == Wave::State::AtBarrier && !wave.barriers.getAwaited()))
        continue;
      anyRan = true;
      takeTurn(wave);
      if (wave.hasFailed()) {
        nameFaultingInstruction(wave);
        findRacesBehindFault(wave);
        return true;
      }
      if (!goesOn())
        return false;
    }
    if (!anyRan)
      break;
  }

  for (Wave &wave : waves) {
    if (wave.state == Wave::State::Ended)
      continue;
    wave.fail(FaultKind::Deadlock,
              "every running wave waits at a barrier that not all of them "
              "have signalled");
    nameFaultingInstruction(wave);
    break;
  }
  return true;
}
