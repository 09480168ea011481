//===- StageCheck.h - The check before LLVM takes over ----------*- C++ -*-===//

#ifndef GCN_DIALECT_STAGECHECK_H
#define GCN_DIALECT_STAGECHECK_H

#include "gcn/Dialect/Ops.h"

namespace gcn {

/// Proves the allocation, and refuses what the target cannot execute or LLVM
/// would get wrong. The function must pass MLIR's verifier.
///
/// Whether the target has each opcode is the slow part; code that LLVM has just
/// selected for it can do without.
mlir::LogicalResult checkStage(FuncOp func, bool checkOpcodes = true);

} // namespace gcn

#endif // GCN_DIALECT_STAGECHECK_H
