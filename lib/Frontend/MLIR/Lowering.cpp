//===- Lowering.cpp - From upstream dialects to llvm and rocdl ------------===//

#include "Expansion.h"
#include "gcn/Frontend/MLIR.h"
#include "gcn/Machine/Chip.h"

#include "mlir/Conversion/AMDGPUToROCDL/AMDGPUToROCDL.h"
#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/ComplexToStandard/ComplexToStandard.h"
#include "mlir/Conversion/GPUToROCDL/GPUToROCDLPass.h"
#include "mlir/Conversion/ReconcileUnrealizedCasts/ReconcileUnrealizedCasts.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Dialect/AMDGPU/IR/AMDGPUDialect.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Affine/Transforms/Transforms.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/ROCDLDialect.h"
#include "mlir/Dialect/Linalg/Passes.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/MemRef/Transforms/Passes.h"
#include "mlir/Dialect/MemRef/Transforms/Transforms.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Target/LLVMIR/Dialect/All.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/AMDGPUAddrSpace.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/TargetParser/TargetParser.h"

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

/// Such as "kernel.mlir:7: scale: ", for the innermost place of a call stack.
static std::string describePlace(Operation *op) {
  std::string text;
  if (auto line = op->getLoc()->findInstanceOf<FileLineColLoc>())
    text =
        llvm::formatv("{0}:{1}: ", line.getFilename().strref(), line.getLine());
  auto name = op->getLoc()->findInstanceOf<NameLoc>();
  return text +
         (name ? name.getName().strref()
               : op->getParentOfType<FunctionOpInterface>().getName())
             .str() +
         ": ";
}

/// assert %ok -> if not %ok, trap
///
/// Upstream calls the host's libc.
static void expandAssert(cf::AssertOp op, bool prints) {
  Expander b(op);
  auto escape = [](StringRef text) {
    return llvm::join(llvm::split(text, '%'), "%%");
  };
  b.branch(op.getArg(), nullptr, [&] {
    if (prints) {
      using gpu::Dimension;
      SmallVector<Value> ids;
      for (Dimension axis : {Dimension::x, Dimension::y, Dimension::z})
        ids.push_back(gpu::BlockIdOp::create(b, axis));
      for (Dimension axis : {Dimension::x, Dimension::y, Dimension::z})
        ids.push_back(gpu::ThreadIdOp::create(b, axis));
      gpu::PrintfOp::create(
          b,
          escape(describePlace(op)) +
              "block: [%u,%u,%u], thread: [%u,%u,%u] Assertion `" +
              escape(op.getMsg()) + "` failed.\n",
          ids);
    }
    LLVM::Trap::create(b);
    return Value();
  });
  op.erase();
}

/// Upstream's own temporaries are in no address space.
static void moveToScratch(LLVM::AllocaOp op) {
  auto flat = LLVM::LLVMPointerType::get(op.getContext());
  if (op.getType() != flat)
    return;
  Expander b(op->getNextNode());
  auto cast = LLVM::AddrSpaceCastOp::create(b, flat, op);
  op.getResult().setType(LLVM::LLVMPointerType::get(
      op.getContext(), llvm::AMDGPUAS::PRIVATE_ADDRESS));
  op.getResult().replaceAllUsesExcept(cast, cast);
}

/// A function may hold barriers and moves between lanes, so LLVM must not move
/// or copy its calls across a branch. LLVM drops the mark where it is needless.
static void markConvergent(Operation *module) {
  for (auto function : module->getRegion(0).getOps<LLVM::LLVMFuncOp>())
    if (!function.isExternal() &&
        !function->hasAttr(gpu::GPUDialect::getKernelFuncAttrName()))
      function.setConvergent(true);
}

DeviceTypes::DeviceTypes(Operation *module)
    : LLVMTypeConverter(module->getContext(),
                        LowerToLLVMOptions(module->getContext(),
                                           DataLayout::closest(module))) {
  amdgpu::populateCommonGPUTypeAndAttributeConversions(*this);
  populateAMDGPUTypeAndAttributeConversions(*this);
}

