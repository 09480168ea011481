//===- CycleModel.h - A model of the time a launch takes --------*- C++ -*-===//
//
// docs/simulator-cycles.md describes the model and what it leaves out.
//
//===----------------------------------------------------------------------===//

#ifndef GCN_LIB_SIM_TIMING_CYCLEMODEL_H
#define GCN_LIB_SIM_TIMING_CYCLEMODEL_H

#include "../Decoder.h"
#include "../Dispatch.h"

namespace gcn::sim {

/// The time of all workgroups on one compute unit. Each is timed beside as many
/// copies of itself as the unit would hold, so their order does not matter.
class CycleModel {
public:
  CycleModel(const Dispatch &dispatch, const Decoder &decoder);

  /// Times a workgroup from `traces`, and clears them. Returns the timeline of
  /// its wave `watched`, if there is such a one.
  std::vector<Issued> addWorkgroup(uint64_t watched);
  void add(const CycleModel &others);
  void finish(Outcome &outcome) const;

  /// One for each wave of the running workgroup.
  std::vector<Trace> traces;

private:
  const Chip &chip;
  const Decoder &decoder;
  unsigned occupancy, copies;
  /// By a hash of the traces: most workgroups take the same steps.
  llvm::DenseMap<uint64_t, Replay> known;
  uint64_t totalCycles = 0, longestCycles = 0;
  std::map<uint64_t, InstructionProfile> profile;
};

} // namespace gcn::sim

#endif // GCN_LIB_SIM_TIMING_CYCLEMODEL_H
