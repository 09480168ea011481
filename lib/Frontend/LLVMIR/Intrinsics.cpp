//===- Intrinsics.cpp - Calls to intrinsics and to a user's instructions --===//

#include "Prepare.h"
#include "Translator.h"
#include "llvm/IR/Constants.h"

using namespace gcn;
using namespace gcn::banking;
using namespace llvm;
using namespace gcn::opcode;

static ArrayRef<Expansion> getExpansions() {
  static const std::vector<Expansion> expansions = [] {
    std::vector<Expansion> all;
    for (auto add :
         {addIntegerExpansions, addFloatExpansions, addMemoryExpansions,
          addBufferExpansions, addWaveExpansions})
      add(all);
    using namespace Intrinsic;
    all.push_back(
        {{readcyclecounter, readsteadycounter, get_rounding, get_fpenv,
          get_fpmode, fptrunc_round, amdgcn_mul_i24, amdgcn_mul_u24,
          amdgcn_fdot2_f16_f16, amdgcn_wmma_f32_16x16x128_f8f6f4,
          amdgcn_wmma_f32_32x16x128_f4, amdgcn_wmma_bf16f32_16x16x32_bf16,
          amdgcn_wmma_scale_f32_16x16x128_f8f6f4,
          amdgcn_wmma_scale16_f32_16x16x128_f8f6f4,
          amdgcn_wmma_scale_f32_32x16x128_f4,
          amdgcn_wmma_scale16_f32_32x16x128_f4},
         "as LLVM selects it alone, like any `amdgcn` intrinsic without a rule",
         [](Translator &t, const CallInst &call) { t.borrow(call); }});
    return all;
  }();
  return expansions;
}

void gcn::printExpandedIntrinsics(raw_ostream &out) {
  out << "| intrinsics | translation |\n|---|---|\n";
  for (const Expansion &expansion : getExpansions()) {
    out << "| ";
    interleaveComma(expansion.intrinsics, out, [&](Intrinsic::ID id) {
      out << '`' << Intrinsic::getBaseName(id).drop_front(strlen("llvm."))
          << '`';
    });
    out << " | " << expansion.summary << " |\n";
  }
}

void Translator::translateCall(const CallInst &call) {
  static const DenseMap<Intrinsic::ID, const Expansion *> byIntrinsic = [] {
    DenseMap<Intrinsic::ID, const Expansion *> map;
    for (const Expansion &expansion : getExpansions())
      for (Intrinsic::ID id : expansion.intrinsics)
        map[id] = &expansion;
    return map;
  }();
  if (call.isInlineAsm())
    return translateAssembly(call);
  if (isFunctionCall(call))
    return translateFunctionCall(call);
  StringRef name = call.getCalledFunction()->getName();
  unsigned index;
  if (name.consume_front(inlineInstPrefix) && !name.getAsInteger(10, index) &&
      index < module.inlineInsts.size())
    return translateInlineInst(call, module.inlineInsts[index]);
  if (const Expansion *expansion = byIntrinsic.lookup(call.getIntrinsicID()))
    return expansion->translate(*this, call);
  if (!name.starts_with("llvm.amdgcn.") || !call.getIntrinsicID())
    return refuse("it has no translation");
  // The rule for a matrix product accumulates in VGPRs.
  if (module.hasRule(Intrinsic::getBaseName(call.getIntrinsicID())) &&
      (build.facts.accumulatesInVGPRs || !name.contains(".mfma.")))
    callHardware(call, Bank::VGPR);
  else
    borrow(call);
}

ArrayRef<Type *> banking::getResultTypes(Type *const &type) {
  return type->isStructTy() ? type->subtypes()
                            : ArrayRef(&type, !type->isVoidTy());
}

void Translator::defineFromWords(const CallInst &call, ArrayRef<Reg> results) {
  Type *resultType = call.getType();
  Bytes bytes;
  for (auto [result, type] : zip_equal(results, getResultTypes(resultType)))
    if (type->isIntegerTy(1))
      bytes.push_back(
          {build.compare(CmpInst::ICMP_NE, build.bitAnd(result, 1), 0)});
    else
      appendBytes(bytes, result, getSize(type));
  define(call, bytes);
}

