//===- Allocate.cpp - The allocator's plan --------------------------------===//
//
// The base order tells how many waves are within reach. Some are given up if
// the scheduler can hide more latency with their registers than they would. If
// the assignment needs more than planned, the scheduler gets fewer to spend.
// Spilling starts at the hard limit, never for the sake of occupancy.
//
//===----------------------------------------------------------------------===//

#include "../Lower/Builder.h"
#include "../Schedule/Scheduler.h"
#include "Budget.h"
#include "Explain.h"

#include "gcn/Machine/Occupancy.h"
#include "llvm/Support/Debug.h"

#include <cmath>

#define DEBUG_TYPE "gcn-allocate"

using namespace gcn;
using namespace gcn::alloc;
using namespace mlir;

namespace {
/// A program with its registers.
struct Outcome {
  Program program;
  std::array<unsigned, AGPR + 1> used = {};
  unsigned vectorWords = 0;
  SpillLog log;
};

class Allocator {
public:
  Allocator(FuncOp func, const AllocationOptions &options, FunctionLog &log)
      : func(func), chip(func.getTarget()), options(options), log(log),
        strategy(options.strategy ? *options.strategy : ownStrategy),
        budget(func, options) {}

  LogicalResult prepare();
  FailureOr<Program> schedule(unsigned slack);
  LogicalResult run();

private:
  unsigned getVectorWords(Weights pressure) const;
  Weights getLimit(unsigned goal, unsigned slack) const;
  bool switchToAGPRs();
  LogicalResult chooseOccupancy();
  LogicalResult fit(Outcome &outcome, File file, unsigned limit, unsigned goal);
  void placeSpillSlots(Outcome &outcome, File file);
  FailureOr<Outcome> attempt(unsigned slack);
  void show(StringRef step, const Program &program) const;

  FuncOp func;
  const Chip &chip;
  AllocationOptions options;
  FunctionLog &log;
  Strategy ownStrategy;
  const Strategy &strategy;
  Budget budget;
  Program source;
  std::optional<Scheduler> scheduler;
  FailureOr<Schedule> latest;
  unsigned vectorGoal = 0, scalarGoal = 0;
  bool mergesPins = true, maySpill = false, usesAGPRs = false;
  /// Whether an error was reported, which ends all attempts.
  bool hasFailed = false;
  /// Reports why the last attempt failed.
  std::function<void()> explain;
};
} // namespace

//===----------------------------------------------------------------------===//
// Attempts
//===----------------------------------------------------------------------===//

void Allocator::show(StringRef step, const Program &program) const {
  if (!options.printsSteps)
    return;
  llvm::errs() << "// -----// " << FuncOp(func).getSymName() << " after "
               << step << " //----- //\n";
  program.dump();
}

static bool hasSpillSlots(const Program &program, File file) {
  return llvm::any_of(program.variables, [&](const Variable &variable) {
    return variable.isSpillSlot && variable.getFile() == file;
  });
}

