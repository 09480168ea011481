//===- UserCode.h - Options that bring a user's rewrites --------*- C++ -*-===//

#ifndef GCN_LIB_DRIVER_USERCODE_H
#define GCN_LIB_DRIVER_USERCODE_H

#include "gcn/Driver/Options.h"

namespace gcn {

/// `value` is `[STAGE:]FILE`.
llvm::Error addPatterns(CompileOptions &options, llvm::StringRef value);

/// `value` is `[STAGE:]PIPELINE`.
llvm::Error addPipeline(CompileOptions &options, llvm::StringRef value);

/// The plugin's passes stay registered for the life of the process.
llvm::Error loadPassPlugin(llvm::StringRef path);

} // namespace gcn

#endif // GCN_LIB_DRIVER_USERCODE_H
