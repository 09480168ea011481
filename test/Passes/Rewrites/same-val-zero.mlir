// RUN: gcn-opt %s --gcn-same-val-zero=explain --gcn-check --verify-diagnostics | FileCheck %s

!s0 = !gcn.reg<sgpr_32, s0>
!v0 = !gcn.reg<vgpr_32, v0>
!v1 = !gcn.reg<vgpr_32, v1>
!s = !gcn.reg<sreg_32>
!v = !gcn.reg<vgpr_32>
!scc = !gcn.reg<scc_class, scc>
!v32 = !gcn.val<vgpr, s32>
!v64 = !gcn.val<vgpr, s64>

gcn.module version(1) chip("gfx1100") {
  // CHECK-LABEL: @banked
  // CHECK: %[[V:.*]] = gcn.g_constant const(0 : i32) : !gcn.val<vgpr, s32>
  // CHECK: %[[S:.*]] = gcn.g_constant const(0 : i32) : !gcn.val<sgpr, s32>
  // CHECK: implicit(%[[V]], %[[S]])
  gcn.func @banked(%a: !v0, %b: !s0) kernel stage(banked) {
    %x = gcn.copy %a : !v32
    %y = gcn.copy %x : !v32
    %v = gcn.g_xor %x, %y : !v32
    %z = gcn.copy %b : !gcn.val<sgpr, s32>
    %s = gcn.g_sub %z, %z : !gcn.val<sgpr, s32>
    gcn.s_nop 0 implicit(%v, %s)
    gcn.s_endpgm
  }

  // CHECK-LABEL: @merged_and_split
  // CHECK: %[[ZERO:.*]] = gcn.g_constant const(0 : i32)
  // CHECK-NEXT: %[[KEPT:.*]] = gcn.g_xor
  // CHECK-NEXT: implicit(%[[ZERO]], %[[KEPT]])
  gcn.func @merged_and_split(%a: !v0, %b: !v1) kernel stage(banked) {
    %x = gcn.copy %a : !v32
    %y = gcn.copy %b : !v32
    %pair = gcn.g_merge_values %x, %y : !v64
    %halves:2 = gcn.g_unmerge_values %pair : !v32, !v32
    %same = gcn.g_xor %halves#1, %y : !v32
    %other = gcn.g_xor %halves#0, %y : !v32
    gcn.s_nop 0 implicit(%same, %other)
    gcn.s_endpgm
  }

  // CHECK-LABEL: @lane_mask_and_packed
  // CHECK: %[[MASK:.*]] = gcn.g_constant const(false) : !gcn.val<lanemask, s1>
  // CHECK: %[[WORD:.*]] = gcn.g_constant const(0 : i32)
  // CHECK-NEXT: %[[PACKED:.*]] = gcn.g_bitcast %[[WORD]] : !gcn.val<vgpr, v2s16>
  // CHECK-NEXT: implicit(%[[MASK]], %[[PACKED]])
  gcn.func @lane_mask_and_packed(%a: !v0) kernel stage(banked) {
    %x = gcn.g_implicit_def : !gcn.val<lanemask, s1>
    %mask = gcn.g_xor %x, %x : !gcn.val<lanemask, s1>
    %y = gcn.copy %a : !gcn.val<vgpr, v2s16>
    %packed = gcn.g_sub %y, %y : !gcn.val<vgpr, v2s16>
    gcn.s_nop 0 implicit(%mask, %packed)
    gcn.s_endpgm
  }

  // Infinity minus itself is NaN.
  // CHECK-LABEL: @float
  // CHECK: gcn.g_fsub
  // CHECK: gcn.v_sub_f32_e64
  gcn.func @float(%a: !v0) kernel stage(banked) {
    %x = gcn.copy %a : !v32
    %y = gcn.g_fsub %x, %x : !v32
    %z = gcn.copy %a : !v
    %w = gcn.v_sub_f32_e64 %z, %z : !v
    gcn.s_nop 0 implicit(%y, %w)
    gcn.s_endpgm
  }

  // CHECK-LABEL: @across_banks
  // CHECK: %[[ZERO:.*]] = gcn.v_mov_b32_e32 0 : !gcn.reg<vgpr_32>
  // CHECK-NEXT: implicit(%[[ZERO]])
  gcn.func @across_banks(%a: !s0) kernel stage(selected) {
    %x = gcn.copy %a : !s
    %y = gcn.copy %x : !v
    %z = gcn.v_xor_b32_e64 %x, %y : !v
    gcn.s_nop 0 implicit(%z)
    gcn.s_endpgm
  }

  // CHECK-LABEL: @constants
  // CHECK: %[[ZERO:.*]] = gcn.s_mov_b32 0
  // CHECK-NEXT: %[[KEPT:.*]] = gcn.s_sub_i32
  // CHECK-NEXT: implicit(%[[ZERO]], %[[KEPT]])
  gcn.func @constants() kernel stage(selected) {
    %x = gcn.s_mov_b32 1000 : !s
    %same = gcn.s_sub_i32 %x, 1000 : !s
    %other = gcn.s_sub_i32 %x, 1001 : !s
    gcn.s_nop 0 implicit(%same, %other)
    gcn.s_endpgm
  }

  // CHECK-LABEL: @scc
  // CHECK: %[[ZERO:.*]] = gcn.s_mov_b64 0 : !gcn.reg<sreg_64>
  // CHECK-NEXT: %[[SCC:.*]] = gcn.s_cmp_lg_u32 0, 0
  // CHECK-NEXT: implicit(%[[ZERO]], %[[SCC]])
  gcn.func @scc(%a: !gcn.reg<sgpr_64, s[0:1]>) kernel stage(selected) {
    %x = gcn.copy %a : !gcn.reg<sreg_64>
    %y:2 = gcn.s_xor_b64 %x, %x : !gcn.reg<sreg_64>, !scc
    gcn.s_nop 0 implicit(%y#0, %y#1)
    gcn.s_endpgm
  }

  // CHECK-LABEL: @carry
  // CHECK: %[[LOW:.*]] = gcn.v_mov_b32_e32 0
  // CHECK: %[[HIGH:.*]] = gcn.v_mov_b32_e32 0
  // CHECK-NEXT: %[[CARRY:.*]] = gcn.s_mov_b32 0 : !gcn.reg<sreg_32>
  // CHECK-NEXT: implicit(%[[LOW]], %[[HIGH]], %[[CARRY]])
  gcn.func @carry(%a: !v0) kernel stage(selected) {
    %x = gcn.copy %a : !v
    %low:2 = gcn.v_sub_co_u32_e64 %x, %x : !v, !s
    %high:2 = gcn.v_subb_u32_e64 %x, %x, %low#1 : !v, !s
    gcn.s_nop 0 implicit(%low#0, %high#0, %high#1)
    gcn.s_endpgm
  }

  // CHECK-LABEL: @unknown_borrow
  // CHECK: gcn.v_subb_u32_e64
  gcn.func @unknown_borrow(%a: !v0, %b: !s0) kernel stage(selected) {
    %x = gcn.copy %a : !v
    %borrow = gcn.copy %b : !s
    // expected-remark @+1 {{the borrow may be set}}
    %y:2 = gcn.v_subb_u32_e64 %x, %x, %borrow : !v, !s
    gcn.s_nop 0 implicit(%y#0)
    gcn.s_endpgm
  }

  // CHECK-LABEL: @packed
  // CHECK: %[[ZERO:.*]] = gcn.v_mov_b32_e32 0
  // CHECK-NEXT: %[[KEPT:.*]] = gcn.v_pk_sub_u16
  // CHECK-NEXT: implicit(%[[ZERO]], %[[KEPT]])
  gcn.func @packed(%a: !v0) kernel stage(selected) {
    %x = gcn.copy %a : !v
    %same = gcn.v_pk_sub_u16 %x, %x : !v
    // expected-remark @+1 {{the sources have different modifiers}}
    %swapped = gcn.v_pk_sub_u16 op_sel(%x), %x : !v
    gcn.s_nop 0 implicit(%same, %swapped)
    gcn.s_endpgm
  }

  // CHECK-LABEL: @different_words
  // CHECK: gcn.v_xor_b32_e64
  gcn.func @different_words(%a: !gcn.reg<vreg_64, v[0:1]>) kernel stage(selected) {
    %x = gcn.copy %a : !gcn.reg<vreg_64>
    %low = gcn.sub %x : !gcn.sub<vreg_64, sub0>
    %high = gcn.sub %x : !gcn.sub<vreg_64, sub1>
    %y = gcn.v_xor_b32_e64 %low, %high : !v
    gcn.s_nop 0 implicit(%y)
    gcn.s_endpgm
  }

  // CHECK-LABEL: @after_allocation
  // CHECK: gcn.v_xor_b32_e64
  gcn.func @after_allocation(%a: !v0) kernel stage(allocated) {
    %y = gcn.v_xor_b32_e64 %a, %a : !v1
    gcn.s_nop 0 implicit(%y)
    gcn.s_endpgm
  }
}
