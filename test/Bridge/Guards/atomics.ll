; Each lane does these atomics itself. One lane may still add integers for all.
; DEFINE: %{route} = --isel=native
; DEFINE: %{check} = gcnc %s --mcpu=gfx942 %{route} --emit=asm | FileCheck %s \
; DEFINE:   && gcnc %s --mcpu=gfx942 %{route} -o %t \
; DEFINE:   && %run-kernel rounded < %t | FileCheck %s --check-prefix=ROUNDED \
; DEFINE:   && %run-kernel beyond < %t | FileCheck %s --check-prefix=BEYOND
; RUN: %{check}
; REDEFINE: %{route} = %llvm-route
; RUN: %{check}

; CHECK-LABEL: {{^}}counted:
; CHECK: v_mbcnt
define amdgpu_kernel void @counted(ptr addrspace(1) %count) {
  %old = atomicrmw add ptr addrspace(1) %count, i32 1 syncscope("agent") monotonic
  ret void
}

; CHECK-LABEL: {{^}}rung:
; CHECK-NOT: v_mbcnt
; CHECK: global_atomic_add
define amdgpu_kernel void @rung(ptr addrspace(1) %bell) {
  %old = atomicrmw volatile add ptr addrspace(1) %bell, i32 1 syncscope("agent") monotonic
  ret void
}

; 2^24 + 1 rounds back to 2^24, each time.
; ROUNDED: out: 1266679808 901
define amdgpu_kernel void @rounded(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  store float 16777216.0, ptr addrspace(1) %out
  %old = atomicrmw fadd ptr addrspace(1) %out, float 1.0 syncscope("agent") monotonic, !amdgpu.no.fine.grained.memory !0
  ret void
}

; Past the end of a buffer, each lane reads 0.
; BEYOND: out: 0 0 0 0
define amdgpu_kernel void @beyond(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %buffer = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc(ptr addrspace(1) %in, i16 0, i64 4, i32 159744)
  %old = call i32 @llvm.amdgcn.raw.ptr.buffer.atomic.add(i32 5, ptr addrspace(8) %buffer, i32 8, i32 0, i32 0)
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store i32 %old, ptr addrspace(1) %to
  ret void
}

!0 = !{}