bool Translator::fitsRegister(Type *type) {
  if (!type->isAggregateType() &&
      !(type->isVectorTy() && type->isIntOrIntVectorTy(1)) &&
      isTupleSize(divideCeil(getSize(type), 4)))
    return true;
  refuse("no register holds one of its operands");
  return false;
}

SmallVector<Input, 8> Translator::getHardwareInputs(const CallInst &call) {
  SmallVector<Input, 8> inputs = {
      build.name(Intrinsic::getBaseName(call.getIntrinsicID()))};
  for (const Use &argument : call.args())
    if (auto *fixed = dyn_cast<ConstantInt>(argument);
        fixed && call.paramHasAttr(argument.getOperandNo(), Attribute::ImmArg))
      inputs.push_back(fixed->getBitWidth() == 1
                           ? int64_t(fixed->getZExtValue())
                           : fixed->getSExtValue());
    else if (!argument->getType()->isSized())
      refuse("it has no translation");
    else if (fitsRegister(argument->getType()))
      inputs.push_back(getWhole(argument));
  return inputs;
}

InstOp Translator::emitHardware(const CallInst &call,
                                ArrayRef<mlir::Type> types,
                                ArrayRef<Input> inputs) {
  if (call.mayHaveSideEffects() || call.mayReadFromMemory())
    return build.emit(call.isConvergent()
                          ? G_INTRINSIC_CONVERGENT_W_SIDE_EFFECTS
                          : G_INTRINSIC_W_SIDE_EFFECTS,
                      types, inputs);
  return build.emit(call.isConvergent() ? G_INTRINSIC_CONVERGENT : G_INTRINSIC,
                    types, inputs);
}

/// The selector has the list of those that exist.
InstOp
Translator::callHardware(const CallInst &call, Bank bank,
                         function_ref<void(MutableArrayRef<Input>)> adjust) {
  SmallVector<Input, 8> inputs = getHardwareInputs(call);
  Type *resultType = call.getType();
  SmallVector<mlir::Type, 2> types;
  for (Type *type : getResultTypes(resultType))
    if (!type->isSized())
      refuse("it has no translation");
    else if (fitsRegister(type))
      types.push_back(build.getType(
          type->isIntegerTy(1) && bank == Bank::VGPR ? Bank::LaneMask : bank,
          getShapeOf(type)));
  if (refusal)
    return nullptr;
  if (adjust)
    adjust(MutableArrayRef(inputs).drop_front());
  InstOp inst = emitHardware(call, types, inputs);
  Bytes bytes;
  for (auto [result, type] :
       zip_equal(inst->getResults(), getResultTypes(resultType)))
    appendBytes(bytes, result, getSize(type));
  define(call, bytes);
  return inst;
}

void Translator::translateInlineInst(const CallInst &call, InstOp written) {
  InstDraft draft(written);
  for (auto [use, type, argument] :
       zip_equal(draft.uses, written->getOperandTypes(), call.args())) {
    use = getWhole(argument);
    if (!isVector(type) && getBank(use) == Bank::VGPR) {
      if (!isUniform(argument)) {
        refusal = {written.getLoc(), getOperationName(draft.opcode),
                   "it takes in a scalar register a value that may differ "
                   "between lanes"};
        return;
      }
      use = build.toScalar(use);
    }
    use = buildCopy(build.ops, build.loc, type, use);
  }
  InstOp inst = draft.create(
      build.ops, build.loc == func.getLoc() ? written.getLoc() : build.loc);
  inst->setDiscardableAttrs(written->getDiscardableAttrDictionary());
  Bytes bytes;
  Type *resultType = call.getType();
  for (auto [result, type] :
       zip_equal(inst->getResults(), getResultTypes(resultType))) {
    Bank bank = type->isIntegerTy(1) ? Bank::LaneMask : getBank(result);
    appendBytes(bytes,
                buildCopy(build.ops, build.loc,
                          build.getType(bank, getShapeOf(type)), result),
                getSize(type));
  }
  define(call, bytes);
}
