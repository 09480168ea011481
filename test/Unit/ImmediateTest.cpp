//===- ImmediateTest.cpp - Constants and their fields ---------------------===//

#include "gcn/Machine/Chip.h"
#include "gcn/Machine/Immediates.h"
#include "gcn/Machine/Instructions.h"

#include "llvm/MC/MCInstrInfo.h"
#include "gtest/gtest.h"

using namespace gcn;
using namespace gcn::opcode;
using Name = OperandName;

static bool fits(llvm::StringRef chip, unsigned opcode, Name name,
                 int64_t value, Author author = Author::Hand) {
  return checkImmediate(llvm::cantFail(Chip::get(chip)), opcode,
                        findOperand(opcode, name).value(), value, author)
      .empty();
}

/// The ranges are those of AMD's instruction set manuals.
TEST(Immediates, HaveTheRangesOfTheManuals) {
  struct Range {
    const char *chip;
    unsigned opcode;
    Name name;
    int64_t least, most;
  };
  const Range ranges[] = {
      {"gfx942", GLOBAL_LOAD_DWORD, Name::offset, -4096, 4095},
      {"gfx1030", GLOBAL_LOAD_DWORD, Name::offset, -2048, 2047},
      {"gfx1100", SCRATCH_LOAD_DWORD, Name::offset, -4096, 4095},
      {"gfx1201", GLOBAL_LOAD_DWORD, Name::offset, -0x800000, 0x7fffff},
      {"gfx803", FLAT_LOAD_DWORD, Name::offset, 0, 0},
      {"gfx942", FLAT_LOAD_DWORD, Name::offset, 0, 4095},
      {"gfx1201", FLAT_LOAD_DWORD, Name::offset, -0x800000, 0x7fffff},
      {"gfx942", BUFFER_LOAD_DWORD_OFFEN, Name::offset, 0, 4095},
      {"gfx1201", BUFFER_LOAD_DWORD_VBUFFER_OFFEN, Name::offset, 0, 0x7fffff},
      {"gfx700", S_LOAD_DWORD_IMM, Name::offset, 0, 255},
      {"gfx803", S_LOAD_DWORD_IMM, Name::offset, 0, 0xfffff},
      {"gfx942", S_LOAD_DWORD_IMM, Name::offset, -0x100000, 0xfffff},
      {"gfx942", S_BUFFER_LOAD_DWORD_IMM, Name::offset, 0, 0xfffff},
      {"gfx1201", S_LOAD_DWORD_IMM, Name::offset, -0x800000, 0x7fffff},
      {"gfx942", DS_READ_B32_gfx9, Name::offset, 0, 65535},
      {"gfx1100", DS_READ2_B32_gfx9, Name::offset1, 0, 255},
      {"gfx942", V_ADD_F32_e64, Name::omod, 0, 3},
      {"gfx942", V_ADD_F32_e64, Name::clamp, -1, 1},
      {"gfx942", V_MOV_B32_dpp, Name::row_mask, 0, 15},
      {"gfx1100", V_MOV_B32_dpp, Name::bank_mask, 0, 15},
      {"gfx1201", V_MOV_B32_dpp, Name::dpp_ctrl, 0, 511},
      {"gfx942", V_MFMA_F32_4X4X1F32_e64, Name::cbsz, 0, 7},
      {"gfx942", V_MFMA_F32_4X4X1F32_e64, Name::abid, 0, 15},
      {"gfx950", V_BITOP3_B32_e64, Name::bitop3, 0, 255},
      {"gfx942", S_MOVK_I32, Name::simm16, -32768, 65535},
      {"gfx942", S_SETREG_IMM32_B32, Name::imm, INT32_MIN, UINT32_MAX},
      {"gfx942", V_MOV_B32_e32, Name::src0, INT32_MIN, UINT32_MAX},
      {"gfx942", V_ADD_U16_e32, Name::src0, -32768, 65535},
      {"gfx942", V_ADD_F16_e32, Name::src0, -32768, 65535},
      {"gfx942", V_ADD3_U32_e64, Name::src1, -16, 64},
      {"gfx942", S_MOV_B64, Name::src0, -16, UINT32_MAX},
      {"gfx942", S_ASHR_I64, Name::src0, INT32_MIN, INT32_MAX}};
  for (auto [chip, opcode, name, least, most] : ranges) {
    SCOPED_TRACE((getOpcodeName(opcode) + " on " + chip).str());
    EXPECT_FALSE(fits(chip, opcode, name, least - 1));
    EXPECT_TRUE(fits(chip, opcode, name, least));
    EXPECT_TRUE(fits(chip, opcode, name, most));
    EXPECT_FALSE(fits(chip, opcode, name, most + 1));
  }
}

