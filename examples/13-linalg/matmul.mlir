// C = A * B on the GPU, from a linalg.matmul. A[i, k] is i and B[k, j] is j, so C[i, j] is 32 i j.
!a = memref<64x32xf16>
!b = memref<32x64xf16>
!c = memref<64x64xf32>

func.func @multiply(%a: !a, %b: !b, %c: !c) {
  linalg.matmul ins(%a, %b : !a, !b) outs(%c : !c)
  return
}

func.func @main() {
  %a = gpu.alloc host_shared () : !a
  %b = gpu.alloc host_shared () : !b
  %c = gpu.alloc host_shared () : !c
  %zero = arith.constant 0.0 : f32
  linalg.fill ins(%zero : f32) outs(%c : !c)
  affine.for %i = 0 to 64 {
    %integer = arith.index_cast %i : index to i32
    %value = arith.sitofp %integer : i32 to f16
    affine.for %k = 0 to 32 {
      memref.store %value, %a[%i, %k] : !a
      memref.store %value, %b[%k, %i] : !b
    }
  }

  call @multiply(%a, %b, %c) : (!a, !b, !c) -> ()

  %corner = memref.subview %c[61, 61] [3, 3] [1, 1]
    : !c to memref<3x3xf32, strided<[64, 1], offset: 3965>>
  %any = memref.cast %corner : memref<3x3xf32, strided<[64, 1], offset: 3965>> to memref<*xf32>
  call @printMemrefF32(%any) : (memref<*xf32>) -> ()
  return
}

func.func private @printMemrefF32(memref<*xf32>)
