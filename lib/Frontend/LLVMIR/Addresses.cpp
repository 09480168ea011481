//===- Addresses.cpp - Pointers and their arithmetic ----------------------===//
//
// An address is kept as (uniform base + lane offset) + constant where it can
// be, since that is what the memory instructions take.
//
//===----------------------------------------------------------------------===//

#include "Translator.h"
#include "llvm/IR/GetElementPtrTypeIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/AMDGPUAddrSpace.h"
#include "llvm/Target/TargetMachine.h"

using namespace gcn;
using namespace gcn::banking;
using namespace llvm;
using namespace gcn::opcode;
using namespace llvm::PatternMatch;

/// `value` as something plus a constant. `exact` holds the flag that says the
/// sum must not wrap, because it will be extended.
static std::pair<Reg, int64_t> splitConstant(Builder &build, Reg value,
                                             uint32_t exact = 0,
                                             unsigned depth = 5) {
  auto extend = [&](uint64_t bits) {
    return exact == NoUnsignedWrap ? bits : SignExtend64(bits, getWidth(value));
  };
  if (std::optional<uint64_t> bits = getConstant(value))
    return {build.constant(0, getShape(value)), extend(*bits)};
  auto inst = dyn_cast_if_present<InstOp>(value.getDefiningOp());
  if (!inst || !depth || inst->getNumOperands() != 2)
    return {value, 0};
  Reg a = inst->getOperand(0), b = inst->getOperand(1);
  uint32_t flags = inst.getProperties().flags;
  std::optional<uint64_t> fixed = getConstant(b);
  switch (unsigned opcode = inst.getOpcode()) {
  case G_OR:
  case G_ADD: {
    if (opcode == G_OR ? !(flags & Disjoint) : (flags & exact) != exact)
      break;
    // Without its constant, an inner signed sum might make the outer one wrap.
    if (exact == NoSignedWrap)
      return {fixed ? a : value, extend(fixed.value_or(0))};
    auto [left, first] = splitConstant(build, a, exact, depth - 1);
    auto [right, second] = splitConstant(build, b, exact, depth - 1);
    if (first || second)
      return {build.add(left, right), uint64_t(first) + second};
    break;
  }
  case G_XOR:
    // Flipping a bit that is clear adds it.
    if (uint64_t added = fixed.value_or(0) &
                         build.getKnown(a).Zero.getZExtValue() & INT32_MAX;
        added && exact != NoSignedWrap)
      return {build.bitXor(a, *fixed & ~added), added};
    break;
  case G_SHL:
  case G_MUL:
    if (fixed && exact != NoSignedWrap && (flags & exact) == exact)
      if (auto [rest, offset] = splitConstant(build, a, exact, depth - 1);
          offset) {
        uint64_t factor = opcode == G_SHL ? uint64_t{1} << *fixed : *fixed;
        return {build.mul(rest, factor), offset * factor};
      }
    break;
  case G_MERGE_VALUES:
    if (fixed == 0u || build.getSignBits(value) > 32)
      if (auto [rest, offset] = splitConstant(
              build, a, fixed == 0u ? NoUnsignedWrap : NoSignedWrap, depth - 1);
          offset)
        return {build.widen(rest, fixed != 0u), offset};
    break;
  default:
    break;
  }
  return {value, 0};
}

static std::pair<Reg, int64_t> splitLastConstant(Reg value) {
  if (InstOp sum = getDefinition(value, G_ADD))
    if (std::optional<uint64_t> bits = getConstant(sum->getOperand(1)))
      return {sum->getOperand(0), SignExtend64(*bits, getWidth(value))};
  return {value, 0};
}

Reg Translator::offsetPointer(Reg pointer, Reg offset) {
  if (InstOp sum =
          getWidth(pointer) == 64 ? getDefinition(pointer, G_ADD) : nullptr) {
    Reg base = sum->getOperand(0), lanes = sum->getOperand(1);
    auto getRoom = [&](Reg value) {
      return build.getKnown(value).countMinLeadingZeros();
    };

    if (isScalar(base) && !isScalar(lanes) && getRoom(lanes) >= 32 &&
        isScalar(offset))
      return build.add(build.add(base, offset), lanes);
    if (isScalar(base) && !isScalar(lanes) &&
        std::min(getRoom(lanes), getRoom(offset)) > 33)
      return build.add(base, build.add(lanes, offset));
  }
  return build.add(pointer, offset);
}

Reg Translator::formAddress(Reg address, int64_t offset, AddressKind kind) {
  auto [base, fixed] = splitLastConstant(address);
  offset += fixed;
  bool isChecked = isRangeChecked(kind);
  bool isExact = build.getKnown(base).isNonNegative() || !fixed ||
                 (offset >= fixed &&
                  cast<InstOp>(address.getDefiningOp()).getProperties().flags &
                      NoUnsignedWrap);
  if (kind == AddressKind::Flat || getConstant(base) || (isChecked && !isExact))
    return build.add(base, offset);
  // Neighbours share the part that the instruction cannot hold.
  int64_t held =
      holdsOffset(build.chip, kind, offset) ? offset : offset & 0xfff;
  if (!holdsOffset(build.chip, kind, held) ||
      (offset < 0 && held != offset && getWidth(base) == 32))
    return build.add(base, offset);
  base = offsetPointer(base, build.constant(offset - held, getShape(base)));
  if (!held)
    return base;
  return build.pure(G_ADD, getBank(base), getShape(base),
                    {base, build.constant(held, getShape(base))},
                    isChecked ? NoUnsignedWrap : 0);
}

