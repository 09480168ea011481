//===- Host.cpp - The judge: a kernel's IR, interpreted -------------------===//
//
// Workgroups run in order, and their waves take turns at barriers and while
// they poll. The lanes of a wave go in step. Of the blocks at which some wait,
// the first in the function runs next. Where blocks are in source order, lanes
// thus meet again as early as they can, which is what the hardware's do.
//
//===----------------------------------------------------------------------===//

#include "Host.h"
#include "Accesses.h"
#include "Matrices.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/IR/GetElementPtrTypeIterator.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"

using namespace llvm;
using namespace gcn::fuzz;

/// For each wave.
static constexpr unsigned mostSteps = 100'000;

namespace {
/// One value in all threads.
struct Column {
  ArrayRef<Element> at(unsigned thread) const {
    return ArrayRef(elements).slice(isShared ? 0 : thread * count, count);
  }

  Elements elements;
  unsigned count = 1;
  bool isShared = true;
};

/// Where a wave is. Its lanes are a set of the workgroup's threads.
struct Progress {
  bool hasEnded() const { return !next && waiting.empty(); }

  DenseMap<const BasicBlock *, BitVector> waiting;
  /// Null between blocks. Between turns it is else a barrier.
  const Instruction *next = nullptr;
  BitVector lanes;
  unsigned steps = 0;
};

class Interpreter {
public:
  Interpreter(const Case &test, bool isReversed);
  Expected<Expectation> run();

private:
  bool findWholeWaveCode(const Value *value);
  void bind(const Value &value, const APInt &bits) {
    columns[&value].elements = {{bits}};
  }
  const Column &getColumn(const Value *value);
  void write(const Instruction &instruction, const BitVector &threads,
             Elements &results);

  bool runWorkgroup();
  bool runTurn(Progress &wave, bool &hasAdvanced);
  bool leaveBlock(Progress &wave);
  void reduceWorkgroup(const Instruction &call, Collective collective);
  bool passBarrier(MutableArrayRef<Progress> waves);
  void runPhis(const BasicBlock &block, const BitVector &threads);
  bool runInstruction(const Instruction &instruction, const BitVector &threads);
  bool runInThread(const Instruction &instruction, Inputs inputs,
                   unsigned thread, Elements &result);
  std::optional<unsigned> getCoordinate(Intrinsic::ID id,
                                        unsigned thread) const;
  unsigned getPlaceInGrid(unsigned thread) const {
    return workgroup * test.getThreads() + thread;
  }
  const BasicBlock *getSuccessor(const Instruction &terminator,
                                 unsigned thread);

  const Case &test;
  bool isReversed;
  const Function &kernel;
  const DataLayout &layout;
  /// With the lanes that fill up the last wave.
  unsigned numLanes;
  Memory memory;
  /// References to the values stay valid.
  std::unordered_map<const Value *, Column> columns;
  SmallPtrSet<const Value *, 8> wholeWave;
  std::vector<const BasicBlock *> previous;
  const Instruction *current = nullptr;
  unsigned workgroup = 0;
};
} // namespace

static Intrinsic::ID getIntrinsic(const Value *value) {
  auto *call = dyn_cast<IntrinsicInst>(value);
  return call ? call->getIntrinsicID() : Intrinsic::not_intrinsic;
}

static bool isBarrier(const Instruction &instruction) {
  std::optional<Collective> collective = Collective::get(instruction);
  return collective ? collective->kind == Collective::AllReduce
                    : getIntrinsic(&instruction) == Intrinsic::amdgcn_s_barrier;
}

static bool isPadding(const Instruction &instruction) {
  auto *call = dyn_cast<CallInst>(&instruction);
  const Function *callee = call ? call->getCalledFunction() : nullptr;
  return callee && (!callee->isDeclaration() ||
                    callee->getIntrinsicID() == Intrinsic::amdgcn_s_nop);
}

Interpreter::Interpreter(const Case &test, bool isReversed)
    : test(test), isReversed(isReversed), kernel(test.getKernel()),
      layout(kernel.getDataLayout()),
      numLanes(alignTo(test.getThreads(), test.target->waveSize)),
      memory(test.getWorkgroups() * test.getThreads()), previous(numLanes) {}

