//===- Checks.cpp - Looking at code that LLVM has -------------------------===//

#include "gcn/Bridge/Checks.h"
#include "gcn/Bridge/Diagnostics.h"
#include "gcn/Bridge/Target.h"
#include "gcn/Dialect/Inst.h"
#include "gcn/Machine/Chip.h"
#include "gcn/Machine/Immediates.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace gcn;

static bool hasInstruction(const MachineFunction &function,
                           function_ref<bool(const MachineInstr &)> matches) {
  return any_of(function, [&](const MachineBasicBlock &block) {
    return any_of(block.instrs(), matches);
  });
}

bool gcn::readsScalarHighHalf(const MachineFunction &function) {
  const MachineRegisterInfo &registers = function.getRegInfo();
  return hasInstruction(function, [&](const MachineInstr &instr) {
    return any_of(instr.all_uses(), [&](const MachineOperand &operand) {
      return operand.getSubReg() && SubReg(operand.getSubReg()).isHighHalf() &&
             !RegClass(registers.getRegClass(operand.getReg())->getID())
                  .isVector();
    });
  });
}

bool gcn::mayDropVGPRSwitch(const MachineFunction &function) {
  return getChip(function).dropsVGPRMSBAfterSetreg() &&
         hasInstruction(function, [](const MachineInstr &instr) {
           return instr.isInlineAsm() ||
                  instr.getOpcode() == opcode::S_SETREG_IMM32_B32 ||
                  instr.getOpcode() == opcode::S_SETREG_IMM32_B32_mode;
         });
}

LogicalResult gcn::checkCalls(FuncOp func, const Module &module,
                              const Pipeline &pipeline) {
  HalfSet reserved;
  if (func.getReserved())
    reserved = func.getReservedAttr().getHalves();
  for (InstOp call : func.getOps<InstOp>()) {
    if (!call.getClobbers())
      continue;
    HalfSet clobbered = call.getClobbers().getHalves();
    clobbered |= reserved;
    for (const Operand &operand : call.getMachineOperands()) {
      auto ref = dyn_cast_if_present<RefAttr>(operand.getAttribute());
      const Function *callee = ref && ref.getKind() == RefKind::Global
                                   ? module.getFunction(ref.getName())
                                   : nullptr;
      ArrayRef<uint32_t> mask =
          callee ? pipeline.getPreservedBy(*callee) : ArrayRef<uint32_t>();
      if (mask.empty() || call.getDesc().isReturn())
        continue;
      for (PhysReg word : getWordRegisters())
        if (word.isGeneral() && !clobbered.overlaps(word.getSpan()) &&
            !getReturnAddress().getSpan().overlaps(word.getSpan()) &&
            MachineOperand::clobbersPhysReg(mask.data(), word.getId()))
          return call.emitOpError()
                 << "does not list " << word.getName() << " as clobbered, but '"
                 << ref.getName() << "' overwrites it";
    }
  }
  return success();
}

LogicalResult gcn::checkImmediates(const MachineFunction &function,
                                   mlir::Location loc) {
  const Chip &chip = getChip(function);
  for (const MachineBasicBlock &block : function)
    for (const MachineInstr &instr : block.instrs())
      for (auto [index, operand] : enumerate(instr.explicit_operands()))
        if (operand.isImm())
          if (std::string problem = checkImmediate(chip, instr.getOpcode(),
                                                   index, operand.getImm());
              !problem.empty())
            return emitError(loc) << "'" << getOperationName(instr.getOpcode())
                                  << "' " << problem;
  return success();
}

LogicalResult gcn::verifyMachineCode(const MachineFunction &function,
                                     mlir::Location loc, const Twine &when) {
  std::string findings;
  raw_string_ostream stream(findings);
  if (function.verify(nullptr, nullptr, &stream, /*AbortOnError=*/false))
    return success();
  // The whole function comes first, and a blank line ends each finding.
  StringRef first = StringRef(findings).split("*** Bad machine code: ").second;
  auto [problem, details] = first.split("\n\n").first.split(" ***\n");
  mlir::InFlightDiagnostic error =
      emitError(loc) << "LLVM's machine verifier refuses '"
                     << function.getName() << "' " << when << ": " << problem;
  for (StringRef line : split(details, '\n'))
    if (line.starts_with("- instruction") || line.starts_with("- operand"))
      error.attachNote() << line.drop_front(2).str();
  return error;
}

DeletedFunctions::DeletedFunctions(const Module &module) {
  for (const Function &function : module)
    if (!function.isDeclarationForLinker() && function.hasName() &&
        (isKernel(function) || !function.isDiscardableIfUnused()))
      exported.emplace_back(function.getName(), isKernel(function));
}

void DeletedFunctions::report(const Module &module, StringRef chip,
                              mlir::Location file) const {
  const std::string lacks = "needs a feature that " + chip.str() + " lacks";
  for (const auto &[name, isRequired] : exported)
    if (!module.getNamedValue(name))
      (isRequired ? emitError(file) : emitWarning(file))
          << "'" << name << "' " << lacks
          << (isRequired ? "" : ", and is left out");
  for (const Function &function : make_filter_range(module, isKernel))
    if (any_of(instructions(function), [](const Instruction &instruction) {
          auto *call = dyn_cast<CallBase>(&instruction);
          return call && isa<ConstantPointerNull>(call->getCalledOperand());
        }))
      emitError(getFunctionLocation(function, file))
          << "this calls a null pointer, or a function that " << lacks;
}
