//===- Descriptors.cpp - Memrefs that a pointer cannot stand for ----------===//
//
// Upstream passes all memrefs of a module in one way. Here it is told to use
// bare pointers, after each memref that needs more has become its descriptor.
//
//===----------------------------------------------------------------------===//

#include "Expansion.h"

#include "mlir/Conversion/LLVMCommon/MemRefBuilder.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"

using namespace mlir;
using namespace gcn::frontend;

bool gcn::frontend::fitsBarePointer(Type type) {
  auto memref = dyn_cast<MemRefType>(type);
  return memref && memref.hasStaticShape() && memref.getLayout().isIdentity();
}

static bool needsDescriptor(Type type) {
  return isa<BaseMemRefType>(type) && !fitsBarePointer(type);
}

/// A result is one struct.
static SmallVector<Type> convertResults(TypeRange results,
                                        const DeviceTypes &types) {
  return llvm::map_to_vector(results, [&](Type type) {
    return needsDescriptor(type) ? types.convertType(type) : type;
  });
}

static LogicalResult check(Type type, Location loc, const DeviceTypes &types) {
  auto memref = dyn_cast<MemRefType>(type);
  if (!needsDescriptor(type) ||
      (memref && memref.isStrided() && types.convertType(type)))
    return success();
  return emitError(loc) << "a function cannot take or give " << type
                        << "; give it a rank and a strided layout";
}

/// func(%m : memref<?xf32>) -> func(%allocated, %aligned, %offset, %size, ...)
static LogicalResult expandSignature(FunctionOpInterface function,
                                     const DeviceTypes &types) {
  for (Type result : function.getResultTypes())
    if (failed(check(result, function.getLoc(), types)))
      return failure();
  function.setType(
      function.cloneTypeWith(function.getArgumentTypes(),
                             convertResults(function.getResultTypes(), types)));

  for (unsigned at : llvm::reverse(llvm::seq(function.getNumArguments()))) {
    Type type = function.getArgumentTypes()[at];
    Location loc = function.isExternal() ? function.getLoc()
                                         : function.getArgument(at).getLoc();
    if (failed(check(type, loc, types)))
      return failure();
    if (!needsDescriptor(type))
      continue;
    auto memref = cast<MemRefType>(type);
    SmallVector<Type, 5> fields =
        types.getMemRefDescriptorFields(memref, /*unpackAggregates=*/true);
    // Promises such as llvm.noalias are about the aligned pointer.
    SmallVector<DictionaryAttr> promises(fields.size());
    promises[1] = function.getArgAttrDict(at);
    if (failed(function.insertArguments(
            SmallVector<unsigned>(fields.size(), at + 1), fields, promises,
            SmallVector<Location>(fields.size(), loc))))
      return failure();
    if (!function.isExternal()) {
      Expander b(&function.front().front());
      function.getArgument(at).replaceAllUsesWith(
          b.castTo(memref, MemRefDescriptor::pack(b, loc, types, memref,
                                                  function.getArguments().slice(
                                                      at + 1, fields.size()))));
    }
    if (failed(function.eraseArgument(at)))
      return failure();
  }
  return success();
}

static void expandCall(func::CallOp call, const DeviceTypes &types) {
  Expander b(call);
  SmallVector<Value> arguments;
  for (Value operand : call.getOperands())
    if (Type type = operand.getType(); needsDescriptor(type))
      MemRefDescriptor::unpack(b, call.getLoc(),
                               b.castTo(types.convertType(type), operand),
                               cast<MemRefType>(type), arguments);
    else
      arguments.push_back(operand);
  call->setOperands(arguments);

  b.setInsertionPointAfter(call);
  for (Value result : call.getResults())
    if (Type type = result.getType(); needsDescriptor(type)) {
      result.setType(types.convertType(type));
      Value memref = b.castTo(type, result);
      result.replaceAllUsesExcept(memref, memref.getDefiningOp());
    }
}

static void expandReturn(Operation *op, const DeviceTypes &types) {
  if (!isa<func::ReturnOp, gpu::ReturnOp>(op))
    return;
  for (auto [operand, type] : llvm::zip_equal(
           op->getOpOperands(), convertResults(op->getOperandTypes(), types)))
    operand.set(Expander(op).castTo(type, operand.get()));
}

LogicalResult gcn::frontend::expandDescriptors(Operation *module) {
  DeviceTypes types(module);
  for (Operation &op : module->getRegion(0).front())
    if (isa<func::FuncOp, gpu::GPUFuncOp>(op) &&
        failed(expandSignature(cast<FunctionOpInterface>(op), types)))
      return failure();
  expandEach<func::CallOp>(module,
                           [&](func::CallOp op) { expandCall(op, types); });
  expandEach<Operation *>(module,
                          [&](Operation *op) { expandReturn(op, types); });
  return success();
}
