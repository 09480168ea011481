//===- Compiler.h - The whole backend in one call ---------------*- C++ -*-===//
//
// A compile keeps to contexts of its own, so any number may run at once. It
// reports all failures as diagnostics, even those on which LLVM would end the
// process.
//
//===----------------------------------------------------------------------===//

#ifndef GCN_DRIVER_COMPILER_H
#define GCN_DRIVER_COMPILER_H

#include "gcn/Driver/Options.h"
#include "gcn/Report/Report.h"

#include "mlir/IR/Diagnostics.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace gcn {

struct Diagnostic {
  mlir::DiagnosticSeverity severity;
  /// `file:line:column: error: cause`, and any notes on further lines.
  std::string text;
  /// The same in parts: the cause with its notes, and its place. The line is 0
  /// for a whole file.
  std::string message, file;
  unsigned line = 0, column = 0;
};

struct CompileResult {
  /// All diagnostics, each ended by a newline.
  std::string getMessages() const;

  bool succeeded = false;
  /// Empty after a failure.
  std::string output;
  std::vector<Diagnostic> diagnostics;
  Report report;
};

/// Compiles MLIR, LLVM IR or Machine IR. The buffer's name appears in messages,
/// and its extension, if it has a known one, gives the format.
CompileResult compile(llvm::MemoryBufferRef input,
                      const CompileOptions &options);

/// Compiles a gpu.module, a gcn.module or a builtin module, and leaves it as it
/// is.
CompileResult compile(mlir::Operation *module, const CompileOptions &options);

/// Turns machine code, as Machine IR or gcn, into the other form or into
/// bytecode. It runs no pass and no stage check.
CompileResult translate(llvm::MemoryBufferRef input,
                        const CompileOptions &options);

/// Gives as its output the passes that a kernel gets from stage `banked` on,
/// one to a line.
CompileResult printPipeline(const CompileOptions &options);

} // namespace gcn

#endif // GCN_DRIVER_COMPILER_H
