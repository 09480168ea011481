; RUN: gcnc %s --mcpu=gfx942 --emit=asm | FileCheck %s
; RUN: gcnc %s --mcpu=gfx942 -o - | %run-kernel | FileCheck %s --check-prefix=OUT

; One index is extended, and the next row is a fixed distance on.
; CHECK-LABEL: test:
; CHECK:     v_ashrrev_i32
; CHECK-NOT: v_ashrrev_i32
; CHECK:     s_endpgm
; OUT: out: 418 422 426 430
define amdgpu_kernel void @test(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %lane = and i32 %id, 15
  %third = getelementptr i32, ptr addrspace(1) %in, i32 3
  %fourth = load i32, ptr addrspace(1) %third
  %stride = xor i32 %fourth, 100
  %first = load i32, ptr addrspace(1) %in
  %row = xor i32 %first, 100
  %s0 = mul nsw i32 %row, %stride
  %i0 = add nsw i32 %s0, %lane
  %r1 = add nsw i32 %row, 1
  %s1 = mul nsw i32 %r1, %stride
  %i1 = add nsw i32 %s1, %lane
  %r2 = add nsw i32 %row, 2
  %s2 = mul nsw i32 %r2, %stride
  %i2 = add nsw i32 %s2, %lane
  %i3 = add nsw i32 %i2, 3
  %p0 = getelementptr i32, ptr addrspace(1) %in, i32 %i0
  %p1 = getelementptr i32, ptr addrspace(1) %in, i32 %i1
  %p2 = getelementptr i32, ptr addrspace(1) %in, i32 %i2
  %p3 = getelementptr i32, ptr addrspace(1) %in, i32 %i3
  %a = load i32, ptr addrspace(1) %p0
  %b = load i32, ptr addrspace(1) %p1
  %c = load i32, ptr addrspace(1) %p2
  %d = load i32, ptr addrspace(1) %p3
  %ab = add i32 %a, %b
  %cd = add i32 %c, %d
  %sum = add i32 %ab, %cd
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %sum, ptr addrspace(1) %to
  ret void
}

; This index may wrap, so its two loads need not be neighbours.
; CHECK-LABEL: wraps:
; CHECK-COUNT-2: global_load_dword v
define amdgpu_kernel void @wraps(ptr addrspace(1) %in, ptr addrspace(1) %out, i32 %start) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %i0 = add i32 %start, %id
  %i1 = add i32 %i0, 1
  %p0 = getelementptr inbounds i32, ptr addrspace(1) %in, i32 %i0
  %p1 = getelementptr inbounds i32, ptr addrspace(1) %in, i32 %i1
  %a = load i32, ptr addrspace(1) %p0
  %b = load i32, ptr addrspace(1) %p1
  %sum = add i32 %a, %b
  store i32 %sum, ptr addrspace(1) %out
  ret void
}
