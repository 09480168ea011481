// With -g, a fault names its line, and the code is the same.
// RUN: gcnc %s --mcpu=gfx942 -g -o %t.lines
// RUN: not %run-kernel < %t.lines 2>&1 | FileCheck %s
// RUN: gcnc %s --mcpu=gfx942 -o %t.plain
// RUN: llvm-objcopy -O binary -j .text %t.lines && llvm-objcopy -O binary -j .text %t.plain
// RUN: cmp %t.lines %t.plain

gpu.module @m {
  gpu.func @test(%in: memref<99xf32>, %out: memref<9999xf32>) kernel {
    %t = gpu.thread_id x loc(callsite("id"("library.py":3:1) at unknown))
    %x = memref.load %in[%t] : memref<99xf32>
    %y = math.exp %x : f32
    %far = affine.apply affine_map<(t) -> (t + 9000)>(%t)
    // CHECK: bad-access: a write
    // CHECK: from {{.*}}lines.mlir:[[#@LINE+1]]:5
    memref.store %y, %out[%far] : memref<9999xf32>
    gpu.return
  }
}
