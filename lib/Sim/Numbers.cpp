//===- Numbers.cpp - Number formats and rounding --------------------------===//

#include "Numbers.h"

#include "llvm/ADT/APFloat.h"

#include <cmath>

using namespace llvm;
using namespace gcn::sim;

static constexpr uint64_t quietBit = uint64_t(1) << 51;

std::optional<Type> Type::parse(StringRef spelling) {
  static constexpr std::pair<StringLiteral, Type> tinyFloats[] = {
      {"FP8", {Fp8, 8}},
      {"BF8", {Bf8, 8}},
      {"FP6", {Fp6, 6}},
      {"BF6", {Bf6, 6}},
      {"FP4", {Fp4, 4}}};
  for (auto [name, type] : tinyFloats)
    if (spelling == name)
      return type;
  if (spelling == "BF16")
    return bf16;
  if (spelling == "MASK")
    return Type{Mask, 1};
  size_t letter = StringRef("BUIF").find(spelling.take_front());
  uint8_t bits;
  if (letter == StringRef::npos || spelling.substr(1).getAsInteger(10, bits))
    return std::nullopt;
  static constexpr Kind kinds[] = {Unsigned, Unsigned, Signed, Float};
  return Type{kinds[letter], bits};
}

static const fltSemantics &getSemantics(Type type, bool fnuz) {
  switch (type.kind) {
  case Type::Fp8:
    return fnuz ? APFloat::Float8E4M3FNUZ() : APFloat::Float8E4M3FN();
  case Type::Bf8:
    return fnuz ? APFloat::Float8E5M2FNUZ() : APFloat::Float8E5M2();
  case Type::Fp6:
    return APFloat::Float6E2M3FN();
  case Type::Bf6:
    return APFloat::Float6E3M2FN();
  case Type::Fp4:
    return APFloat::Float4E2M1FN();
  case Type::BFloat:
    return APFloat::BFloat();
  default:
    return type.bits == 16 ? APFloat::IEEEhalf() : APFloat::IEEEsingle();
  }
}

static uint64_t flush(uint64_t bits, Type type) {
  return bits & type.getExponentMask() ? bits : bits & type.getSignBit();
}

double gcn::sim::widenFloat(uint64_t bits, Type type, FloatRules rules) {
  if (type.bits <= 8)
    return APFloat(getSemantics(type, rules.fnuz), APInt(type.bits, bits))
        .convertToDouble();
  if (rules.flushDenormals)
    bits = flush(bits, type);
  if (type.bits == 64)
    return asDouble(bits);

  // Moving the fields into place and then correcting the bias is exact, for
  // denormals too.
  uint64_t exponentMask = type.getExponentMask();
  uint64_t sign = bits >> (type.bits - 1) << 63;
  uint64_t moved = (bits & lowBits(type.bits - 1))
                   << (52 - type.getFractionBits());
  if ((bits & exponentMask) == exponentMask)
    return asDouble(sign | moved | f64.getExponentMask());
  return asDouble(sign | moved) *
         asDouble(uint64_t(2 * 1023 - type.getBias()) << 52);
}

double gcn::sim::widenScale(unsigned exponent) {
  return exponent == 255 ? NAN : std::ldexp(1, int(exponent) - 127);
}

/// Whether `value` is zero, or a normal f16 or bf16 however it is rounded.
static bool isOrdinary(double value, Type type) {
  int exponent = int(asBits(value) >> 52 & 0x7ff) - 1023;
  return value == 0 || std::abs(exponent) < type.getBias();
}

/// Rounds an ordinary value to nearest, many times faster than APFloat.
static uint64_t narrowOrdinary(double value, Type type) {
  uint64_t sign = asBits(value) >> 63 << (type.bits - 1);
  if (value == 0)
    return sign;
  unsigned dropped = 52 - type.getFractionBits();
  uint64_t bits =
      asBits(std::abs(value)) - (uint64_t(1023 - type.getBias()) << 52);
  return sign |
         (bits + lowBits(dropped - 1) + (bits >> dropped & 1)) >> dropped;
}

