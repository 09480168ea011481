//===- Shape.h - The layout of a value's bits -------------------*- C++ -*-===//

#ifndef GCN_MACHINE_SHAPE_H
#define GCN_MACHINE_SHAPE_H

#include "llvm/ADT/Hashing.h"
#include "llvm/ADT/StringRef.h"

#include <optional>
#include <string>

namespace gcn {

/// What LLVM calls a low-level type: `s32`, `p1`, `v2s16`. It does not say
/// whether the bits are an integer or a float.
struct Shape {
  static Shape scalar(unsigned bits) { return {bits}; }
  static Shape pointer(unsigned addressSpace);
  static std::optional<Shape> parse(llvm::StringRef name);

  bool isKnown() const { return elementBits != 0; }
  unsigned getBits() const { return elementBits * (lanes ? lanes : 1); }
  std::string getName() const;

  bool operator==(const Shape &other) const {
    return elementBits == other.elementBits && lanes == other.lanes &&
           addressSpace == other.addressSpace;
  }
  // NOLINTNEXTLINE(readability-identifier-naming)
  friend llvm::hash_code hash_value(const Shape &shape) {
    return llvm::hash_combine(shape.elementBits, shape.lanes,
                              shape.addressSpace.value_or(~0u));
  }

  unsigned elementBits = 0;
  /// 0 unless it is a vector.
  unsigned lanes = 0;
  /// Set for pointers.
  std::optional<unsigned> addressSpace;
};

} // namespace gcn

#endif // GCN_MACHINE_SHAPE_H
