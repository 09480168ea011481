//===- SmallFloats.cpp - Floats of fewer than 16 bits ---------------------===//
//
// They are stored and moved as integers, and computed with as f32. One routine
// for each direction converts every format. Where the chip has an instruction,
// that gives the same result.
//
//===----------------------------------------------------------------------===//

#include "Expansion.h"
#include "gcn/Machine/Chip.h"

#include "mlir/Dialect/AMDGPU/IR/AMDGPUDialect.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::arith;
using namespace gcn::frontend;

static FloatType getFloat(Type type) {
  return dyn_cast<FloatType>(getElementTypeOrSelf(type));
}

static bool isSmall(Type type) {
  return getFloat(type) && getFloat(type).getWidth() < 16;
}

//===----------------------------------------------------------------------===//
// Arithmetic
//===----------------------------------------------------------------------===//

static bool computes(Operation *op) {
  if (isa_and_present<ArithDialect>(op->getDialect()))
    return !isa<ConstantOp, BitcastOp, SelectOp, ExtFOp, TruncFOp,
                ScalingExtFOp, ScalingTruncFOp>(op);
  if (auto reduction = dyn_cast<gpu::AllReduceOp>(op))
    return reduction.getOp().has_value();
  // Factors alone are widened to the type of the accumulator, later.
  if (auto contraction = dyn_cast<vector::ContractionOp>(op))
    return isSmall(contraction.getType());
  return isa_and_present<math::MathDialect>(op->getDialect()) ||
         isa<gpu::PrintfOp, gpu::SubgroupReduceOp, vector::FMAOp,
             vector::MultiDimReductionOp, vector::OuterProductOp,
             vector::ReductionOp, vector::ScanOp>(op);
}

/// op %x : f8 -> truncf(op(extf %x) : f32)
///
/// An f32 has so many more digits that only the last rounding counts.
static LogicalResult widen(Operation *op) {
  bool converts = isa<ExtFOp, TruncFOp>(op);
  if (!converts && !computes(op) && !isa<vector::ContractionOp>(op))
    return success();
  for (TypeRange types :
       {TypeRange(op->getOperands()), TypeRange(op->getResults())})
    for (Type type : types)
      if (FloatType real = getFloat(type);
          real && !isSmall(real) &&
          !isa<Float16Type, BFloat16Type, Float32Type, Float64Type>(real))
        return op->emitOpError("cannot compute in ")
               << real << "; use f32 or f64";
  if (!computes(op))
    return success();

  Operation *outer =
      isa<vector::MaskOp>(op->getParentOp()) ? op->getParentOp() : op;
  Expander b(outer);
  for (OpOperand &operand : op->getOpOperands())
    if (Value value = operand.get(); isSmall(value.getType()))
      operand.set(
          ExtFOp::create(b, getShapedLike(value, b.getF32Type()), value));
  b.setInsertionPointAfter(outer);
  for (auto [inner, result] : llvm::zip(op->getResults(), outer->getResults()))
    if (Type small = result.getType(); isSmall(small)) {
      inner.setType(getShapedLike(result, b.getF32Type()));
      result.setType(inner.getType());
      auto rounded = TruncFOp::create(b, small, result);
      result.replaceAllUsesExcept(rounded, rounded);
    }
  return success();
}

LogicalResult gcn::frontend::widenSmallFloatOps(Operation *module) {
  return expandEach<Operation *>(module, widen);
}

//===----------------------------------------------------------------------===//
// Conversions
//===----------------------------------------------------------------------===//

namespace {
struct Format {
  explicit Format(Type type)
      : semantics(getFloat(type).getFloatSemantics()),
        bits(getFloat(type).getWidth()),
        fraction(APFloat::semanticsPrecision(semantics) - 1),
        bias(1 - APFloat::semanticsMinExponent(semantics)),
        largest(getCode(APFloat::getLargest(semantics))) {}

  static int64_t getCode(const APFloat &value) {
    return value.bitcastToAPInt().getZExtValue();
  }
  int64_t getSignBit() const { return int64_t(1) << (bits - 1); }
  bool hasNaN() const { return APFloat::semanticsHasNaN(semantics); }
  bool hasInfinity() const { return APFloat::semanticsHasInf(semantics); }
  int64_t getNaN() const { return getCode(APFloat::getNaN(semantics)); }
  /// The FNUZ formats have their one NaN where -0.0 would be.
  bool hasOneZero() const { return hasNaN() && getNaN() == getSignBit(); }

