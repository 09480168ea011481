; No lane is active when a wave leaves a loop. They come back at once, even if nothing follows
; but the end of an `if`, since the allocator may reload there what a call has displaced.
; RUN: gcnc %s --mcpu=gfx942 --stop-at=selected | FileCheck %s
; CHECK: gcn.si_loop %[[LEFT:[0-9]+]]
; CHECK: gcn.si_end_cf %[[LEFT]]

define amdgpu_kernel void @exits(ptr addrspace(1) %in, ptr addrspace(1) %out) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %enters = icmp ult i32 %lane, 7
  br i1 %enters, label %loop, label %join

loop:
  %count = load volatile i32, ptr addrspace(1) %in
  %again = icmp ult i32 %count, %lane
  br i1 %again, label %loop, label %join

join:
  store volatile i32 %lane, ptr addrspace(1) %out
  ret void
}
