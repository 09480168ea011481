//===- Conditions.cpp - Comparisons, choices and branches -----------------===//
//
// A uniform boolean is a mask of all lanes or none, and is in SCC only directly
// before its use. In any other mask the bits of inactive lanes are arbitrary.
//
//===----------------------------------------------------------------------===//

#include "Selector.h"

using namespace gcn;
using namespace gcn::select;
using namespace gcn::opcode;
using namespace mlir;
using llvm::CmpInst;

static StringRef getRelation(CmpInst::Predicate predicate, bool isScalarTest) {
  static constexpr StringRef floats[] = {
      "F", "EQ",  "GT",  "GE",  "LT",  "LE",  "LG",  "O",
      "U", "NLG", "NLE", "NLT", "NGE", "NGT", "NEQ", "TRU"};
  static constexpr StringRef integers[] = {"EQ", "NE", "GT", "GE", "LT",
                                           "LE", "GT", "GE", "LT", "LE"};
  if (CmpInst::isFPPredicate(predicate))
    return floats[predicate];
  return isScalarTest && predicate == CmpInst::ICMP_NE
             ? "LG"
             : integers[predicate - CmpInst::ICMP_EQ];
}

static StringRef getIntegerSuffix(CmpInst::Predicate predicate, Value operand) {
  bool isWide = getWidth(operand) == 64;
  return CmpInst::isSigned(predicate) ? (isWide ? "_I64" : "_I32")
                                      : (isWide ? "_U64" : "_U32");
}

static Value buildScalarCompare(Selector &s, InstOp op) {
  CmpInst::Predicate predicate = *getPredicate(op);
  return s
      .scalar(*s.find("S_CMP_" + getRelation(predicate, true) +
                      getIntegerSuffix(predicate, op->getOperand(0))),
              s.getSCCType(), {op->getOperand(0), op->getOperand(1)})
      ->getResult(0);
}

bool Selector::isLimitedToExec(Value mask) const {
  auto compare = dyn_cast_if_present<InstOp>(mask.getDefiningOp());
  return compare && !hasWholeWaveCode &&
         compare->getBlock() == root->getBlock() &&
         getBank(mask) == Bank::LaneMask &&
         (compare.getOpcode() == G_ICMP || compare.getOpcode() == G_FCMP);
}

Value Selector::test(Value condition) {
  // The choice of the next word has made this very test.
  Operation *next = root->getNextNode();
  if (lastTest.first == condition && lastTest.second == next &&
      next->getNumResults() == 1 &&
      llvm::all_of(next->getOperandTypes(), llvm::IsaPred<ValType>)) {
    next->moveBefore(root);
    return next->getResult(0);
  }
  Value scc;
  InstOp logic = absorb(condition);
  if (InstOp compare = look(condition, G_ICMP))
    scc = buildScalarCompare(*this, compare);
  else if (logic && llvm::is_contained({G_AND, G_OR, G_XOR}, logic.getOpcode()))
    scc = buildMaskLogic(*this, logic, /*setsSCC=*/true);
  else
    scc = scalar(chip.getLanes() == 32 ? S_CMP_LG_U32 : S_CMP_LG_U64,
                 getSCCType(), {condition, 0})
              ->getResult(0);
  lastTest = {condition, scc.getDefiningOp()};
  return scc;
}

static LogicalResult convertCompare(Selector &s, InstOp op) {
  std::optional<CmpInst::Predicate> predicate = getPredicate(op);
  if (!predicate)
    return failure();
  if (isScalar(op->getResult(0)))
    return s.replace(
        op, s.scalar(s.masks.select, {-1, 0, buildScalarCompare(s, op)}));
  Value a = op->getOperand(0), b = op->getOperand(1);
  // The short encoding wants the VGPR second.
  if (isInVGPR(a) && !isInVGPR(b)) {
    std::swap(a, b);
    predicate = CmpInst::getSwappedPredicate(*predicate);
  }
  if (op.getOpcode() == G_ICMP)
    return s.replace(
        op, s.vector(s.findVector("V_CMP_" + getRelation(*predicate, false) +
                                  getIntegerSuffix(*predicate, a)),
                     {a, b}));
  return s.replace(
      op, s.vector(s.findVector("V_CMP_" + getRelation(*predicate, false) +
                                "_" + getFloatSuffix(a)),
                   {s.getFloatSource(a), s.getFloatSource(b)}));
}

static LogicalResult convertScalarChoice(Selector &s, InstOp op) {
  return s.replace(
      op, s.scalar(S_CSELECT_B32, {op->getOperand(1), op->getOperand(2),
                                   s.test(op->getOperand(0))}));
}

/// The mask without its inactive lanes, and in SCC whether any is left.
static InstOp limitToExec(Selector &s, Value mask, ArrayRef<Type> results) {
  return s.build(s.masks.bitAnd, results,
                 {PhysReg::exec(s.chip.getLanes()), s.getScalarInput(mask)});
}

static LogicalResult convertBranch(Selector &s, InstOp op) {
  Value condition = op->getOperand(0);
  const Operand &target = op.getMachineOperands()[1];
  if (isScalar(condition)) {
    s.build(S_CBRANCH_SCC1, {}, {target, s.test(condition)});
    return success();
  }
  Type vcc = RegType::get(op.getContext(), PhysReg::vcc(s.chip.getLanes()));
  Value lanes = s.isLimitedToExec(condition)
                    ? buildCopy(s.builder, op.getLoc(), vcc, condition)
                    : limitToExec(s, condition, vcc)->getResult(0);
  s.build(S_CBRANCH_VCCNZ, {}, {target, lanes});
  return success();
}

static LogicalResult convertAnyLane(Selector &s, InstOp op) {
  Value any = limitToExec(s, op->getOperand(0),
                          {s.getType(Bank::LaneMask), s.getSCCType()})
                  ->getResult(1);
  return s.replace(op, s.scalar(s.masks.select, {-1, 0, any}));
}

static LogicalResult convertBallot(Selector &s, InstOp op) {
  Value mask = op->getOperand(0);
  Type type = s.getType(op->getResult(0));
  if (getConstant(mask) == 1u)
    return s.replace(
        op, s.build(s.masks.move, type, {PhysReg::exec(s.chip.getLanes())})
                ->getResult(0));
  return s.replace(op, s.isLimitedToExec(mask)
                           ? buildCopy(s.builder, op.getLoc(), type, mask)
                           : limitToExec(s, mask, type)->getResult(0));
}

Rules select::getConditionRules() {
  // clang-format off
  return {
    {"compare", "icmp | fcmp", "`s_cmp` beside each scalar use, or `v_cmp`",
     convertCompare},
    {"class", "amdgcn.class(a, b)", "v_cmp_class_fN(~a, b)"},
    {"s-select", "select:s32 | select:s2x16", "`s_cselect_b32`",
     convertScalarChoice},
    {"select", "select:v(c, a, b)", "v_cndmask_b32(~b, ~a, c)",
     [](const Match &m) { return getWidth(m['a']) == 32; }},
    {"branch", "brcond", "a branch on SCC or VCC", convertBranch},
    {"any-lane", "amdgpu_copy_scc_vcc", "a test of the active lanes",
     convertAnyLane},
    {"ballot", "amdgcn.ballot", "the mask without its inactive lanes",
     convertBallot}};
  // clang-format on
}
