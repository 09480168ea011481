// RUN: gcn-opt %s --gcn-schedule | FileCheck %s
// RUN: gcn-opt %s --gcn-schedule=keep-order > %t && gcn-opt %s | diff - %t

!v = !gcn.reg<vgpr_32>
!base = !gcn.reg<sgpr_64, s[0:1]>
!lane = !gcn.reg<vgpr_32, v0>

gcn.module version(1) chip("gfx942") {
  // CHECK-LABEL: @clause
  // CHECK:      global_load_dword
  // CHECK-NEXT: global_load_dword
  // CHECK-NEXT: v_not_b32
  gcn.func @clause(%arg0: !base, %arg1: !lane) kernel stage(selected) {
    %p = gcn.copy %arg0 : !gcn.reg<sreg_64>
    %at = gcn.copy %arg1 : !v
    %x = gcn.global_load_dword_saddr %p, %at memory(load s32 addrspace(1)) : !v
    %a = gcn.v_not_b32_e32 %x : !v
    %y = gcn.global_load_dword_saddr %p, %at offset(4) memory(load s32 addrspace(1)) : !v
    %b = gcn.v_xor_b32_e32 %a, %y : !v
    gcn.global_store_dword_saddr %at, %b, %p memory(store s32 addrspace(1))
    gcn.s_endpgm
  }

  // A load passes a store to another offset or space, but none that it may read.
  // CHECK-LABEL: @memory
  // CHECK-DAG: global_load_dword{{.*}} offset(8)
  // CHECK-DAG: ds_read_b32
  // CHECK:     global_store_dword{{.*}} offset(4)
  // CHECK:     global_load_ushort{{.*}} offset(6)
  gcn.func @memory(%arg0: !base, %arg1: !lane) kernel stage(selected) {
    %p = gcn.copy %arg0 : !gcn.reg<sreg_64>
    %at = gcn.copy %arg1 : !v
    %x = gcn.global_load_dword_saddr %p, %at memory(load s32 addrspace(1)) : !v
    gcn.global_store_dword_saddr %at, %x, %p offset(4) memory(store s32 addrspace(1))
    %same = gcn.global_load_ushort_saddr %p, %at offset(6) memory(load s16 addrspace(1)) : !v
    %other = gcn.global_load_dword_saddr %p, %at offset(8) memory(load s32 addrspace(1)) : !v
    %shared = gcn.ds_read_b32_gfx9 %at memory(load s32 addrspace(3)) : !v
    %sum = gcn.v_add3_u32_e64 %same, %other, %shared : !v
    gcn.global_store_dword_saddr %at, %sum, %p memory(store s32 addrspace(1))
    gcn.s_endpgm
  }

  // CHECK-LABEL: @barrier
  // CHECK: ds_read_b32
  // CHECK: s_barrier
  // CHECK: ds_read_b32
  gcn.func @barrier(%arg0: !base, %arg1: !lane) kernel stage(selected) {
    %p = gcn.copy %arg0 : !gcn.reg<sreg_64>
    %at = gcn.copy %arg1 : !v
    %x = gcn.ds_read_b32_gfx9 %at memory(load s32 addrspace(3)) : !v
    gcn.global_store_dword_saddr %at, %x, %p memory(store s32 addrspace(1))
    gcn.s_barrier
    %y = gcn.ds_read_b32_gfx9 %at memory(load s32 addrspace(3)) : !v
    gcn.global_store_dword_saddr %at, %y, %p offset(4) memory(store s32 addrspace(1))
    gcn.s_endpgm
  }

  // CHECK-LABEL: @sched_barrier
  // CHECK:      v_not_b32
  // CHECK-NEXT: sched_barrier
  // CHECK-NEXT: global_load_dword
  gcn.func @sched_barrier(%arg0: !base, %arg1: !lane) kernel stage(selected) {
    %p = gcn.copy %arg0 : !gcn.reg<sreg_64>
    %at = gcn.copy %arg1 : !v
    %x = gcn.global_load_dword_saddr %p, %at memory(load s32 addrspace(1)) : !v
    %a = gcn.v_not_b32_e32 %x : !v
    gcn.sched_barrier 0
    %y = gcn.global_load_dword_saddr %p, %at offset(4) memory(load s32 addrspace(1)) : !v
    %b = gcn.v_xor_b32_e32 %a, %y : !v
    gcn.global_store_dword_saddr %at, %b, %p memory(store s32 addrspace(1))
    gcn.s_endpgm
  }

  // CHECK-LABEL: @kept
  // CHECK:      v_not_b32
  // CHECK-NEXT: global_load_dword
  gcn.func @kept(%arg0: !base, %arg1: !lane) kernel stage(selected) {
    %p = gcn.copy %arg0 {gcn.keep_order} : !gcn.reg<sreg_64>
    %at = gcn.copy %arg1 : !v
    %x = gcn.global_load_dword_saddr %p, %at memory(load s32 addrspace(1)) : !v
    %a = gcn.v_not_b32_e32 %x : !v
    %y = gcn.global_load_dword_saddr %p, %at offset(4) memory(load s32 addrspace(1)) : !v
    %b = gcn.v_xor_b32_e32 %a, %y : !v
    gcn.global_store_dword_saddr %at, %b, %p memory(store s32 addrspace(1))
    gcn.s_endpgm
  }

  // Other work fills the time for which a product holds the matrix unit.
  // CHECK-LABEL: @matrix
  // CHECK:      v_mfma
  // CHECK-NEXT: v_not_b32
  // CHECK:      v_mfma
  gcn.func @matrix(%arg0: !base, %arg1: !lane) kernel stage(selected) {
    %p = gcn.copy %arg0 : !gcn.reg<sreg_64>
    %at = gcn.copy %arg1 : !v
    %first = gcn.v_mfma_i32_4x4x4i8_e64 %at, %at, 0 : !gcn.reg<areg_128_align2>
    %second = gcn.v_mfma_i32_4x4x4i8_e64 %at, %at, %first : !gcn.reg<areg_128_align2>
    %to = gcn.v_not_b32_e32 %at : !v
    gcn.global_store_dwordx4_saddr %to, %second, %p memory(store s128 addrspace(1))
    gcn.s_endpgm
  }
}

gcn.module version(1) chip("gfx1250") {
  // With scale_offset, one register gives accesses of two sizes different addresses.
  // CHECK-LABEL: @scaled
  // CHECK: global_store_dwordx2
  // CHECK: global_load_dword{{.*}} offset(8)
  gcn.func @scaled(%arg0: !base, %arg1: !lane) kernel stage(selected) {
    %p = gcn.copy %arg0 : !gcn.reg<sreg_64>
    %at = gcn.copy %arg1 : !v
    %x = gcn.global_load_dwordx2_saddr %p, %at memory(load s64 addrspace(1)) : !gcn.reg<vreg_64_align2>
    gcn.global_store_dwordx2_saddr %at, %x, %p cpol(2048) memory(store s64 addrspace(1))
    %y = gcn.global_load_dword_saddr %p, %at offset(8) cpol(2048) memory(load s32 addrspace(1)) : !v
    gcn.global_store_dword_saddr %at, %y, %p memory(store s32 addrspace(1))
    gcn.s_endpgm
  }
}
