//===- Structure.cpp - Structuring well-nested control flow ---------------===//
//
// Most divergent branches are an `if`, an `if` with an `else`, or the one exit
// of a loop. Those take a few local changes, and uniform branches need none.
// Arms that end in several places, as in `a || b`, get one end first.
// LLVM's structurizer does any graph, but its time grows with the square of the
// number of branches, and it turns the uniform ones into masks too.
//
//===----------------------------------------------------------------------===//

#include "Prepare.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/ControlFlowUtils.h"
#include "llvm/Transforms/Utils/SSAUpdater.h"

using namespace gcn;
using namespace llvm;

namespace {
/// Where control goes from the blocks that one block dominates. Null stands for
/// the end of the kernel, and for more places than are worth listing.
using Frontier = SmallSetVector<BasicBlock *, 4>;

/// A branch that skips a region, or that closes a loop and has no arms.
struct Fork {
  BranchInst *branch;
  bool isInverted = false;
  /// The edges from each arm to where the two meet. They outlast the splitting
  /// of that block.
  SmallVector<Use *, 2> exits[2];
};
} // namespace

static DenseMap<BasicBlock *, Frontier>
findFrontiers(const DominatorTree &dominance) {
  constexpr unsigned mostListed = 8;
  DenseMap<BasicBlock *, Frontier> frontiers;
  for (const DomTreeNode *node : post_order(dominance.getRootNode())) {
    Frontier frontier;
    auto add = [&](BasicBlock *target) {
      if (!target || !dominance.properlyDominates(node->getBlock(), target))
        frontier.insert(frontier.size() < mostListed ? target : nullptr);
    };
    if (succ_empty(node->getBlock()))
      add(nullptr);
    for_each(successors(node->getBlock()), add);
    for (const DomTreeNode *child : node->children())
      for_each(frontiers[child->getBlock()], add);
    frontiers[node->getBlock()] = std::move(frontier);
  }
  return frontiers;
}

static std::optional<Fork>
analyze(BranchInst &branch, const DominatorTree &dominance,
        const LoopInfo &loops, DenseMap<BasicBlock *, Frontier> &frontiers) {
  BasicBlock *block = branch.getParent(),
             *ways[] = {branch.getSuccessor(0), branch.getSuccessor(1)};
  const Loop *loop = loops.getLoopFor(block);
  if (loop && is_contained(ways, loop->getHeader())) {
    if (loop->getLoopLatch() != block || loop->getExitingBlock() != block)
      return std::nullopt;
    return Fork{&branch, ways[0] == loop->getHeader()};
  }
  auto findEnd = [&](BasicBlock *start) {
    const Frontier &frontier = frontiers[start];
    return start->getSinglePredecessor() && frontier.size() == 1
               ? frontier.front()
               : nullptr;
  };
  Fork fork{&branch, findEnd(ways[1]) == ways[0]};
  if (fork.isInverted)
    std::swap(ways[0], ways[1]);
  BasicBlock *join = findEnd(ways[0]);
  if (!join || (join != ways[1] && join != findEnd(ways[1])) ||
      (loop && (join == loop->getHeader() || !loop->contains(join) ||
                !loop->contains(ways[0]) || !loop->contains(ways[1]))))
    return std::nullopt;
  for (Use &edge : join->uses())
    for (unsigned way : {0, 1})
      if (auto *from = dyn_cast<Instruction>(edge.getUser());
          from && ways[way] != join &&
          dominance.dominates(ways[way], from->getParent()))
        fork.exits[way].push_back(&edge);
  return fork;
}

/// Gives the edges, and that from `also`, a target that no other edge has.
static BasicBlock *isolate(ArrayRef<Use *> edges, BasicBlock *also = nullptr) {
  SmallSetVector<BasicBlock *, 4> sources;
  for (Use *edge : edges)
    sources.insert(cast<Instruction>(edge->getUser())->getParent());
  auto *target = cast<BasicBlock>(edges.front()->get());
  if (also)
    sources.insert(also);
  // The order of a block's uses depends on how the module was read.
  SmallVector<BasicBlock *, 4> ordered(sources.getArrayRef());
  sort(ordered, [](BasicBlock *a, BasicBlock *b) {
    return a->getNumber() < b->getNumber();
  });
  return also && target->hasNPredecessors(edges.size() + 1)
             ? target
             : SplitBlockPredecessors(target, ordered, "");
}

