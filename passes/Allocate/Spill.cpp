//===- Spill.cpp - Lowering the pressure on a file ------------------------===//
//
// Within a block, the unit whose next use is furthest away leaves first. Blocks
// that share an edge agree on which units are in registers there, so no edge
// needs code of its own. A spill only cuts a hole into a variable's life:
// splitComponents() then lets the pieces take different registers.
//
//===----------------------------------------------------------------------===//

#include "Steps.h"

#include "llvm/ADT/IntEqClasses.h"

#include <queue>

using namespace gcn;
using namespace gcn::alloc;
using llvm::ArrayRef;
using llvm::SmallVector;

/// Distances count nodes, and this many for leaving a loop.
static constexpr unsigned loopExit = 1 << 20;
static constexpr unsigned far = 1u << 30, never = ~0u;
/// A use this near shares the reload of the one before.
static constexpr unsigned soon = 48;

namespace {
/// The ends of blocks that edges connect.
struct EdgeBundle {
  struct Choice {
    UnitMask decided = 0, resident = 0;
  };
  llvm::DenseMap<unsigned, Choice> choices;
  unsigned numResident = 0;
  /// The highest pressure in a loop that starts here, or 0.
  unsigned loopPeak = 0;
};

struct VariableState {
  UnitMask resident = 0, saved = 0;
  /// Units with several writes, and those to store right after their only one.
  UnitMask written = 0, rewritten = 0, savedAtWrite = 0;
  UnitMask constant = 0;
  unsigned slot = never, distance = never;
};

struct UnitState {
  unsigned variable = 0, nextUse = never, writeDepth = 0;
  uint32_t constant = 0;
};

class Spiller {
public:
  Spiller(Program &program, const Strategy &strategy, File file, unsigned limit,
          unsigned limitAtCalls, const llvm::BitVector &spilledEverywhere)
      : program(program), strategy(strategy),
        spilledEverywhere(spilledEverywhere), liveness(program), file(file),
        limit(limit), limitAtCalls(limitAtCalls),
        step(program.getUnitsPerWord(file)),
        variables(program.variables.size()), units(program.numUnits),
        distances(program.blocks.size()), bundleOf(2 * program.blocks.size()) {}

  mlir::LogicalResult run();

private:
  bool isCounted(unsigned variable) const {
    return variable < variables.size() &&
           program.variables[variable].getFile() == file &&
           !program.variables[variable].isSpecial();
  }
  bool mayLeave(unsigned variable) const {
    return !program.variables[variable].isFixed() &&
           !program.variables[variable].ownsAllLanes;
  }
  UnitState &getUnit(unsigned variable, unsigned offset) {
    return units[program.variables[variable].firstUnit + offset];
  }
  unsigned getKey(unsigned variable, unsigned offset);

  void surveyWrites();
  void findBundles();
  void setExitDistances(unsigned block);
  void computeDistances();
  void findNextUses(unsigned block, unsigned exit);

  void admit(unsigned variable, unsigned offset, unsigned nextUse);
  Access getSpillSlot(Access access);
  void evict(unsigned variable, UnitMask mask);
  void reload(unsigned variable, UnitMask mask);
  bool makeRoom(unsigned count, unsigned position);
  void widenLastReload(unsigned variable, unsigned reserved, unsigned position);
  bool visit(Node &node, unsigned position);
  void evictBetweenUses(const Node &node, unsigned position);
  void decide(EdgeBundle &bundle, ArrayRef<Live> live);
  bool leave(unsigned block);
  bool visit(unsigned block);
  void addStoresAtWrites(BasicBlock &block);

  Program &program;
  const Strategy &strategy;
  const llvm::BitVector &spilledEverywhere;
  Liveness liveness;
  File file;
  unsigned limit, limitAtCalls, step;
  /// How near the next use must be for a variable that is spilled everywhere to
  /// stay.
  unsigned patience = spilledEverywhere.all() ? 1 : soon;
  std::vector<VariableState> variables;
  std::vector<UnitState> units;
  /// To the next use of each variable that is live into a block.
  std::vector<SmallVector<unsigned, 0>> distances;
  llvm::IntEqClasses bundleOf;
  std::vector<EdgeBundle> bundles;

