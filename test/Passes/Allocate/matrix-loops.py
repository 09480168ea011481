# RUN: %python %s 24
"""Random loops that stage tiles through LDS give what llc -O0 gives, with no race or hazard.

They vary what lets a load pass a barrier or move a trip ahead: writes in the loop, waves that
take different barriers, fences, and the last barrier before the output.
"""

import random
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from harness import Target, call, compile_ir, run

PRODUCTS = {
    "gfx90a": ("mfma.f32.16x16x16f16", 4, 4, ", i32 0, i32 0, i32 0"),
    "gfx942": ("mfma.f32.32x32x8f16", 4, 16, ", i32 0, i32 0, i32 0"),
    "gfx950": ("mfma.f32.16x16x32.f16", 8, 4, ", i32 0, i32 0, i32 0"),
    "gfx1201": ("wmma.f32.16x16x16.f16", 8, 8, ""),
}
FENCED = [
    'fence syncscope("workgroup") release',
    "call void @llvm.amdgcn.s.barrier()",
    'fence syncscope("workgroup") acquire',
]
BARE = ["call void @llvm.amdgcn.s.waitcnt(i32 49279)", FENCED[1]]
THREADS = 128


def make_hint(rng):
    mask = rng.choice([0, 1, 2, 4, 8, 0x10, 0x20, 0x80, 0x100, 0x200, 0x3FF])
    size, group = rng.randint(1, 3), rng.randrange(2)
    return "call void @llvm.amdgcn." + rng.choice(
        [
            f"sched.barrier(i32 {mask})",
            f"sched.group.barrier(i32 {mask}, i32 {size}, i32 {group})",
            f"iglp.opt(i32 {group})",
        ]
    )


