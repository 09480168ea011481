; RUN: split-file %s %t && cd %t
; RUN: gcnc forms.ll --mcpu=gfx942 --isel=native --regalloc=native --verify --emit=asm | FileCheck %s
; RUN: gcnc forms.ll --mcpu=gfx942 --isel=native --regalloc=llvm --verify --emit=asm | FileCheck %s

; CHECK: ; constants -3 64 0x3f800000 0xc800 1
; CHECK: ; classes v[{{[0-9:]+}}] s[{{[0-9:]+}}] a[{{[0-9:]+}}] v{{[0-9]+}} s{{[0-9]+}}
; CHECK: ; named v[10:11] m0 vcc s20
; CHECK: ; tied [[SUM:v\[[0-9:]+\]]] [[SUM]] v7 v7
; CHECK: ; early [[OUT:v[0-9]+]]
; CHECK-NOT: [[OUT]]
; CHECK-SAME: end

; RUN: not gcnc wrong.ll --mcpu=gfx942 --isel=native 2>&1 | FileCheck %s --check-prefix=WRONG
; WRONG: cannot be selected natively: its constraint 'n' needs a constant

;--- forms.ll
define amdgpu_kernel void @test(ptr addrspace(1) %out, i32 %n, i64 %wide) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr <4 x float>, ptr addrspace(1) %out, i32 %lane
  %four = load <4 x float>, ptr addrspace(1) %at
  %half = load half, ptr addrspace(1) %at
  call void asm sideeffect "; constants $0 $1 $2 $3 $4", "n,I,A,B,i"(i32 -3, i32 64, float 1.0, half -8.0, i1 true)
  call void asm sideeffect "; classes $0 $1 $2 $3 $4", "v,s,a,v,r,~{memory},~{cc}"(ptr addrspace(1) %at, i64 %wide, <4 x float> %four, half %half, i32 %n)
  %mask = call i64 asm sideeffect "; named $1 $2 $0 $3", "={vcc},{v[10:11]},{m0},{s20},~{scc},~{v[0:3]}"(i64 %wide, i32 %n, i32 %lane)
  %pair = call {<4 x float>, i32} asm sideeffect "; tied $0 $2 $1 $3", "=v,=&{v7},0,1"(<4 x float> %four, i32 %lane)
  %sum = extractvalue {<4 x float>, i32} %pair, 0
  %word = extractvalue {<4 x float>, i32} %pair, 1
  %next = add i32 %word, 1
  %early = call i32 asm sideeffect "; early $0 $1 end", "=&v,v"(i32 %next)
  store volatile <4 x float> %sum, ptr addrspace(1) %at
  store volatile i32 %early, ptr addrspace(1) %at
  store volatile i64 %mask, ptr addrspace(1) %at
  ret void
}

;--- wrong.ll
define amdgpu_kernel void @test(i32 %n) {
  call void asm sideeffect "s_nop $0", "n"(i32 %n)
  ret void
}
