//===- Outline.h - Parts of a kernel as called functions --------*- C++ -*-===//

#ifndef GCN_TOOLS_GCN_FUZZ_OUTLINE_H
#define GCN_TOOLS_GCN_FUZZ_OUTLINE_H

#include "Case.h"

namespace gcn::fuzz {

/// The module as the compiler gets it. It does what the host does with the
/// kernel in one piece.
std::unique_ptr<llvm::Module> outline(const Case &test);

} // namespace gcn::fuzz

#endif // GCN_TOOLS_GCN_FUZZ_OUTLINE_H
