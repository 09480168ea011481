//===- OpcodeOrder.h - The opcodes in the order of their names --*- C++ -*-===//

#ifndef GCN_MACHINE_OPCODEORDER_H
#define GCN_MACHINE_OPCODEORDER_H

#include "llvm/ADT/ArrayRef.h"

namespace gcn {

/// All opcodes, sorted by their names in lower case.
llvm::ArrayRef<uint16_t> getOpcodesByName();

} // namespace gcn

#endif // GCN_MACHINE_OPCODEORDER_H
