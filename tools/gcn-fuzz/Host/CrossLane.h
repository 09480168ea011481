//===- CrossLane.h - What operations on a whole wave compute ----*- C++ -*-===//

#ifndef GCN_FUZZ_HOST_CROSSLANE_H
#define GCN_FUZZ_HOST_CROSSLANE_H

#include "Arithmetic.h"
#include "Collectives.h"

#include "llvm/IR/Instructions.h"

namespace gcn::fuzz {

struct Wave {
  unsigned size;
  uint64_t active;
  /// An operand's value in an active lane.
  llvm::function_ref<llvm::ArrayRef<Element>(unsigned operand, unsigned lane)>
      read;
};

bool isCrossLane(const llvm::Instruction &instruction);

/// Appends the result of one active lane. False if it is undefined.
bool evaluateCrossLane(const llvm::CallInst &call, const Wave &wave,
                       unsigned lane, Elements &result);

/// The same for a shuffle, or for a reduction of the wave's active lanes.
bool evaluateCollective(const llvm::Instruction &call, Collective collective,
                        const Wave &wave, unsigned lane, Elements &result);

} // namespace gcn::fuzz

#endif // GCN_FUZZ_HOST_CROSSLANE_H
