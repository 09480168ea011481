//===- Backend.cpp - Functions on their way through the stages ------------===//

#include "Backend.h"
#include "gcn/Bridge/FunctionInfo.h"
#include "gcn/Bridge/Translate.h"
#include "gcn/Dialect/Inst.h"
#include "gcn/Machine/Chip.h"
#include "gcn/Machine/Immediates.h"

#include "mlir/IR/Verifier.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCExpr.h"
#include "llvm/MC/MCSymbol.h"

using namespace llvm;
using namespace gcn;

static bool isKernel(const Function &function) {
  return function.getCallingConv() == CallingConv::AMDGPU_KERNEL;
}

static bool triesNativeAllocator(const CompileOptions &options) {
  return options.regalloc != Allocator::LLVM;
}

Backend::Backend(Workspace &workspace)
    : workspace(workspace), options(workspace.options), links(*workspace.ir),
      stages(options), isMachineCode(workspace.code) {
  if (isMachineCode)
    return;
  mlir::OpBuilder builder(&workspace.context);
  workspace.code =
      ModuleOp::create(builder, workspace.file,
                       ChipAttr::get(&workspace.context, workspace.target.chip,
                                     workspace.target.features));
}

void Backend::adopt(FuncOp func) {
  Progress &progress = functions[func.getSymName()];
  progress.held = func;
  progress.isAdopted = true;
  isPrepared |= isMachineCode;
  progress.report.isel = "input";
  if (func.isAllocated())
    progress.report.regalloc = "input";
}

void Backend::adoptFinished(FuncOp func, FunctionReport report) {
  adopt(func);
  Progress &progress = functions[func.getSymName()];
  progress.isFinished = true;
  progress.report = std::move(report);
}

std::vector<FunctionReport> Backend::takeReports() {
  std::vector<FunctionReport> reports;
  for (Progress *progress : order)
    reports.push_back(std::move(progress->report));
  return reports;
}

//===----------------------------------------------------------------------===//
// Slices
//===----------------------------------------------------------------------===//

LogicalResult Backend::runSlice(const PipelineSlice &slice) {
  exported.clear();
  for (const Function &function : *workspace.ir)
    if (!function.isDeclarationForLinker() && function.hasName() &&
        (isKernel(function) || !function.isDiscardableIfUnused()))
      exported.emplace_back(function.getName(), isKernel(function));
  pipeline.emplace(workspace.getMachine(), slice,
                   static_cast<PipelineHooks &>(*this), outputStream);
  pipeline->run(*workspace.ir);
  pipeline.reset();
  workspace.current = workspace.file;
  return failure(hasFailed());
}

LogicalResult Backend::prepare() {
  PipelineSlice slice;
  slice.onlyPrepares = isPrepared = true;
  return runSlice(slice);
}

LogicalResult Backend::run(std::optional<Stage> stopAt) {
  stop = stopAt;
  if (failed(runNativePasses()))
    return failure();
  bool lacksBankedStage = false;
  PipelineSlice slice;
  slice.isPrepared = isPrepared;
  slice.verifiesIR = options.verify;
  slice.from = Stage::Final;
  for (const Function &function : *workspace.ir) {
    if (function.isDeclarationForLinker())
      continue;
    runsPastStop |= stop >= Stage::AllocatedEarly && !isKernel(function);
    FuncOp held = functions.lookup(function.getName()).held;
    if (held && stop && getMainStage(held.getStage()) > getMainStage(*stop))
      return emitError(held.getLoc(), "this function is past stage ")
             << stringifyStage(*stop);
    if (held && stop)
      stop = std::max(*stop, held.getStage());
    lacksBankedStage |=
        !workspace.usesGlobalISel &&
        !(held && (held->hasAttr(nativeAttrName) ||
                   functions[function.getName()].report.isel == "native"));
    slice.from = std::min(slice.from,
                          held ? std::optional(held.getStage()) : std::nullopt);
  }
  if (lacksBankedStage &&
      (stop == Stage::Banked || stages.hasUserPasses(Stage::Banked)))
    return emitError(workspace.file, "this route has no banked stage; give "
                                     "--isel=native or --isel=llvm-global");
  if (!stop)
    slice.output = options.getOutputKind() == OutputKind::Assembly
                       ? CodeGenFileType::AssemblyFile
                       : CodeGenFileType::ObjectFile;
  else if (!runsPastStop)
    slice.to = stop;
  return runSlice(slice);
}