  /// For the block being visited. `laterUses` is popped access by access.
  std::vector<Node> out;
  std::vector<unsigned> laterUses;
  std::priority_queue<std::pair<unsigned, unsigned>> candidates;
  unsigned pressure = 0, depth = 0;
  Node::Part part = Node::Body;
  mlir::Operation *origin = nullptr;
};
} // namespace

//===----------------------------------------------------------------------===//
// Analysis
//===----------------------------------------------------------------------===//

void Spiller::surveyWrites() {
  for (auto [index, variable] : llvm::enumerate(program.variables))
    for (unsigned offset = 0; offset < variable.size; ++offset)
      units[variable.firstUnit + offset].variable = index;
  for (Live live : liveness.getLiveIn(0))
    variables[live.variable].written = live.units;
  for (bool findsConstants : {false, true})
    for (const BasicBlock &block : program.blocks)
      for (const Node &node : block.nodes)
        for (const Access &access : node.accesses) {
          VariableState &state = variables[access.variable];
          UnitMask mask = access.getMask();
          if (!access.isWrite)
            continue;
          if (!findsConstants) {
            state.rewritten |= state.written & mask;
            state.written |= mask;
          } else if (node.kind == Node::Constant && !(state.rewritten & mask)) {
            state.constant |= mask;
          }
          forEachUnit(mask, [&](unsigned at) {
            getUnit(access.variable, at).writeDepth = block.depth;
            if (node.kind == Node::Constant)
              getUnit(access.variable, at).constant =
                  node.constant >> 32 * ((at - access.offset) / step % 2);
          });
        }
}

void Spiller::findBundles() {
  for (auto [index, block] : llvm::enumerate(program.blocks))
    for (unsigned successor : block.successors)
      bundleOf.join(2 * index + 1, 2 * successor);
  bundleOf.compress();
  bundles.resize(bundleOf.getNumClasses());

  std::vector<unsigned> peaks(program.blocks.size());
  liveness.forEachPressure([&](unsigned block, const Node &,
                               UnitPressure pressure, ArrayRef<UnitMask>) {
    if (int loop = program.blocks[block].loop; loop >= 0)
      peaks[loop] = std::max<unsigned>(peaks[loop], pressure[file]);
  });
  for (unsigned index = program.blocks.size(); index--;) {
    if (!peaks[index])
      continue;
    unsigned &peak = bundles[bundleOf[2 * index]].loopPeak;
    peak = std::max(peak, peaks[index]);
    unsigned above = program.blocks[index].predecessors.front();
    if (int outer = program.blocks[above].loop; outer >= 0)
      peaks[outer] = std::max(peaks[outer], peaks[index]);
  }
}

void Spiller::setExitDistances(unsigned index) {
  const BasicBlock &block = program.blocks[index];
  for (Live live : liveness.getLiveOut(index))
    variables[live.variable].distance = far;
  for (unsigned successor : block.successors) {
    unsigned extra =
        program.blocks[successor].depth < block.depth ? loopExit : 0;
    for (auto [live, distance] :
         llvm::zip(liveness.getLiveIn(successor), distances[successor])) {
      unsigned &best = variables[live.variable].distance;
      best = std::min(best, distance + extra);
    }
  }
}

void Spiller::computeDistances() {
  for (bool changed = true; std::exchange(changed, false);)
    for (unsigned index = program.blocks.size(); index--;) {
      ArrayRef<Node> nodes = program.blocks[index].nodes;
      setExitDistances(index);
      for (Live live : liveness.getLiveOut(index))
        variables[live.variable].distance += nodes.size();
      for (unsigned at = nodes.size(); at--;)
        for (const Access &access : nodes[at].accesses)
          if (!access.isWrite)
            variables[access.variable].distance = at;
      distances[index].resize(liveness.getLiveIn(index).size(), far);
      for (auto [live, distance] :
           llvm::zip(liveness.getLiveIn(index), distances[index]))
        if (variables[live.variable].distance < distance) {
          distance = variables[live.variable].distance;
          changed = true;
        }
    }
}

