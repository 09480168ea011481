//===- Profile.cpp - An instruction as the hazard rules see it ------------===//

#include "Profile.h"

#include "../Builder.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/MC/MCInstrDesc.h"

using namespace llvm;
using namespace gcn;
using namespace gcn::sim;
using namespace gcn::sim::hazard;

static bool startsWithAny(StringRef name, ArrayRef<StringRef> prefixes) {
  return any_of(prefixes,
                [&](StringRef prefix) { return name.starts_with(prefix); });
}

static unsigned getShortImmediate(const Builder &builder) {
  return uint16_t(builder.getImmediate(OperandName::simm16));
}

static unsigned getHardwareRegisterId(const Builder &builder) {
  return getShortImmediate(builder) & 63;
}

//===----------------------------------------------------------------------===//
// Kinds
//===----------------------------------------------------------------------===//

static Kinds getScalarKinds(const Builder &builder) {
  StringRef name = builder.name;
  if (builder.declares(OperandName::sbase))
    return kind::smem;
  Kinds kinds = kind::salu;
  if (startsWithAny(name, {"S_MOVREL", "S_SENDMSG"}))
    kinds |= kind::readsM0Early;
  if (name.starts_with("S_SETREG") &&
      builder.chip.getHardwareRegister(getHardwareRegisterId(builder), ~0u) ==
          HardwareRegister::Mode)
    kinds |= kind::setsMode;
  if (startsWithAny(name, {"S_SWAPPC", "S_SWAP_PC", "S_CALL"}))
    kinds |= kind::call;
  if (name == "S_SET_VGPR_MSB")
    kinds |= kind::setsVgprMsb;
  if (name == "S_WAITCNT_DEPCTR" || name == "S_WAIT_IDLE") {
    static constexpr std::pair<unsigned, Kinds> fields[] = {
        {0xf000, kind::waitsVaVdst},
        {0x0e00, kind::waitsVaSdst},
        {0x0002, kind::waitsVaVcc},
        {0x0001, kind::waitsSaSdst}};
    for (auto [field, wait] : fields)
      if (!(getShortImmediate(builder) & field))
        kinds |= wait;
  }
  return kinds;
}

static bool placesResult(const Builder &builder) {
  constexpr unsigned wholeDword = 6;
  if (builder.has(OperandName::dst_sel))
    return builder.getImmediate(OperandName::dst_sel) != wholeDword;
  if (builder.declares(OperandName::op_sel_hi))
    return false;
  // A conversion to one byte takes the byte's number from two op_sel bits.
  bool choosesByte = builder.name.contains("_SR_") ||
                     builder.name.starts_with("V_CVT_SCALEF32_PK_FP4");
  return builder.getImmediate(OperandName::src0_modifiers) &
             modifier::resultOpSel ||
         (choosesByte &&
          builder.getImmediate(OperandName::src2_modifiers) & modifier::opSel);
}

static Kinds getMfmaKind(StringRef name, const Chip &chip) {
  if (name.ends_with("F64"))
    return kind::dgemm;
  // CDNA2 has one pipeline for all other products.
  return chip.architecture != architecture::cdna2 && name.ends_with("F32") &&
                 !name.ends_with("XF32")
             ? kind::sgemm
             : kind::xdl;
}

static Kinds getVectorKinds(const Builder &builder) {
  StringRef name = builder.name.drop_front(strlen("V_"));
  if (startsWithAny(name, {"MFMA_", "SMFMAC_"}))
    return kind::valu | getMfmaKind(name, builder.chip);
  name.consume_front("S_");
  Kinds kinds =
      StringSwitch<Kinds>(name.split('_').first)
          .Cases({"EXP", "LOG", "RCP", "RSQ", "SQRT", "SIN", "COS", "TANH"},
                 kind::trans)
          .Cases({"READLANE", "READFIRSTLANE", "WRITELANE"}, kind::laneAccess)
          .Cases({"WMMA", "SWMMAC"}, kind::wmma)
          .Case("DUAL", kind::dual)
          .StartsWith("DOT", kind::dot)
          .StartsWith("PERMLANE", kind::permlane)
          .Default(0);
  if (name.starts_with("DIV_FMAS"))
    kinds |= kind::divFmas;
  if (builder.has(OperandName::dpp_ctrl) || builder.has(OperandName::dpp8))
    kinds |= kind::dpp;
  if (placesResult(builder))
    kinds |= kind::placesResult;
  // What the encoding has beyond the opcode's own size is a literal.
  if (builder.instruction.size > builder.desc.getSize() ||
      name.contains("AK_F") || name.contains("MK_F") ||
      builder.fullName.contains("_X_FMAAK") ||
      builder.fullName.contains("_X_FMAMK"))
    kinds |= kind::hasLiteral;
  return kinds | kind::valu;
}

