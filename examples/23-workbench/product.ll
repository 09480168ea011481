; One wave multiplies a 16 x 16n matrix by a 16n x 16 one, and sums 2 to the power of each element
; of the first.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @product(ptr addrspace(1) noalias %a, ptr addrspace(1) noalias %b,
                                   ptr addrspace(1) noalias %c, ptr addrspace(1) noalias %sums,
                                   i32 %n) "amdgpu-flat-work-group-size"="64,64" {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop

loop:
  %k = phi i32 [0, %entry], [%k.next, %loop]
  %tile = phi <4 x float> [zeroinitializer, %entry], [%tile4, %loop]
  %sum = phi float [0.0, %entry], [%sum4, %loop]
  %row = shl nuw nsw i32 %k, 6
  %at = add nuw nsw i32 %row, %lane
  %a.at = getelementptr inbounds <4 x float>, ptr addrspace(1) %a, i32 %at
  %b.at = getelementptr inbounds <4 x float>, ptr addrspace(1) %b, i32 %at
  %x = load <4 x float>, ptr addrspace(1) %a.at
  %y = load <4 x float>, ptr addrspace(1) %b.at
  %x1 = extractelement <4 x float> %x, i32 0
  %y1 = extractelement <4 x float> %y, i32 0
  %tile1 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x4f32(float %x1, float %y1, <4 x float> %tile, i32 0, i32 0, i32 0)
  %power1 = call float @llvm.exp2.f32(float %x1)
  %sum1 = fadd float %sum, %power1
  %x2 = extractelement <4 x float> %x, i32 1
  %y2 = extractelement <4 x float> %y, i32 1
  %tile2 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x4f32(float %x2, float %y2, <4 x float> %tile1, i32 0, i32 0, i32 0)
  %power2 = call float @llvm.exp2.f32(float %x2)
  %sum2 = fadd float %sum1, %power2
  %x3 = extractelement <4 x float> %x, i32 2
  %y3 = extractelement <4 x float> %y, i32 2
  %tile3 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x4f32(float %x3, float %y3, <4 x float> %tile2, i32 0, i32 0, i32 0)
  %power3 = call float @llvm.exp2.f32(float %x3)
  %sum3 = fadd float %sum2, %power3
  %x4 = extractelement <4 x float> %x, i32 3
  %y4 = extractelement <4 x float> %y, i32 3
  %tile4 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x4f32(float %x4, float %y4, <4 x float> %tile3, i32 0, i32 0, i32 0)
  %power4 = call float @llvm.exp2.f32(float %x4)
  %sum4 = fadd float %sum3, %power4
  %k.next = add nuw nsw i32 %k, 1
  %more = icmp ult i32 %k.next, %n
  br i1 %more, label %loop, label %exit

exit:
  %c.at = getelementptr inbounds <4 x float>, ptr addrspace(1) %c, i32 %lane
  store <4 x float> %tile4, ptr addrspace(1) %c.at
  %sum.at = getelementptr inbounds float, ptr addrspace(1) %sums, i32 %lane
  store float %sum4, ptr addrspace(1) %sum.at
  ret void
}
