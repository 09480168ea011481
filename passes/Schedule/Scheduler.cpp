//===- Scheduler.cpp - Ordering a program within a budget -----------------===//

#include "Scheduler.h"

using namespace gcn;
using namespace gcn::alloc;

Scheduler::Scheduler(const Program &program, Weights enough, int scalarLimit)
    : program(program) {
  graphs = buildGraphs(program, peak);
  for (const Graph &graph : graphs)
    for (Weights load : graph.getProfile(
             bases.emplace_back(orderForPressure(graph, enough, scalarLimit))))
      peak = {std::max(peak[0], load[0]), std::max(peak[1], load[1])};
}

/// Where page faults are replayed, a clause that overwrites its own addresses
/// must be broken up with no-ops. Keeping them alive to its end avoids that.
static void addClauseGuards(const Graph &graph, llvm::ArrayRef<unsigned> order,
                            const Program &program, Weights limit,
                            std::vector<std::pair<unsigned, Node>> &guards) {
  std::vector<Weights> profile = graph.getProfile(order);
  const Node *nodes = &program.blocks[graph.block].nodes[graph.begin];
  for (unsigned first = 0, end; first < order.size(); first = end) {
    Graph::LoadKind kind = graph.vertices[order[first]].loadKind;
    end = first + 1;
    if (kind != Graph::ScalarLoad && kind != Graph::VectorLoad)
      continue;
    Node guard{Node::Keep, Node::Body, nodes[order[first]].origin};
    unsigned last = first;
    Weights extra = {};
    for (end = first; end < order.size(); ++end) {
      const Graph::Vertex &vertex = graph.vertices[order[end]];
      if (vertex.isFree)
        continue;
      if (vertex.loadKind != kind)
        break;
      last = end;
      for (Access access : nodes[order[end]].accesses)
        if (const Variable &variable = program.variables[access.variable];
            !access.isWrite && access.tiedTo < 0 && !variable.isPhysical &&
            llvm::none_of(
                guard.accesses,
                [&](Access other) {
                  return other.variable == access.variable &&
                         other.offset == access.offset;
                })) {
          guard.accesses.push_back(access);
          extra[!variable.isScalar()] += access.size;
        }
    }
    if (last != first && profile[last][0] + extra[0] <= limit[0] &&
        profile[last][1] + extra[1] <= limit[1])
      guards.emplace_back(graph.begin + last + 1, std::move(guard));
  }
}

Program Scheduler::apply(Weights limit) const {
  Program result = program;
  bool replays = program.chip->hasFeature("xnack-support");
  std::vector<std::pair<unsigned, Node>> guards;
  // The graphs of a block go from its end to its start.
  for (auto [graph, base] : llvm::zip(graphs, bases)) {
    std::vector<unsigned> order =
        orderForLatency(graph, base, limit, program.vectorUnitsPerWord);
    const std::vector<Node> &before = program.blocks[graph.block].nodes;
    std::vector<Node> &after = result.blocks[graph.block].nodes;
    for (auto [position, node] : llvm::enumerate(order))
      after[graph.begin + position] = before[graph.begin + node];
    if (replays)
      addClauseGuards(graph, order, program, limit, guards);
    for (auto &[position, guard] : llvm::reverse(guards))
      after.insert(after.begin() + position, std::move(guard));
    guards.clear();
  }
  return result;
}
