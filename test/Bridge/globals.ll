; A constant table, a variable, a pointer to one, and LDS that a callee shares with its kernel.

; RUN: gcnc %s %llvm-route --mcpu=gfx942 --verify -o - | %run-kernel | FileCheck %s
; RUN: %round-trip %s %llvm-route --mcpu=gfx942 --stages=selected,allocated_early,final
; RUN: %round-trip %s --isel=llvm-global --regalloc=llvm --mcpu=gfx942 --stages=banked --forms=text,mir

; Lane i: in[i ^ 1] + table[i % 4] + 5000.
; CHECK: out: 5111 5120 5133 5142 5115

@table = internal addrspace(4) constant [4 x i32] [i32 10, i32 20, i32 30, i32 40]
@0 = internal addrspace(1) global i32 5000
@pointer = protected addrspace(1) global ptr addrspace(1) @0
@shared = internal addrspace(3) global [32 x i32] poison

define internal i32 @read_shared(i32 %index) noinline {
  %at = getelementptr i32, ptr addrspace(3) @shared, i32 %index
  %x = load i32, ptr addrspace(3) %at
  ret i32 %x
}

define amdgpu_kernel void @test(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %lane
  %x = load i32, ptr addrspace(1) %from
  %mine = getelementptr i32, ptr addrspace(3) @shared, i32 %lane
  store i32 %x, ptr addrspace(3) %mine
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %neighbour = xor i32 %lane, 1
  %a = call i32 @read_shared(i32 %neighbour)
  %index = and i32 %lane, 3
  %entry = getelementptr i32, ptr addrspace(4) @table, i32 %index
  %b = load i32, ptr addrspace(4) %entry
  %variable = load ptr addrspace(1), ptr addrspace(1) @pointer
  %c = load atomic i32, ptr addrspace(1) %variable syncscope("agent") acquire, align 4
  %ab = add i32 %a, %b
  %abc = add i32 %ab, %c
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store i32 %abc, ptr addrspace(1) %to
  ret void
}
