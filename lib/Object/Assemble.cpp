//===- Assemble.cpp - From assembly to an object --------------------------===//

#include "gcn/Bridge/Diagnostics.h"
#include "gcn/Machine/Chip.h"
#include "gcn/Object/Assembly.h"

#include "llvm/MC/MCAsmBackend.h"
#include "llvm/MC/MCAsmInfo.h"
#include "llvm/MC/MCCodeEmitter.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCObjectFileInfo.h"
#include "llvm/MC/MCObjectWriter.h"
#include "llvm/MC/MCParser/AsmLexer.h"
#include "llvm/MC/MCParser/MCTargetAsmParser.h"
#include "llvm/MC/MCStreamer.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/MCTargetOptions.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/SourceMgr.h"

#include <mutex>

using namespace llvm;
using namespace gcn;

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" void LLVMInitializeAMDGPUAsmParser();

/// The first word after a directive that starts a line.
static StringRef findArgument(StringRef text, StringRef directive) {
  for (size_t at = 0; (at = text.find(directive, at)) != StringRef::npos; ++at)
    if (StringRef before = text.take_front(at).rtrim(" \t");
        before.empty() || before.back() == '\n')
      return text.substr(at + directive.size())
          .ltrim(" \t\"")
          .take_until([](char c) { return c <= ' ' || c == '"' || c == ';'; });
  return "";
}

Expected<TargetName> gcn::findAssemblyTarget(StringRef text, TargetName asked) {
  StringRef id = findArgument(text, ".amdgcn_target").split("--").second;
  if (!id.empty()) {
    Expected<TargetName> own = TargetName::parse(id, asked.features);
    if (!own)
      return own;
    if (!asked.chip.empty() && asked.chip != own->chip)
      return createStringError("conflicting targets: the assembly is for " +
                               own->chip + ", but the target is " + asked.chip);
    asked = *own;
  }
  if (asked.chip.empty())
    return createStringError("the assembly has no .amdgcn_target; choose a "
                             "target, as in --mcpu=gfx942");
  if (findArgument(text, ".amdhsa_wavefront_size32") == "0" &&
      !StringRef(asked.features).contains("wavefrontsize"))
    asked.features +=
        asked.features.empty() ? "+wavefrontsize64" : ",+wavefrontsize64";
  return asked;
}

/// Refuses text on which the parser would not end: a string or a comment that
/// swallows the ends of statements, or a count that fills all memory.
static bool checkTokens(const SourceMgr &sources, const MCAsmInfo &syntax) {
  constexpr uint64_t mostRepeats = 1 << 24, mostZeros = uint64_t{1} << 32;
  StringRef text = sources.getMemoryBuffer(1)->getBuffer(), last;
  AsmLexer lexer(syntax);
  lexer.setBuffer(text);
  for (AsmToken token = lexer.Lex(); token.isNot(AsmToken::Eof);
       token = lexer.Lex()) {
    StringRef problem;
    if ((token.is(AsmToken::String) && token.getString().contains('\n')) ||
        (token.is(AsmToken::Error) && token.getString().end() >= text.end()))
      problem = "this string or comment is not closed";
    else if (token.is(AsmToken::Integer) &&
             is_contained(
                 {".fill", ".rept", ".org", ".skip", ".space", ".zero"},
                 last) &&
             token.getAPIntVal().ugt(last == ".zero" ? mostZeros : mostRepeats))
      problem = "this count is past the limit: 2^24, or 2^32 for .zero";
    if (!problem.empty()) {
      sources.PrintMessage(token.getLoc(), SourceMgr::DK_Error, problem);
      return false;
    }
    last = token.getString();
  }
  return true;
}

std::optional<std::string> gcn::assemble(MemoryBufferRef text,
                                         const TargetName &name,
                                         mlir::MLIRContext &context) {
  const Target &target = getLLVMTarget();
  static std::once_flag initialized;
  std::call_once(initialized, LLVMInitializeAMDGPUAsmParser);
  SourceMgr sources;
  // After an error in an operand the parser skips to the end of a statement,
  // and never stops if the text ends first.
  sources.AddNewSourceBuffer(
      MemoryBuffer::getMemBufferCopy((text.getBuffer() + "\n\n\n").str(),
                                     text.getBufferIdentifier()),
      SMLoc());
  sources.setDiagHandler(
      [](const SMDiagnostic &message, void *to) {
        report(message, *static_cast<mlir::MLIRContext *>(to));
      },
      &context);

  Triple triple(hsaTriple);
  MCTargetOptions options;
  std::unique_ptr<MCAsmInfo> syntax(
      target.createMCAsmInfo(getRegisterInfo(), triple, options));
  if (!checkTokens(sources, *syntax))
    return std::nullopt;
  std::unique_ptr<MCSubtargetInfo> subtarget(
      target.createMCSubtargetInfo(triple, name.chip, name.features));
  MCContext symbols(triple, syntax.get(), &getRegisterInfo(), subtarget.get(),
                    &sources, &options);
  symbols.setDiagnosticHandler([&](const SMDiagnostic &message, auto &&...) {
    report(message, context);
  });
  std::unique_ptr<MCObjectFileInfo> sections(
      target.createMCObjectFileInfo(symbols, /*PIC=*/true));
  symbols.setObjectFileInfo(sections.get());

  SmallString<0> object;
  raw_svector_ostream out(object);
  std::unique_ptr<MCAsmBackend> backend(
      target.createMCAsmBackend(*subtarget, getRegisterInfo(), options));
  std::unique_ptr<MCObjectWriter> writer = backend->createObjectWriter(out);
  std::unique_ptr<MCStreamer> streamer(target.createMCObjectStreamer(
      triple, symbols, std::move(backend), std::move(writer),
      std::unique_ptr<MCCodeEmitter>(
          target.createMCCodeEmitter(getInstrInfo(), symbols)),
      *subtarget));
  std::unique_ptr<MCAsmParser> parser(
      createMCAsmParser(sources, symbols, *streamer, *syntax));
  std::unique_ptr<MCTargetAsmParser> instructions(
      target.createMCAsmParser(*subtarget, *parser, getInstrInfo(), options));
  parser->setTargetParser(*instructions);
  if (parser->Run(/*NoInitialTextSection=*/false) || symbols.hadError())
    return std::nullopt;
  return std::string(object);
}
