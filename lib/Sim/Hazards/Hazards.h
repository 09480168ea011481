//===- Hazards.h - What the pipeline does not interlock ---------*- C++ -*-===//
//
// The rules come from AMD's ISA documents and from published errata. They share
// nothing with the compiler's, which they judge.
//
//===----------------------------------------------------------------------===//

#ifndef GCN_LIB_SIM_HAZARDS_HAZARDS_H
#define GCN_LIB_SIM_HAZARDS_HAZARDS_H

#include <memory>

namespace gcn::sim {

class Builder;
class Wave;

/// Notes in a built instruction which rules concern it.
void findHazardRules(Builder &builder);

/// Follows the instructions of one wave.
class HazardChecker {
public:
  HazardChecker();
  ~HazardChecker();

  void reset();
  /// Called for the wave's current instruction, before it executes.
  void check(Wave &wave);

private:
  class History;
  std::unique_ptr<History> history;
};

} // namespace gcn::sim

#endif // GCN_LIB_SIM_HAZARDS_HAZARDS_H
