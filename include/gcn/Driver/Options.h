//===- Options.h - What to compile, and how ---------------------*- C++ -*-===//

#ifndef GCN_DRIVER_OPTIONS_H
#define GCN_DRIVER_OPTIONS_H

#include "gcn/Frontend/Options.h"
#include "gcn/Passes/Allocate.h"
#include "gcn/Passes/Patterns.h"
#include "gcn/Passes/Select.h"

#include <functional>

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

/// What to print on standard error about the passes, as mlir-opt would.
struct Instrumentation {
  bool isOn() const {
    return !printsBefore.empty() || !printsAfter.empty() || timesPasses;
  }
  /// Names of passes, or "all".
  std::vector<std::string> printsBefore, printsAfter;
  bool printsOnlyChanges = false, timesPasses = false;
};

struct CompileOptions : InputOptions {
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

  /// Threads for one compile; 0 is one for each core.
  unsigned jobs = 1;
  std::optional<OutputKind> emit;
  std::optional<Stage> stopAt;
  Selector isel = Selector::Auto;
  Allocator regalloc = Allocator::Auto;
  /// Demands on every kernel, which only the native allocator meets.
  AllocationOptions allocation;
  /// Our checks after every pass, and LLVM's machine verifier.
  bool verify = false;
  /// Names of optional passes and of selection rules to leave out.
  std::vector<std::string> disabled;
  /// Tried before the selector's own.
  std::vector<Rule> rules;
  /// Whether the report gets the instruction mix and the occupancy.
  bool reportsCode = true;
  /// Whether it also gets register pressure and source lines.
  bool reportsPressure = false;
  std::vector<StagePatterns> patterns;
  std::vector<StagePasses> passes;
  /// Set by the option `pipeline`, which puts `passes` in place of the default
  /// ones. It has the pass that ends each stage, where that is not LLVM's.
  std::optional<std::map<Stage, std::string>> stageExits;
  Instrumentation instrumentation;
  /// Asked between passes, on any thread of the compile. Once it returns true,
  /// the compile fails.
  std::function<bool()> isCancelled;
};

} // namespace gcn

#endif // GCN_DRIVER_OPTIONS_H
