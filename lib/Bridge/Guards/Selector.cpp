//===- Selector.cpp - Keeping LLVM's selectors from their known faults ----===//
//
// These run on what the native selector has left to LLVM's. docs/errata.md
// shows each fault.
//
//===----------------------------------------------------------------------===//

#include "Parts.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/UniformityAnalysis.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/AMDGPUAddrSpace.h"
#include "llvm/Support/KnownBits.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace gcn;

/// The same value, of which no combine knows anything but whether it is
/// uniform. That costs a vector instruction for each word. If `isPinned`, that
/// instruction stays in its block.
static Value *hide(IRBuilder<> &builder, Value *value, bool isPinned = false) {
  Type *type = value->getType();
  unsigned bits = builder.GetInsertBlock()->getDataLayout().getTypeSizeInBits(
               type),
           count = divideCeil(bits, 32);
  Type *exact = builder.getIntNTy(bits),
       *padded = builder.getIntNTy(32 * count);
  Value *words = builder.CreateBitCast(
      builder.CreateZExt(builder.CreateBitOrPointerCast(value, exact), padded),
      FixedVectorType::get(builder.getInt32Ty(), count));
  Value *hidden = PoisonValue::get(words->getType());
  for (unsigned index : seq(count)) {
    Value *word = builder.CreateExtractElement(words, index);
    if (isPinned)
      word = builder.CreateCall(
          InlineAsm::get(
              FunctionType::get(word->getType(), word->getType(), false), "",
              "=v,0", /*hasSideEffects=*/true),
          word);
    else
      word = builder.CreateIntrinsic(Intrinsic::amdgcn_alignbyte,
                                     {word, word, builder.getInt32(0)});
    hidden = builder.CreateInsertElement(hidden, word, index);
  }
  return builder.CreateBitOrPointerCast(
      builder.CreateTrunc(builder.CreateBitCast(hidden, padded), exact), type);
}

//===----------------------------------------------------------------------===//
// Integers
//===----------------------------------------------------------------------===//

/// LLVM divides numbers of up to 24 bits as floats. From 23 bits on, the error
/// of the reciprocal can carry the quotient to the next integer.
static Value *widenDivision(IRBuilder<> &builder, Instruction &op,
                            AssumptionCache &assumptions,
                            const DominatorTree &dominance) {
  constexpr unsigned safeBits = 22, floatBits = 24;
  bool isSigned =
      is_contained({Instruction::SDiv, Instruction::SRem}, op.getOpcode());
  const DataLayout &layout = op.getDataLayout();
  auto countBits = [&](Value *operand) {
    return isSigned ? ComputeMaxSignificantBits(operand, layout, &assumptions,
                                                &op, &dominance) -
                          1
                    : computeKnownBits(operand, layout, &assumptions, &op,
                                       &dominance)
                          .countMaxActiveBits();
  };
  Value *dividend = op.getOperand(0), *divisor = op.getOperand(1);
  // Each element of a vector is judged alone, once LLVM has split it.
  if (isa<ConstantInt>(divisor) || countBits(dividend) <= safeBits ||
      (std::max(countBits(dividend), countBits(divisor)) > floatBits &&
       !op.getType()->isVectorTy()))
    return nullptr;
  Type *wide = op.getType()->getWithNewBitWidth(
      std::max(op.getType()->getScalarSizeInBits(), 32u));
  return builder.CreateTrunc(
      builder.CreateBinOp(
          Instruction::BinaryOps(op.getOpcode()),
          hide(builder, builder.CreateIntCast(dividend, wide, isSigned)),
          builder.CreateIntCast(divisor, wide, isSigned)),
      op.getType());
}

/// Whether the carry out of a word above the lowest can reach a result.
static bool usesHighCarry(const Instruction &op) {
  if (isa<BinaryOpIntrinsic>(op))
    return op.getOperand(0)->getType()->getScalarSizeInBits() > 32 &&
           cast<BinaryOpIntrinsic>(op).getBinaryOp() != Instruction::Mul;
  unsigned bits = op.getType()->getScalarSizeInBits();
  return is_contained({Instruction::Add, Instruction::Sub}, op.getOpcode()) &&
         (bits > 64 ||
          (bits > 32 && any_of(op.users(), [&](const User *user) {
             return isa<ICmpInst>(user) &&
                    any_of(op.operand_values(), [&](const Value *input) {
                      return !isa<Constant>(input) &&
                             is_contained(user->operand_values(), input);
                    });
           })));
}

/// A word `a + b` that then gets only a carry added becomes one addition, whose
/// carry is that of the whole sum.
static void separateCarries(IRBuilder<> &builder, Instruction &op) {
  for (unsigned index : {0, 1})
    if (!isa<Constant, Argument, LoadInst, PHINode>(op.getOperand(index)))
      op.setOperand(index, hide(builder, op.getOperand(index)));
}

//===----------------------------------------------------------------------===//
// Floats
//===----------------------------------------------------------------------===//

