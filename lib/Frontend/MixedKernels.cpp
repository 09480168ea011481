//===- MixedKernels.cpp - Machine instructions in ordinary code -----------===//
//
// Between the calls, a register is an integer of its width.
//
//===----------------------------------------------------------------------===//

#include "Readers.h"
#include "gcn/Dialect/Spelling.h"
#include "gcn/Frontend/LLVMIR.h"
#include "gcn/Machine/Chip.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Interfaces/DataLayoutInterfaces.h"
#include "llvm/MC/MCInstrDesc.h"

using namespace gcn;
using namespace mlir;

namespace {
class Outliner {
public:
  Outliner(Operation *module, Block &insts)
      : module(module), builder(module->getContext()), insts(insts),
        count(llvm::range_size(insts.getOps<InstOp>())) {}
  LogicalResult outline(Operation *op);

private:
  Type getInteger(Type reg) { return builder.getIntegerType(getBits(reg)); }
  Value makeOperand(Location loc, Type type);
  Value resize(Location loc, Value value, Type type);
  SmallVector<Value> call(Operation *inst, ValueRange arguments,
                          ArrayRef<Type> results, bool isPure);
  LogicalResult outlineInst(InstOp inst);
  FailureOr<Value> lowerCast(CastOp cast);

  Operation *module;
  OpBuilder builder;
  Block &insts;
  unsigned count;
  DenseMap<Value, Value> integers;
};
} // namespace

/// Gives an operand of a kept instruction its type.
Value Outliner::makeOperand(Location loc, Type type) {
  auto end = OpBuilder::atBlockEnd(&insts);
  return UnrealizedConversionCastOp::create(end, loc, type, ValueRange())
      .getResult(0);
}

Value Outliner::resize(Location loc, Value value, Type type) {
  if (value.getType() == type)
    return value;
  if (value.getType().getIntOrFloatBitWidth() < type.getIntOrFloatBitWidth())
    return LLVM::ZExtOp::create(builder, loc, type, value);
  return LLVM::TruncOp::create(builder, loc, type, value);
}

SmallVector<Value> Outliner::call(Operation *inst, ValueRange arguments,
                                  ArrayRef<Type> results, bool isPure) {
  MLIRContext *context = builder.getContext();
  Location loc = inst->getLoc();
  Type returned = results.empty() ? LLVM::LLVMVoidType::get(context)
                  : results.size() == 1
                      ? results[0]
                      : LLVM::LLVMStructType::getLiteral(context, results);
  auto top = OpBuilder::atBlockBegin(&module->getRegion(0).front());
  auto callee = LLVM::LLVMFuncOp::create(
      top, loc, (inlineInstPrefix + Twine(count++)).str(),
      LLVM::LLVMFunctionType::get(returned,
                                  llvm::to_vector(arguments.getTypes())));
  callee.setConvergent(true);
  callee.setNoUnwind(true);
  callee.setWillReturn(true);
  if (isPure)
    callee.setMemoryEffectsAttr(LLVM::MemoryEffectsAttr::get(
        context, SmallVector<LLVM::ModRefInfo>(6, LLVM::ModRefInfo::NoModRef)));
  Value whole =
      LLVM::CallOp::create(builder, loc, callee, arguments).getResult();
  SmallVector<Value> values;
  for (auto [index, type] : llvm::enumerate(results)) {
    Value value =
        results.size() == 1
            ? whole
            : LLVM::ExtractValueOp::create(builder, loc, whole, int64_t(index));
    // This tells the analysis of divergence what a scalar register is.
    if (!isVector(inst->getResult(index).getType()) && !type.isInteger(1))
      value = LLVM::CallIntrinsicOp::create(
                  builder, loc, type,
                  builder.getStringAttr("llvm.amdgcn.readfirstlane"), value)
                  .getResult(0);
    values.push_back(value);
  }
  return values;
}

LogicalResult Outliner::outlineInst(InstOp inst) {
  const llvm::MCInstrDesc &desc = inst.getDesc();
  if (desc.isTerminator() || desc.isCall() || desc.isPreISelOpcode() ||
      inst.writesExec())
    return inst.emitOpError("cannot stand in an ordinary function, whose "
                            "control flow is the compiler's");
  describeAccess(inst);
  IRMapping operands;
  SmallVector<Value> arguments;
  for (Value operand : inst->getOperands()) {
    auto view = dyn_cast<SubType>(operand.getType());
    if (view && view.getPart().getSize() % 2)
      return inst.emitOpError(
          "reads half a register, and here values have whole ones");
    operands.map(operand, makeOperand(inst.getLoc(), operand.getType()));
    arguments.push_back(integers.lookup(operand));
  }
  bool isPure =
      !desc.mayLoad() && !desc.mayStore() && !desc.hasUnmodeledSideEffects();
  auto results = llvm::map_to_vector(
      inst->getResultTypes(), [&](Type type) { return getInteger(type); });
  Operation *kept = OpBuilder::atBlockEnd(&insts).clone(*inst, operands);
  for (auto [result, value] : llvm::zip_equal(
           inst->getResults(), call(kept, arguments, results, isPure)))
    integers[result] = value;
  return success();
}

