//===- Errata.cpp - Code that the hardware gets wrong ---------------------===//

#include "gcn/Machine/Errata.h"

#include "gcn/Machine/Instructions.h"

using namespace gcn;
using namespace gcn::kind;
using namespace gcn::role;
using llvm::StringRef;

//===----------------------------------------------------------------------===//
// Chips
//===----------------------------------------------------------------------===//

static bool beforeGFX10(const Chip &chip) { return chip.getGeneration() < 10; }
static bool fromCDNA2(const Chip &chip) {
  return chip.hasFeature("gfx90a-insts");
}
static bool fromCDNA3(const Chip &chip) {
  return chip.hasFeature("gfx940-insts");
}
/// Code for the generic target runs on gfx950 too.
static bool onCDNA4(const Chip &chip) {
  return chip.hasFeature("gfx950-insts") || chip.getName() == "gfx9-4-generic";
}
static bool onGFX125(const Chip &chip) {
  return chip.hasFeature("gfx1250-insts");
}
static bool fromGFX11(const Chip &chip) { return chip.getGeneration() >= 11; }
static bool onRDNA4(const Chip &chip) {
  return chip.getGeneration() == 12 && !onGFX125(chip);
}
/// After a page fault, such a chip issues a run of memory instructions again.
static bool replaysClauses(const Chip &chip) {
  return beforeGFX10(chip) && chip.hasFeature("xnack-support");
}

bool gcn::needsDualIssueParity(const Chip &chip) {
  return chip.getGeneration() == 11;
}

bool gcn::widensBFloatConstants(const Chip &chip) { return onGFX125(chip); }

bool gcn::reordersCacheControl(const Chip &chip) { return onGFX125(chip); }

bool gcn::readsStaleSGPRs(const Chip &chip) { return onRDNA4(chip); }

bool gcn::readsStaleMasks(const Chip &chip) {
  return chip.getGeneration() == 11;
}

bool gcn::awaitsSGPRWrites(unsigned opcode) {
  return getKinds(opcode) & (SMEM | VMEM) && !hasFormat(opcode, unit::flat);
}

bool gcn::reversesDPP(const Chip &chip, unsigned opcode) {
  StringRef name = getOpcodeName(opcode);
  if (name.starts_with("V_SUBREV_") || name.starts_with("V_SUBBREV_"))
    return !name.starts_with("V_SUBREV_F");
  return chip.getGeneration() < 11 &&
         (name.starts_with("V_LSHLREV_") || name.starts_with("V_LSHRREV_") ||
          name.starts_with("V_ASHRREV_"));
}

//===----------------------------------------------------------------------===//
// Distances
//===----------------------------------------------------------------------===//

template <unsigned Distance>
static unsigned always(const Chip &, const Issue &) {
  return Distance;
}

static unsigned untilStoreHasRead(const Chip &chip, const Issue &store) {
  if (store.find(Data).span.size <= 4)
    return 0;
  bool hasScalarOffset = store.find(OperandName::soffset).role;
  return 1 + fromCDNA3(chip) - hasScalarOffset;
}

static bool isSmallDGEMM(const Issue &mfma) {
  return getOpcodeName(mfma.opcode).contains("_4X4X4F64");
}

static unsigned untilMFMAHasWritten(const Chip &chip, const Issue &mfma) {
  if (mfma.kinds & DGEMM)
    return isSmallDGEMM(mfma) ? 6 : onCDNA4(chip) ? 19 : 11;
  if (mfma.kinds & SGEMM && fromCDNA3(chip))
    return mfma.passes + 2;
  return mfma.passes + 3 + (onCDNA4(chip) && mfma.passes > 2);
}

static unsigned untilDGEMMIsStorable(const Chip &, const Issue &mfma) {
  return isSmallDGEMM(mfma) ? 9 : 18;
}

static unsigned untilMFMAIsAddend(const Chip &chip, const Issue &mfma) {
  if (mfma.kinds & DGEMM)
    return isSmallDGEMM(mfma) ? 4 : onCDNA4(chip) ? 17 : 9;
  if (mfma.kinds & SGEMM && fromCDNA3(chip))
    return mfma.passes;
  return mfma.passes + 1 + onCDNA4(chip);
}

static unsigned untilMFMAForwards(const Chip &chip, const Issue &mfma) {
  if (isSmallDGEMM(mfma))
    return 4;
  return mfma.passes == 2 && fromCDNA3(chip) ? 2 : 0;
}

static unsigned untilMFMAHasRead(const Chip &, const Issue &mfma) {
  return mfma.passes - 1;
}

/// LLVM 22 gives gfx1251 the passes of gfx1250, but it takes up to four times
/// as many.
static unsigned untilWMMAIsDone(const Chip &chip, const Issue &wmma) {
  bool isSparse = hasFormat(wmma.opcode, Format::SWMMAC);
  if (chip.getName() == "gfx1250")
    return wmma.passes / (isSparse ? 4 : 2);
  bool isDeep = !isSparse && getOpcodeName(wmma.opcode).contains("X128");
  return isDeep || wmma.passes > 8 ? 16 : 8;
}

