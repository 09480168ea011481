//===- KernelMemory.cpp - Which writes a kernel's loads can see -----------===//
//
// A load sees a write in two ways. Its own thread made the write earlier. Or
// another thread made it and then released, and this one has acquired since.
//
//===----------------------------------------------------------------------===//

#include "gcn/Dialect/MemoryModel.h"

#include "llvm/Analysis/PostDominators.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/IR/MemoryModelRelaxationAnnotations.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

using namespace gcn;
using namespace llvm;

static constexpr StringLiteral unwrittenName = "amdgpu.noclobber";

static bool isBarrier(const Instruction &op) {
  auto *call = dyn_cast<IntrinsicInst>(&op);
  return call && call->getIntrinsicID() == Intrinsic::amdgcn_s_barrier;
}

namespace {
using Instructions = SmallVector<const Instruction *>;

/// The instructions that a thread may run after one of the given ones.
class Followers {
public:
  explicit Followers(ArrayRef<const Instruction *> starts);
  bool contains(const Instruction *op) const {
    const Instruction *start = firstStarts.lookup(op->getParent());
    return reached.contains(op->getParent()) ||
           (start && start->comesBefore(op));
  }

private:
  DenseMap<const BasicBlock *, const Instruction *> firstStarts;
  SmallPtrSet<const BasicBlock *, 16> reached;
};

/// What a kernel does that can change a thread's view of global memory.
class GlobalEvents {
public:
  explicit GlobalEvents(Function &kernel);

  /// The writes, and the acquires that may show one from outside the workgroup.
  Instructions getChanges() const {
    return to_vector(concat<const Instruction *const>(writes, farAcquires));
  }
  /// Those after which a thread may see another's write.
  Instructions getEffectiveAcquires() const;
  bool acquiresOnlyAtBarriers() const {
    return all_of(nearAcquires, [](const Instruction *op) {
      return isBarrier(*op) || (isa<FenceInst>(op) && op->getPrevNode() &&
                                isBarrier(*op->getPrevNode()));
    });
  }
  /// Whether it reads through a `noalias` argument that no thread writes.
  bool readsOwnArgument(const Instruction &load) const;

  SmallVector<Instruction *> loads;
  Instructions writes;

private:
  void addWrite(const Instruction &op, const Value *pointer);
  void addAtomic(const Instruction &op, AtomicOrdering ordering);
  void addCall(const CallBase &call);

  /// A near acquire pairs with a release in the same workgroup.
  Instructions releases, nearAcquires, farAcquires;
  /// Arguments and variables. Null stands for any object.
  SmallPtrSet<const Value *, 8> writtenObjects;
};
} // namespace

Followers::Followers(ArrayRef<const Instruction *> starts) {
  SmallVector<const BasicBlock *> worklist;
  for (const Instruction *start : starts) {
    auto [entry, isNew] = firstStarts.try_emplace(start->getParent(), start);
    if (isNew)
      append_range(worklist, successors(start->getParent()));
    else if (start->comesBefore(entry->second))
      entry->second = start;
  }
  while (!worklist.empty())
    if (const BasicBlock *block = worklist.pop_back_val();
        reached.insert(block).second)
      append_range(worklist, successors(block));
}

/// A null `pointer` may point anywhere.
void GlobalEvents::addWrite(const Instruction &op, const Value *pointer) {
  if (pointer &&
      is_contained({1u << LDSSpace, 1u << PrivateSpace},
                   getSpaces(pointer->getType()->getPointerAddressSpace())))
    return;
  writes.push_back(&op);
  const Value *object = pointer ? getUnderlyingObject(pointer) : nullptr;
  writtenObjects.insert(
      isa_and_present<Argument, GlobalVariable>(object) ? object : nullptr);
}

