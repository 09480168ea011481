//===- StageCheck.cpp - The check before LLVM takes over ------------------===//

#include "gcn/Dialect/StageCheck.h"
#include "gcn/Dialect/Legality.h"
#include "gcn/Dialect/Liveness.h"
#include "gcn/Machine/Chip.h"
#include "gcn/Machine/Immediates.h"

using namespace mlir;
using namespace gcn;

static bool namesFrameObject(InstOp inst) {
  return llvm::any_of(inst.getMachineOperands(), [](const Operand &operand) {
    auto ref = dyn_cast_if_present<RefAttr>(operand.getAttribute());
    return ref && ref.getKind() == RefKind::Frame;
  });
}

static bool copiesLanesToScalar(InstOp inst) {
  return llvm::is_contained({opcode::COPY, opcode::REG_SEQUENCE},
                            inst.getOpcode()) &&
         inst->getNumResults() && !isVector(inst->getResult(0).getType()) &&
         llvm::any_of(inst->getOperandTypes(),
                      [](Type type) { return isVector(type); });
}

static LogicalResult checkInstruction(InstOp inst, const Chip &chip,
                                      Stage stage, bool checkOpcodes) {
  unsigned opcode = inst.getOpcode();
  if (isDebugInstruction(opcode))
    return success();
  if (checkOpcodes && !chip.hasOpcode(opcode))
    return inst.emitOpError() << "does not exist on " << chip.getName();
  if (std::string problem = Candidate(inst, chip).findProblem();
      !problem.empty())
    return inst.emitOpError() << problem;
  // Our own code and LLVM's are checked once, before the emitter.
  if (checkOpcodes)
    for (auto [index, operand] : llvm::enumerate(inst.getMachineOperands()))
      if (operand.isImmediate())
        if (std::string problem =
                checkImmediate(chip, opcode, index, operand.getImmediate());
            !problem.empty())
          return inst.emitOpError() << problem;
  if (stage < Stage::AllocatedEarly &&
      llvm::any_of(inst->getOperandTypes(), isScalarHighHalf))
    return inst.emitOpError(
        "reads the high half of an SGPR, which is not a register");
  if (getMainStage(stage) == Stage::Selected && copiesLanesToScalar(inst))
    return inst.emitOpError("copies a vector register, but a scalar register "
                            "holds one value for all lanes");
  if (stage >= Stage::Allocated && namesFrameObject(inst))
    return inst.emitOpError("names a frame object after the frame is lowered");
  if (stage != Stage::Final)
    return success();

  if (!chip.getEncoding(opcode) && !emitsNothing(opcode) &&
      !isExpandedByEmitter(opcode))
    return inst.emitOpError(
        "is not an instruction that the emitter can encode");
  if (opcode == opcode::S_SET_VGPR_MSB && chip.dropsVGPRMSBAfterSetreg() &&
      followsModeWrite(inst))
    return inst.emitOpError(
        "directly follows a write to MODE, so the hardware would drop it");
  return success();
}

/// LLVM selects image instructions, which alone are no pseudo-instructions,
/// even for a target that has none. A library has functions for all targets, so
/// outside a kernel that is only a warning.
static LogicalResult checkImages(FuncOp func) {
  const Chip &chip = func.getTarget();
  for (InstOp inst : func.getOps<InstOp>()) {
    if (inst.getDesc().isPseudo() || chip.hasOpcode(inst.getOpcode()))
      continue;
    (func.getKernel() ? inst.emitError() : inst.emitWarning())
        << "'" << inst->getName() << "' does not exist on " << chip.getName();
    return failure(func.getKernel());
  }
  return success();
}

LogicalResult gcn::checkStage(FuncOp func, bool checkOpcodes) {
  const Chip &chip = func.getTarget();
  Stage stage = func.getStage();
  if (!checkOpcodes && stage == Stage::Selected && failed(checkImages(func)))
    return failure();
  for (Block &block : func.getBody()) {
    bool hasBranched = false;
    for (InstOp inst : block.getOps<InstOp>()) {
      if (failed(checkInstruction(inst, chip, stage, checkOpcodes)))
        return failure();
      if (hasBranched && !inst.getDesc().isTerminator() &&
          stage != Stage::Final && !isDebugInstruction(inst.getOpcode()))
        return inst.emitOpError("comes after a branch of its block");
      hasBranched |= inst.getDesc().isTerminator();
    }
    if (llvm::any_of(block.back().getOperandTypes(), isScalarHighHalf))
      return block.back().emitOpError(
          "passes the high half of an SGPR, which is not a register");
  }
  return RegisterLiveness::compute(func);
}
