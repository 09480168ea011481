//===- Lifted.h - Code that came from an object -----------------*- C++ -*-===//

#ifndef GCN_LIB_DRIVER_LIFTED_H
#define GCN_LIB_DRIVER_LIFTED_H

#include "Workspace.h"

namespace gcn {

/// Runs the user's passes on a module with the attribute `gcn.object`. Unless
/// the output is a stage, it is then assembled with nothing added.
mlir::LogicalResult compileLifted(Workspace &workspace, CompileResult &result);

} // namespace gcn

#endif // GCN_LIB_DRIVER_LIFTED_H
