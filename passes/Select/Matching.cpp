//===- Matching.cpp - Reading the operands of banked ops ------------------===//

#include "Selector.h"
#include "mlir/Analysis/CFGLoopInfo.h"

using namespace gcn;
using namespace gcn::select;
using namespace gcn::opcode;
using namespace mlir;

bool select::isUndefined(Value value) {
  return getDefinition(skipCasts(value), G_IMPLICIT_DEF);
}

Source select::resolve(Source source) {
  if (!source.value || !isa<ValType>(source.value.getType()))
    return source;
  unsigned bits = getWidth(source.value);
  std::optional<uint64_t> constant =
      bits <= 64 && isUndefined(source.value) ? 0 : getConstant(source.value);
  if (constant) {
    source.value = nullptr;
    source.constant = llvm::SignExtend64(*constant, bits);
    source.bits = bits;
  }
  return source;
}

StringRef select::getFloatSuffix(Value value) {
  unsigned bits = getShape(value).elementBits;
  return bits == 16 ? "F16" : bits == 32 ? "F32" : "F64";
}

std::string select::getOpcodeStem(InstOp intrinsic) {
  std::string stem =
      "V_" + getIntrinsic(intrinsic).drop_front(strlen("llvm.amdgcn.")).upper();
  std::replace(stem.begin(), stem.end(), '.', '_');
  return stem;
}

ArrayRef<Operand> select::getArguments(InstOp intrinsic) {
  return intrinsic.getMachineOperands().drop_front(intrinsic->getNumResults() +
                                                   1);
}

/// After a loop, its scalars no longer hold what each lane last saw of them.
InstOp Selector::look(Value value) const {
  auto definition = dyn_cast_if_present<InstOp>(
      value ? skipCasts(value).getDefiningOp() : nullptr);
  if (!definition || definition->getBlock() == root->getBlock())
    return definition;
  CFGLoop *loop = loops->getLoopFor(definition->getBlock());
  return !loop || loop->contains(root->getBlock()) ? definition : nullptr;
}

InstOp Selector::absorb(Value value) const {
  while (value && value.hasOneUse() && isCast(value.getDefiningOp()))
    value = value.getDefiningOp()->getOperand(0);
  if (!value || !value.hasOneUse())
    return nullptr;
  // Work from outside a loop must not come back in, nor scalar work to the
  // vector unit.
  InstOp definition = look(value);
  if (!definition ||
      (root->getNumResults() &&
       isScalar(value) != isScalar(root->getResult(0)) && getWidth(value) > 1))
    return nullptr;
  return !loops || loops->getLoopFor(definition->getBlock()) ==
                       loops->getLoopFor(root->getBlock())
             ? definition
             : nullptr;
}

bool Selector::isDefinedAfter(Value value, Operation *op) const {
  // Each insertion voids the numbering that isBeforeInBlock() relies on. The
  // two are mostly close, and a search that gives up only loses a fold.
  constexpr unsigned longestSearch = 2048;
  Operation *definition = value.getDefiningOp();
  if (!definition || definition->getBlock() != op->getBlock())
    return false;
  Operation *above = op, *below = op;
  for (unsigned step = 0; step < longestSearch && below != definition; ++step) {
    if (above && (above = above->getPrevNode()) == definition)
      return false;
    below = below ? below->getNextNode() : nullptr;
  }
  return true;
}

Source Selector::getFloatSource(Value value) const {
  Shape shape = getShape(value);
  unsigned modifiers = 0;
  auto strip = [&](unsigned opcode, SourceModifier modifier) {
    if (InstOp inner = look(value, opcode);
        inner &&
        getShape(inner->getResult(0)).elementBits == shape.elementBits) {
      value = inner->getOperand(0);
      modifiers |= modifier;
    }
  };
  strip(G_FNEG, Neg);
  strip(G_FABS, Abs);
  return {value, modifiers};
}

Value Selector::findHighHalf(Value value) const {
  for (unsigned opcode : {G_LSHR, G_ASHR})
    if (InstOp shift = look(value, opcode);
        shift && getShape(shift->getResult(0)) == Shape::scalar(32) &&
        getConstant(shift->getOperand(1)) == 16u)
      return shift->getOperand(0);
  return nullptr;
}

