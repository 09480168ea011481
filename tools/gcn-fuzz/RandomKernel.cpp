//===- RandomKernel.cpp - Seeded random kernels ---------------------------===//
//
// A kernel is a structured program that assigns to variables, and stores them
// all at its end. Its blocks are in source order, as the host needs them.
//
//===----------------------------------------------------------------------===//

#include "RandomKernel.h"
#include "Arithmetic.h"
#include "Expressions.h"

#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/Support/AMDGPUAddrSpace.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/SaveAndRestore.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;
using namespace gcn::fuzz;

static constexpr unsigned deepestNesting = 3, arrayLength = 4;
/// The output starts with a counter that all threads update, in this room.
static constexpr unsigned sharedBytes = 64;

namespace {
class Generator {
public:
  Generator(uint64_t seed, const Repertoire &repertoire, const Target &target);
  Case run();

private:
  struct Loop {
    BasicBlock *latch, *after;
  };

  bool has(Feature feature, unsigned percent) {
    return repertoire.has(feature) && random.chance(percent);
  }
  BasicBlock *makeBlock() { return BasicBlock::Create(repertoire.context); }
  /// Falls through into the block, if the one before it is open.
  void start(BasicBlock *block);
  AllocaInst *makeSlot(Type *type);
  Value *get(AllocaInst *slot) {
    return builder.CreateLoad(slot->getAllocatedType(), slot);
  }

  void describeLaunch();
  void declareVariables();
  void declareArrays();
  /// A place in the thread's own output.
  Value *reserveOutput(unsigned size);
  Value *getElement(Value *array, Value *index);
  Value *pickElement();

  void addStatements(unsigned count);
  void addBranch(BasicBlock *ifTrue, BasicBlock *ifFalse, bool isUniform);
  void addIf();
  void addSwitch();
  void addLoop();
  void addJump();
  void addRotation();
  void addMemoryAccess();
  void addAtomic();
  void addExchange();
  void addMatrixProducts();
  void assign(Value *value);

  const Repertoire &repertoire;
  Random random;
  Case test;
  Builder builder;
  Expressions values;
  SmallVector<AllocaInst *> slots;
  SmallVector<Loop> loops;
  unsigned nesting = 0, uniformPercent, statementsLeft;
  bool mayHaveReturned = false;

  /// Each thread has its own arrays, all of this element type.
  Type *elementType = nullptr;
  SmallVector<Value *> arrays;
  GlobalVariable *shared = nullptr;
  AtomicRMWInst::BinOp counting;
  Instruction *ownOutput = nullptr;
  unsigned ownBytes = 0;
};
} // namespace

static SmallVector<Type *> pickValueTypes(const Repertoire &repertoire,
                                          Random &random) {
  SmallVector<Type *> types = {Type::getInt32Ty(repertoire.context)};
  for (unsigned count = random.below(4); count--;)
    if (Type *type = repertoire.pickType(random);
        !type->isVectorTy() && type == getStoredType(type) &&
        type->getScalarSizeInBits() <= 64)
      types.push_back(type);
  return types;
}

Generator::Generator(uint64_t seed, const Repertoire &repertoire,
                     const Target &target)
    : repertoire(repertoire), random(seed),
      test(Case::create(repertoire.context, "seed" + Twine(seed), target,
                        pickValueTypes(repertoire, random))),
      builder(BasicBlock::Create(repertoire.context, "", &test.getKernel())),
      values(repertoire, test, random, builder),
      uniformPercent(random.pick({10, 30, 30, 70})),
      statementsLeft(random.between(6, 20)),
      counting(random.pick({AtomicRMWInst::Add, AtomicRMWInst::Sub,
                            AtomicRMWInst::Xor, AtomicRMWInst::Or,
                            AtomicRMWInst::Max, AtomicRMWInst::UMin})) {}

void Generator::start(BasicBlock *block) {
  if (!builder.GetInsertBlock()->getTerminator())
    builder.CreateBr(block);
  block->insertInto(&test.getKernel());
  builder.SetInsertPoint(block);
}

AllocaInst *Generator::makeSlot(Type *type) {
  Builder::InsertPointGuard guard(builder);
  builder.SetInsertPointPastAllocas(&test.getKernel());
  return builder.CreateAlloca(type);
}

