//===- WrappingIndices.cpp - Neighbours by an index that may wrap ---------===//
//
// LLVM's optimiser often drops `nsw` from an `int` index. Then `a[i + 1]` need
// not lie beside `a[i]`, since `i` may be the largest `int`. An index one
// stride on is still one addition away. For constant distances, a test chooses
// between the code as written and a version in which the accesses are
// neighbours.
//
//===----------------------------------------------------------------------===//

#include "Polynomial.h"
#include "Prepare.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/AMDGPUAddrSpace.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace gcn;
using namespace gcn::banking;
using namespace llvm;
using namespace llvm::PatternMatch;

namespace {
/// An access to `array[index]`, and later ones at constant distances from it.
struct Run {
  struct Follower {
    GetElementPtrInst *pointer;
    int32_t distance;
  };

  Instruction *first, *last;
  GetElementPtrInst *pointer;
  Value *index;
  Polynomial sum{/*wraps=*/true};
  SmallVector<Follower, 0> followers;
};
using Stretch = SmallVector<Run, 0>;
} // namespace

static std::optional<Run> matchAccess(Instruction &op) {
  auto *pointer =
      dyn_cast_if_present<GetElementPtrInst>(getLoadStorePointerOperand(&op));
  Value *index;
  if (!pointer || pointer->getAddressSpace() != AMDGPUAS::GLOBAL_ADDRESS ||
      pointer->getNumIndices() != 1 ||
      !match(pointer->getOperand(1), m_SExtOrSelf(m_Value(index))) ||
      !index->getType()->isIntegerTy(32) || isa<Constant>(index))
    return std::nullopt;
  Run run{&op, &op, pointer, index};
  run.sum.add(index, 1);
  return run;
}

/// Has the access follow an earlier one, or else start a run.
static void addAccess(Run own, Stretch &runs,
                      SmallVectorImpl<WeakTrackingVH> &replaced) {
  // More arrays than this are seldom walked side by side.
  constexpr size_t window = 8;
  for (Run &run : reverse(
           MutableArrayRef(runs).take_back(std::min(window, runs.size())))) {
    std::optional<Distance> distance =
        run.pointer->getPointerOperand() == own.pointer->getPointerOperand() &&
                run.pointer->getSourceElementType() ==
                    own.pointer->getSourceElementType()
            ? findDistance(run.sum, own.sum)
            : std::nullopt;
    if (!distance || (!distance->stride && !isInt<16>(distance->constant)))
      continue;
    // An index that is far from both ends needs no test, and no help.
    if (!distance->stride &&
        (!distance->constant ||
         ComputeNumSignBits(run.index, run.first->getDataLayout()) > 1))
      return;
    if (!distance->stride) {
      run.last = own.first;
      run.followers.push_back({own.pointer, int32_t(distance->constant)});
      return;
    }
    if (distance->constant)
      continue;
    IRBuilder<> build(own.first);
    own.index = build.CreateAdd(
        run.index,
        build.CreateMul(distance->stride, build.getInt32(distance->count)));
    replaced.push_back(own.pointer);
    own.pointer = build.Insert(
        GetElementPtrInst::Create(own.pointer->getSourceElementType(),
                                  own.pointer->getPointerOperand(), own.index));
    own.first->setOperand(isa<StoreInst>(own.first), own.pointer);
    break;
  }
  runs.push_back(std::move(own));
}

/// Moves what computes `value` out of `body`, to before `end`.
static bool hoist(Value *value, BasicBlock *body, Instruction *end,
                  unsigned depth = 8) {
  auto *op = dyn_cast<Instruction>(value);
  if (!op || op->getParent() != body)
    return true;
  if (!depth || op->mayReadFromMemory() || !isSafeToSpeculativelyExecute(op) ||
      !all_of(op->operands(), [&](Value *operand) {
        return hoist(operand, body, end, depth - 1);
      }))
    return false;
  op->moveBefore(end->getIterator());
  return true;
}

/// Whether any follower's index is not the plain sum, in this lane.
static Value *buildWrapTest(IRBuilder<> &build, const Run &run) {
  int32_t lowest = 0, highest = 0;
  for (Run::Follower follower : run.followers) {
    lowest = std::min(lowest, follower.distance);
    highest = std::max(highest, follower.distance);
  }
  // If this sum wraps, it lands in the range that is tested for too.
  Value *from = build.CreateAdd(run.index, build.getInt32(lowest));
  return build.CreateICmpSGT(from,
                             build.getInt32(INT32_MAX - (highest - lowest)));
}

