//===- Builder.h - From selected code to the working form -------*- C++ -*-===//

#ifndef GCN_PASSES_LOWER_BUILDER_H
#define GCN_PASSES_LOWER_BUILDER_H

#include "gcn/Passes/Allocate.h"
#include "gcn/Passes/Analysis/Program.h"

namespace gcn::alloc {

/// Builds a program in SSA form: each unit has one write. A block argument is a
/// variable that is joined with one for each edge, with copies on both sides.
class ProgramBuilder {
public:
  /// `usesAGPRs` moves the accumulators of matrix instructions there.
  ProgramBuilder(FuncOp func, bool usesAGPRs, Refusal &refusal);

  mlir::FailureOr<Program> run();

  /// Where a value is. Its size is 0 if the value is unreachable.
  Access lookup(mlir::Value value) const { return values.lookup(value); }

private:
  // Builder.cpp
  mlir::LogicalResult decline(mlir::Operation *op, const llvm::Twine &reason);
  mlir::LogicalResult survey();
  void findAccumulators();
  void createBlocks();
  mlir::LogicalResult buildBlock(BasicBlock &block);
  void buildArguments(mlir::Block &source);
  void buildEdges(GotoOp edges);

  // BuildNodes.cpp
  mlir::LogicalResult buildOp(mlir::Operation *op);
  mlir::LogicalResult buildInst(InstOp inst, unsigned opcode);
  Access copyForTie(Access input, mlir::Operation *user);
  mlir::LogicalResult buildCopy(InstOp inst);
  mlir::LogicalResult buildSequence(InstOp inst);
  void buildView(mlir::Operation *op);
  static bool isTrapRegister(PhysReg reg);
  PhysReg findHardwareInput(InstOp inst, unsigned position) const;

  // BuildVariables.cpp
  mlir::LogicalResult applyPin(mlir::Operation *op, unsigned variable);
  unsigned getUnits(mlir::Type type) const;
  unsigned createVariable(mlir::Type type, mlir::Location loc);
  /// For `value`, or for what an edge passes to it.
  unsigned createVariableLike(mlir::Value value, mlir::Location loc);
  Access define(mlir::Value value);
  Access slice(Access whole, SubReg part) const;
  Constraint getConstraint(mlir::Value value, unsigned opcode,
                           unsigned position) const;
  /// The access itself, or else a copy of it that meets the constraint.
  Access constrainRead(Access access, const Constraint &constraint,
                       mlir::Operation *user);
  void addPair(Node &copy, Access to, Access from);
  static UnitMask getUnwritten(const Node &copy, Access whole);
  Node &append(Node node);

  // ControlFlow.cpp
  /// False if the instruction is not about control flow.
  bool lowerControlFlow(InstOp inst);
  bool foldInvertedCondition(InstOp inst);
  Access createMask(mlir::Operation *op);
  Access readMask(InstOp inst, unsigned position);
  Node &appendMaskOp(unsigned opcode, std::optional<Access> result,
                     llvm::ArrayRef<std::optional<Access>> inputs,
                     mlir::Operation *origin, Node::Part part);
  void appendBranch(unsigned opcode, InstOp inst);
  Node::Part getRestorePart(InstOp inst, Access mask);
  mlir::LogicalResult markWholeWaveCode();

  FuncOp func;
  const Chip &chip;
  bool usesAGPRs, writesTrapRegisters = false;
  Refusal &refusal;
  Program program;
  llvm::DenseMap<mlir::Value, Access> values;
  llvm::DenseMap<mlir::Block *, unsigned> blockNumbers;
  /// For each block argument, the variable that its edges are joined with.
  llvm::DenseMap<mlir::Value, unsigned> arrivals;
  /// The values that live in AGPRs, if matrix instructions use those.
  llvm::DenseSet<mlir::Value> accumulators;
  llvm::SmallVector<InstOp> wholeWaveRoots;
  llvm::DenseSet<mlir::Operation *> wholeWave;

  /// The block being built, by part. Vector arguments come after the head.
  std::array<std::vector<Node>, Node::Branch + 1> parts;
  std::vector<Node> vectorArguments;
  unsigned firstBodyVariable = 0;
  /// Of the op being built.
  Node::Part part = Node::Body;
  bool isWholeWave = false;
};

/// Drops the nodes and the units of copies that nothing needs.
void eliminateDeadCode(Program &program);

/// Gives a vector value that only the lanes of an `else` need a variable of its
/// own there, so that the `then` can use its register.
void splitAtElse(Program &program);

} // namespace gcn::alloc

#endif // GCN_PASSES_LOWER_BUILDER_H
