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
    {"gfx90a", ELF::EF_AMDGPU_MACH_AMDGCN_GFX90A, cdna2, 9, 64, 512, 8, 8, 8,
     64 * kib, 64 * kib, false, true},
    {"gfx942", ELF::EF_AMDGPU_MACH_AMDGCN_GFX942, cdna3, 9, 64, 512, 8, 8, 8,
     64 * kib, 64 * kib, true, true},
    {"gfx950", ELF::EF_AMDGPU_MACH_AMDGCN_GFX950, cdna4, 9, 64, 512, 8, 8, 8,
     160 * kib, 160 * kib, false, true},
    {"gfx1030", ELF::EF_AMDGPU_MACH_AMDGCN_GFX1030, rdna2, 10, 32, 1024, 16, 8,
     16, 64 * kib, 128 * kib},
    {"gfx1100", ELF::EF_AMDGPU_MACH_AMDGCN_GFX1100, rdna3, 11, 32, 1536, 24, 8,
     16, 64 * kib, 128 * kib},
    {"gfx1102", ELF::EF_AMDGPU_MACH_AMDGCN_GFX1102, rdna3, 11, 32, 1024, 16, 8,
     16, 64 * kib, 128 * kib},
    {"gfx1150", ELF::EF_AMDGPU_MACH_AMDGCN_GFX1150, rdna35, 11, 32, 1024, 16, 8,
     16, 64 * kib, 128 * kib},
    {"gfx1151", ELF::EF_AMDGPU_MACH_AMDGCN_GFX1151, rdna35, 11, 32, 1536, 24, 8,
     16, 64 * kib, 128 * kib},
    {"gfx1201", ELF::EF_AMDGPU_MACH_AMDGCN_GFX1201, rdna4, 12, 32, 1536, 24, 8,
     16, 64 * kib, 128 * kib},
    {"gfx1250", ELF::EF_AMDGPU_MACH_AMDGCN_GFX1250, cdna5, 12, 32, 1024, 16, 16,
     16, 320 * kib, 320 * kib, false, true, true}};

namespace {
/// A chip that differs from `model` in nothing that is simulated. A generic
/// target runs as its member with the most errata and the fewest registers.
struct Variant {
  StringLiteral name;
  unsigned machine;
  StringLiteral model;
};
} // namespace

static constexpr Variant variants[] = {
    {"gfx1031", ELF::EF_AMDGPU_MACH_AMDGCN_GFX1031, "gfx1030"},
    {"gfx1032", ELF::EF_AMDGPU_MACH_AMDGCN_GFX1032, "gfx1030"},
    {"gfx1033", ELF::EF_AMDGPU_MACH_AMDGCN_GFX1033, "gfx1030"},
    {"gfx1034", ELF::EF_AMDGPU_MACH_AMDGCN_GFX1034, "gfx1030"},
    {"gfx1035", ELF::EF_AMDGPU_MACH_AMDGCN_GFX1035, "gfx1030"},
    {"gfx1036", ELF::EF_AMDGPU_MACH_AMDGCN_GFX1036, "gfx1030"},
    {"gfx1101", ELF::EF_AMDGPU_MACH_AMDGCN_GFX1101, "gfx1100"},
    {"gfx1103", ELF::EF_AMDGPU_MACH_AMDGCN_GFX1103, "gfx1102"},
    {"gfx1152", ELF::EF_AMDGPU_MACH_AMDGCN_GFX1152, "gfx1150"},
    {"gfx1153", ELF::EF_AMDGPU_MACH_AMDGCN_GFX1153, "gfx1150"},
    {"gfx1200", ELF::EF_AMDGPU_MACH_AMDGCN_GFX1200, "gfx1201"},
    {"gfx9-4-generic", ELF::EF_AMDGPU_MACH_AMDGCN_GFX9_4_GENERIC, "gfx942"},
    {"gfx10-3-generic", ELF::EF_AMDGPU_MACH_AMDGCN_GFX10_3_GENERIC, "gfx1030"},
    {"gfx11-generic", ELF::EF_AMDGPU_MACH_AMDGCN_GFX11_GENERIC, "gfx1102"},
    {"gfx12-generic", ELF::EF_AMDGPU_MACH_AMDGCN_GFX12_GENERIC, "gfx1201"}};

static SmallVector<Chip> getChips() {
  SmallVector<Chip> all(std::begin(chips), std::end(chips));
  for (const Variant &variant : variants) {
    Chip &chip = all.emplace_back(*find_if(
        chips, [&](const Chip &row) { return row.name == variant.model; }));
    chip.name = variant.name;
    chip.machine = variant.machine;
  }
  return all;
}

HardwareRegister Chip::getHardwareRegister(unsigned id, uint32_t mask) const {
  enum {
    Mode = 1,
    HwId = 4,
    XccId = 20,
    FlatScratchLow = 20,
    FlatScratchHigh,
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
  if (id == Cycles && generation >= 10)
    return HardwareRegister::ClockLow;
  if (id == CyclesHigh && generation >= 12)
    return HardwareRegister::ClockHigh;
  if ((id == SchedMode && generation >= 12) ||
      ((id == FlatScratchLow || id == FlatScratchHigh) && generation == 10))
    return HardwareRegister::Scheduling;
  return HardwareRegister::Unknown;
}

std::string gcn::sim::getChipName(unsigned machine) {
  for (const Chip &chip : getChips())
    if (chip.machine == machine)
      return chip.name.str();
  return "machine 0x" + utohexstr(machine, /*LowerCase=*/true);
}

Expected<Chip> gcn::sim::findChip(StringRef targetId, unsigned waveSize) {
  StringRef name = targetId.split(':').first;
  SmallVector<Chip> all = getChips();
  const Chip *row =
      find_if(all, [&](const Chip &chip) { return chip.name == name; });
  if (row == all.end()) {
    std::string known;
    for (const Chip &chip : getChips())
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
