// Modules that call one library function only declare it, so it keeps its name in both.
// RUN: gcnc %s --mcpu=gfx942 -o %t.hsaco
// RUN: llvm-nm %t.hsaco | FileCheck %s --implicit-check-not=ocml
// CHECK: first.kd
// CHECK: second.kd

gpu.module @one {
  gpu.func @first(%x: memref<f32>) kernel {
    %value = memref.load %x[] : memref<f32>
    %result = math.tanh %value : f32
    memref.store %result, %x[] : memref<f32>
    gpu.return
  }
}
gpu.module @two {
  gpu.func @second(%x: memref<f32>) kernel {
    %value = memref.load %x[] : memref<f32>
    %result = math.tanh %value : f32
    memref.store %result, %x[] : memref<f32>
    gpu.return
  }
}
