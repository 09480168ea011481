"""Wraps a few lines of assembly into a kernel, and runs them on given register contents."""

from __future__ import annotations

import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from harness import TRIPLE, Array, Target, assemble, call, run, write_launch


def make_kernel(
    body: str,
    target: Target,
    vgprs: int = 128,
    sgprs: int = 32,
    lds: int = 0,
    scratch: int = 0,
    entry: int = 1,
    xnack: int = 0,
    named: int = 1,
) -> str:
    """The kernel `test`, whose two buffers are in s[4:5] and s[6:7].

    v0 is the thread and v1 four times that. The macro wait_all waits for all memory operations,
    and the macro settle until no earlier instruction can be part of a hazard.
    On gfx9, `vgprs` covers 64 VGPRs at most, and then AGPRs. With `entry` 0, gfx1250 lacks the
    v_nop that it must start with. With `named` 0, the metadata names no target.
    """
    is_gfx9 = target.chip.startswith("gfx9")
    waits = "s_wait_idle" if target.chip.startswith("gfx12") else "s_waitcnt 0"
    settling = ["s_nop 15", "s_nop 3"] if is_gfx9 else ["s_waitcnt_depctr 0", "v_nop"]
    if target.chip == "gfx1250":
        settling = [".rept 9", "v_nop", ".endr"]
    settle = "\n  ".join(settling)
    target_id = target.chip + (":xnack+" if xnack else "")
    specific = f"accum_offset {min(vgprs, 64)}"
    if not is_gfx9:
        specific = f"wavefront_size32 {int(target.lanes == 32)}"
    return f"""
.macro wait_all
  {waits}
.endm
.macro settle
  {settle}
.endm
.globl test
.protected test
.p2align 8
.type test, @function
test:
  {"v_nop" if entry and target.chip == "gfx1250" else ""}
  s_load_dwordx4 s[4:7], s[0:1], 0
  v_lshlrev_b32 v1, 2, v0
  wait_all
{body}
  s_endpgm
.rodata
.p2align 6
.amdhsa_kernel test
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_next_free_vgpr {vgprs}
  .amdhsa_next_free_sgpr {sgprs}
  .amdhsa_group_segment_fixed_size {lds}
  .amdhsa_private_segment_fixed_size {scratch}
  .amdhsa_enable_private_segment {int(scratch > 0)}
  .amdhsa_float_denorm_mode_32 3
  .amdhsa_{specific}
.end_amdhsa_kernel
.amdgpu_metadata
amdhsa.version: [1, 2]
{f"amdhsa.target: {TRIPLE}--{target_id}" if named else ""}
amdhsa.kernels:
  - .name: test
    .symbol: test.kd
    .kernarg_segment_size: 16
    .kernarg_segment_align: 8
    .group_segment_fixed_size: {lds}
    .private_segment_fixed_size: {scratch}
    .wavefront_size: {target.lanes}
    .sgpr_count: {sgprs}
    .vgpr_count: {vgprs}
    .max_flat_workgroup_size: 256
    .args:
      - {{.offset: 0, .size: 8, .value_kind: global_buffer}}
      - {{.offset: 8, .size: 8, .value_kind: global_buffer}}
.end_amdgpu_metadata
"""


def build(body: str, target: Target, **resources: int) -> bytes:
    flags = ["-mattr=+real-true16"] if ".l" in body and target.chip[3] != "9" else []
    if resources.get("xnack"):
        flags.append("-mattr=+xnack")
    return assemble(make_kernel(body, target, **resources), target, *flags)


def trace(code: bytes, target: Target, *flags: str, block: int = 0, grid: int = 1) -> str:
    """What gcn-run prints as it follows the first wave."""
    with tempfile.TemporaryDirectory() as folder:
        arrays = [np.zeros(256, "u4")] * 2
        launch = write_launch(Path(folder), arrays, block or target.lanes, grid)
        return call("gcn-run", "-", launch, "--trace", *flags, stdin=code).decode()


@dataclass(frozen=True)
class Snippet:
    """Code, and what the registers from some VGPRs on hold before it and must hold after it.

    An array has a row for each lane, whose bytes fill as many registers as they need.
    """

    code: str
    before: Mapping[int, Array]
    after: Mapping[int, Array]


def split_registers(contents: Mapping[int, Array], lanes: int) -> list[tuple[int, Array]]:
    return [
        (first + index, words)
        for first, array in contents.items()
        for index, words in enumerate(np.ascontiguousarray(array).reshape(lanes, -1).view("u4").T)
    ]


def check(target: Target, snippets: Sequence[Snippet]) -> None:
    """Runs the snippets in one wave. They may use v4 and s10 upward, and 1 KiB of LDS."""
    lines: list[str] = []
    inputs: list[Array] = []
    expected: list[tuple[str, Array]] = []

    def locate(row: int) -> None:
        lines.append(f"v_add_u32 v2, {4 * row * target.lanes}, v1")

    for snippet in snippets:
        for register, words in split_registers(snippet.before, target.lanes):
            locate(len(inputs))
            lines.append(f"global_load_dword v{register}, v2, s[4:5]")
            inputs.append(words)
        statements = [f"{statement}\nsettle" for statement in snippet.code.split(";")]
        lines += ["wait_all", "settle", *statements, "wait_all"]
        for register, words in split_registers(snippet.after, target.lanes):
            locate(len(expected))
            lines.append(f"global_store_dword v2, v{register}, s[6:7]")
            expected.append((f"{target}: {snippet.code}: v{register}", words))

    code = build("\n".join(lines), target, lds=1024)
    arrays = [np.array(inputs), np.zeros((len(expected), target.lanes), "u4")]
    wrong = [
        f"{name} lane {lane} is {got[lane]:#x}, not {want[lane]:#x}"
        for (name, want), got in zip(expected, run(code, arrays, target.lanes)[1], strict=True)
        for lane in np.flatnonzero(got != want)[:1]
    ]
    assert expected and not wrong, "\n".join(wrong)
