//===- LaunchFile.h - Launches described in JSON ----------------*- C++ -*-===//
//
// docs/simulator.md describes the format.
//
//===----------------------------------------------------------------------===//

#ifndef GCN_SIM_LAUNCHFILE_H
#define GCN_SIM_LAUNCHFILE_H

#include "gcn/Sim/Array.h"
#include "gcn/Sim/Simulator.h"

#include <memory>

namespace gcn::sim {

class LaunchFile {
public:
  struct Buffer {
    /// Such as "argument 1, x.npy", and the stem of the file to save it in.
    std::string title, stem;
    /// What the kernel works on, and what that must be afterwards.
    Array contents, expected;
    /// Absent if the kernel must leave the buffer as it is.
    std::optional<Tolerance> tolerance;
    /// False if the kernel may leave anything there.
    bool isChecked = true;
  };

  /// Reads the file and the arrays that it names.
  static llvm::Expected<LaunchFile> read(llvm::StringRef path);

  /// Its arguments point into the buffers.
  const Launch &getLaunch() const { return launch; }
  llvm::ArrayRef<std::unique_ptr<Buffer>> getBuffers() const { return buffers; }

  /// After a run: one text for each buffer that is not as expected.
  std::vector<std::string> findMismatches() const;

private:
  friend class LaunchFileReader;

  Launch launch;
  std::vector<std::unique_ptr<Buffer>> buffers;
};

} // namespace gcn::sim

#endif // GCN_SIM_LAUNCHFILE_H