/// Leaves each live unit's first use in its state.
void Spiller::findNextUses(unsigned index, unsigned exit) {
  ArrayRef<Node> nodes = program.blocks[index].nodes;
  const EdgeBundle &bundle = bundles[bundleOf[2 * index + 1]];
  setExitDistances(index);
  for (Live live : liveness.getLiveOut(index)) {
    if (!isCounted(live.variable))
      continue;
    EdgeBundle::Choice choice = bundle.choices.lookup(live.variable);
    forEachUnit(live.units, [&](unsigned at) {
      unsigned &next = getUnit(live.variable, at).nextUse;
      if (!(choice.decided >> at & 1))
        next = nodes.size() + variables[live.variable].distance;
      else
        next = choice.resident >> at & 1 ? exit : 2 * far;
    });
  }

  for (unsigned position = nodes.size(); position--;)
    for (bool isWrite : {true, false}) {
      auto forEach = [&](auto visitUnit) {
        for (const Access &access : llvm::reverse(nodes[position].accesses))
          if (access.isWrite == isWrite && isCounted(access.variable))
            for (unsigned at = access.offset + access.size;
                 at-- > access.offset;)
              if (access.getMask() >> at & 1)
                visitUnit(getUnit(access.variable, at));
      };
      forEach([&](UnitState &unit) { laterUses.push_back(unit.nextUse); });
      forEach(
          [&](UnitState &unit) { unit.nextUse = isWrite ? never : position; });
    }
}

//===----------------------------------------------------------------------===//
// Moving units in and out
//===----------------------------------------------------------------------===//

unsigned Strategy::getSpillPriority(const Variable &, unsigned nextUse,
                                    bool isConstant) const {
  // A constant is this much cheaper to bring back than a stored value.
  constexpr unsigned constantBias = 200;
  return nextUse + (isConstant ? constantBias : 0);
}

unsigned Spiller::getKey(unsigned variable, unsigned offset) {
  return strategy.getSpillPriority(program.variables[variable],
                                   getUnit(variable, offset).nextUse,
                                   variables[variable].constant >> offset & 1);
}

/// Records the next use of a unit that is in a register, or has just died.
void Spiller::admit(unsigned variable, unsigned offset, unsigned nextUse) {
  UnitMask &resident = variables[variable].resident;
  UnitMask bit = UnitMask{1} << offset;
  pressure -= (resident & bit) != 0;
  resident &= ~bit;
  if ((getUnit(variable, offset).nextUse = nextUse) == never)
    return;
  resident |= bit;
  ++pressure;
  if (mayLeave(variable))
    candidates.emplace(getKey(variable, offset),
                       program.variables[variable].firstUnit + offset);
}

Access Spiller::getSpillSlot(Access access) {
  unsigned &slot = variables[access.variable].slot;
  if (slot == never) {
    Variable variable;
    variable.constraint.files = 1 << (file == SGPR ? Lanes : Scratch);
    variable.size = program.variables[access.variable].size;
    variable.location = program.variables[access.variable].location;
    variable.isSpillSlot = true;
    slot = program.addVariable(variable);
  }
  return Access::read(slot, access.offset, access.size);
}

void Spiller::evict(unsigned variable, UnitMask mask) {
  VariableState &state = variables[variable];
  state.resident &= ~mask;
  pressure -= llvm::popcount(mask);
  mask &= ~state.saved & ~state.constant;
  state.saved |= mask;
  forEachUnit(mask & ~state.rewritten, [&](unsigned at) {
    if (getUnit(variable, at).writeDepth <= depth)
      state.savedAtWrite |= UnitMask{1} << at;
  });
  forEachRun(mask & ~state.savedAtWrite, [&](unsigned at, unsigned size) {
    Access value = Access::read(variable, at, size);
    out.push_back(Node::copy(getSpillSlot(value), value, origin, part));
  });
}

