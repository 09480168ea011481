//===- MLIR.h - From upstream dialects to llvm and rocdl --------*- C++ -*-===//

#ifndef GCN_FRONTEND_MLIR_H
#define GCN_FRONTEND_MLIR_H

#include "mlir/IR/Operation.h"

namespace mlir {
class OpPassManager;
} // namespace mlir

namespace gcn {

class Chip;

/// All of MLIR's dialects, with their conversions and translations to LLVM.
const mlir::DialectRegistry &getUpstreamDialects();

/// Lowers a gpu.module in place.
mlir::LogicalResult lowerToROCDL(mlir::Operation *module, const Chip &chip,
                                 bool printsAssertions = false);

/// Prints globs of the ops that cannot be lowered, each with a tab and advice.
void printRefusals(llvm::raw_ostream &out);

/// Reports the first op in `module` that has no translation to LLVM IR.
mlir::LogicalResult checkLowered(mlir::Operation *module);

/// Makes the host pass what the kernels of a gpu.module take once they are
/// compiled. The caller must then replace the module's gpu.funcs, whose
/// signatures the launches no longer match.
mlir::LogicalResult adaptLaunches(mlir::Operation *module);

/// The passes before and after the compile that take a whole program to the
/// llvm dialect.
void addOutlining(mlir::OpPassManager &passes);
void addHostLowering(mlir::OpPassManager &passes);

/// Loads the dialects that adaptLaunches() builds ops of.
void loadHostDialects(mlir::MLIRContext &context);

} // namespace gcn

#endif // GCN_FRONTEND_MLIR_H
