//===- Timing.cpp - How long instructions take ----------------------------===//

#include "gcn/Machine/Timing.h"

#include "gcn/Machine/Issue.h"
#include "llvm/MC/MCInst.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/MCSubtargetInfo.h"

using namespace gcn;
using namespace llvm;

/// The SIMDs that share LDS and the vector cache.
static unsigned getSharers(const Chip &chip) {
  return chip.getGeneration() < 10 ? 4 : 2;
}

unsigned gcn::getIssueClocks(const Chip &chip) {
  return chip.getGeneration() < 10 ? 4 : 1;
}

unsigned gcn::getQueueDepth(Unit unit) {
  return unit == Unit::LDS ? 3 : unit == Unit::Memory ? 2 : 0;
}

/// From LLVM's tables, which count in issue slots. 0 where operands decide.
static unsigned getListedLatency(const Chip &chip, unsigned opcode) {
  const MCSubtargetInfo &subtarget = chip.getSubtargetInfo();
  const MCSchedModel &model = subtarget.getSchedModel();
  if (!model.hasInstrSchedModel())
    return 0;
  const MCSchedClassDesc *entry =
      model.getSchedClassDesc(getDesc(opcode).getSchedClass());
  return entry->isValid() && !entry->isVariant()
             ? MCSchedModel::computeInstrLatency(subtarget, *entry)
             : 0;
}

static void timeMatrix(Timing &timing, const Chip &chip, unsigned opcode) {
  StringRef name = getOpcodeName(opcode);
  unsigned listed = getListedLatency(chip, opcode);
  timing.unit = Unit::Matrix;
  if (chip.getGeneration() < 10) {
    timing.busy = 4 * (listed ? listed : name.contains("32X32") ? 16 : 8);
    timing.latency = timing.busy;
    StringRef shape = name.drop_front(name.find('X'));
    bool hasShadow = !name.contains("F64") &&
                     (!shape.contains("F32") || shape.contains("XF32"));
    timing.vectorPort = !hasShadow                        ? timing.busy
                        : chip.hasFeature("gfx950-insts") ? 8
                                                          : 4;
    return;
  }
  bool isGfx11 = chip.getGeneration() == 11;
  bool isNarrow = name.contains("IU4") ||
                  (!isGfx11 && (name.contains("_IU") || name.contains("P8") ||
                                name.contains("F8")));
  timing.vectorPort = timing.busy = (isGfx11 ? 32 : 16) >> isNarrow;
  if (chip.hasFeature("gfx1250-insts")) {
    timing.busy = listed ? listed : 8;
    timing.vectorPort = 1;
  }
  timing.latency = timing.busy + 4;
}

static void timeVector(Timing &timing, const Chip &chip, unsigned opcode) {
  StringRef name = getOpcodeName(opcode);
  unsigned listed = getListedLatency(chip, opcode);
  bool isDouble = name.contains("F64");
  bool isTranscendental =
      hasFormat(opcode, Format::Transcendental) && !isDouble;
  timing.unit = Unit::Vector;
  if (chip.getGeneration() < 10) {
    if (!listed || (name.starts_with("V_CVT_") && !isDouble))
      listed = 1;
    if (isTranscendental && chip.hasFeature("gfx950-insts"))
      listed = 2;
    if (name.starts_with("V_PK_") && name.ends_with("_F32"))
      timing.unit = Unit::PackedFloat;
    timing.latency = timing.issue = timing.busy = timing.vectorPort =
        4 * listed;
    return;
  }
  // A result takes four clocks beyond those in which its lanes enter the ALU.
  unsigned passes = chip.getLanes() / 32;
  timing.latency = std::max(listed, 5u) + passes - 1;
  timing.issue = timing.busy = timing.vectorPort =
      passes * (isTranscendental ? 1 : std::max(listed, 5u) - 4);
  if (isTranscendental) {
    timing.unit = Unit::Transcendental;
    timing.busy = 4 * passes;
  }
}

