//===- Passes.cpp - The passes on machine code ----------------------------===//

#include "gcn/Passes/Passes.h"
#include "Rewrites/Roots.h"
#include "Select/Selector.h"
#include "gcn/Dialect/Liveness.h"
#include "gcn/Dialect/StageCheck.h"
#include "gcn/Passes/Pressure.h"
#include "gcn/Passes/Reopen.h"

#include "mlir/Dialect/PDL/IR/PDL.h"
#include "mlir/Dialect/PDLInterp/IR/PDLInterp.h"

using namespace mlir;

MLIR_DEFINE_EXPLICIT_TYPE_ID(gcn::PassContext)

namespace gcn {
#define GEN_PASS_DEF_ALLOCATEPASS
#define GEN_PASS_DEF_CHECKALLOCATIONPASS
#define GEN_PASS_DEF_CHECKPASS
#define GEN_PASS_DEF_COPYFORWARDPASS
#define GEN_PASS_DEF_DROPWAITSPASS
#define GEN_PASS_DEF_EARLYCLOBBERPASS
#define GEN_PASS_DEF_FINISHSELECTIONPASS
#define GEN_PASS_DEF_HI16PACKPASS
#define GEN_PASS_DEF_MERGEACCESSESPASS
#define GEN_PASS_DEF_PATTERNSPASS
#define GEN_PASS_DEF_PRINTPRESSUREPASS
#define GEN_PASS_DEF_RESCHEDULEPASS
#define GEN_PASS_DEF_SAMEVALZEROPASS
#define GEN_PASS_DEF_SCHEDULEPASS
#define GEN_PASS_DEF_SELECTPASS
#define GEN_PASS_DEF_SETREGNOPPASS
#define GEN_PASS_DEF_SHAREPRODUCTSPASS
#define GEN_PASS_DEF_SINKPASS
#include "gcn/Passes/Passes.h.inc"

namespace {
/// Calls `run` for each function at a stage from `First` to `Last`.
template <typename Base, Stage First = Stage::Banked, Stage Last = Stage::Final>
struct FunctionPass : Base {
  using Base::Base;
  virtual LogicalResult run(FuncOp func, FunctionLog &log) = 0;

  void runOnOperation() final {
    this->getOperation()->template walk<WalkOrder::PreOrder>([&](FuncOp func) {
      driver = func->getDialect()->getRegisteredInterface<PassContext>();
      FunctionLog own;
      if (func.getStage() >= First && func.getStage() <= Last &&
          failed(run(func, driver ? *driver->log : own)))
        this->signalPassFailure();
      if (own.refusal)
        (void)own.refusal.report(func.getStage());
      return WalkResult::skip();
    });
  }

