//===- ForwardFlow.h - Repairs that depend on all paths before --*- C++ -*-===//

#ifndef GCN_LIB_BRIDGE_FORWARDFLOW_H
#define GCN_LIB_BRIDGE_FORWARDFLOW_H

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/CodeGen/MachineFunction.h"

namespace gcn {

/// Finds the state that enters each block on any path, then repairs each once.
/// `walk(block, state, repairs)` takes a state through a block as if that were
/// repaired. `State::merge` returns whether it added anything.
template <typename State, typename Walk>
void repairAlongPaths(llvm::MachineFunction &function, const State &atEntry,
                      Walk walk) {
  std::vector<State> entering(function.getNumBlockIDs());
  entering[function.front().getNumber()] = atEntry;
  llvm::ReversePostOrderTraversal<llvm::MachineFunction *> order(&function);
  llvm::BitVector isStale(function.getNumBlockIDs(), true);
  for (bool changed = true; std::exchange(changed, false);)
    for (llvm::MachineBasicBlock *block : order) {
      if (!isStale[block->getNumber()])
        continue;
      isStale.reset(block->getNumber());
      State state = entering[block->getNumber()];
      walk(*block, state, /*repairs=*/false);
      for (llvm::MachineBasicBlock *next : block->successors())
        if (entering[next->getNumber()].merge(state)) {
          isStale.set(next->getNumber());
          changed = true;
        }
    }
  for (llvm::MachineBasicBlock *block : order)
    walk(*block, entering[block->getNumber()], /*repairs=*/true);
}

} // namespace gcn

#endif // GCN_LIB_BRIDGE_FORWARDFLOW_H
