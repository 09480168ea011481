//===- Operations.h - What ALU instructions compute -------------*- C++ -*-===//
//
// An operation is defined once, on widened values, and serves every width,
// every encoding, and the scalar, vector, packed and dual forms.
//
//===----------------------------------------------------------------------===//

#ifndef GCN_LIB_SIM_OPERATIONS_H
#define GCN_LIB_SIM_OPERATIONS_H

#include "Instruction.h"
#include "Numbers.h"

#include "llvm/ADT/ArrayRef.h"

#include <array>

namespace gcn::sim {

inline constexpr unsigned maxSources = 4;

/// The lanes of one execution. Integers are extended to 64 bits as their type
/// says, and floats are the bits of a double.
struct Batch {
  unsigned count;
  uint64_t sources[maxSources][maxLanes];
  uint64_t results[maxLanes];
  bool flags[maxLanes];
  /// Of source 0, and of the result.
  Type type, resultType;
  llvm::RoundingMode rounding;
  bool ieeeMode, clamp;
  /// A truth table, a comparison, or the signedness of a dot product.
  uint32_t immediate;
};

/// How never-written bits of the sources reach the result.
enum class Spread : uint8_t {
  /// Any such bit spoils all of the result.
  Whole,
  /// Each result bit depends on at most one bit of each source.
  Bitwise,
  /// Each result bit depends on the source bits at and below it.
  Upward,
  /// The result is defined if the extreme values of the sources agree on it.
  Monotone,
  /// A difference in the defined bits decides the result.
  Equality
};

namespace trait {
enum : unsigned {
  /// What SCC or the carry mask receives: whether the result is not zero,
  /// whether it does not fit its type, or Batch::flags.
  flagsNonZero = 1 << 0,
  flagsOverflow = 1 << 1,
  flagsComputed = 1 << 2,
  /// The last source that is not a mask is the result's old value.
  accumulates = 1 << 3,
  /// Applied twice, to fill two fields of the result.
  pairwise = 1 << 4,
  /// Overrides of MODE.
  flushesDenormals = 1 << 5,
  keepsInputDenormals = 1 << 6,
  roundsToZero = 1 << 7,
  roundsToNearest = 1 << 8,
  /// An integer result always saturates.
  saturates = 1 << 9,
};
} // namespace trait

using Compute = void (*)(Batch &);

/// One row of the tables. `names` are opcode names without V_ or S_; a name
/// that keeps its S_ is for the scalar unit alone. `signature` lists the
/// result's type, then the sources', where U8@16 is the byte at bit 16. In
/// both, * stands for each of `types` in turn.
struct OperationRow {
  const char *names, *types, *signature;
  Compute compute;
  Spread spread = Spread::Whole;
  unsigned traits = 0;
};

llvm::ArrayRef<OperationRow> getIntegerOperations();
llvm::ArrayRef<OperationRow> getFloatOperations();

struct Operation {
  Compute compute;
  Spread spread;
  unsigned traits;
  Type result;
  unsigned numSources = 0;
  std::array<Type, maxSources> sources = {};
  std::array<uint8_t, maxSources> shifts = {};
  uint32_t immediate = 0;
  /// The instruction gives sources 0 and 1 in the other order.
  bool reversed = false;
};

/// The bits of a comparison's immediate: the relations for which it is true.
enum Relation : unsigned { Less = 1, Equal = 2, Greater = 4, Unordered = 8 };

std::optional<Operation> findOperation(llvm::StringRef name, bool isScalar);

inline uint64_t toResult(double value) { return asBits(value); }
template <typename Integer>
uint64_t toResult(Integer value) {
  return value;
}

/// A Compute from an expression for one lane. The sources are a, b, c when
/// unsigned, i, j, k when signed and x, y, z when float.
#define GCN_LANES(...)                                                         \
  [](Batch &batch) {                                                           \
    for (unsigned lane = 0, end = batch.count; lane < end; ++lane) {           \
      [[maybe_unused]] const uint64_t &a = batch.sources[0][lane],             \
                                      &b = batch.sources[1][lane],             \
                                      &c = batch.sources[2][lane];             \
      [[maybe_unused]] int64_t i = a, j = b, k = c;                            \
      [[maybe_unused]] double x = asDouble(a), y = asDouble(b),                \
                              z = asDouble(c);                                 \
      [[maybe_unused]] bool &flag = batch.flags[lane];                         \
      batch.results[lane] = toResult((__VA_ARGS__));                           \
    }                                                                          \
  }

} // namespace gcn::sim

#endif // GCN_LIB_SIM_OPERATIONS_H
