//===- IssueModel.h - When a wave can issue ---------------------*- C++ -*-===//

#ifndef GCN_PASSES_SCHEDULE_ISSUEMODEL_H
#define GCN_PASSES_SCHEDULE_ISSUEMODEL_H

#include "gcn/Passes/Analysis/DependenceGraph.h"

namespace gcn::alloc {

/// The clock of one wave, and the units that its instructions keep busy.
class IssueModel {
public:
  using Vertex = DependenceGraph::Vertex;

  /// When the units let an instruction issue with no stall.
  unsigned getEarliest(const Timing &timing) const {
    unsigned slack = getQueueDepth(timing.unit) * timing.busy;
    unsigned earliest =
        std::max(now + slack, freeAt[unsigned(timing.unit)]) - slack;
    if (timing.vectorPort)
      earliest = std::max(earliest, vectorPortFreeAt);
    if (timing.unit == Unit::PackedFloat && getMatrixEnd())
      earliest = std::max(earliest, getMatrixEnd() + packedFloatGap);
    return earliest;
  }

  /// When all that the vertex awaits is done.
  unsigned getEndOfWait(const Vertex &vertex) const {
    unsigned end = 0;
    for (unsigned units = vertex.awaits; units; units &= units - 1)
      end = std::max(end, doneAt[llvm::countr_zero(units)]);
    return end;
  }

  unsigned getMatrixEnd() const { return freeAt[unsigned(Unit::Matrix)]; }

  /// Issues now, and returns the clock from which its latency counts.
  unsigned issue(const Timing &timing) {
    unsigned &free = freeAt[unsigned(timing.unit)];
    free = std::max(free, now) + timing.busy;
    unsigned start = getQueueDepth(timing.unit) ? free : now;
    doneAt[unsigned(timing.unit)] =
        std::max(doneAt[unsigned(timing.unit)], start + timing.latency);
    if (timing.vectorPort)
      vectorPortFreeAt = now + timing.vectorPort;
    now += timing.issue;
    return start;
  }

  unsigned now = 0;

private:
  std::array<unsigned, numUnits> freeAt = {}, doneAt = {};
  unsigned vectorPortFreeAt = 0;
};

} // namespace gcn::alloc

#endif // GCN_PASSES_SCHEDULE_ISSUEMODEL_H
