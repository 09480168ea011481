//===- Backend.cpp - Functions on their routes ----------------------------===//

#include "Backend.h"
#include "gcn/Bridge/Guards.h"
#include "gcn/Bridge/Translate.h"
#include "gcn/Passes/Passes.h"

#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace gcn;

static constexpr StringLiteral llvmTimer = "LLVM's passes and emitter";

Backend::Backend(Workspace &workspace, std::optional<Stage> stop)
    : isPrepared(!workspace.hasOrdinaryCode), workspace(workspace),
      options(workspace.options), stop(stop), links(*workspace.ir),
      passContext(
          workspace.getCode()->getDialect()->addInterface<PassContext>()) {
  passContext.strategy = options.allocation.strategy;
  passContext.rules = options.rules;
}

void Backend::adoptFinished(FuncOp func, FunctionReport report) {
  Progress &progress = functions[func.getSymName()];
  progress.func = func;
  progress.report = std::move(report);
}

std::vector<FunctionReport> Backend::takeReports() {
  std::vector<FunctionReport> reports;
  for (Progress *progress : order)
    reports.push_back(std::move(progress->report));
  return reports;
}

bool Backend::hasFailed() {
  if (workspace.hasErrors())
    workspace.irDiagnostics.silence();
  return workspace.hasErrors();
}

//===----------------------------------------------------------------------===//
// Our passes
//===----------------------------------------------------------------------===//

static void instrument(mlir::PassManager &passes, Workspace &workspace) {
  const Instrumentation &wanted = workspace.options.instrumentation;
  auto isIn = [](ArrayRef<std::string> names) {
    return [names](mlir::Pass *pass, mlir::Operation *) {
      return is_contained(names, "all") ||
             is_contained(names, pass->getArgument());
    };
  };
  if (!wanted.printsBefore.empty() || !wanted.printsAfter.empty())
    passes.enableIRPrinting(isIn(wanted.printsBefore), isIn(wanted.printsAfter),
                            /*printModuleScope=*/false,
                            wanted.printsOnlyChanges);
  passes.enableTiming(workspace.timing);
}

/// Functions with the same needs share a route.
LogicalResult Backend::setRoute(Progress &progress, Needs needs) {
  auto [entry, isNew] = routes.try_emplace(needs);
  Route &route = entry->second;
  if (isNew) {
    mlir::FailureOr<Route> planned =
        planRoute(options, needs, stop, workspace.context);
    if (failed(planned))
      return failure();
    route = std::move(*planned);
    for (Leg &leg : route)
      instrument(leg.passes, workspace);
  }
  progress.needs = needs;
  progress.next = route.begin();
  progress.end = route.end();
  return success();
}

/// `code` is null before LLVM's pipeline starts.
LogicalResult Backend::runLeg(Progress &progress, MachineFunction *code,
                              Refusal &refusal) {
  FuncOp func = progress.func;
  Leg &leg = *progress.next++;
  assert(func.getStage() == leg.first && "the function has left its route");
  progress.last = &leg;
  if (code && !func.getAbi() &&
      (leg.allocates || (leg.isStop && leg.startsInLLVM)))
    recordState(*code, func, links);

  FunctionReport &report = progress.report;
  FunctionLog log{std::move(report.rewrites), std::move(report.rules)};
  passContext.log = &log;
  // Passes register instructions as they build them. That is safe on this one
  // thread, but a libMLIR with assertions would object during a run.
  workspace.context.exitMultiThreadedExecution();
  LogicalResult result = leg.passes.run(func);
  workspace.context.enterMultiThreadedExecution();
  report.rewrites = std::move(log.rewrites);
  report.rules = std::move(log.rules);
  refusal = log.refusal;

  if (failed(result) && !refusal && !workspace.hasErrors())
    return emitError(func.getLoc(), "a pass failed at stage ")
           << stringifyStage(func.getStage());
  if (succeeded(result) && func.getStage() != leg.last)
    return emitError(func.getLoc(),
                     "a pass changed the stage of this function");
  if (succeeded(result) && leg.allocates) {
    report.regalloc = "native";
    report.spills = describeSpills(log.spills);
  }
  return result;
}

