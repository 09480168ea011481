// A module that names its target, and calls the device libraries.

// RUN: gcnc %s %llvm-route --verify -o - | %run-kernel | FileCheck %s
// RUN: gcnc %s %llvm-route -O0 --verify -o - | %run-kernel | FileCheck %s
// RUN: gcnc %s --isel=llvm-global --regalloc=llvm --verify -o - | %run-kernel | FileCheck %s

// Lane i stores in[i] * 32 + int(1000 * tanh(i)).
// CHECK: out: 3200 3993 4228 4291

// RUN: not gcnc %s --mcpu=gfx942 -o %t 2>&1 | FileCheck %s --check-prefix=CONFLICT
// CONFLICT: error: conflicting targets: this module is for gfx1100, but the target is gfx942

// RUN: not gcnc %s --device-lib-path=%S -o %t 2>&1 | FileCheck %s --check-prefix=LIBRARY
// LIBRARY: error: '__ocml_tanh_f32' needs the device library ocml.bc, which is not in

gpu.module @kernels [#rocdl.target<chip = "gfx1100">] {
  gpu.func @test(%in: memref<32xi32>, %out: memref<32xi32>) kernel {
    %lane = gpu.thread_id x
    %threads = gpu.block_dim x
    %i = arith.index_cast %lane : index to i32
    %n = arith.index_cast %threads : index to i32
    %x = memref.load %in[%lane] : memref<32xi32>
    %real = arith.sitofp %i : i32 to f32
    %tanh = math.tanh %real : f32
    %thousand = arith.constant 1000.0 : f32
    %scaled = arith.mulf %tanh, %thousand : f32
    %whole = arith.fptosi %scaled : f32 to i32
    %product = arith.muli %x, %n : i32
    %sum = arith.addi %product, %whole : i32
    memref.store %sum, %out[%lane] : memref<32xi32>
    gpu.return
  }
}
