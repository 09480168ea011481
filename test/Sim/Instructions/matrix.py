# RUN: %python %s
"""MFMA and WMMA against NumPy's product, in the register layouts of AMD's manuals."""

import math
import re

import numpy as np
from assembly import Snippet, check
from harness import Array, Target

PRODUCTS = {
    "gfx942": "v_mfma_f32_32x32x8_f16 v_mfma_f32_16x16x16_bf16 v_mfma_f32_16x16x4_f32 "
    "v_mfma_i32_32x32x16_i8 v_mfma_f64_16x16x4_f64",
    "gfx950": "v_mfma_f32_16x16x32_f16 v_mfma_f32_32x32x16_bf16 v_mfma_i32_16x16x64_i8",
    "gfx1100": "v_wmma_f32_16x16x16_f16 v_wmma_f32_16x16x16_bf16 v_wmma_i32_16x16x16_iu8",
    "gfx1201": "v_wmma_f32_16x16x16_f16 v_wmma_f16_16x16x16_f16 v_wmma_i32_16x16x16_iu8",
    "gfx1250": "v_wmma_f32_16x16x32_f16 v_wmma_f32_16x16x32_bf16 v_wmma_f32_16x16x4_f32",
}
DTYPES = {"f16": "f2", "f32": "f4", "f64": "f8", "i8": "i1", "iu8": "i1", "i32": "i4"}


def encode(values: Array, type: str) -> Array:
    if type == "bf16":
        return (values.astype("f4").view("u4") >> 16).astype("u2")
    return values.astype(DTYPES[type])


def spread_input(lines: Array, target: Target) -> Array:
    """Lane i has line i. Each further group of lanes has a copy on gfx11, or else the next k."""
    groups = target.lanes // len(lines)
    if target.chip == "gfx1100":
        return np.tile(lines, (groups, 1))
    return np.vstack(np.hsplit(lines, groups))


def spread_result(matrix: Array, type: str, target: Target) -> Array:
    """Lane i has column i, whose rows the groups of lanes take in turns."""
    size = len(matrix)
    turn = 1 if type == "f64" or target.chip == "gfx1100" else 4 if target.lanes == 64 else 8
    dealt = matrix.reshape(-1, target.lanes // size, turn, size)
    return dealt.transpose(1, 3, 0, 2).reshape(target.lanes, -1)


def make_snippet(name: str, target: Target, source: np.random.Generator) -> Snippet:
    result, size, depth, type = re.findall(r"_(\w\d+)_(\d+)x\d+x(\d+)_(\w+)", name)[0]
    a, b = source.integers(-4, 5, (2, int(size), int(depth)))
    c = source.integers(-99, 99, (int(size), int(size)))
    before = {4: encode(spread_input(a, target), type), 16: encode(spread_input(b, target), type)}
    before[32] = encode(spread_result(c, result, target), result)
    left, right, total = (
        f"v[{first}:{first + math.ceil(array[0].nbytes / 4) - 1}]"
        for first, array in before.items()
    )
    signs = "neg_lo:[1,1,0]" if type == "iu8" else ""
    after = {32: encode(spread_result(a @ b.T + c, result, target), result)}
    return Snippet(f"{name} {total}, {left}, {right}, {total} {signs}", before, after)


for chip, names in PRODUCTS.items():
    target, source = Target.parse(chip), np.random.default_rng(3)
    check(target, [make_snippet(name, target, source) for name in names.split()])
