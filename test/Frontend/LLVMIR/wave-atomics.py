# RUN: %python %s
"""Where the lanes of a wave update one place, a scan lets one lane do it for all."""

import itertools

import numpy as np
from harness import Target, call, run

# The second wave is partial, or the only one is.
THREADS, GLOBAL = 56, "ptr addrspace(1)"
TARGETS = ["gfx90a", "gfx942", "gfx1030", "gfx1100", "gfx1100:64", "gfx1201", "gfx1250"]
OPERATIONS = {
    "add": (np.add, "u"),
    "sub": (np.subtract, "u"),
    "xor": (np.bitwise_xor, "u"),
    "and": (np.bitwise_and, "u"),
    "max": (np.maximum, "i"),
    "umin": (np.minimum, "u"),
}


def write_kernel(bits):
    """Two lanes in three take part. Each operation has a place whose old values are kept, and one
    whose are not."""
    word = f"i{bits}"
    lines = [
        f"define amdgpu_kernel void @test({GLOBAL} %in, {GLOBAL} %places, {GLOBAL} %out) {{",
        "%id = call i32 @llvm.amdgcn.workitem.id.x()",
        "%rest = urem i32 %id, 3",
        "%joins = icmp ne i32 %rest, 0",
        "br i1 %joins, label %body, label %end",
        f"body: %from = getelementptr {word}, {GLOBAL} %in, i32 %id",
        f"%x = load {word}, {GLOBAL} %from",
    ]
    for row, name in enumerate(OPERATIONS):
        for n in (2 * row, 2 * row + 1):
            lines += [f"%at{n} = getelementptr {word}, {GLOBAL} %places, i32 {n}"]
            lines += [f"%old{n} = atomicrmw {name} {GLOBAL} %at{n}, {word} %x monotonic"]
        lines += [f"%to{n} = getelementptr [{THREADS} x {word}], {GLOBAL} %out, i32 {row}, i32 %id"]
        lines += [f"store {word} %old{n}, {GLOBAL} %to{n}"]
    return "\n".join([*lines, "br label %end", "end: ret void }"]).encode()


def check(target, bits):
    random, unsigned = np.random.default_rng(bits), np.dtype(f"u{bits // 8}")
    given = random.integers(0, 2**bits, THREADS, unsigned)
    starts = random.integers(0, 2**bits, 2 * len(OPERATIONS), unsigned)
    flags = [f"-{flag}" for flag in target.flags] + ["--isel=native", "--regalloc=native"]
    code = call("gcnc", "-", *flags, "--verify", "-o", "-", stdin=write_kernel(bits))
    _, places, olds = run(code, [given, starts, np.zeros((6, THREADS), unsigned)], THREADS)
    lanes = [lane for lane in range(THREADS) if lane % 3]
    # Either of two waves may come first.
    orders = [lanes, sorted(lanes, key=lambda lane: lane < target.lanes)]
    for row, (name, (operation, kind)) in enumerate(OPERATIONS.items()):

        def scan(place, order, operation=operation, kind=kind):
            values = np.append(starts[place], given[order]).view(f"{kind}{bits // 8}")
            return operation.accumulate(values, dtype=values.dtype).view(unsigned)

        for place in (2 * row, 2 * row + 1):
            assert places[place] == scan(place, lanes)[-1], (target, bits, name)
        fits = [np.array_equal(olds[row, order], scan(2 * row + 1, order)[:-1]) for order in orders]
        assert any(fits), (target, bits, name)


assert b"row_bcast" in call("gcnc", "-", "--mcpu=gfx942", "--emit=asm", stdin=write_kernel(32))
for name, width in itertools.product(TARGETS, [32, 64]):
    check(Target.parse(name), width)
