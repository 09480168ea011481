//===- Encodings.h - One encoding for patterns to see -----------*- C++ -*-===//

#ifndef GCN_PASSES_PDL_ENCODINGS_H
#define GCN_PASSES_PDL_ENCODINGS_H

#include "gcn/Dialect/InstBuilder.h"

namespace gcn {

/// Gives short vector instructions their long encoding while patterns run.
class LongEncodings {
public:
  /// Widens those whose long form is among `opcodes`, and whose short form is
  /// not.
  LongEncodings(FuncOp func, llvm::ArrayRef<unsigned> opcodes);

  void forget(mlir::Operation *erased) { originals.erase(erased); }
  /// Gives those that are left their own encoding back.
  void restore(FuncOp func);

private:
  llvm::DenseMap<mlir::Operation *, InstDraft> originals;
};

} // namespace gcn

#endif // GCN_PASSES_PDL_ENCODINGS_H
