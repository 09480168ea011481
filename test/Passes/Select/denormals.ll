; With f32 denormals flushed, the steps of a division would lose theirs. The
; quotient of two small numbers and a root must still be correctly rounded.
; RUN: gcnc %s --mcpu=gfx942 --isel=native --verify -o - | %run-kernel | FileCheck %s
; RUN: sed s/preserve-sign/dynamic/g %s | gcnc - --mcpu=gfx942 --isel=native -o - | %run-kernel | FileCheck %s

; The bits of 1/3, and of the root of 2.
; CHECK: out: 1051372203 1068827891 1051372203

define amdgpu_kernel void @test(ptr addrspace(1) %in, ptr addrspace(1) %out) #0 {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %hundred = load i32, ptr addrspace(1) %in
  %a = uitofp i32 %hundred to float
  %small = fmul float %a, 0x3840000000000000
  %thrice = fmul float %small, 3.0
  %third = fdiv float %small, %thrice
  %two = fdiv float %a, 50.0
  %root = call float @llvm.sqrt.f32(float %two)
  %odd = trunc i32 %lane to i1
  %result = select i1 %odd, float %root, float %third
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store float %result, ptr addrspace(1) %at
  ret void
}

attributes #0 = {"denormal-fp-math-f32"="preserve-sign,preserve-sign"}
