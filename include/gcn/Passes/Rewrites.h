//===- Rewrites.h - The five machine rewrites -------------------*- C++ -*-===//
//
// docs/passes.md shows each one before and after. The patterns of a populate
// function keep facts about `func`, and are for that function alone.
//
//===----------------------------------------------------------------------===//

#ifndef GCN_PASSES_REWRITES_H
#define GCN_PASSES_REWRITES_H

#include "gcn/Dialect/Ops.h"

#include <map>

namespace mlir {
class Pass;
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

struct Rewrite {
  llvm::StringLiteral name, summary;
  /// The stages at which it has work.
  Stage first, last;
  /// Whether a pattern of it could match the op.
  bool (*isRoot)(mlir::Operation *op);
  void (*populate)(mlir::RewritePatternSet &patterns, FuncOp func);
};

/// In the order in which the pipeline runs them.
llvm::ArrayRef<Rewrite> getRewrites();

struct RewriteLog {
  unsigned fired = 0;
  /// How often it declined, by reason.
  std::map<std::string, unsigned> declined;
};

/// Applies the rewrite until nothing changes. Does nothing at other stages than
/// the rewrite's. `explain` reports each decline as a remark at its op.
mlir::LogicalResult applyRewrite(const Rewrite &rewrite, FuncOp func,
                                 RewriteLog &log, bool explain = false);

/// The pass `gcn-NAME`. It works on each gcn.func in or at the op it runs on.
std::unique_ptr<mlir::Pass> createRewritePass(const Rewrite &rewrite);
/// The pass `gcn-check`, which runs the stage check.
std::unique_ptr<mlir::Pass> createStageCheckPass();

void registerRewritePasses();

} // namespace gcn

#endif // GCN_PASSES_REWRITES_H
