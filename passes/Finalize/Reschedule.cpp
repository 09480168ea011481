//===- Reschedule.cpp - Scheduling allocated code -------------------------===//
//
// Registers stay as they are, so each write follows the earlier reads of its
// register. Accesses to memory keep their order, as nothing says which of them
// may overlap.
//
//===----------------------------------------------------------------------===//

#include "../Schedule/Scheduler.h"
#include "gcn/Machine/Counters.h"
#include "gcn/Passes/Reopen.h"
#include "gcn/Passes/Strategy.h"

using namespace gcn;
using namespace gcn::alloc;
using namespace mlir;

namespace {
class GraphBuilder {
public:
  explicit GraphBuilder(const Chip &chip) : chip(chip) {}
  void add(InstOp inst);

  DependenceGraph graph;
  SmallVector<InstOp> insts;

private:
  struct Word {
    std::optional<unsigned> writer;
    SmallVector<unsigned, 2> readers;
  };

  void addRegisterEdges(InstOp inst, unsigned index);
  void addMemoryEdges(InstOp inst, unsigned index);

  const Chip &chip;
  DenseMap<unsigned, Word> words;
  std::optional<unsigned> lastOrdered;
  /// The accesses so far to vector memory and to LDS.
  SmallVector<unsigned> queues[2];
};
} // namespace

static bool isWait(InstOp inst) {
  return getOpcodeName(inst.getOpcode()).starts_with("S_WAIT");
}

static bool isBoundary(InstOp inst) {
  const llvm::MCInstrDesc &desc = inst.getDesc();
  auto isState = [](PhysReg reg) {
    return reg && reg.isSpecial() && !reg.isNull();
  };
  return desc.isTerminator() || desc.isCall() || inst.isInBundle() ||
         (desc.hasUnmodeledSideEffects() && !isWait(inst) &&
          !isWorkgroupBarrier(inst.getOpcode()) && !desc.mayLoad() &&
          !desc.mayStore()) ||
         inst.getOpcode() == opcode::S_SET_VGPR_MSB ||
         llvm::any_of(desc.implicit_defs(),
                      [&](unsigned reg) { return isState(PhysReg(reg)); }) ||
         llvm::any_of(inst.getMachineOperands(), [&](const Operand &operand) {
           return operand.getKind() == Operand::FixedResult &&
                  isState(operand.getFixed());
         });
}

void GraphBuilder::addRegisterEdges(InstOp inst, unsigned index) {
  auto forEachWord = [&](Span span, auto visit) {
    for (unsigned word = span.begin / 2; 2 * word < span.end(); ++word)
      visit(words[word]);
  };
  for (const Operand &operand : inst.getMachineOperands())
    if (PhysReg reg = inst.getRegister(operand); reg && operand.isRead())
      forEachWord(reg.getSpan(), [&](Word &word) {
        if (word.writer)
          graph.addEdge(
              *word.writer, index,
              std::max<unsigned>(
                  graph.vertices[*word.writer].timing.latency,
                  getHazardDistance(chip, insts[*word.writer].getOpcode(),
                                    inst.getOpcode(), !reg.isVector())));
        word.readers.push_back(index);
      });
  inst.forEachWrittenSpan(chip, [&](Span span) {
    forEachWord(span, [&](Word &word) {
      if (word.writer)
        word.readers.push_back(*word.writer);
      for (unsigned earlier : word.readers)
        if (earlier != index)
          graph.addEdge(earlier, index);
      word = {index};
    });
  });
}

void GraphBuilder::addMemoryEdges(InstOp inst, unsigned index) {
  const llvm::MCInstrDesc &desc = inst.getDesc();
  Unit unit = graph.vertices[index].timing.unit;
  if (!desc.mayLoad() && !desc.mayStore() && !desc.hasUnmodeledSideEffects() &&
      unit != Unit::LDS)
    return;
  if (std::optional<unsigned> earlier = std::exchange(lastOrdered, index))
    graph.addEdge(*earlier, index);
  for (auto [counter, queue] :
       llvm::zip_equal(std::array{counter::Load, counter::LDS}, queues)) {
    if (std::optional<unsigned> limit = getWaitLimit(inst, chip, counter);
        limit && *limit < queue.size()) {
      unsigned awaited = queue[queue.size() - *limit - 1];
      graph.addEdge(awaited, index, graph.vertices[awaited].timing.latency);
    }
    if (getRaisedCounters(chip, inst.getOpcode()) & counter)
      queue.push_back(index);
  }
}

void GraphBuilder::add(InstOp inst) {
  unsigned bytes =
      inst->getNumResults() || isLoadIntoLDS(chip, inst.getOpcode()) ? 0 : 4;
  for (OperandName name : {OperandName::vdst, OperandName::vdata,
                           OperandName::data0, OperandName::data1})
    if (Value data = inst.getValue(name))
      bytes = std::max(bytes, getBits(data.getType()) / 8);
  insts.push_back(inst);
  graph.vertices.emplace_back().timing =
      getTiming(chip, inst.getOpcode(), bytes ? bytes : 16);
  addRegisterEdges(inst, insts.size() - 1);
  addMemoryEdges(inst, insts.size() - 1);
}

static void scheduleRegion(ArrayRef<Operation *> ops, Operation *end,
                           const Chip &chip) {
  GraphBuilder builder(chip);
  for (Operation *op : ops)
    if (auto inst = dyn_cast<InstOp>(op))
      builder.add(inst);
  if (builder.insts.size() < 2)
    return;
  Program program;
  program.chip = &chip;
  builder.graph.pressureAtEntry = {};
  DenseSet<Operation *> unplaced(ops.begin(), ops.end());
  for (unsigned index : Strategy().schedule(
           program, builder.graph,
           llvm::to_vector(llvm::seq(builder.graph.size())), {}))
    moveWithInputs(builder.insts[index], end, unplaced);
  for (Operation *op : ops)
    moveWithInputs(op, end, unplaced);
}

LogicalResult gcn::reschedule(FuncOp func) {
  if (failed(dropWaits(func)))
    return failure();
  for (Block &block : func.getBody()) {
    SmallVector<Operation *> region;
    for (Operation &op : block)
      if (auto inst = dyn_cast<InstOp>(op);
          inst ? isBoundary(inst) : !isView(&op))
        scheduleRegion(std::exchange(region, {}), &op, func.getTarget());
      else
        region.push_back(&op);
  }
  return success();
}
