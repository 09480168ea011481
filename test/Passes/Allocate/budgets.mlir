// Twelve vector and twelve scalar values are all live across a barrier for the scheduler.
// RUN: gcnc %s --mcpu=gfx942 --verify --no-spill -o - | %run-kernel | FileCheck %s
// RUN: gcnc %s --mcpu=gfx942 --verify --max-vgprs=8 --max-sgprs=16 -o - | %run-kernel | FileCheck %s
// RUN: gcnc %s --mcpu=gfx1201 --verify --max-vgprs=8 --max-sgprs=12 -o - | %run-kernel | FileCheck %s
// CHECK: out: 2532 2544 2556

// RUN: gcnc %s --mcpu=gfx942 --max-vgprs=8 --max-sgprs=16 --emit=asm | FileCheck %s --check-prefix=ASM
// ASM-DAG: v_writelane_b32
// ASM-DAG: scratch_store_dword
// ASM:     .sgpr_count: {{1[0-6]$}}
// ASM:     .vgpr_count: {{[1-8]$}}

// RUN: gcnc %s --mcpu=gfx942 --max-vgprs=8 --max-sgprs=16 --report -o %t 2>&1 | FileCheck %s --check-prefix=REPORT
// REPORT-DAG: bytes spilled to lanes, 1 stores, 1 reloads, from {{.*}}budgets.mlir:{{[0-9]+}}
// REPORT-DAG: 4 bytes spilled to scratch, 1 stores, 1 reloads, from {{.*}}budgets.mlir:{{[0-9]+}}

// RUN: not gcnc %s --mcpu=gfx942 --max-vgprs=8 --no-spill 2>&1 | FileCheck %s --check-prefix=FORBIDDEN
// FORBIDDEN:          error: this does not fit into 8 VGPRs, and spills are forbidden; 13 VGPRs are in use here
// FORBIDDEN-COUNT-12: note: live: 1 of them, defined here
// RUN: not gcnc %s --mcpu=gfx942 --max-vgprs=1 2>&1 | FileCheck %s --check-prefix=SMALL
// SMALL: error: this does not fit into 1 VGPRs, even with spills
// RUN: not gcnc %s --mcpu=gfx942 --waves=9 2>&1 | FileCheck %s --check-prefix=WAVES
// WAVES: error: gfx942 runs at most 8 waves on a SIMD, not 9

// An attribute overrides the flag.
// RUN: sed 's/threads(32)/& attributes {gcn.max_vgprs = 16}/' %s | gcnc - --mcpu=gfx942 --max-vgprs=8 --no-spill -o %t
// RUN: sed 's/threads(32)/& attributes {gcn.max_vgprs = 0}/' %s | not gcnc - --mcpu=gfx942 2>&1 \
// RUN:   | FileCheck %s --check-prefix=ZERO
// ZERO: error: gcn.max_vgprs must be a positive integer

!v = !gcn.reg<vgpr_32>
!s = !gcn.reg<sreg_32_xm0_xexec>

gcn.kernel @test(%in: !gcn.reg<sreg_64>, %out: !gcn.reg<sreg_64>) threads(32) {
  %id = gcn.workitem_id x : !v
  %at = gcn.v_lshlrev_b32_e64 2, %id : !v
  %x = gcn.global_load_dword_saddr %in, %at : !v
  %k = gcn.s_load_dword_imm %in : !s
  %v0 = gcn.v_add_u32_e64 0, %x : !v
  %s0 = gcn.s_add_i32 %k, 0 : !s
  %v1 = gcn.v_add_u32_e64 1, %x : !v
  %s1 = gcn.s_add_i32 %k, 1 : !s
  %v2 = gcn.v_add_u32_e64 2, %x : !v
  %s2 = gcn.s_add_i32 %k, 2 : !s
  %v3 = gcn.v_add_u32_e64 3, %x : !v
  %s3 = gcn.s_add_i32 %k, 3 : !s
  %v4 = gcn.v_add_u32_e64 4, %x : !v
  %s4 = gcn.s_add_i32 %k, 4 : !s
  %v5 = gcn.v_add_u32_e64 5, %x : !v
  %s5 = gcn.s_add_i32 %k, 5 : !s
  %v6 = gcn.v_add_u32_e64 6, %x : !v
  %s6 = gcn.s_add_i32 %k, 6 : !s
  %v7 = gcn.v_add_u32_e64 7, %x : !v
  %s7 = gcn.s_add_i32 %k, 7 : !s
  %v8 = gcn.v_add_u32_e64 8, %x : !v
  %s8 = gcn.s_add_i32 %k, 8 : !s
  %v9 = gcn.v_add_u32_e64 9, %x : !v
  %s9 = gcn.s_add_i32 %k, 9 : !s
  %v10 = gcn.v_add_u32_e64 10, %x : !v
  %s10 = gcn.s_add_i32 %k, 10 : !s
  %v11 = gcn.v_add_u32_e64 11, %x : !v
  %s11 = gcn.s_add_i32 %k, 11 : !s
  gcn.sched_barrier 0
  %sum0 = gcn.v_add3_u32_e64 %v0, %s0, 0 : !v
  %sum1 = gcn.v_add3_u32_e64 %v1, %s1, %sum0 : !v
  %sum2 = gcn.v_add3_u32_e64 %v2, %s2, %sum1 : !v
  %sum3 = gcn.v_add3_u32_e64 %v3, %s3, %sum2 : !v
  %sum4 = gcn.v_add3_u32_e64 %v4, %s4, %sum3 : !v
  %sum5 = gcn.v_add3_u32_e64 %v5, %s5, %sum4 : !v
  %sum6 = gcn.v_add3_u32_e64 %v6, %s6, %sum5 : !v
  %sum7 = gcn.v_add3_u32_e64 %v7, %s7, %sum6 : !v
  %sum8 = gcn.v_add3_u32_e64 %v8, %s8, %sum7 : !v
  %sum9 = gcn.v_add3_u32_e64 %v9, %s9, %sum8 : !v
  %sum10 = gcn.v_add3_u32_e64 %v10, %s10, %sum9 : !v
  %sum11 = gcn.v_add3_u32_e64 %v11, %s11, %sum10 : !v
  gcn.global_store_dword_saddr %at, %sum11, %out
  gcn.s_endpgm
}
