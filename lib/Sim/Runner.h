//===- Runner.h - Running workgroups on one thread --------------*- C++ -*-===//

#ifndef GCN_LIB_SIM_RUNNER_H
#define GCN_LIB_SIM_RUNNER_H

#include "Races/RaceDetector.h"
#include "Timing/CycleModel.h"

#include <deque>

namespace gcn::sim {

/// Workgroups run one after another. The waves of a workgroup take turns, so
/// that one may wait for another through memory.
class Runner {
public:
  Runner(const Dispatch &dispatch, const Options &options,
         const GlobalMemory &memory);

  /// Runs workgroup number `index` to its end or to a fault. Asks `goesOn`
  /// after each turn of a wave, and returns false once that does.
  bool runWorkgroup(uint64_t index, llvm::function_ref<bool()> goesOn);
  std::string disassemble(uint64_t address) {
    return decoder.print(*decoder.get(address, /*offsets=*/0));
  }

  Outcome outcome;
  Workgroup group;
  Decoder decoder;
  CycleModel clock;

private:
  const Instruction *fetch(Wave &wave);
  void step(Wave &wave);
  void takeTurn(Wave &wave);
  void findRacesBehindFault(Wave &failed);
  void trace(const Wave &wave);
  bool takeTurns(llvm::function_ref<bool()> goesOn);
  void timeWorkgroup(uint64_t firstWave);
  void nameFaultingInstruction(const Wave &wave);

  const Dispatch &dispatch;
  const Options &options;
  Stats &stats;
  Ordering ordering;
  RaceDetector races;
  std::deque<Wave> waves;
  /// The instruction and the results of each traced step, until it has its
  /// time.
  std::vector<std::pair<std::string, std::string>> untimed;
};

} // namespace gcn::sim

#endif // GCN_LIB_SIM_RUNNER_H
