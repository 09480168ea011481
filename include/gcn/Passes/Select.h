//===- Select.h - From banked code to instructions --------------*- C++ -*-===//
//
// The second half of the native selector. docs/selector.md describes it.
//
//===----------------------------------------------------------------------===//

#ifndef GCN_PASSES_SELECT_H
#define GCN_PASSES_SELECT_H

#include "gcn/Dialect/Banked.h"
#include "gcn/Dialect/Ops.h"

namespace mlir {
class Pass;
} // namespace mlir

namespace gcn {

/// Takes the native route's banked code to stage `selected`. After a refusal,
/// the function is good only for erasing.
mlir::LogicalResult selectInstructions(FuncOp func, Refusal &refusal);

/// Prints what the patterns cover, as Markdown tables.
void printSelectionPatterns(llvm::raw_ostream &out);

/// The pass `gcn-select`.
std::unique_ptr<mlir::Pass> createSelectPass();
void registerSelectPass();

} // namespace gcn

#endif // GCN_PASSES_SELECT_H
