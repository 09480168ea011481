//===- Scheduler.h - Ordering a program within a budget ---------*- C++ -*-===//

#ifndef GCN_PASSES_SCHEDULE_SCHEDULER_H
#define GCN_PASSES_SCHEDULE_SCHEDULER_H

#include "gcn/Passes/Strategy.h"

namespace gcn::alloc {

/// An order for each region of a program.
struct Schedule {
  std::vector<std::vector<unsigned>> orders;
  Weights limit, peak;
};

/// Modelled clocks of one wave, with the trips of loops guessed.
struct Clocks {
  /// Those in which it works, and those that other waves could use.
  double busy = 0, stalled = 0;
};

class Scheduler {
public:
  /// Finds a base order with a low pressure, but does not try to get below
  /// `enough`. The program must be in SSA form, and outlive the scheduler.
  Scheduler(const Program &program, Weights enough, int scalarLimit);

  /// The highest pressure in the base order.
  Weights getPeak() const { return peak; }

  /// It is an error if the strategy breaks a dependence.
  mlir::FailureOr<Schedule> order(const Strategy &strategy,
                                  Weights limit) const;
  Clocks estimate(const Schedule &schedule) const;
  /// A copy of the program, in that order.
  Program apply(const Schedule &schedule) const;

  void remarkOnUnmetHints() const;

private:
  const Program &program;
  std::vector<DependenceGraph> graphs;
  std::vector<std::vector<unsigned>> bases;
  /// The first is of the nodes that cannot move.
  Weights peakOutside = {}, peak;
};

/// An order with a low peak. It is the order written if that stays in `enough`.
std::vector<unsigned> orderForPressure(const DependenceGraph &graph,
                                       Weights enough, int scalarLimit);

/// For each node, the latest clock at which it delays nothing.
std::vector<int> findDeadlines(const DependenceGraph &graph,
                               llvm::ArrayRef<unsigned> base, bool hasMatrix);

/// Moves `op` to just before `end`, after those of its inputs that are still
/// unplaced: views and copies, which have no node of their own.
void moveWithInputs(mlir::Operation *op, mlir::Operation *end,
                    llvm::DenseSet<mlir::Operation *> &unplaced);
/// Moves the ops that the program was built from into its order.
void reorderOps(const Program &program);

/// Makes instructions that can issue together adjacent, and lists their rivals.
void pairForDualIssue(Program &program);

} // namespace gcn::alloc

#endif // GCN_PASSES_SCHEDULE_SCHEDULER_H
