//===- DependenceGraph.cpp - What must come before what -------------------===//

#include "gcn/Passes/Analysis/DependenceGraph.h"
#include "Hints.h"
#include "MemoryOrder.h"

#include "gcn/Machine/Instructions.h"
#include "llvm/MC/MCInstrDesc.h"

using namespace gcn;
using namespace gcn::alloc;
using llvm::ArrayRef;
using llvm::SmallVector;

namespace {
/// The nodes that last touched a physical register.
struct RegisterOrder {
  int writer = -1;
  SmallVector<unsigned, 2> readers, clobbers;
};

class GraphBuilder {
public:
  explicit GraphBuilder(const Program &program);

  void build(DependenceGraph &graph, ArrayRef<Node> nodes,
             ArrayRef<UnitMask> liveOut);

private:
  void addEdge(int from, unsigned to, unsigned latency = 0);
  /// Calls `visit(unit, size)` for the parts that no access ever splits.
  template <typename Visitor>
  void forEachPiece(Access access, Visitor visit) const;
  DependenceGraph::Life *findLife(unsigned unit);
  void addDataEdges(unsigned index, ArrayRef<UnitMask> liveOut);
  void addRegisterEdges(unsigned index);
  void addReuseEdges();
  Timing findTiming(const Node &node);

  const Program &program;
  std::vector<UnitMask> cuts;
  /// For a variable that an edge passes, the block argument that it becomes.
  std::vector<int> argumentOf;
  std::vector<std::pair<const DependenceGraph *, unsigned>> lifeOf;
  /// By opcode and bytes moved.
  llvm::DenseMap<std::pair<unsigned, unsigned>, Timing> timings;
  unsigned countedByAuthor;

  DependenceGraph *graph = nullptr;
  ArrayRef<Node> nodes;
  MemoryOrder memory;
  llvm::DenseMap<unsigned, RegisterOrder> registers;
};
} // namespace

//===----------------------------------------------------------------------===//
// Registers
//===----------------------------------------------------------------------===//

/// What is no instruction yet counts as a move.
static unsigned getTimedOpcode(const Program &program, const Node &node) {
  if (node.kind == Node::Inst)
    return node.opcode;
  return program.variables[node.accesses[0].variable].isScalar()
             ? opcode::S_MOV_B32
             : opcode::V_MOV_B32_e32;
}

GraphBuilder::GraphBuilder(const Program &program)
    : program(program), cuts(program.variables.size()),
      argumentOf(program.variables.size(), -1), lifeOf(program.numUnits),
      countedByAuthor(findCountedByAuthor(program)) {
  for (const BasicBlock &block : program.blocks)
    for (const Node &node : block.nodes) {
      for (const Access &access : node.accesses)
        cuts[access.variable] |= access.getMask() ^ access.getMask() << 1;
      if (node.kind == Node::Copy && node.part == Node::Head)
        argumentOf[node.accesses[1].variable] = node.accesses[0].variable;
    }
  for (Join join : program.joins)
    argumentOf[join.from] = argumentOf[join.into];
}

void DependenceGraph::addEdge(unsigned from, unsigned to, unsigned latency) {
  auto &successors = vertices[from].successors;
  if (!successors.empty() && successors.back().node == to) {
    successors.back().latency = std::max(successors.back().latency, latency);
    return;
  }
  successors.push_back({to, latency});
  vertices[to].predecessors.push_back(from);
}

void GraphBuilder::addEdge(int from, unsigned to, unsigned latency) {
  if (from >= 0 && unsigned(from) != to)
    graph->addEdge(from, to, latency);
}

template <typename Visitor>
void GraphBuilder::forEachPiece(Access access, Visitor visit) const {
  UnitMask starts = cuts[access.variable];
  forEachUnit(starts & access.getMask(), [&](unsigned at) {
    unsigned size = 1 + llvm::countr_zero(starts >> at >> 1);
    visit(at, std::min<unsigned>(size, access.offset + access.size - at));
  });
}

DependenceGraph::Life *GraphBuilder::findLife(unsigned unit) {
  return lifeOf[unit].first == graph ? &graph->lives[lifeOf[unit].second]
                                     : nullptr;
}

