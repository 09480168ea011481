//===- Operations.cpp - The operations and values under test --------------===//

#include "Operations.h"
#include "Host/Arithmetic.h"

using namespace llvm;
using namespace gcn::fuzz;

using Values = ArrayRef<Value *>;

namespace {
/// Lists the operations whose first operand has one type.
class Catalogue {
public:
  Catalogue(Type *type, std::vector<Operation> &operations)
      : type(type), flags(type->getWithNewType(getInteger(1))),
        operations(operations) {}

  void addCommon();
  void addInteger();
  void addFloat();
  void addVector();
  void addConversions(Type *to);

private:
  Type *getInteger(unsigned width) const {
    return IntegerType::get(type->getContext(), width);
  }
  Operation &add(const Twine &name, ArrayRef<Type *> operands, Type *result,
                 decltype(Operation::build) build);
  Operation &addBinary(Instruction::BinaryOps opcode);
  /// `immediate` is a further, constant operand.
  Operation &addCall(Intrinsic::ID id, ArrayRef<Type *> operands, Type *result,
                     Constant *immediate = nullptr);
  void addCompares(CmpInst::Predicate first, CmpInst::Predicate last);

  Type *type, *flags;
  std::vector<Operation> &operations;
};
} // namespace

static std::string getName(Type *type) {
  std::string count = "v" + std::to_string(countElements(type));
  Type *scalar = type->getScalarType();
  return (type->isVectorTy() ? count : "") +
         (scalar->isIntegerTy()  ? "i"
          : scalar->isBFloatTy() ? "bf"
                                 : "f") +
         std::to_string(scalar->getScalarSizeInBits());
}

Operation &Catalogue::add(const Twine &name, ArrayRef<Type *> operands,
                          Type *result, decltype(Operation::build) build) {
  operations.push_back({(name + "." + getName(type)).str(),
                        SmallVector<Type *, 3>(operands), result,
                        std::move(build)});
  return operations.back();
}

Operation &Catalogue::addBinary(Instruction::BinaryOps opcode) {
  return add(
      Instruction::getOpcodeName(opcode), {type, type}, type,
      [=](Builder &b, Values v) { return b.CreateBinOp(opcode, v[0], v[1]); });
}

Operation &Catalogue::addCall(Intrinsic::ID id, ArrayRef<Type *> operands,
                              Type *result, Constant *immediate) {
  std::string name = Intrinsic::getBaseName(id).split('.').second.str();
  if (immediate)
    name += "." + std::to_string(immediate->getUniqueInteger().getZExtValue());
  return add(name, operands,
             result->isStructTy() ? result->getStructElementType(0) : result,
             [=](Builder &b, Values v) {
               SmallVector<Value *> arguments(v);
               if (immediate)
                 arguments.push_back(immediate);
               return b.CreateIntrinsic(result, id, arguments);
             });
}

void Catalogue::addCompares(CmpInst::Predicate first, CmpInst::Predicate last) {
  for (CmpInst::Predicate predicate :
       enum_seq_inclusive(first, last, force_iteration_on_noniterable_enum))
    add((CmpInst::isIntPredicate(predicate) ? "icmp." : "fcmp.") +
            CmpInst::getPredicateName(predicate),
        {type, type}, flags, [=](Builder &b, Values v) {
          return b.CreateCmp(predicate, v[0], v[1]);
        });
}

void Catalogue::addCommon() {
  auto select = [](Builder &b, Values v) {
    return b.CreateSelect(v[0], v[1], v[2]);
  };
  add("select", {flags, type, type}, type, select);
  if (type->isVectorTy())
    add("select.whole", {getInteger(1), type, type}, type, select);
  add("freeze", type, type,
      [](Builder &b, Values v) { return b.CreateFreeze(v[0]); });
}

