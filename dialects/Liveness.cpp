//===- Liveness.cpp - Which value is in which register --------------------===//

#include "gcn/Dialect/Liveness.h"
#include "gcn/Dialect/Inst.h"
#include "gcn/Machine/Chip.h"

#include "mlir/IR/RegionGraphTraits.h"
#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace gcn;

static std::string nameOfHalf(unsigned half) {
  return PhysReg::get({half & ~1u, 2}).getName();
}

/// Walks a block upwards, and holds what the code below needs in each register.
class RegisterLiveness::Scan {
public:
  explicit Scan(const RegisterLiveness &liveness) : liveness(liveness) {}

  /// Scans from the end of `block` up to and including `top`, or all of it.
  LogicalResult run(Block &block, Operation *top) {
    live.reset();
    for (Block *successor : block.getSuccessors())
      if (auto found = liveness.liveIns.find(successor);
          found != liveness.liveIns.end())
        for (const Need &need : found->second)
          if (failed(require(need.half, need.value, &block.back())))
            return failure();
    for (Operation &op : llvm::reverse(block)) {
      if (!isView(&op) && (failed(visitWrites(&op)) || failed(visitReads(&op))))
        return failure();
      if (&op == top)
        return success();
    }
    for (Value argument : block.getArguments()) {
      Span span = getPhysReg(argument).getSpan();
      for (unsigned half = span.begin; half < span.end(); ++half)
        if (values[half] == argument)
          live.reset(half);
    }
    return success();
  }

  SmallVector<Need, 0> getNeeds() const {
    SmallVector<Need, 0> needs;
    for (unsigned half : live.set_bits())
      needs.push_back({half, values[half]});
    return needs;
  }

  HalfSet live;

private:
  LogicalResult require(unsigned half, Value value, Operation *user) {
    if (live[half] && values[half] != value) {
      InFlightDiagnostic error = user->emitError()
                                 << "two values are needed in "
                                 << nameOfHalf(half) << " here";
      error.attachNote(value.getLoc()) << "one is defined here";
      error.attachNote(values[half].getLoc()) << "the other is defined here";
      return error;
    }
    live.set(half);
    values[half] = value;
    return success();
  }

  LogicalResult read(Value value, Span span, Operation *user) {
    Operation *definition = value.getDefiningOp();
    if (definition && isView(definition)) {
      for (Value part : definition->getOperands()) {
        Span of = getPhysReg(part).getSpan();
        unsigned begin = std::max(span.begin, of.begin);
        if (of.overlaps(span) &&
            failed(read(part, {begin, std::min(span.end(), of.end()) - begin},
                        user)))
          return failure();
      }
      return success();
    }
    for (unsigned half = span.begin; half < span.end(); ++half)
      if (failed(require(half, value, user)))
        return failure();
    return success();
  }

  LogicalResult visitReads(Operation *op) {
    for (Value value : op->getOperands())
      if (PhysReg reg = getPhysReg(value))
        if (failed(read(value, reg.getSpan(), op)))
          return failure();
    return success();
  }

  LogicalResult visitWrites(Operation *op) {
    auto inst = dyn_cast<InstOp>(op);
    if (!inst)
      return success();
    std::optional<unsigned> lost;
    // A callee restores the reserved registers that it changes.
    bool isCall = inst.getDesc().isCall();
    inst.forEachWrittenSpan(*liveness.chip, [&](Span span) {
      for (unsigned half = span.begin; half < span.end(); ++half) {
        if (!live[half])
          continue;
        if (values[half].getDefiningOp() == op)
          live.reset(half);
        else if (!isCall || !liveness.reserved[half])
          lost = half;
      }
    });
    if (!lost)
      return success();
    InFlightDiagnostic error = op->emitOpError()
                               << "overwrites " << nameOfHalf(*lost)
                               << " while its value is still needed";
    error.attachNote(values[*lost].getLoc()) << "the value is defined here";
    return error;
  }

  const RegisterLiveness &liveness;
  std::array<Value, Span::spaceSize> values;
};

RegisterLiveness::RegisterLiveness(FuncOp func) : chip(&func.getTarget()) {
  if (RegisterSetAttr set = func.getReservedAttr())
    reserved = set.getHalves();
}

FailureOr<RegisterLiveness> RegisterLiveness::compute(FuncOp func) {
  RegisterLiveness liveness(func);
  Scan scan(liveness);
  // LLVM leaves blocks behind when it folds a branch. They overwrite nothing.
  DenseSet<Block *> reachable;
  if (!func.getBody().empty())
    reachable.insert_range(llvm::depth_first(&func.getBody().front()));
  SetVector<Block *> worklist(llvm::from_range,
                              llvm::make_pointer_range(func.getBody()));
  while (!worklist.empty()) {
    Block *block = worklist.pop_back_val();
    if (!reachable.contains(block))
      continue;
    if (failed(scan.run(*block, nullptr)))
      return failure();
    // Needs only ever grow, so their number tells whether they changed.
    SmallVector<Need, 0> &needs = liveness.liveIns[block];
    if (needs.size() == scan.live.count())
      continue;
    needs = scan.getNeeds();
    worklist.insert_range(block->getPredecessors());
  }
  return liveness;
}

HalfSet RegisterLiveness::getLiveBefore(Operation *op) const {
  Scan scan(*this);
  (void)scan.run(*op->getBlock(), op);
  return scan.live;
}

static bool onlyAddsLanes(InstOp inst) {
  switch (inst.getOpcode()) {
  case opcode::S_OR_B32:
  case opcode::S_OR_B32_term:
  case opcode::S_OR_B64:
  case opcode::S_OR_B64_term:
    return llvm::any_of(inst.getMachineOperands(), [](const Operand &operand) {
      return operand.getKind() == Operand::FixedUse &&
             operand.getFixed().isExec();
    });
  case opcode::S_OR_SAVEEXEC_B32:
  case opcode::S_OR_SAVEEXEC_B64:
    // With an immediate, it starts whole-wave code.
    return inst.getValue(OperandName::src0) != nullptr;
  default:
    return false;
  }
}

bool gcn::edgesShowInactiveLanes(FuncOp func) {
  for (Block &block : func.getBody()) {
    bool needsBranch = false;
    for (InstOp inst : block.getOps<InstOp>()) {
      if (inst.getOpcode() == opcode::S_CBRANCH_EXECZ ||
          inst.getOpcode() == opcode::S_CBRANCH_EXECNZ)
        needsBranch = false;
      else if (needsBranch && llvm::any_of(inst->getResultTypes(), isVector))
        return false;
      needsBranch |= inst.writesExec() && !onlyAddsLanes(inst);
    }
    if (needsBranch)
      return false;
  }
  return true;
}
