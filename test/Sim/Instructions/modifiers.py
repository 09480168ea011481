# RUN: %python %s
"""Modifiers, parts of registers, packed and dual forms, and the float modes."""

import numpy as np
from assembly import Snippet, check
from harness import TARGETS, Array, Target


def pair(low: Array, high: Array) -> Array:
    return np.stack([low, high], axis=1)


def in_mode(field: int, value: int, usual: int, code: str) -> str:
    change = f"s_setreg_imm32_b32 hwreg(1, {field}, 2),"
    return f"{change} {value}; s_nop 1; {code}; {change} {usual}"


def test_f32(source: np.random.Generator, lanes: int) -> list[Snippet]:
    x, y = source.uniform(-2, 2, (2, lanes)).astype("f4")
    exact, nearest = x.astype("f8") * y, x * y
    below = np.where(nearest > exact, np.nextafter(nearest, np.float32(-9)), nearest)
    above = np.where(nearest < exact, np.nextafter(nearest, np.float32(9)), nearest)
    product, tiny = "v_mul_f32 v6, v4, v5", "v_mov_b32 v7, 0x100; v_mul_f32 v6, v4, v7"
    results = {
        "v_add_f32 v6, -|v4|, |v5|": abs(y) - abs(x),
        "v_mul_f32 v6, v4, -v5 clamp": np.clip(-nearest, 0, 1),
        in_mode(0, 1, 0, product): above,
        in_mode(0, 2, 0, product): below,
        in_mode(0, 3, 0, product): np.where(exact > 0, below, above),
        tiny: x * np.uint32(0x100).view("f4"),
        in_mode(4, 0, 3, tiny): x * 0,
    }
    return [Snippet(code, {4: x, 5: y}, {6: result}) for code, result in results.items()]


def test_f16(source: np.random.Generator, target: Target) -> list[Snippet]:
    x, y, old = source.uniform(-2, 2, (3, target.lanes, 2)).astype("f2")
    (xl, xh), (yl, yh) = x.T, y.T
    results = {
        "v_pk_add_f16 v6, v4, v5 neg_hi:[0,1]": pair(xl + yl, xh - yh),
        "v_pk_mul_f16 v6, v4, v5 op_sel:[1,0] op_sel_hi:[0,0]": pair(xh * yl, xl * yl),
        "v_fma_mix_f32 v6, v4, v5, 0 op_sel:[1,0,0] op_sel_hi:[1,1,0]": xh.astype("f4") * yl,
    }
    if target.chip.startswith("gfx9"):
        sdwa = "dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE src0_sel:WORD_1 src1_sel:WORD_0"
        results[f"v_sub_f16_sdwa v6, v4, v5 {sdwa}"] = pair(old[:, 0], xh - yl)
        results["v_add_f16 v6, v4, v5"] = pair(xl + yl, np.zeros_like(xl))
    else:
        results["v_sub_f16 v6.h, v4.h, v5.l"] = pair(old[:, 0], xh - yl)
        results["v_add_f16 v6.l, -v4.l, v5.h"] = pair(yh - xl, old[:, 1])
    return [Snippet(code, {4: x, 5: y, 6: old}, {6: result}) for code, result in results.items()]


def test_integers(source: np.random.Generator, target: Target) -> list[Snippet]:
    x, y = source.integers(2**32, size=(2, target.lanes), dtype="u4")
    xb, yb = (value.view("u1").reshape(-1, 4) for value in (x, y))
    sums = x.view("i2").astype("i4") + y.view("i2")
    results = {
        "v_perm_b32 v6, v4, v5, s10": np.stack([xb[:, 3], yb[:, 0], xb[:, 0] * 0, yb[:, 2]], 1),
        "v_pk_add_i16 v6, v4, v5 clamp": np.clip(sums, -(2**15), 2**15 - 1).astype("i2"),
        "v_sad_u8 v6, v4, v5, 0": abs(xb.astype("i4") - yb).sum(1).astype("u4"),
    }
    if target.chip != "gfx1250":
        results["v_dot4_u32_u8 v6, v4, v5, 1"] = (xb.astype("u4") * yb).sum(1, "u4") + 1
    if target.chip.startswith("gfx9"):
        code = "v_add_u32_sdwa v6, sext(v4), v5 src0_sel:BYTE_2 src1_sel:BYTE_1"
        results[code] = xb[:, 2].view("i1").astype("i4") + yb[:, 1]
    snippets = [
        Snippet(f"s_mov_b32 s10, 0x020c0007; {code}", {4: x, 5: y}, {6: result})
        for code, result in results.items()
    ]
    if target.chip in ("gfx1100", "gfx1250"):
        # Both halves read before either writes. On gfx1201 the pair is a hazard.
        code = "v_dual_mov_b32 v4, v5 :: v_dual_add_nc_u32 v5, v4, v5"
        snippets.append(Snippet(code, {4: x, 5: y}, {4: y, 5: x + y}))
    return snippets