void Catalogue::addInteger() {
  using namespace Intrinsic;
  using I = Instruction;
  for (auto opcode : {I::Add, I::Sub, I::Mul, I::And, I::Or, I::Xor})
    addBinary(opcode);
  for (auto opcode : {I::Shl, I::LShr, I::AShr})
    addBinary(opcode).domain = Operation::ShiftAmount;
  for (auto opcode : {I::UDiv, I::SDiv, I::URem, I::SRem})
    addBinary(opcode).domain = Operation::Divisor;
  addCompares(CmpInst::FIRST_ICMP_PREDICATE, CmpInst::LAST_ICMP_PREDICATE);
  for (ID id : {smin, smax, umin, umax, uadd_sat, sadd_sat, usub_sat, ssub_sat})
    addCall(id, {type, type}, type);
  for (ID id : {ushl_sat, sshl_sat})
    addCall(id, {type, type}, type).domain = Operation::ShiftAmount;
  for (ID id : {fshl, fshr})
    addCall(id, {type, type, type}, type);
  for (ID id : {ctpop, bitreverse})
    addCall(id, type, type);
  if (type->getScalarSizeInBits() % 16 == 0)
    addCall(bswap, type, type);
  for (ID id : {ctlz, cttz, Intrinsic::abs}) {
    addCall(id, type, type, ConstantInt::getFalse(type->getContext()));
    addCall(id, type, type, ConstantInt::getTrue(type->getContext())).domain =
        Operation::Partial;
  }
  for (ID id : {scmp, ucmp})
    addCall(id, {type, type}, type->getWithNewBitWidth(32));
  for (ID id : {uadd_with_overflow, sadd_with_overflow, usub_with_overflow,
                ssub_with_overflow, umul_with_overflow, smul_with_overflow})
    addCall(id, {type, type}, StructType::get(type, flags));
  if (type->isVectorTy())
    for (ID id : {vector_reduce_add, vector_reduce_mul, vector_reduce_and,
                  vector_reduce_or, vector_reduce_xor, vector_reduce_smin,
                  vector_reduce_smax, vector_reduce_umin, vector_reduce_umax})
      addCall(id, type, type->getScalarType());
}

void Catalogue::addFloat() {
  using I = Instruction;
  namespace in = Intrinsic;
  Type *words = type->getWithNewType(getInteger(32));
  for (auto opcode : {I::FAdd, I::FSub, I::FMul, I::FDiv})
    addBinary(opcode);
  addBinary(I::FRem).domain = Operation::Partial;
  add("fneg", type, type,
      [](Builder &b, Values v) { return b.CreateFNeg(v[0]); });
  addCompares(CmpInst::FIRST_FCMP_PREDICATE, CmpInst::LAST_FCMP_PREDICATE);
  for (in::ID id :
       {in::fabs, in::canonicalize, in::floor, in::ceil, in::trunc, in::round,
        in::rint, in::nearbyint, in::roundeven, in::sqrt})
    addCall(id, type, type);
  for (in::ID id : {in::minimum, in::maximum, in::minimumnum, in::maximumnum})
    addCall(id, {type, type}, type);
  for (in::ID id : {in::minnum, in::maxnum})
    addCall(id, {type, type}, type).domain = Operation::Partial;
  addCall(in::copysign, {type, type}, type).domain = Operation::NoNaN;
  addCall(in::fma, {type, type, type}, type);
  addCall(in::fmuladd, {type, type, type}, type).domain = Operation::Partial;
  addCall(in::ldexp, {type, words}, type);
  addCall(in::frexp, type, StructType::get(type, words)).domain =
      Operation::Partial;
  for (in::ID id : {in::lround, in::lrint})
    addCall(id, type, words).domain = Operation::Partial;
  for (FPClassTest classes :
       {fcNan, fcSNan, fcInf, fcFinite, fcZero, fcSubnormal | fcNegInf,
        fcPosNormal | fcNegZero, fcNegative | fcQNan})
    addCall(in::is_fpclass, type, flags,
            ConstantInt::get(getInteger(32), classes))
        .domain = Operation::NoNaN;
  // The device libraries supply these for f64.
  if (type->getScalarSizeInBits() < 64)
    for (in::ID id : {in::exp, in::exp2, in::log, in::log2, in::log10})
      addCall(id, type, type).domain = Operation::Partial;
}

