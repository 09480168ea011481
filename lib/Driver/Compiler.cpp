//===- Compiler.cpp - The whole backend in one call -----------------------===//

#include "gcn/Driver/Compiler.h"
#include "Input.h"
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
  Stage first = workspace.code ? Stage::Final : Stage::Banked;
  if (workspace.code)
    for (FuncOp func : workspace.code->getOps<FuncOp>())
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
  if (failed(readInput(workspace, input)))
    return failure();
  warnOfUnreachedStages(workspace);
  bool isMachineCode = static_cast<bool>(workspace.code);
  std::optional<Stage> stop = options.getOutputStage();
  auto &backend = workspace.make<Backend>(workspace);
  for (FuncOp func : workspace.code->getOps<FuncOp>())
    backend.adopt(func);
  if (options.jobs != 1 && workspace.inlineInsts.empty() && !stop &&
      !isMachineCode && failed(compileInParallel(workspace, backend)))
    return failure();
  if (failed(backend.run(stop)))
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
  workspace.onlyTranslates = true;
  if (failed(readInput(workspace, input)))
    return failure();
  if (!workspace.code)
    return emitError(workspace.file,
                     "this is not machine code; gcnc --stop-at makes that");
  raw_string_ostream out(result.output);
  return printCode(workspace, out);
}

static CompileResult runJob(decltype(run) job, MemoryBufferRef input,
                            const CompileOptions &options) {
  CompileResult result;
  std::shared_ptr<Workspace> workspace;
  result.succeeded = succeeded(
      Workspace::run(workspace, input.getBufferIdentifier(), options,
                     [&](Workspace &own) { return job(own, input, result); }));
  result.diagnostics = std::move(workspace->diagnostics);
  if (!result.succeeded)
    result.output.clear();
  return result;
}

CompileResult gcn::compile(MemoryBufferRef input,
                           const CompileOptions &options) {
  return runJob(run, input, options);
}

CompileResult gcn::translate(MemoryBufferRef input,
                             const CompileOptions &options) {
  return runJob(runTranslation, input, options);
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