/// Assigns one bank. Free registers need not be adjacent, so a pressure within
/// the limit may still need spills; each round makes room for what was left
/// over.
LogicalResult Allocator::fit(Outcome &outcome, File file, unsigned limit,
                             unsigned goal) {
  Pool pool = budget.getPool(outcome.program, file, limit, goal);
  unsigned step = outcome.program.getUnitsPerWord(file);
  int room = pool.limit - pool.reserved.count();
  Liveness liveness(outcome.program);
  int peak = liveness.getPeak()[file];
  int peakAtCalls = liveness.getPeakAcrossCalls(file);
  llvm::BitVector lost = pool.reserved;
  lost |= pool.clobberedByCalls;
  int targetAtCalls = std::min<int>(peakAtCalls, pool.limit - lost.count());
  auto fail = [&](const Twine &problem, int pinned = -1) {
    explain = [program = outcome.program, file, text = problem.str(), pinned] {
      explainPressure(program, file, text, pinned);
    };
    return failure();
  };

  std::optional<Program> spilled;
  llvm::BitVector spilledEverywhere(outcome.program.variables.size());
  for (int target = std::min(peak, room), cut = step;; cut *= 2) {
    // The caller has another attempt to make, and nothing to explain.
    if (target < peak && !maySpill)
      return failure();
    if (target < peak || targetAtCalls < peakAtCalls) {
      pool.isThorough = false;
      auto spillTo = [&](int pressure) {
        return pressure >= 0 &&
               succeeded(spill(spilled.emplace(outcome.program), strategy, file,
                               pressure, targetAtCalls,
                               std::max(peak - pressure, 0),
                               spilledEverywhere));
      };
      bool isLowered = spillTo(target);
      // The last resort keeps no value in a register between its uses.
      if (!isLowered && !spilledEverywhere.all()) {
        spilledEverywhere.set();
        cut = step;
        isLowered = spillTo(target = std::min(peak - 1, room));
      }
      if (!isLowered)
        return fail("this does not fit into " + Twine(limit) + " " +
                    fileNames[file] + ", even with spills");
      if (options.forbidsSpills &&
          hasSpillSlots(*spilled, file == SGPR ? Lanes : Scratch))
        return fail("this does not fit into " + Twine(limit) + " " +
                    fileNames[file] + ", and spills are forbidden");
      if (outcome.program.irregularExecWrite && file != SGPR) {
        explain = [this, op = outcome.program.irregularExecWrite] {
          log.refusal = {op->getLoc(), op->getName().getStringRef().str(),
                         "it changes EXEC in a way that spills cannot follow"};
        };
        return failure();
      }
    }
    Assignment result =
        spilled ? strategy.assign(*spilled, Liveness(*spilled), pool)
                : strategy.assign(outcome.program, liveness, pool);
    LLVM_DEBUG(llvm::dbgs() << fileNames[file] << ": a pressure of " << target
                            << " of " << peak << " leaves " << result.missing
                            << " units without a place\n");
    if (result.conflict >= 0)
      return fail("a pinned register is taken, reserved or beyond the budget",
                  spilled ? -1 : result.conflict);
    if (!result.missing) {
      outcome.used[file] = llvm::divideCeil(result.used, step);
      break;
    }
    if (targetAtCalls) {
      llvm::BitVector crosses = Liveness(spilled ? *spilled : outcome.program)
                                    .getLiveAcrossCalls(file);
      if (llvm::any_of(result.unassigned,
                       [&](unsigned index) { return crosses[index]; })) {
        targetAtCalls -= std::min<int>(targetAtCalls, cut + result.missing);
        continue;
      }
    }
    // A word that finds no place is mostly a long-lived address. Tuples are
    // left over where the pressure is too high to pack.
    int missingTuples = 0;
    for (unsigned index : result.unassigned) {
      const Variable &variable =
          (spilled ? *spilled : outcome.program).variables[index];
      if (variable.size <= step &&
          result.unassigned.size() <= pool.limit / step / 16)
        spilledEverywhere.set(variable.whole);
      else
        missingTuples += variable.size;
    }
    target -= std::min<int>(std::max(2 * cut, missingTuples),
                            std::max<int>(target / 8, step));
  }
  if (spilled)
    outcome.program = std::move(*spilled);
  return success();
}

void Allocator::placeSpillSlots(Outcome &outcome, File file) {
  Liveness liveness(outcome.program);
  for (unsigned limit = 256;; limit *= 2) {
    Pool pool = budget.getPool(outcome.program, file, limit, limit);
    // With room left for the widest variable, each has found a place.
    if (strategy.assign(outcome.program, liveness, pool).used + 64 <=
        pool.limit)
      return;
  }
}

unsigned Allocator::getVectorWords(Weights pressure) const {
  unsigned step = source.vectorUnitsPerWord;
  return countVectorRegisters(chip, llvm::divideCeil(pressure[VGPR], step),
                              llvm::divideCeil(pressure[AGPR], step));
}

/// The assignment seldom packs registers more tightly than this.
static unsigned getFirstSlack(unsigned goal) { return goal / 32; }

