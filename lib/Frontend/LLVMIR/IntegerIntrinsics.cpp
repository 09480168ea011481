//===- IntegerIntrinsics.cpp - LLVM's integer intrinsics ------------------===//

#include "Translator.h"
#include "llvm/IR/Constants.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace gcn;
using namespace gcn::banking;
using namespace llvm;
using namespace gcn::opcode;

static void translateExtreme(Translator &t, const CallInst &call) {
  Predicate predicate = cast<MinMaxIntrinsic>(call).getPredicate();
  bool isLeast = ICmpInst::isLT(predicate);
  if (!t.mapPackedIntegers(call, ICmpInst::isSigned(predicate)
                                     ? (isLeast ? G_SMIN : G_SMAX)
                                     : (isLeast ? G_UMIN : G_UMAX)))
    t.mapIntegers(call, 2, [&](ArrayRef<Int> in) {
      return t.integers.choose(predicate, in[0], in[1]);
    });
}

static void translateOrder(Translator &t, const CallInst &call) {
  auto &order = cast<CmpIntrinsic>(call);
  t.mapIntegers(call, 2, [&](ArrayRef<Int> in) {
    Reg above = t.build.select(
        t.integers.compare(order.getGTPredicate(), in[0], in[1]), 1, 0);
    Reg result = t.build.select(
        t.integers.compare(order.getLTPredicate(), in[0], in[1]), -1, above);
    return t.integers.resize({result, nullptr, 32},
                             call.getType()->getScalarSizeInBits(), true);
  });
}

static unsigned getOperation(const BinaryOpIntrinsic &call) {
  return call.getBinaryOp() == Instruction::Add   ? G_ADD
         : call.getBinaryOp() == Instruction::Sub ? G_SUB
                                                  : G_MUL;
}

static void translateOverflow(Translator &t, const CallInst &call) {
  auto &checked = cast<WithOverflowInst>(call);
  unsigned opcode = getOperation(checked),
           bits = checked.getLHS()->getType()->getScalarSizeInBits();
  if (!t.checkWidth(checked.getLHS()->getType(), maxIntegerBits))
    return;
  Bytes flags;
  t.mapElements(call, 2, [&](Translator::Operands in, Bytes &out) {
    Int a = t.integers.read(in[0], bits), b = t.integers.read(in[1], bits);
    auto [result, overflows] =
        t.integers.withOverflow(opcode, a, b, checked.isSigned());
    t.integers.write(result, out);
    flags.push_back({overflows});
    if (flags.size() == getNumElements(checked.getLHS()->getType()))
      append_range(out, flags);
  });
}

static void translateSaturating(Translator &t, const CallInst &call) {
  auto *sum = dyn_cast<SaturatingInst>(&call);
  t.mapIntegers(call, 2, [&](ArrayRef<Int> in) {
    return t.integers.saturating(
        sum ? getOperation(*sum) : G_SHL, in[0], in[1],
        sum ? sum->isSigned() : call.getIntrinsicID() == Intrinsic::sshl_sat);
  });
}

static void translateBits(Translator &t, const CallInst &call) {
  Intrinsic::ID id = call.getIntrinsicID();
  t.mapIntegers(call, 1, [&](ArrayRef<Int> in) {
    if (id == Intrinsic::ctlz || id == Intrinsic::cttz)
      return t.integers.countZeros(
          in[0], id == Intrinsic::ctlz,
          cast<Constant>(call.getArgOperand(1))->isZeroValue());
    return id == Intrinsic::abs     ? t.integers.abs(in[0])
           : id == Intrinsic::ctpop ? t.integers.countOnes(in[0])
                                    : t.integers.reverseBits(in[0]);
  });
}

static void translateFunnelShift(Translator &t, const CallInst &call) {
  t.mapIntegers(call, 3, [&](ArrayRef<Int> in) {
    return t.integers.funnelShift(in[0], in[1], in[2],
                                  call.getIntrinsicID() == Intrinsic::fshl);
  });
}

static Int reduce(Integers &integers, Intrinsic::ID id, Int a, Int b) {
  switch (id) {
  case Intrinsic::vector_reduce_add:
    return integers.add(a, b);
  case Intrinsic::vector_reduce_mul:
    return integers.mul(a, b);
  case Intrinsic::vector_reduce_and:
    return integers.logic(G_AND, a, b);
  case Intrinsic::vector_reduce_or:
    return integers.logic(G_OR, a, b);
  case Intrinsic::vector_reduce_xor:
    return integers.logic(G_XOR, a, b);
  default:
    return integers.choose(
        MinMaxIntrinsic::getPredicate(getMinMaxReductionIntrinsicOp(id)), a, b);
  }
}

