//===- UserCode.h - Options that bring a user's rewrites --------*- C++ -*-===//

#ifndef GCN_LIB_DRIVER_USERCODE_H
#define GCN_LIB_DRIVER_USERCODE_H

#include "gcn/Driver/Options.h"

namespace gcn {

/// `value` is `[STAGE:]FILE`.
llvm::Error addPatterns(CompileOptions &options, llvm::StringRef value);

/// `value` is `[STAGE:]PIPELINE`.
llvm::Error addPasses(CompileOptions &options, llvm::StringRef value);

/// `path` has one pass on each line, as printPipeline() gives them.
llvm::Error readPipeline(CompileOptions &options, llvm::StringRef path);

/// `value` is `NAME: LEFT => RIGHT`.
llvm::Error addRule(CompileOptions &options, llvm::StringRef value);

/// Appends the passes of a textual pipeline, or says on `errors` why not.
mlir::LogicalResult parsePasses(llvm::StringRef text,
                                mlir::OpPassManager &manager,
                                llvm::raw_ostream &errors = llvm::nulls());

/// The plugin's passes stay registered for the life of the process.
llvm::Error loadPassPlugin(llvm::StringRef path);

} // namespace gcn

#endif // GCN_LIB_DRIVER_USERCODE_H
