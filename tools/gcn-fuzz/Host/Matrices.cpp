//===- Matrices.cpp - What matrix instructions compute --------------------===//
//
// Lane `side * group + n` holds a part of row n of A and the same part of
// column n of B, so the order of the elements within a part does not matter. It
// gets results of column n. Floats must be integers, and those of A and B not
// zero, so that neither rounding nor the sign of a zero is in doubt.
//
//===----------------------------------------------------------------------===//

#include "Matrices.h"

#include "llvm/ADT/APSInt.h"

using namespace llvm;
using namespace gcn::fuzz;

namespace {
using Numbers = SmallVector<int64_t, 16>;

class Multiplier {
public:
  Multiplier(const Product &product, const Target &target, const Wave &wave)
      : product(product), target(target), wave(wave) {}
  bool run(Elements &result);

private:
  ArrayRef<Element> getOperand(char letter, unsigned lane) const {
    return wave.read(product.operands.find(letter), lane);
  }
  unsigned getModifier(char letter) const {
    return product.operands.contains(letter)
               ? getOperand(letter, 0)[0].bits.getZExtValue()
               : 0;
  }
  int64_t decode(const Element &element, Product::Format format, bool isSigned);
  std::vector<Numbers> readInput(char matrix, char modifier);
  /// The block and the row of a lane's result.
  std::pair<unsigned, unsigned> locate(unsigned lane, unsigned index) const;
  Element getResult(unsigned lane, unsigned index, const Element &addend);

  const Product &product;
  const Target &target;
  const Wave &wave;
  std::vector<Numbers> a, b;
  bool isDefined = true;
};
} // namespace

int64_t Multiplier::decode(const Element &element, Product::Format format,
                           bool isSigned) {
  const fltSemantics *semantics = Product::getSemantics(format, target);
  if (element.state != Element::Exact) {
    isDefined = false;
    return 0;
  }
  if (!semantics)
    return isSigned ? element.bits.getSExtValue()
                    : int64_t(element.bits.getZExtValue());
  APFloat value(*semantics, element.bits);
  APSInt integer(24, /*isUnsigned=*/false);
  bool isExact;
  isDefined &= value.convertToInteger(integer, RoundingMode::TowardZero,
                                      &isExact) == APFloat::opOK;
  return integer.getSExtValue();
}

std::vector<Numbers> Multiplier::readInput(char matrix, char modifier) {
  unsigned bits = Product::getBits(product.input);
  bool isFloat = product.input != Product::I8;
  bool isSigned = getModifier(modifier) || !product.operands.contains(modifier);
  int sign = isFloat && getModifier(modifier) ? -1 : 1;
  std::vector<Numbers> lanes(wave.size);
  for (auto [lane, numbers] : enumerate(lanes)) {
    for (const Element &packed : getOperand(matrix, lane))
      for (unsigned at = 0; at < packed.bits.getBitWidth(); at += bits)
        numbers.push_back(
            sign * decode({packed.bits.extractBits(bits, at), packed.state},
                          product.input, isSigned));
    isDefined &= !isFloat || !is_contained(numbers, 0);
    if (target.family == Target::RDNA3)
      isDefined &= numbers == lanes[lane % product.side];
  }
  return lanes;
}

std::pair<unsigned, unsigned> Multiplier::locate(unsigned lane,
                                                 unsigned index) const {
  unsigned group = lane / product.side, groups = wave.size / product.side;
  if (target.family == Target::RDNA3 || product.result == Product::F64)
    return {0, index * groups + group};
  if (!target.hasAGPRs)
    return {0, group % 2 * 8 + group / 2 * 4 + index};
  if (product.side == 4)
    return {group, index};
  unsigned row = (index / 4 * groups + group) * 4 + index % 4;
  return {row / product.side, row % product.side};
}

Element Multiplier::getResult(unsigned lane, unsigned index,
                              const Element &addend) {
  int64_t sum = decode(addend, product.addend, /*isSigned=*/true);
  int64_t bound = std::abs(sum);
  if (getModifier('c') & 2)
    sum = bound;
  if (getModifier('c') & 1)
    sum = -sum;
  auto [block, row] = locate(lane, index);
  for (unsigned part : seq(product.depth / product.getInputsPerLane(target))) {
    unsigned first = product.side * (block + part * product.blocks);
    for (auto [x, y] :
         zip_equal(a[first + row], b[first + lane % product.side])) {
      sum += x * y;
      bound += std::abs(x * y);
    }
  }
  const fltSemantics *semantics = Product::getSemantics(product.result, target);
  if (!semantics)
    return {APInt(32, uint32_t(sum))};
  isDefined &= bound <= int64_t(1) << APFloat::semanticsPrecision(*semantics);
  APFloat value(*semantics, std::abs(sum));
  return {(sum < 0 ? neg(value) : value).bitcastToAPInt()};
}

bool Multiplier::run(Elements &result) {
  if (wave.active != maskTrailingOnes<uint64_t>(wave.size))
    return false;
  a = readInput('A', 'a');
  b = readInput('B', 'b');
  unsigned stride = product.getResultStride(target), half = getModifier('h');
  for (unsigned lane : seq(wave.size))
    for (auto [index, addend] : enumerate(getOperand('C', lane)))
      if (index % stride == half)
        result.push_back(getResult(lane, index / stride, addend));
      else
        result.push_back({addend.bits, product.keepsOtherHalves()
                                           ? addend.state
                                           : Element::Unknown});
  return isDefined;
}

bool gcn::fuzz::multiplyMatrices(const Product &product, const Target &target,
                                 const Wave &wave, Elements &result) {
  return Multiplier(product, target, wave).run(result);
}
