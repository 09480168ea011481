//===- Lifted.cpp - Code that came from an object -------------------------===//

#include "Lifted.h"
#include "Route.h"
#include "gcn/Bridge/Pipeline.h"
#include "gcn/Bridge/Translate.h"
#include "gcn/Dialect/Banked.h"
#include "gcn/Dialect/Liveness.h"
#include "gcn/Object/Assembly.h"
#include "gcn/Object/CodeObject.h"
#include "gcn/Object/Link.h"
#include "gcn/Passes/Passes.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/CodeGen/MachineFunction.h"

using namespace llvm;
using namespace gcn;

namespace {
class LiftedBackend : PipelineHooks {
public:
  explicit LiftedBackend(Workspace &workspace)
      : workspace(workspace), options(workspace.options), links(*workspace.ir),
        passContext(
            workspace.getCode()->getDialect()->addInterface<PassContext>()) {}

  LogicalResult runPasses();
  LogicalResult finish();
  LogicalResult emit(std::string &output);
  std::vector<FunctionReport> takeReports();

private:
  struct Progress {
    FuncOp func;
    FunctionReport report;
    std::string listing;
    /// One past the highest register that it names.
    LiveRegisters used;
  };

  Next enter(Function &) override { return Next::Skip; }
  Next visit(MachineFunction &code, Stage cut) override;
  LogicalResult accept(Progress &progress, MachineFunction &code);
  LogicalResult checkResources(const CodeObject::Function &kernel);

  Workspace &workspace;
  const CompileOptions &options;
  IRLinks links;
  PassContext &passContext;
  MapVector<StringRef, Progress> functions;
};
} // namespace

/// Our own rewrites and checks run only with the user's: the code may be
/// anyone's.
LogicalResult LiftedBackend::runPasses() {
  Needs needs;
  needs.start = Stage::Final;
  mlir::FailureOr<Route> route =
      planRoute(options, needs, Stage::Final, workspace.context);
  if (failed(route))
    return failure();
  for (FuncOp func : workspace.code->getOps<FuncOp>()) {
    if (func.getStage() != Stage::Final)
      return emitError(func.getLoc(),
                       "code from an object stays at stage final");
    FunctionLog log;
    passContext.log = &log;
    workspace.context.exitMultiThreadedExecution();
    LogicalResult result =
        hasUserPasses(options, Stage::Final)
            ? route->front().passes.run(func)
            : success(succeeded(RegisterLiveness::compute(func)));
    workspace.context.enterMultiThreadedExecution();
    if (failed(result))
      return failure();
    Progress &progress = functions[func.getSymName()] = {func};
    progress.report = {func.getSymName().str(), func.getKernel(), "input",
                       "input"};
    progress.report.rewrites = std::move(log.rewrites);
  }
  return success();
}

static LiveRegisters countNamedRegisters(const MachineFunction &code) {
  LiveRegisters used;
  for (const MachineBasicBlock &block : code)
    for (const MachineInstr &instr : block.instrs())
      for (const MachineOperand &operand : instr.explicit_operands())
        if (PhysReg reg(operand.isReg() ? operand.getReg().id() : 0);
            reg.isGeneral()) {
          Span span = reg.getSpan();
          unsigned &count = span.getBank() == Bank::SGPR   ? used.sgprs
                            : span.getBank() == Bank::VGPR ? used.vgprs
                                                           : used.agprs;
          count = std::max<unsigned>(count, span.getFirstWord() +
                                                divideCeil(span.size, 2));
        }
  return used;
}

LogicalResult LiftedBackend::accept(Progress &progress, MachineFunction &code) {
  FuncOp func = progress.func;
  if (options.getOutputStage()) {
    if (!func->removeDiscardableAttr(needsWaitsAttrName))
      return success();
    mlir::OwningOpRef<FuncOp> completed = importFunction(
        code, Stage::Final, *workspace.code, links, func.getLoc());
    if (completed)
      func.getBody().takeBody(completed->getBody());
    return success(bool(completed));
  }
  progress.used = countNamedRegisters(code);
  MemoryBufferRef input(workspace.source, workspace.file.getFilename());
  if (options.reportsCode)
    progress.report.code = summarize(
        code, options.reportsPressure ? std::optional(input) : std::nullopt);
  raw_string_ostream out(progress.listing);
  if (Error error = printListing(code, out))
    return emitError(func.getLoc(), "in '")
           << code.getName() << "': " << toString(std::move(error));
  return success();
}

PipelineHooks::Next LiftedBackend::visit(MachineFunction &code, Stage cut) {
  Progress &progress = functions[code.getName()];
  bool needsWaits = progress.func->hasAttr(needsWaitsAttrName);
  if (workspace.hasErrors() ||
      (cut == Stage::Allocated &&
       (failed(restoreState(progress.func, code, links)) ||
        failed(exportFunction(progress.func, code, links)))))
    return Next::Skip;
  if (cut == Stage::Allocated)
    return needsWaits ? Next::Run : Next::Skip;
  (void)accept(progress, code);
  return Next::Skip;
}

