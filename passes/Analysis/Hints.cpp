//===- Hints.cpp - The order that the author asks for ---------------------===//

#include "Hints.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Support/FormatVariadic.h"

using namespace gcn;
using namespace gcn::alloc;
using llvm::ArrayRef;
using llvm::SmallVector;

bool alloc::isHint(const Node &node) {
  return node.kind == Node::Inst &&
         (node.opcode == opcode::SCHED_BARRIER ||
          node.opcode == opcode::SCHED_GROUP_BARRIER ||
          node.opcode == opcode::IGLP_OPT);
}

namespace {
class Hints {
public:
  Hints(DependenceGraph &graph, const Program &program)
      : graph(graph), nodes(&graph.getNode(program, 0), graph.size()) {}

  void apply();

private:
  int64_t getArgument(unsigned hint, unsigned position) const {
    return nodes[hint].form->operands[position].getImmediate();
  }
  unsigned getClasses(unsigned index) const {
    return nodes[index].kind == Node::Inst ? getHintClasses(nodes[index].opcode)
                                           : 0;
  }
  void addBarrier(unsigned hint);
  void addGroups(ArrayRef<unsigned> hints);
  void markAncestors(unsigned index, llvm::BitVector &marks) const;

  DependenceGraph &graph;
  ArrayRef<Node> nodes;
};
} // namespace

void Hints::markAncestors(unsigned index, llvm::BitVector &marks) const {
  for (SmallVector<unsigned> worklist = {index}; !worklist.empty();)
    if (unsigned next = worklist.pop_back_val(); !marks[next]) {
      marks.set(next);
      llvm::append_range(worklist, graph.vertices[next].predecessors);
    }
}

/// Only instructions of the classes in its mask cross it.
void Hints::addBarrier(unsigned hint) {
  auto isHeld = [&](unsigned index) {
    return nodes[index].kind == Node::Inst &&
           !(getClasses(index) & getArgument(hint, 0));
  };
  for (unsigned index : llvm::make_filter_range(llvm::seq(hint), isHeld))
    graph.addEdge(index, hint);
  for (unsigned index = hint + 1; index < graph.size(); ++index)
    if (isHeld(index))
      graph.addEdge(hint, index);
}

/// Each hint takes its instructions from those that no earlier group depends
/// on, and stands between them and the next group. So no edge closes a cycle.
void Hints::addGroups(ArrayRef<unsigned> hints) {
  // Loads are taken in the order of their first uses, and all else as written.
  auto getNeed = [&](unsigned index) {
    const DependenceGraph::Vertex &vertex = graph.vertices[index];
    unsigned need = graph.size();
    for (unsigned life : vertex.writes)
      if (!graph.lives[life].readers.empty())
        need = std::min(need, graph.lives[life].readers.front());
    return std::pair(vertex.loadKind && need < graph.size() ? need : index,
                     index);
  };
  auto candidates =
      llvm::filter_to_vector(llvm::seq(graph.size()),
                             [&](unsigned index) { return getClasses(index); });
  llvm::sort(candidates,
             [&](unsigned a, unsigned b) { return getNeed(a) < getNeed(b); });

  llvm::BitVector isPlaced(graph.size());
  std::optional<unsigned> previous;
  for (unsigned hint : hints) {
    int64_t mask = getArgument(hint, 0), size = getArgument(hint, 1);
    llvm::erase_if(candidates, [&](unsigned index) { return isPlaced[index]; });
    // An instruction that a mask holds below the hint cannot join its group.
    llvm::BitVector isBelow(graph.size());
    for (SmallVector<unsigned> worklist = {hint}; !worklist.empty();)
      for (auto edge : graph.vertices[worklist.pop_back_val()].successors)
        if (!isBelow[edge.node]) {
          isBelow.set(edge.node);
          worklist.push_back(edge.node);
        }
    SmallVector<unsigned> members;
    for (unsigned index : candidates)
      if (int64_t(members.size()) < size && getClasses(index) & mask &&
          !isBelow[index])
        members.push_back(index);
    if (int64_t(members.size()) < size)
      graph.unmetHints.emplace_back(
          hint, llvm::formatv("sched_group_barrier asks for {0} of mask {1:x}, "
                              "and its region has only {2} left",
                              size, mask, members.size()));
    if (previous && !isPlaced[hint])
      graph.addEdge(*previous, hint);
    for (unsigned member : members) {
      graph.addEdge(member, hint);
      if (previous)
        graph.addEdge(*previous, member);
    }
    markAncestors(hint, isPlaced);
    previous = hint;
  }
}

void Hints::apply() {
  llvm::MapVector<int64_t, SmallVector<unsigned>> pipelines;
  for (auto [index, node] : llvm::enumerate(nodes)) {
    if (!isHint(node))
      continue;
    if (node.opcode == opcode::SCHED_BARRIER)
      addBarrier(index);
    else if (node.opcode == opcode::SCHED_GROUP_BARRIER)
      pipelines[getArgument(index, 2)].push_back(index);
    // Each of its strategies spreads other work between matrix instructions,
    // which is what the scheduler does.
    else if (llvm::none_of(graph.vertices, [](const auto &vertex) {
               return vertex.timing.unit == Unit::Matrix;
             }))
      graph.unmetHints.emplace_back(
          index, "iglp_opt has no matrix instruction in its region");
  }
  for (ArrayRef<unsigned> hints : llvm::make_second_range(pipelines))
    addGroups(hints);
}

void alloc::applyHints(DependenceGraph &graph, const Program &program) {
  Hints(graph, program).apply();
}
