//===- Kinds.h - What a finished kernel really holds ------------*- C++ -*-===//

#ifndef GCN_FUZZ_KINDS_H
#define GCN_FUZZ_KINDS_H

#include "Case.h"

#include <set>

namespace gcn::fuzz {

/// The names of the kinds that the summary counts. They are read off the IR,
/// since a choice of the generator's may come to nothing, or to dead code.
std::set<llvm::StringRef> findKinds(const Case &test);

} // namespace gcn::fuzz

#endif // GCN_FUZZ_KINDS_H
