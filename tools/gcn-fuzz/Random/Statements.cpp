//===- Statements.cpp - Control flow, and the choice of a statement -------===//

#include "Generator.h"

#include "llvm/IR/MDBuilder.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;
using namespace gcn::fuzz;

static constexpr unsigned deepestNesting = 3;

//===----------------------------------------------------------------------===//
// Branches
//===----------------------------------------------------------------------===//

void Generator::start(BasicBlock *block) {
  if (!builder.GetInsertBlock()->getTerminator())
    builder.CreateBr(block);
  block->insertInto(&test.getKernel());
  builder.SetInsertPoint(block);
}

void Generator::addGuarded(Value *condition, function_ref<void()> addArm) {
  BasicBlock *arm = makeBlock(), *join = makeBlock();
  builder.CreateCondBr(condition, arm, join);
  start(arm);
  addArm();
  start(join);
}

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
  bool isCommon = presence == Everyone && random.chance(25);
  SaveAndRestore here(presence, isCommon ? Everyone : SomeLanes);
  if (isCommon)
    builder.CreateCondBr(builder.CreateIsNotNull(values.makeCommonIndex(4)),
                         first, second);
  else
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
  SaveAndRestore here(presence, SomeLanes);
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

/// A function that does nothing, in more than the 128 KiB that a branch
/// instruction can jump. It has levels so that its text is short.
static Function *makePadding(Module &module, const Twine &name) {
  Function *inner =
      Intrinsic::getOrInsertDeclaration(&module, Intrinsic::amdgcn_s_nop);
  Builder builder(module.getContext());
  SmallVector<Value *> operands = {builder.getInt16(0)};
  for (unsigned count : {32, 32, 33}) {
    Function *outer =
        Function::Create(FunctionType::get(builder.getVoidTy(), false),
                         GlobalValue::InternalLinkage, name, module);
    outer->addFnAttr(Attribute::AlwaysInline);
    builder.SetInsertPoint(BasicBlock::Create(module.getContext(), "", outer));
    while (count--)
      builder.CreateCall(inner, operands);
    builder.CreateRetVoid();
    operands.clear();
    inner = outer;
  }
  return inner;
}

/// The jump needs a pair of SGPRs, so about as many uniform values as there are
/// SGPRs stay live across it.
void Generator::addLongBranch() {
  SmallVector<Value *> live(random.between(90, 110));
  for (auto [index, value] : enumerate(live)) {
    LoadInst *load = builder.CreateLoad(
        builder.getInt32Ty(), skip(test.getKernel().getArg(0), 8 * index));
    load->setMetadata(LLVMContext::MD_invariant_load,
                      MDNode::get(repertoire.context, {}));
    value = load;
  }
  padding = makePadding(*test.module, test.name + ".padding");
  has(Feature::Loops, 30) ? addLoop() : addIf();
  Value *hash = values.thread;
  for (Value *value : live)
    hash =
        builder.CreateXor(builder.CreateMul(hash, builder.getInt32(3)), value);
  output(hash);
}

//===----------------------------------------------------------------------===//
// Loops
//===----------------------------------------------------------------------===//

void Generator::markExit(const Loop &loop) {
  builder.CreateStore(builder.getInt32(random.below(1000)), loop.exitCode);
}

void Generator::addLoop() {
  SaveAndRestore deeper(nesting, nesting + 1);
  // All threads make the same trips round a common loop, and no jump leaves it.
  bool isCommon = presence == Everyone && random.chance(55);
  SaveAndRestore here(presence, isCommon ? Everyone : SomeLanes);
  // LLVM's optimiser may change which lanes go round a loop together.
  SaveAndRestore apart(values.mayCrossLanes,
                       values.mayCrossLanes &&
                           (isCommon || !test.isGPUDialect));
  Value *last = random.chance(20) ? builder.getInt32(random.between(1, 3))
                : isCommon
                    ? values.makeCommonIndex(4)
                    : values.makeIndex(4, random.chance(uniformPercent + 15));
  AllocaInst *counter = makeSlot(builder.getInt32Ty());
  builder.CreateStore(builder.getInt32(0), counter);
  BasicBlock *head = makeBlock();
  Loop loop{makeBlock(), makeBlock(), makeSlot(builder.getInt32Ty())};
  start(head);
  Value *count = get(counter), *isAgain = builder.CreateICmpULT(count, last);
  bool testsFirst = random.chance(35);
  if (testsFirst) {
    BasicBlock *body = makeBlock();
    markExit(loop);
    builder.CreateCondBr(isAgain, body, loop.after);
    start(body);
  }

  if (!isCommon)
    loops.push_back(loop);
  if (isCommon && hasExchanges && random.chance(60))
    addBarrier();
  if (random.chance(40))
    assign(
        builder.CreateAdd(count, values.makeOperand(count->getType(), true)));
  addStatements(random.between(1, 4));
  if (!isCommon)
    loops.pop_back();

  start(loop.latch);
  builder.CreateStore(builder.CreateAdd(count, builder.getInt32(1)), counter);
  markExit(loop);
  if (!testsFirst)
    builder.CreateCondBr(isAgain, head, loop.after);
  else if (!isCommon && random.chance(50))
    builder.CreateCondBr(values.makeCondition(false), head, loop.after);
  else
    builder.CreateBr(head);
  start(loop.after);
  // Each of these is uniform in the loop, and may not be so after it.
  if (random.chance(50)) {
    Value *left = random.chance(70) ? get(loop.exitCode) : count;
    counters.empty() || random.chance(40) ? assign(left) : addCount(left);
  }
}

