//===- ScaledConversions.cpp - Convert to and from microscaled floats -----===//
//
// v_cvt_scale* convert up to 32 elements in each lane. Widening multiplies by a
// power of two, and narrowing divides by it.
//
//===----------------------------------------------------------------------===//

#include "Builder.h"

#include "llvm/ADT/StringExtras.h"

#include <cmath>

using namespace llvm;
using namespace gcn;
using namespace gcn::sim;

namespace {
struct ScaledConversion {
  struct Source {
    Operand operand;
    unsigned modifiers = 0;
  };

  Bits readScale(const Wave &wave, unsigned lane) const;
  Bits convert(const Wave &wave, unsigned lane, unsigned index,
               Bits exponent) const;
  void operator()(Wave &wave) const;

  /// Two sources take turns.
  SmallVector<Source, 2> sources;
  Operand scale, result;
  Type from, to;
  unsigned count = 1;
  /// The bits at which the first element is read and written.
  unsigned sourceShift = 0, resultShift = 0;
  /// The scale is the exponent of the lane's f32, and not a byte that the
  /// lanes of a matrix row share.
  bool scaleIsFloat = true;
};
} // namespace

Bits ScaledConversion::readScale(const Wave &wave, unsigned lane) const {
  if (scaleIsFloat)
    return wave.readElement(scale, lane, f32.getFractionBits(), 8);
  return wave.readElement(scale, lane % 16, from.bits < 8 ? lane / 16 * 8 : 0,
                          8);
}

Bits ScaledConversion::convert(const Wave &wave, unsigned lane, unsigned index,
                               Bits exponent) const {
  const Source &source = sources[index % sources.size()];
  Bits bits = wave.readElement(source.operand, lane,
                               sourceShift + index / sources.size() * from.bits,
                               from.bits);
  double value = widenFloat(bits.value, from);
  if (source.modifiers & modifier::abs)
    value = std::abs(value);
  if (source.modifiers & modifier::neg)
    value = -value;
  double factor = widenScale(exponent.value);
  FloatRules rules;
  rules.saturate = wave.getResultRules(to).saturate;
  // CDNA5 ISA 7.6.2 excepts the scaled conversions from saturating an infinity.
  if (wave.chip.hasGfx1250Insts && rules.saturate && to.bits == 8 &&
      std::isinf(value))
    value = std::copysign(NAN, value);
  return {narrowFloat(to.bits > from.bits ? value * factor : value / factor, to,
                      rules),
          bits.undefined | exponent.undefined ? ~uint64_t(0) : 0};
}

void ScaledConversion::operator()(Wave &wave) const {
  // The result may be in the registers of a source, so it is written last.
  std::vector<Bits> results(count * wave.size);
  forEachLane(wave.getExec(), [&](unsigned lane) {
    Bits exponent = readScale(wave, lane);
    for (unsigned i = 0; i < count; ++i)
      results[lane * count + i] = convert(wave, lane, i, exponent);
  });
  forEachLane(wave.getExec(), [&](unsigned lane) {
    for (unsigned i = 0; i < count; ++i)
      wave.writeElement(result, lane, resultShift + i * to.bits, to.bits,
                        results[lane * count + i]);
  });
}

/// Where two op_sel bits put `bits` bits in a register.
static unsigned getShift(unsigned bits, bool lowBit, bool highBit,
                         bool halfBit) {
  return bits == 8 ? 8 * lowBit + 16 * highBit : bits == 16 ? 16 * halfBit : 0;
}

bool gcn::sim::buildScaledConversion(Builder &builder) {
  StringRef name = builder.name;
  ScaledConversion conversion;
  conversion.scaleIsFloat = name.consume_front("V_CVT_SCALEF32_");
  if (!conversion.scaleIsFloat && !name.consume_front("V_CVT_SCALE_"))
    return false;
  // The manuals do not say which random bits a stochastic rounding uses.
  if (name.starts_with("SR_"))
    return false;
  unsigned numSources = name.consume_front("2X") ? 2 : 1;
  if (name.consume_front("PK")) {
    if (name.consumeInteger(10, conversion.count))
      conversion.count = 2;
    name = name.drop_front();
  }
  conversion.count *= numSources;
  auto [to, from] = name.split('_');
  conversion.to = Type::parse(to).value();
  conversion.from = Type::parse(from).value();
  if (conversion.count == 2 && conversion.from.is(f32))
    numSources = 2;

  static constexpr OperandName names[] = {OperandName::src0, OperandName::src1,
                                          OperandName::src2};
  unsigned modifiers[] = {
      unsigned(builder.getImmediate(OperandName::src0_modifiers)),
      unsigned(builder.getImmediate(OperandName::src1_modifiers)),
      unsigned(builder.getImmediate(OperandName::src2_modifiers))};
  auto selects = [&](unsigned i) { return modifiers[i] & modifier::opSel; };
  bool selectsResult = modifiers[0] & modifier::resultOpSel;
  unsigned sourceBits = conversion.count * conversion.from.bits / numSources;
  unsigned resultBits = conversion.count * conversion.to.bits;
  conversion.sourceShift =
      getShift(sourceBits, selects(0), selects(1), selects(0));
  conversion.resultShift =
      getShift(resultBits, selects(2), selectsResult, selectsResult);

  for (unsigned i = 0; i < numSources; ++i) {
    Operand operand = builder.read(names[i], Field(i));
    if (sourceBits > 32 && 32 * operand.dwords < sourceBits)
      builder.lacks("a constant for this many elements");
    if (!conversion.from.is(f32) &&
        (modifiers[i] & (modifier::neg | modifier::abs)))
      builder.lacks("neg and abs on packed elements");
    conversion.sources.push_back({operand, modifiers[i]});
  }
  conversion.scale = builder.read(names[numSources], Field(numSources));
  conversion.result =
      builder.writes(builder.get(OperandName::vdst, Field::Dst));
  // AMD's manual and MLIR's lowering disagree on the other values.
  if (builder.getImmediate(OperandName::scale_sel))
    builder.lacks("a scale_sel other than 0");
  builder.reads(builder.getLaneMask(slot::exec));
  builder.instruction.execute = conversion;
  return true;
}
