// y = a * x + y on 256 numbers. The arithmetic is one machine instruction of the author's choice,
// on two numbers at a time, and the compiler selects, schedules and allocates all the rest.
!pair = !gcn.reg<vreg_64>

gpu.module @kernels {
  gpu.func @saxpy(%x: memref<256xf32>, %y: memref<256xf32>, %a: f32) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>} {
    %c2 = arith.constant 2 : index
    %c32 = arith.constant 32 : index
    %c64 = arith.constant 64 : index
    %group = gpu.block_id x
    %thread = gpu.thread_id x
    %works = arith.cmpi ult, %thread, %c32 : index
    scf.if %works {
      %first = arith.muli %group, %c64 : index
      %own = arith.muli %thread, %c2 : index
      %i = arith.addi %first, %own : index
      %xs = vector.load %x[%i] : memref<256xf32>, vector<2xf32>
      %ys = vector.load %y[%i] : memref<256xf32>, vector<2xf32>
      %as = vector.broadcast %a : f32 to vector<2xf32>

      %ra = gcn.cast %as : vector<2xf32> to !gcn.reg<sreg_64>
      %rx = gcn.cast %xs : vector<2xf32> to !pair
      %ry = gcn.cast %ys : vector<2xf32> to !pair
      %sum = gcn.v_pk_fma_f32 %ra, %rx, %ry : !pair
      %result = gcn.cast %sum : !pair to vector<2xf32>

      vector.store %result, %y[%i] : memref<256xf32>, vector<2xf32>
    }
    gpu.return
  }
}
