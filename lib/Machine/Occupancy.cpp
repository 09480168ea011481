//===- Occupancy.cpp - How many waves share a SIMD ------------------------===//

#include "gcn/Machine/Occupancy.h"

#include "llvm/Support/MathExtras.h"

using namespace gcn;
using namespace llvm;

namespace {
/// The vector registers of a SIMD, and the step in which a wave gets them.
struct VectorFile {
  unsigned total, granule;
};
} // namespace

static VectorFile getVectorFile(const Chip &chip) {
  if (sharesVectorBudget(chip))
    return {512, 8};
  if (chip.getGeneration() < 10)
    return {256, 4};
  unsigned scale = 64 / chip.getLanes();
  if (chip.hasFeature("allocate1_5xvgprs"))
    return {768 * scale, 12 * scale};
  return {512 * scale, (chip.hasFeature("gfx10-3-insts") ? 8 : 4) * scale};
}

/// With the extra SGPRs. From gfx10 on, each wave has a full set.
static unsigned getTotalScalarBudget(const Chip &chip, unsigned waves) {
  if (chip.getGeneration() >= 10)
    return ~0u;
  if (chip.getGeneration() >= 8)
    return waves >= 8 ? 800 / waves : ~0u;
  return waves >= 6 ? alignDown(512 / waves, 8) : ~0u;
}

static unsigned getLDSPerUnit(const Chip &chip, bool pairsUnits) {
  unsigned bytes = 32768;
  for (unsigned size : {65536, 163840, 327680})
    if (chip.hasFeature("addressablelocalmemorysize" + std::to_string(size)))
      bytes = size;
  return pairsUnits ? 2 * bytes : bytes;
}

unsigned gcn::getMaxWaves(const Chip &chip) {
  if (chip.getGeneration() < 10)
    return sharesVectorBudget(chip) ? 8 : 10;
  return chip.hasFeature("gfx10-3-insts") ? 16 : 20;
}

bool gcn::sharesVectorBudget(const Chip &chip) {
  return chip.hasFeature("gfx90a-insts");
}

unsigned gcn::countVectorRegisters(const Chip &chip, unsigned vgprs,
                                   unsigned agprs) {
  // The AGPRs start at a multiple of four.
  if (agprs && sharesVectorBudget(chip))
    return alignTo(vgprs, 4) + agprs;
  return std::max(vgprs, agprs);
}

unsigned gcn::getDescriptorGranule(const Chip &chip) {
  if (chip.getNumRegisters(Bank::VGPR) > 256)
    return 16;
  return sharesVectorBudget(chip) || chip.getLanes() == 32 ? 8 : 4;
}

unsigned gcn::getVectorBudget(const Chip &chip, unsigned waves) {
  VectorFile file = getVectorFile(chip);
  return std::min<unsigned>(
      alignDown(file.total / waves, file.granule),
      countVectorRegisters(chip, chip.getNumRegisters(Bank::VGPR),
                           chip.getNumRegisters(Bank::AGPR)));
}

unsigned gcn::getScalarBudget(const Chip &chip, unsigned waves) {
  return std::min(getTotalScalarBudget(chip, waves) -
                      chip.getExtraSGPRs(true, true),
                  chip.getNumRegisters(Bank::SGPR));
}

Occupancy gcn::getOccupancy(const Chip &chip, const Footprint &footprint) {
  using Limit = Occupancy::Limit;
  Occupancy result{getMaxWaves(chip), Limit::Hardware};
  auto cap = [&](unsigned waves, Limit limit) {
    if (waves < result.waves)
      result = {std::max(waves, 1u), limit};
  };

  VectorFile file = getVectorFile(chip);
  unsigned vectors =
      countVectorRegisters(chip, footprint.vgprs, footprint.agprs);
  cap(file.total / alignTo(std::max(vectors, 1u), file.granule),
      Limit::VectorRegisters);
  while (footprint.sgprs > getTotalScalarBudget(chip, result.waves))
    cap(result.waves - 1, Limit::SGPRs);
  if (!footprint.workgroupSize)
    return result;

  // Outside CU mode, two compute units of two SIMDs each act as one.
  bool hasSmallUnits =
      chip.getGeneration() >= 10 && !chip.hasFeature("gfx1250-insts");
  bool pairsUnits = hasSmallUnits && !chip.hasFeature("cumode");
  unsigned simds = hasSmallUnits && !pairsUnits ? 2 : 4;
  unsigned groupWaves = divideCeil(footprint.workgroupSize, chip.getLanes());
  if (footprint.ldsBytes)
    cap(divideCeil(getLDSPerUnit(chip, pairsUnits) / footprint.ldsBytes *
                       groupWaves,
                   simds),
        Limit::LDS);
  // A workgroup of several waves holds one of the unit's barriers.
  if (groupWaves > 1)
    cap((pairsUnits ? 32 : 16) * groupWaves / simds, Limit::Workgroups);
  return result;
}
