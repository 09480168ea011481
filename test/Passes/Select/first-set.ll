; The index of the first element that is not zero, or the length if there is none.
; RUN: gcnc %s --mcpu=gfx1201 --isel=native --verify -o %t
; RUN: %run-kernel --threads=6 < %t | FileCheck %s

; CHECK: out: 0 1 1 0 2 1 3 0 4 1 4 0 912
define amdgpu_kernel void @test(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %one = insertelement <4 x i32> poison, i32 %id, i32 0
  %ids = shufflevector <4 x i32> %one, <4 x i32> poison, <4 x i32> zeroinitializer
  %reached = icmp uge <4 x i32> <i32 0, i32 1, i32 2, i32 3>, %ids
  %long = call i64 @llvm.experimental.cttz.elts(<4 x i1> %reached, i1 false)
  %first = trunc i64 %long to i32
  %low = trunc <4 x i32> %ids to <4 x i8>
  %shifted = shl <4 x i8> %low, <i8 7, i8 0, i8 0, i8 0>
  %words = or <4 x i8> %shifted, <i8 0, i8 1, i8 0, i8 0>
  %second = call i32 @llvm.experimental.cttz.elts(<4 x i8> %words, i1 true)
  %half = insertelement <2 x i32> poison, i32 %first, i32 0
  %both = insertelement <2 x i32> %half, i32 %second, i32 1
  %to = getelementptr <2 x i32>, ptr addrspace(1) %out, i32 %id
  store <2 x i32> %both, ptr addrspace(1) %to
  ret void
}
