//===- Explain.cpp - What the allocator tells its user --------------------===//

#include "Explain.h"

#include "llvm/ADT/MapVector.h"

using namespace gcn;
using namespace gcn::alloc;
using namespace mlir;

void alloc::explainPressure(const Program &program, File file,
                            const Twine &problem, int pinned) {
  Liveness liveness(program);
  auto getRange = [&](unsigned index, UnitMask units) {
    int origin = program.variables[index].constraint.fixed;
    return Span{unsigned(origin + llvm::countr_zero(units)),
                unsigned(llvm::bit_width(units) - llvm::countr_zero(units))};
  };
  auto fixed = llvm::filter_to_vector(
      llvm::seq<unsigned>(program.variables.size()), [&](unsigned index) {
        return program.variables[index].isFixed() && int(index) != pinned &&
               program.variables[index].getFile() == file;
      });
  const Node *worst = nullptr;
  int highest = -1;
  liveness.forEachPressure([&](unsigned, const Node &node,
                               UnitPressure pressure, ArrayRef<UnitMask> live) {
    int score = pressure[file];
    if (pinned >= 0 && live[pinned])
      score += 1 << (llvm::any_of(fixed,
                                  [&](unsigned other) {
                                    return live[other] &&
                                           getRange(other, live[other])
                                               .overlaps(getRange(
                                                   pinned, live[pinned]));
                                  })
                         ? 24
                         : 16);
    if (score >= highest) {
      highest = score;
      worst = &node;
    }
  });

  SmallVector<std::pair<unsigned, const Variable *>> values;
  unsigned step = program.getUnitsPerWord(file), total = 0;
  liveness.forEachPressure([&](unsigned, const Node &node,
                               UnitPressure pressure, ArrayRef<UnitMask> live) {
    if (&node != worst)
      return;
    total = llvm::divideCeil(pressure[file], step);
    for (auto [variable, units] : llvm::zip(program.variables, live))
      if (units && variable.getFile() == file && !variable.isSpecial())
        values.emplace_back(llvm::divideCeil(llvm::popcount(units), step),
                            &variable);
  });
  llvm::sort(values, std::greater<>());

  constexpr size_t mostShown = 16;
  InFlightDiagnostic error = emitError(worst->origin->getLoc())
                             << problem << "; " << total << " "
                             << fileNames[file] << " are in use here";
  for (auto [words, variable] : ArrayRef(values).take_front(mostShown))
    error.attachNote(Location(variable->location))
        << "live: " << words << " of them, defined here";
  if (values.size() > mostShown)
    error.attachNote() << "and " << values.size() - mostShown
                       << " more values, none wider than these";
}

void SpillLog::add(const Program &program, unsigned files) {
  llvm::MapVector<std::pair<Attribute, unsigned>, Spill> byPlace;
  DenseSet<unsigned> seen;
  for (const BasicBlock &block : program.blocks)
    for (const Node &node : block.nodes)
      for (const Access &access : node.accesses) {
        const Variable &slot = program.variables[access.variable];
        File file = slot.getFile();
        if (!slot.isSpillSlot || !(files >> file & 1))
          continue;
        StringRef home = file == Lanes  ? "lanes"
                         : file == AGPR ? "agprs"
                                        : "scratch";
        Spill &spill =
            byPlace
                .try_emplace({slot.location, file}, Spill{slot.location, home})
                .first->second;
        ++(access.isWrite ? spill.stores : spill.reloads);
        if (seen.insert(access.variable).second)
          spill.bytes += 4 * slot.size / program.getUnitsPerWord(file);
        cost += uint64_t{file == Scratch ? 4u : 1u}
                << std::min(3 * block.depth, 30u);
      }
  llvm::append_range(spills, llvm::make_second_range(byPlace));
}
