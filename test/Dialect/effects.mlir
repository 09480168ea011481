// Stock passes may do what is safe, and no more.

// RUN: gcn-opt %s --cse --canonicalize --loop-invariant-code-motion --gcn-check | FileCheck %s

!s = !gcn.reg<sreg_32>
!v = !gcn.reg<vgpr_32>
!scc = !gcn.reg<scc_class, scc>

gcn.module version(1) chip("gfx1100") {
  // CHECK-LABEL: @merged_and_deleted
  // CHECK-NEXT: %[[X:.*]] = gcn.v_mov_b32_e32 1
  // CHECK-NEXT: implicit(%[[X]], %[[X]])
  gcn.func @merged_and_deleted() kernel stage(selected) {
    %x = gcn.v_mov_b32_e32 1 : !v
    %y = gcn.v_mov_b32_e32 1 : !v
    %dead = gcn.v_mov_b32_e32 2 : !v
    gcn.s_nop 0 implicit(%x, %y)
    gcn.s_endpgm
  }

  // CHECK-LABEL: @exec_changes
  // CHECK-COUNT-2: gcn.v_mov_b32_e32 1
  // CHECK-NEXT: implicit(%1, %{{[0-9]}}, %0, %0)
  gcn.func @exec_changes() kernel stage(selected) {
    %a = gcn.s_mov_b32 1 : !s
    %x = gcn.v_mov_b32_e32 1 : !v
    gcn.s_mov_b32 -1 : exec_lo
    %y = gcn.v_mov_b32_e32 1 : !v
    %b = gcn.s_mov_b32 1 : !s
    gcn.s_nop 0 implicit(%x, %y, %a, %b)
    gcn.s_endpgm
  }

  // CHECK-LABEL: @mode_changes
  // CHECK-COUNT-2: gcn.v_add_f32_e64
  gcn.func @mode_changes() kernel stage(selected) {
    %x = gcn.v_add_f32_e64 1, 2 : !v
    gcn.s_denorm_mode 0
    %y = gcn.v_add_f32_e64 1, 2 : !v
    gcn.s_nop 0 implicit(%x, %y)
    gcn.s_endpgm
  }

  // CHECK-LABEL: @memory_changes
  // CHECK-COUNT-2: gcn.global_load_dword
  gcn.func @memory_changes() kernel stage(selected) {
    %p = gcn.undef : !gcn.reg<vreg_64>
    %x = gcn.global_load_dword %p memory(load s32 addrspace(1) align(4)) : !v
    gcn.global_store_dword %p, %x offset(2)
    %y = gcn.global_load_dword %p memory(load s32 addrspace(1) align(4)) : !v
    gcn.s_nop 0 implicit(%y)
    gcn.s_endpgm
  }

  // CHECK-LABEL: @scc_changes
  // CHECK-COUNT-2: gcn.s_cmp_lt_u32
  gcn.func @scc_changes() kernel stage(selected) {
    %first = gcn.s_cmp_lt_u32 1, 2 : !scc
    %x = gcn.s_cselect_b32 1, 0 implicit(%first) : !s
    %y = gcn.s_add_u32 %x, 2 : !s
    %second = gcn.s_cmp_lt_u32 1, 2 : !scc
    %z = gcn.s_cselect_b32 %y, 0 implicit(%second) : !s
    gcn.s_nop 0 implicit(%z)
    gcn.s_endpgm
  }

  // The lanes that the second move skips keep the first one's value.
  // CHECK-LABEL: @inactive_lanes
  // CHECK: gcn.v_mov_b32_e32 11
  gcn.func @inactive_lanes() kernel stage(allocated) {
    %x = gcn.v_mov_b32_e32 11 : !gcn.reg<vgpr_32, v4>
    gcn.s_mov_b32 1 : exec_lo
    %y = gcn.v_mov_b32_e32 22 : !gcn.reg<vgpr_32, v4>
    gcn.s_mov_b32 -1 : exec_lo
    gcn.s_nop 0 implicit(%y)
    gcn.s_endpgm
  }
}
