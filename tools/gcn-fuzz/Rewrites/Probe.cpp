//===- Probe.cpp - A kernel that a rule may match -------------------------===//

#include "Probe.h"
#include "Host/Arithmetic.h"
#include "Operations.h"
#include "gcn/Passes/Terms.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/Verifier.h"

using namespace llvm;
using namespace gcn;
using namespace gcn::fuzz;

/// The intrinsics that a term's name stands for, if they touch no memory.
static SmallVector<Intrinsic::ID> findIntrinsics(StringRef name,
                                                 LLVMContext &context) {
  name = StringSwitch<StringRef>(name)
             .Case("uaddsat", "uadd.sat")
             .Case("usubsat", "usub.sat")
             .Case("saddsat", "sadd.sat")
             .Case("ssubsat", "ssub.sat")
             .Case("amdgpu_ffbh_u32", "ctlz")
             .Case("amdgpu_ffbl_b32", "cttz")
             .Case("fminnum_ieee", "minnum")
             .Case("fmaxnum_ieee", "maxnum")
             .Cases({"fminimum", "fmaximum", "fcanonicalize", "ffloor", "fceil",
                     "fldexp"},
                    name.drop_front())
             .Cases({"intrinsic_trunc", "intrinsic_roundeven"},
                    name.split('_').second)
             .Default(name);
  std::string full = ("llvm." + name.rtrim('*')).str();
  SmallVector<Intrinsic::ID> found;
  if (!name.ends_with("*"))
    found.push_back(Intrinsic::lookupIntrinsicID(full));
  else
    for (Intrinsic::ID id = 1; id < Intrinsic::num_intrinsics; ++id)
      if (Intrinsic::getBaseName(id).starts_with(full))
        found.push_back(id);
  erase_if(found, [&](Intrinsic::ID id) {
    return !id || !Intrinsic::getFnAttributes(context, id)
                       .getMemoryEffects()
                       .doesNotAccessMemory();
  });
  return found;
}

/// The instruction of this name that takes and gives values only; or 0.
static unsigned findInstruction(StringRef name) {
  for (unsigned opcode : seq<unsigned>(1, Instruction::OtherOpsEnd))
    if (name == Instruction::getOpcodeName(opcode) &&
        (Instruction::isBinaryOp(opcode) ||
         is_contained({"fneg", "icmp", "fcmp", "select", "uitofp", "sitofp",
                       "fptoui", "fptosi", "fpext", "fptrunc"},
                      name)))
      return opcode;
  return 0;
}

namespace {
/// Each function gives null if the term cannot have that type.
class Writer {
public:
  Writer(Probe &probe, Random &random);
  bool write(const Term &root);

  using Idiom = Value *(Writer::*)(const Term &, Type *);
  /// For ops that LLVM IR lacks: code from which the front end makes them.
  static Idiom findIdiom(StringRef name);

private:
  Type *getFloat(Type *like);
  Type *drawInteger() {
    return builder.getIntNTy(random.pick({16, 32, 32, 64}));
  }
  Value *cast(Value *value, Type *type);
  Value *getOperand(const Term &term, unsigned index, Type *type);
  Value *getVariable(StringRef name, bool isConstant, Type *type);
  Value *build(const Term &term, Type *type);
  Value *buildInstruction(const Term &term, unsigned opcode, Type *type);
  Value *buildIntrinsic(const Term &term, Intrinsic::ID id, Type *type);
  Value *buildDisjoint(const Term &term, Type *type);
  Value *buildProduct(const Term &term, Type *type);
  Value *buildQuotient(const Term &term, Type *type);
  Value *buildRoundedPair(const Term &term, Type *type);
  Value *buildAnything(StringRef name, Type *type);
  Value *buildMerge(const Term &term, Type *type);
  Value *buildSignExtension(const Term &term, Type *type);
  Value *buildCopySign(const Term &term, Type *type);

