//===- Workspace.cpp - What one thread of a compile owns ------------------===//

#include "Workspace.h"
#include "GPUTarget.h"
#include "Recovery.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/OptBisect.h"
#include "llvm/Support/BuryPointer.h"

using namespace llvm;
using namespace gcn;
using Severity = mlir::DiagnosticSeverity;

Workspace::Workspace(StringRef inputName, const CompileOptions &options)
    : Unit(inputName, options), options(options), current(file) {
  usesGlobalISel = options.isel == Selector::LLVMGlobal;
  isLinked = options.getOutputKind() == OutputKind::CodeObject;
  tracksLines = options.emitsLines ||
                (options.reportsPressure && !options.getOutputStage());
  context.printOpOnDiagnostic(false);
  context.getDiagEngine().registerHandler(
      [this](mlir::Diagnostic &diagnostic) { record(diagnostic); });
  // A user's pattern may name an instruction that nothing has built yet.
  if (options.passes.empty())
    GCNDialect::loadOnDemand(context);
  else
    context.loadDialect<GCNDialect>();
  attachTargetInterface(context);
}

//===----------------------------------------------------------------------===//
// Messages
//===----------------------------------------------------------------------===//

static StringRef getLabel(Severity severity) {
  switch (severity) {
  case Severity::Error:
    return "error";
  case Severity::Warning:
    return "warning";
  case Severity::Remark:
    return "remark";
  case Severity::Note:
    return "note";
  }
  llvm_unreachable("unknown severity");
}

static void quoteLine(raw_ostream &out, StringRef source, unsigned line,
                      unsigned column) {
  while (--line && !source.empty())
    source = source.split('\n').second;
  StringRef text = source.split('\n').first.rtrim();
  constexpr size_t longestQuote = 200;
  if (text.empty() || text.size() > longestQuote || !all_of(text, isPrint))
    return;
  out << '\n' << text << '\n';
  out.indent(std::clamp<size_t>(column, 1, text.size() + 1) - 1) << '^';
}

static std::string getCause(mlir::Diagnostic &diagnostic) {
  if (auto function = dyn_cast<mlir::NameLoc>(diagnostic.getLocation()))
    return "in '" + function.getName().str() + "': " + diagnostic.str();
  return diagnostic.str();
}

mlir::FileLineColLoc Workspace::getPlace(mlir::Diagnostic &diagnostic) const {
  auto place = diagnostic.getLocation()->findInstanceOf<mlir::FileLineColLoc>();
  return place ? place : file;
}

void Workspace::print(raw_ostream &out, mlir::Diagnostic &diagnostic) const {
  mlir::FileLineColLoc place = getPlace(diagnostic);
  bool isInInput = place.getFilename() == file.getFilename();
  if (!isInInput)
    out << file.getFilename().getValue() << ": ";
  out << place.getFilename().getValue();
  if (place.getLine())
    out << ':' << place.getLine() << ':' << place.getColumn();
  out << ": " << getLabel(diagnostic.getSeverity()) << ": ";
  out << getCause(diagnostic);
  if (isInInput && place.getLine())
    quoteLine(out, source, place.getLine(), place.getColumn());
}

void Workspace::record(mlir::Diagnostic &diagnostic) {
  sawError |= diagnostic.getSeverity() == Severity::Error;
  std::string text;
  raw_string_ostream out(text);
  print(out, diagnostic);
  size_t notes = text.size();
  for (mlir::Diagnostic &note : diagnostic.getNotes())
    print(out << '\n', note);
  mlir::FileLineColLoc place = getPlace(diagnostic);
  diagnostics.push_back({diagnostic.getSeverity(), text,
                         getCause(diagnostic) + text.substr(notes),
                         place.getFilename().str(), place.getLine(),
                         place.getColumn()});
}

//===----------------------------------------------------------------------===//
// Ending early
//===----------------------------------------------------------------------===//

void Workspace::stopIfCancelled() const {
  if (options.isCancelled && options.isCancelled())
    abandonJob("the compile was cancelled");
}

namespace {
/// LLVM asks it before each pass that it could leave out.
class CancellationGate : public OptPassGate {
public:
  explicit CancellationGate(const Workspace &workspace)
      : workspace(workspace) {}
  bool isEnabled() const override { return true; }
  bool shouldRunPass(StringRef, StringRef) const override {
    workspace.stopIfCancelled();
    return true;
  }

private:
  const Workspace &workspace;
};
} // namespace

static void watchForCancellation(Workspace &workspace) {
  workspace.irContext.setOptPassGate(
      workspace.make<CancellationGate>(workspace));
  workspace.context.registerActionHandler(
      [&workspace](function_ref<void()> run, const mlir::tracing::Action &) {
        workspace.stopIfCancelled();
        run();
      });
}

LogicalResult Workspace::run(std::shared_ptr<Workspace> &workspace,
                             StringRef inputName, const CompileOptions &options,
                             function_ref<LogicalResult(Workspace &)> job) {
  LogicalResult result = failure();
  workspace = std::make_shared<Workspace>(inputName, options);
  if (options.isCancelled)
    watchForCancellation(*workspace);
  auto recover = [&](std::optional<StringRef> reason) {
    if (reason) {
      emitError(workspace->current, *reason);
      return;
    }
    emitError(
        workspace->current,
        workspace->ir || workspace->code
            ? "the code generator crashed on this input; --verify may show why"
            : "reading this input crashed; it may be corrupt, or nest too "
              "deeply");
    // Its state may be too broken to take apart.
    BuryPointer(new std::shared_ptr(workspace));
  };
  auto runTimed = [&] {
    // Timers belong to the thread that makes them.
    workspace->timers.clear();
    workspace->timers.setEnabled(options.instrumentation.timesPasses);
    workspace->timing = workspace->timers.getRootScope();
    result = job(*workspace);
  };
  runRecoverably(runTimed, recover);
  return failure(failed(result) || workspace->hasErrors());
}
