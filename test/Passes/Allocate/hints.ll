; RUN: gcnc %s --mcpu=gfx942 --emit=asm 2> %t.remarks | FileCheck %s
; RUN: FileCheck %s --check-prefix=REMARK < %t.remarks

; Left alone, both loads would go first.
; CHECK-LABEL: groups:
; CHECK: global_load
; CHECK: v_mul_f32
; CHECK: global_load
; CHECK: v_mul_f32
define amdgpu_kernel void @groups(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %first = getelementptr float, ptr addrspace(1) %in, i32 %id
  %second = getelementptr float, ptr addrspace(1) %first, i32 64
  %a = load float, ptr addrspace(1) %first
  %b = load float, ptr addrspace(1) %second
  %c = fmul float %a, %a
  %d = fmul float %b, %c
  store float %d, ptr addrspace(1) %out
  call void @llvm.amdgcn.sched.group.barrier(i32 2, i32 1, i32 0)
  call void @llvm.amdgcn.sched.group.barrier(i32 32, i32 1, i32 0)
  call void @llvm.amdgcn.sched.group.barrier(i32 2, i32 1, i32 0)
  call void @llvm.amdgcn.sched.group.barrier(i32 32, i32 1, i32 0)
  ret void
}

; Loads may cross this barrier, and arithmetic may not.
; CHECK-LABEL: mask:
; CHECK: global_load
; CHECK: global_load
; CHECK: v_mul_f32
; CHECK: sched_barrier
; CHECK: v_add_f32
define amdgpu_kernel void @mask(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %first = getelementptr float, ptr addrspace(1) %in, i32 %id
  %second = getelementptr float, ptr addrspace(1) %first, i32 64
  %a = load float, ptr addrspace(1) %first
  %c = fmul float %a, %a
  call void @llvm.amdgcn.sched.barrier(i32 32)
  %b = load float, ptr addrspace(1) %second
  %d = fadd float %b, %c
  store float %d, ptr addrspace(1) %out
  ret void
}

; REMARK-DAG: remark: in 'unmet': sched_group_barrier asks for 2 of mask 0x8, and its region has only 0 left
; REMARK-DAG: remark: in 'unmet': iglp_opt has no matrix instruction in its region
; REMARK-NOT: remark
define amdgpu_kernel void @unmet(ptr addrspace(1) %out) {
  call void @llvm.amdgcn.iglp.opt(i32 0)
  store i32 1, ptr addrspace(1) %out
  call void @llvm.amdgcn.sched.group.barrier(i32 8, i32 2, i32 0)
  ret void
}
