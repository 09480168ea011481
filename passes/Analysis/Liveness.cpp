//===- Liveness.cpp - Which units are live where --------------------------===//

#include "gcn/Passes/Analysis/Liveness.h"

using namespace gcn;
using namespace gcn::alloc;
using llvm::ArrayRef;

namespace {
/// What one block does with one variable.
struct Touch {
  unsigned block;
  int previous;
  UnitMask exposed = 0, written = 0;
};

struct BlockState {
  unsigned variable = ~0u;
  UnitMask written = 0, in = 0, out = 0;
};
} // namespace

// Walking up from each use costs no more than the size of the result.
Liveness::Liveness(const Program &program)
    : program(program), in(program.blocks.size()), out(program.blocks.size()) {
  std::vector<Touch> touches;
  std::vector<int> latest(program.variables.size(), -1);
  llvm::BitVector isExposed(program.variables.size());
  touches.reserve(program.variables.size());
  for (auto [index, block] : llvm::enumerate(program.blocks))
    for (const Node &node : block.nodes)
      for (bool isWrite : {false, true})
        for (const Access &access : node.accesses) {
          if (access.isWrite != isWrite)
            continue;
          int &at = latest[access.variable];
          if (at < 0 || touches[at].block != index) {
            touches.push_back({unsigned(index), at});
            at = touches.size() - 1;
          }
          Touch &touch = touches[at];
          if (isWrite)
            touch.written |= access.getMask();
          else if ((touch.exposed |= access.getMask() & ~touch.written))
            isExposed.set(access.variable);
        }

  std::vector<BlockState> states(program.blocks.size());
  llvm::SmallVector<unsigned> reached;
  llvm::SmallVector<std::pair<unsigned, UnitMask>> worklist;
  for (unsigned variable : isExposed.set_bits()) {
    auto stateOf = [&](unsigned block) -> BlockState & {
      if (states[block].variable != variable) {
        states[block] = {variable};
        reached.push_back(block);
      }
      return states[block];
    };
    for (int at = latest[variable]; at >= 0; at = touches[at].previous) {
      stateOf(touches[at].block).written = touches[at].written;
      worklist.emplace_back(touches[at].block, touches[at].exposed);
    }
    while (!worklist.empty()) {
      auto [block, units] = worklist.pop_back_val();
      if (!(units &= ~states[block].in))
        continue;
      states[block].in |= units;
      for (unsigned above : program.blocks[block].predecessors) {
        BlockState &state = stateOf(above);
        state.out |= units;
        worklist.emplace_back(above, units & ~state.written);
      }
    }
    for (unsigned block : reached) {
      if (states[block].in)
        in[block].push_back({variable, states[block].in});
      if (states[block].out)
        out[block].push_back({variable, states[block].out});
    }
    reached.clear();
  }
}

UnitMask Liveness::getLiveIn(unsigned block, unsigned variable) const {
  const Live *found = llvm::partition_point(
      in[block], [&](const Live &live) { return live.variable < variable; });
  return found != in[block].end() && found->variable == variable ? found->units
                                                                 : 0;
}

std::vector<Segment>
Liveness::getSegments(llvm::function_ref<bool(const Variable &)> filter) const {
  llvm::BitVector isWanted(program.variables.size());
  for (auto [index, variable] : llvm::enumerate(program.variables))
    isWanted[index] = filter(variable);

  std::vector<Segment> segments;
  std::vector<UnitMask> live(program.variables.size());
  std::vector<unsigned> ends(program.numUnits);
  auto open = [&](unsigned variable, UnitMask units, unsigned slot) {
    if (!isWanted[variable])
      return;
    unsigned *end = &ends[program.variables[variable].firstUnit];
    forEachUnit(units & ~live[variable], [&](unsigned at) { end[at] = slot; });
    live[variable] |= units;
  };
  auto close = [&](unsigned variable, UnitMask units, unsigned slot) {
    if (!isWanted[variable])
      return;
    const unsigned *end = &ends[program.variables[variable].firstUnit];
    forEachRun(units, [&](unsigned first, unsigned size) {
      for (unsigned at = first, next; at < first + size; at = next) {
        for (next = at + 1; next < first + size && end[next] == end[at];)
          ++next;
        segments.push_back(
            {variable, slot, end[at], uint8_t(at), uint8_t(next - at)});
      }
    });
    live[variable] &= ~units;
  };

  unsigned slot = 0;
  for (const BasicBlock &block : program.blocks)
    slot += 2 * block.nodes.size() + 4;
  for (unsigned index = program.blocks.size(); index--;) {
    slot -= 2;
    for (const Live &entry : out[index])
      open(entry.variable, entry.units, slot + 1);
    for (const Node &node : llvm::reverse(program.blocks[index].nodes)) {
      slot -= 2;
      for (const Access &access : node.accesses)
        if (access.isWrite) {
          open(access.variable, access.getMask(), slot + 1);
          close(access.variable, access.getMask(), slot + !access.isEarly);
        }
      for (const Access &access : node.accesses)
        if (!access.isWrite)
          open(access.variable, access.getMask(), slot);
    }
    slot -= 2;
    for (const Live &entry : in[index])
      close(entry.variable, entry.units, slot);
  }
  std::reverse(segments.begin(), segments.end());
  return segments;
}

