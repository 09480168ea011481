// What the parser and the op verifiers refuse.

// RUN: gcn-opt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{this is gcn format version 2, and this release reads version 1}}
gcn.module version(2) chip("gfx942") {}

// -----

// expected-error @+1 {{unknown target 'gfx9999'}}
gcn.module version(1) chip("gfx9999") {}

// -----

gcn.module version(1) chip("gfx1100") {
  gcn.func @opcode() kernel stage(selected) {
    // expected-error @+1 {{'gcn.v_add_f33' is unknown}}
    gcn.v_add_f33
    gcn.s_endpgm
  }
}

// -----

gcn.module version(1) chip("gfx1100") {
  gcn.func @class() kernel stage(selected) {
    // expected-error @+1 {{unknown register class}}
    %x = gcn.undef : !gcn.reg<vgpr_33>
    gcn.s_endpgm
  }
}

// -----

gcn.module version(1) chip("gfx1100") {
  gcn.func @register_outside_class() kernel stage(allocated) {
    // expected-error @+1 {{s0}}
    %x = gcn.undef : !gcn.reg<vgpr_32, s0>
    gcn.s_endpgm
  }
}

// -----

gcn.module version(1) chip("gfx1100") {
  gcn.func @odd_scalar_pair() kernel stage(allocated) {
    // expected-error @+1 {{no register has this width and alignment}}
    %x = gcn.undef : !gcn.reg<sgpr_64, s[1:2]>
    gcn.s_endpgm
  }
}

// -----

gcn.module version(1) chip("gfx1100") {
  gcn.func @subregister() kernel stage(selected) {
    %x = gcn.undef : !gcn.reg<vgpr_32>
    // expected-error @+1 {{sub1}}
    %y = gcn.sub %x : !gcn.sub<vgpr_32, sub1>
    gcn.s_endpgm
  }
}

// -----

gcn.module version(1) chip("gfx1100") {
  gcn.func @view_outside_source(%x: !gcn.reg<vreg_64, v[0:1]>) kernel stage(allocated) {
    // expected-error @+1 {{cannot view}}
    %y = gcn.sub %x : !gcn.reg<vgpr_32, v2>
    gcn.s_endpgm
  }
}

// -----

gcn.module version(1) chip("gfx1100") {
  gcn.func @tuple_with_gap(%x: !gcn.reg<vgpr_32, v0>, %y: !gcn.reg<vgpr_32, v2>) kernel stage(allocated) {
    // expected-error @+1 {{needs physical registers that make up}}
    %z = gcn.tuple %x, %y : !gcn.reg<vreg_64, v[0:1]>
    gcn.s_endpgm
  }
}

// -----

gcn.module version(1) chip("gfx1100") {
  gcn.func @too_few() kernel stage(selected) {
    // expected-error @+1 {{has too few operands}}
    %x = gcn.s_add_u32 1 : !gcn.reg<sreg_32>
    gcn.s_endpgm
  }
}

// -----

gcn.module version(1) chip("gfx1100") {
  gcn.func @too_many() kernel stage(selected) {
    // expected-error @+1 {{one operand too many}}
    %x = gcn.s_add_u32 1, 2, 3 : !gcn.reg<sreg_32>
    gcn.s_endpgm
  }
}

// -----

gcn.module version(1) chip("gfx1100") {
  gcn.func @no_result() kernel stage(selected) {
    // expected-error @+1 {{needs 1 result types}}
    gcn.s_mov_b32 1
    gcn.s_endpgm
  }
}

// -----

gcn.module version(1) chip("gfx1100") {
  gcn.func @modifier_twice() kernel stage(selected) {
    // expected-error @+1 {{clamp is given twice}}
    %x = gcn.v_add_f32_e64 0, 0 clamp clamp : !gcn.reg<vgpr_32>
    gcn.s_endpgm
  }
}

// -----

gcn.module version(1) chip("gfx1100") {
  gcn.func @modifier_without_place() kernel stage(selected) {
    %x = gcn.undef : !gcn.reg<vgpr_32>
    // expected-error @+1 {{this operand takes no modifier}}
    %y = gcn.v_mov_b32_e32 neg(%x) : !gcn.reg<vgpr_32>
    gcn.s_endpgm
  }
}

// -----

