# RUN: %python %s
"""Accesses by neighbouring `int` indices are joined, and stay right where an index wraps.

The simulator's buffers lie 2^36 bytes apart. That is 2^32 rows of 16 bytes, so an index that wraps
goes on in the buffer beside. An argument gives the number of kernels to try.
"""

import random
import sys

import numpy as np
from harness import TARGETS, call, run

THREADS, ROWS, MIDDLE = 40, 512, 256
GLOBAL, ROW = "ptr addrspace(1)", "<4 x i32>"


def write_kernel(distances, stride):
    """Row MIDDLE of `%rows` has the index `%middle`. Lane n starts at the index `%starts[n]`."""
    lines = [
        f"define amdgpu_kernel void @test({GLOBAL} %below, {GLOBAL} %rows, {GLOBAL} %above,",
        f"    {GLOBAL} %starts, {GLOBAL} %given, {GLOBAL} %out) {{",
        "%id = call i32 @llvm.amdgcn.workitem.id.x()",
        f"%middle = load i32, {GLOBAL} %given",
        f"%next = getelementptr i32, {GLOBAL} %given, i32 1",
        f"%stride = load i32, {GLOBAL} %next",
        "%wide = sext i32 %middle to i64",
        f"%back = sub i64 {MIDDLE}, %wide",
        f"%array = getelementptr {ROW}, {GLOBAL} %rows, i64 %back",
        f"%own = getelementptr i32, {GLOBAL} %starts, i32 %id",
        f"%start = load i32, {GLOBAL} %own",
    ]
    total = "zeroinitializer"
    for n, distance in enumerate(distances):
        step = f"%step{n}" if stride else distance
        lines += [f"%count{n} = add i32 %id, {distance}", f"%step{n} = mul i32 %count{n}, %stride"]
        lines += [f"%index{n} = add i32 %start, {step}", f"%at{n} = sext i32 %index{n} to i64"]
        lines += [f"%from{n} = getelementptr {ROW}, {GLOBAL} %array, i64 %at{n}"]
        lines += [f"%row{n} = load {ROW}, {GLOBAL} %from{n}"]
        lines += [f"%scaled{n} = mul {ROW} {total}, splat (i32 3)"]
        lines += [f"%sum{n} = add {ROW} %scaled{n}, %row{n}"]
        total = f"%sum{n}"
    lines += [f"%to = getelementptr {ROW}, {GLOBAL} %out, i32 %id"]
    return "\n".join([*lines, f"store {ROW} {total}, {GLOBAL} %to", "ret void }"]).encode()


def check(seed):
    draw = random.Random(seed)
    distances = draw.sample(range(-12, 13), draw.randint(8, 20))
    stride = draw.choice([0, 0, 0, 1, -1])
    edge = draw.choice([-(2**31), 2**31 - 1])
    # The nearest lane stops just short of the edge, or goes just past it, or all are far from it.
    reach = max(distances) if edge > 0 else min(distances)
    nearest = edge - reach + draw.choice([-1, 0, 1, -30, 30])
    starts = nearest - np.sign(edge) * np.random.default_rng(seed).permutation(THREADS)
    memory = np.arange(3 * ROWS * 4, dtype=np.uint32).reshape(3, ROWS, 4)
    wanted = np.zeros((THREADS, 4), np.uint32)
    for distance in distances:
        exact = starts + ((np.arange(THREADS) + distance) * stride if stride else distance)
        wraps = (exact.astype(np.int32) - exact) >> 32
        wanted = wanted * np.uint32(3) + memory[1 + wraps, exact - edge + MIDDLE]
    chip = TARGETS[seed % len(TARGETS)]
    ir = write_kernel(distances, stride)
    code = call("gcnc", "-", f"--mcpu={chip}", "--isel=native", "--verify", "-o", "-", stdin=ir)
    given = np.array([edge, stride], np.int32)
    found = run(code, [*memory, starts.astype(np.int32), given, 0 * wanted], THREADS)[-1]
    assert np.array_equal(found, wanted), seed


def compile_to_text(distances, stride):
    ir = write_kernel(distances, stride)
    return call("gcnc", "-", "--mcpu=gfx942", "--emit=asm", stdin=ir).decode()


assert "off offset:112" in compile_to_text(range(8), 0)
assert compile_to_text(range(8), 1).count("v_mul_lo_u32") == 1
for number in range(int(sys.argv[1]) if len(sys.argv) > 1 else 30):
    check(number)
