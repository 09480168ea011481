//===- Figures.h - What the forms of the report share -----------*- C++ -*-===//

#ifndef GCN_LIB_REPORT_FIGURES_H
#define GCN_LIB_REPORT_FIGURES_H

#include "gcn/Report/Report.h"

namespace gcn {

llvm::SmallVector<std::pair<llvm::StringRef, uint64_t>>
listResources(const Resources &needs);

llvm::StringRef getSpelling(Occupancy::Limit limit);

/// A table's cells for listResources(), the waves and their limit.
void appendFigures(llvm::SmallVectorImpl<std::string> &row,
                   const FunctionReport &function);

} // namespace gcn

#endif // GCN_LIB_REPORT_FIGURES_H
