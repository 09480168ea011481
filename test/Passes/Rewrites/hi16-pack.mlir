// RUN: gcn-opt %s --gcn-hi16-pack --gcn-check | FileCheck %s

!word = !gcn.reg<sreg_32>
!scc = !gcn.reg<scc_class, scc>

gcn.module version(1) chip("gfx1100") {
  // CHECK-LABEL: @word
  // CHECK: %[[X:.*]] = gcn.s_mov_b32
  // CHECK-NEXT: %[[HIGH:.*]] = gcn.s_pack_hh_b32_b16 %[[X]], %[[X]] : !gcn.reg<sreg_32>
  // CHECK-NEXT: implicit(%[[HIGH]])
  gcn.func @word() kernel stage(selected) {
    %x = gcn.s_mov_b32 0x12345678 : !word
    %view = gcn.sub %x : !gcn.sub<sreg_32, hi16>
    %high = gcn.copy %view : !word
    gcn.s_nop 0 implicit(%high)
    gcn.s_endpgm
  }

  // CHECK-LABEL: @pair
  // CHECK: %[[VIEW:.*]] = gcn.sub %0 : !gcn.sub<sreg_64, sub1>
  // CHECK-NEXT: %[[WORD:.*]] = gcn.copy %[[VIEW]] : !gcn.reg<sreg_32>
  // CHECK-NEXT: gcn.s_pack_hh_b32_b16 %[[WORD]], %[[WORD]]
  gcn.func @pair() kernel stage(selected) {
    %x = gcn.s_mov_b64 -5 : !gcn.reg<sreg_64>
    %view = gcn.sub %x : !gcn.sub<sreg_64, sub1_hi16>
    %high = gcn.copy %view : !word
    gcn.s_endpgm
  }

  // LLVM's operand folding can leave the index on any use, at the late point too.
  // CHECK-LABEL: @folded_into_a_use
  // CHECK: %[[HIGH:.*]] = gcn.s_pack_hh_b32_b16
  // CHECK-NEXT: gcn.v_mov_b16_t16_e64 %[[HIGH]]
  gcn.func @folded_into_a_use() kernel stage(selected_late) {
    %x = gcn.s_mov_b32 0x12345678 : !word
    %view = gcn.sub %x : !gcn.sub<sreg_32, hi16>
    %high = gcn.v_mov_b16_t16_e64 %view : !gcn.reg<vgpr_16>
    gcn.s_endpgm
  }

  // CHECK-LABEL: @low_half_and_vector
  // CHECK-NOT: gcn.s_pack
  // CHECK: !gcn.sub<sreg_32, lo16>
  // CHECK: !gcn.sub<vgpr_32, hi16>
  // CHECK-NOT: gcn.s_pack
  gcn.func @low_half_and_vector() kernel stage(selected) {
    %x = gcn.s_mov_b32 0x12345678 : !word
    %low = gcn.sub %x : !gcn.sub<sreg_32, lo16>
    %a = gcn.copy %low : !word
    %y = gcn.copy %x : !gcn.reg<vgpr_32>
    %high = gcn.sub %y : !gcn.sub<vgpr_32, hi16>
    %b = gcn.copy %high : !gcn.reg<vgpr_16>
    gcn.s_endpgm
  }
}

gcn.module version(1) chip("gfx803") {
  // CHECK-LABEL: @no_scalar_pack
  // CHECK-NOT: gcn.s_cselect
  // CHECK: gcn.s_lshr_b32 %0, 16
  gcn.func @no_scalar_pack() kernel stage(selected) {
    %x = gcn.s_mov_b32 0x12345678 : !word
    %view = gcn.sub %x : !gcn.sub<sreg_32, hi16>
    %high = gcn.copy %view : !word
    gcn.s_endpgm
  }

  // CHECK-LABEL: @shift_keeps_scc
  // CHECK: %[[SAVED:.*]] = gcn.s_cselect_b32 1, 0
  // CHECK-NEXT: %[[HIGH:.*]] = gcn.s_lshr_b32
  // CHECK-NEXT: %[[SCC:.*]] = gcn.s_cmp_lg_u32 %[[SAVED]], 0
  // CHECK-NEXT: gcn.s_cselect_b32 %[[HIGH]], 5 implicit(%[[SCC]])
  gcn.func @shift_keeps_scc() kernel stage(selected) {
    %x = gcn.s_mov_b32 0x12345678 : !word
    %scc = gcn.s_cmp_eq_u32 %x, 3 : !scc
    %view = gcn.sub %x : !gcn.sub<sreg_32, hi16>
    %high = gcn.copy %view : !word
    %y = gcn.s_cselect_b32 %high, 5 implicit(%scc) : !word
    gcn.s_endpgm
  }
}