static unsigned getPlainBits(Type type) {
  if (auto pointer = dyn_cast<LLVM::LLVMPointerType>(type))
    return Shape::pointer(pointer.getAddressSpace()).getBits();
  if (auto vector = dyn_cast<VectorType>(type))
    return vector.getRank() == 1 && !vector.isScalable() &&
                   vector.getElementType().isIntOrFloat()
               ? vector.getNumElements() * getPlainBits(vector.getElementType())
               : 0;
  return type.isIntOrFloat() && LLVM::isCompatibleType(type)
             ? type.getIntOrFloatBitWidth()
             : 0;
}

FailureOr<Value> Outliner::lowerCast(CastOp cast) {
  Location loc = cast.getLoc();
  bool entersRegister = isa<RegType>(cast.getType());
  Type reg = entersRegister ? cast.getType() : cast.getSource().getType();
  Type plain = entersRegister ? cast.getSource().getType() : cast.getType();
  Value source =
      entersRegister ? cast.getSource() : integers.lookup(cast.getSource());
  unsigned bits = getPlainBits(plain);
  if (plain.isInteger(1) && !isVector(reg) && getBits(reg) <= 64 &&
      isa<RegType>(reg)) {
    auto end = OpBuilder::atBlockEnd(&insts);
    return call(buildCopy(end, loc, reg, makeOperand(loc, reg)).getDefiningOp(),
                source, entersRegister ? getInteger(reg) : plain, true)
        .front();
  }
  if (bits != getBits(reg) &&
      !(getBits(reg) == 32 && (bits == 8 || bits == 16)))
    return cast.emitOpError() << "cannot hold " << plain << " in " << reg;
  Type integer = builder.getIntegerType(bits);
  bool isPointer = isa<LLVM::LLVMPointerType>(plain);
  if (entersRegister)
    return resize(
        loc,
        isPointer
            ? Value(LLVM::PtrToIntOp::create(builder, loc, integer, source))
            : LLVM::BitcastOp::create(builder, loc, integer, source),
        getInteger(reg));
  source = resize(loc, source, integer);
  return isPointer
             ? Value(LLVM::IntToPtrOp::create(builder, loc, plain, source))
             : LLVM::BitcastOp::create(builder, loc, plain, source);
}

LogicalResult Outliner::outline(Operation *op) {
  builder.setInsertionPoint(op);
  for (Value result : op->getResults()) {
    if (getPhysReg(result) || isa<ValType>(result.getType()))
      return op->emitOpError("has a result of a type that only a gcn.func can "
                             "have; here each takes a class");
    for (Operation *user : result.getUsers())
      if (isa<RegType, SubType>(result.getType()) &&
          user->getDialect() != op->getDialect())
        return user->emitOpError(
            "takes a register; gcn.cast makes an ordinary value of it");
  }
  for (Value operand : op->getOperands())
    if (isa<RegType, SubType, ValType>(operand.getType()) &&
        !integers.contains(operand))
      return op->emitOpError(
          "reads a register that no gcn op above it defines");
  if (auto inst = dyn_cast<InstOp>(op))
    return outlineInst(inst);
  if (auto cast = dyn_cast<CastOp>(op)) {
    FailureOr<Value> value = lowerCast(cast);
    if (succeeded(value) && isa<RegType>(cast.getType()))
      integers[cast] = *value;
    else if (succeeded(value))
      cast.replaceAllUsesWith(*value);
    return value;
  }
  auto view =
      isa<SubOp>(op) ? dyn_cast<SubType>(op->getResult(0).getType()) : nullptr;
  if (!view)
    return op->emitOpError("cannot stand in an ordinary function");
  Value whole = integers.lookup(op->getOperand(0));
  Value offset = LLVM::ConstantOp::create(
      builder, op->getLoc(), whole.getType(), 16 * view.getPart().getOffset());
  integers[op->getResult(0)] = resize(
      op->getLoc(), LLVM::LShrOp::create(builder, op->getLoc(), whole, offset),
      getInteger(view));
  return success();
}

LogicalResult gcn::outlineInstructions(Unit &unit, Operation *module) {
  if (failed(resolveSpellings(
          module, cantFail(Chip::get(unit.target.chip, unit.target.features)))))
    return failure();
  SmallVector<Operation *> ops;
  module->walk([&](Operation *op) {
    if (isa_and_present<GCNDialect>(op->getDialect()))
      ops.push_back(op);
  });
  if (ops.empty())
    return success();
  module->getContext()->loadDialect<LLVM::LLVMDialect>();
  if (!unit.inlineInsts)
    unit.inlineInsts = mlir::ModuleOp::create(ops.front()->getLoc());
  Outliner outliner(module, *unit.inlineInsts->getBody());
  if (!llvm::all_of(
          ops, [&](Operation *op) { return succeeded(outliner.outline(op)); }))
    return failure();
  for (Operation *op : llvm::reverse(ops))
    op->erase();
  return success();
}
