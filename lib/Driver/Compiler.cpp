//===- Compiler.cpp - The whole backend in one call -----------------------===//

#include "gcn/Driver/Compiler.h"
#include "Lifted.h"
#include "Parallel.h"
#include "gcn/Bridge/MIRFile.h"
#include "gcn/Object/Link.h"

#include "mlir/Bytecode/BytecodeWriter.h"
#include "mlir/IR/BuiltinOps.h"

using namespace llvm;
using namespace gcn;

std::string CompileResult::getMessages() const {
  std::string messages;
  for (const Diagnostic &diagnostic : diagnostics)
    (messages += diagnostic.text) += '\n';
  return messages;
}

static LogicalResult printCode(Workspace &workspace, raw_ostream &out) {
  OutputKind kind = workspace.options.getOutputKind();
  for (FuncOp func : workspace.code->getOps<FuncOp>())
    if (kind == OutputKind::MachineIR && func.getStage() == Stage::Banked &&
        func->hasAttr(nativeAttrName))
      return emitError(func.getLoc(),
                       "LLVM cannot read the native selector's banked code; "
                       "give --isel=llvm-global, or stop later");
  if (kind == OutputKind::MachineIR)
    return exportMIR(*workspace.code, out);
  auto &top = workspace.make<mlir::OwningOpRef<mlir::ModuleOp>>(
      mlir::ModuleOp::create(workspace.file));
  top->push_back(workspace.code.release());
  if (kind == OutputKind::Bytecode)
    return mlir::writeBytecodeToFile(*top, out);
  top->print(out, mlir::OpPrintingFlags().assumeVerified());
  return success();
}

static void warnOfUnreachedStages(Workspace &workspace) {
  const CompileOptions &options = workspace.options;
  if (options.stageExits)
    return;
  Stage first = workspace.hasOrdinaryCode ? Stage::Banked : Stage::Final;
  for (FuncOp func : workspace.getCode().getOps<FuncOp>())
    first = std::min(first, func.getStage());
  Stage last = std::max(first, options.stopAt.value_or(Stage::Final));
  auto warn = [&](const auto &added) {
    if (added.stage < first || added.stage > last)
      emitWarning(workspace.file, "this compile does not pass stage ")
          << stringifyStage(added.stage)
          << ", so what was added there is not run";
  };
  for_each(options.patterns, warn);
  for_each(options.passes, warn);
}

static LogicalResult run(Workspace &workspace, MemoryBufferRef input,
                         CompileResult &result) {
  const CompileOptions &options = workspace.options;
  if (Error error = options.check())
    return emitError(workspace.file, toString(std::move(error)));
  mlir::TimingScope reading = workspace.timing.nest("Reading the input");
  std::optional<Stage> stop = options.getOutputStage();
  workspace.onlyAssembles = !stop &&
                            options.getOutputKind() == OutputKind::CodeObject &&
                            options.passes.empty() &&
                            options.patterns.empty() && !options.reportsCode;
  if (failed(readInput(workspace, input)))
    return failure();
  reading.stop();
  if (!workspace.assembled.empty()) {
    result.output = workspace.assembled;
    result.report = {workspace.target.chip, workspace.target.features};
    return success();
  }
  warnOfUnreachedStages(workspace);
  if (workspace.getCode()->hasAttr(objectAttrName)) {
    if (failed(compileLifted(workspace, result)))
      return failure();
    raw_string_ostream out(result.output);
    return stop ? printCode(workspace, out) : success();
  }
  auto &backend = workspace.make<Backend>(workspace, stop);
  if (!stop && failed(compileInParallel(workspace, backend)))
    return failure();
  if (failed(backend.run()))
    return failure();
  result.report = {workspace.target.chip, workspace.target.features,
                   backend.takeReports()};

  if (stop) {
    workspace.code->setLlvmIr(backend.getLinks().print());
    raw_string_ostream out(result.output);
    return printCode(workspace, out);
  }
  if (options.getOutputKind() != OutputKind::CodeObject) {
    result.output = backend.getOutput();
    return success();
  }
  std::optional<std::string> linked =
      report(linkCodeObject(backend.getOutput()), workspace.file);
  result.output = std::move(linked).value_or("");
  return failure(result.output.empty());
}

