//===- ControlFlow.cpp - Branches and phis --------------------------------===//
//
// In structured code a divergent branch either skips a region or closes a loop.
// The wave runs both ways in turn, and the lanes reconverge in one block.
//
//===----------------------------------------------------------------------===//

#include "Translator.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"

using namespace gcn;
using namespace gcn::banking;
using namespace llvm;

static bool hasTwoWays(const BasicBlock &block) {
  auto *branch = dyn_cast<BranchInst>(block.getTerminator());
  return branch && branch->isConditional() &&
         branch->getSuccessor(0) != branch->getSuccessor(1);
}

void Translator::findReconvergence() {
  auto diverges = [&](const BasicBlock &block) {
    return hasTwoWays(block) &&
           analyses.uniformity.hasDivergentTerminator(block);
  };
  for (const BasicBlock &block : make_filter_range(function, diverges)) {
    current = block.getTerminator();
    const BasicBlock *taken = current->getSuccessor(0),
                     *other = current->getSuccessor(1);
    const Loop *loop = analyses.loops.getLoopFor(&block);
    bool closesLoop = loop && loop->getHeader() == other;
    const BasicBlock *join = closesLoop ? taken : other;
    bool isStructured =
        taken->getSinglePredecessor() &&
        (closesLoop
             ? loop->getLoopLatch() == &block &&
                   loop->getExitingBlock() == &block
             : analyses.loops.getLoopFor(join) == loop &&
                   join->hasNPredecessorsOrMore(2) &&
                   all_of(predecessors(join), [&](const BasicBlock *from) {
                     return from == &block ||
                            (analyses.dominance.dominates(taken, from) &&
                             !diverges(*from));
                   }));
    if (!isStructured ||
        !reconvergences.try_emplace(join, Reconvergence{&block, closesLoop})
             .second)
      refuse("this divergent branch could not be structured");
  }
  current = nullptr;
}

/// The phi that sends just the lanes which skipped an `if` into its `else`.
const PHINode *Translator::getElseCondition(const BasicBlock &block) const {
  auto join = reconvergences.find(&block);
  if (join == reconvergences.end() || join->second.isLoopExit ||
      !hasTwoWays(block))
    return nullptr;
  auto *branch = cast<BranchInst>(block.getTerminator());
  auto *phi = dyn_cast<PHINode>(branch->getCondition());
  if (!phi || phi->getParent() != &block || !phi->hasOneUse() ||
      reconvergences.lookup(branch->getSuccessor(1)).branch != &block)
    return nullptr;
  for (auto [value, from] : zip(phi->incoming_values(), phi->blocks()))
    if (value !=
        ConstantInt::getBool(phi->getContext(), from == join->second.branch))
      return nullptr;
  return phi;
}

/// A phi needs its bank before the values on its back edges exist. A wrong
/// guess only costs a move between the banks.
void Translator::findVectorValues() {
  auto isScalarAnyway = [](const Value *value) {
    auto *call = dyn_cast<IntrinsicInst>(value);
    return call &&
           is_contained({Intrinsic::amdgcn_readfirstlane,
                         Intrinsic::amdgcn_readlane, Intrinsic::amdgcn_ballot},
                        call->getIntrinsicID());
  };
  auto needsVectorUnit = [&](const Instruction &op) {
    if (auto *load = dyn_cast<LoadInst>(&op))
      return !mayBeScalar(*load);
    if (isa<ICmpInst>(op))
      return op.getOperand(0)->getType()->getScalarSizeInBits() > 32 &&
             !cast<ICmpInst>(op).isEquality();
    return op.mayReadFromMemory() ||
           isa<FCmpInst, FPToSIInst, FPToUIInst>(op) ||
           (op.getType()->isFPOrFPVectorTy() &&
            isa<BinaryOperator, CallInst, CastInst>(op) &&
            !isa<BitCastInst>(op));
  };
  SmallVector<const Value *> worklist;
  auto reach = [&](const Value *value) {
    if (!isScalarAnyway(value) && isUniform(value) &&
        vectorValues.insert(value).second)
      worklist.push_back(value);
  };
  if (function.size() > 1)
    for (const Instruction &op : instructions(function))
      if (!op.getType()->isVoidTy() && needsVectorUnit(op))
        reach(&op);
  while (!worklist.empty())
    for_each(worklist.pop_back_val()->users(), reach);
}

/// The value that a phi can stand for without a block argument.
const Value *Translator::findSoleInput(const PHINode &phi) const {
  const Value *sole = nullptr;
  for (const Value *value : phi.incoming_values()) {
    // An undefined input spares a vector register, but would spoil a scalar.
    if (value == &phi || (isa<UndefValue>(value) && isUniform(&phi)))
      continue;
    if (sole && sole != value)
      return nullptr;
    sole = value;
  }
  auto *definition = dyn_cast_if_present<Instruction>(sole);
  bool isOutOfReach =
      definition && (reconvergences.lookup(phi.getParent()).isLoopExit ||
                     !analyses.dominance.properlyDominates(
                         definition->getParent(), phi.getParent()));
  return isOutOfReach ? nullptr : sole;
}

