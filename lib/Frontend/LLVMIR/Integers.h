//===- Integers.h - Integers of any width up to 128 bits --------*- C++ -*-===//

#ifndef GCN_LIB_FRONTEND_LLVMIR_INTEGERS_H
#define GCN_LIB_FRONTEND_LLVMIR_INTEGERS_H

#include "Builder.h"

namespace gcn::banking {

/// A word, a pair, or two pairs. What lies above `bits` is arbitrary.
struct Int {
  Reg low, high;
  unsigned bits;

  bool fillsRegister() const { return bits == 32 || bits == 64; }
  Int with(Reg reg) const { return {reg, nullptr, bits}; }
};

inline constexpr unsigned maxIntegerBits = 128;

class Integers {
public:
  explicit Integers(Builder &build) : build(build) {}

  /// An `i1` becomes 0 or 1 in a word, and write() undoes that.
  Int read(llvm::ArrayRef<Byte> bytes, unsigned bits);
  void write(Int value, Bytes &out);
  Int constant(const llvm::APInt &value);
  Int constant(uint64_t value, unsigned bits) {
    return constant(llvm::APInt(128, value).trunc(bits));
  }
  /// Gives the bits above the integer their meaning.
  Int extend(Int a, bool isSigned);
  Int resize(Int a, unsigned bits, bool isSigned = false);

  Int add(Int a, Int b, uint32_t flags = 0);
  Int sub(Int a, Int b);
  Int mul(Int a, Int b, uint32_t flags = 0);
  Int logic(unsigned opcode, Int a, Int b, uint32_t flags = 0);
  Int shift(unsigned opcode, Int a, Int amount, uint32_t flags = 0);
  Int shift(unsigned opcode, Int a, unsigned amount) {
    return shift(opcode, a, constant(amount, 32));
  }
  Reg compare(Predicate predicate, Int a, Int b);
  Reg isNegative(Int a) {
    return compare(llvm::CmpInst::ICMP_SLT, a, constant(0, a.bits));
  }
  Int select(Reg condition, Int a, Int b);
  Int choose(Predicate predicate, Int a, Int b);
  Int abs(Int a);

  // Division.cpp. Past 64 bits, the divisor is a constant power of two.
  Int divide(Int a, Int b, bool isSigned, bool wantsRemainder);

  // BitCounts.cpp.
  Int countOnes(Int a);
  Int countZeros(Int a, bool isLeading, bool mayBeZero);
  Int reverseBits(Int a);
  Int funnelShift(Int high, Int low, Int amount, bool isLeft);

  // Overflow.cpp. `opcode` is G_ADD, G_SUB, G_MUL or G_SHL.
  std::pair<Int, Reg> withOverflow(unsigned opcode, Int a, Int b,
                                   bool isSigned);
  Int saturating(unsigned opcode, Int a, Int b, bool isSigned);

  // Conversions.cpp.
  /// With `isIntermediate`, the result is exact, or else rounded to odd.
  Reg toFloat(Int a, bool isSigned, Shape format, bool isIntermediate = false);
  Int fromFloat(Reg a, unsigned bits, bool isSigned);
  Int fromFloatSaturating(Reg a, unsigned bits, bool isSigned);

private:
  llvm::SmallVector<Reg, 4> getWords(Int a);
  Reg overflowsWideProduct(Int a, Int b, bool isSigned);
  Int reduceAmount(Int amount);
  Int shiftWide(unsigned opcode, Int a, Reg amount);
  Reg divideByConstant(Reg a, const llvm::APInt &divisor, bool isSigned);
  std::pair<Reg, Reg> divideUnsigned(Reg a, Reg b);

  Builder &build;
};

} // namespace gcn::banking

#endif // GCN_LIB_FRONTEND_LLVMIR_INTEGERS_H
