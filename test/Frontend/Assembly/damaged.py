# RUN: %installed %python %s 300
"""Assembly and objects that are cut short or damaged compile or get an error, never a crash."""

import os
import random
import sys
import threading

import mlir_gcn

KERNEL = """
@table = addrspace(4) constant [4 x i32] [i32 1, i32 2, i32 3, i32 4]
define i32 @twice(i32 %x) noinline {
  %y = shl i32 %x, 1
  ret i32 %y
}
define amdgpu_kernel void @test(ptr addrspace(1) inreg %out, i32 %count) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %trip = phi i32 [%id, %entry], [%next, %loop]
  %from = getelementptr i32, ptr addrspace(4) @table, i32 %trip
  %value = load i32, ptr addrspace(4) %from
  %next = call i32 @twice(i32 %value)
  %more = icmp ult i32 %next, %count
  br i1 %more, label %loop, label %exit
exit:
  store i32 %next, ptr addrspace(1) %out
  ret void
}
"""
NAMES = {"asm": "kernel.s", "obj": "kernel.o", "hsaco": "kernel.hsaco"}


def damage(rng, whole):
    data = bytearray(whole)
    at = rng.randrange(len(data))
    kind = rng.randrange(5)
    if kind == 0:
        return data[:at]
    if kind == 1:
        del data[at : at + rng.randint(1, 40)]
    elif kind == 2:
        data[at : at + 4] = rng.choice([b"\xff\xff\xff\xff", b"\0\0\0\0", b"\xff\xff\xff\x7f"])
    else:
        for place in rng.sample(range(len(data)), rng.randint(1, 8)):
            data[place] ^= 1 << rng.randrange(8)
    return data


def give_up(seed):
    print(f"seed {seed} hangs", flush=True)
    os._exit(1)


samples = [
    (name, mlir_gcn.compile(KERNEL, name="kernel.ll", mcpu=chip, emit=emit).output)
    for chip in ("gfx942", "gfx1100", "gfx1250")
    for emit, name in NAMES.items()
]
for name, whole in samples:
    lifted = mlir_gcn.compile(whole, name=name, stop_at="final")
    assert "gcn.s_swappc_b64" in lifted.text and mlir_gcn.compile(lifted).output

crashes, refused = [], 0
first = int(sys.argv[2]) if sys.argv[2:] else 0
for seed in range(first, first + int(sys.argv[1])):
    rng = random.Random(seed)
    name, whole = rng.choice(samples)
    watchdog = threading.Timer(int(os.environ.get("GCN_HANG_SECONDS", "120")), give_up, [seed])
    watchdog.start()
    try:
        mlir_gcn.compile(bytes(damage(rng, whole)), name=name, emit="obj")
    except mlir_gcn.CompileError as error:
        refused += 1
        if "crashed" in str(error):
            crashes.append(f"seed {seed}, {name}: {error}")
    finally:
        watchdog.cancel()
print(f"{refused} refused, {len(crashes)} crashes")
assert refused and not crashes, "\n".join(crashes[:12])
