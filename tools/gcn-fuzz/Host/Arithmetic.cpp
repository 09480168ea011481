//===- Arithmetic.cpp - What LLVM IR's operations compute -----------------===//

#include "Arithmetic.h"

#include "llvm/ADT/APSInt.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"

#include <cmath>

using namespace llvm;
using namespace gcn::fuzz;

using Operands = ArrayRef<const Element *>;
/// Absent if the behaviour is undefined.
using Result = std::optional<Element>;

static constexpr RoundingMode nearest = RoundingMode::NearestTiesToEven;

static Element unknown(unsigned width) {
  return {APInt(width, 0), Element::Unknown};
}
static Element exact(APInt bits) { return {std::move(bits)}; }
static Element boolean(bool value) { return {APInt(1, value)}; }
static Element rounded(const APFloat &value) {
  return {value.bitcastToAPInt(),
          value.isNaN() ? Element::AnyNaN : Element::Exact};
}

static const fltSemantics &getSemantics(const Value *value) {
  return value->getType()->getScalarType()->getFltSemantics();
}

static APFloat convert(APFloat value, const fltSemantics &to) {
  bool losesInfo;
  value.convert(to, nearest, &losesInfo);
  return value;
}

//===----------------------------------------------------------------------===//
// Integers
//===----------------------------------------------------------------------===//

static Result evaluateBinary(unsigned opcode, const APInt &a, const APInt &b) {
  unsigned width = a.getBitWidth();
  if (Instruction::isShift(opcode) && b.uge(width))
    return unknown(width);
  if (Instruction::isIntDivRem(opcode) && b.isZero())
    return std::nullopt;
  if ((opcode == Instruction::SDiv || opcode == Instruction::SRem) &&
      a.isMinSignedValue() && b.isAllOnes())
    return std::nullopt;
  switch (opcode) {
  case Instruction::Add:
    return exact(a + b);
  case Instruction::Sub:
    return exact(a - b);
  case Instruction::Mul:
    return exact(a * b);
  case Instruction::UDiv:
    return exact(a.udiv(b));
  case Instruction::SDiv:
    return exact(a.sdiv(b));
  case Instruction::URem:
    return exact(a.urem(b));
  case Instruction::SRem:
    return exact(a.srem(b));
  case Instruction::Shl:
    return exact(a.shl(b));
  case Instruction::LShr:
    return exact(a.lshr(b));
  case Instruction::AShr:
    return exact(a.ashr(b));
  case Instruction::And:
    return exact(a & b);
  case Instruction::Or:
    return exact(a | b);
  case Instruction::Xor:
    return exact(a ^ b);
  default:
    return std::nullopt;
  }
}

static Result evaluateIntegerCall(Intrinsic::ID id, Operands operands,
                                  unsigned width) {
  const APInt &a = operands[0]->bits, &b = operands[operands.size() > 1]->bits;
  auto number = [&](int64_t value) {
    return exact(APInt(64, value).sextOrTrunc(width));
  };
  switch (id) {
  case Intrinsic::smin:
  case Intrinsic::vector_reduce_smin:
    return exact(APIntOps::smin(a, b));
  case Intrinsic::smax:
  case Intrinsic::vector_reduce_smax:
    return exact(APIntOps::smax(a, b));
  case Intrinsic::umin:
  case Intrinsic::vector_reduce_umin:
    return exact(APIntOps::umin(a, b));
  case Intrinsic::umax:
  case Intrinsic::vector_reduce_umax:
    return exact(APIntOps::umax(a, b));
  case Intrinsic::vector_reduce_add:
    return exact(a + b);
  case Intrinsic::vector_reduce_mul:
    return exact(a * b);
  case Intrinsic::vector_reduce_and:
    return exact(a & b);
  case Intrinsic::vector_reduce_or:
    return exact(a | b);
  case Intrinsic::vector_reduce_xor:
    return exact(a ^ b);
  case Intrinsic::uadd_sat:
    return exact(a.uadd_sat(b));
  case Intrinsic::sadd_sat:
    return exact(a.sadd_sat(b));
  case Intrinsic::usub_sat:
    return exact(a.usub_sat(b));
  case Intrinsic::ssub_sat:
    return exact(a.ssub_sat(b));
  case Intrinsic::ushl_sat:
    return b.uge(width) ? unknown(width) : exact(a.ushl_sat(b));
  case Intrinsic::sshl_sat:
    return b.uge(width) ? unknown(width)
                        : exact(a.isZero() ? a : a.sshl_sat(b));
  case Intrinsic::fshl:
    return exact(a.concat(b)
                     .shl(operands[2]->bits.urem(width))
                     .extractBits(width, width));
  case Intrinsic::fshr:
    return exact(a.concat(b).extractBits(width, operands[2]->bits.urem(width)));
  case Intrinsic::ctpop:
    return number(a.popcount());
  case Intrinsic::ctlz:
    return a.isZero() && b.isOne() ? unknown(width) : number(a.countl_zero());
  case Intrinsic::cttz:
    return a.isZero() && b.isOne() ? unknown(width) : number(a.countr_zero());
  case Intrinsic::abs:
    return a.isMinSignedValue() && b.isOne() ? unknown(width) : exact(a.abs());
  case Intrinsic::bitreverse:
    return exact(a.reverseBits());
  case Intrinsic::bswap:
    return exact(a.byteSwap());
  case Intrinsic::scmp:
    return number(a.sgt(b) - a.slt(b));
  case Intrinsic::ucmp:
    return number(a.ugt(b) - a.ult(b));
  default:
    return std::nullopt;
  }
}

