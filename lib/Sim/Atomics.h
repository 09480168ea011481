//===- Atomics.h - What atomic instructions compute -------------*- C++ -*-===//

#ifndef GCN_LIB_SIM_ATOMICS_H
#define GCN_LIB_SIM_ATOMICS_H

#include "Numbers.h"

namespace gcn::sim {

struct Atomic {
  /// The new contents of memory. `second` is the compared value of a
  /// compare-and-swap, or the other operand of an instruction that has two.
  uint64_t (*combine)(Type type, uint64_t old, uint64_t data, uint64_t second);
  Type type;
  /// 4 or 8. A 16-bit type fills a dword with two elements.
  unsigned bytes;
  /// A swap does not depend on what memory held.
  bool overwrites;
  /// ds_cmpst names the compared value first, unlike all others.
  bool comparesFirst;
  bool compares;
  /// Compilers use it on a whole dword for an atomic on 8 or 16 of its bits.
  bool mayBeWidened;

  uint64_t apply(uint64_t old, uint64_t data, uint64_t second) const;
};

/// `name` follows DS_ or ATOMIC_ in the opcode's name.
std::optional<Atomic> findAtomic(llvm::StringRef name);

} // namespace gcn::sim

#endif // GCN_LIB_SIM_ATOMICS_H
