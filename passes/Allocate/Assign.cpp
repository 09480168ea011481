//===- Assign.cpp - Choosing registers ------------------------------------===//
//
// A variable keeps one register for its whole life, so no value ever moves
// behind the back of inactive lanes. Each takes the lowest place that is free
// throughout, wide ones first. Where that order packs badly, others are tried.
//
//===----------------------------------------------------------------------===//

#include "Steps.h"
#include "Timeline.h"

#include "gcn/Machine/Chip.h"

#include <numeric>

using namespace gcn;
using namespace gcn::alloc;
using llvm::ArrayRef;
using llvm::SmallVector;

using Bits = SmallVector<uint64_t, 8>;

namespace {
/// A variable of the pool.
struct Item {
  unsigned variable;
  /// Their slots are replaced by points of the timeline.
  ArrayRef<Segment> segments;
  unsigned start = ~0u;
  uint64_t area = 0;
  /// Variables that a copy would like it to coincide with, at a distance.
  SmallVector<std::pair<unsigned, int>, 1> partners;
  /// With its own word first.
  SmallVector<BankRivals, 0> rivals;
};

/// The first is the second with a regard for banks, which may pack worse.
enum class Order { ForPairs, WideFirst, LongFirst, EarlyFirst };

class Assigner {
public:
  Assigner(Program &program, const Liveness &liveness, const Pool &pool);

  Assignment run();

private:
  void findPartners();
  Bits findBarredOrigins(const Item &item);
  bool fits(const Item &item, const Bits &barred, int origin) const;
  bool avoidsRivals(const Item &item, int origin) const;
  void take(const Item &item, int origin);
  bool place(const Item &item, bool onlyByHint);
  void placeOrMiss(const Item &item);
  void sortItems(Order order);
  void attempt(Order order);

  Program &program;
  const Pool &pool;
  std::vector<Segment> segments;
  /// By variable, and in the order of the current attempt.
  std::vector<Item> items;
  std::vector<const Item *> queue;
  std::optional<Timeline> timeline;
  /// Units that no variable from here on may take.
  Bits closed;
  /// The variables that live across a call, and the units that they must avoid.
  llvm::BitVector crossesCall;
  Bits clobbered;
  Assignment result;
  bool heedsRivals = false;
};
} // namespace

Assigner::Assigner(Program &program, const Liveness &liveness, const Pool &pool)
    : program(program), pool(pool),
      crossesCall(liveness.getLiveAcrossCalls(pool.file)) {
  std::vector<Segment> found =
      liveness.getSegments([&](const Variable &variable) {
        return variable.getFile() == pool.file;
      });

  // Two segments overlap only if one holds the start of the other.
  std::vector<unsigned> pointOf, ends(program.variables.size() + 1);
  for (const Segment &segment : found) {
    pointOf.resize(std::max<size_t>(pointOf.size(), segment.end + 1));
    pointOf[segment.start] = 1;
    ++ends[segment.variable + 1];
  }
  std::partial_sum(pointOf.begin(), pointOf.end(), pointOf.begin());
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  timeline.emplace(pointOf.empty() ? 0 : pointOf.back(),
                   pool.file == SGPR ? 128 : std::max(pool.limit, 1u));
  clobbered.resize(timeline->getWidth() + 1);
  for (unsigned unit : pool.clobberedByCalls.set_bits())
    clobbered[unit / 64] |= uint64_t{1} << unit % 64;
  if (pool.file == SGPR)
    clobbered[vccNumber / 64] |= getUnitMask(vccNumber % 64, 2);
  segments.resize(found.size());
  for (Segment segment : found) {
    segment.start = pointOf[segment.start] - 1;
    segment.end = pointOf[segment.end] - 1;
    segments[ends[segment.variable]++] = segment;
  }

  // A variable that is only ever undefined has no segment, but needs a name.
  llvm::BitVector isNamed(program.variables.size());
  for (const BasicBlock &block : program.blocks)
    for (const Node &node : block.nodes)
      for (const Access &access : node.accesses)
        isNamed.set(access.variable);
  for (unsigned index : isNamed.set_bits()) {
    if (program.variables[index].getFile() != pool.file)
      continue;
    unsigned begin = index ? ends[index - 1] : 0;
    Item &item = items.emplace_back(
        Item{index, ArrayRef(segments).slice(begin, ends[index] - begin)});
    for (const Segment &segment : item.segments) {
      item.start = std::min(item.start, segment.start);
      item.area += uint64_t{segment.size} * (segment.end - segment.start + 1);
    }
  }
  findPartners();
}

