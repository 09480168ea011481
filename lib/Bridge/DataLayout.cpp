//===- DataLayout.cpp - Changing a layout without moving data -------------===//
//
// Layouts differ with each front end and each release of LLVM, mostly in types
// that a module never puts into memory. So types are compared, not layouts.
//
//===----------------------------------------------------------------------===//

#include "gcn/Bridge/DataLayout.h"

#include "llvm/IR/AutoUpgrade.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"

using namespace llvm;
using namespace gcn;

namespace {
/// Finds a type that a module has in memory, and on which two layouts disagree.
class Comparison {
public:
  Comparison(const DataLayout &own, const DataLayout &other)
      : own(own), other(other) {}

  Type *findMovedType(const Module &module);

private:
  void visit(Type *type);
  void visit(AttributeList attributes);
  void visit(const User &user);
  void visitKernelArguments(const Function &kernel);

  const DataLayout &own, &other;
  SmallPtrSet<const void *, 32> seen;
  SmallVector<const Constant *> constants;
  Type *moved = nullptr;
};
} // namespace

void Comparison::visit(Type *type) {
  if (moved || !type->isSized() || !seen.insert(type).second)
    return;
  auto *record = dyn_cast<StructType>(type);
  if (own.getTypeSizeInBits(type) != other.getTypeSizeInBits(type) ||
      own.getTypeAllocSize(type) != other.getTypeAllocSize(type) ||
      (record && own.getStructLayout(record)->getMemberOffsets() !=
                     other.getStructLayout(record)->getMemberOffsets()))
    moved = type;
  for (Type *part : type->subtypes())
    visit(part);
}

void Comparison::visit(AttributeList attributes) {
  for (AttributeSet set : attributes)
    for (Attribute attribute : set)
      if (attribute.isTypeAttribute())
        visit(attribute.getValueAsType());
}

void Comparison::visit(const User &user) {
  if (auto *address = dyn_cast<GEPOperator>(&user))
    visit(address->getSourceElementType());
  else if (auto *slot = dyn_cast<AllocaInst>(&user))
    visit(slot->getAllocatedType());
  else if (auto *call = dyn_cast<CallBase>(&user))
    visit(call->getAttributes());
  else if (auto *instruction = dyn_cast<Instruction>(&user))
    if (Type *accessed = instruction->getAccessType())
      visit(accessed);
  for (const Value *operand : user.operands())
    if (isa<ConstantExpr, ConstantAggregate>(operand) &&
        seen.insert(operand).second)
      constants.push_back(cast<Constant>(operand));
}

/// The host packs them as the fields of a record.
void Comparison::visitKernelArguments(const Function &kernel) {
  uint64_t offset = 0;
  for (const Argument &argument : kernel.args()) {
    bool isByRef = argument.hasByRefAttr();
    Type *type = isByRef ? argument.getParamByRefType() : argument.getType();
    if (!type->isSized())
      continue;
    visit(type);
    MaybeAlign given = isByRef ? argument.getParamAlign() : std::nullopt;
    uint64_t place =
        alignTo(offset, own.getValueOrABITypeAlignment(given, type));
    if (place != alignTo(offset, other.getValueOrABITypeAlignment(given, type)))
      moved = type;
    offset = place + own.getTypeAllocSize(type).getKnownMinValue();
  }
}

Type *Comparison::findMovedType(const Module &module) {
  for (const GlobalVariable &global : module.globals()) {
    visit(global.getValueType());
    visit(global);
  }
  for (const Function &function : module) {
    visit(function.getAttributes());
    if (function.getCallingConv() == CallingConv::AMDGPU_KERNEL)
      visitKernelArguments(function);
    for (const Instruction &instruction : instructions(function))
      visit(instruction);
  }
  while (!constants.empty())
    visit(*constants.pop_back_val());
  return moved;
}

/// Adds the address spaces that an older LLVM did not have.
static Expected<DataLayout> getOwnLayout(const Module &module) {
  return DataLayout::parse(UpgradeDataLayoutString(
      module.getDataLayoutStr(), module.getTargetTriple().str()));
}

Error gcn::changeDataLayout(Module &module, const DataLayout &layout) {
  if (!module.getDataLayoutStr().empty() && module.getDataLayout() != layout) {
    Expected<DataLayout> own = getOwnLayout(module);
    if (!own)
      return own.takeError();
    if (own->isBigEndian())
      return createStringError("the module's data layout is big-endian");
    // The bodies of a library are read only for this, if at all.
    if (*own != layout)
      if (Error error = module.materializeAll())
        return error;
    if (Type *type = Comparison(*own, layout).findMovedType(module)) {
      std::string name;
      raw_string_ostream(name) << *type;
      return createStringError(
          "the module's data layout places '" + name +
          "' otherwise than the target's; spell out the padding, and use "
          "the layout \"" +
          layout.getStringRepresentation() + "\"");
    }
    // Accesses may count on the alignment that the layout gave a global.
    for (GlobalVariable &global : module.globals())
      if (global.getValueType()->isSized() &&
          own->getPreferredAlign(&global) > layout.getPreferredAlign(&global))
        global.setAlignment(own->getPreferredAlign(&global));
  }
  module.setDataLayout(layout);
  return Error::success();
}
