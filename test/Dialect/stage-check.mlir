// What verifies, but must not reach LLVM.

// RUN: gcn-opt %s --split-input-file -o /dev/null
// RUN: gcn-opt %s --split-input-file --gcn-check --verify-diagnostics -o /dev/null

gcn.module version(1) chip("gfx942") {
  gcn.func @lacking_opcode() kernel stage(selected) {
    // expected-error @+1 {{does not exist on gfx942}}
    %x = gcn.s_add_f32 0, 0 : !gcn.reg<sreg_32>
    gcn.s_endpgm
  }
}

// -----

gcn.module version(1) chip("gfx1100") {
  gcn.func @lacking_register() kernel stage(allocated) {
    // expected-error @+1 {{names v256, which gfx1100 does not have}}
    %x = gcn.v_mov_b32_e32 0 : !gcn.reg<vgpr_32, v256>
    gcn.s_endpgm
  }
}

// -----

gcn.module version(1) chip("gfx942") {
  gcn.func @constant_bus(%x: !gcn.reg<sgpr_32, s0>, %y: !gcn.reg<sgpr_32, s1>) kernel stage(allocated) {
    // expected-error @+1 {{reads 2 scalar registers and literals, and the constant bus of gfx942 carries 1}}
    %z = gcn.v_add_f32_e64 %x, %y : !gcn.reg<vgpr_32, v0>
    gcn.s_endpgm
  }
}

// -----

// One register counts once, and an inline constant not at all.
gcn.module version(1) chip("gfx942") {
  gcn.func @constant_bus_has_room(%x: !gcn.reg<sgpr_32, s0>) kernel stage(allocated) {
    %z = gcn.v_fma_f32_e64 %x, %x, 0x3F800000 : !gcn.reg<vgpr_32, v0>
    gcn.s_endpgm
  }
}

// -----

gcn.module version(1) chip("gfx942") {
  gcn.func @literal() kernel stage(selected) {
    // expected-error @+1 {{has a literal, which gfx942 cannot encode}}
    %z = gcn.v_add_u32_e64 1000, 0 : !gcn.reg<vgpr_32>
    gcn.s_endpgm
  }
}

// -----

gcn.module version(1) chip("gfx1100") {
  gcn.func @two_literals() kernel stage(selected) {
    // expected-error @+1 {{has two different literals}}
    %z = gcn.s_add_u32 1000, 1001 : !gcn.reg<sreg_32>
    gcn.s_endpgm
  }
}

// -----

gcn.module version(1) chip("gfx942") {
  gcn.func @alignment(%x: !gcn.reg<vreg_64, v[1:2]>) kernel stage(allocated) {
    // expected-error @+1 {{needs vector tuples to start at an even register}}
    %y = gcn.global_load_dword %x : !gcn.reg<vgpr_32, v0>
    gcn.s_endpgm
  }
}

// -----

gcn.module version(1) chip("gfx1100") {
  gcn.func @tie(%x: !gcn.reg<vgpr_32, v0>) kernel stage(allocated) {
    // expected-error @+1 {{reads v0 through an operand that is tied to v1}}
    %y = gcn.v_fmac_f32_e32 %x, %x, %x : !gcn.reg<vgpr_32, v1>
    gcn.s_endpgm
  }
}

// -----

gcn.module version(1) chip("gfx1100") {
  gcn.func @early_clobber(%x: !gcn.reg<vgpr_32, v1>) kernel stage(allocated) {
    // expected-error @+1 {{writes its result before it has read v1}}
    %y:2 = gcn.v_mad_u64_u32_gfx11_e64 %x, 3, 0 : !gcn.reg<vreg_64, v[0:1]>, !gcn.reg<sgpr_32, s0>
    gcn.s_endpgm
  }
}

// -----

gcn.module version(1) chip("gfx1100") {
  gcn.func @scalar_high_half() kernel stage(selected) {
    %x = gcn.undef : !gcn.reg<sreg_32>
    %high = gcn.sub %x : !gcn.sub<sreg_32, hi16>
    // expected-error @+1 {{reads the high half of an SGPR}}
    %y = gcn.copy %high : !gcn.reg<sreg_32>
    gcn.s_endpgm
  }
}

// -----

gcn.module version(1) chip("gfx1100") {
  gcn.func @vector_to_scalar(%x: !gcn.reg<vgpr_32, v0>) kernel stage(allocated) {
    // expected-error @+1 {{a scalar register holds one value for all lanes}}
    %y = gcn.copy %x : !gcn.reg<sgpr_32, s0>
    gcn.s_endpgm
  }
}

