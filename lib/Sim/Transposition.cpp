//===- Transposition.cpp - Loads that transpose a matrix ------------------===//

#include "Transposition.h"

#include "llvm/ADT/StringSwitch.h"

using namespace llvm;
using namespace gcn::sim;

/// Groups of `Lanes` lanes load a row-major matrix with `PerLane` elements in
/// each lane, and each keeps one column.
template <unsigned Lanes, unsigned PerLane>
static unsigned inGroups(unsigned lane, unsigned item) {
  return lane / Lanes * Lanes + (item * Lanes + lane % Lanes) / PerLane;
}

/// Two groups of `PerLane` lanes each transpose a square, whose rows they load
/// in turns of `Turn` lanes.
template <unsigned Turn, unsigned PerLane>
static unsigned inTurns(unsigned lane, unsigned item) {
  unsigned group = lane / PerLane;
  return group / 2 * 2 * PerLane + (item / Turn * 2 + group % 2) * Turn +
         item % Turn;
}

std::optional<Transposition> gcn::sim::findTransposition(StringRef opcodeName) {
  using Result = Transposition;
  opcodeName.consume_back("_SADDR");
  return StringSwitch<std::optional<Result>>(opcodeName)
      .EndsWith("_B64_TR_B16", Result{8, 16, inGroups<16, 4>})
      .EndsWith("_B64_TR_B8", Result{8, 8, inGroups<16, 8>})
      .EndsWith("_B64_TR_B4", Result{8, 4, inGroups<16, 16>})
      .EndsWith("_B96_TR_B6", Result{12, 6, inGroups<16, 16>})
      .EndsWith("_TR16_B128", Result{16, 16, inGroups<8, 8>})
      .EndsWith("_TR_B128", Result{16, 16, inGroups<8, 8>})
      .EndsWith("_TR_B64", Result{8, 8, inGroups<8, 8>})
      .EndsWith("_TR8_B64", Result{8, 8, inTurns<4, 8>})
      .EndsWith("_TR6_B96", Result{12, 6, inTurns<4, 16>})
      .EndsWith("_TR4_B64", Result{8, 4, inTurns<8, 16>})
      .Default(std::nullopt);
}

void Transposition::apply(Wave &wave, const Operand &loaded) const {
  if (wave.getExec() != wave.getAllLanes())
    return wave.fail(
        FaultKind::Unsupported,
        "the simulator lacks a transposing load with inactive lanes");
  unsigned perLane = 8 * bytes / elementBits;
  std::vector<Bits> elements(wave.size * perLane);
  for (unsigned i = 0; i < elements.size(); ++i)
    elements[i] =
        wave.readElement(loaded, getSource(i / perLane, i % perLane),
                         i / perLane % perLane * elementBits, elementBits);
  for (unsigned i = 0; i < elements.size(); ++i)
    wave.writeElement(loaded, i / perLane, i % perLane * elementBits,
                      elementBits, elements[i]);
}