/// The product of two bf16 is exact in f64. The sum is rounded to odd, so that
/// only the last rounding counts.
static Value *fuseExactly(IRBuilder<> &builder, Instruction &op) {
  Type *wide = op.getType()->getWithNewType(builder.getDoubleTy()),
       *bitsType = wide->getWithNewType(builder.getInt64Ty());
  auto get = [&](unsigned index) {
    return builder.CreateFPExt(op.getOperand(index), wide);
  };
  Value *product = builder.CreateFMul(get(0), get(1)), *addend = get(2);
  Value *sum = builder.CreateFAdd(product, addend),
        *added = builder.CreateFSub(sum, product);
  Value *error = builder.CreateFAdd(
      builder.CreateFSub(product, builder.CreateFSub(sum, added)),
      builder.CreateFSub(addend, added));
  Value *bits = builder.CreateBitCast(sum, bitsType);
  Value *isTooLarge = builder.CreateIsNeg(
      builder.CreateXor(bits, builder.CreateBitCast(error, bitsType)));
  Value *odd = builder.CreateOr(
      builder.CreateAdd(bits, builder.CreateSExt(isTooLarge, bitsType)), 1);
  return builder.CreateFPTrunc(
      builder.CreateSelect(
          builder.CreateFCmpONE(error, Constant::getNullValue(wide)),
          builder.CreateBitCast(odd, wide), sum),
      op.getType());
}

/// As an f32 operation, which is exact enough for all but a fused one.
static Value *widenBFloatOp(IRBuilder<> &builder, Instruction &op) {
  if (match(&op, m_Intrinsic<Intrinsic::fma>()))
    return fuseExactly(builder, op);
  Type *wide =
      op.getOperand(0)->getType()->getWithNewType(builder.getFloatTy());
  auto get = [&](unsigned index) {
    return hide(builder, builder.CreateFPExt(op.getOperand(index), wide));
  };
  if (is_contained({Instruction::FSub, Instruction::FMul, Instruction::FRem},
                   op.getOpcode())) {
    Value *a = get(0);
    return builder.CreateFPTrunc(
        hide(builder, builder.CreateBinOp(
                          Instruction::BinaryOps(op.getOpcode()), a, get(1))),
        op.getType());
  }
  if (match(&op, m_CombineOr(m_Intrinsic<Intrinsic::lrint>(),
                             m_Intrinsic<Intrinsic::lround>())))
    return builder.CreateIntrinsic(
        op.getType(), cast<IntrinsicInst>(op).getIntrinsicID(), get(0));
  return nullptr;
}

/// LLVM merges a ballot with its comparison. It then takes bf16 for f16, and
/// "less or greater" for "not equal", which also holds for a NaN.
static Value *separateBallot(IRBuilder<> &builder, Instruction &op) {
  Value *condition = op.getOperand(0);
  if (isa<Constant>(condition) && op.getNumOperands() == 2)
    return nullptr;
  if (uint64_t predicate;
      match(&op, m_Intrinsic<Intrinsic::amdgcn_fcmp>(
                     m_Value(), m_Value(), m_ConstantInt(predicate)))) {
    if (predicate > CmpInst::LAST_FCMP_PREDICATE)
      return nullptr;
    condition = builder.CreateFCmp(CmpInst::Predicate(predicate),
                                   op.getOperand(0), op.getOperand(1));
  }
  return builder.CreateIntrinsic(
      op.getType(), Intrinsic::amdgcn_ballot,
      builder.CreateIsNotNull(
          hide(builder, builder.CreateZExt(condition, builder.getInt32Ty()))));
}

static bool hasNegativeZero(const Value *value) {
  auto *constant = dyn_cast<Constant>(value);
  if (!constant || !value->getType()->getScalarType()->is16bitFPTy())
    return false;
  auto *vector = dyn_cast<FixedVectorType>(value->getType());
  return vector ? any_of(seq(vector->getNumElements()),
                         [&](unsigned index) {
                           return constant->getAggregateElement(index) &&
                                  hasNegativeZero(
                                      constant->getAggregateElement(index));
                         })
                : match(constant, m_NegZeroFP());
}

/// The pattern that packs a value with zero takes -0.0 for that too.
static void hideNegativeZeros(IRBuilder<> &builder, Instruction &op) {
  if (isa<InsertElementInst, ShuffleVectorInst, SelectInst>(op))
    for (Use &operand : op.operands())
      if (hasNegativeZero(operand))
        operand.set(hide(builder, operand));
}

/// `si-load-store-opt` moves a constant of the global address into the
/// instruction's offset, which also counts for the place in LDS.
static bool copiesWithLDS(const Instruction &op) {
  auto *call = dyn_cast<IntrinsicInst>(&op);
  return call && call->getCalledFunction()->getName().contains(".lds") &&
         op.getOperand(0)->getType()->isPointerTy() &&
         op.getOperand(0)->getType()->getPointerAddressSpace() ==
             AMDGPUAS::GLOBAL_ADDRESS;
}

