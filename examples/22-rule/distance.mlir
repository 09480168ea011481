// y = |x - y| on 64 numbers without sign.
gpu.module @kernels {
  gpu.func @distance(%x: memref<64xi32>, %y: memref<64xi32>) kernel {
    %i = gpu.thread_id x
    %a = memref.load %x[%i] : memref<64xi32>
    %b = memref.load %y[%i] : memref<64xi32>
    %high = arith.maxui %a, %b : i32
    %low = arith.minui %a, %b : i32
    %distance = arith.subi %high, %low : i32
    memref.store %distance, %y[%i] : memref<64xi32>
    gpu.return
  }
}