uint64_t gcn::sim::narrowFloat(double value, Type type, FloatRules rules) {
  uint64_t bits;
  if (type.bits == 64) {
    bits = asBits(value) | (std::isnan(value) ? quietBit : 0);
  } else if (type.bits == 32 &&
             rules.rounding == RoundingMode::NearestTiesToEven) {
    bits = bit_cast<uint32_t>(float(value));
  } else if (type.bits == 16 &&
             rules.rounding == RoundingMode::NearestTiesToEven &&
             isOrdinary(value, type)) {
    bits = narrowOrdinary(value, type);
  } else {
    const fltSemantics &semantics = getSemantics(type, rules.fnuz);
    // The 4-bit and 6-bit floats have only finite values.
    if (type.bits < 8) {
      double largest = APFloat::getLargest(semantics).convertToDouble();
      value = std::copysign(std::fmin(std::abs(value), largest), value);
    }
    APFloat result(value);
    bool losesInfo;
    result.convert(semantics, rules.rounding, &losesInfo);
    bool overflows = type.bits == 8 ? !std::isnan(value) : std::isfinite(value);
    if (rules.saturate && overflows && !result.isFinite())
      result = APFloat::getLargest(semantics, value < 0);
    bits = result.bitcastToAPInt().getZExtValue();
  }
  return rules.flushDenormals ? flush(bits, type) : bits;
}

void gcn::sim::widenFloats(uint64_t *values, unsigned count, Type type,
                           FloatRules rules) {
  if (type.is(f32) && !rules.flushDenormals) {
    // The host's conversion is faster, but would quiet a NaN.
    uint32_t anyNaN = 0;
    for (unsigned i = 0; i < count; ++i)
      anyNaN |= (uint32_t(values[i]) & 0x7fffffff) + 0x007fffff;
    if (!(anyNaN >> 31)) {
      for (unsigned i = 0; i < count; ++i)
        values[i] = asBits(bit_cast<float>(uint32_t(values[i])));
      return;
    }
  }
  if (type.bits == 16 && !rules.flushDenormals) {
    // As in widenFloat, and without a branch, so that the loop is vectorised.
    unsigned shift = 52 - type.getFractionBits();
    uint32_t infinity = type.getExponentMask();
    double scale = asDouble(uint64_t(2 * 1023 - type.getBias()) << 52);
    if (std::none_of(values, values + count, [&](uint32_t bits) {
          return (bits & infinity) == infinity;
        })) {
      for (unsigned i = 0; i < count; ++i)
        values[i] = asBits(
            asDouble(values[i] >> 15 << 63 | (values[i] & 0x7fff) << shift) *
            scale);
      return;
    }
  }
  for (unsigned i = 0; i < count; ++i)
    values[i] = asBits(widenFloat(values[i], type, rules));
}

void gcn::sim::narrowFloats(uint64_t *values, unsigned count, Type type,
                            FloatRules rules) {
  if (type.is(f32) && !rules.flushDenormals &&
      rules.rounding == RoundingMode::NearestTiesToEven) {
    for (unsigned i = 0; i < count; ++i)
      values[i] = bit_cast<uint32_t>(float(asDouble(values[i])));
    return;
  }
  for (unsigned i = 0; i < count; ++i)
    values[i] = narrowFloat(asDouble(values[i]), type, rules);
}

bool gcn::sim::isSignaling(double value) {
  return std::isnan(value) && !(asBits(value) & quietBit);
}

double gcn::sim::fusedMultiplyAdd(double a, double b, double c, Type type,
                                  RoundingMode rounding) {
  if (type.bits == 64) {
    if (rounding == RoundingMode::NearestTiesToEven)
      return std::fma(a, b, c);
    APFloat result(a);
    result.fusedMultiplyAdd(APFloat(b), APFloat(c), rounding);
    return result.convertToDouble();
  }

  // The product of narrower floats is exact. An inexact sum is rounded to odd,
  // which no later rounding can mistake for a tie or an exact result.
  double product = a * b, sum = product + c;
  double addend = sum - product;
  double error = (product - (sum - addend)) + (c - addend);
  if (sum == 0 && rounding == RoundingMode::TowardNegative)
    return -(-product - c);
  if (error == 0 || !std::isfinite(sum))
    return sum;
  return asDouble((asBits(sum) - ((error < 0) != (sum < 0))) | 1);
}

double gcn::sim::minNumber(double a, double b) {
  if (std::isnan(a) || std::isnan(b))
    return std::isnan(b) ? a : b;
  return a < b || (a == b && std::signbit(a)) ? a : b;
}

double gcn::sim::maxNumber(double a, double b) { return -minNumber(-a, -b); }