bool Backend::hasFailed() {
  if (workspace.hasErrors())
    workspace.irDiagnostics.silence();
  return workspace.hasErrors();
}

/// LLVM deletes a function that asks for a feature which the target lacks, and
/// makes its callers call address 0.
void Backend::visitPrepared(Module &module) {
  links.nameGlobals();
  const std::string lacks =
      "needs a feature that " + workspace.target.chip + " lacks";
  for (const auto &[name, isRequired] : exported)
    if (!module.getNamedValue(name))
      (isRequired ? emitError(workspace.file) : emitWarning(workspace.file))
          << "'" << name << "' " << lacks
          << (isRequired ? "" : ", and is left out");
  for (const Function &function : make_filter_range(module, isKernel))
    if (any_of(instructions(function), [](const Instruction &instruction) {
          auto *call = dyn_cast<CallBase>(&instruction);
          return call && isa<ConstantPointerNull>(call->getCalledOperand());
        }))
      emitError(getFunctionLocation(function, workspace.file))
          << "this calls a null pointer, or a function that " << lacks;
}

//===----------------------------------------------------------------------===//
// Crossings
//===----------------------------------------------------------------------===//

PipelineHooks::Next Backend::enter(Function &function) {
  Progress &progress = functions[function.getName()];
  if (!std::exchange(progress.isSeen, true))
    order.push_back(&progress);
  progress.report.name = function.getName();
  progress.report.isKernel = isKernel(function);
  workspace.current = progress.held && !progress.isFinished
                          ? progress.held.getLoc()
                          : getFunctionLocation(function, workspace.file);
  if (progress.held || hasFailed())
    return Next::Skip;
  progress.report.isel = workspace.usesGlobalISel ? "llvm-global" : "llvm";
  if (options.isel == Selector::Auto && !triesNativeSelector())
    progress.report.iselReason =
        "at -O3, native code is not known to be as fast on " +
        workspace.target.chip;
  return Next::Run;
}

static bool hasInstruction(const MachineFunction &function,
                           function_ref<bool(const MachineInstr &)> matches) {
  return any_of(function, [&](const MachineBasicBlock &block) {
    return any_of(block.instrs(), matches);
  });
}

static bool readsScalarHighHalf(const MachineInstr &instr) {
  const MachineRegisterInfo &registers = instr.getMF()->getRegInfo();
  return any_of(instr.all_uses(), [&](const MachineOperand &operand) {
    return operand.getSubReg() && SubReg(operand.getSubReg()).isHighHalf() &&
           !RegClass(registers.getRegClass(operand.getReg())->getID())
                .isVector();
  });
}

static bool mayWriteMode(const MachineInstr &instr) {
  return instr.isInlineAsm() ||
         instr.getOpcode() == opcode::S_SETREG_IMM32_B32 ||
         instr.getOpcode() == opcode::S_SETREG_IMM32_B32_mode;
}

bool Backend::hasWork(const MachineFunction &function, Stage stage,
                      const Progress &progress) const {
  if (stage == stop || stages.hasUserPasses(stage))
    return true;
  switch (stage) {
  case Stage::SelectedLate:
    return triesNativeAllocator(options) ||
           hasInstruction(function, readsScalarHighHalf);
  case Stage::AllocatedEarly:
    return false;
  case Stage::Allocated:
    return !progress.wasRewrittenEarly || !triesNativeAllocator(options);
  case Stage::Final:
    return cantFail(Chip::get(workspace.target.chip))
               .dropsVGPRMSBAfterSetreg() &&
           hasInstruction(function, mayWriteMode);
  default:
    return true;
  }
}

