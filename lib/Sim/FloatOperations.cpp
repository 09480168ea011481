//===- FloatOperations.cpp - Floating-point operations --------------------===//
//
// Where the hardware only approximates (reciprocals, roots, exp, log, sine),
// these give the host's nearly exact result.
//
//===----------------------------------------------------------------------===//

#include "Operations.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/Support/MathExtras.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

using namespace llvm;
using namespace gcn::sim;

static constexpr RoundingMode nearest = RoundingMode::NearestTiesToEven;

static double fused(const Batch &batch, double x, double y, double z) {
  return fusedMultiplyAdd(x, y, z, batch.type, batch.rounding);
}

/// A double has enough bits that rounding a narrower sum to nearest twice is
/// the same as rounding it once.
static double sum(const Batch &batch, double x, double y) {
  return batch.rounding == nearest ? x + y : fused(batch, x, 1, y);
}

static double product(const Batch &batch, double x, double y) {
  if (batch.rounding == nearest || batch.type.bits < 64)
    return x * y;
  bool roundsDown = batch.rounding == RoundingMode::TowardNegative;
  return fused(batch, x, y, roundsDown ? 0.0 : -0.0);
}

static double unfused(const Batch &batch, double x, double y, double z) {
  return sum(batch, roundTo(batch.type, x * y, {batch.rounding, true}), z);
}

static double scale(const Batch &batch, double x, int64_t exponent) {
  if (batch.type.bits < 64)
    return std::ldexp(x, std::clamp<int64_t>(exponent, -400, 400));
  return scalbn(APFloat(x), exponent, batch.rounding).convertToDouble();
}

/// In IEEE mode a signalling NaN wins, where a quiet one loses.
static double lesser(const Batch &batch, double x, double y) {
  if (batch.ieeeMode && (isSignaling(x) || isSignaling(y)))
    return isSignaling(x) ? x : y;
  return minNumber(x, y);
}

static double greater(const Batch &batch, double x, double y) {
  return -lesser(batch, -x, -y);
}

static double minimum(double x, double y) {
  return std::isunordered(x, y) ? x + y : minNumber(x, y);
}

static double maximum(double x, double y) { return -minimum(-x, -y); }

/// The first result is quiet by the time that it meets the third source.
static double quiet(double x) { return std::isnan(x) ? x + x : x; }

static double lesser(const Batch &batch, double x, double y, double z) {
  return lesser(batch, quiet(lesser(batch, x, y)), z);
}

static double median(const Batch &batch, double x, double y, double z) {
  if (std::isunordered(x, y) || std::isnan(z))
    return lesser(batch, x, y, z);
  return maxNumber(minNumber(x, y), minNumber(maxNumber(x, y), z));
}

static bool holds(unsigned relations, double x, double y) {
  return relations & (x < y    ? Less
                      : x == y ? Equal
                      : x > y  ? Greater
                               : Unordered);
}

/// The exponent field that `x` has in `type`.
static int getExponent(Type type, double x) {
  if (!std::isfinite(x))
    return 2 * type.getBias() + 1;
  return x == 0 ? 0 : std::max(0, std::ilogb(x) + type.getBias());
}

/// The bit of a class mask that stands for `x`.
static unsigned classify(Type type, double x) {
  if (std::isnan(x))
    return !isSignaling(x);
  unsigned magnitude = std::isinf(x) ? 3 : getExponent(type, x) ? 2 : x != 0;
  return std::signbit(x) ? 5 - magnitude : 6 + magnitude;
}

static int64_t toInteger(Type type, double x) {
  if (std::isnan(x))
    return 0;
  return int64_t(std::clamp<double>(x, type.getMin(), type.getMax()));
}

static int64_t toNormalized(Type type, double x) {
  return toInteger(
      type, std::nearbyint(std::clamp(x, -1.0, 1.0) * double(type.getMax())));
}

/// Stays below 1 even for a tiny negative `x`.
static double fraction(const Batch &batch, double x) {
  double belowOne = 1 - std::ldexp(0.5, -int(batch.type.getFractionBits()));
  return std::min(sum(batch, x, -std::floor(x)), belowOne);
}

static double frexpMantissa(double x) {
  int exponent;
  return std::frexp(x, &exponent);
}

static int frexpExponent(double x) {
  return std::isfinite(x) && x != 0 ? std::ilogb(x) + 1 : 0;
}

