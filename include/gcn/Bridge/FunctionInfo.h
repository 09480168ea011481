//===- FunctionInfo.h - LLVM's private function info ------------*- C++ -*-===//
//
// No installed header declares SIMachineFunctionInfo. Most of it is reached
// through its YAML form; HiddenInfo is the rest.
//
//===----------------------------------------------------------------------===//

#ifndef GCN_BRIDGE_FUNCTIONINFO_H
#define GCN_BRIDGE_FUNCTIONINFO_H

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/Location.h"

namespace llvm {
class MachineFunction;
} // namespace llvm

namespace gcn {

/// What Machine IR text loses. Without the first two, the hardware would put
/// the workgroup id in another register than the code reads.
struct HiddenInfo {
  static HiddenInfo of(const llvm::MachineFunction &function);
  void applyTo(llvm::MachineFunction &function) const;

  template <typename IO>
  void map(IO &io) {
    io("user_sgprs", userSGPRs);
    io("system_sgprs", systemSGPRs);
    io("spilled_sgprs", spilledSGPRs);
    io("spilled_vgprs", spilledVGPRs);
    io("has_variables_on_stack", hasVariablesOnStack);
    io("realigns_stack", realignsStack);
    io("uses_dynamic_lds", usesDynamicLDS);
  }

  unsigned userSGPRs = 0, systemSGPRs = 0;
  unsigned spilledSGPRs = 0, spilledVGPRs = 0;
  bool hasVariablesOnStack = false, realignsStack = false;
  bool usesDynamicLDS = false;
};

/// In bytes, without dynamic LDS.
unsigned getLDSSize(const llvm::MachineFunction &function);

/// The `abi` of a gcn.func: the keys of `machineFunctionInfo` in a .mir file,
/// and HiddenInfo under `hidden`.
mlir::DictionaryAttr importFunctionInfo(const llvm::MachineFunction &function,
                                        mlir::MLIRContext *context);

/// The frame must be in place, since the info may name its objects.
mlir::LogicalResult exportFunctionInfo(mlir::DictionaryAttr abi,
                                       llvm::MachineFunction &function,
                                       mlir::Location loc);

} // namespace gcn

#endif // GCN_BRIDGE_FUNCTIONINFO_H
