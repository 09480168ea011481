//===- Lowering.cpp - From upstream dialects to llvm and rocdl ------------===//

#include "Expansion.h"
#include "gcn/Frontend/MLIR.h"
#include "gcn/Machine/Chip.h"

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/GPUToROCDL/GPUToROCDLPass.h"
#include "mlir/Conversion/ReconcileUnrealizedCasts/ReconcileUnrealizedCasts.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Conversion/VectorToSCF/VectorToSCF.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/ROCDLDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/MemRef/Transforms/Passes.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Target/LLVMIR/Dialect/All.h"

using namespace mlir;
using namespace gcn::frontend;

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

/// assert %ok -> if not %ok, trap
///
/// Upstream calls the host's libc.
static void expandAssert(cf::AssertOp op) {
  Expander b(op);
  b.branch(op.getArg(), nullptr, [&] {
    LLVM::Trap::create(b);
    return Value();
  });
  op.erase();
}

/// A function may hold barriers and moves between lanes, so LLVM must not move
/// or copy its calls across a branch. LLVM drops the mark where it is needless.
static void markConvergent(Operation *module) {
  for (auto function : module->getRegion(0).getOps<LLVM::LLVMFuncOp>())
    if (!function.isExternal() &&
        !function->hasAttr(gpu::GPUDialect::getKernelFuncAttrName()))
      function.setConvergent(true);
}

static LogicalResult checkArguments(gpu::GPUFuncOp kernel) {
  for (BlockArgument argument :
       kernel.getArguments().take_front(kernel.getNumArguments())) {
    auto memref = dyn_cast<BaseMemRefType>(argument.getType());
    if (memref && !fitsBarePointer(memref))
      return emitError(argument.getLoc())
             << "a memref is passed as a bare pointer, so its shape and layout "
                "must be static, and those of "
             << memref << " are not";
  }
  return success();
}

/// The other floats can be stored and moved, but have no arithmetic.
static LogicalResult checkFloats(Operation *op) {
  if (!isa_and_present<math::MathDialect>(op->getDialect()) &&
      !isa<gpu::AllReduceOp, gpu::SubgroupReduceOp, vector::ContractionOp,
           vector::MultiDimReductionOp, vector::OuterProductOp,
           vector::ReductionOp, vector::ScanOp>(op))
    return success();
  // The factors of a contraction are widened to the type of its accumulator.
  for (Value operand :
       op->getOperands().drop_front(isa<vector::ContractionOp>(op) ? 2 : 0))
    if (auto type = dyn_cast<FloatType>(getElementTypeOrSelf(operand));
        type && !isa<Float16Type, BFloat16Type, Float32Type, Float64Type>(type))
      return op->emitOpError("computes in f16, bf16, f32 or f64, not in ")
             << type;
  return success();
}

static constexpr StringLiteral blockNumber = "gcn.block";

/// Upstream's passes merge blocks that look alike. The lanes of both arms of a
/// branch would then meet in one broadcast, ballot or reduction.
static void keepBlocksApart(Operation *module) {
  Builder b(module);
  int64_t count = 0;
  module->walk([&](Block *block) {
    if (!block->isEntryBlock())
      block->back().setDiscardableAttr(blockNumber, b.getIndexAttr(count++));
  });
}

/// Runs upstream's passes, in order.
template <typename... Passes>
static LogicalResult run(Operation *module, Passes... passes) {
  PassManager manager(module->getName());
  (manager.addPass(std::move(passes)), ...);
  keepBlocksApart(module);
  LogicalResult result = manager.run(module);
  module->walk([](Operation *op) { op->removeDiscardableAttr(blockNumber); });
  return result;
}

LogicalResult gcn::lowerToROCDL(Operation *module, const Chip &chip) {
  // A module that its author has lowered stays as it is.
  if (ScopedDiagnosticHandler silence(module->getContext(),
                                      [](Diagnostic &) {});
      succeeded(checkLowered(module)))
    return success();
  for (auto function : module->getRegion(0).getOps<gpu::GPUFuncOp>())
    if (failed(checkArguments(function)))
      return failure();

  if (failed(expandEach<Operation *>(module, checkFloats)))
    return failure();

  module->getContext()
      ->loadDialect<arith::ArithDialect, math::MathDialect,
                    memref::MemRefDialect, ROCDL::ROCDLDialect, scf::SCFDialect,
                    vector::VectorDialect>();
  correctFoldedReductions(module);
  if (failed(expandContractions(module)) ||
      failed(run(module, createConvertVectorToSCFPass())))
    return failure();
  expandEach<cf::AssertOp>(module, expandAssert);
  expandVectorOps(module);
  if (failed(expandReductions(module, chip)) ||
      failed(expandLaneOps(module, chip)) || failed(expandMathOps(module)) ||
      failed(expandNarrowAccesses(module)))
    return failure();

  ConvertGpuOpsToROCDLOpsOptions options;
  options.chipset = chip.getName();
  options.useBarePtrCallConv = true;
  options.runtime = gpu::amd::Runtime::HIP;
  if (failed(run(module, memref::createExpandStridedMetadataPass(),
                 createLowerAffinePass(), createSCFToControlFlowPass())) ||
      failed(run(module, createConvertGpuOpsToROCDLOps(options),
                 createReconcileUnrealizedCastsPass())))
    return failure();
  markConvergent(module);
  return checkLowered(module);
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
