// Reverses the input through LDS, and doubles it three times in a loop.
// RUN: gcnc %s --mcpu=gfx942 --verify -o - | %run-kernel | FileCheck %s
// RUN: gcnc %s --mcpu=gfx1100 --verify -o - | %run-kernel | FileCheck %s
// CHECK: out: 1048 1040 1032 {{.*}} 808 800{{$}}

// Plain loads and stores get no fences.
// RUN: gcnc %s --mcpu=gfx942 --emit=asm | FileCheck %s --check-prefix=ASM \
// RUN:   --implicit-check-not=buffer_inv --implicit-check-not=buffer_wbl2 --implicit-check-not=.debug_
// ASM: .amdhsa_group_segment_fixed_size 128

// RUN: gcn-opt %s | gcn-opt | FileCheck %s --check-prefix=SYNTAX
// SYNTAX: gcn.kernel @test(%arg0: !gcn.reg<sreg_64>, %arg1: !gcn.reg<sreg_64>) threads(32) lds(128) {
// SYNTAX-NEXT: gcn.workitem_id x : !gcn.reg<vgpr_32>

!v = !gcn.reg<vgpr_32>
!s = !gcn.reg<sreg_32>

gcn.kernel @test(%in: !gcn.reg<sreg_64>, %out: !gcn.reg<sreg_64>) threads(32) lds(128) {
  %id = gcn.workitem_id x : !v
  %at = gcn.v_lshlrev_b32_e64 2, %id : !v
  %x = gcn.global_load_dword_saddr %in, %at : !v
  gcn.ds_write_b32_gfx9 %at, %x
  gcn.s_waitcnt 0
  gcn.s_barrier
  %mirror = gcn.v_xor_b32_e32 124, %at : !v
  %y = gcn.ds_read_b32_gfx9 %mirror : !v
  %zero = gcn.s_mov_b32 0 : !s
  gcn.goto ^loop(%zero, %y)
^loop(%i: !s, %value: !v):
  %twice = gcn.v_lshlrev_b32_e64 1, %value : !v
  %next = gcn.s_add_i32 %i, 1 : !s
  %again = gcn.s_cmp_lt_u32 %next, 3 : !gcn.reg<scc_class, scc>
  gcn.s_cbranch_scc1 ^loop implicit(%again)
  gcn.goto ^loop(%next, %twice), ^done
^done:
  gcn.global_store_dword_saddr %at, %twice, %out
  gcn.s_endpgm
}
