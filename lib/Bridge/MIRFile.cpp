//===- MIRFile.cpp - Machine IR as text -----------------------------------===//
//
// What LLVM's format cannot hold, the stage and HiddenInfo, goes into one
// comment a function, so that LLVM's tools still read the file.
//
//===----------------------------------------------------------------------===//

#include "gcn/Bridge/MIRFile.h"
#include "Fields.h"
#include "MIRText.h"
#include "gcn/Bridge/Checks.h"
#include "gcn/Bridge/Diagnostics.h"
#include "gcn/Bridge/FunctionInfo.h"
#include "gcn/Bridge/Translate.h"
#include "gcn/Dialect/StageCheck.h"
#include "gcn/Machine/Chip.h"

#include "mlir/AsmParser/AsmParser.h"
#include "llvm/CodeGen/MIRParser/MIRParser.h"
#include "llvm/CodeGen/MIRPrinter.h"
#include "llvm/CodeGen/MachineFrameInfo.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineModuleInfo.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/AMDGPUAddrSpace.h"
#include "llvm/Support/Regex.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using namespace gcn;

namespace {
struct Note {
  template <typename IO>
  void map(IO &io) {
    io("stage", stage);
    hidden.map(io);
  }

  std::string stage;
  HiddenInfo hidden;
};

class MIRReader {
public:
  MIRReader(MemoryBufferRef file, const MIRImportOptions &options,
            mlir::MLIRContext &context)
      : file(file), options(options), context(context) {}

  mlir::OwningOpRef<ModuleOp> read();

private:
  mlir::Location at(unsigned line, unsigned column = 1) const {
    return mlir::FileLineColLoc::get(&context, file.getBufferIdentifier(), line,
                                     column);
  }
  std::unique_ptr<MIRParser> openParser(const MIRText &text);
  std::optional<Stage> findStage(const MachineFunction &function,
                                 const Note &note, mlir::Location loc);
  LogicalResult readFunction(MachineFunction &function,
                             const MIRText::Function &source, ModuleOp module,
                             IRLinks &links);

  MemoryBufferRef file;
  const MIRImportOptions &options;
  mlir::MLIRContext &context;
  LLVMContext irContext;
};
} // namespace

static bool hasInstruction(const MachineFunction &function,
                           function_ref<bool(const MachineInstr &)> matches) {
  return any_of(function, [&](const MachineBasicBlock &block) {
    return any_of(block.instrs(), matches);
  });
}

std::optional<Stage> MIRReader::findStage(const MachineFunction &function,
                                          const Note &note,
                                          mlir::Location loc) {
  std::optional<Stage> recorded = symbolizeStage(note.stage);
  bool needsFrame = !function.getFrameInfo().isCalleeSavedInfoValid() &&
                    function.getFrameInfo().hasStackObjects();
  if (options.stage == Stage::Allocated &&
      (needsFrame || recorded == Stage::AllocatedEarly))
    return Stage::AllocatedEarly;
  if (options.stage == Stage::Selected && recorded == Stage::SelectedLate)
    return recorded;
  if (options.stage || recorded)
    return options.stage ? options.stage : recorded;

  const MachineFunctionProperties &properties = function.getProperties();
  if (properties.hasRegBankSelected() && !properties.hasSelected())
    return Stage::Banked;
  if (function.getRegInfo().getNumVirtRegs())
    return Stage::Selected;
  if (options.needsCertainStage) {
    emitError(loc) << "the stage of '" << function.getName()
                   << "' is not clear; give --start-at=allocated or "
                      "--start-at=final";
    return std::nullopt;
  }
  if (hasInstruction(function, [](const MachineInstr &instr) {
        return instr.getOpcode() == opcode::S_SET_VGPR_MSB;
      }))
    return Stage::Final;
  return needsFrame ? Stage::AllocatedEarly : Stage::Allocated;
}

static bool namesDynamicLDS(const Constant *constant,
                            const Function &function) {
  return any_of(constant->users(), [&](const User *user) {
    if (auto *instruction = dyn_cast<Instruction>(user))
      return instruction->getFunction() == &function;
    return isa<ConstantExpr>(user) &&
           namesDynamicLDS(cast<Constant>(user), function);
  });
}

