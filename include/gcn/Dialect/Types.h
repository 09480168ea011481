//===- Types.h - Registers as types -----------------------------*- C++ -*-===//

#ifndef GCN_DIALECT_TYPES_H
#define GCN_DIALECT_TYPES_H

#include "gcn/Machine/Registers.h"
#include "gcn/Machine/Shape.h"

#include "mlir/IR/Types.h"
#include "mlir/IR/Value.h"

#define GET_TYPEDEF_CLASSES
#include "gcn/Dialect/Types.h.inc"

namespace gcn {

/// The physical register of a value, if it has one.
PhysReg getPhysReg(mlir::Type type);
inline PhysReg getPhysReg(mlir::Value value) {
  return getPhysReg(value.getType());
}

/// The class, if the type has one; for a view, that of the whole register.
RegClass getRegClass(mlir::Type type);

unsigned getBits(mlir::Type type);

/// Whether each lane has its own copy of the value.
bool isVector(mlir::Type type);

} // namespace gcn

#endif // GCN_DIALECT_TYPES_H
