# RUN: %python %s
"""DPP, permutes and lane reads, against NumPy's ways of moving elements."""

import numpy as np
from assembly import Snippet, check
from harness import Array, Target

for target in map(Target.parse, ["gfx942", "gfx950", "gfx1100", "gfx1201:64", "gfx1250"]):
    lanes, source = target.lanes, np.random.default_rng(1)
    x, old = source.integers(2**32, size=(2, lanes), dtype="u4")
    order = source.permutation(lanes).astype("u4")
    rows, lane = x.reshape(-1, 16), np.arange(lanes)

    def keep(where: Array, values: Array, old: Array = old) -> Array:
        return np.where(where, values.ravel(), old)

    dpp = {
        "quad_perm:[2,0,3,3]": x.reshape(-1, 4)[:, [2, 0, 3, 3]],
        "row_ror:3": np.roll(rows, 3, axis=1),
        "row_shr:3": keep(lane % 16 >= 3, np.roll(x, 3)),
        "row_shl:2 bound_ctrl:1": np.pad(rows[:, 2:], [(0, 0), (0, 2)]),
        "row_mirror row_mask:2 bank_mask:4": keep(lane // 4 == 6, rows[:, ::-1]),
        "row_half_mirror": x.reshape(-1, 8)[:, ::-1],
    }
    results = {
        "ds_swizzle_b32 v6, v4 offset:swizzle(SWAP,4)": x[lane ^ 4],
        "ds_swizzle_b32 v6, v4 offset:swizzle(BROADCAST,8,3)": np.repeat(x[3::8], 8),
        "ds_bpermute_b32 v6, v5, v4": x[order],
        "ds_permute_b32 v6, v5, v4": x[np.argsort(order)],
        "v_readlane_b32 s10, v4, 7; v_writelane_b32 v6, s10, 20": keep(lane == 20, x[[7]]),
        "v_mbcnt_lo_u32_b32 v6, -1, 0; v_mbcnt_hi_u32_b32 v6, -1, v6": lane.astype("u4"),
    }
    if target.chip.startswith("gfx9"):
        dpp["wave_shr:1"] = keep(lane > 0, np.roll(x, 1))
        dpp["wave_rol:1"] = np.roll(x, -1)
        dpp["row_bcast:15 row_mask:10"] = keep(lane & 16, np.repeat(np.roll(x[15::16], 1), 16))
        dpp["row_bcast:31 row_mask:12"] = keep(lane >= 32, x[[31]])
    else:
        dpp["row_share:5"] = np.repeat(rows[:, 5], 16)
        dpp["row_xmask:9"] = x[lane ^ 9]
        dpp["dpp8:[7,7,0,1,5,2,3,4]"] = x.reshape(-1, 8)[:, [7, 7, 0, 1, 5, 2, 3, 4]]
        mirror = "s_mov_b32 s10, 0x89abcdef; s_mov_b32 s11, 0x01234567;"
        results[mirror + "v_permlane16_b32 v6, v4, s10, s11"] = rows[:, ::-1]
        results[mirror + "v_permlanex16_b32 v6, v4, s10, s11"] = x.reshape(-1, 32)[:, ::-1]
    if target.chip == "gfx1201":
        results["v_permlane64_b32 v6, v4"] = np.roll(x, 32)
    if target.chip == "gfx950":
        results["v_permlane32_swap_b32 v6, v4"] = np.concatenate([old[:32], x[:32]])
    results |= {f"v_mov_b32_dpp v6, v4 {control}": result for control, result in dpp.items()}
    before = {4: x, 5: 4 * order, 6: old}
    check(target, [Snippet(code, before, {6: result}) for code, result in results.items()])
