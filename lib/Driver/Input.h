//===- Input.h - From bytes to a module -------------------------*- C++ -*-===//

#ifndef GCN_LIB_DRIVER_INPUT_H
#define GCN_LIB_DRIVER_INPUT_H

#include "Workspace.h"

namespace gcn {

/// Gives the workspace its target and its LLVM module, and its code too if the
/// input is machine code.
mlir::LogicalResult readInput(Workspace &workspace,
                              llvm::MemoryBufferRef input);

/// The same for MLIR text or bytecode, which a null byte must follow.
mlir::LogicalResult readMLIR(Workspace &workspace, llvm::MemoryBufferRef input);

/// Turns gcn.kernel ops into the workspace's code, at stage `selected`.
mlir::LogicalResult lowerKernels(Workspace &workspace,
                                 llvm::ArrayRef<KernelOp> kernels);

/// Gives a plain load or store that a user wrote a description of its access.
void describeAccess(InstOp inst);

} // namespace gcn

#endif // GCN_LIB_DRIVER_INPUT_H
