//===- Registers.cpp - Registers, classes and subregisters ----------------===//

#include "gcn/Machine/Registers.h"
#include "gcn/Machine/Opcodes.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/MC/MCRegisterInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/TargetParser/Triple.h"

#include <atomic>

using namespace llvm;
using namespace gcn;

static constexpr unsigned maxHalves = 64;
static constexpr unsigned numGeneralSGPRs = 106;
static constexpr StringLiteral bankLetters = "sva";

/// Numbers the widths that exist: one half, 1 to 12 words, 16 and 32 words.
static std::optional<unsigned> getWidthIndex(unsigned halves) {
  if (halves == 1 || (halves && halves % 2 == 0 && halves <= 24))
    return halves / 2;
  if (halves == 32 || halves == 64)
    return 12 + halves / 32;
  return std::nullopt;
}
static constexpr unsigned numWidths = 16;

namespace {
struct RegisterFacts {
  uint16_t begin = 0;
  uint16_t size = 0;
  uint16_t baseClass = UINT16_MAX;
};

struct Tables {
  Tables();
  void addGeneralClass(const MCRegisterClass &members, Bank bank);
  void addNamedRegisters();
  void addSubRegs();
  void place(unsigned reg, Span span);
  PhysReg named(StringRef name) const { return PhysReg(byName.lookup(name)); }

  const MCRegisterInfo &info = getRegisterInfo();
  std::vector<RegisterFacts> facts =
      std::vector<RegisterFacts>(info.getNumRegs());
  std::vector<uint16_t> bySpan =
      std::vector<uint16_t>(size_t{Span::spaceSize} * numWidths);
  /// Registers that have no number, by their lower-case names.
  StringMap<unsigned> byName;
  std::vector<PhysReg> words;
  std::vector<Span> subRegSpans = std::vector<Span>(info.getNumSubRegIndices());
  uint16_t subRegs[maxHalves][maxHalves + 1] = {};
  /// For each class, a bit for each bank and width among its members.
  mutable std::vector<std::atomic<uint64_t>> classKinds =
      std::vector<std::atomic<uint64_t>>(info.getNumRegClasses());
  PhysReg scc, m0, null, vcc, vccLo, exec, execLo, execHi;
};
} // namespace

static const Tables &tables() {
  static const Tables instance;
  return instance;
}

const MCRegisterInfo &gcn::getRegisterInfo() {
  static const MCRegisterInfo *info =
      getLLVMTarget().createMCRegInfo(Triple(hsaTriple));
  return *info;
}

/// The bank of a class that holds every register of one bank and width.
static std::optional<Bank> getBankOfFullClass(StringRef name) {
  auto [prefix, width] = name.split('_');
  if (width != "LO16" && width != "HI16" && !all_of(width, isDigit))
    return std::nullopt;
  if (prefix == "SGPR")
    return Bank::SGPR;
  if (prefix == "VGPR" || prefix == "VReg")
    return Bank::VGPR;
  if (prefix == "AGPR" || prefix == "AReg")
    return Bank::AGPR;
  return std::nullopt;
}

Tables::Tables() {
  for (const MCRegisterClass &members : info.regclasses())
    if (auto bank = getBankOfFullClass(info.getRegClassName(&members)))
      addGeneralClass(members, *bank);
  addSubRegs();
  addNamedRegisters();
}

void Tables::place(unsigned reg, Span span) {
  facts[reg].begin = span.begin;
  facts[reg].size = span.size;
  bySpan[span.begin * numWidths + *getWidthIndex(span.size)] = reg;
}

void Tables::addGeneralClass(const MCRegisterClass &members, Bank bank) {
  constexpr unsigned numberMask = 0x3ff;
  unsigned bits = members.getSizeInBits();
  for (MCPhysReg reg : members) {
    unsigned number = info.getEncodingValue(reg) & numberMask;
    // The widest scalar classes also hold their own null registers.
    if (bank == Bank::SGPR && number >= numGeneralSGPRs)
      continue;
    Span span = Span::ofWords(bank, number, divideCeil(bits, 32));
    facts[reg].baseClass = members.getID();
    if (bits == 16 && bank != Bank::VGPR) {
      facts[reg].begin = span.begin;
      facts[reg].size = span.size;
      continue;
    }
    if (bits == 16)
      span = {span.begin + StringRef(info.getName(reg)).ends_with("HI16"), 1};
    place(reg, span);
    if (bits == 32)
      words.emplace_back(reg);
  }
}

