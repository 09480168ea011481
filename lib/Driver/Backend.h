//===- Backend.h - Functions on their way through the stages ----*- C++ -*-===//

#ifndef GCN_LIB_DRIVER_BACKEND_H
#define GCN_LIB_DRIVER_BACKEND_H

#include "StageRunner.h"
#include "Workspace.h"
#include "gcn/Bridge/IRLinks.h"
#include "gcn/Bridge/Pipeline.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/IR/Function.h"

namespace gcn {

/// Runs LLVM's pipeline on the workspace's module. At each cut where a pass of
/// ours has work, it takes the function into the dialect and hands it back.
class Backend : private PipelineHooks {
public:
  explicit Backend(Workspace &workspace);

  /// Has a function join the pipeline at its stage, in place of its IR.
  void adopt(FuncOp func);
  /// The same for a final function that has been through all of our passes.
  void adoptFinished(FuncOp func, FunctionReport report);

  /// Runs only the passes that need the whole module.
  mlir::LogicalResult prepare();
  /// Runs to the output, or until each function is in the workspace's code at
  /// the stage `stop`.
  mlir::LogicalResult run(std::optional<Stage> stop);
  /// For a copy of a module that prepare() has seen.
  void markPrepared() { isPrepared = true; }

  /// For a copy of a module, leaves out the functions that LLVM would select.
  void keepOnlyNative() { keepsOnlyNative = true; }
  bool triesNativeSelector() const;
  IRLinks &getLinks() { return links; }
  llvm::StringRef getOutput() const { return output; }
  std::vector<FunctionReport> takeReports();

private:
  /// One function.
  struct Progress {
    /// The code while LLVM does not have it.
    FuncOp held;
    /// Whether `held` came from outside, with its frame and function info.
    bool isAdopted = false;
    /// Whether only our own passes have made it, so that it needs fewer checks.
    bool isTrusted = false;
    bool isFinished = false, hasStopped = false, isSeen = false;
    /// Whether the rewrites of stage allocated ran before the frame was
    /// lowered.
    bool wasRewrittenEarly = false;
    bool isScheduled = false;
    FunctionReport report;
  };

  void visitPrepared(llvm::Module &module) override;
  Next enter(llvm::Function &function) override;
  Next visit(llvm::MachineFunction &function, Stage stage) override;
  bool isScheduled(llvm::Function &function) override {
    return functions[function.getName()].isScheduled;
  }
  void visitFinished(llvm::MachineFunction &function) override;
  void visitSymbols(llvm::MCContext &symbols) override;

  mlir::LogicalResult runSlice(const PipelineSlice &slice);
  bool hasWork(const llvm::MachineFunction &function, Stage stage,
               const Progress &progress) const;
  mlir::LogicalResult allocate(FuncOp func, FunctionReport &report);
  mlir::FailureOr<Next> cross(llvm::MachineFunction &function, Stage stage,
                              Progress &progress);
  mlir::LogicalResult checkCalls(FuncOp func);
  bool hasFailed();

  // NativeRoute.cpp.
  /// Selects and allocates what our own passes can.
  mlir::LogicalResult runNativePasses();

  mlir::LogicalResult selectModule();
  mlir::LogicalResult selectKernel(Banker &banker, llvm::Function &kernel);
  mlir::LogicalResult selectBanked(Progress &progress, Refusal &refusal);
  mlir::LogicalResult allocateSelected(Progress &progress);
  mlir::LogicalResult giveWay(llvm::Function &function, const Refusal &refusal);

  Workspace &workspace;
  const CompileOptions &options;
  IRLinks links;
  StageRunner stages;
  std::optional<Stage> stop;
  bool isMachineCode, isPrepared = false, keepsOnlyNative = false;
  /// Whether functions go on after `stop`, to learn what calls to them clobber.
  bool runsPastStop = false;
  /// The names that must survive LLVM's module passes, and which are kernels.
  std::vector<std::pair<std::string, bool>> exported;
  llvm::StringMap<Progress> functions;
  std::vector<Progress *> order;
  llvm::SmallString<0> output;
  llvm::raw_svector_ostream outputStream{output};
  std::optional<Pipeline> pipeline;
};

} // namespace gcn

#endif // GCN_LIB_DRIVER_BACKEND_H
