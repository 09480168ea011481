//===- Chip.h - What the simulated targets differ in ------------*- C++ -*-===//
//
// The only place in the simulator that knows a target by its name.
//
//===----------------------------------------------------------------------===//

#ifndef GCN_LIB_SIM_CHIP_H
#define GCN_LIB_SIM_CHIP_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

namespace gcn::sim {

/// What s_getreg and s_setreg can name.
enum class HardwareRegister : uint8_t {
  Unknown,
  Mode,
  ClockLow,
  ClockHigh,
  /// The die, cluster or compute unit, of which the simulator has one each.
  Placement,
  /// Changes only the timing, or says where scratch is, which is known anyway.
  Scheduling
};

/// The ISA documents, a bit each.
using Architectures = uint8_t;
namespace architecture {
enum : Architectures {
  cdna3 = 1,
  cdna4 = 2,
  rdna3 = 4,
  rdna4 = 8,
  /// A descendant of RDNA4, whatever its name.
  cdna5 = 16,
  cdna2 = 32,
  rdna2 = 64,
  /// RDNA3.5, which has fewer errata.
  rdna35 = 128,
  fromCdna3 = cdna3 | cdna4,
  cdna = cdna2 | fromCdna3,
  gfx11 = rdna3 | rdna35,
  fromRdna3 = gfx11 | rdna4 | cdna5
};
} // namespace architecture

struct Chip {
  llvm::StringRef name;
  /// The chip's number in an ELF header.
  unsigned machine;
  Architectures architecture;
  /// The major version of the instruction set: 9 to 12.
  unsigned generation;
  unsigned waveSize;
  /// VGPRs of a SIMD, and the steps in which the hardware hands them out and
  /// the kernel descriptor counts them.
  unsigned vgprsPerSimd, vgprGranule, vgprEncodingGranule;
  unsigned maxWavesPerSimd;
  /// LDS bytes that a workgroup can have, and that four SIMDs share.
  unsigned ldsPerWorkgroup, ldsPerUnit;
  /// The 8-bit floats have no negative zero and no infinity.
  bool hasFnuzFloats = false;
  /// With ECC, a 16-bit load does not keep the other half of its register.
  bool d16LoadsClobber = false;
  /// VGPR-MSB state, signed vector offsets, scratch addresses that hold the
  /// lane, and buffer descriptors with a 57-bit base.
  bool hasGfx1250Insts = false;
  /// The object asks for XNACK: memory instructions that met a page fault are
  /// issued again.
  bool replaysAccesses = false;

  /// AGPRs follow the VGPRs in one register file.
  bool hasAccumulators() const { return generation == 9; }
  /// The descriptor limits SGPRs; later chips always allocate all of them.
  bool allocatesSgprs() const { return generation == 9; }
  /// Code for firmware that cannot preload arguments precedes the real entry.
  bool hasPreloadPrologue() const { return generation == 9; }
  bool zeroesHighHalves() const { return generation == 9; }
  /// s_set_gpr_idx_on makes M0 index the operands of vector instructions.
  bool hasIndexMode() const { return generation == 9; }
  /// A float inline constant of a bf16 source is the f32, so op_sel must choose
  /// its high half.
  bool hasF32ConstantsForBf16() const { return hasGfx1250Insts; }
  /// Scratch is a buffer whose resource the kernel gets, and completes with its
  /// wave's offset.
  bool hasScratchBuffer() const {
    return architecture & (architecture::cdna2 | architecture::rdna2);
  }
  /// v0 holds all three ids of a work-item.
  bool packsWorkItemIds() const { return generation != 10; }
  /// Stores go through to the one L2 that the device has.
  bool hasCoherentStores() const {
    return architecture == architecture::cdna2 || generation == 10 ||
           generation == 11;
  }
  bool hasTrue16() const { return generation >= 11; }
  bool deallocatesVgprs() const { return generation >= 11; }
  bool hasSplitBarriers() const { return generation >= 12; }
  bool hasStoreCounter() const { return generation > 9; }
  /// A flat access keeps its place in both counters, wherever it goes.
  bool countsFlatInOrder() const { return generation > 9; }
  bool hasRangeCheckSelect() const {
    return generation > 9 && !hasGfx1250Insts;
  }
  bool replicatesWmmaInputs() const { return generation == 11; }
  /// A 64-bit multiply-add writes its result before it has read all inputs.
  bool hasEarlyClobberMad() const {
    return architecture == architecture::rdna3;
  }
  bool hasScalarCounter() const { return generation >= 12; }
  bool loadsWriteInOrder() const { return generation < 12; }
  bool hasIeeeModeBits() const { return generation < 12; }
  /// Workgroup and wave ids arrive in trap registers.
  bool hasArchitectedSgprs() const { return generation >= 12; }
  /// `mask` is the part of register `id` that an instruction names.
  HardwareRegister getHardwareRegister(unsigned id, uint32_t mask) const;
  unsigned getFlatOffsetBits() const {
    return generation >= 12 ? 24 : generation == 10 ? 12 : 13;
  }
  /// On gfx10 and gfx11, ds_permute and ds_bpermute stay within each half of a
  /// wave64.
  unsigned getLdsPermuteSpan() const {
    return generation == 10 || generation == 11 ? 32 : waveSize;
  }
};

/// The name of the chip with that ELF number, or the number if there is none.
std::string getChipName(unsigned machine);

/// `targetId` is a processor with optional features: gfx942:sramecc-.
llvm::Expected<Chip> findChip(llvm::StringRef targetId, unsigned waveSize);

} // namespace gcn::sim

#endif // GCN_LIB_SIM_CHIP_H
