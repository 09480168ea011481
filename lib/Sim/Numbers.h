//===- Numbers.h - Number formats and rounding ------------------*- C++ -*-===//
//
// Operations compute on 64-bit integers and doubles. Operands are widened to
// those, and results narrowed from them.
//
//===----------------------------------------------------------------------===//

#ifndef GCN_LIB_SIM_NUMBERS_H
#define GCN_LIB_SIM_NUMBERS_H

#include "llvm/ADT/FloatingPointMode.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/ADT/bit.h"

#include <cstdint>
#include <optional>

namespace gcn::sim {

constexpr uint64_t lowBits(unsigned count) {
  return count >= 64 ? ~uint64_t(0) : (uint64_t(1) << count) - 1;
}

/// `bits` is 1 to 64.
constexpr int64_t signExtend(uint64_t value, unsigned bits) {
  return int64_t(value << (64 - bits)) >> (64 - bits);
}

inline double asDouble(uint64_t bits) { return llvm::bit_cast<double>(bits); }
inline uint64_t asBits(double value) { return llvm::bit_cast<uint64_t>(value); }

struct Type {
  /// A Mask has one bit for each lane: a lane mask, or SCC.
  enum Kind : uint8_t {
    None,
    Mask,
    Unsigned,
    Signed,
    Float,
    BFloat,
    Fp8,
    Bf8,
    Fp6,
    Bf6,
    Fp4
  };
  Kind kind = None;
  uint8_t bits = 0;

  /// Reads a type as opcode names spell it: U24, I8, B32, F16, BF16, FP8.
  static std::optional<Type> parse(llvm::StringRef spelling);

  bool isFloat() const { return kind >= Float; }
  bool is(Type other) const { return kind == other.kind && bits == other.bits; }
  uint64_t getSignBit() const { return uint64_t(1) << (bits - 1); }
  int64_t getMin() const { return kind == Signed ? ~lowBits(bits - 1) : 0; }
  int64_t getMax() const { return lowBits(bits - (kind == Signed)); }
  /// Of an IEEE type or bf16.
  unsigned getFractionBits() const {
    return kind == BFloat ? 7 : bits == 16 ? 10 : bits == 32 ? 23 : 52;
  }
  uint64_t getExponentMask() const {
    return lowBits(bits - 1) & ~lowBits(getFractionBits());
  }
  int getBias() const { return lowBits(bits - getFractionBits() - 2); }
};

inline constexpr Type f16 = {Type::Float, 16}, f32 = {Type::Float, 32},
                      f64 = {Type::Float, 64}, bf16 = {Type::BFloat, 16};

struct FloatRules {
  llvm::RoundingMode rounding = llvm::RoundingMode::NearestTiesToEven;
  bool flushDenormals = false;
  /// Overflow gives the largest finite number. In an 8-bit float, so does an
  /// infinity.
  bool saturate = false;
  bool fnuz = false;
};

/// Exact. A signalling NaN stays one.
double widenFloat(uint64_t bits, Type type, FloatRules rules = {});
uint64_t narrowFloat(double value, Type type, FloatRules rules = {});

/// The power of two that an E8M0 byte stands for.
double widenScale(unsigned exponent);

/// widenFloat and narrowFloat on arrays, in place. A double is held as its
/// bits.
void widenFloats(uint64_t *values, unsigned count, Type type, FloatRules rules);
void narrowFloats(uint64_t *values, unsigned count, Type type,
                  FloatRules rules);

inline double roundTo(Type type, double value, FloatRules rules = {}) {
  return widenFloat(narrowFloat(value, type, rules), type);
}

bool isSignaling(double value);

/// a * b + c, such that narrowing it to `type` rounds only once.
double fusedMultiplyAdd(double a, double b, double c, Type type,
                        llvm::RoundingMode rounding);

/// The smaller or larger operand, with -0 below +0. A NaN loses.
double minNumber(double a, double b);
double maxNumber(double a, double b);

} // namespace gcn::sim

#endif // GCN_LIB_SIM_NUMBERS_H
