//===- Refusals.cpp - Ops that cannot be device code ----------------------===//

#include "Expansion.h"
#include "gcn/Frontend/MLIR.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/Support/GlobPattern.h"

using namespace mlir;

namespace {
struct Refusal {
  /// A glob of op names.
  StringLiteral ops;
  StringLiteral advice;
};
} // namespace

static constexpr Refusal refusals[] = {
    {"gpu.{alloc,dealloc,memcpy,memset,host_*,launch*,wait,set_default_device,"
     "binary,terminator}",
     "runs on the host; move it out of the gpu.module"},
    {"gpu.{create_*,destroy_*,sddmm*,set_csr_pointers,spgemm_*,spm*}",
     "calls a sparse library of the host; move it out of the gpu.module"},
    {"gpu.cluster_*",
     "needs clusters of workgroups, which no launch here has; use the block's "
     "and the grid's ops"},
    {"{affine,memref}.dma_*",
     "needs a DMA engine; use memref.copy or amdgpu.gather_to_lds"},
    {"memref.realloc", "needs a heap, which a kernel lacks; allocate the "
                       "largest size at the start"},
    {"linalg.{softmax,winograd_*,pack,unpack}",
     "has no loops of its own; decompose it before bufferization"},
    {"vector.{vscale,scalable.*}",
     "needs scalable vectors; use vectors of a fixed length"},
    {"vector.print", "prints on the host; use gpu.printf"}};

void gcn::printRefusals(raw_ostream &out) {
  for (const Refusal &refusal : refusals)
    out << refusal.ops << '\t' << refusal.advice << '\n';
}

static StringRef findAdvice(Operation *op) {
  static const auto &globs =
      *new auto(llvm::map_to_vector(refusals, [](const Refusal &refusal) {
        return cantFail(llvm::GlobPattern::create(refusal.ops,
                                                  /*MaxSubPatterns=*/16));
      }));
  for (auto [glob, refusal] : llvm::zip_equal(globs, refusals))
    if (glob.match(op->getName().getStringRef()))
      return refusal.advice;
  if (auto loop = dyn_cast<scf::ForallOp>(op);
      loop && loop.getMapping() && !loop.getMapping()->empty())
    return "has a mapping that nothing has applied; use "
           "transform.gpu.map_nested_forall_to_threads";
  for (Value value : llvm::concat<Value>(ValueRange(op->getOperands()),
                                         ValueRange(op->getResults()))) {
    Type type = value.getType();
    if (isa<TensorType>(type))
      return "works on tensors; run one-shot-bufferize first";
    if (auto vector = dyn_cast<VectorType>(type); vector && vector.isScalable())
      return "needs scalable vectors; use vectors of a fixed length";
    if (auto memref = dyn_cast<MemRefType>(type); memref && !memref.isStrided())
      return "needs a strided layout; run normalize-memrefs first";
  }
  return {};
}

LogicalResult gcn::frontend::refuseHopelessOps(Operation *module) {
  WalkResult result = module->walk<WalkOrder::PreOrder>([](Operation *op) {
    StringRef advice = findAdvice(op);
    return advice.empty() ? WalkResult::advance()
                          : WalkResult(op->emitOpError(advice));
  });
  return failure(result.wasInterrupted());
}
