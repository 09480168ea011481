// A launch passes what its kernel takes, by each route and under both settings of gpu-to-llvm.

// RUN: split-file %s %t
// DEFINE: %{host} = gpu-to-llvm,reconcile-unrealized-casts
// DEFINE: %{bare} = gpu-to-llvm{use-bare-pointers-for-kernels},reconcile-unrealized-casts
// DEFINE: %{compile} = gcn-compile{chip=gfx942}
// DEFINE: %{stock} = gcn-attach-target{chip=gfx942,gfx1100},gpu-module-to-binary

// RUN: %stock-opt %t/bare.mlir -p 'builtin.module(%{compile},%{host})' -o %t/out.mlir
// RUN: mlir-opt %t/out.mlir --canonicalize | FileCheck %s --check-prefix=BARE
// RUN: mlir-translate --mlir-to-llvmir %t/out.mlir -o /dev/null
// RUN: %stock-opt %t/bare.mlir -p 'builtin.module(%{compile},%{bare})' | cmp - %t/out.mlir
// RUN: %stock-opt %t/bare.mlir -p 'builtin.module(%{stock},%{host},canonicalize)' \
// RUN:   | FileCheck %s --check-prefix=BARE
// RUN: %stock-opt %t/bare.mlir -p 'builtin.module(gcn-to-selected{chip=gfx942},gcn-compile,%{host},canonicalize)' \
// RUN:   | FileCheck %s --check-prefix=BARE
// BARE: llvm.func @host(%{{[^:]*}}: !llvm.ptr, %[[ALIGNED:[^:]*]]: !llvm.ptr, {{.*}} %[[K:[^:]*]]: f32)
// BARE: %[[ADDRESS:.*]] = llvm.ptrtoint %[[ALIGNED]]
// BARE: %[[POINTER:.*]] = llvm.inttoptr %[[ADDRESS]]
// BARE: gpu.launch_func {{.*}} args(%[[POINTER]] : !llvm.ptr, %[[K]] : f32)

// RUN: %stock-opt %t/descriptor.mlir -p 'builtin.module(%{compile},%{host})' -o %t/out.mlir
// RUN: mlir-opt %t/out.mlir --canonicalize | FileCheck %s --check-prefix=DESCRIPTOR
// RUN: %stock-opt %t/descriptor.mlir -p 'builtin.module(%{compile},%{bare})' | cmp - %t/out.mlir
// DESCRIPTOR: llvm.func @host({{.*}} %[[OFFSET:[^:]*]]: i64, %[[SIZE:[^:]*]]: i64, %[[STRIDE:[^:]*]]: i64)
// DESCRIPTOR: %[[POINTER:.*]] = llvm.inttoptr
// DESCRIPTOR: %[[NARROW:.*]] = llvm.trunc %[[STRIDE]]
// DESCRIPTOR: args(%[[POINTER]] : !llvm.ptr, %[[POINTER]] : !llvm.ptr, %[[OFFSET]] : i64, %[[SIZE]] : i64, %[[NARROW]] : i32)

// RUN: sed 's/, .stride: i32//' %t/descriptor.mlir | not %stock-opt -p 'builtin.module(%{compile})' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=NEITHER
// NEITHER: :10:5: error: {{.*}} match the 4 of its kernel neither as bare pointers nor as descriptors
// RUN: sed 's/, %aligned.*i32//' %t/descriptor.mlir | not %stock-opt -p 'builtin.module(%{stock})' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=DYNAMIC
// DYNAMIC: :10:5: error: {{.*}} takes a bare pointer, which cannot stand for 'memref<?xf32

//--- bare.mlir
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @fill(%x: memref<64xf32>, %k: f32) kernel {
      %t = gpu.thread_id x
      memref.store %k, %x[%t] : memref<64xf32>
      gpu.return
    }
  }
  func.func @host(%x: memref<64xf32>, %k: f32) {
    %one = arith.constant 1 : index
    gpu.launch_func @kernels::@fill blocks in (%one, %one, %one) threads in (%one, %one, %one)
        args(%x : memref<64xf32>, %k : f32)
    return
  }
}

//--- descriptor.mlir
module attributes {gpu.container_module} {
  gpu.module @kernels {
    llvm.func @lowered(%start: !llvm.ptr, %aligned: !llvm.ptr, %offset: i64, %size: i64, %stride: i32)
        attributes {gpu.kernel, rocdl.kernel} {
      llvm.return
    }
  }
  func.func @host(%x: memref<?xf32, strided<[?], offset: ?>>) {
    %one = arith.constant 1 : index
    gpu.launch_func @kernels::@lowered blocks in (%one, %one, %one) threads in (%one, %one, %one)
        args(%x : memref<?xf32, strided<[?], offset: ?>>)
    return
  }
}
