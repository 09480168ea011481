//===- Chip.cpp - One target with its features ----------------------------===//

#include "gcn/Machine/Chip.h"
#include "Encodability.h"

#include "llvm-c/Core.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/TargetParser/TargetParser.h"

using namespace llvm;
using namespace gcn;

static std::unique_ptr<const MCSubtargetInfo>
createSubtarget(StringRef name, StringRef features) {
  return std::unique_ptr<const MCSubtargetInfo>(
      getLLVMTarget().createMCSubtargetInfo(Triple(hsaTriple), name, features));
}

static const SubtargetFeatureKV *findFeature(StringRef name) {
  static const ArrayRef<SubtargetFeatureKV> all =
      createSubtarget("gfx900", "")->getAllProcessorFeatures();
  const SubtargetFeatureKV *found = lower_bound(all, name);
  return found != all.end() && found->Key == name ? found : nullptr;
}

static bool isKnownSetting(StringRef setting) {
  return (setting.consume_front("+") || setting.consume_front("-")) &&
         findFeature(setting);
}

Error Chip::checkFeatures(StringRef features) {
  for (StringRef setting : split(features, ','))
    if (!setting.empty() && !isKnownSetting(setting))
      return createStringError("unknown target feature '" + setting +
                               "'; features look like '+wavefrontsize64'");
  return Error::success();
}

/// The opcode tables are copied from one release of LLVM, and another may
/// number them differently.
static Error checkLLVMRelease() {
  unsigned major, minor, patch;
  LLVMGetVersion(&major, &minor, &patch);
  if (major == LLVM_VERSION_MAJOR && minor == LLVM_VERSION_MINOR &&
      patch == LLVM_VERSION_PATCH)
    return Error::success();
  return createStringError("mlir-gcn was built for LLVM " LLVM_VERSION_STRING
                           ", but libLLVM is %u.%u.%u; build it again",
                           major, minor, patch);
}

Expected<const Chip &> Chip::get(StringRef name, StringRef features) {
  static std::mutex mutex;
  static auto &chips = *new StringMap<std::unique_ptr<Chip>>;
  std::lock_guard lock(mutex);
  std::string key = (name + " " + features).str();
  if (auto found = chips.find(key); found != chips.end())
    return *found->second;

  if (Error error = checkLLVMRelease())
    return error;
  if (AMDGPU::parseArchAMDGCN(name) == AMDGPU::GK_NONE)
    return createStringError("unknown target '" + name +
                             "'; targets look like 'gfx942'");
  SmallVector<StringRef> settings(split(features, ','));
  erase_if(settings, std::not_fn(isKnownSetting));
  std::unique_ptr<Chip> chip(
      new Chip(createSubtarget(name, join(settings, ","))));
  // LLVM drops that setting without a word.
  if (chip->generation < 10 && is_contained(settings, "+wavefrontsize32"))
    return createStringError(name + " has no 32-lane waves");
  return *(chips[key] = std::move(chip));
}

static SmallVector<EncodingFamily> getFamilies(const Chip &chip) {
  using Family = EncodingFamily;
  switch (chip.getGeneration()) {
  case 6:
  case 7:
    return {Family::SI};
  case 8:
    if (chip.hasFeature("unpacked-d16-vmem"))
      return {Family::GFX80, Family::VI, Family::SDWA};
    return {Family::VI, Family::SDWA};
  case 9: {
    SmallVector<Family> families;
    if (chip.hasFeature("gfx940-insts"))
      families.push_back(Family::GFX940);
    if (chip.hasFeature("gfx90a-insts"))
      families.push_back(Family::GFX90A);
    families.append({Family::GFX9, Family::VI, Family::SDWA9});
    return families;
  }
  case 10:
    return {Family::GFX10, Family::SDWA10};
  case 11:
    return {Family::GFX11};
  default:
    if (chip.hasFeature("gfx1250-insts"))
      return {Family::GFX1250, Family::GFX12};
    return {Family::GFX12};
  }
}

Chip::Chip(std::unique_ptr<const MCSubtargetInfo> info)
    : subtarget(std::move(info)) {
  generation = AMDGPU::getIsaVersion(getName()).Major;
  lanes = hasFeature("wavefrontsize32") ? 32 : 64;
  registerMode = subtarget->getHwMode(MCSubtargetInfo::HwMode_RegInfo);
  families = getFamilies(*this);
  needsAlignedTuples = hasFeature("vgpr-align2");
  hasAGPRs = hasFeature("mai-insts");
  hasUnifiedVectorFile = hasFeature("gfx90a-insts");
  hasHighVGPRs = hasFeature("1024-addressable-vgprs");
  movesVGPRPairs = hasUnifiedVectorFile || hasFeature("gfx1250-insts");
}

Chip::~Chip() = default;

StringRef Chip::getName() const { return subtarget->getCPU(); }

