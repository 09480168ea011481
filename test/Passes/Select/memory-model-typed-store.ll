; A typed store may write the word that is then loaded, past the scalar cache. The native selector
; declines the kernel, and must not leave LLVM's a mark that says otherwise.
; RUN: gcnc %s --mcpu=gfx1100 -o - | %run-kernel | FileCheck %s
; RUN: gcnc %s --mcpu=gfx1201 -o - | %run-kernel | FileCheck %s
; CHECK: out: 900 42 42 903

; RUN: sed -e 's/ ; never scalar$/, !amdgpu.noclobber !{}/' %s \
; RUN:   | llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 -filetype=obj -o %t.o
; RUN: ld.lld -shared %t.o -o - | not %run-kernel 2>&1 | FileCheck %s --check-prefix=MARKED
; MARKED: fault: race: a read {{.*}} by the same wave: the scalar cache may serve the read

define amdgpu_kernel void @test(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %word = getelementptr i32, ptr addrspace(1) %out, i32 1
  %address = ptrtoint ptr addrspace(1) %word to i64
  ; Four bytes, with the range check of a raw buffer.
  %halves = insertelement <2 x i64> <i64 poison, i64 u0x3101600000000004>, i64 %address, i32 0
  %resource = bitcast <2 x i64> %halves to <4 x i32>
  call void @llvm.amdgcn.raw.tbuffer.store.i32(i32 42, <4 x i32> %resource, i32 0, i32 0, i32 20, i32 0)
  %value = load i32, ptr addrspace(1) %word ; never scalar
  %next = getelementptr i32, ptr addrspace(1) %out, i32 2
  store i32 %value, ptr addrspace(1) %next
  ret void
}
