//===- CodeObjectVersion.h - Which runtime can load the object --*- C++ -*-===//

#ifndef GCN_LIB_DRIVER_CODEOBJECTVERSION_H
#define GCN_LIB_DRIVER_CODEOBJECTVERSION_H

#include "mlir/Support/LLVM.h"

namespace llvm {
class Module;
} // namespace llvm

namespace gcn {

class Workspace;

inline constexpr unsigned defaultCodeObjectVersion = 6;

/// Gives `module` the flag from which the emitter, the hidden arguments and the
/// device libraries all take the version, so it must precede linking. The
/// options have the first word, then the module's own flag, then `fallback`,
/// which counts in hundreds as the flag does. Without any, LLVM takes the
/// default.
mlir::LogicalResult
settleCodeObjectVersion(Workspace &workspace, llvm::Module &module,
                        std::optional<unsigned> fallback = std::nullopt);

/// The version of an object, or of the assembly for one.
unsigned readCodeObjectVersion(llvm::StringRef output);

} // namespace gcn

#endif // GCN_LIB_DRIVER_CODEOBJECTVERSION_H
