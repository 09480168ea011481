# RUN: %python %s
"""Each spacing rule objects to one filler too few, names both instructions, and accepts enough."""

import re
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
from assembly import build
from harness import Target, write_launch

CDNA = "gfx942 gfx950"
LATER = "gfx1100 gfx1201 gfx1250"


class Case(NamedTuple):
    rule: str
    targets: str
    first: str
    second: str
    needed: int
    # By default, what the target's rules count.
    filler: str = ""


def mfma(name, result, a, b, addend=None):
    def registers(first, count):
        return f"v[{first}:{first + count - 1}]" if count > 1 else f"v{first}"

    opcode, sums, factors = MFMAS[name]
    operands = (
        (result, sums),
        (a, factors),
        (b, factors),
        (result if addend is None else addend, sums),
    )
    return f"v_mfma_{opcode} " + ", ".join(registers(*operand) for operand in operands)


# By kind and passes: the opcode, and the registers of a result and of a factor.
MFMAS = {
    "xdl2": ("f32_4x4x4_16b_f16", 4, 2),
    "xdl4": ("f32_16x16x16_f16", 4, 2),
    "xdl4i": ("i32_16x16x32_i8", 4, 2),
    "xdl8": ("f32_32x32x8_f16", 16, 2),
    "xdl8b": ("f32_16x16x4_4b_f16", 16, 2),
    "xdl16": ("f32_32x32x4_2b_f16", 32, 2),
    "sgemm2": ("f32_4x4x1_16b_f32", 4, 1),
    "sgemm8": ("f32_16x16x4_f32", 4, 1),
    "sgemm8b": ("f32_16x16x1_4b_f32", 16, 1),
    "sgemm16": ("f32_32x32x2_f32", 16, 1),
    "dgemm4": ("f64_4x4x4_4b_f64", 2, 2),
    "dgemm16": ("f64_16x16x4_f64", 8, 2),
}


def after_mfma(rule, name, second, on_gfx942, on_gfx950):
    counts = {"gfx942": on_gfx942, "gfx950": on_gfx950}
    return [Case(rule, chip, mfma(name, 32, 4, 6), second, count) for chip, count in counts.items()]


READ, STORE = "v_mov_b32 v2, v32", "global_store_dword v1, v32, s[6:7]"
CMP, CMPX = "v_cmp_eq_u32 s[10:11], v2, v2", "v_cmpx_eq_u32 v2, v2"
DPP = "v_mov_b32_dpp v3, v2 row_shl:1"
DOT = "v_dot2_f32_f16 v2, v3, v4, v2"
WIDE = "buffer_store_dwordx4 v[4:7], off, s[16:19], "
F8 = "v_mfma_f32_16x16x128_f8f6f4 v[32:35], "
WMMA = "v_wmma_f32_16x16x32_f16 v[32:39], v[8:15], v[16:23], v[24:31]"
WMMA_IU8 = "v_wmma_i32_16x16x64_iu8 v[32:39], v[8:15], v[16:23], v[32:39]"
WMMA_FP8 = "v_wmma_f32_16x16x64_fp8_fp8 v[32:39], v[8:15], v[16:23], v[32:39]"
NEXT_WMMA = "v_wmma_f32_16x16x32_f16 v[40:47], v[32:39], v[16:23], v[40:47]"
EVEN_PAIR = "v_dual_add_f32 v8, v2, v5 :: v_dual_mul_f32 v9, v4, v6"
SETREG = "s_setreg_b32 hwreg(HW_REG_MODE, 0, 2), s12"
EXP = "v_exp_f32 v2, v3"

