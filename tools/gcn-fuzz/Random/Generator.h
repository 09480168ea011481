//===- Generator.h - A random kernel while it is built ----------*- C++ -*-===//
//
// A kernel is a structured program that assigns to variables, and stores them
// all at its end. Its blocks are in source order, as the host needs them. Each
// group of members below is defined in the file that its heading names.
//
//===----------------------------------------------------------------------===//

#ifndef GCN_FUZZ_RANDOM_GENERATOR_H
#define GCN_FUZZ_RANDOM_GENERATOR_H

#include "Expressions.h"

namespace gcn::fuzz {

class Generator {
public:
  Generator(uint64_t seed, const Repertoire &repertoire, const Target &target);
  Case run();

private:
  using Value = llvm::Value;
  using Type = llvm::Type;
  using BasicBlock = llvm::BasicBlock;
  using AllocaInst = llvm::AllocaInst;

  bool has(Feature feature, unsigned percent) {
    return values.has(feature, percent);
  }
  llvm::SyncScope::ID getScope(llvm::StringRef name) {
    return repertoire.context.getOrInsertSyncScopeID(name);
  }

  const Repertoire &repertoire;
  Random random;
  Case test;
  Builder builder;
  Expressions values;
  unsigned uniformPercent;

  //===--------------------------------------------------------------------===//
  // RandomKernel.cpp: the launch, the variables and the output
  //===--------------------------------------------------------------------===//

  void chooseThemes();
  void describeLaunch();
  void findThread();
  void declareVariables();
  void addAttributes();
  void finish();

  AllocaInst *makeSlot(Type *type);
  Value *get(AllocaInst *slot) {
    return builder.CreateLoad(slot->getAllocatedType(), slot);
  }
  /// To a variable of the value's type, or else to the output.
  void assign(Value *value);
  void output(Value *value);
  /// A place in the output for each thread, and one for the whole grid.
  Value *reserveOwn(unsigned size);
  Value *reserveShared(unsigned size);
  Value *reserveLDS(unsigned size);
  /// Element `index` of an array whose elements have `size` bytes.
  Value *step(Value *array, unsigned size, Value *index) {
    return builder.CreateInBoundsGEP(
        llvm::ArrayType::get(builder.getInt8Ty(), size), array, index);
  }
  Value *skip(Value *pointer, unsigned bytes) {
    return builder.CreateInBoundsPtrAdd(pointer, builder.getInt32(bytes));
  }

  /// The themes, which shape the whole kernel.
  bool hasExchanges = false, hasProducts = false, hasLongBranch = false,
       mayReturn = false;
  llvm::SmallVector<AllocaInst *> slots;
  /// Counted through the grid.
  Value *workgroup = nullptr;
  /// The output holds what is shared, and then each thread's own part.
  llvm::GetElementPtrInst *ownOutputs = nullptr, *ownOutput = nullptr;
  unsigned ownBytes = 0, sharedBytes = 0;

  //===--------------------------------------------------------------------===//
  // Statements.cpp: control flow, and the choice of a statement
  //===--------------------------------------------------------------------===//

  /// Who is sure to run the statement that is being built.
  enum Presence : uint8_t { SomeLanes, WholeWaves, Everyone };
  struct Loop {
    BasicBlock *latch, *after;
    /// Each way out leaves a constant of its own here.
    AllocaInst *exitCode;
  };

  BasicBlock *makeBlock() { return BasicBlock::Create(repertoire.context); }
  /// Falls through into the block, if the one before it is open.
  void start(BasicBlock *block);
  void addGuarded(Value *condition, llvm::function_ref<void()> addArm);
  void addBody();
  void addStatements(unsigned count);
  void addStatement();
  void addAssignment();
  void addRotation();
  void addPromise();
  void addBranch(BasicBlock *ifTrue, BasicBlock *ifFalse, bool isUniform);
  void addIf();
  void addSwitch();
  void addLoop();
  void addJump();
  void markExit(const Loop &loop);
  void addLongBranch();

  /// Those that a jump may leave.
  llvm::SmallVector<Loop> loops;
  Presence presence = SomeLanes;
  unsigned nesting = 0, statementsLeft;
  /// The next statement calls this.
  llvm::Function *padding = nullptr;

  //===--------------------------------------------------------------------===//
  // Arrays.cpp: each thread's own memory, and atomic updates
  //===--------------------------------------------------------------------===//

  /// A number that all threads update, in ways that commute.
  struct Counter {
    Type *type;
    llvm::AtomicRMWInst::BinOp operation;
    Value *address;
    /// Not null if the updates commute only because all are by this value.
    Value *amount = nullptr;
    /// If not null, the updates' results are summed here.
    Value *total = nullptr;
  };

  void declareArrays();
  void declareCounters();
  Value *pickElement();
  void addArrayAccess();
  Type *pickAtomicType();
  Value *addUpdate(llvm::AtomicRMWInst::BinOp operation, Value *address,
                   Value *value);
  void addOwnUpdate();
  /// By the i32 `amount`, if the counter takes any.
  void addCount(Value *amount);
  void outputCounters();

  Type *elementType = nullptr;
  llvm::SmallVector<Value *> arrays;
  llvm::SmallVector<Counter> counters;

  //===--------------------------------------------------------------------===//
  // Exchanges.cpp: threads that talk through memory
  //===--------------------------------------------------------------------===//

  /// Two slots for each thread of a workgroup, one on each side.
  struct Board {
    Type *type;
    Value *base;
    /// That of the workgroup before. Null in LDS.
    Value *previous;
    /// Whether a thread's two slots are neighbours.
    bool isInterleaved;
  };

  void declareBoards();
  /// `cellBytes` for each workgroup, which hold the filler after a barrier.
  Value *reserveCell(bool isInLDS);
  Value *getSlot(const Board &board, Value *base, Value *thread, Value *side);
  Value *flip(Value *side);
  void addPost();
  bool addLoadIntoLDS(const Board &board);
  void addPeek();
  void addHardwareBarrier();
  void addSignal(Value *flag, llvm::SyncScope::ID scope, bool isSum);
  void addWait(Value *flag, llvm::SyncScope::ID scope, Value *count);
  void addBarrier();
  void addFork();
  void awaitPreviousWorkgroup();
  void releaseNextWorkgroup();

  static constexpr unsigned cellBytes = 16;
  llvm::SmallVector<Board> boards;
  /// Threads whose slots are read again and again.
  llvm::SmallVector<Value *> partners;
  /// The side that is being written, and how many arrivals `gate` has counted.
  AllocaInst *openSide = nullptr, *arrivals = nullptr;
  llvm::SmallVector<llvm::Instruction *> flips;
  /// Null where barriers are the hardware's.
  Value *gate = nullptr;
  /// A flag for each workgroup. Null until the one before has been awaited.
  Value *batons = nullptr;

  //===--------------------------------------------------------------------===//
  // Matrices.cpp
  //===--------------------------------------------------------------------===//

  void addMatrixProducts();

  //===--------------------------------------------------------------------===//
  // Variations.cpp: other forms of the finished kernel's accesses
  //===--------------------------------------------------------------------===//

  void varyAccesses();
};

} // namespace gcn::fuzz

#endif // GCN_FUZZ_RANDOM_GENERATOR_H
