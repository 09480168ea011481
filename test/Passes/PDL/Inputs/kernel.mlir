// out[i] = 8 * in[i] + in[i] + 3
!v = !gcn.reg<vgpr_32>
!s = !gcn.reg<sreg_32>

gcn.kernel @test(%in: !gcn.reg<sreg_64>, %out: !gcn.reg<sreg_64>) {
  %id = gcn.workitem_id x : !v
  %at = gcn.v_lshlrev_b32_e64 2, %id : !v
  %x = gcn.global_load_dword_saddr %in, %at : !v
  %shifted = gcn.v_lshlrev_b32_e64 3, %x flags(nuw) : !v
  %sum = gcn.v_add_u32_e64 %shifted, %x : !v
  %three = gcn.s_mov_b32 3 : !s
  %y = gcn.v_add_u32_e64 %sum, %three clamp : !v
  gcn.global_store_dword_saddr %at, %y, %out
  gcn.s_endpgm
}