# One row for each case, however long.
# ruff: noqa: E501
# fmt: off
CASES = [
    Case("setreg", CDNA, SETREG, "s_getreg_b32 s10, hwreg(HW_REG_MODE)", 2),
    Case("setreg", CDNA, SETREG, SETREG, 2),
    Case("setreg", CDNA, SETREG, "s_getreg_b32 s10, hwreg(HW_REG_HW_ID)", 0),
    Case("m0", CDNA, "s_mov_b32 m0, 0", "s_movrels_b32 s10, s12", 1),
    Case("m0", CDNA, "s_mov_b32 m0, 0", "global_load_lds_dword v1, s[4:5]", 1),
    Case("m0", CDNA, "s_mov_b32 m0, 0", "ds_write_addtid_b32 v2", 1),
    Case("m0", CDNA, "s_mov_b32 m0, 0", "buffer_load_dword off, s[16:19], 0 lds", 0),
    Case("m0", CDNA, "s_mov_b32 m0, 0", "v_mov_b32 v2, m0", 0),
    Case("sgpr-to-vmem", CDNA, "v_readfirstlane_b32 s12, v63", "buffer_load_dword v2, off, s[16:19], s12", 5),
    Case("sgpr-to-vmem", CDNA, "s_mov_b32 s12, 0", "buffer_load_dword v2, off, s[16:19], s12", 0),
    Case("sgpr-to-constant", CDNA, CMP, "v_mov_b32 v2, s11", 2),
    Case("sgpr-to-constant", CDNA, CMPX, "v_mov_b32 v3, exec_lo", 2),
    Case("sgpr-to-constant", CDNA, CMPX, "v_mov_b32 v3, v4", 0),
    Case("sgpr-to-constant", CDNA, CMP, "v_addc_co_u32 v2, vcc, v3, v4, s[10:11]", 0),
    Case("sgpr-to-lane-select", CDNA, "v_readfirstlane_b32 s12, v63", "v_readlane_b32 s10, v2, s12", 4),
    Case("vcc-to-div-fmas", CDNA, "v_div_scale_f32 v2, vcc, v3, v3, v4", "v_div_fmas_f32 v5, v6, v7, v8", 4),
    Case("exec-to-dpp", CDNA, CMPX, DPP, 5),
    Case("exec-to-lanes", CDNA, CMPX, "v_writelane_b32 v3, 0, 0", 4),
    Case("exec-to-lanes", CDNA, CMPX, mfma("xdl4", 32, 4, 6), 4),
    Case("exec-to-lanes", "gfx950", CMPX, "v_permlane32_swap_b32 v4, v5", 4),
    Case("vgpr-to-dpp", CDNA, "v_mov_b32 v2, 0", DPP, 2),
    Case("vgpr-to-dpp", CDNA, "v_mov_b32 v2, 0", DPP, 2, "s_mov_b32 s10, 0"),
    Case("vgpr-to-dpp", CDNA + " " + LATER, "v_mov_b32 v4, 0", DPP, 0),
    Case("vgpr-to-dpp", CDNA, "v_mov_b32 v4, 0", "v_add_u32_dpp v3, v2, v4 row_shl:1", 0),
    Case("vgpr-to-readlane", CDNA, "v_mov_b32 v2, 0", "v_readlane_b32 s10, v2, 0", 1),
    Case("vgpr-to-permlane", "gfx950", "v_mov_b32 v5, 0", "v_permlane16_swap_b32 v4, v5", 2),
    Case("placed-result", CDNA, "v_mov_b32_sdwa v2, v3 dst_sel:WORD_1", "v_mov_b32 v4, v2", 1),
    Case("placed-result", CDNA, "v_fma_f16 v2, v3, v4, v5 op_sel:[0,0,0,1]", "v_mov_b32 v4, v2", 1),
    Case("placed-result", CDNA, "v_cvt_pk_fp8_f32 v2, v3, v4 op_sel:[0,0,1]", "v_cvt_pk_fp8_f32 v2, v3, v4", 1),
    Case("placed-result", CDNA, "v_mov_b32_sdwa v2, v3 src0_sel:WORD_1", "v_mov_b32 v4, v2", 0),
    Case("placed-result", CDNA, "v_pk_add_f16 v2, v3, v4", "v_mov_b32 v4, v2", 0),
    Case("trans-result", CDNA, EXP, "v_mov_b32 v4, v2", 1),
    Case("trans-result", CDNA, EXP, "v_log_f32 v4, v2", 0),
    Case("store-data", CDNA, WIDE + "0", "v_mov_b32 v7, 0", 2),
    Case("store-data", CDNA, WIDE + "s12", "v_mov_b32 v7, 0", 1),
    Case("store-data", CDNA, "global_store_dwordx3 v63, v[4:6], s[6:7]", "v_mov_b32 v4, 0", 2),
    Case("store-data", CDNA, "global_store_dwordx2 v63, v[4:5], s[6:7]", "v_mov_b32 v4, 0", 0),

    Case("dot-result", CDNA, DOT, DOT, 0),
    Case("dot-result", CDNA, DOT, "v_dot2_f32_f16 v5, v2, v4, v5", 3),
    Case("dot-result", CDNA, DOT, "v_mov_b32 v2, 0", 3),
    Case("dot-result", CDNA, "v_dot2c_f32_f16 v2, v3, v4", "v_dot2c_f32_f16 v2, v3, v4", 0),
    Case("vgpr-to-mfma", CDNA, "v_mov_b32 v5, 0", mfma("xdl4", 32, 4, 6), 2),
    Case("vgpr-to-mfma", CDNA, "v_accvgpr_write_b32 a3, 0", "v_mfma_f32_16x16x4_f32 a[0:3], v4, v5, a[0:3]", 2),
    *after_mfma("mfma-result", "xdl2", READ, 5, 5),
    *after_mfma("mfma-result", "xdl4", STORE, 7, 8),
    *after_mfma("mfma-result", "xdl8", READ, 11, 12),
    *after_mfma("mfma-result", "xdl8b", READ, 11, 12),
    *after_mfma("mfma-result", "xdl16", READ, 19, 20),
    *after_mfma("mfma-result", "xdl16", "v_mov_b32 v2, v31", 0, 0),
    *after_mfma("mfma-result", "sgemm2", "v_mov_b32 v32, 0", 4, 4),
    *after_mfma("mfma-result", "sgemm8", READ, 10, 10),
    *after_mfma("mfma-result", "sgemm8b", READ, 10, 10),
    *after_mfma("mfma-result", "sgemm16", READ, 18, 18),
    *after_mfma("mfma-result", "dgemm4", READ, 6, 6),
    *after_mfma("mfma-result", "dgemm4", STORE, 9, 9),
    *after_mfma("mfma-result", "dgemm16", READ, 11, 19),
    *after_mfma("mfma-result", "dgemm16", STORE, 18, 18),
    Case("mfma-result", "gfx950", F8 + "v[8:15], v[16:19], 0 blgp:4", READ, 12),
    Case("mfma-result", "gfx950", F8 + "v[8:11], v[16:19], 0 cbsz:4 blgp:4", READ, 8),
    *after_mfma("mfma-to-factor", "xdl4", mfma("xdl4", 8, 32, 6), 7, 8),
    *after_mfma("mfma-to-factor", "xdl4", "v_smfmac_f32_16x16x32_f16 v[8:11], v[4:5], v[12:15], v32", 7, 8),
    *after_mfma("mfma-to-addend", "xdl2", mfma("xdl2", 32, 4, 6), 2, 2),
    *after_mfma("mfma-to-addend", "xdl4", mfma("xdl4", 32, 4, 6), 0, 0),
    *after_mfma("mfma-to-addend", "xdl4", mfma("xdl4i", 32, 4, 6), 0, 0),
    *after_mfma("mfma-to-addend", "xdl4", "v_smfmac_f32_16x16x32_f16 v[34:37], v[4:5], v[12:15], v6", 5, 6),
    *after_mfma("mfma-to-addend", "xdl4", mfma("xdl2", 32, 4, 6), 5, 6),
    *after_mfma("mfma-to-addend", "xdl4", mfma("sgemm8", 32, 4, 6), 5, 6),
    *after_mfma("mfma-to-addend", "xdl8", mfma("xdl4", 8, 4, 6, 36), 9, 10),
    *after_mfma("mfma-to-addend", "sgemm8", mfma("sgemm8", 32, 4, 6), 0, 0),
    *after_mfma("mfma-to-addend", "sgemm8", mfma("sgemm8", 8, 4, 6, 34), 8, 8),
    *after_mfma("mfma-to-addend", "sgemm8", mfma("xdl4", 8, 4, 6, 34), 8, 0),
    *after_mfma("mfma-to-addend", "dgemm4", mfma("dgemm4", 32, 4, 6), 4, 4),
    *after_mfma("mfma-to-addend", "dgemm16", mfma("dgemm16", 32, 4, 6), 0, 0),
    *after_mfma("mfma-to-addend", "dgemm16", mfma("dgemm4", 32, 4, 6), 9, 17),
    Case("mfma-addend-overwritten", CDNA, mfma("xdl8", 32, 4, 6, 16), "v_mov_b32 v31, 0", 7),
    Case("mfma-addend-overwritten", CDNA, mfma("xdl8", 32, 4, 6, 16), "v_mov_b32 v4, 0", 0),

    Case("cmpx-to-permlane", LATER, CMPX, "v_permlane16_b32 v3, v4, 0, 0", 1),
    Case("wmma-to-factor", "gfx1100", "v_wmma_f32_16x16x16_f16 v[32:39], v[8:15], v[16:23], 0",
         "v_wmma_f32_16x16x16_f16 v[40:47], v[32:39], v[16:23], 0", 1),
    Case("wmma-to-factor", "gfx1201", "v_wmma_f32_16x16x16_f16 v[32:39], v[8:11], v[16:19], 0",
         "v_wmma_f32_16x16x16_f16 v[40:47], v[8:11], v[36:39], 0", 1),
    Case("wmma-to-factor", "gfx1250", WMMA, NEXT_WMMA, 5),
    Case("wmma-to-factor", "gfx1250", WMMA_IU8, NEXT_WMMA, 9),
    Case("wmma-to-factor", "gfx1250", WMMA_IU8, WMMA_IU8, 0),

    Case("trans-use", "gfx1100", EXP, "v_mov_b32 v4, v2", 6),
    Case("trans-use", "gfx1100", EXP, "v_mov_b32 v4, v2", 2, "v_exp_f32 v5, v6"),
    Case("trans-use", "gfx1100", EXP, "v_mov_b32 v4, v2", 1, "s_waitcnt_depctr depctr_va_vdst(0)"),
    Case("trans-use", "gfx1100", EXP, "v_mov_b32 v4, v2", 1, "ds_store_b32 v1, v5"),
    Case("trans-use", "gfx1201", EXP, "v_mov_b32 v4, v2", 0),
    Case("dual-parity", "gfx1100", "v_mov_b32 v4, 0", EVEN_PAIR, 6),
    Case("dual-parity", "gfx1100", "v_mov_b32 v2, 0", EVEN_PAIR, 1, "s_waitcnt_depctr depctr_va_vdst(0)"),
    Case("dual-parity", "gfx1100", "v_mov_b32 v5, 0", EVEN_PAIR, 0),
    Case("dual-parity", "gfx1201", "v_mov_b32 v4, 0", EVEN_PAIR, 0),

    Case("trans-shadow-result", "gfx1250", EXP, "v_mov_b32 v4, v2", 1),
    Case("trans-shadow-source", "gfx1250", EXP, "v_mov_b32 v3, 0", 1),
    Case("wmma-shadow-result", "gfx1250", WMMA, READ, 4),
    Case("wmma-shadow-result", "gfx1250", WMMA, "v_exp_f32 v2, v39", 4),
    Case("wmma-shadow-result", "gfx1250", WMMA_IU8, READ, 8),
    Case("wmma-shadow-result", "gfx1250", WMMA_FP8, READ, 1),
    Case("wmma-shadow-result", "gfx1250", "v_wmma_f32_16x16x128_fp8_fp8 v[32:39], v[8:23], v[8:23], 0", READ, 3),
    Case("wmma-shadow-source", "gfx1250", WMMA, "v_dual_mov_b32 v2, 0 :: v_dual_mov_b32 v9, 0", 4),
    Case("wmma-shadow-source", "gfx1250", WMMA, "v_mov_b32 v24, 0", 4),
    Case("wmma-shadow-source", "gfx1250", WMMA, "v_mov_b32 v2, v24", 0),
    Case("setreg-to-vgpr-msb", "gfx1250", SETREG, "s_set_vgpr_msb 0", 1, "s_nop 0"),
]
# fmt: on

