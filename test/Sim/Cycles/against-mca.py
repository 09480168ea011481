# RUN: %python %s
"""On straight-line code, each instruction is issued in the cycle that llvm-mca gives it."""

import json
import random
import re

from assembly import build, trace
from harness import TARGETS, TRIPLE, Target, call

# d is the result, and a and b are sources: each is a VGPR, or a pair in upper case.
SIMPLE = ["v_add_f32 {d}, {a}, {b}", "v_fma_f32 {d}, {a}, {b}, {a}", "v_xor_b32 {d}, {a}, {b}"]
SLOW = [
    "v_mul_lo_u32 {d}, {a}, {b}",
    "v_exp_f32 {d}, {a}",
    "v_cvt_f32_u32 {d}, {a}",
    "v_fma_f64 {D}, {A}, {B}, {A}",
    "v_rcp_f64 {D}, {A}",
    "v_pk_add_f16 {d}, {a}, {b}",
    "v_readfirstlane_b32 s10, {a}; s_add_u32 s11, s10, 1; v_mov_b32 {d}, s11",
]
CARRY = "v_add_co_u32 {d}, s12, {a}, {b}; v_cndmask_b32 v30, 0, 1, s12"
MATRIX = {
    "gfx942": "v_mfma_f32_32x32x8_f16 v[{c}:{c}+15], {A}, {B}, v[{c}:{c}+15]",
    "gfx950": "v_mfma_f32_16x16x32_f16 v[{c}:{c}+3], v[4:7], v[8:11], v[{c}:{c}+3]",
    "gfx1100": "v_wmma_f32_16x16x16_f16 v[{c}:{c}+7], v[4:11], v[12:19], v[{c}:{c}+7]",
    "gfx1201": "v_wmma_f32_16x16x16_f16 v[{c}:{c}+7], v[4:7], v[8:11], v[{c}:{c}+7]",
    "gfx1250": "v_wmma_f32_16x16x32_f16 v[{c}:{c}+7], v[4:11], v[12:19], v[{c}:{c}+7]",
}
LOADS = [
    "global_load_dword {d}, v1, s[4:5]; wait_all; v_mov_b32 {d}, {d}",
    "ds_read_b32 {d}, v1; wait_all; v_mov_b32 {d}, {d}",
    "s_load_dword s10, s[4:5], 0; wait_all; v_mov_b32 {d}, s10",
]


def make_code(source: random.Random, patterns: list[str], is_chain: bool) -> str:
    lines, result = [], 4
    for pattern in source.choices(patterns, k=150):
        numbers = {name: source.randrange(4, 20, 2) for name in "dab"}
        if is_chain:
            numbers["a"], result = result, numbers["d"]
        names = {name: f"v{number}" for name, number in numbers.items()}
        names |= {name.upper(): f"v[{number}:{number + 1}]" for name, number in numbers.items()}
        lines += pattern.format(c=source.choice([32, 48]), **names).split(";")
    return "\n".join(lines)


def compare(target: Target, code: str) -> int:
    # The pause lets the work of the kernel's first lines end.
    kernel = build("s_nop 7\n" + code, target, lds=256, entry=0)
    # Only the timing matters, and no-ops would hide the latencies.
    text = trace(kernel, target, "--stats=-", "--ignore-hazards")
    issued = re.findall(r"(?m)^0x\w+: (.*) ; cycle (\d+)", text)[4:-1]
    # llvm-mca follows a load by its register, and knows few of the wait instructions.
    issued = [(line, int(cycle)) for line, cycle in issued if not line.startswith("s_wait")]
    flags = [*target.flags, "-mattr=+real-true16"] if target.lanes == 32 else target.flags
    report = call(
        *["llvm-mca", f"-mtriple={TRIPLE}", *flags, "-iterations=1", "-json"],
        *["-timeline", "-timeline-max-cycles=0"],
        stdin="\n".join(line for line, _ in issued).encode(),
    )
    timeline = json.loads(report)["CodeRegions"][0]["TimelineView"]["TimelineInfo"]
    for (line, cycle), theirs in zip(issued, timeline, strict=True):
        ours = cycle - issued[0][1]
        assert ours == theirs["CycleIssued"], f"{target}: {line} at {ours}, against {theirs}"
    return len(issued)


for name in TARGETS:
    target, source = Target.parse(name), random.Random(name)
    # On most targets llvm-mca also holds an instruction back until its result would appear in
    # program order. That has no effect on a chain, or where all latencies are equal.
    mixes = [(SIMPLE + SLOW, True), (SIMPLE, False), ([MATRIX[name]], False), (LOADS, False)]
    if name == "gfx1100":
        mixes.append(([*SIMPLE, *SLOW, *LOADS, MATRIX[name], CARRY], False))
    print(name, sum(compare(target, make_code(source, *mix)) for mix in mixes), "instructions")
