//===- Uniformity.cpp - Values that LLVM wrongly calls uniform ------------===//
//
// LLVM's analysis runs as it is. Where its result holds one of two known
// errors, it runs again with those values as further sources of divergence.
//
//===----------------------------------------------------------------------===//

#include "Parts.h"

#include "llvm/ADT/GenericUniformityImpl.h"
#include "llvm/Analysis/CycleAnalysis.h"
#include "llvm/Analysis/TargetTransformInfoImpl.h"
#include "llvm/Analysis/UniformityAnalysis.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;
using namespace gcn;

namespace {
using ValueSet = SmallPtrSet<const Value *, 8>;

/// The target's word on uniformity, with further sources of divergence.
class WithDivergentValues : public TargetTransformInfoImplBase {
public:
  WithDivergentValues(const DataLayout &layout,
                      const TargetTransformInfo &target,
                      const ValueSet &divergent)
      : TargetTransformInfoImplBase(layout), target(target),
        divergent(divergent) {}

  InstructionUniformity
  getInstructionUniformity(const Value *value) const override {
    return divergent.contains(value) ? InstructionUniformity::NeverUniform
                                     : target.getInstructionUniformity(value);
  }

private:
  const TargetTransformInfo &target;
  const ValueSet &divergent;
};
} // namespace

/// A phi that may tell by which of several edges a lane left a cycle.
static bool tellsExitsApart(const PHINode &phi, const CycleInfo &cycles) {
  auto leavesCycle = [&](const BasicBlock *from) {
    const Cycle *cycle = cycles.getCycle(from);
    return cycle && !cycle->contains(phi.getParent());
  };
  return count_if(phi.blocks(), leavesCycle) > 1 &&
         !phi.hasConstantOrUndefValue();
}

/// The blocks that lanes enter at different times as they leave a cycle.
static SmallPtrSet<const BasicBlock *, 8>
findDivergentExits(const Function &function, UniformityInfo &uniformity,
                   const DominatorTree &dominance, const CycleInfo &cycles) {
  GenericSyncDependenceAnalysis<SSAContext> joins(cycles.getSSAContext(),
                                                  dominance, cycles);
  SmallPtrSet<const BasicBlock *, 8> exits;
  for (const BasicBlock &block : function)
    if (cycles.getCycle(&block) && uniformity.hasDivergentTerminator(block))
      exits.insert_range(joins.getJoinBlocks(&block).CycleDivBlocks);
  return exits;
}

/// With `isHasty`, a phi that might be wrong counts as wrong.
static SmallVector<const Instruction *>
findWronglyUniform(const Function &function, UniformityInfo &uniformity,
                   const DominatorTree &dominance, const CycleInfo &cycles,
                   bool isHasty) {
  SmallVector<const Instruction *> wrong;
  std::optional<SmallPtrSet<const BasicBlock *, 8>> exits;
  for (const Instruction &op : instructions(function)) {
    // A work-item id without its lane bits is uniform only if the mask is.
    if (op.getOpcode() == Instruction::And && uniformity.isUniform(&op) &&
        all_of(op.operands(),
               [&](const Use &use) { return uniformity.isDivergentUse(use); }))
      wrong.push_back(&op);
    // At a divergent exit, LLVM looks only for values from within the cycle.
    auto *phi = dyn_cast<PHINode>(&op);
    if (!phi || uniformity.isDivergent(&op) || !tellsExitsApart(*phi, cycles))
      continue;
    if (!exits)
      exits = findDivergentExits(function, uniformity, dominance, cycles);
    if (isHasty || exits->contains(op.getParent()))
      wrong.push_back(&op);
  }
  return wrong;
}

static void repair(UniformityInfo &uniformity, const Function &function,
                   const DominatorTree &dominance, const CycleInfo &cycles,
                   const TargetTransformInfo &target) {
  // Each error can hide the next, so a long chain would take quadratic time.
  constexpr unsigned exactRounds = 4;
  ValueSet divergent;
  for (unsigned round = 0; uniformity.hasDivergence(); ++round) {
    SmallVector<const Instruction *> wrong = findWronglyUniform(
        function, uniformity, dominance, cycles, round >= exactRounds);
    if (wrong.empty())
      return;
    divergent.insert_range(wrong);
    // The analysis asks the target only as it starts.
    TargetTransformInfo corrected(std::make_unique<WithDivergentValues>(
        function.getDataLayout(), target, divergent));
    uniformity = UniformityInfo(dominance, cycles, &corrected);
    uniformity.compute();
    assert(uniformity.isDivergent(wrong.front()) && "LLVM ignored a source");
  }
}

namespace {
/// It keeps the key of its base, so LLVM's passes get its result too.
struct SoundUniformityAnalysis : UniformityInfoAnalysis {
  UniformityInfo run(Function &function, FunctionAnalysisManager &analyses) {
    UniformityInfo uniformity = UniformityInfoAnalysis::run(function, analyses);
    repair(uniformity, function,
           analyses.getResult<DominatorTreeAnalysis>(function),
           analyses.getResult<CycleAnalysis>(function),
           analyses.getResult<TargetIRAnalysis>(function));
    return uniformity;
  }
};

class UniformityRepairPass : public FunctionPass {
public:
  UniformityRepairPass() : FunctionPass(id) {}

  StringRef getPassName() const override { return "mlir-gcn"; }
  void getAnalysisUsage(AnalysisUsage &usage) const override {
    usage.addRequired<DominatorTreeWrapperPass>()
        .addRequired<CycleInfoWrapperPass>()
        .addRequired<TargetTransformInfoWrapperPass>()
        .addRequired<UniformityInfoWrapperPass>()
        .setPreservesAll();
  }
  bool runOnFunction(Function &function) override {
    repair(getAnalysis<UniformityInfoWrapperPass>().getUniformityInfo(),
           function, getAnalysis<DominatorTreeWrapperPass>().getDomTree(),
           getAnalysis<CycleInfoWrapperPass>().getResult(),
           getAnalysis<TargetTransformInfoWrapperPass>().getTTI(function));
    return false;
  }

private:
  static inline char id = 0;
};
} // namespace

void gcn::registerSoundUniformity(FunctionAnalysisManager &analyses) {
  [[maybe_unused]] bool isFirst =
      analyses.registerPass([] { return SoundUniformityAnalysis(); });
  assert(isFirst && "LLVM's analysis is registered already");
}

Pass *gcn::createUniformityRepairPass() { return new UniformityRepairPass(); }
