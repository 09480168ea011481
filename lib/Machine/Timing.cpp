//===- Timing.cpp - How long instructions take ----------------------------===//

#include "gcn/Machine/Timing.h"

#include "gcn/Machine/Instructions.h"
#include "llvm/MC/MCInst.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/MCSubtargetInfo.h"

using namespace gcn;
using namespace llvm;

Timing gcn::getTiming(const Chip &chip, unsigned opcode) {
  const MCSubtargetInfo &subtarget = chip.getSubtargetInfo();
  const MCSchedModel &model = subtarget.getSchedModel();
  Timing timing;
  if (!model.hasInstrSchedModel())
    return timing;
  const MCSchedClassDesc *entry =
      model.getSchedClassDesc(getDesc(opcode).getSchedClass());
  // Only moves depend on their operands.
  if (entry->isVariant())
    entry =
        model.getSchedClassDesc(getDesc(opcode::V_MOV_B32_e32).getSchedClass());
  if (!entry->isValid() || entry->isVariant())
    return timing;
  timing.latency =
      std::max(1, MCSchedModel::computeInstrLatency(subtarget, *entry));
  for (const MCWriteProcResEntry &use :
       make_range(subtarget.getWriteProcResBegin(entry),
                  subtarget.getWriteProcResEnd(entry)))
    if (use.ReleaseAtCycle > timing.busy) {
      timing.unit = use.ProcResourceIdx % Timing::numUnits;
      timing.busy = use.ReleaseAtCycle;
    }
  return timing;
}

unsigned gcn::getHazardDistance(const Chip &chip, unsigned producer,
                                unsigned consumer, bool isScalar) {
  if (chip.getGeneration() >= 10 || !hasFormat(producer, Format::VALU))
    return 0;
  bool isVALU = hasFormat(consumer, Format::VALU);
  if (isScalar)
    return isVALU ? 3 : hasFormat(consumer, Format::SALU) ? 0 : 6;
  if (hasFormat(consumer, Format::DPP) || isMatrix(consumer))
    return 3;
  return isVALU && (readsOtherLanes(consumer) ||
                    hasFormat(producer, Format::Transcendental | Format::SDWA))
             ? 2
             : 0;
}

Replay gcn::getReplay(const Chip &chip) {
  if (chip.hasFeature("wait-xcnt"))
    return Replay::UntilWait;
  return chip.hasFeature("xnack-support") ? Replay::OfClause : Replay::Never;
}
