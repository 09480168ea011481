//===- Occupancy.h - How many waves share a SIMD ----------------*- C++ -*-===//

#ifndef GCN_MACHINE_OCCUPANCY_H
#define GCN_MACHINE_OCCUPANCY_H

#include "gcn/Machine/Chip.h"

namespace gcn {

/// What one wave, and its workgroup, take from a compute unit.
struct Footprint {
  /// `sgprs` includes VCC and the other extra SGPRs.
  unsigned sgprs = 0, vgprs = 0, agprs = 0;
  unsigned ldsBytes = 0;
  /// 0 leaves LDS and the limit on workgroups out of account.
  unsigned workgroupSize = 0;
};

struct Occupancy {
  enum class Limit { Hardware, VectorRegisters, SGPRs, LDS, Workgroups };

  /// On each SIMD.
  unsigned waves;
  Limit limit;
};

Occupancy getOccupancy(const Chip &chip, const Footprint &footprint);

unsigned getMaxWaves(const Chip &chip);

/// Whether VGPRs and AGPRs come out of one budget.
bool sharesVectorBudget(const Chip &chip);

/// What the VGPRs and AGPRs take of the vector budget.
unsigned countVectorRegisters(const Chip &chip, unsigned vgprs, unsigned agprs);

/// The step in which a kernel descriptor counts vector registers.
unsigned getDescriptorGranule(const Chip &chip);

/// The most registers with which a SIMD still holds `waves` waves. The scalar
/// budget counts the SGPRs that have a number.
unsigned getVectorBudget(const Chip &chip, unsigned waves);
unsigned getScalarBudget(const Chip &chip, unsigned waves);

} // namespace gcn

#endif // GCN_MACHINE_OCCUPANCY_H
