//===- MemoryOrder.h - Which accesses must keep their order -----*- C++ -*-===//

#ifndef GCN_PASSES_ANALYSIS_MEMORYORDER_H
#define GCN_PASSES_ANALYSIS_MEMORYORDER_H

#include "gcn/Dialect/MemoryModel.h"
#include "gcn/Passes/Analysis/Program.h"

namespace gcn::alloc {

struct MemoryUse {
  unsigned node = 0;
  MemoryEffect effect;
  /// Equal addresses with constant offsets can be told apart. No size: unknown.
  llvm::SmallVector<int64_t, 0> address;
  int64_t offset = 0, size = 0;
};

class MemoryOrder {
public:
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
};

} // namespace gcn::alloc

#endif // GCN_PASSES_ANALYSIS_MEMORYORDER_H
