//===- CodeObject.h - The parts of a linked object --------------*- C++ -*-===//

#ifndef GCN_OBJECT_CODEOBJECT_H
#define GCN_OBJECT_CODEOBJECT_H

#include "gcn/Bridge/Target.h"

#include "llvm/Support/AMDHSAKernelDescriptor.h"

#include <map>
#include <optional>
#include <vector>

namespace gcn {

/// It points into the bytes that it was read from.
struct CodeObject {
  struct Symbol {
    llvm::StringRef name;
    uint64_t address, size;
    /// As ELF has them.
    uint8_t binding, visibility;
  };

  struct Function : Symbol {
    llvm::StringRef code;
    /// Only a kernel has one.
    std::optional<llvm::amdhsa::kernel_descriptor_t> descriptor;
  };

  struct Section {
    llvm::StringRef name;
    uint64_t address, size, alignment;
    bool isWritable;
    /// Empty if the section is all zeros.
    llvm::StringRef bytes;
    std::vector<Symbol> symbols;
  };

  static llvm::Expected<CodeObject> read(llvm::StringRef bytes);

  /// Such as `gfx942:xnack-`.
  std::string targetId;
  /// With the wave size of the first kernel.
  TargetName target;
  unsigned version;
  /// As YAML.
  std::string metadata;
  /// Both by address.
  std::vector<Function> functions;
  std::vector<Section> data;
  /// The symbol whose address the loader puts at each of these.
  std::map<uint64_t, llvm::StringRef> addressTable;
};

bool isRelocatable(llvm::StringRef object);
/// The linker trusts its input, so a user's must pass this first.
llvm::Error checkRelocatable(llvm::StringRef object);

} // namespace gcn

#endif // GCN_OBJECT_CODEOBJECT_H
