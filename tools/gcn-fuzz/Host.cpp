//===- Host.cpp - The judge: a kernel's IR, interpreted -------------------===//
//
// The threads of a workgroup go in step. Of the blocks at which some wait, the
// first in the function runs next. Where blocks are in source order, threads
// thus meet again as early as they can, which is what the hardware's do.
//
//===----------------------------------------------------------------------===//

#include "Host.h"
#include "CrossLane.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/IR/GetElementPtrTypeIterator.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"

using namespace llvm;
using namespace gcn::fuzz;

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

class Interpreter {
public:
  explicit Interpreter(const Case &test);
  Expected<Expectation> run();

private:
  using Inputs = ArrayRef<ArrayRef<Element>>;

  bool findWholeWaveCode(const Value *value);
  void bind(const Value &value, const APInt &bits) {
    columns[&value].elements = {{bits}};
  }
  const Column &getColumn(const Value *value);
  void write(const Instruction &instruction, const BitVector &threads,
             Elements &results);

  bool runWorkgroup();
  bool runPhis(const BasicBlock &block, const BitVector &threads);
  bool runInstruction(const Instruction &instruction, const BitVector &threads);
  bool runInThread(const Instruction &instruction, Inputs inputs,
                   unsigned thread, Elements &result);
  bool runAtomic(const Instruction &instruction, Inputs inputs,
                 Memory::Access access, Elements &result);
  const BasicBlock *getSuccessor(const Instruction &terminator,
                                 unsigned thread);

  const Case &test;
  const Function &kernel;
  const DataLayout &layout;
  /// With the lanes that fill up the last wave.
  unsigned numLanes;
  Memory memory;
  /// References to the values stay valid.
  std::unordered_map<const Value *, Column> columns;
  SmallPtrSet<const Value *, 8> wholeWave;
  SmallVector<uint64_t> sharedAllocations;
  std::vector<const BasicBlock *> previous;
  const Instruction *current = nullptr;
  unsigned workgroup = 0, steps = 0;
};
} // namespace

static Intrinsic::ID getIntrinsic(const Value *value) {
  auto *call = dyn_cast<IntrinsicInst>(value);
  return call ? call->getIntrinsicID() : Intrinsic::not_intrinsic;
}

Interpreter::Interpreter(const Case &test)
    : test(test), kernel(test.getKernel()), layout(kernel.getDataLayout()),
      numLanes(alignTo(test.threads, test.target->waveSize)),
      previous(numLanes) {}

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
          getIntrinsic(value) == Intrinsic::amdgcn_update_dpp) &&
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

static std::optional<APInt> update(AtomicRMWInst::BinOp operation,
                                   const APInt &old, const APInt &value) {
  switch (operation) {
  case AtomicRMWInst::Xchg:
    return value;
  case AtomicRMWInst::Add:
    return old + value;
  case AtomicRMWInst::Sub:
    return old - value;
  case AtomicRMWInst::And:
    return old & value;
  case AtomicRMWInst::Nand:
    return ~(old & value);
  case AtomicRMWInst::Or:
    return old | value;
  case AtomicRMWInst::Xor:
    return old ^ value;
  case AtomicRMWInst::Max:
    return APIntOps::smax(old, value);
  case AtomicRMWInst::Min:
    return APIntOps::smin(old, value);
  case AtomicRMWInst::UMax:
    return APIntOps::umax(old, value);
  case AtomicRMWInst::UMin:
    return APIntOps::umin(old, value);
  default:
    return std::nullopt;
  }
}

bool Interpreter::runAtomic(const Instruction &instruction, Inputs inputs,
                            Memory::Access access, Elements &result) {
  Type *type = instruction.getOperand(1)->getType();
  auto *modify = dyn_cast<AtomicRMWInst>(&instruction);
  if (modify && modify->use_empty() &&
      !is_contained({AtomicRMWInst::Xchg, AtomicRMWInst::Nand},
                    modify->getOperation()))
    access.commutingKind = 1 + modify->getOperation();
  if (!memory.load(access, type, result) ||
      result.back().state != Element::Exact ||
      inputs[1][0].state != Element::Exact)
    return false;
  APInt old = result.back().bits;
  if (modify) {
    auto next = update(modify->getOperation(), old, inputs[1][0].bits);
    return next && memory.store(access, type, Element{*next});
  }
  bool isEqual = old == inputs[1][0].bits;
  result.push_back({APInt(1, isEqual)});
  return !isEqual || memory.store(access, type, inputs[2]);
}

