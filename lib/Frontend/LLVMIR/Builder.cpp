//===- Builder.cpp - Placing and reusing instructions ---------------------===//

#include "Builder.h"
#include "gcn/Machine/Instructions.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"

using namespace gcn;
using namespace gcn::banking;
using namespace llvm;

Builder::Builder(FuncOp func, const DominatorTree &dominance,
                 const LoopInfo &loops)
    : chip(func.getTarget()), facts(chip), loc(func.getLoc()),
      ops(func.getContext()), dominance(dominance), loops(loops),
      entry(&func.getBody().front()) {}

void Builder::addBlock(const BasicBlock &source, mlir::Block *block) {
  blocks[&source] = block;
  sources[block] = &source;
}

void Builder::enter(const BasicBlock &source) {
  current = &source;
  ops.setInsertionPointToEnd(getBlock(current));
}

mlir::Type Builder::getType(Bank bank, Shape shape) {
  mlir::Type &type =
      types[shape.elementBits << 8 | shape.lanes << 2 | to_underlying(bank)];
  return type ? type : type = ValType::get(ops.getContext(), bank, shape);
}

InstOp Builder::emit(unsigned opcode, ArrayRef<mlir::Type> types,
                     ArrayRef<Input> inputs) {
  return buildInst(ops, loc, opcode, types, inputs);
}

const BasicBlock *Builder::findHighestPlace(ArrayRef<Input> inputs) const {
  const BasicBlock *place = current;
  for (const Loop *loop = loops.getLoopFor(place); loop && !changesMode;
       loop = loop->getParentLoop()) {
    auto varies = [&](Input input) {
      return input.value &&
             loop->contains(sources.lookup(input.value.getParentBlock()));
    };
    if (any_of(inputs, varies) || !loop->getLoopPreheader())
      break;
    place = loop->getLoopPreheader();
  }
  return place;
}

/// A lane mask from within a loop lacks the lanes that had left by then.
bool Builder::isAvailable(mlir::Operation *op) const {
  const BasicBlock *home = sources.lookup(op->getBlock());
  if (home == current)
    return true;
  const Loop *loop = loops.getLoopFor(home);
  return dominance.dominates(home, current) &&
         (!loop || loop->contains(current));
}

static bool computes(InstOp inst, unsigned opcode, mlir::Type type,
                     ArrayRef<Input> inputs) {
  return inst.getOpcode() == opcode && inst->getResult(0).getType() == type &&
         llvm::equal(inst.getMachineOperands().drop_front(), inputs,
                     [&](const Operand &operand, const Input &input) {
                       return input.value
                                  ? inst.getValue(operand) == input.value
                                  : operand == input.operand;
                     });
}

/// Any target intrinsic may be a float operation.
static bool mayReadMode(unsigned opcode) {
  StringRef name = getOpcodeName(opcode);
  return name.starts_with("G_F") || name.ends_with("TOFP") ||
         name.starts_with("G_INTRINSIC") || name.starts_with("G_AMDGPU");
}

Reg Builder::pure(unsigned opcode, Bank bank, Shape shape,
                  ArrayRef<Input> inputs, uint32_t flags) {
  mlir::Type type = getType(bank, shape);
  hash_code hash = hash_combine(opcode, type);
  for (const Input &input : inputs)
    hash = hash_combine(
        hash, input.value, input.operand.getAttribute(),
        input.operand.isImmediate() ? input.operand.getImmediate() : 0);
  mlir::Operation *&known = built[hash >> 1];
  if (known && !(changesMode && bank != Bank::SGPR && mayReadMode(opcode)) &&
      computes(InstOp(known), opcode, type, inputs) && isAvailable(known)) {
    InstOp(known).getProperties().flags &= flags;
    return known->getResult(0);
  }
  mlir::OpBuilder::InsertionGuard guard(ops);
  if (const BasicBlock *place = findHighestPlace(inputs); place != current)
    ops.setInsertionPoint(findFirstTerminator(*getBlock(place)));
  InstOp inst = emit(opcode, type, inputs);
  inst.getProperties().flags = flags;
  known = inst;
  return inst->getResult(0);
}

Reg Builder::pack(const Twine &called, ArrayRef<Input> inputs) {
  mlir::Block *home = Reg(inputs[0].value).getParentBlock();
  const BasicBlock *source = sources.lookup(home), *user = current;
  mlir::OpBuilder::InsertionGuard guard(ops);
  if (source != user && !changesMode &&
      home == Reg(inputs[1].value).getParentBlock() &&
      loops.getLoopFor(source) == loops.getLoopFor(user)) {
    current = source;
    ops.setInsertionPoint(findFirstTerminator(*home));
  }
  Reg packed = intrinsic(called, s32, inputs);
  current = user;
  return packed;
}

Input Builder::name(const Twine &intrinsic) {
  SmallString<64> text;
  return Operand::attribute(RefAttr::get(ops.getContext(), RefKind::Intrinsic,
                                         intrinsic.toStringRef(text)));
}

Reg Builder::intrinsic(const Twine &called, Shape shape, ArrayRef<Input> inputs,
                       Bank bank) {
  SmallVector<Input, 4> all = {name(called)};
  append_range(all, inputs);
  return pure(opcode::G_INTRINSIC, bank, shape, all);
}

KnownBits Builder::getKnown(Reg reg) const {
  auto found = noted.find(reg);
  return found == noted.end() ? KnownBits(getWidth(reg)) : found->second.known;
}

unsigned Builder::getSignBits(Reg reg) const {
  auto found = noted.find(reg);
  return found == noted.end() ? 1 : found->second.signBits;
}

Reg Builder::note(Reg reg, const KnownBits &known, unsigned signBits) {
  if (!known.hasConflict() && (!known.isUnknown() || signBits > 1))
    noted.try_emplace(
        reg, Facts{known, std::max(signBits, known.countMinSignBits())});
  return reg;
}

Reg Builder::noteBelow(Reg reg, uint64_t limit) {
  KnownBits known(getWidth(reg));
  known.Zero.setBitsFrom(std::min(Log2_64_Ceil(limit), known.getBitWidth()));
  return note(reg, known);
}

Reg Builder::opaqueCopy(Reg reg) {
  return emit(opcode::G_FREEZE, reg.getType(), {reg})->getResult(0);
}

Reg Builder::freeze(Reg reg) {
  auto inst = reg.getDefiningOp<InstOp>();
  if (InstOp::match(inst, opcode::G_IMPLICIT_DEF))
    return constant(0, getShape(reg) == s1 ? s1 : s32);
  bool restsOnPromises =
      noted.contains(reg) || (inst && inst.getProperties().flags);
  return restsOnPromises && getWidth(reg) > 1 && !getConstant(reg)
             ? opaqueCopy(reg)
             : reg;
}