/// Only chains that start from `set.inactive` have a value in every lane.
bool Interpreter::findWholeWaveCode(const Value *value) {
  if (isa<ConstantInt>(value))
    return true;
  auto *instruction = dyn_cast<Instruction>(value);
  if (!instruction || instruction->getParent() != current->getParent())
    return false;
  wholeWave.insert(value);
  if (getIntrinsic(value) == Intrinsic::amdgcn_set_inactive)
    return isa<ConstantInt>(instruction->getOperand(1));
  return (isa<BinaryOperator>(value) ||
          getIntrinsic(value) == Intrinsic::amdgcn_update_dpp ||
          getIntrinsic(value) == Intrinsic::amdgcn_readlane) &&
         all_of(seq(countInputs(*instruction)), [&](unsigned index) {
           return findWholeWaveCode(instruction->getOperand(index));
         });
}

const Column &Interpreter::getColumn(const Value *value) {
  auto [entry, isNew] = columns.try_emplace(value);
  Column &column = entry->second;
  if (isNew) {
    auto *constant = dyn_cast<Constant>(value);
    column.elements = evaluateConstant(
        constant ? *constant : *PoisonValue::get(value->getType()));
    column.count = column.elements.size();
  }
  return column;
}

void Interpreter::write(const Instruction &instruction,
                        const BitVector &threads, Elements &results) {
  if (instruction.getType()->isVoidTy())
    return;
  Column &column = columns[&instruction];
  column.count = countElements(instruction.getType());
  column.isShared = false;
  column.elements.resize(numLanes * column.count, {APInt(), Element::Unknown});
  Element *next = results.begin();
  for (unsigned thread : threads.set_bits())
    for (unsigned index : seq(column.count))
      column.elements[thread * column.count + index] = std::move(*next++);
}

//===----------------------------------------------------------------------===//
// Instructions
//===----------------------------------------------------------------------===//

std::optional<unsigned> Interpreter::getCoordinate(Intrinsic::ID id,
                                                   unsigned thread) const {
  unsigned group = workgroup;
  for (unsigned axis : seq(3u)) {
    if (id == threadIds[axis])
      return thread % test.block[axis];
    if (id == workgroupIds[axis])
      return group % test.grid[axis];
    thread /= test.block[axis];
    group /= test.grid[axis];
  }
  return std::nullopt;
}

bool Interpreter::runInThread(const Instruction &instruction, Inputs inputs,
                              unsigned thread, Elements &result) {
  if (auto *slot = dyn_cast<AllocaInst>(&instruction)) {
    uint64_t size = layout.getTypeAllocSize(slot->getAllocatedType());
    result.push_back({APInt(64, memory.allocateUnwritten(size))});
    return true;
  }
  if (auto *step = dyn_cast<GetElementPtrInst>(&instruction)) {
    Element address = inputs[0][0];
    auto type = gep_type_begin(step);
    for (ArrayRef<Element> index : inputs.drop_front()) {
      address.state = std::max(address.state, index[0].state);
      if (address.state == Element::Exact)
        address.bits += index[0].bits.sext(64) *
                        (type++).getSequentialElementStride(layout);
    }
    result.push_back(address);
    return true;
  }
  auto *call = dyn_cast<CallInst>(&instruction);
  if (!call || !call->isInlineAsm())
    return evaluate(instruction, inputs, result);
  append_range(result, inputs[0]);
  if (cast<InlineAsm>(call->getCalledOperand())->getAsmString() != xorAssembly)
    return true;
  result.back().bits ^= inputs[1][0].bits;
  return inputs[1][0].state == Element::Exact;
}