static bool overflows(const WithOverflowInst &call, const APInt &a,
                      const APInt &b) {
  unsigned width = a.getBitWidth();
  auto widen = [&](const APInt &x) {
    return call.isSigned() ? x.sext(2 * width + 1) : x.zext(2 * width + 1);
  };
  APInt whole = evaluateBinary(call.getBinaryOp(), widen(a), widen(b))->bits;
  return whole != widen(whole.trunc(width));
}

//===----------------------------------------------------------------------===//
// Floating point
//===----------------------------------------------------------------------===//

static Element toInteger(const APFloat &value, unsigned width, bool isSigned,
                         RoundingMode mode, bool saturates = false) {
  APSInt integer(width, !isSigned);
  bool isExact;
  if (value.convertToInteger(integer, mode, &isExact) != APFloat::opInvalidOp)
    return exact(integer);
  if (!saturates)
    return unknown(width);
  return exact(value.isNaN()        ? APInt(width, 0)
               : value.isNegative() ? APSInt::getMinValue(width, !isSigned)
                                    : APSInt::getMaxValue(width, !isSigned));
}

/// A double has more than twice the digits of the narrower types, so a square
/// root that is rounded twice is still right.
static Element throughDouble(double (*function)(double), const APFloat &value,
                             Element::State state) {
  APFloat wide(
      function(convert(value, APFloat::IEEEdouble()).convertToDouble()));
  Element result = rounded(convert(wide, value.getSemantics()));
  if (!wide.isNaN())
    result.state = state;
  return result;
}

