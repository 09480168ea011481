//===- Report.h - What a compile did ----------------------------*- C++ -*-===//

#ifndef GCN_REPORT_REPORT_H
#define GCN_REPORT_REPORT_H

#include "gcn/Machine/Occupancy.h"
#include "gcn/Passes/Log.h"
#include "llvm/Support/MemoryBufferRef.h"

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace llvm {
class MachineFunction;
class MCContext;
} // namespace llvm

namespace gcn {

/// What a function needs, with all that it calls.
struct Resources {
  /// What a function that is about to be emitted knows itself.
  static Resources of(const llvm::MachineFunction &function);
  /// Adds what the emitter has summed up over the call graph.
  void addTotals(llvm::StringRef function, llvm::MCContext &symbols,
                 const Chip &chip);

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

std::vector<SpillReport> describeSpills(llvm::ArrayRef<Spill> spills);

/// The 32-bit registers that hold a value.
struct LiveRegisters {
  unsigned sgprs = 0, vgprs = 0, agprs = 0;
};

struct SourceLine {
  std::string file;
  unsigned line = 0;
  /// Empty unless the line is in the input itself.
  std::string text;
  unsigned instructions = 0;
  LiveRegisters peak;
};

/// A function's own instructions, as they are in the object.
struct CodeSummary {
  struct Point {
    LiveRegisters live;
    /// An index in `lines`.
    std::optional<unsigned> line;
  };

  /// With the function's own features.
  const Chip *chip = nullptr;
  /// The largest workgroup that may run it.
  unsigned threads = 0;
  /// If so, a launch can lower the occupancy.
  bool usesDynamicLDS = false;
  /// The number of instructions of each kind.
  std::vector<std::pair<std::string, unsigned>> mix;
  /// A point for each instruction, and their lines in order. Both are empty
  /// without the option `pressure`.
  std::vector<Point> pressure;
  std::vector<SourceLine> lines;
};

/// For a function that is about to be emitted. With `input`, it also gets the
/// pressure, and the lines, which it quotes from there.
CodeSummary summarize(const llvm::MachineFunction &function,
                      std::optional<llvm::MemoryBufferRef> input);

struct FunctionReport {
  /// None unless it is a kernel that the emitter has seen.
  std::optional<Occupancy> getOccupancy() const;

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
  std::optional<CodeSummary> code;
  /// By the rewrite's name.
  std::map<std::string, RewriteLog> rewrites;
  /// How often each selection rule fired.
  std::map<std::string, unsigned> rules;
};

struct Report {
  void printTable(llvm::raw_ostream &out) const;
  void printJSON(llvm::raw_ostream &out) const;
  /// How often each rewrite, pattern and selection rule fired, in all.
  void printStatistics(llvm::raw_ostream &out) const;
  /// One page that needs no other file and has no script.
  void printHTML(llvm::raw_ostream &out) const;

  std::string chip, features;
  /// In the order of the code.
  std::vector<FunctionReport> functions;
};

} // namespace gcn

#endif // GCN_REPORT_REPORT_H
