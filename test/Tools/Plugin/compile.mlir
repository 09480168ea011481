// RUN: %stock-opt %s -p 'builtin.module(gcn-compile{chip=gfx942})' -o %t.mlir
// RUN: FileCheck %s < %t.mlir
// CHECK: gpu.binary @kernels [#gpu.object<#rocdl.target<chip = "gfx942">, bin = "\7FELF
// RUN: %extract-object 0 < %t.mlir > %t.hsaco
// RUN: %run-kernel < %t.hsaco | FileCheck %s --check-prefix=OUT
// OUT: out: 10000 10201 {{.*}} 17161{{$}}
// RUN: gcnc %s --mcpu=gfx942 -o - | cmp - %t.hsaco

// Stock gpu-module-to-binary, for two chips and with options.
// RUN: %stock-opt %s -p 'builtin.module(gcn-attach-target{chip=gfx942,gfx1100 options={O=0,verify}})' \
// RUN:   -o %t.attached.mlir
// RUN: FileCheck %s --check-prefix=ATTACHED < %t.attached.mlir
// ATTACHED: gpu.module @kernels [#gcn.target<chip = "gfx942", options = ["O=0", "verify"]>, #gcn.target<chip = "gfx1100"
// RUN: %stock-opt %t.attached.mlir --gpu-module-to-binary -o %t.two.mlir
// RUN: %extract-object 0 < %t.two.mlir | %run-kernel | FileCheck %s --check-prefix=OUT
// RUN: %extract-object 1 < %t.two.mlir > %t.second.hsaco
// RUN: gcnc %t.attached.mlir --mcpu=gfx1100 -O0 -o - | cmp - %t.second.hsaco
// RUN: %stock-opt %t.attached.mlir -p 'builtin.module(gcn-compile)' | %extract-object 1 | cmp - %t.second.hsaco
// RUN: %stock-opt %s -p 'builtin.module(gcn-attach-target{chip=gfx1100},gpu-module-to-binary{opts=-O0})' \
// RUN:   | %extract-object 0 | cmp - %t.second.hsaco
// RUN: %stock-opt %t.attached.mlir --gpu-module-to-binary=format=isa | %extract-object 1 \
// RUN:   | FileCheck %s --check-prefix=ISA
// ISA: .amdgcn_target "amdgcn-amd-amdhsa--gfx1100"

// The host code translates with no plugin.
// RUN: mlir-opt %t.two.mlir --gpu-to-llvm=use-bare-pointers-for-kernels --reconcile-unrealized-casts \
// RUN:   | mlir-translate --mlir-to-llvmir | FileCheck %s --check-prefix=HOST
// HOST: @kernels_binary = {{.*}} c"\7FELF
// HOST: call void @mgpuLaunchKernel

// Through each stage, with stock passes and ours in between.
// RUN: %stock-opt %s -p 'builtin.module(gcn-to-banked{chip=gfx1100},gcn-same-val-zero,gcn-to-selected,cse)' \
// RUN:   -o %t.selected.mlir
// RUN: FileCheck %s --check-prefix=SELECTED < %t.selected.mlir
// SELECTED: gpu.module @kernels {
// SELECTED-NEXT: llvm.func @test(...) attributes {gpu.kernel}
// SELECTED: gcn.func @test({{.*}}) kernel stage(selected)
// RUN: %stock-opt %t.selected.mlir \
// RUN:   -p 'builtin.module(gcn-to-allocated,gcn-copy-forward,gcn-check,gcn-to-final,gcn-compile)' \
// RUN:   | %extract-object 0 | %run-kernel | FileCheck %s --check-prefix=OUT
// RUN: gcnc %t.selected.mlir -o - | %run-kernel | FileCheck %s --check-prefix=OUT

module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @test(%in: memref<32xi32>, %out: memref<32xi32>) kernel {
      %id = gpu.thread_id x
      %x = memref.load %in[%id] : memref<32xi32>
      %square = arith.muli %x, %x : i32
      memref.store %square, %out[%id] : memref<32xi32>
      gpu.return
    }
  }
  func.func @launch(%in: memref<32xi32>, %out: memref<32xi32>) {
    %one = arith.constant 1 : index
    %threads = arith.constant 32 : index
    gpu.launch_func @kernels::@test blocks in (%one, %one, %one) threads in (%threads, %one, %one)
        args(%in : memref<32xi32>, %out : memref<32xi32>)
    return
  }
}
