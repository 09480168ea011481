//===- Shrink.h - The smallest kernel that still fails ----------*- C++ -*-===//

#ifndef GCN_FUZZ_SHRINK_H
#define GCN_FUZZ_SHRINK_H

#include "Case.h"

namespace gcn::fuzz {

/// Simplifies the kernel for as long as it still fails.
Case shrink(Case test, llvm::function_ref<bool(const Case &)> stillFails);

} // namespace gcn::fuzz

#endif // GCN_FUZZ_SHRINK_H
