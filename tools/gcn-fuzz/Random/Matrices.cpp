//===- Matrices.cpp - Chains of MFMA and WMMA -----------------------------===//
//
// The floats are small integers, so that each sum is exact in whichever order
// the hardware adds.
//
//===----------------------------------------------------------------------===//

#include "Generator.h"
#include "Products.h"

using namespace llvm;
using namespace gcn::fuzz;

namespace {
/// Products that hand one accumulator on.
class Chain {
public:
  Chain(const Target &target, Random &random, Builder &builder,
        Expressions &values)
      : target(target), random(random), builder(builder), values(values),
        first(*random.pick(getProducts(target))),
        half(first.operands.contains('h') ? random.below(2) : 0),
        hasUndefinedHalves(first.getResultStride(target) == 2 &&
                           (!first.keepsOtherHalves() || random.chance(30))) {}

  /// Whether a result can be the next addend.
  bool isRepeatable() const { return first.addend == first.result; }
  Value *makeAddend();
  Value *multiply(Value *addend);
  /// Without the halves that the products have left undefined.
  Value *getKnownPart(Value *result);

private:
  Type *getType(Product::Format format, unsigned count) const;
  Value *makeMatrix(Product::Format format, Type *type);
  const Product &pickProduct();

  const Target &target;
  Random &random;
  Builder &builder;
  Expressions &values;
  const Product &first;
  unsigned half;
  /// Settled beforehand, since in a loop a later product feeds an earlier one.
  bool hasUndefinedHalves;
};
} // namespace

Type *Chain::getType(Product::Format format, unsigned count) const {
  unsigned bits = Product::getBits(format);
  Type *element = builder.getIntNTy(bits);
  if (bits == 8) {
    element = builder.getInt32Ty();
    count /= 4;
  } else if (format != Product::I32 &&
             (format != Product::BF16 || target.family == Target::GFX1250)) {
    element = Type::getFloatingPointTy(builder.getContext(),
                                       *Product::getSemantics(format, target));
  }
  return count == 1 ? element : FixedVectorType::get(element, count);
}

/// Floats are 2 or 3 with either sign, or just 1 where the sums have few
/// digits.
Value *Chain::makeMatrix(Product::Format format, Type *type) {
  unsigned bits = type->getPrimitiveSizeInBits();
  APInt fixed(bits, 0), free = APInt::getAllOnes(bits);
  if (const fltSemantics *semantics = Product::getSemantics(format, target)) {
    bool isNarrow = Product::getBits(first.result) == 16;
    APInt least = APFloat(*semantics, isNarrow ? 1 : 2).bitcastToAPInt();
    APInt most = neg(APFloat(*semantics, isNarrow ? 1 : 3)).bitcastToAPInt();
    fixed = APInt::getSplat(bits, least);
    free = APInt::getSplat(bits, least ^ most);
  }
  Type *word = builder.getInt32Ty();
  Value *words = Constant::getNullValue(FixedVectorType::get(word, bits / 32));
  // On gfx11, every 16 lanes repeat the first 16.
  Value *row = target.family == Target::RDNA3
                   ? builder.CreateAnd(values.thread, 15)
                   : nullptr;
  for (unsigned index : seq(bits / 32)) {
    Value *noise = row ? values.makeInput(word, /*isUniform=*/true)
                       : values.makeOperand(word, /*isUniform=*/false);
    if (row)
      noise = builder.CreateMul(builder.CreateXor(noise, row),
                                builder.getInt32(random.getBits()));
    noise = builder.CreateAnd(noise, free.extractBits(32, 32 * index));
    words = builder.CreateInsertElement(
        words, builder.CreateOr(noise, fixed.extractBits(32, 32 * index)),
        index);
  }
  return builder.CreateBitCast(words, type);
}

Value *Chain::makeAddend() {
  Type *type = getType(first.addend, first.getResultsPerLane(target) *
                                         first.getResultStride(target));
  if (random.chance(40))
    return Constant::getNullValue(type);
  return type->isFPOrFPVectorTy() && random.chance(25)
             ? ConstantFP::get(type, 1.0)
             : makeMatrix(first.addend, type);
}

