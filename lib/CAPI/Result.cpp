//===- Result.cpp - What a call of the C API returns ----------------------===//

#include "Result.h"

using namespace gcn;
using Severity = mlir::DiagnosticSeverity;

GcnResult::GcnResult(CompileResult result)
    : compiled(std::move(result)),
      status(compiled.succeeded ? GcnStatusSuccess : GcnStatusError),
      messages(compiled.getMessages()) {
  for (const Diagnostic &one : compiled.diagnostics)
    diagnostics.push_back(
        {one.severity == Severity::Error     ? GcnSeverityError
         : one.severity == Severity::Warning ? GcnSeverityWarning
                                             : GcnSeverityRemark,
         one.message.c_str(), one.file.c_str(), one.line, one.column});
}

static CompileResult makeFailure(GcnStatus status, std::string cause) {
  CompileResult result;
  result.diagnostics.push_back(
      {Severity::Error,
       (status == GcnStatusFault ? "fault: " : "error: ") + cause, cause});
  return result;
}

GcnResult::GcnResult(GcnStatus status, const llvm::Twine &cause)
    : GcnResult(makeFailure(status, cause.str())) {
  this->status = status;
}

GcnStatus gcnResultGetStatus(const GcnResult *result) { return result->status; }

const char *gcnResultGetMessages(const GcnResult *result) {
  return result->messages.c_str();
}

const GcnDiagnostic *gcnResultGetDiagnostic(const GcnResult *result,
                                            size_t index) {
  return index < result->diagnostics.size() ? &result->diagnostics[index]
                                            : nullptr;
}

const char *gcnResultGetOutput(const GcnResult *result, size_t *size) {
  const std::string &output =
      result->printed.empty() ? result->compiled.output : result->printed;
  if (size)
    *size = output.size();
  return output.c_str();
}

const char *gcnResultGetReport(const GcnResult *result,
                               GcnReportFormat format) {
  // By GcnReportFormat.
  static constexpr std::array printers = {
      &Report::printTable, &Report::printJSON, &Report::printHTML};
  if (result->compiled.output.empty() || size_t(format) >= printers.size())
    return nullptr;
  std::lock_guard lock(result->reportMutex);
  auto [entry, isNew] = result->reports.try_emplace(format);
  llvm::raw_string_ostream out(entry->second);
  if (isNew)
    (result->compiled.report.*printers[format])(out);
  return entry->second.c_str();
}

void gcnResultDestroy(GcnResult *result) { delete result; }
