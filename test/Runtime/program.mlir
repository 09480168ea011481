// DEFINE: %{lower} = mlir-opt --load-dialect-plugin=%plugin --load-pass-plugin=%plugin \
// DEFINE:   --pass-pipeline='builtin.module(gcn-lower-program{chip=gfx1100})'
// DEFINE: %{run} = mlir-runner %t --entry-point-result=void --shared-libs=%runtime,%runner-utils
// RUN: %{lower} %s -o %t
// RUN: %{run} | FileCheck %s
// RUN: not %{run} -e overrun 2>&1 | FileCheck %s --check-prefix=BEYOND
// RUN: not %{run} -e unregistered 2>&1 | FileCheck %s --check-prefix=UNREGISTERED
// RUN: not %{run} -e race 2>&1 | FileCheck %s --check-prefix=RACE
// RUN: env GCN_RUN_OPTIONS=ignore-races %{run} -e race
// RUN: not env GCN_RUN_OPTIONS=fast %{run} 2>&1 | FileCheck %s --check-prefix=OPTION
// RUN: not %{run} -e assertion 2>&1 | FileCheck %s --check-prefix=ASSERTION
// OPTION: gcn runtime: error: in GCN_RUN_OPTIONS: unknown option 'fast'

!column = memref<?xi32, strided<[2], offset: 1>>
module attributes {gpu.container_module} {
  gpu.module @kernels {
    memref.global @launches : memref<i32> = dense<100>
    gpu.func @count(%column: !column, %step: i8) kernel {
      %zero = arith.constant 0 : index
      %one = arith.constant 1 : index
      %counter = memref.get_global @launches : memref<i32>
      %old = memref.load %counter[] : memref<i32>
      %wide = arith.extsi %step : i8 to i32
      %new = arith.addi %old, %wide : i32
      memref.store %new, %counter[] : memref<i32>
      %size = memref.dim %column, %zero : !column
      scf.for %i = %zero to %size step %one {
        memref.store %new, %column[%i] : !column
      }
      %half = arith.constant 0.5 : f32
      gpu.printf "%d%% of %5.2f, %#x %n\n", %new, %half, %size : i32, f32, index
      gpu.return
    }
  }

  // A variable lasts from launch to launch, and a view arrives as a descriptor.
  // CHECK: 97% of 0.50, 0x3 %n
  // CHECK: 94% of 0.50, 0x3 %n
  // CHECK: [7, 94, 7, 94, 7, 94]
  func.func @main() {
    %one = arith.constant 1 : index
    %three = arith.constant 3 : index
    %seven = arith.constant 7 : i32
    %step = arith.constant -3 : i8
    %device = gpu.alloc () : memref<6xi32>
    gpu.memset %device, %seven : memref<6xi32>, i32
    %column = memref.subview %device[1] [%three] [2] : memref<6xi32> to !column
    affine.for %i = 0 to 2 {
      gpu.launch_func @kernels::@count blocks in (%one, %one, %one) threads in (%one, %one, %one)
        args(%column : !column, %step : i8)
    }
    %host = memref.alloc() : memref<6xi32>
    %stream = gpu.wait async
    %copied = gpu.memcpy async [%stream] %host, %device : memref<6xi32>, memref<6xi32>
    gpu.wait [%copied]
    gpu.dealloc %device : memref<6xi32>
    %any = memref.cast %host : memref<6xi32> to memref<*xi32>
    call @printMemrefI32(%any) : (memref<*xi32>) -> ()
    return
  }

  func.func @number(%to: memref<?xindex>, %blocks: index) {
    %one = arith.constant 1 : index
    %four = arith.constant 4 : index
    gpu.launch blocks(%x, %y, %z) in (%gx = %blocks, %gy = %one, %gz = %one)
               threads(%i, %j, %k) in (%bx = %four, %by = %one, %bz = %one) {
      // BEYOND: gcn runtime: fault: in kernel 'number_kernel': bad-access: a write of 8 bytes
      // BEYOND-SAME: at offset 24 of registered memory 1 (24 bytes)
      // BEYOND: from {{.*}}program.mlir:[[#@LINE+4]]:7
      // UNREGISTERED: which is in no buffer
      // UNREGISTERED: a kernel reaches only memory from gpu.alloc or gpu.host_register
      // RACE: fault: in kernel 'number_kernel': race: a write at offset 0 of allocation 1
      memref.store %x, %to[%i] : memref<?xindex>
      gpu.terminator
    }
    return
  }

  func.func @overrun() {
    %one = arith.constant 1 : index
    %three = arith.constant 3 : index
    %host = memref.alloc(%three) : memref<?xindex>
    %any = memref.cast %host : memref<?xindex> to memref<*xindex>
    gpu.host_register %any : memref<*xindex>
    call @number(%host, %one) : (memref<?xindex>, index) -> ()
    return
  }

  func.func @unregistered() {
    %four = arith.constant 4 : index
    %host = memref.alloc(%four) : memref<?xindex>
    call @number(%host, %four) : (memref<?xindex>, index) -> ()
    return
  }

  func.func @race() {
    %four = arith.constant 4 : index
    %device = gpu.alloc (%four) : memref<?xindex>
    call @number(%device, %four) : (memref<?xindex>, index) -> ()
    return
  }

  func.func @assertion() {
    %one = arith.constant 1 : index
    %two = arith.constant 2 : index
    gpu.launch blocks(%x, %y, %z) in (%gx = %one, %gy = %one, %gz = %one)
               threads(%i, %j, %k) in (%bx = %two, %by = %one, %bz = %one) {
      %is_first = arith.cmpi ult, %i, %one : index
      // ASSERTION: program.mlir:[[#@LINE+2]]: {{.*}} thread: [1,0,0] Assertion `100%s sure` failed.
      // ASSERTION: fault: in kernel 'assertion_kernel': trap
      cf.assert %is_first, "100%s sure"
      gpu.terminator
    }
    return
  }

  func.func private @printMemrefI32(memref<*xi32>)
}
