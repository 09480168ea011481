//===- Profile.cpp - Where a launch spends its modelled cycles ------------===//

#include "Profile.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

#include <numeric>

using namespace llvm;
using namespace gcn::sim;

uint64_t Part::getCycles() const {
  return std::accumulate(cycles.begin(), cycles.end(), uint64_t{0});
}

Activity Part::getMainStall() const {
  const uint64_t *longest = std::max_element(cycles.begin() + 1, cycles.end());
  return *longest ? Activity(longest - cycles.begin()) : Activity::Issuing;
}

static std::optional<uint64_t> findTarget(const Part &instruction) {
  auto [mnemonic, operand] = StringRef(instruction.text).split(' ');
  unsigned words;
  if ((mnemonic != "s_branch" && !mnemonic.starts_with("s_cbranch")) ||
      operand.getAsInteger(10, words))
    return std::nullopt;
  return instruction.first + 4 + 4 * int16_t(words);
}

static std::vector<Issued> findTrip(ArrayRef<Part> loops,
                                    ArrayRef<Issued> timeline) {
  // More would not fit a page.
  constexpr size_t longestTrip = 4000;
  for (const Part &loop : loops) {
    SmallVector<size_t> starts;
    for (auto [index, issued] : enumerate(timeline))
      if (issued.address == loop.first)
        starts.push_back(index);
    if (starts.size() < 2 || any_of(loops, [&](const Part &inner) {
          return inner.first > loop.first && inner.last <= loop.last;
        }))
      continue;
    size_t middle = (starts.size() - 1) / 2;
    timeline =
        timeline.slice(starts[middle], starts[middle + 1] - starts[middle]);
    break;
  }
  return timeline.take_front(longestTrip);
}

Profile::Profile(std::string name, const Outcome &outcome)
    : name(std::move(name)), stats(outcome.stats) {
  std::map<uint64_t, uint64_t> loopEnds;
  std::map<std::string, Part> byLine;
  for (const auto &[address, own] : outcome.profile) {
    const Part &instruction =
        instructions.emplace_back(Part{own, address, address});
    whole.add(own);
    if (std::optional<uint64_t> target = findTarget(instruction);
        target && *target <= address && outcome.profile.count(*target))
      loopEnds[*target] = address;
    if (std::string line =
            StringRef(own.sourceLocation).rsplit(':').first.str();
        !line.empty()) {
      byLine[line].add(own);
      byLine[line].sourceLocation = line;
    }
  }
  for (auto [first, last] : loopEnds) {
    Part &loop = loops.emplace_back(Part{{}, first, last});
    for (const auto &entry : make_range(outcome.profile.find(first),
                                        outcome.profile.upper_bound(last)))
      loop.add(entry.second);
    loop.sourceLocation = outcome.profile.at(last).sourceLocation;
  }
  append_range(lines, make_second_range(byLine));
  for (std::vector<Part> *parts : {&loops, &lines})
    stable_sort(*parts, [](const Part &a, const Part &b) {
      return a.getCycles() > b.getCycles();
    });
  trip = findTrip(loops, outcome.timeline);
}

double Profile::getMatrixUse(const Part &part) const {
  constexpr double simds = 4;
  return std::min(1.0, part.matrixCycles *
                           std::max(stats.residentWaves / simds, 1.0) /
                           std::max<uint64_t>(part.getCycles(), 1));
}

void Profile::printJSON(raw_ostream &out) const {
  json::OStream json(out, 2);
  auto print = [&](StringRef key, ArrayRef<Part> parts) {
    json.attributeArray(key, [&] {
      for (const Part &part : parts)
        json.object([&] {
          if (part.first)
            json.attribute("address", part.first);
          if (part.last != part.first)
            json.attribute("last_address", part.last);
          if (!part.text.empty())
            json.attribute("text", part.text);
          if (!part.sourceLocation.empty())
            json.attribute("source", json::fixUTF8(part.sourceLocation));
          json.attribute("count", part.count);
          json.attribute("cycles", part.getCycles());
          for (auto [activity, cycles] : enumerate(part.cycles))
            if (cycles)
              json.attribute(getSpelling(Activity(activity)), cycles);
          json.attribute("lds_conflict_cycles", part.conflictCycles);
          json.attribute("matrix_cycles", part.matrixCycles);
          if (part.matrixCycles && part.text.empty())
            json.attribute("matrix_use", getMatrixUse(part));
        });
    });
  };
  json.object([&] {
    json.attribute("cycles", stats.cycles);
    print("loops", loops);
    print("lines", lines);
    print("instructions", instructions);
  });
  out << '\n';
}

void Profile::printTable(raw_ostream &out) const {
  constexpr size_t mostRows = 10;
  auto print = [&](StringRef title, ArrayRef<Part> parts) {
    if (!parts.empty())
      out << formatv("\n{0,6}  {1,-18}  {2,9}  {3,6}  {4}\n", "time",
                     "mostly waits for", "conflicts", "matrix", title);
    for (const Part &part : parts.take_front(mostRows)) {
      Activity stall = part.getMainStall();
      double cycles = std::max<uint64_t>(part.getCycles(), 1);
      std::string waits = stall == Activity::Issuing
                              ? ""
                              : formatv("{0} {1:P0}", getSpelling(stall),
                                        part.cycles[unsigned(stall)] / cycles)
                                    .str();
      out << formatv("{0,6:P1}  {1,-18}  {2,9}  {3,6}",
                     cycles / std::max<uint64_t>(whole.getCycles(), 1), waits,
                     part.conflictCycles,
                     part.matrixCycles && part.text.empty()
                         ? formatv("{0:P0}", getMatrixUse(part)).str()
                         : "");
      for (const std::string &cell :
           {part.first ? formatv("{0:x}", part.first).str() : "", part.text,
            part.sourceLocation})
        out << (cell.empty() ? "" : "  ") << cell;
      out << '\n';
    }
  };
  out << name << ": " << stats.cycles << " modelled cycles\n";
  print("loop", loops);
  print("source line", lines);
  std::vector<Part> hottest = instructions;
  stable_sort(hottest, [](const Part &a, const Part &b) {
    return a.getCycles() > b.getCycles();
  });
  print("instruction", hottest);
}
