//===- Profile.h - Where a launch spends its modelled cycles ----*- C++ -*-===//

#ifndef GCN_TOOLS_GCN_RUN_PROFILE_H
#define GCN_TOOLS_GCN_RUN_PROFILE_H

#include "gcn/Sim/Simulator.h"

namespace gcn::sim {

/// Sums over all waves, for some instructions.
struct Part : InstructionProfile {
  uint64_t getCycles() const;
  /// The activity, other than issuing, that takes longest.
  Activity getMainStall() const;

  /// Of its first and last instructions.
  uint64_t first = 0, last = 0;
};

struct Profile {
  Profile(std::string name, const Outcome &outcome);

  /// The share of the part's time in which its SIMDs' matrix pipes are busy.
  double getMatrixUse(const Part &part) const;

  void printJSON(llvm::raw_ostream &out) const;
  void printTable(llvm::raw_ostream &out) const;

  std::string name;
  Stats stats;
  Part whole;
  /// By address.
  std::vector<Part> instructions;
  /// The hottest first. A loop reaches from a branch's target up to the branch,
  /// and includes the loops within. A line's location is FILE:LINE.
  std::vector<Part> loops, lines;
  /// A trip of the hottest innermost loop from the middle of one wave's life,
  /// or else that life's start.
  std::vector<Issued> trip;
};

/// One page with the profiles side by side.
void printHTML(llvm::ArrayRef<Profile> profiles, llvm::raw_ostream &out);

} // namespace gcn::sim

#endif // GCN_TOOLS_GCN_RUN_PROFILE_H