bool Chip::hasFeature(StringRef name) const {
  const SubtargetFeatureKV *feature = findFeature(name);
  if (!feature)
    reportFatalInternalError("LLVM has no AMDGPU feature " + name);
  return subtarget->hasFeature(feature->Value);
}

std::optional<unsigned> Chip::getEncoding(unsigned opcode) const {
  opcode = getEarlyClobberForm(opcode).value_or(opcode);
  if (!needsEncoding(opcode))
    return getDesc(opcode).isPseudo() ? std::nullopt : std::optional(opcode);
  // The emitter passes operands by position. LLVM's tables pair a few opcodes
  // with an encoding that has no room for them.
  for (EncodingFamily family : families)
    if (std::optional<unsigned> encoded = getEncodedOpcode(opcode, family);
        encoded &&
        getDesc(*encoded).getNumOperands() >= getDesc(opcode).getNumOperands())
      return encoded;
  return std::nullopt;
}

/// A family's encodings include those that only some of its chips have. LLVM
/// exposes that only through its disassembler. A sample that decodes on no chip
/// at all is a bad sample, and proves nothing.
static bool isEncodedOnlyForOthers(const Chip &chip, unsigned opcode,
                                   unsigned encoded) {
  if (decodesSample(chip, encoded))
    return false;
  SmallVector<StringRef> names;
  AMDGPU::fillValidArchListAMDGCN(names);
  return any_of(names, [&](StringRef name) {
    const Chip &other = cantFail(Chip::get(name));
    return other.getName() != chip.getName() &&
           other.getEncoding(opcode) == encoded &&
           decodesSample(other, encoded);
  });
}

bool Chip::hasOpcode(unsigned opcode) const {
  std::optional<unsigned> encoded = getEncoding(opcode);
  if (!encoded)
    return !needsEncoding(getEarlyClobberForm(opcode).value_or(opcode));
  std::lock_guard lock(opcodeMutex);
  auto [known, isNew] = knownOpcodes.try_emplace(opcode);
  if (isNew)
    known->second = !isEncodedOnlyForOthers(*this, opcode, *encoded);
  return known->second;
}

RegClass Chip::getOperandClass(unsigned opcode, unsigned index) const {
  const MCInstrDesc &desc = getDesc(opcode);
  if (index >= desc.getNumOperands())
    return {};
  int16_t id =
      getInstrInfo().getOpRegClassID(desc.operands()[index], registerMode);
  return id < 0 ? RegClass() : RegClass(id);
}

PhysReg Chip::getImplicitRegister(unsigned tableEntry) const {
  PhysReg reg(tableEntry);
  return reg == PhysReg::vcc(64) ? PhysReg::vcc(lanes) : reg;
}

unsigned Chip::getConstantBusLimit(unsigned opcode) const {
  if (generation < 10)
    return 1;
  switch (opcode) {
  case opcode::V_LSHLREV_B64_e64:
  case opcode::V_LSHLREV_B64_pseudo_e32:
  case opcode::V_LSHLREV_B64_pseudo_e64:
  case opcode::V_LSHRREV_B64_e64:
  case opcode::V_ASHRREV_I64_e64:
    return 1;
  default:
    return 2;
  }
}

bool Chip::isAligned(PhysReg reg) const {
  Span span = reg.getSpan();
  return !needsAlignedTuples || !reg.isVector() || span.size <= 2 ||
         span.getFirstWord() % 2 == 0;
}

unsigned Chip::getNumRegisters(Bank bank) const {
  if (bank == Bank::VGPR)
    return hasHighVGPRs ? 1024 : 256;
  if (bank == Bank::AGPR)
    return hasAGPRs ? 256 : 0;
  return generation >= 10 ? 106 : generation >= 8 ? 102 : 104;
}

// VCC, the XNACK mask and the flat scratch base lie in that order from the top,
// so each one needs room for those before it.
unsigned Chip::getExtraSGPRs(bool usesVCC, bool usesFlatScratch) const {
  if (generation < 10 &&
      (usesFlatScratch || hasFeature("architected-flat-scratch")))
    return generation < 8 ? 4 : 6;
  if (generation < 10 && hasFeature("xnack-support"))
    return 4;
  return usesVCC ? 2 : 0;
}

static bool isIn(Bank bank, PhysReg reg) {
  return reg.getSpan().getBank() == bank;
}

bool Chip::splitsCopy(PhysReg to, PhysReg from) const {
  if (!to.isVector())
    return to.getBits() > 64;
  if (to.getBits() != 64)
    return to.getBits() > 32;
  return !movesVGPRPairs || isIn(Bank::AGPR, to) || isIn(Bank::AGPR, from);
}

bool Chip::copiesDirectly(PhysReg to, PhysReg from) const {
  if (!to.isVector())
    return !from.isVector();
  return !isIn(Bank::AGPR, to) || isIn(Bank::VGPR, from) ||
         hasUnifiedVectorFile;
}
