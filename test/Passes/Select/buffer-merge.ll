; RUN: gcnc %s --mcpu=gfx942 --verify --emit=asm | FileCheck %s
; RUN: gcnc %s --mcpu=gfx942 -o - | %run-kernel --threads=8 | FileCheck %s --check-prefix=OUT
; RUN: gcnc %s --mcpu=gfx1100 -o - | %run-kernel --threads=8 | FileCheck %s --check-prefix=OUT
; RUN: gcnc %s --mcpu=gfx1201 -o - | %run-kernel --threads=8 | FileCheck %s --check-prefix=OUT

; The input ends within the second lane's words, and the output within the third's.
; CHECK-LABEL: test:
; CHECK: buffer_load_dwordx3
; CHECK-NOT: buffer_load
; CHECK: buffer_store_dwordx3
; CHECK-NOT: buffer_store
; OUT: out: 102 101 100 903 0 105 104 907 0 909 910
define amdgpu_kernel void @test(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %from = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc(ptr addrspace(1) %in, i16 0, i64 24, i32 822243328)
  %to = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc(ptr addrspace(1) %out, i16 0, i64 36, i32 822243328)
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %at0 = shl i32 %id, 4
  %at1 = add i32 %at0, 4
  %at2 = add i32 %at0, 8
  %a = call i32 @llvm.amdgcn.raw.ptr.buffer.load(ptr addrspace(8) %from, i32 %at0, i32 0, i32 0)
  %c = call float @llvm.amdgcn.raw.ptr.buffer.load(ptr addrspace(8) %from, i32 %at2, i32 0, i32 0)
  %b = call i32 @llvm.amdgcn.raw.ptr.buffer.load(ptr addrspace(8) %from, i32 %at1, i32 0, i32 0)
  call void @llvm.amdgcn.raw.ptr.buffer.store(float %c, ptr addrspace(8) %to, i32 %at0, i32 0, i32 0)
  call void @llvm.amdgcn.raw.ptr.buffer.store(i32 %b, ptr addrspace(8) %to, i32 %at1, i32 0, i32 0)
  call void @llvm.amdgcn.raw.ptr.buffer.store(i32 %a, ptr addrspace(8) %to, i32 %at2, i32 0, i32 0)
  ret void
}

; CHECK-LABEL: fixed_offsets:
; CHECK: buffer_load_dwordx4 {{.*}} off, {{.*}} offset:16
define amdgpu_kernel void @fixed_offsets(<4 x i32> %from, i32 %waves, ptr addrspace(1) %out) {
  %a = call <2 x i32> @llvm.amdgcn.raw.buffer.load(<4 x i32> %from, i32 16, i32 %waves, i32 0)
  %b = call <2 x i32> @llvm.amdgcn.raw.buffer.load(<4 x i32> %from, i32 24, i32 %waves, i32 0)
  %sum = add <2 x i32> %a, %b
  store <2 x i32> %sum, ptr addrspace(1) %out
  ret void
}

; Each pair differs in something: the resource, the scalar offset, the cache policy. Then come two
; that are swizzled, two whose offset may wrap, and two with a store between them.
; CHECK-LABEL: apart:
; CHECK-NOT: buffer_load_dwordx
; CHECK: s_endpgm
define amdgpu_kernel void @apart(<4 x i32> %r, <4 x i32> %other, i32 %x, ptr addrspace(1) %out) {
  %a = call i32 @llvm.amdgcn.raw.buffer.load(<4 x i32> %r, i32 0, i32 0, i32 0)
  %b = call i32 @llvm.amdgcn.raw.buffer.load(<4 x i32> %other, i32 4, i32 0, i32 0)
  %c = call i32 @llvm.amdgcn.raw.buffer.load(<4 x i32> %r, i32 4, i32 %x, i32 0)
  %d = call i32 @llvm.amdgcn.raw.buffer.load(<4 x i32> %r, i32 4, i32 0, i32 2)
  %e = call i32 @llvm.amdgcn.raw.buffer.load(<4 x i32> %r, i32 16, i32 0, i32 8)
  %f = call i32 @llvm.amdgcn.raw.buffer.load(<4 x i32> %r, i32 20, i32 0, i32 8)
  %y = add i32 %x, 4
  %g = call i32 @llvm.amdgcn.raw.buffer.load(<4 x i32> %r, i32 %x, i32 0, i32 0)
  %h = call i32 @llvm.amdgcn.raw.buffer.load(<4 x i32> %r, i32 %y, i32 0, i32 0)
  %i = call i32 @llvm.amdgcn.raw.buffer.load(<4 x i32> %r, i32 32, i32 0, i32 0)
  store i32 %i, ptr addrspace(1) %out
  %j = call i32 @llvm.amdgcn.raw.buffer.load(<4 x i32> %r, i32 36, i32 0, i32 0)
  call void asm sideeffect "", "v,v,v,v,v,v,v,v,v"(i32 %a, i32 %b, i32 %c, i32 %d, i32 %e, i32 %f, i32 %g, i32 %h, i32 %j)
  ret void
}
