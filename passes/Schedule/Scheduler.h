//===- Scheduler.h - Ordering a program within a budget ---------*- C++ -*-===//

#ifndef GCN_PASSES_SCHEDULE_SCHEDULER_H
#define GCN_PASSES_SCHEDULE_SCHEDULER_H

#include "gcn/Passes/Strategy.h"

namespace gcn::alloc {

class Scheduler {
public:
  /// Finds a base order with a low pressure, but does not try to get below
  /// `enough`. The program must be in SSA form, and outlive the scheduler.
  Scheduler(const Program &program, Weights enough, int scalarLimit);

  /// The highest pressure in the base order.
  Weights getPeak() const { return peak; }

  /// A copy of the program, in the strategy's order. It is an error if that
  /// breaks a dependence.
  mlir::FailureOr<Program> apply(const Strategy &strategy, Weights limit) const;

private:
  const Program &program;
  std::vector<DependenceGraph> graphs;
  std::vector<std::vector<unsigned>> bases;
  Weights peak = {};
};

/// An order with a low peak. It is the order written if that stays in `enough`.
std::vector<unsigned> orderForPressure(const DependenceGraph &graph,
                                       Weights enough, int scalarLimit);

/// Moves the ops that the program was built from into its order.
void reorderOps(const Program &program);

/// After assignment, makes instructions that can issue together adjacent.
void pairForDualIssue(Program &program);

} // namespace gcn::alloc

#endif // GCN_PASSES_SCHEDULE_SCHEDULER_H
