//===- Result.h - What a call of the C API returns --------------*- C++ -*-===//

#ifndef GCN_LIB_CAPI_RESULT_H
#define GCN_LIB_CAPI_RESULT_H

#include "gcn-c/GCN.h"
#include "gcn/Driver/Compiler.h"

#include <mutex>

struct GcnResult {
  explicit GcnResult(gcn::CompileResult compiled);
  /// A failure that has no place in a file.
  GcnResult(GcnStatus status, const llvm::Twine &cause);

  gcn::CompileResult compiled;
  GcnStatus status;
  std::string messages, printed;
  /// They point into `compiled`.
  std::vector<GcnDiagnostic> diagnostics;

  /// Each is printed when it is first asked for.
  mutable std::map<GcnReportFormat, std::string> reports;
  mutable std::mutex reportMutex;
};

#endif // GCN_LIB_CAPI_RESULT_H