  const llvm::fltSemantics &semantics;
  int64_t bits, fraction, bias, largest;
};

/// Instructions that convert one pair of the elements that fill a word.
struct PairIntrinsics {
  StringRef extend, truncate;
  bool isScaled = false;
};

class Converter : public Expander {
public:
  Converter(Operation *op, const gcn::Chip &chip) : Expander(op), chip(chip) {}

  /// To f32, which holds every small float.
  Value extend(Value small);
  /// To the nearest.
  Value truncate(Value wide, Type type);
  Value truncate(Value wide, Type type, RoundingMode mode);
  /// Between any two types. A small one does not become another.
  Value convert(Value value, Type type);

private:
  Value real(Value like, double value) {
    return constant(like.getType(),
                    getFloatAttr(getFloat(like.getType()), value));
  }
  Value toBits(Value value) {
    return BitcastOp::create(
        *this,
        getShapedLike(value, getIntegerType(Format(value.getType()).bits)),
        value);
  }
  Value fromBits(Value bits, Type element) {
    return BitcastOp::create(
        *this, getShapedLike(bits, element),
        resize(bits,
               getShapedLike(bits, getIntegerType(Format(element).bits))));
  }
  Value holds(CmpFPredicate predicate, Value a, Value b) {
    return CmpFOp::create(*this, predicate, a, b);
  }

  std::optional<PairIntrinsics> findIntrinsics(Type small) const;
  Value call(StringRef name, Type type, ArrayRef<Value> arguments) {
    return LLVM::CallIntrinsicOp::create(
               *this, type, getStringAttr("llvm.amdgcn.cvt." + name), arguments)
        .getResult(0);
  }
  SmallVector<Value> getElements(Value value);
  Value fromElements(ArrayRef<Value> elements, Value like);
  Value extendInHardware(Value small, const PairIntrinsics &intrinsics);
  Value truncateInHardware(Value wide, Type small,
                           const PairIntrinsics &intrinsics);

  const gcn::Chip &chip;
};
} // namespace

std::optional<PairIntrinsics> Converter::findIntrinsics(Type small) const {
  if (isa<Float4E2M1FNType>(small) && chip.hasFeature("fp4-cvt-scale-insts"))
    return {{"scalef32.pk.f32.fp4", "scalef32.pk.fp4.f32", /*isScaled=*/true}};
  if (small == getHardwareFloat8(chip, getContext(), /*exponentBits=*/4))
    return {{"pk.f32.fp8", "pk.fp8.f32"}};
  if (small == getHardwareFloat8(chip, getContext(), /*exponentBits=*/5))
    return {{"pk.f32.bf8", "pk.bf8.f32"}};
  return std::nullopt;
}

Type gcn::frontend::getHardwareFloat8(const Chip &chip, MLIRContext *context,
                                      unsigned exponentBits) {
  if (!chip.hasFeature("fp8-conversion-insts"))
    return nullptr;
  if (chip.getGeneration() == 9 && !chip.hasFeature("gfx950-insts"))
    return exponentBits == 4 ? Type(Float8E4M3FNUZType::get(context))
                             : Float8E5M2FNUZType::get(context);
  return exponentBits == 4 ? Type(Float8E4M3FNType::get(context))
                           : Float8E5M2Type::get(context);
}

SmallVector<Value> Converter::getElements(Value value) {
  if (!isa<VectorType>(value.getType()))
    return {value};
  return vector::ToElementsOp::create(*this, value).getResults();
}

/// Further elements are dropped.
Value Converter::fromElements(ArrayRef<Value> elements, Value like) {
  auto type = dyn_cast<VectorType>(getShapedLike(like, elements[0].getType()));
  if (!type)
    return elements[0];
  return vector::FromElementsOp::create(
      *this, type, elements.take_front(type.getNumElements()));
}

Value Converter::extendInHardware(Value small,
                                  const PairIntrinsics &intrinsics) {
  unsigned bits = Format(small.getType()).bits, perWord = 32 / bits;
  SmallVector<Value> codes = getElements(toBits(small)), results;
  size_t count = codes.size();
  codes.resize(llvm::alignTo(count, perWord), zero(getIntegerType(bits)));
  Value one = constant(getF32Type(), getF32FloatAttr(1)), packed;
  for (size_t at = 0; at < count; at += 2) {
    if (at % perWord == 0)
      packed = LLVM::BitcastOp::create(
          *this, getI32Type(),
          vector::FromElementsOp::create(
              *this, VectorType::get(perWord, getIntegerType(bits)),
              ArrayRef(codes).slice(at, perWord)));
    int pair = at % perWord / 2;
    Type type = VectorType::get(2, getF32Type());
    llvm::append_range(
        results,
        getElements(
            intrinsics.isScaled
                ? call(intrinsics.extend, type, {packed, one, word(pair)})
                : call(intrinsics.extend, type,
                       {packed, constant(getI1Type(), -pair)})));
  }
  return fromElements(results, small);
}

