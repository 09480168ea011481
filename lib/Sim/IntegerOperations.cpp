//===- IntegerOperations.cpp - Integer and bit operations -----------------===//

#include "Operations.h"

#include "llvm/Support/MathExtras.h"

#include <algorithm>

using namespace llvm;
using namespace gcn::sim;

static int64_t median(int64_t a, int64_t b, int64_t c) {
  return std::max(std::min(a, b), std::min(std::max(a, b), c));
}

static uint64_t extractUnsigned(uint64_t value, unsigned at, unsigned width) {
  return value >> at & lowBits(width);
}

static int64_t extractSigned(int64_t value, unsigned at, unsigned width) {
  return width ? signExtend(value >> at, std::min(width, 64u)) : 0;
}

/// The position, from the top, of the first set bit of `bits` bits, or -1.
static int findFirstFromTop(uint64_t value, unsigned bits) {
  return value ? countl_zero(value) - int(64 - bits) : -1;
}

static int findFirstFromBottom(uint64_t value) {
  return value ? countr_zero(value) : -1;
}

static uint64_t applyTruthTable(unsigned table, uint64_t a, uint64_t b,
                                uint64_t c) {
  uint64_t result = 0;
  for (unsigned row = 0; row < 8; ++row)
    if (table >> row & 1)
      result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
  return result;
}

static uint64_t permuteBytes(uint64_t bytes, uint64_t selectors) {
  uint64_t result = 0;
  for (unsigned at = 0; at < 32; at += 8) {
    unsigned selector = selectors >> at & 0xff;
    uint64_t byte = 0xff;
    if (selector < 8)
      byte = bytes >> 8 * selector & 0xff;
    else if (selector < 12)
      byte *= bytes >> (16 * (selector - 8) + 15) & 1;
    else if (selector == 12)
      byte = 0;
    result |= byte << at;
  }
  return result;
}

/// Maps each group of `from` bits to `to` bits, all set if any of them is.
static uint64_t spreadGroups(uint64_t value, unsigned from, unsigned to) {
  uint64_t result = 0;
  for (unsigned group = 0; group * std::max(from, to) < 64; ++group)
    if (extractUnsigned(value, group * from, from))
      result |= lowBits(to) << group * to;
  return result;
}

static uint64_t sumDifferences(uint64_t a, uint64_t b, unsigned width,
                               bool skipZeros = false) {
  uint64_t sum = 0;
  for (unsigned at = 0; at < 32; at += width) {
    int64_t left = extractUnsigned(a, at, width);
    int64_t right = extractUnsigned(b, at, width);
    if (right || !skipZeros)
      sum += std::abs(left - right);
  }
  return sum;
}

static uint64_t sumSlidingDifferences(uint64_t a, uint64_t b, uint64_t c,
                                      bool skipZeros) {
  uint64_t result = 0;
  for (unsigned i = 0; i < 4; ++i) {
    uint16_t sum = sumDifferences(a >> 8 * i, b, 8, skipZeros) + (c >> 16 * i);
    result |= uint64_t(sum) << 16 * i;
  }
  return result;
}

static uint64_t averageBytes(uint64_t a, uint64_t b, uint64_t roundUp) {
  uint64_t result = 0;
  for (unsigned at = 0; at < 32; at += 8)
    result |= ((a >> at & 0xff) + (b >> at & 0xff) + (roundUp >> at & 1)) / 2
              << at;
  return result;
}

static uint64_t saturateBytes(uint64_t bytes, Type nibble) {
  uint64_t result = 0;
  for (unsigned i = 0; i < 4; ++i) {
    int64_t byte = nibble.kind == Type::Signed
                       ? extractSigned(bytes, 8 * i, 8)
                       : extractUnsigned(bytes, 8 * i, 8);
    result |= (median(byte, nibble.getMin(), nibble.getMax()) & 15) << 4 * i;
  }
  return result;
}

/// Bits 0 and 1 of `signs` say whether the elements of a and b are signed.
static int64_t dot(uint64_t a, uint64_t b, unsigned width, unsigned signs) {
  auto element = [&](uint64_t value, unsigned at, bool isSigned) {
    return isSigned ? extractSigned(value, at, width)
                    : int64_t(extractUnsigned(value, at, width));
  };
  int64_t sum = 0;
  for (unsigned at = 0; at < 32; at += width)
    sum += element(a, at, signs & 1) * element(b, at, signs & 2);
  return sum;
}

