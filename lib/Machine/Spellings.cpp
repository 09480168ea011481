//===- Spellings.cpp - Immediates as the manuals write them ---------------===//

#include "gcn/Machine/Spellings.h"
#include "gcn/Machine/Issue.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/MC/MCInstrDesc.h"
#include "llvm/Support/Format.h"

#include <cmath>

using namespace gcn;
using namespace gcn::opcode;
using namespace llvm;

//===----------------------------------------------------------------------===//
// Fields
//===----------------------------------------------------------------------===//

namespace {
/// Sets the bits of `mask` to `bits`, with each argument in the bits of its own
/// mask.
struct Field {
  StringRef name;
  uint32_t mask, bits = 0;
  SmallVector<uint32_t, 4> arguments = {};
};

/// Fields that are left out keep their part of `usual`.
struct Layout {
  uint32_t usual = 0;
  SmallVector<Field, 0> fields;
};
} // namespace

static constexpr std::pair<unsigned, StringLiteral> hardwareRegisters[] = {
    {1, "mode"},   {2, "status"},  {5, "gpr_alloc"}, {6, "lds_alloc"},
    {7, "ib_sts"}, {23, "hw_id1"}, {24, "hw_id2"}};

static Layout getCounters(ArrayRef<std::pair<StringRef, uint32_t>> counters) {
  Layout layout;
  for (auto [name, mask] : counters) {
    layout.usual |= mask;
    layout.fields.push_back({name, mask, 0, {mask}});
  }
  return layout;
}

static Layout getCachePolicy(unsigned generation, bool isCDNA3,
                             unsigned opcode) {
  if (generation >= 12) {
    Layout layout{0,
                  {{"scope_se", 24, 8},
                   {"scope_dev", 24, 16},
                   {"scope_sys", 24, 24},
                   {"nv", 32, 32}}};
    if (getDesc(opcode).mayLoad() && getDesc(opcode).mayStore())
      layout.fields.append(
          {{"th_return", 1, 1}, {"th_nt", 2, 2}, {"th_cascade", 4, 4}});
    else
      layout.fields.append(
          {{"th_nt", 7, 1}, {"th_ht", 7, 2}, {"th", 7, 0, {7}}});
    return layout;
  }
  if (isCDNA3 && !hasFormat(opcode, unit::smem))
    return {0, {{"sc0", 1, 1}, {"sc1", 16, 16}, {"nt", 2, 2}}};
  return {0, {{"glc", 1, 1}, {"slc", 2, 2}, {"dlc", 4, 4}, {"scc", 16, 16}}};
}

static Layout getLayout(unsigned generation, bool isCDNA3, unsigned opcode,
                        unsigned index) {
  constexpr uint32_t all = 0x1ff;
  switch (getOperandName(opcode, index)) {
  case OperandName::cpol:
    return getCachePolicy(generation, isCDNA3, opcode);
  case OperandName::dpp_ctrl:
    return {all,
            {{"quad_perm", all, 0, {0x3, 0xc, 0x30, 0xc0}},
             {"row_shl", all, 0x100, {0xf}},
             {"row_shr", all, 0x110, {0xf}},
             {"row_ror", all, 0x120, {0xf}},
             {"wave_shl", all, 0x130},
             {"wave_rol", all, 0x134},
             {"wave_shr", all, 0x138},
             {"wave_ror", all, 0x13c},
             {"row_mirror", all, 0x140},
             {"row_half_mirror", all, 0x141},
             {"row_bcast15", all, 0x142},
             {"row_bcast31", all, 0x143},
             {"row_share", all, 0x150, {0xf}},
             {"row_xmask", all, 0x160, {0xf}}}};
  case OperandName::simm16:
    break;
  default:
    return {};
  }
  switch (opcode) {
  case S_WAITCNT:
  case S_WAITCNT_soft:
    if (generation >= 11)
      return getCounters(
          {{"vmcnt", 0xfc00}, {"expcnt", 0x7}, {"lgkmcnt", 0x3f0}});
    return getCounters({{"vmcnt", generation >= 9 ? 0xc00f : 0xf},
                        {"expcnt", 0x70},
                        {"lgkmcnt", generation >= 10 ? 0x3f00 : 0xf00}});
  case S_WAIT_LOADCNT_DSCNT:
    return getCounters({{"loadcnt", 0x3f00}, {"dscnt", 0x3f}});
  case S_WAIT_STORECNT_DSCNT:
    return getCounters({{"storecnt", 0x3f00}, {"dscnt", 0x3f}});
  case S_WAITCNT_DEPCTR:
    return getCounters({{"va_vdst", 0xf000},
                        {"va_sdst", 0xe00},
                        {"va_ssrc", 0x100},
                        {"hold_cnt", 0x80},
                        {"vm_vsrc", 0x1c},
                        {"va_vcc", 0x2},
                        {"sa_sdst", 0x1}});
  default:
    if (getOpcodeName(opcode).starts_with("S_GETREG") ||
        getOpcodeName(opcode).starts_with("S_SETREG"))
      return {UINT32_MAX, {{"hwreg", UINT32_MAX, 0, {0x3f, 0x7c0, 0xf800}}}};
    return {};
  }
}