void Assigner::findPartners() {
  auto find = [&](unsigned variable) {
    return llvm::partition_point(
        items, [&](const Item &item) { return item.variable < variable; });
  };
  for (BankRivals rivals : program.bankRivals)
    for (unsigned turn = 0; turn < 2;
         ++turn, std::swap(rivals.first, rivals.second))
      if (auto item = find(rivals.first.variable);
          item != items.end() && item->variable == rivals.first.variable)
        item->rivals.push_back(rivals);
  for (const BasicBlock &block : program.blocks)
    for (const Node &node : block.nodes) {
      if (node.kind != Node::Copy ||
          llvm::any_of(node.accesses, [&](const Access &access) {
            return program.variables[access.variable].getFile() != pool.file;
          }))
        continue;
      Access to = node.accesses[0], from = node.accesses[1];
      find(to.variable)
          ->partners.emplace_back(from.variable, from.offset - to.offset);
      find(from.variable)
          ->partners.emplace_back(to.variable, to.offset - from.offset);
    }
}

Bits Assigner::findBarredOrigins(const Item &item) {
  unsigned width = timeline->getWidth();
  Bits barred(width), taken(width + 1);
  for (auto [index, segment] : llvm::enumerate(item.segments)) {
    timeline->collect(segment.start, segment.end, taken.data());
    if (index + 1 < item.segments.size() &&
        item.segments[index + 1].offset == segment.offset &&
        item.segments[index + 1].size == segment.size)
      continue;
    for (unsigned at = segment.offset; at < segment.offset + segment.size; ++at)
      for (unsigned word = 0; word < width; ++word)
        barred[word] |= taken[word] >> at | taken[word + 1] << 1 << (63 - at);
    llvm::fill(taken, 0);
  }
  auto bar = [&](const Bits &units) {
    for (unsigned at = 0; at < program.variables[item.variable].size; ++at)
      for (unsigned word = 0; word < width; ++word)
        barred[word] |= units[word] >> at | units[word + 1] << 1 << (63 - at);
  };
  bar(closed);
  if (crossesCall[item.variable])
    bar(clobbered);
  return barred;
}

bool Assigner::fits(const Item &item, const Bits &barred, int origin) const {
  const Variable &variable = program.variables[item.variable];
  bool isVCC = pool.file == SGPR && origin == vccNumber &&
               variable.size == program.chip->getLanes() / 32;
  return variable.constraint.allows(origin) &&
         (isVCC || origin + variable.size <= int(pool.limit)) &&
         !(barred[origin / 64] >> origin % 64 & 1);
}

bool Assigner::avoidsRivals(const Item &item, int origin) const {
  int step = program.vectorUnitsPerWord;
  return llvm::none_of(item.rivals, [&](const BankRivals &rivals) {
    int other = program.variables[rivals.second.variable].place;
    return other != Constraint::anywhere &&
           (origin + rivals.first.offset) / step % rivals.banks ==
               (other + rivals.second.offset) / step % rivals.banks;
  });
}

void Assigner::take(const Item &item, int origin) {
  Variable &variable = program.variables[item.variable];
  variable.place = origin;
  for (const Segment &segment : item.segments)
    timeline->take(segment.start, segment.end, origin + segment.offset,
                   segment.size);
  if (pool.file != SGPR || origin < vccNumber)
    result.used = std::max<unsigned>(result.used, origin + variable.size);
}