static void translateReduction(Translator &t, const CallInst &call) {
  if (!t.checkWidth(call.getType(), maxIntegerBits))
    return;
  Intrinsic::ID id = call.getIntrinsicID();
  unsigned bits = call.getType()->getIntegerBitWidth(),
           size = t.getSize(call.getType());
  ArrayRef<Byte> all = t.get(call.getArgOperand(0));
  Bytes result(all.take_front(size));
  for (unsigned at = size; at < all.size(); at += size) {
    Bytes sofar = std::exchange(result, {});
    if (bits == 1 && (id == Intrinsic::vector_reduce_and ||
                      id == Intrinsic::vector_reduce_or)) {
      result.push_back({t.build.logic(
          id == Intrinsic::vector_reduce_and ? G_AND : G_OR,
          t.build.gather(sofar, s1), t.build.gather(all[at], s1))});
      continue;
    }
    Int a = t.integers.read(sofar, bits),
        b = t.integers.read(all.slice(at, size), bits);
    t.integers.write(reduce(t.integers, id, a, b), result);
  }
  t.define(call, result);
}

/// The vectoriser finds the last trip of a loop in this way.
static void translateFirstSet(Translator &t, const CallInst &call) {
  Type *type = call.getArgOperand(0)->getType();
  if (!t.checkWidth(type, maxIntegerBits) ||
      !t.checkWidth(call.getType(), maxIntegerBits))
    return;
  unsigned bits = type->getScalarSizeInBits(), size = divideCeil(bits, 8);
  ArrayRef<Byte> all = t.get(call.getArgOperand(0));
  unsigned count = all.size() / size;
  Reg first = t.build.constant(count);
  for (unsigned index : reverse(seq(count))) {
    ArrayRef<Byte> element = all.slice(index * size, size);
    Reg isSet = bits == 1 ? t.build.gather(element, s1)
                          : t.integers.compare(CmpInst::ICMP_NE,
                                               t.integers.read(element, bits),
                                               t.integers.constant(0, bits));
    first = t.build.select(isSet, index, first);
  }
  Bytes result;
  t.integers.write(t.integers.resize({first, nullptr, 32},
                                     call.getType()->getIntegerBitWidth()),
                   result);
  t.define(call, result);
}

void banking::addIntegerExpansions(std::vector<Expansion> &expansions) {
  using namespace Intrinsic;
  expansions.insert(
      expansions.end(),
      {{{smin, smax, umin, umax}, "up to 128 bits", translateExtreme},
       {{scmp, ucmp}, "up to 128 bits", translateOrder},
       {{sadd_with_overflow, uadd_with_overflow, ssub_with_overflow,
         usub_with_overflow, smul_with_overflow, umul_with_overflow},
        "up to 128 bits",
        translateOverflow},
       {{sadd_sat, uadd_sat, ssub_sat, usub_sat, sshl_sat, ushl_sat},
        "up to 128 bits",
        translateSaturating},
       {{Intrinsic::abs, ctpop, ctlz, cttz, bitreverse},
        "up to 128 bits",
        translateBits},
       {{fshl, fshr}, "up to 128 bits", translateFunnelShift},
       {{vector_reduce_add, vector_reduce_mul, vector_reduce_and,
         vector_reduce_or, vector_reduce_xor, vector_reduce_smin,
         vector_reduce_smax, vector_reduce_umin, vector_reduce_umax},
        "element by element",
        translateReduction},
       {{experimental_cttz_elts}, "element by element", translateFirstSet},
       {{bswap},
        "a rearrangement of bytes",
        [](Translator &t, const CallInst &call) {
          t.mapElements(call, 1, [](Translator::Operands in, Bytes &out) {
            append_range(out, reverse(in[0]));
          });
        }},
       {{expect, expect_with_probability, arithmetic_fence,
         launder_invariant_group, strip_invariant_group},
        "the first operand",
        [](Translator &t, const CallInst &call) {
          if (call.getIntrinsicID() != arithmetic_fence)
            return t.define(call, t.get(call.getArgOperand(0)));
          // No pattern looks through a copy.
          Reg value = t.getWhole(call.getArgOperand(0));
          t.define(call,
                   buildCopy(t.build.ops, t.build.loc, value.getType(), value));
        }},
       {{assume, donothing, experimental_noalias_scope_decl, lifetime_start,
         lifetime_end, invariant_start, invariant_end, prefetch, sideeffect,
         amdgcn_unreachable},
        "nothing",
        [](Translator &, const CallInst &) {}}});
}
