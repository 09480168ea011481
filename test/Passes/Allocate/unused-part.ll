; The array becomes a pair of registers, which is undefined on the way out of the loop. Nothing
; reads its second word, so that word's place may hold %limit, and the checker must agree.
; RUN: gcnc %s --mcpu=gfx950 --isel=native --regalloc=native --verify --emit=asm | FileCheck %s

; CHECK: global_load_ushort v1,
define amdgpu_kernel void @unused_part(ptr addrspace(1) %in, i32 %index) {
entry:
  %array = alloca [4 x i16], align 16, addrspace(5)
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr inbounds i16, ptr addrspace(1) %in, i32 %id
  %limit = load i16, ptr addrspace(1) %from
  %second = getelementptr inbounds i16, ptr addrspace(5) %array, i32 1
  store i16 0, ptr addrspace(5) %second
  br label %head

head:
  %trip = phi i32 [ 0, %entry ], [ %next, %latch ]
  %again = icmp ult i32 %trip, 2
  br i1 %again, label %body, label %exit

body:
  %value = load i16, ptr addrspace(5) %second
  %below = icmp ult i16 %value, %limit
  br i1 %below, label %test, label %skip

test:
  %above = icmp sgt i16 %value, -32767
  br i1 %above, label %write, label %skip

skip:
  br label %latch

write:
  %place = and i32 %index, 3
  %to = getelementptr inbounds i16, ptr addrspace(5) %array, i32 %place
  store i16 %value, ptr addrspace(5) %to
  br label %latch

latch:
  %next = add i32 %trip, 1
  br label %head

exit:
  ret void
}
