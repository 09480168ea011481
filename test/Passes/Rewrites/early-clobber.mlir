// RUN: split-file %s %t
// RUN: gcn-opt %t/repaired.mlir --gcn-early-clobber --gcn-check | FileCheck %s
// RUN: gcn-opt %t/full.mlir --gcn-early-clobber=explain --gcn-check --verify-diagnostics

// The text has no mark for it, and the export sets LLVM's flag from the opcode.
// RUN: gcn-translate --export-mir %t/flag.mlir | FileCheck %s --check-prefix=FLAG
// FLAG: early-clobber $vgpr0_vgpr1, dead $sgpr0 = V_MAD_U64_U32_gfx11_e64

//--- repaired.mlir
!s0 = !gcn.reg<sgpr_32, s0>
!v0 = !gcn.reg<vgpr_32, v0>
!v2 = !gcn.reg<vgpr_32, v2>
!v01 = !gcn.reg<vreg_64, v[0:1]>
!a = !gcn.reg<vreg_64, v[16:17]>
!sum = !gcn.reg<vreg_512, v[0:15]>

gcn.module version(1) chip("gfx1100") {
  // v2 is still needed, so v3 is the first free register.
  // CHECK-LABEL: @multiply
  // CHECK: %[[MOVED:.*]] = gcn.copy %arg0 : !gcn.reg<vgpr_32, v3>
  // CHECK-NEXT: gcn.v_mad_u64_u32_gfx11_e64 %[[MOVED]], %[[MOVED]], 0
  gcn.func @multiply(%x: !v0, %live: !v2) kernel stage(allocated) {
    %y:2 = gcn.v_mad_u64_u32_gfx11_e64 %x, %x, 0 : !v01, !s0
    gcn.s_nop 0 implicit(%live)
    gcn.s_endpgm
  }

  // CHECK-LABEL: @apart
  // CHECK-NOT: gcn.copy
  gcn.func @apart(%x: !v2) kernel stage(allocated) {
    %y:2 = gcn.v_mad_u64_u32_gfx11_e64 %x, %x, 0 : !v01, !s0
    gcn.s_endpgm
  }

  // CHECK-LABEL: @whole_wave_copy
  // CHECK: %[[MOVED:.*]] = gcn.copy %arg0 : !gcn.reg<vgpr_32, v1>
  // CHECK-NEXT: gcn.strict_wwm %[[MOVED]]
  gcn.func @whole_wave_copy(%x: !v0) kernel stage(allocated) {
    %y = gcn.strict_wwm %x : !v0
    gcn.s_endpgm
  }
}

gcn.module version(1) chip("gfx942") {
  // CHECK-LABEL: @other_generation
  // CHECK-NOT: gcn.copy
  gcn.func @other_generation(%x: !v0) kernel stage(allocated) {
    %y:2 = gcn.v_mad_u64_u32_e64 %x, %x, 0 : !v01, !gcn.reg<sgpr_64, s[0:1]>
    gcn.s_endpgm
  }

  // v16 is taken and v17 is odd, so the pair goes to v[18:19].
  // CHECK-LABEL: @wide_mfma
  // CHECK: %[[MOVED:.*]] = gcn.copy %arg0 : !gcn.reg<vreg_64, v[18:19]>
  // CHECK-NEXT: gcn.v_mfma_f32_32x32x8f16_vgprcd_e64 %[[MOVED]], %[[MOVED]], 0
  gcn.func @wide_mfma(%x: !v01, %live: !gcn.reg<vgpr_32, v16>) kernel stage(allocated) {
    %y = gcn.v_mfma_f32_32x32x8f16_vgprcd_e64 %x, %x, 0 : !sum
    gcn.s_nop 0 implicit(%live)
    gcn.s_endpgm
  }

  // CHECK-LABEL: @accumulator_in_place
  // CHECK-NOT: gcn.copy
  gcn.func @accumulator_in_place(%x: !a, %sum: !sum) kernel stage(allocated) {
    %y = gcn.v_mfma_f32_32x32x8f16_vgprcd_e64 %x, %x, %sum : !sum
    gcn.s_endpgm
  }
}

gcn.module version(1) chip("gfx1201") {
  // CHECK-LABEL: @wmma
  // CHECK: %[[MOVED:.*]] = gcn.copy %arg0 : !gcn.reg<vreg_128, v[8:11]>
  // CHECK-NEXT: gcn.v_wmma_f32_16x16x16_f16_w32_threeaddr %[[MOVED]], %[[MOVED]], 0
  gcn.func @wmma(%x: !gcn.reg<vreg_128, v[4:7]>) kernel stage(allocated) {
    %y = gcn.v_wmma_f32_16x16x16_f16_w32_threeaddr %x, %x, 0 : !gcn.reg<vreg_256, v[0:7]>
    gcn.s_endpgm
  }

  // CHECK-LABEL: @tied
  // CHECK-NOT: gcn.copy
  gcn.func @tied(%x: !gcn.reg<vreg_128, v[8:11]>, %sum: !gcn.reg<vreg_256, v[0:7]>) kernel stage(allocated) {
    %y = gcn.v_wmma_f32_16x16x16_f16_w32_twoaddr %x, %x, %sum : !gcn.reg<vreg_256, v[0:7]>
    gcn.s_endpgm
  }
}

//--- full.mlir
gcn.module version(1) chip("gfx1100") {
  gcn.func @full(%x: !gcn.reg<vgpr_32, v0>) kernel stage(allocated) reserved #gcn.registers<v[2:255]> {
    // expected-remark @+2 {{no register is free}}
    // expected-error @+1 {{writes its result before it has read v0}}
    %y:2 = gcn.v_mad_u64_u32_gfx11_e64 %x, 3, 0 : !gcn.reg<vreg_64, v[0:1]>, !gcn.reg<sgpr_32, s0>
    gcn.s_endpgm
  }
}

//--- flag.mlir
gcn.module version(1) chip("gfx1100") {
  gcn.func @flag(%x: !gcn.reg<vgpr_32, v2>) kernel stage(allocated) {
    %y:2 = gcn.v_mad_u64_u32_gfx11_e64 %x, 3, 0 : !gcn.reg<vreg_64, v[0:1]>, !gcn.reg<sgpr_32, s0>
    gcn.s_endpgm
  }
}
