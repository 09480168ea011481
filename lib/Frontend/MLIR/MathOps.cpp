//===- MathOps.cpp - Math ops that the device libraries lack --------------===//

#include "Expansion.h"

#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::arith;
using namespace gcn::frontend;

/// sincos %x -> sin %x, cos %x
///
/// LLVM's sincos is the hardware's, which is good only for small arguments.
static void splitSincos(math::SincosOp op) {
  Expander b(op);
  b.replaceWith({math::SinOp::create(b, op.getOperand(), op.getFastmath()),
                 math::CosOp::create(b, op.getOperand(), op.getFastmath())});
}

/// clampf %x to [%low, %high] -> maximumf(minimumf(%x, %high), %low)
///
/// Upstream takes the median, which turns a NaN into %low.
static void expandClamp(math::ClampFOp op) {
  Expander b(op);
  Value below =
      MinimumFOp::create(b, op.getValue(), op.getMax(), op.getFastmath());
  b.replaceWith(
      MaximumFOp::create(b, below, op.getMin(), op.getFastmath()).getResult());
}

/// isnan, isinf, isfinite, isnormal -> comparisons of |%x|
///
/// Upstream lowers only some of these, and only up to one dimension.
static void expandClassTest(Operation *op) {
  if (!isa<math::IsNaNOp, math::IsInfOp, math::IsFiniteOp, math::IsNormalOp>(
          op))
    return;
  Expander b(op);
  Value size = math::AbsFOp::create(b, op->getOperand(0));
  auto type = cast<FloatType>(getElementTypeOrSelf(size));
  auto compare = [&](CmpFPredicate predicate, const APFloat &bound) -> Value {
    return CmpFOp::create(
        b, predicate, size,
        b.constant(size.getType(), b.getFloatAttr(type, bound)));
  };
  const llvm::fltSemantics &format = type.getFloatSemantics();
  Value result = compare(isa<math::IsNaNOp>(op)   ? CmpFPredicate::UNO
                         : isa<math::IsInfOp>(op) ? CmpFPredicate::OGT
                                                  : CmpFPredicate::OLE,
                         APFloat::getLargest(format));
  if (isa<math::IsNormalOp>(op))
    result = b.apply<AndIOp>(
        result,
        compare(CmpFPredicate::OGE, APFloat::getSmallestNormalized(format)));
  b.replaceWith(result);
}

/// fpowi %x, %n : i8  -> fpowi %x, extsi %n : i32
/// fpowi %x, %n : i64 -> powf(%x, high part of %n) * powf(%x, the rest), in f64
///
/// Upstream passes any exponent to a library function that takes an i32.
static LogicalResult fitExponent(math::FPowIOp op) {
  Expander b(op);
  Value base = op.getLhs(), power = op.getRhs();
  Type longType = getShapedLike(power, b.getI64Type());
  if (getElementTypeOrSelf(power).isIndex())
    power = IndexCastOp::create(b, longType, power);
  unsigned bits = getElementTypeOrSelf(power).getIntOrFloatBitWidth();
  if (bits > 64)
    return op.emitOpError("takes exponents of at most 64 bits");
  if (bits <= 32) {
    op.getRhsMutable().assign(
        b.resize<ExtSIOp>(power, getShapedLike(power, b.getI32Type())));
    return success();
  }
  Type wide = getShapedLike(base, b.getF64Type());
  bool isNarrow = getElementTypeOrSelf(base).getIntOrFloatBitWidth() < 64;
  if (isNarrow)
    base = ExtFOp::create(b, wide, base);
  auto raise = [&](Value part) -> Value {
    return math::PowFOp::create(b, base, SIToFPOp::create(b, wide, part));
  };
  // Without its low 11 bits, an i64 fits the 53 digits of an f64.
  power = b.resize<ExtSIOp>(power, longType);
  Value rest = b.apply<RemSIOp>(power, 1 << 11);
  Value result = raise(b.apply<SubIOp>(power, rest));
  result = b.apply<MulFOp>(result, raise(rest));
  b.replaceWith(isNarrow ? TruncFOp::create(b, op.getType(), result) : result);
  return success();
}

/// ipowi %x, %n -> a square and a product for each bit of %n
static void expandIntegerPower(math::IPowIOp op) {
  Expander b(op);
  Type type = op.getType();
  Value one = b.constant(type, 1);
  auto loop = scf::ForOp::create(
      b, b.index(0),
      b.index(getElementTypeOrSelf(type).getIntOrFloatBitWidth()), b.index(1),
      ValueRange{one, op.getLhs(), op.getRhs()},
      [&](OpBuilder &, Location, Value, ValueRange state) {
        Value power = state[0], square = state[1], bits = state[2];
        Value isOdd =
            b.compare(CmpIPredicate::ne, b.apply<AndIOp>(bits, one), 0);
        scf::YieldOp::create(
            b, ValueRange{b.apply<MulIOp>(power, b.select(isOdd, square, one)),
                          b.apply<MulIOp>(square, square),
                          b.apply<ShRUIOp>(bits, one)});
      });
  // The reciprocal of any other number than -1, 0 and 1 is rounded to zero.
  Value vanishes = b.apply<AndIOp>(
      b.compare(CmpIPredicate::slt, op.getRhs(), 0),
      b.compare(CmpIPredicate::ugt, b.apply<AddIOp>(op.getLhs(), one), 2));
  b.replaceWith(b.select(vanishes, b.zero(type), loop.getResult(0)));
}

