//===- MatrixLoops.cpp - Loops around matrix instructions -----------------===//
//
// Such a loop runs with few waves, so a load that its first matrix instruction
// needs leaves the pipe idle. It is issued in the trip before instead.
//
//===----------------------------------------------------------------------===//

#include "Prepare.h"
#include "gcn/Dialect/MemoryModel.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace gcn;
using namespace llvm;
using namespace llvm::PatternMatch;

static bool callsOneOf(const Instruction &op,
                       ArrayRef<StringLiteral> prefixes) {
  auto *call = dyn_cast<IntrinsicInst>(&op);
  StringRef name = call ? call->getCalledFunction()->getName() : "";
  return name.consume_front("llvm.amdgcn.") &&
         any_of(prefixes,
                [&](StringRef prefix) { return name.starts_with(prefix); });
}

static bool isProduct(const Instruction &op) {
  return callsOneOf(op, {"mfma.", "smfmac.", "wmma.", "swmmac."});
}

bool banking::isMatrixLoop(const Loop &loop) {
  return loop.getNumBlocks() == 1 && loop.getLoopPreheader() &&
         loop.getExitBlock() &&
         isa<BranchInst>(loop.getHeader()->getTerminator()) &&
         any_of(*loop.getHeader(), isProduct);
}

//===----------------------------------------------------------------------===//
// Counters
//===----------------------------------------------------------------------===//

void banking::countInBytes(Loop &loop) {
  BasicBlock *body = loop.getHeader(), *above = loop.getLoopPreheader();
  for (PHINode &counter : make_early_inc_range(body->phis())) {
    auto *next = dyn_cast<Instruction>(counter.getIncomingValueForBlock(body));
    ConstantInt *step, *shift = nullptr;
    if (!next || !match(next, m_Add(m_Specific(&counter), m_ConstantInt(step))))
      continue;
    SmallVector<Instruction *> scaled;
    for (User *user : concat<User *>(counter.users(), next->users()))
      if (user != next && user != &counter)
        scaled.push_back(cast<Instruction>(user));
    if (scaled.empty() ||
        !match(scaled[0], m_Shl(m_Value(), m_ConstantInt(shift))) ||
        !all_of(scaled, [&](Value *user) {
          return match(user, m_Shl(m_Value(), m_Specific(shift)));
        }))
      continue;
    IRBuilder<> build(above->getTerminator());
    counter.setIncomingValueForBlock(
        above, build.CreateShl(counter.getIncomingValueForBlock(above), shift));
    next->setOperand(1, build.CreateShl(step, shift));
    next->dropPoisonGeneratingFlags();
    replaceDbgUsesWithUndef(&counter);
    replaceDbgUsesWithUndef(next);
    for (Instruction *user : scaled) {
      user->replaceAllUsesWith(user->getOperand(0));
      user->eraseFromParent();
    }
  }
}

//===----------------------------------------------------------------------===//
// Loading a trip ahead
//===----------------------------------------------------------------------===//

namespace {
/// Repeats the arithmetic of a loop's body elsewhere, for other values of its
/// phis.
class Evaluator {
public:
  Evaluator(BasicBlock &body, Instruction *before,
            std::function<Value *(PHINode &)> getPhi)
      : build(before), body(body), getPhi(std::move(getPhi)) {}

  Value *evaluate(Value *value) {
    auto *op = dyn_cast<Instruction>(value);
    if (!op || op->getParent() != &body)
      return value;
    if (Value *known = copies.lookup(op))
      return known;
    Value *copy = isa<PHINode>(op) ? getPhi(cast<PHINode>(*op)) : repeat(*op);
    return copies[op] = copy;
  }

  Instruction *repeat(Instruction &op) {
    Instruction *copy = op.clone();
    for (Use &operand : copy->operands())
      operand = evaluate(operand);
    build.Insert(copy)->setDebugLoc(op.getDebugLoc());
    return copy;
  }

  IRBuilder<> build;

private:
  BasicBlock &body;
  std::function<Value *(PHINode &)> getPhi;
  DenseMap<Value *, Value *> copies;
};
} // namespace

