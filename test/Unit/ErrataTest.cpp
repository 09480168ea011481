//===- ErrataTest.cpp - Who answers for each bug that LLVM names ----------===//

#include "gcn/Machine/Errata.h"
#include "gcn/Machine/Counters.h"
#include "gcn/Machine/Forms.h"
#include "gcn/Machine/Selection.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/Support/Regex.h"
#include "llvm/TargetParser/TargetParser.h"
#include "gtest/gtest.h"

#include <set>

using namespace gcn;
using llvm::StringRef;

namespace {
enum Handler {
  /// A pass of LLVM that follows selection and allocation on every route.
  LatePass,
  /// LLVM's selector. Ours takes no chip with the feature.
  LLVMSelector,
  /// LLVM's selector. Ours refuses the instructions concerned.
  Refused,
  /// Both selectors, or both allocators.
  Both,
  /// The feature says that a fault is absent.
  Nobody,
};

struct Feature {
  StringRef name;
  Handler handler;
  StringRef where;
};
} // namespace

static const Feature features[] = {
    {"cvt-fp8-vop1-bug", Both, "passes/Select/SmallFloats.cpp"},
    {"d16-write-vgpr32", LatePass, "si-insert-waitcnts"},
    {"flat-segment-offset-bug", LLVMSelector, "no offset on flat accesses"},
    {"image-gather4-d16-bug", Refused, "image instructions"},
    {"image-store-d16-bug", Refused, "image instructions"},
    {"inst-fwd-prefetch-bug", LatePass, "block-placement aligns no loop"},
    {"lds-branch-vmem-war-hazard", LatePass, "post-RA-hazard-rec"},
    {"lds-misaligned-bug", LLVMSelector, "splits misaligned accesses"},
    {"mad-intra-fwd-bug", Both, "getWideMadOpcode(), and early-clobber"},
    {"mfma-inline-literal-bug", Both, "LLVM selects each MFMA of gfx908"},
    {"msaa-load-dst-sel-bug", Refused, "image instructions"},
    {"negative-scratch-offset-bug", Both, "holdsOffset()"},
    {"negative-unaligned-scratch-offset-bug", Both, "holdsOffset()"},
    {"no-data-dep-hazard", Nobody, "the hardware has interlocks"},
    {"nsa-clause-bug", LatePass, "si-insert-hard-clauses"},
    {"nsa-to-vmem-bug", LatePass, "post-RA-hazard-rec"},
    {"offset-3f-bug", LatePass, "branch-relaxation and the assembler"},
    {"priv-enabled-trap2-nop-bug", Both, "SelectionFacts::mayIgnoreTrap"},
    {"required-export-priority", LatePass, "post-RA-hazard-rec"},
    {"setreg-vgpr-msb-fixup", LatePass,
     "amdgpu-lower-vgpr-encoding, and setreg-nop"},
    {"sgpr-init-bug", LatePass,
     "the emitter; both allocators keep out of LLVM's reserved SGPRs"},
    {"smem-to-vector-write-hazard", LatePass, "post-RA-hazard-rec"},
    {"user-sgpr-init16-bug", Both, "lib/Bridge/KernelInputs.cpp"},
    {"valu-trans-use-hazard", LatePass, "post-RA-hazard-rec"},
    {"vcmpx-exec-war-hazard", LatePass, "post-RA-hazard-rec"},
    {"vcmpx-permlane-hazard", LatePass, "post-RA-hazard-rec"},
    {"vmem-to-scalar-write-hazard", LatePass, "post-RA-hazard-rec"},
    {"waits-before-system-scope-stores", LatePass, "si-memory-legalizer"},
};

static std::vector<const Chip *> getChips() {
  llvm::SmallVector<StringRef> names;
  llvm::AMDGPU::fillValidArchListAMDGCN(names);
  std::vector<const Chip *> chips;
  for (StringRef name : names)
    chips.push_back(&llvm::cantFail(Chip::get(name)));
  return chips;
}