/// Runs the next leg. Only then can it turn out that the function needs the
/// other allocator; its code is as it was, and takes a new route from there.
/// The selector's refusal is left to the caller.
LogicalResult Backend::advance(Progress &progress, MachineFunction *code,
                               Refusal &refusal) {
  LogicalResult result = runLeg(progress, code, refusal);
  FuncOp func = progress.func;
  if ((failed(result) && !refusal) ||
      getMainStage(func.getStage()) != Stage::Selected ||
      (!refusal && progress.last->isStop))
    return result;
  Needs needs = progress.needs;
  needs.hasDemands = hasAllocationDemands(func);
  if (!refusal && !needs.hasDemands)
    return success();
  if (!refusal && options.regalloc == Allocator::LLVM)
    return emitError(func.getLoc(), "LLVM's allocator cannot meet the pins and "
                                    "budgets of this function");
  if (refusal && (needs.hasDemands || options.allocation.hasDemands() ||
                  options.regalloc == Allocator::Native))
    return std::exchange(refusal, {}).report(func.getStage());
  if (refusal)
    progress.report.regallocReason = refusal.what + ": " + refusal.reason;
  needs.mayAllocate = !refusal;
  needs.start = func.getStage();
  needs.isTrusted = progress.last->isTrusted;
  needs.isInLLVM = needs.isNative = false;
  needs.isUnderWay = true;
  return failure(failed(setRoute(progress, needs)) ||
                 failed(advance(progress, code, refusal)));
}

//===----------------------------------------------------------------------===//
// The cuts in LLVM's pipeline
//===----------------------------------------------------------------------===//

LogicalResult Backend::handOver(Progress &progress, MachineFunction &code) {
  FuncOp func = std::exchange(progress.func, nullptr);
  const Leg *leg = progress.last;
  bool isTrusted = !leg || leg->isTrusted;
  if (!isTrusted && func.isAllocated() &&
      failed(checkCalls(func, *workspace.ir, *pipeline)))
    return failure();
  if (failed(exportFunction(func, code, links)))
    return failure();
  if ((options.verify || !isTrusted) && !options.isUnchecked &&
      failed(verifyMachineCode(code, workspace.current,
                               "as it leaves stage " +
                                   stringifyStage(func.getStage()))))
    return failure();
  // The output stays, and a function that ran no leg is another thread's.
  if (leg && !leg->isStop)
    func.erase();
  return success();
}

mlir::FailureOr<PipelineHooks::Next>
Backend::visitCut(Progress &progress, MachineFunction &code, Stage cut) {
  FuncOp &func = progress.func;
  bool startsLeg = progress.next != progress.end && progress.next->first == cut;
  if (!func) {
    if (cut >= Stage::AllocatedEarly && progress.report.regalloc == "none")
      progress.report.regalloc = "llvm";
    if (!startsLeg)
      return Next::Run;
    if (progress.next->hasWork && !progress.next->hasWork(code)) {
      ++progress.next;
      return Next::Run;
    }
    func = importFunction(code, cut, *workspace.code, links, workspace.current);
    if (!func)
      return failure();
  } else if (failed(progress.hasState ? updateState(func, code, links)
                                      : restoreState(func, code, links))) {
    return failure();
  }
  progress.hasState = true;

  Refusal refusal;
  if (startsLeg && failed(advance(progress, &code, refusal)))
    return refusal ? refusal.report(cut) : failure();
  progress.isScheduled |= func->hasAttr(scheduledAttrName);
  if (progress.isScheduled)
    func->setAttr(scheduledAttrName, mlir::UnitAttr::get(func.getContext()));
  if (isWaiting(progress, cut))
    return Next::Skip;
  if (failed(handOver(progress, code)))
    return failure();
  return Next::Run;
}

/// Whether LLVM's passes after this cut have nothing to do for the function.
bool Backend::isWaiting(Progress &progress, Stage cut) const {
  bool hasStopped = progress.last && progress.last->isStop;
  return progress.func &&
         (progress.func.getStage() > cut ||
          (hasStopped && (!runsPastStop || progress.func.getKernel())));
}

