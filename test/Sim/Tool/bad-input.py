# RUN: %python %s
"""Bad input gives exit status 2, and a message that names the cause."""

import functools
import io

import numpy as np
from assembly import make_kernel
from harness import TRIPLE, Target, call, compile_ir
from tool import COPY, INPUT, OBJECT, OUTPUT, TARGET, VALUES, expect, npy

refused = functools.partial(expect, 2)
expect(0, "")

unlinked = call(
    *["llvm-mc", f"-triple={TRIPLE}", *TARGET.flags, "-filetype=obj"],
    stdin=make_kernel(COPY, TARGET).encode(),
)
EMPTY = "define amdgpu_kernel void @test(i8 %a, double %b) { ret void }"
for text, data in [
    ("not an ELF file", b""),
    ("not an ELF file", COPY.encode()),
    ("error: 'object': ", OBJECT[:40]),
    ("error: 'object': ", OBJECT[: len(OBJECT) // 2]),
    ("not for amdgcn-amd-amdhsa", OBJECT[:18] + b"\x3e\0" + OBJECT[20:]),
    ("link it with 'ld.lld -shared'", unlinked),
    ("is for 'gfx900'; the simulator knows gfx90a", compile_ir(EMPTY, Target.parse("gfx900"))),
]:
    refused(text, {"object": data})

for text, data in [
    ("malformed JSON", b""),
    ("malformed JSON: [2:", b'{"kernel": "test",\n}'),
    ("one JSON object", b"[]"),
    ("lists and objects", b"[" * 100_000),
    ("save it as UTF-8", "{}".encode("utf-16")),
]:
    refused(text, {"launch.json": data})
refused('unknown key "blocks"', blocks=[32])
refused('unknown key "expected"', args=[INPUT, {"buffer": "out.npy", "expected": "want.npy"}])
refused('"rtol" must be a number', args=[INPUT, OUTPUT | {"rtol": -1}])
for grid in (4, [], [0], [-1], [1.5], [1, 1, 1, 1], [2**32]):
    refused('"grid" must be a list of one to three positive', grid=grid)

refused("no kernel 'other'; it has test", kernel="other")
refused("takes 2 arguments, but the launch gives 1", args=[INPUT])
refused(
    "argument 1 is a value of 8 bytes, but the kernel takes a pointer", args=[INPUT, {"i64": 0}]
)
refused("at most 256 threads", block=[32, 32])
refused("the simulator's limit", grid=[2**32 - 1] * 3)
refused("bytes of LDS, but gfx1100 has 65536", dynamic_lds=65537)
refused("the launch is for gfx942, but the object is for gfx1100", targets=["gfx942"])
scalars = {"object": compile_ir(EMPTY, TARGET)}
expect(0, "", scalars, args=[{"i8": -128}, {"f64": 1}])
refused("an integer that fits 8 bits", scalars, args=[{"i8": 256}, {"f64": 1}])
refused("4 bytes, but the kernel takes a value of 8", scalars, args=[{"i8": 1}, {"f32": 1}])

archive = io.BytesIO()
np.savez(archive, VALUES)
for text, data in [
    ("not a .npy file", b"1,2,3\n"),
    ("an .npz archive", archive.getvalue()),
    ("header is cut short", npy(VALUES)[:60]),
    ("header is malformed", npy(VALUES).replace(b"shape", b"sharp")),
    ("float32[4, 8] takes 128 bytes, but the file holds 127", npy(VALUES)[:-1]),
    ("'<c8' is not a boolean, an integer or a float", npy(VALUES.astype("c8"))),
    ("is float32[4, 8], but the expected array is float64[4, 8]", npy(VALUES.astype("f8"))),
]:
    refused(text, {"want.npy": data})
refused("absent.npy", args=[{"buffer": "absent.npy"}, OUTPUT])
refused("this is not a file", args=[{"buffer": "."}, OUTPUT])

refused("--trace takes the number of a wave", flag="--trace=x")
refused("Unknown command line argument", flag="--fast")
refused("absent/stats.json", flag="--stats=absent/stats.json")