static Layout getLayout(const Chip &chip, unsigned opcode, unsigned index) {
  return getLayout(chip.getGeneration(),
                   chip.getGeneration() == 9 && chip.hasFeature("gfx940-insts"),
                   opcode, index);
}

bool gcn::isFieldName(unsigned opcode, unsigned index, StringRef name) {
  return any_of(std::array{9, 11, 12}, [&](unsigned generation) {
    return any_of(getLayout(generation, generation == 9, opcode, index).fields,
                  [&](const Field &field) { return field.name == name; });
  });
}

static uint32_t extract(uint32_t bits, uint32_t mask) {
  uint32_t value = 0;
  for (uint32_t next = 1; mask; mask &= mask - 1, next <<= 1)
    value |= bits & mask & -mask ? next : 0;
  return value;
}

static uint32_t deposit(uint32_t value, uint32_t mask) {
  uint32_t bits = 0;
  for (; mask; mask &= mask - 1, value >>= 1)
    bits |= value & 1 ? mask & -mask : 0;
  return bits;
}

/// The size of a hardware register's field is stored less one.
static bool isSize(const Field &field, unsigned position) {
  return field.name == "hwreg" && position == 2;
}

std::string gcn::spellFields(const Chip &chip, unsigned opcode, unsigned index,
                             int64_t value) {
  Layout layout = getLayout(chip, opcode, index);
  if (layout.fields.empty() || !isInt<17>(value))
    return "";
  SmallVector<std::string> parts;
  uint32_t bits = layout.fields[0].name == "hwreg" ? uint16_t(value) : value,
           spelled = layout.usual;
  for (const Field &field : layout.fields) {
    uint32_t free = 0;
    SmallVector<std::string, 4> arguments;
    for (auto [position, mask] : enumerate(field.arguments)) {
      free |= mask;
      arguments.push_back(
          utostr(extract(bits, mask) + isSize(field, position)));
    }
    if (!((bits ^ spelled) & field.mask) ||
        (bits & field.mask & ~free) != field.bits)
      continue;
    spelled ^= (bits ^ spelled) & field.mask;
    for (auto [number, name] : hardwareRegisters)
      if (field.name == "hwreg" && extract(bits, field.arguments[0]) == number)
        arguments[0] = name;
    parts.push_back(
        field.name.str() +
        (arguments.empty() ? "" : "(" + join(arguments, ", ") + ")"));
  }
  return spelled == bits ? join(parts, " ") : "";
}

Expected<int64_t> gcn::readFields(const Chip &chip, unsigned opcode,
                                  unsigned index, StringRef text) {
  Layout layout = getLayout(chip, opcode, index);
  if (layout.fields.empty() || text.trim().empty())
    return createStringError("this operand takes no '" + text + "'");
  uint32_t bits = layout.usual, given = 0;
  while (!(text = text.ltrim()).empty()) {
    StringRef name =
                  text.take_until([](char c) { return c == '(' || c == ' '; }),
              list;
    if ((text = text.drop_front(name.size())).consume_front("("))
      std::tie(list, text) = text.split(')');
    const Field *field = find_if(
        layout.fields, [&](const Field &one) { return one.name == name; });
    if (field == layout.fields.end())
      return createStringError(chip.getName() + " has no '" + name + "' here");
    SmallVector<StringRef, 4> arguments;
    list.split(arguments, ',', -1, /*KeepEmpty=*/false);
    if (arguments.size() != field->arguments.size())
      return createStringError("'" + name + "' takes " +
                               Twine(field->arguments.size()) + " numbers");
    if (std::exchange(given, given | field->mask) & field->mask)
      return createStringError("'" + name + "' sets bits that are set already");
    bits = (bits & ~field->mask) | field->bits;
    for (auto [position, argument, mask] :
         enumerate(arguments, field->arguments)) {
      uint32_t number = UINT32_MAX;
      argument.trim().getAsInteger(10, number);
      for (auto [id, spelling] : hardwareRegisters)
        if (name == "hwreg" && !position && argument == spelling)
          number = id;
      number -= isSize(*field, position);
      if (number > extract(mask, mask))
        return createStringError("'" + name + "' cannot take " +
                                 argument.trim() + " on " + chip.getName());
      bits |= deposit(number, mask);
    }
  }
  // LLVM's verifier wants a hardware register's field with its sign.
  return layout.fields[0].name == "hwreg" ? int64_t{int16_t(bits)}
                                          : int64_t{bits};
}

