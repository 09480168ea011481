//===- XorSwap.cpp - Never-written bits through a swap by xor -------------===//

#include "XorSwap.h"

#include "Wave.h"

using namespace llvm;
using namespace gcn::sim;

namespace {
struct InPlaceXor {
  void operator()(Wave &wave) const;
  XorFact observe(const Wave &wave, unsigned lane) const;

  std::function<void(Wave &)> execute;
  Operand result, low, high;
};
} // namespace

XorFact InPlaceXor::observe(const Wave &wave, unsigned lane) const {
  Bits a = wave.read(low, lane), b = wave.read(high, lane);
  return {{a.value, b.value}, {a.undefined, b.undefined}};
}

void InPlaceXor::operator()(Wave &wave) const {
  bool isScalar = result.kind == Operand::Scalar;
  uint64_t lanes =
      (wave.getUndefinedLanes(low) | wave.getUndefinedLanes(high)) &
      (isScalar ? 1 : wave.getExec());
  XorFact before[maxLanes];
  forEachLane(lanes,
              [&](unsigned lane) { before[lane] = observe(wave, lane); });
  execute(wave);

  forEachLane(lanes, [&](unsigned lane) {
    XorFact &fact = wave.xorFacts[{RegisterRange(low).firstSlot,
                                   RegisterRange(high).firstSlot, lane}];
    if (fact.values == before[lane].values &&
        fact.undefined == before[lane].undefined) {
      Bits bits = {wave.read(result, lane).value, fact.undefinedInXor};
      if (isScalar)
        wave.writeScalar(result, bits);
      else
        wave.writeLane(result.reg, lane, bits);
    }
    fact = observe(wave, lane);
    fact.undefinedInXor = before[lane].undefined[result.reg == high.reg];
  });
}

void gcn::sim::followXorSwaps(Instruction &instruction, Operand result,
                              Operand other) {
  bool isLow = result.reg < other.reg;
  instruction.execute =
      InPlaceXor{std::move(instruction.execute), result, isLow ? result : other,
                 isLow ? other : result};
}
