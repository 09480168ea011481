//===- Layout.h - What a function needs around its code ---------*- C++ -*-===//

#ifndef GCN_LIB_FRONTEND_LLVMIR_LAYOUT_H
#define GCN_LIB_FRONTEND_LLVMIR_LAYOUT_H

#include "gcn/Bridge/KernelInputs.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/DataLayout.h"
#include "llvm/IR/Intrinsics.h"

namespace llvm {
class AllocaInst;
class CallBase;
class GlobalVariable;
} // namespace llvm

namespace gcn::banking {

/// The input that an intrinsic reads, if any.
std::optional<KernelInput> getInput(llvm::Intrinsic::ID intrinsic);

/// The inputs that a callee may read, and so its caller must hand on.
llvm::SmallVector<KernelInput> getForwardedInputs(const llvm::CallBase &call);

/// The most threads that a workgroup has, in all or along one axis.
unsigned getMostThreads(const llvm::Function &function,
                        std::optional<unsigned> axis = std::nullopt);

/// The hardware's inputs, the place of each LDS variable, and the frame.
struct FunctionLayout {
  explicit FunctionLayout(const llvm::Function &function);

  /// Before the machine function exists.
  void applyTo(llvm::Function &function) const;
  /// Before KernelInputs sets it up.
  void createFrame(llvm::MachineFunction &function) const;

  /// The frame object that holds the arguments that came on the stack.
  static constexpr int incomingObject = -1;
  /// The one that takes the results that callees return in memory.
  int getResultObject() const { return frame.size(); }

  llvm::SmallSetVector<KernelInput, 8> inputs;
  llvm::MapVector<const llvm::GlobalVariable *, uint64_t> ldsAddresses;
  /// Dynamic LDS starts here.
  uint64_t ldsBytes = 0;
  bool usesDynamicLDS = false;
  bool writesHardwareRegisters = false;
  /// By frame index.
  llvm::SmallSetVector<const llvm::AllocaInst *, 4> frame;

private:
  void findVariables(const llvm::Value *operand);
  void placeVariables(const llvm::DataLayout &layout);

  uint64_t incomingBytes = 0, resultBytes = 0;
  bool hasCalls = false, hasDynamicStack = false;
};

} // namespace gcn::banking

#endif // GCN_LIB_FRONTEND_LLVMIR_LAYOUT_H
