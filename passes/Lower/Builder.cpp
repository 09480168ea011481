//===- Builder.cpp - From selected code to the working form ---------------===//

#include "Builder.h"

#include "gcn/Machine/Forms.h"
#include "gcn/Machine/Instructions.h"
#include "mlir/Analysis/CFGLoopInfo.h"
#include "mlir/IR/Dominance.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/MC/MCInstrDesc.h"

using namespace gcn;
using namespace gcn::alloc;
using namespace mlir;

ProgramBuilder::ProgramBuilder(FuncOp func, bool usesAGPRs, Refusal &refusal)
    : func(func), chip(func.getTarget()), usesAGPRs(usesAGPRs),
      refusal(refusal) {
  program.chip = &chip;
}

LogicalResult ProgramBuilder::decline(Operation *op, const Twine &reason) {
  refusal = {op->getLoc(), op->getName().getStringRef().str(), reason.str()};
  return failure();
}

void ProgramBuilder::buildArguments(Block &source) {
  std::vector<Node> &head = parts[Node::Head];
  if (source.isEntryBlock()) {
    Node &node = head.emplace_back(Node{Node::Argument, Node::Head, func});
    for (Value argument : source.getArguments())
      node.accesses.push_back(define(argument).asWrite());
    return;
  }
  if (source.args_empty())
    return;
  head.push_back({Node::Edge, Node::Head, &source.front()});
  for (Value argument : source.getArguments()) {
    Access arrival = program.whole(arrivals.lookup(argument));
    head.front().accesses.push_back(arrival.asWrite());
    (isVector(argument.getType()) ? vectorArguments : head)
        .push_back(
            Node::copy(define(argument), arrival, &source.front(), Node::Head));
    program.variables.back().isArgument = true;
  }
}

void ProgramBuilder::buildEdges(GotoOp edges) {
  Node end{Node::Edge, Node::Branch, edges};
  for (auto [target, passed] : llvm::zip(edges.getTargets(), edges.getPassed()))
    for (auto [argument, value] : llvm::zip(target->getArguments(), passed)) {
      Type type = argument.getType();
      Access to = program.whole(createVariableLike(argument, value.getLoc()));
      program.joins.push_back({arrivals.lookup(argument), to.variable});
      end.accesses.push_back(to);
      // A saved mask comes from the tail, and scalar moves ignore EXEC.
      Node::Part where = isVector(type) ? Node::Handover : Node::Tail;
      Node copy{Node::Copy, where, edges};
      addPair(copy, to, values.lookup(value));
      forEachRun(getUnwritten(copy, to), [&](unsigned at, unsigned size) {
        append({Node::Undefine, where, edges})
            .accesses.push_back(to.slice(at, size).asWrite());
      });
      append(std::move(copy));
    }
  if (!end.accesses.empty())
    append(std::move(end));
}

LogicalResult ProgramBuilder::buildBlock(BasicBlock &block) {
  isWholeWave = false;
  part = Node::Body;
  buildArguments(*block.source);
  firstBodyVariable = program.variables.size();
  for (Operation &op : *block.source) {
    if (failed(buildOp(&op)))
      return failure();
    block.keepsOrder |= bool(op.getDiscardableAttr(keepOrderAttrName));
  }
  if (auto edges = dyn_cast<GotoOp>(block.source->back()))
    buildEdges(edges);

  llvm::move(vectorArguments, std::back_inserter(parts[Node::Head]));
  vectorArguments.clear();
  size_t size = 0;
  for (std::vector<Node> &nodes : parts)
    size += nodes.size();
  block.nodes.reserve(size);
  for (std::vector<Node> &nodes : parts) {
    llvm::move(nodes, std::back_inserter(block.nodes));
    nodes.clear();
  }
  return success();
}

