// A vector value that only the lanes of the `else` need is dead in the `then`.
// RUN: gcn-opt %s --gcn-print-pressure --verify-diagnostics=only-expected -o /dev/null

!v = !gcn.reg<vgpr_32>
!mask = !gcn.reg<sreg_64>

gcn.module version(1) chip("gfx942") {
  gcn.func @arms(%arg0: !gcn.reg<sgpr_64, s[0:1]>, %arg1: !gcn.reg<vgpr_32, v0>) kernel stage(selected) {
    %base = gcn.copy %arg0 : !gcn.reg<sreg_64>
    %at = gcn.copy %arg1 : !v
    %wide = gcn.global_load_dwordx4_saddr %base, %at : !gcn.reg<vreg_128_align2>
    %test = gcn.v_cmp_lt_u32_e64 8, %at : !mask
    %others = gcn.si_if %test, ^flow : !mask
    gcn.goto ^then, ^flow
  ^then:
    // expected-remark @below {{4 SGPRs, 1 VGPRs}}
    gcn.global_store_dword_saddr %at, %at, %base
    gcn.goto ^flow
  ^flow:
    %done = gcn.si_else %others, ^join : !mask
    gcn.goto ^else, ^join
  ^else:
    // expected-remark @below {{4 SGPRs, 5 VGPRs}}
    gcn.global_store_dwordx4_saddr %at, %wide, %base
    gcn.goto ^join
  ^join:
    gcn.si_end_cf %done
    gcn.s_endpgm
  }
}
