//===- PassNames.h - The passes of LLVM that we rely on ---------*- C++ -*-===//
//
// The pipeline is cut, and passes get their guards, by these names. A name that
// LLVM dropped would lose a guard in silence, so test/Bridge/Compat looks for
// each in llc's pipeline.
//
//===----------------------------------------------------------------------===//

#ifndef GCN_LIB_BRIDGE_COMPAT_PASSNAMES_H
#define GCN_LIB_BRIDGE_COMPAT_PASSNAMES_H

#include "llvm/ADT/StringRef.h"

namespace gcn::pass {

inline constexpr llvm::StringLiteral
    ordersByCalls = "DummyCGSCCPass",
    expandsInstructions = "expand-ir-insts",
    optimizesAtomics = "amdgpu-atomic-optimizer",
    expandsAtomics = "atomic-expand", structurizes = "structurizecfg",
    marksUniformLoads = "amdgpu-annotate-uniform",
    translatesIR = "irtranslator", selectsBanks = "regbankselect",
    fixesScalarCopies = "si-fix-sgpr-copies",
    finishesSelection = "finalize-isel", foldsOperands = "si-fold-operands",
    combinesDPP = "gcn-dpp-combine", shrinks = "si-shrink-instructions",
    propagatesClobbers = "reg-usage-propagation", forwardsCopies = "machine-cp",
    fixesVectorCopies = "si-fix-vgpr-copies", expandsPseudos = "postrapseudos",
    schedulesLate = "postmisched", insertsWaits = "si-insert-waitcnts",
    padsHazards = "post-RA-hazard-rec",
    insertsDelays = "amdgpu-insert-delay-alu",
    awaitsSGPRs = "amdgpu-wait-sgpr-hazards",
    encodesHighVGPRs = "amdgpu-lower-vgpr-encoding",
    relaxesBranches = "branch-relaxation";

} // namespace gcn::pass

#endif // GCN_LIB_BRIDGE_COMPAT_PASSNAMES_H
