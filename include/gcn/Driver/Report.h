//===- Report.h - What a compile did ----------------------------*- C++ -*-===//

#ifndef GCN_DRIVER_REPORT_H
#define GCN_DRIVER_REPORT_H

#include "gcn/Passes/Rewrites.h"

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace gcn {

/// What a function needs, with all that it calls.
struct Resources {
  unsigned sgprs = 0, vgprs = 0, agprs = 0;
  unsigned spilledSGPRs = 0, spilledVGPRs = 0;
  /// Bytes for each lane.
  uint64_t scratch = 0;
  /// Bytes for each workgroup, without dynamic LDS.
  unsigned lds = 0;
};

/// The values of one source line that the native allocator spilled.
struct SpillReport {
  /// The line is 0 if the input has none.
  std::string file;
  unsigned line = 0;
  /// "lanes", "agprs" or "scratch".
  std::string home;
  unsigned bytes = 0, stores = 0, reloads = 0;
};

struct FunctionReport {
  std::string name;
  bool isKernel = false;
  /// The route really taken, as --isel and --regalloc spell it. "input" for a
  /// step that the input was past, and "none" for one that was not reached.
  std::string isel = "none", regalloc = "none";
  /// Why `auto` left a step to LLVM; otherwise empty.
  std::string iselReason, regallocReason;
  std::vector<SpillReport> spills;
  /// Known only where the emitter ran.
  std::optional<Resources> resources;
  /// By the rewrite's name.
  std::map<std::string, RewriteLog> rewrites;
};

struct Report {
  void printTable(llvm::raw_ostream &out) const;
  void printJSON(llvm::raw_ostream &out) const;

  std::string chip, features;
  /// In the order of the code.
  std::vector<FunctionReport> functions;
};

} // namespace gcn

#endif // GCN_DRIVER_REPORT_H