  Probe &probe;
  Random &random;
  Function &kernel;
  /// The inputs are loaded in all lanes, and the term computed in some.
  Builder entry, builder;
  Value *row;
  std::optional<Bank> bank;
  StringMap<Value *> variables;
  bool looksFurther = false, hasFailed = false;
};
} // namespace

Writer::Writer(Probe &probe, Random &random)
    : probe(probe), random(random), kernel(probe.test.getKernel()),
      entry(BasicBlock::Create(kernel.getContext(), "", &kernel)),
      builder(BasicBlock::Create(kernel.getContext(), "", &kernel)) {
  row = entry.CreateMul(
      entry.CreateIntrinsic(Intrinsic::amdgcn_workitem_id_x, {}),
      entry.getInt32(Table::rowBytes));
}

Writer::Idiom Writer::findIdiom(StringRef name) {
  return StringSwitch<Idiom>(name)
      .Case("disjoint", &Writer::buildDisjoint)
      .Cases({"umulh", "smulh"}, &Writer::buildQuotient)
      .Cases({"gcn.mul.u64.u32", "gcn.mul.i64.i32", "amdgcn.mul.u24",
              "amdgcn.mul.i24"},
             &Writer::buildProduct)
      .Cases({"gcn.cvt.pk.f16.f32", "gcn.cvt.pk.bf16.f32"},
             &Writer::buildRoundedPair)
      .Case("merge_values", &Writer::buildMerge)
      .Case("sext_inreg", &Writer::buildSignExtension)
      .Case("gcn.bfi", &Writer::buildCopySign)
      .Default(nullptr);
}

Type *Writer::getFloat(Type *like) {
  unsigned bits = like->getScalarSizeInBits();
  return like->getWithNewType(bits == 64   ? builder.getDoubleTy()
                              : bits == 16 ? builder.getHalfTy()
                                           : builder.getFloatTy());
}

Value *Writer::cast(Value *value, Type *type) {
  return value && CastInst::isBitCastable(value->getType(), type)
             ? builder.CreateBitCast(value, type)
             : nullptr;
}

/// Never null: a failure is noted, and poison stands in.
Value *Writer::getOperand(const Term &term, unsigned index, Type *type) {
  Value *value =
      cast(!term.hasArguments ? getVariable(std::string(1, 'a' + index),
                                            random.chance(10), type)
           : index < term.arguments.size() ? build(term.arguments[index], type)
                                           : nullptr,
           type);
  hasFailed |= !value;
  return value ? value : PoisonValue::get(type);
}

Value *Writer::getVariable(StringRef name, bool isConstant, Type *type) {
  Value *&value = variables[name];
  if (value || type->isPtrOrPtrVectorTy() || !type->getScalarSizeInBits())
    return value;
  unsigned bits = type->getScalarSizeInBits();
  if (isConstant) {
    SmallVector<APInt> elements(countElements(type));
    for (APInt &element : elements)
      // Most conditions on a constant ask for a small one.
      element = random.chance(40) ? APInt(64, random.below(5)).zextOrTrunc(bits)
                                  : drawBits(bits, random);
    return value = fuzz::getConstant(type, elements);
  }
  bool isUniform = bank == Bank::SGPR || random.chance(bank ? 15 : 40);
  std::optional<unsigned> offset = probe.table.addInput(
      {("%" + name).str(), getStoredType(type)->getScalarSizeInBits(),
       countElements(type), isUniform});
  if (!offset)
    return nullptr;
  Value *address =
      entry.CreatePtrAdd(kernel.getArg(0), entry.getInt32(*offset));
  Type *stored = getStoredType(type);
  value = entry.CreateAlignedLoad(
      stored, isUniform ? address : entry.CreatePtrAdd(address, row),
      Align(16));
  if (stored != type)
    value = entry.CreateTrunc(value, type);
  value->setName(name);
  probe.variables.push_back(value);
  return value;
}

