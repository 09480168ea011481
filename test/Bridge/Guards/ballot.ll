; llc merges a ballot with its comparison, and gets these wrong.
; RUN: gcnc %s --mcpu=gfx942 %llvm-route -o - | %run-kernel --threads=4 | FileCheck %s
; RUN: gcnc %s --mcpu=gfx942 -o - | %run-kernel --threads=4 | FileCheck %s

; The lanes hold 1, 0, a NaN and a number that is a NaN if its bits are read as f16.
; CHECK: out: 9 9 11

define amdgpu_kernel void @test(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %narrow = extractelement <4 x bfloat> <bfloat 1.0, bfloat 0.0, bfloat 0xR7FC0, bfloat 0xR7E00>, i32 %lane
  %x = fpext bfloat %narrow to float
  %differs = fcmp one float %x, 0.0
  %a = call i64 @llvm.amdgcn.ballot.i64(i1 %differs)
  %b = call i64 @llvm.amdgcn.fcmp.i64.f32(float %x, float 0.0, i32 6)
  %ordered = fcmp oge bfloat %narrow, 0.0
  %c = call i64 @llvm.amdgcn.ballot.i64(i1 %ordered)
  %one = insertelement <3 x i64> poison, i64 %a, i32 0
  %two = insertelement <3 x i64> %one, i64 %b, i32 1
  %all = insertelement <3 x i64> %two, i64 %c, i32 2
  %low = trunc <3 x i64> %all to <3 x i32>
  store <3 x i32> %low, ptr addrspace(1) %out
  ret void
}
