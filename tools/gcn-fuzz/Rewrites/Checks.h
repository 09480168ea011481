//===- Checks.h - Whether rules and patterns keep results -------*- C++ -*-===//

#ifndef GCN_TOOLS_GCN_FUZZ_REWRITES_CHECKS_H
#define GCN_TOOLS_GCN_FUZZ_REWRITES_CHECKS_H

#include "Trial.h"

#include "llvm/Support/MemoryBufferRef.h"

#include <map>

namespace gcn::fuzz {

/// Checks rewrites one firing at a time, and prints each counterexample.
class RewriteChecker {
public:
  RewriteChecker(const Route &route, llvm::raw_ostream &out)
      : route(route), out(out) {}

  /// Draws kernels from the rule's left side until it has fired in `count` of
  /// them. LLVM's selector compiles the other side.
  void checkRule(const Rule &rule, llvm::ArrayRef<Target> targets,
                 unsigned count);
  /// Cuts each firing of the route's patterns out of a kernel's compile.
  llvm::Error checkPatterns(llvm::MemoryBufferRef kernel, const Target &target);

  /// Prints the sums. False if a rewrite is wrong, or if `needsAll` and one was
  /// not checked.
  bool finish(bool needsAll);

private:
  struct Tally {
    unsigned right = 0;
    bool isWrong = false;
    /// Why firings were left out, if any were.
    std::string gap;
  };
  void record(const std::string &name, const Target &target,
              const llvm::Twine &code,
              llvm::Expected<std::string> counterexample);

  const Route &route;
  llvm::raw_ostream &out;
  std::map<std::string, Tally> tallies;
  /// Rules that fired in another's kernel, which was right.
  std::set<std::string> bystanders;
  /// The firings of patterns so far, as text.
  std::set<std::string> seen;
};

} // namespace gcn::fuzz

#endif // GCN_TOOLS_GCN_FUZZ_REWRITES_CHECKS_H