def words(lanes: int, word: int) -> Array:
    return np.full(lanes, word, "u4")


def test_inline_constants(target: Target) -> list[Snippet]:
    """v4 holds the bf16 values 2 (low) and 3, and v5 the same as f16."""
    results = {}
    if target.chip == "gfx1250":
        results = {
            "v_pk_add_bf16 v6, v4, 1.0 op_sel:[0,1] op_sel_hi:[1,1]": 0x40804040,
            "v_pk_add_bf16 v6, v4, 1.0 op_sel_hi:[1,0]": 0x40404000,
            "v_pk_mul_bf16 v6, 2.0, v4": 0x40C00000,
            "v_pk_add_bf16 v6, v4, 0x3f803f80": 0x40804040,
            "v_pk_add_f16 v6, v5, 1.0": 0x42004200,
            "v_fma_mix_f32_bf16 v6, v4, 2.0, 1.0 op_sel:[0,1,0] op_sel_hi:[1,1,0]": 0x40A00000,
            "v_fma_mix_f32_bf16 v6, v4, 2.0, 1.0 op_sel_hi:[1,1,0]": 0x3F800000,
            "v_cvt_f32_bf16_e64 v6, 4.0 op_sel:[1,0]": 0x40800000,
            "v_cvt_f32_bf16_e32 v6, 4.0": 0,
        }
    elif not target.chip.startswith("gfx9"):
        results["v_dot2_f32_bf16 v6, v4, 2.0, 0"] = 0x41200000
    before = {4: words(target.lanes, 0x40404000), 5: words(target.lanes, 0x42004000)}
    return [Snippet(code, before, {6: words(target.lanes, word)}) for code, word in results.items()]


def test_saturation(target: Target) -> list[Snippet]:
    """Under FP16_OVFL, of minus infinity and of a million."""
    fp8, bf8 = (0x7FFF, 0x7FFF) if target.chip == "gfx942" else (0x7EFE, 0x7BFB)
    results = {"v_cvt_f16_f32 v6, v4": 0xFC00, "v_cvt_f16_f32 v6, v5": 0x7BFF}
    if target.chip != "gfx1100":
        results |= {"v_cvt_pk_fp8_f32 v6, v4, v5": fp8, "v_cvt_pk_bf8_f32 v6, v4, v5": bf8}
    if target.chip == "gfx950":
        results["v_cvt_scalef32_pk_fp8_f32 v6, v4, v5, 1.0"] = fp8
        results["v_cvt_scalef32_pk_bf8_f32 v6, v4, v5, 1.0"] = bf8
    if target.chip == "gfx1250":
        sources = enumerate(["v4", "v5", *["0"] * 6], 8)
        moves = "; ".join(f"v_mov_b32 v{register}, {source}" for register, source in sources)
        results[f"{moves}; v_cvt_scalef32_pk8_fp8_f32 v[6:7], v[8:15], 1.0"] = 0x7EFF
    values = {4: -np.inf, 5: 1e6, 6: 0}
    before = {register: np.full(target.lanes, value, "f4") for register, value in values.items()}
    return [
        Snippet(in_mode(23, 1, 0, code), before, {6: words(target.lanes, word)})
        for code, word in results.items()
    ]


for target in map(Target.parse, TARGETS):
    source = np.random.default_rng(2)
    floats = test_f32(source, target.lanes) + test_f16(source, target)
    floats += test_inline_constants(target) + test_saturation(target)
    check(target, floats + test_integers(source, target))
