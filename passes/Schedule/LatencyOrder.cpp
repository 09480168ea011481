//===- LatencyOrder.cpp - An order that hides latency ---------------------===//
//
// Each step issues the node with the earliest deadline among those that would
// not stall, provided that the rest of the base order still fits below the
// limit afterwards. So the next node of the base order is always a way on. A
// matrix instruction goes as soon as its pipe is free, which leaves its shadow
// to the rest.
//
//===----------------------------------------------------------------------===//

#include "IssueModel.h"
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
  Profile(ArrayRef<Weights> pressures, File file)
      : numLeaves(llvm::bit_ceil(pressures.size())), highest(2 * numLeaves),
        pending(2 * numLeaves) {
    for (auto [position, pressure] : llvm::enumerate(pressures))
      highest[numLeaves + position] = pressure[file];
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
  ListScheduler(const Program &program, const DependenceGraph &graph,
                ArrayRef<unsigned> base, Weights limit);

  std::vector<unsigned> run();

private:
  struct State {
    int deadline = 0;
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
  Queue<int> *chooseQueue(unsigned &nextChance);
  bool delaysLoad(unsigned position) const;
  unsigned pick();
  void issue(unsigned position);

  const DependenceGraph &graph;
  ArrayRef<unsigned> base;
  Weights limit, pressure, reserve;
  std::array<std::optional<Profile>, 3> profiles;
  std::vector<unsigned> positionOf;
  std::vector<State> states;
  /// For each life, the positions that read it, up to the last that has yet to,
  /// and how many have yet to.
  std::vector<llvm::SmallVector<unsigned, 2>> unread;
  std::vector<unsigned> numUnread;

  Queue<unsigned> waiting;
  std::array<Queue<int>, numUnits> available;
  IssueModel model;
  bool hasMatrix, followsMatrix = false;
  /// A node whose deadline is further off than this only fills a gap.
  int horizon;
  unsigned frontier = 0, clauseLength = 0;
  DependenceGraph::LoadKind clause = DependenceGraph::NoLoad;
};
} // namespace

ListScheduler::ListScheduler(const Program &program,
                             const DependenceGraph &graph,
                             ArrayRef<unsigned> base, Weights limit)
    : graph(graph), base(base), limit(limit), pressure(graph.pressureAtEntry),
      reserve{4, int(8 * program.vectorUnitsPerWord), 0},
      positionOf(graph.size()), states(graph.size()),
      unread(graph.lives.size()), numUnread(graph.lives.size()),
      hasMatrix(llvm::any_of(graph.vertices,
                             [](const auto &vertex) {
                               return vertex.timing.unit == Unit::Matrix;
                             })),
      horizon(16 * getIssueClocks(*program.chip)) {
  std::vector<int> deadlines = findDeadlines(graph, base, hasMatrix);
  for (auto [position, node] : llvm::enumerate(base)) {
    positionOf[node] = position;
    states[position].deadline = deadlines[node];
    states[position].waits = at(position).predecessors.size();
    for (unsigned read : at(position).reads) {
      unread[read].push_back(position);
      ++numUnread[read];
    }
  }

  Weights most = pressure;
  for (const DependenceGraph::Life &life : graph.lives)
    most[life.file] += life.writer >= 0 ? life.weight : 0;
  std::vector<Weights> pressures;
  for (File file : {SGPR, VGPR, AGPR})
    if (most[file] > limit[file]) {
      if (pressures.empty())
        pressures = graph.getProfile(base);
      profiles[file].emplace(pressures, file);
    }
}

void ListScheduler::release(unsigned position) {
  if (position < graph.size() && position < frontier + reach &&
      !states[position].waits && !states[position].isDone)
    waiting.emplace(
        std::max(states[position].readyCycle, model.getEndOfWait(at(position))),
        position);
}

int ListScheduler::findObstacle(unsigned position) const {
  if (position == frontier)
    return -1;
  const DependenceGraph::Vertex &vertex = at(position);
  Weights taken = {}, freed = {};
  for (unsigned write : vertex.writes)
    taken[graph.lives[write].file] += graph.lives[write].weight;
  for (unsigned read : vertex.reads)
    if (const DependenceGraph::Life &life = graph.lives[read];
        !life.isLiveOut && numUnread[read] == 1)
      freed[life.file] += life.weight;

  // A node that only fills a gap leaves room for the loads that will need it.
  bool isFiller = !vertex.loadKind && states[position].deadline >
                                          states[frontier].deadline + horizon;
  int obstacle = -1;
  for (File file : {SGPR, VGPR, AGPR}) {
    int growth = taken[file] - freed[file];
    int room = limit[file] - (isFiller ? reserve[file] : 0);
    if (!profiles[file] || !taken[file] || (growth <= 0 && !vertex.writesEarly))
      continue;
    if (pressure[file] + (vertex.writesEarly ? taken[file] : growth) > room)
      obstacle = std::max<int>(obstacle, frontier);
    if (growth > 0)
      obstacle = std::max(obstacle,
                          profiles[file]->findAbove(position, room - growth));
  }
  return obstacle;
}