// -----

gcn.module version(1) chip("gfx1100") {
  gcn.func @split_aperture() kernel stage(allocated) {
    // expected-error @+1 {{gfx1100 moves it one word at a time, and src_shared_limit has no sub1}}
    %y = gcn.copy src_shared_limit : !gcn.reg<vreg_64, v[0:1]>
    gcn.s_endpgm
  }
}

// -----

// One move writes a VGPR pair here, but none an AGPR pair.
gcn.module version(1) chip("gfx942") {
  gcn.func @split_into_agprs() kernel stage(allocated) {
    %x = gcn.copy src_shared_base : !gcn.reg<vreg_64, v[0:1]>
    // expected-error @+1 {{gfx942 moves it one word at a time}}
    %y = gcn.copy src_shared_base : !gcn.reg<areg_64, a[0:1]>
    gcn.s_endpgm
  }
}

// -----

gcn.module version(1) chip("gfx1100") {
  gcn.func @register_without_class() kernel stage(allocated) {
    // expected-error @+1 {{no move can name that register}}
    %y = gcn.copy pc_reg : !gcn.reg<vreg_64, v[0:1]>
    gcn.s_endpgm
  }
}

// -----

gcn.module version(1) chip("gfx1100") {
  gcn.func @frame_object() kernel stage(allocated) {
    // expected-error @+1 {{names a frame object after the frame is lowered}}
    %y = gcn.s_mov_b32 frame(0) : !gcn.reg<sgpr_32, s0>
    gcn.s_endpgm
  }
}

// -----

gcn.module version(1) chip("gfx1100") {
  gcn.func @pseudo_at_the_end(%x: !gcn.reg<vgpr_32, v0>) kernel stage(final) {
    // expected-error @+1 {{is not an instruction that the emitter can encode}}
    %y = gcn.copy %x : !gcn.reg<vgpr_32, v1>
    gcn.s_endpgm
  }
}

// -----

gcn.module version(1) chip("gfx1250") {
  gcn.func @dropped_switch() kernel stage(final) {
    gcn.s_setreg_imm32_b32 3, 2049
    // expected-error @+1 {{directly follows a write to MODE}}
    gcn.s_set_vgpr_msb 64
    gcn.s_endpgm
  }
}

// -----

gcn.module version(1) chip("gfx1100") {
  gcn.func @after_a_branch() kernel stage(selected) {
    gcn.s_branch ^next
    // expected-error @+1 {{comes after a branch of its block}}
    gcn.s_nop 0
  ^next:
    gcn.s_endpgm
  }
}

// -----

gcn.module version(1) chip("gfx1100") {
  gcn.func @overwritten() kernel stage(allocated) {
    // expected-note @+1 {{the value is defined here}}
    %x = gcn.v_mov_b64_pseudo 1 : !gcn.reg<vreg_64, v[0:1]>
    // expected-error @+1 {{overwrites v1 while its value is still needed}}
    %y = gcn.v_mov_b32_e32 2 : !gcn.reg<vgpr_32, v1>
    gcn.s_nop 0 implicit(%x)
    gcn.s_endpgm
  }
}

// -----

gcn.module version(1) chip("gfx1100") {
  gcn.func @overwritten_on_the_next_turn() kernel stage(allocated) {
    // expected-note @+1 {{the value is defined here}}
    %x = gcn.s_mov_b32 1 : !gcn.reg<sgpr_32, s0>
  ^loop:
    gcn.s_nop 0 implicit(%x)
    // expected-error @+1 {{overwrites s0 while its value is still needed}}
    %y = gcn.s_mov_b32 2 : !gcn.reg<sgpr_32, s0>
    gcn.s_cbranch_execnz ^loop
  ^done:
    gcn.s_endpgm
  }
}

// -----

gcn.module version(1) chip("gfx1100") {
  gcn.func @overwritten_without_a_result() kernel stage(selected) {
    // expected-note @+1 {{the value is defined here}}
    %less = gcn.s_cmp_lt_u32 1, 2 : !gcn.reg<scc_class, scc>
    // expected-error @+1 {{overwrites scc while its value is still needed}}
    %x = gcn.s_add_u32 1, 2 : !gcn.reg<sreg_32>
    %y = gcn.s_cselect_b32 1, 0 implicit(%less) : !gcn.reg<sreg_32>
    gcn.s_endpgm
  }
}
