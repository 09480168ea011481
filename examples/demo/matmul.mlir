// C = A * B for 64x64 matrices. Each 16x16 workgroup computes one tile of C,
// and stages the tiles of A and B that it needs in LDS.
!matrix = memref<64x64xf32>
!tile = memref<16x16xf32, #gpu.address_space<workgroup>>

gpu.module @demo {
  gpu.func @matmul(%a: !matrix, %b: !matrix, %c: !matrix)
      workgroup(%a_tile: !tile, %b_tile: !tile) kernel
      attributes {known_block_size = array<i32: 16, 16, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c16 = arith.constant 16 : index
    %c64 = arith.constant 64 : index
    %zero = arith.constant 0.0 : f32
    %tx = gpu.thread_id x
    %ty = gpu.thread_id y
    %bx = gpu.block_id x
    %by = gpu.block_id y
    %left = arith.muli %bx, %c16 : index
    %top = arith.muli %by, %c16 : index
    %column = arith.addi %left, %tx : index
    %row = arith.addi %top, %ty : index

    %sum = scf.for %k0 = %c0 to %c64 step %c16 iter_args(%outer = %zero) -> f32 {
      %a_column = arith.addi %k0, %tx : index
      %b_row = arith.addi %k0, %ty : index
      %a_element = memref.load %a[%row, %a_column] : !matrix
      %b_element = memref.load %b[%b_row, %column] : !matrix
      memref.store %a_element, %a_tile[%ty, %tx] : !tile
      memref.store %b_element, %b_tile[%ty, %tx] : !tile
      gpu.barrier
      %partial = scf.for %k = %c0 to %c16 step %c1 iter_args(%inner = %outer) -> f32 {
        %x = memref.load %a_tile[%ty, %k] : !tile
        %y = memref.load %b_tile[%k, %tx] : !tile
        %next = llvm.intr.fma(%x, %y, %inner) : (f32, f32, f32) -> f32
        scf.yield %next : f32
      }
      gpu.barrier
      scf.yield %partial : f32
    }
    memref.store %sum, %c[%row, %column] : !matrix
    gpu.return
  }
}
