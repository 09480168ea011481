; llc gets each of these wrong.
; RUN: gcnc %s --mcpu=gfx942 %llvm-route -o - | %run-kernel --threads=1 | FileCheck %s

; The high word, -1 + 100, overflows, but the 64-bit sum does not. The pair is 100 and -0.0.
; CHECK: out: 0 2147483748

define amdgpu_kernel void @test(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %lane
  %x = load i32, ptr addrspace(1) %from
  %ones = xor i32 %lane, -1
  %high = add i32 %ones, %x
  %low = insertelement <2 x i32> poison, i32 %x, i32 0
  %words = insertelement <2 x i32> %low, i32 %high, i32 1
  %wide = bitcast <2 x i32> %words to i64
  %sum = call {i64, i1} @llvm.uadd.with.overflow(i64 %wide, i64 8)
  %carry = extractvalue {i64, i1} %sum, 1
  %flag = zext i1 %carry to i32
  %half = load half, ptr addrspace(1) %in, align 4, !invariant.load !{}
  %pair = insertelement <2 x half> <half poison, half -0.0>, half %half, i32 0
  %second = getelementptr i32, ptr addrspace(1) %out, i32 1
  store volatile i32 %flag, ptr addrspace(1) %out
  store volatile <2 x half> %pair, ptr addrspace(1) %second
  ret void
}
