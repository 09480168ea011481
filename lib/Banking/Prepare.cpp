//===- Prepare.cpp - LLVM IR in the form that is translated ---------------===//

#include "Prepare.h"
#include "../Bridge/Corrections.h"
#include "gcn/Banking/Banking.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/CodeGen/LibcallLoweringInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/AMDGPUAddrSpace.h"
#include "llvm/Transforms/Utils/BypassSlowDivision.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/LowerMemIntrinsics.h"
#include <bitset>

using namespace gcn;
using namespace gcn::banking;
using namespace llvm;

Preparer::Preparer(TargetMachine &machine)
    : builder(std::make_unique<PassBuilder>(&machine)) {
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

static const CallBase *getRealCall(const Instruction &instruction) {
  auto *call = dyn_cast<CallBase>(&instruction);
  const Function *callee = call ? call->getCalledFunction() : nullptr;
  return callee && (callee->isIntrinsic() ||
                    callee->getName().starts_with(inlineInstPrefix))
             ? nullptr
             : call;
}

/// Counts the instructions that inlining would leave; 0 marks a function that
/// is still being counted.
static std::pair<const Instruction *, StringRef>
measure(const Function &function, DenseMap<const Function *, uint64_t> &sizes) {
  constexpr uint64_t mostInlined = 1 << 20;
  sizes[&function] = 0;
  uint64_t own = 0, inlined = 0;
  for (const Instruction &instruction : instructions(function)) {
    ++own;
    if (isa<IndirectBrInst>(instruction))
      return {&instruction, "its targets are not known"};
    const CallBase *call = getRealCall(instruction);
    if (!call)
      continue;
    const Function *callee = call->getCalledFunction();
    if (call->isInlineAsm())
      return {call, "it is inline assembly"};
    if (!callee || callee->isDeclaration() || callee->isInterposable() ||
        callee->isVarArg() || !isa<CallInst>(call))
      return {call, "the code that it calls is not known"};
    if (call->isNoInline() && !function.hasOptNone())
      return {call, "the callee is marked noinline"};
    if (!sizes.contains(callee))
      if (auto obstacle = measure(*callee, sizes); obstacle.first)
        return obstacle;
    if (!sizes[callee])
      return {call, "it is recursive"};
    if ((inlined += sizes[callee]) > mostInlined)
      return {call, "inlining would add over a million instructions"};
  }
  sizes[&function] = own + inlined;
  return {};
}

std::pair<const Instruction *, StringRef>
Preparer::findObstacle(const Function &kernel) {
  DenseMap<const Function *, uint64_t> sizes;
  return measure(kernel, sizes);
}

static bool inlineCalls(Function &kernel) {
  SmallVector<CallBase *> calls;
  for (Instruction &instruction : instructions(kernel))
    if (getRealCall(instruction))
      calls.push_back(cast<CallBase>(&instruction));
  bool hadCalls = !calls.empty();
  while (!calls.empty()) {
    InlineFunctionInfo info;
    if (InlineFunction(*calls.pop_back_val(), info).isSuccess())
      copy_if(info.InlinedCallSites, std::back_inserter(calls),
              [](CallBase *call) { return getRealCall(*call); });
  }
  return hadCalls;
}

/// Short transfers of a known length become plain loads and stores later.
static bool expandAsLoop(MemIntrinsic &transfer,
                         const TargetTransformInfo &target) {
  constexpr uint64_t longestUnrolled = 256;
  if (auto *length = dyn_cast<ConstantInt>(transfer.getLength());
      length && length->getValue().ule(longestUnrolled))
    return false;
  if (auto *copy = dyn_cast<MemCpyInst>(&transfer))
    expandMemCpyAsLoop(copy, target);
  else if (auto *fill = dyn_cast<MemSetInst>(&transfer))
    expandMemSetAsLoop(fill);
  else if (!expandMemMoveAsLoop(cast<MemMoveInst>(&transfer), target))
    return false;
  transfer.eraseFromParent();
  return true;
}

static bool isFlatPointer(const Value *value) {
  return value->getType()->isPointerTy() &&
         value->getType()->getPointerAddressSpace() == AMDGPUAS::FLAT_ADDRESS;
}

static bool isBufferAtomic(const Instruction &instruction) {
  auto *call = dyn_cast<IntrinsicInst>(&instruction);
  return call &&
         call->getCalledFunction()->getName().contains(".buffer.atomic.");
}

static bool needsLongAlgorithm(const Instruction &instruction) {
  return instruction.getOpcode() == Instruction::FRem ||
         (instruction.isIntDivRem() &&
          instruction.getType()->getScalarSizeInBits() > 64);
}

/// LLVM has no algorithm for bf16. A remainder is exact in any format.
static void widenRemainder(Instruction &remainder) {
  IRBuilder<> builder(&remainder);
  Type *wide = remainder.getType()->getWithNewType(builder.getFloatTy());
  Value *a = builder.CreateFPExt(remainder.getOperand(0), wide),
        *b = builder.CreateFPExt(remainder.getOperand(1), wide);
  remainder.replaceAllUsesWith(builder.CreateFPTrunc(
      builder.CreateFRemFMF(a, b, &remainder), remainder.getType()));
  remainder.eraseFromParent();
}

void Preparer::expandInstructions(Function &kernel) {
  // In the order in which they run.
  enum Step {
    Variables,
    Constants,
    Masked,
    Spaces,
    Arrays,
    Votes,
    Atomics,
    Long,
    NumSteps
  };
  static constexpr StringLiteral passes[NumSteps] = {
      "sroa",
      "lower-constant-intrinsics",
      "scalarize-masked-mem-intrin",

      "infer-address-spaces",
      "amdgpu-promote-alloca-to-vector",
      "amdgpu-atomic-optimizer<strategy=iterative>",
      "atomic-expand",
      "expand-ir-insts<O3>"};
  std::bitset<NumSteps> needed;
  SmallVector<MemIntrinsic *> transfers;
  for (Instruction &instruction : make_early_inc_range(instructions(kernel))) {
    if (isa<AllocaInst>(instruction))
      needed.set(Variables).set(Arrays);
    if (instruction.mayReadOrWriteMemory() &&
        any_of(instruction.operand_values(), [](const Value *operand) {
          return isFlatPointer(operand) && !isa<Function>(operand);
        }))
      needed.set(Spaces);
    if (instruction.isAtomic() && !isa<FenceInst>(instruction))
      needed.set(Atomics);
    // One lane can update a place for all that name it.
    if (isa<AtomicRMWInst>(instruction) || isBufferAtomic(instruction))
      needed.set(Votes);
    if (needsLongAlgorithm(instruction))
      needed.set(Long);

    auto *call = dyn_cast<IntrinsicInst>(&instruction);
    if (instruction.getOpcode() == Instruction::FRem &&
        instruction.getType()->getScalarType()->isBFloatTy())
      widenRemainder(instruction);
    if (!call || call->getCalledFunction()->isTargetIntrinsic())
      continue;
    StringRef name = call->getCalledFunction()->getName();
    if (name.starts_with("llvm.masked."))
      needed.set(Masked).set(Spaces);

    if (name.starts_with("llvm.is.constant") ||
        name.starts_with("llvm.objectsize"))
      needed.set(Constants);
    if (auto *transfer = dyn_cast<MemIntrinsic>(call))
      transfers.push_back(transfer);
  }
  for (MemIntrinsic *transfer : transfers)
    if (expandAsLoop(*transfer, get<TargetIRAnalysis>(kernel)))
      forget(kernel);
  // A variable index into registers takes a select for each element.
  constexpr StringLiteral mostPromoted =
      "amdgpu-promote-alloca-to-vector-max-regs";
  if (needed[Arrays] && !kernel.hasFnAttribute(mostPromoted))
    kernel.addFnAttr(mostPromoted, "16");
  for (auto [step, pass] : enumerate(passes))
    if (needed[step])
      apply(pass, kernel);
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