Value *Writer::build(const Term &term, Type *type) {
  if (term.kind == Term::Variable && looksFurther && !term.mark &&
      term.name.size() == 1 && type->isIntegerTy() && !type->isIntegerTy(1) &&
      !variables.lookup(term.name) && random.chance(50))
    if (Value *value = buildAnything(term.name, type))
      return variables[term.name] = value;
  if (term.kind == Term::Variable)
    return getVariable(term.name, term.mark == '#', type);
  if (type->isFPOrFPVectorTy())
    type = type->getWithNewType(builder.getIntNTy(type->getScalarSizeInBits()));
  if (term.kind == Term::Number)
    return ConstantInt::get(
        type, APInt(64, term.number).sextOrTrunc(type->getScalarSizeInBits()));
  if (term.shape.elementBits) {
    type = builder.getIntNTy(term.shape.elementBits);
    if (term.shape.lanes > 1)
      type = FixedVectorType::get(type, term.shape.lanes);
  }
  if (Idiom idiom = findIdiom(term.name))
    return type->isVectorTy() ? nullptr : (this->*idiom)(term, type);
  if (unsigned opcode = findInstruction(term.name))
    return buildInstruction(term, opcode, type);
  return buildIntrinsic(
      term, random.pick(findIntrinsics(term.name, builder.getContext())), type);
}

Value *Writer::buildInstruction(const Term &term, unsigned opcode, Type *type) {
  using I = Instruction;
  if (term.name[0] == 'f' ? !is_contained({I::FPToUI, I::FPToSI}, opcode)
                          : is_contained({I::UIToFP, I::SIToFP}, opcode))
    type = getFloat(type);
  if (I::isCast(opcode)) {
    Type *source = type->getWithNewType(
        term.name[0] == 'f' ? getFloat(drawInteger()) : builder.getInt32Ty());
    return CastInst::castIsValid(I::CastOps(opcode), source, type)
               ? builder.CreateCast(I::CastOps(opcode),
                                    getOperand(term, 0, source), type)
               : nullptr;
  }
  Value *first =
      getOperand(term, 0, opcode == I::Select ? builder.getInt1Ty() : type);
  if (opcode == I::FNeg)
    return builder.CreateFNeg(first);
  Value *second = getOperand(term, 1, type);
  if (opcode == I::Select)
    return builder.CreateSelect(first, second, getOperand(term, 2, type));
  if (term.isUnordered && random.chance(50))
    std::swap(first, second);
  if (I::isBinaryOp(opcode))
    return builder.CreateBinOp(I::BinaryOps(opcode), first, second);
  return builder.CreateCmp(
      CmpInst::Predicate(
          opcode == I::ICmp
              ? random.between(CmpInst::ICMP_EQ, CmpInst::ICMP_SLE)
              : random.between(CmpInst::FCMP_OEQ, CmpInst::FCMP_UNE)),
      first, second);
}

Value *Writer::buildIntrinsic(const Term &term, Intrinsic::ID id, Type *type) {
  using Descriptor = Intrinsic::IITDescriptor;
  SmallVector<Descriptor> descriptors;
  Intrinsic::getIntrinsicInfoTableEntries(id, descriptors);
  SmallVector<Type *> overloads;
  for (const Descriptor &part : descriptors) {
    if (part.Kind != Descriptor::Argument ||
        part.getArgumentKind() == Descriptor::AK_MatchType)
      continue;
    if (part.getArgumentKind() == Descriptor::AK_AnyVector ||
        part.getArgumentKind() == Descriptor::AK_AnyPointer)
      return nullptr;
    Type *chosen =
        overloads.empty() ? type : type->getWithNewType(drawInteger());
    if (Intrinsic::isTargetIntrinsic(id))
      chosen = chosen->getScalarType();
    overloads.push_back(part.getArgumentKind() == Descriptor::AK_AnyFloat
                            ? getFloat(chosen)
                            : chosen);
  }
  Function *callee =
      Intrinsic::getOrInsertDeclaration(kernel.getParent(), id, overloads);
  // An inactive lane has no value to give to another.
  probe.table.needsAllLanes |= callee->isConvergent();
  SmallVector<Value *> arguments;
  unsigned numOperands = 0;
  for (llvm::Argument &parameter : callee->args())
    arguments.push_back(
        parameter.hasAttribute(Attribute::ImmArg)
            ? Constant::getNullValue(parameter.getType())
            : getOperand(term, numOperands++, parameter.getType()));
  Value *result = builder.CreateCall(callee, arguments);
  return result->getType()->isStructTy() ? builder.CreateExtractValue(result, 0)
                                         : result;
}

