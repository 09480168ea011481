//===- Kernel.h - What a kernel needs around its code -----------*- C++ -*-===//

#ifndef GCN_LIB_FRONTEND_LLVMIR_KERNEL_H
#define GCN_LIB_FRONTEND_LLVMIR_KERNEL_H

#include "gcn/Bridge/KernelInputs.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/DataLayout.h"
#include "llvm/IR/Intrinsics.h"

namespace llvm {
class AllocaInst;
class GlobalVariable;
} // namespace llvm

namespace gcn::banking {

/// The input that an intrinsic reads, if any.
std::optional<KernelInput> getInput(llvm::Intrinsic::ID intrinsic);

/// The most threads that a workgroup has, in all or along one axis.
unsigned getMostThreads(const llvm::Function &kernel,
                        std::optional<unsigned> axis = std::nullopt);

/// The hardware's inputs, the place of each LDS variable, and the frame.
struct KernelLayout {
  explicit KernelLayout(const llvm::Function &kernel);

  /// Before the machine function exists.
  void applyTo(llvm::Function &kernel) const;
  /// Before KernelInputs sets it up.
  void createFrame(llvm::MachineFunction &function) const;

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
};

} // namespace gcn::banking

#endif // GCN_LIB_FRONTEND_LLVMIR_KERNEL_H
