; LLVM's selector reads the sign of a uniform float from the high half of an SGPR.

; RUN: gcnc %s %llvm-route --mcpu=gfx1100 --mattr=+real-true16 -o - | %run-kernel | FileCheck %s
; CHECK: out: 32768 32768

; Without the rewrite, the stage check refuses the code. Without that too, the low half is read.
; RUN: not gcnc %s %llvm-route --mcpu=gfx1100 --mattr=+real-true16 --disable=hi16-pack -o %t 2>&1 \
; RUN:   | FileCheck %s --check-prefix=REFUSED
; RUN: gcnc %s %llvm-route --mcpu=gfx1100 --mattr=+real-true16 --disable=hi16-pack --unchecked -o - | %run-kernel \
; RUN:   | FileCheck %s --check-prefix=WRONG
; REFUSED: error: {{.*}}reads the high half of an SGPR
; WRONG: out: 0 0

define amdgpu_kernel void @test(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %hundred = load i32, ptr addrspace(1) %in
  %bits = shl i32 %hundred, 25
  %negative = bitcast i32 %bits to float
  %zero = call float @llvm.copysign.f32(float 0.0, float %negative)
  %narrow = fptrunc float %zero to half
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %positive = uitofp i32 %lane to half
  %product = fmul half %positive, %narrow
  %half = bitcast half %product to i16
  %word = zext i16 %half to i32
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store i32 %word, ptr addrspace(1) %to
  ret void
}
