//===- Passes.h - The passes on machine code --------------------*- C++ -*-===//
//
// Passes.td lists them. A pass `gcn-copy-forward` is made by
// createCopyForwardPass(), and so on.
//
//===----------------------------------------------------------------------===//

#ifndef GCN_PASSES_PASSES_H
#define GCN_PASSES_PASSES_H

#include "gcn/Passes/Allocate.h"
#include "gcn/Passes/Patterns.h"
#include "gcn/Passes/Select.h"

#include "mlir/Pass/Pass.h"

namespace gcn {

#define GEN_PASS_DECL
#include "gcn/Passes/Passes.h.inc"

/// `gcn-patterns`, for a file that has been read.
std::unique_ptr<mlir::Pass> createPatternsPass(PatternFile patterns);

/// What a driver shares with the passes of its context, and text cannot carry.
/// With a driver, a pass that refuses a function fails without a message.
class PassContext : public mlir::DialectInterface::Base<PassContext> {
public:
  explicit PassContext(mlir::Dialect *dialect) : Base(dialect) {}

  /// That of the function which the passes are working on.
  FunctionLog *log = nullptr;
  std::shared_ptr<const alloc::Strategy> strategy;
  llvm::ArrayRef<Rule> rules;
};

} // namespace gcn

MLIR_DECLARE_EXPLICIT_TYPE_ID(gcn::PassContext)

#endif // GCN_PASSES_PASSES_H
