; Hazards whose two instructions lie in different functions, where LLVM does not look.

; RUN: split-file %s %t
; DEFINE: %{chip} =
; DEFINE: %{file} = common.ll
; DEFINE: %{kernel} =
; DEFINE: %{check} = gcnc %t/%{file} --mcpu=%{chip} -o - | %run-kernel %{kernel} \
; DEFINE:   && gcnc %t/%{file} --mcpu=%{chip} %llvm-route -o - | %run-kernel %{kernel}

; REDEFINE: %{kernel} = transcendental
; REDEFINE: %{chip} = gfx1100
; RUN: %{check}
; REDEFINE: %{chip} = gfx1250
; RUN: %{check}

; Row cmpx-to-permlane
; REDEFINE: %{kernel} = permutation
; RUN: %{check}
; REDEFINE: %{chip} = gfx1100
; RUN: %{check}

; Row wmma-to-factor
; REDEFINE: %{file} = wmma.ll
; REDEFINE: %{kernel} = test
; REDEFINE: %{chip} = gfx1201
; RUN: %{check}

;--- common.ll
define internal float @invert(float %x) #0 {
  %y = call float @llvm.amdgcn.rcp(float %x)
  ret float %y
}

define internal i32 @truncate(float %x) #0 {
  %y = fptoui float %x to i32
  ret i32 %y
}

define amdgpu_kernel void @transcendental(ptr addrspace(1) %in, ptr addrspace(1) %out) #0 {
  %x = call float @invert(float 0.25)
  %y = call i32 @truncate(float %x)
  store i32 %y, ptr addrspace(1) %out
  ret void
}

define internal i32 @permute(i32 %x) #0 {
  %y = call i32 @llvm.amdgcn.permlane16(i32 %x, i32 %x, i32 0, i32 0, i1 false, i1 false)
  ret i32 %y
}

define amdgpu_kernel void @permutation(ptr addrspace(1) %in, ptr addrspace(1) %out) #1 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %few = icmp ult i32 %id, 8
  br i1 %few, label %then, label %end
then:
  %y = call i32 @permute(i32 %id) #0
  store i32 %y, ptr addrspace(1) %out
  br label %end
end:
  ret void
}

attributes #0 = { convergent noinline "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" }
attributes #1 = { "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" }

;--- wmma.ll
define internal void @square(<8 x half> %x) #0 {
  %y = call <8 x half> @llvm.amdgcn.wmma.f16.16x16x16.f16(<8 x half> %x, <8 x half> %x, <8 x half> zeroinitializer, i1 false)
  call void asm sideeffect "", "v"(<8 x half> %y)
  ret void
}

define internal <8 x half> @add(<8 x half> %sum, <8 x half> %x) #0 {
  %y = call <8 x half> @llvm.amdgcn.wmma.f16.16x16x16.f16(<8 x half> %x, <8 x half> %x, <8 x half> %sum, i1 false)
  ret <8 x half> %y
}

define amdgpu_kernel void @test(ptr addrspace(1) %in, ptr addrspace(1) %out) #0 {
  %x = call <8 x half> @add(<8 x half> zeroinitializer, <8 x half> splat (half 0.5))
  call void @square(<8 x half> %x)
  ret void
}

attributes #0 = { convergent noinline "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" }
