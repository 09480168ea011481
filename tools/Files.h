//===- Files.h - The tools' input and output --------------------*- C++ -*-===//

#ifndef GCN_TOOLS_FILES_H
#define GCN_TOOLS_FILES_H

#include "llvm/Support/Error.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

#include <mutex>
#include <set>
#include <vector>

namespace gcn {

/// All that one run of a tool reads and writes. Outputs are kept in memory
/// until commit(), so a run that fails changes no file. The path `-` is
/// standard input or output. Only one such object may exist at a time.
class Files {
public:
  /// Counts as inputs the response files of the command line, and all files
  /// that the library reads from now on.
  explicit Files(llvm::ArrayRef<const char *> commandLine = {});
  ~Files();

  void addInput(llvm::StringRef path);
  /// A stream may never end, so it is cut off a little past `limit` bytes. Up
  /// to that size, a null byte follows the contents.
  llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> read(llvm::StringRef path,
                                                           size_t limit);

  /// Takes what commit() will write to `path`. Fails if that is an input or
  /// another output, under any name. `role` is for the message: "the report".
  llvm::Expected<llvm::raw_ostream &> addOutput(llvm::StringRef path,
                                                const llvm::Twine &role);
  /// The same check, for a file that other code writes.
  llvm::Error reserveOutput(llvm::StringRef path, const llvm::Twine &role);

  /// Writes the outputs, and forgets them. It writes through links and into
  /// pipes and devices, and keeps each file's mode and owner. No file changes
  /// until there has been room for all.
  llvm::Error commit();

private:
  class Output;
  llvm::Error checkIsNoInput(const Output &output);

  std::mutex inputMutex;
  std::set<llvm::sys::fs::UniqueID> inputs;
  std::vector<std::unique_ptr<Output>> outputs;
};

} // namespace gcn

#endif // GCN_TOOLS_FILES_H
