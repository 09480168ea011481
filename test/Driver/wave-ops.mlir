// RUN: gcnc %s --mcpu=gfx1100 -o - | %run-kernel | FileCheck %s
// RUN: gcnc %s --mcpu=gfx942 -o - | %run-kernel | FileCheck %s
// RUN: sed 's/ult, %value/ugt, %value/' %s | gcnc - --mcpu=gfx1100 -o - | not %run-kernel 2>&1 \
// RUN:   | FileCheck %s --check-prefix=TRAP

// Each cluster of four lanes sums its inputs, which count up from 100.
// CHECK: out: 406 406 406 406 422 422
// TRAP: fault: {{.*}}trap

gpu.module @m {
  gpu.func @test(%in: memref<32xi32>, %out: memref<32xi32>) kernel {
    %limit = arith.constant 200 : i32
    %thread = gpu.thread_id x
    %wave = gpu.subgroup_id : index
    %at = arith.addi %thread, %wave : index
    %value = memref.load %in[%at] : memref<32xi32>
    %small = arith.cmpi ult, %value, %limit : i32
    cf.assert %small, "too large"
    %sum = gpu.subgroup_reduce add %value cluster(size = 4) : (i32) -> i32
    memref.store %sum, %out[%thread] : memref<32xi32>
    gpu.return
  }
}
