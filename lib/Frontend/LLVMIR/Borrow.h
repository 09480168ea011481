//===- Borrow.h - LLVM's selection of a lone intrinsic ----------*- C++ -*-===//

#ifndef GCN_LIB_FRONTEND_LLVMIR_BORROW_H
#define GCN_LIB_FRONTEND_LLVMIR_BORROW_H

#include "gcn/Dialect/Ops.h"

#include <map>

namespace llvm {
class CallInst;
class TargetMachine;
} // namespace llvm

namespace gcn::banking {

/// Hundreds of intrinsics are each one instruction with operands in some order.
/// LLVM's tables know which. So an intrinsic that no rule of ours selects goes
/// through LLVM's selector alone, in a kernel that has nothing else to combine
/// it with.
class Borrower {
public:
  /// Where an argument comes from.
  enum Source : char { Constant, Scalar, Vector };

  Borrower(llvm::TargetMachine &machine, ModuleOp code)
      : machine(machine), code(code) {}

  /// Selected code for the call. An `inlineasm` defines each argument that is
  /// no constant, as words, and one then reads each result. Null after an
  /// error.
  FuncOp select(const llvm::CallInst &call, llvm::ArrayRef<Source> sources);

private:
  llvm::TargetMachine &machine;
  ModuleOp code;
  mlir::OwningOpRef<ModuleOp> probes;
  std::map<std::vector<const void *>, FuncOp> known;
};

} // namespace gcn::banking

#endif // GCN_LIB_FRONTEND_LLVMIR_BORROW_H
