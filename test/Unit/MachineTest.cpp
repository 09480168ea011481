//===- MachineTest.cpp - Registers and chips ------------------------------===//

#include "gcn/Machine/Chip.h"
#include "gcn/Machine/Instructions.h"
#include "gcn/Machine/Shape.h"

#include "gtest/gtest.h"

using namespace gcn;

static const Chip &chip(llvm::StringRef name, llvm::StringRef features = "") {
  return llvm::cantFail(Chip::get(name, features));
}

static PhysReg reg(llvm::StringRef name) {
  PhysReg found = PhysReg::parse(name);
  EXPECT_TRUE(found) << name.str();
  return found;
}

TEST(Registers, EveryWordParsesFromItsName) {
  ASSERT_GT(getWordRegisters().size(), 1024u);
  for (PhysReg word : getWordRegisters())
    EXPECT_EQ(PhysReg::parse(word.getName()).getId(), word.getId())
        << word.getName();
}

TEST(Registers, OnlyVectorHalvesAreApart) {
  EXPECT_FALSE(reg("v4.l").getSpan().overlaps(reg("v4.h").getSpan()));
  EXPECT_TRUE(reg("v[4:5]").getSpan().contains(reg("v5.h").getSpan()));
  EXPECT_EQ(reg("s4").getSubReg(SubReg::parse("lo16")).getSpan(),
            reg("s4").getSpan());
  EXPECT_FALSE(reg("v4").getSpan().overlaps(reg("a4").getSpan()));
}

TEST(Registers, ScalarTuplesAreAligned) {
  EXPECT_TRUE(PhysReg::get(Span::ofWords(Bank::VGPR, 1, 2)));
  EXPECT_FALSE(PhysReg::get(Span::ofWords(Bank::SGPR, 1, 2)));
  EXPECT_FALSE(PhysReg::get(Span::ofWords(Bank::SGPR, 2, 4)));
}

TEST(Registers, AperturesHaveNoHighWord) {
  SubReg high = SubReg::parse("sub1");
  EXPECT_EQ(reg("s[4:5]").getSubReg(high).getName(), "s5");
  EXPECT_FALSE(reg("src_private_base").getSubReg(high));
  EXPECT_TRUE(reg("src_private_base").isConstant());
  EXPECT_FALSE(PhysReg::exec(64).isConstant());
}

TEST(Shapes, ParseFromTheirNames) {
  EXPECT_EQ(Shape::parse("v2s16")->getBits(), 32u);
  EXPECT_EQ(Shape::parse("p3")->getBits(), 32u);
  EXPECT_EQ(Shape::parse("v2p1")->getName(), "v2p1");
  EXPECT_FALSE(Shape::parse("s0"));
}

TEST(Chips, KnowTheirWaves) {
  EXPECT_EQ(chip("gfx942").getLanes(), 64u);
  EXPECT_EQ(chip("gfx1100").getLanes(), 32u);
  EXPECT_EQ(chip("gfx1100", "+wavefrontsize64").getLanes(), 64u);
  EXPECT_EQ(toString(Chip::get("gfx942", "+wavefrontsize32").takeError()),
            "gfx942 has no 32-lane waves");
}

// Chips that share an encoding differ in the instructions that they have.
TEST(Chips, KnowTheirOpcodes) {
  EXPECT_TRUE(chip("gfx900").hasOpcode(opcode::S_PACK_HH_B32_B16));
  EXPECT_FALSE(chip("gfx803").hasOpcode(opcode::S_PACK_HH_B32_B16));
  EXPECT_TRUE(chip("gfx942").hasOpcode(opcode::V_MOV_B64_e32));
  EXPECT_FALSE(chip("gfx90a").hasOpcode(opcode::V_MOV_B64_e32));
  EXPECT_TRUE(chip("gfx1250").hasOpcode(opcode::S_SET_VGPR_MSB));
  EXPECT_FALSE(chip("gfx1201").hasOpcode(opcode::S_SET_VGPR_MSB));
}

TEST(Chips, KnowWhichCopiesAreSplit) {
  EXPECT_TRUE(chip("gfx1100").splitsCopy(reg("v[0:1]"), reg("s[0:1]")));
  EXPECT_FALSE(chip("gfx90a").splitsCopy(reg("v[0:1]"), reg("s[0:1]")));
  EXPECT_TRUE(chip("gfx942").splitsCopy(reg("a[0:1]"), reg("v[0:1]")));
}

TEST(Instructions, EarlyClobberBelongsToTheOpcode) {
  EXPECT_TRUE(isEarlyClobber(opcode::V_MAD_U64_U32_gfx11_e64, 0));
  EXPECT_FALSE(isEarlyClobber(opcode::V_MAD_U64_U32_e64, 0));
}