static Kinds getKinds(const Builder &builder) {
  StringRef name = builder.name, family = name.split('_').first;
  if (family == "S")
    return getScalarKinds(builder);
  if (family == "V")
    return getVectorKinds(builder);
  Kinds kinds = family == "DS"       ? kind::lds
                : family == "BUFFER" ? kind::vmem | kind::buffer
                                     : kind::vmem;
  if ((name.contains("_LDS_") && family != "BUFFER") || name.contains("ADDTID"))
    kinds |= kind::readsM0Early;
  return kinds;
}

//===----------------------------------------------------------------------===//
// Durations
//===----------------------------------------------------------------------===//

/// The cycle counts of CDNA4 ISA tables 28 and 33 follow from the size of the
/// result. The rules for f64 do not ask.
static unsigned getMfmaPasses(const Builder &builder, const Profile &profile) {
  if (builder.name.contains("_4X4X"))
    return 2;
  if (builder.chip.architecture == architecture::cdna2)
    return builder.name.contains("_16X16X") ? 8 : 16;
  unsigned dwords = profile.find(role::writesVgpr).count;
  unsigned passes = dwords == 4 ? 4 : dwords / 2;
  bool isOneBlock = dwords == (builder.name.contains("_16X16X") ? 4 : 16);
  constexpr unsigned firstNarrowFormat = 2;
  bool hasByteFactor =
      builder.name.contains("F8F6F4") &&
      std::min(builder.getImmediate(OperandName::cbsz),
               builder.getImmediate(OperandName::blgp)) < firstNarrowFormat;
  bool isHalfRate = hasByteFactor || (profile.is(kind::sgemm) && isOneBlock);
  return isHalfRate ? 2 * passes : passes;
}

/// CDNA5 ISA 7.12.1. A product of f32 runs in the ordinary pipeline.
static unsigned getWmmaShadow(const Builder &builder) {
  StringRef name = builder.name;
  if (!builder.chip.hasGfx1250Insts || name.contains("16X16X4_"))
    return 0;
  constexpr unsigned fp4 = 4;
  if (name.contains("16X16X64_FP8") || name.contains("16X16X64_BF8") ||
      (builder.getImmediate(OperandName::matrix_a_fmt) == fp4 &&
       builder.getImmediate(OperandName::matrix_b_fmt) == fp4))
    return 1;
  if (name.starts_with("V_WMMA") && name.contains("X128_"))
    return 3;
  unsigned dense = name.contains("_IU") ? 8 : 4;
  return name.starts_with("V_SWMMAC") ? dense / 2 : dense;
}

//===----------------------------------------------------------------------===//
// Uses
//===----------------------------------------------------------------------===//

static Roles getPlainRole(RegisterRange range, bool isWrite) {
  if (range.firstSlot >= slot::firstVector)
    return isWrite ? role::writesVgpr : role::readsVgpr;
  if (range.firstSlot == slot::scc)
    return 0;
  if (range.firstSlot >= slot::exec)
    return isWrite ? role::writesExec : role::readsExec;
  if (range.firstSlot == slot::m0)
    return isWrite ? role::writesM0 : role::readsM0;
  return isWrite ? role::writesSgpr : role::readsSgpr;
}

static void addUse(Profile &profile, RegisterRange range, Roles roles) {
  // The pipeline tracks whole registers.
  range.halves = 3;
  if (range.count && roles)
    profile.uses.push_back({range, roles});
}

/// Whether the VALU operation takes a lane mask as its last source.
static bool takesLaneMask(StringRef name) {
  return startsWithAny(name, {"CNDMASK_", "ADDC_", "SUBB_", "SUBBREV_"});
}

static void addScalarSources(Builder &builder, Profile &profile) {
  bool hasMask = takesLaneMask(builder.name.drop_front(strlen("V_")));
  static constexpr OperandName sources[] = {
      OperandName::src0, OperandName::src1, OperandName::src2};
  for (auto [position, name] : enumerate(sources)) {
    Operand source = builder.get(name, Field(position));
    if (source.kind != Operand::Scalar)
      continue;
    bool selectsLane = position == 1 && profile.is(kind::laneAccess);
    addUse(profile, source,
           selectsLane                ? role::laneSelect
           : position == 2 && hasMask ? role::laneMask
                                      : role::constant);
  }
  if ((hasMask && !builder.has(OperandName::src2)) || profile.is(kind::divFmas))
    addUse(profile, builder.getLaneMask(slot::vcc), role::laneMask);
}

static void addProductSources(Builder &builder, Profile &profile) {
  auto add = [&](OperandName name, Field field, Roles roles) {
    if (Operand source = builder.get(name, field);
        source.kind == Operand::Vector)
      addUse(profile, source, roles);
  };
  add(OperandName::src0, Field::Src0, role::factor);
  add(OperandName::src1, Field::Src1, role::factor);
  add(OperandName::scale_src0, Field::Fixed, role::factor);
  add(OperandName::scale_src1, Field::Fixed, role::factor);
  bool isSparse = startsWithAny(builder.name, {"V_SMFMAC", "V_SWMMAC"});
  if (isSparse)
    add(profile.is(kind::mfma) ? OperandName::idx : OperandName::src2,
        Field::Src2, role::factor);
  if (isSparse || builder.name.contains("C_"))
    add(OperandName::vdst, Field::Dst, role::addend);
  else
    add(OperandName::src2, Field::Src2, role::addend);
}

