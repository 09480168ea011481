//===- Route.cpp - The list of passes for a function ----------------------===//

#include "Route.h"
#include "UserCode.h"
#include "gcn/Bridge/Checks.h"
#include "gcn/Passes/Passes.h"

using namespace gcn;
using namespace mlir;

bool gcn::hasUserPasses(const CompileOptions &options, Stage stage) {
  auto isHere = [&](const auto &added) { return added.stage == stage; };
  return llvm::any_of(options.passes, isHere) ||
         llvm::any_of(options.patterns, isHere);
}

bool gcn::triesNativeSelector(const CompileOptions &options) {
  if (options.isel != Selector::Auto)
    return options.isel == Selector::Native;
  return !options.stageExits || options.stageExits->count(Stage::Banked);
}

bool gcn::triesNativeAllocator(const CompileOptions &options) {
  return options.regalloc != Allocator::LLVM;
}

Needs gcn::getNeedsOfIR(const CompileOptions &options, bool isNative) {
  Needs needs;
  if (!isNative && options.isel != Selector::LLVMGlobal)
    needs.start = Stage::Selected;
  needs.isInLLVM = !isNative;
  needs.isNative = isNative;
  needs.isTrusted = true;
  needs.mayAllocate = triesNativeAllocator(options);
  return needs;
}

namespace {
class Planner {
public:
  Planner(const CompileOptions &options, Needs needs, std::optional<Stage> stop,
          MLIRContext &context)
      : options(options), needs(needs), stop(stop), context(context),
        stage(needs.start) {}
  FailureOr<Route> run();

private:
  Leg &leg() { return route.back(); }
  void add(std::unique_ptr<Pass> pass) {
    leg().passes.addPass(std::move(pass));
  }
  void addOptional(std::unique_ptr<Pass> pass);
  void addRewrites();
  void addUserPasses();
  void addWork();
  void addSelection();
  void addAllocation();
  bool addOwnExit();
  void addLLVMSpan();
  void startLeg(bool startsInLLVM);
  bool isWanted() const {
    return stage == stop || hasUserPasses(options, stage);
  }

  const CompileOptions &options;
  const Needs needs;
  const std::optional<Stage> stop;
  MLIRContext &context;
  Route route;
  /// Where the passes so far leave a function.
  Stage stage;
  bool isBroken = false;
};
} // namespace

void Planner::addOptional(std::unique_ptr<Pass> pass) {
  StringRef name = pass->getArgument().drop_front(strlen("gcn-"));
  assert(llvm::is_contained(optionalPasses, name) && "it cannot be disabled");
  if (!options.stageExits && !llvm::is_contained(options.disabled, name))
    add(std::move(pass));
}

void Planner::addRewrites() {
  // The rewrites rely on a sound allocation.
  if (!leg().isTrusted && !options.stageExits)
    add(createCheckAllocationPass());
  switch (getMainStage(stage)) {
  case Stage::Selected:
    addOptional(createHi16PackPass());
    [[fallthrough]];
  case Stage::Banked:
    return addOptional(createSameValZeroPass());
  case Stage::Allocated:
    addOptional(createCopyForwardPass());
    return addOptional(createEarlyClobberPass());
  default:
    return addOptional(createSetregNopPass());
  }
}

void Planner::addUserPasses() {
  leg().isTrusted = false;
  for (const StagePatterns &patterns : options.patterns)
    if (patterns.stage == stage)
      add(createPatternsPass(patterns.file));
  for (const StagePasses &passes : options.passes)
    if (passes.stage == stage)
      isBroken |= failed(passes.populate(leg().passes));
}

/// What runs at each stage that a function is in our hands at.
void Planner::addWork() {
  addRewrites();
  if (hasUserPasses(options, stage)) {
    addUserPasses();
    // The rewrites may be able to repair what the user's passes leave.
    addRewrites();
  }
  if (!options.isUnchecked)
    add(createCheckPass({/*checksKernels=*/!leg().isTrusted || options.verify,
                         /*checksCallees=*/!leg().isTrusted}));
}

void Planner::addSelection() {
  addOptional(createSinkPass());
  addOptional(createShareProductsPass());
  addOptional(createMergeAccessesPass());
  add(createSelectPass({llvm::filter_to_vector(options.disabled, isRuleName)}));
}

