//===- Immediates.cpp - Whether a constant fits its field -----------------===//
//
// A field has the bits that change the encoding. The encoder does not say which
// fields have a sign, so that alone is written down here.
//
//===----------------------------------------------------------------------===//

#include "gcn/Machine/Immediates.h"
#include "Encodability.h"
#include "gcn/Machine/Chip.h"
#include "gcn/Machine/Instructions.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/MC/MCInstrDesc.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>

using namespace llvm;
using namespace gcn;

/// No inline constant at any width, even with one bit flipped.
static constexpr int64_t someLiteral = 0x12345678;

static bool fitsBits(unsigned bits, int64_t value) {
  return isIntN(bits, value) || isUIntN(bits, value);
}

namespace {
/// The place of one operand in the encoding of an opcode.
class Field {
public:
  Field(const Chip &chip, unsigned opcode, unsigned encoded, unsigned index,
        Author author)
      : chip(chip), opcode(opcode), encoded(encoded), index(index),
        name(getOperandName(opcode, index)), isByHand(author == Author::Hand) {}

  bool holds(int64_t value) const;
  /// What it takes, for a message.
  std::string describe() const;

private:
  enum class Sign { Unsigned, Signed, SignedButNotNegative, Either };

  bool hasBit(unsigned bit) const;
  bool hasBits(uint64_t bits) const;
  unsigned getWidth() const;
  bool isSource() const;
  bool isModifierSet() const;
  Sign getSign() const;
  bool holdsNumber(int64_t value) const;
  bool holdsSource(int64_t value) const;
  bool holdsPolicy(int64_t value) const;

  const Chip &chip;
  unsigned opcode, encoded, index;
  OperandName name;
  bool isByHand;
};
} // namespace

/// Each bit is tried once for the process, and only when a constant needs it.
bool Field::hasBit(unsigned bit) const {
  static std::mutex mutex;
  static auto &known =
      *new DenseMap<std::tuple<const Chip *, unsigned, unsigned, unsigned>,
                    bool>;
  std::tuple key(&chip, encoded, index, bit);
  std::unique_lock lock(mutex);
  if (auto found = known.find(key); found != known.end())
    return found->second;
  // A crash in the encoder must not leave the lock held.
  lock.unlock();
  uint64_t base = isSource() ? someLiteral : 0;
  bool isEncoded =
      encodesDifferently(chip, encoded, index, base, base ^ uint64_t{1} << bit);
  lock.lock();
  return known[key] = isEncoded;
}

bool Field::hasBits(uint64_t bits) const {
  for (; bits; bits &= bits - 1)
    if (!hasBit(countr_zero(bits)))
      return false;
  return true;
}

unsigned Field::getWidth() const {
  unsigned width = 0;
  while (width < 64 && hasBit(width))
    ++width;
  return width;
}

/// Whether it takes inline constants or a literal.
bool Field::isSource() const {
  const MCOperandInfo &info = getDesc(encoded).operands()[index];
  return info.RegClass >= 0 || name == OperandName::immX ||
         name == OperandName::src0 ||
         (isALUSource(encoded, index) &&
          info.OperandType >= MCOI::OPERAND_FIRST_TARGET);
}

bool Field::isModifierSet() const {
  return getSpelling(name).ends_with("_modifiers");
}

Field::Sign Field::getSign() const {
  // The assembler too takes both 0xffff and -1 for these.
  if (name == OperandName::simm16 || name == OperandName::imm)
    return Sign::Either;
  if (name != OperandName::offset)
    return Sign::Unsigned;
  StringRef mnemonic = getOpcodeName(opcode);
  unsigned generation = chip.getGeneration();
  if (mnemonic.starts_with("DS_"))
    return isByHand ? Sign::Unsigned : Sign::Either;
  if (mnemonic.starts_with("BUFFER_") || mnemonic.starts_with("TBUFFER_"))
    return generation < 12 ? Sign::Unsigned : Sign::SignedButNotNegative;
  // The offset of a `_ci` form is a literal.
  if (mnemonic.starts_with("S_") && generation < 8)
    return mnemonic.ends_with("_ci") ? Sign::Either : Sign::Unsigned;
  if (generation < 9 || mnemonic.contains("_BUFFER") ||
      (mnemonic.starts_with("FLAT_") && generation < 12))
    return Sign::SignedButNotNegative;
  return Sign::Signed;
}

bool Field::holdsNumber(int64_t value) const {
  // Where a sign bit would have to be.
  unsigned top = bit_width(uint64_t(value < 0 ? ~value : value));
  switch (getSign()) {
  case Sign::Unsigned:
    // LLVM extends the sign of a truth value.
    return hasBits(value) || (value == -1 && !hasBit(1) && hasBit(0));
  case Sign::Signed:
    return hasBit(top);
  case Sign::SignedButNotNegative:
    return value >= 0 && hasBit(top);
  case Sign::Either:
    return hasBit(value < 0 ? top : top - 1);
  }
  llvm_unreachable("unknown sign");
}

static uint8_t getOperandType(unsigned opcode, unsigned index) {
  return getDesc(opcode).operands()[index].OperandType;
}