Weights Allocator::getLimit(unsigned goal, unsigned slack) const {
  int step = source.vectorUnitsPerWord, agprs = scheduler->getPeak()[AGPR];
  for (const Variable &variable : source.variables)
    if (variable.getFile() == AGPR && variable.isFixed())
      agprs = std::max(agprs, variable.constraint.fixed + variable.size);
  int vgprs =
      std::min<int>(budget.limits[VGPR],
                    goal - (sharesVectorBudget(chip) ? agprs / step : 0));
  return {int(scalarGoal) - 8 - int(std::min(slack, scalarGoal / 4)),
          (vgprs - int(slack)) * step, agprs};
}

FailureOr<Program> Allocator::schedule(unsigned slack) {
  Weights limit = getLimit(vectorGoal, slack);
  if (failed(latest) || latest->limit != limit)
    latest = scheduler->order(strategy, limit);
  if (failed(latest))
    return failure();
  return scheduler->apply(*latest);
}

/// A full launch hides stalls behind all its waves, and a small one behind
/// none. A power of their number stands between the two.
LogicalResult Allocator::chooseOccupancy() {
  // The model is not good enough to give up waves for less.
  constexpr double worthwhile = 0.9;
  auto order = [&](unsigned goal) {
    return scheduler->order(strategy, getLimit(goal, getFirstSlack(goal)));
  };
  auto getWaves = [&](unsigned goal) {
    return std::min(budget.waves, getOccupancy(chip, {0, goal}).waves);
  };
  // Short of the limit by more than a wide load, it has all that it wants.
  auto isConfined = [&](const Schedule &schedule, unsigned goal) {
    return goal < budget.limits[VGPR] && getWaves(goal) > 1 &&
           schedule.peak[VGPR] + 8 * int(source.vectorUnitsPerWord) >=
               schedule.limit[VGPR];
  };
  if (failed(latest = order(vectorGoal)))
    return failure();
  if (!isConfined(*latest, vectorGoal))
    return success();
  auto rate = [&](Clocks clocks, unsigned goal) {
    return clocks.busy + clocks.stalled / std::pow(getWaves(goal), 0.75);
  };
  Clocks first = scheduler->estimate(*latest);
  double previous = rate(first, vectorGoal), best = worthwhile * previous;
  for (unsigned goal = vectorGoal; first.busy < best;) {
    goal = std::min(budget.vectorLimit,
                    getVectorBudget(chip, getWaves(goal) * 3 / 4));
    FailureOr<Schedule> wider = order(goal);
    if (failed(wider))
      return failure();
    bool goesOn = isConfined(*wider, goal);
    double rating = rate(scheduler->estimate(*wider), goal);
    LLVM_DEBUG(llvm::dbgs() << goal << " VGPRs take " << rating / previous
                            << " of the time before\n");
    if (rating < best) {
      best = worthwhile * rating;
      vectorGoal = goal;
      latest = std::move(wider);
    }
    if (!goesOn || rating >= std::exchange(previous, rating))
      break;
  }
  return success();
}

