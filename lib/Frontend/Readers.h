//===- Readers.h - What the readers of input share --------------*- C++ -*-===//

#ifndef GCN_LIB_FRONTEND_READERS_H
#define GCN_LIB_FRONTEND_READERS_H

#include "gcn/Dialect/Inst.h"
#include "gcn/Frontend/Input.h"

namespace gcn {

/// Reads MLIR text or bytecode, which a null byte must follow.
mlir::LogicalResult readMLIR(Unit &unit, llvm::MemoryBufferRef input);

/// Both give code at stage final. A null byte must follow the text.
mlir::LogicalResult readObject(Unit &unit, llvm::StringRef bytes);
mlir::LogicalResult readAssembly(Unit &unit, llvm::MemoryBufferRef text);

/// The target that the options name. Its chip may be empty.
std::optional<TargetName> getAskedTarget(Unit &unit);

/// Verifies the unit's LLVM module, and settles its target and its version.
mlir::LogicalResult
settleModule(Unit &unit, const TargetName &asked,
             std::optional<unsigned> version = std::nullopt);

/// Gives the unit's LLVM module the flag from which the emitter, the hidden
/// arguments and the device libraries all take the version, so it must precede
/// linking. The options have the first word, then the module's own flag, then
/// `fallback`, which counts in hundreds as the flag does.
mlir::LogicalResult
settleCodeObjectVersion(Unit &unit,
                        std::optional<unsigned> fallback = std::nullopt);

/// Adds gcn.kernel ops to the unit's code, at stage `selected`.
mlir::LogicalResult lowerKernels(Unit &unit, llvm::ArrayRef<KernelOp> kernels);

/// Moves the gcn instructions of ordinary functions to the unit, and leaves
/// calls in their place, which LLVM's optimiser can work around.
mlir::LogicalResult outlineInstructions(Unit &unit, mlir::Operation *module);

/// Gives a plain load or store that a user wrote a description of its access.
void describeAccess(InstOp inst);

} // namespace gcn

#endif // GCN_LIB_FRONTEND_READERS_H
