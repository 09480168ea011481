//===- Lowering.cpp - From upstream dialects to llvm and rocdl ------------===//

#include "Lowering.h"

#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Vector/Transforms/LoweringPatterns.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/GPUToROCDL/GPUToROCDLPass.h"
#include "mlir/Conversion/ReconcileUnrealizedCasts/ReconcileUnrealizedCasts.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Conversion/VectorToSCF/VectorToSCF.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/GPU/Transforms/Passes.h"
#include "mlir/Dialect/Index/IR/IndexDialect.h"
#include "mlir/Dialect/MemRef/Transforms/Passes.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Target/LLVMIR/Dialect/All.h"

using namespace mlir;

const DialectRegistry &gcn::getUpstreamDialects() {
  static const DialectRegistry &registry = *[] {
    auto *all = new DialectRegistry;
    registerAllDialects(*all);
    registerAllExtensions(*all);
    registerAllToLLVMIRTranslations(*all);
    return all;
  }();
  return registry;
}

/// Expands the ops that upstream's conversion to ROCDL leaves to its callers.
static void expandCompoundOps(Operation *module) {
  using namespace vector;
  auto isCompound = [](Operation *op) {
    if (isa<BroadcastOp, CreateMaskOp, ConstantMaskOp>(op) &&
        cast<VectorType>(op->getResult(0).getType()).getRank() > 1)
      return true;
    return isa<arith::CeilDivSIOp, arith::CeilDivUIOp, arith::FloorDivSIOp,
               ContractionOp, MultiDimReductionOp, OuterProductOp, TransposeOp,
               ShapeCastOp, CreateMaskOp, ConstantMaskOp, StepOp, MaskOp,
               ScanOp, TransferReadOp, TransferWriteOp>(op);
  };
  SmallVector<Operation *> ops;
  module->walk([&](Operation *op) {
    if (isCompound(op))
      ops.push_back(op);
  });
  if (ops.empty())
    return;
  module->getContext()->loadDialect<VectorDialect>();
  RewritePatternSet patterns(module->getContext());
  arith::populateCeilFloorDivExpandOpsPatterns(patterns);
  populateVectorBroadcastLoweringPatterns(patterns);
  populateVectorContractLoweringPatterns(patterns,
                                         VectorContractLowering::OuterProduct);
  populateVectorMultiReductionLoweringPatterns(
      patterns, VectorMultiReductionLowering::InnerReduction);
  populateVectorTransposeLoweringPatterns(patterns,
                                          VectorTransposeLowering::EltWise);
  populateVectorShapeCastLoweringPatterns(patterns);
  populateVectorMaskOpLoweringPatterns(patterns);
  populateVectorMaskLoweringPatternsForSideEffectingOps(patterns);
  populateVectorMaskMaterializationPatterns(patterns,
                                            /*force32BitVectorIndices=*/false);
  populateVectorStepLoweringPatterns(patterns);
  populateVectorScanLoweringPatterns(patterns);
  populateVectorTransferLoweringPatterns(patterns, /*maxTransferRank=*/1);
  (void)applyOpPatternsGreedily(
      ops, std::move(patterns),
      GreedyRewriteConfig().setStrictness(
          GreedyRewriteStrictness::ExistingAndNewOps));
}

/// Upstream has no way from these to ROCDL, or one that calls the host's libc.
static void expandWaveOps(Operation *module, unsigned lanes) {
  MLIRContext *context = module->getContext();
  SmallVector<Operation *> ops;
  module->walk([&](Operation *op) {
    if (isa<gpu::SubgroupReduceOp, gpu::SubgroupIdOp, cf::AssertOp>(op))
      ops.push_back(op);
  });
  if (ops.empty())
    return;
  context
      ->loadDialect<arith::ArithDialect, index::IndexDialect, LLVM::LLVMDialect,
                    scf::SCFDialect, vector::VectorDialect>();
  RewritePatternSet patterns(context);
  populateGpuBreakDownSubgroupReducePatterns(
      patterns, /*maxShuffleBitwidth=*/32, /*benefit=*/2);
  populateGpuLowerSubgroupReduceToShufflePatterns(patterns, lanes);
  populateGpuLowerClusteredSubgroupReduceToShufflePatterns(patterns, lanes);
  populateGpuSubgroupIdPatterns(patterns);
  patterns.add(+[](cf::AssertOp check, PatternRewriter &rewriter) {
    auto test = scf::IfOp::create(rewriter, check.getLoc(), check.getArg(),
                                  /*withElseRegion=*/true);
    OpBuilder otherwise = test.getElseBodyBuilder();
    LLVM::Trap::create(otherwise, check.getLoc());
    rewriter.eraseOp(check);
    return success();
  });
  (void)applyOpPatternsGreedily(
      ops, std::move(patterns),
      GreedyRewriteConfig().setStrictness(
          GreedyRewriteStrictness::ExistingAndNewOps));
}

static LogicalResult checkArguments(gpu::GPUFuncOp kernel) {
  for (BlockArgument argument :
       kernel.getArguments().take_front(kernel.getNumArguments())) {
    auto memref = dyn_cast<BaseMemRefType>(argument.getType());
    auto ranked = dyn_cast<MemRefType>(argument.getType());
    SmallVector<int64_t> strides;
    int64_t offset;
    if (memref &&
        !(ranked && ranked.hasStaticShape() &&
          succeeded(ranked.getStridesAndOffset(strides, offset)) &&
          ShapedType::isStatic(offset) && ShapedType::isStaticShape(strides)))
      return emitError(argument.getLoc())
             << "a memref is passed as a bare pointer, so its shape and layout "
                "must be static, and those of "
             << memref << " are not";
  }
  return success();
}

LogicalResult gcn::lowerToROCDL(Operation *module, StringRef chip,
                                unsigned lanes) {
  // A module that its author has lowered stays as it is.
  if (ScopedDiagnosticHandler silence(module->getContext(),
                                      [](Diagnostic &) {});
      succeeded(checkLowered(module)))
    return success();
  for (auto function : module->getRegion(0).getOps<gpu::GPUFuncOp>())
    if (failed(checkArguments(function)))
      return failure();

  PassManager loops(module->getName());
  loops.addPass(createConvertVectorToSCFPass());
  if (failed(loops.run(module)))
    return failure();
  expandWaveOps(module, lanes);
  expandCompoundOps(module);

  ConvertGpuOpsToROCDLOpsOptions options;
  options.chipset = chip;
  options.useBarePtrCallConv = true;
  options.runtime = gpu::amd::Runtime::HIP;
  PassManager passes(module->getName());
  passes.addPass(memref::createExpandStridedMetadataPass());
  passes.addPass(createLowerAffinePass());
  passes.addPass(createSCFToControlFlowPass());
  passes.addPass(createConvertGpuOpsToROCDLOps(options));
  passes.addPass(createReconcileUnrealizedCastsPass());
  return failure(failed(passes.run(module)) || failed(checkLowered(module)));
}

LogicalResult gcn::checkLowered(Operation *module) {
  // A cast is only the symptom of another op that was left.
  Operation *left = nullptr;
  module->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (op != module &&
        !llvm::is_contained({"llvm", "rocdl"},
                            op->getName().getDialectNamespace()) &&
        (!left || isa<UnrealizedConversionCastOp>(left)))
      left = op;
  });
  if (!left)
    return success();
  if (isa<gpu::GPUModuleOp>(module))
    return left->emitOpError("has no lowering to AMDGPU code");
  return left->emitOpError("is not device code: that is in a gpu.module, or in "
                           "the llvm and rocdl dialects");
}