//===----------------------------------------------------------------------===//
// Floats
//===----------------------------------------------------------------------===//

static uint8_t getOperandType(unsigned opcode, unsigned index) {
  const MCInstrDesc &desc = getDesc(opcode);
  return index < desc.getNumOperands() ? desc.operands()[index].OperandType : 0;
}

/// LLVM's operand types are private, so they are known by example.
static const fltSemantics *getFormat(unsigned opcode, unsigned index) {
  auto isLike = [&](unsigned example, OperandName name = OperandName::src0) {
    return getOperandType(opcode, index) ==
           getOperandType(example, *findOperand(example, name));
  };
  if (isLike(V_ADD_F32_e32) || isLike(V_FMAAK_F32, OperandName::imm))
    return &APFloat::IEEEsingle();
  if (isLike(V_RCP_F64_e32))
    return &APFloat::IEEEdouble();
  return isLike(V_ADD_F16_e32) ? &APFloat::IEEEhalf() : nullptr;
}

static bool movesWord(unsigned opcode, unsigned index) {
  return is_contained<unsigned>({S_MOV_B32, V_MOV_B32_e32, V_MOV_B32_e64,
                                 V_CNDMASK_B32_e32, V_CNDMASK_B32_e64,
                                 V_ACCVGPR_WRITE_B32_e64},
                                opcode) &&
         is_contained({OperandName::src0, OperandName::src1},
                      getOperandName(opcode, index));
}

std::optional<int64_t> gcn::readFloat(unsigned opcode, unsigned index,
                                      double value) {
  const fltSemantics *format = movesWord(opcode, index)
                                   ? &APFloat::IEEEsingle()
                                   : getFormat(opcode, index);
  APFloat number(value);
  bool isInexact;
  if (!format ||
      number.convert(*format, APFloat::rmNearestTiesToEven, &isInexact) &
          APFloat::opOverflow)
    return std::nullopt;
  return number.bitcastToAPInt().getZExtValue();
}

std::string gcn::spellFloat(unsigned opcode, unsigned index, int64_t value) {
  bool isMoved = movesWord(opcode, index);
  const fltSemantics *format =
      isMoved ? &APFloat::IEEEsingle() : getFormat(opcode, index);
  if (!format || isInlineInteger(value))
    return "";
  unsigned width = APFloat::getSizeInBits(*format);
  if (!isUIntN(width, value) && !isIntN(width, value))
    return "";
  APFloat number(*format, APInt(64, value).trunc(width));
  double wide = number.convertToDouble();
  // A moved word may be anything. Few integers look like a short, modest float.
  if (!number.isNormal() ||
      (isMoved && (std::abs(wide) < 1e-6 || std::abs(wide) > 1e9)))
    return "";
  for (int digits = 1; digits <= (isMoved ? 4 : 17); ++digits) {
    std::string text;
    raw_string_ostream(text) << llvm::format("%.*g", digits, wide);
    double parsed = 0;
    StringRef(text).getAsDouble(parsed);
    if (readFloat(opcode, index, parsed) !=
        int64_t(number.bitcastToAPInt().getZExtValue()))
      continue;
    if (std::abs(parsed) < 1e9 && parsed == std::trunc(parsed))
      return itostr(parsed) + ".0";
    if (!StringRef(text).contains('.'))
      text.insert(std::min(text.find('e'), text.size()), ".0");
    return text;
  }
  return "";
}
