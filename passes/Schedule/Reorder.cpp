//===- Reorder.cpp - Giving selected ops the order of their nodes ---------===//

#include "Scheduler.h"

#include "llvm/MC/MCInstrDesc.h"

using namespace gcn;
using namespace gcn::alloc;
using namespace mlir;

void alloc::moveWithInputs(Operation *op, Operation *end,
                           DenseSet<Operation *> &unplaced) {
  if (!unplaced.erase(op))
    return;
  for (Value input : op->getOperands())
    moveWithInputs(input.getDefiningOp(), end, unplaced);
  op->moveBefore(end);
}

void alloc::reorderOps(const Program &program) {
  for (const BasicBlock &block : program.blocks) {
    auto end = llvm::find_if(*block.source, [](Operation &op) {
      auto inst = dyn_cast<InstOp>(op);
      return inst ? inst.getDesc().isTerminator() : isa<GotoOp>(op);
    });
    SmallVector<Operation *> ops(
        llvm::make_pointer_range(llvm::make_range(block.source->begin(), end)));
    llvm::erase_if(ops, llvm::IsaPred<LabelOp>);
    DenseSet<Operation *> unplaced(llvm::from_range, ops);
    // The node of a lowered op, or of a copy for one, may be elsewhere.
    for (const Node &node : block.nodes)
      if (node.kind == Node::Inst || node.kind == Node::Constant ||
          (node.kind == Node::Copy && node.part == Node::Body &&
           InstOp::match(node.origin, opcode::COPY)))
        moveWithInputs(node.origin, &*end, unplaced);
    for (Operation *op : ops)
      moveWithInputs(op, &*end, unplaced);
  }
}