static void listParts(Type *type, const DataLayout &layout, bool staysWhole,
                      SmallVectorImpl<unsigned> &sizes) {
  unsigned size = getNumBytes(type, layout);
  if (type->isAggregateType()) {
    for (unsigned index = 0, count = type->isStructTy()
                                         ? type->getStructNumElements()
                                         : type->getArrayNumElements();
         index < count; ++index)
      listParts(ExtractValueInst::getIndexedType(type, index), layout,
                staysWhole, sizes);
    return;
  }
  // 0 stands for a boolean.
  if (type->isIntOrIntVectorTy(1))
    return sizes.append(size, 0);
  unsigned step = getNumBytes(type->getScalarType(), layout) % 8 == 0 ? 8 : 4;
  if (staysWhole && size % 4 == 0 && isTupleSize(size / 4) &&
      isPowerOf2_32(size))
    step = size;
  for (; size; size -= sizes.back())
    sizes.push_back(std::min(size, step));
}

void Translator::createSlots(const BasicBlock &block) {
  mlir::Block *target = build.getBlock(&block);
  for (const PHINode &phi : block.phis()) {
    current = &phi;
    if (!checkType(phi.getType()) || findSoleInput(phi) ||
        &phi == getElseCondition(block))
      continue;
    bool isScalarPhi = isUniform(&phi) && !vectorValues.contains(&phi);
    bool staysWhole =
        !isScalarPhi && none_of(phi.incoming_values(),
                                IsaPred<InsertElementInst, ShuffleVectorInst>);
    SmallVector<unsigned> sizes;
    listParts(phi.getType(), dataLayout, staysWhole, sizes);
    Bytes bytes;
    for (unsigned size : sizes) {
      Bank bank = isScalarPhi ? Bank::SGPR : size ? Bank::VGPR : Bank::LaneMask;
      Shape shape = size ? Shape::scalar(8 * alignTo(size, 4)) : s1;
      mlir::BlockArgument argument =
          target->addArgument(build.getType(bank, shape), build.loc);
      slots[&block].push_back(
          {&phi, unsigned(bytes.size()), std::max(size, 1u), argument});
      appendBytes(bytes, argument, std::max(size, 1u));
    }
    if (phi.getType()->isIntegerTy(32) || phi.getType()->isIntegerTy(64))
      build.note(bytes.front().reg, computeKnownBits(&phi, dataLayout));
    define(phi, bytes);
  }
  current = nullptr;
}

/// Lanes need not come back where they are about to end, or where the `if`
/// around brings back all that entered it. A row of early exits then needs one
/// mask, and not one for each. A loop's exit has no lane until they come back,
/// and the allocator may put a reload there.
bool Translator::mayKeepWaiting(const BasicBlock &block) const {
  const Instruction &first = *block.getFirstNonPHIIt();
  if (isa<ReturnInst>(first))
    return function.getCallingConv() == CallingConv::AMDGPU_KERNEL;
  const BasicBlock *next = block.getSingleSuccessor();
  Reconvergence outer = reconvergences.lookup(next);
  return first.isTerminator() && !reconvergences.lookup(&block).isLoopExit &&
         outer.branch && !outer.isLoopExit && next->phis().empty() &&
         !getElseCondition(*outer.branch);
}

/// Where a wave goes when no lane enters an `if`: past the blocks that would do
/// nothing.
const BasicBlock *Translator::getLanding(const BasicBlock &join) {
  SmallVector<const BasicBlock *> passed;
  const BasicBlock *landing = &join;
  while (!landings.contains(landing) && landing->getSingleSuccessor() &&
         mayKeepWaiting(*landing))
    landing = passed.emplace_back(landing)->getSingleSuccessor();
  landing = landings.lookup_or(landing, landing);
  for (const BasicBlock *block : passed)
    landings[block] = landing;
  return landing;
}

void Translator::enterBlock(const BasicBlock &block) {
  build.enter(block);
  for (const PHINode &phi : block.phis())
    if (const Value *sole = findSoleInput(phi))
      define(phi, get(sole));
  if (Reg waiting = reconvergences.lookup(&block).waiting;
      waiting && !getElseCondition(block) && !mayKeepWaiting(block))
    build.emit(opcode::SI_END_CF, {}, {waiting});
}

Reg Translator::readSlot(const Slot &slot, const BasicBlock &from) {
  return build.gather(get(slot.phi->getIncomingValueForBlock(&from))
                          .slice(slot.offset, slot.size),
                      getShape(slot.argument));
}

