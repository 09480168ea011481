//===- SmallFloats.cpp - Conversions of 8-bit and 4-bit floats ------------===//
//
// An immediate at the end chooses the byte or half that is read, or the half
// that is written.
//
//===----------------------------------------------------------------------===//

#include "Selector.h"

using namespace gcn;
using namespace gcn::select;
using namespace gcn::opcode;
using namespace mlir;

static Opcode findConversion(Selector &s, InstOp op) {
  std::string stem = getOpcodeStem(op);
  Opcode opcode = s.findVector(stem);
  for (StringRef variant : {"_gfx1250", "_OP_SEL"})
    opcode = opcode ? opcode : s.findVector(stem + variant);
  return opcode;
}

static LogicalResult convertUnpacking(Selector &s, InstOp op) {
  StringRef name = getIntrinsic(op);
  bool readsHalf = name.contains(".pk.") && !name.ends_with("fp4"),
       isScaled = op->getNumOperands() == 2;
  int shift = getArguments(op).back().getImmediate() * (readsHalf ? 16 : 8);
  SmallVector<Source, 2> sources(op->getOperands());
  if (!isScaled && (shift || !readsHalf) && s.facts.misreadsPlainFP8) {
    constexpr int lowWord = 4;
    return s.replace(
        op, s.vector(s.find(getOpcodeStem(op) + "_sdwa"),
                     Source(s.toVector(sources[0])),
                     {{OperandName::src0_sel,
                       readsHalf ? lowWord + shift / 16 : shift / 8}}));
  }
  if (shift && readsHalf && isScaled)
    sources[0] = {s.toRegister(sources[0]), LowFromHigh};
  else if (shift)
    sources[0] = s.vector(V_LSHRREV_B32_e64, {shift, sources[0]});
  return s.replace(op, s.vector(findConversion(s, op), sources));
}

static LogicalResult convertPacking(Selector &s, InstOp op) {
  SmallVector<Source, 4> sources(op->getOperands());
  // The instruction takes the old value last.
  if (getIntrinsic(op).contains("scalef32"))
    std::rotate(sources.begin(), sources.begin() + 1, sources.end());
  // On the first source, this bit is the result's.
  sources[0] = {s.toRegister(sources[0]),
                getArguments(op).back().getImmediate() ? HighFromHigh : 0};
  return s.replace(op, s.vector(findConversion(s, op), sources));
}

Rules select::getSmallFloatRules() {
  // clang-format off
  return {
    {"unpack-small",
     "amdgcn.cvt.f32.fp8 | amdgcn.cvt.f32.bf8 | amdgcn.cvt.pk.f32.fp8 | "
     "amdgcn.cvt.pk.f32.bf8 | amdgcn.cvt.scalef32.f32.fp8 | "
     "amdgcn.cvt.scalef32.f32.bf8 | amdgcn.cvt.scalef32.pk.f32.* | "
     "amdgcn.cvt.scalef32.pk.f16.* | amdgcn.cvt.scalef32.pk.bf16.*",
     "the conversion of that name", convertUnpacking},
    {"pack-small",
     "amdgcn.cvt.pk.fp8.f32 | amdgcn.cvt.pk.bf8.f32 | "
     "amdgcn.cvt.scalef32.pk.fp8.* | amdgcn.cvt.scalef32.pk.bf8.*",
     "the conversion of that name", convertPacking}};
  // clang-format on
}
