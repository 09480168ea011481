//===- UserKernel.h - Shrinking a user's own kernel -------------*- C++ -*-===//

#ifndef GCN_TOOLS_GCN_FUZZ_USERKERNEL_H
#define GCN_TOOLS_GCN_FUZZ_USERKERNEL_H

#include "Files.h"
#include "Trial.h"

namespace gcn::fuzz {

/// Runs the launch on the kernel as each route compiles it. If `route` fails or
/// gives other results than `reference`, it says how and returns false; with a
/// `folder`, it writes there the smallest kernel and launch that still do.
llvm::Expected<bool> tryUserKernel(llvm::MemoryBufferRef kernel,
                                   llvm::StringRef launchPath,
                                   const Target &target, const Route &route,
                                   const Route &reference, Files &files,
                                   llvm::StringRef folder);

} // namespace gcn::fuzz

#endif // GCN_TOOLS_GCN_FUZZ_USERKERNEL_H
