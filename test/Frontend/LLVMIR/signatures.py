# RUN: %python %s
"""Our callers run with llc's callees, and the reverse, on random signatures.

The kernel loads each argument from a slot of its input, and the callee stores it to the same slot
of the output. The result goes the other way. An argument gives the number of signatures to try.
"""

import random
import sys
import tempfile
from pathlib import Path

import numpy as np
from harness import LLC_HAZARDS, Target, call, llc, run

SLOT, THREADS = 256, 40
TARGETS = ["gfx942", "gfx1100", "gfx90a", "gfx1201:64", "gfx1030", "gfx1250", "gfx950"]
# Each type, with the bits of it that memory keeps.
TYPES = {"i1": 1, "i8": 8, "i16": 16, "i24": 24, "i32": 32, "i48": 48, "i64": 64, "i128": 128}
TYPES |= {"half": 16, "bfloat": 16, "float": 32, "double": 64, "ptr": 64, "ptr addrspace(3)": 32}
TYPES |= {"<3 x i8>": 24, "<3 x half>": 48, "<4 x bfloat>": 64, "<2 x i16>": 32, "<5 x i1>": 5}
TYPES |= {"<3 x i64>": 192, "<16 x float>": 512, "{i16, i8, i8, float}": 64, "[3 x i16]": 48}
TYPES |= {"[9 x i32]": 288, "{<2 x half>, [35 x i32]}": 1152}
GLOBAL = "ptr addrspace(1)"


def pick_attribute(type_, chance):
    return chance.choice(["", "zeroext", "signext"]) if type_ in ("i1", "i8", "i16", "i24") else ""


def slot(name, base, index):
    return f"%{name} = getelementptr i8, {GLOBAL} %{base}, i32 {SLOT * index}"


def write_pair(chance):
    types = chance.choices(list(TYPES), k=chance.choice([1, 3, 6, 12]))
    result = chance.choice(list(TYPES))
    returns = f"{pick_attribute(result, chance)} {result}"
    convention = chance.choice(["", "fastcc"])
    parameters, before, inside = [f"{GLOBAL} %from", f"{GLOBAL} %to"], [], []
    for i, type_ in enumerate(types, 1):
        before += [slot(f"p{i}", "from", i), f"%x{i} = load {type_}, {GLOBAL} %p{i}"]
        if TYPES[type_] % 32 == 0 and chance.random() < 0.25:
            private = f"ptr addrspace(5) %m{i}"
            before += [f"%m{i} = alloca {type_}, align 4, addrspace(5)"]
            before += [f"store {type_} %x{i}, {private}, align 4"]
            parameters.append(f"ptr addrspace(5) byval({type_}) align 4 %m{i}")
            inside.append(f"%x{i} = load {type_}, {private}, align 4")
        else:
            parameters.append(f"{type_} {pick_attribute(type_, chance)} %x{i}")
        inside += [slot(f"p{i}", "to", i), f"store {type_} %x{i}, {GLOBAL} %p{i}"]
    head = f"{returns} @callee({', '.join(parameters)})"
    # The callee finds its result by the thread's id, which it is not passed.
    callee = [f"define protected {convention} {head} #0 {{", *inside]
    callee += ["%id = call i32 @llvm.amdgcn.workitem.id.x()"]
    callee += [f"%own = getelementptr [{SLOT} x i8], {GLOBAL} %from, i32 {len(types) + 1}"]
    callee += ["%back = sub i32 0, %id"]
    callee += [f"%first = getelementptr [{SLOT * (len(types) + 2)} x i8], {GLOBAL} %own, i32 %back"]
    callee += [f"%r = load {result}, {GLOBAL} %first", f"ret {result} %r", "}"]
    row = f"[{SLOT * (len(types) + 2)} x i8]"
    caller = [f"declare protected {convention} {head}"]
    caller += [f"define amdgpu_kernel void @test({GLOBAL} %in, {GLOBAL} %out) #0 {{"]
    # A kernel cannot know how many registers a callee from another file takes.
    caller += ['call void asm sideeffect "", "~{v200},~{s95}"()']
    caller += ["%id = call i32 @llvm.amdgcn.workitem.id.x()"]
    caller += [f"%from = getelementptr {row}, {GLOBAL} %in, i32 %id"]
    caller += [f"%to = getelementptr {row}, {GLOBAL} %out, i32 %id", *before]
    caller += [f"%r = call {convention} {head}", f"store {result} %r, {GLOBAL} %to", "ret void }"]
    attributes = 'attributes #0 = { "amdgpu-flat-work-group-size"="1,64" }'
    return "\n".join([*caller, attributes]), "\n".join([*callee, attributes]), [result, *types]


def ours(ir, target):
    flags = ["--isel=native", "--regalloc=native", "--verify", "--emit=obj", "-o", "-"]
    return call("gcnc", "-", *(f"-{flag}" for flag in target.flags), *flags, stdin=ir.encode())


def theirs(ir, target):
    return llc(ir, target, "-filetype=obj")


def link(objects):
    with tempfile.TemporaryDirectory() as name:
        paths = [Path(name, f"{index}.o") for index in range(len(objects))]
        for path, contents in zip(paths, objects, strict=True):
            path.write_bytes(contents)
        return call("ld.lld", "-shared", *paths, "-o", "-")


def check(seed):
    target = Target.parse(TARGETS[seed % len(TARGETS)])
    caller, callee, types = write_pair(random.Random(seed))
    given = np.random.default_rng(seed).integers(0, 256, (THREADS, len(types) + 1, SLOT), np.uint8)
    for index, type_ in enumerate([None, *types[1:], types[0]]):
        if type_ and TYPES[type_] < 8:
            given[:, index, 0] &= 2 ** TYPES[type_] - 1
    wanted = given[:, :-1].copy()
    wanted[:, 0] = given[0, -1]
    for outer, inner in [(ours, theirs), (theirs, ours), (ours, ours)]:
        code = link([outer(caller, target), inner(callee, target)])
        flags = [] if outer is inner else [LLC_HAZARDS]
        found = run(code, [given, np.zeros_like(given)], THREADS, *flags)[1]
        for index, type_ in enumerate(types):
            bits = [
                np.unpackbits(side[:, index], axis=1, count=TYPES[type_], bitorder="little")
                for side in (found, wanted)
            ]
            assert np.array_equal(*bits), (seed, outer.__name__, inner.__name__, type_, callee)


for number in range(int(sys.argv[1]) if len(sys.argv) > 1 else 21):
    check(number)
