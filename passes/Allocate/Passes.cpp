//===- Passes.cpp - The allocator as MLIR passes --------------------------===//

#include "gcn/Passes/Allocate.h"
#include "gcn/Passes/Pressure.h"

#include "mlir/Pass/Pass.h"

using namespace gcn;
using namespace mlir;

namespace {
/// Works on each selected gcn.func in or at the op that it runs on.
template <typename Derived>
struct SelectedCodePass : PassWrapper<Derived, OperationPass<>> {
  void runOnOperation() override {
    this->getOperation()->template walk<WalkOrder::PreOrder>([&](FuncOp func) {
      if (getMainStage(func.getStage()) == Stage::Selected &&
          failed(static_cast<Derived *>(this)->runOnFunction(func)))
        this->signalPassFailure();
      return WalkResult::skip();
    });
  }
};

template <typename Derived, auto Run>
struct BudgetedPass : SelectedCodePass<Derived> {
  BudgetedPass() = default;
  BudgetedPass(const BudgetedPass &other)
      : SelectedCodePass<Derived>(other), strategy(other.strategy) {}

  static std::unique_ptr<Pass> create(AllocationOptions options) {
    auto pass = std::make_unique<Derived>();
    pass->maxSGPRs = options.maxSGPRs;
    pass->maxVGPRs = options.maxVGPRs;
    pass->waves = options.waves;
    pass->forbidsSpills = options.forbidsSpills;
    pass->keepsOrder = options.keepsOrder;
    pass->verifies = options.verifies;
    pass->strategy = options.strategy;
    return pass;
  }

  LogicalResult runOnFunction(FuncOp func) {
    AllocationLog log;
    if (succeeded(Run(func,
                      {maxSGPRs, maxVGPRs, waves, forbidsSpills, keepsOrder,
                       verifies, strategy},
                      log)))
      return success();
    if (log.obstacle)
      log.obstacle->emitOpError("cannot be allocated natively: ") << log.reason;
    return failure();
  }

  using Help = llvm::cl::desc;
  Pass::Option<unsigned> maxSGPRs{*this, "max-sgprs", Help("The SGPR budget")};
  Pass::Option<unsigned> maxVGPRs{*this, "max-vgprs",
                                  Help("The budget for VGPRs and AGPRs")};
  Pass::Option<unsigned> waves{*this, "waves", Help("Waves on each SIMD")};
  Pass::Option<bool> forbidsSpills{*this, "no-spill",
                                   Help("A spill is an error")};
  Pass::Option<bool> keepsOrder{*this, "keep-order",
                                Help("Keep every block in the order written")};
  Pass::Option<bool> verifies{
      *this, "verify", Help("Compare the code before and after allocation")};
  std::shared_ptr<const alloc::Strategy> strategy;
};

struct SchedulePass : BudgetedPass<SchedulePass, scheduleInstructions> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(SchedulePass)
  StringRef getArgument() const override { return "gcn-schedule"; }
  StringRef getDescription() const override {
    return "Reorder selected code to hide latency within a register budget";
  }
};

struct AllocatePass : BudgetedPass<AllocatePass, allocateRegisters> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(AllocatePass)
  StringRef getArgument() const override { return "gcn-allocate"; }
  StringRef getDescription() const override {
    return "Schedule selected code and allocate its registers";
  }
};

struct PrintPressurePass : SelectedCodePass<PrintPressurePass> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(PrintPressurePass)
  StringRef getArgument() const override { return "gcn-print-pressure"; }
  StringRef getDescription() const override {
    return "Show the register pressure of selected code, as remarks";
  }

  LogicalResult runOnFunction(FuncOp func) {
    PressureAnalysis analysis(func);
    if (!analysis.getProblem().empty())
      return emitError(func.getLoc(),
                       "this function has no pressure analysis: ")
             << analysis.getProblem();
    auto describe = [](Location loc, Pressure pressure) {
      return emitRemark(loc) << pressure.sgprs << " SGPRs, " << pressure.vgprs
                             << " VGPRs, " << pressure.agprs << " AGPRs";
    };
    describe(func.getLoc(), analysis.getPeak())
        << " at most, for " << analysis.getOccupancy().waves << " waves";
    for (Operation &op : func.getOps())
      if (std::optional<Pressure> pressure = analysis.getPressureAt(&op))
        describe(op.getLoc(), *pressure);
    markAllAnalysesPreserved();
    return success();
  }
};
} // namespace

std::unique_ptr<Pass> gcn::createSchedulePass(AllocationOptions options) {
  return SchedulePass::create(options);
}

std::unique_ptr<Pass> gcn::createAllocatePass(AllocationOptions options) {
  return AllocatePass::create(options);
}

void gcn::registerAllocationPasses() {
  PassRegistration<SchedulePass>();
  PassRegistration<AllocatePass>();
  PassRegistration<PrintPressurePass>();
}
