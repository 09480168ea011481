# RUN: %python %s
"""Every opcode that LLVM encodes for a target runs, but for those that docs/simulator.md lists."""

import re

from harness import TARGETS
from stress import stress

LACKING = {
    "graphics": r"t?buffer_\w*format\w*|tfe|exp|export|v_interp_\w+|l?ds_(direct|param)_load"
    r"|ds_bvh_\w+|v_screen_partition\w+|s_wait_event|s_endpgm_ordered_ps_done",
    "global data share": r"ds_gws_\w+|ds_\w+_gs_reg_rtn|ds_ordered_count|ds_condxchg32_rtn_b64"
    r"|global_atomic_ordered_add_b64",
    "trap handlers": r"s_rfe_\w+|s_endpgm_saved|s_set(halt|kill)|s_sendmsghalt",
    "unused by LLVM": r"s_cbranch_(\w_fork|join)|s_setvskip|s_scratch_\w+|s_dcache_discard\w*"
    r"|s_subvector_loop_\w+|s_alloc_vgpr|v_(exp|log)_legacy\w+|v_cvt_pkaccum_u8_f32|v_swaprel_b32",
    "stochastic rounding": r"v_cvt_(scalef32_)?sr_\w+",
    "gfx1250": r"tensor_\w+|ds_atomic_\w*barrier\w+|sparse WMMA on gfx1250|v_perm_pk16_\w+",
    "others": r"v_mqsad_u32_u8|s_get_barrier_state|s_barrier_init|named barriers on gfx1201",
    "half of a longer encoding": r"v_(mfma|wmma)_ld_scale\w+",
    "the made-up operands": r"hardware register 0|message 0|a wait count in a register"
    r"|groups of \d+ lanes|this choice of the result's bytes|SDWA on a packed instruction",
}

for chip in TARGETS:
    counts = stress("opcodes", chip)
    assert counts["ran"] > 2500
    allowed = re.compile(f"unsupported:the simulator lacks ({'|'.join(LACKING.values())})")
    others = [text for text in counts if ":" in text and not allowed.fullmatch(text)]
    assert not others, (chip, others)
