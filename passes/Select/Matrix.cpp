//===- Matrix.cpp - Matrix and dot products -------------------------------===//

#include "Selector.h"

#include "llvm/ADT/StringExtras.h"

using namespace gcn;
using namespace gcn::select;
using namespace gcn::opcode;
using namespace mlir;

/// An accumulator that starts at zero needs no registers.
static bool isZero(const Selector &s, Value tuple) {
  InstOp parts = s.look(tuple, G_MERGE_VALUES);
  return parts
             ? llvm::all_of(parts->getOperands(),
                            [](Value part) { return getConstant(part) == 0u; })
             : getConstant(tuple) == 0u;
}

/// Whether the registers have the widths that the instruction takes.
static bool takesWidths(const Selector &s, unsigned opcode, InstOp op) {
  return llvm::all_of(
      llvm::zip(
          std::array{OperandName::src0, OperandName::src1, OperandName::src2},
          op->getOperands()),
      [&](auto entry) {
        return s.chip
                   .getOperandClass(opcode,
                                    *findOperand(opcode, std::get<0>(entry)))
                   .getBits() == getWidth(std::get<1>(entry));
      });
}

static Source getAccumulator(Selector &s, unsigned opcode, Value tuple) {
  bool isTied =
      getDesc(opcode).getOperandConstraint(
          *findOperand(opcode, OperandName::src2), llvm::MCOI::TIED_TO) >= 0;
  if (!isTied && isZero(s, tuple))
    return 0;
  return isInVGPR(tuple)
             ? tuple
             : s.materialize(tuple,
                             s.getType(Bank::VGPR, getWidth(tuple) / 32));
}

/// `more` are the sources after the accumulator.
static LogicalResult emitMFMA(Selector &s, InstOp op, const Twine &stem,
                              ArrayRef<Modifier> modifiers,
                              ArrayRef<Source> more = {}) {
  Opcode tied = isZero(s, op->getOperand(2)) ? Opcode()
                                             : s.find(stem + "_mac_vgprcd_e64");
  Opcode opcode = tied ? tied : s.find(stem + "_vgprcd_e64");
  if (!opcode || !takesWidths(s, *opcode, op))
    return failure();
  SmallVector<Source, 5> sources = {
      s.toVector(op->getOperand(0)), s.toVector(op->getOperand(1)),
      getAccumulator(s, *opcode, op->getOperand(2))};
  llvm::append_range(sources, more);
  return s.replace(op, s.vector(opcode, sources, modifiers));
}

static LogicalResult convertMFMA(Selector &s, InstOp op) {
  ArrayRef<Operand> controls = getArguments(op).drop_front(3);
  if (op->getNumOperands() != 3 || controls.size() != 3)
    return failure();
  std::string stem = getOpcodeStem(op);
  // Some names have no underscore before the type of the factors.
  if (!s.find(stem + "_vgprcd_e64"))
    stem.erase(stem.rfind('_'), 1);
  return emitMFMA(s, op, stem,
                  {{OperandName::cbsz, controls[0].getImmediate()},
                   {OperandName::abid, controls[1].getImmediate()},
                   {OperandName::blgp, controls[2].getImmediate()}});
}

/// After the accumulator come the two formats, then each scale after its byte.
static LogicalResult convertScaledMFMA(Selector &s, InstOp op) {
  ArrayRef<Operand> controls = getArguments(op).drop_front(3);
  std::string stem = getOpcodeStem(op);
  for (unsigned index : {0, 1})
    stem += "_f" + std::to_string(getWidth(op->getOperand(index)) / 32);
  SmallVector<Modifier, 4> modifiers = {
      {OperandName::cbsz, controls[0].getImmediate()},
      {OperandName::blgp, controls[1].getImmediate()}};
  // Two scales of zero ask for no scaling.
  if (getConstant(op->getOperand(3)) == 0u &&
      getConstant(op->getOperand(4)) == 0u)
    return emitMFMA(s, op, stem.erase(stem.find("SCALE_"), strlen("SCALE_")),
                    modifiers);
  modifiers.append(
      {{OperandName::src0_modifiers, controls[2].getImmediate() * LowFromHigh},
       {OperandName::src1_modifiers,
        controls[4].getImmediate() * LowFromHigh}});
  return emitMFMA(
      s, op, stem, modifiers,
      {s.toVector(op->getOperand(3)), s.toVector(op->getOperand(4))});
}

