//===- Parallel.h - One module on several threads ---------------*- C++ -*-===//

#ifndef GCN_LIB_DRIVER_PARALLEL_H
#define GCN_LIB_DRIVER_PARALLEL_H

#include "Backend.h"

namespace gcn {

/// Takes the functions of a large module to stage final on several threads, and
/// has `backend` adopt them. What it then emits is what one thread would.
mlir::LogicalResult compileInParallel(Workspace &workspace, Backend &backend);

} // namespace gcn

#endif // GCN_LIB_DRIVER_PARALLEL_H
