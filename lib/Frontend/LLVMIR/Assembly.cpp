//===- Assembly.cpp - Inline assembly -------------------------------------===//
//
// LLVM reads the constraints. The result is its own form of the instruction:
// the text, and for each operand a word of flags and then a register or a
// constant.
//
//===----------------------------------------------------------------------===//

#include "Translator.h"
#include "gcn/Machine/Instructions.h"
#include "llvm/CodeGen/SelectionDAGNodes.h"
#include "llvm/CodeGen/TargetLowering.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/Target/TargetMachine.h"

using namespace gcn;
using namespace gcn::banking;
using namespace llvm;

namespace {
using Constraint = TargetLowering::AsmOperandInfo;
using Kind = InlineAsm::Kind;

class AssemblyBuilder {
public:
  AssemblyBuilder(Translator &t, const CallInst &call,
                  const TargetSubtargetInfo &subtarget)
      : t(t), build(t.build), call(call),
        lowering(*subtarget.getTargetLowering()),
        registers(*subtarget.getRegisterInfo()) {}

  void run();

private:
  /// A named register, or a class. Null if the constraint allows none.
  RegType findRegister(const Constraint &constraint, Type *type);
  void addFlag(Kind kind, RegType type = nullptr);
  void addOutput(const Constraint &constraint, Type *type);
  void addImmediate(const Constraint &constraint);
  void addInput(const Constraint &constraint);
  void addClobber(const Constraint &constraint);

  Translator &t;
  Builder &build;
  const CallInst &call;
  const TargetLowering &lowering;
  const TargetRegisterInfo &registers;
  InstDraft draft{opcode::INLINEASM};
  /// Where each output is among the machine operands.
  SmallVector<unsigned> outputs;
};
} // namespace

/// The text and a word of options come before the operands.
static constexpr unsigned optionsPosition = 1;

RegType AssemblyBuilder::findRegister(const Constraint &constraint,
                                      Type *type) {
  auto [named, regClass] = lowering.getRegForInlineAsmConstraint(
      &registers, constraint.ConstraintCode, constraint.ConstraintVT);
  PhysReg reg(named);
  if (!regClass || (reg && reg.isSpecial()) || type->isAggregateType() ||
      (type->isVectorTy() && type->isIntOrIntVectorTy(1)) ||
      (reg ? reg.getBits() : RegClass(regClass->getID()).getBits()) !=
          8 * alignTo(t.getSize(type), 4)) {
    t.refuse("no register meets its constraint '" + constraint.ConstraintCode +
             "'");
    return nullptr;
  }
  mlir::MLIRContext *context = build.ops.getContext();
  return reg ? RegType::get(context, reg)
             : RegType::get(context, RegClass(regClass->getID()));
}

void AssemblyBuilder::addFlag(Kind kind, RegType type) {
  InlineAsm::Flag flag(kind, /*NumOps=*/1);
  if (type && !getPhysReg(type))
    flag.setRegClass(getRegClass(type).getId());
  draft.add(Operand::immediate(uint32_t(flag)));
}

void AssemblyBuilder::addOutput(const Constraint &constraint, Type *type) {
  RegType reg = findRegister(constraint, type);
  if (!reg)
    return;
  // A named register that also brings an input can hold no other.
  bool isEarly = constraint.isEarlyClobber &&
                 !(getPhysReg(reg) && constraint.hasMatchingInput());
  addFlag(isEarly ? Kind::RegDefEarlyClobber : Kind::RegDef, reg);
  outputs.push_back(draft.properties.operands.size());
  draft.addResult(reg).isEarlyClobber = isEarly;
}

void AssemblyBuilder::addImmediate(const Constraint &constraint) {
  const Value *value = constraint.CallOperandVal;
  addFlag(Kind::Imm);
  unsigned size = t.getSize(value->getType());
  std::optional<uint64_t> bits =
      size <= 8 ? getConstant(t.getWhole(value)) : std::nullopt;
  if (!bits)
    return t.refuse("its constraint '" + constraint.ConstraintCode +
                    "' needs a constant");
  unsigned width =
      t.function.getDataLayout().getTypeSizeInBits(value->getType());
  int64_t number = width == 1 ? *bits & 1 : SignExtend64(*bits, width);
  // The target's own letters want the bits of anything that is no small number.
  if (isUpper(constraint.ConstraintCode.front()) && !isInlineInteger(number))
    number &= maskTrailingOnes<uint64_t>(width);
  draft.add(Operand::immediate(number));
}

