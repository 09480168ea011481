//===- LibraryCorrections.h - Faults of the device libraries ----*- C++ -*-===//

#ifndef GCN_LIB_FRONTEND_LIBRARYCORRECTIONS_H
#define GCN_LIB_FRONTEND_LIBRARYCORRECTIONS_H

#include "llvm/Support/Error.h"

namespace llvm {
class Module;
} // namespace llvm

namespace gcn {

class Chip;

/// Corrects the functions that some release of ROCm gets wrong.
llvm::Error correctLibrary(llvm::Module &library);

/// Reports each call to a linked function that cannot work on the chip.
void checkLibraryCalls(const llvm::Module &module, const Chip &chip);

} // namespace gcn

#endif // GCN_LIB_FRONTEND_LIBRARYCORRECTIONS_H
