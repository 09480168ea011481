"""Compiles saxpy in two steps, runs it, and writes saxpy.hsaco."""

from pathlib import Path

import mlir_gcn
import numpy as np

KERNEL = Path(__file__).parent.parent / "common" / "saxpy.mlir"

try:
    mlir_gcn.compile(KERNEL.read_text().replace("arith.mulf", "arith.muli"), mcpu="gfx942")
except mlir_gcn.CompileError as error:
    print(f"A mistake in line {error.diagnostics[0].line}:\n{error}")

selected = mlir_gcn.compile(KERNEL, mcpu="gfx942", stop_at="selected")
print(*(line for line in selected.text.splitlines() if "global_store" in line))

code = mlir_gcn.compile(selected, passes="selected:cse")
(saxpy,) = code.report["functions"]
print(f"{saxpy['vgprs']} VGPRs, {saxpy['occupancy']['waves']} waves on each SIMD")

x = np.arange(256, dtype=np.float32)
y = np.ones_like(x)
stats = mlir_gcn.run(code, "saxpy", x, y, np.float32(2), grid=4, block=64)
np.testing.assert_array_equal(y, 2 * x + 1)
print(f"{stats.instructions} instructions, {stats.cycles} modelled cycles")

Path("saxpy.hsaco").write_bytes(code.output)