/// The queue whose first node should go now. If there is none, lowers
/// `nextChance` to the clock at which there may be one.
Queue<int> *ListScheduler::chooseQueue(unsigned &nextChance) {
  Queue<int> &matrix = available[unsigned(Unit::Matrix)];
  Queue<int> *best = nullptr;
  bool isMatrixFree = false;
  for (Queue<int> &queue : available) {
    while (!queue.empty() && states[queue.top().second].isDone)
      queue.pop();
    if (queue.empty())
      continue;
    const DependenceGraph::Vertex &vertex = at(queue.top().second);
    // Elsewhere, other waves use the time in which one waits for a queue.
    unsigned earliest = hasMatrix || !getQueueDepth(vertex.timing.unit)
                            ? model.getEarliest(vertex.timing)
                            : model.now;
    if (earliest > model.now) {
      nextChance = std::min(nextChance, earliest);
    } else if (&queue == &matrix) {
      isMatrixFree = true;
    } else if (!hasMatrix && clause && vertex.loadKind == clause &&
               clauseLength < longestClause) {
      return &queue;
    } else if (!best || queue.top() < best->top()) {
      best = &queue;
    }
  }
  // These cost no more before a matrix instruction than after its shadow.
  if (Queue<int> &packed = available[unsigned(Unit::PackedFloat)];
      isMatrixFree && !packed.empty() &&
      model.getEarliest(at(packed.top().second).timing) == model.now)
    return &packed;
  if (!best || matrix.empty())
    return isMatrixFree ? &matrix : best;

  const Timing &product = at(matrix.top().second).timing,
               &other = at(best->top().second).timing;
  bool isMoreUrgent = best->top() < matrix.top();
  if (isMatrixFree) {
    bool fitsShadow = other.unit != Unit::PackedFloat &&
                      (!other.vectorPort || product.vectorPort < product.busy);
    return other.issue && (fitsShadow || !isMoreUrgent) ? &matrix : best;
  }
  // What is too long for the rest of this shadow goes first in the next.
  bool overruns = model.now + other.issue > model.getEarliest(product);
  return overruns && !followsMatrix && !isMoreUrgent ? nullptr : best;
}

/// Whether the node would fill a short gap on the way to a load, whose latency
/// will leave a long one. Other waves are on their way there too, and need the
/// ALU.
bool ListScheduler::delaysLoad(unsigned position) const {
  constexpr int longGap = 256;
  return !hasMatrix && !at(position).loadKind && !waiting.empty() &&
         int(waiting.top().first - model.now) < horizon &&
         states[waiting.top().second].deadline + longGap <
             std::min(states[position].deadline, 0);
}

unsigned ListScheduler::pick() {
  while (true) {
    for (; !waiting.empty() && waiting.top().first <= model.now;
         waiting.pop()) {
      unsigned position = waiting.top().second;
      available[unsigned(at(position).timing.unit)].emplace(
          states[position].deadline, position);
    }
    unsigned nextChance = waiting.empty() ? UINT_MAX : waiting.top().first;
    Queue<int> *best = chooseQueue(nextChance);
    if (!best || delaysLoad(best->top().second)) {
      assert(nextChance != UINT_MAX && "the base order is always a way on");
      model.now = nextChance;
      continue;
    }
    unsigned position = best->top().second;
    best->pop();
    if (int obstacle = findObstacle(position); obstacle >= 0)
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
    if (profiles[life.file])
      profiles[life.file]->add(begin, end, sign * life.weight);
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
    pressure[life.file] -= readers.empty() ? life.weight : 0;
  }
  for (unsigned write : vertex.writes)
    if (const DependenceGraph::Life &life = graph.lives[write];
        life.isLiveOut || !life.readers.empty()) {
      add(life, frontier, position, 1);
      pressure[life.file] += life.weight;
    }
  for (std::optional<Profile> &profile : profiles)
    if (profile)
      profile->add(position, position + 1, INT_MIN / 4);

  unsigned start = model.issue(vertex.timing);
  for (DependenceGraph::Edge edge : vertex.successors) {
    State &next = states[positionOf[edge.node]];
    unsigned ready = edge.latency ? start + edge.latency : 0;
    // Memory may take three times as long, which time to spare should cover.
    if (hasMatrix && vertex.timing.unit == Unit::Memory)
      ready =
          std::clamp<unsigned>(next.deadline, ready, ready + 2 * edge.latency);
    next.readyCycle = std::max(next.readyCycle, ready);
    --next.waits;
    release(positionOf[edge.node]);
  }
  for (unsigned other : std::exchange(states[position].blocked, {}))
    release(other);
  while (frontier < graph.size() && states[frontier].isDone)
    release(frontier++ + reach);
  if (vertex.isFree)
    return;
  followsMatrix = vertex.timing.unit == Unit::Matrix;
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
  return ListScheduler(program, graph, base, limit).run();
}
