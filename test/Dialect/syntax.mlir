// What is printed parses back to the same text, also through bytecode and the generic form.

// RUN: gcn-opt %s -o %t && FileCheck %s < %t
// RUN: gcn-opt %t | diff %t -
// RUN: gcn-opt %s --emit-bytecode | gcn-opt | diff %t -
// RUN: gcn-opt %s --mlir-print-op-generic | gcn-opt | diff %t -

!s = !gcn.reg<sreg_32>
!v = !gcn.reg<vgpr_32>

// CHECK: #registers = #gcn.registers<s[32:33], m0>
// CHECK: gcn.module version(1) chip("gfx1100", "+cumode")
gcn.module version(1) chip("gfx1100", "+cumode") {
  // CHECK-LABEL: gcn.func @banked() stage(banked)
  gcn.func @banked() stage(banked) {
    // CHECK: gcn.g_constant const(7 : i32) : !gcn.val<sgpr, s32>
    %0 = gcn.g_constant const(7 : i32) : !gcn.val<sgpr, s32>
    // CHECK: !gcn.val<vgpr, v2s16>
    // CHECK: !gcn.val<lanemask, s1>
    // CHECK: !gcn.val<sreg_64, p1>
    %1 = gcn.undef : !gcn.val<vgpr, v2s16>
    %2 = gcn.undef : !gcn.val<lanemask, s1>
    %3 = gcn.undef : !gcn.val<sreg_64, p1>
    gcn.si_return
  }

  // CHECK-LABEL: gcn.func @modifiers(%arg0: !gcn.reg<vgpr_32, v0>) kernel stage(selected)
  gcn.func @modifiers(%id: !gcn.reg<vgpr_32, v0>) kernel stage(selected) {
    %x = gcn.copy %id : !v
    %p = gcn.undef : !gcn.reg<vreg_64>
    // CHECK: gcn.v_mul_f32_e64 neg(abs(%0)), 2.0 clamp omod(2) flags(nofpexcept) :
    %a = gcn.v_mul_f32_e64 neg(abs(%x)), 1073741824 omod(2) clamp flags(nofpexcept) : !v
    // Defaults are left out.
    // CHECK: gcn.v_mul_f32_e64 %0, %0 :
    %b = gcn.v_mul_f32_e64 %x, %x omod(0) : !v
    // CHECK: gcn.v_pk_add_f16 neg_hi(%0), op_sel(%0) :
    %c = gcn.v_pk_add_f16 neg_hi(%x), op_sel(%x) : !v
    // CHECK: gcn.global_load_dword %1 offset(-16) memory(load volatile s32 addrspace(1) align(4)) :
    %d = gcn.global_load_dword %p offset(-16) memory(load volatile s32 addrspace(1) align(4)) : !v
    // CHECK: gcn.reg_sequence %0, sub0, %2, sub1 :
    %e = gcn.reg_sequence %x, sub0, %a, sub1 : !gcn.reg<vreg_64>
    // CHECK: gcn.sub %6 : !gcn.sub<vreg_64, sub1_hi16>
    %f = gcn.sub %e : !gcn.sub<vreg_64, sub1_hi16>
    // CHECK: gcn.s_mov_b32 global("table", 4) :
    %g = gcn.s_mov_b32 global("table", 4) : !s
    // An opcode that is registered only when it is first used.
    // CHECK: gcn.s_sleep_gfx11 2
    gcn.s_sleep_gfx11 2
    gcn.s_endpgm
  }

  // CHECK-LABEL: gcn.func @loop
  gcn.func @loop() kernel stage(selected) {
    %zero = gcn.s_mov_b32 0 : !s
    // CHECK: gcn.goto ^bb1(%0)
    gcn.goto ^loop(%zero)
  ^loop(%i: !s):
    %next = gcn.s_add_u32 %i, 1 : !s
    %more = gcn.s_cmp_lt_u32 %next, 10 : !gcn.reg<scc_class, scc>
    // CHECK: gcn.s_cbranch_scc1 ^bb1 implicit(%3)
    // CHECK-NEXT: gcn.goto ^bb1(%2), ^bb2 weights(0x70000000, 0x10000000)
    gcn.s_cbranch_scc1 ^loop implicit(%more)
    gcn.goto ^loop(%next), ^done weights(0x70000000, 0x10000000)
  ^done:
    // A block without a terminator gets the edges that its branches imply.
    // CHECK: gcn.s_branch ^bb3
    // CHECK-NEXT: gcn.goto ^bb3
    gcn.s_branch ^end
  ^end:
    gcn.s_endpgm
  }

  // CHECK-LABEL: gcn.func @allocated
  // CHECK-NEXT: reserved #registers
  gcn.func @allocated(%x: !gcn.reg<vgpr_32, v4>, %y: !gcn.reg<vgpr_32, v5>) kernel stage(allocated)
      reserved #gcn.registers<s32, s33, m0> {
    // CHECK: gcn.tuple %arg0, %arg1 : !gcn.reg<vreg_64, v[4:5]>
    %pair = gcn.tuple %x, %y : !gcn.reg<vreg_64, v[4:5]>
    // CHECK: gcn.sub %0 : !gcn.reg<vgpr_16, v5.h>
    %half = gcn.sub %pair : !gcn.reg<vgpr_16, v5.h>
    // CHECK: gcn.s_not_b32 exec_lo : exec_lo
    gcn.s_not_b32 exec_lo : exec_lo
    // CHECK: gcn.inlineasm(extern("; nothing"), 1, 12, def) : implicit early_clobber !gcn.reg<vgpr_32, v9>
    %clobbered = gcn.inlineasm(extern("; nothing"), 1, 12, def) : implicit early_clobber !gcn.reg<vgpr_32, v9>
    gcn.s_endpgm
  }
// CHECK: llvm_ir {
// CHECK-NEXT: "@table = constant [2 x i8] c\"a\\00\""
} llvm_ir {
  "@table = constant [2 x i8] c\"a\\00\""
}
