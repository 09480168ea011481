//===- Translator.cpp - One function, instruction by instruction ----------===//

#include "Translator.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/Constants.h"
#include "llvm/Support/AMDGPUAddrSpace.h"
#include "llvm/Target/TargetMachine.h"

using namespace gcn;
using namespace gcn::banking;
using namespace llvm;

unsigned banking::getNumElements(Type *type) {
  auto *vector = dyn_cast<FixedVectorType>(type);
  return vector ? vector->getNumElements() : 1;
}

unsigned banking::getNumBytes(Type *type, const DataLayout &layout) {
  if (type->isArrayTy())
    return type->getArrayNumElements() *
           getNumBytes(type->getArrayElementType(), layout);
  if (!type->isStructTy())
    return getNumElements(type) *
           layout.getTypeStoreSize(type->getScalarType());
  unsigned size = 0;
  for (Type *member : type->subtypes())
    size += getNumBytes(member, layout);
  return size;
}

Translator::Translator(const Function &function, FuncOp func,
                       const ModuleFacts &module, const Analyses &analyses,
                       const FunctionLayout &layout, const KernelInputs &inputs,
                       Refusal &refusal)
    : build(func, analyses.dominance, analyses.loops), integers(build),
      maths(build, function.getDenormalMode(APFloat::IEEEsingle())),
      function(function), layout(layout), func(func), module(module),
      analyses(analyses), inputs(inputs), dataLayout(function.getDataLayout()),
      refusal(refusal), fusesFloatOps(module.machine.Options.AllowFPOpFusion ==
                                      FPOpFusion::Fast) {}

std::string banking::getNameInMessages(const Instruction &op) {
  auto *call = dyn_cast<CallBase>(&op);
  const Function *callee = call ? call->getCalledFunction() : nullptr;
  return callee ? ((callee->isIntrinsic() ? "" : "call @") + callee->getName())
                      .str()
                : op.getOpcodeName();
}

void Translator::refuse(const Twine &reason) {
  if (!refusal)
    refusal = {build.loc,
               current ? getNameInMessages(*current) : function.getName().str(),
               reason.str()};
}

static std::string print(Type *type) {
  std::string text;
  raw_string_ostream(text) << *type;
  return text;
}

bool Translator::checkType(Type *type) {
  using namespace AMDGPUAS;
  constexpr uint64_t largestValue = 4096;
  bool isKnown = type->isIntegerTy() || type->is16bitFPTy() ||
                 type->isFloatTy() || type->isDoubleTy();
  if (type->isPointerTy())
    isKnown = is_contained({FLAT_ADDRESS, GLOBAL_ADDRESS, LOCAL_ADDRESS,
                            CONSTANT_ADDRESS, PRIVATE_ADDRESS, BUFFER_RESOURCE},
                           type->getPointerAddressSpace());
  else if (isa<FixedVectorType, ArrayType, StructType>(type))
    isKnown =
        all_of(type->subtypes(), [&](Type *part) { return checkType(part); }) &&
        dataLayout.getTypeStoreSize(type) <= largestValue;
  else if (type->isVoidTy() || type->isLabelTy() || type->isMetadataTy() ||
           type->isTokenTy())
    return true;
  if (!isKnown)
    refuse("no registers hold a " + print(type));
  return isKnown;
}

bool Translator::checkWidth(Type *type, unsigned widest) {
  if (dataLayout.getTypeSizeInBits(type->getScalarType()) <= widest)
    return true;
  refuse("it is done for at most " + Twine(widest) + " bits, not for " +
         print(type));
  return false;
}

//===----------------------------------------------------------------------===//
// Values
//===----------------------------------------------------------------------===//

void Translator::appendConstant(const Constant &constant, Bytes &out) {
  Type *type = constant.getType();
  unsigned size = getSize(type);
  if (isa<UndefValue>(constant))
    return out.append(size, {});
  if (auto *expression = dyn_cast<ConstantExpr>(&constant)) {
    Instruction *copy = expression->getAsInstruction();
    translate(*copy);
    append_range(out, get(copy));
    values.erase(copy);
    return copy->deleteValue();
  }
  if (type->isAggregateType() || type->isVectorTy()) {
    for (unsigned index = 0;
         const Constant *part = constant.getAggregateElement(index); ++index)
      appendConstant(*part, out);
    return;
  }
  if (auto *global = dyn_cast<GlobalValue>(&constant))
    return appendBytes(out, getAddress(*global), size);
  APInt bits(8 * size, 0);
  if (auto *integer = dyn_cast<ConstantInt>(&constant))
    bits = integer->getValue().zext(8 * size);
  else if (auto *real = dyn_cast<ConstantFP>(&constant))
    bits = real->getValue().bitcastToAPInt();
  else if (!isa<ConstantPointerNull>(constant))
    refuse("it uses a kind of constant that has no translation");
  if (type->isIntegerTy(1))
    return out.push_back({build.constant(bits.getZExtValue(), s1)});
  for (unsigned at = 0; at < size; at += 4) {
    unsigned count = std::min(size - at, 4u);
    appendBytes(out,
                build.constant(bits.extractBitsAsZExtValue(8 * count, 8 * at)),
                count);
  }
}

