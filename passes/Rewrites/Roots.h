//===- Roots.h - The ops that each rewrite starts from ----------*- C++ -*-===//

#ifndef GCN_PASSES_REWRITES_ROOTS_H
#define GCN_PASSES_REWRITES_ROOTS_H

#include "gcn/Dialect/InstBuilder.h"
#include "gcn/Passes/Log.h"
#include "gcn/Passes/Rewrites.h"

#include "mlir/IR/PatternMatch.h"

namespace gcn {

bool isCopyForwardRoot(mlir::Operation *op);
bool isHi16PackRoot(mlir::Operation *op);
bool isSameValZeroRoot(mlir::Operation *op);
bool isEarlyClobberRoot(mlir::Operation *op);
bool isSetregNopRoot(mlir::Operation *op);

struct Rewrite {
  llvm::StringRef name;
  /// Whether a pattern of it could match the op.
  bool (*isRoot)(mlir::Operation *op);
  void (*populate)(mlir::RewritePatternSet &patterns, FuncOp func);
};

/// Applies the rewrite until nothing changes. `explain` reports each decline as
/// a remark at its op.
mlir::LogicalResult applyRewrite(const Rewrite &rewrite, FuncOp func,
                                 RewriteLog &log, bool explain);

/// A pattern on the instructions of one function that `IsRoot` accepts.
template <bool (*IsRoot)(mlir::Operation *)>
class InstPattern : public mlir::RewritePattern {
public:
  explicit InstPattern(FuncOp func, mlir::PatternBenefit benefit = 1)
      : RewritePattern(MatchAnyOpTypeTag(), benefit, func.getContext()),
        func(func), chip(func.getTarget()) {}

  mlir::LogicalResult
  matchAndRewrite(mlir::Operation *op,
                  mlir::PatternRewriter &rewriter) const final {
    if (op->getParentOp() != func || !IsRoot(op))
      return mlir::failure();
    return rewrite(InstOp(op), rewriter);
  }

protected:
  virtual mlir::LogicalResult
  rewrite(InstOp inst, mlir::PatternRewriter &rewriter) const = 0;

  mutable FuncOp func;
  const Chip &chip;
};

} // namespace gcn

#endif // GCN_PASSES_REWRITES_ROOTS_H
