//===- Chip.cpp - What the simulated targets differ in --------------------===//

#include "Chip.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/ELF.h"

using namespace llvm;
using namespace gcn::sim;
using namespace gcn::sim::architecture;

static constexpr unsigned kib = 1024;

/// Each row is for the chip's default wave size.
static constexpr Chip chips[] = {
    {"gfx942", ELF::EF_AMDGPU_MACH_AMDGCN_GFX942, cdna3, 9, 64, 512, 8, 8, 8,
     64 * kib, 64 * kib, true, true},
    {"gfx950", ELF::EF_AMDGPU_MACH_AMDGCN_GFX950, cdna4, 9, 64, 512, 8, 8, 8,
     160 * kib, 160 * kib, false, true},
    {"gfx1100", ELF::EF_AMDGPU_MACH_AMDGCN_GFX1100, rdna3, 11, 32, 1536, 24, 8,
     16, 64 * kib, 128 * kib},
    {"gfx1201", ELF::EF_AMDGPU_MACH_AMDGCN_GFX1201, rdna4, 12, 32, 1536, 24, 8,
     16, 64 * kib, 128 * kib},
    {"gfx1250", ELF::EF_AMDGPU_MACH_AMDGCN_GFX1250, cdna5, 12, 32, 1024, 16, 16,
     16, 320 * kib, 320 * kib, false, true, true}};

HardwareRegister Chip::getHardwareRegister(unsigned id, uint32_t mask) const {
  enum {
    Mode = 1,
    HwId = 4,
    XccId = 20,
    HwId1 = 23,
    SchedMode = 26,
    IbSts2 = 28,
    Cycles,
    CyclesHigh
  };
  if (id == Mode)
    return HardwareRegister::Mode;
  if ((generation == 9 ? id == HwId || id == XccId : id == HwId1) ||
      (id == IbSts2 && hasGfx1250Insts && mask == 0xf << 6))
    return HardwareRegister::Placement;
  if (id == Cycles && generation >= 11)
    return HardwareRegister::ClockLow;
  if (id == CyclesHigh && generation >= 12)
    return HardwareRegister::ClockHigh;
  if (id == SchedMode && generation >= 12)
    return HardwareRegister::Scheduling;
  return HardwareRegister::Unknown;
}

std::string gcn::sim::getChipName(unsigned machine) {
  for (const Chip &chip : chips)
    if (chip.machine == machine)
      return chip.name.str();
  return "machine 0x" + utohexstr(machine, /*LowerCase=*/true);
}

Expected<Chip> gcn::sim::findChip(StringRef targetId, unsigned waveSize) {
  StringRef name = targetId.split(':').first;
  const Chip *row =
      find_if(chips, [&](const Chip &chip) { return chip.name == name; });
  if (row == std::end(chips)) {
    std::string known;
    for (const Chip &chip : chips)
      known += (known.empty() ? "" : ", ") + chip.name.str();
    return createStringError("the object is for '" + name +
                             "'; the simulator knows " + known);
  }

  Chip chip = *row;
  if (targetId.contains(":sramecc-"))
    chip.d16LoadsClobber = false;
  chip.replaysAccesses = targetId.contains(":xnack+");
  if (waveSize == chip.waveSize)
    return chip;
  if (waveSize != 64 || chip.hasGfx1250Insts)
    return createStringError(name + " has no waves of " + Twine(waveSize) +
                             " lanes");
  chip.waveSize = 64;
  chip.vgprsPerSimd /= 2;
  chip.vgprGranule /= 2;
  chip.vgprEncodingGranule /= 2;
  return chip;
}
