//===- Pipeline.cpp - LLVM's code generator, with cuts --------------------===//

#include "gcn/Bridge/Pipeline.h"
#include "Compat/PassNames.h"
#include "Corrections.h"
#include "Errata.h"
#include "LostWaits.h"
#include "gcn/Bridge/Guards.h"

#include "mlir/IR/Diagnostics.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/RuntimeLibcallInfo.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/CodeGen/MachineModuleInfo.h"
#include "llvm/CodeGen/RegisterUsageInfo.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/PassInfo.h"
#include "llvm/Target/TargetLoweringObjectFile.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using namespace gcn;

PipelineHooks::~PipelineHooks() = default;

namespace {
struct Cut {
  Stage stage;
  StringLiteral pass;
  bool isAfter;
};

constexpr Cut cuts[] = {{Stage::Banked, pass::selectsBanks, true},
                        {Stage::Selected, pass::finishesSelection, true},
                        {Stage::SelectedLate, pass::propagatesClobbers, false},
                        {Stage::AllocatedEarly, pass::fixesVectorCopies, false},
                        {Stage::Allocated, pass::expandsPseudos, false},
                        {Stage::Final, pass::encodesHighVGPRs, true}};

/// Unlike other machine passes, it also runs on a function that is skipped.
class FunctionHook : public MachineFunctionPass {
public:
  using Callback = std::function<void(Function &)>;
  FunctionHook(Callback callback, bool changesCode,
               std::function<void()> finish = nullptr)
      : MachineFunctionPass(id), callback(std::move(callback)),
        finish(std::move(finish)), changesCode(changesCode) {}

  StringRef getPassName() const override { return "mlir-gcn"; }
  void getAnalysisUsage(AnalysisUsage &usage) const override {
    MachineFunctionPass::getAnalysisUsage(usage);
    if (!changesCode)
      usage.setPreservesAll();
  }
  bool runOnFunction(Function &function) override {
    callback(function);
    return changesCode;
  }
  bool runOnMachineFunction(MachineFunction &) override { return false; }
  bool doFinalization(Module &) override {
    if (finish)
      finish();
    return false;
  }

private:
  static inline char id = 0;
  Callback callback;
  std::function<void()> finish;
  bool changesCode;
};

class StructurizerGuard : public FunctionPass {
public:
  StructurizerGuard() : FunctionPass(id) {}
  StringRef getPassName() const override { return "mlir-gcn"; }
  bool runOnFunction(Function &function) override {
    return hideValuesFromStructurizer(function);
  }

private:
  static inline char id = 0;
};

class ModuleHook : public ModulePass {
public:
  explicit ModuleHook(PipelineHooks &hooks) : ModulePass(id), hooks(hooks) {}
  StringRef getPassName() const override { return "mlir-gcn"; }
  bool runOnModule(Module &module) override {
    hooks.visitPrepared(module);
    return false;
  }

private:
  static inline char id = 0;
  PipelineHooks &hooks;
};
} // namespace

/// Takes the passes from the target, and passes on those of the slice.
class Pipeline::Passes : public legacy::PassManagerBase {
public:
  Passes(TargetMachine &machine, const PipelineSlice &slice,
         PipelineHooks &hooks, raw_pwrite_stream &out);

  void add(Pass *pass) override;
  void run(Module &module);

  PhysicalRegisterUsageInfoWrapperLegacy *usage = nullptr;

private:
  void addCut(StringRef pass, bool isAfter);
  void addEntry();
  void addLateScheduler(Pass *pass);
  void addCorrected(Pass *pass, StringRef name);
  void addIfForWaits(Pass *pass, StringRef name);
  void addOnCode(std::function<void(MachineFunction &)> callback);
  void wake(Function &function);
  void follow(PipelineHooks::Next next, Function &function);

  PipelineSlice slice;
  PipelineHooks &hooks;
  const Chip &chip;
  MachineModuleInfo *functions;
  /// Holds the passes from the last cut on, whose end is the emitter's.
  SmallVector<Pass *> tail;
  bool isInSlice, isPrepared = false, isPastCuts = false, isBypassing = false;
  DenseMap<Function *, GlobalValue::LinkageTypes> skipped;
  Padding padding;
  LostWaits waits;
  legacy::PassManager manager;
};

