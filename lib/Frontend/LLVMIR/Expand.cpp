//===- Expand.cpp - What LLVM expands before translation ------------------===//

#include "Prepare.h"
#include "gcn/Bridge/Guards.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/AMDGPUAddrSpace.h"
#include "llvm/Transforms/Utils/LowerMemIntrinsics.h"

#include <bitset>

using namespace gcn;
using namespace gcn::banking;
using namespace llvm;

/// Short transfers of a known length become plain loads and stores later.
static bool expandAsLoop(MemIntrinsic &transfer,
                         const TargetTransformInfo &target) {
  constexpr uint64_t longestUnrolled = 256;
  if (auto *length = dyn_cast<ConstantInt>(transfer.getLength());
      length && length->getValue().ule(longestUnrolled))
    return false;
  if (auto *copy = dyn_cast<MemCpyInst>(&transfer))
    expandMemCpyAsLoop(copy, target);
  else if (auto *fill = dyn_cast<MemSetInst>(&transfer))
    expandMemSetAsLoop(fill);
  else if (!expandMemMoveAsLoop(cast<MemMoveInst>(&transfer), target))
    return false;
  transfer.eraseFromParent();
  return true;
}

static bool isFlatPointer(const Value *value) {
  return value->getType()->isPointerTy() &&
         value->getType()->getPointerAddressSpace() == AMDGPUAS::FLAT_ADDRESS;
}

static bool isBufferAtomic(const Instruction &instruction) {
  auto *call = dyn_cast<IntrinsicInst>(&instruction);
  return call &&
         call->getCalledFunction()->getName().contains(".buffer.atomic.");
}

static bool needsLongAlgorithm(const Instruction &instruction) {
  return instruction.getOpcode() == Instruction::FRem ||
         (instruction.isIntDivRem() &&
          instruction.getType()->getScalarSizeInBits() > 64);
}

/// LLVM has no algorithm for bf16. A remainder is exact in any format.
static void widenRemainder(Instruction &remainder) {
  IRBuilder<> builder(&remainder);
  Type *wide = remainder.getType()->getWithNewType(builder.getFloatTy());
  Value *a = builder.CreateFPExt(remainder.getOperand(0), wide),
        *b = builder.CreateFPExt(remainder.getOperand(1), wide);
  remainder.replaceAllUsesWith(builder.CreateFPTrunc(
      builder.CreateFRemFMF(a, b, &remainder), remainder.getType()));
  remainder.eraseFromParent();
}

/// A boolean is a bit of a mask, which no instruction moves between lanes.
static bool movesBooleans(const IntrinsicInst &call) {
  return call.getType()->isIntOrIntVectorTy(1) && call.isConvergent() &&
         call.arg_size() &&
         call.getArgOperand(0)->getType() == call.getType() &&
         Intrinsic::isOverloaded(call.getIntrinsicID());
}

static void moveAsWords(IntrinsicInst &call) {
  IRBuilder<> builder(&call);
  Type *wide = call.getType()->getWithNewBitWidth(32);
  SmallVector<Value *> arguments;
  for (auto [index, argument] : enumerate(call.args()))
    arguments.push_back(argument->getType() == call.getType() &&
                                !call.paramHasAttr(index, Attribute::ImmArg)
                            ? builder.CreateZExt(argument, wide)
                            : argument.get());
  call.replaceAllUsesWith(builder.CreateTrunc(
      builder.CreateIntrinsic(wide, call.getIntrinsicID(), arguments),
      call.getType()));
  call.eraseFromParent();
}