static Result evaluateFloatCall(const IntrinsicInst &call, Operands operands,
                                unsigned width) {
  const fltSemantics &semantics = getSemantics(call.getOperand(0));
  auto get = [&](unsigned at) {
    return APFloat(semantics, operands[at]->bits);
  };
  APFloat a = get(0);
  auto integral = [&](RoundingMode mode) {
    a.roundToIntegral(mode);
    return rounded(a);
  };
  auto isSignalling = [&](unsigned at) {
    return get(at).isSignaling() || operands[at]->state == Element::AnyNaN;
  };
  switch (Intrinsic::ID id = call.getIntrinsicID()) {
  case Intrinsic::fabs:
    return Element{abs(a).bitcastToAPInt(), operands[0]->state};
  case Intrinsic::copysign:
    if (operands[1]->state != Element::Exact)
      return unknown(width);
    return Element{APFloat::copySign(a, get(1)).bitcastToAPInt(),
                   operands[0]->state};
  case Intrinsic::canonicalize:
    return rounded(a);
  case Intrinsic::floor:
    return integral(RoundingMode::TowardNegative);
  case Intrinsic::ceil:
    return integral(RoundingMode::TowardPositive);
  case Intrinsic::trunc:
    return integral(RoundingMode::TowardZero);
  case Intrinsic::round:
    return integral(RoundingMode::NearestTiesToAway);
  case Intrinsic::rint:
  case Intrinsic::nearbyint:
  case Intrinsic::roundeven:
    return integral(nearest);
  case Intrinsic::minnum:
  case Intrinsic::maxnum:
    if (isSignalling(0) || isSignalling(1) ||
        (a.isZero() && get(1).isZero() && !a.bitwiseIsEqual(get(1))))
      return unknown(width);
    return rounded(id == Intrinsic::minnum ? minimumnum(a, get(1))
                                           : maximumnum(a, get(1)));
  case Intrinsic::minimumnum:
    return rounded(minimumnum(a, get(1)));
  case Intrinsic::maximumnum:
    return rounded(maximumnum(a, get(1)));
  case Intrinsic::minimum:
    return rounded(minimum(a, get(1)));
  case Intrinsic::maximum:
    return rounded(maximum(a, get(1)));
  case Intrinsic::fma:
  case Intrinsic::fmuladd: {
    APFloat apart = a * get(1) + get(2);
    a.fusedMultiplyAdd(get(1), get(2), nearest);
    bool agree = a.bitwiseIsEqual(apart) || (a.isNaN() && apart.isNaN());
    return agree || id == Intrinsic::fma ? rounded(a) : unknown(width);
  }
  case Intrinsic::ldexp:
    return rounded(scalbn(a, operands[1]->bits.getSExtValue(), nearest));
  case Intrinsic::sqrt:
    return throughDouble(std::sqrt, a, Element::Exact);
  case Intrinsic::amdgcn_sqrt:
    return a.isDenormal() ? unknown(width)
                          : throughDouble(std::sqrt, a, Element::Near);
  case Intrinsic::exp:
    return throughDouble(std::exp, a, Element::Near);
  case Intrinsic::exp2:
    return throughDouble(std::exp2, a, Element::Near);
  case Intrinsic::log:
    return throughDouble(std::log, a, Element::Near);
  case Intrinsic::log2:
    return throughDouble(std::log2, a, Element::Near);
  case Intrinsic::log10:
    return throughDouble(std::log10, a, Element::Near);
  case Intrinsic::is_fpclass: {
    auto classes = FPClassTest(operands[1]->bits.getZExtValue());
    if (operands[0]->state == Element::AnyNaN &&
        llvm::popcount(unsigned(classes & fcNan)) == 1)
      return unknown(1);
    return boolean((a.classify() & classes) != fcNone);
  }
  case Intrinsic::fptosi_sat:
  case Intrinsic::fptoui_sat:
    return toInteger(a, width, id == Intrinsic::fptosi_sat,
                     RoundingMode::TowardZero, /*saturates=*/true);
  case Intrinsic::lround:
    return toInteger(a, width, true, RoundingMode::NearestTiesToAway);
  case Intrinsic::lrint:
    return toInteger(a, width, true, nearest);
  default:
    return std::nullopt;
  }
}

static Result evaluateFloat(const Instruction &instruction, Operands operands,
                            unsigned width) {
  if (auto *call = dyn_cast<IntrinsicInst>(&instruction))
    return evaluateFloatCall(*call, operands, width);
  const fltSemantics &semantics = getSemantics(instruction.getOperand(0));
  APFloat a(semantics, operands.front()->bits);
  APFloat b(semantics, operands.back()->bits);
  switch (unsigned opcode = instruction.getOpcode()) {
  case Instruction::FNeg:
    return Element{neg(a).bitcastToAPInt(), operands[0]->state};
  case Instruction::FAdd:
    return rounded(a + b);
  case Instruction::FSub:
    return rounded(a - b);
  case Instruction::FMul:
    return rounded(a * b);
  case Instruction::FDiv:
    return rounded(a / b);
  case Instruction::FRem:
    a.mod(b);
    return rounded(a);
  case Instruction::FCmp:
    return boolean(
        FCmpInst::compare(a, b, cast<FCmpInst>(instruction).getPredicate()));
  case Instruction::FPExt:
  case Instruction::FPTrunc:
    return rounded(convert(a, getSemantics(&instruction)));
  case Instruction::FPToSI:
  case Instruction::FPToUI:
    return toInteger(a, width, opcode == Instruction::FPToSI,
                     RoundingMode::TowardZero);
  default:
    return std::nullopt;
  }
}

//===----------------------------------------------------------------------===//
// Whole values
//===----------------------------------------------------------------------===//

static bool isKnown(const Element *element) {
  return element->state <= Element::AnyNaN;
}

