"""Compiles small kernels in which waves talk to each other, and takes instructions out of them."""

from __future__ import annotations

import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from harness import Target, assemble, llc, write_launch

# Each chip, in each way that it can place a workgroup.
MODES = (
    "gfx942",
    "gfx942+tgsplit",
    "gfx950",
    "gfx1100",
    "gfx1100+cumode",
    "gfx1201",
    "gfx1201+cumode",
    "gfx1250",
)

BARRIER = """
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
"""

# The waits that llc 22 leaves out.
WRITE_BACK = {r"\tbuffer_wbl2.*\n": r"\g<0>\ts_waitcnt vmcnt(0)\n"}
LOST_WAITS = {
    "gfx942": WRITE_BACK,
    "gfx950": WRITE_BACK,
    "gfx1250": {
        r"\tglobal_wb scope:SCOPE_DEV\n": r"\ts_wait_storecnt 0\n\g<0>",
        r"\tglobal_inv scope:SCOPE_DEV\n": r"\g<0>\ts_wait_loadcnt 0\n",
    },
}

# %data, %flag and %out each have 4096 zeros. %first is the first thread of the wave.
KERNEL = """
@lds = internal addrspace(3) global [256 x i32] poison
@signal = internal addrspace(3) global i32 poison
define amdgpu_kernel void @test(ptr addrspace(1) %data, ptr addrspace(1) %flag,
                                ptr addrspace(1) %out) {{
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %id)
  %base = mul i32 %group, 128
  %thread = add i32 %base, %id
  %value = add i32 %thread, 1
  %result = getelementptr i32, ptr addrspace(1) %out, i32 %thread
{body}
  ret void
}}
"""


@dataclass(frozen=True)
class Litmus:
    """The assembly of a kernel for workgroups of 128 threads."""

    mode: str
    text: str
    grid: int

    @staticmethod
    def compile(body: str, mode: str, grid: int = 1) -> Litmus:
        chip, _, feature = mode.partition("+")
        flags = [f"-mattr=+{feature}"] if feature else []
        text = llc(KERNEL.format(body=body), Target.parse(chip), *flags).decode()
        text = re.sub(r"(?m)^\s*;.*\n", "", text)
        for pattern, mended in LOST_WAITS.get(chip, {}).items():
            text = re.sub(pattern, mended, text)
        return Litmus(mode, text, grid)

    def replace(self, pattern: str, replacement: str = "") -> Litmus:
        text, count = re.subn(pattern, replacement, self.text)
        assert count, f"{self.mode}: nothing matches {pattern}\n{self.text}"
        return Litmus(self.mode, text, self.grid)

    def find_races(self) -> str:
        code = assemble(self.text, Target.parse(self.mode.partition("+")[0]))
        with tempfile.TemporaryDirectory() as folder:
            launch = write_launch(Path(folder), [np.zeros(4096, "u4")] * 3, 128, self.grid)
            command = ["gcn-run", "-", str(launch)]
            done = subprocess.run(command, input=code, capture_output=True, check=False)
        faults = done.stderr.decode()
        kinds = set(re.findall(r"gcn-run: (?:fault: )?([\w-]+)", faults))
        # A read that comes too early may find LDS never written.
        allowed = {"race", "hazard", "never-written"} if "race" in kinds else {"hazard"}
        assert kinds <= allowed and done.returncode == bool(kinds), faults + self.text
        return faults if "race" in kinds else ""

    def passes(self) -> None:
        races = self.find_races()
        assert not races, f"{self.mode}: {races}\n{self.text}"

    def races(self, reason: str) -> None:
        races = self.find_races()
        assert reason in races, f"{self.mode}: no race for '{reason}': {races}\n{self.text}"
