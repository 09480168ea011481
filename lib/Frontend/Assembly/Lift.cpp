//===- Lift.cpp - From a code object to gcn IR ----------------------------===//

#include "Lift.h"
#include "../Readers.h"
#include "gcn/Bridge/Translate.h"
#include "gcn/Dialect/Banked.h"
#include "gcn/Dialect/InstBuilder.h"
#include "gcn/Machine/Chip.h"
#include "gcn/Object/Assembly.h"
#include "gcn/Object/Link.h"

#include "mlir/IR/Verifier.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/ELF.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineModuleInfo.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/MCDisassembler/MCDisassembler.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/AMDGPUAddrSpace.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using namespace gcn;

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" void LLVMInitializeAMDGPUDisassembler();

/// The LLVM module holds only names and linkage.
static void declare(const CodeObject &object, Module &ir) {
  LLVMContext &context = ir.getContext();
  for (const CodeObject::Function &symbol : object.functions) {
    Function &function = *Function::Create(
        FunctionType::get(Type::getVoidTy(context), /*isVarArg=*/false),
        symbol.binding == ELF::STB_LOCAL  ? GlobalValue::InternalLinkage
        : symbol.binding == ELF::STB_WEAK ? GlobalValue::WeakAnyLinkage
                                          : GlobalValue::ExternalLinkage,
        symbol.name, ir);
    if (symbol.binding != ELF::STB_LOCAL &&
        symbol.visibility != ELF::STV_DEFAULT)
      function.setVisibility(symbol.visibility == ELF::STV_PROTECTED
                                 ? GlobalValue::ProtectedVisibility
                                 : GlobalValue::HiddenVisibility);
    if (symbol.descriptor)
      function.setCallingConv(CallingConv::AMDGPU_KERNEL);
    ReturnInst::Create(context, BasicBlock::Create(context, "", &function));
  }
  auto declareData = [&](StringRef name) {
    if (!ir.getNamedValue(name))
      ir.insertGlobalVariable(new GlobalVariable(
          Type::getInt8Ty(context), /*isConstant=*/false,
          GlobalValue::ExternalLinkage, nullptr, name,
          GlobalValue::NotThreadLocal, AMDGPUAS::GLOBAL_ADDRESS));
  };
  for (unsigned index : seq(object.data.size()))
    declareData(lift::getSectionSymbol(index));
  for_each(make_second_range(object.addressTable), declareData);
}

/// The dialect leaves out a write of SCC or VCC that is implicit and never
/// read.
static void dropDeadConditions(FuncOp func) {
  for (mlir::Block &block : func.getBody())
    for (InstOp inst : make_early_inc_range(block.getOps<InstOp>())) {
      const Operand *write =
          find_if(inst.getMachineOperands(), [&](const Operand &operand) {
            return operand.getKind() == Operand::Result && operand.isImplicit &&
                   operand.getIndex() + 1 == inst->getNumResults();
          });
      if (write == inst.getMachineOperands().end() ||
          !inst.getRegister(*write).isCondition() ||
          !inst.getValue(*write).use_empty())
        continue;
      InstDraft draft(inst);
      draft.properties.operands.erase(
          &draft.properties
               .operands[write - inst.getMachineOperands().begin()]);
      draft.resultTypes.pop_back();
      mlir::OpBuilder builder(inst);
      InstOp shorter = draft.create(builder, inst.getLoc());
      inst->getResults().drop_back().replaceAllUsesWith(shorter->getResults());
      inst.erase();
    }
}

static LogicalResult liftObject(Unit &unit, const CodeObject &object) {
  Module ir("", unit.irContext);
  declare(object, ir);
  ir.addModuleFlag(Module::Error, "amdhsa_code_object_version",
                   100 * object.version);
  if (!report(settleTarget(ir, object.target), unit.file))
    return failure();
  TargetMachine &machine = unit.getMachine();
  MachineModuleInfo functions(&machine);
  static std::once_flag initialized;
  std::call_once(initialized, LLVMInitializeAMDGPUDisassembler);
  std::unique_ptr<MCDisassembler> disassembler(
      machine.getTarget().createMCDisassembler(*machine.getMCSubtargetInfo(),
                                               functions.getContext()));

  IRLinks links(ir);
  for (auto [symbol, function] : zip_equal(object.functions, ir)) {
    MachineFunction &code = functions.getOrCreateMachineFunction(function);
    code.getRegInfo().invalidateLiveness();
    if (Error error = lift::decode(object, symbol, *disassembler, code))
      return emitError(unit.file, toString(std::move(error)));
    FuncOp func =
        importFunction(code, Stage::Final, unit.getCode(), links, unit.file);
    if (!func)
      return failure();
    dropDeadConditions(func);
    // LLVM's conventions do not bind this code.
    func.removeReservedAttr();
    func.removePreservedAttr();
    functions.deleteMachineFunctionFor(function);
  }
  unit.code->setLlvmIr(links.print());
  std::string data = lift::printData(object);
  (*unit.code)
      ->setAttr(objectAttrName, mlir::Builder(&unit.context)
                                    .getStrArrayAttr(to_vector(
                                        split(StringRef(data).rtrim(), '\n'))));
  return mlir::verify(*unit.code);
}

LogicalResult gcn::readObject(Unit &unit, StringRef bytes) {
  if (isRelocatable(bytes)) {
    if (Error error = checkRelocatable(bytes))
      return emitError(unit.file, toString(std::move(error)));
    std::optional<std::string> linked =
        report(linkCodeObject(bytes), unit.file);
    if (!linked)
      return failure();
    bytes = unit.make<std::string>(std::move(*linked));
  }
  std::optional<CodeObject> object = report(CodeObject::read(bytes), unit.file);
  std::optional<TargetName> asked = getAskedTarget(unit);
  if (!object || !asked)
    return failure();
  unit.target = object->target;
  if (!asked->chip.empty() && asked->chip != unit.target.chip)
    return emitError(unit.file, "conflicting targets: the code is for ")
           << unit.target.chip << ", but the target is " << asked->chip;
  if (cantFail(Chip::get(unit.target.chip)).getGeneration() < 8)
    return emitError(unit.file, "LLVM's disassembler starts at gfx8");
  if (!unit.onlyAssembles)
    return liftObject(unit, *object);
  unit.assembled = bytes;
  return success();
}

LogicalResult gcn::readAssembly(Unit &unit, MemoryBufferRef text) {
  std::optional<TargetName> target = getAskedTarget(unit);
  if (target)
    target = report(findAssemblyTarget(text.getBuffer(), *target), unit.file);
  std::optional<std::string> object =
      target ? assemble(text, *target, unit.context) : std::nullopt;
  return object ? readObject(unit, *object) : failure();
}