/// A vector register takes a value only in the active lanes. A lane mask is
/// written whole, so the bits of the lanes that wait must be merged in.
SmallVector<Reg> Translator::passArguments(const BasicBlock &from,
                                           const BasicBlock &to) {
  SmallVector<Reg> passed;
  Reconvergence join = reconvergences.lookup(&to);
  Reg active;
  auto mergeLanes = [&](Reg value, Reg old) {
    if (getDefinition(old, opcode::G_IMPLICIT_DEF))
      return value;
    if (!active)
      active =
          buildCopy(build.ops, build.loc, build.getType(Bank::LaneMask, s1),
                    PhysReg::exec(build.chip.getLanes()));
    return build.select(active, value, old);
  };
  for (const Slot &slot : slots[&to]) {
    Reg value = readSlot(slot, from);
    Bank bank = getBank(slot.argument);
    if (bank == Bank::SGPR) {
      value = build.toScalar(value);
    } else if (bank == Bank::LaneMask && join.isLoopExit) {
      value = carry(from, [&](Reg old) { return mergeLanes(value, old); });
    } else if (bank == Bank::LaneMask && join.branch && join.branch != &from) {
      value = mergeLanes(value, readSlot(slot, *join.branch));
    } else if (join.isLoopExit && isScalar(value) && !getConstant(value)) {
      // Each lane keeps what the scalar was when it left.
      value = buildCopy(build.ops, build.loc, slot.argument.getType(), value);
    }
    passed.push_back(value);
  }
  return passed;
}

/// A lane mask that starts empty and is updated on each trip of the loop that
/// `latch` closes. Returns its value at the end of a trip.
Reg Translator::carry(const BasicBlock &latch, function_ref<Reg(Reg)> update) {
  const Loop *loop = analyses.loops.getLoopFor(&latch);
  Reg carried = build.getBlock(loop->getHeader())
                    ->addArgument(build.getType(Bank::LaneMask, s1), build.loc);
  cast<GotoOp>(build.getBlock(loop->getLoopPreheader())->back())
      .getPassedMutable()[0]
      .append(build.constant(0, s1));
  return carriedMasks.emplace_back(update(carried));
}

void Translator::translateBranch(const BranchInst &branch) {
  const BasicBlock &block = *branch.getParent();
  SmallVector<const BasicBlock *, 2> targets(successors(&branch));
  targets.resize(hasTwoWays(block) ? 2 : 1);
  SmallVector<SmallVector<Reg>, 2> passed;
  for (const BasicBlock *target : targets)
    passed.push_back(passArguments(block, *target));

  mlir::DenseI64ArrayAttr weights;
  if (targets.size() == 2) {
    mlir::Type mask = build.getType(Bank::LaneMask, s1);
    Operand first = Operand::successor(0), second = Operand::successor(1);
    auto reconvergesAt = [&](unsigned way) {
      return reconvergences.lookup(targets[way]).branch == &block;
    };
    if (reconvergesAt(0)) {
      Reg leaves = getWhole(branch.getCondition());
      Reg left = reconvergences[targets[0]].waiting =
          carry(block, [&](Reg earlier) {
            return build.emit(opcode::SI_IF_BREAK, mask, {leaves, earlier})
                ->getResult(0);
          });
      append_range(passed[1], std::exchange(carriedMasks, {}));
      build.emit(opcode::SI_LOOP, {}, {left, second});
    } else if (reconvergesAt(1)) {
      bool isElse = getElseCondition(block);
      Reg entering = isElse ? reconvergences[&block].waiting
                            : getWhole(branch.getCondition());
      reconvergences[targets[1]].waiting =
          build
              .emit(isElse ? opcode::SI_ELSE : opcode::SI_IF, mask,
                    {entering, second})
              ->getResult(0);
      if (const BasicBlock *landing = getLanding(*targets[1]);
          landing != targets[1]) {
        targets[1] = landing;
        passed[1].clear();
      }
    } else {
      build.emit(opcode::G_BRCOND, {},
                 {getWhole(branch.getCondition()), first});
      first = second;
    }
    build.emit(opcode::S_BRANCH, {}, {first});
    // LLVM lays blocks out by these: a loop goes round 31 times in 32.
    constexpr int64_t rare = 1 << 26, usual = (int64_t{1} << 31) - rare;
    if (const Loop *loop = analyses.loops.getLoopFor(&block);
        loop && loop->contains(targets[0]) != loop->contains(targets[1]))
      weights = build.ops.getDenseI64ArrayAttr(
          {loop->contains(targets[0]) ? usual : rare,
           loop->contains(targets[1]) ? usual : rare});
  }
  GotoOp::create(build.ops, build.loc,
                 SmallVector<mlir::ValueRange, 2>(passed.begin(), passed.end()),
                 weights, map_to_vector(targets, [&](const BasicBlock *target) {
                   return build.getBlock(target);
                 }));
}
