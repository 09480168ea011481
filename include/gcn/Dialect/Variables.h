//===- Variables.h - Where source variables are -----------------*- C++ -*-===//
//
// In native code a source variable is no op and no use, so debug information
// can change no instruction. Each block lists its assignments, and a value
// carries a number that they refer to. A pass that drops a mark only makes the
// debugger say "optimised out". The bridge turns the two into LLVM's
// `DBG_VALUE`s.
//
//===----------------------------------------------------------------------===//

#ifndef GCN_DIALECT_VARIABLES_H
#define GCN_DIALECT_VARIABLES_H

#include "gcn/Dialect/Inst.h"
#include "gcn/Dialect/Ops.h"

namespace gcn {

/// One word of a source variable takes a value.
struct VariableAssignment {
  enum : int64_t { noValue = -1, constantValue = -2 };

  /// Equal for all assignments to this word of this variable.
  int64_t target;
  /// Indices in the LLVM module's `!gcn.nodes`.
  int64_t variable, expression, line;
  /// The number that marks the value, or one of the two above.
  int64_t value = noValue;
  int64_t constant = 0;
};

/// A word of an instruction's machine operand is the value with that number.
struct ValueMark {
  int32_t value, position, word;
};

/// In the order of the source. The block's terminator has them.
llvm::SmallVector<VariableAssignment, 0> getAssignments(mlir::Block &block);
void setAssignments(mlir::Block &block,
                    llvm::ArrayRef<VariableAssignment> assignments);

llvm::SmallVector<ValueMark, 0> getMarks(mlir::Operation *op);
void addMark(mlir::Operation *op, ValueMark mark);
/// Marks the op or block argument that the word comes from.
void markValue(mlir::Value value, unsigned word, int32_t number);
/// replaceAllUsesWith() that takes the marks along.
void replaceValue(mlir::Value old, mlir::Value replacement);

/// Where a block assigns a value that it does not compute, marks the first
/// instruction there that reads it. Such a mark outlasts allocation.
void markFirstUses(FuncOp func);

} // namespace gcn

#endif // GCN_DIALECT_VARIABLES_H
