//===- Passes.cpp - The backend in a pass pipeline ------------------------===//

#include "gcn/Driver/Passes.h"
#include "GPUTarget.h"
#include "gcn/Frontend/MLIR.h"

#include "gcn/Passes/Passes.h"
#include "mlir/Dialect/LLVMIR/ROCDLDialect.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassRegistry.h"

namespace gcn {
#define GEN_PASS_DEF_LLVMPASS
#define GEN_PASS_REGISTRATION
#include "gcn/Passes/Passes.h.inc"
} // namespace gcn

using namespace mlir;
using namespace gcn;
using gpu::GPUModuleOp;
using llvm::cl::desc;

/// Machine code that stands alone gets a gpu.module around it.
static SmallVector<GPUModuleOp> findDeviceModules(mlir::ModuleOp top) {
  SmallVector<GPUModuleOp> modules;
  SmallVector<Operation *> loose;
  top.walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (auto module = dyn_cast<GPUModuleOp>(op))
      modules.push_back(module);
    else if (isa<gcn::ModuleOp, KernelOp>(op))
      loose.push_back(op);
    return isa<mlir::ModuleOp>(op) ? WalkResult::advance() : WalkResult::skip();
  });
  if (loose.empty())
    return modules;
  OpBuilder builder(top.getContext());
  auto module =
      GPUModuleOp::create(builder, loose.front()->getLoc(), "kernels");
  SymbolTable(top).insert(module);
  for (Operation *op : loose)
    op->moveBefore(module.getBody(), module.getBody()->end());
  modules.push_back(module);
  return modules;
}

/// Leaves `code` in the module, and the kernels' declarations, which the
/// verifier of gpu.launch_func looks for.
static void replaceBody(GPUModuleOp module, gcn::ModuleOp code) {
  module.getBody()->clear();
  auto builder = OpBuilder::atBlockEnd(module.getBody());
  auto type = LLVM::LLVMFunctionType::get(
      LLVM::LLVMVoidType::get(module.getContext()), {}, /*isVarArg=*/true);
  for (FuncOp func : code.getOps<FuncOp>())
    if (func.getKernel())
      LLVM::LLVMFuncOp::create(builder, func.getLoc(), func.getSymName(), type)
          ->setAttr(gpu::GPUDialect::getKernelFuncAttrName(),
                    builder.getUnitAttr());
  code->moveBefore(module.getBody(), module.getBody()->end());
}

/// The result holds one gcn.module. Null after an error.
static OwningOpRef<mlir::ModuleOp> compileToStage(Operation *module,
                                                  CompileOptions options) {
  options.emit = OutputKind::Bytecode;
  CompileResult result = compileInContext(module, options);
  if (!result.succeeded)
    return nullptr;
  return parseSourceString<mlir::ModuleOp>(result.output, module->getContext());
}

namespace {
/// In a route, this only marks the span, which the driver has run by then.
struct LLVMPass : gcn::impl::LLVMPassBase<LLVMPass> {
  using Base::Base;

  LogicalResult initialize(MLIRContext *context) override {
    auto *dialect = context->getOrLoadDialect<GCNDialect>();
    isInRoute = dialect->getRegisteredInterface<PassContext>();
    // Reading the result would register them, perhaps on several threads.
    if (!isInRoute)
      dialect->registerAllInstructions();
    options.stageExits.emplace();
    options.regalloc = Allocator::LLVM;
    return applySetting(options, "stop-at=" + to, UnknownLoc::get(context));
  }

  void runOnOperation() override {
    if (isa<FuncOp>(getOperation()) && !isInRoute) {
      emitError(getOperation()->getLoc(), "gcn-llvm runs on a whole module");
      return signalPassFailure();
    }
    getOperation()->walk<WalkOrder::PreOrder>([&](gcn::ModuleOp module) {
      if (OwningOpRef<mlir::ModuleOp> top = compileToStage(module, options)) {
        auto result = cast<gcn::ModuleOp>(top->getBody()->front());
        module.setLlvmIrAttr(result.getLlvmIrAttr());
        module.getBodyRegion().takeBody(result.getBodyRegion());
      } else {
        signalPassFailure();
      }
      return WalkResult::skip();
    });
  }