static Result evaluateElement(const Instruction &instruction,
                              Operands operands) {
  unsigned width = instruction.getType()->getScalarSizeInBits();
  const APInt &a = operands.front()->bits, &b = operands.back()->bits;
  unsigned opcode = instruction.getOpcode();
  if (opcode == Instruction::Select && isKnown(operands[0]))
    return *operands[a.isOne() ? 1 : 2];
  if (opcode == Instruction::Freeze || opcode == Instruction::AddrSpaceCast)
    return *operands[0];
  if (!all_of(operands, isKnown))
    return instruction.isIntDivRem() ? Result() : unknown(width);
  if (instruction.getOperand(0)->getType()->isFPOrFPVectorTy())
    return evaluateFloat(instruction, operands, width);
  switch (opcode) {
  case Instruction::Trunc:
  case Instruction::ZExt:
    return exact(a.zextOrTrunc(width));
  case Instruction::SExt:
    return exact(a.sext(width));
  case Instruction::SIToFP:
  case Instruction::UIToFP: {
    APFloat value(getSemantics(&instruction));
    value.convertFromAPInt(a, opcode == Instruction::SIToFP, nearest);
    return rounded(value);
  }
  case Instruction::ICmp:
    return boolean(
        ICmpInst::compare(a, b, cast<ICmpInst>(instruction).getPredicate()));
  case Instruction::Call:
    return evaluateIntegerCall(cast<CallInst>(instruction).getIntrinsicID(),
                               operands, width);
  default:
    return evaluateBinary(opcode, a, b);
  }
}

static void reinterpret(ArrayRef<Element> source, Type *type,
                        Elements &result) {
  unsigned width = type->getScalarSizeInBits(), count = countElements(type);
  APInt all(width * count, 0);
  bool isExact = true;
  for (auto [index, element] : enumerate(source))
    if ((isExact &= element.state == Element::Exact))
      all.insertBits(element.bits, index * element.bits.getBitWidth());
  for (unsigned index : seq(count))
    result.push_back(isExact ? exact(all.extractBits(width, index * width))
                             : unknown(width));
}

/// The two results of an overflow intrinsic or of frexp.
static bool evaluatePair(const IntrinsicInst &call,
                         ArrayRef<ArrayRef<Element>> operands,
                         Elements &result) {
  Elements seconds;
  for (auto [a, b] : zip_equal(operands.front(), operands.back())) {
    if (!isKnown(&a) || !isKnown(&b))
      return false;
    if (auto *checked = dyn_cast<WithOverflowInst>(&call)) {
      result.push_back(*evaluateBinary(checked->getBinaryOp(), a.bits, b.bits));
      seconds.push_back(boolean(overflows(*checked, a.bits, b.bits)));
      continue;
    }
    if (call.getIntrinsicID() != Intrinsic::frexp)
      return false;
    APFloat value(getSemantics(call.getOperand(0)), a.bits);
    int power;
    result.push_back(rounded(frexp(value, power, nearest)));
    seconds.push_back(value.isFinite() ? exact(APInt(32, power, true))
                                       : unknown(32));
  }
  result.append(seconds);
  return true;
}

/// Instructions that move elements about.
static bool rearrange(const Instruction &instruction,
                      ArrayRef<ArrayRef<Element>> operands, Elements &result) {
  ArrayRef<Element> first = operands.front();
  if (auto *shuffle = dyn_cast<ShuffleVectorInst>(&instruction)) {
    for (int index : shuffle->getShuffleMask())
      result.push_back(
          index < 0 ? unknown(first[0].bits.getBitWidth())
                    : operands[index / first.size()][index % first.size()]);
    return true;
  }
  if (auto *member = dyn_cast<ExtractValueInst>(&instruction)) {
    size_t size = first.size() / 2;
    append_range(result, first.slice(member->getIndices()[0] * size, size));
    return true;
  }
  const Element &index = operands.back()[0];
  if (!isKnown(&index) || index.bits.uge(first.size()))
    return false;
  if (isa<ExtractElementInst>(instruction)) {
    result.push_back(first[index.bits.getZExtValue()]);
    return true;
  }
  for (auto [position, element] : enumerate(first))
    result.push_back(index.bits == position ? operands[1][0] : element);
  return true;
}

unsigned gcn::fuzz::countElements(Type *type) {
  if (type->isStructTy())
    return 2 * countElements(type->getStructElementType(0));
  auto *vector = dyn_cast<FixedVectorType>(type);
  return vector ? vector->getNumElements() : 1;
}