Value Converter::truncateInHardware(Value wide, Type small,
                                    const PairIntrinsics &intrinsics) {
  unsigned bits = Format(small).bits, perWord = 32 / bits;
  SmallVector<Value> values = getElements(wide), codes;
  values.resize(llvm::alignTo(values.size(), 2), values.back());
  Value one = constant(getF32Type(), getF32FloatAttr(1));
  for (size_t first = 0; first < values.size(); first += perWord) {
    Value packed = word(0);
    for (size_t at = first; at < std::min(first + perWord, values.size());
         at += 2) {
      int pair = at % perWord / 2;
      packed = intrinsics.isScaled
                   ? call(intrinsics.truncate, getI32Type(),
                          {packed, values[at], values[at + 1], one, word(pair)})
                   : call(intrinsics.truncate, getI32Type(),
                          {values[at], values[at + 1], packed,
                           constant(getI1Type(), -pair)});
    }
    llvm::append_range(
        codes,
        getElements(LLVM::BitcastOp::create(
            *this, VectorType::get(perWord, getIntegerType(bits)), packed)));
  }
  return fromBits(fromElements(codes, wide), small);
}

Value Converter::extend(Value small) {
  Type element = getFloat(small.getType());
  if (std::optional<PairIntrinsics> intrinsics = findIntrinsics(element))
    return extendInHardware(small, *intrinsics);
  Format from(element), to(getF32Type());
  Value code = resize(toBits(small), getShapedLike(small, getI32Type()));
  auto bitsOf = [&](int64_t value) { return constant(code.getType(), value); };
  if (isa<Float8E8M0FNUType>(element))
    return fromBits(select(compare(Predicate::eq, code, from.getNaN()),
                           bitsOf(to.getNaN()),
                           apply<MaxUIOp>(apply<ShLIOp>(code, to.fraction),
                                          int64_t(1) << (to.fraction - 1))),
                    getF32Type());

  Value size = apply<AndIOp>(code, from.getSignBit() - 1);
  Value moved = apply<ShLIOp>(size, to.fraction - from.fraction);
  Value steps =
      UIToFPOp::create(*this, getShapedLike(code, getF32Type()), size);
  Value result = select(
      compare(Predicate::ult, size, 1 << from.fraction),
      toBits(apply<MulFOp>(
          steps, real(steps, std::ldexp(1, 1 - from.bias - from.fraction)))),
      apply<AddIOp>(moved, (to.bias - from.bias) << to.fraction));
  // All exponent bits are set, and a fraction of zero makes it an infinity.
  if (from.hasNaN())
    result = select(
        from.hasOneZero() ? compare(Predicate::eq, code, from.getNaN())
                          : compare(Predicate::ugt, size, from.largest),
        apply<OrIOp>(moved, from.hasInfinity() ? to.largest + 1 : to.getNaN()),
        result);
  Value sign = apply<ShLIOp>(apply<XOrIOp>(code, size), to.bits - from.bits);
  return fromBits(apply<OrIOp>(result, sign), getF32Type());
}

Value Converter::truncate(Value wide, Type type) {
  Type element = getFloat(type);
  if (!isSmall(element))
    return TruncFOp::create(*this, type, wide);
  if (Format(wide.getType()).bits < 32 || isa<Float8E8M0FNUType>(element))
    wide = convert(wide, getShapedLike(wide, getF32Type()));
  if (std::optional<PairIntrinsics> intrinsics = findIntrinsics(element);
      intrinsics && getFloat(wide.getType()).isF32())
    return truncateInHardware(wide, element, *intrinsics);
  Format from(wide.getType()), to(element);
  // As in the scaled instructions, a scale is the exponent alone.
  if (isa<Float8E8M0FNUType>(element))
    return fromBits(apply<ShRUIOp>(toBits(wide), from.fraction), element);

  Value size = math::AbsFOp::create(*this, wide);
  int64_t dropped = from.fraction - to.fraction;
  Value kept =
      apply<SubIOp>(toBits(size), (from.bias - to.bias) << from.fraction);
  Value isOdd = apply<AndIOp>(apply<ShRUIOp>(kept, dropped), 1);
  Value normal =
      apply<ShRUIOp>(apply<AddIOp>(apply<AddIOp>(kept, isOdd),
                                   (int64_t(1) << (dropped - 1)) - 1),
                     dropped);
  // Beside this number, the last bit of a sum is one step of a denormal.
  Value anchor = real(size, std::ldexp(1, dropped + 1 - to.bias));
  Value denormal =
      apply<SubIOp>(toBits(apply<AddFOp>(size, anchor)), toBits(anchor));
  Value code = select(
      holds(CmpFPredicate::OLT, size, real(size, std::ldexp(1, 1 - to.bias))),
      denormal, normal);

  // The code after the largest is an infinity or a NaN, if there is either.
  code = apply<MinUIOp>(code, to.largest + to.hasNaN());
  if (to.hasInfinity())
    code = select(holds(CmpFPredicate::UNO, wide, wide),
                  constant(code.getType(), to.getNaN()), code);
  Value withSign = apply<OrIOp>(
      code, apply<AndIOp>(apply<ShRUIOp>(toBits(wide), from.bits - to.bits),
                          to.getSignBit()));
  if (to.hasOneZero())
    withSign = select(compare(Predicate::eq, code, 0), code, withSign);
  return fromBits(withSign, element);
}

