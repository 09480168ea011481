//===- Convention.h - Where arguments and results travel --------*- C++ -*-===//

#ifndef GCN_LIB_FRONTEND_LLVMIR_CONVENTION_H
#define GCN_LIB_FRONTEND_LLVMIR_CONVENTION_H

#include "llvm/ADT/SmallVector.h"
#include "llvm/IR/Attributes.h"
#include "llvm/IR/CallingConv.h"

namespace llvm {
class CallBase;
class DataLayout;
class Function;
class FunctionType;
} // namespace llvm

namespace gcn::banking {

/// The places of one signature's values, as LLVM's code for AMDGPU has them.
struct Convention {
  /// What one VGPR or one slot of the stack carries of a value.
  struct Word {
    /// Within the value's list of bytes.
    unsigned offset, size;
    /// How many of the bits count.
    unsigned bits;
    bool isBoolean;
    /// The number of a VGPR, or else bytes from the caller's stack pointer.
    unsigned place = 0;
    bool isOnStack = false;
  };
  struct Value {
    llvm::SmallVector<Word, 2> words;
    /// Says whether the sender must extend a narrow word.
    llvm::AttributeSet attributes;
    /// A `byval` argument has no words. What it points to is copied here.
    unsigned copyPlace = 0, copySize = 0;
  };

  explicit Convention(const llvm::Function &function);
  explicit Convention(const llvm::CallBase &call);

  llvm::SmallVector<Value> arguments;
  Value result;
  /// Whether the result is too large for registers. Then v0 brings the private
  /// address to store it at.
  bool returnsInMemory = false;
  unsigned stackBytes = 0;
  /// Why the signature is beyond this class, if it is.
  llvm::StringRef problem;

private:
  Convention(llvm::FunctionType *type, llvm::CallingConv::ID kind,
             llvm::AttributeList attributes, const llvm::DataLayout &layout);
  void split(llvm::Type *type, const llvm::DataLayout &layout, Value &value);
};

} // namespace gcn::banking

#endif // GCN_LIB_FRONTEND_LLVMIR_CONVENTION_H