LogicalResult LiftedBackend::finish() {
  PipelineSlice slice;
  slice.isPrepared = slice.onlyAddsWaits = true;
  slice.from = Stage::Allocated;
  slice.to = Stage::Final;
  raw_null_ostream unused;
  Pipeline(workspace.getMachine(), slice, *this, unused).run(*workspace.ir);
  return failure(workspace.hasErrors());
}

/// A pass may have named a register that the descriptor does not ask for.
LogicalResult
LiftedBackend::checkResources(const CodeObject::Function &kernel) {
  using namespace amdhsa;
  Progress &progress = functions[kernel.name];
  const Chip &chip = progress.func.getTarget();
  const kernel_descriptor_t &descriptor = *kernel.descriptor;
  LiveRegisters used = progress.used;
  unsigned vectors =
      getDescriptorGranule(chip) *
      (1 + AMDHSA_BITS_GET(descriptor.compute_pgm_rsrc1,
                           COMPUTE_PGM_RSRC1_GRANULATED_WORKITEM_VGPR_COUNT));
  unsigned scalars =
      8 *
      (1 + AMDHSA_BITS_GET(descriptor.compute_pgm_rsrc1,
                           COMPUTE_PGM_RSRC1_GRANULATED_WAVEFRONT_SGPR_COUNT));
  unsigned vgprs = vectors, agprs = vectors;
  if (sharesVectorBudget(chip)) {
    unsigned firstAGPR =
        4 * (1 + AMDHSA_BITS_GET(descriptor.compute_pgm_rsrc3,
                                 COMPUTE_PGM_RSRC3_GFX90A_ACCUM_OFFSET));
    vgprs = used.agprs ? firstAGPR : vectors;
    agprs = vectors - std::min(vectors, firstAGPR);
  }
  if (used.vgprs > vgprs || used.agprs > agprs ||
      (chip.getGeneration() < 10 && used.sgprs > alignTo(scalars, 16)))
    return emitError(progress.func.getLoc(), "'")
           << kernel.name
           << "' names registers beyond those that its descriptor asks for";
  progress.report.resources = {used.sgprs + chip.getExtraSGPRs(true, false),
                               used.vgprs,
                               used.agprs,
                               0,
                               0,
                               descriptor.private_segment_fixed_size,
                               descriptor.group_segment_fixed_size};
  return success();
}

LogicalResult LiftedBackend::emit(std::string &output) {
  std::string text;
  raw_string_ostream out(text);
  auto lines =
      (*workspace.code)->getAttrOfType<mlir::ArrayAttr>(objectAttrName);
  if (!lines || !all_of(lines, IsaPred<mlir::StringAttr>))
    return emitError(workspace.code->getLoc())
           << objectAttrName << " must be an array of strings";
  // The first two name the target and the version.
  auto printLines = [&](ArrayRef<mlir::Attribute> some) {
    for (mlir::Attribute line : some)
      out << cast<mlir::StringAttr>(line).getValue() << '\n';
  };
  ArrayRef<mlir::Attribute> header = lines.getValue().take_front(2);
  printLines(header);
  out << "\t.text\n";
  for (const Progress &progress : make_second_range(functions))
    out << progress.listing;
  printCodeEnd(functions.front().second.func.getTarget(), out);
  printLines(lines.getValue().drop_front(header.size()));

  std::optional<std::string> object =
      assemble({text, "<listing>"}, workspace.target, workspace.context);
  std::optional<std::string> linked =
      object ? report(linkCodeObject(*object), workspace.file) : std::nullopt;
  std::optional<CodeObject> parts =
      linked ? report(CodeObject::read(*linked), workspace.file) : std::nullopt;
  if (!parts)
    return failure();
  for (const CodeObject::Function &function : parts->functions)
    if (function.descriptor && functions.contains(function.name) &&
        failed(checkResources(function)))
      return failure();
  OutputKind kind = options.getOutputKind();
  output = kind == OutputKind::Assembly ? text
           : kind == OutputKind::Object ? *object
                                        : *linked;
  return success();
}

std::vector<FunctionReport> LiftedBackend::takeReports() {
  std::vector<FunctionReport> reports;
  for (Progress &progress : make_second_range(functions))
    reports.push_back(std::move(progress.report));
  return reports;
}

LogicalResult gcn::compileLifted(Workspace &workspace, CompileResult &result) {
  std::optional<Stage> stop = workspace.options.getOutputStage();
  if (stop && stop != Stage::Final)
    return emitError(workspace.file, "code from an object is past stage ")
           << stringifyStage(*stop);
  auto &backend = workspace.make<LiftedBackend>(workspace);
  if (failed(backend.runPasses()) || failed(backend.finish()) ||
      (!stop && failed(backend.emit(result.output))))
    return failure();
  result.report = {workspace.target.chip, workspace.target.features,
                   backend.takeReports()};
  return success();
}
