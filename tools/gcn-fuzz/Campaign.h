//===- Campaign.h - Many kernels on several routes --------------*- C++ -*-===//

#ifndef GCN_FUZZ_CAMPAIGN_H
#define GCN_FUZZ_CAMPAIGN_H

#include "Files.h"
#include "Trial.h"

#include "llvm/ADT/MapVector.h"

#include <map>

namespace gcn::fuzz {

class Campaign {
public:
  enum Outcome : uint8_t {
    Right,
    Refused,
    Wrong,
    Race,
    Hazard,
    Crash,
    NumOutcomes
  };

  struct Options {
    std::vector<Route> routes;
    /// Where reproducers go; empty for none.
    std::string folder;
    /// For each cause of failure.
    unsigned reproducers = 1, names = 6;
    bool shrinks = true;
    /// Outcomes that are no failure, as a bit set.
    unsigned allowed = 0;
  };

  Campaign(Options options, Files &files);

  llvm::Error add(Case test);
  /// Tries the kernels that are left, and says whether all went well.
  llvm::Expected<bool> finish(llvm::raw_ostream &summary);

private:
  struct Group {
    std::vector<std::string> kernels, files;
  };
  struct Tally {
    std::array<unsigned, NumOutcomes> outcomes = {};
    /// Kernels that our selector and our allocator both took.
    unsigned native = 0;
    std::map<std::string, unsigned> spills;
    std::map<std::pair<Outcome, std::string>, Group> groups;
  };

  llvm::Error runBatch(std::vector<Case> batch);
  llvm::Error record(Entrant entrant, const Route &route, Tally &tally,
                     const Verdict &verdict);

  Options options;
  Files &files;
  std::vector<Tally> tallies;
  /// How many kernels each target got, and how many are of each kind.
  std::map<llvm::StringRef, unsigned> targets, kinds;
  /// By target, and by whether they are in the gpu dialect.
  llvm::MapVector<std::pair<const Target *, unsigned>, std::vector<Case>>
      pending;
};

} // namespace gcn::fuzz

#endif // GCN_FUZZ_CAMPAIGN_H
