; The null of LDS is all ones. As a flat pointer it is zero, with any mask.
; RUN: gcnc %s --mcpu=gfx942 --isel=native -o - | %run-kernel | FileCheck %s
; RUN: gcnc %s --mcpu=gfx1201 %llvm-route -o - | %run-kernel | FileCheck %s

; CHECK: out: 7 0 7 0 7 4 7 4

@pool = internal addrspace(3) global [32 x i32] poison, align 16

define amdgpu_kernel void @test(ptr addrspace(1) %in, ptr addrspace(1) %out) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(3) @pool, i32 %lane
  store i32 %lane, ptr addrspace(3) %own
  fence syncscope("wavefront") acq_rel
  %odd = trunc i32 %lane to i1
  %maybe = select i1 %odd, ptr addrspace(3) %own, ptr addrspace(3) addrspacecast (ptr null to ptr addrspace(3))
  %flat = addrspacecast ptr addrspace(3) %maybe to ptr
  %header = call ptr @llvm.ptrmask.p0.i64(ptr %flat, i64 -16)
  %absent = icmp eq ptr %header, null
  br i1 %absent, label %done, label %read

read:
  %found = load i32, ptr %header
  br label %done

done:
  %result = phi i32 [ 7, %entry ], [ %found, %read ]
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store i32 %result, ptr addrspace(1) %to
  ret void
}
