//===- Sides.h - A pattern's firing as two kernels --------------*- C++ -*-===//

#ifndef GCN_TOOLS_GCN_FUZZ_REWRITES_SIDES_H
#define GCN_TOOLS_GCN_FUZZ_REWRITES_SIDES_H

#include "Table.h"
#include "gcn/Passes/Patterns.h"

namespace gcn::fuzz {

struct Sides {
  /// Fails if the instructions cannot run apart from their kernel.
  static llvm::Expected<Sides> cutOut(const Firing &firing,
                                      const Target &target);

  Table table;
  /// Before and after: a `gcn.kernel` for the table, and its lines that matter.
  std::array<std::string, 2> kernels, excerpts;
};

} // namespace gcn::fuzz

#endif // GCN_TOOLS_GCN_FUZZ_REWRITES_SIDES_H
