//===- Optimize.cpp - Device libraries and LLVM's optimiser ---------------===//

#include "Optimize.h"
#include "LibraryCorrections.h"
#include "gcn/Bridge/DataLayout.h"
#include "gcn/Bridge/Guards.h"
#include "gcn/Bridge/IRLinks.h"
#include "gcn/Machine/Chip.h"
#include "gcn/Support/FileReads.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/TargetParser.h"

using namespace llvm;
using namespace gcn;

static const GlobalValue *findMissing(const Module &module, StringRef prefix) {
  for (const GlobalValue &global : module.global_values())
    if (global.isDeclaration() && !global.use_empty() &&
        global.getName().starts_with(prefix))
      return &global;
  return nullptr;
}

bool gcn::needsDeviceLibraries(const Unit &unit) {
  const Module &module = *unit.ir;
  bool isComplete =
      unit.isLinked || any_of(module, [](const Function &function) {
        return function.getCallingConv() == CallingConv::AMDGPU_KERNEL;
      });
  return isComplete &&
         (findMissing(module, "__ocml_") || findMissing(module, "__ockl_") ||
          findMissing(module, "__oclc_"));
}

static LogicalResult linkFile(Unit &unit, StringRef path) {
  noteFileRead(path);
  SMDiagnostic error;
  std::unique_ptr<Module> library =
      getLazyIRFileModule(path, error, unit.irContext);
  if (!library)
    return emitError(unit.file, "cannot read the library ")
           << path.str() << ": " << error.getMessage().str();
  if (!library->getTargetTriple().isAMDGCN() &&
      !library->getTargetTriple().empty())
    return emitError(unit.file, "the library ")
           << path.str() << " is for " << library->getTargetTriple().str();
  library->setTargetTriple(unit.ir->getTargetTriple());
  Error problem = changeDataLayout(*library, unit.ir->getDataLayout());
  if (problem || (problem = correctLibrary(*library)))
    return emitError(unit.file, "in the library ")
           << path.str() << ": " << toString(std::move(problem));
  // These would make the code object claim to be OpenCL.
  for (NamedMDNode &node : make_early_inc_range(library->named_metadata()))
    if (node.getName() == "llvm.ident" || node.getName().starts_with("opencl."))
      node.eraseFromParent();
  return failure(Linker::linkModules(
      *unit.ir, std::move(library), Linker::LinkOnlyNeeded,
      [](Module &module, const StringSet<> &linked) {
        for (StringRef name : linked.keys())
          if (GlobalValue *global = module.getNamedValue(name);
              global && !global->isDeclaration() &&
              !global->hasAppendingLinkage())
            global->setLinkage(GlobalValue::InternalLinkage);
      }));
}

static SmallVector<std::string> getLibraryFolders(const InputOptions &options) {
  if (!options.deviceLibPath.empty())
    return {options.deviceLibPath};
  SmallVector<std::string> folders;
  if (const char *folder = getenv("DEVICE_LIB_PATH"))
    return {folder};
  if (const char *root = getenv("ROCM_PATH"))
    folders.push_back(std::string(root) + "/amdgcn/bitcode");
  folders.append({GCN_DEVICE_LIB_PATH, "/opt/rocm/amdgcn/bitcode"});
  return folders;
}

static LogicalResult linkROCmLibrary(Unit &unit, StringRef name) {
  const GlobalValue *missing = findMissing(*unit.ir, ("__" + name + "_").str());
  if (!missing)
    return success();
  SmallVector<std::string> folders = getLibraryFolders(unit.options);
  for (const std::string &folder : folders)
    if (std::string path = (folder + "/" + name + ".bc").str();
        sys::fs::exists(path))
      return linkFile(unit, path);
  return emitError(unit.file)
         << "'" << missing->getName() << "' needs the device library " << name
         << ".bc, which is not in " << join(folders, " or ")
         << "; install rocm-device-libs, or give --device-lib-path";
}

