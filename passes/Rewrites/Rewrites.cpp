//===- Rewrites.cpp - Running the rewrites --------------------------------===//

#include "Roots.h"

#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

using namespace mlir;
using namespace gcn;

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
