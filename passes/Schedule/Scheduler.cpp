//===- Scheduler.cpp - Ordering a program within a budget -----------------===//

#include "Scheduler.h"
#include "IssueModel.h"

#include <cmath>
#include <map>

using namespace gcn;
using namespace gcn::alloc;

Scheduler::Scheduler(const Program &program, Weights enough, int scalarLimit)
    : program(program) {
  graphs = buildGraphs(program, peakOutside);
  peak = peakOutside;
  for (const DependenceGraph &graph : graphs)
    for (Weights pressure : graph.getProfile(
             bases.emplace_back(orderForPressure(graph, enough, scalarLimit))))
      peak = getHigher(peak, pressure);
}

void Scheduler::remarkOnUnmetHints() const {
  for (const DependenceGraph &graph : graphs)
    for (const auto &[vertex, reason] : graph.unmetHints)
      emitRemark(graph.getNode(program, vertex).origin->getLoc(), reason);
}

mlir::FailureOr<Schedule> Scheduler::order(const Strategy &strategy,
                                           Weights limit) const {
  Schedule schedule{{}, limit, peakOutside};
  for (auto [graph, base] : llvm::zip(graphs, bases)) {
    const std::vector<unsigned> &order = schedule.orders.emplace_back(
        strategy.schedule(program, graph, base, limit));
    if (!graph.allows(order)) {
      emitError(graph.getNode(program, 0).origin->getLoc(),
                "the schedule of the code from here on loses an instruction or "
                "breaks a dependence");
      return mlir::failure();
    }
    for (Weights pressure : graph.getProfile(order))
      schedule.peak = getHigher(schedule.peak, pressure);
  }
  return schedule;
}

Clocks Scheduler::estimate(const Schedule &schedule) const {
  constexpr double trips = 32;
  Clocks clocks;
  for (auto [graph, order] : llvm::zip(graphs, schedule.orders)) {
    IssueModel model;
    std::vector<unsigned> readyAt(graph.size());
    std::array<unsigned, numUnits> work = {};
    for (unsigned node : order) {
      const DependenceGraph::Vertex &vertex = graph.vertices[node];
      model.now = std::max({model.getEarliest(vertex.timing),
                            model.getEndOfWait(vertex), readyAt[node]});
      unsigned start = model.issue(vertex.timing);
      work[unsigned(vertex.timing.unit)] += vertex.timing.busy;
      for (DependenceGraph::Edge edge : vertex.successors)
        if (edge.latency)
          readyAt[edge.node] =
              std::max(readyAt[edge.node], start + edge.latency);
    }
    double weight =
        std::pow(trips, std::min(program.blocks[graph.block].depth, 8u));
    unsigned busy = std::min(*llvm::max_element(work), model.now);
    clocks.busy += weight * busy;
    clocks.stalled += weight * (model.now - busy);
  }
  return clocks;
}

/// The position after which the memory access at `first` can no longer be
/// replayed, as far as is worth waiting for.
static unsigned findEndOfReplay(Replay replay, const DependenceGraph &graph,
                                llvm::ArrayRef<unsigned> order,
                                unsigned first) {
  constexpr unsigned longestWait = 48;
  const DependenceGraph::Vertex &access = graph.vertices[order[first]];
  unsigned last = first,
           end = std::min<size_t>(first + longestWait, order.size());
  for (unsigned at = first + 1; at < end; ++at) {
    const DependenceGraph::Vertex &vertex = graph.vertices[order[at]];
    if (replay == Replay::OfClause) {
      if (!vertex.isFree &&
          (!access.loadKind || vertex.loadKind != access.loadKind))
        break;
    } else if (!vertex.isFree &&
               llvm::any_of(access.writes, [&](unsigned life) {
                 return llvm::is_contained(vertex.reads, life);
               })) {
      break;
    }
    last = at;
  }
  return last;
}

/// Where page faults are replayed, an access needs its inputs until it is
/// through. Overwriting them sooner costs a no-op or a wait, so they stay alive
/// where there is room.
static void addReplayGuards(const DependenceGraph &graph,
                            llvm::ArrayRef<unsigned> order,
                            const Program &program, Replay replay,
                            Weights limit,
                            std::multimap<unsigned, Node> &guards) {
  std::vector<Weights> profile;
  const Node *nodes = &program.blocks[graph.block].nodes[graph.begin];
  for (auto [first, index] : llvm::enumerate(order)) {
    const Node &node = nodes[index];
    const DependenceGraph::Vertex &vertex = graph.vertices[index];
    if (node.kind != Node::Inst || node.form->memory.empty() ||
        findOperand(node.opcode, OperandName::addr))
      continue;
    unsigned last = findEndOfReplay(replay, graph, order, first);
    bool followsLoad =
        first && vertex.loadKind &&
        graph.vertices[order[first - 1]].loadKind == vertex.loadKind;
    if (last == first && !followsLoad)
      continue;
    if (profile.empty())
      profile = graph.getProfile(order);
    Node guard{Node::Keep, Node::Body, node.origin};
    Weights extra = {};
    for (Access access : node.accesses)
      if (const Variable &variable = program.variables[access.variable];
          !access.isWrite && access.tiedTo < 0 && !variable.isPhysical &&
          !variable.isArgument)
        guard.accesses.push_back(access);
    for (unsigned read : vertex.reads)
      if (const DependenceGraph::Life &life = graph.lives[read];
          !life.isLiveOut &&
          (life.readers.size() < 3 || life.readers.back() == index))
        extra[life.file] += life.weight;
    auto pressures =
        llvm::MutableArrayRef(profile).slice(first, last + 1 - first);
    if (llvm::any_of(pressures, [&](Weights pressure) {
          return (extra[0] && pressure[0] + extra[0] > limit[0]) ||
                 (extra[1] && pressure[1] + extra[1] > limit[1]);
        }))
      continue;
    for (Weights &pressure : pressures)
      pressure = {pressure[0] + extra[0], pressure[1] + extra[1], pressure[2]};
    guards.emplace(graph.begin + last + 1, std::move(guard));
  }
}

Program Scheduler::apply(const Schedule &schedule) const {
  Program result = program;
  Replay replay = getReplay(*program.chip);
  std::multimap<unsigned, Node> guards;
  // The graphs of a block go from its end to its start.
  for (auto [graph, order] : llvm::zip(graphs, schedule.orders)) {
    const std::vector<Node> &before = program.blocks[graph.block].nodes;
    std::vector<Node> &after = result.blocks[graph.block].nodes;
    for (auto [position, node] : llvm::enumerate(order))
      after[graph.begin + position] = before[graph.begin + node];
    if (replay != Replay::Never)
      addReplayGuards(graph, order, program, replay, schedule.limit, guards);
    if (guards.empty())
      continue;
    std::vector<Node> rest(std::make_move_iterator(after.begin() + graph.begin),
                           std::make_move_iterator(after.end()));
    after.erase(after.begin() + graph.begin, after.end());
    auto guard = guards.begin();
    for (auto [index, node] : llvm::enumerate(rest)) {
      after.push_back(std::move(node));
      for (; guard != guards.end() && guard->first == graph.begin + index + 1;
           ++guard)
        after.push_back(std::move(guard->second));
    }
    guards.clear();
  }
  return result;
}
