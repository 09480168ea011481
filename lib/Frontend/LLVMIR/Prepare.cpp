//===- Prepare.cpp - LLVM IR in the form that is translated ---------------===//

#include "Prepare.h"
#include "gcn/Bridge/Guards.h"
#include "gcn/Bridge/Target.h"
#include "gcn/Dialect/MemoryModel.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/CodeGen/LibcallLoweringInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/AMDGPUAddrSpace.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/BypassSlowDivision.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace gcn;
using namespace gcn::banking;
using namespace llvm;

Preparer::Preparer(TargetMachine &machine)
    : builder(std::make_unique<PassBuilder>(&machine)) {
  registerGuards(*builder, functions);
  builder->registerModuleAnalyses(modules);
  builder->registerCGSCCAnalyses(components);
  builder->registerFunctionAnalyses(functions);
  builder->registerLoopAnalyses(loops);
  builder->crossRegisterProxies(loops, functions, components, modules);
}

Preparer::~Preparer() = default;

void Preparer::forget(Function &function) {
  functions.clear(function, function.getName());
}

void Preparer::apply(StringRef pipeline, Function &function) {
  auto [entry, isNew] = pipelines.try_emplace(pipeline);
  if (isNew)
    cantFail(builder->parsePassPipeline(entry->second, pipeline));
  modules.getResult<LibcallLoweringModuleAnalysis>(*function.getParent());
  entry->second.run(function, functions);
}

static bool addPreheaders(DominatorTree &dominance, LoopInfo &nest) {
  bool changed = false;
  for (Loop *loop : nest.getLoopsInPreorder())
    if (!loop->getLoopPreheader())
      changed |= bool(InsertPreheaderForLoop(loop, &dominance, &nest, nullptr,
                                             /*PreserveLCSSA=*/false));
  return changed;
}

void Preparer::structure(Function &function) {
  if (count_if(function,
               [](const BasicBlock &block) { return succ_empty(&block); }) != 1)
    apply("amdgpu-unify-divergent-exit-nodes", function);
  // Each round goes one level deeper, and analyses the whole function anew.
  constexpr unsigned mostRounds = 4;
  for (unsigned round = 0;; ++round) {
    // The new blocks have no branches, so what is known of divergence holds.
    UniformityInfo &uniformity = get<UniformityInfoAnalysis>(function);
    DominatorTree &dominance = get<DominatorTreeAnalysis>(function);
    LoopInfo &nest = get<LoopAnalysis>(function);
    addPreheaders(dominance, nest);
    bool isDone = structureNested(function, dominance, nest, uniformity);
    bool goesOn = !isDone && round < mostRounds &&
                  joinArms(function, dominance, nest, uniformity);
    forget(function);
    if (isDone)
      return;
    if (!goesOn)
      break;
  }
  apply("amdgpu-unify-divergent-exit-nodes,fix-irreducible,loop-simplify,unify-"
        "loop-exits",
        function);
  hideValuesFromStructurizer(function);
  forget(function);
  apply("structurizecfg", function);
}

void Preparer::shapeControlFlow(Function &function) {
  // The structurizer takes every terminator for a branch.
  if (any_of(function, [](const BasicBlock &block) {
        return isa<SwitchInst>(block.getTerminator());
      }))
    apply("lower-switch", function);
  if (removeUnreachableBlocks(function))
    forget(function);
  if (limitNesting(function, get<DominatorTreeAnalysis>(function),
                   get<LoopAnalysis>(function)))
    forget(function);
  auto diverges = [&](const BasicBlock &block) {
    return get<UniformityInfoAnalysis>(function).hasDivergentTerminator(block);
  };
  bool isDivergent = function.size() > 1 && any_of(function, diverges);
  if (isDivergent)
    structure(function);

  DominatorTree &dominance = get<DominatorTreeAnalysis>(function);
  LoopInfo &nest = get<LoopAnalysis>(function);
  bool changed = addPreheaders(dominance, nest);
  if (SmallVector<Loop *, 4> outerFirst = nest.getLoopsInPreorder();
      isDivergent)
    for (Loop *loop : reverse(outerFirst)) {
      changed |= formDedicatedExitBlocks(loop, &dominance, &nest, nullptr,
                                         /*PreserveLCSSA=*/true);
      changed |= formLCSSA(*loop, dominance, &nest, nullptr);
    }
  if (!changed)
    return;
  PreservedAnalyses kept;
  kept.preserve<DominatorTreeAnalysis>();
  kept.preserve<LoopAnalysis>();
  functions.invalidate(function, kept);
}