/// Both halves of a 16-bit pair may come from either half of one register.
static Source getHalfPair(const Selector &selector, Value value, bool isFloat) {
  unsigned modifiers = HighFromHigh;
  if (InstOp negated = selector.look(value, G_FNEG);
      negated && isFloat &&
      getShape(negated->getResult(0)) == getShape(value)) {
    value = negated->getOperand(0);
    modifiers |= Neg | Abs;
  }
  if (Source fixed = resolve(value); !fixed.value) {
    int16_t low = fixed.constant;
    bool isInline =
        low == int16_t(fixed.constant >> 16) &&
        (isFloat ? isInlineConstant(low, 16) : isInlineInteger(low));
    Source source =
        isInline ? Source(isFloat ? uint16_t(low) : low, 16) : fixed;
    // Any other constant that looks inline would be read as something else.
    source.bits = isInline ? 16 : 0;
    source.modifiers = isInline ? modifiers & ~HighFromHigh : modifiers;
    return source;
  }
  InstOp inner = selector.look(value);
  StringRef name = getIntrinsic(inner);
  if (name == "gcn.pack.b16" && inner->getOperand(0) == inner->getOperand(1))
    return {inner->getOperand(0), modifiers & ~HighFromHigh};
  if (name == "llvm.amdgcn.perm" &&
      inner->getOperand(0) == inner->getOperand(1)) {
    constexpr uint64_t lowHalf = 0x0100, highHalf = 0x0302;
    uint64_t bytes = getConstant(inner->getOperand(2)).value_or(0),
             first = bytes & 0xffff, second = bytes >> 16;
    if ((first == lowHalf || first == highHalf) &&
        (second == lowHalf || second == highHalf))
      return {inner->getOperand(0),
              (modifiers & ~HighFromHigh) |
                  (first == highHalf ? LowFromHigh : 0) |
                  (second == highHalf ? HighFromHigh : 0)};
  }
  return {value, modifiers};
}

Source Selector::getPackedSource(Value value, bool isFloat) {
  if (getWidth(value) == 32)
    return getHalfPair(*this, value, isFloat);
  Source words[2] = {resolve(value), resolve(value)};
  unsigned modifiers = 0;
  InstOp pair = look(value, G_MERGE_VALUES);
  if (!pair && words[0].value)
    return {isScalar(value) && facts.repeatsScalarLowWord ? toVector(value)
                                                          : value,
            HighFromHigh};
  for (unsigned index : {0, 1}) {
    words[index] = getWord(value, index);
    if (InstOp negated = look(words[index].value, G_FNEG);
        negated && getShape(negated->getResult(0)) == Shape::scalar(32)) {
      words[index] = negated->getOperand(0);
      modifiers |= index ? Abs : Neg;
    }
  }
  auto [low, high] = words;
  bool isSplat = low.value == high.value && low.constant == high.constant;
  if (isSplat && !low.value) {
    // The unused high word keeps a literal from looking like an inline pair.
    Source source = isInlineConstant(low.constant, 32)
                        ? low
                        : Source(toRegister({low.constant, 64}));
    source.modifiers = modifiers;
    return source;
  }
  // Words of one aligned pair are read where they are.
  InstOp first = look(low.value, G_EXTRACT),
         second = look(high.value, G_EXTRACT);
  if (first && second && first->getOperand(0) == second->getOperand(0) &&
      !(isScalar(first->getOperand(0)) && facts.repeatsScalarLowWord)) {
    unsigned from = first.getMachineOperands()[2].getImmediate() / 32,
             to = second.getMachineOperands()[2].getImmediate() / 32;
    if (from / 2 == to / 2 && 32 * (from | 1) < getWidth(first->getOperand(0)))
      return {getPart(first->getOperand(0), from & ~1u, 2),
              modifiers | (from % 2 ? LowFromHigh : 0) |
                  (to % 2 ? HighFromHigh : 0)};
  }
  if (isSplat)
    return {placeLowWord(low.value), modifiers};
  bool needsVector = isScalar(value) && facts.repeatsScalarLowWord;
  // An inline constant stands for one word here, so (0, 2.0) is not 2.0 as f64.
  Source whole = resolve(value);
  if (!modifiers && (whole.value || !isInlineConstant(whole.constant, 64)))
    return {needsVector ? toVector(value) : value, HighFromHigh};
  return {
      makeTuple(getType(needsVector ? Bank::VGPR : getBank(value), 2), words),
      modifiers | HighFromHigh};
}

bool Selector::fitsConstantBus(ArrayRef<Source> sources) const {
  llvm::SmallDenseSet<std::pair<Value, int64_t>, 4> scalars;

  for (Source source : llvm::map_range(sources, resolve))
    if (source.value ? !isInVGPR(source)
                     : !isInlineConstant(source.constant, source.bits))
      scalars.insert({source.value, source.constant});
  return scalars.size() <= chip.getConstantBusLimit(V_ADD3_U32_e64);
}

std::pair<Value, int64_t> select::splitOffset(const Selector &selector,
                                              Value address, AddressKind kind) {
  InstOp sum = selector.look(address, G_ADD);
  Source offset = sum ? resolve(sum->getOperand(1)) : Source(address);
  if (offset.value || !holdsOffset(selector.chip, kind, offset.constant) ||
      (isRangeChecked(kind) && !(sum.getProperties().flags & NoUnsignedWrap)))
    return {address, 0};
  return {sum->getOperand(0), offset.constant};
}