/// The argument counts whole turns. Reducing it first keeps the zeros exact.
static double sine(double turns) {
  double rest = std::remainder(turns, 1);
  if (std::abs(rest) > 0.25)
    rest = std::copysign(0.5, rest) - rest;
  return std::sin(2 * numbers::pi * (turns == 0 ? turns : rest + 0.0));
}

static double cosine(double turns) {
  return sine(0.25 - std::abs(std::remainder(turns, 1)));
}

static int getDivisionScale(Type type) { return type.bits == 64 ? 128 : 64; }

/// Scales `x`, which is the numerator or the denominator, so that the steps of
/// a division meet no denormal. `rescale` is set if that changes the quotient.
static double scaleForDivision(Type type, double x, double denominator,
                               double numerator, bool &rescale) {
  rescale = false;
  if (numerator == 0 || denominator == 0)
    return NAN;
  int step = getDivisionScale(type);
  int top = getExponent(type, numerator);
  int bottom = getExponent(type, denominator);
  double smallest = std::ldexp(1, 1 - type.getBias());
  bool tinyReciprocal = std::abs(denominator) > 1 / smallest;
  bool tinyQuotient = std::abs(numerator / smallest) < std::abs(denominator);

  if (top - bottom >= (type.bits == 64 ? 768 : 96)) {
    rescale = true;
    return x == denominator ? std::ldexp(x, step) : x;
  }
  if (bottom == 0)
    return std::ldexp(x, step);
  rescale = tinyQuotient;
  if (tinyReciprocal)
    return !tinyQuotient || x == denominator ? std::ldexp(x, -step) : x;
  if (tinyQuotient)
    return x == numerator ? std::ldexp(x, step) : x;
  return top <= (type.bits == 64 ? 53 : 23) ? std::ldexp(x, step) : x;
}

/// The last step of a division. The size of the quotient so far, `z`, tells in
/// which direction to undo the scaling, which comes before the rounding.
static double finishDivision(const Batch &batch, double x, double y, double z,
                             bool rescale) {
  if (!rescale)
    return fused(batch, x, y, z);
  int step = getDivisionScale(batch.type) * (std::abs(z) >= 2 ? 1 : -1);
  if (batch.type.bits < 64)
    return std::ldexp(fused(batch, x, y, z), step);
  bool losesInfo;
  auto toQuad = [&](double value) {
    APFloat result(value);
    result.convert(APFloat::IEEEquad(), nearest, &losesInfo);
    return result;
  };
  APFloat result = toQuad(x);
  result.fusedMultiplyAdd(toQuad(y), toQuad(z), batch.rounding);
  result = scalbn(result, step, nearest);
  result.convert(APFloat::IEEEdouble(), batch.rounding, &losesInfo);
  return result.convertToDouble();
}

static double fixDivision(Type type, double quotient, double denominator,
                          double numerator) {
  for (double operand : {numerator, denominator})
    if (operand == 0 || !std::isfinite(operand))
      return numerator / denominator;
  int lowest = -type.getBias() - int(type.getFractionBits());
  if (getExponent(type, numerator) - getExponent(type, denominator) < lowest)
    quotient = 0;
  else if (std::isnan(quotient))
    quotient = INFINITY;
  bool isNegative = std::signbit(numerator) != std::signbit(denominator);
  return std::copysign(quotient, isNegative ? -1 : 1);
}

static constexpr unsigned twoOverPiBits = 1201;

/// The leading bits of 2/pi, by Machin's formula in fixed point.
static APInt computeTwoOverPi() {
  constexpr unsigned point = twoOverPiBits + 64, width = 2 * point + 8;
  auto arcCotangent = [](uint64_t n) {
    APInt total(width, 0), power = APInt::getOneBitSet(width, point).udiv(n);
    for (uint64_t k = 1; !power.isZero(); k += 2, power = power.udiv(n * n))
      total += k % 4 == 1 ? power.udiv(k) : -power.udiv(k);
    return total;
  };
  APInt pi = arcCotangent(5) * 16 - arcCotangent(239) * 4;
  return APInt::getOneBitSet(width, point + twoOverPiBits + 1).udiv(pi);
}

