; RUN: split-file %s %t
; DEFINE: %{file} =
; DEFINE: %{check} = for chip in gfx942 gfx1100 gfx1250; do \
; DEFINE:   gcnc %t/%{file}.ll --mcpu=$chip --isel=native --verify -o - | %run-kernel \
; DEFINE:   | FileCheck %t/%{file}.ll || exit 1; done
; REDEFINE: %{file} = overlap
; RUN: bash -c '%{check}'
; REDEFINE: %{file} = aggregates
; RUN: bash -c '%{check}'
; REDEFINE: %{file} = tables
; RUN: bash -c '%{check}'
; REDEFINE: %{file} = atomics
; RUN: bash -c '%{check}'

;--- overlap.ll
; Neighbours must not be joined across an access through another pointer to them.
; CHECK: out: 7 5 7 8 {{.*}} 7 5 7 8{{$}}
define amdgpu_kernel void @test(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %row = and i32 %lane, 28
  %p0 = getelementptr i32, ptr addrspace(1) %out, i32 %row
  %p1 = getelementptr i32, ptr addrspace(1) %p0, i32 1
  %p2 = getelementptr i32, ptr addrspace(1) %p0, i32 2
  %p3 = getelementptr i32, ptr addrspace(1) %p0, i32 3
  %hundred = load i32, ptr addrspace(1) %in
  %zero = sub i32 %hundred, 100
  %other = getelementptr i32, ptr addrspace(1) %p0, i32 %zero
  store i32 4, ptr addrspace(1) %p0
  store i32 7, ptr addrspace(1) %other
  store i32 5, ptr addrspace(1) %p1
  %seven = load i32, ptr addrspace(1) %other
  store i32 %seven, ptr addrspace(1) %p2
  %again = load i32, ptr addrspace(1) %p2
  %eight = add i32 %again, 1
  store i32 %eight, ptr addrspace(1) %p3
  ret void
}

;--- aggregates.ll
; A structure with padding, copied in a loop and inline, through private memory.
; CHECK: out: 302 305 308 311
%record = type {i8, i32, [2 x i16]}
define amdgpu_kernel void @test(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %big = alloca [100 x i32], addrspace(5)
  %small = alloca %record, addrspace(5)
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  call void @llvm.memset.p5.i32(ptr addrspace(5) align 4 %big, i8 0, i32 400, i1 false)
  call void @llvm.memcpy.p5.p1.i32(ptr addrspace(5) align 4 %big, ptr addrspace(1) align 4 %in, i32 128, i1 false)
  %from = getelementptr i32, ptr addrspace(5) %big, i32 %lane
  %whole = load %record, ptr addrspace(5) %from
  store volatile %record %whole, ptr addrspace(5) %small
  %copy = load volatile %record, ptr addrspace(5) %small
  %a = extractvalue %record %copy, 0
  %b = extractvalue %record %copy, 1
  %c = extractvalue %record %copy, 2, 0
  %a32 = zext i8 %a to i32
  %c32 = zext i16 %c to i32
  %ab = add i32 %a32, %b
  %abc = add i32 %ab, %c32
  %sum = sub i32 %abc, 1
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store i32 %sum, ptr addrspace(1) %at
  ret void
}

;--- tables.ll
; A constant table, and two LDS variables behind constant expressions.
; CHECK: out: 61 72 83 94 61
@table = internal addrspace(4) constant [4 x i8] c"\0B\16\21\2C"
@bytes = internal addrspace(3) global [3 x i8] poison
@words = internal addrspace(3) global [2 x i64] poison, align 16
define amdgpu_kernel void @test(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  store i64 -1, ptr addrspace(3) getelementptr (i64, ptr addrspace(3) @words, i32 1)
  store i8 50, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @bytes, i32 2)
  store i64 -1, ptr addrspace(3) @words
  %fifty = load volatile i8, ptr getelementptr (i8, ptr addrspacecast (ptr addrspace(3) @bytes to ptr), i64 2)
  %index = and i32 %lane, 3
  %from = getelementptr i8, ptr addrspace(4) @table, i32 %index
  %entry = load i8, ptr addrspace(4) %from
  %sum = add i8 %entry, %fifty
  %word = sext i8 %sum to i32
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store i32 %word, ptr addrspace(1) %at
  ret void
}

;--- atomics.ll
; 32 lanes add 0.5 each, and take the maximum of their numbers.
; CHECK: out: 47 47 47
@sum = internal addrspace(3) global float poison
@most = internal addrspace(3) global double poison
define amdgpu_kernel void @test(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  store float 0.0, ptr addrspace(3) @sum
  store double 0.0, ptr addrspace(3) @most
  %number = uitofp i32 %lane to double
  %unused = atomicrmw fadd ptr addrspace(3) @sum, float 0.5 syncscope("workgroup") seq_cst
  %neither = atomicrmw fmax ptr addrspace(3) @most, double %number syncscope("workgroup") seq_cst
  %a = load atomic float, ptr addrspace(3) @sum syncscope("workgroup") seq_cst, align 4
  %b = load atomic double, ptr addrspace(3) @most syncscope("workgroup") seq_cst, align 8
  %wide = fpext float %a to double
  %both = fadd double %wide, %b
  %word = fptoui double %both to i32
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store i32 %word, ptr addrspace(1) %at
  ret void
}
