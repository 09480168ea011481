//===- Expressions.cpp - Random values within one block -------------------===//

#include "Expressions.h"
#include "Collectives.h"
#include "Host/Host.h"

#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"

using namespace llvm;
using namespace gcn::fuzz;

bool Expressions::has(Feature feature, unsigned percent) {
  using F = Feature;
  if (test.isGPUDialect &&
      is_contained({F::Assembly, F::Buffers, F::CrossLane, F::Flags, F::Flat,
                    F::LoadsIntoLDS, F::LongBranches, F::Matrix, F::Metadata,
                    F::WholeWave},
                   feature))
    return false;
  return repertoire.has(feature) && random.chance(percent);
}

Value *Expressions::makeConstant(Type *type) {
  std::vector<APInt> edges = getEdgeValues(type->getScalarType());
  SmallVector<APInt> elements(countElements(type), random.pick(edges));
  if (random.chance(30))
    for (APInt &element : elements)
      element = random.pick(edges);
  return getConstant(type, elements);
}

/// Bits of a thread's id above those of its lane. Whether they are uniform
/// depends on the wave size, on the shape of the block and on the mask.
Value *Expressions::makeWaveBits() {
  unsigned axis = random.pick({0, 0, 0, 0, 1, 2}),
           low = random.pick({4, 5, 5, 6, 6, 6});
  Value *id = builder.CreateIntrinsic(threadIds[axis], {});
  if (axis)
    return id;
  switch (random.below(6)) {
  case 0:
    return builder.CreateLShr(id, low);
  case 1:
    return builder.CreateAShr(id, low);
  case 2:
    return builder.CreateAnd(id, ~0u << low);
  case 3:
    return builder.CreateLShr(thread, low);
  default:
    return builder.CreateAnd(
        id,
        builder.CreateShl(makeInput(id->getType(), random.chance(25)), low));
  }
}

Value *Expressions::pickInput(Type *type, bool isUniform) {
  unsigned size = getSlotBytes(type);
  Value *base =
      isUniform || random.chance(20) ? test.getKernel().getArg(0) : ownInput;
  return builder.CreateInBoundsPtrAdd(
      base, builder.getInt32(random.below(inputBytes / size) * size));
}

Value *Expressions::makeInput(Type *type, bool isUniform) {
  if (type->isIntegerTy(32) && !isUniform && random.chance(12))
    return makeWaveBits();
  for (Argument &argument : test.getKernel().args())
    if (argument.getType() == type && random.chance(isUniform ? 40 : 10))
      return &argument;
  return createLoad(builder, type, pickInput(type, isUniform));
}

Value *Expressions::makeOperand(Type *type, bool isUniform, unsigned depth) {
  if (depth && random.chance(35))
    return make(type, isUniform, depth - 1);
  SmallVector<AllocaInst *> fitting;
  for (const Variable &variable : variables)
    if (variable.getType() == type && (variable.isUniform || !isUniform))
      fitting.push_back(variable.slot);
  if (!fitting.empty() && random.chance(88))
    return builder.CreateLoad(type, random.pick(fitting));
  if (type->isIntegerTy(1) && random.chance(80))
    return makeCondition(isUniform);
  return makeInput(type, isUniform);
}

Value *Expressions::withoutNaN(Value *value) {
  if (!value->getType()->isFPOrFPVectorTy())
    return value;
  return builder.CreateSelect(builder.CreateFCmpUNO(value, value),
                              ConstantFP::get(value->getType(), 1.5), value);
}

Value *Expressions::makeIndex(unsigned end, bool isUniform) {
  return builder.CreateAnd(makeOperand(builder.getInt32Ty(), isUniform),
                           end - 1);
}

Value *Expressions::makeCommonIndex(unsigned end) {
  return builder.CreateAnd(makeInput(builder.getInt32Ty(), /*isUniform=*/true),
                           end - 1);
}

Value *Expressions::makeAmount() {
  return random.chance(30)
             ? makeWaveBits()
             : makeOperand(builder.getInt32Ty(), random.chance(40));
}

Value *Expressions::makeTame(Type *type, Value *source) {
  Value *odd =
      builder.CreateOr(builder.CreateTrunc(source, builder.getInt8Ty()), 1);
  Type *scalar = type->getScalarType();
  Value *value = builder.CreateFMul(builder.CreateSIToFP(odd, scalar),
                                    ConstantFP::get(scalar, 0.1));
  return type->isVectorTy()
             ? builder.CreateVectorSplat(countElements(type), value)
             : value;
}

