//===- CycleModel.cpp - A model of the time a launch takes ----------------===//

#include "CycleModel.h"

#include "llvm/Support/xxhash.h"

using namespace llvm;
using namespace gcn::sim;

static constexpr unsigned simdsPerUnit = 4;
/// Bounds the memory for workgroups that all differ.
static constexpr unsigned mostKnown = 64;

StringRef gcn::sim::getSpelling(Activity activity) {
  static constexpr StringLiteral spellings[numActivities] = {
      "issue", "operand", "port", "matrix pipe",
      "queue", "memory",  "lds",  "barrier"};
  return spellings[unsigned(activity)];
}

void InstructionProfile::add(const InstructionProfile &other) {
  count += other.count;
  matrixCycles += other.matrixCycles;
  conflictCycles += other.conflictCycles;
  for (auto [own, more] : zip_equal(cycles, other.cycles))
    own += more;
}

CycleModel::CycleModel(const Dispatch &dispatch, const Decoder &decoder)
    : traces(dispatch.wavesPerWorkgroup), chip(dispatch.kernel.chip),
      decoder(decoder) {
  unsigned vgprs =
      alignTo(dispatch.kernel.numVectorRegisters, chip.vgprGranule);
  occupancy = std::min(chip.maxWavesPerSimd, chip.vgprsPerSimd / vgprs);
  uint64_t resident = occupancy * simdsPerUnit / traces.size();
  if (dispatch.ldsBytes)
    resident = std::min(resident, chip.ldsPerUnit / dispatch.ldsBytes);
  resident = std::max<uint64_t>(resident, 1);
  occupancy = std::min<unsigned>(
      occupancy, divideCeil(resident * traces.size(), simdsPerUnit));
  copies = std::min(resident, dispatch.numWorkgroups);
}

std::vector<Issued> CycleModel::addWorkgroup(uint64_t watched) {
  uint64_t hash = 0;
  for (const Trace &trace : traces)
    hash = hash * 31 +
           xxh3_64bits({reinterpret_cast<const uint8_t *>(trace.data()),
                        trace.size() * sizeof(Step)});
  if (known.size() > mostKnown)
    known.clear();
  // DenseMap keeps the two highest keys for itself.
  auto [entry, isNew] = known.try_emplace(hash / 2);
  Replay &timed = entry->second;
  if (isNew || watched < traces.size())
    timed = replay(chip, decoder.decoded, traces, copies, watched);
  for (Trace &trace : traces)
    trace.clear();

  totalCycles += timed.cycles;
  longestCycles = std::max(longestCycles, timed.cycles);
  for (auto [instruction, own] : zip(decoder.decoded, timed.profile))
    if (own.count)
      profile[instruction->address].add(own);
  return std::exchange(timed.timeline, {});
}

void CycleModel::add(const CycleModel &others) {
  totalCycles += others.totalCycles;
  longestCycles = std::max(longestCycles, others.longestCycles);
  for (const auto &[address, own] : others.profile)
    profile[address].add(own);
}

void CycleModel::finish(Outcome &outcome) const {
  InstructionProfile all;
  for (const InstructionProfile &own : make_second_range(profile))
    all.add(own);
  auto sum = [&](auto... activities) {
    return (all.cycles[unsigned(activities)] + ...);
  };
  Stats &stats = outcome.stats;
  stats.occupancy = occupancy;
  stats.residentWaves = copies * traces.size();
  stats.cycles = std::max(longestCycles, divideCeil(totalCycles, copies));
  stats.issueCycles = sum(Activity::Issuing, Activity::Port,
                          Activity::MatrixPipe, Activity::Queue);
  stats.dependencyStallCycles = sum(Activity::Operand);
  stats.waitStallCycles = sum(Activity::Memory, Activity::Lds);
  stats.barrierStallCycles = sum(Activity::Barrier);
  stats.matrixCycles = all.matrixCycles;
  stats.conflictCycles = all.conflictCycles;
  outcome.profile = profile;
}