void Spiller::reload(unsigned variable, UnitMask mask) {
  VariableState &state = variables[variable];
  mask &= ~state.resident;
  state.resident |= mask;
  pressure += llvm::popcount(mask);
  forEachRun(mask & ~state.constant, [&](unsigned at, unsigned size) {
    Access value = Access::read(variable, at, size);
    out.push_back(Node::copy(value, getSpillSlot(value), origin, part));
  });
  for (mask &= state.constant; mask;) {
    unsigned at = llvm::alignDown(llvm::countr_zero(mask), step);
    Node &node = out.emplace_back(Node{Node::Constant, part, origin});
    node.constant = int32_t(getUnit(variable, at).constant);
    node.accesses.push_back(Access::write(variable, at, step));
    mask &= ~getUnitMask(at, step);
  }
}

bool Spiller::makeRoom(unsigned count, unsigned position) {
  // Neighbours that are needed together leave together, in one wide store.
  unsigned victim = never, victimKey = 0;
  UnitMask leaving = 0;
  auto flush = [&] {
    if (leaving)
      evict(victim, std::exchange(leaving, 0));
  };
  for (; !candidates.empty(); candidates.pop()) {
    auto [key, unit] = candidates.top();
    unsigned variable = units[unit].variable;
    unsigned at = unit - program.variables[variable].firstUnit;
    if (!(variables[variable].resident >> at & 1) ||
        key != getKey(variable, at) || units[unit].nextUse <= position)
      continue;
    if (variable != victim || key != victimKey ||
        unsigned(llvm::popcount(leaving)) == 4 * step) {
      flush();
      if (pressure + count <= limit)
        return true;
    }
    victim = variable;
    victimKey = key;
    leaving |= UnitMask{1} << at;
  }
  flush();
  return pressure + count <= limit;
}

/// One wide load also brings the neighbours that are needed soon.
void Spiller::widenLastReload(unsigned variable, unsigned reserved,
                              unsigned position) {
  if (file == SGPR || out.back().kind != Node::Copy ||
      out.back().accesses[0].variable != variable)
    return;
  Access loaded = out.back().accesses[0];
  VariableState &state = variables[variable];
  unsigned end = loaded.offset + loaded.size, count = 0;
  for (unsigned at = end;
       at < program.variables[variable].size && at < loaded.offset + 4 * step &&
       (state.saved & ~state.resident & ~state.constant) >> at & 1 &&
       getUnit(variable, at).nextUse <= position + soon;
       ++at)
    ++count;
  if (!(count -= count % step) || loaded.size % step)
    return;
  Node wide = std::move(out.back());
  out.pop_back();
  // The stores that make room for the rest go before it.
  if (pressure + count + reserved <= limit ||
      makeRoom(count + reserved, position)) {
    for (Access &access : wide.accesses)
      access.size += count;
    for (unsigned at = end; at < end + count; ++at)
      admit(variable, at, getUnit(variable, at).nextUse);
  }
  out.push_back(std::move(wide));
}

