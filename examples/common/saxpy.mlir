// y = a * x + y on 256 numbers, and host code that launches it.
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @saxpy(%x: memref<256xf32>, %y: memref<256xf32>, %a: f32) kernel
        attributes {known_block_size = array<i32: 64, 1, 1>} {
      %c64 = arith.constant 64 : index
      %group = gpu.block_id x
      %thread = gpu.thread_id x
      %first = arith.muli %group, %c64 : index
      %i = arith.addi %first, %thread : index
      %xi = memref.load %x[%i] : memref<256xf32>
      %yi = memref.load %y[%i] : memref<256xf32>
      %product = arith.mulf %a, %xi : f32
      %sum = arith.addf %product, %yi : f32
      memref.store %sum, %y[%i] : memref<256xf32>
      gpu.return
    }
  }

  func.func @launch(%x: memref<256xf32>, %y: memref<256xf32>, %a: f32) {
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    %c64 = arith.constant 64 : index
    gpu.launch_func @kernels::@saxpy blocks in (%c4, %c1, %c1) threads in (%c64, %c1, %c1)
        args(%x : memref<256xf32>, %y : memref<256xf32>, %a : f32)
    return
  }
}