void gcn::avoidSelectorFaults(Function &function) {
  AssumptionCache assumptions(function);
  std::optional<DominatorTree> dominance;
  IRBuilder<> builder(function.getContext());
  for (Instruction &op : make_early_inc_range(instructions(function))) {
    if (!op.getNumOperands() || isa<PHINode>(op))
      continue;
    builder.SetInsertPoint(&op);
    Value *replacement = nullptr;
    if (op.isIntDivRem()) {
      if (!dominance)
        dominance.emplace(function);
      replacement = widenDivision(builder, op, assumptions, *dominance);
    } else if (match(&op, m_CombineOr(m_Intrinsic<Intrinsic::amdgcn_ballot>(),
                                      m_Intrinsic<Intrinsic::amdgcn_fcmp>()))) {
      replacement = separateBallot(builder, op);
    } else if (copiesWithLDS(op)) {
      op.setOperand(0, hide(builder, op.getOperand(0)));
    } else if (usesHighCarry(op)) {
      separateCarries(builder, op);
    } else if (isa<FPToSIInst, FPToUIInst>(op) &&
               op.getType()->isIntOrIntVectorTy(1)) {
      // LLVM compares with 1.0, and so does not round towards zero.
      replacement = builder.CreateTrunc(
          hide(builder,
               builder.CreateFPToSI(op.getOperand(0),
                                    op.getType()->getWithNewBitWidth(32))),
          op.getType());
    } else if (op.getOperand(0)->getType()->getScalarType()->isBFloatTy()) {
      replacement = widenBFloatOp(builder, op);
    }
    if (!replacement) {
      hideNegativeZeros(builder, op);
      continue;
    }
    op.replaceAllUsesWith(replacement);
    op.eraseFromParent();
  }
}

//===----------------------------------------------------------------------===//
// GlobalISel
//===----------------------------------------------------------------------===//

namespace {
/// GlobalISel keeps a phi in SGPRs if all its inputs are there, though the
/// lanes may arrive from different blocks. A hidden input is in a VGPR, and a
/// pinned one is not sunk out of a loop that lanes leave one by one.
class DivergentPhiGuard : public FunctionPass {
public:
  DivergentPhiGuard() : FunctionPass(id) {}
  StringRef getPassName() const override { return "mlir-gcn"; }
  void getAnalysisUsage(AnalysisUsage &usage) const override {
    usage.addRequired<UniformityInfoWrapperPass>().setPreservesCFG();
  }
  bool runOnFunction(Function &function) override;

private:
  static inline char id = 0;
};
} // namespace

/// Whether `phi` holds the lanes that wait for the end of a branch or loop.
/// That is one value for the wave, whatever the analysis says.
static bool isControlFlowMask(const PHINode &phi) {
  SmallSetVector<const Value *, 8> reached;
  reached.insert(&phi);
  for (unsigned index = 0; index < reached.size(); ++index)
    for (const User *user : reached[index]->users())
      if (isa<PHINode>(user))
        reached.insert(user);
      else if (auto *call = dyn_cast<IntrinsicInst>(user))
        if (is_contained({Intrinsic::amdgcn_end_cf, Intrinsic::amdgcn_else,
                          Intrinsic::amdgcn_if_break, Intrinsic::amdgcn_loop},
                         call->getIntrinsicID()))
          return true;
  return false;
}

bool DivergentPhiGuard::runOnFunction(Function &function) {
  const UniformityInfo &uniformity =
      getAnalysis<UniformityInfoWrapperPass>().getUniformityInfo();
  SmallVector<PHINode *> phis;
  for (BasicBlock &block : function)
    for (PHINode &phi : block.phis())
      if (Type *type = phi.getType();
          uniformity.isDivergent(&phi) && !type->isIntOrIntVectorTy(1) &&
          !type->isAggregateType() &&
          !(type->isVectorTy() && type->isPtrOrPtrVectorTy()) &&
          !isControlFlowMask(phi))
        phis.push_back(&phi);
  SmallVector<Use *> inputs;
  for (PHINode *phi : phis)
    for (Use &input : phi->incoming_values())
      if (!isa<UndefValue>(input) && uniformity.isUniform(input.get()))
        inputs.push_back(&input);
  for (Use *input : inputs) {
    auto *phi = cast<PHINode>(input->getUser());
    BasicBlock *from = phi->getIncomingBlock(*input);
    IRBuilder<> builder(&*from->getFirstInsertionPt());
    if (auto *definition = dyn_cast<Instruction>(input->get());
        definition && definition->getParent() == from)
      builder.SetInsertPoint(*definition->getInsertionPointAfterDef());
    phi->setIncomingValueForBlock(from,
                                  hide(builder, *input, /*isPinned=*/true));
  }
  return !inputs.empty();
}

Pass *gcn::createDivergentPhiGuard() { return new DivergentPhiGuard(); }
