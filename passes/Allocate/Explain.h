//===- Explain.h - What the allocator tells its user ------------*- C++ -*-===//

#ifndef GCN_PASSES_ALLOCATE_EXPLAIN_H
#define GCN_PASSES_ALLOCATE_EXPLAIN_H

#include "Steps.h"

namespace gcn::alloc {

inline constexpr llvm::StringLiteral fileNames[] = {"SGPRs", "VGPRs", "AGPRs"};

/// Reports an error with the values that are live where the pressure is
/// highest, or, if there is a `pinned` variable, where another wants its
/// register.
void explainPressure(const Program &program, File file,
                     const llvm::Twine &problem, int pinned);

struct SpillLog {
  /// Adds the spill slots in these files, which are a bit set.
  void add(const Program &program, unsigned files);

  std::vector<Spill> spills;
  /// Spill instructions, weighted by their loops.
  uint64_t cost = 0;
};

} // namespace gcn::alloc

#endif // GCN_PASSES_ALLOCATE_EXPLAIN_H
