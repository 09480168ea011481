//===- DependenceGraph.h - What must come before what -----------*- C++ -*-===//

#ifndef GCN_PASSES_ANALYSIS_DEPENDENCEGRAPH_H
#define GCN_PASSES_ANALYSIS_DEPENDENCEGRAPH_H

#include "gcn/Machine/Timing.h"
#include "gcn/Passes/Analysis/Liveness.h"

namespace gcn::alloc {

/// Units in each bank, by File.
using Weights = std::array<int, 3>;

inline Weights getWeights(UnitPressure pressure) {
  return {pressure[SGPR], pressure[VGPR], pressure[AGPR]};
}

inline Weights getHigher(Weights a, Weights b) {
  return {std::max(a[0], b[0]), std::max(a[1], b[1]), std::max(a[2], b[2])};
}

/// Nodes of a block that may be reordered. Edges between them need not follow
/// the order in which they were written.
struct DependenceGraph {
  struct Edge {
    /// The latency is in clocks.
    unsigned node, latency;
  };

  /// Loads of one kind can form a clause.
  enum LoadKind : uint8_t { NoLoad, ScalarLoad, SharedLoad, VectorLoad };

  struct Vertex {
    llvm::SmallVector<Edge, 4> successors;
    llvm::SmallVector<unsigned, 4> predecessors, reads, writes;
    Timing timing;
    /// A bit for each Unit whose earlier work it waits for.
    uint16_t awaits = 0;
    LoadKind loadKind = NoLoad;
    /// A copy that coalescing is likely to remove.
    bool isFree = false;
    bool writesEarly = false;
  };

  /// Units that are written and read by the same nodes.
  struct Life {
    llvm::SmallVector<unsigned, 2> readers;
    int writer = -1;
    uint8_t weight = 0;
    File file = SGPR;
    bool isLiveOut = false;
  };

  unsigned size() const { return vertices.size(); }
  const Node &getNode(const Program &program, unsigned vertex) const {
    return program.blocks[block].nodes[begin + vertex];
  }

  void addEdge(unsigned from, unsigned to, unsigned latency = 0);

  /// Whether `order` has each vertex once, and after its predecessors.
  bool allows(llvm::ArrayRef<unsigned> order) const;

  /// The pressure while each node of `order` runs.
  std::vector<Weights> getProfile(llvm::ArrayRef<unsigned> order) const;

  void print(llvm::raw_ostream &out, const Program &program) const;
  void dump(const Program &program) const;

  /// Where the nodes are in the program.
  unsigned block, begin;
  std::vector<Vertex> vertices;
  std::vector<Life> lives;
  Weights pressureAtEntry;
  /// Scheduling hints that cannot be met, and why.
  std::vector<std::pair<unsigned, std::string>> unmetHints;
};

/// The regions of all blocks that may be reordered, and the highest pressure on
/// the nodes that may not.
std::vector<DependenceGraph> buildGraphs(const Program &program,
                                         Weights &peakOutside);

} // namespace gcn::alloc

#endif // GCN_PASSES_ANALYSIS_DEPENDENCEGRAPH_H
