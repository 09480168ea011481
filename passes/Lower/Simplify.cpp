//===- Simplify.cpp - Shortening lives in SSA form ------------------------===//

#include "Builder.h"
#include "gcn/Passes/Analysis/Liveness.h"

#include "gcn/Machine/Forms.h"
#include "mlir/IR/Dominance.h"

using namespace gcn;
using namespace gcn::alloc;

/// The units of a copy's source that `units` of its target come from.
static UnitMask getSourceUnits(Access to, Access from, UnitMask units) {
  units = (units & to.getMask()) >> to.offset;
  if (to.size == from.size)
    return units << from.offset;
  UnitMask words = 0;
  forEachUnit(units, [&](unsigned half) { words |= UnitMask{1} << half / 2; });
  return words << from.offset;
}

static void trimCopy(Node &copy, llvm::ArrayRef<UnitMask> needed) {
  llvm::SmallVector<Access, 4> kept;
  for (unsigned at = 0; at < copy.accesses.size(); at += 2) {
    Access to = copy.accesses[at], from = copy.accesses[at + 1];
    UnitMask units = needed[to.variable] & to.getMask();
    if (to.size == from.size) {
      forEachRun(units >> to.offset, [&](unsigned first, unsigned size) {
        kept.append({to.slice(first, size), from.slice(first, size)});
      });
      continue;
    }
    forEachRun(getSourceUnits(to, from, units) >> from.offset,
               [&](unsigned first, unsigned size) {
                 kept.append({to.slice(2 * first,
                                       std::min(2 * size, to.size - 2 * first)),
                              from.slice(first, size)});
               });
  }
  copy.accesses = std::move(kept);
}

void alloc::eliminateDeadCode(Program &program) {
  std::vector<UnitMask> needed(program.variables.size());

  auto isNeeded = [&](const Node &node) {
    return node.kind == Node::Argument || hasSideEffects(node) ||
           llvm::any_of(node.accesses, [&](const Access &access) {
             return access.isWrite &&
                    needed[access.variable] & access.getMask();
           });
  };
  std::vector<unsigned> arrivalOf(program.variables.size());
  for (Join join : program.joins)
    arrivalOf[join.from] = join.into;
  // In reverse order, only a back edge brings news to a node already seen.
  for (bool changed = true; std::exchange(changed, false);) {
    for (BasicBlock &block : llvm::reverse(program.blocks))
      for (Node &node : llvm::reverse(block.nodes)) {
        llvm::ArrayRef<Access> accesses = node.accesses;
        if (node.kind == Node::Copy) {
          for (unsigned at = 0; at < accesses.size(); at += 2)
            needed[accesses[at + 1].variable] |= getSourceUnits(
                accesses[at], accesses[at + 1], needed[accesses[at].variable]);
        } else if (node.kind == Node::Edge) {
          for (const Access &access : accesses)
            if (!access.isWrite)
              needed[access.variable] = needed[arrivalOf[access.variable]];
        } else if (isNeeded(node)) {
          for (const Access &access : accesses)
            if (!access.isWrite)
              needed[access.variable] |= access.getMask();
        }
      }
    for (Join join : program.joins)
      changed |= needed[join.from] != needed[join.into];
  }

  for (BasicBlock &block : program.blocks) {
    for (Node &node : block.nodes) {
      if (node.kind == Node::Copy)
        trimCopy(node, needed);
      if (node.kind == Node::Edge || node.kind == Node::Undefine)
        for (Access &access : node.accesses)
          access.undefined = ~needed[access.variable];
    }
    llvm::erase_if(block.nodes, [&](const Node &node) {
      return node.kind != Node::Edge && !isNeeded(node);
    });
  }
}

namespace {
/// The blocks around an `si_else`. Lanes go from `head` through `flow` into the
/// `else`, or from `head` through the `then` and `flow` to `join`.
struct Diamond {
  unsigned head, then, flow, entry, join;
};
} // namespace

static std::optional<Diamond> findDiamond(const Program &program,
                                          unsigned index) {
  const BasicBlock &flow = program.blocks[index];
  if (flow.predecessors.size() != 2 || flow.successors.size() != 2)
    return std::nullopt;
  auto branch = llvm::find_if(flow.nodes, [](const Node &node) {
    return node.part == Node::Branch &&
           InstOp::match(node.origin, opcode::SI_ELSE);
  });
  if (branch == flow.nodes.end() || !branch->origin->getNumOperands())
    return std::nullopt;
  mlir::Operation *start = branch->origin->getOperand(0).getDefiningOp();
  unsigned skip = branch->form->operands.front().getIndex();
  Diamond diamond{flow.predecessors[0], flow.predecessors[1], index,
                  flow.successors[!skip], flow.successors[skip]};
  if (!InstOp::match(start, opcode::SI_IF) || diamond.then >= index ||
      start->getBlock() != program.blocks[diamond.head].source ||
      program.blocks[diamond.entry].predecessors.size() != 1)
    return std::nullopt;
  return diamond;
}

