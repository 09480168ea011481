//===- Variables.cpp - Debug records --------------------------------------===//

#include "Translator.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/DebugInfoMetadata.h"

using namespace gcn;
using namespace gcn::banking;
using namespace llvm;

/// The register and word that hold these bytes as they are, if any does.
static std::optional<std::pair<Reg, unsigned>> findWord(ArrayRef<Byte> bytes) {
  Byte first = bytes.front();
  if (!first.reg || getWidth(first.reg) == 1 || first.index % 4 ||
      !all_of(enumerate(bytes), [&](auto entry) {
        return entry.value().reg == first.reg &&
               entry.value().index == first.index + entry.index();
      }))
    return std::nullopt;
  return std::pair(first.reg, first.index / 4);
}

/// This must build no op, or else debug information would change the code.
void Translator::noteAssignment(const DbgVariableRecord &record) {
  // clang names the address space of the variable that the value once was in.
  unsigned space;
  const DIExpression *expression =
      DIExpression::extractAddressClass(record.getExpression(), space);
  if (!expression)
    expression = DIExpression::get(function.getContext(), {});
  auto assign = [&](const DIExpression *part) -> VariableAssignment & {
    DebugVariable target(record.getVariable(), part->getFragmentInfo(),
                         record.getDebugLoc().getInlinedAt());
    return assignments[record.getParent()].emplace_back(VariableAssignment{
        assignedWords.try_emplace(target, assignedWords.size()).first->second,
        module.links.addNode(record.getVariable()), module.links.addNode(part),
        module.links.addNode(record.getDebugLoc().get())});
  };
  const Value *value = record.hasArgList() || record.isKillLocation()
                           ? nullptr
                           : record.getVariableLocationOp(0);
  if (auto *number = dyn_cast_if_present<ConstantInt>(value);
      number && number->getBitWidth() <= 64) {
    VariableAssignment &assignment = assign(expression);
    assignment.value = VariableAssignment::constantValue;
    assignment.constant = number->getSExtValue();
    return;
  }
  ArrayRef<Byte> bytes =
      value && !isa<Constant>(value) ? values.lookup(value) : ArrayRef<Byte>();
  // Only these lie in their list of bytes as they do in memory.
  if (bytes.empty() || value->getType()->isAggregateType() ||
      (bytes.size() != 4 && expression->isComplex()) ||
      8 * bytes.size() > record.getFragmentSizeInBits().value_or(0)) {
    assign(DIExpression::convertToUndefExpression(expression));
    return;
  }
  for (unsigned at = 0; at < bytes.size(); at += 4) {
    ArrayRef<Byte> own = bytes.drop_front(at).take_front(4);
    VariableAssignment &assignment =
        assign(bytes.size() <= 4 ? expression
                                 : *DIExpression::createFragmentExpression(
                                       expression, 8 * at, 8 * own.size()));
    if (auto word = findWord(own)) {
      assignment.value = assignedValues.size();
      assignedValues.push_back(*word);
    }
  }
}

void Translator::attachAssignments() {
  for (auto [number, word] : enumerate(assignedValues))
    markValue(word.first, word.second, number);
  for (const auto &[block, list] : assignments)
    setAssignments(*build.getBlock(block), list);
}
