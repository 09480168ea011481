; Stores to LDS do not wait for each other because of a scalar load that is long complete.
; RUN: gcnc %s --mcpu=gfx942 --emit=asm | FileCheck %s

; CHECK: ds_write_b8
; CHECK-NOT: s_waitcnt
; CHECK: ds_write_b8
define amdgpu_kernel void @test(i32 %place, i32 %count, i64 %address) {
entry:
  %from = inttoptr i64 %address to ptr addrspace(4)
  %groups = load i32, ptr addrspace(4) %from
  %enters = icmp ult i32 %groups, %count
  br i1 %enters, label %body, label %end
body:
  %to = inttoptr i32 %place to ptr addrspace(3)
  %far = getelementptr i8, ptr addrspace(3) %to, i32 256
  store i8 1, ptr addrspace(3) %to
  store i8 2, ptr addrspace(3) %far
  br label %end
end:
  ret void
}
