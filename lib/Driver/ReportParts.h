//===- ReportParts.h - What the forms of the report share -------*- C++ -*-===//

#ifndef GCN_LIB_DRIVER_REPORTPARTS_H
#define GCN_LIB_DRIVER_REPORTPARTS_H

#include "gcn/Driver/Report.h"

namespace llvm {
class MachineFunction;
} // namespace llvm

namespace gcn {

class Workspace;

/// For a function that is about to be emitted.
CodeSummary summarize(const llvm::MachineFunction &function,
                      const Workspace &workspace);

llvm::SmallVector<std::pair<llvm::StringRef, uint64_t>>
listResources(const Resources &needs);

llvm::StringRef getSpelling(Occupancy::Limit limit);

/// A table's cells for listResources(), the waves and their limit.
void appendFigures(llvm::SmallVectorImpl<std::string> &row,
                   const FunctionReport &function);

} // namespace gcn

#endif // GCN_LIB_DRIVER_REPORTPARTS_H
