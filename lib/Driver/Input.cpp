//===- Input.cpp - From bytes to a module ---------------------------------===//

#include "Input.h"
#include "CodeObjectVersion.h"
#include "Optimize.h"
#include "gcn/Bridge/IRLinks.h"
#include "gcn/Bridge/MIRFile.h"

#include "gcn/Machine/Chip.h"
#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/IR/Verifier.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/AutoUpgrade.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;
using namespace gcn;

namespace {
enum class Language { MLIR, LLVMIR, MachineIR };
} // namespace

static Language findLanguage(StringRef name, StringRef text) {
  StringRef extension = sys::path::extension(name);
  for (auto [known, language] : {std::pair(".mlir", Language::MLIR),
                                 {".ll", Language::LLVMIR},
                                 {".mir", Language::MachineIR}})
    if (extension.equals_insensitive(known))
      return language;
  static const Regex startOfLLVMIR(
      "^([;@$]|(target|source_filename|define|declare|attributes|module asm) |"
      "%[^=]*= *type |![^=]*= *(distinct )?!(\\{|DI))");
  for (StringRef line : split(text, '\n')) {
    line = line.trim();
    if (line.starts_with("---"))
      return Language::MachineIR;
    // `#name = ` starts an MLIR alias, and `# ` a comment of Machine IR.
    if (!line.empty() && !line.starts_with("#"))
      return startOfLLVMIR.match(line.take_front(200)) ? Language::LLVMIR
                                                       : Language::MLIR;
  }
  return Language::MLIR;
}

/// The parsers recurse once for each open bracket.
static LogicalResult checkNesting(Workspace &workspace, StringRef text,
                                  Language language) {
  char commentStart = language == Language::MLIR ? '/' : ';';
  SmallString<64> open;
  for (size_t at = 0; at < text.size(); ++at) {
    char c = text[at];
    if (c == '"') {
      while (++at < text.size() && text[at] != '"' && text[at] != '\n')
        at += text[at] == '\\';
    } else if (c == commentStart &&
               (c == ';' || text.substr(at).starts_with("//"))) {
      at = std::min(text.find('\n', at), text.size());
    } else if (c == '(' || c == '[' || c == '{' || c == '<') {
      open.push_back(c);
    } else if (c == '>') {
      if (open.ends_with("<") && text[at - 1] != '-')
        open.pop_back();
    } else if (c == ')' || c == ']' || c == '}') {
      open.truncate(open.str().rtrim('<').size());
      open.truncate(std::max<size_t>(open.size(), 1) - 1);
    }
    if (open.size() > maxNesting)
      return emitError(mlir::FileLineColLoc::get(
                 cast<mlir::FileLineColLoc>(workspace.file).getFilename(),
                 text.take_front(at).count('\n') + 1,
                 at - text.rfind('\n', at)))
             << "brackets nest deeper than the limit of " << maxNesting;
  }
  return success();
}

static std::optional<TargetName> getAskedTarget(Workspace &workspace) {
  return report(
      TargetName::parse(workspace.options.chip, workspace.options.features),
      workspace.file);
}

static LogicalResult acceptIR(Workspace &workspace) {
  std::optional<TargetName> target = getAskedTarget(workspace);
  if (!target || failed(verifyIR(*workspace.ir, workspace.file)))
    return failure();
  if (all_of(*workspace.ir, std::mem_fn(&Function::isDeclarationForLinker)))
    return emitError(workspace.file, "the input defines no function");
  target = report(settleTarget(*workspace.ir, *target), workspace.file);
  if (!target)
    return failure();
  workspace.target = *target;
  if (failed(settleCodeObjectVersion(workspace, *workspace.ir)))
    return failure();
  if (!needsDeviceLibraries(workspace))
    return success();
  return failure(failed(linkDeviceLibraries(workspace, {})) ||
                 failed(optimize(workspace)));
}

static LogicalResult readBitcode(Workspace &workspace, MemoryBufferRef input) {
  Expected<std::unique_ptr<Module>> module = parseBitcodeFile(
      input, workspace.irContext, ParserCallbacks(getDataLayout));
  if (!module)
    return emitError(workspace.file, "cannot read this LLVM bitcode: ")
           << toString(module.takeError());
  workspace.ir = std::move(*module);
  return acceptIR(workspace);
}