void Tables::addSubRegs() {
  MCRegister widest = bySpan[Span::vgprBegin * numWidths + numWidths - 2];
  for (MCSubRegIndexIterator it(widest, &info); it.isValid(); ++it) {
    const RegisterFacts &part = facts[it.getSubReg()];
    Span span{part.begin - Span::vgprBegin, part.size};
    subRegSpans[it.getSubRegIndex()] = span;
    subRegs[span.begin][span.size] = it.getSubRegIndex();
  }
}

void Tables::addNamedRegisters() {
  for (unsigned reg = 1; reg < info.getNumRegs(); ++reg) {
    if (facts[reg].size)
      continue;
    StringRef name = info.getName(reg);
    if (name.starts_with("AGPR"))
      continue;
    byName[name.lower()] = reg;
    if (!name.ends_with("16") && !info.getSubReg(reg, subRegs[0][2]) &&
        !name.contains("NULL128") && !name.contains("NULL256"))
      words.emplace_back(reg);
  }
  for (const MCRegisterClass &members : info.regclasses()) {
    StringRef name = info.getRegClassName(&members);
    if (!is_contained({"SCC_CLASS", "SReg_LO16", "SReg_32", "SReg_64",
                       "SReg_64_Encodable", "SReg_128", "SReg_256"},
                      name))
      continue;
    for (MCPhysReg reg : members)
      if (facts[reg].baseClass == UINT16_MAX ||
          (name == "SReg_64" && !facts[reg].size))
        facts[reg].baseClass = members.getID();
  }

  scc = named("scc");
  m0 = named("m0");
  null = named("sgpr_null");
  vcc = named("vcc");
  vccLo = named("vcc_lo");
  exec = named("exec");
  execLo = named("exec_lo");
  execHi = named("exec_hi");
  auto placeScalar = [&](PhysReg reg, unsigned first, unsigned count) {
    Span span = Span::ofWords(Bank::SGPR, first, count);
    place(reg.getId(), span);
    if (MCRegister low = info.getSubReg(reg.getId(), subRegs[0][1]);
        low && count == 1) {
      facts[low].begin = span.begin;
      facts[low].size = span.size;
    }
  };
  placeScalar(vcc, numGeneralSGPRs, 2);
  placeScalar(vccLo, numGeneralSGPRs, 1);
  placeScalar(named("vcc_hi"), numGeneralSGPRs + 1, 1);
  placeScalar(m0, 124, 1);
  placeScalar(scc, 126, 1);
}

ArrayRef<PhysReg> gcn::getWordRegisters() { return tables().words; }

//===----------------------------------------------------------------------===//
// Span and SubReg
//===----------------------------------------------------------------------===//

static unsigned getBankBegin(Bank bank) {
  if (bank == Bank::VGPR)
    return Span::vgprBegin;
  return bank == Bank::AGPR ? Span::agprBegin : 0;
}

Span Span::ofWords(Bank bank, unsigned first, unsigned count) {
  return {getBankBegin(bank) + 2 * first, 2 * count};
}

unsigned Span::getFirstWord() const {
  return (begin - getBankBegin(getBank())) / 2;
}

SubReg SubReg::get(unsigned offset, unsigned size) {
  if (offset >= maxHalves || size > maxHalves)
    return {};
  return SubReg(tables().subRegs[offset][size]);
}