//===----------------------------------------------------------------------===//
// Declarations
//===----------------------------------------------------------------------===//

void Generator::describeLaunch() {
  test.threads = random.pick({64, 64, 64, 40, 72, 128});
  test.workgroups = random.chance(15) ? 2 : 1;
  test.input.resize(test.workgroups * test.threads * Expressions::inputBytes);
  for (size_t at = 0; at < test.input.size(); at += 4) {
    uint32_t bits = random.getBits();
    uint32_t edge = random.pick({0u, 1u, ~0u, 1u << 31, ~0u >> 1, 0x7F800000u,
                                 0x7C008000u, 0x3F800000u});
    // Both halves of the third kind are ordinary floats, and so is the whole.
    support::endian::write32le(
        &test.input[at],
        random.pick({bits, bits % 32, (bits & 0x83FF87FF) | 0x3C003800, edge}));
  }
  Function &kernel = test.getKernel();
  for (Argument &argument : drop_begin(kernel.args(), 2))
    test.values.push_back(
        random.getBits(argument.getType()->getScalarSizeInBits()));
  if (random.chance(75))
    for (unsigned index : {0, 1})
      kernel.addParamAttr(index, Attribute::NoAlias);
  if (random.chance(75))
    kernel.addFnAttr("amdgpu-flat-work-group-size",
                     "1," + std::to_string(test.threads));
  if (random.chance(75))
    for (StringRef unused :
         {"dispatch-id", "dispatch-ptr", "queue-ptr", "implicitarg-ptr",
          "workgroup-id-y", "workgroup-id-z", "workitem-id-y", "workitem-id-z"})
      kernel.addFnAttr(("amdgpu-no-" + unused).str());
}

void Generator::declareVariables() {
  Type *word = builder.getInt32Ty();
  SmallVector<Type *> types = {word};
  for (unsigned count = random.between(1, 2); count--;)
    types.push_back(repertoire.pickType(random));
  unsigned count = random.between(3, 7);
  if (has(Feature::Vectors, 25)) {
    types.push_back(FixedVectorType::get(word, random.pick({4, 8})));
    // A few kernels overflow the whole register file.
    if (random.chance(3))
      types.append(12, FixedVectorType::get(word, 8)), count = 44;
  } else if (random.chance(20)) {
    count = random.between(12, 28);
  }
  while (count--) {
    Variable variable{slots.emplace_back(makeSlot(random.pick(types))),
                      random.chance(uniformPercent)};
    builder.CreateStore(
        values.makeInput(variable.getType(), variable.isUniform),
        variable.slot);
    values.variables.push_back(variable);
  }
}

Value *Generator::reserveOutput(unsigned size) {
  ownBytes = alignTo(ownBytes, std::min(size, 16u)) + size;
  return builder.CreateInBoundsPtrAdd(ownOutput,
                                      builder.getInt32(ownBytes - size));
}

void Generator::declareArrays() {
  elementType = random.pick(values.variables).getType();
  unsigned size = arrayLength * getSlotBytes(elementType);
  Type *array = ArrayType::get(builder.getInt8Ty(), size);
  // An array may become one tuple of registers, which must fit a small budget.
  if (has(Feature::Private, 20) && size <= 64) {
    AllocaInst *slot =
        makeSlot(ArrayType::get(getStoredType(elementType), arrayLength));
    slot->setAlignment(Align(16));
    arrays.push_back(slot);
  }
  if (has(Feature::LDS, 25)) {
    Type *all = ArrayType::get(array, test.threads);
    shared = new GlobalVariable(
        *test.module, all, /*isConstant=*/false, GlobalValue::InternalLinkage,
        PoisonValue::get(all), test.name + ".lds", nullptr,
        GlobalValue::NotThreadLocal, AMDGPUAS::LOCAL_ADDRESS);
    shared->setAlignment(Align(16));
    arrays.push_back(builder.CreateInBoundsGEP(array, shared, values.thread));
  }
  if (random.chance(20))
    arrays.push_back(reserveOutput(size));
  for (Value *base : arrays)
    for (unsigned index : seq(arrayLength))
      createStore(builder, values.makeOperand(elementType, /*isUniform=*/false),
                  getElement(base, builder.getInt32(index)));
}

//===----------------------------------------------------------------------===//
// Control flow
//===----------------------------------------------------------------------===//

