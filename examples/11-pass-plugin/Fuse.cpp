// v_add_f32 (v_mul_f32 a, b), c  ->  v_fma_f32 a, b, c

#include "gcn/Dialect/InstBuilder.h"

#include "mlir/Pass/Pass.h"
#include "mlir/Tools/Plugins/PassPlugin.h"
#include "llvm/CodeGen/MachineInstr.h"

using namespace gcn;
using Name = OperandName;

/// Whether it may be fused, has no modifier, and reads two VGPRs or SGPRs.
static bool isPlain(InstOp inst) {
  return inst &&
         (inst.getProperties().flags & llvm::MachineInstr::FmContract) &&
         inst.getValue(Name::src0) && inst.getValue(Name::src1) &&
         !inst.getModifier(Name::src0_modifiers) &&
         !inst.getModifier(Name::src1_modifiers) &&
         !inst.getModifier(Name::clamp) && !inst.getModifier(Name::omod);
}

static void fuse(InstOp add) {
  mlir::Value product = add.getValue(Name::src0), c = add.getValue(Name::src1);
  InstOp mul = InstOp::match(product.getDefiningOp(), opcode::V_MUL_F32_e64);
  // Neighbours run in the same lanes, and a VGPR adds no read of an SGPR.
  if (!isPlain(mul) || mul->getNextNode() != add || !product.hasOneUse() ||
      getRegClass(c.getType()).mayHold(Bank::SGPR))
    return;
  mlir::OpBuilder builder(add);
  add->replaceAllUsesWith(buildInst(
      builder, add.getLoc(), opcode::V_FMA_F32_e64, add->getResult(0).getType(),
      {mul.getValue(Name::src0), mul.getValue(Name::src1), c}));
  add->erase();
  mul->erase();
}

namespace {
struct FusePass : mlir::PassWrapper<FusePass, mlir::OperationPass<FuncOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(FusePass)

  llvm::StringRef getArgument() const override { return "fuse-multiply-add"; }

  void runOnOperation() override {
    // After allocation, a and b may be overwritten before the add.
    if (getOperation().getStage() != Stage::Selected)
      return;
    getOperation().walk([](mlir::Operation *op) {
      if (InstOp add = InstOp::match(op, opcode::V_ADD_F32_e64); isPlain(add))
        fuse(add);
    });
  }
};
} // namespace

extern "C" mlir::PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "Fuse", "1",
          [] { mlir::PassRegistration<FusePass>(); }};
}
