//===- KernelInputs.h - What a kernel finds in its registers ----*- C++ -*-===//
//
// For kernels that LLVM does not select. Its own lowering of the arguments runs
// on the signature alone, so the descriptor and the metadata match the code.
//
//===----------------------------------------------------------------------===//

#ifndef GCN_BRIDGE_KERNELINPUTS_H
#define GCN_BRIDGE_KERNELINPUTS_H

#include "gcn/Dialect/Ops.h"

namespace llvm {
class Function;
class MachineFunction;
} // namespace llvm

namespace gcn {

enum class KernelInput {
  WorkItemX,
  WorkItemY,
  WorkItemZ,
  WorkgroupX,
  WorkgroupY,
  WorkgroupZ,
  /// The address of the explicit arguments.
  Arguments,
  /// The address of the hidden arguments, which follow those.
  HiddenArguments,
  DispatchPacket,
  Queue,
  DispatchId
};

/// Sets the attributes of a kernel that makes no calls, so that the hardware
/// supplies `inputs` and no more. It must come before the machine function is
/// created. Optimised IR has such attributes already.
void requestInputs(llvm::Function &kernel, llvm::ArrayRef<KernelInput> inputs);

class KernelInputs {
public:
  /// Does to the new machine function of a kernel what selection does beyond
  /// the code: it gets an empty block, its input and reserved registers, and
  /// its function info. Create the frame's objects first. importFunction() then
  /// gives a gcn.func that has only its body to be filled in.
  KernelInputs(llvm::MachineFunction &kernel, mlir::MLIRContext &context);

  /// Builds the code that puts an input into a virtual register, which belongs
  /// at the top of the entry block of `func`. Null if it was not requested.
  mlir::Value read(mlir::OpBuilder &builder, mlir::Location loc, FuncOp func,
                   KernelInput input) const;

  /// In bytes from KernelInput::Arguments.
  unsigned getArgumentOffset(unsigned index) const { return offsets[index]; }
  /// The SGPR that arrives with the arguments' word at `offset` in it, if any.
  PhysReg findPreloaded(unsigned offset) const;
  /// Like read(), for such a register. Null if the function lacks it.
  mlir::Value readPreloaded(mlir::OpBuilder &builder, mlir::Location loc,
                            FuncOp func, PhysReg reg) const;
  /// Where the hidden arguments start, from KernelInput::Arguments.
  unsigned getHiddenOffset() const { return llvm::alignTo(explicitBytes, 8); }

private:
  /// The bits `mask` of `reg`.
  struct Place {
    PhysReg reg;
    uint32_t mask = ~0u;
  };
  class Reader;

  Place find(llvm::StringRef name) const;
  mlir::Value readWorkgroupId(Reader &reader, unsigned axis) const;

  const llvm::Function &kernel;
  /// `argumentInfo` of the function info.
  mlir::DictionaryAttr places;
  llvm::SmallVector<unsigned> offsets;
  unsigned explicitBytes = 0, preloadedWords = 0;
};

} // namespace gcn

#endif // GCN_BRIDGE_KERNELINPUTS_H