/// A caller was allocated around the registers that its callees used then.
LogicalResult Backend::checkCalls(FuncOp func) {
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
                                   ? workspace.ir->getFunction(ref.getName())
                                   : nullptr;
      ArrayRef<uint32_t> mask =
          callee ? pipeline->getPreservedBy(*callee) : ArrayRef<uint32_t>();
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

static std::vector<SpillReport> describeSpills(ArrayRef<Spill> spills) {
  std::map<std::tuple<StringRef, unsigned, StringRef>, SpillReport> byLine;
  for (const Spill &spill : spills) {
    auto place = spill.location->findInstanceOf<mlir::FileLineColLoc>();
    StringRef file = place ? place.getFilename().getValue() : "";
    unsigned line = place ? place.getLine() : 0;
    SpillReport &sum =
        byLine
            .try_emplace({file, line, spill.home},
                         SpillReport{file.str(), line, spill.home.str()})
            .first->second;
    sum.bytes += spill.bytes;
    sum.stores += spill.stores;
    sum.reloads += spill.reloads;
  }
  auto sums = make_second_range(byLine);
  return {sums.begin(), sums.end()};
}

/// Leaves the function as it is where LLVM's allocator is to have it.
LogicalResult Backend::allocate(FuncOp func, FunctionReport &report) {
  // LLVM's optimisations would lose the attributes that hold the demands.
  bool hasDemands = hasAllocationDemands(func);
  if (hasDemands && options.regalloc == Allocator::LLVM)
    return emitError(func.getLoc(), "LLVM's allocator cannot meet the pins and "
                                    "budgets of this function");
  if (!hasDemands && (func.getStage() != Stage::SelectedLate ||
                      !triesNativeAllocator(options)))
    return success();

  AllocationLog log;
  AllocationOptions allocation = options.allocation;
  allocation.verifies |= options.verify;
  if (succeeded(allocateRegisters(func, allocation, log))) {
    report.regalloc = "native";
    report.spills = describeSpills(log.spills);
    return options.verify ? verify(func) : success();
  }
  if (!log.obstacle)
    return failure();
  if (hasDemands || options.allocation.hasDemands() ||
      options.regalloc == Allocator::Native)
    return log.obstacle->emitOpError("cannot be allocated natively: ")
           << log.reason;
  report.regallocReason =
      (log.obstacle->getName().getStringRef() + ": " + log.reason).str();
  return success();
}

mlir::FailureOr<PipelineHooks::Next>
Backend::cross(MachineFunction &function, Stage stage, Progress &progress) {
  FuncOp func = std::exchange(progress.held, nullptr);
  bool isAdopted = std::exchange(progress.isAdopted, false);
  bool isForeign = isAdopted && !progress.isFinished && !progress.isTrusted;
  bool isNative = func && !isAdopted;
  progress.wasRewrittenEarly |= func && stage == Stage::AllocatedEarly;
  progress.isScheduled |= func && func->hasAttr(scheduledAttrName);
  if (isAdopted && failed(restoreState(func, function, links)))
    return failure();
  if (isNative && failed(updateState(func, function, links)))
    return failure();
  if (!func && !(func = importFunction(function, stage, *workspace.code, links,
                                       workspace.current)))
    return failure();
  if (!progress.isFinished &&
      failed(stages.run(func, !isForeign, progress.report)))
    return failure();
  if (isForeign && func.isAllocated() && failed(checkCalls(func)))
    return failure();

  // The native allocator's code is at stage allocated before its frame is.
  bool stopsHere =
      stage == stop || ((isNative || progress.report.regalloc == "native") &&
                        getMainStage(stage) == stop);
  if (!stopsHere && !progress.hasStopped &&
      getMainStage(stage) == Stage::Selected) {
    if (!func.getAbi() &&
        (hasAllocationDemands(func) ||
         (stage == Stage::SelectedLate && triesNativeAllocator(options))))
      recordState(function, func, links);
    if (failed(allocate(func, progress.report)))
      return failure();
    if (func.isAllocated())
      return progress.held = func, Next::Skip;
  }
  if (stopsHere) {
    progress.hasStopped = true;
    if (progress.isScheduled)
      func->setAttr(scheduledAttrName, mlir::UnitAttr::get(func.getContext()));
    if (!isAdopted)
      recordState(function, func, links);
    if (!runsPastStop || func.getKernel())
      return Next::Skip;
  }
  if (failed(exportFunction(func, function, links)))
    return failure();
  bool isChecked = options.verify || isForeign || stages.hasUserPasses(stage);
  if (isChecked && !options.isUnchecked &&
      failed(verifyMachineCode(function, workspace.current,
                               "as it leaves stage " + stringifyStage(stage))))
    return failure();
  // Another thread's function is not ours to delete.
  if (!stopsHere && !progress.isFinished)
    func.erase();
  return Next::Run;
}

PipelineHooks::Next Backend::visit(MachineFunction &function, Stage stage) {
  Progress &progress = functions[function.getName()];
  if (!progress.isSeen)
    enter(function.getFunction());
  if (hasFailed() || (progress.held && progress.held.getStage() > stage) ||
      (progress.hasStopped && (!runsPastStop || progress.report.isKernel)))
    return Next::Skip;
  if (stage >= Stage::AllocatedEarly && progress.report.regalloc == "none")
    progress.report.regalloc = "llvm";
  if (!progress.held && !hasWork(function, stage, progress))
    return Next::Run;

  mlir::FailureOr<Next> next = cross(function, stage, progress);
  if (failed(next) && !workspace.hasErrors())
    emitError(workspace.current, "cannot hand this function over to LLVM");
  return next.value_or(Next::Skip);
}

//===----------------------------------------------------------------------===//
// Resources
//===----------------------------------------------------------------------===//

/// By now each pseudo-instruction is expanded, and each frame offset is known.
static void checkImmediates(const MachineFunction &function,
                            mlir::Location loc) {
  const TargetSubtargetInfo &subtarget = function.getSubtarget();
  const Chip &chip =
      cantFail(Chip::get(subtarget.getCPU(), subtarget.getFeatureString()));
  for (const MachineBasicBlock &block : function)
    for (const MachineInstr &instr : block.instrs())
      for (auto [index, operand] : enumerate(instr.explicit_operands()))
        if (operand.isImm())
          if (std::string problem = checkImmediate(chip, instr.getOpcode(),
                                                   index, operand.getImm());
              !problem.empty()) {
            emitError(loc) << "'" << getOperationName(instr.getOpcode()) << "' "
                           << problem;
            return;
          }
}

void Backend::visitFinished(MachineFunction &function) {
  if (!options.isUnchecked)
    checkImmediates(function, workspace.current);
  if (options.verify && !options.isUnchecked)
    (void)verifyMachineCode(function, workspace.current, "before the emitter");
  HiddenInfo hidden = HiddenInfo::of(function);
  Resources &needs = functions[function.getName()].report.resources.emplace();
  needs.spilledSGPRs = hidden.spilledSGPRs;
  needs.spilledVGPRs = hidden.spilledVGPRs;
  needs.lds = getLDSSize(function);
  MemoryBufferRef input(
      workspace.source,
      cast<mlir::FileLineColLoc>(workspace.file).getFilename());
  if (options.reportsCode)
    functions[function.getName()].report.code =
        summarize(function, options.reportsPressure ? std::optional(input)
                                                    : std::nullopt);
}

/// The emitter sums up over the call graph, in symbols such as `f.num_vgpr`.
void Backend::visitSymbols(MCContext &symbols) {
  const Chip &chip =
      cantFail(Chip::get(workspace.target.chip, workspace.target.features));
  for (Progress *progress : order) {
    FunctionReport &report = progress->report;
    auto read = [&](StringRef name) -> uint64_t {
      int64_t value = 0;
      for (StringRef prefix : {"", ".L", ".L.L"})
        if (MCSymbol *symbol =
                symbols.lookupSymbol(prefix + report.name + "." + name);
            symbol && symbol->isVariable())
          symbol->getVariableValue()->evaluateAsAbsolute(value);
      return value;
    };
    if (!report.resources)
      continue;
    report.resources->vgprs = read("num_vgpr");
    report.resources->agprs = read("num_agpr");
    report.resources->sgprs =
        read("numbered_sgpr") +
        chip.getExtraSGPRs(read("uses_vcc"), read("uses_flat_scratch"));
    report.resources->scratch = read("private_seg_size");
  }
}
