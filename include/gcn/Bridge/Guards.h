//===- Guards.h - Keeping LLVM 22's passes from going wrong -----*- C++ -*-===//
//
// Each guard steers one of LLVM's passes or analyses round a fault of its own.
// docs/errata.md lists the faults.
//
//===----------------------------------------------------------------------===//

#ifndef GCN_BRIDGE_GUARDS_H
#define GCN_BRIDGE_GUARDS_H

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"

namespace llvm {
template <typename Unit, typename... Extra>
class AnalysisManager;
class Function;
class Instruction;
class Module;
class Pass;
class PassBuilder;
class TargetMachine;
} // namespace llvm

namespace gcn {

class Chip;

/// Guards the pipelines of `builder`. Call it before LLVM's analyses are
/// registered with `analyses`.
void registerGuards(llvm::PassBuilder &builder,
                    llvm::AnalysisManager<llvm::Function> &analyses);

/// A pass of LLVM's code generator, between the guards that it needs.
llvm::SmallVector<llvm::Pass *, 4> withGuards(llvm::Pass *pass,
                                              llvm::StringRef name);

/// LLVM's structurizer hoists a cheap value out of an `else` and hands it to
/// the flow blocks on the way. Unless the `if` and the `else` are all that
/// meet, other paths then get the wrong value. An empty block after each such
/// `else` hides the value from it. Returns whether there was one.
bool hideValuesFromStructurizer(llvm::Function &function);

/// LLVM's atomic optimiser has one lane do a wave's atomics. These two go
/// around it, and disguise the atomics for which that changes the outcome.
void hideAtomicsFromOptimizer(llvm::Function &function);
void restoreHiddenAtomics(llvm::Function &function);

/// The guards that precede every pass, on every route.
void guardModule(llvm::Module &module, const Chip &chip);

/// `infer-address-spaces` moves a `ptrmask` above a cast to a flat pointer, and
/// so masks a segment's null, which is all ones. This makes such a mask an
/// offset. Returns whether there was one.
bool expandFlatPointerMasks(llvm::Function &function);

/// Gives each 16-bit value of the function a whole register, on the chips where
/// LLVM would pair them. It can then lose one half or miss its hazards.
void avoidHalfRegisters(llvm::Function &function,
                        const llvm::TargetMachine &machine);

/// The intrinsics for gfx1250's matrix products can negate a factor, but the
/// bits for that must be zero (CDNA5 ISA, 7.12). If `op` is such a call, this
/// negates the factor beforehand.
void negateFactorsBeforehand(llvm::Instruction &op);

/// Where the optimiser pads a vector operation on floats with elements that
/// were only copied, has those keep their bits.
void restoreCopiedElements(llvm::Module &module);

} // namespace gcn

#endif // GCN_BRIDGE_GUARDS_H