/// A sum stays in its AGPRs through edges and tuples, until something computes
/// with it.
void ProgramBuilder::findAccumulators() {
  SmallVector<Value> worklist;
  auto add = [&](Value value) {
    if (!getPhysReg(value) && isVector(value.getType()) &&
        accumulators.insert(value).second)
      worklist.push_back(value);
  };
  for (InstOp inst : func.getOps<InstOp>())
    if (hasFormat(inst.getOpcode(), Format::MFMA) &&
        getAGPRForm(inst.getOpcode()) && !inst->getDiscardableAttr(pinAttrName))
      add(inst->getResult(0));
  while (!worklist.empty())
    for (OpOperand &use : worklist.pop_back_val().getUses()) {
      Operation *user = use.getOwner();
      if (auto edges = dyn_cast<BranchOpInterface>(user)) {
        if (auto argument =
                edges.getSuccessorBlockArgument(use.getOperandNumber()))
          add(*argument);
      } else if ((isView(user) || InstOp::match(user, opcode::COPY) ||
                  InstOp::match(user, opcode::REG_SEQUENCE)) &&
                 user->getNumResults() == 1 &&
                 !user->getDiscardableAttr(pinAttrName) &&
                 llvm::all_of(user->getOperands(), [&](Value input) {
                   return accumulators.contains(input);
                 })) {
        add(user->getResult(0));
      }
    }
}

void ProgramBuilder::createBlocks() {
  Region &body = func.getBody();
  for (Block *source :
       llvm::ReversePostOrderTraversal<Block *>(&body.front())) {
    blockNumbers[source] = program.blocks.size();
    program.blocks.push_back({source});
    if (!source->isEntryBlock())
      for (Value argument : source->getArguments())
        arrivals[argument] = createVariableLike(argument, argument.getLoc());
  }
  bool hasCycle = false;
  for (auto [index, block] : llvm::enumerate(program.blocks))
    for (Block *successor : block.source->getSuccessors()) {
      block.successors.push_back(blockNumbers[successor]);
      program.blocks[block.successors.back()].predecessors.push_back(index);
      hasCycle |= block.successors.back() <= index;
    }
  if (!hasCycle)
    return;
  DominanceInfo dominance;
  CFGLoopInfo loops(dominance.getDomTree(&body));
  for (BasicBlock &block : program.blocks)
    if (CFGLoop *loop = loops.getLoopFor(block.source)) {
      block.loop = blockNumbers[loop->getHeader()];
      block.depth = loop->getLoopDepth();
    }
}

LogicalResult ProgramBuilder::survey() {
  if (getMainStage(func.getStage()) != Stage::Selected)
    return decline(func, "it is not at stage selected");
  if (!func.getKernel() && !func.getPreserved())
    return decline(func, "it is a called function that does not say which "
                         "registers it must preserve");
  size_t numValues = 0;
  auto note = [&](Type type) {
    ++numValues;
    if (getBits(type) == 16 && isVector(type))
      program.vectorUnitsPerWord = 2;
  };
  for (Block &block : func.getBody()) {
    llvm::for_each(block.getArgumentTypes(), note);
    for (Operation &op : block) {
      llvm::for_each(op.getResultTypes(), note);
      auto inst = dyn_cast<InstOp>(op);
      if (!inst)
        continue;
      for (const Operand &operand : inst.getMachineOperands())
        writesTrapRegisters |= operand.getKind() == Operand::FixedResult &&
                               !operand.getFixed().isNull() &&
                               isTrapRegister(operand.getFixed());
      // That is how LLVM's selector calls. Its stack pointer is not in SSA
      // form.
      if (inst.getOpcode() == opcode::ADJCALLSTACKUP ||
          (inst.getDesc().isCall() && inst.getOpcode() != opcode::SI_CALL))
        return decline(inst, "it leaves the stack of a call to LLVM");
      if (inst.getDesc().isCall())
        inst.forEachWrittenSpan(
            chip, [&](Span span) { program.clobberedByCalls.insert(span); });
      if (inst.isBundled())
        return decline(inst, "it is part of a bundle");
      if (inst.getOpcode() == opcode::STRICT_WWM ||
          inst.getOpcode() == opcode::V_SET_INACTIVE_B32)
        wholeWaveRoots.push_back(inst);
      if (auto pin = op.getAttrOfType<StringAttr>(pinAttrName))
        usesAGPRs |= pin.getValue().starts_with("a");
    }
  }
  values.reserve(numValues);
  program.variables.reserve(numValues);
  return markWholeWaveCode();
}

FailureOr<Program> ProgramBuilder::run() {
  if (failed(survey()))
    return failure();
  if (usesAGPRs)
    findAccumulators();
  createBlocks();
  for (BasicBlock &block : program.blocks)
    if (failed(buildBlock(block)))
      return failure();
  eliminateDeadCode(program);
  splitAtElse(program);
  unsigned id = 0;
  for (BasicBlock &block : program.blocks)
    for (Node &node : block.nodes)
      if (node.kind == Node::Inst || node.kind == Node::Argument)
        node.id = ++id;
  return std::move(program);
}
