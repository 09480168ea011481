//===- GPUDialect.h - A kernel as a gpu.module ------------------*- C++ -*-===//

#ifndef GCN_FUZZ_GPUDIALECT_H
#define GCN_FUZZ_GPUDIALECT_H

#include "Case.h"

namespace gcn::fuzz {

/// For a case with `isGPUDialect`.
void printGPUModule(const Case &test, llvm::raw_ostream &out);

} // namespace gcn::fuzz

#endif // GCN_FUZZ_GPUDIALECT_H