void Planner::addAllocation() {
  const AllocationOptions &wanted = options.allocation;
  add(createAllocatePass({wanted.maxSGPRs, wanted.maxVGPRs, wanted.waves,
                          wanted.forbidsSpills, wanted.keepsOrder,
                          wanted.verifies || options.verify,
                          wanted.printsSteps}));
}

/// Adds the passes that take the function to its next stage, if they are ours.
bool Planner::addOwnExit() {
  StringRef line;
  if (options.stageExits && options.stageExits->count(stage))
    line = options.stageExits->at(stage);
  auto addExit = [&](Stage next, function_ref<void()> addDefault) {
    if (line.empty())
      addDefault();
    else
      isBroken |= failed(parsePasses(line, leg().passes));
    leg().last = stage = next;
    return true;
  };
  bool allocatesHere = options.stageExits ? line.starts_with("gcn-allocate")
                                          : stage == Stage::SelectedLate;
  if (stage == Stage::Banked && needs.isNative) {
    leg().isTrusted &= options.rules.empty();
    return addExit(Stage::Selected, [&] { addSelection(); });
  }
  if (stage == Stage::Selected && needs.isNative && !allocatesHere &&
      (!options.stageExits || !line.empty()))
    return addExit(Stage::SelectedLate,
                   [&] { add(createFinishSelectionPass()); });
  // LLVM's optimisations would lose the attributes that hold the demands.
  if (getMainStage(stage) != Stage::Selected || !needs.mayAllocate ||
      !(allocatesHere || needs.hasDemands))
    return false;
  if (!allocatesHere)
    line = "";
  leg().allocates = true;
  return addExit(Stage::AllocatedEarly, [&] { addAllocation(); });
}

void Planner::startLeg(bool startsInLLVM) {
  route.emplace_back(context, stage).startsInLLVM = startsInLLVM;
  leg().isTrusted = startsInLLVM || needs.isTrusted;
  if (startsInLLVM)
    add(createLLVMPass({stringifyStage(stage).str()}));
}

/// Gives the function to LLVM, up to the next stage at which we have work.
/// Taking it back costs time, so some legs run only if a quick look finds some.
void Planner::addLLVMSpan() {
  bool wasRewrittenEarly = stage == Stage::AllocatedEarly &&
                           !leg().startsInLLVM && needs.mayAllocate;
  wasRewrittenEarly |= leg().allocates;
  do
    stage = Stage(llvm::to_underlying(stage) + 1);
  while (!isWanted() && (stage == Stage::AllocatedEarly ||
                         (stage == Stage::Allocated && wasRewrittenEarly)));
  startLeg(/*startsInLLVM=*/true);
  if (stage == Stage::SelectedLate && !isWanted() && !needs.mayAllocate)
    leg().hasWork = readsScalarHighHalf;
  if (stage == Stage::Final && !isWanted())
    leg().hasWork = mayDropVGPRSwitch;
}

FailureOr<Route> Planner::run() {
  startLeg(needs.isInLLVM);
  if (!needs.isUnderWay)
    addWork();
  for (bool hasStopped = false;;) {
    // The native allocator's code is at stage allocated before its frame is.
    if (stop && !hasStopped &&
        (stage >= *stop || (leg().allocates && stop == Stage::Allocated)))
      hasStopped = leg().isStop = true;
    if (stage == Stage::Final)
      break;
    if (hasStopped || !addOwnExit())
      addLLVMSpan();
    // gcn-finish-selection changes no code.
    if (stage != Stage::SelectedLate || leg().first == stage ||
        hasUserPasses(options, stage))
      addWork();
  }
  if (isBroken)
    return emitError(UnknownLoc::get(&context), "cannot set up the passes");
  for (Leg &leg : route)
    leg.passes.enableVerifier(options.verify || !leg.isTrusted);
  return std::move(route);
}

FailureOr<Route> gcn::planRoute(const CompileOptions &options, Needs needs,
                                std::optional<Stage> stop,
                                MLIRContext &context) {
  return Planner(options, needs, stop, context).run();
}

void gcn::printRoute(Route &route, raw_ostream &out) {
  for (Leg &leg : route) {
    for (Pass &pass : leg.passes.getPasses()) {
      // Ours find the functions in any op.
      bool isNested = !pass.getArgument().starts_with("gcn-");
      pass.printAsTextualPipeline(out
                                  << (isNested ? "gcn.module(gcn.func(" : ""));
      out << (isNested ? "))\n" : "\n");
    }
    if (leg.isStop)
      return;
  }
}