/// Runs the second arm after the first, for the lanes that skipped that.
static BasicBlock *chainArms(Fork &fork) {
  BasicBlock *head = fork.branch->getParent(),
             *second = fork.branch->getSuccessor(1);
  BasicBlock *end = isolate(fork.exits[0]), *join = end->getSingleSuccessor();
  BasicBlock *flow =
      BasicBlock::Create(head->getContext(), "", head->getParent(), second);
  IRBuilder<> builder(flow);
  builder.SetCurrentDebugLocation(fork.branch->getDebugLoc());
  auto makePhi = [&](Value *skipped, Value *entered) {
    PHINode *phi = builder.CreatePHI(entered->getType(), 2);
    phi->addIncoming(skipped, head);
    phi->addIncoming(entered, end);
    return phi;
  };
  for (PHINode &phi : join->phis())
    phi.setIncomingValueForBlock(end,
                                 makePhi(PoisonValue::get(phi.getType()),
                                         phi.getIncomingValueForBlock(end)));
  builder.CreateCondBr(makePhi(builder.getTrue(), builder.getFalse()), second,
                       join);
  join->replacePhiUsesWith(end, flow);
  second->replacePhiUsesWith(head, flow);
  end->getTerminator()->setSuccessor(0, flow);
  fork.branch->setSuccessor(1, flow);
  return flow;
}

bool banking::structureNested(Function &function,
                              const DominatorTree &dominance,
                              const LoopInfo &loops,
                              UniformityInfo &uniformity) {
  ReversePostOrderTraversal<Function *> order(&function);
  if (containsIrreducibleCFG<BasicBlock *>(order, loops))
    return false;
  DenseMap<BasicBlock *, Frontier> frontiers = findFrontiers(dominance);
  SmallVector<Fork> forks;
  for (BasicBlock *block : order) {
    auto *branch = dyn_cast<BranchInst>(block->getTerminator());
    if (!branch || block->getUniqueSuccessor() ||
        !uniformity.hasDivergentTerminator(*block))
      continue;
    std::optional<Fork> fork = analyze(*branch, dominance, loops, frontiers);
    if (!fork)
      return false;
    forks.push_back(std::move(*fork));
  }
  // Outer forks come first, since they hold the edges of inner ones.
  for (Fork &fork : forks) {
    if (IRBuilder<> builder(fork.branch); fork.isInverted)
      InvertBranch(fork.branch, builder);
    if (!fork.exits[1].empty())
      isolate(fork.exits[1], chainArms(fork));
    else if (!fork.exits[0].empty())
      isolate(fork.exits[0], fork.branch->getParent());
  }
  return true;
}

/// The blocks that only `head` leads to, with `head` itself.
static SmallVector<BasicBlock *> findArms(BasicBlock *head,
                                          const DominatorTree &dominance) {
  SmallVector<BasicBlock *> blocks = {head}, arm;
  for (BasicBlock *way : successors(head))
    if (way->getSinglePredecessor()) {
      dominance.getDescendants(way, arm);
      append_range(blocks, arm);
    }
  return blocks;
}

/// A hub can take over the edges of no other block.
static bool hasPlainBranch(const BasicBlock *block) {
  auto *branch = dyn_cast<BranchInst>(block->getTerminator());
  return branch && !(branch->isConditional() && block->getUniqueSuccessor());
}

/// Has the edges from `block` to any of `ends` go through the hub.
static void leadToHub(ControlFlowHub &hub, BasicBlock *block,
                      ArrayRef<BasicBlock *> ends) {
  BasicBlock *ways[2] = {};
  for (auto [way, successor] : zip(ways, successors(block)))
    way = is_contained(ends, successor) ? successor : nullptr;
  if (ways[0] || ways[1])
    hub.addBranch(block, ways[0], ways[1]);
}

bool banking::joinArms(Function &function, const DominatorTree &dominance,
                       const LoopInfo &loops, UniformityInfo &uniformity) {
  ReversePostOrderTraversal<Function *> order(&function);
  if (containsIrreducibleCFG<BasicBlock *>(order, loops))
    return false;
  DenseMap<BasicBlock *, Frontier> frontiers = findFrontiers(dominance);
  // What lies in the arms of one hub waits for the next call.
  DenseSet<BasicBlock *> taken;
  SmallVector<ControlFlowHub, 0> hubs;
  for (BasicBlock *head : order) {
    auto *branch = dyn_cast<BranchInst>(head->getTerminator());
    if (!branch || head->getUniqueSuccessor() || taken.contains(head) ||
        !uniformity.hasDivergentTerminator(*head) ||
        analyze(*branch, dominance, loops, frontiers))
      continue;
    Frontier ends;
    for (BasicBlock *way : successors(head))
      if (way->getSinglePredecessor())
        ends.insert_range(frontiers[way]);
      else
        ends.insert(way);
    // Jumps out of a loop or back to its header are for LLVM's structurizer.
    const Loop *loop = loops.getLoopFor(head);
    auto isOutside = [&](BasicBlock *block) {
      return !block ||
             (loop && (block == loop->getHeader() || !loop->contains(block)));
    };
    if (ends.size() < 2 || any_of(ends, isOutside) ||
        any_of(ends, [&](BasicBlock *end) { return loops.isLoopHeader(end); }))
      return false;
    ControlFlowHub &hub = hubs.emplace_back();
    for (BasicBlock *block : findArms(head, dominance)) {
      taken.insert(block);
      if (!hasPlainBranch(block) || (block != head && isOutside(block)))
        return false;
      leadToHub(hub, block, ends.getArrayRef());
    }
  }
  for (ControlFlowHub &hub : hubs) {
    SmallVector<BasicBlock *> guards;
    hub.finalize(/*DTU=*/nullptr, guards, "");
  }
  return !hubs.empty();
}

