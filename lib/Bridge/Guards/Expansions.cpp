//===- Expansions.cpp - Operations that LLVM would get wrong --------------===//
//
// Each is spelled out in simpler ones before the faulty pass sees it.
//
//===----------------------------------------------------------------------===//

#include "Parts.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

#include <cmath>

using namespace llvm;
using namespace gcn;

/// Replaces each instruction for which `expand` builds a value.
static bool
expandEach(Function &function,
           function_ref<Value *(IRBuilder<> &, Instruction &)> expand) {
  bool changed = false;
  IRBuilder<> builder(function.getContext());
  for (Instruction &op : make_early_inc_range(instructions(function))) {
    if (!isa<CastInst, IntrinsicInst>(op))
      continue;
    builder.SetInsertPoint(&op);
    if (Value *replacement = expand(builder, op)) {
      op.replaceAllUsesWith(replacement);
      op.eraseFromParent();
      changed = true;
    }
  }
  return changed;
}

//===----------------------------------------------------------------------===//
// Pointer masks
//===----------------------------------------------------------------------===//

/// ptrmask p, m  =>  p + ((p & m) - p)
static Value *expandPointerMask(IRBuilder<> &builder, Instruction &op) {
  auto *call = dyn_cast<IntrinsicInst>(&op);
  if (!call || call->getIntrinsicID() != Intrinsic::ptrmask ||
      op.getType()->getPointerAddressSpace() != AMDGPUAS::FLAT_ADDRESS)
    return nullptr;
  Value *pointer = op.getOperand(0), *mask = op.getOperand(1);
  // What a kernel is passed lies in no segment.
  if (op.getFunction()->getCallingConv() == CallingConv::AMDGPU_KERNEL)
    if (const Value *object = getUnderlyingObject(pointer);
        isa<Argument>(object) &&
        AMDGPU::isFlatGlobalAddrSpace(
            object->getType()->getPointerAddressSpace()))
      return nullptr;
  Value *address = builder.CreatePtrToInt(pointer, mask->getType());
  return builder.CreatePtrAdd(
      pointer, builder.CreateSub(builder.CreateAnd(address, mask), address));
}

bool gcn::expandFlatPointerMasks(Function &function) {
  return expandEach(function, expandPointerMask);
}

//===----------------------------------------------------------------------===//
// Negated factors
//===----------------------------------------------------------------------===//

/// wmma(true, a, ...)  =>  wmma(false, -a, ...)
void gcn::negateFactorsBeforehand(Instruction &op) {
  auto *call = dyn_cast<IntrinsicInst>(&op);
  StringRef name = call ? call->getCalledFunction()->getName() : "";
  if (!name.starts_with("llvm.amdgcn.wmma.") &&
      !name.starts_with("llvm.amdgcn.swmmac."))
    return;
  for (auto [sign, factor] : zip(call->args(), drop_begin(call->args())))
    if (sign == ConstantInt::getTrue(op.getContext()) &&
        factor->getType()->isFPOrFPVectorTy()) {
      sign = ConstantInt::getFalse(op.getContext());
      factor = IRBuilder<>(&op).CreateFNeg(factor);
    }
}

//===----------------------------------------------------------------------===//
// Wide conversions
//===----------------------------------------------------------------------===//

/// Converts the top 64 significant bits, with the lowest set if any below were,
/// and scales the result.
static Value *convertToFloat(IRBuilder<> &builder, Value *integer, Type *type,
                             bool isSigned) {
  Type *wide = integer->getType();
  Type *word = wide->getWithNewBitWidth(32);
  Value *magnitude = isSigned ? builder.CreateBinaryIntrinsic(
                                    Intrinsic::abs, integer, builder.getFalse())
                              : integer;
  Value *zeros = builder.CreateZExtOrTrunc(
      builder.CreateBinaryIntrinsic(Intrinsic::ctlz, magnitude,
                                    builder.getFalse()),
      word);
  // LLVM rounds 64 bits to bf16 twice. 24 bits are exact in an f32.
  unsigned kept = type->getScalarType()->isBFloatTy() ? 24 : 64;
  Value *dropped = builder.CreateBinaryIntrinsic(
      Intrinsic::usub_sat,
      ConstantInt::get(word, wide->getScalarSizeInBits() - kept), zeros);
  Value *shift = builder.CreateZExtOrTrunc(dropped, wide);
  Value *top = builder.CreateLShr(magnitude, shift);
  Value *isInexact =
      builder.CreateICmpNE(builder.CreateShl(top, shift), magnitude);
  Type *pair = wide->getWithNewBitWidth(64);
  top = builder.CreateOr(builder.CreateZExtOrTrunc(top, pair),
                         builder.CreateZExt(isInexact, pair));
  // What an f32 cannot hold exactly is beyond the range of f16.
  Type *working = type->getScalarSizeInBits() == 16
                      ? type->getWithNewType(builder.getFloatTy())
                      : type;
  Value *result = builder.CreateFPTrunc(
      builder.CreateLdexp(builder.CreateUIToFP(top, working), dropped), type);
  return isSigned ? builder.CreateSelect(builder.CreateIsNeg(integer),
                                         builder.CreateFNeg(result), result)
                  : result;
}