static LogicalResult runTranslation(Workspace &workspace, MemoryBufferRef input,
                                    CompileResult &result) {
  if (!workspace.options.getOutputStage())
    return emitError(workspace.file, "a translation gives gcn or Machine IR");
  workspace.runsPasses = false;
  if (failed(readInput(workspace, input)))
    return failure();
  if (workspace.hasOrdinaryCode)
    return emitError(workspace.file,
                     "this is not machine code; gcnc --stop-at makes that");
  raw_string_ostream out(result.output);
  return printCode(workspace, out);
}

static LogicalResult runPrinting(Workspace &workspace, MemoryBufferRef,
                                 CompileResult &result) {
  const CompileOptions &options = workspace.options;
  if (Error error = options.check())
    return emitError(workspace.file, toString(std::move(error)));
  std::optional<TargetName> target =
      report(TargetName::parse(options.chip, options.features), workspace.file);
  if (!target || target->chip.empty())
    return target
               ? emitError(workspace.file, "the passes depend on the target; "
                                           "choose one, as in --mcpu=gfx942")
               : failure();
  mlir::FailureOr<Route> route =
      planRoute(options, getNeedsOfIR(options, triesNativeSelector(options)),
                options.getOutputStage(), workspace.context);
  raw_string_ostream out(result.output);
  if (succeeded(route))
    printRoute(*route, out);
  return route;
}

static CompileResult runJob(decltype(run) job, MemoryBufferRef input,
                            const CompileOptions &options) {
  CompileResult result;
  std::shared_ptr<Workspace> workspace;
  do {
    StringMap<std::string> declined;
    if (workspace)
      declined = std::move(workspace->declined);
    result.succeeded = succeeded(Workspace::run(
        workspace, input.getBufferIdentifier(), options, [&](Workspace &own) {
          own.declined = std::move(declined);
          return job(own, input, result);
        }));
  } while (workspace->mustRestart && !workspace->hasErrors());
  result.diagnostics = std::move(workspace->diagnostics);
  if (!result.succeeded)
    result.output.clear();
  return result;
}

CompileResult gcn::compile(MemoryBufferRef input,
                           const CompileOptions &options) {
  CompileResult result = runJob(run, input, options);
  // Following the lines of MLIR takes time, so only a compile that has found no
  // instruction is repeated with them. The native selector knows the op.
  auto lacksInstruction = [](const CompileResult &failed) {
    return !failed.succeeded && !failed.diagnostics.empty() &&
           (StringRef(failed.diagnostics.back().text)
                .contains("Cannot select") ||
            StringRef(failed.diagnostics.back().text)
                .contains("no instruction of"));
  };
  if (!lacksInstruction(result))
    return result;
  CompileOptions located;
  static_cast<InputOptions &>(located) = options;
  located.emitsLines = true;
  located.isel = Selector::Native;
  CompileResult again = runJob(run, input, located);
  if (lacksInstruction(again) && again.diagnostics.back().line)
    result.diagnostics.back() = again.diagnostics.back();
  return result;
}

CompileResult gcn::translate(MemoryBufferRef input,
                             const CompileOptions &options) {
  return runJob(runTranslation, input, options);
}

CompileResult gcn::printPipeline(const CompileOptions &options) {
  return runJob(runPrinting, {"", "gcnc"}, options);
}

CompileResult gcn::compile(mlir::Operation *module,
                           const CompileOptions &options) {
  // The copy stands alone, without the symbols and users around the module.
  mlir::OwningOpRef<mlir::ModuleOp> top =
      mlir::ModuleOp::create(module->getLoc());
  if (auto whole = dyn_cast<mlir::ModuleOp>(module))
    top = whole.clone();
  else
    top->push_back(module->clone());
  std::string bytecode;
  raw_string_ostream out(bytecode);
  (void)mlir::writeBytecodeToFile(*top, out);
  auto place = module->getLoc()->findInstanceOf<mlir::FileLineColLoc>();
  return compile(
      {bytecode, place ? place.getFilename().getValue() : "<module>"}, options);
}