Timing gcn::getTiming(const Chip &chip, unsigned opcode, unsigned bytes) {
  const MCInstrDesc &desc = getDesc(opcode);
  Timing timing;
  if (emitsNothing(opcode))
    return timing;
  timing.issue = getIssueClocks(chip);
  unsigned words = std::max<unsigned>(divideCeil(bytes, 4), 1);
  if (isMatrix(opcode)) {
    timeMatrix(timing, chip, opcode);
  } else if (hasFormat(opcode, unit::ds)) {
    bool hasMoreBanks =
        chip.hasFeature("gfx950-insts") || chip.hasFeature("gfx1250-insts");
    timing.unit = Unit::LDS;
    timing.busy = divideCeil(getSharers(chip) * chip.getLanes() * words,
                             hasMoreBanks ? 64 : 32);
    timing.latency = 48;
    // A store sends its address and its data one register at a time.
    timing.issue *= desc.getNumDefs() ? 1 : 1 + words;
  } else if (hasFormat(opcode, unit::vmem)) {
    timing.unit = Unit::Memory;
    timing.busy = getSharers(chip) * chip.getLanes() / (words > 1 ? 4 : 16);
    timing.latency = !desc.mayLoad()             ? 0
                     : chip.getGeneration() < 10 ? 500
                                                 : 320;
  } else if (hasFormat(opcode, Format::VALU)) {
    timeVector(timing, chip, opcode);
  } else {
    timing.unit =
        hasFormat(opcode, unit::smem) ? Unit::ScalarLoad : Unit::Scalar;
    timing.busy = timing.issue;
    timing.latency =
        timing.issue * std::max(getListedLatency(chip, opcode), 1u);
  }
  return timing;
}

/// In issue slots.
static unsigned getHazardSlots(const Chip &chip, unsigned producer,
                               unsigned consumer, bool isScalar) {
  bool isVALU = hasFormat(consumer, Format::VALU);
  if (!hasFormat(producer, Format::VALU))
    return isScalar && isVALU && hasFormat(consumer, unit::vmem) ? 2 : 0;
  if (isMatrix(producer))
    return isMatrix(consumer) ? 0 : getTiming(chip, producer).busy / 4 + 4;
  if (isScalar)
    return isVALU ? 3 : hasFormat(consumer, Format::SALU) ? 0 : 6;
  if (hasFormat(consumer, Format::DPP) || isMatrix(consumer))
    return 3;
  if (!isVALU)
    return 0;
  if (hasFormat(producer, Format::Transcendental))
    return getTiming(chip, producer).issue / 4 + 1;
  return readsOtherLanes(consumer) || hasFormat(producer, Format::VOP3P) ? 2
                                                                         : 0;
}

unsigned gcn::getHazardDistance(const Chip &chip, unsigned producer,
                                unsigned consumer, bool isScalar) {
  return chip.getGeneration() < 10
             ? 4 * getHazardSlots(chip, producer, consumer, isScalar)
             : 0;
}

unsigned gcn::getHintClasses(unsigned opcode) {
  enum : unsigned {
    ALU = 0x1,
    VALU = 0x2,
    SALU = 0x4,
    Matrix = 0x8,
    Memory = 0x10,
    LDS = 0x80,
    Transcendental = 0x400
  };
  const MCInstrDesc &desc = getDesc(opcode);
  // The bits for reads and for writes follow that for both.
  unsigned ways = 1 | desc.mayLoad() << 1 | desc.mayStore() << 2;
  if (hasFormat(opcode, unit::ds))
    return LDS * ways;
  if (hasFormat(opcode, unit::vmem))
    return Memory * ways;
  if (emitsNothing(opcode) || desc.hasUnmodeledSideEffects())
    return 0;
  if (hasFormat(opcode, Format::VALU))
    return ALU | (isMatrix(opcode)                            ? Matrix
                  : hasFormat(opcode, Format::Transcendental) ? Transcendental
                                                              : VALU);
  return hasFormat(opcode, Format::SALU) ? ALU | SALU : 0;
}

Replay gcn::getReplay(const Chip &chip) {
  if (chip.hasFeature("wait-xcnt"))
    return Replay::UntilWait;
  return chip.hasFeature("xnack-support") ? Replay::OfClause : Replay::Never;
}