namespace {
/// A 64-bit offset as a sum of multiples, each uniform or else narrow.
struct SplitOffset {
  bool add(Translator &t, const Value *index, uint64_t factor, unsigned depth);

  SmallVector<std::pair<Reg, uint64_t>, 4> uniform, narrow;
  /// The 64-bit vector operations that it saves, and the bound on `narrow`.
  unsigned saved = 0;
  uint64_t most = 0;
};
} // namespace

bool SplitOffset::add(Translator &t, const Value *index, uint64_t factor,
                      unsigned depth) {
  Reg whole = t.getWhole(index);
  if (isScalar(whole)) {
    uniform.emplace_back(whole, factor);
    return true;
  }
  if (KnownBits known = t.build.getKnown(whole);
      known.countMaxActiveBits() < 32) {
    narrow.emplace_back(whole, factor);
    most += known.getMaxValue().getZExtValue() * factor;
    return isUInt<31>(factor) && isUInt<31>(most);
  }
  auto *op = dyn_cast<BinaryOperator>(index);
  if (!op || !depth)
    return false;
  ++saved;
  const APInt *fixed;
  if (match(op, m_AddLike(m_Value(), m_Value())))
    return add(t, op->getOperand(0), factor, depth - 1) &&
           add(t, op->getOperand(1), factor, depth - 1);
  if (match(op, m_Mul(m_Value(), m_APInt(fixed))))
    return add(t, op->getOperand(0), factor * fixed->getZExtValue(), depth - 1);
  return match(op, m_Shl(m_Value(), m_APInt(fixed))) && fixed->ult(64) &&
         add(t, op->getOperand(0), factor << fixed->getZExtValue(), depth - 1);
}

/// base + (group * 16 + lane) * 192  =>  (base + group * 3072) + lane * 192
static Reg addSplitIndex(Translator &t, Reg pointer, const Value *index,
                         uint64_t stride) {
  // One 64-bit vector addition is cheaper than the scalar ones that replace it.
  // Before gfx10, a scalar instruction takes its wave as long as a vector one.
  constexpr unsigned leastSaved = 2, deepest = 4;
  SplitOffset split;
  if (t.build.chip.getGeneration() < 10 || !index->getType()->isIntegerTy(64) ||
      !isScalar(pointer) || getWidth(pointer) != 64 ||
      !split.add(t, index, stride, deepest) || split.saved < leastSaved)
    return nullptr;
  for (auto [value, factor] :
       concat<std::pair<Reg, uint64_t>>(split.uniform, split.narrow))
    pointer = t.offsetPointer(pointer, t.build.mul(value, factor));
  return pointer;
}

void Translator::translateElementAddress(const GetElementPtrInst &op) {
  if (!checkWidth(op.getType(), 64))
    return;
  unsigned bits = dataLayout.getPointerTypeSizeInBits(op.getType());
  mapElements(op, op.getNumOperands(), [&](Operands in, Bytes &out) {
    auto [pointer, fixed] = splitLastConstant(integers.read(in[0], bits).low);
    uint64_t offset = fixed;
    if (std::optional<uint64_t> whole = getConstant(pointer)) {
      offset += *whole;
      pointer = build.constant(0, getShape(pointer));
    }
    gep_type_iterator step = gep_type_begin(op);
    for (ArrayRef<Byte> bytes : in.drop_front()) {
      if (StructType *record = step.getStructTypeOrNull()) {
        offset += dataLayout.getStructLayout(record)->getElementOffset(
            cast<Constant>(step.getOperand())
                ->getUniqueInteger()
                .getZExtValue());
      } else {
        unsigned width =
            std::min(step.getOperand()->getType()->getScalarSizeInBits(), 64u);
        Reg index =
            integers
                .resize(integers.read(bytes.take_front(8), width), bits, true)
                .low;
        auto [rest, part] = splitConstant(build, index);
        uint64_t stride = step.getSequentialElementStride(dataLayout);
        Reg split =
            part ? nullptr
                 : addSplitIndex(*this, pointer, step.getOperand(), stride);
        pointer =
            split ? split : offsetPointer(pointer, build.mul(rest, stride));
        offset += part * stride;
      }
      ++step;
    }
    appendBytes(out, build.add(pointer, offset), bits / 8);
  });
}

Reg Translator::formBufferOffset(Reg offset) {
  auto [rest, fixed] = splitConstant(build, offset);
  if (fixed <= 0 || !build.getKnown(rest).isNonNegative())
    std::tie(rest, fixed) = splitConstant(build, offset, NoUnsignedWrap);
  return formAddress(build.add(rest, fixed, NoUnsignedWrap), 0,
                     AddressKind::Buffer);
}

