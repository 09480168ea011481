; RUN: split-file %s %t
; RUN: gcnc %t/nested.ll --mcpu=gfx1100 --isel=native --stop-at=banked \
; RUN:   | FileCheck %s --check-prefix=SHAPE
; RUN: gcnc %t/nested.ll --mcpu=gfx1100 --isel=native --verify -o - | %run-kernel \
; RUN:   | FileCheck %s --check-prefix=NESTED
; RUN: gcnc %t/irreducible.ll --mcpu=gfx942 --isel=native --verify -o - | %run-kernel \
; RUN:   | FileCheck %s --check-prefix=IRREDUCIBLE

;--- nested.ll
; Three branches meet in one block. The uniform one stays a plain branch.
; SHAPE: gcn.si_if
; SHAPE-DAG: gcn.g_brcond
; SHAPE-DAG: gcn.si_else
; SHAPE-DAG: gcn.si_if
; NESTED: out: 20 3 20 7004 20 3 20 7004
define amdgpu_kernel void @test(ptr addrspace(1) %in, ptr addrspace(1) %out) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %odd = trunc i32 %lane to i1
  br i1 %odd, label %first, label %second
first:
  %bit = and i32 %lane, 2
  %low = icmp eq i32 %bit, 0
  br i1 %low, label %join, label %inner
inner:
  br label %join
second:
  %word = load i32, ptr addrspace(1) %in
  %same = icmp eq i32 %word, 100
  br i1 %same, label %taken, label %join
taken:
  br label %join
join:
  %number = phi i32 [3, %first], [4, %inner], [10, %second], [20, %taken]
  %flag = phi i1 [false, %first], [%odd, %inner], [true, %second], [false, %taken]
  %marked = select i1 %flag, i32 7000, i32 0
  %sum = add i32 %number, %marked
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store i32 %sum, ptr addrspace(1) %at
  ret void
}

;--- irreducible.ll
; A loop with two entries, and a switch as one of its exits.
; IRREDUCIBLE: out: 0 10 2 10 4 10 6 10
define amdgpu_kernel void @test(ptr addrspace(1) %in, ptr addrspace(1) %out) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %odd = trunc i32 %lane to i1
  br i1 %odd, label %b, label %a
a:
  %x = phi i32 [0, %entry], [%y1, %b]
  %x1 = add i32 %x, 1
  %done = icmp uge i32 %x, %lane
  br i1 %done, label %exit, label %b
b:
  %y = phi i32 [10, %entry], [%x1, %a]
  %y1 = add i32 %y, 1
  switch i32 %y, label %a [i32 10, label %exit]
exit:
  %result = phi i32 [%x, %a], [%y, %b]
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store i32 %result, ptr addrspace(1) %at
  ret void
}