/// The address space of the atomic does not limit what it orders.
void GlobalEvents::addAtomic(const Instruction &op, AtomicOrdering ordering) {
  StringRef scope =
      *op.getContext().getSyncScopeName(*getAtomicSyncScopeID(&op));
  if (scope.starts_with("singlethread"))
    return;
  if (isReleaseOrStronger(ordering))
    releases.push_back(&op);
  if (!isAcquireOrStronger(ordering) || isa<StoreInst>(op))
    return;
  bool isNear =
      scope.starts_with("workgroup") || scope.starts_with("wavefront");
  (isNear ? nearAcquires : farAcquires).push_back(&op);
}

/// LLVM keeps these in place by saying that they write memory.
static bool onlyControlsWave(StringRef intrinsic) {
  static constexpr StringLiteral prefixes[] = {
      "iglp.",     "sched.", "s.getreg",    "s.memrealtime",
      "s.memtime", "s.nop",  "s.setprio",   "s.setreg",
      "s.sleep",   "s.wait", "wave.barrier"};
  return intrinsic.consume_front("llvm.amdgcn.") &&
         any_of(prefixes, [&](StringRef prefix) {
           return intrinsic.starts_with(prefix);
         });
}

void GlobalEvents::addCall(const CallBase &call) {
  StringRef name =
      call.getIntrinsicID() ? call.getCalledFunction()->getName() : "";
  // Programs order memory with a wait and a bare barrier, too.
  if (name.starts_with("llvm.amdgcn.s.barrier")) {
    releases.push_back(&call);
    nearAcquires.push_back(&call);
  } else if (name.empty() || !(call.onlyAccessesInaccessibleMemOrArgMem() ||
                               onlyControlsWave(name))) {
    addWrite(call, nullptr);
    releases.push_back(&call);
    farAcquires.push_back(&call);
  } else {
    for (auto [index, argument] : enumerate(call.args()))
      if (argument->getType()->isPtrOrPtrVectorTy() &&
          !call.onlyReadsMemory(index))
        addWrite(call, argument);
  }
}

/// The last operand holds the cache policy, and says whether it is volatile.
static bool isBufferLoad(const Instruction &op) {
  auto *call = dyn_cast<IntrinsicInst>(&op);
  return call &&
         call->getIntrinsicID() == Intrinsic::amdgcn_raw_ptr_buffer_load &&
         cast<Constant>(call->getArgOperand(3))->isNullValue();
}

GlobalEvents::GlobalEvents(Function &kernel) {
  for (Instruction &op : instructions(kernel)) {
    if (auto *load = dyn_cast<LoadInst>(&op)) {
      if (load->getPointerAddressSpace() == AMDGPUAS::GLOBAL_ADDRESS)
        loads.push_back(load);
      if (load->isAtomic())
        addAtomic(op, load->getOrdering());
      // Whoever polls a word expects it to change.
      if (!load->isUnordered())
        addWrite(op, load->getPointerOperand());
    } else if (auto *store = dyn_cast<StoreInst>(&op)) {
      addWrite(op, store->getPointerOperand());
      if (store->isAtomic())
        addAtomic(op, store->getOrdering());
    } else if (auto *update = dyn_cast<AtomicRMWInst>(&op)) {
      addWrite(op, update->getPointerOperand());
      addAtomic(op, update->getOrdering());
    } else if (auto *swap = dyn_cast<AtomicCmpXchgInst>(&op)) {
      addWrite(op, swap->getPointerOperand());
      addAtomic(op, swap->getMergedOrdering());
    } else if (auto *fence = dyn_cast<FenceInst>(&op)) {
      addAtomic(op, fence->getOrdering());
    } else if (isBufferLoad(op)) {
      loads.push_back(&op);
    } else if (auto *call = dyn_cast<CallBase>(&op);
               call && call->mayWriteToMemory()) {
      addCall(*call);
    }
  }
}

