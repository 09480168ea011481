//===- Collectives.cpp - Ops of the gpu dialect, in LLVM IR ---------------===//

#include "Collectives.h"

#include "llvm/IR/Module.h"

using namespace llvm;
using namespace gcn::fuzz;

static constexpr StringRef names[] = {"gpu.subgroup_reduce", "gpu.all_reduce",
                                      "gpu.shuffle"};

StringRef Collective::getName() const { return names[kind]; }

// The function's name is the op's and then the type. The detail is the last
// operand.
Value *Collective::create(Builder &builder, ArrayRef<Value *> operands) const {
  SmallVector<Value *> all(operands);
  all.push_back(builder.getInt8(detail));
  SmallVector<Type *> types;
  for (Value *operand : all)
    types.push_back(operand->getType());
  Type *result = kind == Shuffle
                     ? StructType::get(types[0], builder.getInt1Ty())
                     : types[0];
  std::string name;
  raw_string_ostream(name) << getName() << '.' << *types[0];
  CallInst *call = builder.CreateCall(
      builder.GetInsertBlock()->getModule()->getOrInsertFunction(
          name, FunctionType::get(result, types, false)),
      all);
  call->setDoesNotAccessMemory();
  return call;
}

std::optional<Collective> Collective::get(const Instruction &instruction) {
  auto *call = dyn_cast<CallInst>(&instruction);
  if (!call || call->getIntrinsicID())
    return std::nullopt;
  const StringRef *name =
      find(names, call->getCalledOperand()->getName().rsplit('.').first);
  if (name == std::end(names))
    return std::nullopt;
  return Collective{
      Kind(name - names),
      uint8_t(cast<ConstantInt>(call->arg_end()[-1])->getZExtValue())};
}
