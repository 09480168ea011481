//===- Graph.h - What must come before what ---------------------*- C++ -*-===//

#ifndef GCN_PASSES_SCHEDULE_GRAPH_H
#define GCN_PASSES_SCHEDULE_GRAPH_H

#include "../Allocate/Liveness.h"
#include "gcn/Machine/Timing.h"

namespace gcn::alloc {

/// Scalar units, then vector units.
using Weights = std::array<int, 2>;

inline Weights getWeights(Load load) {
  return {load[SGPR], load[VGPR] + load[AGPR]};
}

/// Nodes of a block that may be reordered. Edges between them need not follow
/// the order in which they were written.
struct Graph {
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

  /// The load while each node of `order` runs.
  std::vector<Weights> getProfile(llvm::ArrayRef<unsigned> order) const;

  unsigned block, begin;
  std::vector<Vertex> vertices;
  std::vector<Life> lives;
  Weights loadAtEntry;
};

/// The regions of all blocks that may be reordered, and the highest load on the
/// nodes that may not.
std::vector<Graph> buildGraphs(const Program &program, Weights &peakOutside);

/// An order with a low peak. It is the order written if that stays in `enough`.
std::vector<unsigned> orderForPressure(const Graph &graph, Weights enough,
                                       int scalarLimit);

/// Moves nodes up from their place in `base` to hide latency, but never raises
/// the load anywhere above `limit`.
std::vector<unsigned> orderForLatency(const Graph &graph,
                                      llvm::ArrayRef<unsigned> base,
                                      Weights limit, unsigned unitsPerWord);

} // namespace gcn::alloc

#endif // GCN_PASSES_SCHEDULE_GRAPH_H
