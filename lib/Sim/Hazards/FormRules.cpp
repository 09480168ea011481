//===- FormRules.cpp - Instructions that are wrong wherever they stand ----===//

#include "../Builder.h"
#include "Rules.h"

#include "llvm/ADT/SmallSet.h"

using namespace llvm;
using namespace gcn;
using namespace gcn::sim;
using namespace gcn::sim::architecture;
using namespace gcn::sim::hazard;

static bool isVopd3(const Builder &builder) {
  return builder.fullName.contains("_e96");
}

/// One bit for each of the `banks` banks that hold a register of `range`.
static unsigned getBanks(RegisterRange range, unsigned banks) {
  unsigned used = 0;
  for (unsigned slot = range.firstSlot; slot < range.endSlot(); ++slot)
    used |= 1 << slot % banks;
  return used;
}

static bool sharesBank(const Profile &profile, const Builder &builder) {
  const auto &[x, y] = profile.halves;
  for (unsigned port = 0; port < 3; ++port) {
    RegisterRange a = x.ports[port], b = y.ports[port];
    bool isOneRead = builder.chip.generation >= 12 &&
                     a.firstSlot == b.firstSlot && a.count == b.count;
    unsigned banks = port == 2 && !isVopd3(builder) ? 2 : 4;
    if (!isOneRead && getBanks(a, banks) & getBanks(b, banks))
      return true;
  }
  return false;
}

static bool sharesResult(const Profile &profile, const Builder &) {
  return profile.halves[0].result.overlaps(profile.halves[1].result);
}

static bool hasTooManyScalars(const Profile &profile, const Builder &) {
  SmallSet<unsigned, 4> scalars;
  for (const Use &use : profile.uses)
    if (use.roles & (role::readsSgpr | role::readsM0))
      scalars.insert(use.range.firstSlot);
  return scalars.size() + profile.is(kind::hasLiteral) > 2;
}

static bool readsInY(const Profile &profile, RegisterRange registers) {
  return any_of(profile.halves[1].ports,
                [&](RegisterRange port) { return port.overlaps(registers); });
}

static bool startsWithF64(const Profile &profile) {
  return profile.halves[0].name.ends_with("F64");
}

/// A VGPR that both halves read through one port costs a second cycle too
/// (llvm-project 191264).
static bool takesTwoCycles(const Profile &profile) {
  const auto &[x, y] = profile.halves;
  return startsWithF64(profile) ||
         any_of(zip(x.ports, y.ports), [](const auto &ports) {
           return std::get<0>(ports).overlaps(std::get<1>(ports));
         });
}

static bool overwritesSourceOfY(const Profile &profile,
                                const Builder &builder) {
  return (builder.chip.architecture == rdna4 || takesTwoCycles(profile)) &&
         readsInY(profile, profile.halves[0].result);
}

static RegisterRange getLastVgpr(const Builder &builder) {
  unsigned owned =
      alignTo(builder.kernel.numVectorRegisters, builder.chip.vgprGranule);
  return Operand{Operand::Vector, 1, 0, uint16_t(owned - 1)};
}

static bool readsLastVgprBesideF64(const Profile &profile,
                                   const Builder &builder) {
  return startsWithF64(profile) && readsInY(profile, getLastVgpr(builder));
}

static bool isReversed(const Profile &profile, const Builder &builder) {
  StringRef name = profile.name;
  bool isSubtraction =
      name.starts_with("V_SUBREV_") || name.starts_with("V_SUBBREV_");
  if (isSubtraction)
    return !name.contains("_F");
  return builder.chip.generation < 11 &&
         (name.contains("SHLREV_") || name.contains("SHRREV_"));
}

static bool takesHighWordOfSrc1(const Profile &profile,
                                const Builder &builder) {
  auto takesHigh = [&](OperandName modifiers) {
    return builder.getImmediate(modifiers) & modifier::opSel;
  };
  return profile.name == "V_PK_FMA_F32" &&
         !takesHigh(OperandName::src0_modifiers) &&
         takesHigh(OperandName::src1_modifiers) &&
         !takesHigh(OperandName::src2_modifiers);
}

static bool shiftsByLastVgpr(const Profile &profile, const Builder &builder) {
  if (!is_contained({"V_LSHLREV_B64", "V_LSHRREV_B64", "V_ASHRREV_I64"},
                    profile.name))
    return false;
  // Only the amount is a single register.
  return any_of(profile.uses, [&](const Use &use) {
    return use.roles & role::readsVgpr && use.range.count == 1 &&
           use.range.overlaps(getLastVgpr(builder));
  });
}

static bool convertsByteWithoutSdwa(const Profile &profile,
                                    const Builder &builder) {
  return is_contained({"V_CVT_F32_FP8", "V_CVT_F32_BF8"}, profile.name) &&
         builder.fullName.ends_with("_e32");
}

/// On an integer factor the same bit means signed.
static bool negatesFactor(const Profile &profile, const Builder &builder) {
  int64_t modifiers = builder.getImmediate(OperandName::src0_modifiers) |
                      builder.getImmediate(OperandName::src1_modifiers);
  return !profile.name.contains("_IU") &&
         modifiers & (modifier::neg | modifier::negHigh);
}

// clang-format off
static constexpr FormRule rules[] = {
  // RDNA3 ISA 7.6; RDNA4 and CDNA5 ISA 7.8.
  {"dual-banks", fromRdna3, kind::dual, sharesBank,
   "both halves of a v_dual read from one VGPR bank through one port"},
  {"dual-results", cdna5, kind::dual, sharesResult,
   "both halves of a v_dual write one VGPR"},
  {"dual-scalars", fromRdna3, kind::dual, hasTooManyScalars,
   "a v_dual reads more than two SGPRs and literals"},
  {"dual-overwrite", rdna4 | cdna5, kind::dual, overwritesSourceOfY,
   "the first half of a v_dual overwrites a source of the second"},
  // CDNA5 ISA 7.12.
  {"wmma-negated-factor", cdna5, kind::wmma, negatesFactor,
   "a WMMA cannot negate A or B"},

  // llvm-project 224741.
  {"dual-f64-last-vgpr", cdna5, kind::dual, readsLastVgprBesideF64,
   "beside an f64 operation, a v_dual misreads the wave's last VGPR"},
  // llvm-project 183839.
  {"shift-last-vgpr", cdna, kind::valu, shiftsByLastVgpr,
   "a 64-bit shift misreads an amount in the wave's last VGPR"},
  // llvm-project 216835.
  {"dpp-reversed", cdna | rdna2 | fromRdna3, kind::dpp, isReversed,
   "in this reversed operation, DPP moves src1 between lanes and not src0"},
  // ROCm/rocMLIR 2459.
  {"packed-fma-op-sel", cdna4, kind::valu, takesHighWordOfSrc1,
   "v_pk_fma_f32 with op_sel:[0,1,0] can lose its low product"},
  // LLVM's cvt-fp8-vop1-bug.
  {"fp8-vop1", cdna3, kind::valu, convertsByteWithoutSdwa,
   "this conversion is unreliable in its plain VOP1 form"},
};
// clang-format on

ArrayRef<FormRule> hazard::getFormRules() { return rules; }