/// A conditional `break` or `continue` of any loop around it, or a `return`.
void Generator::addJump() {
  BasicBlock *staying = makeBlock(), *target = nullptr;
  if (!loops.empty() && (!mayReturn || random.chance(92))) {
    Loop loop = random.chance(70) ? loops.back() : random.pick(loops);
    markExit(loop);
    target = random.chance(65) ? loop.after : loop.latch;
  }
  BasicBlock *leaving = target && random.chance(35) ? target : makeBlock();
  addBranch(staying, leaving, random.chance(uniformPercent));
  if (leaving != target) {
    start(leaving);
    SaveAndRestore apart(values.mayCrossLanes, false);
    if (random.chance(65))
      addAssignment();
    if (target) {
      builder.CreateBr(target);
    } else {
      output(get(random.pick(values.variables).slot));
      builder.CreateRetVoid();
    }
  }
  start(staying);
}

//===----------------------------------------------------------------------===//
// Other statements
//===----------------------------------------------------------------------===//

void Generator::addAssignment() {
  const Variable variable = random.pick(values.variables);
  builder.CreateStore(values.make(variable.getType(), variable.isUniform, 1),
                      variable.slot);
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

/// Loads a word again where a test has shown it to be in a range, and promises
/// so. Outside the branch the promise does not hold.
void Generator::addPromise() {
  Type *word = builder.getInt32Ty();
  Value *address = values.pickInput(word, random.chance(60));
  Value *first = builder.CreateLoad(word, address);
  APInt end = APInt::getOneBitSet(32, random.pick({5, 8, 16, 24, 31}));
  addGuarded(builder.CreateICmpULT(first, builder.getInt(end)), [&] {
    LoadInst *second = builder.CreateLoad(word, address);
    second->setMetadata(
        LLVMContext::MD_range,
        MDBuilder(repertoire.context).createRange(APInt(32, 0), end));
    assign(second);
  });
  output(builder.CreateLShr(first, end.logBase2()));
}

void Generator::addStatement() {
  bool mayNest = statementsLeft > 1 && nesting < deepestNesting;
  statementsLeft -= statementsLeft > 0;
  if (padding)
    builder.CreateCall(std::exchange(padding, nullptr));
  if (hasExchanges && random.chance(45)) {
    if (presence == Everyone && random.chance(35))
      return mayNest && has(Feature::CrossLane, 30) ? addFork() : addBarrier();
    return random.chance(45) ? addPost() : addPeek();
  }
  if (hasProducts && presence != SomeLanes && random.chance(15))
    return addMatrixProducts();
  if (test.isGPUDialect && values.mayCrossLanes && random.chance(20))
    return assign(values.makeCollective(presence == Everyone));
  if (mayNest && has(Feature::Branches, 20))
    return random.chance(15) ? addSwitch() : addIf();
  if (mayNest && has(Feature::Loops, hasExchanges ? 26 : 18))
    return addLoop();
  if (has(Feature::Branches, !loops.empty() ? 22 : mayReturn ? 2 : 0))
    return addJump();
  if (!arrays.empty() && random.chance(25))
    return addArrayAccess();
  if (!counters.empty() && random.chance(15))
    return addCount(values.makeAmount());
  if (has(Feature::Atomics, 3))
    return addOwnUpdate();
  if (has(Feature::Metadata, 3))
    return addPromise();
  if (nesting && random.chance(15))
    return addRotation();
  addAssignment();
}

void Generator::addStatements(unsigned count) {
  while (count--)
    addStatement();
}

void Generator::addBody() {
  // These have no store before them, which lets their loads look constant.
  if (hasExchanges && has(Feature::CrossLane, 25))
    addFork();
  if (hasLongBranch)
    addLongBranch();
  if (hasProducts)
    addMatrixProducts();
  while (statementsLeft) {
    if (hasExchanges && test.getWorkgroups() > 1 && !batons &&
        has(Feature::Flags, 35))
      awaitPreviousWorkgroup();
    addStatement();
  }
}
