//===- Rewrites.h - The five machine rewrites -------------------*- C++ -*-===//
//
// docs/passes.md shows each one before and after. The patterns of a populate
// function keep facts about `func`, and are for that function alone.
//
//===----------------------------------------------------------------------===//

#ifndef GCN_PASSES_REWRITES_H
#define GCN_PASSES_REWRITES_H

#include "gcn/Dialect/Ops.h"

namespace mlir {
class RewritePatternSet;
} // namespace mlir

namespace gcn {

void populateCopyForwardPatterns(mlir::RewritePatternSet &patterns,
                                 FuncOp func);
void populateHi16PackPatterns(mlir::RewritePatternSet &patterns, FuncOp func);
void populateSameValZeroPatterns(mlir::RewritePatternSet &patterns,
                                 FuncOp func);
void populateEarlyClobberPatterns(mlir::RewritePatternSet &patterns,
                                  FuncOp func);
void populateSetregNopPatterns(mlir::RewritePatternSet &patterns, FuncOp func);

} // namespace gcn

#endif // GCN_PASSES_REWRITES_H
