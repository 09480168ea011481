//===- Liveness.h - Which units are live where ------------------*- C++ -*-===//
//
// Each lane follows a path through the blocks, and so does the wave as a whole.
// A vector write reaches only the lanes that are on its path, so the same
// liveness serves both.
//
//===----------------------------------------------------------------------===//

#ifndef GCN_PASSES_ANALYSIS_LIVENESS_H
#define GCN_PASSES_ANALYSIS_LIVENESS_H

#include "gcn/Passes/Analysis/Program.h"

#include <array>

namespace gcn::alloc {

struct Live {
  unsigned variable;
  UnitMask units;
};

/// Adjacent units that are live from one slot to another, inclusive. A node
/// reads in an even slot, and writes in the next.
struct Segment {
  unsigned variable, start, end;
  uint8_t offset, size;
};

/// Live units in the SGPRs, VGPRs and AGPRs.
using UnitPressure = std::array<int, 3>;

class Liveness {
public:
  explicit Liveness(const Program &program);

  /// Sorted by variable.
  llvm::ArrayRef<Live> getLiveIn(unsigned block) const { return in[block]; }
  llvm::ArrayRef<Live> getLiveOut(unsigned block) const { return out[block]; }
  UnitMask getLiveIn(unsigned block, unsigned variable) const;

  /// Of the variables that pass `filter`; those of a unit are in order. A block
  /// has a pair of slots before its nodes, and one after them.
  std::vector<Segment>
  getSegments(llvm::function_ref<bool(const Variable &)> filter) const;

  /// Visits each node, from the end of its block, with the pressure while it
  /// runs and the live units of each variable just before it.
  using Visitor = llvm::function_ref<void(
      unsigned block, const Node &, UnitPressure, llvm::ArrayRef<UnitMask>)>;
  void forEachPressure(Visitor visit) const;
  UnitPressure getPeak() const;

  /// The variables of `file` that are live both before and after some call.
  llvm::BitVector getLiveAcrossCalls(File file) const;
  /// The most units of them at any one call.
  int getPeakAcrossCalls(File file) const;

private:
  const Program &program;
  std::vector<llvm::SmallVector<Live, 0>> in, out;
};

/// The live units, as a scan moves up through a block.
class LiveScan {
public:
  explicit LiveScan(const Program &program)
      : units(program.variables.size()), program(program) {}

  void add(llvm::ArrayRef<Live> live);
  void remove(llvm::ArrayRef<Live> live);
  /// Moves to before the node, and returns the pressure while it runs.
  UnitPressure stepOver(const Node &node);

  std::vector<UnitMask> units;
  UnitPressure pressure = {};

private:
  void set(unsigned variable, UnitMask mask);

  const Program &program;
};

} // namespace gcn::alloc

#endif // GCN_PASSES_ANALYSIS_LIVENESS_H
