//===- Input.cpp - From bytes to a module ---------------------------------===//

#include "Optimize.h"
#include "Readers.h"
#include "gcn/Bridge/IRLinks.h"
#include "gcn/Bridge/MIRFile.h"

#include "gcn/Bridge/Guards.h"
#include "gcn/Dialect/Banked.h"
#include "gcn/Machine/Chip.h"
#include "gcn/Support/Text.h"
#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/IR/Verifier.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/ELF.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/AutoUpgrade.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using namespace gcn;

namespace {
enum class Language { MLIR, LLVMIR, MachineIR, Assembly };
} // namespace

Unit::Unit(StringRef name, const InputOptions &options)
    : options(options), context(mlir::MLIRContext::Threading::DISABLED),
      file(cast<mlir::FileLineColLoc>(getFileLocation(context, name))),
      irDiagnostics(irContext, file) {}

Unit::~Unit() { releaseObjects(); }

void Unit::releaseObjects() {
  while (!objects.empty())
    objects.pop_back();
}

TargetMachine &Unit::getMachine() {
  if (!machine)
    machine = createTargetMachine(
        target, {options.optLevel, usesGlobalISel, options.fusesFloatOps});
  return *machine;
}

gcn::ModuleOp Unit::getCode() {
  mlir::OpBuilder builder(&context);
  if (!code)
    code = ModuleOp::create(
        builder, file, ChipAttr::get(&context, target.chip, target.features));
  return *code;
}

static Language findLanguage(StringRef name, StringRef text) {
  StringRef extension = sys::path::extension(name);
  for (auto [known, language] : {std::pair(".mlir", Language::MLIR),
                                 {".ll", Language::LLVMIR},
                                 {".mir", Language::MachineIR},
                                 {".s", Language::Assembly},
                                 {".amdgcn", Language::Assembly}})
    if (extension.equals_insensitive(known))
      return language;
  static const Regex startOfLLVMIR(
      "^([;@$]|(target|source_filename|define|declare|attributes|module asm) |"
      "%[^=]*= *type |![^=]*= *(distinct )?!(\\{|DI))");
  // No other language has lines that start with such a directive.
  for (StringRef line : split(text, '\n'))
    if (line.ltrim().starts_with(".amd"))
      return Language::Assembly;
    else if (!line.trim().empty() &&
             !is_contained(StringRef(".;/"), line.ltrim()[0]))
      break;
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
static LogicalResult checkNesting(Unit &unit, StringRef text,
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
                 unit.file.getFilename(), text.take_front(at).count('\n') + 1,
                 at - text.rfind('\n', at)))
             << "brackets nest deeper than the limit of " << maxNesting;
  }
  return success();
}

std::optional<TargetName> gcn::getAskedTarget(Unit &unit) {
  return report(TargetName::parse(unit.options.chip, unit.options.features),
                unit.file);
}

LogicalResult gcn::settleModule(Unit &unit, const TargetName &asked,
                                std::optional<unsigned> version) {
  if (failed(verifyIR(*unit.ir, unit.file)))
    return failure();
  if (all_of(*unit.ir, std::mem_fn(&Function::isDeclarationForLinker)))
    return emitError(unit.file, "the input defines no function");
  std::optional<TargetName> target =
      report(settleTarget(*unit.ir, asked), unit.file);
  if (!target)
    return failure();
  unit.target = *target;
  guardModule(*unit.ir, cantFail(Chip::get(target->chip)));
  return settleCodeObjectVersion(unit, version);
}

static LogicalResult acceptIR(Unit &unit) {
  unit.hasOrdinaryCode = true;
  std::optional<TargetName> asked = getAskedTarget(unit);
  if (!asked || failed(settleModule(unit, *asked)))
    return failure();
  if (!needsDeviceLibraries(unit))
    return success();
  return failure(failed(linkDeviceLibraries(unit, {})) ||
                 failed(optimize(unit)));
}