void Generator::addBranch(BasicBlock *ifTrue, BasicBlock *ifFalse,
                          bool isUniform) {
  // A short-circuit condition gives an arm two ways in.
  if (random.chance(15)) {
    BasicBlock *second = makeBlock();
    bool isAnd = random.chance(50);
    builder.CreateCondBr(values.makeCondition(random.chance(uniformPercent)),
                         isAnd ? second : ifTrue, isAnd ? ifFalse : second);
    start(second);
  }
  builder.CreateCondBr(values.makeCondition(isUniform), ifTrue, ifFalse);
}

void Generator::addIf() {
  SaveAndRestore deeper(nesting, nesting + 1);
  BasicBlock *first = makeBlock(), *join = makeBlock();
  BasicBlock *second = random.chance(55) ? makeBlock() : join;
  addBranch(first, second, random.chance(uniformPercent));
  start(first);
  addStatements(random.between(1, 3));
  if (second != join) {
    builder.CreateBr(join);
    start(second);
    addStatements(random.between(1, 3));
  }
  start(join);
}

void Generator::addSwitch() {
  SaveAndRestore deeper(nesting, nesting + 1);
  BasicBlock *join = makeBlock();
  SwitchInst *choice = builder.CreateSwitch(
      values.makeIndex(8, random.chance(uniformPercent)), join);
  for (unsigned value = random.below(3); value < 8; value += 3) {
    BasicBlock *arm = makeBlock();
    choice->addCase(builder.getInt32(value), arm);
    if (random.chance(25))
      choice->addCase(builder.getInt32(value + 1), arm);
    start(arm);
    addStatements(1);
    if (random.chance(75))
      builder.CreateBr(join);
  }
  start(join);
}

void Generator::addLoop() {
  SaveAndRestore deeper(nesting, nesting + 1);
  Value *last = random.chance(20)
                    ? builder.getInt32(random.between(1, 3))
                    : values.makeIndex(4, random.chance(uniformPercent + 15));
  AllocaInst *counter = slots.emplace_back(makeSlot(builder.getInt32Ty()));
  builder.CreateStore(builder.getInt32(0), counter);
  BasicBlock *head = makeBlock();
  Loop loop = loops.emplace_back(Loop{makeBlock(), makeBlock()});
  start(head);
  Value *count = get(counter), *isAgain = builder.CreateICmpULT(count, last);
  bool testsFirst = random.chance(30);
  if (testsFirst) {
    BasicBlock *body = makeBlock();
    builder.CreateCondBr(isAgain, body, loop.after);
    start(body);
  }
  if (random.chance(40))
    assign(
        builder.CreateAdd(count, values.makeOperand(count->getType(), true)));
  addStatements(random.between(2, 4));
  start(loop.latch);
  builder.CreateStore(builder.CreateAdd(count, builder.getInt32(1)), counter);
  testsFirst ? builder.CreateBr(head)
             : builder.CreateCondBr(isAgain, head, loop.after);
  loops.pop_back();
  start(loop.after);
}

/// A conditional `break` or `continue` of any loop around it, or a `return`.
void Generator::addJump() {
  BasicBlock *leaving = makeBlock(), *staying = makeBlock();
  addBranch(staying, leaving, random.chance(uniformPercent));
  start(leaving);
  if (random.chance(50)) {
    SaveAndRestore apart(values.mayCrossLanes, false);
    const Variable variable = random.pick(values.variables);
    builder.CreateStore(values.make(variable.getType(), variable.isUniform, 0),
                        variable.slot);
  }
  if (loops.empty() || random.chance(8)) {
    Value *result = get(random.pick(values.variables).slot);
    createStore(builder, result,
                reserveOutput(getSlotBytes(result->getType())));
    builder.CreateRetVoid();
    mayHaveReturned = true;
  } else {
    Loop loop = random.chance(70) ? loops.back() : random.pick(loops);
    builder.CreateBr(random.chance(65) ? loop.after : loop.latch);
  }
  start(staying);
}

//===----------------------------------------------------------------------===//
// Other statements
//===----------------------------------------------------------------------===//

