; An over-aligned frame object, one of dynamic size, and spills of both banks.

; RUN: gcnc %s %llvm-route --mcpu=gfx1201 --verify -o - | %run-kernel | FileCheck %s
; RUN: %round-trip %s %llvm-route --mcpu=gfx1201

; Lane i: 2x + i + 100, where x = 100 + i.
; CHECK: out: 300 303 306 309

define internal i32 @through_stack(i32 %x, i32 %lane) noinline {
  %aligned = alloca [32 x i32], align 256, addrspace(5)
  %count = add i32 %lane, 1
  %dynamic = alloca i32, i32 %count, addrspace(5)
  %a = getelementptr i32, ptr addrspace(5) %aligned, i32 %lane
  %b = getelementptr i32, ptr addrspace(5) %dynamic, i32 %lane
  store volatile i32 %x, ptr addrspace(5) %a
  store volatile i32 %lane, ptr addrspace(5) %b
  %p = load volatile i32, ptr addrspace(5) %a
  %q = load volatile i32, ptr addrspace(5) %b
  %sum = add i32 %p, %q
  ret i32 %sum
}

define amdgpu_kernel void @test(ptr addrspace(1) %in, ptr addrspace(1) %out) "amdgpu-num-vgpr"="64" {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %lane
  %x = load i32, ptr addrspace(1) %from
  %first = load i32, ptr addrspace(1) %in
  %scalar = call i32 asm sideeffect "s_mov_b32 $0, $1", "=s,s"(i32 %first)
  %vector = call i32 asm sideeffect "v_mov_b32 $0, $1", "=v,v"(i32 %x)
  call void asm sideeffect "", "~{s[0:31]},~{s[36:67]},~{s[68:99]},~{s[100:103]},~{s34},~{s35},~{s104},~{s105},~{vcc}"()
  %crowd = call <32 x i32> asm sideeffect "", "=v"()
  call void asm sideeffect "", "~{v[0:31]}"()
  call void asm sideeffect "", "v"(<32 x i32> %crowd)
  %y = call i32 @through_stack(i32 %vector, i32 %lane)
  %z = add i32 %y, %vector
  %sum = add i32 %z, %scalar
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store i32 %sum, ptr addrspace(1) %to
  ret void
}
