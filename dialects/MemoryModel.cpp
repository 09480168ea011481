//===- MemoryModel.cpp - What an access may pass --------------------------===//
//
// A load sees a write in two ways. Its own thread made the write earlier. Or
// another thread made it and then released, and this one has acquired since.
//
//===----------------------------------------------------------------------===//

#include "gcn/Dialect/MemoryModel.h"
#include "gcn/Dialect/Banked.h"
#include "gcn/Machine/Instructions.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/MC/MCInstrDesc.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

using namespace gcn;
using namespace llvm;

static constexpr unsigned allSpaces = (1 << NumMemorySpaces) - 1;

static unsigned getSpaces(unsigned addressSpace) {
  switch (addressSpace) {
  case AMDGPUAS::CONSTANT_ADDRESS:
  case AMDGPUAS::CONSTANT_ADDRESS_32BIT:
    return 0;
  case AMDGPUAS::GLOBAL_ADDRESS:
  case AMDGPUAS::BUFFER_FAT_POINTER:
  case AMDGPUAS::BUFFER_RESOURCE:
  case AMDGPUAS::BUFFER_STRIDED_POINTER:
    return 1 << GlobalSpace;
  case AMDGPUAS::LOCAL_ADDRESS:
    return 1 << LDSSpace;
  case AMDGPUAS::PRIVATE_ADDRESS:
    return 1 << PrivateSpace;
  default:
    return allSpaces;
  }
}

//===----------------------------------------------------------------------===//
// Machine code
//===----------------------------------------------------------------------===//

MemoryEffect gcn::getMemoryEffect(unsigned opcode,
                                  ArrayRef<MemoryAttr> accesses) {
  const MCInstrDesc &desc = getDesc(opcode);
  MemoryEffect effect;
  effect.writes = desc.mayStore();
  effect.isFence = desc.hasUnmodeledSideEffects() || desc.isCall() ||
                   isInlineAssembly(opcode) ||
                   ((desc.mayLoad() || desc.mayStore()) && accesses.empty());
  // An intrinsic's opcode claims every effect, and its accesses say which.
  if (desc.isPreISelOpcode() && !accesses.empty())
    effect = {};
  effect.isUnwritten = !accesses.empty();
  for (MemoryAttr attr : accesses) {
    const MemoryAccess &access = attr.getAccess();
    bool stores = access.flags & MemoryAccess::Store;
    unsigned spaces = access.flags & MemoryAccess::Invariant && !stores
                          ? 0
                          : getSpaces(access.addressSpace);
    effect.spaces |= spaces;
    effect.writes |= stores;
    effect.isFence |= access.isOrdered();
    effect.isUnwritten &= !spaces || access.flags & NoClobber;
  }
  effect.isUnwritten &= !effect.writes && !effect.isFence;
  if (effect.isFence || (effect.writes && !effect.spaces))
    effect.spaces = allSpaces;
  return effect;
}

//===----------------------------------------------------------------------===//
// LLVM IR
//===----------------------------------------------------------------------===//

static constexpr StringLiteral unwrittenName = "amdgpu.noclobber";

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

  /// Those after which a thread may see another's write.
  Instructions getEffectiveAcquires() const;
  /// Whether it reads through a `noalias` argument that no thread writes.
  bool readsOwnArgument(const LoadInst &load) const;

  SmallVector<LoadInst *> loads;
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
  Instructions changes = writes;
  append_range(changes, farAcquires);
  Followers afterChange(changes);
  SmallPtrSet<const Instruction *, 16> isChange(from_range, changes);
  if (any_of(releases, [&](const Instruction *release) {
        return isChange.contains(release) || afterChange.contains(release);
      }))
    append_range(acquires, nearAcquires);
  return acquires;
}

bool GlobalEvents::readsOwnArgument(const LoadInst &load) const {
  auto *object =
      dyn_cast<Argument>(getUnderlyingObject(load.getPointerOperand()));
  return object && object->hasNoAliasAttr() &&
         (object->onlyReadsMemory() ||
          (farAcquires.empty() && !writtenObjects.contains(object) &&
           !writtenObjects.contains(nullptr)));
}

bool gcn::isUnwritten(const LoadInst &load) {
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
  for (LoadInst *load : events.loads) {
    bool mayBeWritten =
        afterChange.contains(load) && !events.readsOwnArgument(*load);
    load->setMetadata(kind, mayBeWritten ? nullptr : mark);
  }
}

void gcn::unmarkSynchronizedLoads(Function &kernel) {
  GlobalEvents events(kernel);
  Followers afterAcquire(events.getEffectiveAcquires());
  for (LoadInst *load : events.loads)
    if (afterAcquire.contains(load) && !events.readsOwnArgument(*load))
      load->setMetadata(unwrittenName, nullptr);
}
