//===- Arithmetic.h - What LLVM IR's operations compute ---------*- C++ -*-===//
//
// This follows the language reference, and leaves open what that leaves open.
// It does not call LLVM's constant folder, which the code under test calls.
//
//===----------------------------------------------------------------------===//

#ifndef GCN_FUZZ_HOST_ARITHMETIC_H
#define GCN_FUZZ_HOST_ARITHMETIC_H

#include "llvm/ADT/APInt.h"
#include "llvm/IR/Instructions.h"

namespace gcn::fuzz {

/// A scalar, or one element of a vector.
struct Element {
  enum State : uint8_t {
    Exact,
    /// A NaN with any sign and payload.
    AnyNaN,
    /// Within `nearULPs` of the bits.
    Near,
    /// Poison, or one of several values.
    Unknown
  };
  /// OpenCL's bound for exponentials and logarithms.
  static constexpr unsigned nearULPs = 3;

  llvm::APInt bits;
  State state = Exact;
};

/// The members of a struct follow each other.
using Elements = llvm::SmallVector<Element, 1>;
/// The operands of an instruction in one lane.
using Inputs = llvm::ArrayRef<llvm::ArrayRef<Element>>;

unsigned countElements(llvm::Type *type);

/// The number of operands that `evaluate` takes.
unsigned countInputs(const llvm::Instruction &instruction);

/// Appends what an instruction without side effects gives in one lane. False if
/// the behaviour is undefined, or the instruction is not known here.
bool evaluate(const llvm::Instruction &instruction, Inputs operands,
              Elements &result);

/// What an `atomicrmw` leaves in memory, for scalars of the type.
Element combine(llvm::AtomicRMWInst::BinOp operation, llvm::Type *type,
                const Element &old, const Element &value);

Elements evaluateConstant(const llvm::Constant &constant);

} // namespace gcn::fuzz

#endif // GCN_FUZZ_HOST_ARITHMETIC_H
