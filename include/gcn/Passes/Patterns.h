//===- Patterns.h - Users' rewrites in PDL and PDLL -------------*- C++ -*-===//
//
// docs/research.md explains how to write them.
//
//===----------------------------------------------------------------------===//

#ifndef GCN_PASSES_PATTERNS_H
#define GCN_PASSES_PATTERNS_H

#include "gcn/Passes/Log.h"

#include "llvm/Support/Error.h"

namespace gcn {

/// One replacement by a pattern, just before it is made.
struct Firing {
  llvm::StringRef pattern;
  /// What the pattern has matched and built.
  llvm::ArrayRef<mlir::Operation *> ops;
  mlir::Operation *replaced;
  mlir::ValueRange replacements;
};

struct PatternFile {
  /// Reads PDL; or, if the name ends in `.pdll`, runs `mlir-pdll`.
  static llvm::Expected<PatternFile> read(llvm::StringRef path);

  /// Applies the patterns until nothing changes, and verifies the function. The
  /// logs are by the patterns' names. It runs no stage check.
  mlir::LogicalResult apply(FuncOp func,
                            std::map<std::string, RewriteLog> &logs) const;

  /// What messages call it, and the patterns as PDL.
  std::string name, text;
  /// If set, sees each firing.
  std::function<void(const Firing &)> observer = nullptr;
};

} // namespace gcn

#endif // GCN_PASSES_PATTERNS_H
