//===- Indexing.cpp - One address from another ----------------------------===//
//
// In unrolled code, `a[base + (k + 1) * stride]` lies a fixed distance beyond
// `a[base + k * stride]`. Adding that distance saves the index's extension and
// scaling, and a constant distance lets the accesses merge.
//
//===----------------------------------------------------------------------===//

#include "Prepare.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/IR/GetElementPtrTypeIterator.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/AMDGPUAddrSpace.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace gcn;
using namespace llvm;
using namespace llvm::PatternMatch;

namespace {
/// A pointer as a base and a polynomial in sign-extended values, modulo 2^64.
struct Address {
  /// A product of two values, or one value and null.
  using Term = std::pair<Value *, Value *>;

  explicit Address(Value *pointer, const DataLayout &layout);
  void add(Value *index, uint64_t factor, unsigned depth);
  void addProduct(Value *a, Value *b, uint64_t factor);

  Value *pointer, *base;
  SmallMapVector<Term, uint64_t, 4> terms;
  uint64_t constant = 0;
  /// The values whose multiples tell neighbours apart.
  SmallVector<Value *, 2> strides;
  bool isExtended = false;
};

/// `count` times `stride`, and `constant`.
struct Distance {
  Value *stride = nullptr;
  uint64_t count = 0, constant = 0;
};
} // namespace

/// Whether the operation gives the same on its sign-extended operands.
static bool extendsExactly(const BinaryOperator &op) {
  if (auto *disjoint = dyn_cast<PossiblyDisjointInst>(&op))
    return disjoint->isDisjoint();
  return isa<OverflowingBinaryOperator>(op) &&
         (op.getType()->isIntegerTy(64) || op.hasNoSignedWrap());
}

void Address::addProduct(Value *a, Value *b, uint64_t factor) {
  auto split = [](Value *value) -> std::pair<Value *, uint64_t> {
    Value *rest;
    const APInt *fixed;
    if (match(value, m_AddLike(m_Value(rest), m_APInt(fixed))) &&
        extendsExactly(*cast<BinaryOperator>(value)))
      return {rest, fixed->getSExtValue()};
    return {value, 0};
  };
  auto [left, first] = split(a);
  auto [right, second] = split(b);
  terms[{left, right}] += factor;
  terms[{right, nullptr}] += factor * first;
  terms[{left, nullptr}] += factor * second;
  constant += factor * first * second;
  strides.append({left, right});
}

void Address::add(Value *index, uint64_t factor, unsigned depth) {
  Value *narrow;
  if (auto *fixed = dyn_cast<ConstantInt>(index)) {
    constant += factor * fixed->getSExtValue();
    return;
  }
  if (match(index, m_SExtLike(m_Value(narrow)))) {
    isExtended = true;
    return add(narrow, factor, depth);
  }
  auto *op = dyn_cast<BinaryOperator>(index);
  if (!op || !depth || !extendsExactly(*op) ||
      (op->isShift() &&
       !match(op->getOperand(1),
              m_SpecificInt_ICMP(
                  CmpInst::ICMP_ULT,
                  APInt(op->getType()->getIntegerBitWidth(), 64))))) {
    terms[{index, nullptr}] += factor;
    return;
  }
  Value *a = op->getOperand(0), *b = op->getOperand(1);
  auto *fixed = dyn_cast<ConstantInt>(b);
  if (op->isShift())
    return add(a, factor << fixed->getZExtValue(), depth - 1);
  if (op->getOpcode() == Instruction::Mul)
    return fixed ? add(a, factor * fixed->getSExtValue(), depth - 1)
                 : addProduct(a, b, factor);
  add(a, factor, depth - 1);
  add(b, op->getOpcode() == Instruction::Sub ? -factor : factor, depth - 1);
}

Address::Address(Value *pointer, const DataLayout &layout)
    : pointer(pointer), base(pointer) {
  constexpr unsigned deepest = 4;
  for (unsigned depth = 0; depth < deepest; ++depth) {
    auto *step = dyn_cast<GetElementPtrInst>(base);
    SmallMapVector<Value *, APInt, 4> indices;
    APInt offset(64, 0);
    if (!step || !step->collectOffset(layout, 64, indices, offset) ||
        any_of(indices, [](const auto &entry) {
          return entry.first->getType()->getScalarSizeInBits() > 64 ||
                 entry.first->getType()->getScalarSizeInBits() < 32;
        }))
      break;
    constant += offset.getZExtValue();
    for (auto &[index, scale] : indices)
      add(index, scale.getZExtValue(), deepest);
    base = step->getPointerOperand();
  }
}

static std::optional<Distance> findDistance(const Address &from,
                                            const Address &to) {
  if (from.base != to.base)
    return std::nullopt;
  auto terms = to.terms;
  for (auto [term, factor] : from.terms)
    terms[term] -= factor;
  Distance distance{nullptr, 0, to.constant - from.constant};
  for (auto [term, factor] : terms) {
    if (!factor)
      continue;
    if (distance.stride || term.second || !is_contained(to.strides, term.first))
      return std::nullopt;
    distance.stride = term.first;
    distance.count = factor;
  }
  return distance;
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
      if (!own.isExtended && own.strides.empty() && own.terms.size() < 2)
        continue;
      std::optional<Distance> best;
      Address *nearest = nullptr;
      for (Address &other : recent)
        if (std::optional<Distance> distance = findDistance(other, own);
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
