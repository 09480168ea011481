; RUN: gcnc %s --mcpu=gfx942 --verify --emit=asm | FileCheck %s
; RUN: gcnc %s --mcpu=gfx1100 -o - | %run-kernel --threads=2 | FileCheck %s --check-prefix=OUT

; CHECK-LABEL: test:
; CHECK: global_load_dwordx2 {{.*}} offset:4
; OUT: out: 203 211 902
define amdgpu_kernel void @test(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr <4 x i32>, ptr addrspace(1) %in, i32 %id
  %words = load <4 x i32>, ptr addrspace(1) %from
  %second = extractelement <4 x i32> %words, i32 1
  %third = extractelement <4 x i32> %words, i32 2
  %sum = add i32 %second, %third
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %sum, ptr addrspace(1) %to
  ret void
}

; The middle pair is not aligned, and a volatile load stays whole.
; CHECK-LABEL: shared:
; CHECK-DAG: ds_read_b32
; CHECK-DAG: ds_read_b128
; CHECK: ds_read_b64
define amdgpu_kernel void @shared(ptr addrspace(3) %p, ptr addrspace(3) %q) {
  %pair = load <2 x i32>, ptr addrspace(3) %p
  %a = extractelement <2 x i32> %pair, i32 0
  %four = load <4 x i32>, ptr addrspace(3) %q
  %b = extractelement <4 x i32> %four, i32 1
  %c = extractelement <4 x i32> %four, i32 2
  %kept = load volatile <2 x i32>, ptr addrspace(3) %p
  %d = extractelement <2 x i32> %kept, i32 0
  call void asm sideeffect "", "v,v,v,v"(i32 %a, i32 %b, i32 %c, i32 %d)
  ret void
}
