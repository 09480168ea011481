; Lanes 1, 4 and 7 of each eight reach %made, by different ways. LLVM's
; structurizer hoists its value, and gives it to those of only one way.
; RUN: gcnc %s --mcpu=gfx942 --isel=native -o - | %run-kernel | FileCheck %s
; RUN: gcnc %s --mcpu=gfx942 --isel=llvm -O1 -o - | %run-kernel | FileCheck %s
; RUN: gcnc %s --mcpu=gfx942 --isel=llvm -O0 -o - | %run-kernel | FileCheck %s
; CHECK: out: 0 100 0 0 100 0 0 100 0 100

define amdgpu_kernel void @test(ptr addrspace(1) %in, ptr addrspace(1) %out) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %word = load i32, ptr addrspace(1) %in
  %way = and i32 %lane, 7
  switch i32 %way, label %join [i32 1, label %first
                                i32 4, label %second
                                i32 7, label %made
                                i32 8, label %made]
first:
  br label %second
second:
  br label %made
made:
  %pair = insertelement <2 x i32> zeroinitializer, i32 %word, i64 0
  br label %join
join:
  %result = phi <2 x i32> [zeroinitializer, %entry], [%pair, %made]
  %low = extractelement <2 x i32> %result, i64 0
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store i32 %low, ptr addrspace(1) %at
  ret void
}
