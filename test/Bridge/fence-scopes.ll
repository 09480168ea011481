; LLVM numbers scopes in the order in which it meets them, so the dialect names them.
; RUN: gcnc %s --mcpu=gfx942 %llvm-route --stop-at=selected | FileCheck %s
; RUN: gcnc %s --mcpu=gfx942 --isel=native --stop-at=selected -o %t.mlir
; RUN: FileCheck %s < %t.mlir
; RUN: gcnc %t.mlir --emit=asm | FileCheck %s --check-prefix=ASM

; CHECK: gcn.atomic_fence 4, scope("workgroup")
; CHECK: gcn.atomic_fence 4, scope("agent")
; CHECK: gcn.atomic_fence 4, scope("")
; ASM: buffer_inv sc1{{$}}
; ASM: buffer_inv sc0 sc1
define amdgpu_kernel void @test() {
  fence syncscope("workgroup") acquire
  fence syncscope("agent") acquire
  fence acquire
  ret void
}
