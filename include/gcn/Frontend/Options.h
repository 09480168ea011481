//===- Options.h - How to read an input -------------------------*- C++ -*-===//

#ifndef GCN_FRONTEND_OPTIONS_H
#define GCN_FRONTEND_OPTIONS_H

#include "gcn/Dialect/Dialect.h"

namespace gcn {

/// Inputs past these are refused before they are parsed.
inline constexpr size_t maxInputBytes = size_t{256} << 20;
inline constexpr unsigned maxNesting = 1000;

struct InputOptions {
  /// May be empty if the input names its target.
  std::string chip;
  /// Such as "+wavefrontsize64,-xnack".
  std::string features;
  /// 4, 5 or 6. With 0, the input's own, or else 6.
  unsigned codeObjectVersion = 0;
  unsigned optLevel = 3;
  /// The stage that a Machine IR input is in.
  std::optional<Stage> startAt;
  /// Whether any multiply and add may fuse, even without a flag that says so.
  bool fusesFloatOps = false;
  /// Whether the object gets a table of the lines of MLIR input.
  bool emitsLines = false;
  /// Whether a failed cf.assert prints its message before it traps.
  bool printsAssertions = false;
  /// The folder of ocml.bc and ockl.bc. Empty: the distribution's.
  std::string deviceLibPath;
  /// Leaves out the stage check, to show what it protects from.
  bool isUnchecked = false;
};

} // namespace gcn

#endif // GCN_FRONTEND_OPTIONS_H
