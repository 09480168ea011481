//===- LaneBuilder.cpp - Code that knows its wave -------------------------===//

#include "LaneBuilder.h"
#include "gcn/Machine/Chip.h"

#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/ROCDLDialect.h"

using namespace mlir;
using namespace mlir::arith;
using gcn::frontend::LaneBuilder;

LaneBuilder::LaneBuilder(Operation *op, const Chip &chip)
    : Expander(op), lanes(chip.getLanes()), chip(chip) {}

//===----------------------------------------------------------------------===//
// Positions
//===----------------------------------------------------------------------===//

static ArrayRef<int32_t> getKnownBlockSize(Operation *op) {
  auto function = op->getParentOfType<gpu::GPUFuncOp>();
  if (function && function.getKnownBlockSize())
    return *function.getKnownBlockSize();
  return {};
}

std::optional<int64_t> LaneBuilder::getKnownThreadCount() const {
  ArrayRef<int32_t> size = getKnownBlockSize(op);
  if (size.empty())
    return std::nullopt;
  return int64_t(size[0]) * size[1] * size[2];
}

Value LaneBuilder::getThreadsAlong(unsigned axis) {
  if (ArrayRef<int32_t> size = getKnownBlockSize(op); !size.empty())
    return word(size[axis]);
  return IndexCastUIOp::create(
      *this, getI32Type(),
      gpu::BlockDimOp::create(*this, gpu::Dimension(axis)));
}

/// Only the sum has a range. Upstream also promises that the low count is below
/// 32, which is false in the upper half of a wave.
Value LaneBuilder::getLane() {
  ArrayAttr range = getArrayAttr(getDictionaryAttr(
      getNamedAttr(LLVM::LLVMDialect::getRangeAttrName(),
                   LLVM::ConstantRangeAttr::get(getContext(), 32, 0, lanes))));
  Value all = word(-1);
  Value low = ROCDL::MbcntLoOp::create(*this, getI32Type(), all, word(0),
                                       /*arg_attrs=*/nullptr,
                                       lanes == 32 ? range : nullptr);
  if (lanes == 32)
    return low;
  return ROCDL::MbcntHiOp::create(*this, getI32Type(), all, low,
                                  /*arg_attrs=*/nullptr, range);
}

Value LaneBuilder::getThread() {
  Value thread = word(0);
  for (unsigned axis : {2, 1, 0}) {
    Value rows = apply<MulIOp>(thread, getThreadsAlong(axis));
    thread = apply<AddIOp>(
        rows, IndexCastUIOp::create(
                  *this, getI32Type(),
                  gpu::ThreadIdOp::create(*this, gpu::Dimension(axis))));
  }
  return thread;
}

Value LaneBuilder::getWave() { return apply<DivUIOp>(getThread(), lanes); }

Value LaneBuilder::getWaveCount() {
  Value threads = word(1);
  for (unsigned axis : {0, 1, 2})
    threads = apply<MulIOp>(threads, getThreadsAlong(axis));
  return apply<DivUIOp>(apply<AddIOp>(threads, lanes - 1), lanes);
}

Value LaneBuilder::ballot(Value condition) {
  return ROCDL::BallotOp::create(*this, getIntegerType(lanes), condition);
}

Value LaneBuilder::getActiveLanes() { return ballot(constant(getI1Type(), 1)); }

void LaneBuilder::synchronizeLanes() {
  LLVM::FenceOp::create(*this, LLVM::AtomicOrdering::acq_rel, "wavefront");
}

//===----------------------------------------------------------------------===//
// Moves between lanes
//===----------------------------------------------------------------------===//

/// The hardware moves 32 bits at a time, whatever they mean. `move` takes and
/// gives a vector of such words.
Value LaneBuilder::moveAsWords(Value value, function_ref<Value(Value)> move) {
  auto reinterpret = [&](Type type, Value from) {
    return createOrFold<LLVM::BitcastOp>(type, from);
  };
  // LLVM has signed integers and narrow floats as plain integers.
  Type plain = LLVMTypeConverter(getContext()).convertType(value.getType());
  Type whole = plain;
  unsigned bits = getElementTypeOrSelf(plain).getIntOrFloatBitWidth();
  if (auto vector = dyn_cast<VectorType>(plain)) {
    // LLVM casts a vector of i24 by way of the stack, and may lose bytes.
    if (!llvm::isPowerOf2_32(bits)) {
      bits = llvm::PowerOf2Ceil(bits);
      whole = vector.clone(getIntegerType(bits));
    }
    bits *= vector.getNumElements();
  }
  unsigned count = llvm::divideCeil(bits, 32);
  Type exact = getIntegerType(bits), padded = getIntegerType(32 * count);

  Value data = reinterpret(exact, resize(castTo(plain, value), whole));
  data = move(
      reinterpret(VectorType::get(count, getI32Type()), resize(data, padded)));
  data = reinterpret(whole, resize(reinterpret(padded, data), exact));
  return castTo(value.getType(), resize(data, plain));
}

