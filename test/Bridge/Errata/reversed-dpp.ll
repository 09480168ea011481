; LLVM folds a DPP move into a reversed subtraction or shift, where it would move the other source.

; RUN: llc %s -mcpu=gfx942 -filetype=obj -o %t.o
; RUN: ld.lld -shared %t.o -o - | not %run-kernel 2>&1 | FileCheck %s --check-prefix=LLC
; LLC: fault: hazard: {{.*}} [dpp-reversed]

; RUN: gcnc %s --mcpu=gfx942 -o - | %run-kernel | FileCheck %s
; RUN: gcnc %s --mcpu=gfx942 %llvm-route -o - | %run-kernel | FileCheck %s
; RUN: gcnc %s --mcpu=gfx1100 -o - | %run-kernel | FileCheck %s
; RUN: gcnc %s --mcpu=gfx1100 %llvm-route -o - | %run-kernel | FileCheck %s
; CHECK: out: 1598 801 6392 3204

target triple = "amdgcn-amd-amdhsa"

; Each lane takes a value and an amount from its neighbour.
define amdgpu_kernel void @test(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %id
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  %start = load i32, ptr addrspace(1) %from
  %end = load i32, ptr addrspace(1) %to
  %other = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %start, i32 177, i32 15, i32 15, i1 true)
  %amount = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %id, i32 177, i32 15, i32 15, i1 true)
  %length = sub i32 %end, %other
  %shifted = shl i32 %length, %amount
  store i32 %shifted, ptr addrspace(1) %to
  ret void
}
