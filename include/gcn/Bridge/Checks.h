//===- Checks.h - Looking at code that LLVM has -----------------*- C++ -*-===//

#ifndef GCN_BRIDGE_CHECKS_H
#define GCN_BRIDGE_CHECKS_H

#include "gcn/Bridge/Pipeline.h"
#include "gcn/Dialect/Ops.h"

namespace gcn {

/// Whether hi16-pack would have work.
bool readsScalarHighHalf(const llvm::MachineFunction &function);
/// Whether setreg-nop might.
bool mayDropVGPRSwitch(const llvm::MachineFunction &function);

/// A caller was allocated around the registers that its callees used then.
/// Fails if one of them now overwrites more.
mlir::LogicalResult checkCalls(FuncOp func, const llvm::Module &module,
                               const Pipeline &pipeline);

/// For a function that is about to be emitted, in which each pseudo-instruction
/// is expanded and each frame offset is known.
mlir::LogicalResult checkImmediates(const llvm::MachineFunction &function,
                                    mlir::Location loc);

/// Runs LLVM's machine verifier, and reports its first finding.
mlir::LogicalResult verifyMachineCode(const llvm::MachineFunction &function,
                                      mlir::Location loc,
                                      const llvm::Twine &when);

/// LLVM deletes a function that asks for a feature which the target lacks, and
/// makes its callers call address 0.
class DeletedFunctions {
public:
  /// Before LLVM's module passes.
  explicit DeletedFunctions(const llvm::Module &module);
  /// After them.
  void report(const llvm::Module &module, llvm::StringRef chip,
              mlir::Location file) const;

private:
  /// The names that must survive, and which are kernels.
  std::vector<std::pair<std::string, bool>> exported;
};

} // namespace gcn

#endif // GCN_BRIDGE_CHECKS_H