void Catalogue::addVector() {
  Type *scalar = type->getScalarType(), *index = getInteger(32);
  add("extractelement", {type, index}, scalar, [](Builder &b, Values v) {
    return b.CreateExtractElement(v[0], v[1]);
  }).domain = Operation::Index;
  add("insertelement", {type, scalar, index}, type, [](Builder &b, Values v) {
    return b.CreateInsertElement(v[0], v[1], v[2]);
  }).domain = Operation::Index;
  int count = countElements(type);
  for (int step : {1, count, 2 * count - 1}) {
    SmallVector<int> mask;
    for (int position : seq(count))
      mask.push_back((1 + position * step) % (2 * count));
    add("shufflevector." + Twine(step), {type, type}, type,
        [=](Builder &b, Values v) {
          return b.CreateShuffleVector(v[0], v[1], mask);
        });
  }
}

void Catalogue::addConversions(Type *to) {
  using I = Instruction;
  size_t first = operations.size();
  for (auto opcode : {I::Trunc, I::ZExt, I::SExt, I::FPTrunc, I::FPExt,
                      I::UIToFP, I::SIToFP, I::FPToUI, I::FPToSI, I::BitCast}) {
    if (to == type || !CastInst::castIsValid(opcode, type, to))
      continue;
    Operation &cast =
        add(I::getOpcodeName(opcode), type, to, [=](Builder &b, Values v) {
          return b.CreateCast(opcode, v[0], to);
        });
    if (opcode == I::BitCast)
      cast.domain = Operation::NoNaN;
    if (opcode != I::FPToUI && opcode != I::FPToSI)
      continue;
    cast.domain = Operation::Partial;
    addCall(opcode == I::FPToUI ? Intrinsic::fptoui_sat : Intrinsic::fptosi_sat,
            type, to);
  }
  for (Operation &operation : drop_begin(operations, first))
    operation.name += "." + getName(to);
}

std::vector<Type *> gcn::fuzz::getTypes(LLVMContext &context) {
  std::vector<Type *> types;
  auto add = [&](Type *scalar, ArrayRef<unsigned> counts) {
    types.push_back(scalar);
    for (unsigned count : counts)
      types.push_back(FixedVectorType::get(scalar, count));
  };
  auto integer = [&](unsigned bits) { return IntegerType::get(context, bits); };
  add(integer(1), {2, 4});
  add(integer(8), {2, 4});
  add(integer(16), {2, 3, 4});
  add(integer(32), {2, 3, 4, 8});
  add(integer(64), {2});
  for (unsigned width : {128, 7, 24, 33, 48, 96})
    add(integer(width), {});
  add(Type::getHalfTy(context), {2, 3, 4});
  add(Type::getBFloatTy(context), {2});
  add(Type::getFloatTy(context), {2, 4});
  add(Type::getDoubleTy(context), {2});
  return types;
}

std::vector<Operation> gcn::fuzz::getOperations(LLVMContext &context) {
  std::vector<Operation> operations;
  std::vector<Type *> types = getTypes(context);
  for (Type *type : types) {
    Catalogue catalogue(type, operations);
    catalogue.addCommon();
    type->isIntOrIntVectorTy() ? catalogue.addInteger() : catalogue.addFloat();
    if (type->isVectorTy())
      catalogue.addVector();
    for (Type *to : types)
      catalogue.addConversions(to);
  }
  return operations;
}

//===----------------------------------------------------------------------===//
// Values
//===----------------------------------------------------------------------===//

