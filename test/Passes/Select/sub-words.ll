; RUN: gcnc %s --mcpu=gfx942 --verify --emit=asm | FileCheck %s
; RUN: gcnc %s --mcpu=gfx942 -o - | %run-kernel --threads=2 | FileCheck %s --check-prefix=OUT
; RUN: gcnc %s --mcpu=gfx1030 -o - | %run-kernel --threads=2 | FileCheck %s --check-prefix=OUT
; RUN: gcnc %s --mcpu=gfx1100 -o - | %run-kernel --threads=2 | FileCheck %s --check-prefix=OUT

; The first lane's word is 0xc2f08364.
; CHECK-LABEL: test:
; CHECK-DAG: v_sub_u32_sdwa {{.*}} src0_sel:BYTE_2 src1_sel:BYTE_0
; CHECK-DAG: v_cvt_f32_i32_sdwa {{.*}} sext(v{{.*}} src0_sel:BYTE_1
; CHECK-DAG: v_xor_b32_sdwa {{.*}} sext(v{{.*}}_sel:BYTE_3
; CHECK-DAG: v_mul_f16_sdwa {{.*}} -v{{.*}}_sel:WORD_1
; OUT: out: 140 3271163904 4294967234 17136
define amdgpu_kernel void @test(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %id
  %small = load i32, ptr addrspace(1) %from
  %word = add i32 %small, u0xc2f08300
  %bytes = bitcast i32 %word to <4 x i8>
  %b0 = extractelement <4 x i8> %bytes, i32 0
  %b1 = extractelement <4 x i8> %bytes, i32 1
  %b2 = extractelement <4 x i8> %bytes, i32 2
  %b3 = extractelement <4 x i8> %bytes, i32 3
  %u0 = zext i8 %b0 to i32
  %u2 = zext i8 %b2 to i32
  %difference = sub i32 %u2, %u0
  %float = sitofp i8 %b1 to float
  %s3 = sext i8 %b3 to i32
  %flipped = xor i32 %s3, %id
  %halves = bitcast i32 %word to <2 x half>
  %high = extractelement <2 x half> %halves, i32 1
  %negated = fneg half %high
  %odd = or i32 %id, 1
  %factor = uitofp i32 %odd to half
  %product = fmul half %negated, %factor
  %to0 = getelementptr [4 x i32], ptr addrspace(1) %out, i32 %id
  %to1 = getelementptr i32, ptr addrspace(1) %to0, i32 1
  %to2 = getelementptr i32, ptr addrspace(1) %to0, i32 2
  %to3 = getelementptr i32, ptr addrspace(1) %to0, i32 3
  store i32 %difference, ptr addrspace(1) %to0
  store float %float, ptr addrspace(1) %to1
  store i32 %flipped, ptr addrspace(1) %to2
  store half %product, ptr addrspace(1) %to3
  ret void
}

; It has only the long encoding here.
; CHECK-LABEL: counts:
; CHECK: v_bcnt_u32_b32 v
define i32 @counts(i32 %x, i32 %y) {
  %byte = and i32 %x, 255
  %count = call i32 @llvm.ctpop.i32(i32 %byte)
  %sum = add i32 %count, %y
  ret i32 %sum
}
