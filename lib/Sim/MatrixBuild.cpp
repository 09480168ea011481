//===- MatrixBuild.cpp - Read MFMA and WMMA instructions ------------------===//

#include "Builder.h"
#include "Matrix.h"

#include "llvm/Support/Regex.h"

using namespace llvm;
using namespace gcn;
using namespace gcn::sim;

using Layout = MatrixProduct::Layout;

static bool hasModifier(Builder &builder, OperandName name, unsigned bit) {
  return builder.getImmediate(name) & bit;
}

/// On an integer input, neg means signed.
static void readWmmaModifiers(Builder &builder, MatrixProduct &product) {
  for (auto [matrix, name] :
       {std::pair(&product.a, OperandName::src0_modifiers),
        std::pair(&product.b, OperandName::src1_modifiers)}) {
    if (matrix->type.isFloat())
      matrix->negated = {hasModifier(builder, name, modifier::neg),
                         hasModifier(builder, name, modifier::negHigh)};
    else if (hasModifier(builder, name, modifier::neg))
      matrix->type.kind = Type::Signed;
  }
  Matrix &c = product.c, &d = product.d;
  constexpr OperandName ofC = OperandName::src2_modifiers;
  c.negated.fill(hasModifier(builder, ofC, modifier::neg));
  c.absolute = hasModifier(builder, ofC, modifier::negHigh);
  if (product.layout == Layout::ReplicatedWmma && d.type.bits == 16) {
    c.stride = d.stride = 32;
    c.shift = d.shift = hasModifier(builder, ofC, modifier::opSel) ? 16 : 0;
  }
  product.clamp = builder.getImmediate(OperandName::clamp);
}

static void readMfmaModifiers(Builder &builder, MatrixProduct &product) {
  product.blocks = product.d.getItemsPerLane() * builder.chip.waveSize /
                   (product.rows * product.columns);
  unsigned pattern = builder.getImmediate(OperandName::blgp);
  if (product.d.type.bits == 64) {
    product.a.negated.fill(pattern & 1);
    product.b.negated.fill(pattern & 2);
    product.c.negated.fill(pattern & 4);
    return;
  }
  product.lanePattern = pattern;
  product.broadcastBits = builder.getImmediate(OperandName::cbsz);
  product.broadcastBlock =
      builder.getImmediate(OperandName::abid) & lowBits(product.broadcastBits);
}

/// src2 holds one or more sets of positions, two bits for each element of A.
static void readPositions(Builder &builder, MatrixProduct &product) {
  if (builder.chip.hasGfx1250Insts)
    builder.lacks("sparse WMMA on " + builder.chip.name);
  else if (product.b.operand.dwords == product.a.operand.dwords)
    builder.lacks("this sparse WMMA in a wave of 64 lanes");
  unsigned set = builder.getImmediate(OperandName::index_key_8bit) +
                 builder.getImmediate(OperandName::index_key_16bit);
  if (builder.getImmediate(OperandName::cbsz) % 4 == 0)
    set += builder.getImmediate(OperandName::abid);
  product.positions = {builder.read(OperandName::src2, Field::Src2),
                       {Type::Unsigned, 2},
                       2,
                       set * 2 * product.a.getItemsPerLane() % 32};
}

static MatrixScale readScale(Builder &builder, Layout layout, bool isB) {
  auto choose = [&](OperandName ofA, OperandName ofB) {
    return isB ? ofB : ofA;
  };
  MatrixScale scale = {builder.read(
      choose(OperandName::scale_src0, OperandName::scale_src1), Field::Fixed)};
  if (layout == Layout::Mfma) {
    OperandName name =
        choose(OperandName::src0_modifiers, OperandName::src1_modifiers);
    scale.firstByte = hasModifier(builder, name, modifier::opSel) +
                      2 * hasModifier(builder, name, modifier::opSelHigh);
    // A constant is an f32, of which the exponent counts.
    scale.operand.value >>= f32.getFractionBits();
    return scale;
  }
  if (scale.operand.kind != Operand::Vector)
    builder.lacks("WMMA scales that are not in VGPRs");
  scale.blockSize = builder.name.contains("SCALE16") ? 16 : 32;
  scale.firstLane = builder.getImmediate(choose(OperandName::matrix_a_scale,
                                                OperandName::matrix_b_scale))
                        ? 16
                        : 0;
  enum { E8M0, E5M3, E4M3 };
  unsigned format = builder.getImmediate(
      choose(OperandName::matrix_a_scale_fmt, OperandName::matrix_b_scale_fmt));
  if (format == E4M3)
    scale.type = {Type::Fp8, 8};
  else if (format != E8M0)
    builder.lacks("the E5M3 format");
  return scale;
}