static unsigned untilWMMAIsFactor(const Chip &chip, const Issue &wmma) {
  return untilWMMAIsDone(chip, wmma) + 1;
}

//===----------------------------------------------------------------------===//
// Conditions
//===----------------------------------------------------------------------===//

/// The name without what only tells the encoding, the tie or the bank.
static StringRef getOperation(const Issue &issue) {
  StringRef name = getOpcodeName(issue.opcode);
  for (StringRef form : {"_mac", "_vgprcd", "_e32", "_e64", "_dpp"})
    name = name.split(form).first;
  return name;
}

/// Only there does the hardware forward a result as the next addend.
static bool isChain(const Issue &first, const Issue &second) {
  return first.find(Result).span == second.find(Addend).span &&
         first.passes == second.passes &&
         getOperation(first) == getOperation(second);
}

static bool isNoChain(const Issue &first, const Issue &second) {
  return !isChain(first, second);
}

static bool isNoDotChain(const Issue &first, const Issue &second) {
  return getOperation(first) != getOperation(second) ||
         first.shares(Result, second, Input);
}

static unsigned getHardwareRegister(const Issue &issue) {
  return issue.find(OperandName::simm16).immediate & 0x3f;
}

static bool namesSameRegister(const Issue &first, const Issue &second) {
  return getHardwareRegister(first) == getHardwareRegister(second);
}

/// The rewrite setreg-nop has the form with an immediate.
static bool setsModeFromSGPR(const Issue &setreg, const Issue &) {
  constexpr unsigned mode = 1;
  return getHardwareRegister(setreg) == mode &&
         !getOpcodeName(setreg.opcode).contains("IMM32");
}

/// Whether the second half of a dual-issue instruction reads such a VGPR.
static bool
readsInSecondHalf(const Issue &dual,
                  llvm::function_ref<bool(const Issue::Operand &)> isSuch) {
  auto half = llvm::ArrayRef(dual.operands).drop_until([](auto &operand) {
    return beginsSecondHalf(operand.name);
  });
  return llvm::any_of(half, [&](const Issue::Operand &operand) {
    return operand.role & Input && isSuch(operand);
  });
}

static bool secondHalfReads(const Issue &dual, OperandName name) {
  Span span = dual.find(name).span;
  return readsInSecondHalf(
      dual, [&](auto &source) { return source.span.overlaps(span); });
}

static bool beginsWithF64(const Issue &dual) {
  return getOpcodeName(dual.opcode).split("_X_").first.contains("_F64");
}

static bool overwritesSecondHalf(const Issue &dual, const Issue &) {
  return secondHalfReads(dual, OperandName::vdstX);
}

/// An f64 operation, or a VGPR that both halves read, takes a second cycle.
static bool slowlyOverwritesSecondHalf(const Issue &dual, const Issue &) {
  return overwritesSecondHalf(dual, dual) &&
         (beginsWithF64(dual) || secondHalfReads(dual, OperandName::src0X) ||
          secondHalfReads(dual, OperandName::vsrc1X) ||
          secondHalfReads(dual, OperandName::vsrc2X));
}

static bool hasSourcesOfOneParity(const Issue &dual, const Issue &) {
  auto match = [&](OperandName first, OperandName second) {
    Issue::Operand x = dual.find(first), y = dual.find(second);
    return x.role & y.role & Input &&
           x.span.getFirstWord() % 2 == y.span.getFirstWord() % 2;
  };
  return match(OperandName::src0X, OperandName::src0Y) ||
         match(OperandName::vsrc1X, OperandName::vsrc1Y);
}

/// A wave owns whole granules of VGPRs. How many depends on the call graph, so
/// the end of any granule may be its last register.
static bool endsGranule(const Issue::Operand &operand, unsigned granule) {
  return operand.role & Input &&
         operand.span.getFirstWord() % granule == granule - 1;
}

static bool mayReadLastBesideF64(const Issue &dual, const Issue &) {
  return beginsWithF64(dual) && readsInSecondHalf(dual, [](auto &source) {
           return endsGranule(source, 16);
         });
}

static bool mayShiftByLast(const Issue &shift, const Issue &) {
  return endsGranule(shift.find(OperandName::src0), 8);
}

static bool takesLowAndHighWord(const Issue &packed, const Issue &) {
  constexpr int64_t lowFromHigh = 4;
  return llvm::is_contained(
             {opcode::V_PK_ADD_F32, opcode::V_PK_MUL_F32, opcode::V_PK_FMA_F32},
             packed.opcode) &&
         !(packed.find(OperandName::src0_modifiers).immediate & lowFromHigh) &&
         packed.find(OperandName::src1_modifiers).immediate & lowFromHigh;
}

//===----------------------------------------------------------------------===//
// The table
//===----------------------------------------------------------------------===//

