//===- Route.h - The list of passes for a function --------------*- C++ -*-===//
//
// A route is the list of passes that takes a function to its output. Spans of
// LLVM's pipeline, the passes `gcn-llvm`, cut it into legs.
//
//===----------------------------------------------------------------------===//

#ifndef GCN_LIB_DRIVER_ROUTE_H
#define GCN_LIB_DRIVER_ROUTE_H

#include "gcn/Driver/Options.h"

#include "mlir/Pass/PassManager.h"

#include <list>

namespace llvm {
class MachineFunction;
} // namespace llvm

namespace gcn {

/// What `--disable` may name, besides selection rules.
inline constexpr llvm::StringLiteral optionalPasses[] = {
    "same-val-zero", "sink",         "share-products", "merge-accesses",
    "hi16-pack",     "copy-forward", "early-clobber",  "setreg-nop"};

/// All that a function's route depends on, besides the options.
struct Needs {
  auto tie() const {
    return std::tie(start, isInLLVM, isNative, isTrusted, mayAllocate,
                    hasDemands, isUnderWay);
  }
  bool operator<(const Needs &other) const { return tie() < other.tie(); }

  Stage start = Stage::Banked;
  /// Whether LLVM's selector has yet to bring it there.
  bool isInLLVM = false;
  /// Whether it is the native selector's code.
  bool isNative = false;
  /// Whether no user has had a hand in it, so that it needs fewer checks.
  bool isTrusted = false;
  /// Whether the native allocator may have it, and whether it must.
  bool mayAllocate = false, hasDemands = false;
  /// Whether it is on a change of route, and has had the passes of `start`.
  bool isUnderWay = false;
};

/// Passes of ours that run without LLVM's in between.
struct Leg {
  Leg(mlir::MLIRContext &context, Stage stage)
      : first(stage), last(stage),
        passes(&context, FuncOp::getOperationName()) {}

  Stage first, last;
  mlir::PassManager passes;
  /// Whether LLVM has the function before the leg.
  bool startsInLLVM = false;
  /// If this says no, the function can stay there. Null for always.
  bool (*hasWork)(const llvm::MachineFunction &) = nullptr;
  bool isTrusted = true, allocates = false;
  /// Whether the output is the code at the end of this leg.
  bool isStop = false;
};
using Route = std::list<Leg>;

/// Whether kernels go to the native selector first, on a chip of this name.
bool triesNativeSelector(const CompileOptions &options);
bool triesNativeAllocator(const CompileOptions &options);
bool hasUserPasses(const CompileOptions &options, Stage stage);

/// Needs for LLVM IR, which goes to our selector or else to one of LLVM's.
Needs getNeedsOfIR(const CompileOptions &options, bool isNative);

mlir::FailureOr<Route> planRoute(const CompileOptions &options, Needs needs,
                                 std::optional<Stage> stop,
                                 mlir::MLIRContext &context);

/// One pass on each line, in a form that runs on a builtin module.
void printRoute(Route &route, llvm::raw_ostream &out);

} // namespace gcn

#endif // GCN_LIB_DRIVER_ROUTE_H
