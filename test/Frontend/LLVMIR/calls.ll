; RUN: split-file %s %t && cd %t
; DEFINE: %{name} =
; DEFINE: %{run} = for chip in gfx90a gfx942 gfx1030 gfx1100 gfx1250; do for by in native llvm; do \
; DEFINE:   gcnc %{name}.ll --mcpu=$chip --isel=native --regalloc=$by --verify -o - | %run-kernel \
; DEFINE:   | FileCheck %s --check-prefix=%{name} || exit 1; done; done

; A callee's frame lies above the longest dynamic array of the wave, and a callee may have one too.
; REDEFINE: %{name} = stack
; RUN: bash -c '%{run}'
; stack: out: 100 103 106 109 112 115 118 121 124

; A callee finds the LDS of whichever kernel calls it.
; REDEFINE: %{name} = lds
; RUN: bash -c '%{run}'
; lds: out: 131 131 131 131

; What a caller keeps in saved registers, and in lanes that are off, outlasts a callee that names
; those registers and has whole-wave code.
; REDEFINE: %{name} = saved
; RUN: bash -c '%{run}'
; saved: out: 200 405 202 407 204 417

; REDEFINE: %{name} = variadic
; RUN: bash -c '%{run}'
; variadic: out: 107 108 109

; A tree of calls is inlined only as far as the budget goes, and a small one in full.
; RUN: %python tree.py 30 | gcnc - --mcpu=gfx942 --isel=native --emit=asm > tree.s
; RUN: grep -q s_swappc tree.s && awk 'END { exit NR > 200000 }' tree.s
; RUN: %python tree.py 6 | gcnc - --mcpu=gfx942 --isel=native --emit=asm | not grep s_swappc

;--- stack.ll
define internal i32 @echo(i32 %x, i32 %n) noinline {
  %own = alloca i32, i32 %n, addrspace(5)
  %fixed = alloca [8 x i32], addrspace(5)
  store volatile [8 x i32] zeroinitializer, ptr addrspace(5) %fixed
  store volatile i32 %x, ptr addrspace(5) %own
  %more = icmp ugt i32 %n, 1
  br i1 %more, label %deeper, label %done
deeper:
  %less = lshr i32 %n, 2
  %one = or i32 %less, 1
  call i32 @echo(i32 0, i32 %one)
  br label %done
done:
  %y = load volatile i32, ptr addrspace(5) %own
  ret i32 %y
}
define amdgpu_kernel void @test(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %length = add i32 %lane, 1
  %array = alloca i32, i32 %length, align 64, addrspace(5)
  %last = getelementptr i32, ptr addrspace(5) %array, i32 %lane
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %lane
  %x = load i32, ptr addrspace(1) %from
  store volatile i32 %x, ptr addrspace(5) %last
  %mark = call ptr addrspace(5) @llvm.stacksave()
  %dropped = alloca i32, i32 %length, addrspace(5)
  store volatile i32 0, ptr addrspace(5) %dropped
  call void @llvm.stackrestore(ptr addrspace(5) %mark)
  %twice = shl i32 %lane, 1
  %y = call i32 @echo(i32 %twice, i32 %length)
  %kept = load volatile i32, ptr addrspace(5) %last
  %sum = add i32 %kept, %y
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store i32 %sum, ptr addrspace(1) %to
  ret void
}

;--- lds.ll
@shared = internal addrspace(3) global [32 x i32] poison
@other = internal addrspace(3) global [64 x i32] poison
@own = internal addrspace(3) global [32 x i32] poison
define internal i32 @mirror(i32 %x) noinline convergent {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr i32, ptr addrspace(3) @shared, i32 %lane
  store i32 %x, ptr addrspace(3) %at
  fence syncscope("workgroup") acq_rel
  %far = sub i32 31, %lane
  %there = getelementptr i32, ptr addrspace(3) @shared, i32 %far
  %y = load i32, ptr addrspace(3) %there
  ret i32 %y
}
define internal void @touch() noinline {
  store volatile i32 0, ptr addrspace(3) @other
  ret void
}
define amdgpu_kernel void @second() {
  call void @touch()
  call i32 @mirror(i32 0)
  ret void
}
define amdgpu_kernel void @third() {
  call void @touch()
  ret void
}
define amdgpu_kernel void @fourth() {
  call void @touch()
  ret void
}
define amdgpu_kernel void @test(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr i32, ptr addrspace(3) @own, i32 %lane
  store volatile i32 %lane, ptr addrspace(3) %at
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %lane
  %x = load i32, ptr addrspace(1) %from
  %y = call i32 @mirror(i32 %x)
  %same = load volatile i32, ptr addrspace(3) %at
  %sum = add i32 %y, %same
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store i32 %sum, ptr addrspace(1) %to
  ret void
}

;--- saved.ll
; The sum of a group of four lanes, in which those that are off count as 0.
define internal i32 @spoil(i32 %x) noinline convergent {
  call void asm sideeffect "s_mov_b64 s[36:37], 0\0As_mov_b64 s[38:39], 0\0Av_mov_b32 v40, 0\0Av_mov_b32 v41, 0", "~{s[36:39]},~{v40},~{v41}"()
  %all = call i32 @llvm.amdgcn.set.inactive(i32 %x, i32 0)
  %across = call i32 @llvm.amdgcn.update.dpp(i32 0, i32 %all, i32 78, i32 15, i32 15, i1 false)
  %sum = add i32 %all, %across
  %y = call i32 @llvm.amdgcn.strict.wwm(i32 %sum)
  ret i32 %y
}
define amdgpu_kernel void @test(ptr addrspace(1) %in, ptr addrspace(1) %out) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %first = load volatile i32, ptr addrspace(1) %in
  %scalar = call i32 @llvm.amdgcn.readfirstlane(i32 %first)
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %lane
  %x = load i32, ptr addrspace(1) %from
  %odd = trunc i32 %lane to i1
  br i1 %odd, label %call, label %done
call:
  %y = call i32 @spoil(i32 %x)
  %z = add i32 %y, %x
  br label %done
done:
  %either = phi i32 [%z, %call], [%x, %entry]
  %sum = add i32 %either, %scalar
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store i32 %sum, ptr addrspace(1) %to
  ret void
}

;--- variadic.ll
define internal i32 @sum(i32 %first, ...) noinline {
  %list = alloca ptr, addrspace(5)
  %flat = addrspacecast ptr addrspace(5) %list to ptr
  call void @llvm.va_start(ptr %flat)
  %next = load ptr, ptr addrspace(5) %list
  %second = load i32, ptr %next
  call void @llvm.va_end(ptr %flat)
  %both = add i32 %first, %second
  ret i32 %both
}
define amdgpu_kernel void @test(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %lane
  %x = load i32, ptr addrspace(1) %from
  %y = call i32 (i32, ...) @sum(i32 7, i32 %x)
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store i32 %y, ptr addrspace(1) %to
  ret void
}

;--- tree.py
import sys

depth = int(sys.argv[1])
print("define internal i32 @f0(i32 %x) {\n%y = mul i32 %x, %x\n%z = add i32 %y, 1\nret i32 %z }")
for i in range(depth):
    print(f"define internal i32 @f{i + 1}(i32 %x) {{\n%y = call i32 @f{i}(i32 %x)")
    print(f"%z = call i32 @f{i}(i32 %y)\nret i32 %z }}")
print("define amdgpu_kernel void @test(ptr addrspace(1) %out, i32 %x) {")
print(f"%y = call i32 @f{depth}(i32 %x)\nstore i32 %y, ptr addrspace(1) %out\nret void }}")