Value *Expressions::makeCondition(bool isUniform) {
  if (!isUniform && random.chance(8))
    return builder.CreateIsNull(makeWaveBits());
  if (random.chance(12)) {
    Value *first = makeCondition(isUniform);
    return builder.CreateBinOp(
        random.pick({Instruction::And, Instruction::Or, Instruction::Xor}),
        first, makeCondition(isUniform || random.chance(30)));
  }
  if (!isUniform && random.chance(10))
    return builder.CreateICmpULT(
        thread, builder.getInt32(random.below(test.getThreads())));
  Type *type = random.pick(variables).getType();
  if (type->isVectorTy() || random.chance(25)) {
    Value *bits = makeIndex(random.pick({2, 4, 8}), isUniform);
    return random.chance(50) ? builder.CreateIsNull(bits)
                             : builder.CreateIsNotNull(bits);
  }
  if (type->isIntegerTy(1))
    return makeOperand(type, isUniform);
  using C = CmpInst;
  auto predicate = C::Predicate(type->isIntegerTy()
                                    ? random.between(C::ICMP_UGT, C::ICMP_SLE)
                                    : random.between(C::FCMP_OEQ, C::FCMP_UNE));
  Value *a = makeOperand(type, isUniform), *b = makeOperand(type, isUniform);
  return builder.CreateCmp(predicate, a,
                           random.chance(25) ? makeConstant(type) : b);
}

Value *Expressions::guard(const Operation &operation, Value *last) {
  unsigned width = last->getType()->getScalarSizeInBits();
  switch (operation.domain) {
  case Operation::ShiftAmount:
    return builder.CreateAnd(last, llvm::bit_floor(width) - 1);
  case Operation::Divisor:
    return builder.CreateOr(
        builder.CreateLShr(last, random.between(1, width - 1)), 1);
  case Operation::Index:
    return builder.CreateAnd(
        last, llvm::bit_floor(countElements(operation.operands[0])) - 1);
  case Operation::NoNaN:
    return withoutNaN(last);
  default:
    return last;
  }
}

Value *Expressions::apply(const Operation &operation, bool isUniform,
                          unsigned depth) {
  SmallVector<Value *, 3> operands;
  for (Type *type : operation.operands)
    operands.push_back(!operands.empty() && random.chance(15)
                           ? makeConstant(type)
                           : makeOperand(type, isUniform, depth));
  operands.back() = guard(operation, operands.back());
  Value *result = operation.build(builder, operands);
  if (!result->getType()->isStructTy())
    return result;
  Value *value = builder.CreateExtractValue(result, 0);
  return builder.CreateSelect(builder.CreateExtractValue(result, 1),
                              operands[0], value);
}

Value *Expressions::make(Type *type, bool isUniform, unsigned depth) {
  if (type->isIntegerTy(32) && mayCrossLanes) {
    if (has(Feature::CrossLane, 14))
      return makeCrossLane(isUniform);
    if (!isUniform && has(Feature::WholeWave, 3))
      return makeWholeWave();
  }
  if (type->isIntegerTy(32) && !isUniform && has(Feature::Assembly, 3))
    return makeAssembly();
  if (type->isIntegerTy(1) && random.chance(60))
    return makeCondition(isUniform);
  if (type->isVectorTy() && random.chance(30)) {
    Value *whole = makeOperand(type, isUniform);
    Value *part = makeOperand(type->getScalarType(), isUniform, depth);
    return builder.CreateInsertElement(whole, part,
                                       random.below(countElements(type)));
  }
  if (Variable whole = random.pick(variables);
      whole.getType()->isVectorTy() &&
      whole.getType()->getScalarType() == type && random.chance(40))
    return builder.CreateExtractElement(
        makeOperand(whole.getType(), isUniform),
        random.below(countElements(whole.getType())));
  return apply(repertoire.pickOperation(type, random), isUniform, depth);
}

//===----------------------------------------------------------------------===//
// Across lanes
//===----------------------------------------------------------------------===//

Value *Expressions::makeDPP(Value *old, Value *source) {
  unsigned control =
      random.pick({random.below(0x100), random.between(0x101, 0x10F),
                   random.between(0x111, 0x11F), random.between(0x121, 0x12F),
                   random.between(0x140, 0x141)});
  auto makeMask = [&] {
    return builder.getInt32(random.chance(70) ? 15 : random.below(16));
  };
  return builder.CreateIntrinsic(old->getType(), Intrinsic::amdgcn_update_dpp,
                                 {old, source, builder.getInt32(control),
                                  makeMask(), makeMask(),
                                  builder.getInt1(random.chance(50))});
}

/// A scan, in which the inactive lanes take part.
Value *Expressions::makeWholeWave() {
  Type *word = builder.getInt32Ty();
  Value *value = builder.CreateIntrinsic(
      word, Intrinsic::amdgcn_set_inactive,
      {makeOperand(word, false), builder.getInt32(random.below(3))});
  unsigned steps = random.between(1, 3);
  for (unsigned step = 0; step < steps; ++step)
    value = builder.CreateAdd(value, makeDPP(builder.getInt32(0), value));
  // The longest end as a reduction does, with the last lane's value.
  if (steps == 3)
    value = builder.CreateIntrinsic(
        word, Intrinsic::amdgcn_readlane,
        {value, builder.getInt32(test.target->waveSize - 1)});
  return builder.CreateIntrinsic(word, Intrinsic::amdgcn_strict_wwm, value);
}

