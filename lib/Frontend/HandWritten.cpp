//===- HandWritten.cpp - From gcn.kernel to gcn.func ----------------------===//

#include "Readers.h"
#include "gcn/Bridge/KernelInputs.h"
#include "gcn/Bridge/Translate.h"
#include "gcn/Dialect/InstBuilder.h"
#include "gcn/Dialect/Spelling.h"
#include "gcn/Machine/Chip.h"
#include "gcn/Machine/Immediates.h"

#include "mlir/IR/Verifier.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/CodeGen/MachineModuleInfo.h"
#include "llvm/IR/DIBuilder.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/AMDGPUAddrSpace.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using namespace gcn;
using mlir::FileLineColLoc;
using mlir::Operation;

static std::optional<KernelInput> getInput(Operation &op) {
  auto along = [](KernelInput first, Axis axis) {
    return KernelInput(to_underlying(first) + to_underlying(axis));
  };
  if (auto id = dyn_cast<WorkItemIdOp>(op))
    return along(KernelInput::WorkItemX, id.getAxis());
  if (auto id = dyn_cast<WorkgroupIdOp>(op))
    return along(KernelInput::WorkgroupX, id.getAxis());
  if (isa<DispatchPtrOp>(op))
    return KernelInput::DispatchPacket;
  return std::nullopt;
}

/// The LLVM function from which the emitter takes the kernel's metadata.
static void declare(KernelOp kernel, Module &ir) {
  LLVMContext &context = ir.getContext();
  SmallVector<Type *> types;
  for (auto [type, isByValue] :
       zip_equal(kernel.getBody().getArgumentTypes(), kernel.getByValue()))
    if (getBits(type) == 64 && !isByValue)
      types.push_back(PointerType::get(context, AMDGPUAS::GLOBAL_ADDRESS));
    else
      types.push_back(Type::getIntNTy(context, getBits(type)));
  Function &function = *Function::Create(
      FunctionType::get(Type::getVoidTy(context), types, /*isVarArg=*/false),
      GlobalValue::ExternalLinkage, kernel.getSymName(), ir);
  function.setCallingConv(CallingConv::AMDGPU_KERNEL);
  ReturnInst::Create(context, BasicBlock::Create(context, "", &function));

  if (kernel.getThreads())
    function.addFnAttr("amdgpu-flat-work-group-size",
                       "1," + utostr(*kernel.getThreads()));
  if (kernel.getLds())
    function.addFnAttr("amdgpu-lds-size", utostr(*kernel.getLds()));
  SmallVector<KernelInput> inputs;
  for (Operation &op : kernel.getBody().getOps())
    if (std::optional<KernelInput> input = getInput(op))
      inputs.push_back(*input);
  requestInputs(function, inputs);
}

/// Puts the reads of the hardware's registers and the loads of the arguments
/// at the top, and the kernel's code after them.
static void moveBody(KernelOp kernel, FuncOp func, const KernelInputs &inputs) {
  mlir::Block &entry = func.getBody().front();
  entry.clear();
  auto builder = mlir::OpBuilder::atBlockEnd(&entry);
  auto replace = [&](mlir::Value value, mlir::Value source) {
    value.replaceAllUsesWith(
        buildCopy(builder, value.getLoc(), value.getType(), source));
  };
  DenseMap<KernelInput, mlir::Value> known;
  auto read = [&](KernelInput input, mlir::Location loc) {
    mlir::Value &value = known[input];
    return value ? value : value = inputs.read(builder, loc, func, input);
  };
  for (Operation &op : make_early_inc_range(kernel.getBody().getOps()))
    if (std::optional<KernelInput> input = getInput(op)) {
      replace(op.getResult(0), read(*input, op.getLoc()));
      op.erase();
    }

  mlir::Block &first = kernel.getBody().front();
  for (mlir::BlockArgument argument : first.getArguments()) {
    unsigned offset = inputs.getArgumentOffset(argument.getArgNumber());
    bool isWide = getBits(argument.getType()) == 64;
    // Before gfx8 the offset of a scalar load counts words.
    unsigned unit = func.getTarget().getGeneration() < 8 ? 4 : 1;
    InstOp load = buildInst(
        builder, argument.getLoc(),
        isWide ? opcode::S_LOAD_DWORDX2_IMM : opcode::S_LOAD_DWORD_IMM,
        RegType::get(func.getContext(),
                     RegClass::parse(isWide ? "sgpr_64" : "sgpr_32")),
        {read(KernelInput::Arguments, argument.getLoc())},
        {{OperandName::offset, offset / unit}});
    MemoryAccess access;
    access.flags = MemoryAccess::Load | MemoryAccess::Invariant;
    access.shape = Shape::scalar(getBits(argument.getType()));
    access.addressSpace = AMDGPUAS::CONSTANT_ADDRESS;
    access.alignment = 4;
    load.getProperties().memory = {MemoryAttr::get(func.getContext(), access)};
    replace(argument, load->getResult(0));
  }
  entry.getOperations().splice(entry.end(), first.getOperations());
  first.erase();
  func.getBody().getBlocks().splice(func.getBody().end(),
                                    kernel.getBody().getBlocks());
}