SubReg SubReg::parse(StringRef name) {
  StringRef rest = name;
  unsigned word = 0;
  if (rest.consume_front("sub") && rest.consumeInteger(10, word))
    return {};
  SubReg part = name.ends_with("lo16") || name.ends_with("hi16")
                    ? get(2 * word + name.ends_with("hi16"), 1)
                    : get(2 * word, 2 * name.count("sub"));
  return part && part.getName() == name ? part : SubReg();
}

unsigned SubReg::getOffset() const { return tables().subRegSpans[id].begin; }
unsigned SubReg::getSize() const { return tables().subRegSpans[id].size; }

std::string SubReg::getName() const {
  unsigned first = getOffset() / 2;
  SmallVector<std::string> parts;
  if (getSize() > 1 || first > 0)
    for (unsigned i = 0; i < divideCeil(getSize(), 2); ++i)
      parts.push_back("sub" + utostr(first + i));
  if (getSize() == 1)
    parts.push_back(isHighHalf() ? "hi16" : "lo16");
  return join(parts, "_");
}

//===----------------------------------------------------------------------===//
// PhysReg
//===----------------------------------------------------------------------===//

PhysReg PhysReg::get(Span span) {
  std::optional<unsigned> width = getWidthIndex(span.size);
  if (!width || span.begin >= Span::spaceSize)
    return {};
  return PhysReg(tables().bySpan[span.begin * numWidths + *width]);
}

PhysReg PhysReg::parse(StringRef name) {
  if (name.size() > 2 && name[1] == '[' && name.ends_with("]")) {
    auto [first, last] = name.drop_front(2).drop_back().split(':');
    Span low = parse((name.take_front() + first).str()).getSpan();
    Span high = parse((name.take_front() + last).str()).getSpan();
    return low.size ? get({low.begin, high.end() - low.begin}) : PhysReg();
  }
  size_t bank = name.empty() ? StringRef::npos : bankLetters.find(name[0]);
  StringRef rest = name.substr(1);
  uint16_t number;
  if (bank == StringRef::npos || rest.consumeInteger(10, number))
    return tables().named(name);
  Span span = Span::ofWords(static_cast<Bank>(bank), number, 1);
  PhysReg word = get(span);
  if (!word || !word.isGeneral() || span.getBank() != static_cast<Bank>(bank))
    return {};
  if (rest.empty())
    return word;
  if (rest != ".l" && rest != ".h")
    return {};
  PhysReg half(getRegisterInfo().getSubReg(
      word.id, SubReg::get(rest == ".h", 1).getId()));
  return half.isSpecial() ? PhysReg() : half;
}

PhysReg PhysReg::scc() { return tables().scc; }
PhysReg PhysReg::m0() { return tables().m0; }
PhysReg PhysReg::null() { return tables().null; }
PhysReg PhysReg::vcc(unsigned lanes) {
  return lanes == 32 ? tables().vccLo : tables().vcc;
}
PhysReg PhysReg::exec(unsigned lanes) {
  return lanes == 32 ? tables().execLo : tables().exec;
}

Span PhysReg::getSpan() const {
  const RegisterFacts &facts = tables().facts[id];
  return {facts.begin, facts.size};
}

bool PhysReg::isGeneral() const {
  Span span = getSpan();
  return span.size &&
         (span.begin < 2 * numGeneralSGPRs || span.begin >= Span::vgprBegin);
}

bool PhysReg::isCondition() const {
  return *this == scc() || vcc(64).getSpan().overlaps(getSpan());
}

bool PhysReg::isExec() const {
  const Tables &all = tables();
  return *this == all.exec || *this == all.execLo || *this == all.execHi;
}

static StringRef getLLVMName(PhysReg reg) {
  return getRegisterInfo().getName(reg.getId());
}

bool PhysReg::isNull() const {
  return isSpecial() && getLLVMName(*this).starts_with("SGPR_NULL");
}

bool PhysReg::isConstant() const {
  return id && isSpecial() && getRegisterInfo().isConstant(id);
}

bool PhysReg::isHighHalf() const {
  return getBits() <= 16 && getLLVMName(*this).ends_with("HI16");
}

