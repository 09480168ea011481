//===- Linker.cpp - LLD without its global effects ------------------------===//

#include "gcn/Bridge/Linker.h"

#include "lld/Common/Driver.h"
#include "lld/Common/TargetOptionsCommandFlags.h"
#include "llvm/Support/FileOutputBuffer.h"
#include "llvm/Support/Parallel.h"
#include "llvm/Support/SaveAndRestore.h"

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

bool gcn::runLinker(ArrayRef<const char *> arguments, std::string &output,
                    raw_ostream &messages) {
  static bool canRun = true;
  std::lock_guard lock(linkerMutex);
  if (!canRun) {
    messages << "ld.lld: error: the linker crashed earlier in this process";
    return false;
  }
  SaveAndRestore destination(linked, &output);
  SaveAndRestore threads(parallel::strategy);
  lld::Result result = lld::lldMain(arguments, messages, messages,
                                    {{lld::Gnu, &lld::elf::link}});
  canRun = result.canRunAgain;
  return !result.retCode;
}