Value LaneBuilder::mapWords(Value words, function_ref<Value(Value)> move) {
  Value moved = words;
  for (int64_t index :
       llvm::seq(cast<VectorType>(words.getType()).getNumElements())) {
    Value at = word(index);
    moved = LLVM::InsertElementOp::create(
        *this, moved, move(LLVM::ExtractElementOp::create(*this, words, at)),
        at);
  }
  return moved;
}

Value LaneBuilder::readOneLane(Value value, Value source) {
  return moveAsWords(value, [&](Value words) {
    return mapWords(words, [&](Value word) -> Value {
      if (source)
        return ROCDL::ReadlaneOp::create(*this, getI32Type(), word, source);
      return ROCDL::ReadfirstlaneOp::create(*this, getI32Type(), word);
    });
  });
}

Value LaneBuilder::permute(Value word, Value source) {
  return ROCDL::DsBpermuteOp::create(*this, getI32Type(),
                                     apply<ShLIOp>(source, 2), word);
}

/// A word from the other half comes by way of the lane opposite its source, so
/// all lanes must be active.
Value LaneBuilder::readThroughSwap(Value words, Value source) {
  Value crossing = apply<AndIOp>(apply<XOrIOp>(source, getLane()), 32);
  Value isNear = compare(Predicate::eq, crossing, 0);
  // The hardware ignores the half that a permute names, but LLVM does not when
  // it turns a uniform permute into a readlane.
  source = apply<XOrIOp>(source, crossing);
  return mapWords(words, [&](Value word) {
    Value swapped =
        LLVM::CallIntrinsicOp::create(
            *this, getI32Type(), getStringAttr("llvm.amdgcn.permlane64"), word)
            .getResult(0);
    Value near = permute(word, source);
    return select(isNear, near, permute(swapped, source));
  });
}

/// Each turn serves all lanes that have one source. The loop is uniform, so
/// every source stays active until the end.
Value LaneBuilder::readInLoop(Value words, Value source) {
  source = apply<AndIOp>(source, lanes - 1);
  SmallVector<Value> start = {words, getActiveLanes()};
  auto serve = [&](OpBuilder &, Location, ValueRange state) {
    Value waiting = state[1];
    Value first = LLVM::CountTrailingZerosOp::create(
        *this, waiting.getType(), waiting, /*is_zero_poison=*/true);
    Value wanted = readOneLane(source, resize(first, getI32Type()));
    Value isServed = compare(Predicate::eq, source, wanted);
    Value result = select(isServed, readOneLane(words, wanted), state[0]);
    waiting = apply<XOrIOp>(waiting, ballot(isServed));
    scf::ConditionOp::create(*this, compare(Predicate::ne, waiting, 0),
                             ValueRange{result, waiting});
  };
  auto repeat = [&](OpBuilder &, Location, ValueRange state) {
    scf::YieldOp::create(*this, state);
  };
  return scf::WhileOp::create(*this, TypeRange(ValueRange(start)), start, serve,
                              repeat)
      .getResult(0);
}

Value LaneBuilder::readLanes(Value value, Value source, bool staysInHalf) {
  // ds_bpermute_b32 came with gfx8. On gfx10 and gfx11 it spans 32 lanes, and
  // only gfx11 can swap the halves of a wave.
  unsigned generation = chip.getGeneration();
  bool isOutOfReach =
      lanes == 64 && !staysInHalf && (generation == 10 || generation == 11);
  return moveAsWords(value, [&](Value words) {
    if (generation >= 8 && !isOutOfReach)
      return mapWords(words, [&](Value word) { return permute(word, source); });
    if (generation != 11)
      return readInLoop(words, source);
    return branch(
        compare(Predicate::eq, getActiveLanes(), -1),
        [&] { return readThroughSwap(words, source); },
        [&] { return readInLoop(words, source); });
  });
}
