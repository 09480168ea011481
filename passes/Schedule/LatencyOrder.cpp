//===- LatencyOrder.cpp - An order that hides latency ---------------------===//
//
// A node's deadline is the latest cycle at which it delays nothing in the base
// order. Each step issues the ready node with the earliest deadline, provided
// that the rest of the base order still fits below the limit afterwards. So the
// next node of the base order is always a way on.
//
//===----------------------------------------------------------------------===//

#include "Scheduler.h"

#include <queue>

using namespace gcn;
using namespace gcn::alloc;
using llvm::ArrayRef;

/// How far down the base order a node may come from.
static constexpr unsigned reach = 1024;
static constexpr unsigned longestClause = 16;

namespace {
/// The pressure at each position of the base order.
class Profile {
public:
  Profile(ArrayRef<Weights> pressures, bool isVector)
      : numLeaves(llvm::bit_ceil(pressures.size())), highest(2 * numLeaves),
        pending(2 * numLeaves) {
    for (auto [position, pressure] : llvm::enumerate(pressures))
      highest[numLeaves + position] = pressure[isVector];
    for (unsigned node = numLeaves; --node;)
      highest[node] = std::max(highest[2 * node], highest[2 * node + 1]);
  }

  void add(unsigned begin, unsigned end, int amount) {
    if (begin >= end)
      return;
    begin += numLeaves;
    end += numLeaves;
    for (unsigned left = begin, right = end; left < right;
         left /= 2, right /= 2) {
      if (left & 1) {
        highest[left] += amount;
        pending[left++] += amount;
      }
      if (right & 1) {
        highest[--right] += amount;
        pending[right] += amount;
      }
    }
    for (unsigned node : {begin, end - 1})
      while (node /= 2)
        highest[node] =
            pending[node] + std::max(highest[2 * node], highest[2 * node + 1]);
  }

  /// The last position before `end` with a pressure above `limit`, or -1.
  int findAbove(unsigned end, int limit) const {
    return findAbove(1, 0, numLeaves, end, limit);
  }

private:
  int findAbove(unsigned node, unsigned first, unsigned size, unsigned end,
                int limit) const {
    if (first >= end || highest[node] <= limit)
      return -1;
    if (size == 1)
      return first;
    limit -= pending[node];
    size /= 2;
    int found = findAbove(2 * node + 1, first + size, size, end, limit);
    return found >= 0 ? found : findAbove(2 * node, first, size, end, limit);
  }

  unsigned numLeaves;
  std::vector<int> highest, pending;
};

template <typename Key>
using Queue =
    std::priority_queue<std::pair<Key, unsigned>,
                        std::vector<std::pair<Key, unsigned>>, std::greater<>>;

/// Nodes are named by their position in the base order.
class ListScheduler {
public:
  ListScheduler(const DependenceGraph &graph, ArrayRef<unsigned> base,
                Weights limit, unsigned unitsPerWord);

  std::vector<unsigned> run();

private:
  struct State {
    int deadline = 0, baseCycle = 0;
    unsigned readyCycle = 0, waits = 0;
    bool isDone = false;
    /// Nodes that do not fit until this one is done.
    llvm::SmallVector<unsigned, 0> blocked;
  };

  const DependenceGraph::Vertex &at(unsigned position) const {
    return graph.vertices[base[position]];
  }
  void release(unsigned position);
  /// The position that is in the way, or -1.
  int findObstacle(unsigned position) const;
  unsigned pick();
  void issue(unsigned position);

  const DependenceGraph &graph;
  ArrayRef<unsigned> base;
  Weights limit, pressure, reserve;
  std::array<std::optional<Profile>, 2> profiles;
  std::vector<unsigned> positionOf;
  std::vector<State> states;
  /// For each life, the positions that read it, up to the last that has yet to,
  /// and how many have yet to.
  std::vector<llvm::SmallVector<unsigned, 2>> unread;
  std::vector<unsigned> numUnread;

  Queue<unsigned> waiting;
  std::array<Queue<int>, DependenceGraph::VectorLoad + 1> available;
  std::array<unsigned, Timing::numUnits> unitFreeCycles = {};
  unsigned cycle = 0, frontier = 0, clauseLength = 0;
  DependenceGraph::LoadKind clause = DependenceGraph::NoLoad;
};
} // namespace

ListScheduler::ListScheduler(const DependenceGraph &graph,
                             ArrayRef<unsigned> base, Weights limit,
                             unsigned unitsPerWord)
    : graph(graph), base(base), limit(limit), pressure(graph.pressureAtEntry),
      reserve{4, int(8 * unitsPerWord)}, positionOf(graph.size()),
      states(graph.size()), unread(graph.lives.size()),
      numUnread(graph.lives.size()) {
  int end = 0;
  for (auto [position, node] : llvm::enumerate(base)) {
    positionOf[node] = position;
    states[position].baseCycle = end;
    states[position].waits = at(position).predecessors.size();
    end += at(position).isFree ? 0 : at(position).timing.busy;
    for (unsigned read : at(position).reads) {
      unread[read].push_back(position);
      ++numUnread[read];
    }
  }
  for (unsigned position = graph.size(); position--;) {
    // Memory is often slower than the tables say.
    const DependenceGraph::Vertex &vertex = at(position);
    int factor = vertex.loadKind ? 2 : 1;
    int &deadline = states[position].deadline;
    deadline = std::min<int>(states[position].baseCycle,
                             end - factor * vertex.timing.latency);
    for (DependenceGraph::Edge edge : vertex.successors)
      deadline =
          std::min<int>(deadline, states[positionOf[edge.node]].deadline -
                                      factor * edge.latency);
  }

  Weights most = pressure;
  for (const DependenceGraph::Life &life : graph.lives)
    most[life.isVector] += life.writer >= 0 ? life.weight : 0;
  std::vector<Weights> pressures;
  for (bool isVector : {false, true})
    if (most[isVector] > limit[isVector]) {
      if (pressures.empty())
        pressures = graph.getProfile(base);
      profiles[isVector].emplace(pressures, isVector);
    }
}

