// A float that is only copied keeps its bits, also beside one that is computed. This one is a
// signalling NaN.

// RUN: gcnc %s --mcpu=gfx950 -o - | %run-kernel --threads=1 | FileCheck %s
// RUN: gcnc %s --mcpu=gfx950 %llvm-route -o - | %run-kernel --threads=1 | FileCheck %s
// CHECK: out: 2700 2139095041 902

gpu.module @kernels {
  gpu.func @test(%in: memref<32xf32> {llvm.noalias}, %out: memref<32xf32> {llvm.noalias}) kernel {
    %c1 = arith.constant 1 : index
    %c12 = arith.constant 12 : index
    %three = arith.constant 3.0 : f32
    %nan = arith.constant 0x7f800001 : f32
    %id = gpu.thread_id x
    // The optimiser cannot tell that the second load reads this.
    memref.store %nan, %out[%c12] : memref<32xf32>
    gpu.barrier
    %later = arith.addi %id, %c12 : index
    %next = arith.addi %id, %c1 : index
    %a = memref.load %out[%id] : memref<32xf32>
    %b = memref.load %out[%later] : memref<32xf32>
    %product = arith.mulf %a, %three : f32
    memref.store %product, %out[%id] : memref<32xf32>
    memref.store %b, %out[%next] : memref<32xf32>
    gpu.return
  }
}
