//===- Hazards.h - What the pipeline does not interlock ---------*- C++ -*-===//

#ifndef GCN_LIB_SIM_HAZARDS_HAZARDS_H
#define GCN_LIB_SIM_HAZARDS_HAZARDS_H

namespace gcn::sim {

class Wave;

/// Follows the instructions of one wave.
class HazardChecker {
public:
  void reset() {}
  /// Called for the wave's current instruction, before it executes.
  void check(Wave &wave) {}
};

} // namespace gcn::sim

#endif // GCN_LIB_SIM_HAZARDS_HAZARDS_H