static void insertAtEndOf(Node::Part part, BasicBlock &block, Node node) {
  block.nodes.insert(
      llvm::partition_point(
          block.nodes, [&](const Node &other) { return other.part <= part; }),
      std::move(node));
}

/// Passes `live` into `flow` from `head` alone, and returns its new variable.
static unsigned passFromHead(Program &program, Diamond diamond, Live live) {
  Variable like = program.variables[live.variable];
  unsigned arrival = program.addTemporary(program.whole(live.variable));
  unsigned renamed = program.addVariable(like);
  BasicBlock &flow = program.blocks[diamond.flow];
  mlir::Operation *origin = &flow.source->front();
  auto addEdgeEnd = [&](BasicBlock &block, unsigned variable, bool isWrite) {
    Node edge{Node::Edge, isWrite ? Node::Head : Node::Branch, origin};
    Access &access = edge.accesses.emplace_back(program.whole(variable));
    access.isWrite = isWrite;
    access.undefined = ~live.units;
    block.nodes.insert(isWrite ? block.nodes.begin() : block.nodes.end(), edge);
  };
  auto move = [&](unsigned to, std::optional<unsigned> from, Node::Part part,
                  BasicBlock &block) {
    forEachRun(live.units, [&](unsigned at, unsigned size) {
      Node node{from ? Node::Copy : Node::Undefine, part, origin};
      node.accesses.push_back(Access::write(to, at, size));
      if (from)
        node.accesses.push_back(Access::read(*from, at, size));
      insertAtEndOf(part, block, std::move(node));
    });
  };
  for (unsigned above : {diamond.head, diamond.then}) {
    unsigned departure = program.addTemporary(program.whole(live.variable));
    program.joins.push_back({arrival, departure});
    move(departure,
         above == diamond.head ? std::optional(live.variable) : std::nullopt,
         Node::Handover, program.blocks[above]);
    addEdgeEnd(program.blocks[above], departure, false);
  }
  addEdgeEnd(flow, arrival, true);
  move(renamed, arrival, Node::Head, flow);
  return renamed;
}

void alloc::splitAtElse(Program &program) {
  llvm::SmallVector<Diamond> diamonds;
  for (unsigned index = 0; index < program.blocks.size(); ++index)
    if (std::optional<Diamond> diamond = findDiamond(program, index))
      diamonds.push_back(*diamond);
  if (diamonds.empty() || program.irregularExecWrite ||
      program.hasWholeWaveCode)
    return;

  // Inner diamonds go first, so that the liveness of outer ones still holds.
  Liveness liveness(program);
  mlir::DominanceInfo dominance;
  for (Diamond diamond : llvm::reverse(diamonds)) {
    llvm::DenseSet<unsigned> readByAll;
    for (const Node &node : program.blocks[diamond.flow].nodes)
      for (const Access &access : node.accesses)
        readByAll.insert(access.variable);
    llvm::DenseMap<unsigned, unsigned> renamed;
    for (Live live : liveness.getLiveIn(diamond.entry)) {
      const Variable &variable = program.variables[live.variable];
      if (!variable.isScalar() && !variable.isFixed() &&
          !readByAll.contains(live.variable) &&
          !liveness.getLiveIn(diamond.join, live.variable))
        renamed[live.variable] = passFromHead(program, diamond, live);
    }
    mlir::Block *entry = program.blocks[diamond.entry].source;
    llvm::SmallVector<unsigned> worklist(!renamed.empty(), diamond.entry);
    llvm::DenseSet<unsigned> seen;
    while (!worklist.empty()) {
      BasicBlock &block = program.blocks[worklist.pop_back_val()];
      for (Node &node : block.nodes)
        for (Access &access : node.accesses)
          access.variable = renamed.lookup_or(access.variable, access.variable);
      for (unsigned next : block.successors)
        if (dominance.properlyDominates(entry, program.blocks[next].source) &&
            seen.insert(next).second)
          worklist.push_back(next);
    }
  }
}
