// RUN: gcn-opt %s --gcn-copy-forward=explain --gcn-check --verify-diagnostics | FileCheck %s

!s0 = !gcn.reg<sgpr_32, s0>
!s1 = !gcn.reg<sgpr_32, s1>
!s2 = !gcn.reg<sgpr_32, s2>
!s01 = !gcn.reg<sgpr_64, s[0:1]>
!s23 = !gcn.reg<sgpr_64, s[2:3]>
!v0 = !gcn.reg<vgpr_32, v0>
!v1 = !gcn.reg<vgpr_32, v1>
!v2 = !gcn.reg<vgpr_32, v2>
!v01 = !gcn.reg<vreg_64, v[0:1]>
!v12 = !gcn.reg<vreg_64, v[1:2]>
!v23 = !gcn.reg<vreg_64, v[2:3]>
!v45 = !gcn.reg<vreg_64, v[4:5]>
!ptr = !gcn.reg<vreg_64, v[8:9]>

gcn.module version(1) chip("gfx1100") {
  // CHECK-LABEL: @chain
  // CHECK-NOT: gcn.copy
  // CHECK: gcn.global_store_dword %arg0, %arg1
  gcn.func @chain(%p: !ptr, %x: !v0) kernel stage(allocated) {
    %a = gcn.copy %x : !v1
    %b = gcn.copy %a : !v2
    gcn.global_store_dword %p, %b
    gcn.s_endpgm
  }

  // CHECK-LABEL: @part_of_the_result
  // CHECK-NOT: gcn.copy
  // CHECK: %[[PART:.*]] = gcn.sub %arg1 : !gcn.reg<vgpr_32, v5>
  // CHECK-NEXT: gcn.global_store_dword %arg0, %[[PART]]
  gcn.func @part_of_the_result(%p: !ptr, %x: !v45) kernel stage(allocated) {
    %a = gcn.copy %x : !v01
    %high = gcn.sub %a : !v1
    gcn.global_store_dword %p, %high
    gcn.s_endpgm
  }

  // CHECK-LABEL: @dead_and_no_op
  // CHECK-NOT: gcn.copy
  // CHECK: gcn.s_nop 0 implicit(%arg0)
  gcn.func @dead_and_no_op(%x: !v0) kernel stage(allocated) {
    %dead = gcn.copy %x : !v1
    %same = gcn.copy %x : !v0
    gcn.s_nop 0 implicit(%same)
    gcn.s_endpgm
  }

  // CHECK-LABEL: @repeated
  // CHECK: gcn.copy
  // CHECK-NOT: gcn.copy
  gcn.func @repeated(%p: !ptr, %x: !s0) kernel stage(allocated) {
    // expected-remark @+1 {{a user does not take the source's class}}
    %a = gcn.copy %x : !v0
    gcn.global_store_dword %p, %a
    %b = gcn.copy %x : !v0
    gcn.global_store_dword %p, %b
    gcn.s_endpgm
  }

  // CHECK-LABEL: @source_overwritten
  // CHECK: %[[A:.*]] = gcn.copy
  // CHECK: gcn.global_store_dword %arg0, %[[A]]
  gcn.func @source_overwritten(%p: !ptr, %x: !v0) kernel stage(allocated) {
    // expected-remark @+1 {{the source is overwritten}}
    %a = gcn.copy %x : !v1
    %y = gcn.v_mov_b32_e32 7 : !v0
    gcn.global_store_dword %p, %a
    gcn.s_endpgm
  }

  // CHECK-LABEL: @exec_changes
  // CHECK: %[[A:.*]] = gcn.copy
  // CHECK: gcn.global_store_dword %arg0, %[[A]]
  gcn.func @exec_changes(%p: !ptr, %x: !v0) kernel stage(allocated) {
    // expected-remark @+1 {{EXEC changes}}
    %a = gcn.copy %x : !v1
    gcn.s_mov_b32 -1 : exec_lo
    gcn.global_store_dword %p, %a
    gcn.s_endpgm
  }

  // A scalar copy ignores EXEC.
  // CHECK-LABEL: @exec_changes_scalar
  // CHECK-NOT: gcn.copy
  // CHECK: gcn.v_mov_b32_e32 %arg0
  gcn.func @exec_changes_scalar(%x: !s0) kernel stage(allocated) {
    %a = gcn.copy %x : !s1
    gcn.s_mov_b32 -1 : exec_lo
    %b = gcn.v_mov_b32_e32 %a : !v0
    gcn.s_endpgm
  }

  // No use shows it, but the lanes that the move skips keep the copy's value.
  // CHECK-LABEL: @read_in_inactive_lanes
  // CHECK: gcn.copy
  gcn.func @read_in_inactive_lanes(%p: !ptr, %x: !v0, %mask: !s0) kernel stage(allocated) {
    // expected-remark @+1 {{inactive lanes may keep the value}}
    %a = gcn.copy %x : !v1
    gcn.s_mov_b32 %mask : exec_lo
    %b = gcn.v_mov_b32_e32 7 : !v1
    gcn.s_mov_b32 -1 : exec_lo
    gcn.global_store_dword %p, %b
    gcn.s_endpgm
  }

  // CHECK-LABEL: @other_lanes
  // CHECK: %[[A:.*]] = gcn.copy
  // CHECK: gcn.v_readlane_b32 %[[A]]
  gcn.func @other_lanes(%x: !v0) kernel stage(allocated) {
    // expected-remark @+1 {{a user reads other lanes}}
    %a = gcn.copy %x : !v1
    %b = gcn.v_readlane_b32 %a, 3 : !s0
    gcn.s_endpgm
  }

  // CHECK-LABEL: @tied
  // CHECK: %[[A:.*]] = gcn.copy
  // CHECK: gcn.v_fmac_f32_e32 %arg0, %arg0, %[[A]]
  gcn.func @tied(%x: !v0, %y: !v1) kernel stage(allocated) {
    // expected-remark @+1 {{a user needs this very register}}
    %a = gcn.copy %y : !v2
    %b = gcn.v_fmac_f32_e32 %x, %x, %a : !v2
    gcn.s_endpgm
  }

  // CHECK-LABEL: @early_clobber
  // CHECK: %[[A:.*]] = gcn.copy
  // CHECK: gcn.v_mad_u64_u32_gfx11_e64 %[[A]], 3
  gcn.func @early_clobber(%x: !v0) kernel stage(allocated) {
    // expected-remark @+1 {{an early-clobber result would overlap the source}}
    %a = gcn.copy %x : !v2
    %b:2 = gcn.v_mad_u64_u32_gfx11_e64 %a, 3, 0 : !v01, !s0
    gcn.s_endpgm
  }

  // This target's constant bus carries two scalars.
  // CHECK-LABEL: @constant_bus_has_room
  // CHECK-NOT: gcn.copy
  // CHECK: gcn.v_add_f32_e64 %arg0, %arg1
  gcn.func @constant_bus_has_room(%x: !s0, %y: !s1) kernel stage(allocated) {
    %a = gcn.copy %y : !v0
    %b = gcn.v_add_f32_e64 %x, %a : !v1
    gcn.s_endpgm
  }

  // CHECK-LABEL: @reserved_and_changing
  // CHECK: %[[A:.*]] = gcn.copy exec_lo
  // CHECK: gcn.s_add_u32 %[[A]], %[[B:[0-9]+]]
  gcn.func @reserved_and_changing(%x: !s2) kernel stage(allocated) reserved #gcn.registers<s2> {
    // expected-remark @+1 {{the register is reserved and not constant}}
    %a = gcn.copy exec_lo : !s0
    // expected-remark @+1 {{the register is reserved and not constant}}
    %b = gcn.copy %x : !s1
    %c = gcn.s_add_u32 %a, %b : !s0
    gcn.s_endpgm
  }

  // CHECK-LABEL: @aperture_into_instruction
  // CHECK-NOT: gcn.copy
  // CHECK: gcn.s_not_b64 src_shared_base
  gcn.func @aperture_into_instruction() kernel stage(allocated) {
    %a = gcn.copy src_shared_base : !s01
    %b = gcn.s_not_b64 %a : !s23
    gcn.s_endpgm
  }

  // CHECK-LABEL: @aperture_into_copy
  // CHECK: %[[A:.*]] = gcn.copy src_private_limit
  // CHECK: gcn.copy %[[A]]
  gcn.func @aperture_into_copy(%p: !ptr) kernel stage(allocated) {
    // expected-remark @+1 {{the source lacks a subregister}}
    %a = gcn.copy src_private_limit : !s01
    // expected-remark @+1 {{a user does not take the source's class}}
    %b = gcn.copy %a : !v01
    gcn.global_store_dwordx2 %p, %b
    gcn.s_endpgm
  }

  // CHECK-LABEL: @aperture_high_half
  // CHECK: %[[A:.*]] = gcn.copy src_shared_base
  // CHECK: gcn.sub %[[A]]
  gcn.func @aperture_high_half() kernel stage(allocated) {
    // expected-remark @+1 {{the source lacks a subregister}}
    %a = gcn.copy src_shared_base : !s01
    %high = gcn.sub %a : !s1
    %b = gcn.v_mov_b32_e32 %high : !v0
    gcn.s_endpgm
  }

  // CHECK-LABEL: @null
  // CHECK-NOT: gcn.copy
  // CHECK: gcn.v_mov_b32_e32 0 : !gcn.reg<vgpr_32, v0>
  // CHECK-NEXT: gcn.v_mov_b32_e32 0 : !gcn.reg<vgpr_32, v1>
  // CHECK-NEXT: gcn.tuple
  gcn.func @null(%p: !ptr) kernel stage(allocated) {
    %a = gcn.copy sgpr_null64 : !s01
    %b = gcn.copy %a : !v01
    gcn.global_store_dwordx2 %p, %b
    gcn.s_endpgm
  }

  // CHECK-LABEL: @preserved_for_the_caller
  // CHECK: gcn.copy
  gcn.func @preserved_for_the_caller(%x: !s0) stage(allocated) preserved #gcn.registers<s2> {
    // expected-remark @+1 {{the caller may read the register}}
    %a = gcn.copy %x : !s2
    gcn.si_return
  }

  // CHECK-LABEL: @before_allocation
  // CHECK: gcn.copy
  gcn.func @before_allocation(%x: !v0) kernel stage(selected) {
    %a = gcn.copy %x : !gcn.reg<vgpr_32>
    gcn.s_endpgm
  }
}

gcn.module version(1) chip("gfx942") {
  // CHECK-LABEL: @constant_bus_is_full
  // CHECK: %[[A:.*]] = gcn.copy
  // CHECK: gcn.v_add_f32_e64 %arg0, %[[A]]
  gcn.func @constant_bus_is_full(%x: !s0, %y: !s1) kernel stage(allocated) {
    // expected-remark @+1 {{alignment or constant bus use}}
    %a = gcn.copy %y : !v0
    %b = gcn.v_add_f32_e64 %x, %a : !v1
    gcn.s_endpgm
  }

  // CHECK-LABEL: @misaligned
  // CHECK: %[[A:.*]] = gcn.copy
  // CHECK: gcn.global_store_dwordx2 %arg0, %[[A]]
  gcn.func @misaligned(%p: !ptr, %x: !v12) kernel stage(allocated) {
    // expected-remark @+1 {{alignment or constant bus use}}
    %a = gcn.copy %x : !v45
    gcn.global_store_dwordx2 %p, %a
    gcn.s_endpgm
  }
}
