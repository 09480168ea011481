# RUN: %python %s
"""Long chains of early exits are cut into stretches, and each lane still leaves by its own exit.

An argument gives the number of kernels to try.
"""

import random
import re
import sys

import numpy as np
from harness import TARGETS, call, run

THREADS, TRIPS, GLOBAL = 200, 3, "ptr addrspace(1)"
KINDS = ["direct", "with work", "uniform", "no exit"]


def write_kernel(steps, trips):
    """Step n adds an earlier value to the last one, and may leave with the sum."""
    lines = [
        f"define amdgpu_kernel void @test({GLOBAL} %limits, {GLOBAL} %out) {{",
        "start: %id = call i32 @llvm.amdgcn.workitem.id.x()",
        f"%own = getelementptr i32, {GLOBAL} %limits, i32 %id",
        f"%limit = load i32, {GLOBAL} %own",
        f"%shared = load i32, {GLOBAL} %limits",
        "br label %at0",
        "at0:",
    ]
    if trips > 1:
        lines += ["%trip = phi i32 [0, %start], [%next, %end]"]
        lines += ["%x0 = phi i32 [%id, %start], [%result, %end]"]
    else:
        lines += ["%trip = add i32 0, 0", "%x0 = add i32 %id, 0"]
    results = []
    for n, (kind, earlier) in enumerate(steps, 1):
        lines += [f"%a{n} = add i32 %x{n - 1}, %x{earlier}", f"%x{n} = xor i32 %a{n}, {n}"]
        limit = "%shared" if kind == "uniform" else "%limit"
        lines += [f"%left{n} = icmp eq i32 {limit}, {n}"]
        if kind in ("direct", "uniform"):
            lines += [f"br i1 %left{n}, label %end, label %at{n}"]
            results += [f"[%x{n}, %at{n - 1}]"]
        else:
            leaves = kind == "with work"
            lines += [f"br i1 %left{n}, label %side{n}, label %at{n}", f"side{n}:"]
            lines += [f"%b{n} = mul i32 %x{n}, 3", f"br label %{'end' if leaves else f'at{n}'}"]
            results += [f"[%b{n}, %side{n}]"] if leaves else []
        lines += [f"at{n}:"]
    results += [f"[%x{len(steps)}, %at{len(steps)}]"]
    lines += ["br label %end", f"end: %result = phi i32 {', '.join(results)}"]
    lines += ["%next = add i32 %trip, 1", f"%again = icmp ult i32 %next, {trips}"]
    lines += ["br i1 %again, label %at0, label %done" if trips > 1 else "br label %done"]
    lines += [f"done: %to = getelementptr i32, {GLOBAL} %out, i32 %id"]
    return "\n".join([*lines, f"store i32 %result, {GLOBAL} %to", "ret void }"]).encode()


def follow(steps, value, limit, shared):
    values = [value]
    for n, (kind, earlier) in enumerate(steps, 1):
        values.append((values[-1] + values[earlier]) % 2**32 ^ n)
        if kind != "no exit" and n == (shared if kind == "uniform" else limit):
            return values[-1] * (3 if kind == "with work" else 1) % 2**32
    return values[-1]


def check(seed):
    draw = random.Random(seed)
    count, trips = draw.randint(90, 180), draw.choice([1, TRIPS])
    steps = [(draw.choice(KINDS), max(0, n - draw.choice([0, 1, 2, 50]))) for n in range(count)]
    limits = [draw.randint(count // 2, 2 * count), *draw.sample(range(THREADS), THREADS - 1)]
    wanted = list(range(THREADS))
    for _ in range(trips):
        wanted = [follow(steps, *lane, limits[0]) for lane in zip(wanted, limits, strict=True)]
    flags = [f"--mcpu={TARGETS[seed % len(TARGETS)]}", "--isel=native", "--verify", "-o", "-"]
    code = call("gcnc", "-", *flags, stdin=write_kernel(steps, trips))
    found = run(code, [np.array(limits, np.uint32), np.zeros(THREADS, np.uint32)], THREADS)[1]
    assert found.tolist() == wanted, seed


def find_depth(count):
    ir = write_kernel([("direct", 0)] * count, 1)
    text = call("gcnc", "-", "--mcpu=gfx942", "--stop-at=banked", stdin=ir).decode()
    changes = [1 if op == "if" else -1 for op in re.findall(r"gcn\.si_(if|end_cf)\b", text)]
    return max(np.cumsum(changes))


assert 10 < find_depth(400) < 70
for number in range(int(sys.argv[1]) if len(sys.argv) > 1 else 10):
    check(number)
