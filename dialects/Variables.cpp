//===- Variables.cpp - Where source variables are -------------------------===//

#include "gcn/Dialect/Variables.h"
#include "gcn/Dialect/Banked.h"

using namespace mlir;
using namespace gcn;

static constexpr llvm::StringLiteral assignmentsName = "gcn.assigns",
                                     marksName = "gcn.holds",
                                     argumentMarksName = "gcn.arguments_hold";

/// The fields of all records follow each other in one array.
template <typename Record, typename Field>
static SmallVector<Record, 0> read(Operation *op, StringRef name) {
  auto array = dyn_cast_if_present<mlir::detail::DenseArrayAttrImpl<Field>>(
      op->getDiscardableAttr(name));
  SmallVector<Record, 0> records(
      array ? array.getRawData().size() / sizeof(Record) : 0);
  if (!records.empty())
    memcpy(records.data(), array.getRawData().data(), records.size_in_bytes());
  return records;
}

template <typename Record, typename Field>
static void write(Operation *op, StringRef name, ArrayRef<Record> records) {
  if (!records.empty())
    op->setDiscardableAttr(
        name, mlir::detail::DenseArrayAttrImpl<Field>::get(
                  op->getContext(),
                  {reinterpret_cast<const Field *>(records.data()),
                   records.size() * (sizeof(Record) / sizeof(Field))}));
}

SmallVector<VariableAssignment, 0> gcn::getAssignments(Block &block) {
  return read<VariableAssignment, int64_t>(&block.back(), assignmentsName);
}

void gcn::setAssignments(Block &block,
                         ArrayRef<VariableAssignment> assignments) {
  write<VariableAssignment, int64_t>(&block.back(), assignmentsName,
                                     assignments);
}

SmallVector<ValueMark, 0> gcn::getMarks(Operation *op) {
  return read<ValueMark, int32_t>(op, marksName);
}

static void append(Operation *op, StringRef name, ValueMark mark) {
  SmallVector<ValueMark, 0> marks = read<ValueMark, int32_t>(op, name);
  marks.push_back(mark);
  write<ValueMark, int32_t>(op, name, marks);
}

void gcn::addMark(Operation *op, ValueMark mark) {
  append(op, marksName, mark);
}

using Word = std::pair<Value, unsigned>;

static unsigned countWords(Value value) {
  return llvm::divideCeil(getWidth(value), 32);
}

/// The same word one step earlier, if its op only moves words about.
static std::optional<Word> findSource(Word word) {
  auto [value, index] = word;
  Operation *op = value.getDefiningOp();
  if (auto view = dyn_cast<SubType>(value.getType()))
    return Word(op->getOperand(0), index + view.getPart().getOffset() / 2);
  auto inst = dyn_cast_if_present<InstOp>(op);
  if (!inst || !op->getNumOperands() || getWidth(op->getOperand(0)) == 1)
    return std::nullopt;
  ArrayRef<Operand> operands = inst.getMachineOperands();
  if (isCast(op) || inst.getOpcode() == opcode::COPY)
    return Word(op->getOperand(0), index);
  if (inst.getOpcode() == opcode::G_EXTRACT)
    return Word(op->getOperand(0), index + operands[2].getImmediate() / 32);
  if (inst.getOpcode() == opcode::G_MERGE_VALUES)
    for (Value part : op->getOperands()) {
      if (index < countWords(part))
        return Word(part, index);
      index -= countWords(part);
    }
  if (inst.getOpcode() == opcode::REG_SEQUENCE)
    for (unsigned at = 1; at + 1 < operands.size(); at += 2)
      if (SubReg part = operands[at + 1].getPart();
          2 * index >= part.getOffset() &&
          2 * index + 2 <= part.getOffset() + part.getSize())
        return Word(inst.getValue(operands[at]), index - part.getOffset() / 2);
  return std::nullopt;
}

static Word findOrigin(Word word) {
  while (std::optional<Word> source = findSource(word))
    word = *source;
  return word;
}

void gcn::markValue(Value value, unsigned word, int32_t number) {
  std::tie(value, word) = findOrigin({value, word});
  if (auto argument = dyn_cast<BlockArgument>(value))
    return append(&argument.getOwner()->back(), argumentMarksName,
                  {number, int32_t(argument.getArgNumber()), int32_t(word)});
  if (auto inst = value.getDefiningOp<InstOp>())
    for (auto [position, operand] : llvm::enumerate(inst.getMachineOperands()))
      if (operand.isWrite() && inst.getValue(operand) == value)
        addMark(inst, {number, int32_t(position), int32_t(word)});
}

/// Null if a mark that came from a file names no register.
static Value getMarked(InstOp inst, ValueMark mark) {
  ArrayRef<Operand> operands = inst.getMachineOperands();
  return size_t(mark.position) < operands.size()
             ? inst.getValue(operands[mark.position])
             : nullptr;
}

void gcn::replaceValue(Value old, Value replacement) {
  if (auto inst = old.getDefiningOp<InstOp>())
    for (ValueMark mark : getMarks(inst))
      if (getMarked(inst, mark) == old)
        markValue(replacement, mark.word, mark.value);
  old.replaceAllUsesWith(replacement);
}

void gcn::markFirstUses(FuncOp func) {
  if (llvm::none_of(func.getBody(), [](Block &block) {
        return block.back().getDiscardableAttr(assignmentsName);
      }))
    return;
  DenseMap<int64_t, Word> words;
  for (Block &block : func.getBody()) {
    for (ValueMark mark :
         read<ValueMark, int32_t>(&block.back(), argumentMarksName))
      if (unsigned(mark.position) < block.getNumArguments())
        words[mark.value] = {block.getArgument(mark.position), mark.word};
    for (InstOp inst : block.getOps<InstOp>())
      for (ValueMark mark : getMarks(inst))
        if (Value value = getMarked(inst, mark))
          words[mark.value] = findOrigin({value, mark.word});
  }
  for (Block &block : func.getBody()) {
    DenseMap<Word, SmallVector<int32_t, 1>> wanted;
    for (VariableAssignment assignment : getAssignments(block))
      if (Word word = words.lookup(assignment.value); word.first)
        if (Operation *op = word.first.getDefiningOp();
            !op || op->getBlock() != &block)
          wanted[word].push_back(assignment.value);
    for (InstOp inst : block.getOps<InstOp>()) {
      if (wanted.empty() || inst.getDesc().isTerminator() ||
          inst.getOpcode() == opcode::COPY ||
          inst.getOpcode() == opcode::REG_SEQUENCE)
        continue;
      for (auto [position, operand] :
           llvm::enumerate(inst.getMachineOperands())) {
        Value value = operand.isRead() ? inst.getValue(operand) : nullptr;
        for (unsigned word = 0; value && word < countWords(value); ++word)
          if (auto found = wanted.find(findOrigin({value, word}));
              found != wanted.end()) {
            for (int32_t number : found->second)
              addMark(inst, {number, int32_t(position), int32_t(word)});
            wanted.erase(found);
          }
      }
    }
  }
}
