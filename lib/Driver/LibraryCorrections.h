//===- LibraryCorrections.h - Faults of the device libraries ----*- C++ -*-===//

#ifndef GCN_LIB_DRIVER_LIBRARYCORRECTIONS_H
#define GCN_LIB_DRIVER_LIBRARYCORRECTIONS_H

namespace llvm {
class Module;
} // namespace llvm

namespace gcn {

class Chip;

/// Gives new bodies to the functions that some release of ROCm gets wrong.
void correctLibrary(llvm::Module &library);

/// Reports each call to a linked function that cannot work on the chip.
void checkLibraryCalls(const llvm::Module &module, const Chip &chip);

} // namespace gcn

#endif // GCN_LIB_DRIVER_LIBRARYCORRECTIONS_H
