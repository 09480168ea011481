//===- Builder.h - Building banked code -------------------------*- C++ -*-===//
//
// Each operation folds constants, drops what the known bits make needless,
// reuses an equal instruction, and rises out of the loops that it does not
// depend on. Its bank follows from those of its operands.
//
//===----------------------------------------------------------------------===//

#ifndef GCN_LIB_FRONTEND_LLVMIR_BUILDER_H
#define GCN_LIB_FRONTEND_LLVMIR_BUILDER_H

#include "gcn/Dialect/Banked.h"
#include "gcn/Dialect/Ops.h"
#include "gcn/Machine/Selection.h"
#include "llvm/Support/KnownBits.h"

namespace llvm {
class DominatorTree;
class LoopInfo;
} // namespace llvm

namespace gcn::banking {

/// A banked value. An integer has 1, 32 or 64 bits. The shape of a float says
/// which format it has: s16, s32, s64, v2s16 or v2s32.
using Reg = mlir::Value;
using Predicate = llvm::CmpInst::Predicate;

/// An operand, or a constant as wide as the other operand.
struct Arg {
  Arg(Reg reg) : reg(reg) {}
  template <typename T, typename = std::enable_if_t<std::is_integral_v<T>>>
  Arg(T constant) : constant(constant) {}

  Reg reg;
  uint64_t constant = 0;
};

/// One byte of a register. With no register, its value does not matter.
struct Byte {
  Reg reg;
  unsigned index = 0;
};
using Bytes = llvm::SmallVector<Byte, 16>;

inline constexpr Shape s1{1}, s16{16}, s32{32}, s64{64}, v2s16{16, 2},
    v2s32{32, 2};

class Builder {
public:
  Builder(FuncOp func, const llvm::DominatorTree &dominance,
          const llvm::LoopInfo &loops);

  void addBlock(const llvm::BasicBlock &source, mlir::Block *block);
  mlir::Block *getBlock(const llvm::BasicBlock *source) const {
    return blocks.lookup(source);
  }
  /// Blocks are filled in reverse post-order.
  void enter(const llvm::BasicBlock &source);

  mlir::Type getType(Bank bank, Shape shape);
  /// An instruction that stays where it is.
  InstOp emit(unsigned opcode, llvm::ArrayRef<mlir::Type> types,
              llvm::ArrayRef<Input> inputs);
  /// One that only computes its result from its inputs.
  Reg pure(unsigned opcode, Bank bank, Shape shape,
           llvm::ArrayRef<Input> inputs, uint32_t flags = 0);
  /// Whether the current block may use the results of `op`.
  bool isAvailable(mlir::Operation *op) const;
  Input name(const llvm::Twine &intrinsic);
  Reg intrinsic(const llvm::Twine &name, Shape shape,
                llvm::ArrayRef<Input> inputs, Bank bank = Bank::VGPR);

  llvm::KnownBits getKnown(Reg reg) const;
  unsigned getSignBits(Reg reg) const;
  /// Records what holds for all of the register, whoever reads it.
  Reg note(Reg reg, const llvm::KnownBits &known, unsigned signBits = 1);
  Reg noteBelow(Reg reg, uint64_t limit);
  /// The same bits, for free, under a name that shares no facts with `reg`.
  Reg opaqueCopy(Reg reg);
  /// One value for all readers, even if `reg` is undefined or breaks a promise.
  Reg freeze(Reg reg);

  // Moving bits: Packing.cpp.
  Reg constant(uint64_t bits, Shape shape = s32);
  Reg undef(Shape shape);
  /// The same register with another shape.
  Reg as(Reg reg, Shape shape);
  Reg word(Reg reg, unsigned index);
  Reg merge(llvm::ArrayRef<Reg> words);
  /// The bytes, from the bottom of a register. Any above them are arbitrary.
  Reg gather(llvm::ArrayRef<Byte> bytes, Shape shape);
  /// For a value that is the same in all lanes.
  Reg toScalar(Reg reg);

  // Integers: IntegerOps.cpp.
  Reg add(Reg a, Arg b, uint32_t flags = 0);
  Reg sub(Reg a, Arg b);
  Reg negate(Reg a) { return sub(constant(0, getShape(a)), a); }
  Reg mul(Reg a, Arg b, uint32_t flags = 0);
  Reg mulHigh(Reg a, Arg b, bool isSigned = false);
  Reg bitAnd(Reg a, Arg b) { return logic(opcode::G_AND, a, b); }
  Reg bitOr(Reg a, Arg b, uint32_t flags = 0) {
    return logic(opcode::G_OR, a, b, flags);
  }
  Reg bitXor(Reg a, Arg b) { return logic(opcode::G_XOR, a, b); }
  Reg bitNot(Reg a);
  /// The amount is a word, of which only the bits below the width count.
  Reg shl(Reg a, Arg amount, uint32_t flags = 0) {
    return shift(opcode::G_SHL, a, amount, flags);
  }
  Reg lshr(Reg a, Arg amount) { return shift(opcode::G_LSHR, a, amount); }
  Reg ashr(Reg a, Arg amount) { return shift(opcode::G_ASHR, a, amount); }
  Reg shift(unsigned opcode, Reg a, Arg amount, uint32_t flags = 0);
  Reg logic(unsigned opcode, Reg a, Arg b, uint32_t flags = 0);
  /// Fills the register from its low `bits`.
  Reg extendInReg(Reg a, unsigned bits, bool isSigned);
  /// From 32 bits to 64.
  Reg widen(Reg a, bool isSigned);
  /// The sign of `a`, in every bit.
  Reg getSign(Reg a) { return ashr(a, getWidth(a) - 1); }
  Reg compare(Predicate predicate, Reg a, Arg b);
  Reg select(Reg condition, Arg a, Arg b);
  /// The smaller or larger: `a` if it stands in that relation to `b`.
  Reg choose(Predicate predicate, Reg a, Arg b);
  /// Of a word or a uniform pair. The counts of zeros are -1 for 0.
  Reg countBits(unsigned opcode, Reg a);