/// Indices are 64 bits wide, and nearly always fit into 32.
static bool bypassWideDivisions(Function &function) {
  SmallVector<BasicBlock *> blocks;
  for (BasicBlock &block : function)
    if (any_of(block, [](const Instruction &op) {
          return op.isIntDivRem() && op.getType()->isIntegerTy(64) &&
                 !isa<Constant>(op.getOperand(1));
        }))
      blocks.push_back(&block);
  for (BasicBlock *block : blocks)
    bypassSlowDivision(block, {{64, 32}});
  return !blocks.empty();
}

/// For each loop, scalar evolution reads the conditions of all branches above
/// it, up to a block that has two edges coming in. This makes such blocks.
static bool fenceOffLoops(const LoopInfo &nest) {
  // Few kernels have more loops in a row than this.
  constexpr unsigned stretch = 32;
  for (auto [index, loop] : enumerate(nest))
    if (BasicBlock *above = loop->getLoopPredecessor();
        above && !nest.getLoopFor(above) && index % stretch == stretch - 1) {
      BasicBlock *below = above->splitBasicBlock(above->getTerminator());
      ReplaceInstWithInst(
          above->getTerminator(),
          BranchInst::Create(below, below,
                             ConstantInt::getTrue(above->getContext())));
    }
  return nest.getTopLevelLoops().size() >= stretch;
}

/// LLVM's pass makes pointers count. It knows nothing of buffer offsets, and
/// gives each access of a much unrolled loop a register.
static bool gainsByStrengthReduction(const Function &function,
                                     const LoopInfo &nest) {
  constexpr unsigned mostAccesses = 32;
  bool hasPointers = false;
  for (const BasicBlock &block : function) {
    if (!nest.getLoopFor(&block))
      continue;
    unsigned accesses = count_if(block, [&](const Instruction &op) {
      return isa<LoadInst, StoreInst>(op) &&
             getLoadStoreAddressSpace(&op) != AMDGPUAS::LOCAL_ADDRESS;
    });
    if (accesses > mostAccesses)
      return false;
    hasPointers |= accesses;
  }
  return hasPointers;
}

void Preparer::reduceStrength(Function &function) {
  if (fenceOffLoops(get<LoopAnalysis>(function)))
    forget(function);
  apply("loop(loop-reduce)", function);
  // It gives each exit a block. Where the exits lead to one place, that would
  // take a lane mask to tell them apart.
  SmallVector<BasicBlock *> exits;
  for (const Loop *loop : get<LoopAnalysis>(function).getLoopsInPreorder())
    if (!loop->getExitingBlock())
      loop->getUniqueExitBlocks(exits);
  bool changed = false;
  for (BasicBlock *exit : SmallSetVector<BasicBlock *, 8>(from_range, exits))
    if (exit->getSingleSuccessor() && exit->getSingleSuccessor() != exit &&
        isa<BranchInst>(exit->getFirstNonPHIIt()))
      changed |= TryToSimplifyUncondBranchFromEmptyBlock(exit);
  if (changed)
    forget(function);
}

void Preparer::improveMatrixLoops(Function &function) {
  bool changed = false;
  for (Loop *loop : get<LoopAnalysis>(function).getLoopsInPreorder())
    if (isMatrixLoop(*loop)) {
      countInBytes(*loop);
      loadTripAhead(*loop);
      changed = true;
    }
  if (changed)
    forget(function);
}

bool Preparer::addLaneLoops(Function &function) {
  bool changed = buildLaneLoops(function, [&](const Use &use) {
    return get<UniformityInfoAnalysis>(function).isDivergentUse(use);
  });
  if (changed)
    forget(function);
  return changed;
}

void Preparer::run(Function &function) {
  if (inliner.run(function))
    apply("simplifycfg,early-cse", function);
  if (lowerDynamicStack(function))
    forget(function);
  expandInstructions(function);
  if (chainAddresses(function))
    forget(function);
  if (chainWrappingIndices(function, get<LoopAnalysis>(function)))
    forget(function);
  if (gainsByStrengthReduction(function, get<LoopAnalysis>(function)))
    reduceStrength(function);
  if (bypassWideDivisions(function))
    forget(function);
  // What a called function's memory has been through is not known.
  if (isKernel(function)) {
    markUnwrittenLoads(function);
    narrowBarriers(function);
  }
  improveMatrixLoops(function);
  addLaneLoops(function);
  // A phi of the structurizer's can make a uniform operand look divergent.
  do
    shapeControlFlow(function);
  while (function.size() > 1 && addLaneLoops(function));
}
