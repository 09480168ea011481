//===- Startup.h - What each tool does first --------------------*- C++ -*-===//

#ifndef GCN_TOOLS_STARTUP_H
#define GCN_TOOLS_STARTUP_H

#include "llvm/ADT/StringRef.h"

namespace gcn {

/// From now on a crash that the library does not catch prints the stack and
/// ends the process with `status`. LLVM's own handler allocates memory, and so
/// hangs after a crash inside malloc.
void exitOnCrash(llvm::StringRef tool, int status);

/// Removes the hundreds of options that libLLVM brings, among them --regalloc
/// and --stats, and makes --version name the tool.
void resetCommandLine(llvm::StringRef tool);

} // namespace gcn

#endif // GCN_TOOLS_STARTUP_H
