//===- Inline.cpp - A kernel without calls --------------------------------===//

#include "Prepare.h"
#include "gcn/Frontend/LLVMIR.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace gcn;
using namespace gcn::banking;
using namespace llvm;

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
banking::findCallObstacle(const Function &kernel) {
  DenseMap<const Function *, uint64_t> sizes;
  return measure(kernel, sizes);
}

bool banking::inlineCalls(Function &kernel) {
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
