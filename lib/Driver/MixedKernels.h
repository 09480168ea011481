//===- MixedKernels.h - Machine instructions in ordinary code ---*- C++ -*-===//

#ifndef GCN_LIB_DRIVER_MIXEDKERNELS_H
#define GCN_LIB_DRIVER_MIXEDKERNELS_H

#include "gcn/Frontend/LLVMIR.h"

namespace gcn {

/// Moves the gcn instructions of ordinary functions to `insts`, and leaves
/// calls in their place, which LLVM's optimiser can work around.
mlir::LogicalResult outlineInstructions(mlir::Operation *module,
                                        std::vector<InlineInst> &insts);

} // namespace gcn

#endif // GCN_LIB_DRIVER_MIXEDKERNELS_H
