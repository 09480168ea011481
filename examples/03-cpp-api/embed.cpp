// Usage: embed KERNEL > OBJECT

#include "gcn/Dialect/InstBuilder.h"
#include "gcn/Driver/Compiler.h"

#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/Support/MemoryBuffer.h"

namespace {
/// Starts each kernel with `s_setprio 1`.
struct RaisePriority
    : mlir::PassWrapper<RaisePriority, mlir::OperationPass<gcn::FuncOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(RaisePriority)

  void runOnOperation() override {
    gcn::FuncOp func = getOperation();
    if (!func.getKernel())
      return;
    mlir::OpBuilder builder(*func.getOps<gcn::InstOp>().begin());
    gcn::buildInst(builder, func.getLoc(), gcn::opcode::S_SETPRIO,
                   /*results=*/{}, /*inputs=*/{1});
  }
};
} // namespace

int main(int argc, char **argv) {
  auto kernel = llvm::MemoryBuffer::getFileOrSTDIN(argc > 1 ? argv[1] : "-");
  if (!kernel) {
    llvm::errs() << kernel.getError().message() << '\n';
    return 1;
  }

  gcn::CompileOptions stop;
  stop.chip = "gfx942";
  stop.stopAt = gcn::Stage::Selected;
  gcn::CompileResult selected = gcn::compile(**kernel, stop);
  llvm::errs() << selected.getMessages();
  if (!selected.succeeded)
    return 1;

  // The printed module names its target and its stage.
  gcn::CompileOptions resume;
  resume.passes.push_back(
      {gcn::Stage::Allocated, [](mlir::OpPassManager &manager) {
         manager.addPass(std::make_unique<RaisePriority>());
         return mlir::success();
       }});
  gcn::CompileResult object =
      gcn::compile({selected.output, "selected.mlir"}, resume);
  llvm::errs() << object.getMessages();
  if (!object.succeeded)
    return 1;

  for (const gcn::FunctionReport &function : object.report.functions)
    llvm::errs() << function.name << " needs " << function.resources->vgprs
                 << " VGPRs\n";
  llvm::outs() << object.output;
  return 0;
}
