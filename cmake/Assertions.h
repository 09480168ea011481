//===- Assertions.h - Ours, against an LLVM without -------------*- C++ -*-===//
//
// The first precompiled header of a build with GCN_ENABLE_ASSERTIONS.
//
//===----------------------------------------------------------------------===//

// A pass's statistics must keep the layout that libMLIR was built with.
#include "llvm/ADT/Statistic.h"

#undef NDEBUG
#include <cassert>
