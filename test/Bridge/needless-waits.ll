; Stores to LDS do not wait for each other because of a scalar load that is long complete.
; RUN: gcnc %s --mcpu=gfx942 --emit=asm | FileCheck %s

; CHECK: ds_write_b8
; CHECK-NOT: s_waitcnt
; CHECK: ds_write_b8
define amdgpu_kernel void @test(ptr addrspace(3) %to, i32 %count) {
entry:
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %groups = load i32, ptr addrspace(4) %hidden
  %enters = icmp ult i32 %groups, %count
  br i1 %enters, label %body, label %end
body:
  %far = getelementptr i8, ptr addrspace(3) %to, i32 256
  store i8 1, ptr addrspace(3) %to
  store i8 2, ptr addrspace(3) %far
  br label %end
end:
  ret void
}