static void defineControlConstants(Unit &unit,
                                   const LibrarySettings &settings) {
  Module &module = *unit.ir;
  const TargetName &target = unit.target;
  // The wave size may be a feature of the kernels alone.
  StringRef features = target.features;
  for (const Function &function : module)
    if (function.getCallingConv() == CallingConv::AMDGPU_KERNEL &&
        function.hasFnAttribute("target-features"))
      features = function.getFnAttribute("target-features").getValueAsString();
  Expected<const Chip &> chip = Chip::get(target.chip, features);
  unsigned lanes =
      chip ? chip->getLanes() : (consumeError(chip.takeError()), 64);
  AMDGPU::IsaVersion isa = AMDGPU::getIsaVersion(target.chip);
  auto *version = mdconst::extract_or_null<ConstantInt>(
      module.getModuleFlag("amdhsa_code_object_version"));
  std::pair<StringRef, uint64_t> constants[] = {
      {"finite_only_opt", settings.isFiniteOnly},
      {"unsafe_math_opt", settings.isUnsafe},
      {"daz_opt", settings.flushesDenormals},
      {"correctly_rounded_sqrt32", settings.roundsSqrtCorrectly},
      {"wavefrontsize64", lanes == 64},
      {"wavefrontsize_log2", Log2_32(lanes)},
      {"ISA_version", isa.Major * 1000 + isa.Minor * 100 + isa.Stepping},
      {"ABI_version", version ? version->getZExtValue() : 600}};
  for (auto [name, value] : constants) {
    GlobalVariable *global = module.getGlobalVariable(("__oclc_" + name).str());
    if (!global || !global->isDeclaration() ||
        !global->getValueType()->isIntegerTy())
      continue;
    global->setInitializer(ConstantInt::get(global->getValueType(), value));
    global->setConstant(true);
    global->setLinkage(GlobalValue::InternalLinkage);
  }
}

LogicalResult gcn::linkDeviceLibraries(Unit &unit,
                                       const LibrarySettings &settings) {
  for (const std::string &path : settings.files)
    if (failed(linkFile(unit, path)))
      return failure();
  if (needsDeviceLibraries(unit)) {
    // Each of the two may call the other.
    for (StringRef name : {"ocml", "ockl", "ocml"})
      if (failed(linkROCmLibrary(unit, name)))
        return failure();
    defineControlConstants(unit, settings);
  }
  std::optional<TargetName> target =
      report(settleTarget(*unit.ir, unit.target), unit.file);
  if (!target)
    return failure();
  checkLibraryCalls(*unit.ir, cantFail(Chip::get(target->chip)));
  return failure(unit.hasErrors());
}

namespace {
struct Analyses {
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager components;
  ModuleAnalysisManager modules;
};
} // namespace

LogicalResult gcn::optimize(Unit &unit) {
  auto &builder = unit.make<PassBuilder>(&unit.getMachine());
  auto &analyses = unit.make<Analyses>();
  registerGuards(builder, analyses.functions);
  builder.registerModuleAnalyses(analyses.modules);
  builder.registerCGSCCAnalyses(analyses.components);
  builder.registerFunctionAnalyses(analyses.functions);
  builder.registerLoopAnalyses(analyses.loops);
  builder.crossRegisterProxies(analyses.loops, analyses.functions,
                               analyses.components, analyses.modules);
  // Even at -O0, library code for other targets must go before selection.
  std::string pipeline = "default<O" + utostr(unit.options.optLevel) + ">";
  if (unit.options.optLevel == 0)
    pipeline += ",function(sccp,simplifycfg),globaldce";
  auto &passes = unit.make<ModulePassManager>();
  cantFail(builder.parsePassPipeline(passes, pipeline));
  passes.run(*unit.ir, analyses.modules);
  analyses.modules.clear();
  restoreCopiedElements(*unit.ir);
  return failure(unit.hasErrors());
}