Value *Expressions::makeCrossLane(bool isUniform) {
  using namespace Intrinsic;
  Type *word = builder.getInt32Ty();
  Type *mask = builder.getIntNTy(test.target->waveSize);
  auto call = [&](ID id, ArrayRef<Value *> operands) {
    return builder.CreateIntrinsic(word, id, operands);
  };
  auto ballot = [&](Value *condition) {
    return builder.CreateIntrinsic(mask, amdgcn_ballot, condition);
  };
  auto getLastLane = [&] {
    Value *zeros = builder.CreateBinaryIntrinsic(
        ctlz, ballot(builder.getTrue()), builder.getFalse());
    return builder.CreateXor(builder.CreateTrunc(zeros, word),
                             test.target->waveSize - 1);
  };
  auto any = [&] { return makeOperand(word, /*isUniform=*/false); };
  switch (random.below(isUniform ? 3 : 9)) {
  case 0:
    return call(amdgcn_readfirstlane, any());
  case 1:
    return call(amdgcn_readlane, {any(), getLastLane()});
  case 2: {
    Value *votes = ballot(makeCondition(random.chance(15)));
    return builder.CreateTrunc(
        random.chance(50) ? builder.CreateUnaryIntrinsic(ctpop, votes) : votes,
        word);
  }
  case 3: {
    Value *below = call(amdgcn_mbcnt_lo, {any(), any()});
    return test.target->waveSize == 32 ? below
                                       : call(amdgcn_mbcnt_hi, {any(), below});
  }
  case 4: {
    Value *half = builder.CreateAnd(thread, test.target->waveSize - 32);
    Value *lane = builder.CreateOr(half, makeIndex(32, false));
    return call(amdgcn_ds_bpermute, {builder.CreateShl(lane, 2), any()});
  }
  case 5:
    return call(amdgcn_ds_swizzle,
                {any(), builder.getInt32(random.below(32) << 10 | 31)});
  case 6:
    return call(amdgcn_writelane,
                {call(amdgcn_readfirstlane, any()), getLastLane(), any()});
  default: {
    Value *old = any();
    return makeDPP(old, any());
  }
  }
}

Value *Expressions::makeCollective(bool isEveryoneHere) {
  using Update = AtomicRMWInst;
  Type *type = random.pick({builder.getInt32Ty(), builder.getInt32Ty(),
                            builder.getInt64Ty(), builder.getInt16Ty()});
  if (random.chance(25))
    type = builder.getFloatTy();
  Value *value = withoutNaN(makeOperand(type, /*isUniform=*/false));
  unsigned waveSize = test.target->waveSize;
  if (isEveryoneHere && test.getThreads() % waveSize == 0 &&
      random.chance(40)) {
    auto mode = Collective::Mode(random.below(Collective::NumModes));
    Value *offset = random.chance(50) ? builder.getInt32(random.below(waveSize))
                                      : makeCommonIndex(waveSize);
    Value *pair =
        Collective{Collective::Shuffle, mode}.create(builder, {value, offset});
    Value *moved = builder.CreateExtractValue(pair, 0);
    return builder.CreateSelect(builder.CreateExtractValue(pair, 1), moved,
                                Constant::getNullValue(type));
  }
  // Any order of these gives the same result.
  Update::BinOp operation =
      type->isIntegerTy()
          ? random.pick({Update::Add, Update::Add, Update::And, Update::Or,
                         Update::Xor, Update::Min, Update::Max, Update::UMin,
                         Update::UMax})
          : random.pick({Update::FMinimum, Update::FMaximum});
  bool isWide = isEveryoneHere && random.chance(40);
  return Collective{isWide ? Collective::AllReduce : Collective::SubgroupReduce,
                    uint8_t(operation)}
      .create(builder, value);
}

Value *Expressions::makeAssembly() {
  Type *word = builder.getInt32Ty();
  SmallVector<Value *> operands = {makeOperand(word, false)};
  StringRef text, constraints = test.target->hasAGPRs && random.chance(50)
                                    ? "=a,0"
                                    : "=v,0";
  if (random.chance(60)) {
    text = xorAssembly;
    constraints = random.pick({"=v,v,v", "=&v,v,v", "=v,v,v,~{v1},~{s7}",
                               "={v3},v,v", "=v,{v2},v,~{vcc}"});
    operands.push_back(makeOperand(word, false));
  }
  auto *type = FunctionType::get(
      word, SmallVector<Type *>(operands.size(), word), false);
  bool isVolatile = random.chance(30);
  CallInst *call = builder.CreateCall(
      InlineAsm::get(type, text, constraints, isVolatile), operands);
  if (!isVolatile)
    call->setDoesNotAccessMemory();
  return call;
}
