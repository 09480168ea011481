"""Builds code objects with LLVM's tools, and runs them through gcn-run."""

from __future__ import annotations

import json
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
TRIPLE = "amdgcn-amd-amdhsa"
TARGETS = ("gfx942", "gfx950", "gfx1100", "gfx1201", "gfx1250")
# For running llc's own code, which has hazards: see docs/simulator-hazards.md.
LLC_HAZARDS = "--ignore-hazards"


def call(*command: str | Path, stdin: bytes = b"") -> bytes:
    done = subprocess.run(command, input=stdin, capture_output=True, check=False, timeout=60)
    if done.returncode:
        raise RuntimeError(f"{command[0]} exited {done.returncode}: {done.stderr.decode()}")
    return done.stdout


@dataclass(frozen=True)
class Target:
    chip: str
    lanes: int

    @staticmethod
    def parse(name: str) -> Target:
        """`gfx1100`, or `gfx1100:64` for its other wave size."""
        chip, _, lanes = name.partition(":")
        return Target(chip, int(lanes or (64 if chip.startswith("gfx9") else 32)))

    def __str__(self) -> str:
        return f"{self.chip}:{self.lanes}"

    @property
    def flags(self) -> list[str]:
        return [f"-mcpu={self.chip}", f"-mattr=+wavefrontsize{self.lanes}"]


def link(relocatable: bytes) -> bytes:
    with tempfile.NamedTemporaryFile(suffix=".o") as file:
        Path(file.name).write_bytes(relocatable)
        return call("ld.lld", "-shared", file.name, "-o", "-")


def llc(ir: str, target: Target, *flags: str) -> bytes:
    return call("llc", f"-mtriple={TRIPLE}", *target.flags, *flags, stdin=ir.encode())


def compile_ir(ir: str, target: Target, *flags: str) -> bytes:
    return link(llc(ir, target, "-filetype=obj", *flags))


def assemble(text: str, target: Target, *flags: str) -> bytes:
    command = ["llvm-mc", f"-triple={TRIPLE}", *target.flags, "-filetype=obj", *flags]
    return link(call(*command, stdin=text.encode()))


def write_launch(folder: Path, arrays: Sequence[Array], block: int, grid: int = 1) -> Path:
    """A launch of the kernel `test` that may change its buffers in any way."""
    for index, array in enumerate(arrays):
        np.save(folder / f"arg{index}.npy", array)
    arguments = [{"buffer": f"arg{index}.npy", "check": False} for index in range(len(arrays))]
    launch = {"kernel": "test", "grid": [grid], "block": [block], "args": arguments}
    (folder / "launch.json").write_text(json.dumps(launch))
    return folder / "launch.json"


def run(
    code: bytes, arrays: Sequence[Array], block: int, *flags: str, grid: int = 1
) -> list[Array]:
    """Runs the kernel `test` on a copy of each array, and returns the copies."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        launch = write_launch(folder, arrays, block, grid)
        call("gcn-run", "-", launch, f"--save={folder}/saved", *flags, stdin=code)
        return [np.load(folder / f"saved/arg{index}.npy") for index in range(len(arrays))]