/// 53 bits of 2/pi, for reducing the argument `x` of a sine.
static double getTwoOverPiSegment(double x, unsigned segment) {
  static const APInt twoOverPi = computeTwoOverPi();
  int exponent = getExponent(f64, x);
  int skipped = 53 * int(segment) + std::max(0, exponent - 1077);
  uint64_t bits = 0;
  for (int at = skipped; at < skipped + 53; ++at)
    bits = bits << 1 |
           (at < int(twoOverPiBits) && twoOverPi[twoOverPiBits - 1 - at]);
  int power = -53 - skipped + (exponent >= 1968 ? 128 : 0);
  return scalbn(APFloat(double(bits)), power, RoundingMode::TowardZero)
      .convertToDouble();
}

static double dot(Type left, Type right, uint64_t a, uint64_t b, double total) {
  for (unsigned at = 0; at < 32; at += left.bits)
    total += widenFloat(a >> at & lowBits(left.bits), left) *
             widenFloat(b >> at & lowBits(left.bits), right);
  return total;
}

namespace {
struct CubeFace {
  double id, s, t, major;
};
} // namespace

static CubeFace findCubeFace(double x, double y, double z) {
  if (std::abs(z) >= std::abs(x) && std::abs(z) >= std::abs(y))
    return {z < 0 ? 5.0 : 4.0, z < 0 ? -x : x, -y, z};
  if (std::abs(y) >= std::abs(x))
    return {y < 0 ? 3.0 : 2.0, x, y < 0 ? -z : z, y};
  return {x < 0 ? 1.0 : 0.0, x < 0 ? z : -z, -y, x};
}

