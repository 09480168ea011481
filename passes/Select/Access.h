//===- Access.h - What the memory patterns have in common -------*- C++ -*-===//

#ifndef GCN_PASSES_SELECT_ACCESS_H
#define GCN_PASSES_SELECT_ACCESS_H

#include "Selector.h"

namespace gcn::select {

/// The address operands of an instruction, and how its name starts and ends.
struct Address {
  llvm::StringRef prefix, suffix;
  llvm::SmallVector<Named, 5> inputs;
  int64_t offset = 0;
};

MemoryAccess getAccess(InstOp op);
Address matchGlobal(Selector &s, Value base, int64_t offset);
Address matchAddress(Selector &s, Value address, AddressKind kind);

std::string getLoadName(unsigned bytes, bool isSigned, bool isLDS);
/// Adds the data to the address's operands, and returns the store's name.
std::string prepareStore(Selector &s, Address &address, Value data,
                         unsigned bytes);

/// `returns` goes after the suffix, and `modifiers` beside the offset.
LogicalResult emitAccess(Selector &s, InstOp op, const Address &address,
                         const llvm::Twine &operation,
                         llvm::StringRef returns = "",
                         llvm::SmallVector<Modifier, 3> modifiers = {});
/// `expected` is null except for a compare-and-swap.
LogicalResult emitAtomic(Selector &s, InstOp op, Address address, Value value,
                         Value expected, int64_t policy = 0);

} // namespace gcn::select

#endif // GCN_PASSES_SELECT_ACCESS_H