Reg Translator::notePrivateAddress(Reg address, Align alignment) {
  // No chip gives a lane as much as 16 MiB.
  KnownBits known(32);
  known.Zero.setHighBits(8);
  known.Zero.setLowBits(std::min<unsigned>(Log2(alignment), 24));
  return build.note(address, known);
}

Reg Translator::getFrameAddress(int object, Align alignment) {
  auto ref = RefAttr::get(build.ops.getContext(), RefKind::Frame, object);
  return notePrivateAddress(
      build.pure(G_FRAME_INDEX, Bank::SGPR, s32, {Operand::attribute(ref)}),
      alignment);
}

void Translator::translateAlloca(const AllocaInst &op) {
  assert(layout.frame.contains(&op) && "dynamic variables are lowered");
  define(op, getFrameAddress(find(layout.frame, &op) - layout.frame.begin(),
                             op.getAlign()));
}

Reg Translator::getAddress(const GlobalValue &global) {
  auto *variable = dyn_cast<GlobalVariable>(&global);
  unsigned space = global.getAddressSpace();
  if (variable && space == AMDGPUAS::LOCAL_ADDRESS) {
    if (variable->hasInitializer() &&
        !isa<UndefValue>(variable->getInitializer()))
      refuse("'" + global.getName() + "' is LDS with an initial value");
    std::optional<ConstantRange> fixed = variable->getAbsoluteSymbolRange();
    if (fixed && !fixed->isSingleElement())
      refuse("'" + global.getName() + "' is LDS whose place is not known");
    // Only a kernel of this module could have given it a place. llc traps too.
    if (!fixed && !func.getKernel()) {
      if (!std::exchange(hasWarnedOfLDS, true))
        emitWarning(build.loc)
            << "no kernel that calls this function has room for '"
            << global.getName() << "' in its LDS, so it traps";
      build.emit(G_INTRINSIC_W_SIDE_EFFECTS, {}, {build.name("llvm.trap")});
    }
    return build.constant(fixed ? fixed->getLower().getZExtValue()
                                : layout.ldsAddresses.lookup(variable));
  }
  if (!AMDGPU::isFlatGlobalAddrSpace(space) || global.isThreadLocal()) {
    refuse("it takes the address of '" + global.getName() +
           "', which is not in global memory");
    return build.undef(getShapeOf(global.getType()));
  }
  bool isLocal = module.machine.shouldAssumeDSOLocal(&global);
  Reg address =
      build.pure(G_GLOBAL_VALUE, Bank::SGPR, s64,
                 {Operand::attribute(RefAttr::get(
                     build.ops.getContext(), RefKind::Global, global.getName(),
                     0, isLocal ? "amdgpu-rel" : "amdgpu-gotprel"))});
  if (isLocal)
    return address;
  MemoryAccess access;
  access.flags = MemoryAccess::Load | MemoryAccess::Invariant;
  access.addressSpace = AMDGPUAS::CONSTANT_ADDRESS;
  access.alignment = 8;
  return build.gather(load(address, 8, access, /*isScalarLoad=*/true), s64);
}

Reg Translator::readAperture(StringRef name, Shape shape) {
  return build.pure(COPY, Bank::SGPR, shape, {PhysReg::parse(name)});
}

void Translator::translateSpaceCast(const Instruction &op) {
  using namespace AMDGPUAS;
  unsigned from = op.getOperand(0)->getType()->getPointerAddressSpace(),
           to = op.getType()->getPointerAddressSpace();
  if (AMDGPU::isFlatGlobalAddrSpace(from) && AMDGPU::isFlatGlobalAddrSpace(to))
    return define(op, get(op.getOperand(0)));
  unsigned segment = from == FLAT_ADDRESS ? to : from;
  if ((from != FLAT_ADDRESS && to != FLAT_ADDRESS) ||
      (segment != LOCAL_ADDRESS && segment != PRIVATE_ADDRESS))
    return refuse("no pointer of the one space points into the other");
  bool hasLane = segment == PRIVATE_ADDRESS && build.facts.hasGlobalScratch;
  // In a segment, null is all ones.
  mapIntegers(op, 1, [&](ArrayRef<Int> in) -> Int {
    Reg pointer = in[0].low, result;
    if (from == FLAT_ADDRESS) {
      result = build.word(pointer, 0);
      if (hasLane)
        result =
            build.sub(result, readAperture("src_flat_scratch_base_lo", s32));
      return {
          build.select(build.compare(CmpInst::ICMP_NE, pointer, 0), result, -1),
          nullptr, 32};
    }
    if (hasLane) {
      Reg lane = build.intrinsic("llvm.amdgcn.mbcnt.lo", s32,
                                 {build.constant(-1), build.constant(0)});
      result = build.add(readAperture("src_flat_scratch_base"),
                         build.merge({pointer, build.shl(lane, 20)}));
    } else {
      result = build.merge(
          {pointer, build.word(readAperture(segment == LOCAL_ADDRESS
                                                ? "src_shared_base"
                                                : "src_private_base"),
                               1)});
    }
    return {
        build.select(build.compare(CmpInst::ICMP_NE, pointer, -1), result, 0),
        nullptr, 64};
  });
}
