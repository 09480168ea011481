//===- DependenceGraph.h - What must come before what -----------*- C++ -*-===//

#ifndef GCN_PASSES_ANALYSIS_DEPENDENCEGRAPH_H
#define GCN_PASSES_ANALYSIS_DEPENDENCEGRAPH_H

#include "gcn/Machine/Timing.h"
#include "gcn/Passes/Analysis/Liveness.h"

namespace gcn::alloc {

/// Scalar units, then vector units.
using Weights = std::array<int, 2>;

inline Weights getWeights(UnitPressure pressure) {
  return {pressure[SGPR], pressure[VGPR] + pressure[AGPR]};
}

/// Nodes of a block that may be reordered. Edges between them need not follow
/// the order in which they were written.
struct DependenceGraph {
  struct Edge {
    unsigned node, latency;
  };

  /// Loads of one kind can form a clause.
  enum LoadKind : uint8_t { NoLoad, ScalarLoad, SharedLoad, VectorLoad };

  struct Vertex {
    llvm::SmallVector<Edge, 4> successors;
    llvm::SmallVector<unsigned, 4> predecessors, reads, writes;
    Timing timing;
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
    bool isVector = false, isLiveOut = false;
  };

  unsigned size() const { return vertices.size(); }
  const Node &getNode(const Program &program, unsigned vertex) const {
    return program.blocks[block].nodes[begin + vertex];
  }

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
};

/// The regions of all blocks that may be reordered, and the highest pressure on
/// the nodes that may not.
std::vector<DependenceGraph> buildGraphs(const Program &program,
                                         Weights &peakOutside);

} // namespace gcn::alloc

#endif // GCN_PASSES_ANALYSIS_DEPENDENCEGRAPH_H
