//===- Steps.h - From SSA form to registers ---------------------*- C++ -*-===//
//
// In the order in which they run.
//
//===----------------------------------------------------------------------===//

#ifndef GCN_PASSES_ALLOCATE_STEPS_H
#define GCN_PASSES_ALLOCATE_STEPS_H

#include "gcn/Passes/Allocate.h"
#include "gcn/Passes/Strategy.h"

namespace gcn::alloc {

/// Leaves SSA form. Variables that a copy relates become one wherever their
/// lives allow, and a copy of a constant that remains becomes that constant.
void coalesce(Program &program, bool mergesPins);

/// Drops copies and constants that nothing reads.
void dropUnreadMoves(Program &program);

/// Brings the pressure on `file` down by `excess` to `limit` units, with copies
/// to and from spill slots in Lanes or Scratch. Fails if some instruction needs
/// more. A variable that is spilled everywhere is in a register only around its
/// uses. Across a call, `limitAtCalls` units stay.
mlir::LogicalResult spill(Program &program, const Strategy &strategy, File file,
                          unsigned limit, unsigned limitAtCalls,
                          unsigned excess,
                          const llvm::BitVector &spilledEverywhere);

/// Gives each connected part of a variable in these files its own variable.
void splitComponents(Program &program, unsigned files);

/// Moves reloads up, in their order, as far as the pressure allows.
void hoistReloads(Program &program, File file, int limit);

/// Moves the spill slots of VGPRs that fit from Scratch into the pool, and
/// returns how many AGPRs are then in use.
unsigned moveSpillSlotsToAGPRs(Program &program, const Strategy &strategy,
                               const Pool &pool);

/// Turns copies to and from Lanes into instructions on new VGPR variables.
void lowerLaneSpills(Program &program);

/// Reports an error unless each instruction of `allocated` reads the values
/// that it reads in `source`, on every path and in every lane.
mlir::LogicalResult checkAllocation(const Program &source,
                                    const Program &allocated);

/// Turns all lanes on around whole-wave code, with EXEC saved at `place`.
void bracketWholeWaveCode(Program &program, unsigned place);

/// Drops a restore of EXEC that the next instruction makes again.
void dropRedundantRestores(Program &program);

/// Replaces the body of the function.
void emit(const Program &program, FuncOp func);

/// The index of the spill area among the frame's objects, once it is added.
unsigned addSpillArea(FuncOp func, unsigned bytes);
void recordScalarSpills(FuncOp func, unsigned count);
/// Has a called function's prologue save the inactive lanes that it writes.
void recordWholeWaveRegisters(const Program &program, FuncOp func);

} // namespace gcn::alloc

#endif // GCN_PASSES_ALLOCATE_STEPS_H
