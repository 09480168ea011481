//===- Ops.h - The structural ops -------------------------------*- C++ -*-===//

#ifndef GCN_DIALECT_OPS_H
#define GCN_DIALECT_OPS_H

#include "gcn/Dialect/Attributes.h"
#include "gcn/Dialect/Types.h"

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/OpDefinition.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

/// What MLIR's function and call interfaces ask of an op.
#define GCN_NO_ARGUMENT_ATTRIBUTES                                             \
  mlir::ArrayAttr getArgAttrsAttr() { return nullptr; }                        \
  mlir::ArrayAttr getResAttrsAttr() { return nullptr; }                        \
  void setArgAttrsAttr(mlir::ArrayAttr) {}                                     \
  void setResAttrsAttr(mlir::ArrayAttr) {}                                     \
  mlir::Attribute removeArgAttrsAttr() { return nullptr; }                     \
  mlir::Attribute removeResAttrsAttr() { return nullptr; }

#define GET_OP_FWD_DEFINES
#include "gcn/Dialect/Ops.h.inc"
#define GET_OP_CLASSES
#include "gcn/Dialect/Ops.h.inc"

namespace gcn {

/// Whether the op only gives another name to registers, and emits nothing.
inline bool isView(mlir::Operation *op) {
  return llvm::isa<SubOp, TupleOp, UndefOp>(op);
}

/// `selected` for both of its points, and likewise `allocated`.
inline Stage getMainStage(Stage stage) {
  if (stage == Stage::SelectedLate)
    return Stage::Selected;
  return stage == Stage::AllocatedEarly ? Stage::Allocated : stage;
}

} // namespace gcn

#endif // GCN_DIALECT_OPS_H
