//===- MatrixExecute.cpp - Multiply matrices that a wave holds ------------===//
//
// Products are summed in double precision and rounded once, except that f32 and
// f64 inputs take one fused multiply-add for each k.
//
//===----------------------------------------------------------------------===//

#include "Matrix.h"

#include <cmath>

using namespace llvm;
using namespace gcn::sim;

using Layout = MatrixProduct::Layout;

namespace {
/// Element `item` of the registers of a run of lanes that starts at `lane`.
struct Place {
  unsigned lane, item;
};

/// An element of each lane of a run.
struct Run {
  static constexpr unsigned maxLength = 32;
  double values[maxLength];
  /// The positions that hold a never-written value.
  uint32_t undefined;
};

class Multiplier {
public:
  Multiplier(const MatrixProduct &product, Wave &wave)
      : product(product), wave(wave), length(product.columns) {}

  void run();

private:
  static constexpr unsigned maxDepth = 128;

  Place placeInput(const Matrix &matrix, unsigned depth, unsigned block,
                   unsigned k) const;
  Place placeResult(unsigned block, unsigned row) const;
  void read(const Matrix &matrix, Place place, Run &run,
            unsigned lanePattern = 0) const;
  void write(Place place, const Run &run) const;
  void applyScale(const MatrixScale &scale, unsigned firstLine,
                  Run *runs) const;
  void gatherA(unsigned block, unsigned firstRow, unsigned copy);
  void gatherB(unsigned block, unsigned copy);
  void accumulate(unsigned row, Run &total) const;

  const MatrixProduct &product;
  Wave &wave;
  const unsigned length;
  /// For each k. A sparse A has half as many, and a position for each.
  Run a[maxDepth], b[maxDepth], positions[maxDepth / 2];
};
} // namespace

/// A lane holds up to 16 bytes, or 32 smaller elements, of consecutive k, and
/// then the next group of lanes goes on. Where A and B have one type, the
/// hardware may order k in another way, but does so for both alike.
Place Multiplier::placeInput(const Matrix &matrix, unsigned depth,
                             unsigned block, unsigned k) const {
  unsigned perLane = matrix.getItemsPerLane();
  unsigned span = matrix.stride < 8 ? 32 : 128 / matrix.stride;
  if (&matrix == &product.a) {
    perLane /= product.rows / length;
    // A sparse WMMA keeps the elements of A in the lanes of those of B.
    if (product.positions.operand && product.layout == Layout::Wmma)
      span /= 2;
  }
  span = std::min(span, perLane);
  unsigned groups = depth / perLane;
  return {length * (block + product.blocks * (k / span % groups)),
          k / (span * groups) * span + k % span};
}

Place Multiplier::placeResult(unsigned block, unsigned row) const {
  unsigned groups = wave.size / length;
  if (product.layout == Layout::ReplicatedWmma)
    return {row % groups * length, row / groups};
  if (product.layout == Layout::Wmma) {
    unsigned perLane = length / groups;
    return {(row / 8 % 2 + row % 8 / perLane * 2) * length,
            row % perLane + row / length * perLane};
  }
  if (product.d.type.bits == 64)
    return {row % 4 * 16 + block * length, row / 4};
  // Four consecutive rows share a lane.
  if (length == 4)
    return {block * length, row};
  return {row / 4 % groups * length,
          row % 4 + 4 * (row / 4 / groups) + block * (length / groups)};
}

/// The lane whose B the lane `lane` uses under MFMA's blgp.
static unsigned permuteLane(unsigned pattern, unsigned lane) {
  if (pattern == 0)
    return lane;
  if (pattern < 3)
    return lane % 32 + 32 * (pattern - 1);
  return pattern == 3 ? (lane + 16) % 64 : lane % 16 + 16 * (pattern - 4);
}

void Multiplier::read(const Matrix &matrix, Place place, Run &run,
                      unsigned lanePattern) const {
  Type type = matrix.type;
  unsigned at = place.item * matrix.stride + matrix.shift;
  uint64_t bits[Run::maxLength];
  run.undefined = 0;
  // As a rule, the run is neighbouring lanes of one register, all written.
  const Operand &operand = matrix.operand;
  bool isPlain = operand.kind == Operand::Vector && !lanePattern &&
                 at % 32 + type.bits <= 32 &&
                 !wave.getUndefinedLanes(operand.slice(at / 32));
  if (isPlain) {
    const uint32_t *words =
        wave.getLanes(Values, operand.reg + at / 32) + place.lane;
    uint32_t mask = lowBits(type.bits) & matrix.keptBits;
    for (unsigned i = 0; i < length; ++i)
      bits[i] = words[i] >> at % 32 & mask;
  }
  for (unsigned i = 0; !isPlain && i < length; ++i) {
    // A constant stands for every element.
    Bits element = {matrix.operand.value & lowBits(type.bits)};
    if (matrix.operand.isRegister())
      element = wave.readElement(matrix.operand,
                                 permuteLane(lanePattern, place.lane + i), at,
                                 type.bits);
    bits[i] = element.value & matrix.keptBits;
    run.undefined |= uint32_t((element.undefined & matrix.keptBits) != 0) << i;
  }
  if (!type.isFloat()) {
    for (unsigned i = 0; i < length; ++i)
      run.values[i] = type.kind == Type::Signed
                          ? double(signExtend(bits[i], type.bits))
                          : double(int64_t(bits[i]));
    return;
  }
  FloatRules rules;
  rules.fnuz = wave.chip.hasFnuzFloats;
  widenFloats(bits, length, type, rules);
  uint64_t clear = matrix.absolute ? f64.getSignBit() : 0;
  uint64_t flip = matrix.negated[place.item % 2] ? f64.getSignBit() : 0;
  for (unsigned i = 0; i < length; ++i)
    run.values[i] = asDouble((bits[i] & ~clear) ^ flip);
}

