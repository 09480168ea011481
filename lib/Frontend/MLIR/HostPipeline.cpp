//===- HostPipeline.cpp - Upstream's passes for the host's code -----------===//

#include "gcn/Frontend/MLIR.h"

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/ComplexToStandard/ComplexToStandard.h"
#include "mlir/Conversion/GPUCommon/GPUCommonPass.h"
#include "mlir/Conversion/ReconcileUnrealizedCasts/ReconcileUnrealizedCasts.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Conversion/VectorToLLVM/ConvertVectorToLLVMPass.h"
#include "mlir/Conversion/VectorToSCF/VectorToSCF.h"
#include "mlir/Dialect/Affine/Transforms/Passes.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/GPU/Transforms/Passes.h"
#include "mlir/Dialect/Linalg/Passes.h"
#include "mlir/Dialect/MemRef/Transforms/Passes.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassManager.h"

using namespace mlir;

/// gpu.memcpy ... -> the same on a stream of its own, and a wait for that
static void putOnStream(gpu::AsyncOpInterface op) {
  auto allocation = dyn_cast<gpu::AllocOp>(*op);
  if (op.getAsyncToken() ||
      !(allocation ? !allocation.getHostShared()
                   : isa<gpu::DeallocOp, gpu::MemcpyOp, gpu::MemsetOp>(op)))
    return;
  ImplicitLocOpBuilder b(op.getLoc(), op);
  Type token = b.getType<gpu::AsyncTokenType>();
  if (!op.getAsyncDependencies().empty())
    gpu::WaitOp::create(b, Type(), op.getAsyncDependencies());
  ValueRange operands =
      op->getOperands().drop_front(op.getAsyncDependencies().size());
  Value stream = gpu::WaitOp::create(b, token, ValueRange()).getAsyncToken();
  Operation *queued;
  if (allocation)
    queued = gpu::AllocOp::create(b, allocation.getType(), token, stream,
                                  allocation.getDynamicSizes(),
                                  allocation.getSymbolOperands());
  else
    queued = b.create(
        op.getLoc(), op->getName().getIdentifier(),
        llvm::to_vector(llvm::concat<Value>(ValueRange(stream), operands)),
        token);
  gpu::WaitOp::create(b, Type(), queued->getResults().back());
  op->replaceAllUsesWith(queued->getResults().drop_back());
  op->erase();
}

namespace {
/// gpu-to-llvm takes these ops only on a stream. gpu-async-region would also
/// put those there that it takes only without one.
struct UseStreamsPass : PassWrapper<UseStreamsPass, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(UseStreamsPass)

  StringRef getArgument() const override { return "gcn-use-streams"; }
  void runOnOperation() override { getOperation()->walk(putOnStream); }
};
} // namespace

void gcn::addOutlining(OpPassManager &passes) {
  passes.addPass(createGpuLaunchSinkIndexComputationsPass());
  passes.addPass(createGpuKernelOutliningPass());
}

void gcn::addHostLowering(OpPassManager &passes) {
  passes.addPass(createConvertLinalgToLoopsPass());
  passes.addPass(createConvertComplexToStandardPass());
  passes.addPass(createConvertVectorToSCFPass());
  passes.addPass(memref::createExpandStridedMetadataPass());
  passes.addPass(affine::createAffineExpandIndexOpsPass());
  passes.addPass(createLowerAffinePass());
  passes.addPass(std::make_unique<UseStreamsPass>());
  passes.addPass(createSCFToControlFlowPass());
  passes.addPass(createConvertVectorToLLVMPass());
  passes.addPass(createGpuToLLVMConversionPass());
  passes.addPass(createReconcileUnrealizedCastsPass());
}