/// The type that an F8F6F4 instruction gives A or B.
static StringRef getChosenType(Builder &builder, OperandName ofMfma,
                               OperandName ofWmma) {
  static constexpr StringLiteral types[] = {"FP8", "BF8", "FP6", "BF6", "FP4"};
  uint64_t format = builder.getImmediate(ofMfma) + builder.getImmediate(ofWmma);
  if (format < std::size(types))
    return types[format];
  builder.reject(FaultKind::IllegalInstruction, "no such matrix format");
  return types[0];
}

static Matrix getMatrix(Builder &builder, OperandName name, Field field,
                        StringRef spelling) {
  Matrix matrix = {builder.get(name, field)};
  if (spelling.consume_front("X"))
    matrix.keptBits = ~lowBits(13);
  if (spelling.starts_with("IU"))
    spelling = spelling.drop_front();
  matrix.type = Type::parse(spelling == "F4" ? "FP4" : spelling).value();
  matrix.stride = matrix.type.bits;
  if (matrix.operand.kind != Operand::Vector &&
      (field != Field::Src2 || matrix.operand.kind != Operand::Constant))
    builder.reject(FaultKind::IllegalInstruction,
                   "a matrix is not in vector registers");
  return matrix;
}

/// LLVM also decodes forms whose registers do not fit the wave or the format.
static bool fillsRegisters(const MatrixProduct &product, unsigned waveSize) {
  unsigned inputs = product.columns * product.depth * product.blocks;
  auto holds = [&](const Matrix &matrix, unsigned elements) {
    return matrix.getItemsPerLane() * waveSize >= elements;
  };
  return holds(product.a, product.positions.operand ? inputs / 2 : inputs) &&
         holds(product.b, inputs) &&
         product.b.getItemsPerLane() <= product.depth &&
         product.d.getItemsPerLane() * waveSize ==
             product.rows * product.columns * product.blocks;
}

bool gcn::sim::buildMatrix(Builder &builder) {
  if (!builder.name.contains("MFMA") && !builder.name.contains("WMMA"))
    return false;
  enum { Family = 1, Scaled, Result, Addend, Rows, Columns, Depth, Left };
  enum { Right = Left + 2 };
  static const Regex pattern(
      "^V_(MFMA|SMFMAC|WMMA|SWMMAC)_(SCALE_|SCALE16_)?(B?F16|F32|F64|I32)(F32)?"
      "_([0-9]+)X([0-9]+)X([0-9]+)_?"
      "(B?F16|X?F32|F64|I8|IU[48]|FP8|BF8|F8F6F4|F4)(_(FP8|BF8))?"
      "(_1K|_TIED)?$");
  SmallVector<StringRef, 12> parts;
  if (!pattern.match(builder.name, &parts))
    return false;

  MatrixProduct product;
  product.layout = parts[Family].contains("MFMA") ? Layout::Mfma
                   : builder.chip.replicatesWmmaInputs()
                       ? Layout::ReplicatedWmma
                       : Layout::Wmma;
  parts[Rows].getAsInteger(10, product.rows);
  parts[Columns].getAsInteger(10, product.columns);
  parts[Depth].getAsInteger(10, product.depth);
  StringRef left = parts[Left];
  StringRef right = parts[Right].empty() ? left : parts[Right];
  bool choosesTypes = left == "F8F6F4", isSparse = parts[Family][0] == 'S';
  if (choosesTypes) {
    left = getChosenType(builder, OperandName::cbsz, OperandName::matrix_a_fmt);
    right =
        getChosenType(builder, OperandName::blgp, OperandName::matrix_b_fmt);
  }
  product.a = getMatrix(builder, OperandName::src0, Field::Src0, left);
  product.b = getMatrix(builder, OperandName::src1, Field::Src1, right);
  product.d = getMatrix(builder, OperandName::vdst, Field::Dst, parts[Result]);
  product.c = isSparse
                  ? product.d
                  : getMatrix(builder, OperandName::src2, Field::Src2,
                              parts[parts[Addend].empty() ? Result : Addend]);

  if (product.layout != Layout::Mfma)
    readWmmaModifiers(builder, product);
  else if (!isSparse && !choosesTypes)
    readMfmaModifiers(builder, product);
  if (isSparse)
    readPositions(builder, product);
  if (!parts[Scaled].empty()) {
    product.scaleOfA = readScale(builder, product.layout, /*isB=*/false);
    product.scaleOfB = readScale(builder, product.layout, /*isB=*/true);
  }
  if (!fillsRegisters(product, builder.chip.waveSize))
    builder.reject(FaultKind::IllegalInstruction,
                   "the registers do not fit the matrices");

  for (const Matrix *matrix : {&product.a, &product.b, &product.c})
    builder.reads(matrix->operand);
  builder.writes(product.d.operand);
  builder.instruction.execute = product;
  return true;
}
