//===- CodeObject.h - Load a kernel from a code object ----------*- C++ -*-===//

#ifndef GCN_LIB_SIM_CODEOBJECT_H
#define GCN_LIB_SIM_CODEOBJECT_H

#include "Chip.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/AMDHSAKernelDescriptor.h"

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace gcn::sim {

/// Where address 0 of the code object lies in the simulated address space.
inline constexpr uint64_t imageBase = uint64_t(1) << 36;

struct Segment {
  uint64_t begin, end;
  bool writable, executable;
};

/// An entry of the metadata's argument list.
struct Parameter {
  std::string kind;
  uint64_t offset, size;

  bool isHidden() const { return llvm::StringRef(kind).starts_with("hidden_"); }
};

/// A relocated code object, and what it says of one of its kernels.
struct Kernel {
  Chip chip;
  llvm::MutableArrayRef<uint8_t> image;
  /// From calloc, so that pages which the kernel never touches cost nothing.
  std::unique_ptr<void, llvm::FreeDeleter> imageStorage;
  std::vector<Segment> segments;
  llvm::amdhsa::kernel_descriptor_t descriptor;
  /// Addresses in the image.
  uint64_t descriptorAddress, entry;
  std::vector<Parameter> parameters;
  uint64_t kernargSize, maxThreads;
  std::optional<std::array<uint64_t, 3>> requiredBlock;
  /// What the descriptor allocates. AGPRs start at `firstAgpr`.
  unsigned numSgprs, numVectorRegisters, firstAgpr;

  const Segment *findSegment(uint64_t address) const;
};

llvm::Expected<Kernel> loadKernel(llvm::ArrayRef<uint8_t> object,
                                  llvm::StringRef name);

/// FILE:LINE:COLUMN of the instruction at each address, or an empty string.
llvm::SmallVector<std::string>
findSourceLocations(llvm::ArrayRef<uint8_t> object,
                    llvm::ArrayRef<uint64_t> addresses);

} // namespace gcn::sim

#endif // GCN_LIB_SIM_CODEOBJECT_H
