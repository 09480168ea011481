// Two values swap places in a loop, which is a cycle of copies between pinned registers.
// RUN: gcnc %s --mcpu=gfx942 --verify -o - | %run-kernel | FileCheck %s
// RUN: gcnc %s --mcpu=gfx1201 --verify -o - | %run-kernel | FileCheck %s
// CHECK: out: 100000 101004 102008

// RUN: gcnc %s --mcpu=gfx942 --emit=asm | FileCheck %s --check-prefix=ASM
// ASM-DAG: global_load_dword v20,
// ASM-DAG: v_lshlrev_b32_e{{32|64}} v9, 2, v0
// ASM-DAG: s_add_i32 s41, s41, 1

// RUN: not gcnc %s --mcpu=gfx942 --regalloc=llvm 2>&1 | FileCheck %s --check-prefix=LLVM
// LLVM: error: LLVM's allocator cannot meet the pins and budgets of this function

// RUN: sed 's/"v9"/"v20"/' %s | not gcnc - --mcpu=gfx942 2>&1 | FileCheck %s --check-prefix=TAKEN
// RUN: not gcnc %s --mcpu=gfx942 --max-vgprs=16 2>&1 | FileCheck %s --check-prefix=TAKEN
// TAKEN: error: a pinned register is taken, reserved or beyond the budget
// TAKEN: note: live: 1 of them, defined here

// RUN: sed 's/"v9"/"v[8:9]"/' %s | not gcnc - --mcpu=gfx942 2>&1 | FileCheck %s --check-prefix=WIDTH
// WIDTH: error: cannot pin {{.*}} to v[8:9]
// RUN: sed 's/"v9"/"exec"/' %s | not gcnc - --mcpu=gfx942 2>&1 | FileCheck %s --check-prefix=NAME
// NAME: error: a pin names registers

!v = !gcn.reg<vgpr_32>
!s = !gcn.reg<sreg_32>

gcn.kernel @test(%in: !gcn.reg<sreg_64>, %out: !gcn.reg<sreg_64>) threads(32) {
  %id = gcn.workitem_id x : !v
  %at = gcn.v_lshlrev_b32_e64 2, %id {gcn.pin = "v9"} : !v
  %x = gcn.global_load_dword_saddr %in, %at {gcn.pin = "v20"} : !v
  %zero = gcn.s_mov_b32 0 : !s
  gcn.goto ^loop(%zero, %x, %at)
^loop(%i: !s, %a: !v, %b: !v):
  %next = gcn.s_add_i32 %i, 1 {gcn.pin = "s41"} : !s
  %again = gcn.s_cmp_lt_u32 %next, 3 : !gcn.reg<scc_class, scc>
  gcn.s_cbranch_scc1 ^loop implicit(%again)
  gcn.goto ^loop(%next, %b, %a), ^done
^done:
  %thousands = gcn.v_mul_u32_u24_e32 1000, %a : !v
  %both = gcn.v_add_u32_e64 %thousands, %b : !v
  gcn.global_store_dword_saddr %at, %both, %out
  gcn.s_endpgm
}