llvm::ArrayRef<Erratum> gcn::getErrata() {
  using R = Remedy;
  // clang-format off
  static constexpr Erratum errata[] = {
    // One instruction.
    {"dual-parity", needsDualIssueParity, {Dual}, {}, R::Split, nullptr, hasSourcesOfOneParity},
    {"dual-overwrite", onRDNA4, {Dual}, {}, R::Split, nullptr, overwritesSecondHalf},
    {"dual-slow-overwrite", onGFX125, {Dual}, {}, R::Split, nullptr, slowlyOverwritesSecondHalf},
    {"dual-f64-last-vgpr", onGFX125, {Dual}, {}, R::Split, nullptr, mayReadLastBesideF64},
    {"packed-f32-high-word", onCDNA4, {Packed}, {}, R::Commute, nullptr, takesLowAndHighWord},
    {"shift-by-last-vgpr", fromCDNA2, {Shift64}, {}, R::MoveAmount, nullptr, mayShiftByLast},
    {"lookup-follower", onGFX125, {Lookup}, {}, R::VectorNopAfter},
    {"tensor-depth", onGFX125, {Tensor}, {}, R::DrainTensors},
    {"entry-sequence", onGFX125, {Entry}, {}, R::EntrySequence},

    // Units that run beside the vector ALU, with no interlock.
    {"wmma-result", onGFX125, {WMMA, Result}, {VALU, Vector}, R::VectorInstructions, untilWMMAIsDone},
    {"wmma-source", onGFX125, {WMMA, Source}, {VALU, Result}, R::VectorInstructions, untilWMMAIsDone},
    {"wmma-factor", onGFX125, {WMMA, Result}, {WMMA, Input}, R::VectorInstructions, untilWMMAIsFactor},
    {"trans-source", onGFX125, {Transcendental, Source}, {Plain | WMMA, Result}, R::VectorInstructions, always<1>},
    {"mode-to-vgpr-msb", onGFX125, {SetReg}, {SetVGPRMSB}, R::WaitStates, always<1>, setsModeFromSGPR},

    {"mfma-result", fromCDNA2, {MFMA, Result}, {VALU | VMEM | LDS, Vector}, R::WaitStates, untilMFMAHasWritten},
    {"mfma-factor", fromCDNA2, {MFMA, Result}, {MFMA, Input}, R::WaitStates, untilMFMAHasWritten},
    {"mfma-f64-store", fromCDNA2, {DGEMM, Result}, {VMEM | LDS, Source}, R::WaitStates, untilDGEMMIsStorable},
    {"mfma-addend", fromCDNA2, {MFMA, Result}, {MFMA, Addend}, R::WaitStates, untilMFMAIsAddend, isNoChain},
    {"mfma-chain", fromCDNA2, {MFMA, Result}, {MFMA, Addend}, R::WaitStates, untilMFMAForwards, isChain},
    {"mfma-source", fromCDNA2, {XDL, Addend}, {VALU, Result}, R::WaitStates, untilMFMAHasRead},

    {"wide-store", beforeGFX10, {VMEM, Data}, {VALU | MFMA, Result}, R::WaitStates, untilStoreHasRead},
    {"replayed-vector-load", replaysClauses, {VMEM, Source}, {VMEM, Result}, R::ClauseBreak, always<1>},
    {"replayed-scalar-load", replaysClauses, {SMEM, ScalarSource}, {SMEM, ScalarResult}, R::ClauseBreak, always<1>},

    // LLVM knows these, but where paths join it may measure only the longer.
    // A branch is a wait state, so the rules that ask for one need no row.
    {"vgpr-to-dpp", beforeGFX10, {VALU, Result}, {DPP, Source}, R::WaitStates, always<2>},
    {"vgpr-to-matrix", fromCDNA2, {VALU, Result}, {MFMA | Permlane, Source}, R::WaitStates, always<2>},
    {"dot-result", fromCDNA2, {Dot, Result}, {VALU | MFMA | VMEM | LDS, Vector}, R::WaitStates, always<3>, isNoDotChain},
    {"sgpr-to-memory", beforeGFX10, {VALU, ScalarResult}, {VMEM, ScalarSource}, R::WaitStates, always<5>},
    {"sgpr-to-lane-select", beforeGFX10, {VALU, ScalarResult}, {Lane, LaneSelect}, R::WaitStates, always<4>},
    {"vcc-to-div-fmas", beforeGFX10, {VALU, ScalarResult}, {DivFMAS, ScalarSource}, R::WaitStates, always<4>},
    {"sgpr-to-valu", fromCDNA3, {VALU, ScalarResult}, {VALU, ScalarSource}, R::WaitStates, always<2>},
    {"exec-to-dpp", beforeGFX10, {VALU, SetsExec}, {DPP, Exec}, R::WaitStates, always<5>},
    {"exec-to-lanes", fromCDNA2, {VALU, SetsExec}, {MFMA | Permlane | Lane, Exec}, R::WaitStates, always<4>},
    {"setreg", beforeGFX10, {SetReg}, {SetReg | GetReg}, R::WaitStates, always<2>, namesSameRegister},

    // LLVM knows these, but does not look beyond a call or a return.
    {"cmpx-to-permlane", fromGFX11, {VALU, SetsExec}, {Permlane, Exec}, R::VectorInstructions, always<1>},
    {"wmma-to-factor", fromGFX11, {WMMA, Result}, {WMMA, Input}, R::VectorInstructions, always<1>},
  };
  // clang-format on
  return errata;
}
