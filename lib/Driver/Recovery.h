//===- Recovery.h - Going on after a crash or a fatal error -----*- C++ -*-===//

#ifndef GCN_LIB_DRIVER_RECOVERY_H
#define GCN_LIB_DRIVER_RECOVERY_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringRef.h"

#include <optional>

namespace gcn {

/// Runs `job` on a thread with a large stack, and waits for it. If the job is
/// cut short, the destructors on its stack are skipped, and `recover` runs with
/// the reason. A crash has none.
///
/// A crash that leaves the heap locked ends the process, with a message.
void runRecoverably(
    llvm::function_ref<void()> job,
    llvm::function_ref<void(std::optional<llvm::StringRef> reason)> recover);

/// Cuts this thread's job short.
[[noreturn]] void abandonJob(std::string reason);

} // namespace gcn

#endif // GCN_LIB_DRIVER_RECOVERY_H
