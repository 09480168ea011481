//===- Dialect.h - The gcn dialect ------------------------------*- C++ -*-===//

#ifndef GCN_DIALECT_DIALECT_H
#define GCN_DIALECT_DIALECT_H

#include "mlir/IR/Dialect.h"

#include "gcn/Dialect/Dialect.h.inc"
#include "gcn/Dialect/Enums.h.inc"

#endif // GCN_DIALECT_DIALECT_H
