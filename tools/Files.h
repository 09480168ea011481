//===- Files.h - The tools' input and output --------------------*- C++ -*-===//

#ifndef GCN_TOOLS_FILES_H
#define GCN_TOOLS_FILES_H

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

namespace gcn {

inline llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
readFile(llvm::StringRef path) {
  llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>> file =
      llvm::MemoryBuffer::getFileOrSTDIN(path, /*IsText=*/false,
                                         /*RequiresNullTerminator=*/false);
  if (!file)
    return llvm::createFileError(path, file.getError());
  return std::move(*file);
}

/// A regular file is replaced in one step, or not at all.
inline llvm::Error writeFile(llvm::StringRef path, llvm::StringRef contents) {
  llvm::SmallString<128> real;
  if (path == "-" || llvm::sys::fs::real_path(path, real))
    real = path;
  llvm::sys::fs::file_status status;
  if (path != "-" && (llvm::sys::fs::status(real, status) ||
                      llvm::sys::fs::is_regular_file(status)))
    return llvm::writeToOutput(real, [&](llvm::raw_ostream &out) {
      out << contents;
      return llvm::Error::success();
    });
  std::error_code problem;
  llvm::raw_fd_ostream out(path, problem);
  if (!problem)
    (out << contents).flush(), problem = out.error();
  out.clear_error();
  return problem ? llvm::createFileError(path, problem)
                 : llvm::Error::success();
}

} // namespace gcn

#endif // GCN_TOOLS_FILES_H