/// A 64-bit result has no room to show its overflow, so these clamp it here.
static uint64_t add64(const Batch &batch, uint64_t a, uint64_t b, bool &carry) {
  carry = a + b < a;
  return carry && batch.clamp ? ~uint64_t(0) : a + b;
}

static int64_t addSigned64(const Batch &batch, int64_t a, int64_t b,
                           bool &bit64) {
  int64_t sum;
  bool overflows = AddOverflow(a, b, sum);
  bit64 = (sum < 0) != overflows;
  return overflows && batch.clamp ? (bit64 ? INT64_MIN : INT64_MAX) : sum;
}

template <typename T>
static bool holds(unsigned relations, T a, T b) {
  return relations & (a < b ? Less : a == b ? Equal : Greater);
}

ArrayRef<OperationRow> gcn::sim::getIntegerOperations() {
  using namespace trait;
  constexpr Spread bitwise = Spread::Bitwise, upward = Spread::Upward,
                   monotone = Spread::Monotone, whole = Spread::Whole;
  constexpr const char *words = "B16 B32 B64";
  constexpr const char *narrow = "I16 U16 I32 U32";
  constexpr Compute copy = GCN_LANES(a), add = GCN_LANES(a + b),
                    multiply = GCN_LANES(a * b),
                    multiplyAdd = GCN_LANES(a * b + c),
                    multiplyHigh = GCN_LANES(a * b >> 32),
                    shiftLeft = GCN_LANES(a << b),
                    shiftRight = GCN_LANES(a >> b),
                    shiftSigned = GCN_LANES(i >> b),
                    select = GCN_LANES(c ? a : b);

  // clang-format off
  static const OperationRow rows[] = {
    // Moves, selections and conversions.
    {"MOV_* ACCVGPR_READ_* ACCVGPR_WRITE_* ACCVGPR_MOV_* MOVRELS_* MOVRELD_* "
     "MOVRELSD_* MOVRELSD_2_* SWAP_*", "B16 B32 B64 I32", "* *", copy, bitwise},
    {"CNDMASK_*", words, "* * * MASK", GCN_LANES(c ? b : a), bitwise},
    {"CSELECT_*", words, "* * * MASK", select, bitwise},
    {"CMOV_*", "B32 B64 I32", "* * * MASK", select, bitwise, accumulates},
    {"SEXT_I32_* CVT_I32_* CVT_U32_*", "I8 I16 U16", "I32 *", copy, bitwise},
    {"PACK_B32_F16", "", "B16 B16", copy, bitwise, pairwise},
    {"PACK_LL_B32_B16", "", "B32 B16 B16", GCN_LANES(a | b << 16), bitwise},
    {"PACK_LH_B32_B16", "", "B32 B16 B16@16", GCN_LANES(a | b << 16), bitwise},
    {"PACK_HL_B32_B16", "", "B32 B16@16 B16", GCN_LANES(a | b << 16), bitwise},
    {"PACK_HH_B32_B16", "", "B32 B16@16 B16@16", GCN_LANES(a | b << 16), bitwise},
    {"CVT_PK_I16_I32", "", "I16 I32", copy, monotone, pairwise | saturates},
    {"CVT_PK_U16_U32", "", "U16 U32", copy, monotone, pairwise | saturates},
    {"SAT_PK_U8_I16", "", "U8 I16", copy, monotone, pairwise | saturates},
    {"SAT_PK4_I4_I8", "", "B16 B32", GCN_LANES(saturateBytes(a, {Type::Signed, 4}))},
    {"SAT_PK4_U4_U8", "", "B16 B32", GCN_LANES(saturateBytes(a, {Type::Unsigned, 4}))},
    {"ASHR_PK_*_I32", "I8 U8", "* I32 U5", shiftSigned, whole, pairwise | saturates},

    // Sums and products.
    {"ADD_* ADD_CO_*", narrow, "* * *", add, upward, flagsOverflow},
    {"SUB_* SUB_CO_*", narrow, "* * *", GCN_LANES(a - b), upward, flagsOverflow},
    {"ADD_U64", "", "U64 U64 U64", GCN_LANES(add64(batch, a, b, flag)), upward},
    {"SUB_U64", "", "U64 U64 U64", GCN_LANES(batch.clamp && a < b ? 0 : a - b), upward},
    {"ADDC_* ADD_CO_CI_*", "U32", "* * * MASK", GCN_LANES(a + b + c), upward, flagsOverflow},
    {"SUBB_* SUB_CO_CI_*", "U32", "* * * MASK", GCN_LANES(a - b - c), upward, flagsOverflow},
    {"ADD3_*", "U32", "* * * *", GCN_LANES(a + b + c), upward},
    {"XAD_*", "U32", "* * * *", GCN_LANES((a ^ b) + c), upward},
    {"ADD_LSHL_*", "U32", "* * * U5", GCN_LANES((a + b) << c), upward},
    {"LSHL_ADD_*", "U32", "* * U5 *", GCN_LANES((a << b) + c), upward},
    {"LSHL_ADD_*", "U64", "* * U3 *", GCN_LANES((a << b) + c), upward},
    {"LSHL1_ADD_*", "U32", "* * *", GCN_LANES((a << 1) + b), upward, flagsOverflow},
    {"LSHL2_ADD_*", "U32", "* * *", GCN_LANES((a << 2) + b), upward, flagsOverflow},
    {"LSHL3_ADD_*", "U32", "* * *", GCN_LANES((a << 3) + b), upward, flagsOverflow},
    {"LSHL4_ADD_*", "U32", "* * *", GCN_LANES((a << 4) + b), upward, flagsOverflow},
    {"MUL_* MUL_LO_*", "U16 I32 U32 U64", "* * *", multiply, upward},
    {"MUL_HI_* MUL_HI_I32_* MUL_HI_U32_*", "I32 U32 I24 U24", "U32 * *", multiplyHigh},
    {"MUL_I32_*", "I24", "I32 * *", multiply, upward},
    {"MUL_U32_*", "U24", "U32 * *", multiply, upward},
    {"MAD_*", "I16 U16 U32", "* * * *", multiplyAdd, upward},
    {"MAD_I32_*", "I16 I24", "I32 * * I32", multiplyAdd, upward},
    {"MAD_U32_*", "U16 U24", "U32 * * U32", multiplyAdd, upward},
    {"MAD_U64_* MAD_CO_U64_*", "U32", "U64 * * U64",
     GCN_LANES(add64(batch, a * b, c, flag)), upward, flagsComputed},
    {"MAD_I64_* MAD_CO_I64_*", "I32", "I64 * * I64",
     GCN_LANES(addSigned64(batch, i * j, k, flag)), upward, flagsComputed},
    {"ABS_*", "I32", "* *", GCN_LANES(std::abs(i)), whole, flagsNonZero},
    {"ABSDIFF_*", "I32", "* * *", GCN_LANES(std::abs(signExtend(a - b, 32))), whole, flagsNonZero},

    // Order.
    {"COMPARE_*", "I16 I32 I64", "MASK * *", GCN_LANES(holds(batch.immediate, i, j)), monotone},
    {"COMPARE_*", "U16 U32 U64", "MASK * *", GCN_LANES(holds(batch.immediate, a, b)), monotone},
    {"MIN_*", "I16 U16 I32 U32 I64", "* * *", GCN_LANES((flag = i < j) ? i : j), monotone, flagsComputed},
    {"MAX_*", "I16 U16 I32 U32 I64", "* * *", GCN_LANES((flag = i >= j) ? i : j), monotone, flagsComputed},
    {"MIN_*", "U64", "* * *", GCN_LANES(std::min(a, b)), monotone},
    {"MAX_*", "U64", "* * *", GCN_LANES(std::max(a, b)), monotone},
    {"MIN3_*", narrow, "* * * *", GCN_LANES(std::min({i, j, k})), monotone},
    {"MAX3_*", narrow, "* * * *", GCN_LANES(std::max({i, j, k})), monotone},
    {"MED3_*", narrow, "* * * *", GCN_LANES(median(i, j, k)), monotone},
    {"MINMAX_*", narrow, "* * * *", GCN_LANES(std::max(std::min(i, j), k)), monotone},
    {"MAXMIN_*", narrow, "* * * *", GCN_LANES(std::min(std::max(i, j), k)), monotone},
    {"ADD_MIN_*", narrow, "* * * *",
     GCN_LANES(std::min(median(i + j, batch.type.getMin(), batch.type.getMax()), k))},
    {"ADD_MAX_*", narrow, "* * * *",
     GCN_LANES(std::max(median(i + j, batch.type.getMin(), batch.type.getMax()), k))},

    // Logic.
    {"NOT_*", words, "* *", GCN_LANES(~a), bitwise, flagsNonZero},
    {"AND_*", words, "* * *", GCN_LANES(a & b), bitwise, flagsNonZero},
    {"OR_*", words, "* * *", GCN_LANES(a | b), bitwise, flagsNonZero},
    {"XOR_*", words, "* * *", GCN_LANES(a ^ b), bitwise, flagsNonZero},
    {"NAND_*", words, "* * *", GCN_LANES(~(a & b)), bitwise, flagsNonZero},
    {"NOR_*", words, "* * *", GCN_LANES(~(a | b)), bitwise, flagsNonZero},
    {"XNOR_*", words, "* * *", GCN_LANES(~(a ^ b)), bitwise, flagsNonZero},
    {"ANDN1_*", words, "* * *", GCN_LANES(~a & b), bitwise, flagsNonZero},
    {"ANDN2_*", words, "* * *", GCN_LANES(a & ~b), bitwise, flagsNonZero},
    {"ORN1_*", words, "* * *", GCN_LANES(~a | b), bitwise, flagsNonZero},
    {"ORN2_*", words, "* * *", GCN_LANES(a | ~b), bitwise, flagsNonZero},
    {"OR3_*", "B32", "* * * *", GCN_LANES(a | b | c), bitwise},
    {"XOR3_*", "B32", "* * * *", GCN_LANES(a ^ b ^ c), bitwise},
    {"AND_OR_*", "B32", "* * * *", GCN_LANES((a & b) | c), bitwise},
    {"BFI_*", "B32", "* * * *", GCN_LANES((a & b) | (~a & c)), bitwise},
    {"BITOP2_*", "B32", "* * *", GCN_LANES(applyTruthTable(batch.immediate, a, b, 0)), bitwise},
    {"BITOP3_*", words, "* * * *", GCN_LANES(applyTruthTable(batch.immediate, a, b, c)), bitwise},

    // Shifts and bit fields.
    {"LSHL_*", "B16", "* * U4", shiftLeft, bitwise},
    {"LSHL_*", "B32", "* * U5", shiftLeft, bitwise, flagsNonZero},
    {"LSHL_*", "B64", "* * U6", shiftLeft, bitwise, flagsNonZero},
    {"LSHR_*", "B16", "* * U4", shiftRight, bitwise},
    {"LSHR_*", "B32", "* * U5", shiftRight, bitwise, flagsNonZero},
    {"LSHR_*", "B64", "* * U6", shiftRight, bitwise, flagsNonZero},
    {"ASHR_*", "I16", "* * U4", shiftSigned, bitwise},
    {"ASHR_*", "I32", "* * U5", shiftSigned, bitwise, flagsNonZero},
    {"ASHR_*", "I64", "* * U6", shiftSigned, bitwise, flagsNonZero},
    {"LSHL_OR_*", "B32", "* * U5 *", GCN_LANES(a << b | c), bitwise},
    {"ALIGNBIT_*", "B32", "* * * U5", GCN_LANES((a << 32 | b) >> c), bitwise},
    {"ALIGNBYTE_*", "B32", "* * * U2", GCN_LANES((a << 32 | b) >> 8 * c), bitwise},
    {"PERM_*", "B32", "* * * *", GCN_LANES(permuteBytes(a << 32 | b, c)), bitwise},
    {"BFE_*", "U32", "* * U5 U5", GCN_LANES(extractUnsigned(a, b, c)), bitwise},
    {"BFE_*", "I32", "* * U5 U5", GCN_LANES(extractSigned(i, b, c)), bitwise},
    {"S_BFE_*", "U32 U64", "* * U23",
     GCN_LANES(extractUnsigned(a, b & (batch.type.bits - 1), b >> 16)), bitwise, flagsNonZero},
    {"S_BFE_*", "I32 I64", "* * U23",
     GCN_LANES(extractSigned(i, b & (batch.type.bits - 1), b >> 16)), bitwise, flagsNonZero},
    {"BFM_*", "B32", "* U5 U5", GCN_LANES(lowBits(a) << b)},
    {"BFM_*", "B64", "* U6 U6", GCN_LANES(lowBits(a) << b)},
    {"BREV_* BFREV_*", "B32 B64", "* *", GCN_LANES(reverseBits(a) >> (64 - batch.type.bits)), bitwise},
    {"BITSET0_*", "B32 B64", "* U6 *",
     GCN_LANES(b & ~(uint64_t(1) << a % batch.resultType.bits)), bitwise, accumulates},
    {"BITSET1_*", "B32 B64", "* U6 *",
     GCN_LANES(b | uint64_t(1) << a % batch.resultType.bits), bitwise, accumulates},
    {"BITCMP0_*", "B32 B64", "MASK * U6", GCN_LANES(~a >> b % batch.type.bits & 1), bitwise},
    {"BITCMP1_*", "B32 B64", "MASK * U6", GCN_LANES(a >> b % batch.type.bits & 1), bitwise},
    {"BITREPLICATE_B64_*", "B32", "B64 *", GCN_LANES(spreadGroups(a, 1, 2)), bitwise},
    {"WQM_*", "B32 B64", "* *", GCN_LANES(spreadGroups(a, 4, 4)), bitwise, flagsNonZero},
    {"QUADMASK_*", "B32 B64", "* *", GCN_LANES(spreadGroups(a, 4, 1)), bitwise, flagsNonZero},
    {"PRNG_*", "B32", "* *", GCN_LANES(a << 1 ^ (a >> 31 ? 197 : 0))},

    // Counting.
    {"BCNT_U32_*", "B32", "U32 * U32", GCN_LANES(popcount(a) + b), monotone},
    {"BCNT0_I32_*", "B32 B64", "U32 *", GCN_LANES(batch.type.bits - popcount(a)), monotone, flagsNonZero},
    {"BCNT1_I32_*", "B32 B64", "U32 *", GCN_LANES(popcount(a)), monotone, flagsNonZero},
    {"MBCNT_LO_U32_*", "B32", "U32 * U32", GCN_LANES(popcount(a & lowBits(lane)) + b), monotone},
    {"MBCNT_HI_U32_*", "B32", "U32 * U32", GCN_LANES(popcount(a << 32 & lowBits(lane)) + b), monotone},
    {"FF0_I32_*", "B32 B64", "I32 *", GCN_LANES(findFirstFromBottom(a ^ lowBits(batch.type.bits))), monotone},
    {"FF1_I32_* FFBL_* CTZ_I32_*", "B32 B64", "I32 *", GCN_LANES(findFirstFromBottom(a)), monotone},
    {"FLBIT_I32_* FFBH_* CLZ_I32_*", "B32 B64 U32", "I32 *",
     GCN_LANES(findFirstFromTop(a, batch.type.bits)), monotone},
    {"FLBIT_* FLBIT_I32_* FFBH_* CLS_*", "I32 I64", "I32 *",
     GCN_LANES(findFirstFromTop(i < 0 ? ~a : a, batch.type.bits)), monotone},

    // Several elements in a register.
    {"LERP_U8", "", "U32 U32 U32 U32", GCN_LANES(averageBytes(a, b, c))},
    {"SAD_U8", "", "U32 U32 U32 U32", GCN_LANES(sumDifferences(a, b, 8) + c)},
    {"SAD_HI_U8", "", "U32 U32 U32 U32", GCN_LANES((sumDifferences(a, b, 8) << 16) + c)},
    {"SAD_U16", "", "U32 U32 U32 U32", GCN_LANES(sumDifferences(a, b, 16) + c)},
    {"SAD_U32", "", "U32 U32 U32 U32", GCN_LANES(sumDifferences(a, b, 32) + c)},
    {"MSAD_U8", "", "U32 U32 U32 U32", GCN_LANES(sumDifferences(a, b, 8, true) + c)},
    {"QSAD_PK_U16_U8", "", "U64 U64 U32 U64", GCN_LANES(sumSlidingDifferences(a, b, c, false))},
    {"MQSAD_PK_U16_U8", "", "U64 U64 U32 U64", GCN_LANES(sumSlidingDifferences(a, b, c, true))},
    {"DOT2_U32_U16", "", "U32 U32 U32 U32", GCN_LANES(dot(a, b, 16, 0) + k)},
    {"DOT4_U32_U8", "", "U32 U32 U32 U32", GCN_LANES(dot(a, b, 8, 0) + k)},
    {"DOT8_U32_U4", "", "U32 U32 U32 U32", GCN_LANES(dot(a, b, 4, 0) + k)},
    {"DOT2_I32_I16 DOT2C_I32_I16", "", "I32 U32 U32 I32", GCN_LANES(dot(a, b, 16, 3) + k)},
    {"DOT4_I32_I8 DOT4C_I32_I8", "", "I32 U32 U32 I32", GCN_LANES(dot(a, b, 8, 3) + k)},
    {"DOT8_I32_I4 DOT8C_I32_I4", "", "I32 U32 U32 I32", GCN_LANES(dot(a, b, 4, 3) + k)},
    {"DOT4_I32_IU8", "", "I32 U32 U32 I32", GCN_LANES(dot(a, b, 8, batch.immediate) + k)},
    {"DOT8_I32_IU4", "", "I32 U32 U32 I32", GCN_LANES(dot(a, b, 4, batch.immediate) + k)},
  };
  // clang-format on
  return rows;
}
