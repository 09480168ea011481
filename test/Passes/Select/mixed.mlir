// RUN: split-file %s %t
// RUN: gcnc %t/loop.mlir --mcpu=gfx942 --verify -o - | %run-kernel | FileCheck %s
// RUN: gcnc %t/loop.mlir --mcpu=gfx942 --regalloc=llvm --verify -o - | %run-kernel | FileCheck %s
// RUN: gcn-opt %t/loop.mlir --cse --canonicalize | gcnc - --mcpu=gfx942 -o - | %run-kernel | FileCheck %s

// The allocator sees through the casts: no move is left around the instruction.
// RUN: gcnc %t/loop.mlir --mcpu=gfx942 --emit=asm | FileCheck %s --check-prefix=ASM
// ASM: v_sad_u32 [[SUM:v[0-9]+]], {{.*}}, [[SUM]]

// RUN: not gcnc %t/loop.mlir --mcpu=gfx942 --isel=llvm 2>&1 | FileCheck %s --check-prefix=LLVM
// LLVM: error: only the native selector takes gcn ops in an ordinary function
// RUN: not gcnc %t/divergent.mlir --mcpu=gfx942 2>&1 | FileCheck %s --check-prefix=DIVERGENT
// DIVERGENT: divergent.mlir:6:{{.*}} error: 'gcn.s_brev_b32' cannot be selected natively: it takes in a scalar register a value that may differ between lanes
// RUN: not gcnc %t/width.mlir --mcpu=gfx942 2>&1 | FileCheck %s --check-prefix=WIDTH
// WIDTH: width.mlir:3:{{.*}} cannot hold 'f64' in '!gcn.reg<vgpr_32>'
// RUN: not gcnc %t/bus.mlir --mcpu=gfx942 2>&1 | FileCheck %s --check-prefix=BUS
// BUS: bus.mlir:5:{{.*}} reads 2 scalar registers and literals
// RUN: not gcnc %t/absent.mlir --mcpu=gfx942 2>&1 | FileCheck %s --check-prefix=ABSENT
// ABSENT: absent.mlir:4:{{.*}} does not exist on gfx942

//--- loop.mlir
// The sum of |lane - i| for i below 100, where the lane is below 2.
// CHECK: out: 4950 4852 7 7
!v = !gcn.reg<vgpr_32>
gpu.module @m {
  gpu.func @test(%in: memref<32xi32>, %out: memref<32xi32>) kernel {
    %c0 = arith.constant 0 : index
    %zero = arith.constant 0 : i32
    %one = arith.constant 1 : i32
    %two = arith.constant 2 : i32
    %thread = gpu.thread_id x
    %lane = arith.index_cast %thread : index to i32
    %count = memref.load %in[%c0] : memref<32xi32>
    %total = scf.for %i = %zero to %count step %one iter_args(%sum = %zero) -> i32 : i32 {
      %a = gcn.cast %lane : i32 to !v
      %b = gcn.cast %i : i32 to !gcn.reg<sreg_32>
      %c = gcn.cast %sum : i32 to !v
      %d = gcn.v_sad_u32_e64 %a, %b, %c : !v
      %next = gcn.cast %d : !v to i32
      scf.yield %next : i32
    }
    %low = arith.cmpi ult, %lane, %two : i32
    %mask = gcn.cast %low : i1 to !gcn.reg<sreg_64_xexec>
    %value = gcn.cast %total : i32 to !v
    %chosen = gcn.v_cndmask_b32_e64 7, %value, %mask : !v
    %result = gcn.cast %chosen : !v to i32
    memref.store %result, %out[%thread] : memref<32xi32>
    gpu.return
  }
}

//--- divergent.mlir
gpu.module @m {
  gpu.func @test(%out: memref<32xi32>) kernel {
    %thread = gpu.thread_id x
    %lane = arith.index_cast %thread : index to i32
    %a = gcn.cast %lane : i32 to !gcn.reg<sreg_32>
    %b = gcn.s_brev_b32 %a : !gcn.reg<sreg_32>
    %c = gcn.cast %b : !gcn.reg<sreg_32> to i32
    memref.store %c, %out[%thread] : memref<32xi32>
    gpu.return
  }
}

//--- width.mlir
gpu.module @m {
  gpu.func @test(%x: f64) kernel {
    %a = gcn.cast %x : f64 to !gcn.reg<vgpr_32>
    gpu.return
  }
}

//--- bus.mlir
gpu.module @m {
  gpu.func @test(%x: f32, %y: f32, %out: memref<f32>) kernel {
    %a = gcn.cast %x : f32 to !gcn.reg<sreg_32>
    %b = gcn.cast %y : f32 to !gcn.reg<sreg_32>
    %c = gcn.v_add_f32_e64 %a, %b : !gcn.reg<vgpr_32>
    %d = gcn.cast %c : !gcn.reg<vgpr_32> to f32
    memref.store %d, %out[] : memref<f32>
    gpu.return
  }
}

//--- absent.mlir
gpu.module @m {
  gpu.func @test(%x: f32, %out: memref<f32>) kernel {
    %a = gcn.cast %x : f32 to !gcn.reg<vgpr_32>
    %b = gcn.v_tanh_f32_e64 %a : !gcn.reg<vgpr_32>
    %c = gcn.cast %b : !gcn.reg<vgpr_32> to f32
    memref.store %c, %out[] : memref<f32>
    gpu.return
  }
}
