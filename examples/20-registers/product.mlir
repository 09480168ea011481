// A 16 x 192 by 192 x 16 product of bytes, in one wave of gfx942. Each step loads
// eight bytes of A and eight of B for a lane.
!v = !gcn.reg<vgpr_32>
!pointer = !gcn.reg<sreg_64>
!step = !gcn.reg<vreg_128_align2>
!a = !gcn.sub<vreg_128_align2, sub0_sub1>
!b = !gcn.sub<vreg_128_align2, sub2_sub3>
!sum = !gcn.reg<areg_128_align2>

// The budget is for VGPRs and AGPRs together.
gcn.kernel @product(%steps: !pointer, %out: !pointer) threads(64)
    attributes {gcn.max_vgprs = 24, gcn.no_spill} {
  %lane = gcn.workitem_id x : !v
  %from = gcn.v_mul_u32_u24_e32 96, %lane : !v

  %step0 = gcn.global_load_dwordx4_saddr %steps, %from : !step
  %a0 = gcn.sub %step0 : !a
  %b0 = gcn.sub %step0 : !b
  %sum0 = gcn.v_mfma_i32_16x16x32i8_e64 %a0, %b0, 0 {gcn.pin = "a[8:11]"} : !sum

  %step1 = gcn.global_load_dwordx4_saddr %steps, %from offset(16) : !step
  %a1 = gcn.sub %step1 : !a
  %b1 = gcn.sub %step1 : !b
  %sum1 = gcn.v_mfma_i32_16x16x32i8_e64 %a1, %b1, %sum0 {gcn.pin = "a[8:11]"} : !sum

  %step2 = gcn.global_load_dwordx4_saddr %steps, %from offset(32) : !step
  %a2 = gcn.sub %step2 : !a
  %b2 = gcn.sub %step2 : !b
  %sum2 = gcn.v_mfma_i32_16x16x32i8_e64 %a2, %b2, %sum1 {gcn.pin = "a[8:11]"} : !sum

  %step3 = gcn.global_load_dwordx4_saddr %steps, %from offset(48) : !step
  %a3 = gcn.sub %step3 : !a
  %b3 = gcn.sub %step3 : !b
  %sum3 = gcn.v_mfma_i32_16x16x32i8_e64 %a3, %b3, %sum2 {gcn.pin = "a[8:11]"} : !sum

  %step4 = gcn.global_load_dwordx4_saddr %steps, %from offset(64) : !step
  %a4 = gcn.sub %step4 : !a
  %b4 = gcn.sub %step4 : !b
  %sum4 = gcn.v_mfma_i32_16x16x32i8_e64 %a4, %b4, %sum3 {gcn.pin = "a[8:11]"} : !sum

  %step5 = gcn.global_load_dwordx4_saddr %steps, %from offset(80) : !step
  %a5 = gcn.sub %step5 : !a
  %b5 = gcn.sub %step5 : !b
  %sum5 = gcn.v_mfma_i32_16x16x32i8_e64 %a5, %b5, %sum4 {gcn.pin = "a[8:11]"} : !sum

  %to = gcn.v_lshlrev_b32_e64 4, %lane : !v
  gcn.global_store_dwordx4_saddr %to, %sum5, %out
  gcn.s_endpgm
}
