; Direct, nested, tail and indirect calls, with arguments on the stack.

; RUN: gcnc %s %llvm-route --mcpu=gfx1100 --verify -o - | %run-kernel | FileCheck %s
; RUN: %round-trip %s %llvm-route --mcpu=gfx1100 --stages=selected,allocated_early,final
; RUN: %round-trip %s %llvm-route --mcpu=gfx1100 --stages=allocated --forms=mir

; Lane i: 3x + 1 + (x + 39) + (x * x if i is odd, else x + 1), where x = 100 + i.
; CHECK: out: 541 10645 551 11061

define internal i32 @square(i32 %x) noinline {
  %y = mul i32 %x, %x
  ret i32 %y
}

define internal i32 @increment(i32 %x) noinline {
  %y = add i32 %x, 1
  ret i32 %y
}

define internal i32 @triple_and_increment(i32 %x) noinline {
  %y = mul i32 %x, 3
  %z = tail call i32 @increment(i32 %y)
  ret i32 %z
}

define internal i32 @add_ends([40 x i32] %all) noinline {
  %first = extractvalue [40 x i32] %all, 0
  %last = extractvalue [40 x i32] %all, 39
  %sum = add i32 %first, %last
  ret i32 %sum
}

define internal i32 @nested(i32 %x) noinline {
  %a = call i32 @triple_and_increment(i32 %x)
  %one = insertvalue [40 x i32] zeroinitializer, i32 %x, 0
  %two = insertvalue [40 x i32] %one, i32 39, 39
  %b = call i32 @add_ends([40 x i32] %two)
  %sum = add i32 %a, %b
  ret i32 %sum
}

define amdgpu_kernel void @test(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %lane
  %x = load i32, ptr addrspace(1) %from
  %a = call i32 @nested(i32 %x)
  %odd = trunc i32 %lane to i1
  %callee = select i1 %odd, ptr @square, ptr @increment
  %b = call i32 %callee(i32 %x)
  %sum = add i32 %a, %b
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store i32 %sum, ptr addrspace(1) %to
  ret void
}