# All registers are zero, but for an empty buffer descriptor's format.
PROLOGUE = [f"v_mov_b32 v{n}, 0" for n in range(2, 64)] + [
    f"s_mov_b32 s{n}, 0" for n in range(10, 20)
]
SEPARATOR = ["wait_all", ".rept 20", "v_nop", ".endr"]
REPORT = re.compile(r"fault: hazard: (.*) \[(.*)\]\n  at \w+: (\w+).*\n.*\n  after \w+: (\w+)")


def find_hazards(chip, cases, missing):
    target = Target.parse(chip)
    lines = PROLOGUE + SEPARATOR
    for case in cases:
        fillers = [case.filler or ("s_nop 0" if chip in CDNA else "v_nop")] * (
            case.needed - missing
        )
        if not case.filler and chip in CDNA and 1 < len(fillers) <= 16:
            fillers = [f"s_nop {len(fillers) - 1}"]
        # The rules that count vector instructions count nothing else.
        idle = [] if chip in CDNA or case.filler else ["s_nop 15"]
        lines += [case.first, *fillers, *idle, case.second, *SEPARATOR]
    with tempfile.TemporaryDirectory() as folder:
        launch = write_launch(Path(folder), [np.zeros(256, "u4")] * 2, target.lanes)
        code = build("\n".join(lines), target, lds=256)
        done = subprocess.run(["gcn-run", "-", launch], input=code, capture_output=True)
    output = done.stderr.decode()
    found = REPORT.findall(output)
    assert len(found) == output.count("gcn-run:") and done.returncode == bool(found), (
        f"{chip}: {output}"
    )
    return found


for chip in f"{CDNA} {LATER}".split():
    cases = [case for case in CASES if chip in case.targets.split()]
    assert not (found := find_hazards(chip, cases, missing=0)), (chip, found)
    cases = [case for case in cases if case.needed]
    # gcn-run reports 16 hazards at most.
    for start in range(0, len(cases), 12):
        batch = cases[start : start + 12]
        found = find_hazards(chip, batch, missing=1)
        assert [rule for _, rule, _, _ in found] == [case.rule for case in batch], (
            chip,
            batch,
            found,
        )
        for case, (message, _, second, first) in zip(batch, found, strict=True):
            assert first.startswith(case.first.split()[0]), (case, first)
            assert second.startswith(case.second.split()[0]), (case, second)
            assert case.filler or f"{case.needed - 1} of {case.needed} " in message, (case, message)