const Product &Chain::pickProduct() {
  SmallVector<const Product *> fitting = getProducts(target);
  erase_if(fitting, [&](const Product *other) {
    return other->addend != first.addend || other->result != first.result ||
           other->getResultsPerLane(target) !=
               first.getResultsPerLane(target) ||
           (!hasUndefinedHalves &&
            other->keepsOtherHalves() != first.keepsOtherHalves());
  });
  return random.chance(50) ? first : *random.pick(fitting);
}

Value *Chain::multiply(Value *addend) {
  const Product &product = pickProduct();
  bool isMFMA = target.hasAGPRs;
  Type *input = isMFMA
                    ? Intrinsic::getType(builder.getContext(), product.id)
                          ->getParamType(0)
                    : getType(product.input, product.getInputsPerLane(target));
  auto makeOperand = [&](char letter) -> Value * {
    switch (letter) {
    case 'A':
    case 'B':
      return makeMatrix(product.input, input);
    case 'C':
      return addend;
    case 'a':
    case 'b':
      return builder.getInt1(random.chance(30));
    case 'c':
      return builder.getInt16(random.chance(60) ? 0 : random.below(4));
    case 'h':
      return builder.getInt1(half);
    default:
      return builder.getIntN(isMFMA ? 32 : 1, 0);
    }
  };
  SmallVector<Value *> operands;
  for (char letter : product.operands)
    operands.push_back(makeOperand(letter));
  Type *result = getType(product.result, product.getResultsPerLane(target) *
                                             product.getResultStride(target));
  return builder.CreateIntrinsic(result, product.id, operands);
}

Value *Chain::getKnownPart(Value *result) {
  if (!hasUndefinedHalves)
    return result;
  SmallVector<int> known;
  for (unsigned index : seq(first.getResultsPerLane(target)))
    known.push_back(2 * index + half);
  return builder.CreateShuffleVector(result, known);
}

/// At most six products, whose sums thus stay below 256 in bf16.
void Generator::addMatrixProducts() {
  Chain chain(*test.target, random, builder, values);
  Value *sum = chain.makeAddend();
  auto addProduct = [&] {
    sum = chain.multiply(sum);
    // The waits that a product needs depend on what follows, and how closely.
    while (random.chance(25))
      builder.CreateIntrinsic(Intrinsic::amdgcn_s_nop,
                              builder.getInt16(random.below(16)));
    if (random.chance(30))
      addAssignment();
    if (random.chance(40)) {
      Value *element = builder.CreateExtractElement(chain.getKnownPart(sum),
                                                    random.below(4));
      if (element->getType()->isFloatTy() && random.chance(50))
        output(builder.CreateUnaryIntrinsic(Intrinsic::amdgcn_sqrt, element));
      else
        assign(element);
    }
  };
  auto addProducts = [&] {
    addProduct();
    if (chain.isRepeatable() && random.chance(60))
      addProduct();
  };
  if (chain.isRepeatable() && has(Feature::Loops, 50)) {
    Value *last = builder.getInt32(random.between(1, 2));
    BasicBlock *before = builder.GetInsertBlock(), *body = makeBlock(),
               *after = makeBlock();
    start(body);
    PHINode *count = builder.CreatePHI(builder.getInt32Ty(), 2);
    PHINode *carried = builder.CreatePHI(sum->getType(), 2);
    count->addIncoming(builder.getInt32(0), before);
    carried->addIncoming(std::exchange(sum, carried), before);
    addProducts();
    count->addIncoming(builder.CreateAdd(count, builder.getInt32(1)), body);
    carried->addIncoming(sum, body);
    builder.CreateCondBr(builder.CreateICmpULT(count, last), body, after);
    start(after);
  } else {
    addProducts();
  }
  output(chain.getKnownPart(sum));
}
