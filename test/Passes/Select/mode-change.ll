; A conversion is done in the mode that holds where it is written. With FP16_OVFL
; set, a half that overflows is the largest finite one, and not infinity.
; RUN: gcnc %s --mcpu=gfx942 --isel=native --verify -o - | %run-kernel | FileCheck %s
; RUN: gcnc %s --mcpu=gfx950 --isel=native --verify -o - | %run-kernel | FileCheck %s

; 0x7bff7c00
; CHECK: out: 2080340992 2080340992

define amdgpu_kernel void @test(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %lane
  %n = load i32, ptr addrspace(1) %from
  %wide = shl i32 %n, 16
  %large = uitofp i32 %wide to float
  %before = fptrunc float %large to half
  call void @llvm.amdgcn.s.setreg(i32 1473, i32 1)
  %after = fptrunc float %large to half
  %one = insertelement <2 x half> poison, half %before, i32 0
  %two = insertelement <2 x half> %one, half %after, i32 1
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store <2 x half> %two, ptr addrspace(1) %to
  ret void
}
