//===- Diagnostics.h - LLVM's messages as MLIR's ----------------*- C++ -*-===//

#ifndef GCN_BRIDGE_DIAGNOSTICS_H
#define GCN_BRIDGE_DIAGNOSTICS_H

#include "mlir/IR/Diagnostics.h"
#include "llvm/Support/Error.h"

namespace llvm {
class DiagnosticInfo;
class Function;
class LLVMContext;
class Module;
class SMDiagnostic;
} // namespace llvm

namespace gcn {

/// A whole file, as a location at line 0.
mlir::Location getFileLocation(mlir::MLIRContext &context,
                               llvm::StringRef name);

/// The function's source line, or else its name within `file`.
mlir::Location getFunctionLocation(const llvm::Function &function,
                                   mlir::Location file);

template <typename T>
std::optional<T> report(llvm::Expected<T> result, mlir::Location loc) {
  if (result)
    return std::move(*result);
  mlir::emitError(loc, toString(result.takeError()));
  return std::nullopt;
}

void report(const llvm::SMDiagnostic &diagnostic, mlir::MLIRContext &context);

/// Drops debug information that is broken, with a warning, as LLVM's tools do.
mlir::LogicalResult verifyIR(llvm::Module &module, mlir::Location loc);

/// While it lives, the context's messages go to MLIR, and do not end the
/// process.
class LLVMDiagnostics {
public:
  LLVMDiagnostics(llvm::LLVMContext &context, mlir::Location file);
  ~LLVMDiagnostics();

  bool hasErrors() const { return sawError; }
  /// After a failure, what LLVM says about the remains would only mislead.
  void silence() { isSilent = true; }

  /// Corrects the line numbers of the Machine IR parser.
  std::function<unsigned(unsigned)> mapLine;

private:
  void handle(const llvm::DiagnosticInfo &info);

  llvm::LLVMContext &context;
  mlir::Location file;
  bool sawError = false, isSilent = false;
};

} // namespace gcn

#endif // GCN_BRIDGE_DIAGNOSTICS_H
