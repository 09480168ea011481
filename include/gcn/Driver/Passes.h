//===- Passes.h - The backend in a pass pipeline ----------------*- C++ -*-===//
//
// What GCNPlugin.so gives mlir-opt, for tools that link the library instead.
//
//===----------------------------------------------------------------------===//

#ifndef GCN_DRIVER_PASSES_H
#define GCN_DRIVER_PASSES_H

#include "gcn/Driver/Options.h"

namespace mlir {
class Pass;
} // namespace mlir

namespace gcn {

/// Adds the dialect, and lets `gpu-module-to-binary` use `#gcn.target`.
void registerDialect(mlir::DialectRegistry &registry);

/// Makes all passes of the project known to textual pipelines.
void registerPasses();

/// The pass `gcn-compile`, on a builtin module. Each gpu.module becomes a
/// gpu.binary; or, if the options stop at a stage, holds a gcn.module.
std::unique_ptr<mlir::Pass> createCompilePass(CompileOptions options = {});

} // namespace gcn

#endif // GCN_DRIVER_PASSES_H
