//===- Input.h - From bytes to a module -------------------------*- C++ -*-===//

#ifndef GCN_FRONTEND_INPUT_H
#define GCN_FRONTEND_INPUT_H

#include "gcn/Bridge/Diagnostics.h"
#include "gcn/Bridge/Target.h"
#include "gcn/Dialect/Inst.h"
#include "gcn/Frontend/Options.h"

#include "mlir/IR/BuiltinOps.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace gcn {

/// One input, with the contexts that it lives in. A fatal error in LLVM skips
/// the destructors on the stack, so all that is large lives here.
class Unit {
public:
  Unit(llvm::StringRef name, const InputOptions &options);
  ~Unit();

  /// Makes an object that lives as long as the unit.
  template <typename T, typename... Args>
  T &make(Args &&...args) {
    auto object = std::make_shared<T>(std::forward<Args>(args)...);
    objects.push_back(object);
    return *object;
  }
  bool hasErrors() const { return sawError; }
  /// The target machine for `target` and the options.
  llvm::TargetMachine &getMachine();
  /// `code`, which is created if there is none yet.
  ModuleOp getCode();

  const InputOptions &options;
  mlir::MLIRContext context;
  llvm::LLVMContext irContext;
  /// The input as a whole.
  mlir::FileLineColLoc file;
  LLVMDiagnostics irDiagnostics;
  /// The text of the input, for quoting a line in a message.
  llvm::StringRef source;

  /// What the reader must know of the rest of the compile: whether the result
  /// is linked, whether its source lines are wanted, and whether passes run.
  bool isLinked = false, tracksLines = false, runsPasses = true;
  /// Whether assembly or an object only needs to become `assembled`, a code
  /// object.
  bool onlyAssembles = false;
  llvm::StringRef assembled;

  TargetName target;
  bool usesGlobalISel = false;
  /// Whether `ir` has functions that are yet to be selected.
  bool hasOrdinaryCode = false;
  /// Whether the input is the output of an earlier compile.
  bool isResumed() const { return !hasOrdinaryCode && !hasCodeByHand; }
  bool hasCodeByHand = false;
  std::unique_ptr<llvm::Module> ir;
  /// The functions that are machine code.
  mlir::OwningOpRef<ModuleOp> code;
  /// Holds the instructions that the calls in `ir` to `gcn.inst.N` stand for.
  mlir::OwningOpRef<mlir::ModuleOp> inlineInsts;

protected:
  /// Drops the objects of make(), which may point into the modules.
  void releaseObjects();
  bool sawError = false;

private:
  std::unique_ptr<llvm::TargetMachine> machine;
  std::vector<std::shared_ptr<void>> objects;
};

/// Gives the unit its target and its LLVM module, and its code too if the input
/// has machine code.
mlir::LogicalResult readInput(Unit &unit, llvm::MemoryBufferRef input);

} // namespace gcn

#endif // GCN_FRONTEND_INPUT_H