/// Scales the number into 64 bits, converts that, and shifts it back.
static Value *convertToInteger(IRBuilder<> &builder, Value *number, Type *wide,
                               bool isSigned, bool saturates) {
  Type *word = wide->getWithNewBitWidth(32);
  Type *f64 = wide->getWithNewType(builder.getDoubleTy());
  number = builder.CreateFPExt(number, f64);
  Value *exponent = builder.CreateExtractValue(
      builder.CreateIntrinsic(Intrinsic::frexp, {f64, word}, number), 1);
  Value *shift = builder.CreateBinaryIntrinsic(
      Intrinsic::smax, builder.CreateSub(exponent, ConstantInt::get(word, 62)),
      ConstantInt::get(word, 0));
  Value *top = builder.CreateFPToSI(
      builder.CreateLdexp(number, builder.CreateNeg(shift)),
      wide->getWithNewBitWidth(64));
  Value *result = builder.CreateShl(builder.CreateSExt(top, wide),
                                    builder.CreateZExt(shift, wide));
  if (!saturates)
    return result;
  unsigned bits = wide->getScalarSizeInBits();
  double limit = std::ldexp(1, bits - isSigned);
  auto replaceIf = [&](CmpInst::Predicate relation, double bound,
                       const APInt &value) {
    result = builder.CreateSelect(
        builder.CreateFCmp(relation, number, ConstantFP::get(f64, bound)),
        ConstantInt::get(wide, value), result);
  };
  replaceIf(CmpInst::FCMP_OGE, limit,
            isSigned ? APInt::getSignedMaxValue(bits)
                     : APInt::getMaxValue(bits));
  replaceIf(CmpInst::FCMP_OLE, isSigned ? -limit : 0,
            isSigned ? APInt::getSignedMinValue(bits) : APInt::getZero(bits));
  replaceIf(CmpInst::FCMP_UNO, 0, APInt::getZero(bits));
  return result;
}

static Value *narrowConversion(IRBuilder<> &builder, Instruction &op) {
  auto isWide = [](Type *integer, Type *number) {
    return integer->getScalarSizeInBits() > 128 &&
           number->getScalarSizeInBits() <= 64;
  };
  Value *operand = op.getOperand(0);
  if (isa<SIToFPInst, UIToFPInst>(op) &&
      (isWide(operand->getType(), op.getType()) ||
       (op.getType()->getScalarType()->isBFloatTy() &&
        operand->getType()->getScalarSizeInBits() > 24)))
    return convertToFloat(builder, operand, op.getType(), isa<SIToFPInst>(op));
  auto *call = dyn_cast<IntrinsicInst>(&op);
  Intrinsic::ID id = call ? call->getIntrinsicID() : Intrinsic::not_intrinsic;
  bool saturates = id == Intrinsic::fptosi_sat || id == Intrinsic::fptoui_sat;
  if ((saturates || isa<FPToSIInst, FPToUIInst>(op)) &&
      isWide(op.getType(), operand->getType()))
    return convertToInteger(builder, operand, op.getType(),
                            isa<FPToSIInst>(op) || id == Intrinsic::fptosi_sat,
                            saturates);
  return nullptr;
}

bool gcn::narrowWideConversions(Function &function) {
  return expandEach(function, narrowConversion);
}
