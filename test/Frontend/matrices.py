# RUN: %python %s
"""The gpu.subgroup_mma ops and a wave's vector.contract, on small integers, which sum exactly."""

import itertools
import subprocess

import numpy as np
from kernels import IS_THOROUGH, TARGETS, failures, finish, random, run

ALL = [*TARGETS, ("gfx90a", 64), ("gfx1030", 32)]
TURNS = itertools.cycle(ALL)


def store(values, element):
    if element == "bf16":
        return (values.astype(np.float32).view(np.uint32) >> 16).astype(np.uint16)
    if element == "f8E5M2":
        return (values.astype(np.float16).view(np.uint16) >> 8).astype(np.uint8)
    return values.astype(f"{'f' if element[0] == 'f' else 'i'}{int(element.lstrip('suif')) // 8}")


def check(title, source, target, arrays, threads, expected, has_instruction=None):
    try:
        result = run(source, target, arrays, [1], [threads])[-1]
    except RuntimeError as error:
        failures.append(f"{target} {title}: {error}")
        return
    if not np.array_equal(result, expected):
        failures.append(f"{target} {title}: {(result != expected).sum()} wrong")
    if has_instruction is not None:
        flags = [f"--mcpu={target[0]}", f"--mattr=+wavefrontsize{target[1]}", "--emit=asm"]
        text = subprocess.check_output(
            ["gcnc", "-", *flags], input=source, text=True, stderr=subprocess.DEVNULL
        )
        if ("v_mfma" in text or "v_wmma" in text) != has_instruction:
            failures.append(f"{target} {title}: has_instruction is not {has_instruction}")


def check_mma(target, factor, total, m, n, k):
    """C = 2 * (A * B + C), with B transposed in memory, and each matrix in a wider array."""
    low, high = (100, 256) if factor == "ui8" else (-3, 4)
    a, b, c = (random.integers(low, high, (40, 40)) for _ in range(3))
    expected = c.copy()
    expected[1 : m + 1, :n] = 2 * (a[1 : m + 1, :k] @ b[1 : n + 1, :k].T + c[1 : m + 1, :n])
    add = "addi" if total == "i32" else "addf"
    source = f"""!in = memref<40x40x{factor.lstrip("su")}>
      !out = memref<40x40x{total}>
      !a = !gpu.mma_matrix<{m}x{k}x{factor}, "AOp">
      !b = !gpu.mma_matrix<{k}x{n}x{factor}, "BOp">
      !c = !gpu.mma_matrix<{m}x{n}x{total}, "COp">
      gpu.module @m {{ gpu.func @test(%a: !in, %b: !in, %c: !out) kernel {{
        %0 = arith.constant 0 : index
        %1 = arith.constant 1 : index
        %x = gpu.subgroup_mma_load_matrix %a[%1, %0] {{leadDimension = 40 : index}} : !in -> !a
        %y = gpu.subgroup_mma_load_matrix %b[%1, %0] {{leadDimension = 40 : index, transpose}}
          : !in -> !b
        %z = gpu.subgroup_mma_load_matrix %c[%1, %0] {{leadDimension = 40 : index}} : !out -> !c
        %sum = gpu.subgroup_mma_compute %x, %y, %z {{b_transpose}} : !a, !b -> !c
        %twice = gpu.subgroup_mma_elementwise {add} %sum, %sum : (!c, !c) -> !c
        gpu.subgroup_mma_store_matrix %twice, %c[%1, %0] {{leadDimension = 40 : index}} : !c, !out
        gpu.return
      }} }}"""
    arrays = [store(a, factor), store(b, factor), store(c, total)]
    check(f"mma {factor} {m}x{n}x{k}", source, target, arrays, target[1], store(expected, total))


def has_instruction(chip, factor):
    chips = {"f32": "gfx9 gfx1250", "f64": "gfx9", "f8E5M2": "gfx9 gfx12"}.get(factor, "gfx9 gfx1")
    return chip != "gfx1030" and chip.startswith(tuple(chips.split()))


