//===- EdgeKernels.h - One operation on its edge values ---------*- C++ -*-===//

#ifndef GCN_FUZZ_EDGEKERNELS_H
#define GCN_FUZZ_EDGEKERNELS_H

#include "Case.h"
#include "Operations.h"

namespace gcn::fuzz {

/// A form has a letter for each operand: `v` for a divergent value, `s` for a
/// uniform one, and `c` for a constant.
llvm::ArrayRef<llvm::StringRef> getForms(const Operation &operation);

Case makeEdgeKernel(const Operation &operation, llvm::StringRef form,
                    const Target &target);

} // namespace gcn::fuzz

#endif // GCN_FUZZ_EDGEKERNELS_H