/// Works out what a file from LLVM's own printer has lost.
static HiddenInfo deriveHiddenInfo(const MachineFunction &function,
                                   mlir::DictionaryAttr abi) {
  HiddenInfo hidden = HiddenInfo::of(function);
  // The hardware puts the system SGPRs directly after the user SGPRs.
  if (auto arguments = abi.getAs<mlir::DictionaryAttr>("argumentInfo"))
    for (StringRef name : {"privateSegmentWaveByteOffset", "workGroupInfo",
                           "workGroupIDZ", "workGroupIDY", "workGroupIDX"})
      if (auto argument = arguments.getAs<mlir::DictionaryAttr>(name))
        if (auto reg = argument.getAs<mlir::StringAttr>("reg"))
          if (StringRef number = reg.getValue(); number.consume_front("$sgpr"))
            number.getAsInteger(10, hidden.userSGPRs);

  const Function &ir = function.getFunction();
  for (const GlobalVariable &global : ir.getParent()->globals())
    hidden.usesDynamicLDS |=
        global.getAddressSpace() == AMDGPUAS::LOCAL_ADDRESS &&
        function.getDataLayout().getTypeAllocSize(global.getValueType()) == 0 &&
        namesDynamicLDS(&global, ir);
  const MachineFrameInfo &frame = function.getFrameInfo();
  for (int index = 0; index < frame.getObjectIndexEnd(); ++index)
    hidden.hasVariablesOnStack |= !frame.isSpillSlotObjectIndex(index);
  return hidden;
}

LogicalResult MIRReader::readFunction(MachineFunction &function,
                                      const MIRText::Function &source,
                                      ModuleOp module, IRLinks &links) {
  mlir::Location loc = at(source.line);
  Note note;
  if (!source.note.empty()) {
    auto entries = dyn_cast_if_present<mlir::DictionaryAttr>(
        mlir::parseAttribute(source.note, &context));
    if (!entries || FieldReader::read(entries, note))
      return emitError(loc, "cannot read the gcn comment of this function");
    note.hidden.applyTo(function);
  } else if (function.getFunction().getCallingConv() ==
             CallingConv::AMDGPU_KERNEL) {
    deriveHiddenInfo(function, importFunctionInfo(function, &context))
        .applyTo(function);
  }
  function.getProperties().resetFailedISel();
  std::optional<Stage> stage = findStage(function, note, loc);
  if (!stage || failed(verifyMachineCode(function, loc, "as it is written")))
    return failure();

  DenseMap<const MachineInstr *, unsigned> positions;
  for (const MachineBasicBlock &block : function)
    for (const MachineInstr &instr : block.instrs())
      positions.try_emplace(&instr, positions.size());
  FuncOp func =
      importFunction(function, *stage, module, links, loc,
                     [&](const MachineInstr &instr) -> mlir::LocationAttr {
                       if (positions.size() != source.instructions.size())
                         return loc;
                       auto [line, column] =
                           source.instructions[positions.lookup(&instr)];
                       return at(line, column);
                     });
  if (func)
    recordState(function, func, links);
  return success(func != nullptr);
}

std::unique_ptr<MIRParser> MIRReader::openParser(const MIRText &text) {
  return createMIRParser(
      MemoryBuffer::getMemBufferCopy(text.text, file.getBufferIdentifier()),
      irContext);
}

