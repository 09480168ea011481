//===- Files.h - The tools' input and output --------------------*- C++ -*-===//

#ifndef GCN_TOOLS_FILES_H
#define GCN_TOOLS_FILES_H

#include "gcn/Driver/Compiler.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/SmallVectorMemoryBuffer.h"

namespace gcn {

/// A stream may never end, so it is cut off just past the size that a compile
/// refuses.
inline llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
readFile(llvm::StringRef path) {
  namespace fs = llvm::sys::fs;
  if (path != "-" && fs::is_regular_file(path)) {
    auto file = llvm::MemoryBuffer::getFile(path, /*IsText=*/false,
                                            /*RequiresNullTerminator=*/false);
    if (!file)
      return llvm::createFileError(path, file.getError());
    return std::move(*file);
  }
  llvm::Expected<fs::file_t> stream =
      path == "-" ? fs::getStdinHandle() : fs::openNativeFileForRead(path);
  if (!stream)
    return llvm::createFileError(path, stream.takeError());
  llvm::SmallVector<char, 0> bytes;
  std::array<char, 1 << 16> chunk;
  for (size_t size = 1; size && bytes.size() <= maxInputBytes;) {
    if (llvm::Error error = fs::readNativeFile(*stream, chunk).moveInto(size))
      return llvm::createFileError(path, std::move(error));
    bytes.append(chunk.begin(), chunk.begin() + size);
  }
  return std::make_unique<llvm::SmallVectorMemoryBuffer>(
      std::move(bytes), path == "-" ? "<stdin>" : path);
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