/// A wait must directly follow an instruction for global wave sync, and only
/// assembly keeps two together. M0 has the number of the resource.
static void spellWaveSync(IntrinsicInst &call) {
  IRBuilder<> builder(&call);
  std::string name = Intrinsic::getBaseName(call.getIntrinsicID())
                         .drop_front(strlen("llvm.amdgcn."))
                         .str();
  replace(name, '.', '_');
  SmallVector<Value *, 2> inputs(call.args());
  inputs.back() = builder.CreateShl(inputs.back(), 16);
  bool hasData = inputs.size() == 2;
  builder
      .CreateCall(
          InlineAsm::get(call.getFunctionType(),
                         "s_nop 0\n\t" + name + (hasData ? " v0" : "") +
                             " gds\n\ts_waitcnt 0",
                         hasData ? "{v0},{m0},~{memory}" : "{m0},~{memory}",
                         /*hasSideEffects=*/true),
          inputs)
      ->setConvergent();
  call.eraseFromParent();
}

void Preparer::expandInstructions(Function &function) {
  // In the order in which they run.
  enum Step {
    Variables,
    Constants,
    Masked,
    Spaces,
    Arrays,
    Votes,
    Atomics,
    Long,
    NumSteps
  };
  static constexpr StringLiteral passes[NumSteps] = {
      "sroa", "lower-constant-intrinsics", "scalarize-masked-mem-intrin",

      "infer-address-spaces", "amdgpu-promote-alloca-to-vector",
      "amdgpu-atomic-optimizer<strategy=dpp>",
      // It turns an `or` of zero into an addition, and does not look at that.
      "atomic-expand,atomic-expand", "expand-ir-insts<O3>"};
  std::bitset<NumSteps> needed;
  SmallVector<MemIntrinsic *> transfers;
  for (Instruction &instruction :
       make_early_inc_range(instructions(function))) {
    if (isa<AllocaInst>(instruction))
      needed.set(Variables).set(Arrays);
    if (instruction.mayReadOrWriteMemory() &&
        any_of(instruction.operand_values(), [](const Value *operand) {
          return isFlatPointer(operand) && !isa<Function>(operand);
        }))
      needed.set(Spaces);
    if (instruction.isAtomic() && !isa<FenceInst>(instruction))
      needed.set(Atomics);
    // One lane can update a place for all that name it.
    if (isa<AtomicRMWInst>(instruction) || isBufferAtomic(instruction))
      needed.set(Votes);
    if (needsLongAlgorithm(instruction))
      needed.set(Long);

    auto *call = dyn_cast<IntrinsicInst>(&instruction);
    if (instruction.getOpcode() == Instruction::FRem &&
        instruction.getType()->getScalarType()->isBFloatTy())
      widenRemainder(instruction);
    if (!call)
      continue;
    if (call->getCalledFunction()->isTargetIntrinsic()) {
      negateFactorsBeforehand(instruction);
      if (movesBooleans(*call))
        moveAsWords(*call);
      else if (call->getCalledFunction()->getName().contains(".ds.gws."))
        spellWaveSync(*call);
      continue;
    }
    StringRef name = call->getCalledFunction()->getName();
    if (name.starts_with("llvm.masked."))
      needed.set(Masked).set(Spaces);

    if (name.starts_with("llvm.is.constant") ||
        name.starts_with("llvm.objectsize"))
      needed.set(Constants);
    if (auto *transfer = dyn_cast<MemIntrinsic>(call))
      transfers.push_back(transfer);
  }
  for (MemIntrinsic *transfer : transfers)
    if (expandAsLoop(*transfer, get<TargetIRAnalysis>(function)))
      forget(function);
  // A variable index into registers takes a select for each element.
  constexpr StringLiteral mostPromoted =
      "amdgpu-promote-alloca-to-vector-max-regs";
  if (needed[Arrays] && !function.hasFnAttribute(mostPromoted))
    function.addFnAttr(mostPromoted, "16");
  for (auto [step, pass] : enumerate(passes)) {
    if (!needed[step])
      continue;
    if (step == Spaces && expandFlatPointerMasks(function))
      forget(function);
    if (step == Votes)
      hideAtomicsFromOptimizer(function);
    apply(pass, function);
    if (step == Votes)
      restoreHiddenAtomics(function);
  }
}