/// To a variable of the value's type, or else to the output.
void Generator::assign(Value *value) {
  SmallVector<AllocaInst *> fitting;
  for (const Variable &variable : values.variables)
    if (variable.getType() == value->getType())
      fitting.push_back(variable.slot);
  if (!fitting.empty())
    builder.CreateStore(value, random.pick(fitting));
  else
    createStore(builder, value, reserveOutput(getSlotBytes(value->getType())));
}

/// Gives the edges of a loop or a branch cycles of copies.
void Generator::addRotation() {
  const Variable first = random.pick(values.variables);
  Value *carried = get(first.slot);
  for (const Variable &other : values.variables)
    if (other.getType() == first.getType() &&
        other.isUniform == first.isUniform && random.chance(60))
      builder.CreateStore(std::exchange(carried, get(other.slot)), other.slot);
  builder.CreateStore(carried, first.slot);
}

Value *Generator::getElement(Value *array, Value *index) {
  return builder.CreateInBoundsGEP(getStoredType(elementType), array, index);
}

Value *Generator::pickElement() {
  Value *array = random.pick(arrays);
  if (has(Feature::Flat, 20)) {
    Value *other = random.pick(arrays);
    array = builder.CreateSelect(
        values.makeCondition(random.chance(uniformPercent)),
        builder.CreateAddrSpaceCast(array, builder.getPtrTy()),
        builder.CreateAddrSpaceCast(other, builder.getPtrTy()));
  }
  return getElement(
      array,
      random.chance(50)
          ? builder.getInt32(random.below(arrayLength))
          : values.makeIndex(arrayLength, random.chance(uniformPercent)));
}

void Generator::addMemoryAccess() {
  if (random.chance(60)) {
    Value *value = values.withoutNaN(values.makeOperand(elementType, false));
    createStore(builder, value, pickElement());
  }
  assign(createLoad(builder, elementType, pickElement()));
}

void Generator::addAtomic() {
  constexpr AtomicOrdering relaxed = AtomicOrdering::Monotonic;
  SyncScope::ID scope = repertoire.context.getOrInsertSyncScopeID("agent");
  if (arrays.empty() || isa<AllocaInst>(arrays.back()) ||
      !(elementType->isIntegerTy(32) || elementType->isIntegerTy(64))) {
    builder.CreateAtomicRMW(
        counting, test.getKernel().getArg(1),
        values.makeOperand(builder.getInt32Ty(), random.chance(40)), {},
        relaxed, scope);
    return;
  }
  Value *address = getElement(arrays.back(), values.makeIndex(2, false));
  Value *value = values.makeOperand(elementType, false);
  if (random.chance(80))
    return assign(builder.CreateAtomicRMW(
        AtomicRMWInst::BinOp(random.between(0, AtomicRMWInst::UMin)), address,
        value, {}, relaxed, scope));
  Value *pair = builder.CreateAtomicCmpXchg(
      address, values.makeOperand(elementType, false), value, {}, relaxed,
      relaxed, scope);
  assign(builder.CreateExtractValue(pair, random.below(2)));
}

/// Reads another thread's part of LDS, between two barriers.
void Generator::addExchange() {
  SyncScope::ID scope = repertoire.context.getOrInsertSyncScopeID("workgroup");
  auto addBarrier = [&] {
    builder.CreateFence(AtomicOrdering::Release, scope);
    builder.CreateIntrinsic(Intrinsic::amdgcn_s_barrier, {});
    builder.CreateFence(AtomicOrdering::Acquire, scope);
  };
  addBarrier();
  Value *other =
      builder.CreateSub(builder.getInt32(test.threads - 1), values.thread);
  Value *array = builder.CreateInBoundsGEP(
      shared->getValueType()->getArrayElementType(), shared, other);
  assign(createLoad(builder, elementType,
                    getElement(array, values.makeIndex(arrayLength, false))));
  addBarrier();
}

