//===- Inline.cpp - Which calls give way to their callee's body -----------===//

#include "Prepare.h"
#include "gcn/Frontend/LLVMIR.h"
#include "llvm/Analysis/InlineCost.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace gcn;
using namespace gcn::banking;
using namespace llvm;

/// The instructions that inlining may add to one function. The largest routine
/// of the maths library fits several times.
static constexpr uint64_t growthBudget = 8192;

bool banking::isFunctionCall(const Instruction &instruction) {
  auto *call = dyn_cast<CallBase>(&instruction);
  if (!call || call->isInlineAsm())
    return false;
  const Function *callee = call->getCalledFunction();
  return !callee || !(callee->isIntrinsic() ||
                      callee->getName().starts_with(inlineInstPrefix));
}

/// The callee, if its body may stand in for the call.
static Function *getCandidate(const Instruction &instruction) {
  auto *call = dyn_cast<CallInst>(&instruction);
  Function *callee = call ? call->getCalledFunction() : nullptr;
  return callee && !callee->isDeclaration() && !callee->isInterposable() &&
                 !callee->isVarArg() && !call->isNoInline()
             ? callee
             : nullptr;
}

Inliner::Callee Inliner::measure(Function &function) {
  // To meet a function that is still being measured is to close a cycle.
  if (auto [entry, isNew] = callees.try_emplace(&function); !isNew) {
    entry->second.staysCall |= !entry->second.size;
    return entry->second;
  }
  uint64_t size = 0;
  for (const Instruction &instruction : instructions(function)) {
    Function *inner = getCandidate(instruction);
    Callee callee = inner ? measure(*inner) : Callee();
    size = SaturatingAdd<uint64_t>(size, 1, callee.staysCall ? 0 : callee.size);
  }
  Callee &own = callees[&function];
  own.size = size;
  own.staysCall |= !isInlineViable(function).isSuccess();
  own.isForced = !function.hasAddressTaken() &&
                 (function.hasFnAttribute(Attribute::AlwaysInline) ||
                  (function.hasLocalLinkage() && function.hasOneUse()));
  return own;
}

bool Inliner::run(Function &function) {
  callees[&function].staysCall = true;
  SmallVector<CallBase *> calls;
  for (Instruction &instruction : instructions(function))
    if (getCandidate(instruction))
      calls.push_back(cast<CallBase>(&instruction));
  bool changed = false;
  for (uint64_t room = growthBudget; !calls.empty();) {
    CallBase *call = calls.pop_back_val();
    Function &body = *call->getCalledFunction();
    Callee callee = measure(body);
    InlineFunctionInfo info;
    if (callee.staysCall || (!callee.isForced && callee.size > room) ||
        !InlineFunction(*call, info).isSuccess())
      continue;
    changed = true;
    if (!callee.isForced)
      room -= std::min<uint64_t>(room, body.getInstructionCount());
    copy_if(info.InlinedCallSites, std::back_inserter(calls),
            [](CallBase *inner) { return getCandidate(*inner); });
  }
  return changed;
}
