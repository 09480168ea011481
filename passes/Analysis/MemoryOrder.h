//===- MemoryOrder.h - Which accesses must keep their order -----*- C++ -*-===//

#ifndef GCN_PASSES_ANALYSIS_MEMORYORDER_H
#define GCN_PASSES_ANALYSIS_MEMORYORDER_H

#include "gcn/Dialect/MemoryModel.h"
#include "gcn/Passes/Analysis/Program.h"

namespace gcn::alloc {

struct MemoryUse {
  unsigned node = 0;
  MemoryEffect effect;
  llvm::ArrayRef<MemoryAttr> accesses;
  /// Equal addresses with constant offsets can be told apart. No size: unknown.
  llvm::SmallVector<int64_t, 0> address;
  int64_t offset = 0, size = 0;
};

/// A bit for each Unit whose earlier work a wait, fence or barrier awaits.
unsigned getAwaitedUnits(const Chip &chip, const Node &node);

/// The counters on which a wait of the program leaves something in flight. Its
/// author has counted the instructions that raise them.
unsigned findCountedByAuthor(const Program &program);

class MemoryOrder {
public:
  /// Instructions that raise one of the `counted` counters keep their order.
  explicit MemoryOrder(unsigned counted = 0) : counted(counted) {}

  /// Takes the nodes of a region in order, and names the earlier ones that each
  /// must follow. -1 stands for none.
  void add(const Program &program, const Node &node, unsigned index,
           llvm::function_ref<void(int)> addEdgeFrom);

private:
  /// The accesses to one space since the last that all later ones wait for.
  struct Space {
    int fence = -1;
    llvm::SmallVector<MemoryUse, 0> loads, stores;
  };
  std::array<Space, NumMemorySpaces> spaces;
  unsigned counted;
  std::array<int, 2> lastCounted = {-1, -1};
};

} // namespace gcn::alloc

#endif // GCN_PASSES_ANALYSIS_MEMORYORDER_H