static LogicalResult checkPseudos(FuncOp func) {
  for (InstOp inst : func.getOps<InstOp>())
    if (inst.getDesc().usesCustomInsertionHook() &&
        !func.getTarget().getEncoding(inst.getOpcode()))
      return inst.emitOpError("is expanded by LLVM's selector, which this code "
                              "does not pass; write what it stands for");
  return success();
}

static LogicalResult checkImmediates(FuncOp func) {
  const Chip &chip = func.getTarget();
  for (InstOp inst : func.getOps<InstOp>())
    for (auto [index, operand] : enumerate(inst.getMachineOperands()))
      if (operand.isImmediate())
        if (std::string problem =
                checkImmediate(chip, inst.getOpcode(), index,
                               operand.getImmediate(), Author::Hand);
            !problem.empty())
          return inst.emitOpError() << problem;
  return success();
}

/// LLVM takes an access that nothing describes for an atomic one, and puts
/// fences around it. That stays so for all but plain loads and stores.
void gcn::describeAccess(InstOp inst) {
  const MCInstrDesc &desc = inst.getDesc();
  if (!inst.getProperties().memory.empty() || desc.mayLoad() == desc.mayStore())
    return;
  StringRef name = getOpcodeName(inst.getOpcode());
  MemoryAccess access;
  access.flags = desc.mayLoad() ? MemoryAccess::Load : MemoryAccess::Store;
  mlir::Value data =
      inst.getValue(desc.mayLoad() ? OperandName::vdst : OperandName::vdata);
  if (name.starts_with("GLOBAL_") && data) {
    access.addressSpace = AMDGPUAS::GLOBAL_ADDRESS;
    access.shape = Shape::scalar(getBits(data.getType()));
  } else if (name.starts_with("DS_READ") || name.starts_with("DS_WRITE")) {
    // No size, since the forms with two offsets touch two places.
    access.addressSpace = AMDGPUAS::LOCAL_ADDRESS;
  } else {
    return;
  }
  inst.getProperties().memory = {MemoryAttr::get(inst.getContext(), access)};
}

/// Lets messages and the report name the kernel's lines after LLVM has had it.
static void trackLines(FuncOp func, Function &function, IRLinks &links,
                       bool isForObject) {
  auto start = dyn_cast<FileLineColLoc>(func.getLoc());
  if (!start)
    return;
  DIBuilder builder(links.getModule());
  DIFile *file = builder.createFile(start.getFilename(), "");
  builder.createCompileUnit(
      dwarf::DW_LANG_C, file, "", /*isOptimized=*/true, "", 0, "",
      isForObject ? DICompileUnit::LineTablesOnly : DICompileUnit::NoDebug);
  function.setSubprogram(builder.createFunction(
      file, function.getName(), "", file, start.getLine(),
      builder.createSubroutineType(builder.getOrCreateTypeArray({})),
      start.getLine(), DINode::FlagZero, DISubprogram::SPFlagDefinition));
  builder.finalize();
  int scope = links.addNode(function.getSubprogram());
  for (InstOp inst : func.getOps<InstOp>())
    if (auto place = dyn_cast<FileLineColLoc>(inst.getLoc());
        place && place.getFilename() == start.getFilename())
      inst->setLoc(LineAttr::get(func.getContext(), place.getLine(),
                                 place.getColumn(), scope, /*inlinedAt=*/-1)
                       .at(place));
}

LogicalResult gcn::lowerKernels(Unit &unit, ArrayRef<KernelOp> kernels) {
  std::optional<TargetName> asked =
      unit.ir ? unit.target : getAskedTarget(unit);
  if (!unit.ir)
    unit.ir = std::make_unique<Module>("", unit.irContext);
  unit.hasCodeByHand = true;
  Module &ir = *unit.ir;
  for (KernelOp kernel : kernels) {
    if (ir.getNamedValue(kernel.getSymName()))
      return emitError(kernel.getLoc(), "two kernels have this name");
    declare(kernel, ir);
  }
  if (!asked ||
      failed(settleModule(unit, *asked, 100 * defaultCodeObjectVersion)))
    return failure();
  ir.setModuleFlag(Module::Warning, "Debug Info Version",
                   DEBUG_METADATA_VERSION);

  MachineModuleInfo functions(&unit.getMachine());
  IRLinks links(ir);
  for (KernelOp kernel : kernels) {
    Function &function = *ir.getFunction(kernel.getSymName());
    MachineFunction &code = functions.getOrCreateMachineFunction(function);
    KernelInputs inputs(code, unit.context);
    FuncOp func = importFunction(code, Stage::Selected, unit.getCode(), links,
                                 kernel.getLoc());
    if (!func)
      return failure();
    recordState(code, func, links);
    moveBody(kernel, func, inputs);
    for (mlir::NamedAttribute demand : kernel->getDiscardableAttrs())
      func->setDiscardableAttr(demand.getName(), demand.getValue());
    if (failed(resolveSpellings(func, func.getTarget())) ||
        failed(mlir::verify(func)) || failed(checkPseudos(func)) ||
        (!unit.options.isUnchecked && failed(checkImmediates(func))))
      return failure();
    for_each(func.getOps<InstOp>(), describeAccess);
    trackLines(func, function, links, unit.options.emitsLines);
  }
  if (unit.runsPasses)
    links.store();
  else
    unit.code->setLlvmIr(links.print());
  return success();
}
