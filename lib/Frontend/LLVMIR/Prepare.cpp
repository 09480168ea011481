//===- Prepare.cpp - LLVM IR in the form that is translated ---------------===//

#include "Prepare.h"
#include "gcn/Bridge/Guards.h"
#include "gcn/Dialect/MemoryModel.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/CodeGen/LibcallLoweringInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Passes/PassBuilder.h"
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

void Preparer::forget(Function &kernel) {
  functions.clear(kernel, kernel.getName());
}

void Preparer::apply(StringRef pipeline, Function &kernel) {
  auto [entry, isNew] = pipelines.try_emplace(pipeline);
  if (isNew)
    cantFail(builder->parsePassPipeline(entry->second, pipeline));
  modules.getResult<LibcallLoweringModuleAnalysis>(*kernel.getParent());
  entry->second.run(kernel, functions);
}

static bool addPreheaders(DominatorTree &dominance, LoopInfo &nest) {
  bool changed = false;
  for (Loop *loop : nest.getLoopsInPreorder())
    if (!loop->getLoopPreheader())
      changed |= bool(InsertPreheaderForLoop(loop, &dominance, &nest, nullptr,
                                             /*PreserveLCSSA=*/false));
  return changed;
}

void Preparer::structure(Function &kernel) {
  if (count_if(kernel,
               [](const BasicBlock &block) { return succ_empty(&block); }) != 1)
    apply("amdgpu-unify-divergent-exit-nodes", kernel);
  // The new blocks have no branches, so what is known of divergence holds.
  UniformityInfo &uniformity = get<UniformityInfoAnalysis>(kernel);
  addPreheaders(get<DominatorTreeAnalysis>(kernel), get<LoopAnalysis>(kernel));
  bool isDone = structureNested(kernel, get<DominatorTreeAnalysis>(kernel),
                                get<LoopAnalysis>(kernel), uniformity);
  forget(kernel);
  if (isDone)
    return;
  apply("amdgpu-unify-divergent-exit-nodes,fix-irreducible,loop-simplify,unify-"
        "loop-exits",
        kernel);
  hideValuesFromStructurizer(kernel);
  forget(kernel);
  apply("structurizecfg", kernel);
}

void Preparer::shapeControlFlow(Function &kernel) {
  // The structurizer takes every terminator for a branch.
  if (any_of(kernel, [](const BasicBlock &block) {
        return isa<SwitchInst>(block.getTerminator());
      }))
    apply("lower-switch", kernel);
  if (removeUnreachableBlocks(kernel))
    forget(kernel);
  auto diverges = [&](const BasicBlock &block) {
    return get<UniformityInfoAnalysis>(kernel).hasDivergentTerminator(block);
  };
  bool isDivergent = kernel.size() > 1 && any_of(kernel, diverges);
  if (isDivergent)
    structure(kernel);

  DominatorTree &dominance = get<DominatorTreeAnalysis>(kernel);
  LoopInfo &nest = get<LoopAnalysis>(kernel);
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
  functions.invalidate(kernel, kept);
}

/// Indices are 64 bits wide, and nearly always fit into 32.
static bool bypassWideDivisions(Function &kernel) {
  SmallVector<BasicBlock *> blocks;
  for (BasicBlock &block : kernel)
    if (any_of(block, [](const Instruction &op) {
          return op.isIntDivRem() && op.getType()->isIntegerTy(64) &&
                 !isa<Constant>(op.getOperand(1));
        }))
      blocks.push_back(&block);
  for (BasicBlock *block : blocks)
    bypassSlowDivision(block, {{64, 32}});
  return !blocks.empty();
}

void Preparer::reduceStrength(Function &kernel) {
  apply("loop(loop-reduce)", kernel);
  // It gives each exit a block. Where the exits lead to one place, that would
  // take a lane mask to tell them apart.
  SmallVector<BasicBlock *> exits;
  for (const Loop *loop : get<LoopAnalysis>(kernel).getLoopsInPreorder())
    if (!loop->getExitingBlock())
      loop->getUniqueExitBlocks(exits);
  bool changed = false;
  for (BasicBlock *exit : SmallSetVector<BasicBlock *, 8>(from_range, exits))
    if (exit->getSingleSuccessor() && exit->getSingleSuccessor() != exit &&
        isa<BranchInst>(exit->getFirstNonPHIIt()))
      changed |= TryToSimplifyUncondBranchFromEmptyBlock(exit);
  if (changed)
    forget(kernel);
}

void Preparer::run(Function &kernel) {
  if (inlineCalls(kernel))
    apply("simplifycfg,early-cse", kernel);
  expandInstructions(kernel);
  if (!get<LoopAnalysis>(kernel).empty())
    reduceStrength(kernel);
  if (bypassWideDivisions(kernel))
    forget(kernel);
  markUnwrittenLoads(kernel);
  shapeControlFlow(kernel);
}