void GraphBuilder::addDataEdges(unsigned index, ArrayRef<UnitMask> liveOut) {
  const Node &node = nodes[index];
  DependenceGraph::Vertex &vertex = graph->vertices[index];
  for (const Access &access : node.accesses) {
    const Variable &variable = program.variables[access.variable];
    vertex.writesEarly |= access.isEarly;
    if (access.tiedTo == 0)
      vertex.writesEarly = false;
    forEachPiece(access, [&](unsigned at, unsigned size) {
      unsigned unit = variable.firstUnit + at;
      if (access.isWrite || !findLife(unit)) {
        lifeOf[unit] = {graph, graph->lives.size()};
        DependenceGraph::Life &life = graph->lives.emplace_back();
        // A load of one half is mostly waiting for a load of the other.
        life.weight = variable.isSpecial() ? 0 : size;
        life.isLiveOut = liveOut[access.variable] >> at & 1;
        if (access.isWrite && (vertex.loadKind || variable.size > 1) &&
            size == 1 && !variable.isScalar() && !life.isLiveOut)
          life.weight = program.vectorUnitsPerWord;
        life.file = variable.getFile();
      }
      DependenceGraph::Life &life = *findLife(unit);
      if (access.isWrite) {
        life.writer = index;
        return vertex.writes.push_back(lifeOf[unit].second);
      }
      // Earlier readers go first, or else the tie would cost a copy.
      if (access.tiedTo >= 0 && !life.isLiveOut && life.readers.size() < 16)
        for (unsigned reader : life.readers)
          addEdge(reader, index);
      if (!life.readers.empty() && life.readers.back() == index)
        return;
      life.readers.push_back(index);
      vertex.reads.push_back(lifeOf[unit].second);
      if (life.writer < 0)
        return;
      const Node &writer = nodes[life.writer];
      unsigned latency = graph->vertices[life.writer].timing.latency;
      if (!graph->vertices[life.writer].isFree && !vertex.isFree)
        latency =
            std::max(latency, getHazardDistance(*program.chip,
                                                getTimedOpcode(program, writer),
                                                getTimedOpcode(program, node),
                                                life.file == SGPR));
      addEdge(life.writer, index, latency);
    });
  }
}

/// Writes that nothing reads need no order among themselves.
void GraphBuilder::addRegisterEdges(unsigned index) {
  for (bool isWrite : {false, true})
    for (const Access &access : nodes[index].accesses) {
      const Variable &variable = program.variables[access.variable];
      if (access.isWrite != isWrite || !variable.isFixed())
        continue;
      bool isClobber = llvm::is_contained(
          llvm::make_second_range(program.clobbered), access.variable);
      for (unsigned at = access.offset; at < access.offset + access.size;
           ++at) {
        RegisterOrder &order = registers[variable.getFile() << 16 |
                                         (variable.constraint.fixed + at)];
        addEdge(order.writer, index);
        if (!isWrite) {
          order.readers.push_back(index);
          continue;
        }
        for (unsigned reader : order.readers)
          addEdge(reader, index);
        if (isClobber) {
          order.clobbers.push_back(index);
          continue;
        }
        for (unsigned clobber : order.clobbers)
          addEdge(clobber, index);
        order = {int(index)};
      }
    }
}

/// A loop-carried value can stay in its register only if the old one is read
/// before the new one is written.
void GraphBuilder::addReuseEdges() {
  SmallVector<std::pair<unsigned, unsigned>> hints;
  for (const Node &copy : llvm::reverse(program.blocks[graph->block].nodes)) {
    if (copy.part <= Node::Body)
      break;
    for (unsigned at = 0; copy.kind == Node::Copy && at < copy.accesses.size();
         at += 2) {
      Access to = copy.accesses[at], from = copy.accesses[at + 1];
      if (argumentOf[to.variable] < 0 || to.size != from.size)
        continue;
      Access old = Access::read(argumentOf[to.variable], to.offset, to.size);
      forEachPiece(old, [&](unsigned first, unsigned) {
        DependenceGraph::Life *before =
            findLife(program.getFirstUnit(old) - old.offset + first);
        DependenceGraph::Life *after =
            findLife(program.getFirstUnit(from) - old.offset + first);
        if (before && after && after->writer >= 0 && !before->isLiveOut)
          for (unsigned reader : before->readers)
            hints.emplace_back(reader, after->writer);
      });
    }
  }
  for (auto [reader, writer] : hints)
    if (reader < writer)
      addEdge(reader, writer);

  if (llvm::any_of(nodes, isHint))
    return;
  // An edge upwards closes no cycle if all else that the writer leads to is
  // below the reader, and no such edges are chained.
  llvm::BitVector isSource(graph->size()), isTarget(graph->size());
  for (auto [reader, writer] : hints)
    if (reader > writer && !isTarget[reader] && !isSource[writer] &&
        llvm::all_of(graph->vertices[writer].successors,
                     [reader = reader](DependenceGraph::Edge edge) {
                       return edge.node > reader;
                     })) {
      addEdge(reader, writer);
      isSource.set(reader);
      isTarget.set(writer);
    }
}

//===----------------------------------------------------------------------===//
// Regions
//===----------------------------------------------------------------------===//

static DependenceGraph::LoadKind getLoadKind(const Program &program,
                                             const Node &node) {
  if (node.kind != Node::Inst || !getDesc(node.opcode).mayLoad() ||
      node.accesses.empty() || !node.accesses.front().isWrite)
    return DependenceGraph::NoLoad;
  if (program.variables[node.accesses.front().variable].isScalar())
    return DependenceGraph::ScalarLoad;
  return findOperand(node.opcode, OperandName::addr)
             ? DependenceGraph::SharedLoad
             : DependenceGraph::VectorLoad;
}

