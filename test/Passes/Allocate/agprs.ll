; What the VGPRs cannot hold goes to AGPRs, not to scratch.
; RUN: gcnc %s --mcpu=gfx942 --regalloc=native --verify --emit=asm | FileCheck %s --implicit-check-not=scratch_store
; CHECK: v_accvgpr_write_b32
; CHECK: v_accvgpr_read_b32

define amdgpu_kernel void @test(ptr addrspace(1) %data) "amdgpu-flat-work-group-size"="1,64" {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr <288 x i32>, ptr addrspace(1) %data, i32 %lane
  %all = load volatile <288 x i32>, ptr addrspace(1) %at
  %more = add <288 x i32> %all, splat (i32 1)
  call void @llvm.amdgcn.sched.barrier(i32 0)
  %last = xor <288 x i32> %more, splat (i32 5)
  store volatile <288 x i32> %last, ptr addrspace(1) %at
  ret void
}