PipelineHooks::Next Backend::visit(MachineFunction &code, Stage cut) {
  Progress &progress = functions[code.getName()];
  if (!order.contains(&progress))
    enter(code.getFunction());
  if (hasFailed() || isWaiting(progress, cut))
    return Next::Skip;
  llvmTime.stop();
  mlir::FailureOr<Next> next = visitCut(progress, code, cut);
  llvmTime = workspace.timing.nest(llvmTimer);
  if (failed(next) && !workspace.hasErrors())
    emitError(workspace.current, "cannot hand this function over to LLVM");
  return next.value_or(Next::Skip);
}

PipelineHooks::Next Backend::enter(Function &function) {
  Progress &progress = functions[function.getName()];
  order.insert(&progress);
  progress.report.name = function.getName();
  progress.report.isKernel = isKernel(function);
  bool isOurs =
      progress.func && progress.func->getParentOp() == *workspace.code;
  workspace.current = isOurs ? progress.func.getLoc()
                             : getFunctionLocation(function, workspace.file);
  if (progress.func || hasFailed() ||
      failed(setRoute(progress, getNeedsOfIR(options, /*isNative=*/false))))
    return Next::Skip;
  if (!StringRef(workspace.target.features).contains("+real-true16"))
    avoidHalfRegisters(function, workspace.getMachine());
  progress.report.isel = workspace.usesGlobalISel ? "llvm-global" : "llvm";
  if (options.isel == Selector::Auto && !triesNativeSelector())
    progress.report.iselReason = "the pipeline has no gcn-select";
  return Next::Run;
}

bool Backend::isScheduled(Function &function) {
  return functions[function.getName()].isScheduled;
}

void Backend::visitPrepared(Module &module) {
  links.nameGlobals();
  deleted->report(module, workspace.target.chip, workspace.file);
}

void Backend::visitFinished(MachineFunction &code) {
  if (!options.isUnchecked &&
      succeeded(checkImmediates(code, workspace.current)) && options.verify)
    (void)verifyMachineCode(code, workspace.current, "before the emitter");
  FunctionReport &report = functions[code.getName()].report;
  report.resources = Resources::of(code);
  MemoryBufferRef input(workspace.source, workspace.file.getFilename());
  if (options.reportsCode)
    report.code = summarize(code, options.reportsPressure ? std::optional(input)
                                                          : std::nullopt);
}

void Backend::visitSymbols(MCContext &symbols) {
  const Chip &chip =
      cantFail(Chip::get(workspace.target.chip, workspace.target.features));
  for (Progress *progress : order)
    if (FunctionReport &report = progress->report; report.resources)
      report.resources->addTotals(report.name, symbols, chip);
}

//===----------------------------------------------------------------------===//
// Running LLVM's pipeline
//===----------------------------------------------------------------------===//

LogicalResult Backend::runSlice(const PipelineSlice &slice) {
  llvmTime = workspace.timing.nest(llvmTimer);
  deleted.emplace(*workspace.ir);
  pipeline.emplace(workspace.getMachine(), slice,
                   static_cast<PipelineHooks &>(*this), outputStream);
  pipeline->run(*workspace.ir);
  pipeline.reset();
  llvmTime.stop();
  workspace.current = workspace.file;
  return failure(hasFailed());
}

LogicalResult Backend::prepare() {
  PipelineSlice slice;
  slice.onlyPrepares = isPrepared = true;
  return runSlice(slice);
}

LogicalResult Backend::run() {
  if (failed(startRoutes()))
    return failure();
  PipelineSlice slice;
  slice.from = Stage::Final;
  slice.to = stop;
  for (const Function &function : *workspace.ir) {
    if (function.isDeclarationForLinker())
      continue;
    runsPastStop |= stop >= Stage::AllocatedEarly && !isKernel(function);
    FuncOp func = functions[function.getName()].func;
    std::optional<Stage> stage;
    if (func)
      stage = func.getStage();
    slice.from = std::min(slice.from, stage);
    slice.to = std::max(slice.to, stage);
  }
  // Module passes have nothing to do for signatures.
  slice.isPrepared = isPrepared || slice.from;
  slice.verifiesIR = options.verify;
  if (!stop || runsPastStop)
    slice.to.reset();
  if (!stop)
    slice.output = options.getOutputKind() == OutputKind::Assembly
                       ? CodeGenFileType::AssemblyFile
                       : CodeGenFileType::ObjectFile;
  return runSlice(slice);
}
