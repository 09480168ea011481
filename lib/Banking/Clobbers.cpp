//===- Clobbers.cpp - Loads that see no write of the kernel ---------------===//
//
// Such a load may use the scalar cache, which stores do not update. Each thread
// takes one way through the kernel, so this runs before structuring joins them.
//
//===----------------------------------------------------------------------===//

#include "Prepare.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

using namespace gcn;
using namespace llvm;

static bool isSegment(const Value *pointer) {
  return is_contained({AMDGPUAS::LOCAL_ADDRESS, AMDGPUAS::PRIVATE_ADDRESS},
                      pointer->getType()->getPointerAddressSpace());
}

/// Whether global memory may look different afterwards, and through which
/// pointer, if that is known. An acquire shows what other workgroups wrote.
static std::optional<const Value *> findGlobalWrite(const Instruction &op) {
  if (auto *fence = dyn_cast<FenceInst>(&op)) {
    StringRef scope =
        *op.getContext().getSyncScopeName(fence->getSyncScopeID());
    bool isNarrow = scope.starts_with("workgroup") ||
                    scope.starts_with("wavefront") ||
                    scope.starts_with("singlethread");
    return isNarrow ? std::nullopt : std::optional<const Value *>(nullptr);
  }
  if (!op.mayWriteToMemory())
    return std::nullopt;
  if (auto *call = dyn_cast<CallInst>(&op); call && !call->getIntrinsicID())
    return nullptr;
  for (const Value *operand :
       drop_begin(op.operand_values(), isa<StoreInst>(op)))
    if (operand->getType()->isPointerTy() && !isa<Function>(operand)) {
      if (!isSegment(operand))
        return op.isAtomic() ? nullptr : operand;
      if (!isa<CallInst>(op))
        return std::nullopt;
    }
  // Older buffer intrinsics take their resource as integers.
  auto *call = dyn_cast<CallInst>(&op);
  return call && call->getCalledFunction()->getName().contains(".buffer.")
             ? std::optional<const Value *>(nullptr)
             : std::nullopt;
}

void banking::markUnwrittenLoads(Function &kernel) {
  SmallVector<std::pair<LoadInst *, bool>> loads;
  SmallPtrSet<const Value *, 8> written;
  SmallVector<const BasicBlock *> worklist;
  for (BasicBlock &block : kernel) {
    bool hasWritten = false;
    for (Instruction &op : block) {
      if (auto *load = dyn_cast<LoadInst>(&op);
          load && load->getPointerAddressSpace() == AMDGPUAS::GLOBAL_ADDRESS)
        loads.emplace_back(load, hasWritten);
      if (std::optional<const Value *> pointer = findGlobalWrite(op)) {
        hasWritten = true;
        const Value *object =
            *pointer ? getUnderlyingObject(*pointer) : nullptr;
        written.insert(isa_and_present<Argument, GlobalVariable>(object)
                           ? object
                           : nullptr);
      }
    }
    if (hasWritten)
      append_range(worklist, successors(&block));
  }
  SmallPtrSet<const BasicBlock *, 16> followsWrite;
  while (!loads.empty() && !worklist.empty())
    if (const BasicBlock *block = worklist.pop_back_val();
        followsWrite.insert(block).second)
      append_range(worklist, successors(block));

  for (auto [load, hasWritten] : loads) {
    auto *object =
        dyn_cast<Argument>(getUnderlyingObject(load->getPointerOperand()));
    bool isOwn = object && object->hasNoAliasAttr() &&
                 (object->onlyReadsMemory() ||
                  (!written.contains(object) && !written.contains(nullptr)));
    if (isOwn || (!hasWritten && !followsWrite.contains(load->getParent())))
      load->setMetadata(unwrittenName, MDNode::get(kernel.getContext(), {}));
  }
}
