//===- Pipeline.h - LLVM's code generator, with cuts ------------*- C++ -*-===//

#ifndef GCN_BRIDGE_PIPELINE_H
#define GCN_BRIDGE_PIPELINE_H

#include "gcn/Dialect/Dialect.h"

#include "llvm/Support/CodeGen.h"

namespace llvm {
class Function;
class MCContext;
class MachineFunction;
class Module;
class TargetMachine;
class raw_pwrite_stream;
} // namespace llvm

namespace gcn {

/// Gets each function at each cut in LLVM's pipeline. Callees come first.
class PipelineHooks {
public:
  /// Whether LLVM's machine passes work on the function until the next cut.
  enum class Next { Run, Skip };

  virtual ~PipelineHooks();
  /// After the passes that need the whole module.
  virtual void visitPrepared(llvm::Module &module) {}
  /// Before selection, or before the first stage of a slice.
  virtual Next enter(llvm::Function &function) = 0;
  virtual Next visit(llvm::MachineFunction &function, Stage stage) = 0;
  /// Whether the function is to bypass LLVM's scheduler after allocation.
  virtual bool isScheduled(llvm::Function &function) { return false; }
  /// Just before the emitter.
  virtual void visitFinished(llvm::MachineFunction &function) {}
  /// After the emitter, while its symbols still exist.
  virtual void visitSymbols(llvm::MCContext &symbols) {}
};

/// The part of the pipeline to run.
struct PipelineSlice {
  /// Whether to leave out the passes before PipelineHooks::visitPrepared().
  bool isPrepared = false;
  /// Whether to leave out all after it.
  bool onlyPrepares = false;
  /// None: from LLVM IR.
  std::optional<Stage> from;
  /// None: to the end.
  std::optional<Stage> to;
  /// None: no emitter.
  std::optional<llvm::CodeGenFileType> output;
  bool verifiesIR = false;
  /// Whether to run only the passes that add waits and no-ops.
  bool onlyAddsWaits = false;
};

/// LLVM's pipeline without `machine-cp`, whose work copy-forward does.
class Pipeline {
public:
  Pipeline(llvm::TargetMachine &machine, const PipelineSlice &slice,
           PipelineHooks &hooks, llvm::raw_pwrite_stream &out);
  ~Pipeline();

  void run(llvm::Module &module);

  /// The mask of the registers that a finished function leaves alone. Empty for
  /// one that has not finished.
  llvm::ArrayRef<uint32_t> getPreservedBy(const llvm::Function &callee) const;

private:
  class Passes;
  std::unique_ptr<Passes> passes;
};

} // namespace gcn

#endif // GCN_BRIDGE_PIPELINE_H
