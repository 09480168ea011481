# RUN: %python %s
"""The model gives the published rates of docs/simulator-cycles.md."""

import json
import tempfile
from pathlib import Path

import numpy as np
from assembly import build
from harness import Target, call, write_launch


def stats(chip, body, waves=1, grid=1, **resources):
    target = Target.parse(chip)
    with tempfile.TemporaryDirectory() as folder:
        arrays = [np.zeros(8192, "u4")] * 2
        launch = write_launch(Path(folder), arrays, waves * target.lanes, grid)
        command = ["gcn-run", "-", launch, "--stats=-", "--ignore-hazards", "--ignore-races"]
        return json.loads(call(*command, stdin=build(body, target, **resources)))


def rate(chip, lines, setup="", waves=1):
    """The clocks that one more round of `lines` takes."""

    def cycles(rounds):
        body = f"{setup}\n.rept {rounds}\n{lines}\n.endr\nwait_all"
        return stats(chip, body, waves, lds=65536)["cycles"]

    return round((cycles(96) - cycles(32)) / 64)


def lds_rate(chip, stride, waves, shift=0):
    setup = f"v_and_b32 v2, 63, v0\nv_mul_u32_u24 v2, {stride}, v2\nv_add_u32 v2, {shift}, v2"
    return rate(chip, "ds_read_b128 v[4:7], v2", setup, waves)


def expect(found, wanted):
    assert found == wanted, (found, wanted)


CONFLICTS = [(16, 0), (32, 0), (64, 0), (128, 0), (16, 4)]
for waves, wanted in (4, [16, 32, 64, 128, 256]), (1, [8, 8, 16, 32, 64]):
    expect([lds_rate("gfx950", stride, waves, shift) for stride, shift in CONFLICTS], wanted)
expect(lds_rate("gfx942", 16, 4), 32)
for stride, published in (16, 1384), (32, 1941), (64, 3804), (128, 7615):
    reads = ".rept 64\nds_read_b128 v[4:7], v2\n.endr\nwait_all"
    body = f"v_and_b32 v2, 63, v0\nv_mul_u32_u24 v2, {stride}, v2\n{reads}"
    assert 0.85 < stats("gfx942", body, waves=2, lds=65536)["cycles"] / published < 1.15, stride
expect(rate("gfx942", "ds_write_b128 v2, v[4:7]", "v_lshlrev_b32 v2, 4, v0"), 20)
expect(rate("gfx942", "global_load_dwordx4 v[4:7], v2, s[4:5]", "v_lshlrev_b32 v2, 4, v0", 4), 64)

# So many vector instructions hide behind a product, and one more does not.
ADD = "\nv_add_f32 v2, v3, v3"
for chip, product, clocks, hidden in [
    ("gfx942", "v_mfma_f32_16x16x16_f16 a[0:3], v[4:5], v[4:5], 0", 16, 3),
    ("gfx942", "v_mfma_f32_32x32x8_f16 a[0:15], v[4:5], v[4:5], 0", 32, 7),
    ("gfx950", "v_mfma_f32_32x32x16_f16 a[0:15], v[4:7], v[4:7], 0", 32, 6),
    ("gfx1100", "v_wmma_f32_16x16x16_f16 v[8:15], v[16:23], v[16:23], v[24:31]", 32, 0),
    ("gfx1201", "v_wmma_f32_16x16x16_f16 v[8:15], v[16:19], v[16:19], v[24:31]", 16, 0),
]:
    expect(rate(chip, product + ADD * hidden), clocks)
    assert rate(chip, product + ADD * (hidden + 1)) > clocks, product

PAIR = "v_dual_fmac_f32 v{}, v{}, v{} :: v_dual_fmac_f32 v{}, v{}, v{}"
for sources, clocks in ((2, 3, 3, 2), 1), ((4, 12, 5, 13), 2):
    a, b, c, d = sources
    pairs = [PAIR.format(first, a, b, first + 1, c, d) for first in range(16, 48, 4)]
    expect(rate("gfx1100", "\n".join(pairs)), 8 * clocks)

# Waves hide each other's latency, as far as registers and LDS let them in.
LOAD = "global_load_dword v2, v1, s[4:5]\nwait_all"
few, many = (stats("gfx942", LOAD, grid=64, vgprs=vgprs) for vgprs in (256, 128))
expect((few["occupancy"], many["occupancy"]), (2, 4))
assert 1.8 < few["cycles"] / many["cycles"] <= 2, (few, many)
expect(stats("gfx942", LOAD, grid=64, lds=16384)["resident_waves"], 4)

# The second wave skips a pause of 64 clocks by a branch, and then waits for the first.
SKIP = "v_readfirstlane_b32 s8, v0\ns_cmp_eq_u32 s8, 0\ns_cbranch_scc0 1\ns_nop 15\ns_barrier"
expect(stats("gfx942", SKIP, waves=2)["barrier_stall_cycles"], 64 - 32)