void AssemblyBuilder::addInput(const Constraint &constraint) {
  const Value *value = constraint.CallOperandVal;
  std::optional<unsigned> tied;
  if (constraint.isMatchingInputConstraint())
    tied = constraint.getMatchedOperand();
  else if (is_contained({TargetLowering::C_Immediate, TargetLowering::C_Other},
                        constraint.ConstraintType))
    return addImmediate(constraint);
  RegType type = tied ? cast<RegType>(draft.resultTypes[*tied])
                      : findRegister(constraint, value->getType());
  if (!type)
    return;
  Reg bits = value->getType()->isIntegerTy(1)
                 ? build.select(t.getWhole(value), 1, 0)
                 : build.gather(t.get(value).take_front(getBits(type) / 8),
                                Shape::scalar(getBits(type)));
  Reg input = buildCopy(build.ops, build.loc, type,
                        isVector(type) ? bits : build.toScalar(bits));
  if (!tied || getPhysReg(type)) {
    addFlag(Kind::RegUse, type);
    draft.addUse(input);
    return;
  }
  InlineAsm::Flag flag(Kind::RegUse, /*NumOps=*/1);
  flag.setMatchingOp(*tied);
  draft.add(Operand::immediate(uint32_t(flag)));
  draft.addUse(input).tiedTo = outputs[*tied];
}

void AssemblyBuilder::addClobber(const Constraint &constraint) {
  if (constraint.ConstraintType == TargetLowering::C_Memory) {
    Operand &options = draft.properties.operands[optionsPosition];
    options =
        Operand::immediate(options.getImmediate() | InlineAsm::Extra_MayLoad |
                           InlineAsm::Extra_MayStore);
    return;
  }
  // A name that the target does not have, such as `cc`, costs nothing.
  PhysReg reg(lowering
                  .getRegForInlineAsmConstraint(
                      &registers, constraint.ConstraintCode, MVT::Other)
                  .first);
  if (!reg)
    return;
  addFlag(Kind::Clobber);
  Operand &clobber =
      reg.isSpecial()
          ? draft.add(Operand::fixedResult(reg))
          : draft.addResult(RegType::get(build.ops.getContext(), reg));
  clobber.isImplicit = clobber.isEarlyClobber = true;
}

void AssemblyBuilder::run() {
  auto *assembly = cast<InlineAsm>(call.getCalledOperand());
  draft.add(Operand::attribute(RefAttr::get(
      build.ops.getContext(), RefKind::Extern, assembly->getAsmString())));
  draft.add(Operand::immediate(
      (assembly->hasSideEffects() ? InlineAsm::Extra_HasSideEffects : 0) |
      (call.isConvergent() ? InlineAsm::Extra_IsConvergent : 0)));
  Type *resultType = call.getType();
  ArrayRef<Type *> types = getResultTypes(resultType);
  for (Constraint &constraint :
       lowering.ParseConstraints(call.getDataLayout(), &registers, call)) {
    if (constraint.isIndirect)
      return t.refuse("it has an operand in memory");
    lowering.ComputeConstraintToUse(constraint, SDValue());
    if (constraint.Type == InlineAsm::isOutput)
      addOutput(constraint, types[outputs.size()]);
    else if (constraint.Type == InlineAsm::isInput)
      addInput(constraint);
    else
      addClobber(constraint);
    if (t.hasRefused())
      return;
  }
  InstOp inst = draft.create(build.ops, build.loc);
  auto results = map_to_vector(inst->getResults().take_front(types.size()),
                               [&](Reg result) { return t.copyOutOf(result); });
  t.defineFromWords(call, results);
}

void Translator::translateAssembly(const CallInst &call) {
  AssemblyBuilder(*this, call, *module.machine.getSubtargetImpl(function))
      .run();
}
