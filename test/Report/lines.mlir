// The report names the lines of MLIR input, and asking for it does not change the object.
// RUN: gcnc %s --mcpu=gfx1100 --report=%t.html -o %t.hsaco
// RUN: gcnc %s --mcpu=gfx1100 -o - | cmp - %t.hsaco
// RUN: FileCheck %s < %t.html

gpu.module @kernels {
  gpu.func @root(%data: memref<32xf32>) kernel {
    %id = gpu.thread_id x
    %x = memref.load %data[%id] : memref<32xf32>
    // CHECK: <td>lines.mlir:[[@LINE+1]]<td{{.*}}<code>%y = arith.mulf %x, %x : f32</code>
    %y = arith.mulf %x, %x : f32
    memref.store %y, %data[%id] : memref<32xf32>
    gpu.return
  }
}
