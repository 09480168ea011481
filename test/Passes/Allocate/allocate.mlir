// RUN: gcn-opt %s --gcn-allocate --gcn-check | FileCheck %s

!v = !gcn.reg<vgpr_32>
!s = !gcn.reg<sreg_32>
!base = !gcn.reg<sgpr_64, s[0:1]>
!lane = !gcn.reg<vgpr_32, v0>

gcn.module version(1) chip("gfx942") {
  // Parts are computed in place, in an aligned tuple.
  // CHECK-LABEL: @tuple{{.*}} stage(allocated_early)
  // CHECK-NOT: gcn.copy
  // CHECK:     v_not_b32_e32 {{.*}} v2>
  // CHECK:     v_bfrev_b32_e32 {{.*}} v3>
  // CHECK-NOT: gcn.copy
  // CHECK:     s_endpgm
  gcn.func @tuple(%arg0: !base, %arg1: !lane) kernel stage(selected) {
    %p = gcn.copy %arg0 : !gcn.reg<sreg_64>
    %at = gcn.copy %arg1 : !v
    %low = gcn.v_not_b32_e32 %at : !v
    %high = gcn.v_bfrev_b32_e32 %at : !v
    %pair = gcn.reg_sequence %low, sub0, %high, sub1 : !gcn.reg<vreg_64_align2>
    gcn.global_store_dwordx2_saddr %at, %pair, %p
    gcn.s_endpgm
  }

  // A constant comes back as a move, not from a spill slot.
  // CHECK-LABEL: @rematerialize
  // CHECK-NOT: spill
  // CHECK:     sched_barrier
  // CHECK:     v_mov_b32_e32 1234
  // CHECK-NOT: spill
  // CHECK:     s_endpgm
  gcn.func @rematerialize(%arg0: !base, %arg1: !lane) kernel stage(selected) attributes {gcn.max_vgprs = 2} {
    %p = gcn.copy %arg0 : !gcn.reg<sreg_64>
    %at = gcn.copy %arg1 : !v
    %constant = gcn.v_mov_b32_e32 1234 : !v
    gcn.global_store_dword_saddr %at, %constant, %p
    %other = gcn.global_load_dword_saddr %p, %at offset(4) : !v
    gcn.global_store_dword_saddr %at, %other, %p offset(8)
    gcn.sched_barrier 0
    gcn.global_store_dword_saddr %at, %constant, %p offset(12)
    gcn.s_endpgm
  }

  // Only the low word of the argument is needed, so the high one's register is free on the edge
  // that passes nothing.
  // CHECK-LABEL: @partly_undefined
  // CHECK: gcn.implicit_def : !gcn.reg<vgpr_32
  gcn.func @partly_undefined(%arg0: !base, %arg1: !lane) kernel stage(selected) {
    %p = gcn.copy %arg0 : !gcn.reg<sreg_64>
    %at = gcn.copy %arg1 : !v
    %nothing = gcn.implicit_def : !gcn.reg<vreg_64_align2>
    %test = gcn.s_cmp_eq_u64 %p, 0 : !gcn.reg<scc_class, scc>
    gcn.s_cbranch_scc1 ^join implicit(%test)
    gcn.goto ^join(%nothing), ^load
  ^load:
    %loaded = gcn.global_load_dwordx2_saddr %p, %at : !gcn.reg<vreg_64_align2>
    gcn.goto ^join(%loaded)
  ^join(%pair: !gcn.reg<vreg_64_align2>):
    %low = gcn.sub %pair : !gcn.sub<vreg_64_align2, sub0>
    gcn.global_store_dword_saddr %at, %low, %p
    gcn.s_endpgm
  }
}

gcn.module version(1) chip("gfx1100") {
  // Two halves share a register, and a scalar tuple takes a vector part beside them.
  // CHECK-LABEL: @halves
  // CHECK-DAG: v_not_b16{{.*}} v[[N:[0-9]+]].l>
  // CHECK-DAG: v_not_b16{{.*}} v[[N]].h>
  gcn.func @halves(%arg0: !base, %arg1: !lane) kernel stage(selected) {
    %p = gcn.copy %arg0 : !gcn.reg<sreg_64>
    %at = gcn.copy %arg1 : !v
    %half = gcn.sub %at : !gcn.sub<vgpr_32, lo16>
    %low = gcn.v_not_b16_t16_e64 %half : !gcn.reg<vgpr_16>
    %high = gcn.v_not_b16_t16_e64 %low : !gcn.reg<vgpr_16>
    %word = gcn.reg_sequence %low, lo16, %high, hi16 : !v
    %pair = gcn.insert_subreg %p, %word, sub1 : !gcn.reg<vreg_64>
    gcn.global_store_dwordx2_saddr %at, %pair, %p
    gcn.s_endpgm
  }
}