/// The nearest number, or its neighbour. Codes count outwards from zero.
Value Converter::truncate(Value wide, Type type, RoundingMode mode) {
  Value nearest = truncate(wide, type);
  auto getSize = [&](Value code) -> Value {
    return math::AbsFOp::create(
        *this, convert(fromBits(code, getFloat(type)), wide.getType()));
  };
  Value size = math::AbsFOp::create(*this, wide), code = toBits(nearest);
  Value inner = select(holds(CmpFPredicate::OGT, getSize(code), size),
                       apply<SubIOp>(code, 1), code);
  Value outer = select(holds(CmpFPredicate::OLT, getSize(code), size),
                       apply<AddIOp>(code, 1), code);
  Value isNegative = compare(Predicate::slt, code, 0);
  if (mode == RoundingMode::toward_zero)
    code = inner;
  else if (mode == RoundingMode::upward)
    code = select(isNegative, inner, outer);
  else if (mode == RoundingMode::downward)
    code = select(isNegative, outer, inner);
  else
    code = select(holds(CmpFPredicate::OEQ, apply<SubFOp>(size, getSize(inner)),
                        apply<SubFOp>(getSize(outer), size)),
                  outer, code);
  return fromBits(code, getFloat(type));
}

Value Converter::convert(Value value, Type type) {
  if (isSmall(value.getType()))
    value = extend(value);
  if (value.getType() == type)
    return value;
  if (Format(value.getType()).bits < Format(type).bits)
    return ExtFOp::create(*this, type, value);
  return truncate(value, type);
}

/// Upstream crashes on another chip's format, or reads it as this one's.
static LogicalResult checkFloat8(Operation *op, const gcn::Chip &chip) {
  Type type = getFloat(
      (isa<amdgpu::ExtPackedFp8Op>(op) ? op->getOperand(0) : op->getResult(0))
          .getType());
  if (type == getHardwareFloat8(chip, op->getContext(), 4) ||
      type == getHardwareFloat8(chip, op->getContext(), 5))
    return success();
  return op->emitOpError("has no instruction for ")
         << type << " on " << chip.getName()
         << "; use arith.extf or arith.truncf";
}

/// LLVM has no small floats, and its other roundings need a strict function.
static LogicalResult expandConversion(Operation *op, const gcn::Chip &chip) {
  if (isa<amdgpu::ExtPackedFp8Op, amdgpu::PackedTrunc2xFp8Op,
          amdgpu::PackedStochRoundFp8Op>(op))
    return checkFloat8(op, chip);
  if (!isa<ExtFOp, TruncFOp>(op))
    return success();
  Converter b(op, chip);
  Value source = op->getOperand(0);
  Type type = op->getResult(0).getType();
  auto truncation = dyn_cast<TruncFOp>(op);
  RoundingMode mode = RoundingMode::to_nearest_even;
  if (truncation) {
    mode = truncation.getRoundingmode().value_or(mode);
    truncation.removeRoundingmodeAttr();
  }
  if (mode == RoundingMode::to_nearest_even) {
    if (isSmall(source.getType()) || isSmall(type))
      b.replaceWith(b.convert(source, type));
    return success();
  }
  if (!Format(type).hasInfinity())
    return op->emitOpError("rounds to ")
           << getFloat(type) << " only to the nearest; leave out the mode";
  b.replaceWith(b.truncate(source, type, mode));
  return success();
}

LogicalResult gcn::frontend::expandFloatConversions(Operation *module,
                                                    const Chip &chip) {
  return expandEach<Operation *>(
      module, [&](Operation *op) { return expandConversion(op, chip); });
}