  CompileOptions options;
  bool isInRoute = false;
};

/// The options that all of these passes take.
template <typename Derived>
struct TargetPass : PassWrapper<Derived, OperationPass<mlir::ModuleOp>> {
  TargetPass() = default;
  TargetPass(const TargetPass &other)
      : PassWrapper<Derived, OperationPass<mlir::ModuleOp>>(other) {}

  StringRef getName() const override { return this->getArgument(); }
  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<GCNDialect, gpu::GPUDialect, LLVM::LLVMDialect,
                    ROCDL::ROCDLDialect>();
  }

  Pass::ListOption<std::string> chips{*this, "chip",
                                      desc("Targets, such as gfx942,gfx1100")};
  Pass::Option<std::string> features{
      *this, "features", desc("Target features, such as +wavefrontsize64")};
  Pass::ListOption<std::string> settings{
      *this, "options", desc("Options of gcnc, such as {O=2,isel=llvm}")};
};

struct AttachTargetPass : TargetPass<AttachTargetPass> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(AttachTargetPass)

  StringRef getArgument() const override { return "gcn-attach-target"; }
  StringRef getDescription() const override {
    return "Add a #gcn.target for each chip to each gpu.module";
  }
  void runOnOperation() override {
    if (failed(attach(getOperation())))
      signalPassFailure();
  }

  LogicalResult attach(mlir::ModuleOp top) {
    if (chips.empty())
      return emitError(top.getLoc(), "name a target, as in chip=gfx942");
    Builder builder(top.getContext());
    ArrayAttr options;
    if (!settings.empty())
      options =
          builder.getStrArrayAttr(llvm::to_vector_of<StringRef>(settings));
    SmallVector<Attribute> added;
    for (StringRef chip : chips) {
      auto target = TargetAttr::getChecked(
          [&] { return emitError(top.getLoc()); }, top.getContext(), chip,
          StringRef(features), options);
      CompileOptions trial;
      if (!target || failed(applyTarget(trial, target, top.getLoc())))
        return failure();
      added.push_back(target);
    }
    for (GPUModuleOp module : findDeviceModules(top)) {
      SetVector<Attribute> targets;
      if (ArrayAttr existing = module.getTargetsAttr())
        targets.insert_range(existing);
      targets.insert_range(added);
      module.setTargetsAttr(builder.getArrayAttr(targets.getArrayRef()));
    }
    return success();
  }
};

template <typename Derived>
struct BackendPass : TargetPass<Derived> {
  LogicalResult initialize(MLIRContext *context) override {
    loadHostDialects(*context);
    Location loc = UnknownLoc::get(context);
    CompileOptions trial = base;
    if (failed(applyPassOptions(trial, loc)))
      return failure();
    // Reading the result would register them, perhaps on several threads.
    if (trial.stopAt)
      context->getOrLoadDialect<GCNDialect>()->registerAllInstructions();
    return success();
  }

  void runOnOperation() override {
    for (GPUModuleOp module : findDeviceModules(this->getOperation()))
      if (failed(compileModule(module)))
        return this->signalPassFailure();
  }

  LogicalResult applyPassOptions(CompileOptions &options, Location loc) {
    if (!this->features.empty())
      options.features = this->features;
    return success(llvm::all_of(this->settings, [&](StringRef setting) {
      return succeeded(applySetting(options, setting, loc));
    }));
  }

  /// One for each chip of the pass, or else for each target of the module.
  FailureOr<std::vector<CompileOptions>> planCompiles(GPUModuleOp module) {
    std::vector<CompileOptions> plans;
    for (const std::string &chip : this->chips)
      plans.emplace_back(base).chip = chip;
    if (plans.empty() && base.chip.empty() && module.getTargets())
      for (Attribute target : module.getTargetsAttr()) {
        CompileOptions &plan = plans.emplace_back(base);
        if (auto rocdl = dyn_cast<ROCDL::ROCDLTargetAttr>(target))
          plan.chip = rocdl.getChip();
        else if (!isa<TargetAttr>(target))
          return emitError(module.getLoc(),
                           "this module is for another architecture: ")
                 << target;
        else if (failed(applyTarget(plan, cast<TargetAttr>(target),
                                    module.getLoc())))
          return failure();
      }
    if (plans.empty())
      plans.push_back(base);
    for (CompileOptions &plan : plans)
      if (failed(applyPassOptions(plan, module.getLoc())))
        return failure();
    return plans;
  }

