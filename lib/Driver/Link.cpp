//===- Link.cpp - From an object to a code object -------------------------===//

#include "Link.h"

#include "lld/Common/Driver.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/MemoryBuffer.h"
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

/// The causes in LLD's messages, without the names of temporary files.
static std::string summarize(StringRef messages) {
  SmallVector<StringRef> causes;
  for (StringRef line : split(messages, '\n'))
    if (line.consume_front("ld.lld: error: "))
      causes.push_back(line);
  return join(causes, "; ");
}

Expected<std::string> gcn::linkCodeObject(StringRef object) {
  // LLD reads and writes only files.
  SmallString<128> input, output;
  std::error_code problem = sys::fs::createTemporaryFile("gcn", "o", input);
  FileRemover inputRemover(input, !problem);
  if (!problem)
    problem = sys::fs::createTemporaryFile("gcn", "hsaco", output);
  FileRemover outputRemover(output, !problem);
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

  std::string messages;
  raw_string_ostream stream(messages);
  {
    static std::mutex mutex;
    static bool canRun = true;
    std::lock_guard lock(mutex);
    if (!canRun)
      return createStringError("the linker crashed earlier in this process");
    SaveAndRestore threads(parallel::strategy);
    lld::Result result = lld::lldMain(
        {"ld.lld", "-shared", "--no-undefined", "--threads=1",
         "--no-mmap-output-file", input.c_str(), "-o", output.c_str()},
        stream, stream, {{lld::Gnu, &lld::elf::link}});
    canRun = result.canRunAgain;
    if (result.retCode)
      return createStringError("cannot link the code object: " +
                               summarize(messages));
  }
  ErrorOr<std::unique_ptr<MemoryBuffer>> linked = MemoryBuffer::getFile(output);
  if (!linked)
    return createFileError(output, linked.getError());
  return (*linked)->getBuffer().str();
}
