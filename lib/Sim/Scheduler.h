//===- Scheduler.h - Sharing workgroups among threads -----------*- C++ -*-===//

#ifndef GCN_LIB_SIM_SCHEDULER_H
#define GCN_LIB_SIM_SCHEDULER_H

#include "Runner.h"

namespace gcn::sim {

/// Runs the launch, with the outcome of running its workgroups in order. Gives
/// the runner that holds that outcome, or null if the caller cancelled.
std::unique_ptr<Runner> runWorkgroups(const Dispatch &dispatch,
                                      const Options &options,
                                      const GlobalMemory &memory);

} // namespace gcn::sim

#endif // GCN_LIB_SIM_SCHEDULER_H