unsigned gcn::fuzz::countInputs(const Instruction &instruction) {
  return instruction.getNumOperands() - isa<CallInst>(instruction);
}

bool gcn::fuzz::evaluate(const Instruction &instruction,
                         ArrayRef<ArrayRef<Element>> operands,
                         Elements &result) {
  Type *type = instruction.getType();
  if (operands.empty())
    return false;
  if (isa<BitCastInst>(instruction)) {
    reinterpret(operands[0], type, result);
    return true;
  }
  if (isa<ShuffleVectorInst, ExtractValueInst, ExtractElementInst,
          InsertElementInst>(instruction))
    return rearrange(instruction, operands, result);
  if (type->isStructTy())
    return isa<IntrinsicInst>(instruction) &&
           evaluatePair(cast<IntrinsicInst>(instruction), operands, result);

  if (!type->isVectorTy() && operands[0].size() > 1) {
    Result reduced = operands[0][0];
    for (const Element &element : operands[0].drop_front())
      if (!(reduced = evaluateElement(instruction, {&*reduced, &element})))
        return false;
    result.push_back(*reduced);
    return true;
  }
  SmallVector<const Element *, 3> inputs(operands.size());
  for (unsigned index : seq(countElements(type))) {
    for (auto [input, operand] : zip(inputs, operands))
      input = &operand[operand.size() > 1 ? index : 0];
    Result element = evaluateElement(instruction, inputs);
    if (!element)
      return false;
    result.push_back(std::move(*element));
  }
  return true;
}

static Element combineFloats(AtomicRMWInst::BinOp operation, const APFloat &a,
                             const APFloat &b) {
  bool isOpen = a.isNaN() || b.isNaN() || (a.isZero() && b.isZero());
  Element open = unknown(APFloat::getSizeInBits(a.getSemantics()));
  switch (operation) {
  case AtomicRMWInst::FAdd:
    return rounded(a + b);
  case AtomicRMWInst::FSub:
    return rounded(a - b);
  case AtomicRMWInst::FMax:
    return isOpen ? open : rounded(maximum(a, b));
  case AtomicRMWInst::FMin:
    return isOpen ? open : rounded(minimum(a, b));
  case AtomicRMWInst::FMaximum:
    return rounded(maximum(a, b));
  case AtomicRMWInst::FMinimum:
    return rounded(minimum(a, b));
  default:
    return open;
  }
}

Element gcn::fuzz::combine(AtomicRMWInst::BinOp operation, Type *type,
                           const Element &old, const Element &value) {
  const APInt &a = old.bits, &b = value.bits;
  if (old.state != Element::Exact || value.state != Element::Exact)
    return unknown(type->getScalarSizeInBits());
  switch (operation) {
  case AtomicRMWInst::Xchg:
    return value;
  case AtomicRMWInst::Add:
    return exact(a + b);
  case AtomicRMWInst::Sub:
    return exact(a - b);
  case AtomicRMWInst::And:
    return exact(a & b);
  case AtomicRMWInst::Nand:
    return exact(~(a & b));
  case AtomicRMWInst::Or:
    return exact(a | b);
  case AtomicRMWInst::Xor:
    return exact(a ^ b);
  case AtomicRMWInst::Max:
    return exact(APIntOps::smax(a, b));
  case AtomicRMWInst::Min:
    return exact(APIntOps::smin(a, b));
  case AtomicRMWInst::UMax:
    return exact(APIntOps::umax(a, b));
  case AtomicRMWInst::UMin:
    return exact(APIntOps::umin(a, b));
  default:
    const fltSemantics &semantics = type->getScalarType()->getFltSemantics();
    return combineFloats(operation, {semantics, a}, {semantics, b});
  }
}

Elements gcn::fuzz::evaluateConstant(const Constant &constant) {
  Type *type = constant.getType();
  Elements result;
  for (unsigned index : seq(countElements(type))) {
    const Constant *part =
        type->isVectorTy() ? constant.getAggregateElement(index) : &constant;
    if (auto *integer = dyn_cast_if_present<ConstantInt>(part))
      result.push_back(exact(integer->getValue()));
    else if (auto *real = dyn_cast_if_present<ConstantFP>(part))
      result.push_back(exact(real->getValue().bitcastToAPInt()));
    else
      result.push_back(unknown(type->getScalarSizeInBits()));
  }
  return result;
}
