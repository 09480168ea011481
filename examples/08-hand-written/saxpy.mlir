// y = a * x + y, in workgroups of 64 threads.
!v = !gcn.reg<vgpr_32>
!s = !gcn.reg<sreg_32>
!pointer = !gcn.reg<sreg_64>

gcn.kernel @saxpy(%x: !pointer, %y: !pointer, %a: !s) threads(64) {
  %group = gcn.workgroup_id x : !s
  %thread = gcn.workitem_id x : !v
  %i = gcn.v_lshl_add_u32_e64 %group, 6, %thread : !v
  %at = gcn.v_lshlrev_b32_e64 2, %i : !v
  %xi = gcn.global_load_dword_saddr %x, %at : !v
  %yi = gcn.global_load_dword_saddr %y, %at : !v
  %product = gcn.v_mul_f32_e64 %a, %xi flags(contract) : !v
  %sum = gcn.v_add_f32_e64 %product, %yi flags(contract) : !v
  gcn.global_store_dword_saddr %at, %sum, %y
  gcn.s_endpgm
}
