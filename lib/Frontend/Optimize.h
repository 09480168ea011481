//===- Optimize.h - Device libraries and LLVM's optimiser -------*- C++ -*-===//

#ifndef GCN_LIB_FRONTEND_OPTIMIZE_H
#define GCN_LIB_FRONTEND_OPTIMIZE_H

#include "gcn/Frontend/Input.h"

namespace gcn {

struct LibrarySettings {
  bool isFiniteOnly = false, isUnsafe = false, flushesDenormals = false;
  bool roundsSqrtCorrectly = true;
  /// Further bitcode files to link.
  std::vector<std::string> files;
};

/// Whether the module calls the ROCm device libraries and must be complete. An
/// object with no kernel is itself a library, and its user links it.
bool needsDeviceLibraries(const Unit &unit);

/// Links in what the module uses of the libraries, as internal functions.
mlir::LogicalResult linkDeviceLibraries(Unit &unit,
                                        const LibrarySettings &settings);

/// Runs what `opt` runs at the same level.
mlir::LogicalResult optimize(Unit &unit);

} // namespace gcn

#endif // GCN_LIB_FRONTEND_OPTIMIZE_H
