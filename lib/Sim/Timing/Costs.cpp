//===- Costs.cpp - The clocks that one instruction takes ------------------===//

#include "Costs.h"
#include "../Hazards/Rules.h"

#include "gcn/Machine/Opcodes.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/MCSubtargetInfo.h"

using namespace llvm;
using namespace gcn;
using namespace gcn::sim;
using namespace gcn::sim::hazard;

static bool isCdna(const Chip &chip) { return chip.generation == 9; }
static bool isCdna4(const Chip &chip) {
  return chip.architecture == architecture::cdna4;
}

/// LLVM's tables count in passes of four clocks on CDNA, and else in clocks.
static unsigned getTableLatency(const MCSubtargetInfo &subtarget,
                                const MCInst &instruction) {
  const MCSchedModel &model = subtarget.getSchedModel();
  unsigned index = getDesc(instruction.getOpcode()).getSchedClass();
  while (index && model.getSchedClassDesc(index)->isVariant())
    index = subtarget.resolveVariantSchedClass(
        index, &instruction, &getInstrInfo(), model.getProcessorID());
  const MCSchedClassDesc *entry = model.getSchedClassDesc(index);
  return entry->isValid()
             ? std::max(1, MCSchedModel::computeInstrLatency(subtarget, *entry))
             : 1;
}

/// Each of the four banks gives a pair two different registers in a clock.
static unsigned getPairClocks(const Profile &profile) {
  SmallVector<unsigned, 4> banks[4];
  unsigned clocks = 1;
  for (const DualHalf &half : profile.halves)
    for (RegisterRange port : half.ports)
      if (auto &bank = banks[port.firstSlot % 4];
          port.count && !is_contained(bank, port.firstSlot)) {
        clocks = std::max<unsigned>(clocks, bank.size());
        bank.push_back(port.firstSlot);
      }
  return clocks;
}

static void describeMatrix(Timing &timing, const Chip &chip,
                           const Profile &profile, unsigned table) {
  StringRef name = profile.name;
  timing.unit = Unit::Matrix;
  if (profile.is(kind::mfma)) {
    timing.latency = timing.pipe = 4 * profile.duration;
    timing.port = !profile.is(kind::xdl) ? timing.pipe : isCdna4(chip) ? 8 : 4;
    return;
  }
  bool isNarrow =
      chip.generation == 11
          ? name.contains("IU4")
          : name.contains("_IU") || name.contains("P8") || name.contains("F8");
  timing.pipe = chip.hasGfx1250Insts
                    ? table
                    : (chip.generation == 11 ? 32 : 16) >> isNarrow;
  timing.port = chip.hasGfx1250Insts ? 1 : timing.pipe;
  timing.latency = timing.pipe + 4;
}

static void describeVector(Timing &timing, const Chip &chip,
                           const Profile &profile, unsigned table) {
  StringRef name = profile.name;
  timing.unit = Unit::Vector;
  if (isCdna(chip)) {
    if (name.starts_with("V_CVT_") && !name.contains("F64"))
      table = 1;
    if (profile.is(kind::trans) && isCdna4(chip) && !name.contains("F64"))
      table = 2;
    timing.latency = timing.issue = timing.port = 4 * table;
    if (name.starts_with("V_PK_") && name.ends_with("_F32"))
      timing.matrixGap = 12;
    return;
  }
  // A result takes four clocks beyond those in which its lanes enter the ALU.
  unsigned passes = chip.waveSize / 32, rate = std::max(table, 5u) - 4;
  if (profile.is(kind::trans) && !name.contains("F64")) {
    timing.pipe = 4 * passes;
    rate = 1;
  }
  if (profile.is(kind::dual)) {
    rate = getPairClocks(profile);
    table = 4 + rate;
  }
  timing.issue = timing.port = rate * passes;
  timing.latency = table + rate * (passes - 1);
}

static void describeLds(Timing &timing, const Builder &builder) {
  const Instruction &instruction = builder.instruction;
  timing.unit = Unit::Lds;
  timing.latency = 40;
  unsigned written = 0;
  for (RegisterRange range : instruction.reads)
    written += range.firstSlot >= slot::firstVector ? range.count : 0;
  // A SIMD sends its address and its data one register at a time.
  if (!instruction.loads.count)
    timing.issue *= std::max(written, 1u);
  if (isCdna(builder.chip))
    timing.port = isCdna4(builder.chip) ? 2 * instruction.loads.count
                                        : 4 * (1 + instruction.loads.count);
}

