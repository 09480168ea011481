//===- Scheduler.cpp - Sharing workgroups among threads -------------------===//
//
// The caller's thread starts alone, and gets helpers once the launch has proved
// long. Each thread checks its own workgroups for races. If one of them finds a
// fault, runs an atomic, or has touched what another wrote, the run is undone
// and starts again on one thread.
//
//===----------------------------------------------------------------------===//

#include "Scheduler.h"

#include "llvm/Support/Threading.h"
#include "llvm/Support/thread.h"

#include <cfenv>

using namespace llvm;
using namespace gcn::sim;

static constexpr unsigned turnsPerProgressReport = 16;
/// About as long as a thread takes to start and to decode a kernel.
static constexpr uint64_t stepsBeforeHelp = 5000;

namespace {
/// Results must not depend on the rounding or flushing that the caller has set.
class DefaultFloatEnvironment {
public:
  DefaultFloatEnvironment() {
    std::fegetenv(&saved);
    std::fesetenv(FE_DFL_ENV);
  }
  ~DefaultFloatEnvironment() { std::fesetenv(&saved); }

private:
  std::fenv_t saved;
};

struct Worker {
  std::unique_ptr<Runner> runner;
  Footprint footprint;
  llvm::thread thread;
};

class Attempt {
public:
  Attempt(const Dispatch &dispatch, const Options &options,
          const GlobalMemory &memory, unsigned numThreads)
      : dispatch(dispatch), options(options), memory(memory),
        numThreads(numThreads), snapshot(memory) {}

  /// False if it has undone its work, since that depended on the order.
  bool run();

  std::unique_ptr<Runner> result;

private:
  Worker &addWorker();
  void work(Runner &runner, function_ref<bool()> goesOn);
  bool lead(Runner &runner);
  bool merge();

  const Dispatch &dispatch;
  const Options &options;
  const GlobalMemory &memory;
  unsigned numThreads;
  Snapshot snapshot;
  std::deque<Worker> workers;
  std::atomic<uint64_t> nextWorkgroup = 0, numFinished = 0;
  std::atomic<bool> isAbandoned = false;
  uint64_t turns = 0;
  bool isCancelled = false;
};
} // namespace

/// Faults are reported, and atomics applied, in the order of the workgroups.
static bool needsOrder(const Runner &runner) {
  return runner.outcome.fault || !runner.outcome.racesAndHazards.empty() ||
         runner.group.hasCommunicated;
}

Worker &Attempt::addWorker() {
  workers.push_back({std::make_unique<Runner>(dispatch, options, memory),
                     Footprint(snapshot)});
  Worker &worker = workers.back();
  if (numThreads > 1)
    worker.runner->group.memory.footprint = &worker.footprint;
  return worker;
}

void Attempt::work(Runner &runner, function_ref<bool()> goesOn) {
  DefaultFloatEnvironment environment;
  for (uint64_t index; (index = nextWorkgroup++) < dispatch.numWorkgroups;
       ++numFinished)
    if (!runner.runWorkgroup(index, goesOn) || runner.outcome.fault) {
      isAbandoned = true;
      return;
    }
}

/// What the caller's thread does between turns.
bool Attempt::lead(Runner &runner) {
  uint64_t steps = runner.outcome.stats.instructions;
  if (options.onProgress && ++turns % turnsPerProgressReport == 0)
    isCancelled = !options.onProgress(
        {steps * workers.size(), numFinished, dispatch.numWorkgroups});
  if (workers.size() > 1)
    return !isCancelled && !isAbandoned && !needsOrder(runner);

  if (needsOrder(runner)) {
    numThreads = 1;
    runner.group.memory.footprint = nullptr;
  }
  while (steps > stepsBeforeHelp && workers.size() < numThreads &&
         nextWorkgroup < dispatch.numWorkgroups) {
    Worker &helper = addWorker();
    helper.thread = llvm::thread([this, &own = *helper.runner] {
      work(own, [&] { return !isAbandoned && !needsOrder(own); });
    });
  }
  return !isCancelled;
}

/// Adds the helpers' figures to the first worker's, if the order did not
/// matter.
bool Attempt::merge() {
  if (isAbandoned)
    return false;
  Runner &first = *workers.front().runner;
  for (Worker &worker : workers) {
    if (any_of(workers, [&](const Worker &other) {
          return &other != &worker &&
                 worker.footprint.disturbs(other.footprint);
        }))
      return false;
    if (worker.runner.get() == &first)
      continue;
    Outcome &own = worker.runner->outcome;
    first.outcome.stats.instructions += own.stats.instructions;
    first.outcome.stats.waves += own.stats.waves;
    append_range(first.outcome.timeline, own.timeline);
    first.clock.add(worker.runner->clock);
  }
  return first.outcome.stats.instructions <= options.maxSteps;
}

bool Attempt::run() {
  Runner &first = *addWorker().runner;
  work(first, [&] { return lead(first); });
  for (Worker &helper : drop_begin(workers))
    helper.thread.join();
  if (isCancelled)
    return true;
  if (workers.size() > 1 && !merge()) {
    snapshot.restore();
    return false;
  }
  result = std::move(workers.front().runner);
  return true;
}

std::unique_ptr<Runner> gcn::sim::runWorkgroups(const Dispatch &dispatch,
                                                const Options &options,
                                                const GlobalMemory &memory) {
  uint64_t numThreads = 1;
  if (dispatch.numWorkgroups > 1 && !options.trace &&
      Snapshot::canCover(memory))
    numThreads = std::min<uint64_t>(
        hardware_concurrency(options.threads).compute_thread_count(),
        dispatch.numWorkgroups);
  for (;; numThreads = 1)
    if (Attempt attempt(dispatch, options, memory, numThreads); attempt.run())
      return std::move(attempt.result);
}
