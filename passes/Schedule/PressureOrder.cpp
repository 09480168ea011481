//===- PressureOrder.cpp - An order that needs few registers --------------===//
//
// No one greedy rule suits both wide, independent chains and code that its
// author has already ordered with care. So a few are tried, and the best wins.
//
//===----------------------------------------------------------------------===//

#include "Scheduler.h"

#include <queue>

using namespace gcn;
using namespace gcn::alloc;
using llvm::ArrayRef;

using Order = std::vector<unsigned>;

namespace {
/// Nodes that are ready. Those that add no pressure go first, the newest first.
class ReadyList {
public:
  explicit ReadyList(unsigned size) : isTaken(size) {}

  void add(unsigned node, unsigned priority) { others.emplace(priority, node); }
  void addCheap(unsigned node) { cheap.push_back(node); }
  bool hasTaken(unsigned node) const { return isTaken[node]; }

  unsigned take() {
    while (true) {
      unsigned node;
      if (cheap.empty()) {
        node = others.top().second;
        others.pop();
      } else {
        node = cheap.pop_back_val();
      }
      if (isTaken[node])
        continue;
      isTaken.set(node);
      return node;
    }
  }

private:
  llvm::SmallVector<unsigned> cheap;
  std::priority_queue<std::pair<unsigned, unsigned>> others;
  llvm::BitVector isTaken;
};
} // namespace

static bool isUsed(const DependenceGraph::Life &life) {
  return life.isLiveOut || !life.readers.empty();
}

/// Follows `prior` from the top. With `hoists`, a node that frees as much as it
/// takes goes as soon as it can.
static Order orderDownwards(const DependenceGraph &graph,
                            ArrayRef<unsigned> prior, bool hoists) {
  std::vector<unsigned> priority(graph.size()), waits(graph.size());
  std::vector<unsigned> numUnread(graph.lives.size());
  std::vector<int> growth(graph.size());
  for (auto [position, node] : llvm::enumerate(prior))
    priority[node] = graph.size() - position;
  for (auto [index, life] : llvm::enumerate(graph.lives)) {
    numUnread[index] = life.readers.size() + life.isLiveOut;
    if (life.writer >= 0 && isUsed(life))
      growth[life.writer] += life.weight;
    if (life.readers.size() == 1 && !life.isLiveOut)
      growth[life.readers.front()] -= life.weight;
  }

  ReadyList ready(graph.size());
  auto offer = [&](unsigned node) {
    if (hoists && !waits[node] && growth[node] <= 0)
      ready.addCheap(node);
  };
  for (unsigned node : llvm::reverse(prior))
    if (!(waits[node] = graph.vertices[node].predecessors.size())) {
      ready.add(node, priority[node]);
      offer(node);
    }

  Order order;
  while (order.size() < graph.size()) {
    const DependenceGraph::Vertex &vertex =
        graph.vertices[order.emplace_back(ready.take())];
    for (unsigned read : vertex.reads)
      if (--numUnread[read] == 1)
        for (unsigned reader : graph.lives[read].readers)
          if (!ready.hasTaken(reader)) {
            growth[reader] -= graph.lives[read].weight;
            offer(reader);
          }
    for (DependenceGraph::Edge edge : llvm::reverse(vertex.successors))
      if (!--waits[edge.node]) {
        ready.add(edge.node, priority[edge.node]);
        offer(edge.node);
      }
  }
  return order;
}

/// How to choose between nodes that all add pressure.
enum class Fallback { OrderWritten, NewestChain, LeastGrowth };

/// From the bottom, which puts a value right above its first use.
static Order orderUpwards(const DependenceGraph &graph, Fallback fallback) {
  std::vector<unsigned> waits(graph.size());
  std::vector<int> growth(graph.size());
  llvm::BitVector isLive(graph.lives.size());
  for (auto [index, life] : llvm::enumerate(graph.lives)) {
    isLive[index] = life.isLiveOut;
    if (life.writer >= 0 && isUsed(life))
      growth[life.writer] -= life.weight;
    for (unsigned reader : life.readers)
      growth[reader] += life.isLiveOut ? 0 : life.weight;
  }

  ReadyList ready(graph.size());
  unsigned clock = 0;
  auto release = [&](unsigned node) {
    unsigned priority = fallback == Fallback::NewestChain ? clock : 0;
    if (fallback == Fallback::LeastGrowth)
      priority = INT16_MAX - growth[node];
    ready.add(node, priority);
    if (growth[node] <= 0)
      ready.addCheap(node);
  };
  for (unsigned node = 0; node < graph.size(); ++node)
    if (!(waits[node] = graph.vertices[node].successors.size()))
      release(node);

  Order order(graph.size());
  for (unsigned &slot : llvm::reverse(order)) {
    const DependenceGraph::Vertex &vertex = graph.vertices[slot = ready.take()];
    ++clock;
    for (unsigned read : vertex.reads) {
      if (isLive[read])
        continue;
      isLive.set(read);
      for (unsigned reader : graph.lives[read].readers)
        if (growth[reader] -= graph.lives[read].weight; !waits[reader])
          release(reader);
    }
    for (unsigned above : vertex.predecessors)
      if (!--waits[above])
        release(above);
  }
  return order;
}

Order alloc::orderForPressure(const DependenceGraph &graph, Weights enough,
                              int scalarLimit) {
  // Vector registers decide the occupancy, so long as the scalar ones fit.
  auto rate = [&](ArrayRef<unsigned> order) {
    Weights peak = enough;
    int64_t excess = 0;
    for (Weights pressure : graph.getProfile(order)) {
      pressure[VGPR] += std::exchange(pressure[AGPR], 0);
      peak = getHigher(peak, pressure);
      excess += std::max(pressure[1] - enough[1], 0);
    }
    return std::tuple(peak[1] + std::max(peak[0] - scalarLimit, 0), excess,
                      peak[0]);
  };
  auto written = llvm::to_vector(llvm::seq(graph.size()));
  Order best = orderDownwards(graph, written, /*hoists=*/false);
  auto lowest = rate(best);
  auto consider = [&](const Order &order) {
    if (auto rating = rate(order); rating < lowest) {
      best = order;
      lowest = rating;
    }
    return lowest == std::tuple(enough[1], 0, enough[0]);
  };
  if (lowest == std::tuple(enough[1], 0, enough[0]) ||
      consider(orderDownwards(graph, written, /*hoists=*/true)))
    return best;
  for (Fallback fallback :
       {Fallback::OrderWritten, Fallback::LeastGrowth, Fallback::NewestChain}) {
    Order order = orderUpwards(graph, fallback);
    if (consider(order) ||
        consider(orderDownwards(graph, order, /*hoists=*/true)))
      break;
  }
  return best;
}
