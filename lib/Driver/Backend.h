//===- Backend.h - Functions on their routes --------------------*- C++ -*-===//
//
// LLVM's pipeline takes one function at a time, callees first, and calls back
// at a cut for each stage. Where a leg of the function's route starts at that
// stage, the function is imported, the leg's passes run, and it is exported
// again. The first leg of the native selector's code runs before LLVM's
// pipeline starts.
//
//===----------------------------------------------------------------------===//

#ifndef GCN_LIB_DRIVER_BACKEND_H
#define GCN_LIB_DRIVER_BACKEND_H

#include "Route.h"
#include "Workspace.h"
#include "gcn/Bridge/Checks.h"
#include "gcn/Frontend/LLVMIR.h"

#include "llvm/ADT/SmallString.h"

namespace gcn {

class PassContext;

class Backend : private PipelineHooks {
public:
  /// The route ends with the code at stage `stop`, or else at the emitter.
  Backend(Workspace &workspace, std::optional<Stage> stop);

  /// Has a final function from another thread take the place of its IR.
  void adoptFinished(FuncOp func, FunctionReport report);
  /// Runs only LLVM's passes that need the whole module.
  mlir::LogicalResult prepare();
  /// Takes each function to the end of its route.
  mlir::LogicalResult run();

  bool triesNativeSelector() const;
  /// The first call prepares the module for the native selector.
  Banker &getBanker();
  IRLinks &getLinks() { return links; }
  llvm::StringRef getOutput() const { return output; }
  std::vector<FunctionReport> takeReports();

  /// Whether the module is past the passes that prepare() runs.
  bool isPrepared;
  /// For a copy of a module: whether to drop what LLVM would select.
  bool keepsOnlyNative = false;

private:
  /// One function on its route.
  struct Progress {
    /// The code, while LLVM does not have it.
    FuncOp func;
    Needs needs;
    /// The legs that are still to run, and the last that has.
    Route::iterator next = {}, end = {};
    const Leg *last = nullptr;
    /// Whether LLVM has its frame and function info.
    bool hasState = false;
    /// Whether LLVM's late scheduler is to leave it alone.
    bool isScheduled = false;
    FunctionReport report;
  };

  // Entry.cpp.
  mlir::LogicalResult startRoutes();
  mlir::LogicalResult startCode(FuncOp func);
  mlir::LogicalResult startFunctions();
  mlir::LogicalResult startFunction(llvm::Function &function);
  mlir::LogicalResult giveWay(llvm::Function &function, const Refusal &refusal);

  mlir::LogicalResult setRoute(Progress &progress, Needs needs);
  mlir::LogicalResult runLeg(Progress &progress, llvm::MachineFunction *code,
                             Refusal &refusal);
  mlir::LogicalResult advance(Progress &progress, llvm::MachineFunction *code,
                              Refusal &refusal);
  mlir::FailureOr<Next> visitCut(Progress &progress,
                                 llvm::MachineFunction &code, Stage cut);
  mlir::LogicalResult handOver(Progress &progress, llvm::MachineFunction &code);
  mlir::LogicalResult runSlice(const PipelineSlice &slice);
  bool isWaiting(Progress &progress, Stage cut) const;
  bool hasFailed();

  void visitPrepared(llvm::Module &module) override;
  Next enter(llvm::Function &function) override;
  Next visit(llvm::MachineFunction &code, Stage cut) override;
  bool isScheduled(llvm::Function &function) override;
  void visitFinished(llvm::MachineFunction &code) override;
  void visitSymbols(llvm::MCContext &symbols) override;

  Workspace &workspace;
  const CompileOptions &options;
  const std::optional<Stage> stop;
  IRLinks links;
  Banker *banker = nullptr;
  PassContext &passContext;
  std::map<Needs, Route> routes;
  llvm::StringMap<Progress> functions;
  /// In the order of the output.
  llvm::SetVector<Progress *> order;
  /// Whether callees go on after `stop`, to learn what calls to them clobber.
  bool runsPastStop = false;
  std::optional<DeletedFunctions> deleted;
  llvm::SmallString<0> output;
  llvm::raw_svector_ostream outputStream{output};
  std::optional<Pipeline> pipeline;
  mlir::TimingScope llvmTime;
};

} // namespace gcn

#endif // GCN_LIB_DRIVER_BACKEND_H