void gcn::frontend::applyPatterns(Operation *module, RewritePatternSet patterns,
                                  function_ref<bool(Operation *)> filter) {
  SmallVector<Operation *> ops;
  module->getRegion(0).walk([&](Operation *op) {
    if (filter(op))
      ops.push_back(op);
  });
  if (!ops.empty())
    (void)applyOpPatternsGreedily(
        ops, std::move(patterns),
        GreedyRewriteConfig()
            .setScope(&module->getRegion(0))
            .setStrictness(GreedyRewriteStrictness::ExistingAndNewOps));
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

/// The ops that upstream's patterns turn into simpler ones by themselves.
static void expandByUpstream(Operation *module) {
  RewritePatternSet patterns(module->getContext());
  affine::populateAffineExpandIndexOpsAsAffinePatterns(patterns);
  arith::populateExpandScalingExtTruncPatterns(patterns);
  memref::populateExpandOpsPatterns(patterns);
  applyPatterns(module, std::move(patterns), [](Operation *op) {
    return isa<affine::AffineDelinearizeIndexOp, affine::AffineLinearizeIndexOp,
               arith::ScalingExtFOp, arith::ScalingTruncFOp, memref::ReshapeOp>(
        op);
  });
}

/// A generic target has what the first chip of its family has.
static std::string getChipset(const gcn::Chip &chip) {
  llvm::AMDGPU::IsaVersion version =
      llvm::AMDGPU::getIsaVersion(chip.getName());
  return llvm::formatv("gfx{0}{1:x-}{2:x-}", version.Major, version.Minor,
                       version.Stepping);
}

LogicalResult gcn::lowerToROCDL(Operation *module, const Chip &chip,
                                bool printsAssertions) {
  // A module that its author has lowered stays as it is.
  if (ScopedDiagnosticHandler silence(module->getContext(),
                                      [](Diagnostic &) {});
      succeeded(checkLowered(module)))
    return success();
  if (failed(refuseHopelessOps(module)))
    return failure();

  module->getContext()
      ->loadDialect<affine::AffineDialect, amdgpu::AMDGPUDialect,
                    arith::ArithDialect, cf::ControlFlowDialect,
                    math::MathDialect, memref::MemRefDialect,
                    ROCDL::ROCDLDialect, scf::SCFDialect, ub::UBDialect,
                    vector::VectorDialect>();
  correctFoldedReductions(module);
  expandByUpstream(module);
  expandCopies(module);
  if (failed(expandAllocations(module)) || failed(expandAtomics(module)) ||
      failed(run(module, createConvertLinalgToLoopsPass(),
                 createConvertComplexToStandardPass())))
    return failure();

  distributeContractions(module, chip);
  if (failed(expandMatrixOps(module, chip)) ||
      failed(expandFirstLaneRegions(module, chip)) ||
      failed(widenSmallFloatOps(module)) ||
      failed(expandContractions(module)) ||
      failed(expandFloatConversions(module, chip)) ||
      failed(run(module, createLowerAffinePass())))
    return failure();
  expandVectorAccesses(module);
  expandVectorOps(module);
  expandEach<cf::AssertOp>(
      module, [&](cf::AssertOp op) { expandAssert(op, printsAssertions); });
  if (failed(expandReductions(module, chip)) ||
      failed(expandLaneOps(module, chip)) || failed(expandMathOps(module)) ||
      failed(expandNarrowAccesses(module)) || failed(expandDescriptors(module)))
    return failure();

  ConvertGpuOpsToROCDLOpsOptions options;
  options.chipset = getChipset(chip);
  options.useBarePtrCallConv = true;
  options.runtime = gpu::amd::Runtime::HIP;
  if (failed(run(module, memref::createExpandStridedMetadataPass(),
                 createLowerAffinePass(), createSCFToControlFlowPass())) ||
      failed(run(module, createConvertGpuOpsToROCDLOps(options),
                 createReconcileUnrealizedCastsPass())))
    return failure();
  expandEach<LLVM::AllocaOp>(module, moveToScratch);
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
    return left->emitOpError(
        "has no lowering to AMDGPU code with these types on this chip; "
        "docs/upstream-coverage.md lists what has");
  return left->emitOpError("is not device code: that is in a gpu.module, or in "
                           "the llvm and rocdl dialects");
}
