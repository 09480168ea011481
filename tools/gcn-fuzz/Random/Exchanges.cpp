//===- Exchanges.cpp - Threads that talk through memory -------------------===//
//
// Threads talk through boards, in LDS or in global memory. A board has two
// sides. A thread may write its own slot on the open side, and read any slot on
// the other. A barrier swaps the sides. No two accesses can thus race, wherever
// they stand: in branches, in loops, or before the barrier of the next trip.
//
//===----------------------------------------------------------------------===//

#include "Generator.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;
using namespace gcn::fuzz;

/// What a word of the output, or of a cell, holds at first.
static constexpr uint32_t fillerWord = Case::filler * 0x01010101u;

//===----------------------------------------------------------------------===//
// Boards
//===----------------------------------------------------------------------===//

Value *Generator::reserveCell(bool isInLDS) {
  if (!isInLDS)
    return step(reserveShared(cellBytes * test.getWorkgroups()), cellBytes,
                workgroup);
  Value *cell = reserveLDS(cellBytes);
  Type *type = FixedVectorType::get(builder.getInt32Ty(), cellBytes / 4);
  addGuarded(builder.CreateIsNull(values.thread), [&] {
    createStore(builder, ConstantInt::get(type, fillerWord), cell);
  });
  return cell;
}

void Generator::declareBoards() {
  Type *word = builder.getInt32Ty();
  unsigned threads = test.getThreads();
  for (unsigned count = random.between(1, 2); count--;) {
    Type *type = random.pick(values.variables).getType();
    if (getSlotBytes(type) > 16 || random.chance(50))
      type = word;
    Board board{type, nullptr, nullptr, random.chance(40)};
    unsigned size = alignTo(2 * threads * getSlotBytes(type), 16);
    if (has(Feature::LDS, 50)) {
      board.base = reserveLDS(size);
      for (unsigned side : {0, 1}) {
        Value *value = values.withoutNaN(values.makeOperand(type, false));
        createStore(
            builder, value,
            getSlot(board, board.base, values.thread, builder.getInt32(side)));
      }
    } else {
      // The first workgroup has a spare board before its own.
      board.previous = step(reserveShared(size * (test.getWorkgroups() + 1)),
                            size, workgroup);
      board.base = skip(board.previous, size);
    }
    boards.push_back(board);
  }
  partners = {builder.CreateSub(builder.getInt32(threads - 1), values.thread),
              builder.getInt32(random.below(threads))};

  openSide = makeSlot(word);
  arrivals = makeSlot(word);
  builder.CreateStore(builder.getInt32(0), openSide);
  builder.CreateStore(builder.getInt32(0), arrivals);
  if (has(Feature::Flags, 40))
    gate = reserveCell(has(Feature::LDS, 50));
  if (!test.module->global_empty())
    addHardwareBarrier();
}

Value *Generator::getSlot(const Board &board, Value *base, Value *thread,
                          Value *side) {
  unsigned size = getSlotBytes(board.type);
  return board.isInterleaved
             ? step(step(base, 2 * size, thread), size, side)
             : step(step(base, size, thread), size * test.getThreads(), side);
}

Value *Generator::flip(Value *side) {
  return flips.emplace_back(cast<Instruction>(builder.CreateXor(side, 1)));
}

/// The instruction fills neighbouring slots from a wave's lanes.
bool Generator::addLoadIntoLDS(const Board &board) {
  unsigned size = getSlotBytes(board.type);
  Target::Family family = test.target->family;
  bool isPossible =
      (size == 4 && (family == Target::CDNA2 || family == Target::CDNA3)) ||
      ((size == 4 || size == 16) && family == Target::CDNA4);
  if (!isPossible || board.previous || board.isInterleaved ||
      !has(Feature::LoadsIntoLDS, 70))
    return false;
  Value *first = builder.CreateAnd(values.thread, -test.target->waveSize);
  if (random.chance(70))
    first = builder.CreateIntrinsic(first->getType(),
                                    Intrinsic::amdgcn_readfirstlane, first);
  Value *to = getSlot(board, board.base, first, get(openSide));
  Value *zero = builder.getInt32(0);
  builder.CreateIntrinsic(builder.getVoidTy(),
                          random.pick({Intrinsic::amdgcn_global_load_lds,
                                       Intrinsic::amdgcn_load_to_lds}),
                          {values.pickInput(board.type, false), to,
                           builder.getInt32(size), zero, zero});
  return true;
}

void Generator::addPost() {
  Board board = random.pick(boards);
  auto getOwnSlot = [&] {
    return getSlot(board, board.base, values.thread, get(openSide));
  };
  if (!addLoadIntoLDS(board)) {
    Value *value =
        values.withoutNaN(values.make(board.type, random.chance(20), 0));
    createStore(builder, value, getOwnSlot());
  }
  if (random.chance(15))
    assign(createLoad(builder, board.type, getOwnSlot()));
}

void Generator::addPeek() {
  Board board = random.pick(boards);
  Value *thread = random.chance(65)
                      ? random.pick(partners)
                      : values.makeIndex(llvm::bit_floor(test.getThreads()),
                                         random.chance(50));
  bool looksBack = batons && board.previous && random.chance(50);
  Value *side =
      looksBack ? builder.getInt32(random.below(2)) : flip(get(openSide));
  Value *value = createLoad(
      builder, board.type,
      getSlot(board, looksBack ? board.previous : board.base, thread, side));
  random.chance(50) ? assign(value) : output(value);
}

