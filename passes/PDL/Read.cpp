//===- Read.cpp - From a file of patterns to PDL --------------------------===//

#include "gcn/Passes/Patterns.h"
#include "gcn/Support/FileReads.h"
#include "gcn/Support/Text.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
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

/// Not with writeToOutput, which would take over the host's signal handlers.
static Error writeText(const Twine &path, StringRef text) {
  std::error_code problem;
  raw_fd_ostream out(path.str(), problem);
  if (!problem) {
    out << text;
    out.close();
    problem = out.error();
    out.clear_error();
  }
  return problem ? createFileError(path, problem) : Error::success();
}

/// `rule` is make's `TARGET: FILE...`, with spaces in names left unescaped.
static void noteIncludes(StringRef rule, StringRef ownFolder) {
  std::string path;
  for (StringRef word : split(rule.split(": ").second.trim(), ' ')) {
    path += (path.empty() ? "" : " ") + word.str();
    if (!sys::fs::is_regular_file(path))
      continue;
    if (!StringRef(path).starts_with(ownFolder))
      noteFileRead(path);
    path.clear();
  }
}

/// mlir-pdll cannot read a byte-order mark, so it gets the text of `path` on
/// standard input, and the name is put back into what it prints.
static Expected<std::string> translatePDLL(StringRef path, StringRef text) {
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
  std::string input = (folder + "/in").str(), output = (folder + "/out").str(),
              log = (folder + "/log").str(), rule = (folder + "/rule").str();
  (void)sys::fs::create_directory(folder + "/gcn");
  if (Error error = writeText(folder + "/gcn/Patterns.pdll", declarations))
    return error;
  if (Error error = writeText(input, text))
    return error;

  std::string problem;
  StringRef beside = sys::path::parent_path(path);
  int status =
      sys::ExecuteAndWait(*tool,
                          {*tool, "-x=mlir", "-o", output, "-d", rule, "-I",
                           folder, "-I", beside.empty() ? "." : beside},
                          std::nullopt, {input, log, log}, /*SecondsToWait=*/0,
                          /*MemoryLimit=*/0, &problem);
  Expected<std::string> printed = readText(status ? log : output);
  if (!printed)
    return printed;
  if (status)
    return createStringError(
        "mlir-pdll refuses '" + path + "':\n" +
        StringRef(join(split(*printed, "<stdin>"), path) + problem).trim());
  Expected<std::string> includes = readText(rule);
  if (!includes)
    return includes;
  noteIncludes(*includes, folder);
  std::string escaped;
  raw_string_ostream out(escaped);
  printEscapedString(path, out);
  return join(split(*printed, "<stdin>"), escaped);
}

Expected<PatternFile> PatternFile::read(StringRef path) {
  noteFileRead(path);
  Expected<std::string> text = readText(path);
  if (text && sys::path::extension(path).equals_insensitive(".pdll"))
    text = translatePDLL(path, *text);
  if (!text)
    return text.takeError();
  if (nestsTooDeeply(*text))
    return createStringError("in '" + path +
                             "', brackets nest deeper than the limit of " +
                             Twine(maxNesting));
  return PatternFile{path.str(), std::move(*text)};
}