Pipeline::Passes::Passes(TargetMachine &machine, const PipelineSlice &slice,
                         PipelineHooks &hooks, raw_pwrite_stream &out)
    : slice(slice), hooks(hooks),
      chip(cantFail(Chip::get(machine.getTargetCPU()))),
      isInSlice(!slice.from && !slice.isPrepared) {
  waits.trustsAuthor = slice.onlyAddsWaits;
  auto *wrapper = new MachineModuleInfoWrapperPass(&machine);
  functions = &wrapper->getMMI();
  manager.add(new TargetLibraryInfoWrapperPass(machine.getTargetTriple()));
  manager.add(new RuntimeLibraryInfoWrapper(machine.getTargetTriple()));
  if (machine.addPassesToEmitFile(
          *this, out, nullptr, slice.output.value_or(CodeGenFileType::Null),
          /*DisableVerify=*/!slice.verifiesIR, wrapper) ||
      tail.size() < 2)
    reportFatalUsageError("this libLLVM has an AMDGPU pipeline that mlir-gcn "
                          "does not know");
  machine.getObjFileLowering()->Initialize(functions->getContext(), machine);

  Pass *release = tail.pop_back_val(), *emitter = tail.pop_back_val();
  // After the last cut, so that it also sees code that joins there.
  if (isInSlice)
    addOnCode([this](MachineFunction &code) { applyErrata(code, chip); });
  for (Pass *pass : tail)
    isInSlice ? manager.add(pass) : delete pass;
  if (isInSlice && slice.output) {
    // Passes are finalised in reverse, so this one follows the emitter there.
    manager.add(new FunctionHook(
        [this](Function &function) {
          if (!skipped.contains(&function) &&
              !function.hasAvailableExternallyLinkage())
            this->hooks.visitFinished(*functions->getMachineFunction(function));
        },
        /*changesCode=*/false,
        [this] { this->hooks.visitSymbols(functions->getContext()); }));
    manager.add(emitter);
  } else {
    delete emitter;
  }
  manager.add(release);
}

// Machine passes leave out functions that are defined elsewhere.
void Pipeline::Passes::follow(PipelineHooks::Next next, Function &function) {
  if (next == PipelineHooks::Next::Run)
    return;
  skipped[&function] = function.getLinkage();
  function.setLinkage(GlobalValue::AvailableExternallyLinkage);
}

void Pipeline::Passes::wake(Function &function) {
  if (auto found = skipped.find(&function); found != skipped.end()) {
    function.setLinkage(found->second);
    skipped.erase(found);
  }
}

void Pipeline::Passes::addCut(StringRef pass, bool isAfter) {
  const Cut *cut = find_if(cuts, [&](const Cut &cut) {
    return cut.pass == pass && cut.isAfter == isAfter;
  });
  if (cut == std::end(cuts))
    return;
  Stage stage = cut->stage;
  isInSlice |= stage == slice.from;
  if (isInSlice)
    manager.add(new FunctionHook(
        [this, stage](Function &function) {
          wake(function);
          if (!function.hasAvailableExternallyLinkage())
            follow(hooks.visit(functions->getOrCreateMachineFunction(function),
                               stage),
                   function);
        },
        /*changesCode=*/true));
  isInSlice &= stage != slice.to;
  isPastCuts = stage == Stage::Final;
}

void Pipeline::Passes::addEntry() {
  manager.add(new FunctionHook(
      [this](Function &function) {
        if (!function.hasAvailableExternallyLinkage())
          follow(hooks.enter(function), function);
      },
      /*changesCode=*/false));
}

void Pipeline::Passes::addOnCode(
    std::function<void(MachineFunction &)> callback) {
  manager.add(new FunctionHook(
      [this, callback](Function &function) {
        if (!function.hasAvailableExternallyLinkage())
          callback(*functions->getMachineFunction(function));
      },
      /*changesCode=*/false));
}

void Pipeline::Passes::addLateScheduler(Pass *pass) {
  manager.add(new FunctionHook(
      [this](Function &function) {
        isBypassing = !function.hasAvailableExternallyLinkage() &&
                      hooks.isScheduled(function);
        if (isBypassing)
          follow(PipelineHooks::Next::Skip, function);
      },
      /*changesCode=*/false));
  manager.add(pass);
  manager.add(new FunctionHook(
      [this](Function &function) {
        if (isBypassing)
          wake(function);
      },
      /*changesCode=*/true));
}

