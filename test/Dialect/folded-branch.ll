; LLVM folds this branch late, and leaves a block that writes a live register and is never reached.
; RUN: gcnc %s --mcpu=gfx1250 --verify --emit=asm -o - | FileCheck %s
; CHECK: s_endpgm

define amdgpu_kernel void @seed5515(ptr addrspace(1) noalias %in, ptr addrspace(1) noalias %out, i32 %0) {
  %2 = call i32 @llvm.amdgcn.workitem.id.x()
  %3 = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %in, i16 0, i64 8192, i32 159744)
  %4 = call i8 @llvm.amdgcn.raw.ptr.buffer.load.i8(ptr addrspace(8) %3, i32 0, i32 0, i32 0)
  %5 = trunc i8 %4 to i1
  %6 = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %in, i16 0, i64 8192, i32 159744)
  %7 = call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %6, i32 0, i32 92, i32 0)
  %8 = icmp sge i32 %7, 0
  br label %9

9:
  %.6 = phi i1 [ %5, %1 ], [ false, %12 ]
  %10 = xor i1 %8, %8
  br i1 %10, label %12, label %11

11:
  br label %13

12:
  br label %9

13:
  %14 = zext i1 %.6 to i8
  %15 = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %out, i16 0, i64 7168, i32 159744)
  call void @llvm.amdgcn.raw.ptr.buffer.store.i8(i8 %14, ptr addrspace(8) %15, i32 %2, i32 96, i32 0)
  ret void
}
