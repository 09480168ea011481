//===- Repertoire.cpp - What random kernels are made of -------------------===//

#include "Repertoire.h"

using namespace llvm;
using namespace gcn::fuzz;

static bool hasOddWidth(Type *type) {
  return !has_single_bit(type->getScalarSizeInBits());
}

/// What expands to much code is rare, so that many kernels can be tried.
static unsigned getWeight(const Operation &operation) {
  StringRef name = StringRef(operation.name).split('.').first;
  if (is_contained({"add", "sub", "and", "or", "xor", "select", "fadd", "fsub",
                    "fmul", "fma"},
                   name))
    return 48;
  if (is_contained({"mul", "shl", "lshr", "ashr", "fneg", "fabs", "zext",
                    "sext", "trunc", "shufflevector"},
                   name))
    return 16;
  bool isLong = operation.domain == Operation::Divisor || name == "fdiv" ||
                name == "sqrt" || name.contains("tofp") ||
                name.contains("fpto");
  bool isWide = operation.result->getPrimitiveSizeInBits() > 64 ||
                operation.operands[0]->getPrimitiveSizeInBits() > 64;
  return isLong && isWide ? 0 : isWide ? 1 : isLong ? 2 : 4;
}

Repertoire::Repertoire(LLVMContext &context, unsigned without, unsigned always,
                       const Regex *skipped)
    : context(context), without(without), always(always),
      operations(getOperations(context)) {
  auto isAllowed = [&](Type *type) {
    return (has(Feature::Vectors) || !type->isVectorTy()) &&
           (has(Feature::OddWidths) || !hasOddWidth(type));
  };
  std::vector<Type *> all = getTypes(context);
  for (Type *type : make_filter_range(all, isAllowed))
    types.insert(types.end(), type->isVectorTy() || hasOddWidth(type) ? 1 : 4,
                 type);
  for (const Operation &operation : operations) {
    // One bit has no divisor that suits every dividend.
    if (operation.domain == Operation::Partial ||
        (operation.domain == Operation::Divisor &&
         operation.result->isIntOrIntVectorTy(1)) ||
        !all_of(operation.operands, isAllowed))
      continue;
    // `freeze` stays, so that every type has an operation.
    if (skipped && skipped->match(operation.name) &&
        !StringRef(operation.name).starts_with("freeze"))
      continue;
    std::vector<const Operation *> &list = byResult[operation.result];
    list.insert(list.end(), getWeight(operation), &operation);
  }
}

const Operation &Repertoire::pickOperation(Type *result, Random &random) const {
  const std::vector<const Operation *> &list = byResult.find(result)->second;
  return *list[random.below(list.size())];
}
