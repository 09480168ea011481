// A float that is only copied keeps its bits, also beside one that is computed. This one is a
// signalling NaN.

// RUN: gcnc %s --mcpu=gfx950 -o - | %run-kernel --threads=1 | FileCheck %s
// RUN: gcnc %s --mcpu=gfx950 %llvm-route -o - | %run-kernel --threads=1 | FileCheck %s
// CHECK: out: 300 2139095041 902

gpu.module @kernels {
  gpu.func @test(%in: memref<32xf32> {llvm.noalias}, %out: memref<32xf32> {llvm.noalias}) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c12 = arith.constant 12 : index
    %three = arith.constant 3.0 : f32
    %nan = arith.constant 0x7f800001 : f32
    memref.store %nan, %out[%c12] : memref<32xf32>
    // The optimiser cannot tell that this is the same place.
    %id = gpu.thread_id x
    %later = arith.addi %id, %c12 : index
    %a = memref.load %in[%id] : memref<32xf32>
    %b = memref.load %out[%later] : memref<32xf32>
    %product = arith.mulf %a, %three : f32
    memref.store %product, %out[%c0] : memref<32xf32>
    memref.store %b, %out[%c1] : memref<32xf32>
    gpu.return
  }
}