gcn.module version(1) chip("gfx1100") {
  gcn.func @modifier_order() kernel stage(selected) {
    %x = gcn.undef : !gcn.reg<vgpr_32>
    // expected-error @+1 {{'neg' must come first}}
    %y = gcn.v_add_f32_e64 abs(neg(%x)), 0 : !gcn.reg<vgpr_32>
    gcn.s_endpgm
  }
}

// -----

gcn.module version(1) chip("gfx1100") {
  gcn.func @wide_immediate() kernel stage(selected) {
    // expected-error @+1 {{an immediate has at most 64 bits}}
    %x = gcn.s_mov_b32 0x10000000000000000 : !gcn.reg<sreg_32>
    gcn.s_endpgm
  }
}

// -----

gcn.module version(1) chip("gfx1100") {
  gcn.func @undefined() kernel stage(selected) {
    // expected-error @+1 {{%y is not defined above this use}}
    %x = gcn.s_mov_b32 %y : !gcn.reg<sreg_32>
    gcn.s_endpgm
  }
}

// -----

gcn.module version(1) chip("gfx1100") {
  gcn.func @bank() kernel stage(selected) {
    %x = gcn.undef : !gcn.reg<vgpr_32>
    // expected-error @+1 {{operand src0 takes}}
    %y = gcn.s_mov_b32 %x : !gcn.reg<sreg_32>
    gcn.s_endpgm
  }
}

// -----

gcn.module version(1) chip("gfx1100") {
  gcn.func @register_by_name() kernel stage(allocated) {
    // expected-error @+1 {{must be a value in s1}}
    %y = gcn.s_mov_b32 s1 : !gcn.reg<sgpr_32, s0>
    gcn.s_endpgm
  }
}

// -----

gcn.module version(1) chip("gfx1100") {
  gcn.func @hidden_read() kernel stage(selected) {
    // expected-error @+1 {{reads scc, so it needs that value in implicit(...)}}
    %y = gcn.s_cselect_b32 1, 0 : !gcn.reg<sreg_32>
    gcn.s_endpgm
  }
}

// -----

gcn.module version(1) chip("gfx1100") {
  gcn.func @virtual_after_allocation() kernel stage(allocated) {
    // expected-error @+1 {{cannot be used at stage allocated}}
    %x = gcn.undef : !gcn.reg<vgpr_32>
    gcn.s_endpgm
  }
}

// -----

gcn.module version(1) chip("gfx1100") {
  gcn.func @bank_after_selection() kernel stage(selected) {
    // expected-error @+1 {{cannot be used at stage selected}}
    %x = gcn.undef : !gcn.val<vgpr, s32>
    gcn.s_endpgm
  }
}

// -----

gcn.module version(1) chip("gfx1100") {
  gcn.func @generic_after_selection() kernel stage(selected) {
    // expected-error @+1 {{is generic, and exists only at stage banked}}
    %x = gcn.g_implicit_def : !gcn.reg<vgpr_32>
    gcn.s_endpgm
  }
}

// -----

gcn.module version(1) chip("gfx1100") {
  gcn.func @other_dialect() kernel stage(selected) {
    // expected-error @+1 {{is not machine code}}
    %x = arith.constant 1 : i32
    gcn.s_endpgm
  }
}

// -----

gcn.module version(1) chip("gfx1100") {
  // expected-error @+1 {{two arguments arrive in v1}}
  gcn.func @arguments_overlap(%x: !gcn.reg<vreg_64, v[0:1]>, %y: !gcn.reg<vgpr_32, v1>) kernel stage(allocated) {
    gcn.s_endpgm
  }
}

// -----

gcn.module version(1) chip("gfx1100") {
  gcn.func @edge_moves_a_register(%x: !gcn.reg<vgpr_32, v0>) kernel stage(allocated) {
    // expected-error @+1 {{type mismatch}}
    gcn.goto ^next(%x)
  ^next(%y: !gcn.reg<vgpr_32, v1>):
    gcn.s_endpgm
  }
}

// -----

gcn.module version(1) chip("gfx1100") {
  gcn.func @unlisted_edge() kernel stage(selected) {
    gcn.s_branch ^b
    // expected-error @+1 {{goes to a block that is not listed here}}
    gcn.goto ^a
  ^a:
    gcn.s_endpgm
  ^b:
    gcn.s_endpgm
  }
}
