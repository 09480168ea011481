; RUN: gcnc %s --mcpu=gfx1201 --emit=asm | FileCheck %s

@lds = internal addrspace(3) global i32 poison

; Nothing global is written until after the second barrier, so only that one invalidates.
; CHECK-LABEL: in_step:
; CHECK:     s_barrier_wait
; CHECK-NOT: global_inv
; CHECK:     s_barrier_wait
; CHECK:     global_inv
define amdgpu_kernel void @in_step(ptr addrspace(1) %out) {
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  store i32 1, ptr addrspace(3) @lds
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  store i32 1, ptr addrspace(1) %out
  ret void
}

; The first wave is a barrier behind, so the others write while it is at the second.
; CHECK-LABEL: staggered:
; CHECK-COUNT-3: global_inv
define amdgpu_kernel void @staggered(ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %wave = call i32 @llvm.amdgcn.readfirstlane(i32 %id)
  %isFirst = icmp eq i32 %wave, 0
  br i1 %isFirst, label %extra, label %common
extra:
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  br label %common
common:
  store i32 1, ptr addrspace(3) @lds
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  store i32 2, ptr addrspace(3) @lds
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  store i32 1, ptr addrspace(1) %out
  ret void
}
