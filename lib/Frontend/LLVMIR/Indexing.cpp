//===- Indexing.cpp - One address from another ----------------------------===//
//
// In unrolled code, `a[base + (k + 1) * stride]` lies a fixed distance beyond
// `a[base + k * stride]`. Adding that distance saves the index's extension and
// scaling, and a constant distance lets the accesses merge.
//
//===----------------------------------------------------------------------===//

#include "Polynomial.h"
#include "Prepare.h"

#include "llvm/IR/GetElementPtrTypeIterator.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Support/AMDGPUAddrSpace.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace gcn;
using namespace gcn::banking;
using namespace llvm;

namespace {
/// A pointer as a base and a polynomial in sign-extended values, modulo 2^64.
struct Address {
  explicit Address(Value *pointer, const DataLayout &layout);

  Value *pointer, *base;
  Polynomial offset{/*wraps=*/false};
};
} // namespace

Address::Address(Value *pointer, const DataLayout &layout)
    : pointer(pointer), base(pointer) {
  constexpr unsigned deepest = 4;
  for (unsigned depth = 0; depth < deepest; ++depth) {
    auto *step = dyn_cast<GetElementPtrInst>(base);
    SmallMapVector<Value *, APInt, 4> indices;
    APInt fixed(64, 0);
    if (!step || !step->collectOffset(layout, 64, indices, fixed) ||
        any_of(indices, [](const auto &entry) {
          return entry.first->getType()->getScalarSizeInBits() > 64 ||
                 entry.first->getType()->getScalarSizeInBits() < 32;
        }))
      break;
    offset.constant += fixed.getZExtValue();
    for (auto &[index, scale] : indices)
      offset.add(index, scale.getZExtValue());
    base = step->getPointerOperand();
  }
}

/// Each earlier address has been accessed, so its index has not overflowed.
bool banking::chainAddresses(Function &function) {
  // More arrays than this are seldom walked side by side.
  constexpr unsigned window = 8;
  SmallVector<WeakTrackingVH> replaced;
  for (BasicBlock &block : function) {
    SmallVector<Address, 0> recent;
    for (Instruction &op : block) {
      auto *pointer = dyn_cast_if_present<GetElementPtrInst>(
          getLoadStorePointerOperand(&op));
      if (!pointer || pointer->getAddressSpace() != AMDGPUAS::GLOBAL_ADDRESS)
        continue;
      Address own(pointer, function.getDataLayout());
      if (!own.offset.isExtended && own.offset.strides.empty() &&
          own.offset.terms.size() < 2)
        continue;
      std::optional<Distance> best;
      Address *nearest = nullptr;
      for (Address &other : recent)
        if (std::optional<Distance> distance =
                other.base == own.base ? findDistance(other.offset, own.offset)
                                       : std::nullopt;
            distance && (!best || best->stride || !distance->stride)) {
          best = distance;
          nearest = &other;
        }
      if (best && nearest->pointer != pointer) {
        IRBuilder<> build(&op);
        own.pointer = nearest->pointer;
        if (best->stride)
          own.pointer = build.CreatePtrAdd(
              own.pointer, build.CreateMul(build.CreateSExt(best->stride,
                                                            build.getInt64Ty()),
                                           build.getInt64(best->count)));
        own.pointer =
            build.CreatePtrAdd(own.pointer, build.getInt64(best->constant));
        op.setOperand(isa<StoreInst>(op), own.pointer);
        replaced.push_back(pointer);
      }
      if (best && !best->stride)
        continue;
      if (recent.size() == window)
        recent.erase(recent.begin());
      recent.push_back(std::move(own));
    }
  }
  bool changed = !replaced.empty();
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(replaced);
  return changed;
}
