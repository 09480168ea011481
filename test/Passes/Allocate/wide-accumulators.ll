; A workgroup of 1,024 leaves 64 VGPRs. The second product needs its addend and its result apart,
; which only shows as registers are assigned. So the accumulators move to AGPRs then.
; RUN: gcnc %s --mcpu=gfx950 --regalloc=native --verify --emit=asm | FileCheck %s

; CHECK-COUNT-2: v_mfma_f32_32x32x4_2b_f16 a[
define amdgpu_kernel void @test(ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %to = getelementptr float, ptr addrspace(1) %out, i32 %id
  %first = call <32 x float> @llvm.amdgcn.mfma.f32.32x32x4f16(<4 x half> splat (half 2.0), <4 x half> splat (half 2.0), <32 x float> zeroinitializer, i32 0, i32 0, i32 0)
  %a = extractelement <32 x float> %first, i64 1
  %second = call <32 x float> @llvm.amdgcn.mfma.f32.32x32x4f16(<4 x half> splat (half 2.0), <4 x half> splat (half 2.0), <32 x float> %first, i32 0, i32 0, i32 0)
  %b = extractelement <32 x float> %second, i64 3
  %sum = fadd float %a, %b
  store float %sum, ptr addrspace(1) %to
  ret void
}
