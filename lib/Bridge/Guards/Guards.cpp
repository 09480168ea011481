//===- Guards.cpp - Which of LLVM's passes gets which guard ---------------===//

#include "../Compat/PassNames.h"
#include "Parts.h"
#include "gcn/Dialect/MemoryModel.h"
#include "gcn/Machine/Chip.h"

#include "llvm/Analysis/UniformityAnalysis.h"
#include "llvm/CodeGen/Passes.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/AMDGPUAddrSpace.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Scalar/ScalarizeMaskedMemIntrin.h"

using namespace llvm;
using namespace gcn;

namespace {
/// A guard that leaves the blocks of a function as they are.
class LegacyGuard : public FunctionPass {
public:
  template <typename Guard>
  explicit LegacyGuard(Guard guard) : FunctionPass(id), guard(guard) {}

  StringRef getPassName() const override { return "mlir-gcn"; }
  void getAnalysisUsage(AnalysisUsage &usage) const override {
    usage.setPreservesCFG();
  }
  bool runOnFunction(Function &function) override {
    guard(function);
    return true;
  }

private:
  static inline char id = 0;
  std::function<void(Function &)> guard;
};

struct PointerMaskGuard : PassInfoMixin<PointerMaskGuard> {
  PreservedAnalyses run(Function &function, FunctionAnalysisManager &) {
    return expandFlatPointerMasks(function) ? PreservedAnalyses::none()
                                            : PreservedAnalyses::all();
  }
};
} // namespace

void gcn::registerGuards(PassBuilder &builder,
                         FunctionAnalysisManager &analyses) {
  registerSoundUniformity(analyses);
  builder.registerPipelineStartEPCallback(
      [](ModulePassManager &passes, OptimizationLevel) {
        passes.addPass(createModuleToFunctionPassAdaptor(PointerMaskGuard()));
      });
}

/// `amdgpu-lower-buffer-fat-pointers` knows no masked access, and leaves it
/// with a struct for a pointer.
static void scalarizeMaskedBufferAccesses(Module &module) {
  auto isFat = [](Type *type) {
    return type->isPtrOrPtrVectorTy() &&
           type->getPointerAddressSpace() == AMDGPUAS::BUFFER_FAT_POINTER;
  };
  SetVector<Function *> callers;
  for (Function &intrinsic : module)
    if (intrinsic.getName().starts_with("llvm.masked.") &&
        any_of(intrinsic.getFunctionType()->params(), isFat))
      for (User *call : intrinsic.users())
        callers.insert(cast<Instruction>(call)->getFunction());
  for (Function *caller : callers) {
    FunctionAnalysisManager analyses;
    PassBuilder builder;
    builder.registerFunctionAnalyses(analyses);
    ScalarizeMaskedMemIntrinPass().run(*caller, analyses);
  }
}

void gcn::guardModule(Module &module, const Chip &chip) {
  completeWorkgroupReleases(module, chip);
  scalarizeMaskedBufferAccesses(module);
}

static bool readsUniformity(const Pass &pass) {
  AnalysisUsage usage;
  pass.getAnalysisUsage(usage);
  return is_contained(usage.getRequiredSet(), &UniformityInfoWrapperPass::ID);
}

SmallVector<Pass *, 4> gcn::withGuards(Pass *pass, StringRef name) {
  SmallVector<Pass *, 4> passes;
  bool optimizesAtomics = name == pass::optimizesAtomics;
  if (name == pass::expandsInstructions)
    passes.push_back(new LegacyGuard([](Function &function) {
      narrowWideConversions(function);
      avoidSelectorFaults(function);
      for_each(instructions(function), negateFactorsBeforehand);
    }));
  if (optimizesAtomics)
    passes.push_back(new LegacyGuard(hideAtomicsFromOptimizer));
  // It turns an `or` of zero into an addition, and does not look at that.
  if (name == pass::expandsAtomics)
    passes.push_back(createAtomicExpandLegacyPass());
  if (name == pass::translatesIR)
    passes.append({createUniformityRepairPass(), createDivergentPhiGuard()});
  if (name == pass::relaxesBranches)
    passes.push_back(createBranchIslandsPass());
  // Last, so that nothing has the analysis run again in between.
  if (readsUniformity(*pass))
    passes.push_back(createUniformityRepairPass());
  passes.push_back(pass);
  if (optimizesAtomics)
    passes.push_back(new LegacyGuard(restoreHiddenAtomics));
  if (name == pass::marksUniformLoads)
    passes.push_back(new LegacyGuard(unmarkSynchronizedLoads));
  return passes;
}

void gcn::avoidHalfRegisters(Function &function, const TargetMachine &machine) {
  Attribute own = function.getFnAttribute("target-features");
  StringRef features =
      own.isValid() ? own.getValueAsString() : machine.getTargetFeatureString();
  if (cantFail(Chip::get(machine.getTargetCPU(), features))
          .hasFeature("real-true16"))
    function.addFnAttr(
        "target-features",
        (features + (features.empty() ? "" : ",") + "-real-true16").str());
}
