//===- CycleModel.cpp - A model of the time a launch takes ----------------===//

#include "CycleModel.h"

#include "gcn/Machine/Opcodes.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace gcn::sim;

static constexpr unsigned simdsPerUnit = 4;

Timing gcn::sim::getTiming(const MCSubtargetInfo &subtarget,
                           const MCInst &instruction) {
  const MCSchedModel &model = subtarget.getSchedModel();
  unsigned index = getDesc(instruction.getOpcode()).getSchedClass();
  while (index && model.getSchedClassDesc(index)->isVariant())
    index = subtarget.resolveVariantSchedClass(
        index, &instruction, &getInstrInfo(), model.getProcessorID());
  const MCSchedClassDesc *entry = model.getSchedClassDesc(index);
  Timing timing;
  if (!entry->isValid())
    return timing;
  timing.latency =
      std::max(1, MCSchedModel::computeInstrLatency(subtarget, *entry));
  timing.scalarLatency = entry->NumWriteLatencyEntries == 2
                             ? subtarget.getWriteLatencyEntry(entry, 1)->Cycles
                             : timing.latency;
  timing.issueCycles = std::max<unsigned>(1, entry->NumMicroOps);
  for (const MCWriteProcResEntry &use :
       make_range(subtarget.getWriteProcResBegin(entry),
                  subtarget.getWriteProcResEnd(entry)))
    timing.units.push_back(
        {uint8_t(use.ProcResourceIdx), uint8_t(use.ReleaseAtCycle)});
  return timing;
}

void WaveClock::reset() {
  cycle = issueCycle = resultCycle = 0;
  fill(readyCycles, 0);
  unitFreeCycles.fill(0);
}

void WaveClock::stallUntil(uint64_t until, uint64_t &stallCycles) {
  if (until <= cycle)
    return;
  stallCycles += until - cycle;
  cycle = until;
}

void WaveClock::issue(const Instruction &instruction, Stats &stats) {
  const Timing &timing = instruction.timing;
  for (Timing::Unit unit : timing.units)
    stallUntil(unitFreeCycles[unit.index], stats.issueCycles);
  for (RegisterRange range : instruction.reads)
    for (unsigned slot = range.firstSlot; slot < range.endSlot(); ++slot)
      stallUntil(readyCycles[slot], stats.dependencyStallCycles);

  issueCycle = cycle;
  resultCycle = cycle + timing.latency;
  for (RegisterRange range : instruction.writes)
    std::fill_n(readyCycles.begin() + range.firstSlot, range.count,
                range.firstSlot < slot::firstVector
                    ? cycle + timing.scalarLatency
                    : resultCycle);
  for (Timing::Unit unit : timing.units)
    unitFreeCycles[unit.index] = cycle + unit.cycles;
  stallUntil(cycle + timing.issueCycles, stats.issueCycles);
}

LaunchClock::LaunchClock(const Kernel &kernel, unsigned wavesPerWorkgroup,
                         uint64_t ldsBytes)
    : wavesPerWorkgroup(wavesPerWorkgroup) {
  const Chip &chip = kernel.chip;
  unsigned vgprs = alignTo(kernel.numVectorRegisters, chip.vgprGranule);
  wavesPerSimd = std::min(chip.maxWavesPerSimd, chip.vgprsPerSimd / vgprs);
  residentWorkgroups = wavesPerSimd * simdsPerUnit / wavesPerWorkgroup;
  if (ldsBytes)
    residentWorkgroups =
        std::min<uint64_t>(residentWorkgroups, chip.ldsPerUnit / ldsBytes);
  residentWorkgroups = std::max(1u, residentWorkgroups);
}

void LaunchClock::addWorkgroup(uint64_t cycles) {
  totalCycles += cycles;
  longestCycles = std::max(longestCycles, cycles);
}

void LaunchClock::add(const LaunchClock &others) {
  totalCycles += others.totalCycles;
  longestCycles = std::max(longestCycles, others.longestCycles);
}

void LaunchClock::finish(Stats &stats) const {
  stats.occupancy = std::min<unsigned>(
      wavesPerSimd,
      divideCeil(residentWorkgroups * wavesPerWorkgroup, simdsPerUnit));
  // Resident waves hide each other's stalls, but share the issue slots.
  stats.cycles =
      std::max({longestCycles, divideCeil(totalCycles, residentWorkgroups),
                divideCeil(stats.issueCycles, simdsPerUnit)});
}
