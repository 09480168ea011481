; A product's neg bits for A and B must be zero, so the signs are flipped in the registers.
; DEFINE: %{route} = --isel=native
; DEFINE: %{check} = gcnc %s --mcpu=gfx1250 %{route} --emit=asm | FileCheck %s \
; DEFINE:   && gcnc %s --mcpu=gfx1250 %{route} -o %t && %run-kernel floats < %t | FileCheck %s --check-prefix=RESULT
; RUN: %{check}
; REDEFINE: %{route} = %llvm-route
; RUN: %{check}

; CHECK-LABEL: halves:
; CHECK: v_xor_b32{{.*}}0x8000
; CHECK-NOT: neg_
; CHECK: s_endpgm
define amdgpu_kernel void @halves(ptr addrspace(1) %at) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr <16 x half>, ptr addrspace(1) %at, i32 %lane
  %a = load <16 x half>, ptr addrspace(1) %own
  %r = call <8 x float> @llvm.amdgcn.wmma.f32.16x16x32.f16(i1 true, <16 x half> %a, i1 false, <16 x half> %a, i16 0, <8 x float> zeroinitializer, i1 false, i1 false)
  store <8 x float> %r, ptr addrspace(1) %own
  ret void
}

; Each element is 1000 + 4 * (2 * -3).
; CHECK-LABEL: floats:
; CHECK-NOT: neg_
; CHECK: s_endpgm
; RESULT: out: 976 976
define amdgpu_kernel void @floats(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %r = call <8 x float> @llvm.amdgcn.wmma.f32.16x16x4.f32(i1 false, <2 x float> splat (float 2.0), i1 true, <2 x float> splat (float 3.0), i16 0, <8 x float> splat (float 1000.0), i1 false, i1 false)
  %first = extractelement <8 x float> %r, i32 0
  %number = fptosi float %first to i32
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store i32 %number, ptr addrspace(1) %own
  ret void
}
