//===- Shrink.h - The smallest kernel that still fails ----------*- C++ -*-===//

#ifndef GCN_FUZZ_SHRINK_H
#define GCN_FUZZ_SHRINK_H

#include "Trial.h"

namespace gcn::fuzz {

/// Simplifies the kernel for as long as the host knows its result, and the
/// route fails on it as in `failure`.
Case shrink(Case test, const Route &route, const Verdict &failure);

} // namespace gcn::fuzz

#endif // GCN_FUZZ_SHRINK_H
