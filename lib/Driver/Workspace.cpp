//===- Workspace.cpp - What one thread of a compile owns ------------------===//

#include "Workspace.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/BuryPointer.h"
#include "llvm/Support/CrashRecoveryContext.h"
#include "llvm/Support/thread.h"
#include "llvm/Target/TargetMachine.h"

#include <csignal>
#include <mutex>

using namespace llvm;
using namespace gcn;
using Severity = mlir::DiagnosticSeverity;

Workspace::Workspace(StringRef inputName, const CompileOptions &options)
    : options(options), context(mlir::MLIRContext::Threading::DISABLED),
      file(getFileLocation(context, inputName)), current(file),
      irDiagnostics(irContext, file),
      usesGlobalISel(options.isel == Selector::LLVMGlobal) {
  context.printOpOnDiagnostic(false);
  context.getDiagEngine().registerHandler(
      [this](mlir::Diagnostic &diagnostic) { record(diagnostic); });
  // A user's pattern may name an instruction that nothing has built yet.
  if (options.passes.empty())
    GCNDialect::loadOnDemand(context);
  else
    context.loadDialect<GCNDialect>();
}

Workspace::~Workspace() { releaseObjects(); }

void Workspace::releaseObjects() {
  while (!objects.empty())
    objects.pop_back();
}

TargetMachine &Workspace::getMachine() {
  if (!machine)
    machine = createTargetMachine(
        target, {options.optLevel, usesGlobalISel, options.fusesFloatOps});
  return *machine;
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
  return place ? place : cast<mlir::FileLineColLoc>(file);
}

void Workspace::print(raw_ostream &out, mlir::Diagnostic &diagnostic) const {
  auto input = cast<mlir::FileLineColLoc>(file);
  mlir::FileLineColLoc place = getPlace(diagnostic);
  bool isInInput = place.getFilename() == input.getFilename();
  if (!isInInput)
    out << input.getFilename().getValue() << ": ";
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
// Fatal errors
//===----------------------------------------------------------------------===//

/// Where this thread wants the reason for a fatal error.
static thread_local std::optional<std::string> *fatalReason = nullptr;

static void handleFatalError(void *, const char *reason, bool) {
  CrashRecoveryContext *recovery = CrashRecoveryContext::GetCurrent();
  if (!fatalReason || !recovery) {
    errs() << "LLVM ERROR: " << reason << '\n';
    return;
  }
  *fatalReason = reason;
  recovery->HandleExit(1);
}

namespace {
/// LLVM's handlers are for the whole process, so they are in place only while
/// some compile runs.
class HandlerScope {
public:
  HandlerScope() {
    std::lock_guard lock(mutex);
    if (users++)
      return;
    install_fatal_error_handler(handleFatalError);
    CrashRecoveryContext::Enable();
    // After a stack overflow, the handler needs a stack of its own.
    struct sigaction action;
    sigaction(SIGSEGV, nullptr, &action);
    action.sa_flags |= SA_ONSTACK;
    sigaction(SIGSEGV, &action, nullptr);
  }
  ~HandlerScope() {
    std::lock_guard lock(mutex);
    if (--users)
      return;
    CrashRecoveryContext::Disable();
    remove_fatal_error_handler();
  }

private:
  static inline std::mutex mutex;
  static inline unsigned users = 0;
};
} // namespace

LogicalResult Workspace::run(std::shared_ptr<Workspace> &workspace,
                             StringRef inputName, const CompileOptions &options,
                             function_ref<LogicalResult(Workspace &)> job) {
  constexpr unsigned stackBytes = 256 << 20;
  HandlerScope handlers;
  LogicalResult result = failure();
  std::vector<char> handlerStack(64 << 10);
  thread(std::optional(stackBytes), [&] {
    stack_t stack = {};
    stack.ss_sp = handlerStack.data();
    stack.ss_size = handlerStack.size();
    sigaltstack(&stack, nullptr);
    workspace = std::make_shared<Workspace>(inputName, options);
    std::optional<std::string> reason;
    fatalReason = &reason;
    if (CrashRecoveryContext().RunSafely([&] { result = job(*workspace); }))
      return;
    if (reason) {
      // The lines after the first are the operands of what was not selected.
      emitError(workspace->current, "LLVM gives up: ")
          << StringRef(*reason).trim().split('\n').first.str();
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
  }).join();
  return failure(failed(result) || workspace->hasErrors());
}
