//===- Banking.cpp - From LLVM IR to banked code --------------------------===//

#include "Borrow.h"
#include "Convention.h"
#include "Prepare.h"
#include "Translator.h"
#include "gcn/Bridge/FunctionInfo.h"
#include "gcn/Bridge/Guards.h"
#include "gcn/Bridge/Operands.h"
#include "gcn/Bridge/Target.h"
#include "gcn/Bridge/Translate.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/CodeGen/MachineModuleInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

using namespace gcn;
using namespace gcn::banking;
using namespace llvm;

struct Banker::State {
  State(TargetMachine &machine, IRLinks &links, ModuleOp code,
        SmallVector<InstOp> inlineInsts, RuleQuery hasRule)
      : borrower(machine, code), module{machine, links, std::move(inlineInsts),
                                        std::move(hasRule), borrower},
        code(code), preparer(machine), functions(&machine) {}

  Borrower borrower;
  ModuleFacts module;
  ModuleOp code;
  Preparer preparer;
  MachineModuleInfo functions;
};

Banker::Banker(TargetMachine &machine, IRLinks &links, ModuleOp code,
               SmallVector<InstOp> inlineInsts, RuleQuery hasRule)
    : state(std::make_unique<State>(
          machine, links, code, std::move(inlineInsts), std::move(hasRule))) {}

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

bool banking::asksForMissingInstructions(const Function &function,
                                         const Chip &chip) {
  return any_of(
      split(function.getFnAttribute("target-features").getValueAsString(), ','),
      [&](StringRef feature) {
        return feature.starts_with("+") && feature.ends_with("-insts") &&
               !errorToBool(Chip::checkFeatures(feature)) &&
               !cantFail(Chip::get(chip.getName()))
                    .hasFeature(feature.drop_front());
      });
}

static StringRef findUnsupportedSetting(const Function &function,
                                        const Chip &chip) {
  if (!hasNativeSelector(chip))
    return "the native selector starts at gfx908, and leaves out gfx101x";
  if (asksForMissingInstructions(function, chip))
    return "it asks for instructions that the target lacks";
  if (function.hasFnAttribute(Attribute::StrictFP) ||
      function.getFnAttribute("amdgpu-ieee").getValueAsString() == "false")
    return "it asks for another floating-point environment";
  if (function.hasFnAttribute(Attribute::SanitizeAddress))
    return "it asks for the address sanitizer";
  return isKernel(function) ? "" : Convention(function).problem;
}

void Banker::prepare(Module &module) { state->preparer.run(module); }

Refusal Banker::findObstacle(Function &function, mlir::Location loc) const {
  if (auto reason = findUnsupportedSetting(
          function, getChipOf(function, state->module.machine));
      !reason.empty())
    return {loc, function.getName().str(), reason.str()};
  for (const Instruction &op : instructions(function))
    if (isa<IndirectBrInst, CallBrInst, InvokeInst>(op))
      return {loc, op.getOpcodeName(), "GPU code cannot do that"};
  return {};
}

FuncOp Banker::translate(Function &function, mlir::Location loc,
                         Refusal &refusal) {
  IRLinks &links = state->module.links;
  avoidHalfRegisters(function, state->module.machine);
  Preparer &preparer = state->preparer;
  preparer.run(function);
  FunctionLayout layout(function);
  layout.applyTo(function);
  MachineFunction &shell =
      state->functions.getOrCreateMachineFunction(function);
  layout.createFrame(shell);
  mlir::MLIRContext &context = *loc.getContext();
  KernelInputs inputs(shell, context);
  HiddenInfo hidden = HiddenInfo::of(shell);
  hidden.usesDynamicLDS |= layout.usesDynamicLDS;
  hidden.applyTo(shell);

  FuncOp func = importFunction(shell, Stage::Banked, state->code, links, loc);
  if (func) {
    recordState(shell, func, links);
    if (!isKernel(function))
      func.setPreservedAttr(getPreservedRegisters(shell, &context));
    func->setAttr(nativeAttrName, mlir::UnitAttr::get(&context));
    Analyses analyses{preparer.get<DominatorTreeAnalysis>(function),
                      preparer.get<LoopAnalysis>(function),
                      preparer.get<UniformityInfoAnalysis>(function)};
    OperandTranslator lines(shell, links, &context);
    Translator(function, func, state->module, analyses, layout, inputs, refusal)
        .run([&](const Instruction &op) {
          return op.getDebugLoc() ? lines.importLine(op.getDebugLoc(), nullptr)
                                  : loc;
        });
  }
  preparer.forget(function);
  state->functions.deleteMachineFunctionFor(function);
  if (func && refusal)
    std::exchange(func, nullptr).erase();
  return func;
}

void gcn::dropBody(Function &function) {
  for (BasicBlock &block : function)
    block.dropAllReferences();
  while (!function.empty())
    function.back().eraseFromParent();
  LLVMContext &context = function.getContext();
  Type *result = function.getReturnType();
  ReturnInst::Create(context,
                     result->isVoidTy() ? nullptr : PoisonValue::get(result),
                     BasicBlock::Create(context, "", &function));
  function.removeFnAttr(Attribute::NoReturn);
  if (isKernel(function))
    return;
  // A caller that LLVM compiles must not take this body for the real one.
  function.removeFnAttr(Attribute::AlwaysInline);
  function.addFnAttr(Attribute::NoInline);
  for (User *user : function.users())
    if (auto *call = dyn_cast<CallBase>(user))
      call->removeFnAttr(Attribute::AlwaysInline);
}