/// Whether arithmetic alone gives the value, and for `trips` more trips too.
static bool isPredictable(const Value *value, const BasicBlock &body,
                          unsigned trips, unsigned &budget) {
  auto *op = dyn_cast<Instruction>(value);
  if (!op || op->getParent() != &body)
    return true;
  if (!budget)
    return false;
  --budget;
  if (auto *phi = dyn_cast<PHINode>(op))
    return !trips || isPredictable(phi->getIncomingValueForBlock(&body), body,
                                   trips - 1, budget);
  return !isa<CallBase, FreezeInst>(op) && !op->mayReadOrWriteMemory() &&
         isSafeToSpeculativelyExecute(op) &&
         all_of(op->operands(), [&](const Value *operand) {
           return isPredictable(operand, body, trips, budget);
         });
}

/// The last store before `end` that needs the load's result, or null.
static Instruction *findLastStore(Instruction &load, const Instruction &end) {
  Instruction *last = nullptr;
  SmallSetVector<Instruction *, 16> dependents;
  dependents.insert(&load);
  for (size_t next = 0; next < dependents.size(); ++next)
    for (User *user : dependents[next]->users())
      if (auto *op = cast<Instruction>(user);
          op->getParent() == end.getParent() && !isa<PHINode>(op) &&
          op->comesBefore(&end)) {
        dependents.insert(op);
        if (isa<StoreInst>(op) && (!last || last->comesBefore(op)))
          last = op;
      }
  return last;
}

/// The last trip reads its own data again, so no address is new.
void banking::loadTripAhead(Loop &loop) {
  // What stays in registers around the loop, and the arithmetic of one address.
  constexpr unsigned mostBytes = 128, mostSteps = 32;
  BasicBlock &body = *loop.getHeader(), *above = loop.getLoopPreheader();
  auto *branch = cast<BranchInst>(body.getTerminator());
  auto predicts = [&](const Value *value, unsigned trips) {
    unsigned budget = mostSteps;
    return isPredictable(value, body, trips, budget);
  };
  if (!predicts(branch->getCondition(), 0) ||
      any_of(body, [](const Instruction &op) {
        return !op.willReturn() ||
               callsOneOf(op, {"sched.", "iglp.", "s.setprio"});
      }))
    return;

  SmallVector<Instruction *> loads;
  Instruction &firstProduct = *find_if(body, isProduct), *place = nullptr;
  unsigned bytes = 0;
  for (Instruction &op : make_range(body.begin(), firstProduct.getIterator()))
    if (isUnwritten(op) && all_of(op.operands(), [&](const Value *input) {
          return predicts(input, 1);
        }))
      if (Instruction *store = findLastStore(op, firstProduct)) {
        loads.push_back(&op);
        bytes += body.getDataLayout().getTypeStoreSize(op.getType());
        place = !place || place->comesBefore(store) ? store : place;
      }
  if (!place || bytes > mostBytes)
    return;

  Evaluator first(body, above->getTerminator(), [&](PHINode &phi) {
    return phi.getIncomingValueForBlock(above);
  });
  Evaluator current(body, place->getNextNode(),
                    [](PHINode &phi) { return &phi; });
  Evaluator next(body, place->getNextNode(), [&](PHINode &phi) {
    Value *ifTrue = current.evaluate(phi.getIncomingValueForBlock(&body)),
          *ifFalse = &phi;
    if (branch->getSuccessor(0) != &body)
      std::swap(ifTrue, ifFalse);
    return current.build.CreateSelect(current.evaluate(branch->getCondition()),
                                      ifTrue, ifFalse);
  });
  SmallVector<WeakTrackingVH> replaced;
  for (Instruction *load : loads) {
    PHINode *loaded = PHINode::Create(load->getType(), 2, "", body.begin());
    loaded->addIncoming(first.repeat(*load), above);
    loaded->addIncoming(next.repeat(*load), &body);
    load->replaceAllUsesWith(loaded);
    replaced.push_back(load);
  }
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(replaced);
}
