# RUN: %python %s
"""Atomic operations of LLVM IR, by all threads on one word of global memory and of LDS."""

import functools
import operator

import numpy as np
from harness import LLC_HAZARDS, TARGETS, Target, compile_ir, run

THREADS = 128
# Each gives one result in whatever order the threads come.
OPERATIONS = [
    *[(name, type) for name in ("add", "sub", "xor", "umax", "min") for type in ("i32", "i64")],
    *[(name, type) for name in ("fadd", "fmin", "fmax") for type in ("float", "double")],
    ("or", "i32"),
    ("add", "i16"),
]
COMBINE = {"add": operator.add, "sub": operator.sub, "xor": operator.xor, "or": operator.or_}
COMBINE |= {"min": min, "umax": lambda a, b: max(a, b, key=lambda x: int(x) % 2**64)}
COMBINE |= {"fadd": operator.add, "fmin": min, "fmax": max}
DTYPES = {"i16": "i2", "i32": "i4", "i64": "i8", "float": "f4", "double": "f8"}
BARRIER = """
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
"""

# A row of `out` has the word of global memory, and then a copy of the word of LDS.
start = updates = end = ""
for row, (name, type) in enumerate(OPERATIONS):
    start += f"""
  %from{row} = getelementptr [{THREADS} x i64], ptr addrspace(1) %in, i32 {row}, i32 %id
  %global{row} = getelementptr [2 x i64], ptr addrspace(1) %out, i32 {row}, i32 0
  %copy{row} = getelementptr [2 x i64], ptr addrspace(1) %out, i32 {row}, i32 1
  %local{row} = getelementptr i64, ptr addrspace(3) @lds, i32 {row}
  store i64 0, ptr addrspace(3) %local{row}"""
    rest = f'{type} %value{row} syncscope("agent") monotonic, !amdgpu.no.fine.grained.memory !{{}}'
    updates += f"""
  %value{row} = load {type}, ptr addrspace(1) %from{row}
  atomicrmw {name} ptr addrspace(1) %global{row}, {rest}
  atomicrmw {name} ptr addrspace(3) %local{row}, {rest}"""
    end += f"""
  %result{row} = load {type}, ptr addrspace(3) %local{row}
  store {type} %result{row}, ptr addrspace(1) %copy{row}"""
KERNEL = f"""
@lds = internal addrspace(3) global [{len(OPERATIONS)} x i64] poison
define amdgpu_kernel void @test(ptr addrspace(1) %in, ptr addrspace(1) %out) {{
  %id = call i32 @llvm.amdgcn.workitem.id.x(){start}{BARRIER}{updates}{BARRIER}{end}
  ret void
}}"""

inputs = np.zeros((len(OPERATIONS), THREADS), "u8")
want = np.zeros((len(OPERATIONS), 2), "u8")
for row, (name, type) in enumerate(OPERATIONS):
    values = np.random.default_rng(row).integers(-200, 200, THREADS).astype(DTYPES[type])
    bits = f"u{values.itemsize}"
    inputs[row] = values.view(bits)
    want[row] = functools.reduce(COMBINE[name], values, values.dtype.type(0)).view(bits)

for target in map(Target.parse, TARGETS):
    for strategy in ("None", "DPP"):
        code = compile_ir(KERNEL, target, f"-amdgpu-atomic-optimizer-strategy={strategy}")
        got = run(code, [inputs, np.zeros_like(want)], THREADS, LLC_HAZARDS)[1]
        wrong = [OPERATIONS[row] for row in np.flatnonzero((got != want).any(axis=1))]
        assert not wrong, f"{target}, {strategy}: {wrong}"