/// The threads of a workgroup all run this kernel. So a near acquire shows
/// nothing new unless some release follows a write, or follows a far acquire
/// whose view it hands on. A far acquire may pair with any program.
Instructions GlobalEvents::getEffectiveAcquires() const {
  Instructions acquires = farAcquires;
  if (nearAcquires.empty())
    return acquires;
  Instructions changes = getChanges();
  Followers afterChange(changes);
  SmallPtrSet<const Instruction *, 16> isChange(from_range, changes);
  if (any_of(releases, [&](const Instruction *release) {
        return isChange.contains(release) || afterChange.contains(release);
      }))
    append_range(acquires, nearAcquires);
  return acquires;
}

bool GlobalEvents::readsOwnArgument(const Instruction &load) const {
  auto *object = dyn_cast<Argument>(getUnderlyingObject(load.getOperand(0)));
  return object && object->hasNoAliasAttr() &&
         (object->onlyReadsMemory() ||
          (farAcquires.empty() && !writtenObjects.contains(object) &&
           !writtenObjects.contains(nullptr)));
}

bool gcn::isUnwritten(const Instruction &op) {
  if (!isa<LoadInst>(op))
    return isBufferLoad(op) && op.hasMetadata(unwrittenName);
  const auto &load = cast<LoadInst>(op);
  unsigned space = load.getPointerAddressSpace();
  return load.isSimple() &&
         (space == AMDGPUAS::CONSTANT_ADDRESS ||
          (space == AMDGPUAS::GLOBAL_ADDRESS &&
           (load.hasMetadata(LLVMContext::MD_invariant_load) ||
            load.hasMetadata(unwrittenName))));
}

void gcn::markUnwrittenLoads(Function &kernel) {
  GlobalEvents events(kernel);
  Instructions changes = events.getEffectiveAcquires();
  append_range(changes, events.writes);
  Followers afterChange(changes);
  MDNode *mark = MDNode::get(kernel.getContext(), {});
  unsigned kind = kernel.getContext().getMDKindID(unwrittenName);
  for (Instruction *load : events.loads) {
    bool mayBeWritten =
        afterChange.contains(load) && !events.readsOwnArgument(*load);
    load->setMetadata(kind, mayBeWritten ? nullptr : mark);
  }
}

void gcn::unmarkSynchronizedLoads(Function &kernel) {
  GlobalEvents events(kernel);
  Followers afterAcquire(events.getEffectiveAcquires());
  for (Instruction *load : events.loads)
    if (afterAcquire.contains(load) && !events.readsOwnArgument(*load))
      load->setMetadata(unwrittenName, nullptr);
}

//===----------------------------------------------------------------------===//
// Barriers
//===----------------------------------------------------------------------===//

/// Whether threads of one workgroup may get different results from the same
/// operands.
static bool variesInWorkgroup(const Instruction &op) {
  auto *call = dyn_cast<CallBase>(&op);
  if (!call)
    return isa<AllocaInst>(op) || (op.mayReadFromMemory() && !isUnwritten(op));
  if (!isa<IntrinsicInst>(call))
    return true;
  StringRef name = call->getCalledFunction()->getName();
  if (!name.consume_front("llvm.amdgcn."))
    return !call->doesNotAccessMemory();
  return !name.starts_with("workgroup.id.") && name != "implicitarg.ptr" &&
         name != "dispatch.ptr";
}

/// Whether all waves of a workgroup meet at the same barrier instructions. The
/// hardware also lets different ones pair up, and some kernels do that.
static bool meetsAtSameBarriers(Function &kernel) {
  SetVector<const Instruction *> varying;
  for (const Instruction &op : instructions(kernel))
    if (!op.use_empty() && variesInWorkgroup(op))
      varying.insert(&op);
  std::optional<PostDominatorTree> joins;
  for (size_t next = 0; next < varying.size(); ++next) {
    const Instruction *op = varying[next];
    for (const User *user : op->users())
      varying.insert(cast<Instruction>(user));
    if (!op->isTerminator() || op->getNumSuccessors() < 2)
      continue;
    if (!joins)
      joins.emplace(kernel);
    const BasicBlock *join =
        joins->getNode(op->getParent())->getIDom()->getBlock();
    SetVector<const BasicBlock *> reached(from_range, successors(op));
    for (size_t index = 0; index < reached.size(); ++index) {
      const BasicBlock *block = reached[index];
      if (block == join) {
        varying.insert_range(make_pointer_range(block->phis()));
        continue;
      }
      if (any_of(*block, isBarrier))
        return false;
      varying.insert_range(make_pointer_range(*block));
      reached.insert_range(successors(block));
    }
  }
  return true;
}