def check_contract(target, factor, total, k, form):
    """Two waves each add 16 rows of A * B to C, in steps of k. A ends early, and is padded."""
    lanes = target[1]
    a, b, c = (random.integers(-3, 4, shape) for shape in ((30, 3 * k), (3 * k, 32), (32, 32)))
    expected = c + np.pad(a, ((0, 2), (0, 0))) @ b
    wide = factor
    lhs, rhs = f"vector<16x{k}x{factor}>", f"vector<{k}x32x{factor}>"
    if form == "widened" and factor != total:
        wide, extend = total, "extsi" if total == "i32" else "extf"
        lines = f"""%xw = arith.{extend} %x : {lhs} to vector<16x{k}x{wide}>
          %yw = arith.{extend} %y : {rhs} to vector<{k}x32x{wide}>"""
    else:
        lines = ""
    operands = "%xw, %yw" if lines else "%x, %y"
    ending = "vector.transfer_write %sum, %c[%row, %0] {in_bounds = [true, true]} : !sum, !c"
    if form == "used whole":
        expected[[0, 16]] = expected[[5, 21]]
        ending += f"""
          %line = vector.extract %sum[5] : vector<32x{total}> from !sum
          vector.store %line, %c[%row, %0] : !c, vector<32x{total}>"""
    size = "" if form == "any block" else f"known_block_size = array<i32: {2 * lanes}, 1, 1>"
    source = f"""!a = memref<30x{3 * k}x{factor}>
      !b = memref<{3 * k}x32x{factor}>
      !c = memref<32x32x{total}>
      !sum = vector<16x32x{total}>
      gpu.module @m {{ gpu.func @test(%a: !a, %b: !b, %c: !c) kernel attributes {{{size}}} {{
        %0 = arith.constant 0 : index
        %zero = arith.constant {"0" if total == "i32" else "0.0"} : {factor}
        %any = ub.poison : {total}
        %t = gpu.thread_id x
        %row = affine.apply affine_map<(t) -> (t floordiv {lanes} * 16)>(%t)
        %step = arith.constant {k} : index
        %end = arith.constant {3 * k} : index
        %first = vector.transfer_read %c[%row, %0], %any {{in_bounds = [true, true]}} : !c, !sum
        %sum = scf.for %at = %0 to %end step %step iter_args(%so_far = %first) -> !sum {{
          %x = vector.transfer_read %a[%row, %at], %zero {{in_bounds = [false, true]}} : !a, {lhs}
          %y = vector.transfer_read %b[%at, %0], %zero {{in_bounds = [true, true]}} : !b, {rhs}
          {lines}
          %next = vector.contract {{iterator_types = ["parallel", "parallel", "reduction"],
              indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>,
                               affine_map<(m, n, k) -> (m, n)>]}}
            {operands}, %so_far : vector<16x{k}x{wide}>, vector<{k}x32x{wide}> into !sum
          scf.yield %next : !sum
        }}
        {ending}
        gpu.return
      }} }}"""
    arrays = [store(a, factor), store(b, factor), store(c, total)]
    title, expected = f"contract {factor} k={k} {form}", store(expected, total)
    check(title, source, target, arrays, 2 * lanes, expected, has_instruction=True)
    if form == "any block":
        check(title + ", partial", source, target, arrays, lanes + 3, expected)


def pick_targets(count):
    return ALL if IS_THOROUGH else [next(TURNS) for _ in range(count)]


for target in ALL:
    check_mma(target, "f16", "f32", 32, 16, 32)
for types, shape in zip(
    [("f16", "f16"), ("si8", "i32"), ("ui8", "i32"), ("f32", "f32"), ("f64", "f64")],
    [(32, 8, 16), (16, 32, 16), (16, 16, 32), (16, 16, 8), (8, 8, 4)],
    strict=True,
):
    for target in pick_targets(3):
        check_mma(target, *types, *shape)
for factor, total, k, form in [
    ("f16", "f32", 16, "widened"),
    ("f16", "f16", 8, "used whole"),
    ("bf16", "f32", 32, "plain"),
    ("i8", "i32", 16, "widened"),
    ("f8E5M2", "f32", 32, "widened"),
    ("f32", "f32", 2, "any block"),
    ("f64", "f64", 4, "plain"),
]:
    for target in pick_targets(3):
        if has_instruction(target[0], factor):
            check_contract(target, factor, total, k, form)
finish()
