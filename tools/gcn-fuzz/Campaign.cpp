//===- Campaign.cpp - Many kernels on several routes ----------------------===//

#include "Campaign.h"
#include "Host/Host.h"
#include "Kinds.h"
#include "Reproducer.h"
#include "Shrink.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace gcn;
using namespace gcn::fuzz;

/// Kernels in one module, which share the cost of setting up and linking.
static constexpr unsigned batchSize = 27;
static constexpr StringRef outcomeNames[] = {"right", "refused", "wrong",
                                             "race",  "hazard",  "crash"};

Campaign::Campaign(Options given, Files &files)
    : options(std::move(given)), files(files), tallies(options.routes.size()) {}

Error Campaign::add(Case test) {
  ++targets[test.target->name];
  for (StringRef kind : findKinds(test))
    ++kinds[kind];
  std::vector<Case> &batch = pending[{test.target, test.isGPUDialect}];
  batch.push_back(std::move(test));
  return batch.size() < batchSize ? Error::success()
                                  : runBatch(std::exchange(batch, {}));
}

Error Campaign::runBatch(std::vector<Case> batch) {
  std::vector<Expectation> expectations(batch.size());
  std::vector<Entrant> entrants;
  for (auto [test, expected] : zip(batch, expectations)) {
    if (Error error = runOnHost(test).moveInto(expected))
      return createFileError(test.name + ":" + test.target->name,
                             std::move(error));
    entrants.push_back({&test, &expected});
  }
  for (auto [route, tally] : zip(options.routes, tallies))
    for (auto [entrant, verdict] : zip(entrants, judge(entrants, route)))
      if (Error error = record(entrant, route, tally, verdict))
        return error;
  return Error::success();
}

Error Campaign::record(Entrant entrant, const Route &route, Tally &tally,
                       const Verdict &verdict) {
  auto outcome = Outcome(verdict.kind);
  ++tally.outcomes[outcome];
  tally.native += verdict.isNative;
  for (const std::string &home : verdict.spillHomes)
    ++tally.spills[home];
  if (outcome == Right)
    return Error::success();

  const Case &test = *entrant.test;
  Group &group = tally.groups[{outcome, verdict.cause}];
  group.kernels.push_back(test.name + ":" + test.target->name);
  if (options.folder.empty() || options.allowed >> outcome & 1 ||
      group.files.size() >= options.reproducers)
    return Error::success();
  std::string folder = options.folder + "/" + test.name + "-" +
                       test.target->name + "-" + route.name;
  group.files.push_back(folder + "/" + test.getFileName().str());
  // The host must know the result in both orders of the waves.
  auto stillFails = [&](const Case &candidate) {
    std::optional<Expectation> expected =
        expectedToOptional(runOnHost(candidate));
    return expected &&
           judge(Entrant{&candidate, &*expected}, route)[0].isLike(verdict) &&
           expectedToOptional(runOnHost(candidate, /*isReversed=*/true));
  };
  return writeReproducer(
      files, folder,
      options.shrinks ? shrink(test.clone(), stillFails) : test.clone(), route);
}

Expected<bool> Campaign::finish(raw_ostream &summary) {
  for (std::vector<Case> &batch : make_second_range(pending))
    if (!batch.empty())
      if (Error error = runBatch(std::move(batch)))
        return error;

  for (auto [title, counts] :
       {std::pair("targets:", &targets), std::pair("kinds:", &kinds)}) {
    ListSeparator comma(",");
    summary << title;
    for (auto [name, count] : *counts)
      summary << comma << ' ' << count << ' ' << name;
    summary << '\n';
  }
  bool isGood = true;
  for (auto [route, tally] : zip(options.routes, tallies)) {
    ListSeparator comma;
    summary << route.name << ": ";
    for (auto [count, name] : zip(tally.outcomes, outcomeNames))
      summary << comma << count << ' ' << name;
    summary << "; " << tally.native << " native";
    for (const auto &[home, count] : tally.spills)
      summary << "; " << count << " spill to " << home;
    summary << '\n';
    for (const auto &[key, group] : tally.groups) {
      ArrayRef named = ArrayRef(group.kernels).take_front(options.names);
      isGood &= options.allowed >> key.first & 1;
      summary << "  " << group.kernels.size() << ' ' << outcomeNames[key.first]
              << ": " << key.second << "\n    " << join(named, " ")
              << (named.size() < group.kernels.size() ? " ...\n" : "\n");
      for (const std::string &file : group.files)
        summary << "    " << file << '\n';
    }
  }
  return isGood;
}