ArrayRef<OperationRow> gcn::sim::getFloatOperations() {
  using namespace trait;
  constexpr Spread whole = Spread::Whole;
  constexpr const char *all = "BF16 F16 F32 F64";
  constexpr const char *notSingle = "BF16 F16 F64";
  static constexpr Type fp8 = {Type::Fp8, 8}, bf8 = {Type::Bf8, 8};
  constexpr Compute copy = GCN_LANES(x), fromInteger = GCN_LANES(double(i)),
                    truncate = GCN_LANES(toInteger(batch.resultType, x)),
                    normalize = GCN_LANES(toNormalized(batch.resultType, x)),
                    reciprocal = GCN_LANES(1 / x),
                    root = GCN_LANES(std::sqrt(x)),
                    reciprocalRoot = GCN_LANES(1 / std::sqrt(x)),
                    power = GCN_LANES(std::exp2(x)),
                    logarithm = GCN_LANES(std::log2(x)),
                    ldexp = GCN_LANES(scale(batch, x, j));

  // clang-format off
  static const OperationRow rows[] = {
    // Arithmetic.
    {"ADD_*", all, "* * *", GCN_LANES(sum(batch, x, y))},
    {"SUB_*", all, "* * *", GCN_LANES(sum(batch, x, -y))},
    {"MUL_*", all, "* * *", GCN_LANES(product(batch, x, y))},
    {"FMA_* FMAC_* FMAAK_* FMAMK_*", all, "* * * *", GCN_LANES(fused(batch, x, y, z))},
    {"FMA_MIX", "", "F32 F32 F32 F32",
     GCN_LANES(roundTo(f32, fusedMultiplyAdd(x, y, z, f32, batch.rounding), {batch.rounding}))},
    {"MAD_* MAC_* MADAK_* MADMK_*", "F16 F32", "* * * *", GCN_LANES(unfused(batch, x, y, z)), whole, flushesDenormals},
    {"MUL_LEGACY_* MUL_DX9_ZERO_*", "F32", "* * *", GCN_LANES(x == 0 || y == 0 ? 0.0 : x * y)},
    {"FMA_LEGACY_* FMAC_LEGACY_* FMA_DX9_ZERO_* FMAC_DX9_ZERO_*", "F32", "* * * *",
     GCN_LANES(x == 0 || y == 0 ? z : fused(batch, x, y, z))},
    {"MULLIT_*", "F32", "* * * *",
     GCN_LANES(!(y > -FLT_MAX && z > 0) ? -FLT_MAX : x == 0 || y == 0 ? 0.0 : x * y)},
    {"LDEXP_*", "F16", "* * I16", ldexp},
    {"LDEXP_*", "F32 F64", "* * I32", ldexp},
    {"FREXP_MANT_*", all, "* *", GCN_LANES(frexpMantissa(x))},
    {"FREXP_EXP_I16_*", "F16", "I16 *", GCN_LANES(frexpExponent(x))},
    {"FREXP_EXP_I32_*", "F32 F64", "I32 *", GCN_LANES(frexpExponent(x))},
    {"TRUNC_*", all, "* *", GCN_LANES(std::trunc(x))},
    {"FLOOR_*", all, "* *", GCN_LANES(std::floor(x))},
    {"CEIL_*", all, "* *", GCN_LANES(std::ceil(x))},
    {"RNDNE_*", all, "* *", GCN_LANES(std::nearbyint(x))},
    {"FRACT_*", all, "* *", GCN_LANES(fraction(batch, x))},

    // Order.
    {"COMPARE_*", all, "MASK * *", GCN_LANES(holds(batch.immediate, x, y))},
    {"CLASS_*", all, "MASK * U10", GCN_LANES(b >> classify(batch.type, x) & 1), whole, keepsInputDenormals},
    {"MIN_*", all, "* * *", GCN_LANES(lesser(batch, x, y))},
    {"MAX_*", all, "* * *", GCN_LANES(greater(batch, x, y))},
    {"MIN3_*", all, "* * * *", GCN_LANES(lesser(batch, x, y, z))},
    {"MAX3_*", all, "* * * *", GCN_LANES(-lesser(batch, -x, -y, -z))},
    {"MED3_*", all, "* * * *", GCN_LANES(median(batch, x, y, z))},
    {"MINMAX_*", all, "* * * *", GCN_LANES(greater(batch, quiet(lesser(batch, x, y)), z))},
    {"MAXMIN_*", all, "* * * *", GCN_LANES(lesser(batch, quiet(greater(batch, x, y)), z))},
    {"MINIMUM_*", all, "* * *", GCN_LANES(minimum(x, y))},
    {"MAXIMUM_*", all, "* * *", GCN_LANES(maximum(x, y))},
    {"MINIMUM3_*", all, "* * * *", GCN_LANES(minimum(minimum(x, y), z))},
    {"MAXIMUM3_*", all, "* * * *", GCN_LANES(maximum(maximum(x, y), z))},
    {"MINIMUMMAXIMUM_*", all, "* * * *", GCN_LANES(maximum(minimum(x, y), z))},
    {"MAXIMUMMINIMUM_*", all, "* * * *", GCN_LANES(minimum(maximum(x, y), z))},

    // The transcendental unit, which has no f32 denormals for most of these.
    {"RCP_* RCP_IFLAG_*", "F32", "* *", reciprocal, whole, flushesDenormals | roundsToNearest},
    {"SQRT_*", "F32", "* *", root, whole, flushesDenormals | roundsToNearest},
    {"RSQ_*", "F32", "* *", reciprocalRoot, whole, flushesDenormals | roundsToNearest},
    {"EXP_*", "F32", "* *", power, whole, flushesDenormals | roundsToNearest},
    {"LOG_*", "F32", "* *", logarithm, whole, flushesDenormals | roundsToNearest},
    {"RCP_*", notSingle, "* *", reciprocal, whole, roundsToNearest},
    {"SQRT_*", notSingle, "* *", root, whole, roundsToNearest},
    {"RSQ_*", notSingle, "* *", reciprocalRoot, whole, roundsToNearest},
    {"EXP_*", notSingle, "* *", power, whole, roundsToNearest},
    {"LOG_*", notSingle, "* *", logarithm, whole, roundsToNearest},
    {"SIN_*", all, "* *", GCN_LANES(sine(x)), whole, roundsToNearest},
    {"COS_*", all, "* *", GCN_LANES(cosine(x)), whole, roundsToNearest},
    {"TANH_*", all, "* *", GCN_LANES(std::tanh(x)), whole, roundsToNearest},
    {"TRIG_PREOP_*", "F64", "* * U5", GCN_LANES(getTwoOverPiSegment(x, b))},

    // The steps of a correctly rounded division.
    {"DIV_SCALE_*", all, "* * * *", GCN_LANES(scaleForDivision(batch.type, x, y, z, flag)), whole, flagsComputed},
    {"DIV_FMAS_*", all, "* * * * MASK",
     GCN_LANES(finishDivision(batch, x, y, z, batch.sources[3][lane])), whole, keepsInputDenormals},
    {"DIV_FIXUP_*", all, "* * * *", GCN_LANES(fixDivision(batch.type, x, y, z))},

    // Conversions.
    {"CVT_F16_*", "F32 FP8 BF8", "F16 *", copy},
    {"CVT_F32_*", "F16 BF16 F64 FP8 BF8", "F32 *", copy},
    {"CVT_F64_*", "F32", "F64 *", copy},
    {"CVT_HI_F32_F16", "", "F32 F16@16", copy},
    {"CVT_F16_*", "I16 U16", "F16 *", fromInteger},
    {"CVT_F32_*", "I32 U32", "F32 *", fromInteger},
    {"CVT_F64_*", "I32 U32", "F64 *", fromInteger},
    {"CVT_F32_UBYTE0", "", "F32 U8", fromInteger},
    {"CVT_F32_UBYTE1", "", "F32 U8@8", fromInteger},
    {"CVT_F32_UBYTE2", "", "F32 U8@16", fromInteger},
    {"CVT_F32_UBYTE3", "", "F32 U8@24", fromInteger},
    {"CVT_OFF_F32_I4", "", "F32 I4", GCN_LANES(double(i) / 16)},
    {"CVT_*_F16", "I16 U16", "* F16", truncate},
    {"CVT_*_F32", "I32 U32", "* F32", truncate},
    {"CVT_*_F64", "I32 U32", "* F64", truncate},
    {"CVT_FLR_*_F32 CVT_FLOOR_*_F32", "I32", "* F32", GCN_LANES(toInteger(batch.resultType, std::floor(x)))},
    {"CVT_RPI_*_F32 CVT_NEAREST_*_F32", "I32", "* F32", GCN_LANES(toInteger(batch.resultType, std::floor(x + 0.5)))},
    {"CVT_NORM_*_F16", "I16 U16", "* F16", normalize},
    {"CVT_PKNORM_*_F16 CVT_PK_NORM_*_F16", "I16 U16", "* F16", normalize, whole, pairwise},
    {"CVT_PKNORM_*_F32 CVT_PK_NORM_*_F32", "I16 U16", "* F32", normalize, whole, pairwise},
    {"CVT_PK_*_F32", "I16 U16", "* F32", truncate, whole, pairwise},
    {"CVT_PK_U8_F32", "", "B32 F32 U2 B32",
     GCN_LANES((c & ~(0xffu << 8 * b)) | toInteger({Type::Unsigned, 8}, std::nearbyint(x)) << 8 * b)},
    {"CVT_PKRTZ_*_F32 CVT_PK_RTZ_*_F32", "F16", "* F32", copy, whole, pairwise | roundsToZero},
    {"CVT_PK_*_F32", "F16 BF16 FP8 BF8", "* F32", copy, whole, pairwise | roundsToNearest},
    {"CVT_PK_*_F16", "FP8 BF8", "* F16", copy, whole, pairwise},
    {"CVT_PK_F16_*", "FP8 BF8", "F16 *", copy, whole, pairwise},
    {"CVT_PK_F32_*", "FP8 BF8", "F32 *", copy, whole, pairwise},

    // Dot products, and cube maps.
    {"DOT2_*_F16 DOT2C_*_F16 DOT2ACC_*_F16", "F16 F32", "* U32 U32 *",
     GCN_LANES(dot(f16, f16, a, b, z)), whole, roundsToNearest},
    {"DOT2_*_BF16 DOT2C_*_BF16", "BF16 F32", "* U32 U32 *", GCN_LANES(dot(bf16, bf16, a, b, z)), whole, roundsToNearest},
    {"DOT4_*_FP8_FP8", "F32", "* U32 U32 *", GCN_LANES(dot(fp8, fp8, a, b, z)), whole, roundsToNearest},
    {"DOT4_*_FP8_BF8", "F32", "* U32 U32 *", GCN_LANES(dot(fp8, bf8, a, b, z)), whole, roundsToNearest},
    {"DOT4_*_BF8_FP8", "F32", "* U32 U32 *", GCN_LANES(dot(bf8, fp8, a, b, z)), whole, roundsToNearest},
    {"DOT4_*_BF8_BF8", "F32", "* U32 U32 *", GCN_LANES(dot(bf8, bf8, a, b, z)), whole, roundsToNearest},
    {"CUBEID_*", "F32", "* * * *", GCN_LANES(findCubeFace(x, y, z).id)},
    {"CUBESC_*", "F32", "* * * *", GCN_LANES(findCubeFace(x, y, z).s)},
    {"CUBETC_*", "F32", "* * * *", GCN_LANES(findCubeFace(x, y, z).t)},
    {"CUBEMA_*", "F32", "* * * *", GCN_LANES(2 * findCubeFace(x, y, z).major)},
  };
  // clang-format on
  return rows;
}
