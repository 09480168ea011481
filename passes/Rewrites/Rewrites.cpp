//===- Rewrites.cpp - Running the rewrites --------------------------------===//

#include "gcn/Passes/Rewrites.h"
#include "Roots.h"
#include "gcn/Dialect/StageCheck.h"

#include "mlir/Pass/Pass.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

using namespace mlir;
using namespace gcn;

ArrayRef<Rewrite> gcn::getRewrites() {
  static constexpr Rewrite rewrites[] = {
      {"hi16-pack", "Replace reads of the high half of an SGPR",
       Stage::Selected, Stage::SelectedLate, isHi16PackRoot,
       populateHi16PackPatterns},
      {"same-val-zero", "Fold integer x ^ x and x - x to zero", Stage::Banked,
       Stage::SelectedLate, isSameValZeroRoot, populateSameValZeroPatterns},
      {"copy-forward", "Forward the sources of copies, and delete dead copies",
       Stage::AllocatedEarly, Stage::Allocated, isCopyForwardRoot,
       populateCopyForwardPatterns},
      {"early-clobber", "Move inputs out of the way of early-clobber results",
       Stage::AllocatedEarly, Stage::Allocated, isEarlyClobberRoot,
       populateEarlyClobberPatterns},
      {"setreg-nop", "Separate s_set_vgpr_msb from a write to MODE",
       Stage::Final, Stage::Final, isSetregNopRoot, populateSetregNopPatterns}};
  return rewrites;
}

namespace {
struct Recorder : RewriterBase::Listener {
  void notifyPatternEnd(const Pattern &, LogicalResult status) override {
    fired += succeeded(status);
  }
  void notifyMatchFailure(Location loc,
                          function_ref<void(Diagnostic &)> describe) override {
    Diagnostic reason(loc, DiagnosticSeverity::Remark);
    describe(reason);
    declines.emplace_back(loc, reason.str());
  }

  unsigned fired = 0;
  SmallVector<std::pair<Location, std::string>> declines;
};
} // namespace

LogicalResult gcn::applyRewrite(const Rewrite &rewrite, FuncOp func,
                                RewriteLog &log, bool explain) {
  if (func.getStage() < rewrite.first || func.getStage() > rewrite.last)
    return success();
  auto findRoots = [&] {
    // The driver takes its work from the back.
    SmallVector<Operation *> roots;
    for (Block &block : llvm::reverse(func.getBody()))
      for (Operation &op : llvm::reverse(block))
        if (rewrite.isRoot(&op))
          roots.push_back(&op);
    return roots;
  };
  SmallVector<Operation *> roots = findRoots();
  if (roots.empty())
    return success();

  RewritePatternSet set(func.getContext());
  rewrite.populate(set, func);
  FrozenRewritePatternSet patterns(std::move(set));
  Recorder recorder;
  auto config = GreedyRewriteConfig()
                    .setStrictness(GreedyRewriteStrictness::ExistingOps)
                    .setScope(&func.getBody())
                    .setListener(&recorder)
                    .enableFolding(false)
                    .enableConstantCSE(false);
  // A change can free a root that it does not touch, so one round is not
  // enough. What the last round declines is what stays undone.
  for (bool changed = true; changed && !roots.empty();) {
    recorder.declines.clear();
    if (failed(applyOpPatternsGreedily(roots, patterns, config, &changed)))
      return func.emitError() << rewrite.name << " does not converge";
    if (changed)
      roots = findRoots();
  }
  log.fired += recorder.fired;
  for (auto &[loc, reason] : recorder.declines) {
    ++log.declined[reason];
    if (explain)
      emitRemark(loc) << rewrite.name << " declines: " << reason;
  }
  return success();
}

static LogicalResult forEachFunction(Operation *root,
                                     function_ref<LogicalResult(FuncOp)> run) {
  return failure(root->walk<WalkOrder::PreOrder>([&](FuncOp func) {
                       return failed(run(func)) ? WalkResult::interrupt()
                                                : WalkResult::skip();
                     })
                     .wasInterrupted());
}

namespace {
/// MLIR tells passes apart by their C++ type.
template <unsigned Index>
struct RewritePass : PassWrapper<RewritePass<Index>, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(RewritePass)

  RewritePass() = default;
  RewritePass(const RewritePass &other)
      : PassWrapper<RewritePass, OperationPass<>>(other) {}

  StringRef getName() const override { return argument; }
  StringRef getArgument() const override { return argument; }
  StringRef getDescription() const override { return rewrite.summary; }

  void runOnOperation() override {
    RewriteLog log;
    if (failed(forEachFunction(this->getOperation(), [&](FuncOp func) {
          return applyRewrite(rewrite, func, log, explain);
        })))
      return this->signalPassFailure();
    fired += log.fired;
    for (const auto &[reason, count] : log.declined)
      declined += count;
  }

  const Rewrite &rewrite = getRewrites()[Index];
  std::string argument = ("gcn-" + rewrite.name).str();
  Pass::Option<bool> explain{*this, "explain",
                             llvm::cl::desc("Say why it declines, as remarks")};
  Pass::Statistic fired{this, "fired", "Times it fired"};
  Pass::Statistic declined{this, "declined", "Times it declined"};
};

struct StageCheckPass : PassWrapper<StageCheckPass, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(StageCheckPass)

  StringRef getArgument() const override { return "gcn-check"; }
  StringRef getDescription() const override {
    return "Prove the allocation, and refuse what the target cannot execute";
  }
  void runOnOperation() override {
    if (failed(forEachFunction(getOperation(),
                               [](FuncOp func) { return checkStage(func); })))
      signalPassFailure();
    markAllAnalysesPreserved();
  }
};
} // namespace

template <unsigned Index>
static std::unique_ptr<Pass> createPassAt() {
  return std::make_unique<RewritePass<Index>>();
}

std::unique_ptr<Pass> gcn::createRewritePass(const Rewrite &rewrite) {
  static constexpr std::array creators = {createPassAt<0>, createPassAt<1>,
                                          createPassAt<2>, createPassAt<3>,
                                          createPassAt<4>};
  return creators[&rewrite - getRewrites().data()]();
}

std::unique_ptr<Pass> gcn::createStageCheckPass() {
  return std::make_unique<StageCheckPass>();
}

void gcn::registerRewritePasses() {
  for (const Rewrite &rewrite : getRewrites())
    registerPass([&rewrite] { return createRewritePass(rewrite); });
  registerPass(createStageCheckPass);
}