  // Floats: FloatOps.cpp.
  Reg number(double value, Shape shape);
  /// The result has the shape of the first operand.
  Reg floatOp(unsigned opcode, llvm::ArrayRef<Reg> operands,
              uint32_t flags = 0);
  Reg fadd(Reg a, Reg b) { return floatOp(opcode::G_FADD, {a, b}); }
  Reg fsub(Reg a, Reg b) { return fadd(a, fneg(b)); }
  Reg fmul(Reg a, Reg b) { return floatOp(opcode::G_FMUL, {a, b}); }
  Reg fmul(Reg a, double b) { return fmul(a, number(b, getShape(a))); }
  Reg fma(Reg a, Reg b, Reg c) { return floatOp(opcode::G_FMA, {a, b, c}); }
  Reg fneg(Reg a);
  Reg fabs(Reg a);
  Reg copySign(Reg magnitude, Reg sign);
  Reg ldexp(Reg a, Arg exponent);
  Reg fcompare(Predicate predicate, Reg a, Reg b);
  Reg fcompare(Predicate predicate, Reg a, double b) {
    return fcompare(predicate, a, number(b, getShape(a)));
  }
  Reg isClass(Reg a, llvm::FPClassTest classes);
  /// Correctly rounded, between the three scalar formats.
  Reg convert(Reg a, Shape to);
  /// An `llvm.amdgcn` intrinsic whose result has the shape of its first
  /// operand.
  Reg hardware(llvm::StringRef name, llvm::ArrayRef<Reg> operands);
  /// To an f32 that rounds to any narrower format as `a` would.
  Reg roundToOdd(Reg a);
  /// The bf16 that is nearest to an f32, at the bottom of a word.
  Reg toBFloat(Reg a);

  const Chip &chip;
  const SelectionFacts facts;
  mlir::Location loc;
  mlir::OpBuilder ops;
  /// Then a float result depends on where it is computed.
  bool changesMode = false;

private:
  struct Facts {
    llvm::KnownBits known;
    unsigned signBits;
  };

  Reg resolve(Arg arg, Shape shape) {
    return arg.reg ? arg.reg : constant(arg.constant, shape);
  }
  Reg binary(unsigned opcode, Reg a, Reg b, const llvm::KnownBits &known,
             uint32_t flags = 0, unsigned signBits = 1);
  Reg mulWide(Reg a, Reg b);
  Reg gatherWord(llvm::ArrayRef<Byte> bytes, bool seesThroughShifts = true);
  Reg gatherScalarWord(llvm::ArrayRef<Byte> bytes);
  /// Two registers into one, in the block of both, so that only one lives on.
  Reg pack(const llvm::Twine &intrinsic, llvm::ArrayRef<Input> inputs);
  Reg packConversions(llvm::ArrayRef<Byte> bytes);
  const llvm::BasicBlock *findHighestPlace(llvm::ArrayRef<Input> inputs) const;

  const llvm::DominatorTree &dominance;
  const llvm::LoopInfo &loops;
  const llvm::BasicBlock *current = nullptr;
  mlir::Block *entry;
  llvm::DenseMap<const llvm::BasicBlock *, mlir::Block *> blocks;
  llvm::DenseMap<mlir::Block *, const llvm::BasicBlock *> sources;
  llvm::DenseMap<unsigned, mlir::Type> types;
  llvm::DenseMap<std::pair<mlir::Type, uint64_t>, Reg> constants;
  llvm::DenseMap<size_t, mlir::Operation *> built;
  llvm::DenseMap<Reg, Facts> noted;
};

inline Bank getCommonBank(llvm::ArrayRef<Reg> operands) {
  return llvm::all_of(operands, isScalar) ? Bank::SGPR : Bank::VGPR;
}

inline void appendBytes(llvm::SmallVectorImpl<Byte> &bytes, Reg reg,
                        unsigned count, unsigned first = 0) {
  for (unsigned index = 0; index < count; ++index)
    bytes.push_back({reg, first + index});
}

} // namespace gcn::banking

#endif // GCN_LIB_FRONTEND_LLVMIR_BUILDER_H