/// A loop around an accumulator, which LLVM may keep in AGPRs.
void Generator::addMatrixProducts() {
  bool isLarge = random.chance(25);
  Type *word = builder.getInt32Ty(), *bytes = builder.getInt64Ty();
  Type *type = FixedVectorType::get(word, isLarge ? 16 : 4);
  Value *first = random.chance(50) ? Constant::getNullValue(type)
                                   : values.makeOperand(type, false);
  Value *last = builder.getInt32(random.between(1, 2));
  BasicBlock *before = builder.GetInsertBlock(), *body = makeBlock();
  start(body);
  PHINode *count = builder.CreatePHI(word, 2),
          *sum = builder.CreatePHI(type, 2);
  Value *zero = builder.getInt32(0), *result = sum;
  for (unsigned steps = random.between(1, 2); steps--;)
    result = builder.CreateIntrinsic(
        isLarge ? Intrinsic::amdgcn_mfma_i32_32x32x16_i8
                : Intrinsic::amdgcn_mfma_i32_16x16x32_i8,
        {values.makeOperand(bytes, false), values.makeOperand(bytes, false),
         result, zero, zero, zero});
  if (random.chance(40))
    assign(builder.CreateExtractElement(result, random.below(4)));
  count->addIncoming(zero, before);
  count->addIncoming(builder.CreateAdd(count, builder.getInt32(1)), body);
  sum->addIncoming(first, before);
  sum->addIncoming(result, body);
  BasicBlock *after = makeBlock();
  builder.CreateCondBr(builder.CreateICmpULT(count, last), body, after);
  start(after);
  assign(result);
}

void Generator::addStatements(unsigned count) {
  while (count--) {
    bool mayNest = statementsLeft > 1 && nesting < deepestNesting;
    bool isEveryoneHere = !nesting && !mayHaveReturned;
    statementsLeft -= statementsLeft > 0;
    if (mayNest && has(Feature::Branches, 20)) {
      random.chance(15) ? addSwitch() : addIf();
    } else if (mayNest && has(Feature::Loops, 18)) {
      addLoop();
    } else if (has(Feature::Branches, loops.empty() ? 2 : 22)) {
      addJump();
    } else if (!arrays.empty() && random.chance(25)) {
      addMemoryAccess();
    } else if (shared && isEveryoneHere && random.chance(25)) {
      addExchange();
    } else if (isEveryoneHere && test.target->hasAGPRs &&
               test.threads % 64 == 0 && has(Feature::Matrix, 10)) {
      addMatrixProducts();
    } else if (has(Feature::Atomics, 4)) {
      addAtomic();
    } else if (nesting && random.chance(15)) {
      addRotation();
    } else {
      const Variable variable = random.pick(values.variables);
      builder.CreateStore(
          values.make(variable.getType(), variable.isUniform, 1),
          variable.slot);
    }
  }
}

Case Generator::run() {
  describeLaunch();
  Function &kernel = test.getKernel();
  values.thread = builder.CreateIntrinsic(Intrinsic::amdgcn_workitem_id_x, {});
  Value *index = values.thread;
  if (test.workgroups > 1) {
    Value *group =
        builder.CreateIntrinsic(Intrinsic::amdgcn_workgroup_id_x, {});
    index = builder.CreateAdd(
        builder.CreateMul(group, builder.getInt32(test.threads)), index);
  }
  values.ownInput = builder.CreateInBoundsGEP(
      ArrayType::get(builder.getInt8Ty(), Expressions::inputBytes),
      kernel.getArg(0), index);
  ownOutput = cast<Instruction>(builder.CreateInBoundsPtrAdd(
      builder.CreateInBoundsPtrAdd(kernel.getArg(1),
                                   builder.getInt32(sharedBytes)),
      index));

  declareVariables();
  declareArrays();
  while (statementsLeft)
    addStatements(1);
  for (const Variable &variable : values.variables)
    createStore(builder, get(variable.slot),
                reserveOutput(getSlotBytes(variable.getType())));
  builder.CreateRetVoid();

  ownBytes = alignTo(ownBytes, 16);
  cast<GetElementPtrInst>(ownOutput)->setSourceElementType(
      ArrayType::get(builder.getInt8Ty(), ownBytes));
  cast<GetElementPtrInst>(ownOutput)->setResultElementType(
      ArrayType::get(builder.getInt8Ty(), ownBytes));
  test.outputBytes = sharedBytes + test.workgroups * test.threads * ownBytes;
  DominatorTree dominators(kernel);
  PromoteMemToReg(slots, dominators);
  removeDeadCode(kernel);
  return std::move(test);
}

Case gcn::fuzz::makeRandomKernel(uint64_t seed, const Repertoire &repertoire,
                                 const Target &target) {
  return Generator(seed, repertoire, target).run();
}
