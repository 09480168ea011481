//===- Scheduler.h - Ordering a program within a budget ---------*- C++ -*-===//

#ifndef GCN_PASSES_SCHEDULE_SCHEDULER_H
#define GCN_PASSES_SCHEDULE_SCHEDULER_H

#include "Graph.h"

namespace gcn::alloc {

class Scheduler {
public:
  /// Finds a base order with a low load, but does not try to get below
  /// `enough`. The program must be in SSA form, and outlive the scheduler.
  Scheduler(const Program &program, Weights enough, int scalarLimit);

  /// The highest load in the base order.
  Weights getPeak() const { return peak; }

  /// A copy of the program, ordered to hide latency within `limit`.
  Program apply(Weights limit) const;

private:
  const Program &program;
  std::vector<Graph> graphs;
  std::vector<std::vector<unsigned>> bases;
  Weights peak = {};
};

/// Moves the ops that the program was built from into its order.
void reorderOps(const Program &program);

/// After assignment, makes instructions that can issue together adjacent.
void pairForDualIssue(Program &program);

} // namespace gcn::alloc

#endif // GCN_PASSES_SCHEDULE_SCHEDULER_H