ArrayRef<Byte> Translator::get(const Value *value) {
  if (auto found = values.find(value); found != values.end())
    return found->second;
  // Only a refusal leaves an instruction without a value.
  Bytes bytes;
  if (auto *constant = dyn_cast<Constant>(value))
    appendConstant(*constant, bytes);
  bytes.resize(getSize(value->getType()));
  ArrayRef<Byte> kept = ArrayRef(bytes).copy(arena);
  // An address is computed where it is needed.
  if (isa<ConstantData>(value))
    values[value] = kept;
  return kept;
}

Shape Translator::getShapeOf(Type *type) const {
  if (type->isIntegerTy(1))
    return s1;
  if (type->getScalarType()->isHalfTy() && getNumElements(type) <= 2)
    return getNumElements(type) == 1 ? s16 : v2s16;
  return Shape::scalar(8 * alignTo(getSize(type), 4));
}

Reg Translator::getWhole(const Value *value) {
  return build.gather(get(value), getShapeOf(value->getType()));
}

void Translator::define(const Value &value, ArrayRef<Byte> bytes) {
  values[&value] = bytes.copy(arena);
}

void Translator::define(const Value &value, Reg whole) {
  Bytes bytes;
  appendBytes(bytes, whole, getSize(value.getType()));
  define(value, bytes);
}

void Translator::mapElements(const Instruction &op, unsigned arity,
                             function_ref<void(Operands, Bytes &)> map,
                             unsigned step) {
  SmallVector<ArrayRef<Byte>, 3> whole, parts(arity);
  unsigned count = 1;
  for (unsigned index = 0; index < arity; ++index) {
    whole.push_back(get(op.getOperand(index)));
    count = std::max(count, getNumElements(op.getOperand(index)->getType()));
  }
  Bytes result;
  for (unsigned element = 0; element < count; element += step) {
    for (unsigned index = 0; index < arity; ++index) {
      unsigned size = whole[index].size() / count;
      parts[index] =
          op.getOperand(index)->getType()->isVectorTy()
              ? whole[index].drop_front(element * size).take_front(step * size)
              : whole[index];
    }
    map(parts, result);
  }
  define(op, result);
}

//===----------------------------------------------------------------------===//
// Instructions
//===----------------------------------------------------------------------===//

void Translator::translate(const Instruction &op) {
  if (!checkType(op.getType()) ||
      !all_of(op.operand_values(), [&](const Value *operand) {
        return isa<Instruction>(operand) || checkType(operand->getType());
      }))
    return;
  switch (op.getOpcode()) {
  case Instruction::PHI:
    return;
  case Instruction::Br:
    return translateBranch(cast<BranchInst>(op));
  case Instruction::Ret:
    return translateReturn(cast<ReturnInst>(op));
  case Instruction::Unreachable:
    build.emit(opcode::S_ENDPGM, {}, {});
    return;
  case Instruction::ICmp:
  case Instruction::FCmp:
    return translateCompare(cast<CmpInst>(op));
  case Instruction::Select:
    return translateSelect(op);
  case Instruction::BitCast:
  case Instruction::ExtractElement:
  case Instruction::ExtractValue:
  case Instruction::Freeze:
  case Instruction::InsertElement:
  case Instruction::InsertValue:
  case Instruction::ShuffleVector:
    return translateRearrangement(op);
  case Instruction::Alloca:
    return translateAlloca(cast<AllocaInst>(op));
  case Instruction::GetElementPtr:
    return translateElementAddress(cast<GetElementPtrInst>(op));
  case Instruction::AddrSpaceCast:
    return translateSpaceCast(op);
  case Instruction::Load:
    return translateLoad(cast<LoadInst>(op));
  case Instruction::Store:
    return translateStore(cast<StoreInst>(op));
  case Instruction::AtomicCmpXchg:
  case Instruction::AtomicRMW:
    return translateAtomic(op);
  case Instruction::Fence:
    return translateFence(cast<FenceInst>(op));
  case Instruction::Call:
    return translateCall(cast<CallInst>(op));
  default:
    if (auto *conversion = dyn_cast<CastInst>(&op))
      return translateCast(*conversion);
    if (!op.isBinaryOp() && !op.isUnaryOp())
      return refuse("GPU code cannot do that");
    return op.getType()->isFPOrFPVectorTy() ? translateFloat(op)
                                            : translateInteger(op);
  }
}

void Translator::run(function_ref<mlir::Location(const Instruction &)> locate) {
  mlir::Region &body = func.getBody();
  body.front().clear();
  ReversePostOrderTraversal<const Function *> order(&function);
  for (const BasicBlock *block : order)
    build.addBlock(*block, block->isEntryBlock() ? &body.front()
                                                 : &body.emplaceBlock());
  build.changesMode = layout.writesHardwareRegisters;
  findReconvergence();

  findVectorValues();
  for (const BasicBlock *block : order)
    createSlots(*block);

  build.enter(function.getEntryBlock());
  readInputs();
  if (func.getKernel())
    readArguments();
  else
    receiveArguments();
  for (const BasicBlock *block : order) {
    build.loc = locate(*block->getFirstNonPHIIt());
    enterBlock(*block);
    for (const Instruction &op : *block) {
      if (refusal)
        return;
      for (const DbgVariableRecord &record :
           filterDbgVars(op.getDbgRecordRange()))
        if (!record.isDbgDeclare())
          noteAssignment(record);
      current = &op;
      build.loc = locate(op);
      translate(op);
    }
  }
  if (refusal)
    return;
  if (!func.getKernel())
    preserveNamedSGPRs();
  attachAssignments();
  eraseDeadCode(func);
}