bool Interpreter::runInThread(const Instruction &instruction, Inputs inputs,
                              unsigned thread, Elements &result) {
  if (auto *slot = dyn_cast<AllocaInst>(&instruction)) {
    uint64_t size = layout.getTypeAllocSize(slot->getAllocatedType());
    return result.push_back({APInt(64, memory.allocateUnwritten(size))}), true;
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
    return result.push_back(address), true;
  }
  if (isa<LoadInst, StoreInst, AtomicRMWInst, AtomicCmpXchgInst>(instruction)) {
    const Element &address = inputs[isa<StoreInst>(instruction)][0];
    Memory::Access access{address.bits.getZExtValue(),
                          int(workgroup * test.threads + thread)};
    if (address.state != Element::Exact)
      return false;
    if (!isa<LoadInst, StoreInst>(instruction))
      return runAtomic(instruction, inputs, access, result);
    Type *type = getLoadStoreType(&instruction);
    return isAligned(getLoadStoreAlignment(&instruction), access.address) &&
           (isa<LoadInst>(instruction) ? memory.load(access, type, result)
                                       : memory.store(access, type, inputs[0]));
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
  if (isa<FenceInst>(instruction))
    return true;
  if (id == Intrinsic::amdgcn_s_barrier) {
    // A barrier alone orders no memory.
    if (isa_and_present<FenceInst>(instruction.getPrevNode()) &&
        isa<FenceInst>(instruction.getNextNode()))
      for (uint64_t address : sharedAllocations)
        memory.synchronize(address);
    return threads.count() == test.threads;
  }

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
  bool crossesLanes = isCrossLane(instruction);
  for (unsigned thread : lanes.set_bits()) {
    for (auto [input, operand] : zip(inputs, operands))
      input = operand->at(thread);
    if (id == Intrinsic::amdgcn_workitem_id_x) {
      results.push_back({APInt(32, thread)});
    } else if (id == Intrinsic::amdgcn_workgroup_id_x) {
      results.push_back({APInt(32, workgroup)});
    } else if (id == Intrinsic::amdgcn_set_inactive) {
      append_range(results, inputs[!threads[thread]]);
    } else if (crossesLanes) {
      unsigned first = alignDown(thread, waveSize);
      auto read = [&](unsigned operand, unsigned lane) {
        return operands[operand]->at(first + lane);
      };
      uint64_t active = lanes.getData()[first / 64] >> first % 64;
      Wave wave{waveSize, active & maskTrailingOnes<uint64_t>(waveSize), read};
      if (!evaluateCrossLane(cast<CallInst>(instruction), wave, thread - first,
                             results))
        return false;
    } else if (!runInThread(instruction, inputs, thread, results)) {
      return false;
    }
  }
  write(instruction, lanes, results);
  return true;
}

//===----------------------------------------------------------------------===//
// Control flow
//===----------------------------------------------------------------------===//

bool Interpreter::runPhis(const BasicBlock &block, const BitVector &threads) {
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
  return (steps += block.size()) < mostSteps;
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

bool Interpreter::runWorkgroup() {
  sharedAllocations.clear();
  for (const GlobalVariable &global : test.module->globals())
    bind(global,
         APInt(64, sharedAllocations.emplace_back(memory.allocateUnwritten(
                       layout.getTypeAllocSize(global.getValueType())))));
  DenseMap<const BasicBlock *, BitVector> waiting;
  waiting.try_emplace(&kernel.front(), numLanes)
      .first->second.set(0, test.threads);
  for (steps = 0; !waiting.empty();) {
    const BasicBlock &block = *find_if(
        kernel, [&](const BasicBlock &one) { return waiting.contains(&one); });
    BitVector threads = waiting.lookup(&block);
    waiting.erase(&block);
    current = &block.front();
    if (!runPhis(block, threads))
      return false;
    for (current = &*block.getFirstNonPHIIt(); !current->isTerminator();
         current = current->getNextNode())
      if (!runInstruction(*current, threads))
        return false;
    if (isa<ReturnInst>(current))
      continue;
    for (unsigned thread : threads.set_bits()) {
      const BasicBlock *next = getSuccessor(*current, thread);
      if (!next)
        return false;
      waiting.try_emplace(next, numLanes).first->second.set(thread);
      previous[thread] = &block;
    }
  }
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
  for (; workgroup < test.workgroups; ++workgroup)
    if (!runWorkgroup())
      return refuse();
  return memory.takeContents(output);
}

Expected<Expectation> gcn::fuzz::runOnHost(const Case &test) {
  return Interpreter(test).run();
}
