//===- Registers.cpp - Getting values into registers ----------------------===//

#include "Selector.h"
#include "gcn/Dialect/Variables.h"
#include "mlir/Analysis/CFGLoopInfo.h"

using namespace gcn;
using namespace gcn::select;
using namespace gcn::opcode;
using namespace mlir;

Selector::Selector(FuncOp func, const CFGLoopInfo *loops)
    : func(func), chip(func.getTarget()), facts(chip),
      masks(MaskOpcodes::get(chip)), builder(func.getContext()), loops(loops),
      changesMode(loops && llvm::any_of(func.getOps(),
                                        [](Operation &op) {
                                          return getIntrinsic(&op) ==
                                                 "llvm.amdgcn.s.setreg";
                                        })),
      hasWholeWaveCode(llvm::any_of(func.getOps(), [](Operation &op) {
        StringRef name = getIntrinsic(&op);
        return name.ends_with(".wwm") || name.ends_with(".set.inactive");
      })) {}

void Selector::startAt(Operation *op) {
  root = op;
  ++rootNumber;
  builder.setInsertionPoint(op);
}

Type Selector::getType(Bank bank, unsigned words) {
  Type &type = types[words << 2 | llvm::to_underlying(bank)];
  return type ? type
              : type = RegType::get(func.getContext(),
                                    getValueClass(chip, bank, words));
}

Type Selector::getType(Value value) {
  if (!isa<ValType>(value.getType()))
    return value.getType();
  // A uniform boolean is a mask of all lanes or none.
  unsigned bits = getWidth(value);
  return getType(bits == 1 ? Bank::LaneMask : getBank(value),
                 llvm::divideCeil(bits, 32));
}

Value Selector::getUndef(Type type) {
  return build(IMPLICIT_DEF, type, {})->getResult(0);
}

Value Selector::materialize(Source given, Type type) {
  if (given.value && isUndefined(given.value))
    return getUndef(type);
  Source source = resolve(given);
  // A tuple of scalars is put together where it is needed.
  if (InstOp parts = look(source.value, G_MERGE_VALUES);
      parts && isScalar(source.value) && isVector(type))
    return makeTuple(type, SmallVector<Source>(parts->getOperands()));
  if (source.value)
    return buildCopy(builder, root->getLoc(), type, source.value);
  bool isPair = getBits(type) == 64;
  unsigned move = isVector(type) ? (isPair ? V_MOV_B64_PSEUDO : V_MOV_B32_e32)
                  : !isPair      ? S_MOV_B32
                  : isInlineConstant(source.constant, 64)
                      ? S_MOV_B64
                      : S_MOV_B64_IMM_PSEUDO;
  return build(move, type, {source.constant})->getResult(0);
}

Block *Selector::findHighestBlock(Value value) const {
  Block *block = root->getBlock();
  for (CFGLoop *loop = loops ? loops->getLoopFor(block) : nullptr; loop;
       loop = loop->getParentLoop()) {
    Block *above = loop->getLoopPredecessor();
    if ((value && loop->contains(value.getParentBlock())) || !above ||
        above->getNumSuccessors() != 1)
      break;
    block = above;
  }
  return block;
}

Value Selector::share(Source source, Type type, function_ref<Value()> create) {
  // What a pattern has just built is for that pattern alone.
  if (source.value && !isa<ValType>(source.value.getType()))
    return create();
  Block *block = findHighestBlock(source.value);
  OpBuilder::InsertionGuard guard(builder);
  if (block != root->getBlock())
    builder.setInsertionPoint(findFirstTerminator(*block));
  Placed &known = placed[{block, source.value, source.constant, type}];
  if (known.ops.empty()) {
    Operation *before = builder.getInsertionPoint()->getPrevNode();
    known.value = create();
    for (Operation *op = before ? before->getNextNode() : &block->front();
         op != &*builder.getInsertionPoint(); op = op->getNextNode())
      known.ops.push_back(op);
  } else if (block == root->getBlock() && known.user != rootNumber) {
    for (Operation *op : known.ops)
      op->moveBefore(block, builder.getInsertionPoint());
  }
  known.user = rootNumber;
  return known.value;
}

Value Selector::place(Source given, Bank bank) {
  Source source = resolve(given);
  unsigned bits = source.value ? getWidth(source.value) : source.bits;
  Type type = getType(bits == 1 ? Bank::LaneMask : bank,
                      std::max(llvm::divideCeil(bits, 32), 1u));
  if (given.value && isUndefined(given.value))
    return getUndef(type);
  if (source.value && (bank == Bank::SGPR || isInVGPR(source)))
    return source.value;
  return share(source, type, [&] { return materialize(source, type); });
}

Value Selector::placeLowWord(Value word) {
  Type type = getType(getBank(word), 2);
  return share(word, type, [&] { return makeTuple(type, Source(word)); });
}

Value Selector::getPart(Value whole, unsigned firstWord, unsigned words) {
  while (InstOp outer = look(whole, G_EXTRACT)) {
    whole = outer->getOperand(0);
    firstWord += outer.getMachineOperands()[2].getImmediate() / 32;
  }
  if (32 * words >= getWidth(whole))
    return whole;
  if (firstWord % getTupleAlignment(chip, getBank(whole), words) ||
      !SubReg::get(2 * firstWord, 2 * words)) {
    SmallVector<Source> parts;
    for (unsigned index = 0; index < words; ++index)
      parts.push_back(getPart(whole, firstWord + index, 1));
    return makeTuple(getType(getBank(whole), words), parts);
  }
  auto type = SubType::get(func.getContext(), getRegClass(getType(whole)),
                           SubReg::get(2 * firstWord, 2 * words));
  return SubOp::create(builder, root->getLoc(), type, whole);
}

Source Selector::getWord(Source whole, unsigned index) {
  whole = resolve(whole);
  if (!whole.value)
    return int32_t(whole.constant >> 32 * index);
  if (InstOp parts = look(whole.value, G_MERGE_VALUES);
      parts && getWidth(parts->getOperand(0)) == 32)
    return resolve(parts->getOperand(index));
  return getPart(whole.value, index, 1);
}

Value Selector::makeTuple(Type type, ArrayRef<Source> parts) {
  SmallVector<Input, 16> inputs;
  unsigned offset = 0;
  for (Source part : parts) {
    unsigned words =
        part.value ? llvm::divideCeil(getWidth(part.value), 32) : 1;
    bool isSkipped = part.value && isUndefined(part.value);
    if (!isSkipped &&
        (!resolve(part).value || isVector(type) != isInVGPR(part)))
      part = materialize(
          part, getType(isVector(type) ? Bank::VGPR : Bank::SGPR, words));
    if (!isSkipped)
      inputs.append({part.value, SubReg::get(2 * offset, 2 * words)});
    offset += words;
  }
  return inputs.empty() ? getUndef(type)
                        : build(REG_SEQUENCE, type, inputs)->getResult(0);
}

LogicalResult Selector::replace(InstOp op, ArrayRef<Value> values) {
  if (llvm::is_contained(values, nullptr))
    return failure();
  for (auto [old, given] : llvm::zip(op->getResults(), values)) {
    Value value = given;
    Type type = getType(old);
    // A view names the class of its source.
    if (getType(value) != type &&
        (isVector(type) != isVector(value.getType()) ||
         llvm::any_of(old.getUsers(), llvm::IsaPred<SubOp>)))
      value = materialize(value, type);
    replaceValue(old, value);
  }
  return success();
}
