//===- Options.h - What to compile, and how ---------------------*- C++ -*-===//

#ifndef GCN_DRIVER_OPTIONS_H
#define GCN_DRIVER_OPTIONS_H

#include "gcn/Passes/Patterns.h"

#include "llvm/Support/Error.h"

#include "gcn/Passes/Allocate.h"
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace mlir {
class OpPassManager;
} // namespace mlir

namespace gcn {

enum class OutputKind {
  /// Linked, and ready to load.
  CodeObject,
  Object,
  Assembly,
  MachineIR,
  /// The gcn dialect.
  Text,
  Bytecode
};

enum class Selector { Auto, Native, LLVM, LLVMGlobal };
enum class Allocator { Auto, Native, LLVM };

/// A user's passes, which run on each gcn.func that reaches `stage`: after the
/// rewrites, and before the stage check.
struct StagePasses {
  Stage stage;
  /// Called once for each thread of a compile. The manager is on `gcn.func`.
  std::function<mlir::LogicalResult(mlir::OpPassManager &)> populate;
};

/// A user's patterns, which run just before the user's passes.
struct StagePatterns {
  Stage stage;
  PatternFile file;
};

struct CompileOptions {
  /// Sets an option by the name and the value that gcnc's command line gives
  /// it, such as ("stop-at", "selected") or ("O", "2").
  llvm::Error set(llvm::StringRef name, llvm::StringRef value);
  /// Fails if the options contradict each other.
  llvm::Error check() const;
  /// `emit`, or else text if there is a stage to stop at, or else a code
  /// object.
  OutputKind getOutputKind() const;
  /// The stage of the output; none for an output that the emitter makes.
  std::optional<Stage> getOutputStage() const;

  /// May be empty if the input names its target.
  std::string chip;
  /// Such as "+wavefrontsize64,-xnack".
  std::string features;
  /// 4, 5 or 6. With 0, the input's own, or else 6.
  unsigned codeObjectVersion = 0;
  unsigned optLevel = 3;
  /// Threads for one compile; 0 is one for each core.
  unsigned jobs = 1;
  std::optional<OutputKind> emit;
  std::optional<Stage> stopAt;
  /// The stage that a Machine IR input is in.
  std::optional<Stage> startAt;
  Selector isel = Selector::Auto;
  Allocator regalloc = Allocator::Auto;
  /// Demands on every kernel, which only the native allocator meets.
  AllocationOptions allocation;
  /// Our checks after every pass, and LLVM's machine verifier.
  bool verify = false;
  /// Whether any multiply and add may fuse, even without a flag that says so.
  bool fusesFloatOps = false;
  /// The folder of ocml.bc and ockl.bc. Empty: the distribution's.
  std::string deviceLibPath;
  /// Names of rewrites to leave out.
  std::vector<std::string> disabled;
  /// Leaves out the stage check, to show what it protects from.
  bool isUnchecked = false;
  /// Whether the report gets the instruction mix and the occupancy.
  bool reportsCode = true;
  /// Whether it also gets register pressure and source lines.
  bool reportsPressure = false;
  std::vector<StagePatterns> patterns;
  std::vector<StagePasses> passes;
  /// Asked between passes, on any thread of the compile. Once it returns true,
  /// the compile fails.
  std::function<bool()> isCancelled;
};

} // namespace gcn

#endif // GCN_DRIVER_OPTIONS_H