//===----------------------------------------------------------------------===//
// Barriers and flags
//===----------------------------------------------------------------------===//

void Generator::addHardwareBarrier() {
  SyncScope::ID scope = getScope(
      has(Feature::Flags, 20) ? random.pick({"agent", ""}) : "workgroup");
  bool isStrong = has(Feature::Flags, 15);
  builder.CreateFence(isStrong ? AtomicOrdering::SequentiallyConsistent
                               : AtomicOrdering::Release,
                      scope);
  builder.CreateIntrinsic(Intrinsic::amdgcn_s_barrier, {});
  builder.CreateFence(isStrong ? AtomicOrdering::AcquireRelease
                               : AtomicOrdering::Acquire,
                      scope);
}

/// A release that adds one to the flag, or else adds a whole workgroup's worth
/// by a store.
void Generator::addSignal(Value *flag, SyncScope::ID scope, bool isSum) {
  AtomicOrdering order =
      random.pick({AtomicOrdering::Monotonic, AtomicOrdering::Release,
                   AtomicOrdering::SequentiallyConsistent});
  if (order == AtomicOrdering::Monotonic)
    builder.CreateFence(AtomicOrdering::Release, scope);
  if (isSum)
    builder.CreateAtomicRMW(AtomicRMWInst::Add, flag, builder.getInt32(1), {},
                            order, scope);
  else
    builder.CreateStore(builder.getInt32(fillerWord + test.getThreads()), flag)
        ->setAtomic(order, scope);
}

/// An acquire, once `count` has been added to the flag.
void Generator::addWait(Value *flag, SyncScope::ID scope, Value *count) {
  AtomicOrdering order =
      random.pick({AtomicOrdering::Monotonic, AtomicOrdering::Acquire,
                   AtomicOrdering::SequentiallyConsistent});
  Value *goal = builder.CreateAdd(count, builder.getInt32(fillerWord));
  BasicBlock *poll = makeBlock(), *after = makeBlock();
  start(poll);
  LoadInst *seen = builder.CreateLoad(builder.getInt32Ty(), flag);
  seen->setAtomic(order, scope);
  builder.CreateCondBr(builder.CreateICmpULT(seen, goal), poll, after);
  start(after);
  if (order == AtomicOrdering::Monotonic)
    builder.CreateFence(AtomicOrdering::Acquire, scope);
}

void Generator::addBarrier() {
  if (gate) {
    SyncScope::ID scope =
        getScope(random.pick({"workgroup", "workgroup", "agent"}));
    Value *count =
        builder.CreateAdd(get(arrivals), builder.getInt32(test.getThreads()));
    builder.CreateStore(count, arrivals);
    addSignal(gate, scope, /*isSum=*/true);
    addWait(gate, scope, count);
  } else {
    addHardwareBarrier();
  }
  builder.CreateStore(flip(get(openSide)), openSide);
}

/// Some waves write and the others read, each in a branch with its own
/// barriers. A reader's path then shows no sign of what changes under it.
void Generator::addFork() {
  SaveAndRestore deeper(nesting, nesting + 1);
  SaveAndRestore here(presence, WholeWaves);
  unsigned waveSize = test.target->waveSize, barriers = random.between(1, 3);
  unsigned border =
      waveSize *
      random.between(1, std::max(1u, (test.getThreads() - 1) / waveSize));
  Value *first = builder.CreateIntrinsic(
      builder.getInt32Ty(), Intrinsic::amdgcn_readfirstlane, values.thread);
  BasicBlock *writer = makeBlock(), *reader = makeBlock(), *join = makeBlock();
  builder.CreateCondBr(
      builder.CreateICmp(random.pick({CmpInst::ICMP_ULT, CmpInst::ICMP_UGE}),
                         first, builder.getInt32(border)),
      writer, reader);
  for (BasicBlock *arm : {writer, reader}) {
    start(arm);
    for (unsigned round : seq(barriers + 1)) {
      if (round)
        addBarrier();
      if (random.chance(75))
        arm == writer ? addPost() : addPeek();
      if (random.chance(15))
        addStatement();
    }
    builder.CreateBr(join);
  }
  start(join);
}

//===----------------------------------------------------------------------===//
// From one workgroup to the next
//===----------------------------------------------------------------------===//

/// After this, both sides of that workgroup's boards may be read.
void Generator::awaitPreviousWorkgroup() {
  batons = step(reserveShared(4 * (test.getWorkgroups() + 1)), 4, workgroup);
  Value *count =
      builder.CreateSelect(builder.CreateIsNull(workgroup), builder.getInt32(0),
                           builder.getInt32(test.getThreads()));
  addWait(batons, getScope(random.pick({"agent", ""})), count);
}

/// Each thread for itself, or one for all after a barrier.
void Generator::releaseNextWorkgroup() {
  Value *baton = skip(batons, 4);
  SyncScope::ID scope = getScope(random.pick({"agent", ""}));
  if (random.chance(40))
    return addSignal(baton, scope, /*isSum=*/true);
  addBarrier();
  addGuarded(builder.CreateIsNull(values.thread),
             [&] { addSignal(baton, scope, /*isSum=*/false); });
}
