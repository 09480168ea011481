//===- SpacingRules.cpp - What must lie between two instructions ----------===//

#include "Rules.h"

using namespace llvm;
using namespace gcn::sim;
using namespace gcn::sim::architecture;
using namespace gcn::sim::hazard;
using namespace gcn::sim::hazard::kind;
using namespace gcn::sim::hazard::role;

using Refine = unsigned (*)(const Pair &);

static constexpr Gap waitStates(unsigned count, Refine refine = nullptr) {
  return {Gap::WaitStates, count, refine};
}

static constexpr Gap vectorInstructions(unsigned count,
                                        Refine refine = nullptr) {
  return {Gap::VectorInstructions, count, refine};
}

/// Until the first instruction has left the VALU, or a wait has seen to that.
static constexpr Gap untilWritten(unsigned count, unsigned transcendentals) {
  return {Gap::VectorInstructions, count, nullptr, drainsValu, transcendentals};
}

static unsigned afterWideStore(const Pair &pair) {
  return (pair.architecture == cdna2 ? 1 : 2) - pair.first.hasScalarOffset;
}

static bool accumulatesInPlace(const Pair &pair) {
  RegisterRange result = pair.first.find(writesVgpr);
  RegisterRange sum = pair.second.find(addend);
  return result.firstSlot == sum.firstSlot && result.count == sum.count;
}

static unsigned afterDot(const Pair &pair) {
  RegisterRange result = pair.first.find(writesVgpr);
  bool isFactor = any_of(pair.second.uses, [&](const Use &use) {
    return use.roles & factor && use.range.overlaps(result);
  });
  return pair.first.name == pair.second.name && !isFactor ? 0 : 3;
}

static bool isSmallDgemm(const Profile &profile) {
  return profile.name.contains("_4X4X");
}

/// What gfx950 adds to gfx942's count after an XDL product.
static unsigned getXdlDelay(const Pair &pair) {
  return pair.architecture == cdna4 && pair.first.duration > 2;
}

static unsigned untilMfmaResult(const Pair &pair) {
  const Profile &first = pair.first;
  if (first.is(xdl))
    return first.duration + 3 + getXdlDelay(pair);
  if (first.is(sgemm))
    return first.duration + 2;
  if (pair.second.is(vmem | lds))
    return isSmallDgemm(first) ? 9 : 18;
  return isSmallDgemm(first) ? 6 : pair.architecture == cdna4 ? 19 : 11;
}

/// A result is forwarded as the addend only to a product like its own.
static unsigned untilMfmaAddend(const Pair &pair) {
  const Profile &first = pair.first, &second = pair.second;
  bool isCdna4 = pair.architecture == cdna4;
  bool isChain = accumulatesInPlace(pair) && first.duration == second.duration;
  if (first.is(dgemm)) {
    if (second.is(xdl))
      return 0;
    if (isSmallDgemm(first))
      return 4;
    return isChain && second.is(dgemm) ? 0 : isCdna4 ? 17 : 9;
  }
  if (pair.architecture == cdna2)
    return accumulatesInPlace(pair) ? 0 : first.duration + second.is(dgemm);
  if (isChain && second.is(first.kinds & mfma))
    return first.duration == 2 ? 2 : 0;
  if (first.is(sgemm))
    return second.is(xdl) && (isChain || isCdna4) ? 0 : first.duration;
  return first.duration + 1 + (second.is(xdl) ? isCdna4 : getXdlDelay(pair));
}

static unsigned untilAddendIsRead(const Pair &pair) {
  return pair.first.duration - 1;
}

static unsigned inWmmaShadow(const Pair &pair) { return pair.first.duration; }

static unsigned untilWmmaResult(const Pair &pair) {
  return pair.first.duration + 1;
}

