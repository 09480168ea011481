//===- GPUTarget.h - From a gpu.module to a gpu.object ----------*- C++ -*-===//

#ifndef GCN_LIB_DRIVER_GPUTARGET_H
#define GCN_LIB_DRIVER_GPUTARGET_H

#include "gcn/Dialect/Attributes.h"
#include "gcn/Driver/Compiler.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace gcn {

/// Makes `#gcn.target` a target that a gpu.module may have.
void attachTargetInterface(mlir::MLIRContext &context);

/// Sets an option that is written `name=value`, or `name` for `name=true`.
mlir::LogicalResult applySetting(CompileOptions &options,
                                 llvm::StringRef setting, mlir::Location loc);

/// Sets the chip, the features and the options of the target.
mlir::LogicalResult applyTarget(CompileOptions &options, TargetAttr target,
                                mlir::Location loc);

/// Compiles, and reports the diagnostics in the context of `module`.
CompileResult compileInContext(mlir::Operation *module,
                               const CompileOptions &options);

/// The object's target is a `#rocdl.target`, so that tools without this dialect
/// can translate the host code.
mlir::gpu::ObjectAttr makeObject(mlir::MLIRContext *context,
                                 llvm::StringRef chip, llvm::StringRef features,
                                 mlir::gpu::CompilationTarget format,
                                 llvm::StringRef bytes,
                                 llvm::StringRef section = "");

} // namespace gcn

#endif // GCN_LIB_DRIVER_GPUTARGET_H