FailureOr<Outcome> Allocator::attempt(unsigned slack) {
  if (hasFailed)
    return failure();
  FailureOr<Program> scheduled = schedule(slack);
  if ((hasFailed = failed(scheduled)))
    return failure();
  Outcome outcome{std::move(*scheduled)};
  Program &program = outcome.program;
  show("schedule", program);
  coalesce(program, mergesPins);
  show("coalesce", program);

  unsigned scalarLimit = budget.limits[SGPR];
  // Whole-wave code saves EXEC in a pair above all other values.
  if (program.hasWholeWaveCode)
    do
      scalarLimit = llvm::alignDown(std::max(scalarLimit, 2u) - 2, 2);
    while (scalarLimit &&
           budget.reserved.overlaps(Span::ofWords(Bank::SGPR, scalarLimit, 2)));
  if (failed(fit(outcome, SGPR, scalarLimit, scalarGoal)))
    return failure();
  if (hasSpillSlots(program, Lanes)) {
    placeSpillSlots(outcome, Lanes);
    outcome.log.add(program, 1 << Lanes);
    lowerLaneSpills(program);
  }

  // Where the banks share a budget, the VGPRs keep room to work in.
  bool shares = sharesVectorBudget(chip);
  if (llvm::any_of(program.variables,
                   [](const Variable &one) { return one.getFile() == AGPR; })) {
    unsigned limit = budget.limits[AGPR];
    if (shares)
      limit = std::min(limit, budget.vectorLimit - budget.vectorLimit / 4);
    if (failed(fit(outcome, AGPR, limit, 0)))
      return failure();
  }
  auto leftFor = [&](unsigned total) -> unsigned {
    if (!shares || !outcome.used[AGPR])
      return total;
    return llvm::alignDown(total - std::min(total, outcome.used[AGPR]), 4);
  };
  pairForDualIssue(program);
  if (failed(fit(outcome, VGPR,
                 std::min(budget.limits[VGPR], leftFor(budget.vectorLimit)),
                 leftFor(vectorGoal))))
    return failure();

  if (hasSpillSlots(program, Scratch)) {
    unsigned spare = budget.limits[AGPR];
    if (shares)
      spare = std::min<int>(
          spare,
          std::max<int>(
              budget.vectorLimit - llvm::alignTo(outcome.used[VGPR], 4), 0));
    if (spare > outcome.used[AGPR] && program.vectorUnitsPerWord == 1)
      outcome.used[AGPR] = moveSpillSlotsToAGPRs(
          program, strategy, budget.getPool(program, AGPR, spare, spare));
    placeSpillSlots(outcome, Scratch);
    outcome.log.add(program, 1 << AGPR | 1 << Scratch);
  }
  show("spill and assign", program);
  outcome.vectorWords =
      countVectorRegisters(chip, outcome.used[VGPR], outcome.used[AGPR]);
  return outcome;
}

/// Returns whether there are accumulators to move, and room for them.
bool Allocator::switchToAGPRs() {
  return source.hasVGPRAccumulators &&
         budget.vectorLimit > budget.limits[VGPR] &&
         !std::exchange(usesAGPRs, true);
}

LogicalResult Allocator::prepare() {
  if (options.waves > getMaxWaves(chip))
    return emitError(func.getLoc())
           << chip.getName() << " runs at most " << getMaxWaves(chip)
           << " waves on a SIMD, not " << options.waves;
  for (;;) {
    FailureOr<Program> built =
        ProgramBuilder(func, usesAGPRs, log.refusal).run();
    if (failed(built))
      return failure();
    source = std::move(*built);
    show("lower", source);
    for (BasicBlock &block : source.blocks)
      block.keepsOrder |= options.keepsOrder;

    unsigned step = source.vectorUnitsPerWord;
    unsigned ample = budget.getVectorGoal(1);
    scalarGoal =
        std::min(budget.limits[SGPR], getScalarBudget(chip, budget.waves));
    scheduler.emplace(
        source, Weights{int(scalarGoal) * 3 / 4, int(ample * step) * 3 / 4, 0},
        budget.limits[SGPR] - 8);
    unsigned needed = getVectorWords(scheduler->getPeak());
    vectorGoal = budget.getVectorGoal(needed);
    if (needed <= budget.limits[VGPR] || !switchToAGPRs())
      break;
  }
  scheduler->remarkOnUnmetHints();
  return chooseOccupancy();
}