void Liveness::forEachPressure(Visitor visit) const {
  LiveScan scan(program);
  for (auto [index, block] : llvm::enumerate(program.blocks)) {
    scan.add(out[index]);
    for (const Node &node : llvm::reverse(block.nodes)) {
      UnitPressure pressure = scan.stepOver(node);
      visit(index, node, pressure, scan.units);
    }
    scan.remove(in[index]);
  }
}

static UnitPressure getHighest(UnitPressure a, UnitPressure b) {
  return {std::max(a[0], b[0]), std::max(a[1], b[1]), std::max(a[2], b[2])};
}

UnitPressure Liveness::getPeak() const {
  UnitPressure peak = {};
  forEachPressure(
      [&](unsigned, const Node &, UnitPressure pressure, ArrayRef<UnitMask>) {
        peak = getHighest(peak, pressure);
      });
  return peak;
}

llvm::BitVector Liveness::getLiveAcrossCalls(File file) const {
  llvm::BitVector crosses(program.variables.size());
  std::vector<unsigned> calls;
  unsigned slot = 0;
  for (const BasicBlock &block : program.blocks) {
    for (auto [index, node] : llvm::enumerate(block.nodes))
      if (isCall(node))
        calls.push_back(slot + 2 + 2 * index);
    slot += 2 * block.nodes.size() + 4;
  }
  if (calls.empty())
    return crosses;
  for (Segment segment :
       getSegments([&](const Variable &one) { return one.getFile() == file; }))
    if (auto next = llvm::lower_bound(calls, segment.start);
        next != calls.end() && *next < segment.end)
      crosses.set(segment.variable);
  return crosses;
}

int Liveness::getPeakAcrossCalls(File file) const {
  int peak = 0;
  if (program.clobberedByCalls.none())
    return peak;
  LiveScan scan(program);
  for (auto [index, block] : llvm::enumerate(program.blocks)) {
    scan.add(out[index]);
    for (const Node &node : llvm::reverse(block.nodes)) {
      int across = scan.pressure[file];
      for (const Access &access : node.accesses)
        if (access.isWrite &&
            program.variables[access.variable].getFile() == file)
          across -=
              llvm::popcount(scan.units[access.variable] & access.getMask());
      if (isCall(node))
        peak = std::max(peak, across);
      scan.stepOver(node);
    }
    scan.remove(in[index]);
  }
  return peak;
}

void LiveScan::set(unsigned index, UnitMask mask) {
  const Variable &variable = program.variables[index];
  if (mask != units[index] && variable.getFile() <= AGPR &&
      !variable.isSpecial())
    pressure[variable.getFile()] +=
        llvm::popcount(mask) - llvm::popcount(units[index]);
  units[index] = mask;
}

void LiveScan::add(ArrayRef<Live> live) {
  for (const Live &entry : live)
    set(entry.variable, entry.units);
}

void LiveScan::remove(ArrayRef<Live> live) {
  for (const Live &entry : live)
    set(entry.variable, 0);
}

UnitPressure LiveScan::stepOver(const Node &node) {
  for (const Access &access : node.accesses)
    if (access.isWrite)
      set(access.variable, units[access.variable] | access.getMask());
  UnitPressure after = pressure;
  for (const Access &access : node.accesses)
    if (access.isWrite)
      set(access.variable, units[access.variable] & ~access.getMask());
  for (const Access &access : node.accesses)
    if (!access.isWrite)
      set(access.variable, units[access.variable] | access.getMask());

  // An early write that is tied shares the units of its input.
  UnitPressure during = pressure;
  for (auto [index, access] : llvm::enumerate(node.accesses))
    if (access.isEarly && !program.variables[access.variable].isSpecial() &&
        llvm::none_of(node.accesses, [&, index = index](const Access &read) {
          return read.tiedTo == int(index);
        }))
      during[program.variables[access.variable].getFile()] += access.size;
  return getHighest(after, during);
}
