//===- Link.cpp - From an object to a code object -------------------------===//

#include "gcn/Object/Link.h"
#include "gcn/Bridge/Linker.h"
#include "gcn/Bridge/Target.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/ELF.h"
#include "llvm/Support/FileUtilities.h"

using namespace llvm;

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

  std::string output, messages;
  raw_string_ostream stream(messages);
  if (!runLinker({"ld.lld", "-shared", "--no-undefined", "--threads=1",
                  input.c_str(), "-o", "/dev/null"},
                 output, stream))
    return createStringError("cannot link the code object: " +
                             summarize(messages));
  return output;
}

unsigned gcn::readCodeObjectVersion(StringRef output) {
  if (output.starts_with(ELF::ElfMagic))
    return 4 + output[ELF::EI_ABIVERSION] - ELF::ELFABIVERSION_AMDGPU_HSA_V4;
  unsigned version = defaultCodeObjectVersion;
  output.split(".amdhsa_code_object_version ")
      .second.consumeInteger(10, version);
  return version;
}
