//===- Hints.h - The order that the author asks for -------------*- C++ -*-===//

#ifndef GCN_PASSES_ANALYSIS_HINTS_H
#define GCN_PASSES_ANALYSIS_HINTS_H

#include "gcn/Passes/Analysis/DependenceGraph.h"

namespace gcn::alloc {

/// `sched_barrier`, `sched_group_barrier` or `iglp_opt`.
bool isHint(const Node &node);

/// Adds the edges that the hints among the graph's nodes ask for, and lists
/// those hints that cannot be met.
void applyHints(DependenceGraph &graph, const Program &program);

} // namespace gcn::alloc

#endif // GCN_PASSES_ANALYSIS_HINTS_H
