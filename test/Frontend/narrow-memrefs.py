# RUN: %python %s
"""All loads and stores agree on where the elements of a memref of i4, i2, i1 or i24 are."""

import numpy as np
from kernels import failures, finish, next_targets, random, run

THREADS, ROW = 96, 11
MASK = [1, 0, 1, 1, 0, 1, 0, 0]
DISTANCES = [7, 1, 0, 9, 4, 3, 8, 2]


def to_memory(values, bits):
    if bits not in (2, 4):
        return values.astype(np.uint8 if bits < 8 else np.uint32)
    groups = values.reshape(-1, 8 // bits)
    return (groups << np.arange(0, 8, bits)).sum(1).astype(np.uint8)


def write_kernel(element, bits, forms):
    """Thread t works on row t. Rows are of odd length, so neighbours share bytes."""
    integer, table = f"i{bits}", [n * 5 % 2**bits for n in range(ROW)]
    loads, stores = [], []
    for index, (load, store, _) in enumerate(forms):
        loads.append(f"""
    %n{index} = arith.constant {index} : index
    %v{index} = {load}
    %b{index} = arith.bitcast %v{index} : !v to vector<8x{integer}>
    %w{index} = arith.extui %b{index} : vector<8x{integer}> to vector<8xi32>
    vector.store %w{index}, %seen[%n{index}, %t, %c0] : !seen, vector<8xi32>""")
        stores.append(store.replace("%to", f"%to{index}").replace("VALUE", f"%v{index}"))
    outputs = "".join(f", %to{index}: !m" for index in range(len(forms)))
    lines = "\n".join(loads + stores)
    return (
        table,
        f"""
!m = memref<{THREADS}x{ROW}x{element}>
!row = memref<{ROW}x{element}, strided<[1], offset: ?>>
!table = memref<{ROW}x{integer}, 4>
!lds = memref<{THREADS}x{element}, #gpu.address_space<workgroup>>
!own = memref<{ROW}x{element}, #gpu.address_space<private>>
!seen = memref<{len(forms)}x{THREADS}x8xi32>
!v = vector<8x{element}>
!mask = vector<8xi1>
!far = vector<8xi32>
gpu.module @m {{
  memref.global "private" constant @table : !table = dense<{table}>
  gpu.func @test(%from: !m, %seen: !seen, %scalars: !m{outputs})
      workgroup(%lds: !lds) private(%own: !own) kernel {{
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %t = gpu.thread_id x
    %mask = arith.constant dense<{MASK}> : !mask
    %far = arith.constant dense<{DISTANCES}> : !far
    %none = arith.constant dense<0> : vector<8x{integer}>
    %zeros = arith.bitcast %none : vector<8x{integer}> to !v
    %zero = vector.extract %zeros[0] : {element} from !v
    %row = memref.subview %from[%t, 0][1, {ROW}][1, 1] : !m to !row
    {lines}

    // Column 0 gets a value by way of private memory and LDS, and column 2 one from the table.
    %at = affine.apply affine_map<(t) -> (t mod {ROW})>(%t)
    %mirror = affine.apply affine_map<(t) -> ({THREADS - 1} - t)>(%t)
    scf.for %i = %c0 to %at step %c1 {{
      memref.store %zero, %own[%i] : !own
    }}
    %x = memref.load %row[%at] : !row
    memref.store %x, %own[%at] : !own
    %y = memref.load %own[%at] : !own
    memref.store %y, %lds[%t] : !lds
    gpu.barrier
    %z = memref.load %lds[%mirror] : !lds
    memref.store %z, %scalars[%t, %c0] : !m
    %table = memref.get_global @table : !table
    %entry = memref.load %table[%at] : !table
    %cast = arith.bitcast %entry : {integer} to {element}
    memref.store %cast, %scalars[%t, %c2] : !m
    gpu.return
  }}
}}""",
    )


def get_forms():
    """A load, the store that undoes it, and the column of each element, or -1 for none."""
    ranks = np.cumsum(MASK) - 1
    masked = "%mask, %zeros : !m, !mask, !v into !v"
    return [
        (
            "vector.load %row[%c1] : !row, !v",
            "vector.store VALUE, %to[%t, %c1] : !m, !v",
            range(1, 9),
        ),
        (
            f"vector.maskedload %from[%t, %c2], {masked}",
            "vector.maskedstore %to[%t, %c2], %mask, VALUE : !m, !mask, !v",
            np.where(MASK, range(2, 10), -1),
        ),
        (
            f"vector.expandload %from[%t, %c1], {masked}",
            "vector.compressstore %to[%t, %c1], %mask, VALUE : !m, !mask, !v",
            np.where(MASK, 1 + ranks, -1),
        ),
        (
            "vector.gather %from[%t, %c1] [%far], %mask, %zeros : !m, !far, !mask, !v into !v",
            "vector.scatter %to[%t, %c1] [%far], %mask, VALUE : !m, !far, !mask, !v",
            np.where(MASK, 1 + np.array(DISTANCES), -1),
        ),
        (
            "vector.transfer_read %from[%t, %n4], %zero : !m, !v",
            "vector.transfer_write VALUE, %to[%t, %n4] : !v, !m",
            [*range(4, ROW), -1],
        ),
    ]


def check(target, element, bits):
    forms = get_forms()
    table, source = write_kernel(element, bits, forms)
    given, old = random.integers(0, 2**bits, (2, THREADS, ROW))
    seen = np.zeros((len(forms), THREADS, 8), np.uint32)
    arrays = [to_memory(given, bits), seen, *[to_memory(old, bits)] * (len(forms) + 1)]
    _, seen, scalars, *outputs = run(source, target, arrays, [1], [THREADS])

    def compare(label, actual, expected):
        if (actual != expected).any():
            failures.append(f"{target}: {label} is wrong for {element}")

    threads, expected = np.arange(THREADS), old.copy()
    expected[:, 0] = given[threads, threads % ROW][::-1]
    expected[:, 2] = np.take(table, threads % ROW)
    compare("a scalar access", scalars, to_memory(expected, bits))
    for (load, store, columns), loaded, stored in zip(forms, seen, outputs, strict=True):
        columns, expected = np.array(columns), old.copy()
        compare(load, loaded, np.where(columns >= 0, given[:, columns], 0))
        expected[:, columns[columns >= 0]] = given[:, columns[columns >= 0]]
        compare(store, stored, to_memory(expected, bits))


def check_copy(target):
    source = """
!part = memref<3x5xi4, strided<[8, 1], offset: 9>>
gpu.module @m {
  gpu.func @test(%from: memref<3x5xi4>, %to: memref<4x8xi4>) kernel {
    %part = memref.subview %to[1, 1][3, 5][1, 1] : memref<4x8xi4> to !part
    memref.copy %from, %part : memref<3x5xi4> to !part
    gpu.return
  }
}"""
    given, expected = random.integers(0, 16, 16), random.integers(0, 16, (4, 8))
    _, actual = run(source, target, [to_memory(given, 4), to_memory(expected, 4)], [1], [1])
    expected[1:, 1:6] = given[:15].reshape(3, 5)
    if (actual != to_memory(expected, 4)).any():
        failures.append(f"{target}: memref.copy is wrong")


for element, bits in {"i4": 4, "i2": 2, "f4E2M1FN": 4, "i1": 1, "i6": 6, "i24": 24}.items():
    for target in next_targets():
        check(target, element, bits)
for target in next_targets():
    check_copy(target)
finish()
