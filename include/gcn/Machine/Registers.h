//===- Registers.h - Registers, classes and subregisters --------*- C++ -*-===//
//
// Small value types over LLVM's register tables, which are the same for every
// AMDGPU target. The numbers inside them are LLVM's and are never stored.
//
//===----------------------------------------------------------------------===//

#ifndef GCN_MACHINE_REGISTERS_H
#define GCN_MACHINE_REGISTERS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/Hashing.h"
#include "llvm/ADT/StringRef.h"

#include <optional>
#include <string>

namespace llvm {
class MCRegisterInfo;
} // namespace llvm

namespace gcn {

const llvm::MCRegisterInfo &getRegisterInfo();

/// A lane mask lives in SGPRs; only banked code tells the two apart.
enum class Bank : uint8_t { SGPR, VGPR, AGPR, LaneMask };

/// A run of 16-bit halves in one space that holds every register that can be a
/// value: the SGPRs with VCC, M0 and SCC, then the VGPRs, then the AGPRs.
struct Span {
  static constexpr unsigned vgprBegin = 2 * 128;
  static constexpr unsigned agprBegin = vgprBegin + 2 * 1024;
  static constexpr unsigned spaceSize = agprBegin + 2 * 256;

  /// The span of `count` 32-bit registers from number `first` of a bank.
  static Span ofWords(Bank bank, unsigned first, unsigned count);

  unsigned end() const { return begin + size; }
  bool overlaps(Span other) const {
    return begin < other.end() && other.begin < end();
  }
  bool contains(Span other) const {
    return begin <= other.begin && other.end() <= end();
  }
  bool operator==(Span other) const {
    return begin == other.begin && size == other.size;
  }
  bool operator!=(Span other) const { return !(*this == other); }
  Bank getBank() const {
    if (begin < vgprBegin)
      return Bank::SGPR;
    return begin < agprBegin ? Bank::VGPR : Bank::AGPR;
  }
  /// The number of the first 32-bit register within its bank.
  unsigned getFirstWord() const;

  unsigned begin = 0;
  unsigned size = 0;
};

/// A set of halves in the space of Span.
class HalfSet : public llvm::BitVector {
public:
  HalfSet() : BitVector(Span::spaceSize) {}
  void insert(Span span) { set(span.begin, span.end()); }
  void erase(Span span) { reset(span.begin, span.end()); }
  bool overlaps(Span span) const {
    return find_first_in(span.begin, span.end()) >= 0;
  }
  bool covers(Span span) const {
    return find_first_unset_in(span.begin, span.end()) < 0;
  }
};

/// One of LLVM's numbered things; `id` is `None` for no thing.
template <typename Derived, unsigned None>
class Numbered {
public:
  constexpr Numbered() = default;
  constexpr explicit Numbered(unsigned id) : id(id) {}
  unsigned getId() const { return id; }
  explicit operator bool() const { return id != None; }
  bool operator==(Numbered other) const { return id == other.id; }
  bool operator!=(Numbered other) const { return id != other.id; }
  // NOLINTNEXTLINE(readability-identifier-naming)
  friend llvm::hash_code hash_value(Derived thing) {
    return llvm::hash_value(thing.getId());
  }

protected:
  unsigned id = None;
};

/// A part of a register, such as `sub1`, `sub2_sub3` or `sub1_hi16`.
class SubReg : public Numbered<SubReg, 0> {
public:
  using Numbered::Numbered;
  /// Offset and size count 16-bit halves.
  static SubReg get(unsigned offset, unsigned size);
  static SubReg parse(llvm::StringRef name);

  unsigned getOffset() const;
  unsigned getSize() const;
  bool isHighHalf() const { return getOffset() % 2; }
  std::string getName() const;
};

class RegClass;

class PhysReg : public Numbered<PhysReg, 0> {
public:
  using Numbered::Numbered;
  /// None if no register has this span, such as a misaligned SGPR pair.
  static PhysReg get(Span span);
  /// `v4`, `v4.h`, `s[4:7]`, or the name of a register that has no number.
  static PhysReg parse(llvm::StringRef name);

  static PhysReg scc();
  static PhysReg m0();
  static PhysReg null();
  static PhysReg vcc(unsigned lanes);
  static PhysReg exec(unsigned lanes);

  /// Empty for a special register: one that is never a value, such as EXEC.
  /// Only VGPRs have separate halves; other 16-bit registers span their word.
  Span getSpan() const;
  bool isSpecial() const { return getSpan().size == 0; }
  bool isVector() const { return getSpan().begin >= Span::vgprBegin; }
  /// Whether it is an SGPR, VGPR or AGPR with a number.
  bool isGeneral() const;
  /// SCC, VCC or a half of VCC.
  bool isCondition() const;
  bool isExec() const;
  bool isNull() const;
  /// Whether reads give the same value throughout a wave's life.
  bool isConstant() const;
  bool isHighHalf() const;

  /// 0 for a register with no class, such as the program counter.
  unsigned getBits() const;
  RegClass getBaseClass() const;
  /// None if the hardware cannot name that part.
  PhysReg getSubReg(SubReg part) const;
  std::string getName() const;
};

class RegClass : public Numbered<RegClass, ~0u> {
public:
  using Numbered::Numbered;
  static RegClass parse(llvm::StringRef name);

  std::string getName() const;
  unsigned getBits() const;
  bool contains(PhysReg reg) const;
  bool mayHold(Bank bank) const;
  bool isVector() const { return mayHold(Bank::VGPR) || mayHold(Bank::AGPR); }
  bool hasSubReg(SubReg part) const;
  /// Whether some member of this class has the bank and width of some member
  /// of `other`, or of its subregister `part`.
  bool accepts(RegClass other, SubReg part = {}) const;
};

/// Where a called function finds the address to return to.
inline PhysReg getReturnAddress() {
  return PhysReg::get(Span::ofWords(Bank::SGPR, 30, 2));
}

/// The registers of at most 32 bits that are no half of another.
llvm::ArrayRef<PhysReg> getWordRegisters();

} // namespace gcn

#endif // GCN_MACHINE_REGISTERS_H