TEST(Errata, EveryBugThatLLVMNamesIsListed) {
  llvm::Regex fault("(^|[^a-z])(bug|hazard|errat|fixup|workaround|unreliable|"
                    "waits-before|required-|d16-write)",
                    llvm::Regex::IgnoreCase);
  std::set<std::string> named, listed;
  for (const llvm::SubtargetFeatureKV &feature :
       getChips()[0]->getSubtargetInfo().getAllProcessorFeatures())
    if (fault.match(feature.Key) || fault.match(feature.Desc))
      named.insert(feature.Key);
  for (const Feature &feature : features)
    listed.insert(feature.name.str());
  EXPECT_EQ(named, listed);
}

TEST(Errata, NativeSelectorAvoidsChipsWhoseBugsItIgnores) {
  for (const Chip *chip : getChips())
    for (const Feature &feature : features)
      EXPECT_FALSE(feature.handler == LLVMSelector &&
                   hasNativeSelector(*chip) && chip->hasFeature(feature.name))
          << chip->getName().str() << " has " << feature.name.str()
          << ", where LLVM's selector: " << feature.where.str();
}

TEST(Errata, NativeSelectorAvoidsBuggyForms) {
  for (const Chip *chip : getChips()) {
    EXPECT_FALSE(holdsOffset(*chip, AddressKind::Scratch, -4));
    EXPECT_FALSE(holdsOffset(*chip, AddressKind::Scratch, -1));
    if (chip->hasFeature("mad-intra-fwd-bug"))
      for (bool isSigned : {false, true})
        EXPECT_TRUE(isEarlyClobber(getWideMadOpcode(*chip, isSigned), 0));
  }
}

TEST(Errata, EveryRowAffectsSomeChip) {
  for (const Erratum &erratum : getErrata()) {
    EXPECT_TRUE(llvm::any_of(getChips(), [&](const Chip *chip) {
      return erratum.affects(*chip);
    })) << erratum.name.str();
    EXPECT_EQ(erratum.isForPair(), bool(erratum.getDistance));
  }
}

TEST(Errata, KindsFitLLVMsFormatBits) {
  using namespace opcode;
  EXPECT_EQ(getKinds(V_EXP_F32_e32), kind::Transcendental);
  EXPECT_EQ(getKinds(V_ACCVGPR_READ_B32_e64), kind::Plain);
  EXPECT_EQ(getKinds(V_MFMA_F32_16X16X4F32_e64), kind::SGEMM);
  EXPECT_EQ(getKinds(V_MFMA_F32_32X32X4XF32_e64), kind::XDL);
  EXPECT_EQ(getKinds(V_MFMA_F64_4X4X4F64_e64), kind::DGEMM);
  EXPECT_EQ(getKinds(S_LOAD_DWORD_IMM), kind::SMEM);
  EXPECT_EQ(getKinds(DS_READ_B32), kind::LDS);
  for (unsigned opcode : {BUFFER_LOAD_DWORD_OFFEN, TBUFFER_LOAD_FORMAT_X_OFFEN,
                          GLOBAL_LOAD_LDS_DWORD, SCRATCH_STORE_DWORD})
    EXPECT_EQ(getKinds(opcode), kind::VMEM);
  for (unsigned opcode : llvm::seq(getInstrInfo().getNumOpcodes()))
    if (getOpcodeName(opcode).starts_with("IMAGE_"))
      ASSERT_EQ(getKinds(opcode), kind::VMEM) << getOpcodeName(opcode).str();
}

TEST(Errata, EveryDualIssueHalfIsAnOpcode) {
  std::set<std::string> unknown;
  for (unsigned opcode : llvm::seq(getInstrInfo().getNumOpcodes()))
    if (getKinds(opcode) & kind::Dual)
      for (const std::string &name :
           {getHalfNames(opcode).first, getHalfNames(opcode).second})
        if (!findPseudoOpcode(name))
          unknown.insert(name);
  EXPECT_EQ(unknown, std::set<std::string>());
}

TEST(Counters, AWaitForOneLeavesTheOthers) {
  for (const Chip *chip : getChips())
    for (auto [one, other] : {std::pair(counter::Load, counter::LDS),
                              std::pair(counter::LDS, counter::Load)}) {
      Wait wait = Wait::untilZero(*chip, one);
      EXPECT_EQ(wait.getLimit(*chip, one), 0u);
      EXPECT_EQ(wait.getLimit(*chip, other), std::nullopt);
    }
}
