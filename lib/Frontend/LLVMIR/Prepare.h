//===- Prepare.h - LLVM IR in the form that is translated -------*- C++ -*-===//

#ifndef GCN_LIB_FRONTEND_LLVMIR_PREPARE_H
#define GCN_LIB_FRONTEND_LLVMIR_PREPARE_H

#include "gcn/Dialect/Banked.h"
#include "llvm/Analysis/CGSCCPassManager.h"
#include "llvm/Analysis/LoopAnalysisManager.h"
#include "llvm/Analysis/UniformityAnalysis.h"
#include "llvm/IR/PassManager.h"

namespace llvm {
class PassBuilder;
class TargetMachine;
} // namespace llvm

namespace gcn::banking {

/// A call that cannot be inlined or a branch that cannot be structured, and
/// why.
std::pair<const llvm::Instruction *, llvm::StringRef>
findCallObstacle(const llvm::Function &kernel);
/// Returns whether there were any.
bool inlineCalls(llvm::Function &kernel);

/// Structures the divergent branches if all are well nested. Otherwise it
/// changes nothing, and returns false.
bool structureNested(llvm::Function &kernel,
                     const llvm::DominatorTree &dominance,
                     const llvm::LoopInfo &loops,
                     llvm::UniformityInfo &uniformity);

/// Runs each of LLVM's utilities only on a kernel that has work for it.
class Preparer {
public:
  explicit Preparer(llvm::TargetMachine &machine);
  ~Preparer();

  /// Afterwards the kernel has no calls and no switches, and each loop has a
  /// preheader. If any branch diverges, its control flow is structured and in
  /// loop-closed form.
  void run(llvm::Function &kernel);

  template <typename Analysis>
  typename Analysis::Result &get(llvm::Function &kernel) {
    return functions.getResult<Analysis>(kernel);
  }
  void forget(llvm::Function &kernel);

private:
  void apply(llvm::StringRef pipeline, llvm::Function &kernel);
  void expandInstructions(llvm::Function &kernel);
  void reduceStrength(llvm::Function &kernel);
  void structure(llvm::Function &kernel);
  void shapeControlFlow(llvm::Function &kernel);

  std::unique_ptr<llvm::PassBuilder> builder;
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager components;
  llvm::ModuleAnalysisManager modules;
  llvm::StringMap<llvm::FunctionPassManager> pipelines;
};

} // namespace gcn::banking

#endif // GCN_LIB_FRONTEND_LLVMIR_PREPARE_H
