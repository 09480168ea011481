; RUN: split-file %s %t

; Under auto, each function goes its own way, and the report says why.
; RUN: gcnc %t/mixed.ll --mcpu=gfx942 --verify --report=%t/report.json -o %t/a.hsaco
; RUN: %python -c "import json; [print(f['name'], f['isel'], f.get('isel_reason')) \
; RUN:   for f in sorted(json.load(open(r'%t/report.json'))['functions'], key=lambda f: f['name'])]" \
; RUN:   | FileCheck %s --check-prefix=AUTO
; RUN: %run-kernel < %t/a.hsaco | FileCheck %s --check-prefix=RESULT
; AUTO:      calls native None
; AUTO-NEXT: inlined native None
; AUTO-NEXT: kept llvm kept: it passes a value in scalar registers
; AUTO-NEXT: plain native None
; AUTO-NEXT: strict llvm strict: it asks for another floating-point environment
; AUTO-NEXT: test llvm {{zext|mul}}: it is done for at most 128 bits, not for i256
; AUTO-NOT:  {{.}}
; RESULT: out: 131 130 129

; RUN: not gcnc %t/mixed.ll --mcpu=gfx942 --isel=native -o %t/none 2>&1 | FileCheck %s --check-prefix=NATIVE
; RUN: not ls %t/none
; NATIVE: mixed.ll: error: in 'strict': 'strict' cannot be selected natively: it asks for another floating-point environment

; RUN: not gcnc %t/matrix.ll --mcpu=gfx1100 --isel=native 2>&1 | FileCheck %s --check-prefix=MATRIX
; MATRIX: 'llvm.amdgcn.mfma.f32.4x4x1f32' cannot be selected natively: no instruction of gfx1100 does this
; RUN: not gcnc %t/matrix.ll --mcpu=gfx906 --isel=native 2>&1 | FileCheck %s --check-prefix=OLD
; OLD: cannot be selected natively: the native selector starts at gfx908, and leaves out gfx101x
; RUN: not gcnc %t/wide.ll --mcpu=gfx942 --isel=native 2>&1 | FileCheck %s --check-prefix=WIDE
; WIDE: 'add' cannot be selected natively: it is done for at most 128 bits, not for i256

;--- mixed.ll
@shared = internal addrspace(3) global [32 x i32] poison

define internal i32 @inlined(i32 %x) {
  %y = sub i32 31, %x
  ret i32 %y
}
define i32 @kept(i32 inreg %x) noinline {
  ret i32 %x
}
define amdgpu_kernel void @plain(ptr addrspace(1) %out, i32 %x) {
  %y = call i32 @inlined(i32 %x)
  store volatile i32 %y, ptr addrspace(3) @shared
  ret void
}
define amdgpu_kernel void @strict() strictfp {
  ret void
}
define amdgpu_kernel void @calls(ptr addrspace(1) %out) {
  %y = call i32 @inlined(i32 1) noinline
  store i32 %y, ptr addrspace(1) %out
  ret void
}
; This one is refused last, after its LDS has been laid out and its call inlined. LLVM gets it as
; it is here.
define amdgpu_kernel void @test(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %lane
  %word = load i32, ptr addrspace(1) %from
  %kept = alloca i256, addrspace(5)
  %wide = zext i32 %word to i256
  %product = mul i256 %wide, %wide
  store volatile i256 %product, ptr addrspace(5) %kept
  %same = trunc i256 %wide to i32
  %own = getelementptr i32, ptr addrspace(3) @shared, i32 %lane
  store i32 %same, ptr addrspace(3) %own
  fence syncscope("workgroup") acq_rel
  %mirror = call i32 @inlined(i32 %lane)
  %other = getelementptr i32, ptr addrspace(3) @shared, i32 %mirror
  %result = load i32, ptr addrspace(3) %other
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store i32 %result, ptr addrspace(1) %at
  ret void
}

;--- matrix.ll
define amdgpu_kernel void @test(ptr addrspace(1) %out, float %x) {
  %product = call <4 x float> @llvm.amdgcn.mfma.f32.4x4x1f32(float %x, float %x, <4 x float> zeroinitializer, i32 0, i32 0, i32 0)
  store <4 x float> %product, ptr addrspace(1) %out
  ret void
}

;--- wide.ll
define amdgpu_kernel void @test(ptr addrspace(1) %out, i256 %x) {
  %sum = add i256 %x, 1
  store i256 %sum, ptr addrspace(1) %out
  ret void
}