mlir::OwningOpRef<ModuleOp> MIRReader::read() {
  mlir::Location loc = getFileLocation(context, file.getBufferIdentifier());
  MIRText text(file.getBuffer());
  LLVMDiagnostics diagnostics(irContext, loc);
  diagnostics.mapLine = [&](unsigned line) { return text.getSourceLine(line); };

  // The functions cannot be parsed until the target is known.
  std::unique_ptr<MIRParser> parser = openParser(text);
  std::unique_ptr<Module> ir =
      parser ? parser->parseIRModule(getDataLayout) : nullptr;
  if (!ir)
    return nullptr;
  std::optional<TargetName> target =
      report(settleTarget(*ir, options.target), loc);
  if (!target)
    return nullptr;
  std::unique_ptr<TargetMachine> machine = createTargetMachine(*target);
  for (auto [index, source] : enumerate(text.functions)) {
    const Function *function = ir->getFunction(source.name);
    Attribute own =
        function ? function->getFnAttribute("target-features") : Attribute();
    Expected<const Chip &> chip =
        Chip::get(target->chip,
                  own.isValid() ? own.getValueAsString() : target->features);
    if (!chip) {
      emitError(at(source.line), toString(chip.takeError()));
      return nullptr;
    }
    if (chip->getLanes() == 32)
      text.widenImplicitVCC(index);
  }

  parser = openParser(text);
  ir = parser->parseIRModule(getDataLayout);
  cantFail(settleTarget(*ir, *target));
  MachineModuleInfo functions(machine.get());
  if (parser->parseMachineFunctions(*ir, functions) ||
      diagnostics.hasErrors() || failed(verifyIR(*ir, loc)))
    return nullptr;

  mlir::OpBuilder builder(&context);
  mlir::OwningOpRef<ModuleOp> module = ModuleOp::create(
      builder, loc, ChipAttr::get(&context, target->chip, target->features));
  IRLinks links(*ir);
  links.nameGlobals();
  for (Function &function : *ir) {
    if (function.isDeclarationForLinker())
      continue;
    MachineFunction *code = functions.getMachineFunction(function);
    const auto source = find_if(text.functions, [&](const auto &one) {
      return one.name == function.getName();
    });
    if (!code || source == text.functions.end()) {
      emitError(loc) << "'" << function.getName() << "' has no machine code";
      return nullptr;
    }
    if (failed(readFunction(*code, *source, *module, links)))
      return nullptr;
  }
  if (module->getBody()->empty()) {
    emitError(loc, "the input defines no function");
    return nullptr;
  }
  module->setLlvmIr(links.print());
  return module;
}

mlir::OwningOpRef<ModuleOp> gcn::importMIR(MemoryBufferRef file,
                                           const MIRImportOptions &options,
                                           mlir::MLIRContext &context) {
  return MIRReader(file, options, context).read();
}

/// LLVM's parser closes the gaps that dead frame objects leave, and renumbers
/// every reference to an object but this one.
static void renumberScavengingSlot(std::string &text,
                                   const MachineFrameInfo &frame) {
  static const Regex field("\n  scavengeFI: +'%stack\\.([0-9]+)");
  SmallVector<StringRef, 2> match;
  int index;
  if (!field.match(text, &match) || match[1].getAsInteger(10, index))
    return;
  text.replace(match[1].data() - text.data(), match[1].size(),
               std::to_string(count_if(seq(index), [&](int below) {
                 return !frame.isDeadObjectIndex(below);
               })));
}

LogicalResult gcn::exportMIR(ModuleOp module, raw_ostream &out) {
  LLVMContext context;
  std::unique_ptr<Module> ir = loadLLVMModule(module, context);
  if (!ir)
    return failure();
  IRLinks links(*ir);
  ChipAttr chip = module.getChip();
  std::unique_ptr<TargetMachine> machine =
      createTargetMachine({chip.getName().str(), chip.getFeatures().str()});
  MachineModuleInfo functions(machine.get());

  std::string code;
  raw_string_ostream codeStream(code);
  for (FuncOp func : module.getOps<FuncOp>()) {
    Function &function = *ir->getFunction(func.getSymName());
    function.addFnAttr("target-cpu", chip.getName());
    if (!function.hasFnAttribute("target-features") &&
        !chip.getFeatures().empty())
      function.addFnAttr("target-features", chip.getFeatures());
    MachineFunction &exported = functions.getOrCreateMachineFunction(function);
    if (failed(restoreState(func, exported, links)) ||
        failed(exportFunction(func, exported, links)))
      return failure();
  }
  // Metadata is numbered over the whole module, so that is printed last.
  for (FuncOp func : module.getOps<FuncOp>()) {
    MachineFunction &exported =
        *functions.getMachineFunction(*ir->getFunction(func.getSymName()));
    std::string text;
    raw_string_ostream stream(text);
    printMIR(stream, functions, exported);
    renumberScavengingSlot(text, exported.getFrameInfo());
    Note note{stringifyStage(func.getStage()).str(), HiddenInfo::of(exported)};
    codeStream << "---\n"
               << MIRText::notePrefix
               << FieldWriter::write(func.getContext(), note) << '\n'
               << StringRef(func.getTarget().getLanes() == 32
                                ? widenImplicitVCC(text)
                                : text)
                      .split('\n')
                      .second;
  }
  printMIR(out, *ir);
  out << code;
  return success();
}