static LogicalResult readBitcode(Unit &unit, MemoryBufferRef input) {
  Expected<std::unique_ptr<Module>> module =
      parseBitcodeFile(input, unit.irContext, ParserCallbacks(getDataLayout));
  if (!module)
    return emitError(unit.file, "cannot read this LLVM bitcode: ")
           << toString(module.takeError());
  unit.ir = std::move(*module);
  return acceptIR(unit);
}

static LogicalResult readLLVMText(Unit &unit, MemoryBufferRef input) {
  SMDiagnostic error;
  unit.ir = parseIRText(input, error, unit.irContext);
  if (unit.ir)
    return acceptIR(unit);
  report(error, unit.context);
  return failure();
}

static LogicalResult readMachineIR(Unit &unit, MemoryBufferRef input) {
  std::optional<TargetName> target = getAskedTarget(unit);
  if (!target)
    return failure();
  unit.code = importMIR(input,
                        {*target, unit.options.startAt,
                         /*needsCertainStage=*/unit.runsPasses},
                        unit.context);
  return failure(!unit.code || failed(mlir::verify(*unit.code)));
}

static LogicalResult acceptCode(Unit &unit) {
  ModuleOp code = *unit.code;
  std::optional<TargetName> asked = getAskedTarget(unit);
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
    unit.usesGlobalISel |=
        func.getStage() == Stage::Banked && !func->hasAttr(nativeAttrName);
  }
  unit.target = {chip.getName().str(), chip.getFeatures().str()};
  unit.ir = loadLLVMModule(code, unit.irContext);
  return success(unit.ir && succeeded(settleCodeObjectVersion(unit)));
}

static LogicalResult readSource(Unit &unit, MemoryBufferRef input) {
  StringRef name = input.getBufferIdentifier();
  std::optional<std::string> decoded =
      report(decodeText(input.getBuffer()), unit.file);
  if (!decoded)
    return failure();
  std::string &text = unit.make<std::string>(std::move(*decoded));
  if (StringRef(text).contains('\0'))
    return emitError(unit.file, "this is neither text, nor MLIR bytecode, "
                                "nor LLVM bitcode, nor a code object");
  unit.source = text;
  Language language = findLanguage(name, text);
  if (failed(checkNesting(unit, text, language)))
    return failure();
  if (language == Language::Assembly)
    return readAssembly(unit, {text, name});
  if (language == Language::MachineIR)
    return readMachineIR(unit, {text, name});
  return language == Language::MLIR ? readMLIR(unit, {text, name})
                                    : readLLVMText(unit, {text, name});
}

static LogicalResult checkStart(Unit &unit) {
  std::optional<Stage> start = unit.options.startAt;
  if (!start)
    return success();
  if (unit.hasOrdinaryCode)
    return emitError(unit.file, "--start-at is for machine code, and this "
                                "input has not been selected");
  for (FuncOp func : unit.code->getOps<FuncOp>())
    if (getMainStage(func.getStage()) != getMainStage(*start))
      return emitError(func.getLoc(), "this function is at stage ")
             << stringifyStage(func.getStage()) << ", not at "
             << stringifyStage(*start);
  return success();
}

LogicalResult gcn::readInput(Unit &unit, MemoryBufferRef input) {
  if (input.getBufferSize() > maxInputBytes)
    return emitError(unit.file, "the input is larger than the limit of ")
           << (maxInputBytes >> 20) << " MiB";
  ArrayRef<uint8_t> bytes = arrayRefFromStringRef(input.getBuffer());
  LogicalResult result = failure();
  if (bytes.size() >= 4 && isBitcode(bytes.begin(), bytes.end()))
    result = readBitcode(unit, input);
  else if (input.getBuffer().starts_with(ELF::ElfMagic))
    result = readObject(unit, input.getBuffer());
  else if (mlir::isBytecode(input))
    result = readMLIR(unit, input);
  else
    result = readSource(unit, input);
  if (!unit.assembled.empty())
    return result;
  return failure(failed(result) || failed(checkStart(unit)) ||
                 (unit.isResumed() && failed(acceptCode(unit))));
}