/// The barriers from which one of `ends` can be reached with no other between.
static SmallPtrSet<const Instruction *, 8> findLastBarriers(Instructions ends) {
  SmallPtrSet<const Instruction *, 8> last;
  SmallPtrSet<const Instruction *, 32> seen;
  while (!ends.empty())
    for (const Instruction *op = ends.pop_back_val();
         op && seen.insert(op).second; op = op->getPrevNode()) {
      if (isBarrier(*op)) {
        last.insert(op);
        break;
      }
      if (!op->getPrevNode())
        for (const BasicBlock *above : predecessors(op->getParent()))
          ends.push_back(above->getTerminator());
    }
  return last;
}

static bool isWorkgroupFence(const Instruction *op, AtomicOrdering ordering) {
  auto *fence = dyn_cast_if_present<FenceInst>(op);
  return fence && fence->getOrdering() == ordering &&
         !fence->hasMetadata(LLVMContext::MD_mmra) &&
         op->getContext().getSyncScopeName(fence->getSyncScopeID()) ==
             "workgroup";
}

/// With no write before it, a barrier has nothing to show. With another of its
/// kind before any later write, it need not hold back a load either.
void gcn::narrowBarriers(Function &kernel) {
  // The walk from each branch to its join is quadratic at worst.
  constexpr unsigned mostBlocks = 256;
  SmallVector<Instruction *> barriers;
  for (Instruction &op : instructions(kernel))
    if (isBarrier(op))
      barriers.push_back(&op);
    else if (auto *call = dyn_cast<IntrinsicInst>(&op);
             call &&
             call->getCalledFunction()->getName().contains(".s.barrier."))
      return;
  auto getFences = [](const Instruction *barrier) {
    return std::pair(
        isWorkgroupFence(barrier->getPrevNode(), AtomicOrdering::Release),
        isWorkgroupFence(barrier->getNextNode(), AtomicOrdering::Acquire));
  };
  if (barriers.size() < 2 || kernel.size() > mostBlocks)
    return;
  GlobalEvents events(kernel);
  Instructions changes = events.getChanges();
  Followers afterChange(changes);
  if (afterChange.contains(barriers.front()) || !meetsAtSameBarriers(kernel))
    return;
  // No wave is then ahead of another by a write that it could have released.
  if (events.acquiresOnlyAtBarriers())
    for (Instruction *load : events.loads)
      if (!afterChange.contains(load))
        load->setMetadata(unwrittenName, MDNode::get(kernel.getContext(), {}));

  SmallPtrSet<const Instruction *, 8> last = findLastBarriers(changes);
  bool lastRelease =
      all_of(last, [&](auto *barrier) { return getFences(barrier).first; });
  erase_if(barriers, [&](const Instruction *barrier) {
    return afterChange.contains(barrier) || last.contains(barrier) ||
           (getFences(barrier).first && !lastRelease);
  });
  MDNode *local = MMRAMetadata::getTagMD(kernel.getContext(),
                                         "amdgpu-synchronize-as", "local");
  for (Instruction *barrier : barriers) {
    auto [releases, acquires] = getFences(barrier);
    if (releases)
      barrier->getPrevNode()->setMetadata(LLVMContext::MD_mmra, local);
    if (acquires)
      barrier->getNextNode()->setMetadata(LLVMContext::MD_mmra, local);
    barrier->setMetadata(LLVMContext::MD_mmra, local);
  }
}
