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
/// bits overflows the exponent. This leaves it none to expand, and returns
/// whether there was one.
bool narrowWideConversions(llvm::Function &function);

/// Brings the target of each branch into reach, before `branch-relaxation`.
llvm::Pass *createBranchIslandsPass();

} // namespace gcn

#endif // GCN_LIB_BRIDGE_GUARDS_PARTS_H