  const PassContext *driver = nullptr;
};

template <typename Base>
using BankedPass = FunctionPass<Base, Stage::Banked, Stage::Banked>;
template <typename Base>
using SelectedPass = FunctionPass<Base, Stage::Selected, Stage::SelectedLate>;

template <typename Base, Stage First, Stage Last, auto IsRoot, auto Populate>
struct RewritePass : FunctionPass<Base, First, Last> {
  using FunctionPass<Base, First, Last>::FunctionPass;
  LogicalResult run(FuncOp func, FunctionLog &log) override {
    StringRef name = this->getArgument().drop_front(strlen("gcn-"));
    RewriteLog &counts = log.rewrites[name.str()];
    LogicalResult result =
        applyRewrite({name, IsRoot, Populate}, func, counts, this->explains);
    this->fired += counts.fired;
    for (const auto &[reason, count] : counts.declined)
      this->declined += count;
    return result;
  }
};

template <typename Base, auto Combine>
struct CombinePass : BankedPass<Base> {
  LogicalResult run(FuncOp func, FunctionLog &log) override {
    return func->hasAttr(nativeAttrName)
               ? select::forEachBlock(func, log.refusal, Combine)
               : success();
  }
};

template <typename Base, auto Run>
struct BudgetedPass : SelectedPass<Base> {
  using SelectedPass<Base>::SelectedPass;
  LogicalResult run(FuncOp func, FunctionLog &log) override {
    return Run(func,
               {this->maxSGPRs, this->maxVGPRs, this->waves,
                this->forbidsSpills, this->keepsOrder, this->verifies,
                this->printsSteps,
                this->driver ? this->driver->strategy : nullptr},
               log);
  }
};

struct SameValZeroPass
    : RewritePass<impl::SameValZeroPassBase<SameValZeroPass>, Stage::Banked,
                  Stage::SelectedLate, isSameValZeroRoot,
                  populateSameValZeroPatterns> {
  using RewritePass::RewritePass;
};
struct Hi16PackPass : RewritePass<impl::Hi16PackPassBase<Hi16PackPass>,
                                  Stage::Selected, Stage::SelectedLate,
                                  isHi16PackRoot, populateHi16PackPatterns> {
  using RewritePass::RewritePass;
};
struct CopyForwardPass
    : RewritePass<impl::CopyForwardPassBase<CopyForwardPass>,
                  Stage::AllocatedEarly, Stage::Allocated, isCopyForwardRoot,
                  populateCopyForwardPatterns> {
  using RewritePass::RewritePass;
};
struct EarlyClobberPass
    : RewritePass<impl::EarlyClobberPassBase<EarlyClobberPass>,
                  Stage::AllocatedEarly, Stage::Allocated, isEarlyClobberRoot,
                  populateEarlyClobberPatterns> {
  using RewritePass::RewritePass;
};
struct SetregNopPass
    : RewritePass<impl::SetregNopPassBase<SetregNopPass>, Stage::Final,
                  Stage::Final, isSetregNopRoot, populateSetregNopPatterns> {
  using RewritePass::RewritePass;
};

struct SinkPass
    : CombinePass<impl::SinkPassBase<SinkPass>, select::sinkIntoUsers> {};
struct ShareProductsPass
    : CombinePass<impl::ShareProductsPassBase<ShareProductsPass>,
                  select::shareProducts> {};
struct MergeAccessesPass
    : CombinePass<impl::MergeAccessesPassBase<MergeAccessesPass>,
                  select::mergeAccesses> {};

struct SchedulePass
    : BudgetedPass<impl::SchedulePassBase<SchedulePass>, scheduleInstructions> {
  using BudgetedPass::BudgetedPass;
};
struct AllocatePass
    : BudgetedPass<impl::AllocatePassBase<AllocatePass>, allocateRegisters> {
  using BudgetedPass::BudgetedPass;
};

struct SelectPass : BankedPass<impl::SelectPassBase<SelectPass>> {
  using FunctionPass::FunctionPass;
  LogicalResult run(FuncOp func, FunctionLog &log) override {
    return selectInstructions(func, driver ? driver->rules : ArrayRef<Rule>(),
                              *disabled, log);
  }
};

/// The selector has done what LLVM's optimisations of selected code would.
struct FinishSelectionPass
    : SelectedPass<impl::FinishSelectionPassBase<FinishSelectionPass>> {
  LogicalResult run(FuncOp func, FunctionLog &) override {
    if (func->removeDiscardableAttr(nativeAttrName))
      func.setStage(Stage::SelectedLate);
    return success();
  }
};

struct PrintPressurePass
    : SelectedPass<impl::PrintPressurePassBase<PrintPressurePass>> {
  LogicalResult run(FuncOp func, FunctionLog &) override {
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
    return success();
  }
};

struct PatternsPass : FunctionPass<impl::PatternsPassBase<PatternsPass>> {
  using FunctionPass::FunctionPass;
  LogicalResult initialize(MLIRContext *context) override {
    if (patterns)
      return success();
    llvm::Expected<PatternFile> read = PatternFile::read(file);
    if (!read)
      return emitError(UnknownLoc::get(context), toString(read.takeError()));
    patterns = std::move(*read);
    // The pass may run on several threads, where none can be registered.
    context->getOrLoadDialect<GCNDialect>()->registerAllInstructions();
    return success();
  }
  LogicalResult run(FuncOp func, FunctionLog &log) override {
    LogicalResult result = patterns->apply(func, log.rewrites);
    for (const auto &[pattern, counts] : log.rewrites)
      fired += counts.fired;
    return result;
  }

  std::optional<PatternFile> patterns;
};

template <typename Base, auto Run>
struct FinalPass : FunctionPass<Base, Stage::Final> {
  LogicalResult initialize(MLIRContext *context) override {
    // The pass may run on several threads, where none can be registered.
    context->getOrLoadDialect<GCNDialect>()->registerAllInstructions();
    return success();
  }
  LogicalResult run(FuncOp func, FunctionLog &) override { return Run(func); }
};

struct DropWaitsPass
    : FinalPass<impl::DropWaitsPassBase<DropWaitsPass>, dropWaits> {};
struct ReschedulePass
    : FinalPass<impl::ReschedulePassBase<ReschedulePass>, reschedule> {};

struct CheckAllocationPass
    : FunctionPass<impl::CheckAllocationPassBase<CheckAllocationPass>> {
  LogicalResult run(FuncOp func, FunctionLog &) override {
    markAllAnalysesPreserved();
    return RegisterLiveness::compute(func);
  }
};

struct CheckPass : FunctionPass<impl::CheckPassBase<CheckPass>> {
  using FunctionPass::FunctionPass;
  LogicalResult run(FuncOp func, FunctionLog &) override {
    markAllAnalysesPreserved();
    return checkStage(func, func.getKernel() ? checksKernels : checksCallees);
  }
};
} // namespace

std::unique_ptr<Pass> createPatternsPass(PatternFile patterns) {
  auto pass =
      std::make_unique<PatternsPass>(PatternsPassOptions{patterns.name});
  pass->patterns = std::move(patterns);
  return pass;
}
} // namespace gcn