RegClass PhysReg::getBaseClass() const {
  uint16_t base = tables().facts[id].baseClass;
  return base == UINT16_MAX ? RegClass() : RegClass(base);
}

unsigned PhysReg::getBits() const {
  RegClass base = getBaseClass();
  return base ? base.getBits() : 0;
}

PhysReg PhysReg::getSubReg(SubReg part) const {
  if (!id || !part)
    return {};
  PhysReg found(getRegisterInfo().getSubReg(id, part.getId()));
  // LLVM's high half of null has no encoding.
  if (!found || getRegisterInfo().isArtificial(found.id) ||
      (found.isNull() && found != null()))
    return {};
  return found;
}

std::string PhysReg::getName() const {
  if (!id)
    return "noreg";
  if (!isGeneral())
    return getLLVMName(*this).lower();
  Span span = getSpan();
  char letter = bankLetters[static_cast<unsigned>(span.getBank())];
  unsigned first = span.getFirstWord();
  if (span.size > 2)
    return formatv("{0}[{1}:{2}]", letter, first, first + span.size / 2 - 1);
  StringRef half = getBits() != 16 ? "" : isHighHalf() ? ".h" : ".l";
  return formatv("{0}{1}{2}", letter, first, half);
}

//===----------------------------------------------------------------------===//
// RegClass
//===----------------------------------------------------------------------===//

RegClass RegClass::parse(StringRef name) {
  static const StringMap<unsigned> byName = [] {
    StringMap<unsigned> map;
    for (unsigned id = 0; id < getRegisterInfo().getNumRegClasses(); ++id)
      map[RegClass(id).getName()] = id;
    return map;
  }();
  auto found = byName.find(name);
  return found == byName.end() ? RegClass() : RegClass(found->second);
}

static const MCRegisterClass &getMembers(RegClass regClass) {
  return getRegisterInfo().getRegClass(regClass.getId());
}

std::string RegClass::getName() const {
  return StringRef(getRegisterInfo().getRegClassName(&getMembers(*this)))
      .lower();
}

unsigned RegClass::getBits() const { return getMembers(*this).getSizeInBits(); }

bool RegClass::contains(PhysReg reg) const {
  return getMembers(*this).contains(reg.getId());
}

static uint64_t getKind(Bank bank, unsigned halves) {
  return uint64_t{1} << (static_cast<unsigned>(bank) * numWidths +
                         getWidthIndex(halves).value_or(numWidths - 1));
}

static uint64_t getKinds(RegClass regClass) {
  constexpr uint64_t computed = uint64_t{1} << 63;
  std::atomic<uint64_t> &cached = tables().classKinds[regClass.getId()];
  uint64_t kinds = cached.load(std::memory_order_relaxed);
  if (!kinds) {
    kinds = computed;
    for (MCPhysReg member : getMembers(regClass))
      if (PhysReg reg(member); !reg.isSpecial())
        kinds |= getKind(reg.getSpan().getBank(), reg.getBits() / 16);
    cached.store(kinds, std::memory_order_relaxed);
  }
  return kinds & ~computed;
}

bool RegClass::mayHold(Bank bank) const {
  return getKinds(*this) >> (static_cast<unsigned>(bank) * numWidths) &
         maskTrailingOnes<uint64_t>(numWidths);
}

bool RegClass::hasSubReg(SubReg part) const {
  return part && any_of(getMembers(*this), [&](MCPhysReg member) {
           return getRegisterInfo().getSubReg(member, part.getId()).isValid();
         });
}

bool RegClass::accepts(RegClass other, SubReg part) const {
  if (!part)
    return *this == other || (getKinds(*this) & getKinds(other));
  for (Bank bank : {Bank::SGPR, Bank::VGPR, Bank::AGPR}) {
    if (!other.mayHold(bank))
      continue;
    // A 16-bit operand names a scalar half by its word.
    bool byWord = bank == Bank::SGPR && part.getSize() == 1;
    if (getKinds(*this) &
        (getKind(bank, part.getSize()) | (byWord ? getKind(bank, 2) : 0)))
      return true;
  }
  return false;
}
