//===- Outline.cpp - Parts of a kernel as called functions ----------------===//

#include "Outline.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/CodeExtractor.h"

using namespace llvm;
using namespace gcn::fuzz;

/// Whole-wave code ends at a call, and a variable lives in its own frame.
static bool mustStay(const Instruction &op) {
  auto *call = dyn_cast<IntrinsicInst>(&op);
  return isa<AllocaInst, ReturnInst>(op) ||
         (call && call->getIntrinsicID() == Intrinsic::amdgcn_set_inactive);
}

static void makeCallee(Function &callee, const Function &caller) {
  callee.setName(caller.getName() + ".part");
  for (Attribute attribute : caller.getAttributes().getFnAttrs())
    if (attribute.isStringAttribute())
      callee.addFnAttr(attribute);
  callee.addFnAttr(Attribute::NoInline);
  callee.setConvergent();
}

/// Some instructions in a row. What they define comes back in a struct.
static CallInst *outlineRun(BasicBlock &block, Random &random) {
  auto all = to_vector(make_pointer_range(make_range(
      block.getFirstNonPHIIt(), block.getTerminator()->getIterator())));
  if (all.empty() || any_of(all, [](Instruction *op) {
        return mustStay(*op) && !isa<AllocaInst>(op);
      }))
    return nullptr;
  ArrayRef<Instruction *> run = ArrayRef(all)
                                    .drop_front(random.below(all.size()))
                                    .take_front(random.pick({1, 4, 12, 60}))
                                    .take_until(IsaPred<AllocaInst>);
  if (run.empty())
    return nullptr;
  SmallPtrSet<Value *, 16> inside(from_range, run);
  SetVector<Value *> inputs;
  SmallVector<Value *> outputs;
  for (Instruction *op : run) {
    for (Value *operand : op->operands())
      if (isa<Instruction, Argument>(operand) && !inside.contains(operand))
        inputs.insert(operand);
    if (!all_of(op->users(), [&](User *user) { return inside.contains(user); }))
      outputs.push_back(op);
  }
  auto getTypes = [](ArrayRef<Value *> values) {
    return map_to_vector(values, std::mem_fn(&Value::getType));
  };
  Type *result = StructType::get(block.getContext(), getTypes(outputs));
  Function *callee = Function::Create(
      FunctionType::get(result, getTypes(inputs.getArrayRef()), false),
      GlobalValue::InternalLinkage, "", block.getModule());
  makeCallee(*callee, *block.getParent());

  IRBuilder<> builder(run.back()->getNextNode());
  CallInst *call = builder.CreateCall(callee, inputs.getArrayRef());
  for (auto [index, output] : enumerate(outputs))
    output->replaceUsesWithIf(
        builder.CreateExtractValue(call, index),
        [&](Use &use) { return !inside.contains(use.getUser()); });
  BasicBlock *body = BasicBlock::Create(block.getContext(), "", callee);
  body->splice(body->end(), &block, run.front()->getIterator(),
               call->getIterator());
  for (auto [input, argument] : zip_equal(inputs, callee->args()))
    input->replaceUsesWithIf(
        &argument, [&](Use &use) { return inside.contains(use.getUser()); });
  builder.SetInsertPoint(body);
  Value *whole = PoisonValue::get(result);
  for (auto [index, output] : enumerate(outputs))
    whole = builder.CreateInsertValue(whole, output, index);
  builder.CreateRet(whole);
  return call;
}

/// Branches and loops. Lanes meet again at the return, which is sooner than the
/// host has them do, so nothing that follows may look at other lanes.
static CallInst *outlineRegion(BasicBlock &start) {
  Function &caller = *start.getParent();
  if (start.isEntryBlock() || any_of(instructions(caller), [](Instruction &op) {
        auto *call = dyn_cast<CallInst>(&op);
        return op.isAtomic() || (call && call->isConvergent());
      }))
    return nullptr;
  DominatorTree dominance(caller);
  SmallVector<BasicBlock *> region;
  dominance.getDescendants(&start, region);
  for (size_t at = 0; at < region.size(); ++at)
    if (any_of(*region[at], mustStay))
      erase_if(region, [&, stop = region[at--]](BasicBlock *block) {
        return dominance.dominates(stop, block);
      });
  CodeExtractor extractor(region, &dominance);
  Function *callee =
      region.size() > 1 && extractor.isEligible()
          ? extractor.extractCodeRegion(CodeExtractorAnalysisCache(caller))
          : nullptr;
  if (!callee)
    return nullptr;
  makeCallee(*callee, caller);
  // These would not let a later part take the variable as an argument.
  for (Instruction &op : make_early_inc_range(instructions(caller)))
    if (isa<LifetimeIntrinsic>(op))
      op.eraseFromParent();
  return cast<CallInst>(callee->user_back());
}

/// Odd lanes call a twin, unless the callee needs its lanes together.
static void callThroughPointer(CallInst &call) {
  Function *callee = call.getCalledFunction();
  if (any_of(instructions(*callee), [](Instruction &op) {
        return op.isAtomic() ||
               (isa<CallInst>(op) && cast<CallInst>(op).isConvergent());
      }))
    return;
  ValueToValueMapTy values;
  Function *twin = CloneFunction(callee, values);
  IRBuilder<> builder(&call);
  Value *lane = builder.CreateIntrinsic(
      Intrinsic::amdgcn_mbcnt_lo, {builder.getInt32(-1), builder.getInt32(0)});
  call.setCalledOperand(builder.CreateSelect(
      builder.CreateTrunc(lane, builder.getInt1Ty()), twin, callee));
}

std::unique_ptr<Module> gcn::fuzz::outline(const Case &test) {
  std::unique_ptr<Module> module = CloneModule(*test.module);
  if (!test.outlineSeed)
    return module;
  Random random(test.outlineSeed);
  SmallVector<Function *> callers = {module->getFunction(test.name)};
  SmallVector<CallInst *> calls;
  for (unsigned turn = 0, turns = random.between(2, 7); turn < turns; ++turn) {
    Function &caller =
        *(random.chance(60) ? callers.front() : random.pick(callers));
    BasicBlock &block = *std::next(caller.begin(), random.below(caller.size()));
    CallInst *call = turn < 2 ? outlineRegion(block) : nullptr;
    if (call || (call = outlineRun(block, random)))
      callers.push_back(calls.emplace_back(call)->getCalledFunction());
  }
  // LLVM would give each kernel of a batch the LDS of all that are called so.
  for (CallInst *call : calls)
    if (module->global_empty() && random.chance(30))
      callThroughPointer(*call);
  return module;
}