bool Spiller::visit(Node &node, unsigned position) {
  part = node.part;
  origin = node.origin;
  auto counted =
      llvm::make_filter_range(node.accesses, [&](const Access &access) {
        return isCounted(access.variable);
      });
  auto settle = [&](bool isWrite) {
    for (const Access &access : counted)
      if (access.isWrite == isWrite)
        forEachUnit(access.getMask(), [&](unsigned at) {
          admit(access.variable, at, laterUses.back());
          laterUses.pop_back();
        });
  };

  unsigned missing = 0, written = 0, early = 0;
  for (const Access &access : counted) {
    if (access.isWrite)
      written += access.size;
    else
      missing += llvm::popcount(access.getMask() &
                                ~variables[access.variable].resident);
    if (access.isEarly)
      early += access.size;
    if (access.tiedTo >= 0 && node.accesses[access.tiedTo].isEarly)
      early -= access.size;
  }
  if (pressure + missing + early > limit &&
      !makeRoom(missing + early, position))
    return false;
  size_t before = out.size();
  for (const Access &access : counted)
    if (!access.isWrite)
      reload(access.variable, access.getMask());
  for (const Access &access : counted)
    if (!access.isWrite && out.size() != before)
      widenLastReload(access.variable, early, position);
  settle(/*isWrite=*/false);

  // What cannot leave may still find a register that the callee preserves.
  if (isCall(node) && pressure > limitAtCalls)
    makeRoom(limit - std::min(limit, limitAtCalls), position);
  if (pressure + written > limit && !makeRoom(written, position))
    return false;
  for (const Access &access : counted)
    if (access.isWrite)
      variables[access.variable].saved &= ~access.getMask();
  settle(/*isWrite=*/true);
  return true;
}

void Spiller::evictBetweenUses(const Node &node, unsigned position) {
  for (const Access &access : node.accesses) {
    if (!isCounted(access.variable) || !spilledEverywhere[access.variable] ||
        !mayLeave(access.variable))
      continue;
    UnitMask idle = 0;
    forEachUnit(variables[access.variable].resident, [&](unsigned at) {
      if (getUnit(access.variable, at).nextUse > position + patience)
        idle |= UnitMask{1} << at;
    });
    evict(access.variable, idle);
  }
}

//===----------------------------------------------------------------------===//
// Blocks
//===----------------------------------------------------------------------===//

/// Outside loops, units stay where they are. A loop gets the units that it uses
/// soonest, and of those that only pass through, as many as it has room for.
void Spiller::decide(EdgeBundle &bundle, ArrayRef<Live> live) {
  SmallVector<std::pair<unsigned, Live>, 0> open;
  int total = 0, passing = 0;
  for (Live entry : live) {
    if (!isCounted(entry.variable))
      continue;
    total += llvm::popcount(entry.units);
    entry.units &= ~bundle.choices[entry.variable].decided;
    unsigned distance =
        mayLeave(entry.variable) ? 1 + variables[entry.variable].distance : 0;
    if (entry.units)
      open.emplace_back(distance, entry);
    if (distance >= loopExit)
      passing += llvm::popcount(entry.units);
  }
  llvm::sort(open, [](const auto &a, const auto &b) {
    return std::tie(a.first, a.second.variable) <
           std::tie(b.first, b.second.variable);
  });

  int excess = std::max(int(bundle.loopPeak) - int(limit), 0);
  int capacity = limit, mayPass = passing - excess;
  if (excess)
    capacity -= std::clamp<int>(bundle.loopPeak - total, 0, limit / 8);
  for (auto [distance, entry] : open) {
    EdgeBundle::Choice &choice = bundle.choices[entry.variable];
    choice.decided |= entry.units;
    bool isUsedInLoop = bundle.loopPeak && distance < loopExit;
    if (!isUsedInLoop)
      entry.units &= variables[entry.variable].resident;
    int size = llvm::popcount(entry.units);
    if (distance && (spilledEverywhere[entry.variable] ||
                     int(bundle.numResident) + size > capacity ||
                     (excess && !isUsedInLoop && (mayPass -= size) < 0)))
      continue;
    choice.resident |= entry.units;
    bundle.numResident += size;
  }
}

bool Spiller::leave(unsigned index) {
  EdgeBundle &bundle = bundles[bundleOf[2 * index + 1]];
  ArrayRef<Live> live = liveness.getLiveOut(index);
  decide(bundle, live);
  part = file == SGPR ? Node::Tail : Node::Handover;
  origin = &program.blocks[index].source->back();
  for (Live entry : live)
    if (isCounted(entry.variable))
      evict(entry.variable, entry.units & variables[entry.variable].resident &
                                ~bundle.choices[entry.variable].resident);
  for (Live entry : live)
    if (isCounted(entry.variable))
      reload(entry.variable,
             entry.units & bundle.choices[entry.variable].resident);
  return pressure <= limit;
}

