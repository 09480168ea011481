//===- Workspace.h - What one thread of a compile owns ----------*- C++ -*-===//

#ifndef GCN_LIB_DRIVER_WORKSPACE_H
#define GCN_LIB_DRIVER_WORKSPACE_H

#include "gcn/Bridge/Diagnostics.h"
#include "gcn/Bridge/Target.h"
#include "gcn/Dialect/Ops.h"
#include "gcn/Driver/Compiler.h"

#include "gcn/Frontend/LLVMIR.h"
#include "llvm/IR/LLVMContext.h"

namespace gcn {

/// A fatal error in LLVM skips the destructors on the stack, so all that is
/// large lives here.
class Workspace {
public:
  /// Runs `job` in a new workspace, on a stack for input at the nesting limit.
  /// A fatal error or a crash in it becomes a diagnostic.
  static mlir::LogicalResult
  run(std::shared_ptr<Workspace> &workspace, llvm::StringRef inputName,
      const CompileOptions &options,
      llvm::function_ref<mlir::LogicalResult(Workspace &)> job);

  Workspace(llvm::StringRef inputName, const CompileOptions &options);
  ~Workspace();

  /// Makes an object that lives as long as the workspace.
  template <typename T, typename... Args>
  T &make(Args &&...args) {
    auto object = std::make_shared<T>(std::forward<Args>(args)...);
    objects.push_back(object);
    return *object;
  }
  /// Drops the objects of make(), which may point into the modules.
  void releaseObjects();
  bool hasErrors() const { return sawError; }
  /// Ends the job as a fatal error does, if the caller has cancelled it.
  void stopIfCancelled() const;
  /// The target machine for `target` and the options.
  llvm::TargetMachine &getMachine();

  const CompileOptions &options;
  std::vector<Diagnostic> diagnostics;
  mlir::MLIRContext context;
  llvm::LLVMContext irContext;
  /// The input as a whole, and the place to blame for a fatal error.
  mlir::Location file, current;
  LLVMDiagnostics irDiagnostics;
  /// The text of the input, for quoting a line in a message.
  llvm::StringRef source;

  TargetName target;
  bool usesGlobalISel;
  /// Whether no pass will run, so that the exact stage does not matter.
  bool onlyTranslates = false;
  std::unique_ptr<llvm::Module> ir;
  /// What the calls in `ir` to `gcn.inst.N` stand for.
  std::vector<InlineInst> inlineInsts;
  /// The functions that are machine code.
  mlir::OwningOpRef<ModuleOp> code;

private:
  void record(mlir::Diagnostic &diagnostic);
  mlir::FileLineColLoc getPlace(mlir::Diagnostic &diagnostic) const;
  void print(llvm::raw_ostream &out, mlir::Diagnostic &diagnostic) const;

  std::unique_ptr<llvm::TargetMachine> machine;
  std::vector<std::shared_ptr<void>> objects;
  bool sawError = false;
};

} // namespace gcn

#endif // GCN_LIB_DRIVER_WORKSPACE_H