/// 0.5, 1, 2 and 4 of either sign, and 1/(2 pi).
static bool isInlineDouble(int64_t value) {
  return is_contained({0.5, 1.0, 2.0, 4.0}, fabs(bit_cast<double>(value))) ||
         value == 0x3fc45f306dc9c882;
}

bool Field::holdsSource(int64_t value) const {
  if (isInlineInteger(value) || (hasBit(0) && hasBit(63)))
    return true;
  // LLVM's numbers for the types of operands are private, so examples name
  // them.
  uint8_t type = getOperandType(encoded, index);
  bool isLong = type == getOperandType(opcode::S_MOV_B64, 1);
  bool isDouble =
      type == getOperandType(opcode::V_RCP_F64_e32, 1) ||
      type == getOperandType(opcode::V_MFMA_F64_4X4X4F64_e64, 3) ||
      type == getOperandType(opcode::V_MFMA_F64_4X4X4F64_vgprcd_e64, 3);
  bool isShort = type == getOperandType(opcode::V_ADD_U16_e32, 1) ||
                 (hasBit(0) && !hasBit(16));
  if ((isLong || isDouble) && isInlineDouble(value))
    return true;
  // Where the opcode has a literal of its own, the sources share that one.
  if (!hasBit(0) && (findOperand(encoded, OperandName::imm) ||
                     findOperand(encoded, OperandName::immX)))
    return isDouble || fitsBits(32, value);
  // The literal of a double is its high word.
  if (isDouble)
    return hasBit(32) && !Lo_32(value);
  if (!fitsBits(isShort && isByHand ? 16 : 32, value))
    return false;
  // Without room for a literal, all that is not inline gets the literal's code.
  if (!hasBit(0))
    return encodesDifferently(chip, encoded, index, someLiteral, value);
  if (!isLong)
    return true;
  // The hardware extends the literal as the operation's type says.
  return getOpcodeName(opcode).contains("_I64") ? isInt<32>(value)
                                                : isUInt<32>(value);
}

bool Field::holdsPolicy(int64_t value) const {
  // An atomic that returns a value has the lowest bit fixed by its opcode.
  if (isByHand)
    return hasBits(value & ~int64_t{1});
  // An intrinsic's policy is for any chip, and has marks for the compiler.
  constexpr uint32_t isVolatile = 1u << 31, beforeGFX12 = 0x1f,
                     fromGFX12 = 0x87f;
  uint32_t known = chip.getGeneration() < 12 ? beforeGFX12 : fromGFX12;
  return fitsBits(32, value) && !(Lo_32(value) & ~(known | isVolatile));
}

bool Field::holds(int64_t value) const {
  using Name = OperandName;
  if (isSource())
    return holdsSource(value);
  if (name == Name::cpol)
    return holdsPolicy(value);
  // In a packed source this bit is the default, and is set even where fixed.
  if (constexpr int64_t highFromHigh = 8; isModifierSet())
    return hasBits(value & ~highFromHigh);
  // These repeat bits of the source modifiers, which alone are encoded.
  if (is_contained({Name::op_sel, Name::op_sel_hi, Name::neg_lo, Name::neg_hi},
                   name))
    return (!isByHand && isUInt<4>(value)) || hasBits(value);
  // Most switches are also for the compiler, or are implied by the opcode.
  if (isSwitch(name) && name != Name::clamp)
    return value == 1 || value == -1;
  if (name == Name::offset && getOpcodeName(opcode).starts_with("FLAT_") &&
      !chip.hasFeature("flat-inst-offsets"))
    return false;
  return holdsNumber(value);
}

std::string Field::describe() const {
  if (isSource())
    return hasBit(0) || hasBit(32)
               ? "its literal would be read as another value"
               : "it takes only inline constants";
  if (name == OperandName::cpol || isModifierSet() || !holds(1))
    return "the encoding lacks some of those bits";
  unsigned width = std::max(getWidth(), 1u);
  Sign sign = getSign();
  bool isNatural = sign == Sign::Unsigned || sign == Sign::SignedButNotNegative;
  bool usesTop = sign == Sign::Unsigned || sign == Sign::Either;
  return formatv("it takes {0} to {1}", isNatural ? 0 : minIntN(width),
                 usesTop ? maxUIntN(width) : maxIntN(width));
}

std::string gcn::checkImmediate(const Chip &chip, unsigned opcode,
                                unsigned index, int64_t value, Author author) {
  if (!value)
    return {};
  std::optional<unsigned> encoded = chip.getEncoding(opcode);
  if (!encoded || index >= getDesc(*encoded).getNumOperands())
    return {};
  Field field(chip, opcode, *encoded, index, author);
  if (field.holds(value))
    return {};
  StringRef name = getSpelling(getOperandName(opcode, index));
  return formatv(
      "has the immediate {0} for {1}, which does not fit on {2}: {3}",
      isInt<25>(value) ? itostr(value) : "0x" + utohexstr(value),
      name.empty() ? "an operand" : name, chip.getName(), field.describe());
}
