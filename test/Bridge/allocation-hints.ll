; After LLVM's SSA optimisations, a compare would like VCC, which lets it take four bytes.

; RUN: gcnc %s %llvm-route --mcpu=gfx942 --stop-at=selected_late -o %t
; RUN: FileCheck %s < %t
; RUN: gcnc %t %llvm-route --emit=asm | FileCheck %s --check-prefix=ASM
; CHECK: gcn.v_cmp_{{.*}} {gcn.prefers_vcc}
; ASM: v_cmp_{{.*}}_e32 vcc

define i32 @choose(i32 %a, i32 %b, i32 %c, i32 %d) {
  %less = icmp ult i32 %a, %b
  %x = select i1 %less, i32 %c, i32 %d
  ret i32 %x
}
