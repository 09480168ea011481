//===- Read.cpp - From a file of patterns to PDL --------------------------===//

#include "gcn/Passes/Patterns.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

using namespace llvm;
using namespace gcn;

/// The text of gcn/Patterns.pdll, so that the library needs no file beside it.
static constexpr StringLiteral declarations =
#include "gcn/Patterns.pdll.inc"
    ;

static constexpr unsigned maxNesting = 1000;

/// MLIR's parser recurses once for each open bracket.
static bool nestsTooDeeply(StringRef text) {
  unsigned depth = 0;
  return any_of(text, [&](char c) {
    depth += StringRef("([{<").contains(c);
    depth -= depth && StringRef(")]}>").contains(c);
    return depth > maxNesting;
  });
}

static Expected<std::string> readText(const Twine &path) {
  ErrorOr<std::unique_ptr<MemoryBuffer>> file = MemoryBuffer::getFile(path);
  if (!file)
    return createFileError(path, file.getError());
  StringRef text = (*file)->getBuffer();
  text.consume_front("\xef\xbb\xbf");
  return text.str();
}

/// Not with writeToOutput, which would take over the host's signal handlers.
static std::error_code writeDeclarations(const Twine &path) {
  std::error_code problem;
  raw_fd_ostream out(path.str(), problem);
  if (problem)
    return problem;
  out << declarations;
  out.close();
  problem = out.error();
  out.clear_error();
  return problem;
}

static Expected<std::string> translatePDLL(StringRef path) {
  ErrorOr<std::string> tool =
      sys::findProgramByName("mlir-pdll", {GCN_LLVM_TOOLS_DIR});
  if (!tool)
    return createStringError("PDLL needs " GCN_LLVM_TOOLS_DIR
                             "/mlir-pdll; install mlir-22-tools");
  SmallString<128> folder;
  if (std::error_code problem = sys::fs::createUniqueDirectory("gcn", folder))
    return createStringError("cannot make a temporary folder: " +
                             problem.message());
  scope_exit remover([&] { (void)sys::fs::remove_directories(folder); });
  (void)sys::fs::create_directory(folder + "/gcn");
  if (std::error_code problem =
          writeDeclarations(folder + "/gcn/Patterns.pdll"))
    return createStringError("cannot write a temporary file: " +
                             problem.message());

  std::string output = (folder + "/out").str(), log = (folder + "/log").str();
  std::string problem;
  StringRef beside = sys::path::parent_path(path);
  if (!sys::ExecuteAndWait(*tool,
                           {*tool, "-x=mlir", "-I", folder, "-I",
                            beside.empty() ? "." : beside, "--", path},
                           std::nullopt, {StringRef(), output, log}, 0, 0,
                           &problem))
    return readText(output);
  std::string messages = expectedToOptional(readText(log)).value_or("");
  return createStringError("mlir-pdll refuses '" + path + "':\n" +
                           StringRef(messages + problem).trim());
}

Expected<PatternFile> PatternFile::read(StringRef path) {
  Expected<std::string> text = readText(path);
  if (text && sys::path::extension(path).equals_insensitive(".pdll"))
    text = translatePDLL(path);
  if (!text)
    return text.takeError();
  if (nestsTooDeeply(*text))
    return createStringError("in '" + path +
                             "', brackets nest deeper than the limit of " +
                             Twine(maxNesting));
  return PatternFile{path.str(), std::move(*text)};
}