// clang-format off
static constexpr SpacingRule rules[] = {
  // CDNA3 and CDNA4 ISA 4.5.
  {"setreg", cdna,
   {salu, writesHardwareRegister},
   {salu, readsHardwareRegister | writesHardwareRegister}, waitStates(2),
   "a hardware register is used after s_setreg"},
  {"m0", cdna,
   {salu, writesM0}, {readsM0Early, readsM0}, waitStates(1),
   "M0 is read after the SALU wrote it"},
  {"sgpr-to-vmem", cdna,
   {valu, writesSgpr}, {vmem, readsSgpr}, waitStates(5),
   "a memory instruction reads an SGPR that the VALU wrote"},
  {"sgpr-to-constant", fromCdna3,
   {valu, writesSgpr | writesExec}, {valu, constant}, waitStates(2),
   "the VALU reads a scalar register that it wrote"},
  {"sgpr-to-lane-select", cdna,
   {valu, writesSgpr}, {laneAccess, laneSelect}, waitStates(4),
   "an SGPR that the VALU wrote selects a lane"},
  {"vcc-to-div-fmas", cdna,
   {valu, writesSgpr}, {divFmas, laneMask}, waitStates(4),
   "v_div_fmas reads VCC after the VALU wrote it"},
  {"exec-to-dpp", cdna,
   {valu, writesExec}, {dpp, readsExec}, waitStates(5),
   "DPP follows a VALU write to EXEC"},
  {"exec-to-lanes", fromCdna3,
   {valu, writesExec}, {laneAccess | permlane | mfma, readsExec}, waitStates(4),
   "a lane access, permutation or MFMA follows a VALU write to EXEC"},
  {"exec-to-mfma", cdna2,
   {valu, writesExec}, {mfma, readsExec}, waitStates(4),
   "an MFMA follows a VALU write to EXEC"},
  // The tables name no operand, but AMD's own GEMMs (ROCm/aiter) read the second
  // source at once.
  {"vgpr-to-dpp", cdna,
   {valu, writesVgpr}, {dpp, permuted}, waitStates(2),
   "DPP reads a VGPR that the VALU wrote"},
  {"vgpr-to-readlane", fromCdna3,
   {valu, writesVgpr}, {laneAccess, readsVgpr}, waitStates(1),
   "a lane is read from a VGPR that the VALU wrote"},
  {"vgpr-to-permlane", cdna4,
   {valu, writesVgpr}, {permlane, readsVgpr}, waitStates(2),
   "v_permlane reads a VGPR that the VALU wrote"},
  {"placed-result", fromCdna3,
   {placesResult, writesVgpr}, {valu, readsVgpr | mergesVgpr}, waitStates(1),
   "the VALU reads a result that SDWA or op_sel placed"},
  {"trans-result", fromCdna3,
   {trans, writesVgpr}, {valu, readsVgpr, trans}, waitStates(1),
   "the VALU reads the result of a transcendental"},
  // The documents exempt a store with an SGPR offset; llvm-project 197267 does
  // not.
  {"store-data", cdna,
   {vmem, wideData}, {valu, writesVgpr}, waitStates(2, afterWideStore),
   "the VALU overwrites the data of a store of more than 64 bits"},

  // CDNA3 ISA 7.5 and CDNA4 ISA 7.6.
  {"dot-result", cdna,
   {dot, writesVgpr}, {valu | vmem | lds, readsVgpr | writesVgpr},
   waitStates(3, afterDot),
   "the result of a dot product is used"},
  {"vgpr-to-mfma", cdna,
   {valu, writesVgpr, mfma | dot}, {mfma, readsVgpr}, waitStates(2),
   "an MFMA reads a register that the VALU wrote"},
  {"mfma-result", cdna,
   {mfma, writesVgpr}, {valu | vmem | lds, readsVgpr | writesVgpr, mfma},
   waitStates(20, untilMfmaResult),
   "the result of an MFMA is used"},
  {"mfma-to-factor", cdna,
   {mfma, writesVgpr}, {mfma, factor}, waitStates(20, untilMfmaResult),
   "an MFMA multiplies by the result of another"},
  {"mfma-to-addend", cdna,
   {mfma, writesVgpr}, {mfma, addend}, waitStates(18, untilMfmaAddend),
   "an MFMA adds the result of another, which is not forwarded"},
  {"mfma-addend-overwritten", cdna,
   {xdl, addend}, {valu, writesVgpr, mfma}, waitStates(15, untilAddendIsRead),
   "the VALU overwrites the addend of an MFMA"},

  // RDNA3 ISA 7.2.8 and 7.9, and their counterparts in RDNA4 and CDNA5.
  {"cmpx-to-permlane", fromRdna3,
   {valu, writesExec}, {permlane, readsExec}, vectorInstructions(1),
   "v_permlane follows v_cmpx"},
  {"wmma-to-factor", fromRdna3,
   {wmma, writesVgpr}, {wmma, factor}, vectorInstructions(9, untilWmmaResult),
   "a WMMA multiplies by the result of another"},

  // Errata of gfx11: LLVM's valu-trans-use-hazard, and llvm-project 220348. The
  // latter gives no distance, so it has that of the slowest result.
  {"trans-use", rdna3,
   {trans, writesVgpr}, {valu, readsVgpr}, untilWritten(6, 2),
   "the VALU reads the result of a transcendental without a wait for va_vdst"},
  {"dual-parity", gfx11,
   {valu, writesVgpr}, {dual, sameParity}, untilWritten(6, 0),
   "a v_dual with two sources of the same parity reads a fresh result"},

  // CDNA5 ISA 5.7.2 and 7.12.1; for the addend, llvm-project 222932.
  {"trans-shadow-result", cdna5,
   {trans, writesVgpr | writesSgpr}, {valu, readsVgpr | readsSgpr, trans},
   vectorInstructions(1),
   "the VALU reads the result of a running transcendental"},
  {"trans-shadow-source", cdna5,
   {trans, readsVgpr}, {valu, writesVgpr, trans}, vectorInstructions(1),
   "the VALU overwrites the source of a running transcendental"},
  {"wmma-shadow-result", cdna5,
   {wmma, writesVgpr}, {valu, readsVgpr | writesVgpr, wmma},
   vectorInstructions(8, inWmmaShadow),
   "the VALU uses the result of a running WMMA"},
  {"wmma-shadow-source", cdna5,
   {wmma, readsVgpr}, {valu, writesVgpr, wmma},
   vectorInstructions(8, inWmmaShadow),
   "the VALU overwrites a source of a running WMMA"},
  {"setreg-to-vgpr-msb", cdna5,
   {setsMode}, {setsVgprMsb}, waitStates(1),
   "s_set_vgpr_msb follows an s_setreg to MODE"},
};
// clang-format on

static_assert(std::size(rules) <= 8 * sizeof(RuleSet));

ArrayRef<SpacingRule> hazard::getSpacingRules() { return rules; }