Timing GraphBuilder::findTiming(const Node &node) {
  // The size of a load into LDS is not in its accesses.
  constexpr unsigned widestAccess = 16;
  unsigned opcode = getTimedOpcode(program, node), bytes = 0;
  if (node.kind == Node::Inst)
    for (MemoryAttr access : node.form->memory)
      bytes += access.getAccess().shape.getBits()
                   ? access.getAccess().shape.getBits() / 8
                   : widestAccess;
  bytes = std::min(bytes, widestAccess);
  auto [known, isNew] = timings.try_emplace({opcode, bytes});
  if (isNew)
    known->second = getTiming(*program.chip, opcode, bytes);
  Timing timing = known->second;
  if (node.kind != Node::Copy)
    return timing;
  unsigned units = 0;
  for (const Access &access : node.accesses)
    units += access.isWrite ? access.size : 0;
  File file = program.variables[node.accesses[0].variable].getFile();
  unsigned more = timing.issue *
                  (llvm::divideCeil(units, program.getUnitsPerWord(file)) - 1);
  timing.issue += more;
  timing.busy += more;
  timing.latency += more;
  return timing;
}

void GraphBuilder::build(DependenceGraph &region, ArrayRef<Node> regionNodes,
                         ArrayRef<UnitMask> liveOut) {
  graph = &region;
  nodes = regionNodes;
  memory = MemoryOrder(countedByAuthor);
  registers.clear();
  graph->vertices.resize(nodes.size());
  graph->lives.reserve(nodes.size() * 3 / 2);
  for (auto [index, node] : llvm::enumerate(nodes)) {
    DependenceGraph::Vertex &vertex = graph->vertices[index];
    vertex.loadKind = getLoadKind(program, node);
    vertex.isFree =
        node.kind == Node::Copy && !node.feedsTie &&
        !program.variables[node.accesses[0].variable].isSpecial() &&
        llvm::all_equal(llvm::map_range(node.accesses, [&](Access access) {
          return program.variables[access.variable].getFile();
        }));
    vertex.timing = vertex.isFree ? Timing() : findTiming(node);
    vertex.awaits = getAwaitedUnits(*program.chip, node);

    addDataEdges(index, liveOut);
    addRegisterEdges(index);
    memory.add(program, node, index,
               [&, index = index](int earlier) { addEdge(earlier, index); });
  }
  addReuseEdges();
  applyHints(*graph, program);
}

std::vector<DependenceGraph> alloc::buildGraphs(const Program &program,
                                                Weights &peakOutside) {
  std::deque<DependenceGraph> graphs;
  Liveness liveness(program);
  GraphBuilder builder(program);
  LiveScan scan(program);
  for (auto [index, block] : llvm::enumerate(program.blocks)) {
    ArrayRef<Node> nodes = block.nodes;
    scan.add(liveness.getLiveOut(index));
    while (!nodes.empty()) {
      size_t size = 0;
      while (!block.keepsOrder && size < nodes.size() &&
             !isBoundary(nodes[nodes.size() - size - 1]))
        ++size;
      if (size < 2) {
        // The copies at the ends of a block will mostly coalesce.
        bool isCounted = nodes.back().part == Node::Body;
        Weights pressure = getWeights(scan.stepOver(nodes.consume_back()));
        if (isCounted)
          peakOutside = getHigher(peakOutside, pressure);
        continue;
      }
      DependenceGraph &graph = graphs.emplace_back();
      graph.block = index;
      graph.begin = nodes.size() - size;
      builder.build(graph, nodes.take_back(size), scan.units);
      while (size--)
        scan.stepOver(nodes.consume_back());
      graph.pressureAtEntry = getWeights(scan.pressure);
    }
    scan.remove(liveness.getLiveIn(index));
  }
  return {std::make_move_iterator(graphs.begin()),
          std::make_move_iterator(graphs.end())};
}

std::vector<Weights>
DependenceGraph::getProfile(ArrayRef<unsigned> order) const {
  std::vector<Weights> profile;
  std::vector<unsigned> numReads(lives.size());
  Weights pressure = pressureAtEntry;
  profile.reserve(order.size());
  for (unsigned index : order) {
    const Vertex &vertex = vertices[index];
    Weights during = pressure;
    for (unsigned read : vertex.reads)
      if (const Life &life = lives[read];
          ++numReads[read] == life.readers.size() && !life.isLiveOut)
        pressure[life.file] -= life.weight;
    if (!vertex.writesEarly)
      during = pressure;
    for (unsigned write : vertex.writes) {
      const Life &life = lives[write];
      during[life.file] += life.weight;
      if (life.isLiveOut || !life.readers.empty())
        pressure[life.file] += life.weight;
    }
    profile.push_back(during);
  }
  return profile;
}

bool DependenceGraph::allows(ArrayRef<unsigned> order) const {
  llvm::BitVector isPlaced(size());
  for (unsigned index : order) {
    if (index >= size() || isPlaced[index] ||
        !llvm::all_of(vertices[index].predecessors,
                      [&](unsigned earlier) { return isPlaced[earlier]; }))
      return false;
    isPlaced.set(index);
  }
  return isPlaced.all();
}