void ListScheduler::release(unsigned position) {
  if (position < graph.size() && position < frontier + reach &&
      !states[position].waits && !states[position].isDone)
    waiting.emplace(states[position].readyCycle, position);
}

int ListScheduler::findObstacle(unsigned position) const {
  if (position == frontier)
    return -1;
  const DependenceGraph::Vertex &vertex = at(position);
  Weights taken = {}, freed = {};
  for (unsigned write : vertex.writes)
    taken[graph.lives[write].isVector] += graph.lives[write].weight;
  for (unsigned read : vertex.reads)
    if (const DependenceGraph::Life &life = graph.lives[read];
        !life.isLiveOut && numUnread[read] == 1)
      freed[life.isVector] += life.weight;

  // A node that only fills a gap leaves room for the loads that will need it.
  bool isFiller = !vertex.loadKind &&
                  states[position].deadline > states[frontier].baseCycle + 16;
  int obstacle = -1;
  for (bool isVector : {false, true}) {
    int growth = taken[isVector] - freed[isVector];
    int room = limit[isVector] - (isFiller ? reserve[isVector] : 0);
    if (!profiles[isVector] || (growth <= 0 && !vertex.writesEarly))
      continue;
    if (pressure[isVector] + (vertex.writesEarly ? taken[isVector] : growth) >
        room)
      obstacle = std::max<int>(obstacle, frontier);
    if (growth > 0)
      obstacle = std::max(
          obstacle, profiles[isVector]->findAbove(position, room - growth));
  }
  return obstacle;
}

unsigned ListScheduler::pick() {
  while (true) {
    for (; !waiting.empty() && waiting.top().first <= cycle; waiting.pop()) {
      unsigned position = waiting.top().second;
      available[at(position).loadKind].emplace(states[position].deadline,
                                               position);
    }
    Queue<int> *best = nullptr;
    for (Queue<int> &queue : available)
      if (!queue.empty() && (!best || queue.top() < best->top()))
        best = &queue;
    if (clause && clauseLength < longestClause && !available[clause].empty())
      best = &available[clause];
    if (!best) {
      cycle = waiting.top().first;
      continue;
    }

    unsigned position = best->top().second;
    best->pop();
    const Timing &timing = at(position).timing;
    if (states[position].isDone)
      continue;
    if (timing.busy > 1 && unitFreeCycles[timing.unit] > cycle)
      waiting.emplace(unitFreeCycles[timing.unit], position);
    else if (int obstacle = findObstacle(position); obstacle >= 0)
      states[obstacle].blocked.push_back(position);
    else
      return position;
  }
}

void ListScheduler::issue(unsigned position) {
  const DependenceGraph::Vertex &vertex = at(position);
  states[position].isDone = true;
  auto add = [&](const DependenceGraph::Life &life, unsigned begin,
                 unsigned end, int sign) {
    if (profiles[life.isVector])
      profiles[life.isVector]->add(begin, end, sign * life.weight);
  };
  for (unsigned read : vertex.reads) {
    const DependenceGraph::Life &life = graph.lives[read];
    llvm::SmallVector<unsigned, 2> &readers = unread[read];
    bool wasLast = readers.back() == position;
    --numUnread[read];
    while (!readers.empty() && states[readers.back()].isDone)
      readers.pop_back();
    if (!wasLast || life.isLiveOut)
      continue;
    add(life, readers.empty() ? frontier : readers.back(), position, -1);
    pressure[life.isVector] -= readers.empty() ? life.weight : 0;
  }
  for (unsigned write : vertex.writes)
    if (const DependenceGraph::Life &life = graph.lives[write];
        life.isLiveOut || !life.readers.empty()) {
      add(life, frontier, position, 1);
      pressure[life.isVector] += life.weight;
    }
  for (std::optional<Profile> &profile : profiles)
    if (profile)
      profile->add(position, position + 1, INT_MIN / 4);

  for (DependenceGraph::Edge edge : vertex.successors) {
    State &next = states[positionOf[edge.node]];
    next.readyCycle = std::max(next.readyCycle, cycle + edge.latency);
    --next.waits;
    release(positionOf[edge.node]);
  }
  for (unsigned other : std::exchange(states[position].blocked, {}))
    release(other);
  while (frontier < graph.size() && states[frontier].isDone)
    release(frontier++ + reach);
  if (vertex.isFree)
    return;
  if (vertex.timing.busy > 1)
    unitFreeCycles[vertex.timing.unit] = cycle + vertex.timing.busy;
  ++cycle;
  clauseLength = vertex.loadKind == clause ? clauseLength + 1 : 1;
  clause = vertex.loadKind;
}

std::vector<unsigned> ListScheduler::run() {
  for (unsigned position = 0; position < std::min(reach, graph.size());
       ++position)
    release(position);
  std::vector<unsigned> order;
  while (order.size() < graph.size()) {
    unsigned position = pick();
    issue(position);
    order.push_back(base[position]);
  }
  return order;
}

std::vector<unsigned> Strategy::schedule(const Program &program,
                                         const DependenceGraph &graph,
                                         ArrayRef<unsigned> base,
                                         Weights limit) const {
  return ListScheduler(graph, base, limit, program.vectorUnitsPerWord).run();
}
