//===- Convention.cpp - Where arguments and results travel ----------------===//

#include "Convention.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/Instructions.h"

using namespace gcn::banking;
using namespace llvm;

/// The next VGPR, v31, holds the work-item ids on the way in.
static constexpr unsigned argumentVGPRs = 31, resultVGPRs = 32;

Convention::Convention(const Function &function)
    : Convention(function.getFunctionType(), function.getCallingConv(),
                 function.getAttributes(), function.getDataLayout()) {}

/// A call may leave an extension to the callee's declaration.
static AttributeList getAttributes(const CallBase &call) {
  const Function *callee = call.getCalledFunction();
  return callee
             ? AttributeList::get(call.getContext(), {callee->getAttributes(),
                                                      call.getAttributes()})
             : call.getAttributes();
}

Convention::Convention(const CallBase &call)
    : Convention(call.getFunctionType(), call.getCallingConv(),
                 getAttributes(call), call.getDataLayout()) {}

/// Each scalar starts a word, but 16-bit elements of a vector go in pairs.
void Convention::split(Type *type, const DataLayout &layout, Value &value) {
  if (type->isAggregateType()) {
    for (unsigned index = 0;
         Type *member = ExtractValueInst::getIndexedType(type, index); ++index)
      split(member, layout, value);
    return;
  }
  if (!type->isSized() || type->isScalableTy()) {
    problem = "no registers hold one of its values";
    return;
  }
  auto *vector = dyn_cast<FixedVectorType>(type);
  unsigned count = vector ? vector->getNumElements() : 1,
           bits = layout.getTypeSizeInBits(type->getScalarType());
  if (vector && bits == 16)
    bits *= std::exchange(count, 1);
  else if (vector && bits > 32 && bits % 32)
    problem = "it passes a vector whose long elements are not whole words";
  while (count--)
    for (unsigned done = 0; done < bits; done += 32) {
      unsigned offset = value.words.empty() ? 0
                                            : value.words.back().offset +
                                                  value.words.back().size;
      unsigned own = std::min(bits - done, 32u);
      value.words.push_back({offset, divideCeil(own, 8u), own, bits == 1});
    }
}

Convention::Convention(FunctionType *type, CallingConv::ID kind,
                       AttributeList attributes, const DataLayout &layout) {
  if (!is_contained({CallingConv::C, CallingConv::Fast, CallingConv::Cold},
                    kind))
    problem = "its calling convention is not one for compute code";
  if (type->isVarArg())
    problem = "it has a variable number of arguments";
  if (attributes.hasAttrSomewhere(Attribute::InReg))
    problem = "it passes a value in scalar registers";

  result.attributes = attributes.getRetAttrs();
  if (!type->getReturnType()->isVoidTy())
    split(type->getReturnType(), layout, result);
  if ((returnsInMemory = result.words.size() > resultVGPRs))
    result.words.clear();
  for (auto [index, word] : enumerate(result.words))
    word.place = index;

  auto takeStack = [&](unsigned size, Align alignment) {
    unsigned place = alignTo(stackBytes, std::max(alignment, Align(4)));
    stackBytes = place + alignTo(std::max(size, 1u), 4);
    return place;
  };
  unsigned nextVGPR = returnsInMemory;
  for (auto [index, parameter] : enumerate(type->params())) {
    Value &argument = arguments.emplace_back();
    argument.attributes = attributes.getParamAttrs(index);
    if (Type *copied = argument.attributes.getByValType()) {
      argument.copySize = layout.getTypeAllocSize(copied);
      argument.copyPlace = takeStack(
          argument.copySize, layout.getValueOrABITypeAlignment(
                                 argument.attributes.getAlignment(), copied));
      continue;
    }
    split(parameter, layout, argument);
    for (Word &word : argument.words) {
      word.isOnStack = nextVGPR == argumentVGPRs;
      word.place = word.isOnStack ? takeStack(4, Align(4)) : nextVGPR++;
    }
  }
}
