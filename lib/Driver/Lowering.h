//===- Lowering.h - From upstream dialects to llvm and rocdl ----*- C++ -*-===//

#ifndef GCN_LIB_DRIVER_LOWERING_H
#define GCN_LIB_DRIVER_LOWERING_H

#include "mlir/IR/Operation.h"

namespace gcn {

/// All of MLIR's dialects, with their conversions and translations to LLVM.
const mlir::DialectRegistry &getUpstreamDialects();

/// Lowers a gpu.module in place. Static memrefs become bare pointers.
mlir::LogicalResult lowerToROCDL(mlir::Operation *module, llvm::StringRef chip,
                                 unsigned lanes);

/// Reports the first op in `module` that has no translation to LLVM IR.
mlir::LogicalResult checkLowered(mlir::Operation *module);

} // namespace gcn

#endif // GCN_LIB_DRIVER_LOWERING_H