def make_kernel(rng, chip):
    name, halves, sums, options = PRODUCTS[chip]
    tile, total = f"<{halves} x half>", f"<{sums} x float>"
    loads, totals, trips = rng.randint(1, 4), rng.randint(1, 5), rng.randint(1, 4)
    writes_in_loop, writes_in_place = rng.random() < 0.25, rng.random() < 0.5
    barrier = BARE if chip.startswith("gfx9") and rng.random() < 0.5 else FENCED
    barrier = FENCED if writes_in_loop or writes_in_place else barrier
    size, uses_buffer = 2 * halves, rng.random() < 0.5

    body = []
    for k in range(loads):
        body += [f"%at{k} = add nsw i32 %row, {k * THREADS}"]
        if uses_buffer:
            body += [
                f"%byte{k} = shl i32 %at{k}, {size.bit_length() - 1}",
                f"%x{k} = call {tile} @llvm.amdgcn.raw.ptr.buffer.load("
                f"ptr addrspace(8) %buffer, i32 %byte{k}, i32 0, i32 0)",
            ]
        else:
            body += [
                f"%from{k} = getelementptr inbounds {tile}, ptr addrspace(1) %in, i32 %at{k}",
                f"%x{k} = load {tile}, ptr addrspace(1) %from{k}",
            ]
    staged = [*barrier]
    for k in range(loads):
        staged += [
            f"%to{k} = getelementptr {tile}, ptr addrspace(3) %mine, i32 {k * THREADS}",
            f"store {tile} %x{k}, ptr addrspace(3) %to{k}",
        ]
    products = [*barrier]
    for k in range(loads):
        products += [
            f"%back{k} = getelementptr {tile}, ptr addrspace(3) %theirs, i32 {k * THREADS}",
            f"%y{k} = load {tile}, ptr addrspace(3) %back{k}",
        ]
    if writes_in_loop:
        # The other wave reads this in the next trip, and has read the last one's.
        products += [
            f"%ahead = add i32 %next, {THREADS // 2}",
            f"%wrapped = and i32 %ahead, {THREADS - 1}",
            f"%start = and i32 %next, -{THREADS}",
            "%fed = or i32 %start, %wrapped",
            f"%feed = getelementptr {tile}, ptr addrspace(1) %in, i32 %fed",
            f"store {tile} %y0, ptr addrspace(1) %feed",
            *barrier,
        ]
    for k in range(totals):
        a, b = rng.randrange(loads), rng.randrange(loads)
        products += [
            f"%sum{k} = call {total} @llvm.amdgcn.{name}("
            f"{tile} %y{a}, {tile} %y{b}, {total} %old{k}{options})"
        ]
    body += staged + products
    for _ in range(rng.choice([0, 0, 1, 5])):
        body.insert(rng.randrange(len(body)), make_hint(rng))

    ending = []
    if writes_in_place:
        # Over what the other wave has read in the last trip.
        ending += [
            f"%swapped = xor i32 %row, {THREADS // 2}",
            f"%over = getelementptr {tile}, ptr addrspace(1) %in, i32 %swapped",
            f"store {tile} zeroinitializer, ptr addrspace(1) %over",
        ]
    if rng.random() < 0.5:
        ending = [*barrier, *ending] if rng.random() < 0.7 else [*ending, *barrier]
    for k in range(totals):
        ending += [
            f"%place{k} = add i32 %id, {k * THREADS}",
            f"%result{k} = getelementptr {total}, ptr addrspace(1) %out, i32 %place{k}",
            f"store {total} %sum{k}, ptr addrspace(1) %result{k}",
        ]
    lines = [
        f"@lds = internal addrspace(3) global [{loads * THREADS} x {tile}] poison",
        "define amdgpu_kernel void @test(ptr addrspace(1) %in, ptr addrspace(1) %out) {",
        "entry:",
        "%id = call i32 @llvm.amdgcn.workitem.id.x()",
        f"%other = xor i32 %id, {rng.randrange(THREADS)}",
        f"%mine = getelementptr {tile}, ptr addrspace(3) @lds, i32 %id",
        f"%theirs = getelementptr {tile}, ptr addrspace(3) @lds, i32 %other",
        "%buffer = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %in,"
        f" i16 0, i64 2147483646, i32 {0x27000 if chip.startswith('gfx9') else 0x31027000})",
        "br label %loop",
        "loop:",
        "%trip = phi i32 [0, %entry], [%done, %loop]",
        "%row = phi i32 [%id, %entry], [%next, %loop]",
        *(
            f"%old{k} = phi {total} [zeroinitializer, %entry], [%sum{k}, %loop]"
            for k in range(totals)
        ),
        f"%next = add nsw i32 %row, {loads * THREADS}",
        *body,
        "%done = add i32 %trip, 1",
        f"%more = icmp ult i32 %done, {trips}",
        "br i1 %more, label %loop, label %exit",
        "exit:",
        *ending,
        "ret void",
        "}",
    ]
    # With no room to spare, a load beyond the last trip is a fault.
    values = np.random.default_rng(rng.randrange(1000)).integers(
        -2, 3, (trips + writes_in_loop) * loads * THREADS * halves
    )
    return "\n".join(lines), [values.astype("f2"), np.zeros(totals * THREADS * sums, "f4")]


def check(seed):
    rng = random.Random(seed)
    chip = rng.choice(sorted(PRODUCTS))
    ir, arrays = make_kernel(rng, chip)
    reference = compile_ir(ir, Target.parse(chip), "-O0")
    expected = run(reference, arrays, THREADS, "--ignore-races", "--ignore-hazards")
    command = ["gcnc", "-", f"--mcpu={chip}", "--isel=native", "--verify", "-o", "-"]
    try:
        found = run(call(*command, stdin=ir.encode()), arrays, THREADS)
    except RuntimeError as error:
        return f"seed {seed}, {chip}: {error}"
    is_right = all(map(np.array_equal, found, expected))
    return None if is_right else f"seed {seed}, {chip}: a wrong result"


if __name__ == "__main__":
    with ThreadPoolExecutor(2) as pool:
        failures = list(filter(None, pool.map(check, range(int(sys.argv[1])))))
    assert not failures, "\n".join(failures[:5])
