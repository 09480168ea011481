//===- MIRText.cpp - A .mir file, made fit for LLVM's parser --------------===//

#include "MIRText.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/YAMLParser.h"

using namespace llvm;
using namespace gcn;

std::string gcn::widenImplicitVCC(StringRef text) {
  constexpr StringLiteral narrow = "$vcc_lo";
  std::string widened = text.str();
  for (size_t at = 0; (at = text.find(narrow, at)) != StringRef::npos; ++at) {
    StringRef line = text.slice(text.rfind('\n', at) + 1, at);
    StringRef marks = line.substr(line.rfind(',') + 1);
    if (marks.contains("implicit") && !line.contains("INLINEASM"))
      widened.replace(at, narrow.size(), "$vcc   ");
  }
  return widened;
}

static bool isInstruction(StringRef code) {
  return !code.empty() &&
         none_of(ArrayRef<StringRef>{";", "#", "}", "bb.",
                                     "liveins:", "successors:"},
                 [&](StringRef start) { return code.starts_with(start); });
}

static std::string unquote(StringRef scalar) {
  SourceMgr sources;
  sources.setDiagHandler([](const SMDiagnostic &, void *) {});
  yaml::Stream stream(scalar, sources);
  SmallString<32> storage;
  auto *node = dyn_cast_or_null<yaml::ScalarNode>(stream.begin()->getRoot());
  return node ? node->getValue(storage).str() : "";
}

MIRText::MIRText(StringRef source) {
  Function current;
  bool isInBody = false;
  auto endDocument = [&] {
    if (current.line)
      functions.push_back(std::move(current));
    current = Function();
    current.offset = text.size();
  };
  unsigned number = 0;
  for (StringRef rawLine : split(source, '\n')) {
    StringRef line = rawLine.rtrim('\r'), rest = line;
    ++number;
    isInBody &= line.empty() || isSpace(line.front());
    if (isInBody && isInstruction(line.trim())) {
      current.instructions.emplace_back(number,
                                        line.size() - line.ltrim().size() + 1);
    } else if (line.starts_with("---")) {
      endDocument();
    } else if (rest.consume_front(notePrefix)) {
      current.note = rest;
    } else if (line.starts_with("failedISel:")) {
      line = "";
    } else if (rest.consume_front("name:")) {
      current.name = unquote(rest);
      current.line = number;
    } else if (line.starts_with("body:")) {
      // The parser ends the process on code that does not verify, unless the
      // code has this mark.
      text += "failedISel: true\n";
      addedLines.push_back(number + addedLines.size());
      isInBody = true;
    }
    (text += line) += '\n';
  }
  endDocument();
}

void MIRText::widenImplicitVCC(size_t function) {
  size_t begin = functions[function].offset;
  StringRef part = StringRef(text).slice(
      begin, function + 1 < functions.size() ? functions[function + 1].offset
                                             : text.size());
  text.replace(begin, part.size(), gcn::widenImplicitVCC(part));
}

unsigned MIRText::getSourceLine(unsigned line) const {
  return line - (lower_bound(addedLines, line) - addedLines.begin());
}
