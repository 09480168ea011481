//===- Products.h - The matrix instructions under test ----------*- C++ -*-===//

#ifndef GCN_FUZZ_PRODUCTS_H
#define GCN_FUZZ_PRODUCTS_H

#include "Case.h"

namespace gcn::fuzz {

/// An MFMA or WMMA intrinsic. It computes A B + C for `blocks` square results.
struct Product {
  enum Format : uint8_t { I8, I32, FP8, BF8, F16, BF16, F32, F64 };

  /// Null for an integer.
  static const llvm::fltSemantics *getSemantics(Format format,
                                                const Target &target);
  static unsigned getBits(Format format);

  /// On gfx11, a 16-bit result takes one half of each word.
  unsigned getResultStride(const Target &target) const {
    return target.family == Target::RDNA3 && getBits(result) == 16 ? 2 : 1;
  }
  bool keepsOtherHalves() const;
  /// The elements of A, or of B, in a lane. On gfx11 that is a whole row.
  unsigned getInputsPerLane(const Target &target) const {
    return target.family == Target::RDNA3
               ? depth
               : blocks * side * depth / target.waveSize;
  }
  unsigned getResultsPerLane(const Target &target) const {
    return blocks * side * side / target.waveSize;
  }

  llvm::Intrinsic::ID id;
  /// A bit for each Target::Family that has it.
  unsigned families;
  Format input, addend, result;
  unsigned side, depth, blocks;
  /// A letter for each operand. `A`, `B` and `C` are the matrices. `a` and `b`
  /// negate a float input, or make an integer one signed. `c` takes the
  /// absolute value of C (bit 1) and negates it (bit 0). `h` chooses the high
  /// halves, and `0` stays zero.
  llvm::StringRef operands;
};

llvm::SmallVector<const Product *> getProducts(const Target &target);
/// Null if the intrinsic is none of them.
const Product *findProduct(llvm::Intrinsic::ID id, const Target &target);

} // namespace gcn::fuzz

#endif // GCN_FUZZ_PRODUCTS_H