bool Interpreter::runInstruction(const Instruction &instruction,
                                 const BitVector &threads) {
  Intrinsic::ID id = getIntrinsic(&instruction);
  if (isPadding(instruction))
    return true;

  unsigned waveSize = test.target->waveSize;
  BitVector lanes = threads;
  if (wholeWave.contains(&instruction))
    for (unsigned thread : threads.set_bits())
      lanes.set(alignDown(thread, waveSize), alignTo(thread + 1, waveSize));
  SmallVector<const Column *, 4> operands;
  for (unsigned index : seq(countInputs(instruction)))
    operands.push_back(&getColumn(instruction.getOperand(index)));

  Elements results;
  SmallVector<ArrayRef<Element>, 4> inputs(operands.size());
  unsigned first = alignDown(lanes.find_first(), waveSize);
  auto read = [&](unsigned operand, unsigned lane) {
    return operands[operand]->at(first + lane);
  };
  uint64_t active = lanes.getData()[first / 64] >> first % 64;
  Wave wave{waveSize, active & maskTrailingOnes<uint64_t>(waveSize), read};
  if (const Product *product = findProduct(id, *test.target)) {
    if (!multiplyMatrices(*product, *test.target, wave, results))
      return false;
    write(instruction, lanes, results);
    return true;
  }

  std::optional<Collective> collective = Collective::get(instruction);
  bool crossesLanes = isCrossLane(instruction),
       touchesMemory = isAccess(instruction);
  for (unsigned thread : lanes.set_bits()) {
    unsigned lane = thread - first;
    for (auto [input, operand] : zip(inputs, operands))
      input = operand->at(thread);
    bool isDefined = true;
    if (std::optional<unsigned> coordinate =
            id ? getCoordinate(id, thread) : std::nullopt)
      results.push_back({APInt(32, *coordinate)});
    else if (id == Intrinsic::amdgcn_set_inactive)
      append_range(results, inputs[!threads[thread]]);
    else if (touchesMemory)
      isDefined =
          runAccess(instruction, inputs,
                    {memory, getPlaceInGrid(thread), wave, lane}, results);
    else if (collective)
      isDefined =
          evaluateCollective(instruction, *collective, wave, lane, results);
    else if (crossesLanes)
      isDefined =
          evaluateCrossLane(cast<CallInst>(instruction), wave, lane, results);
    else
      isDefined = runInThread(instruction, inputs, thread, results);
    if (!isDefined)
      return false;
  }
  write(instruction, lanes, results);
  return true;
}

//===----------------------------------------------------------------------===//
// Control flow
//===----------------------------------------------------------------------===//

void Interpreter::runPhis(const BasicBlock &block, const BitVector &threads) {
  SmallVector<std::pair<const PHINode *, Elements>> values;
  for (const PHINode &phi : block.phis()) {
    Elements &results = values.emplace_back(&phi, Elements()).second;
    for (unsigned thread : threads.set_bits())
      append_range(
          results,
          getColumn(phi.getIncomingValueForBlock(previous[thread])).at(thread));
  }
  for (auto &[phi, results] : values)
    write(*phi, threads, results);
}

const BasicBlock *Interpreter::getSuccessor(const Instruction &terminator,
                                            unsigned thread) {
  auto *branch = dyn_cast<BranchInst>(&terminator);
  if (branch && branch->isUnconditional())
    return branch->getSuccessor(0);
  if (!branch && !isa<SwitchInst>(terminator))
    return nullptr;
  const Element &condition = getColumn(terminator.getOperand(0)).at(thread)[0];
  if (condition.state != Element::Exact)
    return nullptr;
  if (branch)
    return branch->getSuccessor(condition.bits.isZero());
  for (auto arm : cast<SwitchInst>(terminator).cases())
    if (arm.getCaseValue()->getValue() == condition.bits)
      return arm.getCaseSuccessor();
  return terminator.getSuccessor(0);
}

bool Interpreter::leaveBlock(Progress &wave) {
  wave.next = nullptr;
  if (isa<ReturnInst>(current))
    return true;
  for (unsigned thread : wave.lanes.set_bits()) {
    const BasicBlock *next = getSuccessor(*current, thread);
    if (!next)
      return false;
    wave.waiting.try_emplace(next, numLanes).first->second.set(thread);
    previous[thread] = current->getParent();
  }
  return true;
}

/// Up to the wave's end, a barrier, or a poll that does not find its value.
bool Interpreter::runTurn(Progress &wave, bool &hasAdvanced) {
  while (!wave.hasEnded()) {
    if (!wave.next) {
      const BasicBlock &block = *find_if(kernel, [&](const BasicBlock &one) {
        return wave.waiting.contains(&one);
      });
      wave.lanes = wave.waiting.lookup(&block);
      wave.waiting.erase(&block);
      runPhis(block, wave.lanes);
      wave.next = &*block.getFirstNonPHIIt();
    }
    for (; !(current = wave.next)->isTerminator();
         wave.next = current->getNextNode()) {
      if (isBarrier(*current))
        return true;
      if (!runInstruction(*current, wave.lanes))
        return false;
    }
    const BasicBlock &block = *current->getParent();
    if ((wave.steps += block.size()) >= mostSteps || !leaveBlock(wave))
      return false;
    if (wave.waiting.contains(&block) && isPoll(block))
      return true;
    hasAdvanced = true;
  }
  return true;
}

