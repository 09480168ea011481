//===- RandomKernel.cpp - Seeded random kernels ---------------------------===//

#include "RandomKernel.h"
#include "Generator.h"
#include "Products.h"

#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Support/AMDGPUAddrSpace.h"
#include "llvm/Support/Endian.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;
using namespace gcn::fuzz;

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
      statementsLeft(random.between(6, 20)) {}

//===----------------------------------------------------------------------===//
// The launch
//===----------------------------------------------------------------------===//

/// The themes that cost much time are rare, so that many kernels can be tried.
void Generator::chooseThemes() {
  auto isChosen = [&](Feature feature, unsigned percent) {
    return has(feature, repertoire.insistsOn(feature) ? 100 : percent);
  };
  test.isGPUDialect = isChosen(Feature::GPUDialect, 7);
  hasExchanges = isChosen(Feature::Exchanges, 35);
  hasProducts =
      isChosen(Feature::Matrix, 15) && !getProducts(*test.target).empty();
  hasLongBranch = isChosen(Feature::LongBranches, 1);
  if (!test.isGPUDialect && isChosen(Feature::Calls, 30))
    test.outlineSeed = random.getBits() | 1;
  mayReturn = !hasExchanges && !hasProducts &&
              random.chance(test.isGPUDialect ? 20 : 80);
  presence = mayReturn ? SomeLanes : Everyone;
}

void Generator::describeLaunch() {
  // Whole and partial waves, and rows that are shorter than a wave, as long, or
  // longer by a part of one.
  static constexpr std::array<uint32_t, 3> blocks[] = {
      {64, 1, 1}, {64, 1, 1}, {64, 1, 1}, {128, 1, 1}, {128, 1, 1}, {256, 1, 1},
      {20, 1, 1}, {40, 1, 1}, {72, 1, 1}, {96, 1, 1},  {32, 2, 1},  {64, 2, 1},
      {16, 1, 4}, {1, 72, 1}, {48, 2, 1}, {65, 2, 1},  {5, 3, 3},   {8, 4, 3}};
  unsigned waveSize = test.target->waveSize;
  auto isFit = [&](unsigned threads) {
    return (!hasProducts || threads % waveSize == 0) &&
           (!hasExchanges || threads > waveSize || random.chance(10)) &&
           (!hasLongBranch || threads <= 128);
  };
  do
    test.block = random.pick(blocks);
  while (!isFit(test.getThreads()));
  if (random.chance(hasExchanges ? 30 : 12))
    test.grid[random.pick({0, 0, 1, 2})] = 2;

  test.input.resize(size_t{Expressions::inputBytes} * test.getWorkgroups() *
                    test.getThreads());
  for (size_t at = 0; at < test.input.size(); at += 4) {
    uint32_t bits = random.getBits();
    uint32_t edge = random.pick({0u, 1u, ~0u, 1u << 31, ~0u >> 1, 0x7F800000u,
                                 0x7C008000u, 0x3F800000u});
    // Both halves of the third kind are ordinary floats, and so is the whole.
    support::endian::write32le(
        &test.input[at],
        random.pick({bits, bits % 32, (bits & 0x83FF87FF) | 0x3C003800, edge}));
  }
  for (Argument &argument : drop_begin(test.getKernel().args(), 2))
    test.values.push_back(
        random.getBits(argument.getType()->getScalarSizeInBits()));
}

void Generator::findThread() {
  auto flatten = [&](ArrayRef<Intrinsic::ID> ids, ArrayRef<uint32_t> extents) {
    Value *sum = nullptr;
    for (auto [id, extent] : reverse(zip_equal(ids, extents))) {
      if (extent == 1)
        continue;
      Value *coordinate = builder.CreateIntrinsic(id, {});
      sum = sum ? builder.CreateAdd(
                      builder.CreateMul(sum, builder.getInt32(extent)),
                      coordinate)
                : coordinate;
    }
    return sum ? sum : builder.getInt32(0);
  };
  Value *index = values.thread = flatten(threadIds, test.block);
  workgroup = flatten(workgroupIds, test.grid);
  if (test.getWorkgroups() > 1)
    index = builder.CreateAdd(
        builder.CreateMul(workgroup, builder.getInt32(test.getThreads())),
        index);
  Function &kernel = test.getKernel();
  values.ownInput = step(kernel.getArg(0), Expressions::inputBytes, index);
  // The two sizes are known only at the end.
  ownOutputs = cast<GetElementPtrInst>(skip(kernel.getArg(1), 0));
  ownOutput = cast<GetElementPtrInst>(step(ownOutputs, 0, index));
}

