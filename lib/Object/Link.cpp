//===- Link.cpp - From an object to a code object -------------------------===//

#include "gcn/Object/Link.h"

#include "lld/Common/Driver.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileOutputBuffer.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/Parallel.h"
#include "llvm/Support/SaveAndRestore.h"

#include "lld/Common/TargetOptionsCommandFlags.h"
#include <mutex>

using namespace llvm;

LLD_HAS_DRIVER(elf)

// LLD resets every global LLVM option, the host's too, and registers options
// such as `mcpu`, which ends a host that has its own. The build sends both
// calls here with the linker's --wrap. Only link-time optimisation, which a
// code object never needs, reads those options.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" void __wrap__ZN4llvm2cl25ResetAllOptionOccurrencesEv() {}
extern "C" void __wrap__ZN4llvm7codegen20RegisterCodeGenFlagsC1Ev() {}
// NOLINTEND(readability-identifier-naming)
TargetOptions lld::initTargetOptionsFromCodeGenFlags() { return {}; }
std::optional<Reloc::Model> lld::getRelocModelFromCMModel() { return {}; }
std::optional<CodeModel::Model> lld::getCodeModelFromCMModel() { return {}; }
std::string lld::getCPUStr() { return {}; }
std::vector<std::string> lld::getMAttrs() { return {}; }

/// Guards LLD, which has global state, and `linked`.
static std::mutex linkerMutex;
static std::string *linked;

namespace {
class MemoryOutput : public FileOutputBuffer {
public:
  MemoryOutput(StringRef path, size_t size)
      : FileOutputBuffer(path), bytes(size, 0) {}

  uint8_t *getBufferStart() const override {
    return reinterpret_cast<uint8_t *>(bytes.data());
  }
  uint8_t *getBufferEnd() const override {
    return getBufferStart() + bytes.size();
  }
  size_t getBufferSize() const override { return bytes.size(); }
  Error commit() override {
    *linked = std::move(bytes);
    return Error::success();
  }

private:
  mutable std::string bytes;
};
} // namespace

// LLD's calls of FileOutputBuffer::create come here too. The real one takes
// over the host's signal handlers for good, and leaks a little for each file.
Expected<std::unique_ptr<FileOutputBuffer>>
createLinkerOutput(StringRef path, size_t size, unsigned flags) __asm__(
    "__wrap__ZN4llvm16FileOutputBuffer6createENS_9StringRefEmj");
Expected<std::unique_ptr<FileOutputBuffer>>
createLinkerOutput(StringRef path, size_t size, unsigned flags) {
  return std::make_unique<MemoryOutput>(path, size);
}

/// The causes in LLD's messages, without the names of temporary files.
static std::string summarize(StringRef messages) {
  SmallVector<StringRef> causes;
  for (StringRef line : split(messages, '\n'))
    if (line.consume_front("ld.lld: error: "))
      causes.push_back(line);
  return join(causes, "; ");
}

Expected<std::string> gcn::linkCodeObject(StringRef object) {
  // LLD reads only files.
  SmallString<128> input;
  std::error_code problem = sys::fs::createTemporaryFile("gcn", "o", input);
  FileRemover remover(input, !problem);
  if (!problem) {
    raw_fd_ostream stream(input, problem);
    if (!problem) {
      stream << object;
      stream.close();
      problem = stream.error();
    }
    stream.clear_error();
  }
  if (problem)
    return createStringError("cannot write a temporary file for the linker: " +
                             problem.message());

  static bool canRun = true;
  std::lock_guard lock(linkerMutex);
  if (!canRun)
    return createStringError("the linker crashed earlier in this process");
  std::string output, messages;
  raw_string_ostream stream(messages);
  SaveAndRestore destination(linked, &output);
  SaveAndRestore threads(parallel::strategy);
  lld::Result result =
      lld::lldMain({"ld.lld", "-shared", "--no-undefined", "--threads=1",
                    input.c_str(), "-o", "/dev/null"},
                   stream, stream, {{lld::Gnu, &lld::elf::link}});
  canRun = result.canRunAgain;
  if (result.retCode)
    return createStringError("cannot link the code object: " +
                             summarize(messages));
  return output;
}
