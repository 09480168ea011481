// The ids arrive in separate VGPRs, packed into one, in SGPRs or in the trap temporaries.
// DEFINE: %{check} = -o - --verify | %python %S/Inputs/check_ids.py
// RUN: gcnc %s --mcpu=gfx942 %{check}
// RUN: gcnc %s --mcpu=gfx942 -O0 %{check}
// RUN: gcnc %s --mcpu=gfx1100 %{check}
// RUN: gcnc %s --mcpu=gfx1100 --mattr=+wavefrontsize64 %{check}
// RUN: gcnc %s --mcpu=gfx1201 %{check}
// RUN: gcnc %s --mcpu=gfx1250 %{check}
// RUN: gcn-opt %s --emit-bytecode | gcn-opt | gcnc - --mcpu=gfx950 --stop-at=selected \
// RUN:   | gcnc - %{check}
// RUN: gcnc %s --mcpu=gfx906 --emit=asm | FileCheck %s

// CHECK-DAG: v_lshl_or_b32 {{.*}}, v2
// CHECK: .amdhsa_user_sgpr_dispatch_ptr 1
// CHECK: .amdhsa_system_sgpr_workgroup_id_z 1
// CHECK: .amdhsa_system_vgpr_workitem_id 2
// CHECK: .value_kind: by_value
// CHECK-NEXT: .offset: 8
// CHECK-NEXT: .size: 8
// CHECK-NEXT: .value_kind: by_value
// CHECK: .value_kind: global_buffer
// CHECK: .max_flat_workgroup_size: 64

!v = !gcn.reg<vgpr_32>
!s = !gcn.reg<sreg_32>

gcn.kernel @ids(%shift: !s, %tag: !gcn.reg<sreg_64> by_value, %out: !gcn.reg<sreg_64>) threads(64) {
  %x = gcn.workitem_id x : !v
  %y = gcn.workitem_id y : !v
  %z = gcn.workitem_id z : !v
  %sx = gcn.workgroup_id x : !s
  %sy = gcn.workgroup_id y : !s
  %sz = gcn.workgroup_id z : !s
  %gx = gcn.copy %sx : !v
  %gy = gcn.copy %sy : !v
  %gz = gcn.copy %sz : !v
  %0 = gcn.v_lshl_or_b32_e64 %gz, 2, %gy : !v
  %1 = gcn.v_lshl_or_b32_e64 %0, 1, %gx : !v
  %2 = gcn.v_lshl_or_b32_e64 %1, 1, %z : !v
  %3 = gcn.v_lshl_or_b32_e64 %2, 2, %y : !v
  %4 = gcn.v_lshl_or_b32_e64 %3, 3, %x : !v
  %at = gcn.v_lshlrev_b32_e64 %shift, %4 : !v

  %packet = gcn.dispatch_ptr : !gcn.reg<sreg_64>
  %sizes = gcn.s_load_dword_imm %packet offset(4) : !s
  %vsizes = gcn.copy %sizes : !v
  %low = gcn.sub %tag : !gcn.sub<sreg_64, sub0>
  %high = gcn.sub %tag : !gcn.sub<sreg_64, sub1>
  %sum = gcn.s_add_i32 %low, %high : !s
  %vsum = gcn.copy %sum : !v

  gcn.global_store_dword_saddr %at, %x, %out
  gcn.global_store_dword_saddr %at, %y, %out offset(4)
  gcn.global_store_dword_saddr %at, %z, %out offset(8)
  gcn.global_store_dword_saddr %at, %gx, %out offset(12)
  gcn.global_store_dword_saddr %at, %gy, %out offset(16)
  gcn.global_store_dword_saddr %at, %gz, %out offset(20)
  gcn.global_store_dword_saddr %at, %vsizes, %out offset(24)
  gcn.global_store_dword_saddr %at, %vsum, %out offset(28)
  gcn.s_endpgm
}
