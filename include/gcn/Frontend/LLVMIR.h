//===- LLVMIR.h - From LLVM IR to banked code -------------------*- C++ -*-===//
//
// The first half of the native selector. docs/selector.md describes it.
//
//===----------------------------------------------------------------------===//

#ifndef GCN_FRONTEND_LLVMIR_H
#define GCN_FRONTEND_LLVMIR_H

#include "gcn/Bridge/IRLinks.h"
#include "gcn/Dialect/Banked.h"
#include "gcn/Dialect/Ops.h"

namespace llvm {
class TargetMachine;
} // namespace llvm

namespace gcn {

/// A call to `gcn.inst.N` stands for the Nth of a module's own instructions.
/// Its arguments and results are integers as wide as the registers.
inline constexpr llvm::StringLiteral inlineInstPrefix = "gcn.inst.";

/// Whether the selector has a rule for the intrinsic of that name.
using RuleQuery = std::function<bool(llvm::StringRef intrinsic)>;

/// Translates the functions of one module, whose globals all have names.
class Banker {
public:
  Banker(llvm::TargetMachine &machine, IRLinks &links, ModuleOp code,
         llvm::SmallVector<InstOp> inlineInsts, RuleQuery hasRule);
  ~Banker();

  /// Lowers what concerns several functions at once, with passes that LLVM's
  /// code generator would run too. A second call changes nothing.
  void prepare(llvm::Module &module);

  /// What can be known to stand in the way before anything is changed.
  Refusal findObstacle(llvm::Function &function, mlir::Location loc) const;
  /// Appends the banked code of a function without an obstacle to the module,
  /// and gives the function the attributes that the code relies on. Otherwise
  /// it says why not. Either way the function's IR changes.
  FuncOp translate(llvm::Function &function, mlir::Location loc,
                   Refusal &refusal);

  struct State;

private:
  std::unique_ptr<State> state;
};

/// Leaves only what the emitter reads of a function whose code is elsewhere.
void dropBody(llvm::Function &function);

/// Prints the intrinsics that become ordinary operations, as a Markdown table.
void printExpandedIntrinsics(llvm::raw_ostream &out);

} // namespace gcn

#endif // GCN_FRONTEND_LLVMIR_H
