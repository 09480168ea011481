//===- Polynomial.cpp - An index as a sum of products ---------------------===//

#include "Polynomial.h"

#include "llvm/IR/PatternMatch.h"

using namespace gcn;
using namespace gcn::banking;
using namespace llvm;
using namespace llvm::PatternMatch;

bool Polynomial::isExact(const BinaryOperator &op) const {
  if (auto *disjoint = dyn_cast<PossiblyDisjointInst>(&op))
    return disjoint->isDisjoint();
  return isa<OverflowingBinaryOperator>(op) &&
         (wraps || op.getType()->isIntegerTy(64) || op.hasNoSignedWrap());
}

void Polynomial::addProduct(Value *a, Value *b, uint64_t factor) {
  auto split = [&](Value *value) -> std::pair<Value *, uint64_t> {
    Value *rest;
    const APInt *fixed;
    if (match(value, m_AddLike(m_Value(rest), m_APInt(fixed))) &&
        isExact(*cast<BinaryOperator>(value)))
      return {rest, fixed->getSExtValue()};
    return {value, 0};
  };
  auto [left, first] = split(a);
  auto [right, second] = split(b);
  terms[{left, right}] += factor;
  terms[{right, nullptr}] += factor * first;
  terms[{left, nullptr}] += factor * second;
  constant += factor * first * second;
  strides.append({left, right});
}

void Polynomial::add(Value *index, uint64_t factor, unsigned depth) {
  Value *narrow;
  if (auto *fixed = dyn_cast<ConstantInt>(index)) {
    constant += factor * fixed->getSExtValue();
    return;
  }
  if (!wraps && match(index, m_SExtLike(m_Value(narrow)))) {
    isExtended = true;
    return add(narrow, factor, depth);
  }
  auto *op = dyn_cast<BinaryOperator>(index);
  if (!op || !depth || !isExact(*op) ||
      (op->isShift() &&
       !match(op->getOperand(1),
              m_SpecificInt_ICMP(
                  CmpInst::ICMP_ULT,
                  APInt(op->getType()->getIntegerBitWidth(), 64))))) {
    terms[{index, nullptr}] += factor;
    return;
  }
  Value *a = op->getOperand(0), *b = op->getOperand(1);
  auto *fixed = dyn_cast<ConstantInt>(b);
  if (op->isShift())
    return add(a, factor << fixed->getZExtValue(), depth - 1);
  if (op->getOpcode() == Instruction::Mul)
    return fixed ? add(a, factor * fixed->getSExtValue(), depth - 1)
                 : addProduct(a, b, factor);
  add(a, factor, depth - 1);
  add(b, op->getOpcode() == Instruction::Sub ? -factor : factor, depth - 1);
}

std::optional<Distance> banking::findDistance(const Polynomial &from,
                                              const Polynomial &to) {
  auto terms = to.terms;
  for (auto [term, factor] : from.terms)
    terms[term] -= factor;
  Distance distance{nullptr, 0, to.constant - from.constant};
  for (auto [term, factor] : terms) {
    if (!factor)
      continue;
    if (distance.stride || term.second || !is_contained(to.strides, term.first))
      return std::nullopt;
    distance.stride = term.first;
    distance.count = factor;
  }
  return distance;
}