void gcn::sim::describeTiming(Builder &builder,
                              const MCSubtargetInfo &subtarget) {
  Instruction &instruction = builder.instruction;
  Timing &timing = instruction.timing;
  const Chip &chip = builder.chip;
  timing.issue = isCdna(chip) ? 4 : 1;
  if (!instruction.hazardRules)
    return;
  const Profile &profile = instruction.hazardRules->profile;
  unsigned table = getTableLatency(subtarget, instruction.encoded);
  if (profile.is(kind::mfma | kind::wmma))
    return describeMatrix(timing, chip, profile, table);
  if (profile.is(kind::lds))
    return describeLds(timing, builder);
  if (profile.is(kind::vmem)) {
    timing.unit = Unit::Memory;
    timing.latency = isCdna(chip) ? 500 : 320;
  } else if (profile.is(kind::valu)) {
    describeVector(timing, chip, profile, table);
  } else if (profile.is(kind::smem) || !instruction.writes.empty()) {
    timing.unit = Unit::Scalar;
    timing.port = timing.issue;
    timing.latency = table * timing.issue;
  } else if (builder.name == "S_SETPRIO") {
    timing.priority = builder.words[0] & 3;
  } else {
    timing.issue *= builder.name == "S_DELAY_ALU" ? 0 : profile.waitStates;
  }
}

//===----------------------------------------------------------------------===//
// Accesses
//===----------------------------------------------------------------------===//

/// LDS serves at once as many lanes as would fill its banks. They are
/// neighbours, except in the widest reads.
static unsigned getLdsGroup(const Chip &chip, unsigned lane, unsigned groupSize,
                            bool isWidestRead) {
  if (!isWidestRead || chip.generation >= 12)
    return lane / groupSize;
  static constexpr uint8_t ofQuad[2][8] = {{0, 1, 2, 3, 1, 0, 3, 2},
                                           {0, 1, 1, 0, 1, 0, 0, 1}};
  return lane / 32 * (32 / groupSize) + ofQuad[isCdna4(chip)][lane / 4 % 8];
}

static void addLdsCost(Step &step, const Chip &chip,
                       ArrayRef<Location> locations, uint64_t lanes,
                       unsigned offset, unsigned bytes, bool isLoad) {
  unsigned numBanks = isCdna4(chip) || chip.hasGfx1250Insts ? 64 : 32;
  unsigned dwords = bit_ceil(divideCeil(bytes, 4)),
           groupSize = numBanks / dwords;
  uint64_t groups[8] = {};
  forEachLane(lanes, [&](unsigned lane) {
    groups[getLdsGroup(chip, lane, groupSize, isLoad && dwords == 4)] |=
        uint64_t(1) << lane;
  });
  for (uint64_t group :
       ArrayRef(groups).take_front(divideCeil(chip.waveSize, groupSize))) {
    // Different words of one bank take turns. A lane's first word stands for
    // all.
    uint32_t seen[maxLanes], numSeen = 0;
    uint8_t turns[64] = {}, most = 1;
    bool isMisaligned = false;
    forEachLane(group, [&](unsigned lane) {
      uint32_t word = (locations[lane].address + offset) / 4;
      isMisaligned |= word % dwords;
      if (turns[word % numBanks] && is_contained(ArrayRef(seen, numSeen), word))
        return;
      seen[numSeen++] = word;
      most = std::max(most, ++turns[word % numBanks]);
    });
    unsigned clocks = isMisaligned ? popcount(group) : most;
    step.service += clocks;
    step.conflicts += clocks - 1;
  }
}

void gcn::sim::addAccessCost(Step &step, const Chip &chip,
                             ArrayRef<Location> locations, uint64_t lanes,
                             unsigned offset, unsigned bytes, bool isLoad) {
  Space space = locations[countr_zero(lanes)].space;
  if (space == Space::Lds) {
    step.reachesLds = true;
    return addLdsCost(step, chip, locations, lanes, offset, bytes, isLoad);
  }
  // Scratch is interleaved, so that the lanes' words are neighbours.
  constexpr unsigned lineBytes = 128;
  SmallVector<uint64_t, maxLanes> lines;
  if (space == Space::Global)
    forEachLane(lanes, [&](unsigned lane) {
      uint64_t line = locations[lane].address / lineBytes;
      if (locations[lane].inRange && !is_contained(reverse(lines), line))
        lines.push_back(line);
    });
  step.service +=
      std::max<unsigned>(chip.waveSize / (bytes > 4 ? 4 : 16), lines.size());
}
