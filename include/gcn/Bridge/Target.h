//===- Target.h - LLVM's target machine -------------------------*- C++ -*-===//

#ifndef GCN_BRIDGE_TARGET_H
#define GCN_BRIDGE_TARGET_H

#include "llvm/Support/Error.h"

#include <memory>

namespace llvm {
class Function;
class MachineFunction;
class Module;
class TargetMachine;
} // namespace llvm

namespace gcn {

class Chip;

inline constexpr unsigned defaultCodeObjectVersion = 6;

struct TargetName {
  /// `chip` may be empty, or a target id such as `gfx942:xnack+`.
  static llvm::Expected<TargetName> parse(llvm::StringRef chip,
                                          llvm::StringRef features);

  std::string chip, features;
};

/// Settles the target between what was asked for and what the module says. It
/// gives the module a triple and a layout, and its functions the features.
llvm::Expected<TargetName> settleTarget(llvm::Module &module, TargetName asked);

/// For LLVM's parsers, which need the layout before they read alignments.
std::optional<std::string> getDataLayout(llvm::StringRef, llvm::StringRef);

bool isKernel(const llvm::Function &function);
/// With the function's own features.
const Chip &getChip(const llvm::MachineFunction &function);

struct CodeGenSettings {
  unsigned optLevel = 3;
  bool usesGlobalISel = false;
  /// Whether any multiply and add may fuse, even without a flag that says so.
  bool fusesFloatOps = false;
};

/// The chip must exist.
std::unique_ptr<llvm::TargetMachine>
createTargetMachine(const TargetName &target, CodeGenSettings settings = {});

} // namespace gcn

#endif // GCN_BRIDGE_TARGET_H