bool Spiller::visit(unsigned index) {
  BasicBlock &block = program.blocks[index];
  Node::Part closed = file == SGPR ? Node::Branch : Node::Tail;
  unsigned exit =
      llvm::find_if(block.nodes,
                    [&](const Node &node) { return node.part >= closed; }) -
      block.nodes.begin();
  findNextUses(index, exit);
  depth = block.depth;
  pressure = 0;
  candidates = {};
  const EdgeBundle &bundle = bundles[bundleOf[2 * index]];
  for (Live live : liveness.getLiveIn(index)) {
    if (!isCounted(live.variable))
      continue;
    UnitMask resident =
        index ? bundle.choices.lookup(live.variable).resident : live.units;
    variables[live.variable].saved = live.units & ~resident;
    forEachUnit(live.units & resident, [&](unsigned at) {
      admit(live.variable, at, getUnit(live.variable, at).nextUse);
    });
  }

  for (unsigned position = 0; position <= block.nodes.size(); ++position) {
    if (position == exit && !leave(index))
      return false;
    if (position == block.nodes.size())
      break;
    size_t before = out.size();
    if (!visit(block.nodes[position], position) ||
        (position >= exit && out.size() != before))
      return false;
    out.push_back(block.nodes[position]);
    if (position < exit)
      evictBetweenUses(block.nodes[position], position);
  }
  for (Live live : liveness.getLiveOut(index)) {
    variables[live.variable].resident = 0;
    forEachUnit(live.units, [&](unsigned at) {
      getUnit(live.variable, at).nextUse = never;
    });
  }
  block.nodes = std::exchange(out, {});
  return true;
}

void Spiller::addStoresAtWrites(BasicBlock &block) {
  for (Node &node : block.nodes) {
    out.push_back(node);
    if (node.kind == Node::Copy &&
        program.variables[node.accesses[1].variable].isSpillSlot &&
        node.accesses[1].variable >= variables.size())
      continue;
    for (const Access &access : node.accesses)
      if (access.isWrite && isCounted(access.variable))
        forEachRun(access.getMask() & variables[access.variable].savedAtWrite,
                   [&](unsigned at, unsigned size) {
                     Access value = Access::read(access.variable, at, size);
                     out.push_back(Node::copy(getSpillSlot(value), value,
                                              node.origin, node.part));
                   });
  }
  block.nodes = std::exchange(out, {});
}

mlir::LogicalResult Spiller::run() {
  surveyWrites();
  findBundles();
  computeDistances();
  for (unsigned index = 0; index < program.blocks.size(); ++index)
    if (!visit(index))
      return mlir::failure();
  for (BasicBlock &block : program.blocks)
    addStoresAtWrites(block);
  return mlir::success();
}

mlir::LogicalResult alloc::spill(Program &program, const Strategy &strategy,
                                 File file, unsigned limit,
                                 unsigned limitAtCalls, unsigned excess,
                                 const llvm::BitVector &spilledEverywhere) {
  for (BasicBlock &block : program.blocks)
    llvm::erase_if(block.nodes,
                   [](const Node &node) { return node.kind == Node::Keep; });
  // The more there is to reload, the more it pays to have room to do so early.
  unsigned headroom = file == SGPR || limit < 32 * program.getUnitsPerWord(file)
                          ? 0
                          : std::min(excess / 3, limit / 8);
  if (failed(Spiller(program, strategy, file, limit - headroom, limitAtCalls,
                     spilledEverywhere)
                 .run()))
    return mlir::failure();
  splitComponents(program, 1 << file | 1 << (file == SGPR ? Lanes : Scratch));
  dropUnreadMoves(program);
  if (file != SGPR)
    hoistReloads(program, file, limit);
  return mlir::success();
}