static DualHalf getDualHalf(Builder &builder, bool isY) {
  auto [x, y] = builder.fullName.drop_front(strlen("V_DUAL_")).split("_X_");
  auto getVgprs = [&](OperandName ofX, OperandName ofY, Field field) {
    Operand source = builder.get(isY ? ofY : ofX, field);
    return source.kind == Operand::Vector ? source : RegisterRange();
  };
  DualHalf half = {getBaseName(isY ? y : x), builder.get(isY, Field::Dst), {}};
  half.ports[0] = getVgprs(OperandName::src0X, OperandName::src0Y, Field::Src0);
  // The literal of v_fmamk stands in the middle.
  Field second = half.name.starts_with("FMAMK") ? Field::Src2 : Field::Src1;
  half.ports[unsigned(second)] =
      getVgprs(OperandName::vsrc1X, OperandName::vsrc1Y, second);
  if (startsWithAny(half.name, {"FMAC", "DOT2"}))
    half.ports[2] = half.result;
  else if (second == Field::Src1)
    half.ports[2] =
        getVgprs(OperandName::vsrc2X, OperandName::vsrc2Y, Field::Src2);
  return half;
}

static void addDualHalves(Builder &builder, Profile &profile) {
  auto &[x, y] = profile.halves;
  x = getDualHalf(builder, /*isY=*/false);
  y = getDualHalf(builder, /*isY=*/true);
  if (builder.chip.generation >= 12 && x.name == "MOV_B32" && y.name == x.name)
    std::swap(y.ports[0], y.ports[2]);
  for (unsigned port : {0, 1}) {
    RegisterRange a = x.ports[port], b = y.ports[port];
    if (!a.count || !b.count || (a.firstSlot ^ b.firstSlot) & 1)
      continue;
    addUse(profile, a, role::sameParity);
    addUse(profile, b, role::sameParity);
  }
}

static void addVectorUses(Builder &builder, Profile &profile) {
  addUse(profile, builder.getLaneMask(slot::exec), role::readsExec);
  if (profile.is(kind::dual))
    return addDualHalves(builder, profile);
  addScalarSources(builder, profile);
  if (profile.is(kind::dpp))
    addUse(profile, builder.get(OperandName::src0, Field::Src0),
           role::permuted);
  if (profile.is(kind::mfma | kind::wmma | kind::dot))
    addProductSources(builder, profile);
  constexpr unsigned preserve = 2;
  bool keepsRest = builder.getImmediate(OperandName::dst_unused) == preserve;
  for (RegisterRange written : builder.instruction.writes)
    if (written.firstSlot >= slot::firstVector &&
        (written.halves != 3 || keepsRest))
      addUse(profile, written, role::mergesVgpr);
}

static void addMemoryUses(Builder &builder, Profile &profile) {
  Operand data = builder.get(OperandName::vdata, Field::Src1);
  if (data.dwords > 2 && !builder.name.contains("_LOAD"))
    addUse(profile, data, role::wideData);
  profile.hasScalarOffset =
      builder.get(OperandName::soffset, Field::Fixed).isRegister();
}

static void addScalarUses(Builder &builder, Profile &profile) {
  bool isSet = builder.name.starts_with("S_SETREG");
  if (isSet || builder.name.starts_with("S_GETREG"))
    addUse(profile, Operand::scalar(getHardwareRegisterId(builder)),
           isSet ? role::writesHardwareRegister : role::readsHardwareRegister);
  if (builder.name.starts_with("S_SENDMSG"))
    addUse(profile, Operand::scalar(slot::m0), role::readsM0);
}

Profile::Profile(Builder &builder)
    : name(builder.name), kinds(getKinds(builder)) {
  for (RegisterRange range : builder.instruction.reads)
    addUse(*this, range, getPlainRole(range, /*isWrite=*/false));
  for (RegisterRange range : builder.instruction.writes)
    addUse(*this, range, getPlainRole(range, /*isWrite=*/true));
  addUse(*this, builder.instruction.loads, role::loaded);
  if (is(kind::valu))
    addVectorUses(builder, *this);
  else if (is(kind::vmem))
    addMemoryUses(builder, *this);
  else if (is(kind::salu))
    addScalarUses(builder, *this);

  if (is(kind::mfma))
    duration = getMfmaPasses(builder, *this);
  else if (is(kind::wmma))
    duration = getWmmaShadow(builder);
  else if (name == "S_NOP")
    waitStates += getShortImmediate(builder) & 15;
  else if (name == "S_CLAUSE")
    clauseLength = (getShortImmediate(builder) & 63) + 1;
}

RegisterRange Profile::find(Roles roles) const {
  for (const Use &use : uses)
    if (use.roles & roles)
      return use.range;
  return {};
}