  LogicalResult stopAtStage(GPUModuleOp module, CompileOptions &options) {
    OwningOpRef<mlir::ModuleOp> top = compileToStage(module, options);
    if (!top || failed(adaptLaunches(module)))
      return failure();
    replaceBody(module, cast<gcn::ModuleOp>(top->getBody()->front()));
    return success();
  }

  LogicalResult compileModule(GPUModuleOp module) {
    FailureOr<std::vector<CompileOptions>> plans = planCompiles(module);
    if (failed(plans))
      return failure();
    SmallVector<Attribute> objects;
    for (CompileOptions &options : *plans) {
      if (options.stopAt && plans->size() > 1)
        return emitError(
            module.getLoc(),
            "machine code is for one target; choose one with chip");
      if (options.stopAt)
        return stopAtStage(module, options);
      if (options.getOutputKind() != OutputKind::CodeObject)
        return emitError(module.getLoc(), "this pass makes code objects, and "
                                          "takes no option 'emit'");
      CompileResult result = compileInContext(module, options);
      if (!result.succeeded)
        return failure();
      objects.push_back(makeObject(
          module.getContext(), result.report.chip, result.report.features,
          gpu::CompilationTarget::Binary, result.output));
    }
    if (failed(adaptLaunches(module)))
      return failure();
    OpBuilder builder(module);
    gpu::BinaryOp::create(builder, module.getLoc(), module.getName(),
                          module.getOffloadingHandlerAttr(), objects);
    module.erase();
    return success();
  }

  CompileOptions base;
};

struct CompilePass : BackendPass<CompilePass> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(CompilePass)

  StringRef getArgument() const override { return "gcn-compile"; }
  StringRef getDescription() const override {
    return "Turn each gpu.module into a gpu.binary";
  }
};

/// MLIR tells passes apart by their C++ type.
template <Stage Stop>
struct StagePass : BackendPass<StagePass<Stop>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(StagePass)

  StagePass() { this->base.stopAt = Stop; }
  StringRef getArgument() const override { return argument; }
  StringRef getDescription() const override {
    return "Bring the code of each gpu.module to this stage";
  }

  std::string argument = ("gcn-to-" + stringifyStage(Stop)).str();
};

struct ProgramOptions : PassPipelineOptions<ProgramOptions> {
  Option<std::string> chip{*this, "chip", desc("The target, such as gfx942")};
  Option<std::string> features{
      *this, "features", desc("Target features, such as +wavefrontsize64")};
  ListOption<std::string> settings{
      *this, "options", desc("Options of gcnc, such as {O=2,isel=llvm}")};
};
} // namespace

static void buildProgramPipeline(OpPassManager &passes,
                                 const ProgramOptions &options) {
  auto compile = std::make_unique<CompilePass>();
  compile->base.chip = options.chip;
  compile->base.features = options.features;
  compile->base.emitsLines = compile->base.printsAssertions = true;
  for (const std::string &setting : options.settings)
    compile->settings.push_back(setting);
  addOutlining(passes);
  passes.addPass(std::move(compile));
  addHostLowering(passes);
}

std::unique_ptr<Pass> gcn::createCompilePass(CompileOptions options) {
  auto pass = std::make_unique<CompilePass>();
  pass->base = std::move(options);
  return pass;
}

void gcn::registerPasses() {
  registerMachinePasses();
  PassRegistration<AttachTargetPass>();
  PassRegistration<CompilePass>();
  PassRegistration<StagePass<Stage::Banked>>();
  PassRegistration<StagePass<Stage::Selected>>();
  PassRegistration<StagePass<Stage::Allocated>>();
  PassRegistration<StagePass<Stage::Final>>();
  // The plugin has two entry points, and MLIR takes a pipeline only once.
  static PassPipelineRegistration<ProgramOptions> program(
      "gcn-lower-program",
      "Compile the kernels of a program, and lower its host code to llvm",
      buildProgramPipeline);
}
