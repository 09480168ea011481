//===- Banking.cpp - From LLVM IR to banked code --------------------------===//

#include "Prepare.h"
#include "Translator.h"
#include "gcn/Bridge/FunctionInfo.h"
#include "gcn/Bridge/Operands.h"
#include "gcn/Bridge/Translate.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/CodeGen/MachineModuleInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

using namespace gcn;
using namespace gcn::banking;
using namespace llvm;

struct Banker::State {
  State(ModuleFacts module, ModuleOp code)
      : module(module), code(code), preparer(module.machine),
        functions(&module.machine) {}

  ModuleFacts module;
  ModuleOp code;
  Preparer preparer;
  MachineModuleInfo functions;
};

Banker::Banker(TargetMachine &machine, IRLinks &links, ModuleOp code,
               SmallVector<InstOp> inlineInsts)
    : state(std::make_unique<State>(ModuleFacts{machine, links, inlineInsts},
                                    code)) {}

Banker::~Banker() = default;

static StringRef getFeatures(const Function &function,
                             const TargetMachine &machine) {
  Attribute own = function.getFnAttribute("target-features");
  return own.isValid() ? own.getValueAsString()
                       : machine.getTargetFeatureString();
}

static const Chip &getChipOf(const Function &function,
                             const TargetMachine &machine) {
  return cantFail(
      Chip::get(machine.getTargetCPU(), getFeatures(function, machine)));
}

static StringRef findUnsupportedSetting(const Function &kernel,
                                        const Chip &chip) {
  if (kernel.getCallingConv() != CallingConv::AMDGPU_KERNEL)
    return "it is a called function, not a kernel";
  if (!hasNativeSelector(chip))
    return "the native selector is for gfx942, gfx950, gfx11 and gfx12";
  for (StringRef feature :
       split(kernel.getFnAttribute("target-features").getValueAsString(), ','))
    if (feature.starts_with("+") && feature.ends_with("-insts") &&
        !errorToBool(Chip::checkFeatures(feature)) &&
        !cantFail(Chip::get(chip.getName())).hasFeature(feature.drop_front()))
      return "it asks for instructions that the target lacks";
  if (kernel.hasFnAttribute("amdgpu-lds-size"))
    return "its LDS has been laid out already";
  DenormalMode denormals = kernel.getDenormalMode(APFloat::IEEEsingle());
  if (kernel.hasFnAttribute(Attribute::StrictFP) ||
      (denormals != DenormalMode::getIEEE() &&
       denormals != DenormalMode::getPreserveSign()) ||
      kernel.getFnAttribute("amdgpu-ieee").getValueAsString() == "false")
    return "it asks for another floating-point environment";
  if (kernel.hasFnAttribute(Attribute::SanitizeAddress))
    return "it asks for the address sanitizer";
  return "";
}

Refusal Banker::findObstacle(Function &function, mlir::Location loc) const {
  if (auto reason = findUnsupportedSetting(
          function, getChipOf(function, state->module.machine));
      !reason.empty())
    return {loc, function.getName().str(), reason.str()};
  if (auto [op, reason] = findCallObstacle(function); op)
    return {loc, getNameInMessages(*op), reason.str()};
  return {};
}

FuncOp Banker::translate(Function &kernel, mlir::Location loc,
                         Refusal &refusal) {
  IRLinks &links = state->module.links;
  StringRef features = getFeatures(kernel, state->module.machine);
  // A 16-bit value has a whole register to itself.
  if (getChipOf(kernel, state->module.machine).hasFeature("real-true16"))
    kernel.addFnAttr(
        "target-features",
        (features + (features.empty() ? "" : ",") + "-real-true16").str());
  Preparer &preparer = state->preparer;
  preparer.run(kernel);
  KernelLayout layout(kernel);
  layout.applyTo(kernel);
  MachineFunction &shell = state->functions.getOrCreateMachineFunction(kernel);
  layout.createFrame(shell);
  mlir::MLIRContext &context = *loc.getContext();
  KernelInputs inputs(shell, context);
  HiddenInfo hidden = HiddenInfo::of(shell);
  hidden.usesDynamicLDS |= layout.usesDynamicLDS;
  hidden.applyTo(shell);

  FuncOp func = importFunction(shell, Stage::Banked, state->code, links, loc);
  if (func) {
    recordState(shell, func, links);
    func->setAttr(nativeAttrName, mlir::UnitAttr::get(&context));
    Analyses analyses{preparer.get<DominatorTreeAnalysis>(kernel),
                      preparer.get<LoopAnalysis>(kernel),
                      preparer.get<UniformityInfoAnalysis>(kernel)};
    OperandTranslator lines(shell, links, &context);
    Translator(kernel, func, state->module, analyses, layout, inputs, refusal)
        .run([&](const Instruction &op) {
          return op.getDebugLoc() ? lines.importLine(op.getDebugLoc(), nullptr)
                                  : loc;
        });
  }
  preparer.forget(kernel);
  state->functions.deleteMachineFunctionFor(kernel);
  if (func && refusal)
    std::exchange(func, nullptr).erase();
  return func;
}

void gcn::dropBody(Function &kernel) {
  for (BasicBlock &block : kernel)
    block.dropAllReferences();
  while (!kernel.empty())
    kernel.back().eraseFromParent();
  LLVMContext &context = kernel.getContext();
  ReturnInst::Create(context, BasicBlock::Create(context, "", &kernel));
  kernel.removeFnAttr(Attribute::NoReturn);
}
