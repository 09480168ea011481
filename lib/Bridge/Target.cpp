//===- Target.cpp - LLVM's target machine ---------------------------------===//

#include "gcn/Bridge/Target.h"
#include "gcn/Bridge/DataLayout.h"
#include "gcn/Machine/Chip.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/InitializePasses.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/PassRegistry.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using namespace gcn;

static std::string joinFeatures(StringRef first, StringRef second) {
  return (first + (first.empty() || second.empty() ? "" : ",") + second).str();
}

Expected<TargetName> TargetName::parse(StringRef chip, StringRef features) {
  auto [name, settings] = chip.split(':');
  TargetName target{name.str(), features.str()};
  for (StringRef setting : split(settings, ':')) {
    if (setting.empty())
      continue;
    if (!is_contained({"xnack+", "xnack-", "sramecc+", "sramecc-"}, setting))
      return createStringError("unknown setting '" + setting + "' in target '" +
                               chip + "'; settings look like 'xnack+'");
    target.features = joinFeatures(
        target.features, (setting.take_back() + setting.drop_back()).str());
  }
  if (Error error = Chip::checkFeatures(target.features))
    return error;
  if (!name.empty())
    if (Error error = Chip::get(name, target.features).takeError())
      return error;
  return target;
}

static std::string getTargetLayout() {
  return Triple(hsaTriple).computeDataLayout();
}

std::optional<std::string> gcn::getDataLayout(StringRef, StringRef own) {
  return own.empty() ? getTargetLayout() : own.str();
}

static Error settleTriple(Module &module) {
  const Triple &triple = module.getTargetTriple();
  if (!triple.empty() &&
      (!triple.isAMDGCN() || (triple.getOS() != Triple::AMDHSA &&
                              triple.getOS() != Triple::UnknownOS)))
    return createStringError("this IR is for " + triple.str() + ", not for " +
                             hsaTriple);
  module.setTargetTriple(Triple(hsaTriple));
  return changeDataLayout(module, DataLayout(getTargetLayout()));
}

Expected<TargetName> gcn::settleTarget(Module &module, TargetName asked) {
  if (Error error = settleTriple(module))
    return error;
  std::string origin = "the target is";
  for (Function &function : module) {
    StringRef named = function.getFnAttribute("target-cpu").getValueAsString();
    if (function.isDeclaration() || named.empty() || named == "generic" ||
        named == "generic-hsa") {
      if (!function.isDeclaration())
        function.removeFnAttr("target-cpu");
      continue;
    }
    std::string claim = ("'" + function.getName() + "' is for").str();
    if (asked.chip.empty()) {
      asked.chip = named;
      origin = claim;
    }
    if (asked.chip != named)
      return createStringError("conflicting targets: " + claim + " " + named +
                               ", but " + origin + " " + asked.chip);
  }
  if (asked.chip.empty())
    return createStringError(
        "the input names no target; choose one, as in --mcpu=gfx942");
  if (Error error = Chip::get(asked.chip, asked.features).takeError())
    return error;

  // A function's own list hides the target machine's.
  for (Function &function : module)
    if (Attribute own = function.getFnAttribute("target-features");
        own.isValid() && !function.isDeclaration() &&
        !own.getValueAsString().ends_with(asked.features))
      function.addFnAttr("target-features",
                         joinFeatures(own.getValueAsString(), asked.features));
  return asked;
}

static void initializeCodeGenerator() {
  LLVMInitializeAMDGPUTarget();
  LLVMInitializeAMDGPUAsmPrinter();
  LLVMInitializeAMDGPUAsmParser();
  PassRegistry &registry = *PassRegistry::getPassRegistry();
  initializeCore(registry);
  initializeCodeGen(registry);
  initializeScalarOpts(registry);
  initializeIPO(registry);
  initializeVectorization(registry);
  initializeTransformUtils(registry);
}

std::unique_ptr<TargetMachine>
gcn::createTargetMachine(const TargetName &target, CodeGenSettings settings) {
  const Target &llvmTarget = getLLVMTarget();
  static std::once_flag initialized;
  std::call_once(initialized, initializeCodeGenerator);

  TargetOptions options;
  options.UseInitArray = true;
  options.MCOptions.AsmVerbose = true;
  options.MCOptions.MCUseDwarfDirectory = MCTargetOptions::EnableDwarfDirectory;
  options.EnableGlobalISel = settings.usesGlobalISel;
  if (settings.fusesFloatOps)
    options.AllowFPOpFusion = FPOpFusion::Fast;
  return std::unique_ptr<TargetMachine>(llvmTarget.createTargetMachine(
      Triple(hsaTriple), target.chip, target.features, options, Reloc::PIC_,
      std::nullopt, *CodeGenOpt::getLevel(settings.optLevel)));
}

bool gcn::isKernel(const Function &function) {
  return function.getCallingConv() == CallingConv::AMDGPU_KERNEL;
}

const Chip &gcn::getChip(const MachineFunction &function) {
  const TargetSubtargetInfo &subtarget = function.getSubtarget();
  return cantFail(Chip::get(subtarget.getCPU(), subtarget.getFeatureString()));
}