void Generator::addAttributes() {
  Function &kernel = test.getKernel();
  if (random.chance(75))
    for (unsigned index : {0, 1})
      kernel.addParamAttr(index, Attribute::NoAlias);
  std::string threads = std::to_string(test.getThreads());
  if (random.chance(45)) {
    SmallVector<Metadata *> extents;
    for (uint32_t extent : test.block)
      extents.push_back(ConstantAsMetadata::get(builder.getInt32(extent)));
    kernel.setMetadata("reqd_work_group_size",
                       MDNode::get(repertoire.context, extents));
    kernel.addFnAttr("amdgpu-flat-work-group-size", threads + "," + threads);
  } else if (random.chance(65)) {
    kernel.addFnAttr("amdgpu-flat-work-group-size", "1," + threads);
  }
  if (random.chance(25))
    return;
  for (StringRef unused :
       {"dispatch-id", "dispatch-ptr", "queue-ptr", "implicitarg-ptr"})
    kernel.addFnAttr(("amdgpu-no-" + unused).str());
  for (unsigned axis : {1, 2})
    for (auto [id, name] : {std::pair(threadIds[axis], "workitem"),
                            std::pair(workgroupIds[axis], "workgroup")})
      if (!Intrinsic::getDeclarationIfExists(test.module.get(), id))
        kernel.addFnAttr(std::string("amdgpu-no-") + name + "-id-" +
                         "xyz"[axis]);
}

//===----------------------------------------------------------------------===//
// Variables and the output
//===----------------------------------------------------------------------===//

AllocaInst *Generator::makeSlot(Type *type) {
  Builder::InsertPointGuard guard(builder);
  builder.SetInsertPointPastAllocas(&test.getKernel());
  return slots.emplace_back(builder.CreateAlloca(type));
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
    if (random.chance(3)) {
      types.append(12, FixedVectorType::get(word, 8));
      count = 44;
    }
  } else if (random.chance(20)) {
    count = random.between(12, 28);
  }
  while (count--) {
    Variable variable{makeSlot(random.pick(types)),
                      random.chance(uniformPercent)};
    builder.CreateStore(
        values.makeInput(variable.getType(), variable.isUniform),
        variable.slot);
    values.variables.push_back(variable);
  }
}

void Generator::assign(Value *value) {
  SmallVector<AllocaInst *> fitting;
  for (const Variable &variable : values.variables)
    if (variable.getType() == value->getType())
      fitting.push_back(variable.slot);
  if (!fitting.empty())
    builder.CreateStore(value, random.pick(fitting));
  else
    output(value);
}

void Generator::output(Value *value) {
  createStore(builder, value, reserveOwn(getSlotBytes(value->getType())));
}

Value *Generator::reserveOwn(unsigned size) {
  ownBytes = alignTo(ownBytes, std::min(size, 16u)) + size;
  return skip(ownOutput, ownBytes - size);
}

Value *Generator::reserveShared(unsigned size) {
  return skip(test.getKernel().getArg(1),
              std::exchange(sharedBytes, alignTo(sharedBytes + size, 16)));
}

Value *Generator::reserveLDS(unsigned size) {
  Type *type = ArrayType::get(builder.getInt8Ty(), size);
  auto *global = new GlobalVariable(
      *test.module, type, /*isConstant=*/false, GlobalValue::InternalLinkage,
      PoisonValue::get(type), test.name + ".lds", nullptr,
      GlobalValue::NotThreadLocal, AMDGPUAS::LOCAL_ADDRESS);
  global->setAlignment(Align(16));
  return global;
}

//===----------------------------------------------------------------------===//
// The whole kernel
//===----------------------------------------------------------------------===//

void Generator::finish() {
  ownBytes = alignTo(ownBytes, 16);
  Type *own = ArrayType::get(builder.getInt8Ty(), ownBytes);
  ownOutputs->setOperand(1, builder.getInt32(sharedBytes));
  ownOutput->setSourceElementType(own);
  ownOutput->setResultElementType(own);
  test.outputBytes =
      sharedBytes + test.getWorkgroups() * test.getThreads() * ownBytes;

  Function &kernel = test.getKernel();
  DominatorTree dominators(kernel);
  PromoteMemToReg(slots, dominators);
  // Known sides let the compiler see that two slots are the same, or
  // neighbours.
  for (Instruction *flip : flips)
    if (Constant *side = ConstantFoldInstruction(flip, kernel.getDataLayout()))
      flip->replaceAllUsesWith(side);
  removeDeadCode(kernel);
  varyAccesses();
  removeDeadCode(kernel);
  addAttributes();
}

Case Generator::run() {
  chooseThemes();
  describeLaunch();
  findThread();
  declareVariables();
  declareArrays();
  declareCounters();
  if (hasExchanges)
    declareBoards();
  addBody();
  outputCounters();
  if (batons)
    releaseNextWorkgroup();
  for (const Variable &variable : values.variables)
    output(get(variable.slot));
  builder.CreateRetVoid();
  finish();
  return std::move(test);
}

Case gcn::fuzz::makeRandomKernel(uint64_t seed, const Repertoire &repertoire,
                                 const Target &target) {
  return Generator(seed, repertoire, target).run();
}
