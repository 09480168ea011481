//===- Workspace.h - What one thread of a compile owns ----------*- C++ -*-===//

#ifndef GCN_LIB_DRIVER_WORKSPACE_H
#define GCN_LIB_DRIVER_WORKSPACE_H

#include "gcn/Driver/Compiler.h"
#include "gcn/Frontend/Input.h"

#include "mlir/Support/Timing.h"

namespace gcn {

/// A unit with the options of a whole compile, and its messages.
class Workspace : public Unit {
public:
  /// Runs `job` in a new workspace, on a stack for input at the nesting limit.
  /// A fatal error or a crash in it becomes a diagnostic.
  static mlir::LogicalResult
  run(std::shared_ptr<Workspace> &workspace, llvm::StringRef inputName,
      const CompileOptions &options,
      llvm::function_ref<mlir::LogicalResult(Workspace &)> job);

  Workspace(llvm::StringRef inputName, const CompileOptions &options);
  ~Workspace() { releaseObjects(); }

  /// Ends the job as a fatal error does, if the caller has cancelled it.
  void stopIfCancelled() const;

  const CompileOptions &options;
  std::vector<Diagnostic> diagnostics;
  /// The place to blame for a fatal error.
  mlir::Location current;
  mlir::DefaultTimingManager timers;
  mlir::TimingScope timing;

  /// Why kernels go to LLVM's selector, where only trying ours has shown it.
  llvm::StringMap<std::string> declined;
  /// Whether such a try has changed the module, which must be read again.
  bool mustRestart = false;

private:
  void record(mlir::Diagnostic &diagnostic);
  mlir::FileLineColLoc getPlace(mlir::Diagnostic &diagnostic) const;
  void print(llvm::raw_ostream &out, mlir::Diagnostic &diagnostic) const;
};

} // namespace gcn

#endif // GCN_LIB_DRIVER_WORKSPACE_H