void Pipeline::Passes::addCorrected(Pass *pass, StringRef name) {
  if (name == pass::schedulesLate)
    return addLateScheduler(pass);
  if (name == pass::structurizes)
    manager.add(new StructurizerGuard());
  if (name == pass::foldsOperands)
    addOnCode(foldOrWithAllOnes);
  if (name == pass::combinesDPP)
    addOnCode([this](MachineFunction &code) { hideDPPMoves(code, chip); });
  if (name == pass::insertsWaits)
    addOnCode([this](MachineFunction &code) { waits.note(code, chip); });
  bool needsPadding =
      name == pass::encodesHighVGPRs &&
      functions->getTarget().getMCSubtargetInfo()->checkFeatures(
          "+1024-addressable-vgprs");
  if (needsPadding)
    addOnCode([this](MachineFunction &code) { padding.followBarriers(code); });
  if (name == pass::shrinks)
    addOnCode(
        [this](MachineFunction &code) { padding.rereadMovedRegisters(code); });
  for (Pass *step : withGuards(pass, name))
    manager.add(step);
  if (needsPadding || name == pass::shrinks)
    addOnCode([this](MachineFunction &) { padding.remove(); });
  if (name == pass::insertsWaits)
    addOnCode([this](MachineFunction &code) { waits.restore(code, chip); });
  if (name == pass::awaitsSGPRs && readsStaleSGPRs(chip))
    addOnCode(restoreVCCWaits);
  if (name == pass::awaitsSGPRs && readsStaleMasks(chip)) {
    addOnCode(restoreMaskWaits);
    addOnCode(drainAtUnknownCode);
  }
  if (name == pass::fixesScalarCopies)
    addOnCode(copyTiedScalars);
  if ((name == pass::finishesSelection || name == pass::foldsOperands) &&
      widensBFloatConstants(chip))
    addOnCode(moveBFloatConstants);
}

/// Such code is complete at stage final, so that cut comes last.
void Pipeline::Passes::addIfForWaits(Pass *pass, StringRef name) {
  if (is_contained({pass::insertsWaits, pass::padsHazards, pass::awaitsSGPRs,
                    pass::insertsDelays},
                   name))
    addCorrected(pass, name);
  else
    delete pass;
  if (name != pass::insertsDelays)
    return;
  addOnCode([this](MachineFunction &code) { applyErrata(code, chip); });
  addCut(pass::encodesHighVGPRs, /*isAfter=*/true);
}

void Pipeline::Passes::add(Pass *pass) {
  const PassInfo *info = Pass::lookupPassInfo(pass->getPassID());
  StringRef name = info ? info->getPassArgument() : "";
  if (pass->getAsImmutablePass())
    return manager.add(pass);
  if (isPastCuts)
    return tail.append(withGuards(pass, name));

  // From the first call-graph pass on, LLVM finishes one function at a time.
  if (pass->getPassKind() == PT_CallGraphSCC &&
      !std::exchange(isPrepared, true)) {
    if (isInSlice)
      manager.add(new ModuleHook(hooks));
    isInSlice = !slice.from && !slice.onlyPrepares;
    usage = new PhysicalRegisterUsageInfoWrapperLegacy();
    manager.add(usage);
  }
  if (name == pass::ordersByCalls && !slice.onlyPrepares) {
    manager.add(pass);
    return addEntry();
  }
  addCut(name, /*isAfter=*/false);
  if (isInSlice && slice.onlyAddsWaits)
    return addIfForWaits(pass, name);
  if (isInSlice && name != pass::forwardsCopies)
    addCorrected(pass, name);
  else
    delete pass;
  addCut(name, /*isAfter=*/true);
}

void Pipeline::Passes::run(Module &module) {
  manager.run(module);
  for (auto [function, linkage] : std::exchange(skipped, decltype(skipped)()))
    function->setLinkage(linkage);
}

Pipeline::Pipeline(TargetMachine &machine, const PipelineSlice &slice,
                   PipelineHooks &hooks, raw_pwrite_stream &out)
    : passes(std::make_unique<Passes>(machine, slice, hooks, out)) {}

Pipeline::~Pipeline() = default;

void Pipeline::run(Module &module) { passes->run(module); }

ArrayRef<uint32_t> Pipeline::getPreservedBy(const Function &callee) const {
  return passes->usage->getPRUI().getRegUsageInfo(callee);
}