static std::vector<APInt> getFloatEdges(const fltSemantics &semantics) {
  std::vector<APInt> edges;
  for (const APFloat &value :
       {APFloat::getZero(semantics), APFloat::getSmallest(semantics),
        APFloat::getLargest(semantics), APFloat::getInf(semantics),
        APFloat::getOne(semantics)})
    edges.insert(edges.end(),
                 {value.bitcastToAPInt(), neg(value).bitcastToAPInt()});
  APInt normal = APFloat::getSmallestNormalized(semantics).bitcastToAPInt();
  APInt one = APFloat::getOne(semantics).bitcastToAPInt();
  APInt half = one - normal;
  edges.insert(edges.end(), {normal, normal - 1, one + 1, half, half - 1,
                             APFloat::getQNaN(semantics, true).bitcastToAPInt(),
                             APFloat::getSNaN(semantics).bitcastToAPInt()});
  // Ties, inline constants, and the ends of the narrower types' ranges.
  for (double number : {2.5, -3.5, 4.0, 0.15915494309189532, -100.3, 255.0,
                        65520.0, 0x1p31, -0x1p31, 0x1.fffffep31, 0x1p63,
                        0x1.0020000001p0, 0x1.0100000001p0, 0x1.8p-24}) {
    APFloat value(number);
    bool losesInfo;
    value.convert(semantics, RoundingMode::NearestTiesToEven, &losesInfo);
    edges.push_back(value.bitcastToAPInt());
  }
  return edges;
}

static std::vector<APInt> getIntegerEdges(unsigned width) {
  std::vector<APInt> edges = {APInt::getSignedMinValue(width),
                              APInt::getSignedMaxValue(width),
                              APInt::getSignedMinValue(width) + 1};
  for (int64_t number : {0, 1, 2, 3, 7, -1, -2, -17, 64, 65, int(width) - 1,
                         int(width) / 2, int(width) / 2 + 1})
    edges.push_back(APInt(64, number).sextOrTrunc(width));
  APInt half = APInt::getOneBitSet(width, width / 2);
  APInt mixed(128, "d6e8feb86659fd939e3779b97f4a7c15", 16);
  edges.insert(edges.end(),
               {half, half - 1, mixed.trunc(width),
                mixed.lshr(131 - std::max(width, 3u)).trunc(width)});
  // Just past a tie in f32 and in bf16, by a bit that a first rounding loses.
  for (unsigned digits : {24, 8})
    if (width >= 32)
      edges.push_back(APInt::getOneBitSet(width, width - 2) +
                      APInt::getOneBitSet(width, width - 2 - digits) + 1);
  return edges;
}

std::vector<APInt> gcn::fuzz::getEdgeValues(Type *type) {
  std::vector<APInt> edges;
  for (const APInt &edge : type->isIntegerTy()
                               ? getIntegerEdges(type->getIntegerBitWidth())
                               : getFloatEdges(type->getFltSemantics()))
    if (!is_contained(edges, edge))
      edges.push_back(edge);
  return edges;
}

Constant *gcn::fuzz::getConstant(Type *type, ArrayRef<APInt> elements) {
  Type *scalar = type->getScalarType();
  SmallVector<Constant *> constants;
  for (const APInt &bits : elements)
    constants.push_back(
        scalar->isIntegerTy()
            ? ConstantInt::get(scalar, bits)
            : ConstantFP::get(scalar,
                              APFloat(scalar->getFltSemantics(), bits)));
  return type->isVectorTy() ? ConstantVector::get(constants) : constants[0];
}

Type *gcn::fuzz::getStoredType(Type *type) {
  if (!type->isIntOrIntVectorTy())
    return type;
  return type->getWithNewBitWidth(
      std::max(8u, llvm::bit_ceil(type->getScalarSizeInBits())));
}

unsigned gcn::fuzz::getSlotBytes(Type *type) {
  return llvm::bit_ceil(getStoredType(type)->getPrimitiveSizeInBits() / 8);
}

static Align getAlignment(Type *type) {
  return Align(std::min(16u, getSlotBytes(type)));
}

Value *gcn::fuzz::createLoad(Builder &builder, Type *type, Value *address) {
  Value *stored = builder.CreateAlignedLoad(getStoredType(type), address,
                                            getAlignment(type));
  return builder.CreateTrunc(stored, type);
}

void gcn::fuzz::createStore(Builder &builder, Value *value, Value *address) {
  Type *type = value->getType();
  builder.CreateAlignedStore(builder.CreateZExt(value, getStoredType(type)),
                             address, getAlignment(type));
}
