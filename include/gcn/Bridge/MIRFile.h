//===- MIRFile.h - Machine IR as text ---------------------------*- C++ -*-===//

#ifndef GCN_BRIDGE_MIRFILE_H
#define GCN_BRIDGE_MIRFILE_H

#include "gcn/Bridge/Target.h"
#include "gcn/Dialect/Ops.h"

#include "mlir/IR/OwningOpRef.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace gcn {

struct MIRImportOptions {
  TargetName target;
  /// None: the stage that the file records or that its code shows.
  std::optional<Stage> stage;
  /// Allocated and final code can look alike. If set, such code is refused;
  /// otherwise it is taken as allocated.
  bool needsCertainStage = false;
};

/// Null after an error.
mlir::OwningOpRef<ModuleOp> importMIR(llvm::MemoryBufferRef file,
                                      const MIRImportOptions &options,
                                      mlir::MLIRContext &context);

mlir::LogicalResult exportMIR(ModuleOp module, llvm::raw_ostream &out);

} // namespace gcn

#endif // GCN_BRIDGE_MIRFILE_H
