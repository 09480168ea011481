//===- KernelInputs.h - What a kernel finds in its registers ----*- C++ -*-===//
//
// For functions that LLVM does not select. Its own lowering of the arguments
// runs on the signature alone, so the descriptor and the metadata match the
// code. A called function gets the same inputs from its caller.
//
//===----------------------------------------------------------------------===//

#ifndef GCN_BRIDGE_KERNELINPUTS_H
#define GCN_BRIDGE_KERNELINPUTS_H

#include "gcn/Dialect/Ops.h"

namespace llvm {
class CallBase;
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
  DispatchId,
  /// The kernel's row in the table of the LDS variables that functions use.
  LDSKernelId
};

/// Whether the caller has the input, and the callee may read it.
bool isForwarded(KernelInput input, const llvm::CallBase &call);
/// Where a callee finds it. None if the hardware keeps it in a trap register.
/// The three work-item ids share one register, with ten bits each.
PhysReg getCalleeRegister(KernelInput input, const Chip &chip);

/// The value that `func` finds in `reg`. It becomes an argument if it is none.
mlir::Value getEntryArgument(FuncOp func, PhysReg reg);

/// Sets the attributes of a kernel, so that the hardware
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

  /// The registers that a call of that calling convention may overwrite.
  RegisterSetAttr getCallClobbers(unsigned convention,
                                  mlir::MLIRContext *context) const;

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

  const llvm::MachineFunction &code;
  const llvm::Function &kernel;
  mutable llvm::SmallDenseMap<unsigned, RegisterSetAttr> clobbers;
  /// `argumentInfo` of the function info.
  mlir::DictionaryAttr places;
  llvm::SmallVector<unsigned> offsets;
  unsigned explicitBytes = 0, preloadedWords = 0;
};

} // namespace gcn

#endif // GCN_BRIDGE_KERNELINPUTS_H
