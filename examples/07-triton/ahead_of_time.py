"""Compiles a Triton kernel ahead of time, and writes saxpy.hsaco."""

from pathlib import Path

import mlir_gcn.triton
import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource


@triton.jit  # type: ignore[untyped-decorator]
def saxpy(x: tl.tensor, y: tl.tensor, a: tl.tensor) -> None:
    i = tl.program_id(0) * 64 + tl.arange(0, 64)
    tl.store(y + i, a * tl.load(x + i) + tl.load(y + i))


mlir_gcn.triton.enable()

source = ASTSource(saxpy, signature={"x": "*fp32", "y": "*fp32", "a": "fp32"})
kernel = triton.compile(source, target=GPUTarget("hip", "gfx942", 64), options={"num_warps": 1})
print(f"{kernel.metadata.name}: {len(kernel.asm['hsaco'])} bytes")
Path("saxpy.hsaco").write_bytes(kernel.asm["hsaco"])
