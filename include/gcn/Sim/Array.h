//===- Array.h - NumPy arrays, and their comparison -------------*- C++ -*-===//

#ifndef GCN_SIM_ARRAY_H
#define GCN_SIM_ARRAY_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace gcn::sim {

/// The contents of a .npy file, little-endian and in C order.
struct Array {
  /// NumPy's letter for the element: 'b', 'i', 'u' or 'f'.
  char kind = 'u';
  unsigned elementBytes = 1;
  /// The elements are uint16 that stand for bf16.
  bool isBFloat = false;
  std::vector<uint64_t> shape;
  std::vector<uint8_t> bytes;

  static llvm::Expected<Array> parseNpy(llvm::StringRef contents);
  void writeNpy(llvm::raw_ostream &os) const;

  size_t size() const { return bytes.size() / elementBytes; }
  /// Such as "float32[4, 8]".
  std::string describe() const;
};

struct Tolerance {
  double relative = 0, absolute = 0;
};

/// Compares arrays of one type and size. An element matches if
/// |got - want| <= absolute + relative * |want|, or both are NaN. Without a
/// tolerance, the bits must be the same. Returns an empty string for a match,
/// and otherwise a count and the first differing elements.
std::string compare(const Array &got, const Array &want,
                    std::optional<Tolerance> tolerance);

} // namespace gcn::sim

#endif // GCN_SIM_ARRAY_H
