//===- HostLaunch.cpp - Launches that agree with their kernels ------------===//
//
// Upstream's gpu-to-llvm passes a memref as a descriptor or as a bare pointer,
// by an option and with no look at the kernel. A launch that has no memref left
// means the same under both settings.
//
//===----------------------------------------------------------------------===//

#include "Expansion.h"
#include "gcn/Frontend/MLIR.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace gcn::frontend;

void gcn::loadHostDialects(MLIRContext &context) {
  context.loadDialect<arith::ArithDialect, LLVM::LLVMDialect,
                      memref::MemRefDialect>();
}

static Value getAlignedPointer(Expander &b, Value memref) {
  Value address = arith::IndexCastUIOp::create(
      b, b.getI64Type(),
      memref::ExtractAlignedPointerAsIndexOp::create(b, memref));
  return LLVM::IntToPtrOp::create(b, LLVM::LLVMPointerType::get(b.getContext()),
                                  address);
}

/// Appends two pointers, the offset, the sizes and the strides. Only a free
/// would use the first pointer, so the aligned one stands in for it.
static void appendDescriptor(Expander &b, Value memref,
                             function_ref<Type(size_t)> getParameter,
                             SmallVectorImpl<Value> &arguments) {
  arguments.append(2, getAlignedPointer(b, memref));
  auto fields = memref::ExtractStridedMetadataOp::create(b, memref);
  for (Value field : fields->getResults().drop_front())
    arguments.push_back(
        arith::IndexCastOp::create(b, getParameter(arguments.size()), field));
}

/// launch_func args(%m : memref) -> launch_func args(%p : !llvm.ptr)
///
/// A kernel that its author has lowered may take descriptors for all memrefs,
/// or for none, which shows in the number of its parameters.
static LogicalResult adaptLaunch(gpu::LaunchFuncOp launch, Operation *kernel) {
  // A variadic function stands for machine code, and tells nothing.
  auto lowered = dyn_cast_if_present<LLVM::LLVMFuncOp>(kernel);
  if (lowered && lowered.isVarArg())
    lowered = nullptr;
  Expander b(launch);
  auto getParameter = [&](size_t at) -> Type {
    if (lowered && at < lowered.getNumArguments() &&
        lowered.getArgumentTypes()[at].isSignlessInteger())
      return lowered.getArgumentTypes()[at];
    return b.getIntegerType(DataLayout::closest(kernel ? kernel : launch)
                                .getTypeSizeInBits(b.getIndexType()));
  };
  SmallVector<Value> arguments;
  for (Value operand : launch.getKernelOperands()) {
    if (!isa<BaseMemRefType>(operand.getType())) {
      arguments.push_back(operand);
      continue;
    }
    auto type = dyn_cast<MemRefType>(operand.getType());
    bool isBare =
        lowered ? lowered.getNumArguments() == launch.getNumKernelOperands()
                : fitsBarePointer(operand.getType());
    if (!type || !type.isStrided() ||
        (isBare && !LLVMTypeConverter::canConvertToBarePtr(type)))
      return launch.emitOpError("has a kernel that takes a ")
             << (isBare ? "bare pointer" : "descriptor")
             << ", which cannot stand for " << operand.getType();
    if (isBare)
      arguments.push_back(getAlignedPointer(b, operand));
    else
      appendDescriptor(b, operand, getParameter, arguments);
  }
  auto fits = [](Value argument, Type parameter) {
    return !isa<IntegerType>(argument.getType()) || isa<IntegerType>(parameter);
  };
  if (lowered && !llvm::equal(arguments, lowered.getArgumentTypes(), fits))
    return launch.emitOpError()
           << "has arguments that match the " << lowered.getNumArguments()
           << " of its kernel neither as bare pointers nor as descriptors";
  launch.getKernelOperandsMutable().assign(arguments);
  return success();
}

LogicalResult gcn::adaptLaunches(Operation *module) {
  Operation *host = module->getParentOp();
  if (!host)
    return success();
  SymbolTable kernels(module);
  StringAttr name = SymbolTable::getSymbolName(module);
  WalkResult result = host->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (op != host && op->hasTrait<OpTrait::SymbolTable>())
      return WalkResult::skip();
    auto launch = dyn_cast<gpu::LaunchFuncOp>(op);
    if (!launch || launch.getKernelModuleName() != name)
      return WalkResult::advance();
    return WalkResult(
        adaptLaunch(launch, kernels.lookup(launch.getKernelName())));
  });
  return failure(result.wasInterrupted());
}