bool Assigner::place(const Item &item, bool onlyByHint) {
  const Variable &variable = program.variables[item.variable];
  SmallVector<int, 4> hints;
  for (auto [other, distance] : item.partners)
    if (int at = program.variables[other].place; at != Constraint::anywhere)
      hints.push_back(at + distance);
  if (variable.prefersVCC)
    hints.push_back(vccNumber);
  if (onlyByHint && hints.empty())
    return false;

  Bits barred = findBarredOrigins(item);
  auto takeIfFree = [&](int origin) {
    if (!fits(item, barred, origin))
      return false;
    take(item, origin);
    return true;
  };
  if (llvm::any_of(hints, takeIfFree))
    return true;
  if (onlyByHint)
    return false;
  // Tuples that start at multiples of their width leave no slivers between
  // them.
  unsigned width = llvm::bit_ceil(unsigned(variable.size));
  if (width > 2 * program.getUnitsPerWord(pool.file) && pool.file != SGPR)
    for (unsigned origin = variable.constraint.phase;
         origin + variable.size <= pool.goal; origin += width)
      if (takeIfFree(origin))
        return true;
  auto takeFirst = [&](auto suits) {
    for (unsigned word = 0; word < barred.size(); ++word)
      for (uint64_t free = ~barred[word]; free; free &= free - 1)
        if (unsigned origin = 64 * word + llvm::countr_zero(free);
            suits(origin) && takeIfFree(origin))
          return true;
    return false;
  };
  return (heedsRivals && !item.rivals.empty() &&
          takeFirst([&](unsigned origin) {
            return origin + variable.size <= pool.goal &&
                   avoidsRivals(item, origin);
          })) ||
         takeFirst([](unsigned) { return true; });
}

void Assigner::placeOrMiss(const Item &item) {
  const Variable &variable = program.variables[item.variable];
  if (place(item, /*onlyByHint=*/false) || variable.isSpillSlot)
    return;
  result.unassigned.push_back(item.variable);
  result.missing += variable.size;
}

void Assigner::sortItems(Order order) {
  constexpr uint64_t lowest = uint64_t{1} << 60;
  std::vector<std::tuple<uint64_t, unsigned, unsigned>> keys;
  keys.reserve(items.size());
  for (auto [index, item] : llvm::enumerate(items)) {
    const Variable &variable = program.variables[item.variable];
    uint64_t rank = lowest - 1 -
                    (order <= Order::WideFirst   ? variable.size
                     : order == Order::LongFirst ? item.area
                                                 : 0);
    // A class that ends below the limit must not find its part full.
    bool isConfined =
        crossesCall[item.variable] ||
        variable.constraint.last + int64_t{variable.size} < int64_t{pool.goal};
    unsigned tier =
        4 * !variable.ownsAllLanes + 2 * variable.isSpillSlot + !isConfined;
    keys.emplace_back(tier * lowest + rank, item.start, index);
  }
  llvm::sort(keys);
  queue.clear();
  for (const auto &key : keys)
    queue.push_back(&items[std::get<2>(key)]);
}