TEST(Immediates, OfFloatsKeepAllTheirBits) {
  EXPECT_TRUE(fits("gfx942", V_RCP_F64_e32, Name::src0, 0x4009000000000000));
  EXPECT_FALSE(fits("gfx942", V_RCP_F64_e32, Name::src0, 0x400921fb54442d18));
  EXPECT_TRUE(fits("gfx1250", V_RCP_F64_e32, Name::src0, 0x400921fb54442d18));
  EXPECT_TRUE(fits("gfx942", V_FMA_F64_e64, Name::src0, 0x3ff0000000000000));
  EXPECT_FALSE(fits("gfx942", V_FMA_F64_e64, Name::src0, 0x4009000000000000));
  // 1.0 is inline only in the operand's own format.
  EXPECT_TRUE(fits("gfx942", V_FMA_F32_e64, Name::src0, 0x3f800000));
  EXPECT_FALSE(fits("gfx942", V_FMA_F32_e64, Name::src0, 0x3c00));
}

TEST(Immediates, OfModifiersNeedTheirBit) {
  constexpr int64_t neg = 1, abs = 2, dlc = 4;
  EXPECT_TRUE(fits("gfx942", V_DIV_SCALE_F32_e64, Name::src0_modifiers, neg));
  EXPECT_FALSE(fits("gfx942", V_DIV_SCALE_F32_e64, Name::src0_modifiers, abs));
  EXPECT_TRUE(fits("gfx1100", GLOBAL_LOAD_DWORD, Name::cpol, dlc));
  EXPECT_FALSE(fits("gfx942", GLOBAL_LOAD_DWORD, Name::cpol, dlc));
}

TEST(Immediates, OfCompilersMayHaveBitsToDrop) {
  constexpr Author compiler = Author::Compiler;
  EXPECT_TRUE(fits("gfx942", DS_READ_B32_gfx9, Name::offset, -32768, compiler));
  EXPECT_TRUE(fits("gfx942", V_ADD_F16_e32, Name::src0, 0x12345, compiler));
  EXPECT_TRUE(fits("gfx942", GLOBAL_LOAD_DWORD, Name::cpol, 4, compiler));
  EXPECT_FALSE(fits("gfx942", GLOBAL_LOAD_DWORD, Name::cpol, 256, compiler));
}

/// Only gfx1250 has a field this wide, which is its literal.
TEST(Immediates, AreBoundedInEveryOpcodeOfEveryFamily) {
  constexpr int64_t wide = 0x100'0000'0001;
  for (const char *name :
       {"gfx600", "gfx700", "gfx803", "gfx900", "gfx90a", "gfx950", "gfx1030",
        "gfx1100", "gfx1201", "gfx1250"}) {
    const Chip &chip = llvm::cantFail(Chip::get(name));
    unsigned refused = 0;
    for (unsigned opcode = 0; opcode < getInstrInfo().getNumOpcodes();
         ++opcode) {
      if (!needsEncoding(opcode) || !chip.getEncoding(opcode))
        continue;
      const llvm::MCInstrDesc &desc = getDesc(opcode);
      for (unsigned i = desc.getNumDefs(); i < desc.getNumOperands(); ++i) {
        const llvm::MCOperandInfo &info = desc.operands()[i];
        bool isSource = info.RegClass >= 0 || isALUSource(opcode, i);
        if ((info.RegClass >= 0 &&
             info.OperandType < llvm::MCOI::OPERAND_FIRST_TARGET) ||
            (isSource && chip.hasFeature("64-bit-literals")))
          continue;
        if (!checkImmediate(chip, opcode, i, wide).empty())
          ++refused;
        else
          EXPECT_FALSE(chip.hasOpcode(opcode))
              << getOpcodeName(opcode).str() << ", operand " << i << ", "
              << name;
      }
    }
    EXPECT_GT(refused, 1000u) << name;
  }
}
