// RUN: gcn-opt %s --gcn-print-pressure --verify-diagnostics=only-expected -o /dev/null

!v = !gcn.reg<vgpr_32>

gcn.module version(1) chip("gfx942") {
  // Each word of a tuple dies after its own last use.
  // expected-remark @below {{2 SGPRs, 5 VGPRs, 0 AGPRs at most, for 8 waves}}
  gcn.func @words(%arg0: !gcn.reg<sgpr_64, s[0:1]>, %arg1: !gcn.reg<vgpr_32, v0>) kernel stage(selected) {
    %base = gcn.copy %arg0 : !gcn.reg<sreg_64>
    %at = gcn.copy %arg1 : !v
    // expected-remark @below {{2 SGPRs, 5 VGPRs, 0 AGPRs}}
    %all = gcn.global_load_dwordx4_saddr %base, %at : !gcn.reg<vreg_128_align2>
    %x = gcn.sub %all : !gcn.sub<vreg_128_align2, sub0>
    %w = gcn.sub %all : !gcn.sub<vreg_128_align2, sub3>
    // expected-remark @below {{2 SGPRs, 3 VGPRs, 0 AGPRs}}
    %y = gcn.v_not_b32_e32 %x : !v
    %sum = gcn.v_xor_b32_e32 %y, %w : !v
    // expected-remark @below {{2 SGPRs, 2 VGPRs, 0 AGPRs}}
    gcn.global_store_dword_saddr %at, %sum, %base
    gcn.s_endpgm
  }

  // expected-error @below {{has no pressure analysis: it is a called function}}
  gcn.func @callee() stage(selected) {
    gcn.si_return
  }
}
