//===- Parts.h - The guards that only Guards.cpp places ---------*- C++ -*-===//

#ifndef GCN_LIB_BRIDGE_GUARDS_PARTS_H
#define GCN_LIB_BRIDGE_GUARDS_PARTS_H

#include "gcn/Bridge/Guards.h"

namespace gcn {

/// Replaces the uniformity analysis of the new pass manager.
void registerSoundUniformity(llvm::AnalysisManager<llvm::Function> &analyses);
/// Corrects that of the legacy pass manager, for the pass that follows.
llvm::Pass *createUniformityRepairPass();

/// LLVM's expansion of conversions between floats and integers of more than 128
/// bits overflows the exponent, and it rounds twice on the way to bf16. This
/// leaves it none of those, and returns whether there was one.
bool narrowWideConversions(llvm::Function &function);

/// Rewrites the operations that SelectionDAG or `amdgpu-codegenprepare` would
/// get wrong.
void avoidSelectorFaults(llvm::Function &function);
llvm::Pass *createDivergentPhiGuard();

/// Brings the target of each branch into reach, before `branch-relaxation`.
llvm::Pass *createBranchIslandsPass();

/// Before gfx942, a release to the workgroup does not await the wave's stores,
/// and a later release to the device awaits only those of its own wave. In a
/// module that has the second kind, this has the first kind wait.
void completeWorkgroupReleases(llvm::Module &module, const Chip &chip);

} // namespace gcn

#endif // GCN_LIB_BRIDGE_GUARDS_PARTS_H
