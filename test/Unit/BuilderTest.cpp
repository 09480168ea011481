//===- BuilderTest.cpp - Building and reading instructions ----------------===//

#include "gcn/Dialect/InstBuilder.h"

#include "llvm/MC/MCInstrInfo.h"
#include "gtest/gtest.h"

using namespace gcn;

TEST(Opcodes, EachHasOneName) {
  for (unsigned opcode = 0; opcode < getInstrInfo().getNumOpcodes(); ++opcode)
    ASSERT_EQ(findOpcode(getOpcodeName(opcode).lower()), opcode);
  for (const char *name : {"", "S_NOP", "s_no", "s_nop_", "zzz"})
    EXPECT_FALSE(findOpcode(name)) << name;
}

TEST(Builder, PlacesInputsAndModifiersByName) {
  mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
  GCNDialect::loadOnDemand(context);
  mlir::OpBuilder builder(&context);
  mlir::Location loc = builder.getUnknownLoc();
  mlir::OwningOpRef<FuncOp> func =
      FuncOp::create(builder, loc, "f", Stage::Selected);
  builder.createBlock(&func->getBody());

  mlir::Type vgpr = RegType::get(&context, RegClass::parse("vgpr_32"));
  mlir::Value x = UndefOp::create(builder, loc, vgpr);
  InstOp multiply = buildInst(builder, loc, opcode::V_MUL_F32_e64, vgpr, {2, x},
                              {{OperandName::clamp, 1}});

  EXPECT_EQ(multiply->getName().getStringRef(), "gcn.v_mul_f32_e64");
  EXPECT_TRUE(InstOp::match(multiply, opcode::V_MUL_F32_e64));
  EXPECT_FALSE(InstOp::match(multiply, opcode::V_MUL_F32_e32));
  EXPECT_FALSE(llvm::isa<InstOp>(x.getDefiningOp()));
  EXPECT_EQ(multiply.find(OperandName::src0)->getImmediate(), 2);
  EXPECT_TRUE(multiply.getValue(OperandName::src1) == x);
  EXPECT_EQ(multiply.find(OperandName::src2), nullptr);
  EXPECT_EQ(multiply.getModifier(OperandName::clamp), 1);
  EXPECT_EQ(multiply.getModifier(OperandName::omod), 0);
}
