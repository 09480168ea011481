//===- Log.h - What the passes did to a function ----------------*- C++ -*-===//

#ifndef GCN_PASSES_LOG_H
#define GCN_PASSES_LOG_H

#include "gcn/Dialect/Banked.h"

#include <map>

namespace gcn {

struct RewriteLog {
  unsigned fired = 0;
  /// How often it declined, by reason.
  std::map<std::string, unsigned> declined;
};

/// One value that did not stay in its register.
struct Spill {
  /// Where the value is defined.
  mlir::Location location;
  /// "lanes", "agprs" or "scratch".
  llvm::StringRef home;
  unsigned bytes = 0, stores = 0, reloads = 0;
};

struct FunctionLog {
  /// By the name of the rewrite or pattern.
  std::map<std::string, RewriteLog> rewrites;
  /// How often each selection rule fired.
  std::map<std::string, unsigned> rules;
  std::vector<Spill> spills;
  Refusal refusal;
};

} // namespace gcn

#endif // GCN_PASSES_LOG_H
