# RUN: %python %s
"""Buffers that a kernel makes, descriptors, and the ops that become loops."""

import numpy as np
from kernels import Kernel, failures, finish, next_targets, random, run, signed

PRELUDE = """
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c127 = arith.constant 127 : index
  %one = arith.constant 1 : i32
  %t = gpu.thread_id x
  %own = memref.load %x[%t] : !all
"""
X = random.integers(0, 1000, 128).astype(np.int32)
T = np.arange(128)
# What computes %r, and what that is for each thread.
CASES = {
    # Each trip has a buffer of its own, though the waves drift apart.
    """%r = scf.for %i = %c0 to %c4 step %c1 iter_args(%v = %own) -> i32 {
      %buffer = memref.alloc() : memref<128xi32, 3>
      memref.store %v, %buffer[%t] : memref<128xi32, 3>
      gpu.barrier
      %other = affine.apply affine_map<(t) -> ((t + 70) mod 128)>(%t)
      %w = memref.load %buffer[%other] : memref<128xi32, 3>
      scf.yield %w : i32
    }""": X[(T + 280) % 128],
    # A size with a bound needs no heap.
    """%n = affine.min affine_map<(t) -> (t + 1, 5)>(%t)
    %a = memref.alloc(%n, %n) : memref<?x?xi32>
    linalg.fill ins(%own : i32) outs(%a : memref<?x?xi32>)
    %sum = memref.alloca() : memref<i32>
    memref.store %one, %sum[] : memref<i32>
    linalg.reduce { arith.addi } ins(%a : memref<?x?xi32>) outs(%sum : memref<i32>)
      dimensions = [0, 1]
    %r = memref.load %sum[] : memref<i32>""": X * np.minimum(T + 1, 5) ** 2 + 1,
    # The stack of each trip is freed, or 127 trips would overflow it.
    """%n = arith.index_cast %own : i32 to index
    %size = arith.addi %n, %c1 : index
    %r = scf.for %i = %c0 to %c127 step %c1 iter_args(%v = %own) -> i32 {
      %a = memref.alloca(%size) : memref<?xi32>
      %w = arith.addi %v, %one : i32
      memref.store %w, %a[%n] : memref<?xi32>
      %at = memref.load %x[%t] : !all
      %same = arith.index_cast %at : i32 to index
      %back = func.call @get(%a, %same) : (memref<?xi32>, index) -> i32
      scf.yield %back : i32
    }""": X + 127,
    """%row = vector.load %x[%c0] : !all, vector<12xi32>
    %grid = vector.shape_cast %row : vector<12xi32> to vector<3x4xi32>
    %i = affine.apply affine_map<(t) -> (t mod 3)>(%t)
    %j = arith.remui %t, %c4 : index
    %new = vector.insert %own, %grid[%i, %c1] : i32 into vector<3x4xi32>
    %r = vector.extract %new[%i, %j] : i32 from vector<3x4xi32>""": np.where(
        T % 4 == 1, X, X[T % 3 * 4 + T % 4]
    ),
    """%part = vector.broadcast %own : i32 to vector<1xi32>
    %lane = affine.apply affine_map<(t) -> (t mod 32)>(%t)
    %r = gpu.warp_execute_on_lane_0(%lane)[32] args(%part : vector<1xi32>) -> (i32) {
    ^bb0(%whole: vector<32xi32>):
      %sum = vector.reduction <add>, %whole : vector<32xi32> into i32
      gpu.yield %sum : i32
    }""": np.repeat(X.reshape(4, 32).sum(1), 32),
}

for (body, expected), target in ((case, one) for case in CASES.items() for one in next_targets()):
    source = f"""!all = memref<128xi32>
      gpu.module @m {{
        func.func @get(%a: memref<?xi32>, %i: index) -> i32 attributes {{no_inline}} {{
          %v = memref.load %a[%i] : memref<?xi32>
          return %v : i32
        }}
        gpu.func @test(%x: !all, %out: !all) kernel {{
          {PRELUDE}
          {body}
          memref.store %r, %out[%t] : !all
          gpu.return
        }}
      }}"""
    if not np.array_equal(run(source, target, [X, X], [1], [128])[1], expected):
        failures.append(f"{target}: {body}")

kernel = Kernel(next_targets()[0])
base, power = (random.integers(-4, top, kernel.count).astype(np.uint64) for top in (5, 40))
base[(base == 0) & (signed(power, "i64") < 0)] = 1
pairs = zip(signed(base, "i64").tolist(), signed(power, "i64").tolist(), strict=True)
expected = np.array([int(x**n) % 2**32 for x, n in pairs], np.uint64)
result = kernel.emit(f"math.ipowi {kernel.load('i32', base)}, {kernel.load('i32', power)} : i32")
kernel.expect("ipowi", result, "i32", expected, given=[base, power])
kernel.check()
finish()