static LogicalResult readLLVMText(Workspace &workspace, MemoryBufferRef input) {
  SMDiagnostic error;
  workspace.ir = parseIRText(input, error, workspace.irContext);
  if (workspace.ir)
    return acceptIR(workspace);
  report(error, workspace.context);
  return failure();
}

static LogicalResult readMachineIR(Workspace &workspace,
                                   MemoryBufferRef input) {
  std::optional<TargetName> target = getAskedTarget(workspace);
  if (!target)
    return failure();
  workspace.code = importMIR(input,
                             {*target, workspace.options.startAt,
                              /*needsCertainStage=*/!workspace.onlyTranslates},
                             workspace.context);
  return failure(!workspace.code || failed(mlir::verify(*workspace.code)));
}

static LogicalResult acceptCode(Workspace &workspace) {
  ModuleOp code = *workspace.code;
  std::optional<TargetName> asked = getAskedTarget(workspace);
  if (!asked)
    return failure();
  ChipAttr chip = code.getChip();
  if (!asked->chip.empty() && asked->chip != chip.getName())
    return emitError(code.getLoc(), "conflicting targets: the code is for ")
           << chip.getName() << ", but the target is " << asked->chip;
  if (code.getBody()->empty())
    return emitError(code.getLoc(), "the input defines no function");
  for (FuncOp func : code.getOps<FuncOp>()) {
    for (StringRef setting : split(asked->features, ','))
      if (!setting.empty() && func.getTarget().hasFeature(
                                  setting.drop_front()) != (setting[0] == '+'))
        return emitError(func.getLoc(), "conflicting targets: the code was not "
                                        "made for the feature ")
               << setting.str();
    workspace.usesGlobalISel |=
        func.getStage() == Stage::Banked && !func->hasAttr(nativeAttrName);
  }
  workspace.target = {chip.getName().str(), chip.getFeatures().str()};
  workspace.ir = loadLLVMModule(code, workspace.irContext);
  return success(workspace.ir &&
                 succeeded(settleCodeObjectVersion(workspace, *workspace.ir)));
}

static LogicalResult readText(Workspace &workspace, MemoryBufferRef input) {
  StringRef name = input.getBufferIdentifier();
  std::string &text = workspace.make<std::string>();
  ArrayRef<char> bytes(input.getBufferStart(), input.getBufferSize());
  if (!hasUTF16ByteOrderMark(bytes))
    text = input.getBuffer().substr(
        input.getBuffer().starts_with("\xef\xbb\xbf") ? 3 : 0);
  else if (!convertUTF16ToUTF8String(bytes, text))
    return emitError(workspace.file, "this is not valid UTF-16");
  if (StringRef(text).contains('\0'))
    return emitError(workspace.file, "this is neither text, nor MLIR bytecode, "
                                     "nor LLVM bitcode");
  workspace.source = text;
  Language language = findLanguage(name, text);
  if (failed(checkNesting(workspace, text, language)))
    return failure();
  if (language == Language::MachineIR)
    return readMachineIR(workspace, {text, name});
  return language == Language::MLIR ? readMLIR(workspace, {text, name})
                                    : readLLVMText(workspace, {text, name});
}

static LogicalResult checkStart(Workspace &workspace) {
  std::optional<Stage> start = workspace.options.startAt;
  if (!start)
    return success();
  if (!workspace.code)
    return emitError(workspace.file, "--start-at is for machine code, and this "
                                     "input has not been selected");
  for (FuncOp func : workspace.code->getOps<FuncOp>())
    if (getMainStage(func.getStage()) != getMainStage(*start))
      return emitError(func.getLoc(), "this function is at stage ")
             << stringifyStage(func.getStage()) << ", not at "
             << stringifyStage(*start);
  return success();
}

LogicalResult gcn::readInput(Workspace &workspace, MemoryBufferRef input) {
  if (input.getBufferSize() > maxInputBytes)
    return emitError(workspace.file, "the input is larger than the limit of ")
           << (maxInputBytes >> 20) << " MiB";
  ArrayRef<uint8_t> bytes = arrayRefFromStringRef(input.getBuffer());
  LogicalResult result = failure();
  if (bytes.size() >= 4 && isBitcode(bytes.begin(), bytes.end()))
    result = readBitcode(workspace, input);
  else if (mlir::isBytecode(input))
    result = readMLIR(workspace, input);
  else
    result = readText(workspace, input);
  return failure(failed(result) || failed(checkStart(workspace)) ||
                 (workspace.code && failed(acceptCode(workspace))));
}