/// fma %x, %y, %z : bf16 -> the sum in f32, rounded to odd and then to bf16
///
/// LLVM rounds to nearest twice, so a small %z cannot break a tie. The product
/// is exact in f32, and Knuth's two-sum gives what the addition lost.
static void fuseBFloat(Operation *op) {
  auto scalar = dyn_cast<math::FmaOp>(op);
  if (!(scalar || isa<vector::FMAOp>(op)) ||
      !getElementTypeOrSelf(op->getResult(0)).isBF16() ||
      (scalar && bitEnumContainsAny(scalar.getFastmath(), FastMathFlags::afn)))
    return;
  Expander b(op);
  Value result = op->getResult(0);
  Type wide = getShapedLike(result, b.getF32Type());
  auto widen = [&](unsigned index) -> Value {
    return ExtFOp::create(b, wide, op->getOperand(index));
  };
  Value x = widen(0), y = widen(1), z = widen(2);
  Value sum = math::FmaOp::create(b, x, y, z), product = b.apply<MulFOp>(x, y);
  Value added = b.apply<SubFOp>(sum, product);
  Value lost = b.apply<SubFOp>(product, b.apply<SubFOp>(sum, added));
  lost = b.apply<AddFOp>(lost, b.apply<SubFOp>(z, added));
  Value isInexact = CmpFOp::create(b, CmpFPredicate::ONE, lost,
                                   b.constant(wide, b.getF32FloatAttr(0)));
  Type words = getShapedLike(result, b.getI32Type());
  Value bits = BitcastOp::create(b, words, sum);
  // -1 if the addition rounded away from zero.
  Value excess = b.apply<ShRSIOp>(
      b.apply<XOrIOp>(bits, BitcastOp::create(b, words, lost)), 31);
  Value odd = b.apply<OrIOp>(b.apply<AddIOp>(bits, excess), 1);
  sum = BitcastOp::create(b, wide, b.select(isInexact, odd, bits));
  b.replaceWith(TruncFOp::create(b, result.getType(), sum).getResult());
}

/// f(%x) : bf16 -> truncf(f(extf %x) : f32), for the functions that round
static void widenBFloat(Operation *op) {
  if (!isa_and_present<math::MathDialect>(op->getDialect()) ||
      isa<math::AbsFOp, math::CopySignOp, math::FmaOp>(op) ||
      !getElementTypeOrSelf(op->getResult(0)).isBF16())
    return;
  Expander b(op);
  Type narrow = op->getResult(0).getType();
  Type wide = getShapedLike(op->getResult(0), b.getF32Type());
  IRMapping operands;
  for (Value operand : op->getOperands())
    if (operand.getType() == narrow)
      operands.map(operand, ExtFOp::create(b, wide, operand).getResult());
  Value result = b.clone(*op, operands)->getResult(0);
  result.setType(wide);
  b.replaceWith(TruncFOp::create(b, narrow, result).getResult());
}

/// complex.bitcast -> a bitcast of the two parts as a vector
static void expandComplexBitcast(complex::BitcastOp op) {
  Expander b(op);
  Value value = op.getOperand();
  auto getPair = [](Type complex) {
    return VectorType::get(2, cast<ComplexType>(complex).getElementType());
  };
  if (isa<ComplexType>(value.getType()))
    value = vector::FromElementsOp::create(
        b, getPair(value.getType()),
        ValueRange{complex::ReOp::create(b, value),
                   complex::ImOp::create(b, value)});
  if (!isa<ComplexType>(op.getType()))
    return b.replaceWith(
        LLVM::BitcastOp::create(b, op.getType(), value).getResult());
  value = LLVM::BitcastOp::create(b, getPair(op.getType()), value);
  b.replaceWith(complex::CreateOp::create(
                    b, op.getType(), vector::ExtractOp::create(b, value, 0),
                    vector::ExtractOp::create(b, value, 1))
                    .getResult());
}

LogicalResult gcn::frontend::expandMathOps(Operation *module) {
  expandEach<complex::BitcastOp>(module, expandComplexBitcast);
  if (failed(expandEach<math::FPowIOp>(module, fitExponent)))
    return failure();
  expandEach<math::IPowIOp>(module, expandIntegerPower);
  expandEach<math::SincosOp>(module, splitSincos);
  expandEach<math::ClampFOp>(module, expandClamp);
  expandEach<Operation *>(module, expandClassTest);
  expandEach<Operation *>(module, fuseBFloat);
  expandEach<Operation *>(module, widenBFloat);
  return success();
}