Value *Writer::buildDisjoint(const Term &term, Type *type) {
  Value *first = getOperand(term, 0, type);
  return builder.CreateOr(first, getOperand(term, 1, type), "",
                          /*IsDisjoint=*/true);
}

Value *Writer::buildProduct(const Term &term, Type *) {
  bool isSigned = StringRef(term.name).contains(".i"),
       isNarrow = StringRef(term.name).ends_with("24");
  auto widen = [&](unsigned index) {
    Value *factor =
        builder.CreateTrunc(getOperand(term, index, builder.getInt32Ty()),
                            builder.getIntNTy(isNarrow ? 24 : 32));
    return builder.CreateIntCast(factor, builder.getIntNTy(isNarrow ? 32 : 64),
                                 isSigned);
  };
  Value *first = widen(0);
  return builder.CreateMul(first, widen(1));
}

Value *Writer::buildQuotient(const Term &term, Type *type) {
  return builder.CreateBinOp(term.name[0] == 's' ? Instruction::SDiv
                                                 : Instruction::UDiv,
                             getOperand(term, 0, type),
                             getVariable("divisor", /*isConstant=*/true, type));
}

Value *Writer::buildRoundedPair(const Term &term, Type *) {
  Value *pair = builder.CreateBitCast(
      buildMerge(term, nullptr), FixedVectorType::get(builder.getFloatTy(), 2));
  return builder.CreateFPTrunc(pair, pair->getType()->getWithNewType(
                                         StringRef(term.name).contains("bf16")
                                             ? builder.getBFloatTy()
                                             : builder.getHalfTy()));
}

/// A rule's C++ may look further than its left side says.
Value *Writer::buildAnything(StringRef name, Type *type) {
  Term term;
  term.name = random.pick(
      {"shl", "lshr", "ashr", "and", "or", "xor", "gcn.mul.u64.u32"});
  term.hasArguments = true;
  for (char index : {'0', '1'}) {
    Term &operand = term.arguments.emplace_back();
    operand.kind = Term::Variable;
    operand.name = name.str() + index;
  }
  term.arguments.back().mark = random.chance(50) ? '#' : 0;
  return build(term, type);
}

Value *Writer::buildMerge(const Term &term, Type *) {
  Value *pair = PoisonValue::get(FixedVectorType::get(builder.getInt32Ty(), 2));
  for (unsigned index : {0, 1})
    pair = builder.CreateInsertElement(
        pair, getOperand(term, index, builder.getInt32Ty()), index);
  return builder.CreateBitCast(pair, builder.getInt64Ty());
}

Value *Writer::buildSignExtension(const Term &term, Type *type) {
  Type *field =
      builder.getIntNTy(random.between(1, type->getIntegerBitWidth()));
  return builder.CreateSExt(
      builder.CreateTrunc(getOperand(term, 0, type), field), type);
}

Value *Writer::buildCopySign(const Term &term, Type *type) {
  Value *magnitude = getOperand(term, 1, getFloat(type));
  return builder.CreateCopySign(magnitude, getOperand(term, 2, getFloat(type)));
}

