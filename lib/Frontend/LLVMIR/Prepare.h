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

/// Whether it calls a function, as opposed to an intrinsic or assembly.
bool isFunctionCall(const llvm::Instruction &instruction);
bool asksForMissingInstructions(const llvm::Function &function,
                                const Chip &chip);

/// Inlines a callee if all that it calls in turn fits into the caller's budget.
class Inliner {
public:
  /// Returns whether it inlined any. From here on the function's IR is not the
  /// input's, so it is never inlined itself.
  bool run(llvm::Function &function);

private:
  struct Callee {
    /// The instructions that are left with all calls inlined.
    uint64_t size = 0;
    bool staysCall = false;
    /// It asks to be inlined, or nothing else calls it.
    bool isForced = false;
  };
  Callee measure(llvm::Function &function);

  llvm::DenseMap<const llvm::Function *, Callee> callees;
};

/// The operand bundle in which a call gets the top of a dynamic stack.
inline constexpr llvm::StringLiteral stackBundle = "gcn.stack";
/// Makes arithmetic of dynamic `alloca`s. Returns whether there were any.
bool lowerDynamicStack(llvm::Function &function);

/// Derives global addresses from earlier ones of their block. Returns whether
/// it did.
bool chainAddresses(llvm::Function &function);
/// The same for the accesses that are left, whose 32-bit indices may wrap.
bool chainWrappingIndices(llvm::Function &function,
                          const llvm::LoopInfo &loops);

/// One block with a matrix instruction, between a preheader and one exit.
bool isMatrixLoop(const llvm::Loop &loop);
/// Has each counter that is only used shifted count in the shifted unit.
void countInBytes(llvm::Loop &loop);
/// Issues in the trip before the loads that are stored ahead of the first
/// product.
void loadTripAhead(llvm::Loop &loop);

/// Builds the loops for wave reductions, and for operands that must be scalar
/// but differ between lanes. Returns whether there were any.
bool buildLaneLoops(llvm::Function &function,
                    llvm::function_ref<bool(const llvm::Use &)> diverges);

/// Structures the divergent branches if all are well nested. Otherwise it
/// changes nothing, and returns false.
bool structureNested(llvm::Function &function,
                     const llvm::DominatorTree &dominance,
                     const llvm::LoopInfo &loops,
                     llvm::UniformityInfo &uniformity);

/// Leads the arms of the outermost divergent branches that are not well nested
/// to one block each. Returns false, and changes nothing, if that cannot help.
bool joinArms(llvm::Function &function, const llvm::DominatorTree &dominance,
              const llvm::LoopInfo &loops, llvm::UniformityInfo &uniformity);

/// Each early exit nests all that follows it, and divergence takes time by the
/// square of that depth. This puts stretches of them one after another. Returns
/// false if it surely changed nothing.
bool limitNesting(llvm::Function &function,
                  const llvm::DominatorTree &dominance,
                  const llvm::LoopInfo &loops);

/// Runs each of LLVM's utilities only on a function that has work for it.
class Preparer {
public:
  explicit Preparer(llvm::TargetMachine &machine);
  ~Preparer();

  /// Runs LLVM's passes that change signatures or lay out shared variables, if
  /// the module has work for them.
  void run(llvm::Module &module);
  /// Afterwards the function has no switches, and each loop has a
  /// preheader. If any branch diverges, its control flow is structured and in
  /// loop-closed form.
  void run(llvm::Function &function);

  template <typename Analysis>
  typename Analysis::Result &get(llvm::Function &function) {
    return functions.getResult<Analysis>(function);
  }
  void forget(llvm::Function &function);

private:
  void apply(llvm::StringRef pipeline, llvm::Function &function);
  void expandInstructions(llvm::Function &function);
  void reduceStrength(llvm::Function &function);
  void improveMatrixLoops(llvm::Function &function);
  void structure(llvm::Function &function);
  void shapeControlFlow(llvm::Function &function);
  bool addLaneLoops(llvm::Function &function);

  Inliner inliner;
  std::unique_ptr<llvm::PassBuilder> builder;
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager components;
  llvm::ModuleAnalysisManager modules;
  llvm::StringMap<llvm::FunctionPassManager> pipelines;
};

} // namespace gcn::banking

#endif // GCN_LIB_FRONTEND_LLVMIR_PREPARE_H
