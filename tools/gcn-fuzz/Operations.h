//===- Operations.h - The operations and values under test ------*- C++ -*-===//

#ifndef GCN_FUZZ_OPERATIONS_H
#define GCN_FUZZ_OPERATIONS_H

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/NoFolder.h"

namespace gcn::fuzz {

using Builder = llvm::IRBuilder<llvm::NoFolder>;

/// One instruction of LLVM IR, at its types.
struct Operation {
  /// What the last operand must be for the result to be one value.
  enum Domain : uint8_t {
    Any,
    ShiftAmount,
    Divisor,
    Index,
    NoNaN,
    /// No simple guard makes the result one value.
    Partial
  };

  /// Such as `add.v2i16` or `zext.i8.i32`.
  std::string name;
  llvm::SmallVector<llvm::Type *, 3> operands;
  /// The first member, for an operation that gives a pair.
  llvm::Type *result;
  std::function<llvm::Value *(Builder &, llvm::ArrayRef<llvm::Value *>)> build;
  Domain domain = Any;
};

/// The scalar and vector types under test.
std::vector<llvm::Type *> getTypes(llvm::LLVMContext &context);
std::vector<Operation> getOperations(llvm::LLVMContext &context);

/// The bits of the values at which operations on a scalar type tend to fail.
std::vector<llvm::APInt> getEdgeValues(llvm::Type *type);
llvm::Constant *getConstant(llvm::Type *type,
                            llvm::ArrayRef<llvm::APInt> elements);

/// Memory holds an integer of an odd width in the next usual width.
llvm::Type *getStoredType(llvm::Type *type);
llvm::Value *createLoad(Builder &builder, llvm::Type *type,
                        llvm::Value *address);
void createStore(Builder &builder, llvm::Value *value, llvm::Value *address);
/// A power of two, which is also the alignment that the two above count on.
unsigned getSlotBytes(llvm::Type *type);

} // namespace gcn::fuzz

#endif // GCN_FUZZ_OPERATIONS_H