/// Has `exits` to `join`, and the one edge to `next`, meet in a new block. The
/// dominators of `next` are `spine`, which starts with one of all the exits.
static BasicBlock *endStretch(ArrayRef<BasicBlock *> spine,
                              SmallVector<BasicBlock *> exits, BasicBlock *next,
                              BasicBlock *join) {
  if (!is_contained(exits, next->getSinglePredecessor()))
    exits.push_back(next->getSinglePredecessor());
  ControlFlowHub hub;
  for (BasicBlock *exit : exits)
    leadToHub(hub, exit, {next, join});
  SmallVector<BasicBlock *> guards;
  hub.finalize(/*DTU=*/nullptr, guards, "");
  for (BasicBlock *block : spine.drop_front())
    for (Instruction &op : *block) {
      if (!op.isUsedOutsideOfBlock(block))
        continue;
      SSAUpdater updater;
      updater.Initialize(op.getType(), "");
      updater.AddAvailableValue(spine.front(), PoisonValue::get(op.getType()));
      updater.AddAvailableValue(block, &op);
      for (Use &use : make_early_inc_range(op.uses()))
        updater.RewriteUseAfterInsertions(use);
    }
  return guards.front();
}

bool banking::limitNesting(Function &function, const DominatorTree &dominance,
                           const LoopInfo &loops) {
  // A hub costs a few scalar instructions, and each level of nesting a mask.
  constexpr unsigned stretch = 32;
  SmallVector<BasicBlock *> joins;
  for (BasicBlock &block : function)
    if (block.hasNPredecessorsOrMore(2 * stretch) &&
        !loops.isLoopHeader(&block) &&
        all_of(predecessors(&block), hasPlainBranch))
      joins.push_back(&block);
  if (joins.empty())
    return false;
  DenseMap<BasicBlock *, Frontier> frontiers = findFrontiers(dominance);
  dominance.updateDFSNumbers();
  for (BasicBlock *join : joins) {
    auto sources = map_to_vector(predecessors(join), [&](BasicBlock *block) {
      return dominance.getNode(block);
    });
    sort(sources, [](DomTreeNode *a, DomTreeNode *b) {
      return a->getDFSNumIn() < b->getDFSNumIn();
    });
    ArrayRef<DomTreeNode *> rest = sources;
    auto findBelow = [&](DomTreeNode *node) {
      auto skipTo = [&](unsigned number) {
        return partition_point(rest, [&](DomTreeNode *source) {
          return source->getDFSNumIn() < number;
        });
      };
      return ArrayRef(skipTo(node->getDFSNumIn()),
                      skipTo(node->getDFSNumOut()));
    };
    // This goes down the dominator tree, to where most of the exits are.
    DomTreeNode *node = dominance.getNode(join)->getIDom();
    SmallVector<BasicBlock *> spine, exits;
    while (rest.size() > stretch) {
      spine.push_back(node->getBlock());
      node = *max_element(node->children(), [&](auto *a, auto *b) {
        return findBelow(a).size() < findBelow(b).size();
      });
      ArrayRef<DomTreeNode *> below = findBelow(node);
      for (DomTreeNode *source :
           concat<DomTreeNode *const>(ArrayRef(rest.begin(), below.begin()),
                                      ArrayRef(below.end(), rest.end())))
        exits.push_back(source->getBlock());
      rest = below;
      BasicBlock *next = node->getBlock(), *from = next->getSinglePredecessor();
      if (std::min(spine.size(), exits.size()) >= stretch && from &&
          hasPlainBranch(from) &&
          frontiers[next].getArrayRef() == ArrayRef(join) &&
          loops.getLoopFor(next) == loops.getLoopFor(join))
        spine = exits = {endStretch(spine, exits, next, join)};
    }
  }
  return true;
}
