//===- Deadlines.cpp - How urgent each node is ----------------------------===//
//
// A node's deadline is the latest clock at which it delays nothing. Most code
// is paced by its base order. Code with matrix instructions is paced by those
// alone: all else is sorted by when they need it, and then timed from the end,
// with each unit at its own rate.
//
//===----------------------------------------------------------------------===//

#include "Scheduler.h"

using namespace gcn;
using namespace gcn::alloc;
using llvm::ArrayRef;

/// Lowers each deadline to what the nodes below it in `order` need. With
/// `sharesUnits`, the nodes on one unit also take turns in that order.
static void propagate(const DependenceGraph &graph, ArrayRef<unsigned> order,
                      int end, bool sharesUnits, std::vector<int> &deadlines) {
  std::array<int, numUnits> nextStart, awaitedAt;
  nextStart.fill(end);
  awaitedAt.fill(end);
  for (unsigned node : llvm::reverse(order)) {
    const DependenceGraph::Vertex &vertex = graph.vertices[node];
    Unit unit = vertex.timing.unit;
    // Memory is often slower than the tables say.
    int factor = vertex.loadKind && !sharesUnits ? 2 : 1;
    int &deadline = deadlines[node];
    deadline = std::min(deadline, awaitedAt[unsigned(unit)] -
                                      factor * vertex.timing.latency);
    for (DependenceGraph::Edge edge : vertex.successors)
      deadline =
          std::min<int>(deadline, deadlines[edge.node] - factor * edge.latency);
    if (sharesUnits) {
      // A matrix instruction comes between any two that are slow to issue.
      int turn = std::max<int>(vertex.timing.busy, vertex.timing.issue * 3 / 2);
      int &next =
          nextStart[unsigned(unit == Unit::PackedFloat ? Unit::Vector : unit)];
      deadline = unit == Unit::None ? deadline
                                    : next = std::min(deadline, next - turn);
    }
    for (unsigned units = vertex.awaits; units; units &= units - 1)
      awaitedAt[llvm::countr_zero(units)] = deadline;
  }
}

std::vector<int> alloc::findDeadlines(const DependenceGraph &graph,
                                      ArrayRef<unsigned> base, bool hasMatrix) {
  // So far apart, each matrix instruction has its operands made before the
  // next.
  constexpr int stretch = 8;
  std::vector<int> deadlines(graph.size(), INT_MAX);
  int end = 0;
  for (unsigned node : base) {
    const Timing &timing = graph.vertices[node].timing;
    if (hasMatrix && timing.unit != Unit::Matrix)
      continue;
    deadlines[node] = end;
    end += hasMatrix ? stretch * timing.busy : timing.issue;
  }
  // Stores take their turns too, so that the first does not wait for the last.
  int turn = end;
  for (unsigned node : llvm::reverse(base))
    if (const DependenceGraph::Vertex &vertex = graph.vertices[node];
        hasMatrix && vertex.timing.unit == Unit::Memory &&
        !vertex.timing.latency)
      deadlines[node] = turn -= stretch * vertex.timing.busy;
  propagate(graph, base, end, /*sharesUnits=*/false, deadlines);
  if (!hasMatrix)
    return deadlines;

  std::vector<unsigned> byNeed = base;
  llvm::stable_sort(byNeed, [&](unsigned a, unsigned b) {
    return deadlines[a] < deadlines[b];
  });
  llvm::fill(deadlines, 0);
  propagate(graph, byNeed, /*end=*/0, /*sharesUnits=*/true, deadlines);
  int start = *llvm::min_element(deadlines);
  for (int &deadline : deadlines)
    deadline -= start;
  return deadlines;
}
