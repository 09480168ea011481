//===- XorSwap.h - Never-written bits through a swap by xor -----*- C++ -*-===//
//
// a ^= b; b ^= a; a ^= b swaps two registers even if one was never written.
// Taken one by one, the three would leave both without a written value.
//
//===----------------------------------------------------------------------===//

#ifndef GCN_LIB_SIM_XORSWAP_H
#define GCN_LIB_SIM_XORSWAP_H

#include "Instruction.h"

#include <map>

namespace gcn::sim {

/// What is known of a lane of two registers, after one was xored into the
/// other. It holds for as long as neither changes.
struct XorFact {
  /// The lower-numbered register first.
  std::array<uint64_t, 2> values, undefined;
  /// The never-written bits of their xor, which is the overwritten value.
  uint64_t undefinedInXor;
};

/// By the slots of the two registers, and the lane.
using XorFacts = std::map<std::array<unsigned, 3>, XorFact>;

/// Extends `instruction`, which does `result ^= other`, to use and note facts.
void followXorSwaps(Instruction &instruction, Operand result, Operand other);

} // namespace gcn::sim

#endif // GCN_LIB_SIM_XORSWAP_H
