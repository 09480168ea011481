# RUN: %python %s
"""Launch files with pointers and records, and workgroups that share the host's threads."""

import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np

SOURCE = """
; out[i] = record.scale * *table[i] + *record.extra
define amdgpu_kernel void @follow(ptr addrspace(1) %table, ptr addrspace(1) %out,
                                  ptr addrspace(4) byref([3 x i64]) %record) {
  %i = call i32 @llvm.amdgcn.workitem.id.x()
  %entry = getelementptr i64, ptr addrspace(1) %table, i32 %i
  %from = load ptr addrspace(1), ptr addrspace(1) %entry
  %x = load i32, ptr addrspace(1) %from
  %scale = load i32, ptr addrspace(4) %record
  %last = getelementptr i64, ptr addrspace(4) %record, i32 2
  %extra = load ptr addrspace(1), ptr addrspace(4) %last
  %y = load i32, ptr addrspace(1) %extra
  %product = mul i32 %x, %scale
  %sum = add i32 %product, %y
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %i
  store i32 %sum, ptr addrspace(1) %to
  ret void
}

; Each workgroup counts 20000 on from the number that lies `back` before its own.
define amdgpu_kernel void @count(ptr addrspace(1) %numbers, i32 %back) {
start:
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %own = getelementptr i32, ptr addrspace(1) %numbers, i32 %group
  %to = getelementptr i32, ptr addrspace(1) %own, i32 1
  %distance = sub i32 0, %back
  %from = getelementptr i32, ptr addrspace(1) %to, i32 %distance
  %first = load i32, ptr addrspace(1) %from
  br label %loop
loop:
  %trip = phi i32 [0, %start], [%next, %loop]
  %next = add i32 %trip, 1
  %value = add i32 %first, %next
  store volatile i32 %value, ptr addrspace(1) %to
  %again = icmp ult i32 %next, 20000
  br i1 %again, label %loop, label %end
end:
  ret void
}
"""
scratch = tempfile.TemporaryDirectory()
folder = Path(scratch.name)
subprocess.run(
    ["gcnc", "-", "--mcpu=gfx942", "-o", folder / "o"], input=SOURCE.encode(), check=True
)


def run(launch, *flags, **arrays):
    for name, array in arrays.items():
        np.save(folder / name, array)
    (folder / "launch.json").write_text(json.dumps(launch))
    command = ["gcn-run", folder / "o", folder / "launch.json", *flags]
    return subprocess.run(command, capture_output=True, text=True, check=False)


entries = [{"at": 0, "pointer": "x", "offset": 12}, {"at": 8, "pointer": "x"}]
follow = {"kernel": "follow", "grid": [1], "block": [2]}
follow["buffers"] = {"x": {"buffer": "x.npy"}, "out": {"buffer": "x.npy", "expect": "want.npy"}}
follow["args"] = [
    {"buffer": "words.npy", "pointers": entries},
    {"pointer": "out", "offset": 4},
    {"bytes": "words.npy", "pointers": [{"at": 16, "pointer": "x", "offset": 4}]},
]
x, want = np.array([1, 2, 3, 4], np.int32), np.array([1, 42, 12, 4], np.int32)
done = run(follow, f"--save={folder}/saved", x=x, want=want, words=np.array([10, 0, 0]))
assert not done.returncode, done.stderr
assert np.array_equal(np.load(folder / "saved/out.npy"), want)
for change, message in [
    ({"offset": 16}, "offset 16 of buffer x, x.npy (16 bytes)"),
    ({"pointer": "y"}, '"pointer" must name one of "buffers"'),
    ({"at": 17}, '"at" must be the first of 8 bytes among 24'),
]:
    entries[1] = {"at": 8, "pointer": "x"} | change
    assert message in (error := run(follow).stderr), error

# With any number of threads, the result and the messages are those of one.
for back, flags, wanted in [(0, [], 20000), (1, ["--ignore-races"], 20000 * np.arange(1, 7))]:
    count = {"kernel": "count", "grid": [6], "block": [1]}
    count["args"] = [{"buffer": "zeros.npy", "expect": "want.npy"}, {"i32": back}]
    arrays = {"zeros": np.zeros(7, np.int32), "want": np.zeros(7, np.int32)}
    arrays["want"][1:] = wanted
    one, many = (run(count, *flags, "--stats=-", f"-j{n}", **arrays) for n in (1, 4))
    assert not one.returncode and not many.returncode and one.stdout == many.stdout, many.stderr
one, many = (run(count, f"-j{n}").stderr for n in (1, 4))
assert "race" in one and one == many, many
