// The second run must change nothing.
// RUN: gcn-opt %s --gcn-setreg-nop --gcn-setreg-nop --gcn-check \
// RUN:   | FileCheck %s --implicit-check-not=gcn.s_nop

// 2049 is hwreg(MODE, 0, 2), and 2051 names another register.
gcn.module version(1) chip("gfx1250") {
  // CHECK-LABEL: @adjacent
  // CHECK: gcn.s_nop 0
  // CHECK-NEXT: gcn.s_set_vgpr_msb
  gcn.func @adjacent() kernel stage(final) {
    gcn.s_setreg_imm32_b32 3, 2049
    gcn.s_set_vgpr_msb 64
    gcn.s_endpgm
  }

  // CHECK-LABEL: @emits_nothing
  // CHECK: gcn.s_nop 0
  // CHECK-NEXT: gcn.s_set_vgpr_msb
  gcn.func @emits_nothing() kernel stage(final) {
    gcn.s_setreg_imm32_b32_mode 3, 1
    %x = gcn.implicit_def : !gcn.reg<vgpr_32, v1>
    gcn.sched_barrier 0
    gcn.s_set_vgpr_msb 64
    gcn.s_endpgm
  }

  // CHECK-LABEL: @empty_blocks
  // CHECK: ^bb3:
  // CHECK-NEXT: gcn.s_nop 0
  // CHECK-NEXT: gcn.s_set_vgpr_msb
  gcn.func @empty_blocks() kernel stage(final) {
    gcn.s_setreg_imm32_b32 3, 2049
  ^first:
    gcn.goto ^second
  ^second:
    gcn.goto ^third
  ^third:
    gcn.s_set_vgpr_msb 64
    gcn.s_endpgm
  }

  // CHECK-LABEL: @inline_assembly
  // CHECK: gcn.s_nop 0
  // CHECK-NEXT: gcn.s_set_vgpr_msb
  gcn.func @inline_assembly() kernel stage(final) {
    gcn.inlineasm(extern("s_setreg_imm32_b32 hwreg(1, 0, 2), 3"), 1)
    gcn.s_set_vgpr_msb 64
    gcn.s_endpgm
  }

  // CHECK-LABEL: @separated
  gcn.func @separated() kernel stage(final) {
    gcn.s_setreg_imm32_b32 3, 2049
    %x = gcn.s_mov_b32 0 : !gcn.reg<sgpr_32, s0>
    gcn.s_set_vgpr_msb 64
    gcn.s_setreg_imm32_b32 3, 2049
    gcn.s_branch ^next
  ^next:
    gcn.s_set_vgpr_msb 0
    gcn.s_endpgm
  }

  // CHECK-LABEL: @other_register
  gcn.func @other_register() kernel stage(final) {
    gcn.s_setreg_imm32_b32 3, 2051
    gcn.s_set_vgpr_msb 64
    gcn.s_endpgm
  }
}

gcn.module version(1) chip("gfx1251") {
  // CHECK-LABEL: @gfx1251
  // CHECK: gcn.s_nop 0
  gcn.func @gfx1251() kernel stage(final) {
    gcn.s_setreg_imm32_b32 3, 2049
    gcn.s_set_vgpr_msb 64
    gcn.s_endpgm
  }
}
