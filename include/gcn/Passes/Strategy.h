//===- Strategy.h - The allocator's three choices ---------------*- C++ -*-===//
//
// Override a method to replace one choice, and keep the rest of the allocator.
// What a replacement leads to is checked, so a wrong one ends in an error.
//
//===----------------------------------------------------------------------===//

#ifndef GCN_PASSES_STRATEGY_H
#define GCN_PASSES_STRATEGY_H

#include "gcn/Passes/Analysis/DependenceGraph.h"

namespace gcn::alloc {

/// The registers of one file that variables may take.
struct Pool {
  File file;
  /// Both in units. Below the goal, fewer registers gain nothing.
  unsigned limit, goal;
  llvm::BitVector reserved;
  /// The units that are not for a variable that lives across a call.
  llvm::BitVector clobberedByCalls;
  /// Whether to try further orders of the variables if the first packs badly.
  bool isThorough = true;
};

struct Assignment {
  /// One past the highest unit in use.
  unsigned used = 0;
  /// The variables that found no place, and their units. Spill slots do not
  /// count: they stay in scratch.
  llvm::SmallVector<unsigned, 0> unassigned;
  unsigned missing = 0;
  /// A pinned variable whose register is taken.
  int conflict = -1;
};

/// A function may be tried several times, and several functions at once.
class Strategy {
public:
  virtual ~Strategy();

  /// The vertices of `graph`, each after its predecessors. `base` is such an
  /// order with a low pressure. A pressure above `limit` costs waves or spills.
  virtual std::vector<unsigned> schedule(const Program &program,
                                         const DependenceGraph &graph,
                                         llvm::ArrayRef<unsigned> base,
                                         Weights limit) const;

  /// The unit with the highest priority leaves its register first. `nextUse`
  /// counts nodes from the start of the block.
  virtual unsigned getSpillPriority(const Variable &variable, unsigned nextUse,
                                    bool isConstant) const;

  /// Sets the place of each variable in the pool's file that can get one.
  virtual Assignment assign(Program &program, const Liveness &liveness,
                            const Pool &pool) const;
};

} // namespace gcn::alloc

#endif // GCN_PASSES_STRATEGY_H