/// An immediate before a register gives its sign, and those at the end are
/// options.
static LogicalResult convertProduct(Selector &s, InstOp op, Opcode opcode,
                                    bool isMatrixProduct) {
  if (!opcode || op->getNumOperands() != 3 || !takesWidths(s, *opcode, op))
    return failure();
  SmallVector<Source, 3> sources;
  SmallVector<int64_t, 3> pending;
  for (const Operand &argument : getArguments(op)) {
    Value value = op.getValue(argument);
    if (!value) {
      pending.push_back(argument.getImmediate());
      continue;
    }
    bool isAccumulator = sources.size() == 2;
    // The parts of a constant are not what an inline constant would give.
    sources.push_back(isAccumulator
                          ? (isMatrixProduct ? getAccumulator(s, *opcode, value)
                             : getConstant(value) == 0u ? value
                                                        : s.toRegister(value))
                      : isMatrixProduct ? s.toVector(value)
                                        : s.toRegister(value));
    if (pending.size() > 1)
      return failure();
    if (pending.empty())
      continue;
    // On an integer factor the bit says "signed". On a float it must be zero.
    unsigned sign = pending.pop_back_val() & (Neg | Abs);
    if (sign && !isAccumulator && !getOpcodeName(*opcode).contains("_IU"))
      return failure();
    sources.back().modifiers = HighFromHigh | sign;
  }
  SmallVector<Modifier, 3> options;
  for (OperandName name : {OperandName::matrix_a_reuse,
                           OperandName::matrix_b_reuse, OperandName::clamp})
    if (findOperand(*opcode, name) && options.size() < pending.size())
      options.push_back({name, pending[options.size()]});
  // What is left says that 16-bit results go to the high halves.
  if (options.size() < pending.size() && pending.back())
    sources[2].modifiers = HighFromHigh | LowFromHigh;
  return s.replace(op, s.vector(opcode, sources, options));
}

static LogicalResult convertWMMA(Selector &s, InstOp op) {
  std::string stem = getOpcodeStem(op),
              wave = "_w" + std::to_string(s.chip.getLanes());
  StringRef form = op->getNumOperands() == 3 && isZero(s, op->getOperand(2)) &&
                           !StringRef(stem).ends_with("TIED")
                       ? "_threeaddr"
                       : "_twoaddr";
  Opcode opcode = s.find(stem + wave + form);
  return convertProduct(s, op, opcode ? opcode : s.find(stem + form + wave),
                        true);
}

static constexpr std::pair<llvm::StringLiteral, unsigned> dotProducts[] = {
    {"llvm.amdgcn.fdot2", V_DOT2_F32_F16},
    {"llvm.amdgcn.fdot2.f32.bf16", V_DOT2_F32_BF16},
    {"llvm.amdgcn.fdot2.bf16.bf16", V_DOT2_BF16_BF16_fake16_e64},
    {"llvm.amdgcn.sdot2", V_DOT2_I32_I16},
    {"llvm.amdgcn.udot2", V_DOT2_U32_U16},
    {"llvm.amdgcn.sdot4", V_DOT4_I32_I8},
    {"llvm.amdgcn.udot4", V_DOT4_U32_U8},
    {"llvm.amdgcn.sudot4", V_DOT4_I32_IU8},
    {"llvm.amdgcn.sdot8", V_DOT8_I32_I4},
    {"llvm.amdgcn.udot8", V_DOT8_U32_U4},
    {"llvm.amdgcn.sudot8", V_DOT8_I32_IU4}};

static LogicalResult convertDot(Selector &s, InstOp op) {
  unsigned opcode = llvm::find_if(dotProducts, [&](auto entry) {
                      return entry.first == getIntrinsic(op);
                    })->second;
  // From gfx11 on, the signed forms are the mixed ones with both signs set.
  if (!s.chip.hasOpcode(opcode) &&
      (opcode == V_DOT4_I32_I8 || opcode == V_DOT8_I32_I4))
    return s.replace(
        op, s.vector(s.ifPresent(opcode == V_DOT4_I32_I8 ? V_DOT4_I32_IU8
                                                         : V_DOT8_I32_IU4),
                     {{s.toRegister(op->getOperand(0)), HighFromHigh | Neg},
                      {s.toRegister(op->getOperand(1)), HighFromHigh | Neg},
                      op->getOperand(2)},
                     {{OperandName::clamp,
                       getArguments(op).back().getImmediate()}}));
  return convertProduct(s, op, s.ifPresent(opcode), false);
}

Rules select::getMatrixRules() {
  auto dots = llvm::map_range(dotProducts, [](const auto &entry) {
    return entry.first.drop_front(strlen("llvm."));
  });
  return {{"mfma", "amdgcn.mfma.*",
           "the one of that name, in place where it can be", convertMFMA},
          {"mfma-scale", "amdgcn.mfma.scale.*", "likewise", convertScaledMFMA},
          {"wmma", "amdgcn.wmma.*",
           "likewise; not the scaled and mixed-format forms", convertWMMA},
          {"dot", llvm::join(dots, " | "), "`v_dot`", convertDot}};
}