bool Writer::write(const Term &root) {
  bank = root.bank;
  looksFurther = random.chance(30);
  Type *wanted = drawInteger();
  if (wanted->isIntegerTy(16) && random.chance(50))
    wanted = FixedVectorType::get(wanted, 2);
  Value *result = build(root, wanted);
  if (!result || hasFailed || !result->getType()->getScalarSizeInBits())
    return false;
  BasicBlock *body = builder.GetInsertBlock();
  probe.expression = {pointer_iterator(body->begin()),
                      pointer_iterator(body->end())};
  result->setName("result");
  Type *type = getStoredType(result->getType());
  probe.table.addOutput(
      {"%result", type->getScalarSizeInBits(), countElements(type), false,
       type->isFPOrFPVectorTy() ? &type->getScalarType()->getFltSemantics()
                                : nullptr});
  builder.CreateAlignedStore(
      type == result->getType() ? result : builder.CreateZExt(result, type),
      builder.CreatePtrAdd(kernel.getArg(1), row), Align(16));
  BasicBlock *exit = BasicBlock::Create(kernel.getContext(), "", &kernel);
  ReturnInst::Create(kernel.getContext(), exit);
  builder.CreateBr(exit);
  Value *lane = entry.CreateZExt(
      entry.CreateIntrinsic(Intrinsic::amdgcn_workitem_id_x, {}),
      entry.getInt64Ty());
  entry.CreateCondBr(entry.CreateTrunc(entry.CreateLShr(kernel.getArg(2), lane),
                                       entry.getInt1Ty()),
                     body, exit);
  return !verifyFunction(kernel);
}

/// False if LLVM IR leaves the result open, as for a shift past the width.
static bool isDefined(const Probe &probe, ArrayRef<uint8_t> row) {
  DenseMap<Value *, Elements> values;
  for (auto [variable, column] : zip_equal(probe.variables, probe.table.inputs))
    for (unsigned element : seq(column.elements))
      values[variable].push_back(
          {column.read(row, element)
               .trunc(variable->getType()->getScalarSizeInBits())});
  for (Instruction *instruction : probe.expression) {
    // The hardware's operations are defined on all inputs.
    if (auto *call = dyn_cast<CallInst>(instruction);
        call && call->getCalledFunction()->isTargetIntrinsic())
      return true;
    auto operands =
        ArrayRef(instruction->op_begin(), countInputs(*instruction));
    for (Value *operand : operands)
      if (auto *constant = dyn_cast<Constant>(operand))
        values[operand] = evaluateConstant(*constant);
    SmallVector<ArrayRef<Element>> inputs;
    for (Value *operand : operands)
      inputs.emplace_back(values.at(operand));
    if (auto *sum = dyn_cast<PossiblyDisjointInst>(instruction);
        sum && sum->isDisjoint() &&
        inputs[0][0].bits.intersects(inputs[1][0].bits))
      return false;
    Elements result;
    if (!evaluate(*instruction, inputs, result) ||
        (!isa<InsertElementInst>(instruction) &&
         any_of(result, [](const Element &element) {
           return element.state == Element::Unknown;
         })))
      return false;
    values[instruction] = std::move(result);
  }
  return true;
}

bool Probe::canDraw(const Term &left, LLVMContext &context) {
  return left.kind != Term::Call ||
         ((Writer::findIdiom(left.name) || findInstruction(left.name) ||
           !findIntrinsics(left.name, context).empty()) &&
          all_of(left.arguments, [&](const Term &argument) {
            return canDraw(argument, context);
          }));
}

std::unique_ptr<Probe> Probe::draw(const Term &left, const Target &target,
                                   LLVMContext &context, Random &random) {
  assert(canDraw(left, context) && "an op has no spelling in LLVM IR");
  auto probe = std::make_unique<Probe>();
  probe->test = Case::create(context, Table::kernelName, target,
                             Type::getInt64Ty(context));
  for (unsigned buffer : {0, 1})
    probe->test.getKernel().addParamAttr(buffer, Attribute::NoAlias);
  if (!Writer(*probe, random).write(left))
    return nullptr;
  probe->table.isDefined = [&self = *probe](ArrayRef<uint8_t> row) {
    return isDefined(self, row);
  };
  return probe;
}
