//===- Trial.h - Compiling kernels, and judging their results ---*- C++ -*-===//

#ifndef GCN_FUZZ_TRIAL_H
#define GCN_FUZZ_TRIAL_H

#include "Case.h"
#include "Host/Memory.h"
#include "gcn/Driver/Options.h"
#include "gcn/Sim/Simulator.h"

#include <set>

namespace gcn::fuzz {

/// One way to compile.
struct Route {
  /// From `ISEL,REGALLOC`, and any further `,FLAG=VALUE` or `,FLAG` of gcnc.
  /// `verify` is on unless these turn it off.
  static llvm::Expected<Route> parse(llvm::StringRef name);

  /// Adds a flag of gcnc, whose value is empty for a switch.
  llvm::Error add(llvm::StringRef flag, llvm::StringRef value);

  std::string name;
  /// As gcnc takes them, but for `--verify`.
  std::string flags;
  CompileOptions options;
};

struct Verdict {
  enum Kind : uint8_t { Right, Refused, Wrong, Race, Hazard, Crash };

  bool isLike(const Verdict &other) const {
    return kind == other.kind && cause == other.cause;
  }

  Kind kind = Right;
  /// The cause has no names or numbers, so that like failures share it.
  std::string cause, detail;
  /// What the kernel left in its output, if it ran.
  std::vector<uint8_t> output;
  /// Whether the report names our selector and our allocator.
  bool isNative = false;
  /// Where the native allocator spilled to.
  std::set<std::string> spillHomes;
};

struct Entrant {
  const Case *test;
  const Expectation *expected;
};

/// The kernels must have one target and one language. They share a compile
/// where they can.
std::vector<Verdict> judge(llvm::ArrayRef<Entrant> entrants,
                           const Route &route);

/// Judges all but the results, which it leaves in the launch's buffers.
Verdict compileAndRun(const Case &test, const Route &route,
                      const sim::Launch &launch, const sim::Options &options,
                      uint64_t &steps);

/// Fills the tables that the compiler builds on first use, so that each of the
/// processes that compile starts with them.
void warmUp(llvm::LLVMContext &context, const Target &target);

} // namespace gcn::fuzz

#endif // GCN_FUZZ_TRIAL_H