void Multiplier::write(Place place, const Run &run) const {
  const Matrix &d = product.d;
  uint64_t bits[Run::maxLength];
  for (unsigned i = 0; i < length; ++i) {
    if (d.type.isFloat())
      bits[i] = asBits(run.values[i]);
    else if (auto value = int64_t(run.values[i]); product.clamp)
      bits[i] = std::clamp(value, d.type.getMin(), d.type.getMax());
    else
      bits[i] = value;
  }
  if (d.type.isFloat())
    narrowFloats(bits, length, d.type, {});
  for (unsigned i = 0; i < length; ++i)
    wave.writeElement(d.operand, place.lane + i,
                      place.item * d.stride + d.shift, d.type.bits,
                      {bits[i], run.undefined >> i & 1 ? ~uint64_t(0) : 0});
}

/// MFMA has the factors of a line in several lanes, and WMMA in several bytes.
void Multiplier::applyScale(const MatrixScale &scale, unsigned firstLine,
                            Run *runs) const {
  if (!scale.operand)
    return;
  for (unsigned k = 0; k < product.depth; ++k) {
    unsigned block = k / scale.blockSize;
    Place place = {scale.firstLane + firstLine, scale.firstByte};
    if (product.layout == Layout::Mfma)
      place.lane += block * length;
    else
      place.item += block;
    Run factors;
    read({scale.operand, scale.type, 8}, place, factors);
    runs[k].undefined |= factors.undefined;
    for (unsigned i = 0; i < length; ++i)
      runs[k].values[i] *= scale.type.isFloat()
                               ? factors.values[i]
                               : widenScale(unsigned(factors.values[i]));
  }
}

void Multiplier::gatherA(unsigned block, unsigned firstRow, unsigned copy) {
  unsigned bits = product.broadcastBits;
  block = (block >> bits << bits | product.broadcastBlock) % product.blocks;
  bool isSparse = bool(product.positions.operand);
  unsigned depth = product.depth >> isSparse;
  for (unsigned k = 0; k < depth; ++k) {
    Place place = placeInput(product.a, depth, block, k);
    place.lane += copy * length;
    place.item += firstRow * product.a.getItemsPerLane() / product.rows;
    read(product.a, place, a[k]);
    if (isSparse) {
      read(product.positions, place, positions[k]);
      a[k].undefined |= positions[k].undefined;
    }
  }
  applyScale(product.scaleOfA, firstRow, a);
}

void Multiplier::gatherB(unsigned block, unsigned copy) {
  for (unsigned k = 0; k < product.depth; ++k) {
    Place place = placeInput(product.b, product.depth, block, k);
    place.lane += copy * length;
    read(product.b, place, b[k], product.lanePattern);
  }
  applyScale(product.scaleOfB, 0, b);
}

void Multiplier::accumulate(unsigned row, Run &total) const {
  bool isSparse = bool(product.positions.operand);
  bool isFused = product.a.type.bits >= 32;
  Type type = product.d.type;
  unsigned length = this->length;
  if (!isSparse && !isFused && length % 16 == 0) {
    for (unsigned k = 0; k < product.depth; ++k)
      total.undefined |= a[k].undefined >> row & 1 ? ~0u : b[k].undefined;
    // A fixed count of sums stays in the host's registers.
    for (unsigned first = 0; first < length; first += 16) {
      double sums[16];
      std::copy_n(&total.values[first], 16, sums);
      for (unsigned k = 0; k < product.depth; ++k)
        for (unsigned i = 0; i < 16; ++i)
          sums[i] += a[k].values[row] * b[k].values[first + i];
      copy(sums, &total.values[first]);
    }
    return;
  }
  for (unsigned k = 0, end = product.depth >> isSparse; k < end; ++k) {
    const Run &right =
        b[isSparse ? k / 2 * 4 + unsigned(positions[k].values[row]) : k];
    double left = a[k].values[row];
    total.undefined |= a[k].undefined >> row & 1 ? ~0u : right.undefined;
    if (!isFused)
      for (unsigned i = 0; i < length; ++i)
        total.values[i] += left * right.values[i];
    else
      for (unsigned i = 0; i < length; ++i)
        total.values[i] = roundTo(
            type, fusedMultiplyAdd(left, right.values[i], total.values[i], type,
                                   RoundingMode::NearestTiesToEven));
  }
}

void Multiplier::run() {
  // gfx11 holds a copy of A and B in every group of 16 lanes, which computes
  // its own rows from it.
  unsigned copies =
      product.layout == Layout::ReplicatedWmma ? wave.size / length : 1;
  // D may be in the registers of an input, so it is written last.
  Run results[maxLanes];
  for (unsigned block = 0; block < product.blocks; ++block)
    for (unsigned copy = 0; copy < copies; ++copy) {
      gatherB(block, copy);
      for (unsigned row = copy; row < product.rows; row += copies) {
        if (row % length == copy)
          gatherA(block, row - copy, copy);
        Run &total = results[block * product.rows + row];
        read(product.c, placeResult(block, row), total);
        accumulate(row % length, total);
      }
    }
  for (unsigned i = 0; i < product.blocks * product.rows; ++i)
    write(placeResult(i / product.rows, i % product.rows), results[i]);
}

void MatrixProduct::operator()(Wave &wave) const {
  // MFMA ignores exec, and the manuals leave WMMA under a partial one open.
  if (layout == Layout::Mfma || wave.getExec() == wave.getAllLanes())
    Multiplier(*this, wave).run();
  else if (wave.getExec())
    wave.fail(FaultKind::Unsupported,
              "the simulator lacks WMMA with inactive lanes");
}
