; LLVM 22 calls the added values uniform, and then has one lane add its own for all.
; DEFINE: %{route} = --isel=native
; DEFINE: %{check} = gcnc %s --mcpu=gfx942 %{route} -o %t \
; DEFINE:   && %run-kernel exits < %t | FileCheck %s --check-prefix=EXITS \
; DEFINE:   && %run-kernel masks --threads=128 < %t | FileCheck %s --check-prefix=MASKS
; RUN: %{check}
; REDEFINE: %{route} = %llvm-route
; RUN: %{check}
; REDEFINE: %{route} = --isel=llvm-global
; RUN: %{check}

; Lanes 0 to 3 find their key, and 28 lanes do not.
; EXITS: out: 4928 901
define amdgpu_kernel void @exits(ptr addrspace(1) %in, ptr addrspace(1) %out) {
entry:
  %key = call i32 @llvm.amdgcn.workitem.id.x()
  %hundred = load i32, ptr addrspace(1) %in
  %count = sub i32 %hundred, 96
  br label %test

test:
  %i = phi i32 [ 0, %entry ], [ %next, %compare ]
  %missed = icmp eq i32 %i, %count
  br i1 %missed, label %done, label %compare

compare:
  %next = add i32 %i, 1
  %hit = icmp eq i32 %i, %key
  br i1 %hit, label %done, label %test

done:
  %points = phi i32 [ 1, %test ], [ 1000, %compare ]
  %old = atomicrmw add ptr addrspace(1) %out, i32 %points syncscope("agent") monotonic
  ret void
}

; The 32 odd lanes of the second wave add 64 each.
; MASKS: out: 2948 901
define amdgpu_kernel void @masks(ptr addrspace(1) %in, ptr addrspace(1) %out) !reqd_work_group_size !0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %lane = and i32 %id, 31
  %at = getelementptr i32, ptr addrspace(1) %in, i32 %lane
  %bits = load i32, ptr addrspace(1) %at
  %mask = shl i32 %bits, 6
  %row = and i32 %id, %mask
  %old = atomicrmw add ptr addrspace(1) %out, i32 %row syncscope("agent") monotonic
  ret void
}

!0 = !{i32 128, i32 1, i32 1}
