//===- Polynomial.h - An index as a sum of products -------------*- C++ -*-===//

#ifndef GCN_LIB_FRONTEND_LLVMIR_POLYNOMIAL_H
#define GCN_LIB_FRONTEND_LLVMIR_POLYNOMIAL_H

#include "llvm/ADT/MapVector.h"
#include "llvm/IR/InstrTypes.h"

namespace gcn::banking {

struct Polynomial {
  /// A product of two values, or one value and null.
  using Term = std::pair<llvm::Value *, llvm::Value *>;

  /// It is in sign-extended values, modulo 2^64. With `wraps` it is in 32-bit
  /// values, and holds only modulo 2^32.
  explicit Polynomial(bool wraps) : wraps(wraps) {}
  /// Index arithmetic is seldom deeper than the default.
  void add(llvm::Value *index, uint64_t factor, unsigned depth = 4);

  llvm::SmallMapVector<Term, uint64_t, 4> terms;
  uint64_t constant = 0;
  /// The values whose multiples tell neighbours apart.
  llvm::SmallVector<llvm::Value *, 2> strides;
  bool isExtended = false;

private:
  /// Whether the operation is the polynomial's own sum, difference or product.
  bool isExact(const llvm::BinaryOperator &op) const;
  void addProduct(llvm::Value *a, llvm::Value *b, uint64_t factor);

  bool wraps;
};

/// `count` times `stride`, and `constant`.
struct Distance {
  llvm::Value *stride = nullptr;
  uint64_t count = 0, constant = 0;
};
std::optional<Distance> findDistance(const Polynomial &from,
                                     const Polynomial &to);

} // namespace gcn::banking

#endif // GCN_LIB_FRONTEND_LLVMIR_POLYNOMIAL_H
