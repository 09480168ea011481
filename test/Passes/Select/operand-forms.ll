; Operands that one form of an instruction cannot take.
; RUN: split-file %s %t
; RUN: gcnc %t/class.ll --mcpu=gfx942 --isel=native --verify -o - | %run-kernel \
; RUN:   | FileCheck %s --check-prefix=CLASS
; RUN: gcnc %t/unaligned.ll --mcpu=gfx1100 --isel=native --emit=asm \
; RUN:   | FileCheck %s --check-prefix=ANY
; RUN: gcnc %t/unaligned.ll --mcpu=gfx1100 --mattr=-unaligned-access-mode --isel=native --emit=asm \
; RUN:   | FileCheck %s --check-prefix=ALIGNED

;--- class.ll
; The numbers are denormals, whose class is bit 7. Their sets count up from 112.
; CLASS: out: {{(0 ){16}(1 ){15}1$}}
define amdgpu_kernel void @test(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %lane
  %word = load i32, ptr addrspace(1) %from
  %value = bitcast i32 %word to float
  %set = add i32 %word, 12
  %is = call i1 @llvm.amdgcn.class.f32(float %value, i32 %set)
  %result = zext i1 %is to i32
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store i32 %result, ptr addrspace(1) %to
  ret void
}

;--- unaligned.ll
; ANY: global_load_b64
; ANY: global_store_b64
; ALIGNED-COUNT-4: global_load_u16
; ALIGNED-COUNT-8: global_store_{{(d16_hi_)?}}b8
define amdgpu_kernel void @test(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr [5 x i16], ptr addrspace(1) %in, i32 %lane
  %value = load i64, ptr addrspace(1) %from, align 2
  %to = getelementptr [9 x i8], ptr addrspace(1) %out, i32 %lane
  store i64 %value, ptr addrspace(1) %to, align 1
  ret void
}
