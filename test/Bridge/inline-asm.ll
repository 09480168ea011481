; Inline assembly with tied, early-clobber, fixed and immediate operands, and clobbers.

; RUN: gcnc %s %llvm-route --mcpu=gfx1250 --verify -o - | %run-kernel | FileCheck %s
; RUN: %round-trip %s %llvm-route --mcpu=gfx1250 --stages=selected,allocated_early,final

; Lane i: (x + 7) * 2 + x + 9, where x = 100 + i.
; CHECK: out: 323 326 329

module asm ".set nine, 9"

define amdgpu_kernel void @test(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %lane
  %x = load i32, ptr addrspace(1) %from
  %tied = call i32 asm "v_add_nc_u32 $0, $2, $0", "=v,0,i"(i32 %x, i32 7), !srcloc !0
  %early = call i32 asm "v_lshlrev_b32 $0, 1, $1\0A\09v_add_nc_u32 $0, $0, $2 ; \22sum\22", "=&v,v,{v20}"(i32 %tied, i32 %x)
  %pair = call {i32, i32} asm sideeffect "s_mov_b32 $0, nine\0A\09s_mov_b32 $1, 0", "={s40},=s,~{scc},~{vcc},~{v5},~{memory}"()
  %nine = extractvalue {i32, i32} %pair, 0
  %sum = add i32 %early, %nine
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store i32 %sum, ptr addrspace(1) %to
  ret void
}

!0 = !{i64 42}