void Interpreter::reduceWorkgroup(const Instruction &call,
                                  Collective collective) {
  const Column &column = getColumn(call.getOperand(0));
  Element total = column.at(0)[0];
  for (unsigned thread : seq(1u, test.getThreads()))
    total = combine(AtomicRMWInst::BinOp(collective.detail), call.getType(),
                    total, column.at(thread)[0]);
  columns[&call].elements = {total};
}

/// A barrier alone orders no memory. It joins the fences around it, as a
/// counter would that all threads update and then read.
bool Interpreter::passBarrier(MutableArrayRef<Progress> waves) {
  unsigned arrived = 0;
  for (const Progress &wave : waves)
    arrived += wave.next ? wave.lanes.count() : 0;
  if (arrived != test.getThreads())
    return false;
  const Instruction *first = waves[0].next;
  for (const Progress &wave : waves)
    if (wave.next != first && test.isGPUDialect)
      return false;
  if (std::optional<Collective> collective = Collective::get(*first)) {
    reduceWorkgroup(*first, *collective);
  } else {
    constexpr uint64_t counter = 0;
    constexpr Ordering::Strength relaxed = {AtomicOrdering::Monotonic, false};
    for (unsigned thread : seq(arrived))
      memory.ordering.write(getPlaceInGrid(thread), counter, relaxed);
    for (unsigned thread : seq(arrived))
      memory.ordering.read(getPlaceInGrid(thread), counter, relaxed);
  }
  for (Progress &wave : waves)
    wave.next = wave.next->getNextNode();
  return true;
}

bool Interpreter::runWorkgroup() {
  for (const GlobalVariable &global : test.module->globals())
    bind(global, APInt(64, memory.allocateUnwritten(layout.getTypeAllocSize(
                               global.getValueType()))));
  unsigned waveSize = test.target->waveSize;
  SmallVector<Progress, 4> waves;
  for (unsigned first = 0; first < numLanes; first += waveSize)
    waves.emplace_back()
        .waiting.try_emplace(&kernel.front(), numLanes)
        .first->second.set(first,
                           std::min(first + waveSize, test.getThreads()));
  if (isReversed)
    std::reverse(waves.begin(), waves.end());
  // A wave may set a flag and then stop in the same block, so it takes two idle
  // rounds to tell a deadlock.
  for (unsigned idleRounds = 0;
       !all_of(waves, std::mem_fn(&Progress::hasEnded));) {
    bool hasAdvanced = false;
    for (Progress &wave : waves)
      if (!runTurn(wave, hasAdvanced))
        return false;
    idleRounds = passBarrier(waves) || hasAdvanced ? 0 : idleRounds + 1;
    if (idleRounds == 2)
      return false;
  }
  memory.ordering.endWorkgroup();
  return true;
}

Expected<Expectation> Interpreter::run() {
  auto refuse = [&] {
    std::string text;
    raw_string_ostream(text) << *current;
    return createStringError("the host finds no one result at:" + text);
  };
  for (const Instruction &instruction : instructions(kernel))
    if (getIntrinsic(current = &instruction) == Intrinsic::amdgcn_strict_wwm &&
        !findWholeWaveCode(instruction.getOperand(0)))
      return refuse();
  for (const Instruction &instruction : instructions(kernel)) {
    Intrinsic::ID id = getIntrinsic(current = &instruction);
    bool isInside = wholeWave.contains(current);
    if (id == Intrinsic::amdgcn_set_inactive && !isInside)
      return refuse();
    if (!isInside && id != Intrinsic::amdgcn_strict_wwm &&
        any_of(instruction.operands(),
               [&](const Value *value) { return wholeWave.contains(value); }))
      return refuse();
  }

  uint64_t output = memory.allocate(std::vector(test.outputBytes, Case::filler),
                                    /*isWritable=*/true);
  bind(*kernel.getArg(0),
       APInt(64, memory.allocate(test.input, /*isWritable=*/false)));
  bind(*kernel.getArg(1), APInt(64, output));
  for (auto [argument, value] : zip(drop_begin(kernel.args(), 2), test.values))
    bind(argument, value);
  for (; workgroup < test.getWorkgroups(); ++workgroup)
    if (!runWorkgroup())
      return refuse();
  return memory.takeContents(output);
}

Expected<Expectation> gcn::fuzz::runOnHost(const Case &test, bool isReversed) {
  return Interpreter(test, isReversed).run();
}
