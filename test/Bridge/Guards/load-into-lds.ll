; The offset of a load into LDS also moves its place there, so two loads from neighbouring
; addresses must not share a base.
; RUN: gcnc %s --mcpu=gfx90a %llvm-route -o - | %run-kernel --threads=16 | FileCheck %s
; CHECK: out: 212 214 216 218

@tiles = internal addrspace(3) global [3 x [64 x i32]] poison

define amdgpu_kernel void @test(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %index = call i32 asm "", "=v,0"(i32 %lane)
  %own = getelementptr i32, ptr addrspace(1) %in, i32 %index
  %near = getelementptr i32, ptr addrspace(1) %own, i32 1
  %far = getelementptr i32, ptr addrspace(1) %own, i32 11
  %first = getelementptr [64 x i32], ptr addrspace(3) @tiles, i32 1
  %second = getelementptr [64 x i32], ptr addrspace(3) @tiles, i32 2
  call void @llvm.amdgcn.load.to.lds(ptr addrspace(1) %near, ptr addrspace(3) %first, i32 4, i32 0, i32 0)
  call void @llvm.amdgcn.load.to.lds(ptr addrspace(1) %far, ptr addrspace(3) %second, i32 4, i32 0, i32 0)
  fence syncscope("workgroup") acq_rel
  %left = getelementptr i32, ptr addrspace(3) %first, i32 %lane
  %right = getelementptr i32, ptr addrspace(3) %second, i32 %lane
  %a = load i32, ptr addrspace(3) %left
  %b = load i32, ptr addrspace(3) %right
  %sum = add i32 %a, %b
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store i32 %sum, ptr addrspace(1) %to
  ret void
}