/// Adds a copy of `body` that its predecessor runs instead if `condition`.
static void addCopy(BasicBlock *body, Value *condition) {
  BasicBlock *head = body->getSinglePredecessor(),
             *tail = body->getSingleSuccessor();
  ValueToValueMapTy copies;
  BasicBlock *copy = CloneBasicBlock(body, copies, "", body->getParent());
  remapInstructionsInBlocks(copy, copies);
  Instruction *jump = head->getTerminator();
  IRBuilder<>(jump).CreateCondBr(condition, copy, body);
  jump->eraseFromParent();
  for (Instruction &op : *body)
    if (op.isUsedOutsideOfBlock(body)) {
      PHINode *phi = PHINode::Create(op.getType(), 2, "", tail->begin());
      op.replaceUsesOutsideBlock(phi, body);
      phi->addIncoming(&op, body);
      phi->addIncoming(copies[&op], copy);
    }
}

/// Makes two versions of the code that holds the runs.
static void version(const Stretch &runs,
                    SmallVectorImpl<WeakTrackingVH> &replaced) {
  Instruction *first = runs.front().first, *last = first;
  size_t followers = 0;
  for (const Run &run : runs) {
    last = last->comesBefore(run.last) ? run.last : last;
    followers += run.followers.size();
  }
  // A follower saves about four instructions, which must be worth the copy.
  constexpr size_t mostForEach = 16;
  if (!hasNItemsOrLess(first->getIterator(), last->getIterator(),
                       mostForEach * followers))
    return;
  BasicBlock *head = first->getParent();
  head->splitBasicBlock(last->getNextNode());
  BasicBlock *body = head->splitBasicBlock(first);
  IRBuilder<> build(head->getTerminator());
  SmallVector<const Run *> tested;
  Value *wraps = nullptr;
  for (const Run &run : runs)
    if (hoist(run.pointer, body, head->getTerminator())) {
      Value *test = buildWrapTest(build, run);
      wraps = wraps ? build.CreateOr(wraps, test) : test;
      tested.push_back(&run);
    }
  assert(wraps && "the first pointer is computed before its access");
  // All lanes take one version, so that no uniform value comes to diverge.
  addCopy(body, build.CreateIsNotNull(build.CreateIntrinsic(
                    Intrinsic::amdgcn_ballot, build.getInt64Ty(), wraps)));
  for (const Run *run : tested)
    for (auto [pointer, distance] : run->followers) {
      build.SetInsertPoint(body, body->begin());
      pointer->replaceUsesWithIf(
          build.CreateGEP(pointer->getSourceElementType(), run->pointer,
                          build.getInt64(distance)),
          [&](Use &use) {
            return cast<Instruction>(use.getUser())->getParent() == body;
          });
      replaced.push_back(pointer);
    }
}

static bool canBeCopied(const Instruction &op) {
  auto *call = dyn_cast<CallBase>(&op);
  return call ? !call->isConvergent() && isSafeToSpeculativelyExecute(call)
              : !op.isTerminator() && !isa<AllocaInst>(op);
}

bool banking::chainWrappingIndices(Function &function, const LoopInfo &loops) {
  // Fewer do not pay for the test and the branch.
  constexpr size_t leastFollowers = 7;
  SmallVector<WeakTrackingVH> replaced;
  SmallVector<Stretch, 0> stretches;
  for (BasicBlock *block : ReversePostOrderTraversal<Function *>(&function)) {
    // A matrix loop is scheduled as one block.
    const Loop *loop = loops.getLoopFor(block);
    bool maySplit = !loop || !isMatrixLoop(*loop);
    Stretch runs;
    for (Instruction &op : *block) {
      if (std::optional<Run> access = matchAccess(op))
        addAccess(std::move(*access), runs, replaced);
      if (canBeCopied(op))
        continue;
      erase_if(runs, [](const Run &run) {
        return run.followers.size() < leastFollowers;
      });
      if (maySplit && !runs.empty())
        stretches.push_back(std::exchange(runs, {}));
      runs.clear();
    }
  }
  // From the last, since the values of a stretch reach later ones through phis.
  for (const Stretch &runs : reverse(stretches))
    version(runs, replaced);
  bool changed = !replaced.empty() || !stretches.empty();
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(replaced);
  return changed;
}