LogicalResult Allocator::run() {
  if (failed(prepare()))
    return failure();
  auto rate = [&](const Outcome &outcome) {
    return std::pair(outcome.log.cost,
                     budget.getVectorGoal(outcome.vectorWords));
  };
  // Where even the base order must spill, a lower limit changes little.
  Weights peak = scheduler->getPeak();
  bool mustSpill =
      unsigned(peak[1]) > budget.limits[VGPR] * source.vectorUnitsPerWord ||
      unsigned(peak[0]) > budget.limits[SGPR];
  unsigned room = std::max(getLimit(vectorGoal, 0)[VGPR] - peak[VGPR], 0) /
                  source.vectorUnitsPerWord;
  std::optional<Outcome> best;
  for (unsigned slack = getFirstSlack(vectorGoal);;) {
    bool isLast = slack >= room;
    maySpill = isLast || mustSpill;
    FailureOr<Outcome> outcome = attempt(slack);
    if (failed(outcome) && isLast && !best && std::exchange(mergesPins, false))
      outcome = attempt(slack);
    LLVM_DEBUG(llvm::dbgs()
               << "a slack of " << slack << " below " << vectorGoal
               << " VGPRs takes "
               << (failed(outcome) ? "too many"
                                   : Twine(outcome->vectorWords).str())
               << '\n');
    unsigned excess = vectorGoal / 16;
    if (succeeded(outcome)) {
      excess =
          outcome->vectorWords - std::min(outcome->vectorWords, vectorGoal);
      if (!best || rate(*outcome) < rate(*best))
        best = std::move(*outcome);
    }
    if (isLast || (succeeded(outcome) && !excess))
      break;
    slack = 2 * slack + excess + 1;
  }
  if (!best && !hasFailed && switchToAGPRs()) {
    mergesPins = true;
    return run();
  }
  if (!best && !hasFailed)
    explain();
  if (!best)
    return failure();
  // A wave that is lost anyway leaves registers to hide latency with.
  if (unsigned reached = budget.getVectorGoal(best->vectorWords);
      reached > vectorGoal && !best->log.cost) {
    unsigned waste =
        best->vectorWords - std::min(best->vectorWords, vectorGoal - room);
    vectorGoal = reached;
    maySpill = false;
    if (FailureOr<Outcome> outcome = attempt(getFirstSlack(vectorGoal) + waste);
        succeeded(outcome) && rate(*outcome) <= rate(*best))
      best = std::move(*outcome);
  }

  Program &program = best->program;
  if (hasFailed || ((options.verifies || options.strategy) &&
                    failed(checkAllocation(source, program))))
    return failure();
  if (program.hasWholeWaveCode) {
    unsigned place = llvm::alignTo(best->used[SGPR], 2);
    while (budget.reserved.overlaps(Span::ofWords(Bank::SGPR, place, 2)))
      place += 2;
    bracketWholeWaveCode(program, place);
  }
  for (BasicBlock &block : program.blocks)
    llvm::erase_if(block.nodes,
                   [](const Node &node) { return node.kind == Node::Keep; });
  dropRedundantRestores(program);
  pairForDualIssue(program);
  show("pair", program);
  unsigned scalarSpills = 0;
  for (const Spill &spill : best->log.spills)
    scalarSpills += spill.home == "lanes" ? spill.bytes / 4 : 0;
  if (scalarSpills)
    recordScalarSpills(func, scalarSpills);
  if (!func.getKernel())
    recordWholeWaveRegisters(program, func);
  log.spills = std::move(best->log.spills);
  emit(program, func);
  func->removeDiscardableAttr(nativeAttrName);
  func->removeDiscardableAttr(maxWavesAttrName);
  func->setAttr(scheduledAttrName, UnitAttr::get(func.getContext()));
  return success();
}

//===----------------------------------------------------------------------===//
// Entry points
//===----------------------------------------------------------------------===//

Strategy::~Strategy() = default;

LogicalResult gcn::allocateRegisters(FuncOp func, AllocationOptions options,
                                     FunctionLog &log) {
  assert(getMainStage(func.getStage()) == Stage::Selected && "not selected");
  if (failed(readDemands(func, options)))
    return failure();
  return Allocator(func, options, log).run();
}

LogicalResult gcn::scheduleInstructions(FuncOp func, AllocationOptions options,
                                        FunctionLog &log) {
  if (failed(readDemands(func, options)))
    return failure();
  Allocator allocator(func, options, log);
  if (failed(allocator.prepare()))
    return failure();
  FailureOr<Program> scheduled = allocator.schedule(/*slack=*/2);
  if (failed(scheduled))
    return failure();
  reorderOps(*scheduled);
  return success();
}
