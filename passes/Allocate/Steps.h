//===- Steps.h - From SSA form to registers ---------------------*- C++ -*-===//
//
// In the order in which they run.
//
//===----------------------------------------------------------------------===//

#ifndef GCN_PASSES_ALLOCATE_STEPS_H
#define GCN_PASSES_ALLOCATE_STEPS_H

#include "Liveness.h"
#include "gcn/Passes/Allocate.h"

namespace gcn::alloc {

/// Leaves SSA form. Variables that a copy relates become one wherever their
/// lives allow, and a copy of a constant that remains becomes that constant.
void coalesce(Program &program, bool mergesPins);

/// Drops copies and constants that nothing reads.
void dropUnreadMoves(Program &program);

/// Brings the load on `file` down by `excess` to `limit` units, with copies to
/// and from shadows in Lanes or Scratch. Fails if some instruction needs more.
/// An `exiled` variable is in a register only around its uses.
mlir::LogicalResult spill(Program &program, File file, unsigned limit,
                          unsigned excess, const llvm::BitVector &exiled);

/// Gives each connected part of a variable in these files its own variable.
void splitComponents(Program &program, unsigned files);

/// Moves reloads up, in their order, as far as the load allows.
void hoistReloads(Program &program, File file, int limit);

/// The registers of one file that variables may take.
struct Pool {
  File file;
  /// Both in units. Below the goal, fewer registers gain nothing.
  unsigned limit, goal;
  llvm::BitVector reserved;
  /// Whether to try further orders of the variables if the first packs badly.
  bool isThorough = true;
};

struct Assignment {
  /// One past the highest unit in use.
  unsigned used = 0;
  /// The variables other than shadows that found no place, and their units.
  llvm::SmallVector<unsigned, 0> homeless;
  unsigned missing = 0;
  /// A pinned variable whose register is taken.
  int conflict = -1;
};

/// Sets the place of each variable in the pool's file that can get one.
Assignment assign(Program &program, const Liveness &liveness, const Pool &pool);

/// Moves the shadows of VGPRs that fit from Scratch into the pool, and returns
/// how many AGPRs are then in use.
unsigned moveShadowsToAGPRs(Program &program, const Pool &pool);

/// Turns copies to and from Lanes into instructions on new VGPR variables.
void lowerLaneSpills(Program &program, unsigned numLanes);

/// Turns all lanes on around whole-wave code, with EXEC saved at `place`.
void bracketWholeWaveCode(Program &program, unsigned place);

/// Drops a restore of EXEC that the next instruction makes again.
void dropRedundantRestores(Program &program);

/// Replaces the body of the function. The spill area is `scratchUnits` long.
void emit(const Program &program, FuncOp func, unsigned scratchUnits);

/// The index of the spill area among the frame's objects, once it is added.
unsigned addSpillArea(FuncOp func, unsigned bytes);
void recordScalarSpills(FuncOp func, unsigned count);

} // namespace gcn::alloc

#endif // GCN_PASSES_ALLOCATE_STEPS_H