void Assigner::attempt(Order order) {
  result = {};
  heedsRivals = order == Order::ForPairs;
  closed.assign(timeline->getWidth() + 1, 0);
  auto close = [&](unsigned unit) {
    if (unit / 64 < closed.size())
      closed[unit / 64] |= uint64_t{1} << unit % 64;
  };
  llvm::for_each(pool.reserved.set_bits(), close);
  sortItems(order);
  auto variableOf = [&](const Item &item) -> Variable & {
    return program.variables[item.variable];
  };

  for (const Item &item : items) {
    variableOf(item).place = Constraint::anywhere;
    if (variableOf(item).isPhysical)
      take(item, variableOf(item).constraint.fixed);
  }
  for (const Item &item : items)
    if (Variable &pinned = variableOf(item);
        pinned.isFixed() && !pinned.isPhysical) {
      if (!fits(item, findBarredOrigins(item), pinned.constraint.fixed))
        return void(result.conflict = item.variable);
      take(item, pinned.constraint.fixed);
    }

  // Those that own all lanes are first, and share only with each other.
  auto open = llvm::filter_to_vector(
      queue, [&](const Item *item) { return !variableOf(*item).isFixed(); });
  auto ordinary = llvm::partition_point(
      open, [&](const Item *item) { return variableOf(*item).ownsAllLanes; });
  if (ordinary != open.begin()) {
    Bits before = closed;
    for (const Item &item : items)
      for (unsigned at = 0;
           variableOf(item).isFixed() && at < variableOf(item).size; ++at)
        close(variableOf(item).place + at);
    for (const Item *item : llvm::make_range(open.begin(), ordinary))
      placeOrMiss(*item);
    closed = before;
    for (const Item &item : items)
      if (const Variable &owner = variableOf(item);
          owner.ownsAllLanes && owner.place != Constraint::anywhere)
        for (unsigned at = 0; at < owner.size; ++at)
          close(owner.place + at);
    open.erase(open.begin(), ordinary);
  }

  // Hints at a fixed register, the shortest lives first.
  SmallVector<const Item *> hinted =
      llvm::filter_to_vector(open, [&](const Item *item) {
        return variableOf(*item).prefersVCC ||
               llvm::any_of(item->partners, [&](auto partner) {
                 return program.variables[partner.first].isFixed();
               });
      });
  llvm::sort(hinted, [](const Item *a, const Item *b) {
    return std::tie(a->area, a->variable) < std::tie(b->area, b->variable);
  });
  for (const Item *item : hinted)
    place(*item, /*onlyByHint=*/true);

  for (const Item *item : open)
    if (variableOf(*item).place == Constraint::anywhere)
      placeOrMiss(*item);
}

Assignment Assigner::run() {
  std::optional<std::pair<Assignment, Order>> best;
  for (Order order : {Order::ForPairs, Order::WideFirst, Order::LongFirst,
                      Order::EarlyFirst}) {
    if (order == Order::ForPairs &&
        (pool.file != VGPR || !pool.isThorough || program.bankRivals.empty()))
      continue;
    if (best)
      timeline->clear();
    attempt(order);
    if (!pool.isThorough || result.conflict >= 0 ||
        (!result.missing && result.used <= pool.goal))
      return result;
    if (!best || std::tie(result.missing, result.used) <
                     std::tie(best->first.missing, best->first.used))
      best.emplace(result, order);
  }
  if (best->second != Order::EarlyFirst && !best->first.missing) {
    timeline->clear();
    attempt(best->second);
  }
  return best->first;
}

Assignment Strategy::assign(Program &program, const Liveness &liveness,
                            const Pool &pool) const {
  return Assigner(program, liveness, pool).run();
}

unsigned alloc::moveSpillSlotsToAGPRs(Program &program,
                                      const Strategy &strategy,
                                      const Pool &pool) {
  // What is in AGPRs stays where it is.
  for (Variable &variable : program.variables)
    if (variable.getFile() == AGPR && variable.place != Constraint::anywhere) {
      variable.constraint.fixed = variable.place;
      variable.isPhysical = true;
    }
  for (const BasicBlock &block : program.blocks)
    for (const Node &node : block.nodes)
      if (node.kind == Node::Copy &&
          program.variables[node.accesses[0].variable].isSpillSlot &&
          program.variables[node.accesses[1].variable].getFile() == VGPR)
        program.variables[node.accesses[0].variable].constraint.files = 1
                                                                        << AGPR;
  unsigned used = strategy.assign(program, Liveness(program), pool).used;
  for (Variable &variable : program.variables)
    if (variable.isSpillSlot && variable.getFile() == AGPR &&
        variable.place == Constraint::anywhere)
      variable.constraint.files = 1 << Scratch;
  return used;
}
