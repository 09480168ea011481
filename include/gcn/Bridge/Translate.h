//===- Translate.h - Machine functions in and out ---------------*- C++ -*-===//

#ifndef GCN_BRIDGE_TRANSLATE_H
#define GCN_BRIDGE_TRANSLATE_H

#include "gcn/Bridge/IRLinks.h"

namespace llvm {
class MachineFunction;
class MachineInstr;
} // namespace llvm

namespace gcn {

/// Where to report errors about an instruction; null for no better place than
/// its debug line or its function.
using InstrLocator =
    llvm::function_ref<mlir::LocationAttr(const llvm::MachineInstr &)>;

/// Appends the function's code to `module`. Null after an error.
FuncOp importFunction(llvm::MachineFunction &function, Stage stage,
                      ModuleOp module, IRLinks &links, mlir::Location loc,
                      InstrLocator locate = nullptr);

/// Replaces the code of `function`, and keeps its frame and function info.
mlir::LogicalResult exportFunction(FuncOp func, llvm::MachineFunction &function,
                                   IRLinks &links);

/// Adds the frame and the function info to an imported function, so that it no
/// longer needs `function`.
void recordState(const llvm::MachineFunction &function, FuncOp func,
                 IRLinks &links);

/// The inverse of recordState(), for a machine function that was just created.
mlir::LogicalResult restoreState(FuncOp func, llvm::MachineFunction &function,
                                 IRLinks &links);

/// Catches up with what the allocator changed in the state that was recorded
/// from `function`: its stage, its spill area and its count of spills.
mlir::LogicalResult updateState(FuncOp func, llvm::MachineFunction &function,
                                IRLinks &links);

/// The registers that a called function must leave as it found them.
RegisterSetAttr getPreservedRegisters(const llvm::MachineFunction &function,
                                      mlir::MLIRContext *context);

} // namespace gcn

#endif // GCN_BRIDGE_TRANSLATE_H
