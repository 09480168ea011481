//===- Attributes.h - Attributes of machine code ----------------*- C++ -*-===//

#ifndef GCN_DIALECT_ATTRIBUTES_H
#define GCN_DIALECT_ATTRIBUTES_H

#include "gcn/Dialect/Dialect.h"
#include "gcn/Machine/Registers.h"
#include "gcn/Machine/Shape.h"

#include "mlir/IR/BuiltinAttributes.h"
#include "llvm/Support/AtomicOrdering.h"

#include <array>

namespace gcn {

class Chip;

/// What is known about one access to memory.
struct MemoryAccess {
  /// The bits of LLVM's MachineMemOperand::Flags.
  enum Flag : uint16_t { Load = 1, Store = 2, Volatile = 4, Invariant = 32 };
  /// The kinds of LLVM metadata that an access can carry.
  enum Node { TBAA, TBAAStruct, Scope, NoAlias, NoAliasSpace, Range, NumNodes };

  bool isOrdered() const {
    return (flags & Volatile) || llvm::isStrongerThanUnordered(ordering);
  }
  auto tie() const {
    return std::tie(flags, shape, addressSpace, alignment, base, offset,
                    ordering, failureOrdering, syncScope, nodes);
  }
  bool operator==(const MemoryAccess &other) const {
    return tie() == other.tie();
  }
  // NOLINTNEXTLINE(readability-identifier-naming)
  friend llvm::hash_code hash_value(const MemoryAccess &access) {
    return llvm::hash_combine(access.flags, access.shape, access.base,
                              access.offset, access.nodes[Scope]);
  }

  uint16_t flags = 0;
  Shape shape;
  unsigned addressSpace = 0;
  /// Of the base, in bytes.
  uint64_t alignment = 1;
  /// A RefAttr, or null where the object is unknown.
  mlir::Attribute base;
  int64_t offset = 0;
  llvm::AtomicOrdering ordering = llvm::AtomicOrdering::NotAtomic;
  llvm::AtomicOrdering failureOrdering = llvm::AtomicOrdering::NotAtomic;
  /// Null for the whole system.
  mlir::StringAttr syncScope;
  /// Indices in `!gcn.nodes`, or -1.
  std::array<int, NumNodes> nodes = {-1, -1, -1, -1, -1, -1};
};

} // namespace gcn

#define GET_ATTRDEF_CLASSES
#include "gcn/Dialect/Attributes.h.inc"

#endif // GCN_DIALECT_ATTRIBUTES_H
